//! Courses that are written in Python.

mod common;
#[path = "common/python.rs"]
mod python;

use common::{
    check, copy_tree, expect, faultmark, folder, grade, read, repo, task, unexposed, write,
};
use python::failed_groups;
use std::path::PathBuf;
use tempfile::TempDir;

/// The template of `init`, with text added to some of its files.
fn template(additions: &[(&str, &str)]) -> (TempDir, PathBuf) {
    let course = tempfile::tempdir().unwrap();
    copy_tree(repo("fixtures/templates/python"), &course);
    for (file, text) in additions {
        let path = course.path().join(file);
        write(&path, std::fs::read_to_string(&path).unwrap_or_default() + text);
    }
    let manifest = course.path().join("graders/example.toml");
    (course, manifest)
}

#[test]
fn the_template_verifies() {
    let (_course, manifest) = template(&[]);
    expect(0, faultmark().arg("verify").arg(manifest));
}

#[test]
fn a_folder_may_hold_several_assignments() {
    let (course, manifest) = template(&[]);
    copy_tree(repo("examples/bank"), &course);
    expect(0, faultmark().arg("verify").arg(manifest));
    expect(0, python::with_pytest().arg("verify").arg(course.path().join("graders/bank.toml")));
}

#[test]
fn a_wrong_function_is_shown_its_call_and_no_line_of_the_checks() {
    let (course, manifest) = template(&[]);
    let model = read(course.path().join("fixtures/example/model/homework.py"));
    let work =
        folder(&[("homework.py", model.replace(".median(numbers)", ".median_low(numbers)"))]);
    let result = check(manifest, &work, &["median"]);
    let median = task(&result, "median");
    assert_eq!(failed_groups(median), ["even-length", "random-lists"], "{median:#}");
    let failure = &median["checks"][1]["failure"];
    assert_eq!(failure["call"], "median([4, 1])");
    assert_eq!(failure["message"], "median([4, 1]) is 1, not 2.5");
    assert!(failure["code"].is_null());
    assert_eq!((&median["test"], &median["own_code"]), (&"valid".into(), &"fails".into()));
}

#[test]
fn a_fault_is_built_on_the_alternatives_that_a_test_assumes() {
    let alternative = "\n@alternative('median', 'it is a float')\n\
                       def floats(correct, numbers): return float(correct(numbers))\n";
    let (_course, manifest) = template(&[("faulty/homework.py", alternative)]);
    let test = "def median(numbers): pass\ndef test_median():\n numbers = [3, 1, 2]\n\
                \x20assert repr(median(numbers)) == '2.0' and numbers == [1, 2, 3]\n";
    let result = check(manifest, folder(&[("homework.py", test)]), &["median"]);
    let median = task(&result, "median");
    assert_eq!(median["tests"][0]["assumes"].as_array().unwrap().len(), 2, "{median:#}");
    assert!(unexposed(median).contains(&"empty-is-zero"));
    assert_eq!(median["faults"]["does-not-sort"], "caught");
}

#[test]
fn checks_supply_helpers_script_them_and_weigh_distributions() {
    let manifest = "format = 1\nname = 'dice'\ncatalogue = 'python'\n\
        [[task]]\nid = 'roll'\npoints.implementation = 1\npython.file = 'dice.py'\n\
        [[task]]\nid = 'pair'\npoints.implementation = 1\nhelpers = ['roll']\npython.file = 'dice.py'";
    let code = "import random\ndef roll(): return random.randint(1, 6)\n\
                def pair(): return roll() + roll()\n";
    let roll = "from faultmark import assert_distribution\nfrom dice import roll\n\
                def test_fair(): assert_distribution(roll, dict.fromkeys(range(1, 7), 1), 600)";
    let pair = "from unittest import mock\nimport dice\nfrom faultmark import assert_distribution\n\
        def test_sums(): assert_distribution(dice.pair, {n: 6 - abs(n - 7) for n in range(2, 13)}, 600)\n\
        def test_scripted():\n with mock.patch('dice.roll', side_effect=[1, 5]):\n  assert dice.pair() == 6";
    let course = folder(&[
        ("graders/dice.toml", manifest),
        ("reference/dice.py", code),
        ("graders/checks_roll.py", roll),
        ("graders/checks_pair.py", pair),
    ]);
    let failures = |code: String| {
        let result =
            check(course.path().join("graders/dice.toml"), folder(&[("dice.py", code)]), &[]);
        ["roll", "pair"].map(|id| failed_groups(task(&result, id)).join(" "))
    };
    assert_eq!(failures(code.into()), ["", ""]);
    assert_eq!(failures(code.replace("(1, 6)", "(1, 5)")), ["fair", ""]);
    assert_eq!(failures(code.replace("roll() + roll()", "2 * roll()")), ["", "sums scripted"]);
}

