//! A TA's own course, from `init` to `grade`, and a bundled one in a new term.

mod common;

use common::*;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

fn init(language: &str) -> (TempDir, PathBuf) {
    let course = tempfile::tempdir().unwrap();
    expect(0, faultmark().arg("init").arg(course.path()).args(["--language", language]));
    let manifest = course.path().join("graders/example.toml");
    (course, manifest)
}

#[track_caller]
fn on(status: i32, command: &str, manifest: &Path, options: &[&str]) -> String {
    expect(status, faultmark().arg(command).arg(manifest).args(options))
}

fn all_text(folder: &Path) -> String {
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.path().is_file());
    files
        .map(|file| String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned())
        .collect()
}

fn edit(path: impl AsRef<Path>, from: &str, to: &str) {
    let text = read(&path);
    assert!(text.contains(from), "{from}");
    write(&path, text.replacen(from, to, 1));
}

fn a_course_goes_from_init_to_grade(language: &str, a_line_of_the_checks: &str) {
    let (course, manifest) = init(language);
    assert!(on(0, "verify", &manifest, &[]).contains("The assignment is sound"));
    on(1, "regen", &manifest, &["--term", "2027-spring", "--check"]);
    on(0, "regen", &manifest, &["--term", "2027-spring"]);
    on(0, "regen", &manifest, &["--term", "2027-spring", "--check"]);
    let term: toml::Table = read(course.path().join("fixtures/example/term.toml")).parse().unwrap();
    let secret = term["held_back"]["median"][0].as_str().unwrap();

    let kit = tempfile::tempdir().unwrap();
    let out = ["--for", "students", "--out", kit.path().to_str().unwrap()];
    if language == "python" {
        assert!(on(2, "pack", &manifest, &out).contains("Gradescope"));
    }
    on(0, "pack", &manifest, &[&out[..], &["--reveal-reference"]].concat());
    let packed = all_text(kit.path());
    assert!(all_text(course.path()).contains(a_line_of_the_checks));
    for private in [
        secret,
        &secret.replace('-', "_"),
        &term["seed"].to_string(),
        "salt =",
        a_line_of_the_checks,
    ] {
        assert!(!packed.contains(private), "{private}");
    }

    let model = course.path().join("fixtures/example/model");
    for manifest in [&manifest, &kit.path().join("graders/example.toml")] {
        let result = check(manifest, &model, &[]);
        assert_eq!(result["score"], result["max"], "{result:#}");
        assert_eq!(task(&result, "median")["held_back"]["count"], 1);
        assert!(!result.to_string().contains(secret) && result["seed"].is_null());
    }

    let class = tempfile::tempdir().unwrap();
    copy_tree(&model, class.path().join("model"));
    let results = grade(&manifest, &class, &[]);
    let graded = result(&results, "model");
    assert_eq!(
        (&task(&graded, "median")["faults"][secret], &graded["term"]),
        (&"caught".into(), &"2027-spring".into())
    );
    for page in ["feedback.txt", "feedback.html"] {
        assert!(!read(results.path().join("students/model").join(page)).contains(secret));
    }
}

#[test]
fn a_python_course_goes_from_init_to_grade() {
    a_course_goes_from_init_to_grade("python", "assert median([9, 1, 4]) == 4");
}

#[test]
fn a_rust_course_goes_from_init_to_grade() {
    a_course_goes_from_init_to_grade("rust", "median.expect([case!");
}

#[test]
fn verify_finds_what_is_unsound_and_regen_then_writes_nothing() {
    let (course, manifest) = init("python");
    let faults = course.path().join("faulty/homework.py");
    let more = r#"
@fault("median")
def empty_is_nought(correct, numbers):
    return correct(numbers) if numbers else 0

@fault("median", "Try a long list.")
def breaks_past_a_million(correct, numbers):
    return 0 if len(numbers) > 10**6 else correct(numbers)

@alternative("count_words", "one is added")
def adds_one(correct, path):
    return correct(path) + 1
"#;
    write(&faults, read(&faults) + more);
    edit(&manifest, "catalogue =", "total = 25\ncatalogue =");
    let starter = course.path().join("fixtures/example/starter/python/homework.py");
    edit(
        starter,
        "def test_median():\n    pass",
        "def test_median():\n    assert median([9, 1, 4]) == 4",
    );
    let said = on(1, "verify", &manifest, &[]);
    for part in [
        "empty-is-nought has no hint",
        "empty-is-zero and empty-is-nought behave alike",
        "No check catches breaks-past-a-million",
        "rejects the alternative adds-one",
        "takes-upper-middle: median([",
        "It falls short on median",
        "starter earns points",
        "add up to 20, but `total` is 25",
    ] {
        assert!(said.contains(part), "{part}\n{said}");
    }
    assert!(on(1, "regen", &manifest, &["--term", "t"]).contains("nothing was written"));
    assert!(!course.path().join("fixtures/example/term.toml").exists());
}

