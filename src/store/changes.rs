//! Whose marks moved since the last run that finished, and why.

use super::summary::who;
use super::{Basis, Record, Store, read, read_json};
use crate::files;
use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

pub const FILE: &str = "changes.txt";
const PUBLISHED: &str = "state/published.json";

/// A student's marks, and the causes that could move them.
#[derive(Serialize, Deserialize)]
struct Standing {
    score: f64,
    unmarked: f64,
    tasks: IndexMap<String, f64>,
    basis: Basis,
    intake: String,
    marked: Vec<f64>,
    error: bool,
    #[serde(default)]
    missing_modules: BTreeSet<String>,
}

#[derive(Default)]
pub struct Changes {
    standings: BTreeMap<String, Standing>,
    moves: Vec<String>,
}

impl Changes {
    pub fn read(store: &Store) -> Result<Changes> {
        let standings = read_json(&store.root.join(PUBLISHED))?.unwrap_or_default();
        Ok(Changes { standings, moves: Vec::new() })
    }

    pub fn note(&mut self, record: &Record, missing_modules: BTreeSet<String>) -> Result<()> {
        let result = &record.result;
        let reviews = result.tasks.iter().flat_map(|task| &task.reviews);
        let now = Standing {
            score: result.score,
            unmarked: result.unmarked,
            tasks: result.tasks.iter().map(|task| (task.id.clone(), task.score)).collect(),
            basis: record.basis.clone(),
            intake: files::digest([("", serde_json::to_vec(&record.intake)?)]).to_string(),
            marked: reviews.filter_map(|review| review.points).collect(),
            error: result.has_error(),
            missing_modules,
        };
        if let Some(account) = self.standings.get(&result.student).and_then(|old| old.to(&now)) {
            self.moves.push(format!("{}: {account}", who(&result.student, &result.name)));
        }
        self.standings.insert(result.student.clone(), now);
        Ok(())
    }

    /// Adds the moves to the folder's history before forgetting the marks that they started from.
    pub fn write(self, store: &Store) -> Result<Vec<String>> {
        if !self.moves.is_empty() {
            let mut history =
                read(&store.root.join(FILE), |path| fs::read(path))?.unwrap_or_default();
            history.extend(format!("{}\n\n", self.moves.join("\n")).bytes());
            store.write(FILE, history)?;
        }
        store.write_json(PUBLISHED, &self.standings)?;
        Ok(self.moves)
    }
}

impl Standing {
    /// An account of the move, if there is one.
    fn to(&self, now: &Standing) -> Option<String> {
        let score = |standing: &Standing, task| standing.tasks.get(task).copied().unwrap_or(0.0);
        let gone = self.tasks.keys().filter(|task| !now.tasks.contains_key(*task));
        let tasks: Vec<_> = (now.tasks.keys().chain(gone))
            .filter(|task| score(self, *task) != score(now, *task))
            .map(|task| format!("{task} {} -> {}", score(self, task), score(now, task)))
            .chain(
                (self.unmarked != now.unmarked)
                    .then(|| format!("unmarked {} -> {}", self.unmarked, now.unmarked)),
            )
            .collect();
        if tasks.is_empty() {
            return None;
        }
        let mut inputs = self.basis.differences(&now.basis);
        inputs.extend((self.intake != now.intake).then_some("submission"));
        let mut causes: Vec<_> =
            inputs.iter().map(|input| format!("the {input} changed")).collect();
        if self.error {
            causes.push("an error was retried".into());
        }
        if causes.is_empty() && !self.missing_modules.is_subset(&now.missing_modules) {
            causes.push("a missing module was found".into());
        }
        if self.marked != now.marked || causes.is_empty() {
            causes.push("the marks from marks.csv changed".into());
        }
        let (causes, tasks) = (causes.join(" and "), tasks.join(", "));
        Some(format!("{} -> {}, as {causes} ({tasks})", self.score, now.score))
    }
}
