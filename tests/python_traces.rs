//! Runs share a process only where none of them can leave anything for the next.

mod common;
mod python_work;

use common::{BINARY, expect, folder, repo};
use python_work::*;
use std::process::Command;

const TASK: &str = "isYahtzee";

/// Each of these fails if an earlier run in the same process has done the same.
const MARKS: &[&str] = &[
    "SEEN.append(1)\nassert SEEN == [1]",
    "import math\nassert not hasattr(math, 'seen')\nmath.seen = 1",
    "import math\nassert not hasattr(math, 'seen')\nsetattr(math, 'seen', 1)",
    "import os\nassert 'SEEN' not in os.environ\nos.environ['SEEN'] = '1'",
    "from os import environ\nassert 'SEEN' not in environ\nenviron |= {'SEEN': '1'}",
    "import os\nassert not os.getenv('SEEN')\nos.environ.update(SEEN='1')",
    "import copy, os\nmemo = {}\ncopy.deepcopy(os.environ.get, memo)\nassert not os.getenv('SEEN')\n\
     for kept in memo.values():\n    for held in kept if isinstance(kept, list) else ():\n        \
     if isinstance(held, dict) and b'HOME' in held: held[b'SEEN'] = b'1'",
    "from random import _os as system\nassert not system.getenv('SEEN')\nsystem.environ['SEEN'] = '1'",
    "assert 'seen' not in print.__self__.__dict__\nprint.__self__.__dict__['seen'] = 1",
    "frame = (each for each in ()).gi_frame\nassert 'seen' not in frame.f_builtins\nframe.f_builtins['seen'] = 1",
    "import sys\nassert 'seen' not in sys.modules\nsys.modules['seen'] = sys",
    "open(0).close()",
    "open('words.txt', opener=lambda path, flags: 0).close()",
    "import os\nos.close(0)",
    "kind = type(open('words.txt', 'rb', 0))\nkind(0).close()",
    "assert open('words.txt').read().count('!') == 0\nleft = [open('words.txt', 'a')]\n\
     left.append(left)\nleft[0].write('!')",
];

#[test]
fn no_run_finds_what_an_earlier_one_left() {
    for mark in MARKS {
        let body = mark.replace('\n', "\n    ");
        let test = format!("SEEN = []\ndef testIsYahtzee():\n    {body}\n    sound()");
        let task = with(TASK, &test);
        assert_eq!(task["tests"][0]["failed_runs"], 0, "{mark}\n{task:#}");
        assert_full_marks(&task);
    }
}

/// Whether the host takes `testIt` to be traceless, in a file that has these lines before it.
fn is_traceless(before: &str, body: &str) -> bool {
    let source = format!("{before}\ndef testIt():\n    {}\n", body.replace('\n', "\n    "));
    let work = folder(&[("work.py", source)]);
    let ask = "import collections, copy, itertools, math, random, sys, time
from faultmark_host.functions.source import File
from faultmark_host.functions.traces import Traces
file = File(sys.argv[1], 'work.py', ['task'], lambda name: name == 'testIt')
print(Traces(file, ()).are_none(['testIt'], ['task']))";
    let mut python = Command::new("python3");
    python.current_dir(repo("python")).args(["-B", "-c", ask]).arg(work.path().join("work.py"));
    expect(0, &mut python).trim().to_lowercase().parse().unwrap()
}

#[test]
fn what_beginners_write_is_traceless() {
    for (before, body) in [
        ("import random", "assert type(task(random.randint(1, 6))) == int"),
        ("from random import *", "assert task(choice([1, 2])), '{} of {n:.2f}'.format(1, n=2)"),
        ("import os", "with open(os.path.join(os.environ['HOME'], 'a'), 'w') as f: f.write('a')"),
        ("from collections import Counter", "print(f'{type(task())}', Counter([1]).most_common())"),
        ("import time\ndef main(): time.sleep(1)", "try: task()\nexcept ValueError as e: print(e)"),
        ("class Game:\n    'Unused.'\n    def play(self, n=1): self.n = n", "task()"),
        ("import sys\nwrite = sys.stdout.write", "task()"),
        ("def task(): return globals()", "assert sorted(task(), key=lambda x: -x)"),
    ] {
        assert!(is_traceless(before, body), "{before}\n{body}");
    }
}

#[test]
fn nothing_is_traceless_that_could_hold_what_outlasts_its_run() {
    for (before, body) in [
        ("import random", "held = random"),
        ("import random", "random.randint = None"),
        ("import os", "os.write(3, b'')"),
        ("import os", "get = os.environ.get"),
        ("import os", "del os.environ['HOME']"),
        ("import os as math", "math.sqrt(1)"),
        ("import unheard_of", "pass"),
        ("import __main__", "pass"),
        ("import sys as __builtins__", "modules['seen'] = 1"),
        ("import sys\n__builtins__ = sys", "modules['seen'] = 1"),
        ("class __builtins__:\n    def __class_getitem__(cls, name): globals()", "anything"),
        ("from os import *", "write(3, b'')"),
        ("def unused():\n    from math import sqrt as eval", "eval('1')"),
        ("def helper(): globals()", "helper()"),
        ("def unused(early=globals()): pass", "pass"),
        ("@(lambda function: function())\ndef unused(): globals()", "pass"),
        ("def later(): yield", "later()"),
        ("class Kept: pass", "Kept()"),
        ("class Kept:\n    def f(): globals()\n    f()", "pass"),
        ("class Kept:\n    def f(): globals()\n    def g(early=f()): pass", "pass"),
        ("class Kept:\n    def __init_subclass__(cls): pass\nclass Sub(Kept): pass", "pass"),
        ("class Kept(metaclass=print): pass", "pass"),
        ("class Tests:\n    def testIt(self): globals()", "pass"),
        ("import sys\nheld = sys.modules", "held.clear()"),
        ("def helper(): globals()\nalias = helper", "alias()"),
        ("import sys\ntask = held = sys.modules", "held.clear()"),
        ("", "type('Kept', (), {})"),
        ("", "type(*['Kept', (), {}]) == int"),
        ("", "kind = type(int)"),
        ("", "(kind := type(int)) == int"),
        ("", "'{0.__globals__}'.format(task)"),
        ("", "'{0:{1[a]}}'.format(task, {})"),
        ("", "'{0:{1.__globals__}}'.format(task, task)"),
        ("", "str.format('{0.__globals__}', task)"),
        ("", "held = open"),
        ("", "__builtins__['seen'] = 1"),
        ("", "__import__('os')"),
    ] {
        assert!(!is_traceless(before, body), "{before}\n{body}");
    }
}

/// A fork of Python touches hundreds of pages, so page faults show how many there were.
#[test]
fn traceless_runs_share_a_process() {
    let page_faults = |first_line: &str| -> u32 {
        let work = folder(&[(SOLO, format!("{first_line}\n{}", by_the_book(SOLO)))]);
        let count = "import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt - before)";
        let mut python = Command::new("python3");
        python.args(["-c", count, BINARY, "check", "hw5", "--task", "rollDie"]).arg(work.path());
        python.env("XDG_CACHE_HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
        expect(0, &mut python).trim().parse().unwrap()
    };
    let (shared, forked) = (page_faults(""), page_faults("vars()"));
    assert!(2 * shared < forked, "{shared} and {forked}");
}
