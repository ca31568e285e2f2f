//! Made-up hw5 work in Python: the by-the-book file, with something before or after it.
#![allow(dead_code, reason = "each test binary uses only some of these")]

use crate::common;
use serde_json::Value;

pub const SOLO: &str = "hw5-solo.py";
pub const COLLAB: &str = "hw5-collab.py";

pub fn by_the_book(file: &str) -> String {
    common::read(common::repo("fixtures/hw5/class/by-the-book").join(file))
}

/// The result of one task, under short limits.
#[track_caller]
pub fn marked<B: AsRef<[u8]>>(task: &str, files: &[(&str, B)]) -> Value {
    let (_course, manifest) = common::impatient_hw5();
    let work = common::folder(files);
    common::task(&common::check(manifest, work.path(), &[task]), task).clone()
}

#[track_caller]
pub fn around(task: &str, before: &str, after: &str) -> Value {
    let file = if task == "makeKLetterWordListFile" { COLLAB } else { SOLO };
    marked(task, &[(file, format!("{before}\n{}\n{after}\n", by_the_book(file)))])
}

/// A later definition takes the place of the by-the-book one. `sound` is the test that it replaces.
#[track_caller]
pub fn with(task: &str, after: &str) -> Value {
    let test = format!("test{}{}", task[..1].to_uppercase(), &task[1..]);
    around(task, "", &format!("sound = {test}\n{after}"))
}

#[track_caller]
pub fn assert_full_marks(task: &Value) {
    assert_eq!(task["score"], task["max"], "{task:#}");
    assert_eq!(task["own_code"], "passes", "{task:#}");
}

#[track_caller]
pub fn assert_mentions(text: &Value, words: &str) {
    assert!(text.to_string().contains(words), "no {words:?} in {text:#}");
}
