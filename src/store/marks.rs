//! marks.csv: a row for each thing that a person must mark. The TA's cells are never changed.

use super::{Record, Store, read};
use crate::result::Review;
use crate::{files, marks};
use anyhow::{Context, Result, bail, ensure};
use faultmark_lms::table::{self, Row, Table};
use indexmap::IndexMap;
use std::collections::HashMap;
use std::path::PathBuf;

pub const FILE: &str = "marks.csv";
const HEADER: [&str; 11] = [
    "student", "name", "task", "item", "max", "points", "comment", "flag", "question", "answer",
    "key",
];
const REQUIRED: [&str; 6] = ["student", "task", "points", "comment", "flag", "key"];
const CHANGED: &str = "CHANGED since it was marked: check the points, then clear this cell";
const WITHDRAWN: &str = "no longer asked for, and not counted";
/// In characters. The report has the whole text.
const EXCERPT: usize = 300;

/// The file as the TA last saved it.
pub struct Sheet {
    path: PathBuf,
    digest: Option<blake3::Hash>,
    table: Table,
    columns: HashMap<&'static str, usize>,
    /// By the first half of the key.
    marks: HashMap<String, Mark>,
}

/// A row in which the TA has written something.
struct Mark {
    row: usize,
    student: String,
    task: String,
    points: Option<f64>,
    comment: String,
    key: String,
    flagged: bool,
}

/// The cells that Faultmark writes for each review, by the first half of its key.
#[derive(Default)]
pub struct Questions(IndexMap<String, [String; 8]>);

const OURS: [&str; 8] = ["key", "student", "name", "task", "item", "max", "question", "answer"];

/// Names a review, and then the work that it is of. A spreadsheet may rewrite an id such as `007`,
/// and leaves this alone.
fn key(record: &Record, task: &str, review: &Review) -> String {
    let subject = files::digest([(&record.result.student, task), (&review.id, "")]).to_hex();
    let work = files::digest([(&record.intake.files, review.max.to_string())]).to_hex();
    format!("k{}-{}", &subject[..16], &work[..8])
}

fn subject(key: &str) -> String {
    key.split('-').next().unwrap_or(key).to_lowercase()
}

fn excerpt(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let mut letters =
        words.filter(|word| !word.is_empty()).flat_map(|word| word.chars().chain([' ']));
    let start: String = letters.by_ref().take(EXCERPT).collect();
    format!("{}{}", start.trim_end(), if letters.next().is_some() { "…" } else { "" })
}

fn refuse(faults: Vec<String>) -> Result<()> {
    ensure!(faults.is_empty(), "{}\nCorrect it and run the same command again.", faults.join("\n"));
    Ok(())
}

impl Sheet {
    pub fn read(store: &Store) -> Result<Sheet> {
        let path = store.root.join(FILE);
        let bytes = read(&path, table::read)?;
        let digest = bytes.as_deref().map(blake3::hash);
        let bytes = bytes.unwrap_or_else(|| (HEADER.join(",") + "\n").into());
        let cannot = format!("cannot use {}", path.display());
        let table = Table::parse(&bytes, &[&REQUIRED]).context(cannot.clone())?;
        let columns = HEADER.iter().filter_map(|name| Some((*name, table.header.column(name)?)));
        let mut sheet =
            Sheet { path, digest, columns: columns.collect(), table, marks: HashMap::new() };
        let (mut marks, mut faults) = (HashMap::new(), Vec::new());
        for row in sheet.table.rows().filter(|row| sheet.is_marked(row)) {
            if let Err(fault) = sheet.add(&row, &mut marks) {
                faults.push(format!("row {}: {fault}", row.number));
            }
        }
        refuse(faults).context(cannot)?;
        sheet.marks = marks;
        Ok(sheet)
    }

