//! What the pages say about made-up results. tests/browser/ tries them in a browser.

use faultmark::report::{ClassReport, student_page};
use faultmark::result::StudentResult;
use proptest::prelude::*;
use serde_json::{Value, json};

fn student(id: &str, tasks: Value) -> StudentResult {
    let result = json!({"format": 1, "student": id, "assignment": "lab", "term": "spring",
        "seed": 424242, "score": 0, "max": 0, "unmarked": 0, "tasks": tasks});
    let mut result: StudentResult = serde_json::from_value(result).unwrap();
    faultmark::marks::total(&mut result);
    result
}

fn scoring(id: &str, score: f64) -> StudentResult {
    student(
        id,
        json!([{"id": "add", "max": 3, "implementation_points": {"score": score, "max": 3}}]),
    )
}

fn page(class: &[StudentResult]) -> String {
    let mut report = ClassReport::default();
    class.iter().for_each(|result| report.add(result, &[]).unwrap());
    let mut page = Vec::new();
    report.write(&mut page).unwrap();
    String::from_utf8(page).unwrap()
}

/// The words of the section with this id.
fn section(page: &str, id: &str) -> String {
    let start = page.find(&format!(" id=\"{id}\"")).unwrap_or_else(|| panic!("no section {id}"));
    let html = page[start..].split("</section>").next().unwrap();
    let text: Vec<_> = html.split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect();
    text.join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no `{wanted}` in: {text}");
}

/// A student with `text` in every field that comes from a submission.
fn saying(id: &str, text: &str) -> StudentResult {
    let failure = json!({"cause": "assertion", "message": text, "code": text, "call": text,
        "got": text, "expected": text});
    let mut result = student(
        id,
        json!([{"id": "add", "max": 3, "implementation": "error", "test": "invalid",
            "test_points": {"score": 0, "max": 1}, "problems": [failure], "notes": [text],
            "tests": [{"name": text, "validity": "invalid", "failure": failure, "output": text}],
            "faults": {"zero": "not-run"},
            "reviews": [{"id": "why", "max": 2, "answer": text, "files": [text]}]}]),
    );
    result.name = text.into();
    result.skipped = vec![faultmark_lms::Skipped { path: text.into(), reason: text.into() }];
    result
}

fn mixed_class() -> Vec<StudentResult> {
    let testing = |id, sometimes| {
        let rejects = json!([{"id": "sorts", "text": "sorts the hand"}]);
        student(
            id,
            json!([{"id": "keep", "max": 3, "test": "valid",
                "faults": {"easy": "caught", "fair": sometimes, "hard": "missed"},
                "tests": [{"validity": "valid", "rejects": rejects}, {"rejects": rejects}]}]),
        )
    };
    let expecting = |id, call| {
        let failure =
            json!({"cause": "assertion", "message": "", "call": call, "got": "returned 6"});
        let test = json!({"validity": "invalid", "failure": failure});
        student(
            id,
            json!([{"id": "keep", "max": 3, "test": "invalid", "tests": [test, test],
                    "faults": {"easy": "not-run", "fair": "not-run", "hard": "not-run"}},
                {"id": id, "role": "bonus", "max": 1, "reviews": [{"id": "why", "max": 1}]}]),
        )
    };
    vec![
        testing("a", "caught"),
        testing("b", "crashed"),
        testing("c", "missed"),
        expecting("d", "keep([1, 6])"),
        expecting("e", "keep([1, 6])"),
        expecting("f", "keep([6])"),
    ]
}

#[test]
fn triage_counts_students_and_only_tests_that_ran() {
    let page = page(&mixed_class());
    let (nobody, everybody) = (section(&page, "by-nobody"), section(&page, "by-everybody"));
    assert_has(&nobody, "keep hard : 0 of 3 tests triggered it");
    assert!(everybody.ends_with("keep easy") && !nobody.contains("fair"), "{everybody} {nobody}");
    assert_has(&section(&page, "alternatives"), "3 students reject sorts : sorts the hand");
    let expectations = section(&page, "expectations");
    assert_has(&expectations, "2 students fail where keep([1, 6]) rightly returned 6");
    assert!(!expectations.contains("keep([6])"));
}

