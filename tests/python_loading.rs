//! Python files load as students write and save them.

mod common;
mod python_work;

use python_work::*;

const TASK: &str = "isYahtzee";
const WORDS: &str = "makeKLetterWordListFile";

#[track_caller]
fn assert_harmless(before: &str, after: &str, note: &str) {
    let task = around(TASK, before, after);
    assert_eq!(task["score"], task["max"], "{before}\n{after}\n{task:#}");
    assert_eq!(task["own_code"], "passes", "{before}\n{after}\n{task:#}");
    assert_mentions(&task["notes"], note);
}

#[test]
fn calls_and_games_at_the_top_level_cost_nothing() {
    for script in [
        "for test in [testRollDie, testIsYahtzee]:\n    test()\nprint('done')",
        "assert isYahtzee([2, 2]) == False\nprint(yahtzeeOdds(3, 10 ** 15))",
        "count = 0\nwhile True:\n    count += gotAYahtzee(3)",
        "while True:\n    try:\n        n = int(input('Rolls? '))\n        break\n    except:\n        print('again')",
        "while True:\n    try:\n        testIsYahtzee()\n    except:\n        pass",
        "import time\nwhile True:\n    print('.')\n    time.sleep(60)",
        "import threading\ndef spin():\n    while True: pass\nthreading.Thread(target=spin).start()",
        "import unittest\nunittest.main()",
        "import sys\nsys.stdout.close()",
        "print('\\udc80 \\N{GAME DIE}' * 1000)",
        "isYahtzee = isYahtzee([1, 1])",
        "testIsYahtzee()\nlist = [rollDie() for i in range(5)]\nrange = max(list) - min(list)",
    ] {
        assert_harmless("", script, "");
    }
}

#[test]
fn a_statement_that_fails_costs_only_what_depends_on_it() {
    for (start, note) in [
        ("import cs110_graphics, os", "needs the module cs110_graphics"),
        ("from cs110_graphics import *", "needs the module cs110_graphics"),
        ("name = input('Your name: ')", "waits for input"),
        ("print(1 / 0)", "ZeroDivisionError"),
        ("for i in xrange(3): pass", "xrange is Python 2"),
        ("import sys\nsys.exit(0)\nquit()", ""),
        ("import os\nos._exit(0)", "line 2 of hw5-solo.py"),
        ("import threading\nthreading.Event().wait()", "line 2 of hw5-solo.py"),
        ("def isYahtzee(hand):\n    return 42", "Only the last one counts"),
        ("def check(x):\n    assert (x, 'no')", "can never fail"),
    ] {
        assert_harmless(start, "", note);
    }
}

#[test]
fn a_function_outlives_its_missing_decorator_and_annotation() {
    let marked_up = by_the_book(SOLO)
        .replace("import random", "import checker, random")
        .replace("def isYahtzee(hand)", "@checker.typed\ndef isYahtzee(hand: List[int])");
    assert_full_marks(&marked(TASK, &[(SOLO, marked_up)]));
}

#[test]
fn a_test_is_blamed_on_the_statement_that_it_needs() {
    let task = with(TASK, "HAND = [int('x')]\ndef testIsYahtzee():\n    assert isYahtzee(HAND)");
    assert_eq!(task["test"], "invalid");
    assert_eq!(task["implementation"], "correct");
    assert_eq!(task["tests"][0]["failure"]["code"], "HAND = [int('x')]");
}

#[test]
fn definitions_under_a_main_guard_are_found() {
    let body = format!("{}\ntestIsYahtzee()", by_the_book(SOLO)).replace('\n', "\n    ");
    let guarded = format!("if __name__ == '__main__':\n    {body}");
    assert_full_marks(&marked(TASK, &[(SOLO, guarded)]));
}

#[test]
fn a_try_around_the_whole_script_is_taken_apart() {
    let body =
        format!("{}\nprint(yahtzeeOdds(3, 10 ** 15))", by_the_book(SOLO)).replace('\n', "\n    ");
    let script = format!("try:\n    {body}\nexcept Exception as error:\n    print(error)");
    assert_full_marks(&marked(TASK, &[(SOLO, script)]));
}

#[test]
fn data_that_the_top_level_changes_reaches_the_implementation() {
    let script = by_the_book(SOLO).replace("die < 1 or die > 6", "die not in FACES")
        + "\nFACES = list(range(7))\nFACES.remove(0)";
    assert_full_marks(&marked(TASK, &[(SOLO, script)]));
}