#[test]
fn every_way_of_drawing_follows_the_runs_seed_and_counts_as_chance() {
    let manifest = "format = 1\nname = 'coin'\ncatalogue = 'python'\n[[task]]\nid = 'toss'\n\
        points.test = 1\npython = { file = 'coin.py', test = 'test_toss' }";
    // One run, as for a fault with no chance in it, would call this caught under some seeds.
    let rare = "import random\nfrom faultmark import fault\n@fault('toss', 'Rare.')\n\
        def rare(toss): return -1 if toss() % 5 == 0 else toss()";
    let test = "def toss(): pass\ndef test_toss():\n assert toss() >= 0";
    let class = folder(&[("student/coin.py", test)]);
    for draw in ["random.getrandbits(30)", "int(random.random() * 1e9)", "random.randrange(10**9)"]
    {
        let reference = format!("import random\ndef toss(): return {draw}");
        let course = folder(&[
            ("graders/coin.toml", manifest),
            ("reference/coin.py", &reference),
            ("faulty/coin.py", rare),
        ]);
        let replayed = |seed| {
            let out = grade(course.path().join("graders/coin.toml"), &class, &["--seed", seed]);
            expect(0, faultmark().arg("replay").arg(out.path()).args(["student", "toss", "rare"]))
        };
        let said = replayed("1");
        assert!(said.contains("Run 4 on rare") && said.contains("rare missed"), "{said}");
        assert!(said == replayed("1") && said != replayed("2"), "{said}");
    }
}

#[test]
fn a_function_may_return_and_raise_classes_of_its_own_file() {
    let manifest = "format = 1\nname = 'split'\ncatalogue = 'python'\n[[task]]\nid = 'halve'\n\
        points = { implementation = 1, test = 1 }\npython = { file = 'split.py', test = 'test_halve' }";
    let code = "class Odd(ValueError): pass\nclass Half:\n def __init__(self, size): self.size = size\n\
                def halve(n):\n if n % 2: raise Odd(n)\n return Half(n // 2)\n";
    let checks = "from faultmark import assert_like_reference\nfrom split import halve\n\
                  def test_even(): assert_like_reference(halve, 6)\n\
                  def test_odd(): assert_like_reference(halve, 3)";
    let test = "def test_halve():\n try: halve(3)\n except Odd: return\n assert False";
    let course = folder(&[
        ("graders/split.toml", manifest),
        ("reference/split.py", code),
        ("graders/checks_halve.py", checks),
    ]);
    for (code, failed) in [
        (code.into(), vec![]),
        (code.replace("n // 2", "n - 2"), vec!["even"]),
        (code.replace("raise Odd", "raise ValueError"), vec!["odd"]),
    ] {
        let work = folder(&[("split.py", code + test)]);
        let result = check(course.path().join("graders/split.toml"), work, &[]);
        let halve = task(&result, "halve");
        assert_eq!((failed_groups(halve), &halve["test"]), (failed, &"valid".into()), "{halve:#}");
    }
}

