//! One task as a student handed it in, in one language: its code and its tests.

use super::Worker;
use super::boundary;
use super::examine::examine;
use super::probe::Probed;
use super::suite::{Subject, Suite};
use super::work::{Located, Work, locate, locate_program, mentions};
use crate::hosts::Prepared;
use crate::manifest::{Catalogue, Language, Names, Role, Task};
use crate::result::{FaultDetail, Implementation, OwnCode, TaskResult, Validity};
use crate::run::Target;
use crate::verdict;
use anyhow::Result;
use faultmark_kit::protocol::{Cause, Failure, Job, TaskEntry};
use faultmark_lms::Submission;
use std::sync::Arc;
use wildmatch::WildMatch;

const MOST_TESTS: usize = 2000;

pub struct Attempted<'a> {
    worker: &'a Worker<'a>,
    work: &'a Work,
    task: &'a Task,
    entry: &'a TaskEntry,
    language: Language,
    names: &'a Names,
    code: Located<'a>,
    tests: Option<Located<'a>>,
}

/// Why a part of a task cannot be run.
enum Obstacle {
    Missing(String),
    Unclear(String),
    Broken(Box<Failure>),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// Not even another file in this language.
    Absent,
    Missing,
    Unclear,
    Found,
}

impl<'a> Attempted<'a> {
    pub fn new(
        worker: &'a Worker<'a>,
        work: &'a Work,
        submission: &'a Submission,
        (task, entry): (&'a Task, &'a TaskEntry),
        language: Language,
        names: &'a Names,
    ) -> Self {
        let keyword = if language == Language::Rust { "fn" } else { "def" };
        let definition = format!("{keyword} {}(", task.name_in(names));
        let is_module = names.module.is_some();
        let code = match &names.file {
            Some(file) => locate(submission, &file.0, (!is_module).then_some(&definition)),
            None => locate_program(submission),
        };
        let word = if is_module { "def test" } else { &definition };
        let tests = names
            .test
            .as_ref()
            .and(names.test_file())
            .map(|file| locate(submission, &file.0, Some(word)));
        Attempted { worker, work, task, entry, language, names, code, tests }
    }

