//! Finds what a student's valid tests catch.

use super::suite::{Attempt, Subject, Suite};
use super::validate::{Group, Validator};
use crate::result::{FaultDetail, FaultStatus, TestResult};
use crate::verdict::{FaultTrial, ValidityTrial, fault_status};
use anyhow::Result;
use faultmark_kit::protocol::{Entry, Variant};
use std::rc::Rc;

/// How many validity runs are spread among the faults.
const INTERLEAVED: usize = 4;
/// How many runs are repeated to tell a catch from luck: in all, or for each catch once one was luck.
const REPEATS: usize = 4;

pub struct Examined {
    pub tests: Vec<TestResult>,
    /// In the order of the faults that were asked about.
    pub faults: Vec<Finding>,
}

/// What tests made of one variant.
#[derive(Clone)]
pub struct Finding {
    pub status: FaultStatus,
    pub detail: FaultDetail,
    witness: Option<Rc<Witness>>,
}

/// The run that settled a catch.
struct Witness {
    tests: Vec<String>,
    variant: Variant,
    attempt: u32,
    run: Attempt,
}

pub fn examine(
    suite: &Suite,
    tests: &[String],
    alternatives: &[Entry],
    faults: &[&Entry],
) -> Result<Examined> {
    let mut validator = Validator::new(suite, alternatives, tests);
    let standing = |validator: &Validator| -> Vec<_> {
        validator
            .candidates
            .iter()
            .map(|candidate| (candidate.base.clone(), candidate.steady))
            .collect()
    };
    // The faults are judged again if the later validity runs change the standing of a test.
    let mut findings = loop {
        validator.run_until(ValidityTrial::is_promising)?;
        let before = standing(&validator);
        let mut findings = vec![
            Finding {
                status: FaultStatus::NotRun,
                detail: FaultDetail::default(),
                witness: None
            };
            faults.len()
        ];
        for group in validator.groups() {
            for (index, (fault, finding)) in faults.iter().zip(&mut findings).enumerate() {
                let variant = Variant { fault: Some(fault.id.clone()), ..group.base.clone() };
                finding.merge(judge(&mut validator, &group, &variant)?);
                let is_due = (index + 1) % faults.len().div_ceil(INTERLEAVED) == 0;
                if is_due
                    && validator.members(&group).any(|member| member.trial.has_runs_to_spare())
                {
                    validator.run_once(&group)?;
                }
            }
        }
        validator.run_until(|trial| trial.outcome().is_some())?;
        if standing(&validator) == before {
            break findings;
        }
    };
    discount_luck(suite, &mut findings)?;
    for group in validator.groups().iter().filter(|group| group.base.alternatives.is_empty()) {
        for alternative in alternatives {
            let variant =
                Variant { alternatives: vec![alternative.id.clone()], ..group.base.clone() };
            let rejecting = judge(&mut validator, group, &variant)?.detail.by;
            for candidate in validator
                .candidates
                .iter_mut()
                .filter(|candidate| rejecting.contains(&candidate.report.name))
            {
                candidate.report.rejects.push(alternative.clone());
            }
        }
    }
    Ok(Examined { tests: validator.into_reports(), faults: findings })
}

/// A test that goes by a clock, a process id or an unseeded coin fails on some faults that it triggers and not on
/// others. Only tests with that pattern have their catches repeated, and under one seed an honest catch always repeats.
fn discount_luck(suite: &Suite, findings: &mut [Finding]) -> Result<()> {
    if !findings.iter().any(|finding| finding.detail.triggered && !finding.status.is_exposed()) {
        return Ok(());
    }
    let catches = findings.iter().filter(|finding| finding.witness.is_some()).count();
    let mut erratic = false;
    for round in 0..REPEATS {
        if !erratic && round * catches >= REPEATS {
            break;
        }
        for Finding { status, detail, witness } in findings.iter_mut() {
            if witness.as_ref().map_or(Ok(false), |witness| witness.was_luck(suite))? {
                (erratic, *status, *witness) = (true, FaultStatus::Missed, None);
                (detail.by, detail.by_chance) = Default::default();
            }
        }
    }
    Ok(())
}

