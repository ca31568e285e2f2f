//! Finds the user's Rust toolchain, and puts it within reach of confined processes.

use anyhow::{Context, Result, ensure};
use faultmark_confine::{Protection, Sandbox};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use walkdir::WalkDir;

pub struct Toolchain {
    sysroot: PathBuf,
    /// Tells one compiler from another.
    pub version: String,
    pub target: String,
}

impl Toolchain {
    pub fn find() -> Result<Toolchain> {
        // Away from the current folder, where a student's rust-toolchain.toml could name a program.
        let sysroot =
            output(Command::new("rustc").args(["--print", "sysroot"]).current_dir("/"))
                .context("Rust code needs rustc and cargo; install them from https://rustup.rs")?;
        let sysroot = PathBuf::from(sysroot.trim_end());
        let version = output(Command::new(sysroot.join("bin/rustc")).arg("-vV"))?;
        let target = version.lines().find_map(|line| line.strip_prefix("host: "));
        let target = target.context("rustc does not say what it compiles for")?.into();
        Ok(Toolchain { sysroot, version, target })
    }

    /// Cargo, set to use this compiler.
    pub fn cargo(&self) -> Command {
        let beside = self.sysroot.join("bin/cargo");
        let mut cargo = Command::new(if beside.exists() { beside } else { "cargo".into() });
        cargo.env("RUSTC", self.sysroot.join("bin/rustc")).env_remove("CARGO_BUILD_TARGET");
        cargo
    }

    /// A folder with bin/rustc and lib/ that the sandbox's processes can read.
    pub fn sysroot_for(&self, sandbox: &Sandbox) -> Result<PathBuf> {
        let libraries = Path::new("lib/rustlib").join(&self.target);
        within_reach(sandbox, &self.sysroot, "rust-toolchain", |path| {
            let is_in_lib = path.parent() == Some("lib".as_ref());
            is_in_lib
                || Path::new("bin/rustc").starts_with(path)
                || path.starts_with(&libraries)
                || libraries.starts_with(path)
        })
    }
}

/// The folder, or a mirror of its `wanted` parts if processes run as users that cannot get to it.
pub fn within_reach(
    sandbox: &Sandbox,
    folder: &Path,
    name: &str,
    wanted: impl Fn(&Path) -> bool,
) -> Result<PathBuf> {
    let grants =
        |path: &Path, bit| fs::metadata(path).is_ok_and(|it| it.permissions().mode() & bit != 0);
    let folder = folder.canonicalize()?;
    if sandbox.protection() != Protection::UserId || folder.ancestors().all(|up| grants(up, 0o001))
    {
        return Ok(folder);
    }
    static MIRRORING: Mutex<()> = Mutex::new(());
    let _one_at_a_time = MIRRORING.lock().unwrap_or_else(PoisonError::into_inner);
    let mirror = sandbox.scratch().join(name);
    if !mirror.exists() {
        let draft = tempfile::tempdir_in(sandbox.scratch())?;
        let entries = WalkDir::new(&folder).follow_links(true).into_iter();
        for entry in
            entries.filter_entry(|entry| entry.path().strip_prefix(&folder).is_ok_and(&wanted))
        {
            let entry = entry?;
            let (from, to) = (entry.path(), draft.path().join(entry.path().strip_prefix(&folder)?));
            if entry.file_type().is_dir() {
                fs::create_dir_all(to)?;
            // The mirror is made readable, which through a link would change the original too.
            } else if !grants(from, 0o004) || fs::hard_link(from.canonicalize()?, &to).is_err() {
                fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()))?;
            }
        }
        fs::rename(draft.path(), &mirror)?;
    }
    Ok(mirror)
}

/// What a trusted program prints. If it fails, its complaint is the error.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start {program}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed: {}", complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