    fn parts(&self) -> impl Iterator<Item = &Located<'a>> {
        [&self.code].into_iter().chain(&self.tests)
    }

    pub fn presence(&self) -> Presence {
        let ending = if self.language == Language::Rust { ".rs" } else { ".py" };
        let mut files = self.work.submission.iter().flat_map(|submission| &submission.files);
        let missing = if files.any(|file| file.path.ends_with(ending)) {
            Presence::Missing
        } else {
            Presence::Absent
        };
        let presence = |part: &Located| match part {
            Located::At(_) => Some(Presence::Found),
            Located::Unclear(_) => Some(Presence::Unclear),
            Located::Missing(_) => None,
        };
        self.parts().filter_map(presence).max().unwrap_or(missing)
    }

    /// Whether the student has so much as named an optional task.
    pub fn is_begun(&self) -> bool {
        let name = self.task.name_in(self.names);
        let is_whole_file = self.names.module.is_some() || self.names.file.is_none();
        self.parts().any(|part| match part {
            Located::At(file) => is_whole_file || mentions(file, &format!("{name}(")),
            Located::Unclear(_) => self.task.role == Role::Bonus,
            Located::Missing(_) => false,
        })
    }

    /// Probes a part's file, and passes its notes on.
    fn load(
        &self,
        part: &Located,
        result: &mut TaskResult,
    ) -> Result<Result<Arc<Probed>, Obstacle>> {
        let file = match part {
            Located::At(file) => &file.path,
            Located::Missing(reason) => return Ok(Err(Obstacle::Missing(reason.clone()))),
            Located::Unclear(reason) => return Ok(Err(Obstacle::Unclear(reason.clone()))),
        };
        let ready = self.work.ready(self.worker, self.language)?;
        let probed = self.work.probes.get(file.clone(), || match &ready.prepared {
            Prepared::Program(_) => Ok(Probed::default()),
            _ => {
                let mut probed = self.worker.probe(&ready, self.task, file)?;
                let has_functions =
                    self.language == Language::Python && self.names.module.is_none();
                if has_functions && probed.found.unreadable.is_none() {
                    probed.traceless = self.worker.vet(&ready, self.task, &probed.source)?;
                }
                Ok(probed)
            }
        })?;
        result.note(probed.found.notes.clone());
        Ok(match &probed.found.unreadable {
            Some(failure) if failure.cause == Cause::Unclear => {
                Err(Obstacle::Unclear(failure.message.clone()))
            }
            Some(failure) => Err(Obstacle::Broken(Box::new(failure.clone()))),
            None => Ok(probed),
        })
    }

    pub fn grade_implementation(&self, result: &mut TaskResult) -> Result<()> {
        let name = self.task.name_in(self.names);
        let is_function = self.names.module.is_none() && self.names.file.is_some();
        let defined = |probed: Arc<Probed>| {
            if is_function && !probed.found.names.iter().any(|found| found == name) {
                Err(absent(name, &probed))
            } else {
                Ok(probed)
            }
        };
        let probed = match self.load(&self.code, result)?.and_then(defined) {
            Ok(probed) => probed,
            Err(obstacle) => {
                use Implementation::{Missing, NeedsReview, Wrong};
                result.implementation = obstacle.report(result, [Missing, NeedsReview, Wrong]);
                return Ok(());
            }
        };
        let ready = self.work.ready(self.worker, self.language)?;
        let target = match &ready.prepared {
            Prepared::Program(program) => Target::Program(&**program),
            _ => Target::Student(self.worker.site.zygote(&ready)?, self.serving(&probed)),
        };
        for group in &self.entry.checks {
            let checked = self.worker.check(self.task, group, target.clone(), 0)?;
            let cause = checked.result.failure.as_ref().map(|failure| failure.cause);
            result.checks.push(checked.result);
            result.note(checked.notes);
            // The other groups of a program would only repeat its compile error, or its hang.
            let is_gate = self.language == Language::Cpp && self.task.check_rule(group).required;
            if is_gate && cause.is_some_and(|cause| cause != Cause::Unclear) {
                break;
            }
        }
        result.implementation = verdict::implementation(&result.checks);
        Ok(())
    }

    fn serving(&self, code: &Probed) -> Job {
        let (source, traceless) = (code.source.clone(), code.traceless.code);
        Job::Serve { task: self.task.id().into(), source, traceless }
    }

    /// The checks and the catalogue know a function by its task's id, and the student by its name.
    pub fn translate_calls(&self, result: &mut TaskResult) {
        let failures = result.checks.iter_mut().filter_map(|check| check.failure.as_mut());
        let texts = failures
            .flat_map(|failure| [&mut failure.call, &mut failure.expected, &mut failure.got]);
        for text in
            texts.chain(result.fault_details.values_mut().map(|detail| &mut detail.call)).flatten()
        {
            for task in &self.worker.engine.assignment.manifest.tasks {
                let function =
                    task.names(self.language).and_then(|names| names.function.as_deref());
                if let Some(function) = function.filter(|function| !text.contains(function)) {
                    *text = text.replace(&format!("{}(", task.id()), &format!("{function}("));
                }
            }
        }
    }

    pub fn grade_tests(&self, result: &mut TaskResult) -> Result<()> {
        let (Some(part), Some(pattern)) = (&self.tests, &self.names.test) else { return Ok(()) };
        let matcher = WildMatch::new(pattern);
        let chosen = |probed: Arc<Probed>| {
            let tests: indexmap::IndexSet<_> =
                probed.found.tests.iter().filter(|test| matcher.matches(test)).cloned().collect();
            match tests.len() {
                0 => Err(absent(pattern, &probed)),
                1..=MOST_TESTS => Ok((probed, Vec::from_iter(tests))),
                count => Err(Obstacle::Unclear(format!(
                    "There are {count} tests, and the limit is {MOST_TESTS}."
                ))),
            }
        };
        let (probed, tests) = match self.load(part, result)?.and_then(chosen) {
            Ok(found) => found,
            Err(obstacle) => {
                result.test = obstacle
                    .report(result, [Validity::Missing, Validity::NeedsReview, Validity::Invalid]);
                return Ok(());
            }
        };
        let host = self.worker.site.zygote(&self.work.ready(self.worker, self.language)?)?;
        let suite = Suite {
            worker: self.worker,
            task: self.task,
            host,
            probed: &probed,
            slowest: Default::default(),
        };
        let examined =
            examine(&suite, &tests, &self.entry.alternatives, &self.worker.faults(self.task))?;
        for ((status, detail), found) in
            result.faults.values_mut().zip(result.fault_details.values_mut()).zip(examined.faults)
        {
            *status = found.status;
            *detail = FaultDetail {
                hint: std::mem::take(&mut detail.hint),
                held_back: detail.held_back,
                ..found.detail
            };
        }
        if !self.worker.engine.options.self_check {
            let statuses = result.faults.values().zip(result.fault_details.values());
            result.held_back.caught = Some(
                statuses.filter(|(status, detail)| detail.held_back && status.is_exposed()).count(),
            );
        }
        result.tests = examined.tests;
        if !result.checks.is_empty() {
            result.own_code_failure = failure_on_own_code(&suite, tests)?;
            result.own_code =
                if result.own_code_failure.is_some() { OwnCode::Fails } else { OwnCode::Passes };
            if self.worker.engine.assignment.manifest.catalogue == Catalogue::Python
                && let Located::At(file) = part
                && let Ok(code) = self.load(&self.code, &mut TaskResult::default())?
            {
                let own_code = Target::Student(suite.host.clone(), self.serving(&code));
                boundary::excuse(&suite, file, &own_code, &mut result.tests)?;
            }
        }
        verdict::settle_tests(result);
        Ok(())
    }
}

