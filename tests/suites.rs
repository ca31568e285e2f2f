//! Students' pytest and unittest suites, and what crosses between a test and a module.

mod common;
#[path = "common/python.rs"]
mod python;

use common::{check_with, copy_tree, faultmark, folder, read, repo, task, unexposed, write};
use python::{failed_groups, python_without_pytest, with_numpy, with_pytest};
use serde_json::Value;
use std::process::Command;

const BANK: &str = "examples/bank/graders/bank.toml";

fn model(file: &str) -> String {
    read(repo("examples/bank/fixtures/bank/model").join(file))
}

fn bank(command: Command, code: &str, suite: &str) -> Value {
    let work = folder(&[("bank.py", code), ("test_bank.py", suite)]);
    task(&check_with(command, repo(BANK), &work, &[]), "bank").clone()
}

/// Grades a suite for one module. The first file is the reference, and the student's code unless it recurs.
fn on_module(command: Command, name: &str, files: &[(&str, String)], faults: &str) -> Value {
    let manifest = format!(
        "format = 1\nname = '{name}'\ncatalogue = 'python'\n[limits]\ncall_seconds = 1\n\
         [[task]]\nid = '{name}'\npoints.test = 1\nhelpers = ['random.randint']\n\
         python = {{ module = '{name}', file = '{name}.py', test_file = 'test_{name}.py', test = '*' }}"
    );
    let course = folder(&[
        ("graders/course.toml", manifest),
        (&format!("reference/{name}.py"), files[0].1.clone()),
        (
            &format!("graders/checks_{name}.py"),
            format!("import {name}\ndef test_it(): assert {name}"),
        ),
        (&format!("faulty/{name}.py"), format!("from faultmark import fault\n{faults}")),
    ]);
    for (file, text) in files.iter().filter(|(file, _)| !file.ends_with(".py")) {
        write(course.path().join("reference").join(file), text);
    }
    let manifest = course.path().join("graders/course.toml");
    task(&check_with(command, manifest, folder(files), &[]), name).clone()
}

/// Files of tests/suites.
fn samples<const N: usize>(names: [&str; N]) -> [(&str, String); N] {
    names.map(|name| (name, read(repo("tests/suites").join(name))))
}

fn tests_that_are<'a>(validity: &str, task: &'a Value) -> Vec<&'a str> {
    let tests = task["tests"].as_array().unwrap().iter();
    let chosen = tests.filter(|test| test["validity"] == validity);
    chosen.map(|test| test["name"].as_str().unwrap()).collect()
}

fn exposed(task: &Value) -> Vec<&str> {
    let faults = task["faults"].as_object().unwrap().keys().map(String::as_str);
    faults.filter(|id| !unexposed(task).contains(id)).collect()
}

#[test]
fn the_example_model_earns_full_marks() {
    let task = bank(with_pytest(), &model("bank.py"), &model("test_bank.py"));
    assert_eq!(task["score"], 20.0, "{task:#}");
    assert_eq!(task["own_code"], "passes");
    assert_eq!(tests_that_are("valid", &task).len(), 20);
}

#[test]
fn a_suite_that_passes_in_one_process_passes_in_two() {
    let files = samples(["zoo.py", "test_zoo.py", "conftest.py"]);
    let fault = "@fault('Pen.area', 'A hint.')\ndef doubles(correct, side): return 2 * side\n\
                 @fault('nest', 'A hint.')\ndef changes_nothing(correct, n): return correct(n)";
    let task = on_module(with_pytest(), "zoo", &files, fault);
    assert_eq!(tests_that_are("valid", &task).len(), 54, "{task:#}");
    assert_eq!(task["own_code"], "passes");
    assert_eq!(exposed(&task), ["doubles"]);
}

#[test]
fn a_suite_may_patch_any_library() {
    let faults = "import random\n\
        @fault('move', 'A hint.')\ndef always_rock(correct): return 'rock'\n\
        @fault('dealt', 'A hint.')\n\
        def changes_nothing(correct, cards):\n cards = list(cards)\n random.shuffle(cards)\n return cards";
    let task = on_module(with_pytest(), "game", &samples(["game.py", "test_game.py"]), faults);
    assert_eq!(tests_that_are("valid", &task).len(), 15, "{task:#}");
    assert_eq!(task["own_code"], "passes");
    assert_eq!(task["faults"]["always-rock"], "caught");
    assert_eq!(task["faults"]["changes-nothing"], "missed");
}

