//! Made-up ways to write hw5, graded by the real binary.
//!
//! Each file in fixtures/hw5/variations replaces some functions of a correct submission. Its first
//! line lists what it must lose marks for, and it must lose none for anything else.

use faultmark::result::{Implementation, StudentResult, Validity};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::{TempDir, tempdir};

fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/hw5").join(path)
}

fn entries(folder: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(fixture(folder)).unwrap().map(|entry| entry.unwrap().path())
}

fn grade(class: &Path) -> TempDir {
    let out = tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_faultmark"));
    let run = command.args(["grade", "hw5"]).arg(class).arg("--out").arg(out.path()).output();
    assert!(run.as_ref().unwrap().status.success(), "{run:?}");
    out
}

fn result(out: &TempDir, student: &str) -> StudentResult {
    let path = out.path().join("students").join(student).join("result.json");
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn grade_alone(folder: &str) -> StudentResult {
    let class = tempdir().unwrap();
    let student = class.path().join("student");
    fs::create_dir(&student).unwrap();
    for file in entries(folder) {
        fs::copy(&file, student.join(file.file_name().unwrap())).unwrap();
    }
    result(&grade(class.path()), "student")
}

/// The groups of checks that failed, and the tests that were written and fall short.
fn losses(result: &StudentResult) -> BTreeSet<String> {
    let mut losses = BTreeSet::new();
    for task in &result.tasks {
        let failed = task.checks.iter().filter(|check| check.failure.is_some());
        losses.extend(failed.map(|check| format!("{}/{}", task.id, check.name)));
        let thorough = task.test == Validity::Valid && task.faults.values().all(|f| f.is_exposed());
        if task.test != Validity::Missing && !thorough {
            losses.insert(format!("{}/test", task.id));
        }
    }
    losses
}

/// A file of the correct submission, without its tests, which would only take time.
fn untested(file: &str) -> String {
    let source = fs::read_to_string(fixture("class/by-the-book").join(file)).unwrap();
    source.split_inclusive("\n\n\n").filter(|part| !part.starts_with("def test")).collect()
}

#[test]
fn each_variation_loses_marks_for_its_own_mistakes_only() {
    let class = tempdir().unwrap();
    let mut expected = Vec::new();
    for path in entries("variations") {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let source = fs::read_to_string(&path).unwrap();
        let file = if source.contains("KLetterWord") { "hw5-collab.py" } else { "hw5-solo.py" };
        fs::create_dir(class.path().join(&name)).unwrap();
        fs::write(class.path().join(&name).join(file), untested(file) + &source).unwrap();
        let listed = source.lines().next().unwrap().strip_prefix("# Loses: ").unwrap().split(' ');
        let lost: BTreeSet<_> = listed.filter(|&w| w != "nothing").map(String::from).collect();
        expected.push((name, source.matches("\ndef test").count(), lost));
    }
    let out = grade(class.path());
    let mut wrong = Vec::new();
    for (name, tests, lost) in expected {
        let result = result(&out, &name);
        let tested = result.tasks.iter().filter(|task| !task.tests.is_empty()).count();
        let checked = result.tasks.iter().any(|task| !task.checks.is_empty());
        if losses(&result) != lost || tested != tests || !checked || result.has_error() {
            wrong.push(format!("{name} lost {:?}, with {tested} tests", losses(&result)));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_model_submission_is_right_and_catches_every_fault() {
    let result = grade_alone("model");
    assert_eq!(losses(&result), BTreeSet::new());
    for id in faultmark_faulty::hw5::tasks().iter().map(|task| task.id()) {
        let task = result.tasks.iter().find(|task| task.id == id).expect(id);
        assert_eq!((task.implementation, task.test), (Implementation::Correct, Validity::Valid));
        assert_eq!(task.score, task.max, "{id}");
    }
}

#[test]
fn the_starter_earns_nothing() {
    assert_eq!(grade_alone("starter/python").score, 0.0);
}
