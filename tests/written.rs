//! Numbers are marked, and prose and games go to a person.

mod common;

use common::*;
use serde_json::Value;

fn answers(text: impl AsRef<[u8]>) -> Value {
    check("hw5", folder(&[("hw5-answers.txt", text)]), &["rollsPerTurn", "mysteries"])
}

fn points(result: &Value) -> (f64, f64) {
    (result["score"].as_f64().unwrap(), result["unmarked"].as_f64().unwrap())
}

#[test]
fn numbers_are_marked_only_where_they_are_plain() {
    for (answer, expected) in [
        ("19", (1.0, 0.0)),
        ("20 rolls.", (1.0, 0.0)),
        ("19 or 20", (1.0, 0.0)),
        ("18", (0.0, 0.0)),
        ("", (0.0, 0.0)),
        ("18 or 19", (0.0, 1.0)),
        ("more than 18", (0.0, 1.0)),
        ("nineteen", (0.0, 1.0)),
    ] {
        let labels = "[rolls-50]\n[rolls-75]\n[rolls-method]\n[mystery1]\n[mystery2]\n[mystery3]\n[mystery4]\n[mystery5]";
        assert_eq!(
            points(&answers(format!("[rolls-90]\n{answer}\n{labels}"))),
            expected,
            "{answer}"
        );
    }
}

#[test]
fn the_starters_file_is_read_however_it_was_saved() {
    let out = tempfile::tempdir().unwrap();
    expect(0, faultmark().args(["starter", "hw5", "--out"]).arg(out.path()));
    let text = read(out.path().join("hw5-answers.txt"))
        .replace("[rolls-50]", "[Rolls-50] 10")
        .replace("And 75%?", "And 75%? 14")
        .replace("And 90%?", "And 90%?\n19")
        .replace("mystery1 do?", "mystery1 do?\n# Whether it’s negative");
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in
        [text.clone().into_bytes(), format!("\u{feff}{}", text.replace('\n', "\r\n")).into(), utf16]
    {
        let result = answers(bytes);
        assert_eq!(points(&result), (3.0, 3.0));
        let review = &task(&result, "mysteries")["reviews"][0];
        assert_eq!(
            (&review["answer"], &review["model_answer"]),
            (&"# Whether it’s negative".into(), &"".into())
        );
    }
}

#[test]
fn answers_in_another_shape_go_to_a_person() {
    assert_eq!(points(&answers("1f) 10, 14 and 19\n2a) is it negative")), (0.0, 20.0));
    let result = check("hw5", folder(&[("HW5.docx", b"PK\x03\x04")]), &["reading"]);
    assert_eq!(points(&result), (0.0, 20.0));
    assert_eq!(task(&result, "reading")["reviews"][0]["files"][0], "HW5.docx");
    assert_eq!(
        points(&check("hw5", folder(&[("3-letter-words.txt", "cat")]), &["reading"])),
        (0.0, 0.0)
    );
}

#[test]
fn the_reviewer_sees_the_comment_and_the_game() {
    let solo = read(repo("fixtures/hw5/class/by-the-book/hw5-solo.py"));
    let game =
        "count = int(input('Players? '))\nwhile True:\n    print(count * 21, input('Roll? '))\n";
    let result = check(
        "hw5",
        folder(&[("hw5-solo.py", &*solo), ("hw5-bonus-farkle.py", game)]),
        &["deferredTesting", "farkle"],
    );
    let shown = |id| task(&result, id)["reviews"][0]["answer"].as_str().unwrap();
    assert!(
        shown("deferredTesting").contains("deferred to")
            && !shown("deferredTesting").contains("def yahtzeeOdds")
    );
    assert!(shown("farkle").starts_with("Players? «2»\nRoll? «1»\n42 1\n"), "{}", shown("farkle"));
    assert_eq!((points(&result), &result["max"]), ((0.0, 10.0), &0.0.into()));
    let without = check("hw5", folder(&[("hw5-solo.py", &*solo)]), &["farkle", "mystery1"]);
    assert_eq!(without["tasks"], Value::Array(Vec::new()));
}
