//! Turns the facts of runs into verdicts, by sequential tests that stop as early as they can.

use crate::result::{CheckResult, FaultStatus, Implementation, OwnCode, TaskResult, Validity};
use faultmark_kit::protocol::Cause;

/// Validity weighs a test that fails correct code this often against one that fails it half the time.
const HONEST_FLAKINESS: f64 = 0.025;
const PASSES_TO_ACCEPT: f64 = 11.0;
const FAILURES_TO_REJECT: f64 = 5.0;
/// A test goes on to the faults after this many straight passes, and the last few come after them.
const PASSES_BEFORE_FAULTS: f64 = 4.0;
const PASSES_AFTER_FAULTS: f64 = 3.0;
/// Where outcomes vary with the seed, a fault goes to the outcome that first leads by this much.
const LEAD: u32 = 4;
/// A test on the very edge between two verdicts goes to the nearer one after this many runs.
const MOST_RUNS: u32 = 200;
/// Tries of a random test on the student's own code. An honest flake outlasts them 4e-7 of the time.
pub const OWN_CODE_TRIES: u32 = 4;

/// The runs of one test on one correct variant.
#[derive(Clone, Copy, Debug, Default)]
pub struct ValidityTrial {
    pub passes: u32,
    pub failures: u32,
    hopeless: bool,
}

impl ValidityTrial {
    /// `certain` says that a failure was a timeout with no chance in it, which is too slow to repeat.
    pub fn record(&mut self, passed: bool, certain: bool) {
        self.hopeless |= !passed && certain && self.passes == 0;
        *(if passed { &mut self.passes } else { &mut self.failures }) += 1;
    }

    /// How many passes one failure outweighs, by their likelihood ratios.
    fn failure_weight() -> f64 {
        (0.5 / HONEST_FLAKINESS).ln() / ((1.0 - HONEST_FLAKINESS) / 0.5).ln()
    }

    /// The evidence for the test, in passes.
    fn evidence(self) -> f64 {
        f64::from(self.passes) - f64::from(self.failures) * Self::failure_weight()
    }

    /// Whether the test is valid, once that is known.
    pub fn outcome(self) -> Option<bool> {
        let (accept, reject) = (PASSES_TO_ACCEPT, -FAILURES_TO_REJECT * Self::failure_weight());
        if self.hopeless || self.evidence() <= reject {
            Some(false)
        } else if self.evidence() >= accept {
            Some(true)
        } else {
            (self.passes + self.failures >= MOST_RUNS)
                .then_some(self.evidence() - reject > accept - self.evidence())
        }
    }

    /// Whether it is worth running on the faults.
    pub fn is_promising(self) -> bool {
        self.outcome().unwrap_or(self.evidence() >= PASSES_BEFORE_FAULTS)
    }

    /// Whether another pass would still leave some runs for after the faults.
    pub fn has_runs_to_spare(self) -> bool {
        self.evidence() + 1.0 + PASSES_AFTER_FAULTS <= PASSES_TO_ACCEPT
    }
}

/// What one run of a test on a fault counts as.
pub fn fault_status(failure: Option<Cause>, differed: bool) -> FaultStatus {
    match failure.filter(|_| differed) {
        None => FaultStatus::Missed,
        Some(Cause::Assertion | Cause::Callee) => FaultStatus::Caught,
        Some(Cause::BlewUp | Cause::Hung | Cause::Unclear) => FaultStatus::Crashed,
    }
}

/// The runs of one test on one fault.
#[derive(Clone, Copy, Debug, Default)]
pub struct FaultTrial {
    caught: u32,
    crashed: u32,
    missed: u32,
    outcome: Option<FaultStatus>,
}

impl FaultTrial {
    /// `certain` says that no seed could have changed the run. Runs after the outcome are ignored.
    pub fn record(&mut self, status: FaultStatus, certain: bool) {
        if self.outcome.is_some() {
            return;
        }
        *match status {
            FaultStatus::Caught => &mut self.caught,
            FaultStatus::Crashed => &mut self.crashed,
            FaultStatus::Missed | FaultStatus::NotRun => &mut self.missed,
        } += 1;
        let exposed = self.caught + self.crashed;
        if certain && exposed + self.missed == 1 {
            self.outcome = Some(status);
        } else if exposed.abs_diff(self.missed) >= LEAD || exposed + self.missed >= MOST_RUNS {
            self.outcome = Some(if exposed <= self.missed {
                FaultStatus::Missed
            } else if self.caught >= self.crashed {
                FaultStatus::Caught
            } else {
                FaultStatus::Crashed
            });
        }
    }

    pub fn has_missed(self) -> bool {
        self.missed > 0
    }

    pub fn outcome(self) -> Option<FaultStatus> {
        self.outcome
    }
}

/// Gives the verdict on all of a task's tests, once everything else about the task is known.
pub fn settle_tests(task: &mut TaskResult) {
    // A test that correct code of the student's own passes in time may be slow only by the grader's doing.
    let is_sound =
        task.implementation == Implementation::Correct && task.own_code == OwnCode::Passes;
    for test in task.tests.iter_mut().filter(|test| is_sound && test.validity != Validity::Valid) {
        if let Some(failure) = test.failure.as_mut().filter(|failure| failure.cause == Cause::Hung)
        {
            failure.message = format!(
                "{} passes on the student's own correct code, but ran out of time on the reference.",
                test.name
            );
            (test.validity, failure.cause) = (Validity::NeedsReview, Cause::Unclear);
        }
    }
    let verdicts: Vec<_> = task.tests.iter().map(|test| test.validity).collect();
    task.test = suite_validity(
        &verdicts,
        task.faults.values().all(|status| *status == FaultStatus::Caught),
    );
}

/// Only the bad tests of a suite are set aside.
fn suite_validity(tests: &[Validity], all_caught: bool) -> Validity {
    if all_caught && tests.contains(&Validity::Valid) {
        return Validity::Valid;
    }
    let precedence =
        [Validity::NeedsReview, Validity::Valid, Validity::Unreliable, Validity::Invalid];
    precedence.into_iter().find(|verdict| tests.contains(verdict)).unwrap_or(Validity::Missing)
}

pub fn implementation(checks: &[CheckResult]) -> Implementation {
    let causes = || checks.iter().filter_map(|check| Some(check.failure.as_ref()?.cause));
    match (causes().any(|cause| cause != Cause::Unclear), causes().next()) {
        (true, _) => Implementation::Wrong,
        (false, Some(_)) => Implementation::NeedsReview,
        (false, None) => Implementation::Correct,
    }
}

#[cfg(test)]
mod tests;
