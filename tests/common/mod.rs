//! Drives the real binary.
#![allow(dead_code, reason = "each test binary uses only some of these")]

use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_faultmark");

pub fn faultmark() -> Command {
    let mut command = Command::new(BINARY);
    command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    command.env_remove("CLICOLOR_FORCE");
    command
}

/// A path in the repository.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

pub fn write(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

/// A temporary folder with these files.
pub fn folder<B: AsRef<[u8]>>(files: &[(&str, B)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(path, bytes)| write(folder.path().join(path), bytes));
    folder
}

pub fn copy_tree(from: impl AsRef<Path>, to: impl AsRef<Path>) {
    for entry in walkdir::WalkDir::new(&from).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            write(
                to.as_ref().join(entry.path().strip_prefix(&from).unwrap()),
                fs::read(entry.path()).unwrap(),
            );
        }
    }
}

/// Standard output, then standard error.
pub fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into()
}

/// Runs a command that must exit with `status`, and returns all that it said.
#[track_caller]
pub fn expect(status: i32, command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{}", said(&output));
    said(&output)
}

/// What `check --json` prints for these tasks, or for all if there are none.
#[track_caller]
pub fn check(assignment: impl AsRef<Path>, work: impl AsRef<Path>, tasks: &[&str]) -> Value {
    check_with(faultmark(), assignment, work, tasks)
}

#[track_caller]
pub fn check_with(
    mut command: Command,
    assignment: impl AsRef<Path>,
    work: impl AsRef<Path>,
    tasks: &[&str],
) -> Value {
    command.arg("check").args([assignment.as_ref(), work.as_ref()]).arg("--json");
    let output = command.args(tasks.iter().flat_map(|task| ["--task", task])).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", said(&output)))
}

/// Grades a class into a new results folder.
#[track_caller]
pub fn grade(assignment: impl AsRef<Path>, class: impl AsRef<Path>, options: &[&str]) -> TempDir {
    let out = tempfile::tempdir().unwrap();
    expect(
        0,
        faultmark()
            .arg("grade")
            .args([assignment.as_ref(), class.as_ref()])
            .arg("--out")
            .arg(out.path())
            .args(options),
    );
    out
}

pub fn result(out: impl AsRef<Path>, student: &str) -> Value {
    serde_json::from_str(&read(out.as_ref().join("students").join(student).join("result.json")))
        .unwrap()
}

#[track_caller]
pub fn task<'a>(result: &'a Value, id: &str) -> &'a Value {
    let found = result["tasks"].as_array().unwrap().iter().find(|task| task["id"] == id);
    found.unwrap_or_else(|| panic!("no task {id} in {result:#}"))
}

/// The faults that a task's tests neither caught nor crashed on.
pub fn unexposed(task: &Value) -> Vec<&str> {
    let faults = task["faults"].as_object().unwrap().iter();
    faults
        .filter(|(_, status)| *status != "caught" && *status != "crashed")
        .map(|(id, _)| id.as_str())
        .collect()
}

/// A copy of hw5 whose limits are short, so that tests of hangs are quick. Returns its folder and its manifest.
pub fn impatient_hw5() -> (TempDir, PathBuf) {
    let limits = "[limits]\ntest_seconds = 1\ncall_seconds = 0.5\nown_code_seconds = 2\n\n[home]";
    let manifest = read(repo("graders/hw5.toml")).replacen("[home]", limits, 1);
    let course = folder(&[(
        "graders/hw5.toml",
        manifest.replace("own_code_seconds = 30", "own_code_seconds = 5"),
    )]);
    copy_tree(repo("fixtures/hw5"), course.path().join("fixtures/hw5"));
    let manifest = course.path().join("graders/hw5.toml");
    (course, manifest)
}
