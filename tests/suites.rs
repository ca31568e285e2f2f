//! How students' pytest and unittest suites are judged.

mod common;
#[path = "common/modules.rs"]
mod modules;
#[path = "common/python.rs"]
mod python;

use common::*;
use modules::*;
use python::*;

#[test]
fn the_example_model_earns_full_marks() {
    let task = bank(with_pytest(), &model("bank.py"), &model("test_bank.py"));
    assert_eq!(task["score"], 20.0, "{task:#}");
    assert_eq!(task["own_code"], "passes");
    assert_eq!(tests_that_are("valid", &task).len(), 20);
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
