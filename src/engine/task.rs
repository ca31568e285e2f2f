//! Grades one task of one submission.

use super::Worker;
use super::examine::examine;
use super::probe::Probed;
use super::suite::{Subject, Suite};
use super::work::{Located, Work, locate, locate_program, mentions};
use crate::hosts::Prepared;
use crate::manifest::{Language, Names, Role, Task};
use crate::result::{FaultDetail, FaultStatus, Implementation, OwnCode, TaskResult, Validity};
use crate::run::Target;
use crate::{marks, verdict};
use anyhow::{Result, bail};
use faultmark_kit::protocol::{Cause, Entry, Failure, Job, TaskEntry};
use faultmark_lms::{Refusal, Submission};
use std::sync::Arc;
use wildmatch::WildMatch;

const MOST_TESTS: usize = 2000;

/// A task in the language that a student wrote it in.
struct Attempted<'a> {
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

impl Worker<'_> {
    /// Grades one task of a submission, on this thread.
    pub fn grade_alone(&self, submission: Submission, task: &Task) -> Option<TaskResult> {
        self.grade_task(&Work::new(Ok(submission)), task)
    }

    /// `None` for an optional task that was not attempted.
    pub(super) fn grade_task(&self, work: &Work, task: &Task) -> Option<TaskResult> {
        let graded = self.try_task(work, task).or_else(|_| {
            self.site.stop_all_hosts();
            self.try_task(work, task)
        });
        graded.unwrap_or_else(|error| {
            self.site.stop_all_hosts();
            let mut message = format!("The grader failed, which costs you nothing: {error:#}");
            self.site.scrub(&mut message);
            Some(self.undecided(task, Implementation::Error, Validity::Error, message))
        })
    }

    fn try_task(&self, work: &Work, task: &Task) -> Result<Option<TaskResult>> {
        let for_review = |reason| {
            Some(self.undecided(task, Implementation::NeedsReview, Validity::NeedsReview, reason))
        };
        let submission = match &work.submission {
            Ok(submission) => submission,
            Err(_) if task.role == Role::Practice => return Ok(None),
            Err(Refusal::Rejected(reason)) => {
                return Ok(for_review(format!("The submission was not opened: {reason}")));
            }
            Err(Refusal::Unreadable(reason)) => bail!("{reason}"),
        };
        let Some(entry) = self.engine.entry(task) else {
            return self.grade_written(work, submission, task);
        };
        let mut languages: Vec<_> = (task.languages())
            .map(|(language, names)| {
                Attempted::new(self, work, submission, (task, entry), language, names)
            })
            .collect();
        languages.sort_by_key(|attempted| std::cmp::Reverse(attempted.presence()));
        if task.role != Role::Graded && !languages.iter().any(Attempted::is_begun) {
            return Ok(None);
        }
        if languages.iter().filter(|attempted| attempted.presence() == Presence::Found).count() > 1
        {
            return Ok(for_review(
                "It was handed in in more than one language. Keep only the one that you mean."
                    .into(),
            ));
        }
        let mut result = self.blank(task);
        languages[0].grade_implementation(&mut result)?;
        languages[0].grade_tests(&mut result)?;
        result.problems.dedup();
        marks::mark(task, &mut result);
        Ok(Some(result))
    }

    /// The faults that this grading runs.
    fn faults(&self, task: &Task) -> Vec<&Entry> {
        let faults = self
            .engine
            .entry(task)
            .into_iter()
            .flat_map(|entry| &entry.faults)
            .filter(|_| task.has_test());
        faults
            .filter(|fault| {
                !(self.engine.options.self_check
                    && self.engine.assignment.is_held_back(task.id(), &fault.id))
            })
            .collect()
    }

    fn blank(&self, task: &Task) -> TaskResult {
        let assignment = &self.engine.assignment;
        let mut result =
            TaskResult { id: task.id().into(), role: task.role, ..TaskResult::default() };
        for fault in self.faults(task) {
            let held_back = assignment.is_held_back(task.id(), &fault.id)
                && !assignment.manifest.release_held_back;
            result.faults.insert(fault.id.clone(), FaultStatus::NotRun);
            result.fault_details.insert(
                fault.id.clone(),
                FaultDetail { hint: fault.text.clone(), held_back, ..FaultDetail::default() },
            );
            result.held_back.count += usize::from(held_back);
        }
        if self.engine.options.self_check {
            let all = self
                .engine
                .entry(task)
                .filter(|_| task.has_test())
                .map_or(0, |entry| entry.faults.len());
            result.held_back.count =
                all - result.faults.len() + assignment.term.left_out.get(task.id()).unwrap_or(&0);
        }
        result
    }

    fn undecided(
        &self,
        task: &Task,
        implementation: Implementation,
        test: Validity,
        reason: String,
    ) -> TaskResult {
        let test = if task.has_test() { test } else { Validity::Missing };
        let problems = vec![Failure::new(Cause::Unclear, reason)];
        let mut result = TaskResult { implementation, test, problems, ..self.blank(task) };
        marks::mark(task, &mut result);
        result
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Presence {
    /// Not even another file in this language.
    Absent,
    Missing,
    Unclear,
    Found,
}

impl<'a> Attempted<'a> {
    fn new(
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

    fn presence(&self) -> Presence {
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
    fn is_begun(&self) -> bool {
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
            _ => self.worker.probe(&ready, self.task, file),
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

    fn grade_implementation(&self, result: &mut TaskResult) -> Result<()> {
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
            _ => {
                let job = Job::Serve { task: self.task.id().into(), source: probed.source.clone() };
                Target::Student(self.worker.site.zygote(&ready)?, job)
            }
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

    fn grade_tests(&self, result: &mut TaskResult) -> Result<()> {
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
            source: &probed.source,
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
        let verdicts: Vec<_> = examined.tests.iter().map(|test| test.validity).collect();
        result.test = verdict::suite_validity(
            &verdicts,
            result.faults.values().all(|status| *status == FaultStatus::Caught),
        );
        result.tests = examined.tests;
        if !result.checks.is_empty() {
            result.own_code_failure = failure_on_own_code(&suite, tests)?;
            result.own_code =
                if result.own_code_failure.is_some() { OwnCode::Fails } else { OwnCode::Passes };
        }
        Ok(())
    }
}

/// Tries again those tests that may have failed by chance.
fn failure_on_own_code(suite: &Suite, mut tests: Vec<String>) -> Result<Option<Failure>> {
    let mut first = None;
    for attempt in 0..verdict::OWN_CODE_TRIES {
        let run = suite.run(&tests, Subject::OwnCode, attempt, &[], |_| true)?;
        let failed: Vec<_> =
            run.outcomes.into_iter().filter(|outcome| outcome.failure.is_some()).collect();
        if let Some(certain) = failed.iter().find(|outcome| !outcome.random || outcome.timed_out) {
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
