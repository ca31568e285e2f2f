//! Finds, for each of a student's tests, a correct variant that it passes.

use super::suite::{Attempt, Outcome, Subject, Suite};
use crate::result::{TestResult, Validity};
use crate::verdict::ValidityTrial;
use anyhow::Result;
use faultmark_kit::protocol::{Cause, Entry, Variant};
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

/// How many combinations of alternatives a test is tried on, and on how many it may run out of time.
const MOST_BASES: usize = 64;
const MOST_TIMEOUTS: u32 = 3;
/// Later attempts are rare, and a transcript may be large.
const ATTEMPTS_KEPT: u32 = 8;

/// The tests that run together, on the correct variant that they are being tried on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Group {
    pub base: Variant,
    pub tests: Vec<String>,
}

pub struct Candidate {
    pub report: TestResult,
    /// `None` once it has failed on every correct variant.
    pub base: Option<Variant>,
    pub trial: ValidityTrial,
    /// Whether its runs have varied with the seed alone, and not with a clock, say.
    pub steady: bool,
    /// The run that the base is meant to mend, and the first that failed on the base.
    mending: Option<Rc<Attempt>>,
    failing: Option<Rc<Attempt>>,
    untried: VecDeque<(Variant, Rc<Attempt>)>,
    considered: Vec<Variant>,
    timeouts: u32,
}

pub struct Validator<'a> {
    pub suite: &'a Suite<'a>,
    pub alternatives: &'a [Entry],
    pub candidates: Vec<Candidate>,
    correct_runs: HashMap<(Group, u32), Rc<Attempt>>,
}

impl<'a> Validator<'a> {
    pub fn new(suite: &'a Suite<'a>, alternatives: &'a [Entry], tests: &[String]) -> Self {
        let candidate = |name: &String| Candidate {
            report: TestResult {
                name: name.clone(),
                validity: Validity::Invalid,
                makes_no_call: true,
                ..TestResult::default()
            },
            base: Some(Variant { task: suite.task.id().into(), ..Variant::default() }),
            trial: ValidityTrial::default(),
            steady: true,
            mending: None,
            failing: None,
            untried: VecDeque::new(),
            considered: Vec::new(),
            timeouts: 0,
        };
        Validator {
            suite,
            alternatives,
            candidates: tests.iter().map(candidate).collect(),
            correct_runs: HashMap::new(),
        }
    }