    fn cell<'a>(&self, row: &'a Row, heading: &str) -> &'a str {
        self.columns.get(heading).map_or("", |column| row.cell(*column))
    }

    /// Places cells by their headings, passing over the columns that the TA has deleted.
    fn place<'a>(
        &self,
        cells: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Vec<(usize, &'a str)> {
        cells
            .into_iter()
            .filter_map(|(name, text)| Some((*self.columns.get(name)?, text)))
            .collect()
    }

    fn is_marked(&self, row: &Row) -> bool {
        !self.cell(row, "points").is_empty() || !self.cell(row, "comment").is_empty()
    }

    fn add(&self, row: &Row, marks: &mut HashMap<String, Mark>) -> Result<()> {
        let cell = |heading| self.cell(row, heading);
        let points = match cell("points") {
            "" => None,
            text => {
                Some(table::number(text).filter(|points| *points >= 0.0).with_context(|| {
                    format!(
                        "the points are {text:?}; write a number from 0 up, or leave the cell empty"
                    )
                })?)
            }
        };
        ensure!(!cell("key").is_empty(), "it has no key; mark only the rows that `grade` wrote");
        let mark = Mark {
            row: row.number,
            student: cell("student").into(),
            task: cell("task").into(),
            points,
            comment: cell("comment").replace("\r\n", "\n"),
            key: cell("key").to_lowercase(),
            flagged: cell("flag").to_uppercase().starts_with("CHANGED"),
        };
        if let Some(other) = marks.get(&subject(&mark.key)).filter(|other| !other.agrees(&mark)) {
            bail!("row {} marks the same thing otherwise; keep one of them", other.row);
        }
        marks.insert(subject(&mark.key), mark);
        Ok(())
    }

    /// Puts the marks into a result, and totals it again.
    pub fn fold(&self, record: &mut Record) {
        let mut tasks = std::mem::take(&mut record.result.tasks);
        for task in &mut tasks {
            for review in &mut task.reviews {
                let key = key(record, &task.id, review);
                let mark = self.marks.get(&subject(&key));
                let current = mark.filter(|mark| mark.counts(&key));
                review.points = current.and_then(|mark| mark.points);
                review.comment = current.map(|mark| mark.comment.clone()).unwrap_or_default();
                review.stale = mark.is_some() && current.is_none();
            }
        }
        record.result.tasks = tasks;
        marks::total(&mut record.result);
    }

    /// Lists what there is to mark, and refuses marks that cannot be right.
    pub fn check(&self, store: &Store, students: &[String]) -> Result<Questions> {
        let (mut questions, mut faults) = (Questions::default(), Vec::new());
        for record in store.records(students) {
            let record = record?;
            let (student, name) = (&record.result.student, &record.result.name);
            let tasks = record.result.tasks.iter();
            for (task, review) in
                tasks.flat_map(|task| task.reviews.iter().map(move |it| (&task.id, it)))
            {
                let (key, item, max) = (key(&record, task, review), &review.id, review.max);
                if let Some(mark) = self.marks.get(&subject(&key)) {
                    // A spreadsheet may garble these cells, but not into another row's.
                    let is_misplaced = (mark.student != *student
                        && students.binary_search(&mark.student).is_ok())
                        || (mark.task != *task
                            && record.result.tasks.iter().any(|other| other.id == mark.task));
                    let fault = match mark.points {
                        _ if is_misplaced => Some(format!(
                            "its key is that of {student}'s {task}; sort and copy only whole rows"
                        )),
                        Some(points) if points > max && mark.counts(&key) => Some(format!(
                            "{points} is above the maximum of {max} for {student}'s {task} ({item})"
                        )),
                        _ => None,
                    };
                    faults.extend(fault.map(|fault| format!("row {}: {fault}", mark.row)));
                }
                let answer = match &review.files[..] {
                    [] => excerpt(&review.answer),
                    files => excerpt(&format!("See {}. {}", files.join(", "), review.answer)),
                };
                let (max, question) = (max.to_string(), excerpt(&review.prompt));
                let cells = [
                    key,
                    student.clone(),
                    name.clone(),
                    task.clone(),
                    item.clone(),
                    max,
                    question,
                    answer,
                ];
                questions.0.insert(subject(&cells[0]), cells);
            }
        }
        refuse(faults).with_context(|| format!("cannot use {}", self.path.display()))?;
        Ok(questions)
    }

    /// Brings the rows up to date, flags the marks that no longer count, and adds the new rows.
    pub fn write(&self, store: &Store, questions: Questions) -> Result<()> {
        let mut listed = vec![false; questions.0.len()];
        self.edit(store, |editor| {
            for row in self.table.rows() {
                let (key, flag) = (self.cell(&row, "key"), self.cell(&row, "flag"));
                let Some((index, subject, cells)) = questions.0.get_full(&subject(key)) else {
                    if self.is_spare(&row) {
                        editor.remove(&row)?;
                    } else if flag.is_empty() && !key.is_empty() {
                        editor.set(&row, &self.place([("flag", WITHDRAWN)]))?;
                    }
                    continue;
                };
                listed[index] = true;
                let mut changes = Vec::new();
                if !key.eq_ignore_ascii_case(&cells[0]) {
                    changes.extend(ours(cells));
                }
                if self.marks.get(subject).is_some_and(|mark| !mark.counts(&cells[0])) {
                    changes.push(("flag", CHANGED));
                } else if [CHANGED, WITHDRAWN].contains(&flag) {
                    changes.push(("flag", ""));
                }
                editor.set(&row, &self.place(changes))?;
            }
            for (cells, _) in questions.0.values().zip(listed).filter(|(_, listed)| !listed) {
                editor.append(&self.place(ours(cells)))?;
            }
            Ok(())
        })
    }

    /// Whether the row is one of ours, and holds nothing of the TA's.
    fn is_spare(&self, row: &Row) -> bool {
        let is_ours = |column| self.columns.values().any(|ours| *ours == column);
        let mut cells = row.cells.iter().enumerate();
        !self.cell(row, "key").is_empty()
            && !self.is_marked(row)
            && cells.all(|(column, cell)| cell.is_empty() || is_ours(column))
    }

    fn edit(
        &self,
        store: &Store,
        change: impl FnOnce(&mut table::Editor<&mut dyn std::io::Write>) -> Result<()>,
    ) -> Result<()> {
        store.stream(FILE, |out| {
            let mut editor = self.table.edit(out)?;
            change(&mut editor)?;
            editor.finish()?;
            let now = read(&self.path, table::read)?.as_deref().map(blake3::hash);
            ensure!(now == self.digest, "it was saved while it was being read");
            Ok(())
        })
    }
}

