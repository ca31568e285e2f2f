//! A Python test is judged by what it notices, however it is written.

mod common;
mod python_work;

use python_work::*;

const TASK: &str = "isYahtzee";

#[test]
fn a_captured_name_is_still_the_code_under_test() {
    let book = by_the_book(SOLO);
    for rewritten in [
        book.replace("def testIsYahtzee()", "def testIsYahtzee(isYahtzee=isYahtzee)"),
        book.replace("def testIsYahtzee()", "TABLE = {'it': isYahtzee}\ndef testIsYahtzee()")
            .replace("assert isYahtzee(", "assert TABLE['it']("),
        book.replace("def testIsYahtzee", "@(lambda test: test())\ndef testIsYahtzee"),
        book.replace("isYahtzee(", "is_yahtzee(") + "\nisYahtzee = is_yahtzee\n",
        book.replace("def isYahtzee(hand):", "def isYahtzee(hand):\n    global isYahtzee"),
    ] {
        assert_full_marks(&marked(TASK, &[(SOLO, rewritten)]));
    }
}

#[test]
fn a_test_may_be_a_method() {
    let book = by_the_book(SOLO).replace("def testIsYahtzee", "def sound");
    for class in [
        "import unittest\nclass Tests(unittest.TestCase):\n    def setUp(self):\n        self.run_all = sound\n    def testIsYahtzee(self):\n        self.run_all()\nunittest.main()",
        "class Tests:\n    def testIsYahtzee(self):\n        sound()",
    ] {
        assert_full_marks(&marked(TASK, &[(SOLO, format!("{book}\n{class}"))]));
    }
}

#[test]
fn calls_go_through_the_students_own_signature() {
    let optional = "plain = gotAYahtzee
def gotAYahtzee(n=3, verbose=False, *, pause=0):
    return plain(n)
def testGotAYahtzee():
    assert gotAYahtzee() in (True, False)
    assert gotAYahtzee(verbose=True, n=0) is False
    assert gotAYahtzee(-1, True, pause=1) is False
    sound()";
    assert_full_marks(&with("gotAYahtzee", optional));
}

#[test]
fn a_test_may_replace_a_helper() {
    for patch in [
        "mock.patch('random.randint', return_value=4)",
        "mock.patch('__main__.rollDie', lambda: 4)",
        "mock.patch.dict(globals(), rollDie=lambda: 4)",
    ] {
        let test = format!(
            "from unittest import mock
def testGotAYahtzee():
    sound()
    for _ in range(20):
        gotAYahtzee(1)
    with {patch}:
        assert gotAYahtzee(1)"
        );
        assert_full_marks(&with("gotAYahtzee", &test));
    }
}

#[test]
fn printing_and_asking_never_fail_a_test() {
    let test = "def testIsYahtzee():
    print('\\udc80', 'x' * 3_000_000)
    assert input('Press Enter') == ''
    sound()";
    assert_full_marks(&with(TASK, test));
}

#[test]
fn a_students_seed_repeats_within_a_run() {
    let test = "random.seed(1)
def testRollDie():
    rounds = []
    for _ in range(2):
        random.seed(42)
        rounds.append([(rollDie(), random.random()) for _ in range(50)])
    assert rounds[0] == rounds[1]
    sound()";
    assert_full_marks(&with("rollDie", test));
}

#[test]
fn a_coin_earns_nothing_wherever_it_comes_from() {
    for coin in [
        "random.seed(42) or random.random()",
        "random.Random().random()",
        "random.SystemRandom().random()",
        "os.urandom(1)[0] / 256",
    ] {
        let test = format!(
            "import os\ndef testIsYahtzee():\n    isYahtzee([1])\n    assert ({coin}) < 0.5"
        );
        let task = with(TASK, &test);
        assert_eq!(task["test_points"]["score"], 0.0, "{task:#}");
        assert_ne!(task["test"], "valid", "{task:#}");
        assert_eq!(task, with(TASK, &test), "grades repeat");
    }
}

#[test]
fn inspecting_the_function_earns_nothing() {
    let test = "def looks():
    return isYahtzee.__code__.co_code, isYahtzee.__doc__, len(isYahtzee.__closure__ or ())
USUAL = looks()
def testIsYahtzee():
    isYahtzee([])
    assert looks() == USUAL";
    let exposed = |task: &serde_json::Value| common::unexposed(task).join(" ");
    let calls_only = with(TASK, "def testIsYahtzee():\n    isYahtzee([])");
    assert_eq!(exposed(&with(TASK, test)), exposed(&calls_only));
}

