//! One student's verdicts and marks: the shape of result.json. docs/results.md describes it.

use crate::manifest::Role;
use faultmark_kit::protocol::{Entry, Failure};
use indexmap::IndexMap;
use regex::regex;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StudentResult {
    pub format: u32,
    pub student: String,
    #[serde(default)]
    pub name: String,
    pub assignment: String,
    pub term: String,
    /// Absent from what a student sees.
    pub seed: Option<u64>,
    pub score: f64,
    /// Without bonus tasks.
    pub max: f64,
    /// Points that wait for a person, or that an error kept from being marked.
    pub unmarked: f64,
    pub tasks: Vec<TaskResult>,
    /// Files that were handed in and not read.
    #[serde(default)]
    pub skipped: Vec<faultmark_lms::Skipped>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskResult {
    pub id: String,
    pub role: Role,
    pub score: f64,
    pub max: f64,
    pub unmarked: f64,
    pub implementation: Implementation,
    pub test: Validity,
    pub own_code: OwnCode,
    pub faults: IndexMap<String, FaultStatus>,
    /// What was marked automatically. A part that the task does not have is `None`.
    pub implementation_points: Option<Points>,
    pub test_points: Option<Points>,
    /// Why a part could not be run at all: a missing file, a syntax error, a failure of the harness.
    pub problems: Vec<Failure>,
    pub checks: Vec<CheckResult>,
    pub tests: Vec<TestResult>,
    pub own_code_failure: Option<Failure>,
    pub fault_details: IndexMap<String, FaultDetail>,
    pub held_back: HeldBack,
    pub reviews: Vec<Review>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Implementation {
    Correct,
    Wrong,
    #[default]
    Missing,
    NeedsReview,
    Error,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Validity {
    Valid,
    Invalid,
    Unreliable,
    #[default]
    Missing,
    NeedsReview,
    Error,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OwnCode {
    Passes,
    Fails,
    #[default]
    NotRun,
}

/// Ordered from least to most credit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaultStatus {
    NotRun,
    Missed,
    Crashed,
    Caught,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Points {
    pub score: f64,
    pub max: f64,
}

/// One group of the staff's checks. It passed if it has no failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    pub name: String,
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestResult {
    pub name: String,
    pub validity: Validity,
    /// Whether it ended before any call to the code under test.
    pub makes_no_call: bool,
    /// On correct code.
    pub runs: u32,
    pub failed_runs: u32,
    /// The first of those failures. A valid test with one is flaky.
    pub failure: Option<Failure>,
    /// The start and end of what that run printed.
    pub output: String,
    /// The alternatives without which it fails.
    pub assumes: Vec<Entry>,
    /// The alternatives that it fails, though they are correct.
    pub rejects: Vec<Entry>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FaultDetail {
    pub hint: String,
    /// Whether students must not learn of it.
    pub held_back: bool,
    /// Whether any call of the test made the fault show.
    pub triggered: bool,
    /// The first such call, with what it did.
    pub call: Option<String>,
    /// The tests that caught it or crashed on it.
    pub by: Vec<String>,
    /// Whether each of those missed it under some seed.
    pub by_chance: bool,
}

/// The faults that students know only by number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HeldBack {
    pub count: usize,
    /// `None` where they were not run.
    pub caught: Option<usize>,
}

/// Something that only a person can mark.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    /// Unique within its task.
    pub id: String,
    /// The most that it adds to the task's automatic points.
    pub max: f64,
    /// The question, or why a person is needed.
    pub prompt: String,
    /// The student's text or output.
    pub answer: String,
    /// Files of the submission to look at.
    pub files: Vec<String>,
    /// For the staff alone.
    pub rubric: String,
    pub model_answer: String,
    /// From marks.csv.
    pub points: Option<f64>,
    pub comment: String,
    /// Whether the work has changed since it was marked.
    pub stale: bool,
}

impl FaultStatus {
    pub fn is_exposed(self) -> bool {
        self >= FaultStatus::Crashed
    }
}

impl StudentResult {
    pub fn name_or_id(&self) -> &str {
        if self.name.is_empty() { &self.student } else { &self.name }
    }

    /// Whether a failure of the harness left anything ungraded.
    pub fn has_error(&self) -> bool {
        self.tasks.iter().any(TaskResult::has_error)
    }

    /// The Python modules that an import did not find. Any note, failure or transcript may tell of one.
    pub fn missing_modules(&self) -> BTreeSet<String> {
        let told = regex!(r"(?-u)No module named '([\w.]+)'|needs the module ([\w.]+), which");
        let text = serde_json::to_string(&self.tasks).unwrap_or_default();
        told.captures_iter(&text).map(|found| found.extract::<1>().1[0].into()).collect()
    }

    /// What the student may see.
    pub fn for_student(&self) -> StudentResult {
        StudentResult {
            seed: None,
            tasks: self.tasks.iter().map(TaskResult::for_student).collect(),
            ..self.clone()
        }
    }
}

impl TaskResult {
    pub fn has_error(&self) -> bool {
        self.implementation == Implementation::Error || self.test == Validity::Error
    }

    /// Adds the notes that it does not have yet.
    pub fn note(&mut self, notes: Vec<String>) {
        for note in notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    pub fn for_student(&self) -> TaskResult {
        let mut shown = self.clone();
        shown.fault_details.retain(|_, detail| !detail.held_back);
        shown.faults.retain(|id, _| shown.fault_details.contains_key(id));
        for review in &mut shown.reviews {
            review.rubric.clear();
            review.model_answer.clear();
        }
        shown
    }
}

/// A verdict as result.json spells it.
pub fn label(verdict: impl Serialize) -> String {
    serde_json::to_value(verdict)
        .ok()
        .and_then(|word| word.as_str().map(String::from))
        .unwrap_or_default()
}
