//! What a class did with one task, and what that says about the task.

use super::class::Student;
use super::clip;
use crate::manifest::Role;
use crate::result::{FaultStatus, Implementation, TaskResult, Validity};
use faultmark_kit::protocol::Entry;
use indexmap::IndexMap;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// With fewer tests than this, "nobody" and "everybody" say nothing about a fault.
const FEWEST_TESTS: usize = 3;
/// What this many students did recurs.
const FEWEST_STUDENTS: usize = 2;
const MOST_PATTERNS: usize = 10;
const MOST_EXAMPLES: usize = 3;
const LONGEST_QUOTE: usize = 300;

#[derive(Default)]
pub struct TaskTally {
    /// The latest place among any student's tasks, as most students lack the optional ones.
    pub place: usize,
    counts: Counts,
    faults: IndexMap<String, Fault>,
    /// By id and description, the alternatives that tests fail, and those that they fail without.
    rejected: Patterns,
    assumed: Patterns,
    /// By call and what correct code does with it, where invalid tests fail.
    expectations: Patterns,
}

#[derive(Default, Serialize)]
struct Counts {
    role: Role,
    max: f64,
    students: usize,
    /// How many scores are final, and their sum in hundredths, which no order of adding changes.
    marked: usize,
    hundredths: u64,
    unmarked: usize,
    has_checks: bool,
    correct: usize,
    has_test: bool,
    valid: usize,
}

#[derive(Default, Serialize)]
struct Fault {
    id: String,
    hint: String,
    held_back: bool,
    ran: usize,
    triggered: usize,
    exposed: usize,
}

/// One student's part in a task: the score, the unmarked points, whether an error left them so,
/// and a letter for each of the task's faults. Letters for faults first seen later are left off.
#[derive(Serialize)]
pub struct Cell(f64, f64, bool, String);

/// By a pair of texts, the students who did the same thing, each with their line of code if it has one.
#[derive(Default)]
struct Patterns(BTreeMap<(String, String), BTreeMap<Student, String>>);

impl TaskTally {
    pub fn add(&mut self, place: usize, student: &Student, task: &TaskResult) -> Cell {
        self.place = self.place.max(place);
        self.counts.add(task);
        for test in &task.tests {
            self.rejected.add_alternatives(student, &test.rejects);
            self.assumed.add_alternatives(student, &test.assumes);
            if let (Validity::Invalid, Some(failure)) = (test.validity, &test.failure)
                && let (Some(call), Some(got)) = (&failure.call, &failure.got)
            {
                let code = failure.code.as_deref().unwrap_or_default();
                self.expectations.add(student, call, got, code);
            }
        }
        Cell(task.score, task.unmarked, task.has_error(), self.add_faults(task))
    }

    fn add_faults(&mut self, task: &TaskResult) -> String {
        for (id, status) in &task.faults {
            let new = || Fault { id: id.clone(), ..Fault::default() };
            let fault = self.faults.entry(id.clone()).or_insert_with(new);
            fault.ran += usize::from(*status != FaultStatus::NotRun);
            fault.exposed += usize::from(status.is_exposed());
            if let Some(detail) = task.fault_details.get(id) {
                fault.hint.clone_from(&detail.hint);
                fault.held_back = detail.held_back;
                fault.triggered += usize::from(detail.triggered);
            }
        }
        let letter = |id| match task.faults.get(id) {
            Some(FaultStatus::Caught) => 'c',
            Some(FaultStatus::Crashed) => 'x',
            Some(FaultStatus::Missed) => 'm',
            Some(FaultStatus::NotRun) | None => 'n',
        };
        self.faults.keys().map(letter).collect::<String>().trim_end_matches('n').into()
    }

    pub fn show(self, id: &str) -> Value {
        let faults: Vec<_> = self.faults.values().collect();
        let tried = || faults.iter().filter(|fault| fault.ran >= FEWEST_TESTS);
        let by_nobody: Vec<_> = tried().filter(|fault| fault.exposed == 0).collect();
        let by_everybody: Vec<_> = tried().filter(|fault| fault.exposed == fault.ran).collect();
        context! {
            id,
            counts => Serde(&self.counts),
            faults => Serde(&faults),
            by_nobody => Serde(&by_nobody),
            by_everybody => Serde(&by_everybody),
            rejected => self.rejected.recurring(),
            assumed => self.assumed.recurring(),
            expectations => self.expectations.recurring(),
        }
    }
}

impl Counts {
    fn add(&mut self, task: &TaskResult) {
        self.role = task.role;
        self.max = self.max.max(task.max);
        self.unmarked += usize::from(task.unmarked > 0.0);
        if task.has_error() {
            return;
        }
        self.students += 1;
        if task.unmarked == 0.0 {
            self.marked += 1;
            self.hundredths += (task.score * 100.0).round() as u64;
        }
        self.has_checks |= !task.checks.is_empty();
        self.correct += usize::from(task.implementation == Implementation::Correct);
        self.has_test |= task.test_points.is_some();
        self.valid += usize::from(task.test == Validity::Valid);
    }
}

impl Patterns {
    fn add(&mut self, student: &Student, subject: &str, detail: &str, code: &str) {
        let key = (clip(subject, LONGEST_QUOTE), clip(detail, LONGEST_QUOTE));
        let students = self.0.entry(key).or_default();
        students.entry(student.clone()).or_insert_with(|| clip(code, LONGEST_QUOTE));
    }

    fn add_alternatives(&mut self, student: &Student, alternatives: &[Entry]) {
        for alternative in alternatives {
            self.add(student, &alternative.id, &alternative.text, "");
        }
    }

    /// The most common first.
    fn recurring(&self) -> Vec<Value> {
        let mut found: Vec<_> = self.0.iter().collect();
        found.retain(|(_, students)| students.len() >= FEWEST_STUDENTS);
        found.sort_by_key(|(_, students)| Reverse(students.len()));
        let shown = found.into_iter().take(MOST_PATTERNS).map(|((subject, detail), students)| {
            let examples = || students.iter().take(MOST_EXAMPLES);
            let lines: BTreeSet<_> = examples().map(|(_, code)| code).collect();
            context! {
                subject => subject.as_str(),
                detail => detail.as_str(),
                count => students.len(),
                students => Serde(examples().map(|(student, _)| student).collect::<Vec<_>>()),
                lines => Serde(&lines),
            }
        });
        shown.collect()
    }
}