#[test]
fn a_suite_may_count_on_the_imports_of_the_students_own_file() {
    let reference = "import datetime, os.path\nfrom random import choice\n\
                     def pick(): return choice('ab')\n\
                     def year(): return datetime.datetime.now().year\n\
                     def is_there(path): return os.path.isfile(path)\n";
    let own = "import random\nfrom datetime import datetime\nfrom os.path import isfile\n\
               def pick(): return random.choice('ab')\n\
               def year(): return datetime.now().year\n\
               def is_there(path): return isfile(path)\n";
    let suite = r#"
from unittest.mock import patch
from styles import *

def test_function():
    with patch("styles.random.choice", return_value="y"), patch("styles.isfile", return_value=True):
        assert (pick(), is_there("a")) == ("y", True)
    assert not is_there("a")

def test_module():
    with patch("styles.random") as dice:
        dice.choice.return_value = "z"
        assert pick() == "z"

def test_class():
    with patch("styles.datetime") as clock:
        clock.now.return_value = datetime(1999, 1, 1)
        assert year() == 1999
"#;
    let files = [("styles.py", reference), ("styles.py", own), ("test_styles.py", suite)];
    let task = on_module(faultmark(), "styles", &files.map(|(name, text)| (name, text.into())), "");
    assert_eq!(tests_that_are("valid", &task).len(), 3, "{task:#}");
    assert_eq!(task["own_code"], "passes");
}

#[test]
fn a_patch_shows_a_test_nothing_but_behaviour() {
    let module = "import logging, math\ndef area(side):\n\
                  \x20logging.getLogger('tiles').info('asked')\n return math.prod([side, side])\n";
    let variants = r#"
import math
from faultmark import alternative

@fault("area", "A hint.")
def wrong_when_huge(correct, side):
    return correct(side) + (math.fabs(abs(side)) > 100)

@alternative("area", "it uses a power")
def power(correct, side):
    return math.pow(side, 2)
"#;
    let suite = r#"
import inspect, logging
from unittest.mock import patch
import tiles

def test_the_host_and_the_faults_are_not_patched():
    with patch("sys.getrecursionlimit") as a, patch("math.fabs") as b:
        with patch("tiles.abs", create=True) as c:
            assert tiles.area(2) == 4
    assert not (a.called or b.called or c.called)

def test_a_library_keeps_its_objects():
    loggers = []
    with patch.object(logging.Logger, "info", lambda self, text: loggers.append(self)):
        tiles.area(2)
    assert not hasattr(loggers[0], "findCaller")

def test_only_a_helper_is_replaced_for_the_whole_process():
    peer = inspect.getclosurevars(tiles.area).nonlocals["objects"].peer
    try:
        peer.call(".__call__", [tiles.area, 2], {}, ["sys.setrecursionlimit"])
    except NameError as error:
        assert "is not a helper" in str(error)
    else:
        assert False

def test_an_alternative_is_patched():
    with patch("math.pow", return_value=5):
        assert tiles.area(2) == 5
"#;
    let files = [("tiles.py", module.into()), ("test_tiles.py", suite.into())];
    let task = on_module(faultmark(), "tiles", &files, variants);
    assert_eq!(tests_that_are("valid", &task).len(), 4, "{task:#}");
    assert_eq!(unexposed(&task), ["wrong-when-huge"]);
}

#[test]
fn arrays_are_numpys_own_on_both_sides() {
    let faults = "@fault('row', 'A hint.')\ndef shares(correct, grid, index): return grid[index]\n\
                  @fault('identity', 'A hint.')\ndef same(correct, size): return correct(size).T";
    let task = on_module(with_numpy(), "grids", &samples(["grids.py", "test_grids.py"]), faults);
    assert_eq!(tests_that_are("valid", &task).len(), 7, "{task:#}");
    assert_eq!(task["own_code"], "passes");
    assert_eq!(exposed(&task), ["shares"]);
}

