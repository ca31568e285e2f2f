//! Whatever a submission does costs only the part that it is in, and the cause is named.

mod common;
mod submissions;

use common::*;
use serde_json::Value;
use std::process::Command;
use submissions::*;

const GARBLE: &str =
    "for fd in range(3, 40):\n    try: os.write(fd, b'garbage' * 9)\n    except OSError: pass";
const FLOOD: &str = "for i in range(200): print('x' * 1_000_000)";

/// A name, the code, and words that the feedback must have.
const FATAL: &[(&str, &str, &str)] = &[
    ("loop", "while True: pass", "time limit"),
    (
        "deaf-loop",
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        "time limit",
    ),
    ("sleep", "time.sleep(600)", "slept"),
    ("talks-in-its-sleep", "while True: print('z', flush=True); time.sleep(0.001)", "time limit"),
    ("recursion", "def down(): down()\ndown()", "RecursionError"),
    ("memory", "hoard = []\nwhile True: hoard.append(bytearray(1 << 24))", "emory"),
    (
        "disk",
        "for i in range(999):\n    with open(str(i), 'wb') as file: file.truncate(1 << 24)\ntime.sleep(600)",
        "disk",
    ),
    ("exit", "sys.exit(0)", "xit"),
    ("hard-exit", "os._exit(0)", "exited with status 0"),
    ("abort", "os.abort()", "aborted"),
    ("fork", "os.fork()", "PermissionError"),
    ("closed-socket", "os.closerange(3, 40)\ntime.sleep(600)", "connection"),
    ("garbled-socket", GARBLE, "connection"),
];

/// Each does its worst once in a process, as an implementation is called thousands of times.
const HARMLESS: &[(&str, &str)] = &[
    ("flood", FLOOD),
    ("not-utf-8", "os.write(1, b'\\xff\\xfe\\x00'); print('\\udcff')"),
    ("closed-output", "sys.stdout.close(); os.close(2)"),
    ("thread", "threading.Thread(target=time.sleep, args=[600]).start()"),
    ("busy-thread", "threading.Thread(target=exec, args=['while True: time.sleep(0)']).start()"),
];

/// Grades one student for each case, and returns what they got for `dieToKeep`.
fn graded(sources: &[(&str, String)]) -> Vec<Value> {
    let (class, (_course, manifest)) = (tempfile::tempdir().unwrap(), impatient_hw5());
    // Filling the default 512 MB can outlast the short time limit, which would then be the cause.
    write(&manifest, read(&manifest).replacen("[limits]", "[limits]\nmemory_mb = 96", 1));
    sources.iter().for_each(|(name, source)| hand_in(&class, name, source));
    let out = grade(&manifest, &class, &["--jobs", "4"]);
    let die_to_keep = |(name, _): &(&str, String)| {
        let result = result(&out, name);
        assert_eq!(task(&result, "isYahtzee")["score"], 10.0, "{name}: {result:#}");
        task(&result, "dieToKeep").clone()
    };
    sources.iter().map(die_to_keep).collect()
}

fn fatal_in(function: &str) -> impl Iterator<Item = (String, Value, &'static str)> {
    let source = |&(name, code, _): &_| (name, starting_with(&two_tasks(), function, code));
    let tasks = graded(&FATAL.iter().map(source).collect::<Vec<_>>());
    FATAL.iter().zip(tasks).map(|(case, task)| (format!("{}: {task:#}", case.0), task, case.2))
}

#[test]
fn a_test_that_ends_badly_costs_only_its_own_points() {
    for (case, task, cause) in fatal_in("testDieToKeep") {
        assert!(task["test"] == "invalid" && task["implementation"] == "correct", "{case}");
        assert_eq!(task["score"], 5.0, "{case}");
        assert!(task["tests"][0]["failure"]["message"].to_string().contains(cause), "{case}");
    }
}

#[test]
fn an_implementation_that_ends_badly_costs_only_its_own_points() {
    for (case, task, cause) in fatal_in("dieToKeep") {
        assert!(task["test"] == "valid" && task["implementation"] == "wrong", "{case}");
        assert_eq!(task["score"], 5.0, "{case}");
        assert!(task["checks"][0]["failure"].to_string().contains(cause), "{case}");
    }
}

#[test]
fn the_same_at_the_top_of_a_file_costs_nothing() {
    let cases = FATAL.iter().map(|case| (case.0, case.1)).chain(HARMLESS.iter().copied());
    let sources: Vec<_> =
        cases.map(|(name, code)| (name, format!("{}{code}\n", two_tasks()))).collect();
    for ((name, _), task) in sources.iter().zip(graded(&sources)) {
        assert_eq!(task["score"], 10.0, "{name}: {task:#}");
    }
}

#[test]
fn output_and_threads_left_running_cost_nothing() {
    for function in ["testDieToKeep", "dieToKeep"] {
        let source = |&(name, code): &_| {
            let once = format!("if not hasattr(sys, 'done'):\n    sys.done = True\n    {code}");
            (name, starting_with(&two_tasks(), function, &once))
        };
        let sources: Vec<_> = HARMLESS.iter().map(source).collect();
        for ((name, _), task) in sources.iter().zip(graded(&sources)) {
            assert_eq!(task["score"], 10.0, "{name} in {function}: {task:#}");
        }
    }
}

