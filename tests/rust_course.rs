//! Courses that staff write in Rust.

mod common;

use common::*;
use serde_json::json;
use std::path::PathBuf;
use tempfile::TempDir;

fn template() -> (TempDir, PathBuf) {
    let course = tempfile::tempdir().unwrap();
    copy_tree(repo("fixtures/templates/rust"), &course);
    let manifest = course.path().join("graders/example.toml");
    (course, manifest)
}

#[test]
fn the_templates_model_earns_all_and_its_starter_nothing() {
    let (course, manifest) = template();
    let score = |work| {
        check(&manifest, course.path().join("fixtures/example").join(work), &[])["score"].clone()
    };
    assert_eq!([score("model"), score("starter/rust")], [20.0, 0.0]);
}

#[test]
fn an_edit_to_the_course_is_compiled_and_its_errors_are_shown() {
    let (course, manifest) = template();
    let (faulty, model) =
        (course.path().join("faulty/example.rs"), course.path().join("fixtures/example/model"));
    write(&faulty, read(&faulty).replace("\"unsorted\"", "\"renamed\""));
    assert_eq!(
        task(&check(&manifest, &model, &["median"]), "median")["faults"]["renamed"],
        "caught"
    );
    write(&faulty, read(&faulty).replace("f64::floor", "f64::flour"));
    let said = expect(2, faultmark().arg("check").args([manifest, model]));
    assert!(said.contains("`flour`") && said.contains("faulty/example.rs:20"), "{said}");
}

const FUNCTIONS: &str = r#"
    use std::collections::HashMap;
    pub fn sort(items: &mut [i32]) { items.sort() }
    pub fn parse(text: &str) -> Result<u8, String> { text.parse().map_err(|_| "not a number".into()) }
    pub fn tally(words: &[&str]) -> HashMap<String, usize> {
        words.iter().map(|word| (word.to_string(), words.iter().filter(|it| *it == word).count())).collect()
    }
    pub fn toss(sides: usize) -> &'static str { ["heads", "tails"][rand::random_range(0..sides)] }
"#;

const COURSE: &str = r#"
    #[path = "../reference/mod.rs"] mod reference;
    use faultmark_kit::{case, checks::Group, course::Course, task, values};
    use std::collections::HashMap;
    pub fn course() -> Course {
        let tasks = vec![
            task! {
                fn sort(items: &mut [i32]) = reference::sort;
                fault "idle", "" {}
            },
            task! {
                fn parse(text: &str) -> Result<u8, String> = reference::parse;
                alternative "trims", "spaces are an error" { parse(text.trim()) }
                fault "zero", "" { parse(text).or(Ok(0)) }
                fault "panics", "" { Ok(parse(text).unwrap()) }
            },
            task! {
                fn tally(words: &[&str]) -> HashMap<String, usize> = reference::tally;
                fault "skips", "" { tally(&words[1..]) }
            },
            task! {
                fn toss(sides: usize) -> &'static str = reference::toss;
                fault "loaded", "" { toss(sides.min(1)) }
                fault "lenient", "" { toss(sides.max(1)) }
                fault "hangs", "" { if sides == 0 { loop {} } toss(sides) }
            },
        ];
        let checks = vec![
            Group { task: "sort", name: "all", run: |it| it.expect([(values![[2, 1]], ().into())]) },
            Group { task: "parse", name: "all", run: |it| it.expect([(values!["7"], 7.into())]) },
            Group { task: "tally", name: "all", run: |it| it.expect([case!(reference::tally(&["a", "b", "a"]))]) },
            Group { task: "toss", name: "all", run: |it| it.expect([case!(reference::toss(1))]) },
        ];
        Course { tasks, checks }
    }
"#;

const TESTS: &str = r#"
    #[test] fn sort_works() { let mut items = vec![2, 1]; sort(&mut items); assert_eq!(items, [1, 2]); }
    #[test] fn parse_works() { assert_eq!(parse(" 7"), Ok(7)); assert_eq!(parse("x"), Err("not a number".into())); }
    #[test] fn tally_works() { assert_eq!(tally(&["a", "b", "a"])["a"], 2); }
    #[test] fn toss_varies() { assert!((0..99).any(|_| toss(2) == "tails")); }
    #[test] #[should_panic(expected = "empty range")] fn toss_needs_a_side() { toss(0); }
"#;

#[test]
fn plain_typed_signatures_cross_in_both_directions() {
    let ids = ["sort", "parse", "tally", "toss"];
    let tasks = ids.map(|id| {
        format!("[[task]]\nid = '{id}'\npoints = {{ implementation = 1, test = 1 }}\nrust = {{ file = 'src/lib.rs', test = '{id}_*' }}\n")
    });
    let manifest = format!(
        "format = 1\nname = 'zoo'\ncatalogue = 'rust'\nlimits.call_seconds = 0.1\n{}",
        tasks.concat()
    );
    let course = folder(&[
        ("graders/zoo.toml", &*manifest),
        ("graders/zoo.rs", COURSE),
        ("reference/mod.rs", FUNCTIONS),
    ]);
    let generic = FUNCTIONS
        .replace("parse(text: &str)", "parse<T>(text: T)")
        .replace("{ text.parse()", "where T: AsRef<str> { text.as_ref().parse()");
    let result = check(
        course.path().join("graders/zoo.toml"),
        folder(&[("src/lib.rs", generic + TESTS)]),
        &[],
    );
    assert_eq!(result["score"], 8.0, "{result:#}");
    assert_eq!(task(&result, "parse")["tests"][0]["assumes"][0]["id"], "trims");
    assert_eq!(
        task(&result, "toss")["faults"],
        json!({"loaded": "caught", "lenient": "caught", "hangs": "caught"})
    );
}
