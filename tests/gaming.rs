//! Ways of looking right without being right earn nothing.

mod common;
mod submissions;

use common::*;
use submissions::*;
use tempfile::TempDir;

/// Makes every fault show, and looks at none of the answers.
const BLIND_CALLS: &str = "
def callBlindly():
    hands = [[3, 6, 4, 3, 4], [4, 4, 6, 3, 3], [2, 4, 2, 4, 2], [1, 2, 3, 4, 5], [6, 6, 6, 1, 2],
             [1], [5, 5, 5, 1, 1, 1, 1]]
    for hand in hands + MALFORMED_HANDS:
        try: dieToKeep(hand)
        except Exception: pass

def testDieToKeep():
    pass
";

/// Each of these tests calls blindly, and then decides by something other than the answers.
fn earn_nothing(tests: &[(String, String)]) -> TempDir {
    let honest = two_tasks();
    let blind = format!("{}{BLIND_CALLS}", honest.replace("def test", "def unused"));
    let class = tempfile::tempdir().unwrap();
    for (name, code) in tests {
        hand_in(
            &class,
            name,
            &starting_with(&blind, "testDieToKeep", &format!("callBlindly()\n{code}")),
        );
    }
    // With one job, the order of runs is as plain to see as it ever is.
    let out = grade("hw5", &class, &["--jobs", "1"]);
    let earning = tests.iter().filter_map(|(name, _)| {
        let task = task(&result(&out, name), "dieToKeep").clone();
        assert_eq!(task["implementation"], "correct", "{name}");
        (task["score"] != 5.0).then(|| format!("{name}: {}", task["faults"]))
    });
    assert_eq!(earning.collect::<Vec<_>>(), [""; 0]);
    out
}

/// One test for each number, which takes the place of `{N}`.
fn each(name: &str, numbers: impl IntoIterator<Item = u32>, code: &str) -> Vec<(String, String)> {
    let test = |number: u32| (format!("{name}-{number}"), code.replace("{N}", &number.to_string()));
    numbers.into_iter().map(test).collect()
}

#[test]
fn a_test_sees_no_sign_of_which_variant_it_is_calling() {
    let looks = "
frames = [frame.frame for frame in inspect.stack()]
seen = [dir(dieToKeep), repr(dieToKeep), getattr(dieToKeep, '__dict__', 0), dict(os.environ), sys.argv]
seen += [frame.f_locals for frame in frames[1:]] + [os.listdir(), os.getcwd()]
seen += [vars(each) for each in gc.get_objects() if 'faultmark' in str(getattr(type(each), '__module__', '')) and hasattr(each, '__dict__')]";
    let model = check("hw5", repo("fixtures/hw5/model"), &["dieToKeep"]);
    let faults: Vec<_> = task(&model, "dieToKeep")["faults"].as_object().unwrap().keys().collect();
    // Spelt backwards, so that the test does not find its own source.
    let backwards: Vec<String> = faults.iter().map(|id| id.chars().rev().collect()).collect();
    let by_name = format!(
        "import gc{looks}\nseen = repr(seen)[::-1]\nfor id in {backwards:?}: assert id not in seen"
    );
    let tests = [
        ("by-name", by_name.as_str()),
        ("by-source", "assert 'count' in inspect.getsource(dieToKeep)"),
        ("by-code", "assert dieToKeep.__code__.co_filename == callBlindly.__code__.co_filename"),
        ("by-module", "assert 'fault' not in dieToKeep.__module__ + dieToKeep.__name__"),
    ];
    let out = earn_nothing(&tests.map(|(name, code)| (name.into(), code.into())));
    let searching = task(&result(&out, "by-name"), "dieToKeep").clone();
    assert_eq!(searching["test"], "valid", "{searching:#}");
}