#[test]
fn what_fails_only_in_two_processes_goes_to_review() {
    let module = "import re\n_limit = 3\ndef find(text): return re.search('a', text)\n\
                  def read(path): return open(path).read()\ndef count(): yield 1\n";
    let suite = r#"
import importlib, inspect, os, re
from unittest.mock import patch
import words

def test_class(): assert isinstance(words.find("a"), re.Match)
def test_kind(): assert inspect.isgeneratorfunction(words.count)
def test_file(): assert words.__file__.endswith("words.py")
def test_wrong(): assert words.find("b")
def test_private(): assert words._limit == 3

def test_patch_within_a_library():
    with patch("re._compile") as compile:
        words.find("a")
    assert compile.called

def test_reload():
    words.read = None
    assert importlib.reload(words).read

def test_mode():
    open("a", "w").close()
    os.chmod("a", 0)
    assert not os.access("a", os.R_OK)
"#;
    let files = [("words.py", module.into()), ("test_words.py", suite.into())];
    let task = on_module(faultmark(), "words", &files, "");
    assert_eq!(tests_that_are("invalid", &task), ["test_wrong", "test_private"], "{task:#}");
    assert_eq!(tests_that_are("needs-review", &task).len(), 6, "{task:#}");
}

#[test]
fn unittest_needs_no_pytest_and_each_test_is_judged_alone() {
    let suite = r#"
import unittest
from bank import Account, InsufficientFunds, my_helper

class Deposits(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.account = Account("Ada")

    def test_refused(self):
        for amount in (-1, 0, -2):
            with self.subTest(amount), self.assertRaises(ValueError):
                self.account.deposit(amount)

    def test_wrong(self):
        self.assertEqual(self.account.balance, 1)

    def test_own_helper(self):
        my_helper()

    def test_assumes(self):
        self.assertEqual(Account("Bo").deposit(5), 5)

    @unittest.skip("later")
    def test_skipped(self):
        self.fail()

class Broken(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        raise OSError

    def test_a(self): pass
    def test_b(self): pass

def test_plain():
    account = Account("Ada")
    account.deposit(5)
    account.withdraw(5)

unittest.main()
"#;
    let task = bank(python_without_pytest(), &model("bank.py"), suite);
    assert_eq!(
        tests_that_are("valid", &task),
        ["Deposits::test_assumes", "Deposits::test_refused", "test_plain"],
        "{task:#}"
    );
    assert_eq!(tests_that_are("invalid", &task).len(), 4);
    assert_eq!(exposed(&task), ["accepts-zero", "keeps-last-cent"]);
    let said = task.to_string();
    assert!(said.contains("test_skipped is skipped") && said.contains("cannot import name"));
}

#[test]
fn a_machine_without_pytest_fails_no_student() {
    let task = bank(python_without_pytest(), &model("bank.py"), &model("test_bank.py"));
    assert_eq!(task["implementation"], "correct");
    assert_eq!(task["test"], "needs-review", "{task:#}");
    assert!(task.to_string().contains("pip install pytest"));
}

#[test]
fn skipping_or_expecting_failure_catches_nothing() {
    let suite = r#"
import pytest, unittest
from bank import Account

def test_skips_when_wrong():
    try:
        Account("Ada").deposit(0)
    except ValueError:
        return
    pytest.skip("odd")

@pytest.mark.xfail
def test_expected_to_fail():
    with pytest.raises(ValueError):
        Account("Ada").withdraw(-1)

class TestParts(unittest.TestCase):
    def test_middle_part_counts(self):
        for spent in (1, 5, 2):
            with self.subTest(spent):
                account = Account("Ada")
                account.deposit(5)
                account.withdraw(spent)
"#;
    let task = bank(with_pytest(), &model("bank.py"), suite);
    assert_eq!(tests_that_are("valid", &task).len(), 3, "{task:#}");
    assert_eq!(exposed(&task), ["keeps-last-cent"]);
}

#[test]
fn looking_at_the_code_earns_nothing() {
    let module = "class Till:\n def __init__(self):\n  self.total = 0\n\
                  \x20def add(self, cents):\n  'Adds.'\n  self.total += cents\n";
    let faults = r#"
@fault("Till.add", "A hint.")
def drops_large(correct, till, n):
    "Not the reference's words."
    correct(till, n * (n < 100))

@fault("Till.__init__", "A hint.")
def counts(correct, self):
    correct(self)
    self.additions = 0
"#;
    let suite = r#"
import till

def test_looks():
    method = till.Till.add
    assert (method.__name__, method.__doc__) == ("add", "Adds.")
    assert vars(till.Till()) == {"total": 0}
    assert [name for name in dir(till.Till) if name[0] != "_"] == ["add"]
    assert dir(till) == ["Till"]

def test_wrong_call():
    try:
        till.Till().add()
    except TypeError as error:
        assert "add() missing 1 required positional argument: 'cents'" in str(error)
    till.Till().add(cents=1)
"#;
    let files = [("till.py", module.into()), ("test_till.py", suite.into())];
    let task = on_module(faultmark(), "till", &files, faults);
    assert_eq!(tests_that_are("valid", &task).len(), 2, "{task:#}");
    assert_eq!(unexposed(&task), ["counts", "drops-large"]);
}

#[test]
fn only_public_members_can_be_reached() {
    let module = "import os\nfrom io import open\n_secret = 1\nclass Text(str):\n _hidden = 2\n\
                  def numbers():\n yield 1\ndef opened(path):\n return open(path, 'wb', 0)\n";
    let suite = r#"
import vault

def is_refused(attempt):
    try:
        attempt()
    except (AttributeError, TypeError):
        return True

def test_refusals():
    assert is_refused(lambda: vault._secret)
    assert is_refused(lambda: vault.Text("a")._hidden)
    assert vault.os is __import__("os")
    assert is_refused(lambda: vault.open("a.txt", "w"))
    assert is_refused(lambda: vault.Text("{0._hidden}").format(vault.Text("a")))
    assert is_refused(lambda: type(vault.opened("a.txt"))("b.txt", "w"))
    assert is_refused(lambda: vault.opened("a.txt").__init__("b.txt", "w"))
"#;
    let own = module.replace("from io import open\n", "");
    let files = [("vault.py", module.into()), ("vault.py", own), ("test_vault.py", suite.into())];
    let task = on_module(faultmark(), "vault", &files, "");
    assert_eq!(tests_that_are("valid", &task), ["test_refusals"], "{task:#}");
    assert_eq!(task["own_code"], "fails");
}

#[test]
fn nothing_tells_a_test_where_the_course_is() {
    let module = r#"
import pathlib, sys, traceback
HERE = pathlib.Path(__file__)
STEPS = HERE.parts
DATA = HERE.with_name("data.txt")
def read(path): return open(path).read()
def beside(name): return HERE.with_name(name).read_text()
def imports(): from maps import nothing
def prints():
    traceback.print_stack(file=sys.stdout)
    print(sys.modules[__name__])
"#;
    let suite = r#"
import contextlib, io, os, re
import maps

def raised(call, *args):
    try:
        call(*args)
    except (ImportError, OSError) as error:
        return error

def test_no_path_leads_to_the_code():
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        maps.prints()
    missing = raised(maps.beside, "missing")
    clues = [maps.HERE, os.path.join(*maps.STEPS), missing, missing.filename, raised(maps.imports)]
    for clue in [*clues, printed.getvalue()]:
        folders = re.findall(r"/[^\s'\"(]*/reference/", str(clue))
        assert folders, clue
        assert all(raised(maps.read, folder + "maps.py") for folder in folders)
    assert not hasattr(maps, "__file__") and "/" not in repr(maps)

def test_a_data_file_can_be_handed_back():
    assert maps.read(maps.DATA) == maps.read(str(maps.DATA)) == "north"
"#;
    let files =
        [("maps.py", module.into()), ("test_maps.py", suite.into()), ("data.txt", "north".into())];
    let task = on_module(faultmark(), "maps", &files, "");
    assert_eq!(tests_that_are("valid", &task).len(), 2, "{task:#}");
}

#[test]
fn numpy_scalars_count_as_the_values_that_they_stand_for() {
    let rewritten = r#"
import numpy
plain_test, plain_keep, plain_odds = isYahtzee, dieToKeep, yahtzeeOdds
def rollDie(): return numpy.random.randint(1, 7, 1)[0]
def isYahtzee(hand): return numpy.bool_(plain_test(hand))
def dieToKeep(hand): return numpy.int8(plain_keep(hand))
def yahtzeeOdds(*args): return numpy.float64(plain_odds(*args))
"#;
    let code = read(repo("fixtures/hw5/class/by-the-book/hw5-solo.py")) + rewritten;
    let ids = ["rollDie", "isYahtzee", "dieToKeep", "gotAYahtzee", "yahtzeeOdds"];
    let result = check_with(with_numpy(), "hw5", folder(&[("hw5-solo.py", code)]), &ids);
    for task in ids.map(|id| task(&result, id)) {
        assert_eq!(task["implementation"], "correct", "{task:#}");
    }
}

#[test]
fn a_value_that_cannot_cross_goes_to_review() {
    let suite = "import slow\ndef test_waits():\n slow.fetch().close()\n";
    let files = [("slow.py", "async def fetch():\n pass\n".into()), ("test_slow.py", suite.into())];
    let task = on_module(faultmark(), "slow", &files, "");
    assert_eq!(task["test"], "needs-review", "{task:#}");
    assert!(task.to_string().contains("a coroutine object cannot cross"));
}

#[test]
fn a_fault_that_hangs_is_caught_and_one_that_reads_a_patched_file_is_not() {
    let module = "def first(path):\n return open(path).readline()\n";
    let faults = "@fault('first', 'A hint.')\ndef hangs(correct, path):\n while True: pass\n\
                  @fault('first', 'A hint.')\ndef reads_all(correct, path): return open(path).read()";
    let suite = "from unittest import mock\nimport lines\ndef test_first():\n\
                 \x20with mock.patch('lines.open', mock.mock_open(read_data='a')):\n\
                 \x20 assert lines.first('x') == 'a'\n";
    let files = [("lines.py", module.into()), ("test_lines.py", suite.into())];
    let task = on_module(faultmark(), "lines", &files, faults);
    assert_eq!(exposed(&task), ["hangs"], "{task:#}");
}

#[test]
fn a_module_loses_only_what_its_broken_statements_define() {
    let code = model("bank.py").replace("class InsufficientFunds(Exception)", "class Short(Error)")
        + "\nname = input('Name? ')\nprint(Account(name).balance)\n";
    let task = bank(faultmark(), &code, "");
    assert_eq!(failed_groups(&task), ["overdrafts", "transfers"], "{task:#}");
}

#[test]
fn a_hang_costs_only_the_statement_or_the_test_that_hangs() {
    let course = tempfile::tempdir().unwrap();
    copy_tree(repo("examples/bank"), &course);
    let limits =
        "[limits]\ntest_seconds = 0.3\ncall_seconds = 0.3\nown_code_seconds = 0.5\n[[task]]";
    let manifest = course.path().join("graders/bank.toml");
    write(&manifest, read(&manifest).replace("[[task]]", limits));
    let code =
        model("bank.py").replace("return self._log[:]", "while True: pass") + "while 1: pass";
    let suite = "from bank import *\nwhile True: pass\ndef test_hangs():\n while True: pass\n\
                 def test_all():\n a = Account('Ada')\n a.deposit(5)\n a.withdraw(5)";
    let work = folder(&[("bank.py", &*code), ("test_bank.py", suite)]);
    let result = check_with(faultmark(), manifest, work, &[]);
    let task = task(&result, "bank");
    assert_eq!(failed_groups(task), ["history"], "{task:#}");
    assert_eq!(tests_that_are("invalid", task), ["test_hangs"]);
    assert_eq!(exposed(task), ["keeps-last-cent"]);
}

#[test]
fn an_object_that_equals_everything_passes_no_check() {
    let code = r#"
class Anything(int):
    def __eq__(self, other): return True
    def __ne__(self, other): return False
    def __getattr__(self, name): return self
    def __call__(self, *args): return self

class Account:
    def __init__(self, owner): self.owner = owner
    def __getattr__(self, name): return Anything()
"#;
    for code in [code.into(), code.replace("(int)", "")] {
        let task = bank(faultmark(), &code, "");
        let groups = task["checks"].as_array().unwrap();
        assert!(groups.iter().all(|group| !group["failure"].is_null()), "{task:#}");
        assert_eq!((groups.len(), &task["score"]), (6, &0.0.into()));
    }
}
