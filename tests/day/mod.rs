//! A made-up Canvas class on a small assignment, in a folder of its own.
#![allow(dead_code, reason = "each test binary uses only some of these")]

use crate::common::{expect, faultmark, folder, read, write};
use indexmap::IndexMap;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

pub const MANIFEST: &str = r#"
format = 1
name = "hw5"
catalogue = "hw5"

[[task]]
id = "isYahtzee"
points = { implementation = 6, test = 0 }
pure = true
python = { file = "dice.py" }

[[task]]
id = "essay"
written.file = "answers.txt"
written.question = [{ label = "why", points = 4, prompt = "Why test?" }]
"#;

/// Worth 6 points.
pub const RIGHT: &str = "
def isYahtzee(hand):
    if type(hand) is not list or not all(type(die) is int and 1 <= die <= 6 for die in hand):
        return False
    return len(set(hand)) == 1
";
/// Worth nothing.
pub const STUB: &str = "def isYahtzee(hand):\n    return 42\n";
pub const ESSAY: &str = "[why]\n=1+1 is what a test checks.\n";

pub type Row = IndexMap<String, String>;

pub struct Day(TempDir);

impl Day {
    /// Each upload is a student's id, a file's name and its text.
    pub fn new(uploads: &[(u32, &str, &str)]) -> Day {
        let day = Day(folder(&[("course/graders/hw5.toml", MANIFEST)]));
        uploads.iter().for_each(|(id, file, text)| day.upload(*id, file, text));
        day
    }

    /// Students from 1001 on, of whom the odd ones are right and every third has an essay.
    pub fn of_size(size: u32) -> Day {
        let day = Day::new(&[]);
        for id in 1001..=1000 + size {
            day.upload(id, "dice.py", if id % 2 == 1 { RIGHT } else { STUB });
            if id % 3 == 0 {
                day.upload(id, "answers.txt", ESSAY);
            }
        }
        day
    }

    pub fn upload(&self, id: u32, file: &str, text: &str) {
        write(self.path(&format!("class/student_{id}_5000_{file}")), text);
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        read(self.path(path))
    }

    /// The words are split at spaces.
    pub fn command(&self, words: &str) -> Command {
        let mut command = faultmark();
        command.current_dir(self.0.path()).args(words.split_whitespace());
        command
    }

    pub fn grading(&self, options: &str) -> Command {
        self.command(&format!("grade course/graders/hw5.toml class {options}"))
    }

    /// Grades into `out`, and returns what was said.
    #[track_caller]
    pub fn grade(&self, status: i32, options: &str) -> String {
        expect(status, &mut self.grading(&format!("--out out {options}")))
    }

    pub fn rows(&self, path: &str) -> Vec<Row> {
        let mut table = csv::Reader::from_path(self.path(path)).unwrap();
        table.deserialize().map(Result::unwrap).collect()
    }

    /// Each row's cells under these headings, joined by spaces.
    pub fn cells(&self, path: &str, headings: &str) -> Vec<String> {
        let line =
            |row: &Row| headings.split(' ').map(|name| &*row[name]).collect::<Vec<_>>().join(" ");
        self.rows(path).iter().map(|row| line(row).trim_end().to_owned()).collect()
    }

    pub fn grades(&self) -> Vec<String> {
        self.cells("out/grades.csv", "student score unmarked status")
    }

    /// Changes cells of a student's rows in a folder's marks.csv.
    pub fn mark(&self, out: &str, student: &str, cells: &[(&str, &str)]) {
        let path = format!("{out}/marks.csv");
        let rows = self.rows(&path);
        let mut table = csv::Writer::from_path(self.path(&path)).unwrap();
        table.write_record(rows[0].keys()).unwrap();
        for mut row in rows {
            if row["student"] == student {
                row.extend(cells.iter().map(|(name, text)| (name.to_string(), text.to_string())));
            }
            table.write_record(row.values()).unwrap();
        }
    }

    /// Every file of a results folder that is meant for people, by path.
    pub fn contents(&self, out: &str) -> BTreeMap<PathBuf, String> {
        let root = self.path(out);
        let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
        (entries.filter(|entry| entry.file_type().is_file()))
            .map(|entry| (entry.path().strip_prefix(&root).unwrap().to_owned(), read(entry.path())))
            .filter(|(path, _)| !path.starts_with("state"))
            .collect()
    }
}

#[track_caller]
pub fn says(said: &str, words: &str) {
    assert!(said.contains(words), "expected {words:?} in:\n{said}");
}
