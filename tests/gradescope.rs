//! The autograder, unpacked into Gradescope's folders and run as they run it.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod common;

use common::{copy_tree, expect, faultmark, folder, read, repo, write};
use serde_json::Value;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

const HELD_BACK: &str = "held_back = { median = [\"empty-is-zero\"] }";
const ESSAY: &str = r#"
[[task]]
id = "essay"
[task.written]
file = "answers.txt"
question = [{ label = "why", points = 2, prompt = "Why?", rubric = "Names outliers" }]
"#;

struct Autograder(TempDir);

impl Autograder {
    fn of(assignment: &Path) -> Autograder {
        let root = folder(&[("submission_metadata.json", "{}"), ("results/stdout", "")]);
        fs::set_permissions(&root, Permissions::from_mode(0o755)).unwrap();
        let (zip, source) = (root.path().join("autograder.zip"), root.path().join("source"));
        expect(
            0,
            faultmark()
                .arg("pack")
                .arg(assignment)
                .args(["--for", "gradescope", "--out"])
                .arg(&zip),
        );
        zip::ZipArchive::new(File::open(zip).unwrap()).unwrap().extract(&source).unwrap();
        fs::rename(source.join("run_autograder"), root.path().join("run_autograder")).unwrap();
        Autograder(root)
    }

    /// The Python template with an essay and a held-back fault. The course is gone before it runs.
    fn example(settings: &str) -> Autograder {
        let course = folder(&[
            ("fixtures/example/term.toml", HELD_BACK),
            ("fixtures/example/gradescope.sh", "apt-get install extra"),
        ]);
        copy_tree(repo("fixtures/templates/python"), &course);
        let manifest = course.path().join("graders/example.toml");
        write(&manifest, format!("{settings}\n{}{ESSAY}", read(&manifest)));
        Autograder::of(&manifest)
    }

    fn grade(&self, homework: &str, environment: &[(&str, &str)]) -> Value {
        let root = self.0.path();
        write(root.join("submission/homework.py"), homework);
        write(root.join("submission/answers.txt"), "[why]\nIt ignores extremes.\n");
        let mut command = Command::new(root.join("run_autograder"));
        expect(0, command.envs(environment.iter().copied()));
        serde_json::from_str(&read(root.join("results/results.json"))).unwrap()
    }
}

fn model() -> String {
    read(repo("fixtures/templates/python/fixtures/example/model/homework.py"))
}

/// Passes the checks, and misses only the held-back fault.
fn forgets_the_empty_list() -> String {
    model().replace("    try:\n        median([])", "    try:\n        raise ValueError")
}

fn tests<'a>(results: &'a Value, visibility: &str) -> Vec<&'a Value> {
    let all = results["tests"].as_array().unwrap().iter();
    all.filter(|test| test["visibility"] == visibility).collect()
}

fn marks(results: &Value, visibility: &str) -> Vec<String> {
    let mark = |test: &Value| {
        format!("{} {}/{}", test["name"].as_str().unwrap(), test["score"], test["max_score"])
    };
    tests(results, visibility).into_iter().map(mark).collect()
}

#[test]
fn held_back_faults_change_nothing_that_a_student_sees_before_publication() {
    let autograder = Autograder::example("");
    let [full, short] =
        [model(), forgets_the_empty_list()].map(|work| autograder.grade(&work, &[]));
    assert_eq!((full["score"].as_f64(), short["score"].as_f64()), (Some(20.0), Some(18.33)));
    assert_eq!(
        marks(&short, "visible"),
        [
            "median 5.0/5.0",
            "count_words 10.0/10.0",
            "essay (2 more for the staff to mark) null/null"
        ]
    );
    assert_eq!(marks(&short, "after_published"), ["median: test 3.33/5.0"]);
    assert_eq!(
        (tests(&full, "visible"), &full["output"]),
        (tests(&short, "visible"), &short["output"])
    );
    assert!(short["output"].as_str().unwrap().contains("not final"));

    let text = |visibility| serde_json::to_string(&tests(&short, visibility)).unwrap();
    for secret in ["empty-is-zero: missed", "Names outliers", "It ignores extremes."] {
        assert!(text("hidden").contains(secret), "{}", text("hidden"));
    }
    let public = text("visible") + &text("after_published");
    assert!(!public.contains("empty") && !public.contains("outliers"), "{public}");
}

#[test]
fn released_faults_are_named_and_scored_at_once() {
    let results =
        Autograder::example("release_held_back = true").grade(&forgets_the_empty_list(), &[]);
    assert_eq!(marks(&results, "visible")[0], "median 8.33/10.0");
    assert!(tests(&results, "after_published").is_empty());
    assert!(results["tests"][0]["output"].as_str().unwrap().contains("empty-is-zero got past"));
}

#[test]
fn a_failure_of_the_grader_is_not_a_zero() {
    let autograder = Autograder::of(Path::new("hw5"));
    copy_tree(repo("fixtures/hw5/class/happy-path"), autograder.0.path().join("submission"));
    let results = autograder.grade("", &[("FAULTMARK_PYTHON", "no-such-python")]);
    assert_eq!(marks(&results, "visible")[0], "rollDie (not marked: the grader failed) null/null");
    assert!(results["output"].as_str().unwrap().contains("is not a zero"));
}

#[test]
fn a_submission_reaches_neither_the_course_nor_the_results() {
    let is_root = rustix::process::geteuid().is_root();
    for protection in ["best"].into_iter().chain(is_root.then_some("user-id")) {
        let autograder = Autograder::example("");
        let secrets =
            ["source/course/faulty/homework.py", "submission_metadata.json", "results/stdout"];
        let paths = secrets.map(|path| autograder.0.path().join(path));
        assert!(paths.iter().all(|path| path.is_file()));
        let probe = format!(
            "def test_count_words():\n    for path in {paths:?}:\n        try:\n            \
             open(path)\n        except PermissionError:\n            continue\n        assert False, path\n"
        );
        let work = model().replace("def test_count_words():\n", &probe);
        let results = autograder.grade(&work, &[("FAULTMARK_PROTECTION", protection)]);
        assert_eq!(results["score"], 20.0, "{protection}: {results:#}");
    }
}

#[test]
fn setup_installs_what_the_assignment_needs_and_no_more() {
    let autograder = Autograder::example("");
    let tools = folder(&[("apt-get", "#!/bin/sh\necho \"$@\"\n")]);
    fs::set_permissions(tools.path().join("apt-get"), Permissions::from_mode(0o755)).unwrap();
    let mut setup = Command::new("bash");
    setup.env("PATH", format!("{}:{}", tools.path().display(), std::env::var("PATH").unwrap()));
    let said = expect(0, setup.arg(autograder.0.path().join("source/setup.sh")));
    let installed: Vec<_> = said.lines().filter_map(|line| line.strip_prefix("install ")).collect();
    assert_eq!(installed, ["-y --no-install-recommends python3", "extra"]);
    assert!(said.contains("Total  0/22"), "the starter was not checked: {said}");

    let suites = Autograder::of(&repo("examples/bank/graders/bank.toml"));
    assert_eq!(read(suites.0.path().join("source/needs")), "pytest\npython\n");
    let craps = Autograder::of(Path::new("craps"));
    assert_eq!(read(craps.0.path().join("source/needs")), "cpp\npython\nrust\n");
    let libraries = craps.0.path().join("source/lib");
    for part in ["ld-linux-x86-64.so.2", "libc.so.6", "libm.so.6", "libgcc_s.so.1"] {
        assert!(libraries.join(part).is_file(), "{part}");
    }
}
