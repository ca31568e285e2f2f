//! hw5 and craps in Rust: the starters, the sample submissions and a mixed class.

mod common;

use common::*;
use serde_json::Value;
use std::process::Command;

const TWINS: [&str; 5] = ["by-the-book", "happy-path", "shares-the-bug", "unfinished", "endless"];

fn verdicts(result: &Value) -> Vec<String> {
    let tasks = result["tasks"].as_array().unwrap().iter();
    let verdict = |task: &Value| {
        let [id, implementation, test] = ["id", "implementation", "test"].map(|key| &task[key]);
        format!("{id} {implementation} {test} {} {:?}", task["score"], unexposed(task))
    };
    tasks.map(verdict).collect()
}

#[test]
fn rust_submissions_get_the_verdicts_of_their_python_twins() {
    let class = tempfile::tempdir().unwrap();
    for name in TWINS {
        for (folder, language) in [("class", "python"), ("class-rust", "rust")] {
            let work = repo(&format!("fixtures/hw5/{folder}/{name}"));
            copy_tree(work, class.path().join(format!("{name}-{language}")));
        }
    }
    let (_course, manifest) = impatient_hw5();
    let out = grade(manifest, &class, &[]);
    for name in TWINS {
        let [python, rust] = ["python", "rust"].map(|it| result(&out, &format!("{name}-{it}")));
        assert_eq!(verdicts(&rust), verdicts(&python), "{name}");
    }
    assert_eq!(task(&result(&out, "by-the-book-rust"), "dieToKeep")["score"], 10.0);
}

#[test]
fn the_starter_is_a_cargo_project_that_earns_nothing() {
    let work = tempfile::tempdir().unwrap();
    expect(0, faultmark().args(["starter", "hw5", "--language", "rust", "--out"]).arg(work.path()));
    let untouched = check("hw5", &work, &[]);
    assert_eq!((&untouched["score"], &untouched["unmarked"]), (&0.0.into(), &0.0.into()));
    let stub = &task(&untouched, "rollDie")["checks"][0]["failure"]["got"];
    assert_eq!(stub, "raised Panic at line 16: not yet implemented");
    for manifest in ["Cargo.toml", "faultmark-kit/Cargo.toml"] {
        assert!(!read(work.path().join(manifest)).contains(env!("CARGO_MANIFEST_DIR")));
    }

    copy_tree(repo("fixtures/hw5/class-rust/happy-path"), &work);
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--offline", "--lib", "die"]).current_dir(&work);
    cargo.env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/starter"));
    assert!(expect(0, &mut cargo).contains("2 passed"));
}

#[test]
fn the_craps_practice_has_plain_types() {
    let tests =
        "#[test] fn play_round_counts() { assert_eq!(play_round(&[4, 5, 6, 4]), (true, 4)); }
        #[test] #[should_panic] fn random_uniform_rejects() { random_uniform(3, 3, &[3]); }";
    let starter = read(repo("fixtures/craps/starter/rust/src/practice.rs"));
    let result = check("craps", folder(&[("practice.rs", starter + tests)]), &[]);
    assert_eq!(task(&result, "playRound")["faults"]["counts-two-rolls-at-most"], "caught");
    assert_eq!(task(&result, "randomUniform")["faults"]["modulo-bias"], "caught");
}

#[test]
fn a_missing_toolchain_is_an_error_for_rust_alone() {
    let class = tempfile::tempdir().unwrap();
    copy_tree(repo("fixtures/hw5/class/happy-path"), class.path().join("python"));
    copy_tree(repo("fixtures/hw5/class-rust/happy-path"), class.path().join("rust"));
    let path = std::env::var_os("PATH").unwrap();
    let others = std::env::split_paths(&path).filter(|folder| !folder.join("rustc").exists());
    let out = tempfile::tempdir().unwrap();
    let mut command = faultmark();
    command.env("PATH", std::env::join_paths(others).unwrap()).args(["grade", "hw5"]);
    command.arg(class.path()).arg("--out").arg(out.path()).output().unwrap();
    assert_eq!(task(&result(&out, "python"), "rollDie")["implementation"], "correct");
    let rust = result(&out, "rust");
    assert_eq!(task(&rust, "rollDie")["implementation"], "error");
    assert!(task(&rust, "rollDie")["problems"].to_string().contains("install them"));
}