    pub fn groups(&self) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for Candidate { base, report, .. } in &self.candidates {
            let Some(base) = base else { continue };
            match groups.iter_mut().find(|group| group.base == *base) {
                Some(group) => group.tests.push(report.name.clone()),
                None => groups.push(Group { base: base.clone(), tests: vec![report.name.clone()] }),
            }
        }
        groups
    }

    pub fn members<'s>(&'s self, group: &'s Group) -> impl Iterator<Item = &'s Candidate> {
        self.candidates.iter().filter(|candidate| candidate.is_in(group))
    }

    /// Runs tests until each has either been rejected or got as far as `far_enough` asks.
    pub fn run_until(&mut self, far_enough: fn(ValidityTrial) -> bool) -> Result<()> {
        while let Some(group) = self
            .groups()
            .into_iter()
            .find(|group| self.members(group).any(|member| !far_enough(member.trial)))
        {
            self.run_once(&group)?;
        }
        Ok(())
    }

    /// A fresh run, never one from the cache, as its place among the other runs is part of the point.
    pub fn run_once(&mut self, group: &Group) -> Result<()> {
        let attempt = self
            .members(group)
            .map(|member| member.trial.passes + member.trial.failures)
            .max()
            .unwrap_or(0);
        let first = self.correct_runs.get(&(group.clone(), 0)).cloned();
        let run = self.run_correct(group, attempt)?;
        let strayed = first.and_then(|first| run.transcript.first_difference(&first.transcript));
        for index in 0..self.candidates.len() {
            let candidate = &mut self.candidates[index];
            if candidate.is_in(group)
                && let Some(outcome) = run.outcome(&candidate.report.name)
            {
                candidate.steady &=
                    outcome.random || strayed.is_none_or(|step| step >= outcome.end);
                if candidate.record(outcome, &run) == Some(false) {
                    self.try_next_base(index)?;
                }
            }
        }
        Ok(())
    }

    /// What the group does on its correct variant under one seed.
    pub fn baseline(&mut self, group: &Group, attempt: u32) -> Result<Rc<Attempt>> {
        let known = self.correct_runs.get(&(group.clone(), attempt)).cloned();
        known.map_or_else(|| self.run_correct(group, attempt), Ok)
    }

    fn run_correct(&mut self, group: &Group, attempt: u32) -> Result<Rc<Attempt>> {
        let first = self.correct_runs.get(&(group.clone(), 0));
        let guide = first.map(|first| first.transcript.guide(true)).unwrap_or_default();
        let run = Rc::new(self.suite.run(
            &group.tests,
            Subject::Correct(&group.base),
            attempt,
            guide,
            |_| false,
        )?);
        if attempt < ATTEMPTS_KEPT {
            self.correct_runs.insert((group.clone(), attempt), run.clone());
        }
        Ok(run)
    }

    /// Goes breadth first through the sets of alternatives, adding to a set only if it changed what the test saw.
    fn try_next_base(&mut self, index: usize) -> Result<()> {
        let candidate = &mut self.candidates[index];
        let (Some(rejected), Some(failing)) = (candidate.base.take(), candidate.failing.take())
        else {
            return Ok(());
        };
        self.correct_runs.retain(|(group, _), _| {
            group.base != rejected || !group.tests.contains(&candidate.report.name)
        });
        if candidate.trial.passes > 0 && candidate.report.validity == Validity::Invalid {
            candidate.report.validity = Validity::Unreliable;
        }
        let timed_out =
            failing.outcome(&candidate.report.name).is_some_and(|outcome| outcome.timed_out);
        candidate.timeouts += u32::from(timed_out);
        if candidate.timeouts >= MOST_TIMEOUTS {
            return Ok(());
        }
        let mended_nothing = candidate.repeats_failure(&failing);
        for alternative in self.alternatives.iter().filter(|_| !mended_nothing) {
            let mut base = rejected.clone();
            let chosen = self.alternatives.iter().filter(|other| {
                other.id == alternative.id || rejected.alternatives.contains(&other.id)
            });
            base.alternatives = chosen.map(|entry| entry.id.clone()).collect();
            if base == rejected
                || candidate.considered.contains(&base)
                || candidate.considered.len() == MOST_BASES
            {
                continue;
            }
            let telling = failing.transcript.is_complete() || timed_out;
            if !telling || self.suite.answers_alike(&base, &failing.transcript)?.is_none() {
                candidate.considered.push(base.clone());
                candidate.untried.push_back((base, failing.clone()));
            }
        }
        (candidate.base, candidate.mending) = candidate.untried.pop_front().unzip();
        (candidate.trial, candidate.steady) = (ValidityTrial::default(), true);
        Ok(())
    }

    pub fn into_reports(self) -> Vec<TestResult> {
        let finish = |Candidate { mut report, base, trial, .. }| {
            if let Some(base) = base {
                report.validity = Validity::Valid;
                (report.runs, report.failed_runs) = (trial.passes + trial.failures, trial.failures);
                report.assumes = self
                    .alternatives
                    .iter()
                    .filter(|entry| base.alternatives.contains(&entry.id))
                    .cloned()
                    .collect();
                if trial.failures == 0 {
                    (report.failure, report.output) = Default::default();
                }
            }
            report
        };
        self.candidates.into_iter().map(finish).collect()
    }
}

impl Candidate {
    fn is_in(&self, group: &Group) -> bool {
        self.base.as_ref() == Some(&group.base) && group.tests.contains(&self.report.name)
    }

    /// Counts a run, and returns whether the test is valid on this base, once that is known.
    fn record(&mut self, outcome: &Outcome, run: &Rc<Attempt>) -> Option<bool> {
        if self.trial.outcome().is_some() && outcome.failure.is_none() {
            return self.trial.outcome();
        }
        self.report.runs += 1;
        self.report.makes_no_call &= outcome.end == 0;
        if let Some(failure) = &outcome.failure {
            self.report.failed_runs += 1;
            self.steady &= outcome.random;
            self.failing.get_or_insert_with(|| run.clone());
            if self.report.failure.is_none() {
                (self.report.failure, self.report.output) =
                    (Some(failure.clone()), outcome.output.clone());
            }
            if failure.cause == Cause::Unclear {
                (self.report.validity, self.report.failure) =
                    (Validity::NeedsReview, Some(failure.clone()));
            }
        }
        let certain = !outcome.random && (outcome.timed_out || self.repeats_failure(run));
        self.trial.record(outcome.failure.is_none(), certain);
        self.trial.outcome()
    }

    /// Whether this run saw just what the run on the last base saw.
    fn repeats_failure(&self, run: &Attempt) -> bool {
        self.mending
            .as_ref()
            .is_some_and(|earlier| run.transcript.doubtful_from(&earlier.transcript).is_none())
    }
}
