//! What crosses between a suite and a module: values, objects and patches.

mod common;
#[path = "common/modules.rs"]
mod modules;
#[path = "common/python.rs"]
mod python;

use common::*;
use modules::*;
use python::*;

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
