//! The checks see what a Python implementation does, however it is written.

mod common;
mod python_work;

use python_work::*;

#[test]
fn captured_helpers_are_scripted_too() {
    let book = by_the_book(SOLO);
    for rewritten in [
        book.replace(
            "def gotAYahtzee(rollsPerTurn)",
            "def gotAYahtzee(rollsPerTurn, rollDie=rollDie)",
        ),
        book.replace("def gotAYahtzee", "toss = rollDie\ndef gotAYahtzee")
            .replace("= rollDie()\n    return", "= toss()\n    return"),
        book.replace("def rollDie()", "def rollDie(sides=6)")
            .replace("rollDie() for", "rollDie(sides=6) for"),
        book.replace("dieToKeep(hand)\n        for", "dieToKeep(hand=hand)\n        for"),
    ] {
        assert_ne!(rewritten, book);
        assert_full_marks(&marked("gotAYahtzee", &[(SOLO, rewritten)]));
    }
}

#[test]
fn a_fair_die_may_use_any_generator() {
    for die in [
        "from random import randint\ndef rollDie():\n    return randint(1, 6)",
        "from random import randint as pick\ndef rollDie(pick=pick):\n    return pick(a=1, b=6)",
        "random.seed(7)\ndef rollDie():\n    random.seed()\n    return random.randint(1, 6)",
        "own = random.Random()\ndef rollDie():\n    return own.randint(1, 6)",
        "import secrets\ndef rollDie():\n    return secrets.randbelow(6) + 1",
        "def rollDie():\n    rollDie.calls += 1\n    print(rollDie.calls)\n    return random.randint(1, 6)\nrollDie.calls = 0",
    ] {
        assert_full_marks(&with("rollDie", die));
    }
}

#[test]
fn a_die_that_seeds_itself_is_wrong() {
    let task =
        with("rollDie", "def rollDie():\n    random.seed(42)\n    return random.randint(1, 6)");
    assert_eq!(task["implementation"], "wrong");
}

#[test]
fn a_rare_exception_is_not_lost_in_a_batch() {
    let die = "def rollDie():\n    if random.random() < 0.001:\n        raise IndexError('rare')\n    return random.randint(1, 6)";
    assert_mentions(&with("rollDie", die)["checks"], "raised IndexError at line");
}

#[test]
fn a_wrapped_function_is_served_with_its_wrapper() {
    let wrapped = "def safe(function):
    def wrapper(hand):
        return isLegalHand(hand) and function(hand)
    return wrapper
def isYahtzee(hand):
    return min(hand) == max(hand)
isYahtzee = safe(isYahtzee)";
    assert_full_marks(&with("isYahtzee", wrapped));
}

#[test]
fn printing_never_fails_an_implementation() {
    let noisy = "quiet = isYahtzee
def isYahtzee(hand):
    for _ in range(200 if hand == [] else 1):
        print('\\udc80' * (1_000_000 if hand == [] else 1), file=LOG)
    return quiet(hand)
LOG = None";
    assert_eq!(with("isYahtzee", noisy)["implementation"], "correct");
}

#[test]
fn an_implementation_that_breaks_down_is_told_why() {
    for (body, cause) in [
        ("exit(0)", "SystemExit at line"),
        ("return isYahtzee(hand)", "RecursionError at line"),
        ("return [str(n) * 10 ** 9 for n in range(10 ** 12)]", "emory"),
        ("import os; os._exit(0)", "exit"),
    ] {
        let task = with("isYahtzee", &format!("def isYahtzee(hand):\n    {body}"));
        assert_eq!((&task["implementation"], &task["test"]), (&"wrong".into(), &"valid".into()));
        assert_mentions(&task["checks"], cause);
    }
}
