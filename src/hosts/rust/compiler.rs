//! Runs rustc in a cell, and reads its errors.

use super::dependencies::Dependencies;
use super::package::Package;
use super::toolchain::{Toolchain, within_reach};
use crate::hosts::{Source, limits};
use anyhow::Result;
use faultmark_confine::{Cell, Ending, Policy};
use serde::Deserialize;
use std::path::PathBuf;
use std::process::Command;

pub const LIBRARY: &str = "faultmark.so";
/// What rustc needs, however little the assignment allows the code that it compiles.
const LEAST_MEMORY: u64 = 2 << 30;
const LEAST_DISK: u64 = 512 << 20;

/// Inlining alone makes simulations four times as fast, for a fifth of the cost of `opt-level=1`.
const QUICK_PASSES: &str =
    "-Cpasses=function(sroa),cgscc(inline,function(sroa,early-cse,simplifycfg)),globaldce";

/// Overflow and `debug_assert!` are checked, as in `cargo test`.
const BUILD: &[&str] = &[
    "--crate-type=cdylib",
    "-Cdebug-assertions=on",
    "-Cstrip=symbols",
    "-Ccodegen-units=1",
    // The standard library then takes the keys of hash maps from the run's seed.
    #[cfg(target_os = "linux")]
    "-Clink-arg=-Wl,--wrap=getrandom",
    "-o",
    LIBRARY,
];

#[derive(Clone, Copy)]
pub enum Goal {
    Course,
    Submission,
    /// Only the errors that `cargo test` would find.
    Check,
}

/// Why a compile gave nothing.
pub enum Setback {
    Errors(Vec<Diagnostic>),
    Stopped(Ending),
}

pub struct Compiler<'a> {
    pub package: &'a Package,
    pub dependencies: Dependencies,
    cell: &'a Cell<'a>,
    sysroot: PathBuf,
    libraries: PathBuf,
    policy: Policy,
}

impl<'a> Compiler<'a> {
    pub fn new(source: &Source<'a>, toolchain: &Toolchain, package: &'a Package) -> Result<Self> {
        let dependencies = Dependencies::of(package, toolchain)?;
        let sysroot = toolchain.sysroot_for(source.sandbox)?;
        let libraries =
            within_reach(source.sandbox, &dependencies.folder, &dependencies.key, |_| true)?;
        let mut allowance = source.assignment.manifest.allowance(None);
        allowance.memory = allowance.memory.max(LEAST_MEMORY);
        allowance.disk = allowance.disk.max(LEAST_DISK);
        // A mirror is named whole, which makes the sandbox open all of it to the cell's user.
        let is_mirror = sysroot.starts_with(source.sandbox.scratch());
        let policy = Policy {
            read: vec![
                if is_mirror { sysroot.clone() } else { sysroot.join("lib") },
                libraries.clone(),
            ],
            system_tools: true,
            may_fork: true,
            drops_user_itself: false,
            limits: limits(&allowance, allowance.build),
        };
        Ok(Compiler { package, dependencies, cell: source.cell, sysroot, libraries, policy })
    }

    /// Compiles the crate at `root` among these files. Gives the library, which a check leaves empty.
    pub fn run(
        &self,
        files: &[(PathBuf, Vec<u8>)],
        root: &str,
        goal: Goal,
    ) -> Result<Result<Vec<u8>, Setback>> {
        self.cell.reset_home(files, &[])?;
        let mut rustc = Command::new(self.sysroot.join("bin/rustc"));
        rustc.args([root, "--crate-name", &self.package.name, "--edition", &self.package.edition]);
        rustc.args(["--error-format=json", "--cap-lints=allow", "--remap-path-prefix=src/..="]);
        match goal {
            Goal::Course => rustc.args(BUILD).arg("-Copt-level=2"),
            Goal::Submission => rustc.args(BUILD).args(["--cfg=test", QUICK_PASSES]),
            Goal::Check => rustc.args(["--test", "--emit=metadata"]),
        };
        rustc.arg(format!("-Ldependency={}", self.libraries.display()));
        for (name, file) in &self.dependencies.crates {
            rustc.arg(format!("--extern={name}={}", self.libraries.join(file).display()));
        }
        rustc.envs([("CARGO_PKG_NAME", &*self.package.name), ("CARGO_MANIFEST_DIR", ".")]);
        let finished = self.cell.run(rustc, &self.policy, b"")?;
        Ok(match (finished.ending, goal) {
            (Ending::Exited(0), Goal::Check) => Ok(Vec::new()),
            (Ending::Exited(0), _) => Ok(std::fs::read(self.cell.home().join(LIBRARY))?),
            (Ending::Exited(_), _) => Err(Setback::Errors(errors(&finished.output.text()))),
            (ending, _) => Err(Setback::Stopped(ending)),
        })
    }
}

/// The text that opens a library to the native host. `call` does the jobs on `socket`.
pub fn entry_point(call: &str) -> String {
    format!(
        r#"
#[unsafe(no_mangle)]
extern "C" fn faultmark_run(socket: i32) {{
    let socket = unsafe {{ ::std::os::fd::FromRawFd::from_raw_fd(socket) }};
    let _ = ::std::panic::catch_unwind(|| {call});
}}
"#
    )
}

#[derive(Default, Deserialize)]
pub struct Diagnostic {
    level: String,
    code: Option<Code>,
    spans: Vec<Span>,
    pub rendered: String,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
pub struct Span {
    pub file_name: String,
    pub line_start: u32,
    pub byte_start: usize,
    is_primary: bool,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

impl Diagnostic {
    /// Where the error is, then each use of a macro that led there.
    pub fn places(&self) -> impl Iterator<Item = &Span> {
        let primary = self.spans.iter().find(|span| span.is_primary);
        std::iter::successors(primary, |span| span.expansion.as_ref().map(|outer| &outer.span))
    }

    pub fn is_unknown_name(&self) -> bool {
        let codes = ["E0405", "E0412", "E0425", "E0432", "E0433"];
        self.code.as_ref().is_some_and(|code| codes.contains(&code.code.as_str()))
    }
}

/// What is not JSON, such as a complaint of the loader, is an error with no place.
fn errors(output: &str) -> Vec<Diagnostic> {
    let other = |line| Diagnostic {
        level: "error".into(),
        rendered: format!("{line}\n"),
        ..Diagnostic::default()
    };
    let all = output.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|_| other(line)));
    all.filter(|diagnostic| diagnostic.level.starts_with("error")).collect()
}

/// The first few errors, as rustc words them.
pub fn render<'a>(errors: impl IntoIterator<Item = &'a Diagnostic>) -> String {
    const ERRORS: usize = 5;
    const LETTERS: usize = 2000;
    let shown = errors.into_iter().take(ERRORS);
    let text: String =
        shown.map(|error| faultmark_kit::shorten(&error.rendered, LETTERS)).collect();
    text.trim_end().into()
}