impl Witness {
    /// Whether the tests that failed pass when they are given the very same answers again.
    fn was_luck(&self, suite: &Suite) -> Result<bool> {
        let Witness { tests, variant, attempt, run } = self;
        let hung = |again: &Attempt| again.outcomes.last().is_some_and(|last| last.timed_out);
        let again = suite.run(
            tests,
            Subject::Changed(variant),
            *attempt,
            run.transcript.guide(true),
            hung,
        )?;
        let mut failed = run.outcomes.iter().filter(|outcome| outcome.failure.is_some());
        Ok(run.transcript.first_difference(&again.transcript).is_none()
            && failed
                .all(|then| again.outcome(&then.test).is_some_and(|now| now.failure.is_none())))
    }
}

/// Runs a group of tests on a changed variant, under seed after seed, until what they make of it is settled.
fn judge(validator: &mut Validator, group: &Group, variant: &Variant) -> Result<Finding> {
    let suite = validator.suite;
    let mut trials: Vec<_> = (validator.members(group))
        .map(|member| (member.report.name.clone(), member.steady, FaultTrial::default()))
        .collect();
    let (mut detail, mut last_failing) = (FaultDetail::default(), None);
    for attempt in 0.. {
        let outcomes = || trials.iter().map(|(.., trial)| trial.outcome());
        if outcomes().all(|outcome| outcome.is_some())
            || outcomes().any(|outcome| outcome == Some(FaultStatus::Caught))
        {
            break;
        }
        let baseline = validator.baseline(group, attempt)?;
        if baseline.transcript.is_complete()
            && let Some(random) = suite.answers_alike(variant, &baseline.transcript)?
        {
            for (test, steady, trial) in &mut trials {
                let random = random || baseline.outcome(test).is_none_or(|outcome| outcome.random);
                trial.record(FaultStatus::Missed, *steady && !random);
            }
            continue;
        }
        let status = |run: &Attempt, test: &str, doubtful: Option<usize>| {
            let outcome = run.outcome(test)?;
            let differed = doubtful.is_some_and(|step| step < outcome.end);
            Some((
                fault_status(outcome.failure.as_ref().map(|failure| failure.cause), differed),
                outcome.random,
            ))
        };
        // Once a fault has hung a test that is still in question, waiting for it to hang the rest adds nothing.
        let enough = |run: &Attempt| {
            let last = run.outcomes.last().filter(|outcome| outcome.timed_out);
            let open = |test: &str| {
                trials.iter().any(|(name, _, trial)| name == test && trial.outcome().is_none())
            };
            let doubtful = run.transcript.doubtful_from(&baseline.transcript);
            last.is_some_and(|last| open(&last.test) && doubtful.is_some())
        };
        let run = suite.run(
            &group.tests,
            Subject::Changed(variant),
            attempt,
            baseline.transcript.guide(false),
            enough,
        )?;
        if let Some(step) =
            run.transcript.first_difference(&baseline.transcript).filter(|_| !detail.triggered)
        {
            (detail.triggered, detail.call) = (true, Some(run.transcript.steps[step].to_string()));
        }
        let doubtful = run.transcript.doubtful_from(&baseline.transcript);
        for (test, steady, trial) in &mut trials {
            if let Some((status, random)) = status(&run, test, doubtful) {
                trial.record(status, *steady && !random);
            }
        }
        if run.outcomes.iter().any(|outcome| outcome.failure.is_some()) {
            let (tests, variant) = (group.tests.clone(), variant.clone());
            last_failing = Some(Witness { tests, variant, attempt, run });
        }
    }
    let settled = || trials.iter().filter_map(|(test, _, trial)| Some((test, trial.outcome()?)));
    detail.by =
        settled().filter(|(_, status)| status.is_exposed()).map(|(test, _)| test.clone()).collect();
    let mut catchers = trials.iter().filter(|(test, ..)| detail.by.contains(test));
    detail.by_chance = !detail.by.is_empty() && catchers.all(|(.., trial)| trial.has_missed());
    detail.call.iter_mut().for_each(|call| suite.worker.site.scrub(call));
    Ok(Finding {
        status: settled().map(|(_, status)| status).max().unwrap_or(FaultStatus::NotRun),
        witness: last_failing.filter(|_| !detail.by.is_empty()).map(Rc::new),
        detail,
    })
}

impl Finding {
    fn merge(&mut self, other: Finding) {
        self.status = self.status.max(other.status);
        self.witness = self.witness.take().or(other.witness);
        self.detail.triggered |= other.detail.triggered;
        self.detail.call = self.detail.call.take().or(other.detail.call);
        self.detail.by_chance |= other.detail.by_chance;
        self.detail.by.extend(other.detail.by);
    }
}
