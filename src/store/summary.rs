//! What a run tells the TA when it ends.

use super::backup::Lost;
use super::gradebook::{self, Upload};
use super::{changes, marks, publish};
use crate::marks::round;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

/// How many lines of a list reach the terminal.
const SHOWN: usize = 10;

#[derive(Default)]
pub struct Summary {
    pub(super) root: PathBuf,
    pub(super) students: usize,
    pub(super) waiting: usize,
    pub(super) unmarked: f64,
    pub(super) not_graded: usize,
    pub(super) errors: Vec<String>,
    pub(super) refused: Vec<String>,
    pub(super) empty: Vec<String>,
    pub(super) absent: Vec<String>,
    pub(super) stale: Vec<String>,
    pub(super) moves: Vec<String>,
    /// By module, the students whose code asked for it.
    pub(super) missing_modules: BTreeMap<String, Vec<String>>,
    pub(super) lost: Option<Lost>,
    pub(super) upload: Option<Upload>,
}

impl Summary {
    /// Whether the grader failed for anyone.
    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    fn path(&self, file: &str) -> String {
        self.root.join(file).display().to_string()
    }

    fn list(&self, f: &mut Formatter, title: &str, lines: &[String], file: &str) -> fmt::Result {
        if lines.is_empty() {
            return Ok(());
        }
        writeln!(f, "\n{title} ({}):", lines.len())?;
        for line in lines.iter().take(SHOWN) {
            writeln!(f, "  {}", line.replace(char::is_control, " "))?;
        }
        if lines.len() > SHOWN {
            writeln!(f, "  and {} more, in {}", lines.len() - SHOWN, self.path(file))?;
        }
        Ok(())
    }

    fn modules(&self, f: &mut Formatter) -> fmt::Result {
        let mut modules: Vec<_> = self.missing_modules.iter().collect();
        modules.sort_by_key(|(_, students)| std::cmp::Reverse(students.len()));
        let line = |(module, students): (&String, &Vec<String>)| match &students[1..] {
            [] => format!("{module}: {}", students[0]),
            others => format!("{module}: {} and {} more", students[0], others.len()),
        };
        let title = "Modules that were not found; install any that you allow, and grade again";
        let lines: Vec<_> = modules.into_iter().map(line).collect();
        self.list(f, title, &lines, "students/ID/feedback.txt")
    }

    fn upload(&self, f: &mut Formatter, upload: &Upload) -> fmt::Result {
        let (count, file) = (upload.filled.count, self.path(gradebook::FILE));
        writeln!(f, "\nGrades filled in under \"{}\" in {file}: {count}", upload.heading)?;
        match (upload.max, upload.out_of) {
            (max, None) => writeln!(f, "They are out of {max}, as the column states no points.")?,
            (max, Some(out_of)) if max != out_of && max > 0.0 => {
                writeln!(f, "They are scaled from {max} points to the column's {out_of}.")?;
            }
            _ => {}
        }
        for notes in upload.filled.notes.chunk_by(|a, b| a.kind == b.kind) {
            let lines = notes.iter().map(|note| match &*note.detail {
                "" => who(&note.id, &note.name),
                detail => format!("{}: {detail}", who(&note.id, &note.name)),
            });
            let title = format!("Gradebook: {}", notes[0].kind.label());
            self.list(f, &title, &lines.collect::<Vec<_>>(), gradebook::NOTES)?;
        }
        Ok(())
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let grades = publish::GRADES;
        let done = self.students - self.waiting - self.errors.len();
        writeln!(f, "Final marks: {done} of {}, in {}", self.students, self.path(grades))?;
        writeln!(f, "Report: {}", self.path(publish::INDEX))?;
        if self.waiting > 0 {
            let (points, file) = (round(self.unmarked), self.path(marks::FILE));
            writeln!(f, "Awaiting review: {}, with {points} points unmarked.", self.waiting)?;
            writeln!(f, "Fill in {file} and run the same command again.")?;
        }
        if self.not_graded > 0 {
            let file = self.path(publish::NOT_GRADED);
            writeln!(f, "Files not graded: {}, with the reasons in {file}", self.not_graded)?;
        }
        if let Some(Lost { marks, file }) = &self.lost {
            let title = format!("Gone from {}, and kept in {}", marks::FILE, self.path(file));
            self.list(f, &title, marks, file)?;
        }
        self.list(f, "Marks that moved", &self.moves, changes::FILE)?;
        let stale = "Changed since it was marked, so flagged and not counted";
        self.list(f, stale, &self.stale, marks::FILE)?;
        self.list(f, "Submissions that could not be opened", &self.refused, publish::NOT_GRADED)?;
        let empty = "Handed in no file that the assignment asks for";
        self.list(f, empty, &self.empty, grades)?;
        let absent = "Not in this download, and kept until you delete their folders";
        self.list(f, absent, &self.absent, grades)?;
        self.modules(f)?;
        if let Some(upload) = &self.upload {
            self.upload(f, upload)?;
        }
        self.list(f, "Errors, which the same command tries again", &self.errors, grades)
    }
}

pub(super) fn who(id: &str, name: &str) -> String {
    if name.is_empty() || name == id { id.into() } else { format!("{id} ({name})") }
}
