use super::*;
use crate::manifest::Manifest;
use crate::result::{CheckResult, TestResult};
use FaultStatus::{Caught, Crashed, Missed, NotRun};
use faultmark_kit::protocol::{Entry, Failure};
use proptest::prelude::*;

const WRONG: Option<Cause> = Some(Cause::Assertion);
const UNCLEAR: Option<Cause> = Some(Cause::Unclear);

fn task(extra: &str) -> Task {
    let text = format!(
        "format = 1\nname = 'n'\ncatalogue = 'python'\n[[task]]\nid = 't'\n{extra}\n\
         points = {{ implementation = 8, test = 12 }}\npython = {{ file = 'f.py', test = 't' }}\n\
         checks = {{ 0 = {{ weight = 0, required = true }}, 1.weight = 3 }}"
    );
    Manifest::parse(&text).unwrap().tasks.remove(0)
}

fn facts(checks: &[Option<Cause>], faults: &[FaultStatus]) -> TaskResult {
    let check = |(index, cause): (usize, &Option<Cause>)| CheckResult {
        name: index.to_string(),
        failure: cause.map(|cause| Failure::new(cause, format!("reason {index}"))),
    };
    let checks: Vec<_> = checks.iter().enumerate().map(check).collect();
    TaskResult {
        implementation: if checks.is_empty() {
            Implementation::Missing
        } else {
            crate::verdict::implementation(&checks)
        },
        checks,
        faults: faults
            .iter()
            .enumerate()
            .map(|(index, status)| (index.to_string(), *status))
            .collect(),
        ..TaskResult::default()
    }
}

fn marked(extra: &str, mut result: TaskResult) -> TaskResult {
    mark(&task(extra), &mut result);
    result
}

fn points(extra: &str, result: TaskResult) -> (f64, f64) {
    let result = marked(extra, result);
    (result.score, result.unmarked)
}

#[test]
fn code_earns_the_weights_of_the_groups_that_it_passes() {
    for (checks, expected) in [
        ([None, None, None], (8.0, 0.0)),
        ([None, WRONG, None], (2.0, 0.0)),
        ([None, None, WRONG], (6.0, 0.0)),
        ([WRONG, None, None], (0.0, 0.0)),
        ([None, UNCLEAR, None], (2.0, 6.0)),
        ([None, UNCLEAR, WRONG], (0.0, 6.0)),
        ([UNCLEAR, None, WRONG], (0.0, 6.0)),
        ([UNCLEAR, None, UNCLEAR], (0.0, 8.0)),
        ([WRONG, UNCLEAR, None], (0.0, 0.0)),
    ] {
        assert_eq!(points("", facts(&checks, &[])), expected, "{checks:?}");
    }
    assert_eq!(points("", facts(&[None], &[])), (0.0, 0.0));
}

#[test]
fn only_what_is_unclear_goes_to_review() {
    assert_eq!(marked("", facts(&[None, WRONG, None], &[])).reviews, []);
    assert_eq!(marked("", facts(&[], &[])).reviews, []);
    let reviews = marked("", facts(&[None, UNCLEAR, WRONG], &[])).reviews;
    assert_eq!(
        (reviews.len(), &*reviews[0].id, &*reviews[0].answer),
        (1, "implementation", "reason 1")
    );
    assert!(reviews[0].prompt.starts_with("The implementation could not be marked"));
}

#[test]
fn a_test_earns_its_share_of_the_faults() {
    let result = || facts(&[], &[Caught, Crashed, Missed, NotRun]);
    assert_eq!(points("", result()), (6.0, 0.0));
    assert_eq!(points("crashed_credit = 0.5", result()), (4.5, 0.0));
    assert_eq!(points("", TaskResult { test: Validity::Valid, ..facts(&[], &[]) }), (12.0, 0.0));
    assert_eq!(
        points(
            "",
            TaskResult { test: Validity::NeedsReview, ..facts(&[], &[Caught, Missed, Missed]) }
        ),
        (4.0, 8.0)
    );
}

#[test]
fn an_assumption_costs_only_what_the_manifest_says() {
    let entry = vec![Entry { id: "a".into(), text: String::new() }];
    let with =
        |test: &TestResult| TaskResult { tests: vec![test.clone()], ..facts(&[], &[Caught]) };
    for test in [
        TestResult { assumes: entry.clone(), ..TestResult::default() },
        TestResult { rejects: entry, ..TestResult::default() },
    ] {
        assert_eq!(points("", with(&test)).0, 12.0);
        assert_eq!(points("assumption_credit = 0.25", with(&test)).0, 3.0);
    }
    assert_eq!(points("assumption_credit = 0.25", with(&TestResult::default())).0, 12.0);
}

#[test]
fn an_error_is_unmarked_and_not_a_zero() {
    assert_eq!(
        points("", TaskResult { test: Validity::Error, ..facts(&[None, None, None], &[NotRun]) }),
        (8.0, 12.0)
    );
}

#[test]
fn totals_take_in_reviews_and_leave_bonus_out_of_the_maximum() {
    let graded = marked("", facts(&[None, UNCLEAR, None], &[Caught, Missed, Missed]));
    let bonus = TaskResult { role: Role::Bonus, max: 15.0, ..graded.clone() };
    let mut result = StudentResult { tasks: vec![graded, bonus], ..StudentResult::default() };
    result.tasks[0].reviews[0].points = Some(1.234);
    total(&mut result);
    assert_eq!((result.score, result.max, result.unmarked), (13.23, 20.0, 6.0));
    assert_eq!(round(-0.0).to_string(), "0");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn marks_stay_in_range_and_catching_more_never_costs(
        checks in prop::collection::vec(prop::sample::select(vec![None, WRONG, UNCLEAR]), 0..5),
        mut faults in prop::collection::vec(prop::sample::select(vec![NotRun, Missed, Crashed, Caught]), 1..9),
    ) {
        let (score, unmarked) = points("crashed_credit = 0.5", facts(&checks, &faults));
        prop_assert!(score >= 0.0 && unmarked >= 0.0 && score + unmarked <= 20.011);
        faults[0] = Caught;
        prop_assert!(points("crashed_credit = 0.5", facts(&checks, &faults)).0 >= score);
    }
}