#[test]
fn a_score_on_the_edge_of_a_bin_counts_upwards() {
    let page = page(&[0.0, 0.89, 0.9, 2.1, 3.0].map(|score| scoring(&score.to_string(), score)));
    for bin in ["0 to under 0.3", "0.6 to under 0.9", "0.9 to under 1.2", "2.1 to under 2.4", "2.7"]
    {
        assert_has(&page, &format!("From {bin} points: 1 student,"));
    }
    assert_has(&section(&page, "overview"), "Median 0.9 of 3 Mean 1.38 of 3");
}

#[test]
fn errors_and_unread_work_are_not_zeros() {
    let waiting =
        student("c", json!([{"id": "add", "max": 3, "reviews": [{"id": "all", "max": 3}]}]));
    let page = page(&[scoring("a", 2.0), saying("b", "no compiler"), waiting.clone()]);
    assert_has(&section(&page, "overview"), "Median 2 of 3 Mean 2 of 3");
    assert_has(&section(&page, "tasks"), "add 2 of 3");
    assert_has(&section(&page, "errors"), "1 student: no compiler");
    assert_has(&section(&page, "roster"), "a 2 2 c – 3 +? no compiler b error – 3 error");
    assert_has(&section(&student_page(&waiting).unwrap(), "total"), "not marked yet");
}

#[test]
fn the_queue_holds_what_is_unmarked_or_changed() {
    let answering = |id, answer: &str, points: Option<f64>, stale| {
        let review = json!({"id": "why", "max": 2, "prompt": "Why?", "rubric": "Names ties",
            "model_answer": "Ties", "answer": answer, "points": points, "stale": stale});
        student(id, json!([{"id": "essay", "max": 2, "reviews": [review]}]))
    };
    let page = page(&[
        answering("a", "settled", Some(1.0), false),
        answering("b", "rewritten", Some(1.0), true),
        answering("c", &"é".repeat(1_000_000), None, false),
    ]);
    let queue = section(&page, "review");
    assert_has(&queue, "2 waiting 1 marked Question Why? Rubric Names ties Model answer Ties");
    assert_has(&queue, "b up to 2 changed since it was marked rewritten c up to 2 éé");
    assert!(!queue.contains("settled") && page.len() < 100_000);
}

#[test]
fn a_student_sees_nothing_that_is_for_the_staff() {
    let result = student(
        "a",
        json!([{"id": "keep", "max": 3, "test": "valid", "test_points": {"score": 0, "max": 1},
            "tests": [{"validity": "valid"}], "faults": {"open": "missed", "SECRET": "missed"},
            "fault_details": {"open": {"hint": "try a tie"},
                "SECRET": {"hint": "SECRET", "call": "SECRET", "held_back": true}},
            "held_back": {"count": 1, "caught": 0},
            "reviews": [{"id": "why", "max": 2, "rubric": "SECRET", "model_answer": "SECRET"}]}]),
    );
    let page = student_page(&result).unwrap();
    assert_has(&page, "try a tie");
    assert!(!page.contains("SECRET") && !page.contains("424242"));
}

#[test]
fn a_link_survives_any_id() {
    assert_has(&page(&[scoring("zoë #1?", 1.0)]), "students/zo%C3%AB%20%231%3F/feedback.html");
}

#[test]
fn an_empty_class_has_a_page() {
    assert_has(&section(&page(&[]), "overview"), "Students 0 Median – Mean –");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(6), ..ProptestConfig::default() })]

    #[test]
    fn the_order_of_results_does_not_matter(class in Just(mixed_class()).prop_shuffle()) {
        prop_assert!(page(&class) == page(&mixed_class()));
    }

    #[test]
    fn students_text_adds_no_markup(text in "(<script>|</pre>|<!--|\"|'|>|&|\\{\\{ 1 \\}\\}|x){1,9}") {
        let markup = |text| {
            let class = [saying("a", text), saying("b", text)];
            let mut pages = page(&class) + &student_page(&class[0]).unwrap();
            pages.retain(|letter| "<>\"'".contains(letter));
            pages
        };
        prop_assert!(markup(&text) == markup("plain"));
    }
}

#[test]
fn answers_too_long_for_memory_stay_with_their_students() {
    let essay = |number: u32| format!("é{number}.").repeat(600);
    let writer = |number| {
        let review = json!({"id": "why", "max": 1, "answer": essay(number)});
        student(&format!("s{number}"), json!([{"id": "essay", "max": 1, "reviews": [review]}]))
    };
    let class: Vec<_> = (100..600).rev().map(writer).collect();
    let answers: String = (100..600).map(|it| format!(" s{it} up to 1 {}", essay(it))).collect();
    assert!(section(&page(&class), "review").ends_with(&answers));
}
