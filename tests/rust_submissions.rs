//! Rust submissions as students hand them in: what compiles, what does not, and how tests end.

mod common;

use common::*;
use serde_json::{Value, json};

const HANDS: [&str; 2] = ["isYahtzee", "dieToKeep"];
const WORDS: &str = "makeKLetterWordListFile";

fn sample(file: &str) -> String {
    read(repo("fixtures/hw5/class-rust/by-the-book/src").join(file))
}

/// The sample's functions, without its tests.
fn functions() -> String {
    sample("solo.rs").split("#[cfg(test)]").next().unwrap().into()
}

fn with_tests(tests: &str, id: &str) -> Value {
    let work = folder(&[("src/solo.rs", functions() + tests)]);
    task(&check("hw5", work, &[id]), id).clone()
}

#[track_caller]
fn assert_full_marks(result: &Value, ids: &[&str]) {
    for task in ids.iter().map(|id| task(result, id)) {
        assert_eq!(task["score"], task["max"], "{task:#}");
    }
}

fn each_test(task: &Value, pointer: &str) -> Value {
    let tests = task["tests"].as_array().unwrap().iter();
    tests.map(|test| (test["name"].as_str().unwrap(), test.pointer(pointer).cloned())).collect()
}

#[test]
fn tests_end_as_they_do_in_cargo_test() {
    let task = with_tests(
        r#"
        #[test] fn die_to_keep_asserts() { assert_eq!(die_to_keep([1]), 2); }
        #[test] fn die_to_keep_explains() {
	        assert!(die_to_keep([1]) == 2,
                "with a message");
        }
        #[test] fn die_to_keep_indexes() { assert!([1][die_to_keep([1]) as usize] == 1); }
        #[test] fn die_to_keep_is_to_do() { todo!() }
        #[test] fn die_to_keep_errs() -> Result<(), String> { Err("no".into()) }
        #[test] fn die_to_keep_is_ok() -> std::io::Result<()> { Ok(()) }
        #[test] #[should_panic] fn die_to_keep_panics() { assert_eq!(die_to_keep([1]), 2); }
        #[should_panic(expected = "that")] #[test] fn die_to_keep_panics_otherwise() { panic!("this") }
        #[test] #[should_panic] fn die_to_keep_does_not_panic() {}
        #[test] #[ignore = "slow"] fn die_to_keep_is_ignored() { loop {} }
        #[test] #[cfg(windows)] fn die_to_keep_is_elsewhere() { nothing() }
        #[test] fn die_to_keep_aborts() { std::process::abort() }
        #[test] fn die_to_keep_exits() { std::process::exit(0) }
        #[test] fn die_to_keep_overflows() { fn down(n: u64) -> u64 { std::hint::black_box(down(n + 1)) + 1 } down(0); }
        #[test] fn die_to_keep_segfaults() { unsafe { (8 as *mut u8).write_volatile(1) } }
        #[test] fn die_to_keep_in_a_thread() { std::thread::spawn(|| assert_eq!(die_to_keep([1, 2]), 2)).join().unwrap() }
        "#,
        "dieToKeep",
    );
    let causes = json!({
        "die_to_keep_asserts": "assertion", "die_to_keep_explains": "assertion",
        "die_to_keep_indexes": "blew-up", "die_to_keep_is_to_do": "blew-up",
        "die_to_keep_errs": "assertion", "die_to_keep_is_ok": null, "die_to_keep_panics": null,
        "die_to_keep_panics_otherwise": "assertion", "die_to_keep_does_not_panic": "assertion",
        "die_to_keep_aborts": "blew-up", "die_to_keep_exits": "blew-up",
        "die_to_keep_overflows": "blew-up", "die_to_keep_segfaults": "blew-up",
        "die_to_keep_in_a_thread": null,
    });
    assert_eq!(each_test(&task, "/failure/cause"), causes);
    let first = &task["tests"][0]["failure"];
    assert_eq!(first["line"], functions().lines().count() + 2);
    assert_eq!((&first["call"], &first["got"]), (&json!("die_to_keep([1])"), &json!("returned 1")));
    assert_eq!(task["faults"]["ties-low"], "caught");
    assert!(task["notes"].to_string().contains("die_to_keep_is_ignored"));
}

