use super::*;
use FaultStatus::{Caught, Crashed, Missed};
use faultmark_kit::protocol::Failure;
use std::collections::BTreeMap;

/// The exact chance that a sequential test ends in `true`, when each run succeeds with chance `p`.
fn chance<Trial: Copy + Default>(p: f64, step: impl Fn(&mut Trial, bool) -> Option<bool>) -> f64 {
    let mut open = BTreeMap::from([(0, (Trial::default(), 1.0))]);
    let mut total = 0.0;
    while !open.is_empty() {
        for (successes, (trial, mass)) in std::mem::take(&mut open) {
            for (success, share) in [(true, p), (false, 1.0 - p)] {
                let mut next = trial;
                match step(&mut next, success) {
                    Some(outcome) => total += f64::from(outcome) * mass * share,
                    None => {
                        open.entry(successes + u32::from(success)).or_insert((next, 0.0)).1 +=
                            mass * share
                    }
                }
            }
        }
    }
    total
}

fn accepted(passes: f64) -> f64 {
    chance(passes, |trial: &mut ValidityTrial, passed| {
        trial.record(passed, false);
        trial.outcome()
    })
}

fn credited(fails: f64) -> f64 {
    chance(fails, |trial: &mut FaultTrial, failed| {
        trial.record(if failed { Caught } else { Missed }, false);
        trial.outcome().map(FaultStatus::is_exposed)
    })
}

fn validity(passes: u32, failures: u32) -> ValidityTrial {
    ValidityTrial { passes, failures, hopeless: false }
}

fn fault(runs: &[FaultStatus], certain: bool) -> FaultTrial {
    let mut trial = FaultTrial::default();
    runs.iter().for_each(|status| trial.record(*status, certain));
    trial
}

#[test]
fn validity_errs_within_its_stated_bounds() {
    let wrongly_rejected = 1.0 - accepted(0.975);
    assert!((1e-8..4.5e-7).contains(&wrongly_rejected), "{wrongly_rejected}");
    assert!((4e-4..7.5e-4).contains(&accepted(0.5)), "{}", accepted(0.5));
}

#[test]
fn a_fault_errs_within_its_stated_bound_either_way() {
    for error in [credited(0.025), 1.0 - credited(0.975)] {
        assert!((4e-7..4.5e-7).contains(&error), "{error}");
    }
}

#[test]
fn an_honest_flake_rarely_outlasts_the_tries_on_own_code() {
    assert!(HONEST_FLAKINESS.powi(OWN_CODE_TRIES as i32) < 4e-7);
}

#[test]
fn straight_runs_settle_validity_at_eleven_and_five() {
    assert_eq!([validity(10, 0).outcome(), validity(11, 0).outcome()], [None, Some(true)]);
    assert_eq!([validity(0, 4).outcome(), validity(0, 5).outcome()], [None, Some(false)]);
    assert_eq!([validity(15, 1).outcome(), validity(16, 1).outcome()], [None, Some(true)]);
}

#[test]
fn an_endless_draw_goes_to_the_nearer_verdict() {
    assert_eq!(validity(163, 36).outcome(), None);
    assert_eq!(validity(163, 37).outcome(), Some(true));
    assert_eq!(validity(162, 38).outcome(), Some(false));
    assert_eq!(fault(&[Caught, Missed].repeat(99), false).outcome(), None);
    assert_eq!(fault(&[Caught, Missed].repeat(100), false).outcome(), Some(Missed));
}

#[test]
fn a_certain_failure_settles_validity_only_if_nothing_has_passed() {
    for (before, passed, outcome) in [(0, false, Some(false)), (1, false, None), (0, true, None)] {
        let mut trial = validity(before, 0);
        trial.record(passed, true);
        assert_eq!(trial.outcome(), outcome);
    }
}

#[test]
fn some_validity_runs_come_before_the_faults_and_three_after() {
    assert_eq!(
        [validity(3, 0), validity(4, 0), validity(0, 5)].map(ValidityTrial::is_promising),
        [false, true, false]
    );
    assert_eq!(
        [validity(7, 0), validity(8, 0)].map(ValidityTrial::has_runs_to_spare),
        [true, false]
    );
}