fn ours(cells: &[String; 8]) -> impl Iterator<Item = (&str, &str)> {
    OURS.into_iter().zip(cells.iter().map(String::as_str))
}

impl Mark {
    fn counts(&self, key: &str) -> bool {
        self.key == key && !self.flagged
    }

    fn agrees(&self, other: &Mark) -> bool {
        (self.points, &self.comment) == (other.points, &other.comment)
    }
}

impl Store {
    /// Copies in the marks that were made in another folder.
    pub fn adopt_marks(&self, from: &Store) -> Result<()> {
        let theirs = Sheet::read(from)?;
        if theirs.marks.is_empty() {
            return Ok(());
        }
        let sheet = Sheet::read(self)?;
        let conflicts = theirs.marks.iter().filter_map(|(subject, mark)| {
            let other = sheet.marks.get(subject).filter(|other| !other.agrees(mark))?;
            let (there, here) = (theirs.path.display(), sheet.path.display());
            Some(format!("row {} of {there} and row {} of {here} disagree", mark.row, other.row))
        });
        refuse(conflicts.collect())?;
        let is_new = |of: &Sheet, row: &Row| {
            let subject = subject(of.cell(row, "key"));
            theirs.marks.contains_key(&subject) && !sheet.marks.contains_key(&subject)
        };
        sheet.edit(self, |editor| {
            for row in sheet.table.rows().filter(|row| is_new(&sheet, row) && sheet.is_spare(row)) {
                editor.remove(&row)?;
            }
            for row in theirs.table.rows().filter(|row| is_new(&theirs, row)) {
                editor.append(&sheet.place(HEADER.map(|name| (name, theirs.cell(&row, name)))))?;
            }
            Ok(())
        })
    }
}
