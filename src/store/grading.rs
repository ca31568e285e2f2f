//! What the latest `grade` or `merge` on a folder was asked to do.

use super::marks::Sheet;
use super::{Store, read_json};
use crate::assignment::Assignment;
use crate::hosts::native::own_executable;
use anyhow::{Context, Result, ensure};
use faultmark_lms::{Layout, Skipped};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::Path;
use std::str::FromStr;

const FILE: &str = "state/run.json";
/// `merge` holds a file open for each.
const MOST_SHARDS: u64 = 500;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grading {
    /// A bundled name or an absolute path.
    pub source: String,
    pub name: String,
    pub title: String,
    /// The tasks that have points.
    pub tasks: Vec<String>,
    pub basis: Basis,
    pub layout: Layout,
    /// With the digest of the whole class, by which shards of one download know each other.
    pub shard: Option<(Shard, String)>,
    /// Those in the download, sorted.
    pub students: Vec<String>,
    pub unclaimed: Vec<Skipped>,
    pub finished: bool,
}

/// All that a result depends on, apart from the submission.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Basis {
    pub assignment: String,
    pub seed: u64,
    pub grader: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: u64,
    pub count: u64,
}

impl Grading {
    pub fn read(root: &Path) -> Result<Grading> {
        read_json(&root.join(FILE))?.with_context(|| {
            format!("{} holds no results; give the --out folder of `grade`", root.display())
        })
    }

    /// Whether the student is in the download, and not only left from an earlier one.
    pub fn lists(&self, student: &str) -> bool {
        self.students.binary_search_by(|id| id.as_str().cmp(student)).is_ok()
    }
}

impl Store {
    /// Records the grading as unfinished. First refuses what can be refused before time is spent on
    /// it: the wrong folder, a marks.csv that cannot be read, the wrong gradebook or column.
    pub fn begin(&self, grading: &Grading, gradebook: Option<(&Path, Option<&str>)>) -> Result<()> {
        if let Some(earlier) = read_json::<Grading>(&self.root.join(FILE))? {
            let holds = |what: String| {
                format!("{} holds {what}; choose another folder", self.root.display())
            };
            let shard = |grading: &Grading| grading.shard.as_ref().map(|(shard, _)| *shard);
            ensure!(
                earlier.name == grading.name,
                holds(format!("the results of {}", earlier.name))
            );
            ensure!(
                earlier.layout == grading.layout,
                holds(format!("a {} download, whose ids differ from this one's", earlier.layout))
            );
            ensure!(
                grading.shard.is_none() || shard(&earlier) == shard(grading),
                holds(shard(&earlier).map_or("a whole class".into(), |it| format!("shard {it}")))
            );
        }
        Sheet::read(self)?;
        if let Some((path, column)) = gradebook {
            self.keep_gradebook(grading, path, column)?;
        }
        self.write_json(FILE, &Grading { finished: false, ..grading.clone() })
    }

    pub(super) fn finish(&self, grading: &Grading) -> Result<()> {
        self.write_json(FILE, &Grading { finished: true, ..grading.clone() })
    }
}

impl Basis {
    pub fn new(assignment: &Assignment, seed: u64) -> Result<Basis> {
        let mut grader = blake3::Hasher::new();
        let program = own_executable().and_then(std::fs::File::open);
        program.and_then(|file| grader.update_reader(file)).context("cannot read this program")?;
        Ok(Basis { assignment: assignment.digest(), seed, grader: grader.finalize().to_string() })
    }

    /// The names of the parts that differ.
    pub fn differences(&self, other: &Basis) -> Vec<&'static str> {
        let parts = [
            ("assignment", self.assignment != other.assignment),
            ("seed", self.seed != other.seed),
            ("grader", self.grader != other.grader),
        ];
        parts.into_iter().filter_map(|(name, differs)| differs.then_some(name)).collect()
    }
}

impl Shard {
    /// Goes by the id alone, so that a late submission moves nobody to another shard.
    pub fn holds(self, student: &str) -> bool {
        let digest = blake3::hash(student.as_bytes());
        let start = digest.as_bytes().first_chunk().expect("a digest has 32 bytes");
        u64::from_le_bytes(*start) % self.count + 1 == self.index
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        let parse = || {
            let (index, count) = text.split_once('/')?;
            Some(Shard { index: index.parse().ok()?, count: count.parse().ok()? })
        };
        parse()
            .filter(|shard| (1..=shard.count).contains(&shard.index) && shard.count <= MOST_SHARDS)
            .ok_or(format!("expected I/N, with I from 1 to N and N at most {MOST_SHARDS}"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
