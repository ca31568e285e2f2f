//! One student's submission: which file serves which task, and what is done only once for it.

use super::Worker;
use super::probe::Probed;
use crate::hosts::{Ready, is_cpp_source};
use crate::manifest::{Language, Manifest, Names, Relative, Task};
use anyhow::{Result, anyhow};
use faultmark_kit::protocol::{Binding, Setup};
use faultmark_lms::{File, Found, Refusal, Submission};
use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

pub struct Work {
    pub submission: Arc<Result<Submission, Refusal>>,
    ready: Memo<Language, Ready>,
    pub probes: Memo<String, Probed>,
}

/// Where a file that the manifest asks for is.
pub enum Located<'a> {
    At(&'a File),
    /// With the reason for the student.
    Missing(String),
    /// With the reason for the person who must decide.
    Unclear(String),
}

/// Results that the first worker to need them makes for all. An error is not kept.
pub struct Memo<Key, Made>(Mutex<HashMap<Key, Slot<Made>>>);
type Slot<Made> = Arc<Mutex<Option<Arc<Made>>>>;

impl<Key: Hash + Eq, Made> Memo<Key, Made> {
    pub fn get(&self, key: Key, make: impl FnOnce() -> Result<Made>) -> Result<Arc<Made>> {
        let slot =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        let mut made = slot.lock().unwrap_or_else(PoisonError::into_inner);
        match &*made {
            Some(made) => Ok(made.clone()),
            None => Ok(made.insert(Arc::new(make()?)).clone()),
        }
    }
}

impl Work {
    pub fn new(submission: Arc<Result<Submission, Refusal>>) -> Work {
        Work { submission, ready: Memo(Mutex::default()), probes: Memo(Mutex::default()) }
    }

    pub fn ready(&self, worker: &Worker, language: Language) -> Result<Arc<Ready>> {
        let engine = worker.engine;
        let submission = (*self.submission).as_ref().map_err(|refusal| anyhow!("{refusal}"))?;
        self.ready.get(language, || {
            let path = |wanted: &str| match submission.find(wanted) {
                Found::One(file) => Some(file.path.clone()),
                _ => None,
            };
            let tasks = engine.assignment.manifest.tasks.iter();
            let bindings = tasks.filter_map(|task| {
                Some(binding(&engine.assignment.manifest, task, task.names(language)?, path))
            });
            let setup = Setup { bindings: bindings.collect(), ..Setup::default() };
            worker.site.reset_home()?;
            let place = (&engine.assignment, &engine.sandbox, &worker.site.cell);
            Ready::new(place, submission, setup, |source| {
                worker.core.let_go_while(|| engine.hosts.get(language).prepare(source))
            })
        })
    }
}

pub fn binding(
    manifest: &Manifest,
    task: &Task,
    names: &Names,
    path: impl Fn(&str) -> Option<String>,
) -> Binding {
    let path = |wanted: Option<&Relative>| path(&wanted?.0);
    Binding {
        task: task.id().into(),
        name: task.name_in(names).into(),
        is_module: names.module.is_some(),
        file: path(names.file.as_ref()),
        test_file: path(names.test_file()),
        test: names.test.clone().unwrap_or_default(),
        helpers: task.helpers.clone(),
        call_seconds: manifest.allowance(Some(task)).call.as_secs_f64(),
    }
}

/// The first source file of a C++ program.
pub fn locate_program(submission: &Submission) -> Located<'_> {
    let is_source = |file: &&File| is_cpp_source(file.path.as_ref());
    match (submission.files.iter().find(is_source), submission.withheld("main.cpp")) {
        (Some(file), _) => Located::At(file),
        (None, Some(skipped)) => {
            Located::Unclear(format!("{} was not read: {}.", skipped.path, skipped.reason))
        }
        (None, None) => Located::Missing("No C++ source file was handed in.".into()),
    }
}

/// Finds the file `wanted`, whose text is sure to hold `word` if it is the work in question.
pub fn locate<'a>(submission: &'a Submission, wanted: &str, word: Option<&str>) -> Located<'a> {
    match submission.find(wanted) {
        Found::One(file) => Located::At(file),
        Found::Rivals(files) => Located::Unclear(format!(
            "More than one file could be {wanted}: {}. Keep only the one that you mean.",
            listed(files)
        )),
        Found::Missing => {
            let ending = wanted.rsplit('.').next().unwrap_or_default();
            let strays: Vec<_> = (submission.files.iter())
                .filter(|file| has_ending(&file.path, ending) || has_ending(&file.path, "ipynb"))
                .filter(|file| word.is_some_and(|word| mentions(file, word)))
                .collect();
            if let Some(skipped) = submission.withheld(wanted) {
                Located::Unclear(format!(
                    "{} may be {wanted}, and was not read: {}.",
                    skipped.path, skipped.reason
                ))
            } else if !strays.is_empty() {
                Located::Unclear(format!(
                    "There is no {wanted}, but {} may hold this work. Give it that name.",
                    listed(strays)
                ))
            } else {
                Located::Missing(format!("There is no file {wanted}."))
            }
        }
    }
}

pub fn mentions(file: &File, word: &str) -> bool {
    searchable(file).contains(word)
}

/// Dropping the zero bytes is enough to find an ASCII name in UTF-16.
pub fn searchable(file: &File) -> String {
    String::from_utf8_lossy(&file.bytes).replace('\0', "")
}

fn has_ending(path: &str, ending: &str) -> bool {
    Path::new(path).extension().is_some_and(|found| found.eq_ignore_ascii_case(ending))
}

fn listed(files: Vec<&File>) -> String {
    files.iter().map(|file| file.path.as_str()).collect::<Vec<_>>().join(", ")
}