#[test]
fn a_failure_counts_only_where_something_differed() {
    for (cause, status) in [
        (Cause::Assertion, Caught),
        (Cause::Callee, Caught),
        (Cause::BlewUp, Crashed),
        (Cause::Hung, Crashed),
        (Cause::Unclear, Crashed),
    ] {
        assert_eq!(
            [true, false].map(|differed| fault_status(Some(cause), differed)),
            [status, Missed]
        );
    }
    assert_eq!(fault_status(None, true), Missed);
}

#[test]
fn one_run_settles_a_fault_only_if_chance_had_no_part() {
    for status in [Caught, Crashed, Missed] {
        assert_eq!(fault(&[status], true).outcome(), Some(status));
        assert_eq!(fault(&[status; 3], false).outcome(), None);
        assert_eq!(fault(&[status; 4], false).outcome(), Some(status));
    }
    let mut late = fault(&[Missed], false);
    late.record(Caught, true);
    assert_eq!(late.outcome(), None);
    assert_eq!(
        fault(&[Missed, Caught, Caught, Caught, Caught, Caught], true).outcome(),
        Some(Missed)
    );
}

#[test]
fn a_mixed_catch_goes_by_the_majority() {
    assert_eq!(fault(&[Caught, Crashed, Caught, Crashed], false).outcome(), Some(Caught));
    assert_eq!(fault(&[Caught, Crashed, Crashed, Crashed], false).outcome(), Some(Crashed));
    assert_eq!(
        [fault(&[Caught], false), fault(&[Missed], false)].map(FaultTrial::has_missed),
        [false, true]
    );
}

#[test]
fn only_the_bad_tests_of_a_suite_are_set_aside() {
    use Validity::{Invalid, Missing, NeedsReview, Unreliable, Valid};
    assert_eq!(suite_validity(&[Invalid, Valid, Unreliable], false), Valid);
    assert_eq!(suite_validity(&[Invalid, Unreliable], false), Unreliable);
    assert_eq!(suite_validity(&[Invalid], true), Invalid);
    assert_eq!(suite_validity(&[Valid, NeedsReview], false), NeedsReview);
    assert_eq!(suite_validity(&[Valid, NeedsReview], true), Valid);
    assert_eq!(suite_validity(&[], false), Missing);
}

#[test]
fn an_unclear_check_never_passes_and_never_hides_a_failure() {
    let verdict = |causes: &[Option<Cause>]| {
        let check = |cause: &Option<Cause>| CheckResult {
            name: String::new(),
            failure: cause.map(|cause| Failure::new(cause, "")),
        };
        implementation(&causes.iter().map(check).collect::<Vec<_>>())
    };
    assert_eq!(verdict(&[None, None]), Implementation::Correct);
    assert_eq!(verdict(&[None, Some(Cause::Unclear)]), Implementation::NeedsReview);
    assert_eq!(verdict(&[Some(Cause::Unclear), Some(Cause::Assertion)]), Implementation::Wrong);
}

#[test]
fn a_test_that_is_slow_only_on_the_reference_goes_to_a_person() {
    use {Implementation::*, OwnCode::*, Validity::*};
    for (implementation, own_code, validity, cause, verdict) in [
        (Correct, Passes, Invalid, Cause::Hung, Validity::NeedsReview),
        (Wrong, Passes, Invalid, Cause::Hung, Invalid),
        (Correct, Fails, Invalid, Cause::Hung, Invalid),
        (Correct, Passes, Invalid, Cause::Assertion, Invalid),
        (Correct, Passes, Valid, Cause::Hung, Valid),
    ] {
        let test = crate::result::TestResult {
            validity,
            failure: Some(Failure::new(cause, "")),
            ..Default::default()
        };
        let mut task =
            TaskResult { implementation, own_code, tests: vec![test], ..Default::default() };
        settle_tests(&mut task);
        assert_eq!(task.test, verdict);
    }
    for (status, verdict) in [(Caught, Valid), (Missed, Validity::NeedsReview)] {
        let tests = [Valid, Validity::NeedsReview]
            .map(|validity| crate::result::TestResult { validity, ..Default::default() });
        let mut task = TaskResult {
            tests: tests.into(),
            faults: [(String::new(), status)].into(),
            ..Default::default()
        };
        settle_tests(&mut task);
        assert_eq!(task.test, verdict);
    }
}
