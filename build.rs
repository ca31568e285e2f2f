//! Rebuilds the binary when a file is added to the folders that it embeds.

fn main() {
    for folder in ["fixtures", "graders", "kit", "python"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
