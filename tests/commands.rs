//! `check`, `run` and `starter`, and what the command line says of bad input.

mod common;

use common::*;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

fn check_text(status: i32, student: &str, task: &str) -> String {
    expect(
        status,
        faultmark()
            .args(["check", "hw5", "--task", task])
            .arg(repo("fixtures/hw5/class").join(student)),
    )
}

#[test]
fn check_exits_by_whether_anything_falls_short() {
    assert!(check_text(0, "by-the-book", "isYahtzee").contains("Total  10/10"));
    let said = check_text(1, "happy-path", "isYahtzee");
    assert!(said.contains("five-only got past: you never triggered it"), "{said}");
    assert!(
        said.contains("empty-true got past: you triggered it and did not notice")
            && said.contains("Next:")
    );
    assert!(check_text(2, "by-the-book", "isYatzee").contains("its tasks are rollDie, isYahtzee"));
}

#[test]
fn an_invalid_test_is_shown_its_line_and_call() {
    let said = check_text(1, "shares-the-bug", "dieToKeep");
    for part in [
        "testDieToKeep is invalid",
        ": assert dieToKeep(",
        ") returned ",
        "should return",
        "misses your mistake",
    ] {
        assert!(said.contains(part), "{part}: {said}");
    }
}

#[test]
fn colour_needs_a_terminal_and_students_cannot_send_their_own() {
    let work =
        folder(&[("hw5-solo.py", "def testIsYahtzee():\n    assert False, '\\x1b[2Jgone'\n")]);
    let said = |variable: &str| {
        expect(
            1,
            faultmark()
                .args(["check", "hw5", "--task", "isYahtzee"])
                .arg(work.path())
                .env(variable, "1"),
        )
    };
    assert!(!said("NO_COLOR").contains('\x1b') && said("NO_COLOR").contains("gone"));
    assert!(
        said("CLICOLOR_FORCE").contains("\x1b[31m") && !said("CLICOLOR_FORCE").contains("\x1b[2J")
    );
}

#[test]
fn files_are_found_or_flagged_and_never_guessed() {
    let solo = read(repo("fixtures/hw5/class/by-the-book/hw5-solo.py"));
    for (files, verdict) in [
        (vec![("My Work/HW5_Solo (1).py", &*solo)], "correct"),
        (vec![("hw5-solo.py", &*solo), ("hw5-solo (1).py", "x = 1")], "needs-review"),
        (vec![("yahtzee.py", &*solo)], "needs-review"),
        (vec![("notes.py", "x = 1")], "missing"),
    ] {
        let result = check("hw5", folder(&files), &["isYahtzee"]);
        assert_eq!(task(&result, "isYahtzee")["implementation"], verdict, "{result:#}");
        assert_eq!(result["unmarked"], if verdict == "needs-review" { 10.0 } else { 0.0 });
    }
}

#[test]
fn a_missing_interpreter_is_an_error_and_not_a_zero() {
    let mut command = faultmark();
    command.env("FAULTMARK_PYTHON", "no-such-python");
    let result = check_with(command, "hw5", repo("fixtures/hw5/class/by-the-book"), &["isYahtzee"]);
    assert_eq!(
        (&task(&result, "isYahtzee")["test"], &result["unmarked"]),
        (&"error".into(), &10.0.into())
    );
}

#[test]
fn watch_checks_again_after_a_change() {
    let work = folder(&[("hw5-solo.py", "")]);
    let mut command = faultmark();
    command.args(["check", "hw5", "--task", "isYahtzee", "--watch", "--json"]).arg(work.path());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut results = BufReader::new(child.stdout.take().unwrap()).lines();
    let first = results.next().unwrap().unwrap();
    write(
        work.path().join("hw5-solo.py"),
        read(repo("fixtures/hw5/class/by-the-book/hw5-solo.py")),
    );
    let second = results.next().unwrap().unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(
        first.contains(r#""implementation":"missing""#)
            && second.contains(r#""implementation":"correct""#)
    );
}

#[test]
fn run_calls_the_reference_or_a_fault() {
    let run = |status, args: &[&str]| expect(status, faultmark().args(["run", "hw5"]).args(args));
    assert_eq!(run(0, &["dieToKeep", "[3,6,4,3,4]"]), "4\n");
    assert_eq!(run(0, &["dieToKeep", "[3, 6, 4, 3, 4]", "--fault", "ties-low"]), "3\n");
    assert_eq!(run(0, &["isYahtzee", "(2, 2)"]), "False\n");
    assert_eq!(run(0, &["yahtzeeOdds", "-1", "10"]), "-1\n");
    assert!(
        run(1, &["isYahtzee", "None", "--fault", "non-list-crash"]).starts_with("raised TypeError")
    );
    assert!(run(0, &["makeKLetterWordListFile", "words.txt", "3"]).contains("3-letter-words.txt"));
    assert!(run(2, &["dieToKeep", "[1]", "--fault", "nope"]).contains("ties-low"));
}

#[test]
fn the_starter_earns_nothing_and_replaces_nothing() {
    let out = tempfile::tempdir().unwrap();
    let starter = |status| {
        expect(
            status,
            faultmark().args(["starter", "hw5", "--language", "python", "--out"]).arg(out.path()),
        )
    };
    starter(0);
    let result = check("hw5", &out, &[]);
    assert_eq!(
        (&result["score"], &result["unmarked"], &result["max"]),
        (&0.0.into(), &0.0.into(), &100.0.into())
    );
    let said = expect(1, faultmark().args(["check", "hw5", "--task", "isYahtzee"]).arg(out.path()));
    assert!(said.contains("as it makes no call") && !said.contains("Hint"), "{said}");
    write(out.path().join("hw5-solo.py"), "mine");
    assert!(starter(2).contains("already there"));
    assert_eq!(read(out.path().join("hw5-solo.py")), "mine");
}

#[test]
fn a_mistake_in_a_manifest_is_reported_with_its_line() {
    let (_course, manifest) = impatient_hw5();
    let text = read(&manifest);
    for (right, wrong) in [
        ("crashed_credit = 0.5", "crashed_credt = 0.5"),
        ("crashed_credit = 0.5", "crashed_credit = 5"),
        ("id = \"dieToKeep\"", "id = \"isYahtzee\""),
        ("id = \"yahtzeeOdds\"", "id = \"yahtzeOdds\""),
        ("turn.weight", "trun.weight"),
        ("fixtures/hw5/words.txt", "fixtures/hw5/wrods.txt"),
        ("format = 1", "format = 2"),
    ] {
        let line = text[..text.find(right).unwrap()].matches('\n').count() + 1;
        write(
            &manifest,
            text.replacen(right, wrong, 1)
                .replace("\"dieToKeep\"]", "]")
                .replace("\"dieToKeep\", ", ""),
        );
        let said = expect(2, faultmark().arg("verify").arg(&manifest));
        assert!(said.contains(&format!("line {line}")), "{wrong}: {said}");
    }
    write(&manifest, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    expect(0, faultmark().arg("run").arg(&manifest).arg("rollDie"));
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let completions = expect(0, faultmark().args(["completions", "bash"]));
    for command in [
        "check",
        "grade",
        "merge",
        "replay",
        "run",
        "starter",
        "init",
        "verify",
        "regen",
        "pack",
        "completions",
    ] {
        assert!(
            expect(0, faultmark().args([command, "--help"]))
                .contains(&format!("  faultmark {command} ")),
            "{command}"
        );
        assert!(completions.contains(command));
    }
}
