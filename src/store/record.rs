//! One student's folder: their result, what it was made from, and a copy of their files.

use super::{Basis, Grading, STUDENTS, Store, Usage, cannot_write, read_json};
use crate::assignment::Assignment;
use crate::files;
use crate::result::StudentResult;
use anyhow::{Context, Result, bail, ensure};
use faultmark_lms::{File, Refusal, Skipped, Submission};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const RESULT: &str = "result.json";
const COPY: &str = "submission";

/// The whole of result.json.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub result: StudentResult,
    pub basis: Basis,
    pub intake: Intake,
    pub usage: Usage,
    pub late: bool,
    /// What else a gradebook may know the student by.
    pub aliases: Vec<String>,
    /// Why this result, from an earlier run, could not be brought up to date.
    pub outdated: Option<String>,
}

/// What was handed in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intake {
    /// The digest of the files.
    pub files: String,
    pub skipped: Vec<Skipped>,
    /// Why none of it was read.
    pub refusal: Option<String>,
}

impl Intake {
    pub fn of(submission: &Result<Submission, Refusal>) -> Intake {
        let (skipped, refusal) = match submission {
            Ok(submission) => (submission.skipped.clone(), None),
            Err(Refusal::Rejected(cause)) => (Vec::new(), Some(cause.clone())),
            Err(Refusal::Unreadable(_)) => (Vec::new(), None),
        };
        Intake { files: digest(submission.as_ref().ok()), skipped, refusal }
    }
}

fn pairs(submission: Option<&Submission>) -> impl Iterator<Item = (&String, &Vec<u8>)> {
    submission.into_iter().flat_map(|it| &it.files).map(|file| (&file.path, &file.bytes))
}

fn digest(submission: Option<&Submission>) -> String {
    files::digest(pairs(submission)).to_string()
}

impl Record {
    /// The record of a student who is yet to be graded.
    pub fn new(student: String, name: String, basis: Basis, intake: Intake) -> Record {
        let result = StudentResult { student, name, ..StudentResult::default() };
        Record {
            result,
            basis,
            intake,
            usage: Usage::default(),
            late: false,
            aliases: Vec::new(),
            outdated: None,
        }
    }

    /// What the grader failed to do for this student, and will try again.
    pub fn error(&self) -> Option<String> {
        if let Some(cause) = &self.outdated {
            return Some(format!("kept from an earlier run, and out of date: {cause}"));
        }
        let task = self.result.tasks.iter().find(|task| task.has_error())?;
        Some(task.problems.last().map_or("the grader failed", |cause| &cause.message).into())
    }

    /// The score if it is final, or else why it is not.
    pub fn final_score(&self) -> Result<f64, String> {
        match (self.error(), self.result.unmarked) {
            (Some(error), _) => Err(error),
            (None, 0.0) => Ok(self.result.score),
            (None, unmarked) => Err(format!("{unmarked} points await review in marks.csv")),
        }
    }
}

pub(super) fn folder(student: &str) -> PathBuf {
    Path::new(STUDENTS).join(student)
}

impl Store {
    /// Everyone who has a result, sorted.
    pub fn students(&self) -> Result<Vec<String>> {
        let mut students = Vec::new();
        for entry in fs::read_dir(self.root.join(STUDENTS))? {
            let entry = entry?;
            if entry.path().join(RESULT).exists() {
                students.extend(entry.file_name().into_string());
            }
        }
        students.sort();
        Ok(students)
    }

    /// `None` if the student has no whole result.
    pub fn record(&self, student: &str) -> Result<Option<Record>> {
        read_record(&self.root, student)
    }

    /// Reads one result at a time, so that memory does not grow with the class.
    pub fn records(&self, students: &[String]) -> impl Iterator<Item = Result<Record>> {
        students.iter().map(|student| self.whole_record(student))
    }

    pub(super) fn whole_record(&self, student: &str) -> Result<Record> {
        self.record(student)?.with_context(|| {
            let folder = self.root.join(folder(student));
            format!("{} holds no whole result; delete it and grade again", folder.display())
        })
    }

    /// The files that a result was made from.
    pub fn submission(&self, record: &Record) -> Result<Submission> {
        read_copy(&self.root, record)
    }

    /// Keeps a result and its files. One that has an error never replaces one that has none.
    pub fn save(&self, record: &Record, submission: Option<&Submission>) -> Result<()> {
        let student = &record.result.student;
        if record.result.has_error()
            && let Some(good) = self.record(student)?.filter(|old| !old.result.has_error())
        {
            return self.update(&Record { outdated: record.error(), ..good });
        }
        let copy = self.root.join(folder(student)).join(COPY);
        if self.submission(record).is_err() {
            self.replace_copy(&copy, submission).map_err(|error| cannot_write(&copy, error))?;
        }
        self.update(record)
    }

    /// Rewrites a result whose files are already kept.
    pub fn update(&self, record: &Record) -> Result<()> {
        self.write_json(folder(&record.result.student).join(RESULT), record)
    }

    fn replace_copy(&self, copy: &Path, submission: Option<&Submission>) -> Result<()> {
        let draft = self.draft();
        fs::create_dir(&draft)?;
        files::write(&draft, pairs(submission))?;
        if copy.exists() {
            fs::remove_dir_all(copy)?;
        }
        fs::create_dir_all(copy.parent().unwrap_or(copy))?;
        Ok(fs::rename(draft, copy)?)
    }
}

fn read_record(root: &Path, student: &str) -> Result<Option<Record>> {
    let record = read_json::<Record>(&root.join(folder(student)).join(RESULT))?;
    Ok(record.filter(|record| record.result.student == student))
}

fn read_copy(root: &Path, record: &Record) -> Result<Submission> {
    let copy = root.join(folder(&record.result.student)).join(COPY);
    let mut submission = Submission { files: Vec::new(), skipped: record.intake.skipped.clone() };
    for entry in WalkDir::new(&copy) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let path = entry.path().strip_prefix(&copy)?.to_string_lossy().into_owned();
            submission.files.push(File { path, bytes: fs::read(entry.path())? });
        }
    }
    submission.files.sort_by(|a, b| a.path.cmp(&b.path));
    ensure!(
        digest(Some(&submission)) == record.intake.files,
        "{} is not as it was graded; grade the download again",
        copy.display()
    );
    Ok(submission)
}

/// All that it takes to reach a student's verdicts again.
pub struct Recalled {
    pub assignment: Assignment,
    pub seed: u64,
    pub submission: Submission,
    pub result: StudentResult,
    /// Whether this program is the one that graded it.
    pub same_grader: bool,
}

/// Reads from a results folder without changing or locking it.
pub fn recall(root: &Path, student: &str) -> Result<Recalled> {
    let grading = Grading::read(root)?;
    let record = read_record(root, student)?.with_context(|| {
        format!("{} has no result for `{student}`; the ids are in grades.csv", root.display())
    })?;
    if let Some(cause) = &record.intake.refusal {
        bail!("nothing of `{student}` was run: {cause}");
    }
    let assignment = Assignment::open(&grading.source)?;
    let now = Basis::new(&assignment, record.basis.seed)?;
    ensure!(
        now.assignment == record.basis.assignment,
        "{} has changed since `{student}` was graded; grade again first",
        grading.source
    );
    let (submission, same_grader) = (read_copy(root, &record)?, now == record.basis);
    Ok(Recalled { assignment, seed: now.seed, submission, result: record.result, same_grader })
}