#[test]
fn a_test_serves_the_task_that_it_names_or_else_calls() {
    let task = with_tests(
        "
        fn keeps(hand: &[i64], die: i64) { assert_eq!(die_to_keep(hand), die); }
        #[test] fn ties_go_high() { keeps(&[1, 2], 2); }
        #[test] fn turn() { got_a_yahtzee(1); }
        #[test] fn is_yahtzee_agrees() { assert_eq!(is_yahtzee([2]), die_to_keep([2]) == 2); }
        #[cfg(test)] mod die_to_keep_tests {
            macro_rules! cases { ($($name:ident: $hand:expr;)*) => {$(
                #[test] fn $name() { assert_eq!(super::die_to_keep($hand), -1); }
            )*}}
            cases! { text: \"3\"; }
        }
        mod first { #[test] fn die_to_keep() {} }
        mod second { #[test] fn die_to_keep() {} }
        ",
        "dieToKeep",
    );
    let expected = json!({
        "ties_go_high (calls die_to_keep)": "valid", "die_to_keep_tests::text": "valid",
        "die_to_keep": "valid", "die_to_keep (2)": "valid",
    });
    assert_eq!(each_test(&task, "/validity"), expected);
}

#[test]
fn a_crash_in_a_function_costs_only_its_task() {
    let body = "    let count = |face|";
    for crash in ["std::process::abort();", "return die_to_keep(dice) + std::hint::black_box(1);"] {
        let solo = sample("solo.rs").replace(body, &format!("{crash}{body}"));
        let result = check("hw5", folder(&[("solo.rs", solo)]), &["dieToKeep", "gotAYahtzee"]);
        let crashed = task(&result, "dieToKeep");
        assert_eq!((&crashed["implementation"], &crashed["score"]), (&json!("wrong"), &json!(6.5)));
        assert_full_marks(&result, &["gotAYahtzee"]);
    }
}

#[test]
fn a_compile_error_is_in_rustcs_words_and_costs_only_its_file() {
    let collab = format!("use crate::solo::roll_die;\n{}", sample("collab.rs"));
    for (mistake, words) in
        [("fn f() -> i64 { \"4\" }", "mismatched types"), ("fn f( {", "delimiter")]
    {
        let solo = format!("{}{mistake}\n", functions());
        let work = folder(&[("hw/src/solo.rs", &solo), ("hw/src/collab.rs", &collab)]);
        let result = check("hw5", work, &["rollDie", WORDS]);
        let problem = &task(&result, "rollDie")["problems"][0];
        let (message, line) = (problem["message"].as_str().unwrap(), solo.lines().count());
        assert!(
            message.contains(words) && message.contains(&format!("src/solo.rs:{line}:")),
            "{message}"
        );
        assert_eq!(problem["line"], line);
        assert_full_marks(&result, &[WORDS]);
    }
}

#[test]
fn modules_are_found_in_a_project_and_among_flattened_files() {
    let tests = sample("solo.rs")
        .split_once("mod tests {")
        .unwrap()
        .1
        .trim_end()
        .trim_end_matches('}')
        .to_string();
    let solo = format!(
        "\u{feff}{}const _: u8 = crate::extra::ONE;\n#[cfg(test)] mod checks;",
        functions()
    );
    let outside = "use hw5::solo::*; #[test] fn roll_die_from_outside() { roll_die(); }";
    let texts = [
        "#![deny(warnings)] mod extra; pub mod solo;",
        &solo.replace('\n', "\r\n"),
        "pub const ONE: u8 = 1;",
        &tests,
        outside,
    ];
    for paths in [
        ["src/lib.rs", "src/solo.rs", "src/extra/mod.rs", "src/solo/checks.rs", "tests/outside.rs"],
        ["src/main.rs", "src/solo.rs", "src/extra.rs", "src/solo/checks.rs", "tests/outside.rs"],
        ["lib.rs", "Solo-1.rs", "extra-2.rs", "checks.rs", "outside.rs"],
    ] {
        let files: Vec<_> = paths.into_iter().zip(texts).collect();
        let result = check("hw5", folder(&files), &["rollDie", "isYahtzee", "dieToKeep"]);
        assert_full_marks(&result, &HANDS);
        assert_eq!(
            each_test(task(&result, "rollDie"), "/validity")["roll_die_from_outside"],
            "valid"
        );
    }
}

#[test]
fn a_changed_signature_works_or_goes_to_review() {
    let solo = "
        pub fn roll_die() -> u8 { rand::random_range(1..7) }
        #[test] fn roll_die_is_a_number() { roll_die(); }
        pub const fn is_yahtzee(&[a, b]: &[u8; 2]) -> bool { a == b }
        #[test] fn is_yahtzee_of_two() { assert!(is_yahtzee(&[3, 3])); }
        pub struct Hand;
        pub fn die_to_keep(_: Hand) -> i64 { 1 }
        #[test] fn die_to_keep_of_my_own() { die_to_keep(Hand); }";
    let result = check("hw5", folder(&[("solo.rs", solo)]), &["rollDie", "isYahtzee", "dieToKeep"]);
    let verdicts = |id| ["implementation", "test"].map(|key| task(&result, id)[key].clone());
    assert_eq!(verdicts("rollDie"), ["correct", "valid"]);
    assert_eq!(task(&result, "rollDie")["faults"]["float"], "caught");
    assert_eq!(verdicts("isYahtzee"), ["wrong", "valid"]);
    assert_eq!(verdicts("dieToKeep"), ["needs-review", "needs-review"]);
}

#[test]
fn randomness_follows_the_seed() {
    let tests = r#"#[test] fn roll_die_shows_chance() {
        let order: std::collections::HashSet<_> = (0..20).collect();
        let elsewhere = std::thread::spawn(rand::random::<u64>).join().unwrap();
        panic!("{} {elsewhere} {order:?}", rand::random::<u64>());
    }"#;
    let class = folder(&[
        ("one/solo.rs", functions() + tests),
        ("two/solo.rs", functions() + tests + "\n"),
    ]);
    let shown = |out: &tempfile::TempDir, student| {
        task(&result(out, student), "rollDie")["tests"][0]["failure"]["message"]
            .as_str()
            .unwrap()
            .to_string()
    };
    let [first, second] = ["1", "2"].map(|seed| grade("hw5", &class, &["--seed", seed]));
    assert_eq!(shown(&first, "one"), shown(&first, "two"));
    assert_ne!(shown(&first, "one"), shown(&second, "one"));
}

#[test]
fn compiling_reaches_nothing_outside_the_submission() {
    let private = folder(&[("key.rs", "compile_error!(\"opened-sesame\");")]);
    std::fs::set_permissions(&private, std::os::unix::fs::PermissionsExt::from_mode(0o700))
        .unwrap();
    let (key, trace) = (private.path().join("key.rs"), private.path().join("trace"));
    let reaches = [
        format!("compile_error!(include_str!({key:?}));"),
        format!("#[path = {key:?}] mod key;"),
        "compile_error!(env!(\"COURSE_KEY\"));".into(),
    ];
    for (reach, protection) in reaches
        .iter()
        .zip(["", "user-id", ""])
        .filter(|(_, it)| it.is_empty() || rustix::process::geteuid().is_root())
    {
        let work = folder(&[
            ("src/solo.rs", sample("solo.rs")),
            ("src/collab.rs", reach.clone()),
            ("build.rs", format!("fn main() {{ std::fs::write({trace:?}, \"\").unwrap() }}")),
            (
                "Cargo.toml",
                "[package]\nname = \"x\"\n[dependencies]\nrand = { path = \"..\" }".into(),
            ),
        ]);
        let mut command = faultmark();
        command.env("COURSE_KEY", "opened-sesame").env("FAULTMARK_PROTECTION", protection);
        let result = check_with(command, "hw5", work, &["dieToKeep", WORDS]);
        assert!(!result.to_string().contains("opened-sesame") && !trace.exists(), "{result:#}");
        assert_eq!(task(&result, WORDS)["problems"][0]["line"], 1);
        assert_full_marks(&result, &["dieToKeep"]);
    }
}