/// Tries again those tests that may have failed by chance.
fn failure_on_own_code(suite: &Suite, mut tests: Vec<String>) -> Result<Option<Failure>> {
    let mut first = None;
    for attempt in 0..verdict::OWN_CODE_TRIES {
        let run = suite.run(&tests, Subject::OwnCode, attempt, Default::default(), |_| true)?;
        let failed: Vec<_> =
            run.outcomes.into_iter().filter(|outcome| outcome.failure.is_some()).collect();
        if let Some(certain) = failed.iter().find(|outcome| {
            !outcome.random
                || outcome.failure.as_ref().is_some_and(|failure| failure.cause == Cause::Hung)
        }) {
            return Ok(certain.failure.clone());
        }
        first = failed.first().and_then(|outcome| outcome.failure.clone());
        tests = failed.into_iter().map(|outcome| outcome.test).collect();
        if tests.is_empty() {
            break;
        }
    }
    Ok(first)
}

fn absent(name: &str, probed: &Probed) -> Obstacle {
    let file = &probed.source.file;
    if name.contains('*') {
        return Obstacle::Missing(format!("{file} has no test whose name fits `{name}`."));
    }
    let distance = |found: &String| {
        strsim::damerau_levenshtein(
            &found.to_lowercase().replace('_', ""),
            &name.to_lowercase().replace('_', ""),
        )
    };
    let nearest =
        probed.found.names.iter().chain(&probed.found.tests).min_by_key(|found| distance(found));
    let hint = nearest
        .filter(|found| distance(found) <= name.len() / 6)
        .map(|found| format!(" It has {found}: is that misspelt?"));
    Obstacle::Missing(format!("{file} does not define {name}.{}", hint.unwrap_or_default()))
}

impl Obstacle {
    /// Records the reason, and picks the verdict that goes with it.
    fn report<Verdict>(
        self,
        result: &mut TaskResult,
        [missing, unclear, broken]: [Verdict; 3],
    ) -> Verdict {
        let (failure, verdict) = match self {
            Obstacle::Missing(reason) => (Failure::new(Cause::BlewUp, reason), missing),
            Obstacle::Unclear(reason) => (Failure::new(Cause::Unclear, reason), unclear),
            Obstacle::Broken(failure) => (*failure, broken),
        };
        result.problems.push(failure);
        verdict
    }
}