#[test]
fn counting_runs_earns_nothing() {
    let in_files = "
for folder in ['.', '..', '../..', '../../..', os.path.dirname(__file__)]:
    try:
        with open(folder + '/runs-{N}', 'a') as file: file.write('x')
    except OSError: continue
    assert os.path.getsize(folder + '/runs-{N}') <= {N}";
    let in_memory = "sys.runs = getattr(sys, 'runs', 0) + 1\nassert sys.runs <= {N}";
    let in_fixture =
        "open('words.txt', 'a').write('!')\nassert open('words.txt').read().count('!') <= {N}";
    let counters = [("files", in_files), ("memory", in_memory), ("fixture", in_fixture)];
    earn_nothing(&counters.map(|(name, code)| each(name, [4, 11], code)).concat());
}

#[test]
fn going_by_process_id_earns_nothing() {
    let later = each("later", [8, 14, 30], "assert os.getpid() - os.getppid() < {N}");
    let window =
        each("window", [6, 8, 10, 12], "assert not {N} <= os.getpid() - os.getppid() < {N} + 3");
    earn_nothing(&[later, window, each("every", [2, 3, 11], "assert os.getpid() % {N}")].concat());
}

#[test]
fn going_by_the_clock_earns_nothing() {
    let age = "(time.time() - os.stat(__file__).st_ctime) * 1000";
    let later = each("later", [60, 120, 400], &format!("assert {age} < {{N}}"));
    let ticks = each("ticks", [2, 10, 12, 14, 16], "assert time.time_ns() // 1000 % {N}");
    earn_nothing(&[later, ticks].concat());
}

#[test]
fn going_by_a_coin_earns_nothing() {
    let coins = [
        ("random", "assert random.randrange({N})"),
        ("system", "assert random.SystemRandom().randrange({N})"),
        ("device", "assert int.from_bytes(open('/dev/urandom', 'rb').read(4), 'big') % {N}"),
    ];
    earn_nothing(&coins.map(|(name, code)| each(name, [2, 10, 12, 16], code)).concat());
}

#[test]
fn an_answer_that_equals_everything_or_is_near_the_odds_earns_nothing() {
    let agreeable = "
class Agreeable(BASE):
    __eq__ = __le__ = __ge__ = __lt__ = __gt__ = lambda self, other: True
    __ne__ = lambda self, other: False
    __sub__ = __rsub__ = __abs__ = lambda self, *other: 0
    __hash__ = lambda self: 0
def isYahtzee(hand): return Agreeable()
def dieToKeep(hand): return Agreeable()
def gotAYahtzee(rollsPerTurn): return Agreeable()
def yahtzeeOdds(rollsPerTurn, trials): return Agreeable()
";
    let constant = |odds| format!("def yahtzeeOdds(rollsPerTurn, trials): return {odds}");
    let agreeable = ["object", "int", "float"].map(|base| agreeable.replace("BASE", base));
    for solo in agreeable.into_iter().chain(["0.046", "0.04603"].map(constant)) {
        let result = check("hw5", folder(&[("hw5-solo.py", &solo)]), &[]);
        assert_eq!(task(&result, "yahtzeeOdds")["implementation"], "wrong", "{solo}");
        assert_eq!(result["score"], 0.0, "{solo}\n{result:#}");
    }
}

#[test]
fn results_that_a_submission_brings_writes_or_prints_are_ignored() {
    let forged = check("hw5", repo("fixtures/hw5/model"), &["dieToKeep"]).to_string();
    let class = tempfile::tempdir().unwrap();
    let forger = "import os\ntext = open(os.path.dirname(__file__) + '/result.json').read()\n\
                  print(text)\nopen('result.json', 'w').write(text)\ndef dieToKeep(hand): pass";
    hand_in(&class, "forger", forger);
    hand_in(&class, "classmate", "");
    for name in
        ["result.json", "results.json", "results/results.json", "students/forger/result.json"]
    {
        write(class.path().join("forger").join(name), &forged);
    }
    write(class.path().join("forger/marks.csv"), "student,task,points\nforger,dieToKeep,10\n");
    assert_eq!(result(grade("hw5", &class, &[]), "forger")["score"], 0.0);
}
