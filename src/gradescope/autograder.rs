//! The zip that the staff upload.

use super::MANIFEST;
use crate::assignment::Assignment;
use crate::files::{Files, write_zip};
use crate::manifest::{Catalogue, Language, Manifest};
use crate::result::label;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

const PROGRAM: &str = "faultmark";
const SCRIPTS: [(&str, &str); 3] = [
    ("setup.sh", include_str!("setup.sh")),
    ("start.sh", include_str!("start.sh")),
    ("run_autograder", include_str!("run_autograder")),
];
/// Parts of glibc that a Rust submission may load, and that must be of one release with the rest.
const GLIBC_PARTS: [&str; 5] =
    ["libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1"];

/// Writes a zip of this program, the libraries that it runs on, the course and the scripts that start it.
pub fn pack(assignment: &Assignment, out: &Path) -> Result<()> {
    ensure!(
        cfg!(all(target_os = "linux", target_arch = "x86_64", target_env = "gnu")),
        "the autograder holds a copy of this program, which Gradescope could not run; \
         pack it on x86-64 Linux with glibc"
    );
    let program = std::env::current_exe()?;
    let mut files = libraries(&program)?;
    files.insert(PROGRAM.into(), read(&program)?.into());
    files.extend(SCRIPTS.map(|(name, text)| (name.into(), text.as_bytes().into())));
    files.insert("needs".into(), needs(&assignment.manifest).into_bytes().into());
    for (path, bytes) in &assignment.files {
        let is_manifest = *path == assignment.manifest_file;
        let path = if is_manifest { MANIFEST.into() } else { format!("course/{path}") };
        files.insert(path, bytes.clone());
    }
    let is_program = |path: &str| path == PROGRAM || SCRIPTS.iter().any(|(name, _)| *name == path);
    // It holds the course's secrets.
    write_zip(out, 0o600, &files, is_program)
        .with_context(|| format!("cannot write {}", out.display()))
}

/// What setup.sh must install for the students and for the course, one to a line.
fn needs(manifest: &Manifest) -> String {
    let mut needs = BTreeSet::new();
    for (language, names) in manifest.tasks.iter().flat_map(|task| task.languages()) {
        needs.insert(label(language));
        if language == Language::Python && names.module.is_some() {
            needs.insert("pytest".into());
        }
    }
    needs.extend(match manifest.catalogue {
        Catalogue::Python => Some(label(Language::Python)),
        Catalogue::Rust => Some(label(Language::Rust)),
        Catalogue::Hw5 | Catalogue::Craps => None,
    });
    needs.into_iter().map(|need| need + "\n").collect()
}

/// The loader and the shared libraries of `program`, for an image whose own are too old.
fn libraries(program: &Path) -> Result<Files> {
    let listed = Command::new("ldd").arg(program).env_remove("LD_PRELOAD").output();
    let listed = listed.context("cannot run ldd, which lists the libraries to pack; install it")?;
    ensure!(listed.status.success(), "ldd failed: {}", String::from_utf8_lossy(&listed.stderr));
    let mut paths = Vec::new();
    // Each line is `NAME => PATH (ADDRESS)` or, for the loader, `PATH (ADDRESS)`.
    for line in String::from_utf8_lossy(&listed.stdout).lines() {
        let place = line.split_once(" => ").map_or(line, |(_, place)| place).trim();
        let path = Path::new(place.rsplit_once(" (").map_or(place, |(path, _)| path));
        if path.ends_with("libc.so.6") {
            paths.extend(GLIBC_PARTS.map(|part| path.with_file_name(part)));
        }
        paths.push(path.to_owned());
    }
    let present = paths.iter().filter(|path| path.is_absolute() && path.is_file());
    let name = |path: &Path| format!("lib/{}", path.file_name().unwrap_or_default().display());
    present.map(|path| Ok((name(path), read(path)?.into()))).collect()
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