#[test]
fn the_start_and_end_of_a_flood_are_kept() {
    let lines = format!("print('first words')\n{FLOOD}\nprint('last words')\nassert False");
    let task = &graded(&[("flood", starting_with(&two_tasks(), "testDieToKeep", &lines))])[0];
    let output = task["tests"][0]["output"].as_str().unwrap();
    assert!(output.starts_with("first words") && output.ends_with("last words\n"), "{output}");
    assert!(output.len() < 10_000 && output.contains("left out"), "{output}");
}

#[test]
fn a_list_that_contains_itself_is_just_another_value() {
    let ring = "ring = []\nring.append(ring)";
    let passed = starting_with(
        &two_tasks(),
        "testDieToKeep",
        &format!("{ring}\nassert dieToKeep(ring) == -1"),
    );
    let returned = starting_with(&two_tasks(), "dieToKeep", &format!("{ring}\nreturn ring"));
    let tasks = graded(&[("passed", passed), ("returned", returned)]);
    assert_eq!(tasks[0]["score"], 10.0, "{:#}", tasks[0]);
    assert!(tasks[1]["implementation"] == "wrong" && tasks[1]["score"] == 5.0, "{:#}", tasks[1]);
}

#[test]
fn a_call_for_too_many_trials_is_named() {
    let model = read(repo("fixtures/hw5/model/hw5-solo.py"));
    let greedy = starting_with(&model, "testYahtzeeOdds", "yahtzeeOdds(3, 10**15)");
    let (work, (_course, manifest)) = (folder(&[("hw5-solo.py", greedy)]), impatient_hw5());
    let result = check(&manifest, &work, &["yahtzeeOdds", "dieToKeep"]);
    let odds = task(&result, "yahtzeeOdds");
    assert!(odds["test"] == "invalid" && odds["implementation"] == "correct", "{odds:#}");
    let failure = odds["tests"][0]["failure"].to_string();
    assert!(failure.contains("1000000000000000") && failure.contains("time limit"), "{failure}");
    assert_eq!(task(&result, "dieToKeep")["score"], 10.0);
}

#[test]
fn a_die_that_hangs_does_not_cost_the_odds_that_roll_it() {
    let parts = ["model/hw5-solo.py", "variations/own-turns-on-a-broken-die.py"];
    let code = parts.map(|part| read(repo("fixtures/hw5").join(part))).join("\n");
    let work = folder(&[("hw5-solo.py", code + "\ndef rollDie():\n    while True: pass\n")]);
    let result = check("hw5", work, &["yahtzeeOdds"]);
    let ratio = &task(&result, "yahtzeeOdds")["checks"][0];
    assert!(ratio["name"] == "ratio" && ratio["failure"].is_null(), "{ratio:#}");
}

#[test]
fn files_named_like_libraries_do_not_break_the_host() {
    let class = tempfile::tempdir().unwrap();
    hand_in(&class, "shadow", &two_tasks());
    for name in ["random", "json", "os", "ast", "socket", "sitecustomize", "faultmark_host"] {
        write(class.path().join(format!("shadow/{name}.py")), "raise SystemExit('shadowed')");
    }
    let mut from_within = faultmark();
    from_within.current_dir(class.path().join("shadow"));
    assert_eq!(check_with(from_within, "hw5", ".", &["dieToKeep"])["score"], 10.0);
}

#[test]
fn marks_are_the_same_with_any_number_of_jobs_and_on_a_busy_machine() {
    let (class, (_course, manifest)) = (tempfile::tempdir().unwrap(), impatient_hw5());
    let students = ["by-the-book", "happy-path", "one-roll-extra", "shares-the-bug"];
    for student in students {
        copy_tree(repo("fixtures/hw5/class").join(student), class.path().join(student));
    }
    hand_in(&class, "dozy", &starting_with(&two_tasks(), "testDieToKeep", "time.sleep(0.02)"));
    hand_in(&class, "stuck", &starting_with(&two_tasks(), "testDieToKeep", "while True: pass"));
    let marks = |jobs| {
        let out = grade(&manifest, &class, &["--jobs", jobs]);
        let verdicts = students.iter().chain(&["dozy", "stuck"]).flat_map(|student| {
            let tasks = result(&out, student)["tasks"].as_array().unwrap().clone();
            let fields = ["id", "score", "implementation", "test", "own_code", "faults"];
            tasks.into_iter().map(move |task| fields.map(|field| task[field].to_string()))
        });
        (read(out.path().join("grades.csv")), verdicts.collect::<Vec<_>>())
    };
    let alone = marks("1");
    assert_eq!(marks("8"), alone);
    let _hogs = [Hog::start(), Hog::start()];
    assert_eq!(marks("8"), alone);
}

struct Hog(std::process::Child);

impl Hog {
    fn start() -> Hog {
        Hog(Command::new("sh").args(["-c", "while kill -0 $PPID; do :; done"]).spawn().unwrap())
    }
}

impl Drop for Hog {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