#[test]
fn data_that_the_top_level_prepares_reaches_the_test() {
    let test = "def testIsYahtzee():\n    assert DATA == [True]\n    sound()\n";
    for preparation in [
        "DATA = [isYahtzee([1])]",
        "DATA = []\nfor face in [1]:\n    DATA.append(isYahtzee([face]))",
        "def fill(into):\n    into.append(isYahtzee([1]))\nDATA = []\nfill(DATA)",
        "def main():\n    global DATA\n    DATA = [True]\n    testIsYahtzee()\nmain()",
    ] {
        assert_full_marks(&with(TASK, &format!("{test}{preparation}")));
    }
}

#[test]
fn a_file_that_the_top_level_prepares_is_there_for_the_test() {
    let test = "def testMakeKLetterWordListFile():\n    assert makeKLetterWordListFile('mine.txt', 2)\n    sound()\n";
    for script in [
        "with open('mine.txt', 'w') as f:\n    f.write('ox')\ntestMakeKLetterWordListFile()\nos.remove('mine.txt')",
        "def main():\n    open('mine.txt', 'w').write('ox')\n    testMakeKLetterWordListFile()\n    os.remove('mine.txt')\nmain()",
        "os.chdir(os.path.dirname(os.path.abspath(__file__)))\nprint('ox', file=open('mine.txt', 'w'), flush=True)",
    ] {
        assert_full_marks(&with(WORDS, &format!("{test}{script}")));
    }
}

#[test]
fn own_modules_import_and_shadow_no_library() {
    let module = format!("{}\ntestIsYahtzee()\ninput()", by_the_book(SOLO));
    let shadow = "raise SystemExit(1)";
    for import in ["from dice import *", "from dice import isYahtzee, testIsYahtzee"] {
        let files =
            [(SOLO, import), ("dice.py", &module), ("random.py", shadow), ("os.py", shadow)];
        assert_full_marks(&marked(TASK, &files));
    }
}

#[test]
fn a_file_loads_however_it_was_saved() {
    let text = format!("# Zo\u{eb}\n{}", by_the_book(SOLO));
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    for bytes in [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.chars().map(|letter| letter as u8).collect(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
    ] {
        assert_full_marks(&marked(TASK, &[(SOLO, bytes)]));
    }
}

#[test]
fn a_large_file_loads() {
    let chain = "x = 0\n".to_owned() + &"x = x + 1\n".repeat(3000);
    assert_full_marks(&around(TASK, &chain, ""));
}

#[test]
fn what_is_not_python_3_is_named() {
    for (text, name) in [
        ("def f():\n    print 'hello'\n", "Python 2"),
        ("def f(x):\n    if x: print x, x\n", "Python 2"),
        ("raise IOError, 'lost'\n", "Python 2"),
        ("<!DOCTYPE html>\n<html><body>Log in</body></html>", "web page"),
        ("{\\rtf1\\ansi def f():}", "rich text"),
        ("{\"cells\": [], \"nbformat\": 4}", "notebook"),
        ("Python 3.9.1 (default) on darwin\n>>> def f(): pass\n", "transcript"),
        ("PK\u{3}\u{4}\0\0word/document.xml", "binary"),
        (&"#\n".repeat(1_100_000), "larger than"),
        (&format!("x = 0{}", " + 1".repeat(20_000)), "nested too deeply"),
    ] {
        let task = marked(TASK, &[(SOLO, text)]);
        assert_eq!(task["score"], 0.0);
        assert_mentions(&task["problems"], name);
    }
}

#[test]
fn a_syntax_error_is_shown_with_its_line() {
    for (text, code) in
        [("x = 1\nif x = 1:\n    pass\n", "if x = 1:"), ("x = 1\nreturn x\n", "return x")]
    {
        let problem = &marked(TASK, &[(SOLO, text)])["problems"][0];
        assert_eq!((&problem["line"], &problem["code"]), (&2.into(), &code.into()));
        assert_mentions(&problem["message"], "SyntaxError");
    }
}

#[test]
fn a_desktop_found_the_windows_way_works() {
    for path in [
        r#"os.getenv("USERPROFILE") + "\\Desktop\\" + name"#,
        r#"os.path.expanduser("~\\Desktop") + "\\" + name"#,
    ] {
        assert_full_marks(&with(
            "makeKLetterWordListFile",
            &format!("def desktopPath(name):\n    return {path}"),
        ));
    }
}
