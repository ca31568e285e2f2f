//! The `faultmark` command.

fn main() -> std::process::ExitCode {
    faultmark::commands::main()
}