#[test]
fn a_functions_test_that_fails_only_in_two_processes_goes_to_review() {
    let (course, manifest) = template(&[]);
    let model = read(course.path().join("fixtures/example/model/homework.py"));
    let test = "\ndef test_median():\n from unittest import mock\n\
                \x20with mock.patch('statistics.median', return_value=7):\n  assert median([1]) == 7\n";
    let result = check(manifest, folder(&[("homework.py", model + test)]), &["median"]);
    let median = task(&result, "median");
    assert_eq!(median["own_code"], "passes", "{median:#}");
    assert_eq!(median["test"], "needs-review");
}

#[test]
fn only_the_disassembler_itself_rules_out_a_review() {
    let (course, manifest) = template(&[]);
    let model = read(course.path().join("fixtures/example/model/homework.py"));
    for (line, verdict) in [("from math import dist", "needs-review"), ("import dis", "invalid")] {
        let test = format!(
            "\n{line}\ndef test_median():\n from unittest import mock\n\
             \x20with mock.patch('statistics.median', return_value=7):\n  assert median([1]) == 7\n"
        );
        let work = folder(&[("homework.py", model.clone() + &test)]);
        assert_eq!(task(&check(&manifest, work, &["median"]), "median")["test"], verdict, "{line}");
    }
}

#[test]
fn a_test_that_reads_the_code_is_invalid_and_not_for_review() {
    let (course, manifest) = template(&[]);
    let model = read(course.path().join("fixtures/example/model/homework.py"));
    let test =
        "\ndef test_median():\n import inspect\n assert 'def median' in inspect.getsource(median)";
    let result = check(manifest, folder(&[("homework.py", model + test)]), &["median"]);
    let median = task(&result, "median");
    assert!(median["own_code"] == "passes" && median["test"] == "invalid", "{median:#}");
}

#[test]
fn checks_patch_libraries_and_compare_arrays() {
    let manifest = "format = 1\nname = 'noise'\ncatalogue = 'python'\n[[task]]\nid = 'noise'\n\
        points.implementation = 1\npython = { module = 'noise', file = 'noise.py' }";
    let code =
        "import numpy, random\ndef halved(a): return a / 2\ndef draw(): return random.random()\n";
    let checks = "import noise, numpy\nfrom unittest import mock\n\
        from faultmark import assert_like_reference\n\
        def test_halves(): assert_like_reference(noise.halved, numpy.eye(2))\n\
        def test_draws():\n with mock.patch('random.random', lambda: 2): assert noise.draw() == 2";
    let course = folder(&[
        ("graders/noise.toml", manifest),
        ("reference/noise.py", code),
        ("graders/checks_noise.py", checks),
    ]);
    let wrong = code.replace("/ 2", "// 2").replace("random()", "random() / 2");
    for (code, failed) in [(code, vec![]), (&wrong, vec!["halves", "draws"])] {
        let (manifest, work) =
            (course.path().join("graders/noise.toml"), folder(&[("noise.py", code)]));
        let result = common::check_with(python::with_numpy(), manifest, work, &[]);
        assert_eq!(failed_groups(task(&result, "noise")), failed, "{result:#}");
    }
}

#[test]
fn a_mistake_of_the_staffs_is_named_with_its_place() {
    let faulty = "faulty/homework.py";
    for (file, text, words) in [
        (faulty, "\n@fault('mean', 'x')\ndef a(correct): pass", "the reference has no mean"),
        (faulty, "\n@fault(len, 'x')\ndef a(correct): pass", "name the target in quotes"),
        (faulty, "\n@fault('median')\ndef does_not_sort(correct): pass", "rename one"),
        ("faulty/other.py", "pass", "name it after the reference"),
        ("reference/homework.py", "\ndef broken(:", "SyntaxError"),
        ("graders/checks_median.py", "\nimport nothing_here", "ModuleNotFoundError"),
    ] {
        let (_course, manifest) = template(&[(file, text)]);
        let said = expect(2, faultmark().arg("verify").arg(manifest));
        assert!(said.contains(file) && said.contains(words), "{said}");
    }
}
