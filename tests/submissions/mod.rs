//! Small hw5 submissions that differ from a perfect one in a single place.

use crate::common::{read, repo, write};
use std::path::Path;

/// The model's `isYahtzee` and `dieToKeep` with their tests.
pub fn two_tasks() -> String {
    let model = read(repo("fixtures/hw5/model/hw5-solo.py"));
    let place = |text| model.find(text).unwrap();
    let imports = "import inspect, os, random, sys, threading, time";
    format!("{imports}\n\n{}", &model[place("def isLegalHand")..place("MALFORMED_COUNTS")])
}

/// `source` with `lines` at the start of one function.
pub fn starting_with(source: &str, function: &str, lines: &str) -> String {
    let start = source.find(&format!("def {function}(")).unwrap();
    let body = start + source[start..].find('\n').unwrap() + 1;
    let lines: String = lines.lines().map(|line| format!("    {line}\n")).collect();
    format!("{}{lines}{}", &source[..body], &source[body..])
}

pub fn hand_in(class: impl AsRef<Path>, student: &str, solo: &str) {
    write(class.as_ref().join(student).join("hw5-solo.py"), solo);
}