#[test]
fn verify_finds_a_fault_that_only_some_seeds_or_variants_show() {
    let (course, manifest) = init("python");
    let faults = course.path().join("faulty/homework.py");
    let more = r#"
import random

@alternative("median", "a tuple will do")
def takes_tuples(correct, numbers):
    return correct(list(numbers))

@fault("median", "Try two numbers.")
def needs_the_sort(correct, numbers):
    before = list(numbers)
    answer = correct(numbers)
    return answer + 1 if before == numbers == [4, 1] else answer
"#;
    let coins = (0..12).map(|number| {
        format!(
            "\n@fault('median', 'h')\ndef coin_{number}(correct, numbers):\n    \
             tosses = [random.random() for _ in range({number} + 1)]\n    \
             return 0 if numbers == [5] and tosses[-1] < 0.5 else correct(numbers)\n"
        )
    });
    write(&faults, read(&faults) + more + &coins.collect::<String>());
    let said = on(1, "verify", &manifest, &[]);
    for part in [
        "needs-the-sort is not caught once it is built on the alternative sorts-in-place",
        "is caught only by luck, under",
    ] {
        assert!(said.contains(part), "{part}\n{said}");
    }
}

#[test]
fn the_bundled_assignments_verify_and_match_their_term() {
    for name in ["hw5", "craps"].map(Path::new) {
        on(0, "verify", name, &[]);
        on(0, "regen", name, &["--term", "public", "--check"]);
    }
}

#[test]
fn a_bundled_assignment_can_be_copied_for_a_term_and_edited() {
    let course = tempfile::tempdir().unwrap();
    on(2, "regen", Path::new("hw5"), &["--term", "2027-spring"]);
    on(
        0,
        "regen",
        Path::new("hw5"),
        &["--term", "2027-spring", "--out", course.path().to_str().unwrap()],
    );
    for name in ["words.txt", "term.toml", "cases.jsonl"].map(|name| format!("fixtures/hw5/{name}"))
    {
        assert_ne!(read(course.path().join(&name)), read(repo(&name)), "{name}");
    }
    let manifest = course.path().join("graders/hw5.toml");
    let fault = "id = \"isYahtzee\"\nfault = [\n\
                 { id = 'no-fours', hint = 'h', when = [[[4, 4, 4, 4, 4]]], returns = false },\n\
                 { id = 'no-nines', hint = 'h', when = [[[9]]], raises = 'ValueError' }]";
    edit(&manifest, "id = \"isYahtzee\"", fault);
    let result = check(&manifest, repo("fixtures/hw5/class/by-the-book"), &["isYahtzee"]);
    let graded = task(&result, "isYahtzee");
    assert_eq!(
        (unexposed(graded), &graded["faults"]["no-fours"]),
        (vec!["no-nines"], &"caught".into())
    );
    assert_eq!(graded["held_back"]["count"], 4);

    let kit = course.path().join("kit");
    on(0, "pack", &manifest, &["--for", "students", "--out", kit.to_str().unwrap()]);
    let offline =
        check(kit.join("graders/hw5.toml"), repo("fixtures/hw5/class/by-the-book"), &["isYahtzee"]);
    assert_eq!(task(&offline, "isYahtzee"), graded);
    assert!(!all_text(&kit).contains("rubric") && !kit.join("fixtures/hw5/model").exists());
}

#[test]
fn a_kit_holds_the_packages_that_the_course_imports_and_no_others() {
    let (course, manifest) = init("python");
    let reference = course.path().join("reference");
    write(reference.join("tools/__init__.py"), "from .sizes import TWO\n");
    write(reference.join("tools/sizes.py"), "TWO = 2\n");
    write(reference.join("tools/words.py"), "from . import TWO\n");
    write(reference.join("next_week.py"), "");
    let homework = reference.join("homework.py");
    write(&homework, read(&homework) + "\nimport tools.words\n");
    let kit = course.path().join("kit");
    on(
        0,
        "pack",
        &manifest,
        &["--for", "students", "--out", kit.to_str().unwrap(), "--reveal-reference"],
    );
    let model = course.path().join("fixtures/example/model");
    assert_eq!(check(kit.join("graders/example.toml"), model, &[])["score"], 20.0);
    assert!(!kit.join("reference/next_week.py").exists());
}

#[test]
fn a_zipped_kit_is_as_readable_as_any_new_file() {
    let out = folder(&[("other", "")]);
    let kit = out.path().join("kit.zip");
    on(0, "pack", Path::new("hw5"), &["--for", "students", "--out", kit.to_str().unwrap()]);
    let permissions = |path: &Path| path.metadata().unwrap().permissions();
    assert_eq!(permissions(&kit), permissions(&out.path().join("other")));
}

#[test]
fn a_kit_for_another_python_still_judges_the_tests() {
    let (course, manifest) = init("python");
    let kit = course.path().join("kit");
    on(
        0,
        "pack",
        &manifest,
        &["--for", "students", "--out", kit.to_str().unwrap(), "--reveal-reference"],
    );
    edit(kit.join("graders/checks_median.py"), "MAGIC_NUMBER.hex()", "MAGIC_NUMBER[::-1].hex()");
    let result = check(
        kit.join("graders/example.toml"),
        course.path().join("fixtures/example/model"),
        &["median"],
    );
    assert_eq!((&result["score"], &result["unmarked"]), (&5.0.into(), &5.0.into()));
    let message = task(&result, "median")["checks"][0]["failure"]["message"].as_str().unwrap();
    assert!(
        message.starts_with("This kit can check your code only with Python 3.")
            && message.ends_with('.'),
        "{message}"
    );
}
