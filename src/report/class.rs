//! The staff's page about a whole class.

use super::queue::Queue;
use super::scores::Distribution;
use super::tasks::{Cell, TaskTally};
use super::{PAGES, clip, lazily};
use crate::result::StudentResult;
use anyhow::Result;
use indexmap::IndexMap;
use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::sync::Arc;

const LONGEST_ERROR: usize = 1000;

/// Takes results one at a time, in any order, and keeps only what the page shows.
#[derive(Default)]
pub struct ClassReport {
    assignment: String,
    term: String,
    max: f64,
    notices: Vec<String>,
    rows: Vec<Row>,
    tasks: IndexMap<String, TaskTally>,
    queue: Queue,
    /// By message, whose grading it stopped.
    errors: BTreeMap<String, BTreeSet<Student>>,
}

/// Ordered as a roster is.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Student {
    /// What the page's filter searches.
    key: String,
    id: String,
    name: String,
}

#[derive(Serialize)]
struct Row {
    student: Student,
    labels: Vec<String>,
    score: f64,
    unmarked: f64,
    error: bool,
    /// Whether the score says anything yet about the work.
    scored: bool,
    /// By the task's place in `ClassReport::tasks`.
    cells: Vec<Option<Cell>>,
}

impl ClassReport {
    /// `labels` are short words for the roster, such as "late".
    pub fn add(&mut self, result: &StudentResult, labels: &[String]) -> Result<()> {
        self.assignment.clone_from(&result.assignment);
        self.term.clone_from(&result.term);
        self.max = self.max.max(result.max);
        let name = result.name_or_id();
        let student = Arc::new(Student {
            key: format!("{name} {} {}", result.student, labels.join(" ")).to_lowercase(),
            id: result.student.clone(),
            name: name.into(),
        });
        let mut cells = Vec::new();
        for (place, task) in result.tasks.iter().enumerate() {
            let entry = self.tasks.entry(task.id.clone());
            cells.resize_with(cells.len().max(entry.index() + 1), || None);
            let column = entry.index();
            cells[column] = Some(entry.or_default().add(place, &student, task));
            self.queue.add(place, &student, task)?;
            if task.has_error() {
                let causes: Vec<_> = task.problems.iter().map(|found| &*found.message).collect();
                let message = clip(&causes.join("\n"), LONGEST_ERROR);
                self.errors.entry(message).or_default().insert(Student::clone(&student));
            }
        }
        self.rows.push(Row {
            student: Student::clone(&student),
            labels: labels.into(),
            score: result.score,
            unmarked: result.unmarked,
            error: result.has_error(),
            scored: !result.has_error() && (result.score > 0.0 || result.unmarked < result.max),
            cells,
        });
        Ok(())
    }

    /// A line for the top of the page.
    pub fn notice(&mut self, text: String) {
        self.notices.push(text);
    }

    pub fn write(mut self, out: impl Write) -> Result<()> {
        self.rows.sort_by(|one, other| one.student.cmp(&other.student));
        let mut tasks: Vec<_> = self.tasks.into_iter().enumerate().collect();
        tasks.sort_by_key(|(_, (id, tally))| (tally.place, id.clone()));
        for row in &mut self.rows {
            let in_order = tasks.iter().map(|(column, _)| row.cells.get_mut(*column)?.take());
            row.cells = in_order.collect();
        }
        let tasks: Vec<_> = tasks.into_iter().map(|(_, (id, tally))| tally.show(&id)).collect();
        let scored = self.rows.iter().filter(|row| row.scored);
        let scores = Distribution::of(scored.map(|row| (row.score, row.unmarked)), self.max);
        let count = |wanted: fn(&Row) -> bool| self.rows.iter().filter(|row| wanted(row)).count();
        let students = context! {
            all => self.rows.len(),
            unfinished => count(|row| row.unmarked > 0.0),
            with_errors => count(|row| row.error),
            unscored => count(|row| !row.scored),
        };
        let page = context! {
            assignment => self.assignment,
            term => self.term,
            max => self.max,
            notices => self.notices,
            students,
            scores => Serde(&scores),
            tasks,
            questions => self.queue.show(),
            errors => lazily(self.errors.into_iter().collect()),
            rows => lazily(self.rows),
        };
        PAGES.get_template("class.html")?.render_captured_to(page, out)?;
        Ok(())
    }
}