#[test]
fn a_failure_names_its_cause_and_its_line() {
    for (line, cause, words) in [
        ("assert isYahtzee([1, 2]), 'oops'", "assertion", "oops"),
        ("check(isYahtzee([1, 2]), True)", "assertion", "returned False"),
        ("isYahtzee([1], [1])", "callee", "TypeError"),
        ("[][isYahtzee([1])]", "blew-up", "IndexError"),
        ("exit(0)", "blew-up", "SystemExit"),
        ("testIsYahtzee()", "blew-up", "RecursionError"),
        ("while isYahtzee: abs(1)", "hung", "time limit"),
        ("hog = [str(n) * 10 ** 9 for n in range(10 ** 12)]", "blew-up", "emory"),
    ] {
        let test = format!(
            "def check(got, wanted):\n    assert got == wanted\ndef testIsYahtzee():\n    {line}"
        );
        let task = with(TASK, &test);
        let failure = &task["tests"][0]["failure"];
        assert_eq!(
            (&failure["cause"], &failure["code"]),
            (&cause.into(), &line.into()),
            "{task:#}"
        );
        assert_mentions(failure, words);
        assert_eq!(task["implementation"], "correct");
    }
}

#[test]
fn a_failure_among_many_like_calls_shows_the_last() {
    let task = with(
        TASK,
        "def testIsYahtzee():\n    for n in range(100):\n        assert isYahtzee([2]) and n < 50",
    );
    let failure = &task["tests"][0]["failure"];
    assert_eq!(
        (&failure["call"], &failure["got"]),
        (&"isYahtzee([2])".into(), &"returned True".into())
    );
}

#[test]
fn a_test_cannot_swallow_a_hang_of_the_callee() {
    let test = "def testYahtzeeOdds():
    while True:
        try:
            yahtzeeOdds(3, 10 ** 15)
        except BaseException:
            pass";
    let task = with("yahtzeeOdds", test);
    let failure = &task["tests"][0]["failure"];
    assert_eq!(failure["cause"], "callee");
    assert_eq!(failure["code"], "yahtzeeOdds(3, 10 ** 15)");
}

#[test]
fn randint_is_fair_and_follows_a_seed_or_a_saved_state() {
    let test = "def testRollDie():
    for low, high in [(1, 6), (0, 0), (-5, 3), (0, 199), (250, 255), (250, 256), (1, 6)]:
        drawn = [random.randint(low, high) for _ in range(20000)]
        assert set(drawn) == set(range(low, high + 1))
        assert abs(sum(drawn) / 20000 - (low + high) / 2) <= (high - low) / 50
    twin = random.Random()
    twin.setstate(random.getstate())
    assert all(random.randint(1, 6) == twin.randint(1, 6) for _ in range(999))
    for low, high in [(2, 1), (1, 6.5)]:
        try:
            random.randint(low, high)
        except (TypeError, ValueError):
            continue
        assert False
    sound()";
    assert_full_marks(&with("rollDie", test));
    let test = "def testRollDie():
    sound()
    rolls = []
    for draw in [lambda: random.randint(1, 6), lambda: random.randrange(1, 7)]:
        random.seed(1)
        rolls.append([draw() for _ in range(999)])
    assert rolls[0] == rolls[1]";
    assert_full_marks(&with("rollDie", test));
}

#[test]
fn a_seed_from_the_clock_repeats_and_behaves_as_it_would_at_home() {
    let test = "import time
def testIsYahtzee():
    random.seed(time.time())
    assert False, random.random()";
    assert_eq!(with("isYahtzee", test), with("isYahtzee", test));
    for (seed, verdict) in [("time.time_ns()", "correct"), ("int(time.time())", "wrong")] {
        let die = format!(
            "import time\ndef rollDie():\n    random.seed({seed})\n    return random.randint(1, 6)"
        );
        assert_eq!(with("rollDie", &format!("{die}\ndel testRollDie"))["implementation"], verdict);
    }
}

#[test]
fn a_helper_that_hangs_on_own_code_is_stopped_at_its_own_limit() {
    let task = with("yahtzeeOdds", "def dieToKeep(hand):\n    while True: pass");
    assert_eq!((&task["score"], &task["own_code"]), (&10.0.into(), &"fails".into()));
    assert_eq!(task["own_code_failure"]["message"], "the test ran out of time");
}
