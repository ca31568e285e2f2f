//! marks.csv: a row for each thing that a person must mark. The TA's cells are never changed.

use super::question::{Question, key, subject};
use super::{Record, Store, read};
use crate::marks;
use crate::result::Review;
use anyhow::{Context, Result, bail, ensure};
use faultmark_lms::table::{self, Row, Table};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

pub const FILE: &str = "marks.csv";
const HEADER: [&str; 11] = [
    "student", "name", "task", "item", "max", "points", "comment", "flag", "question", "answer",
    "key",
];
const REQUIRED: [&str; 6] = ["student", "task", "points", "comment", "flag", "key"];
const CHANGED: &str = "CHANGED since it was marked: check the points, then clear this cell";
const WITHDRAWN: &str = "no longer asked for, and not counted";

/// The file as the TA last saved it.
pub struct Sheet {
    path: PathBuf,
    /// Of the file as it was read, if there was one.
    pub digest: Option<blake3::Hash>,
    table: Table,
    columns: HashMap<&'static str, usize>,
    /// By subject.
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

/// By subject, each review's key and its student's place in the class.
type Asked = HashMap<String, (String, usize)>;

fn refuse(faults: Vec<String>) -> Result<()> {
    ensure!(faults.is_empty(), "{}\nCorrect it and run the same command again.", faults.join("\n"));
    Ok(())
}

/// `None` if there is no such file.
pub fn digest(path: &Path) -> Result<Option<blake3::Hash>> {
    read(path, |path| Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize()))
}

impl Sheet {
    pub fn read(store: &Store) -> Result<Sheet> {
        Sheet::open(store.root.join(FILE))
    }

    /// A file that is missing or empty is begun afresh.
    pub fn open(path: PathBuf) -> Result<Sheet> {
        let bytes = read(&path, table::read)?;
        let digest = bytes.as_deref().map(blake3::hash);
        let is_blank = |bytes: &Vec<u8>| {
            bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii().is_empty()
        };
        let bytes = bytes.filter(|bytes| !is_blank(bytes));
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
    fn place<T>(&self, cells: impl IntoIterator<Item = (&'static str, T)>) -> Vec<(usize, T)> {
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

    /// Names the rows whose points or comment `later` has nothing in place of.
    pub fn lacking_in(&self, later: &Sheet) -> Vec<String> {
        let is_lost = |(subject, mark): &(&String, &Mark)| {
            later.marks.get(*subject).is_none_or(|now| {
                mark.points.is_some() && now.points.is_none()
                    || !mark.comment.is_empty() && now.comment.is_empty()
            })
        };
        let mut lost: Vec<_> = self.marks.iter().filter(is_lost).map(|(_, mark)| mark).collect();
        lost.sort_by_key(|mark| mark.row);
        lost.iter()
            .map(|mark| format!("{}: {} (row {})", mark.student, mark.task, mark.row))
            .collect()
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
    fn check(&self, store: &Store, students: &[String]) -> Result<Asked> {
        let (mut asked, mut faults) = (Asked::new(), Vec::new());
        for (place, record) in store.records(students).enumerate() {
            let record = record?;
            let (student, tasks) = (&record.result.student, &record.result.tasks);
            for Question { key, task, review: Review { id, max, .. }, .. } in Question::all(&record)
            {
                if let Some(mark) = self.marks.get(&subject(&key)) {
                    // A spreadsheet may garble these cells, but not into another row's.
                    let is_misplaced = (mark.student != *student
                        && students.binary_search(&mark.student).is_ok())
                        || (mark.task != task && tasks.iter().any(|other| other.id == mark.task));
                    let fault = match mark.points {
                        _ if is_misplaced => Some(format!(
                            "its key is that of {student}'s {task}; sort and copy only whole rows"
                        )),
                        Some(points) if points > *max && mark.counts(&key) => Some(format!(
                            "{points} is above the maximum of {max} for {student}'s {task} ({id})"
                        )),
                        _ => None,
                    };
                    faults.extend(fault.map(|fault| format!("row {}: {fault}", mark.row)));
                }
                asked.insert(subject(&key), (key, place));
            }
        }
        refuse(faults).with_context(|| format!("cannot use {}", self.path.display()))?;
        Ok(asked)
    }

    /// Brings the rows up to date, flags the marks that no longer count, and adds the new rows.
    pub fn write(&self, store: &Store, students: &[String]) -> Result<()> {
        let (asked, mut listed) = (self.check(store, students)?, HashSet::new());
        self.edit(store, |editor| {
            for row in self.table.rows() {
                let (old_key, flag) = (self.cell(&row, "key"), self.cell(&row, "flag"));
                let Some((subject, (key, place))) = asked.get_key_value(&subject(old_key)) else {
                    if self.is_spare(&row) {
                        editor.remove(&row)?;
                    } else if flag.is_empty() && !old_key.is_empty() {
                        editor.set(&row, &self.place([("flag", WITHDRAWN)]))?;
                    }
                    continue;
                };
                listed.insert(key);
                let mut changes = Vec::new();
                if !old_key.eq_ignore_ascii_case(key) {
                    let record = store.whole_record(&students[*place])?;
                    let question = Question::all(&record).find(|question| question.key == *key);
                    changes.extend(question.iter().flat_map(Question::cells));
                }
                if self.marks.get(subject).is_some_and(|mark| !mark.counts(key)) {
                    changes.push(("flag", CHANGED.into()));
                } else if [CHANGED, WITHDRAWN].contains(&flag) {
                    changes.push(("flag", String::new()));
                }
                editor.set(&row, &self.place(changes))?;
            }
            let unlisted = asked.values().filter(|(key, _)| !listed.contains(key));
            for place in unlisted.map(|(_, place)| *place).collect::<BTreeSet<_>>() {
                let record = store.whole_record(&students[place])?;
                for question in Question::all(&record).filter(|it| !listed.contains(&it.key)) {
                    editor.append(&self.place(question.cells()))?;
                }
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
            ensure!(digest(&self.path)? == self.digest, "it was saved while it was being read");
            Ok(())
        })
    }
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
