//! Finds the rejected tests that may have failed only because a run has two processes.

use super::suite::{Subject, Suite};
use super::work::searchable;
use crate::result::{TestResult, Validity};
use crate::run::Target;
use anyhow::Result;
use faultmark_kit::protocol::Cause;
use faultmark_lms::File;
use regex::Regex;
use std::sync::LazyLock;

/// Where chance is involved, a test is tried under this many seeds, and one of them may disagree.
const SEEDS: u32 = 4;
/// How the Python host refuses a private name, which no test may rely on.
const PRIVATE: &str = "only public ones can be used";
/// A file with one of these reads code, which is just what two processes are there to prevent.
static INSPECTION: LazyLock<Regex> = LazyLock::new(|| {
    let words =
        r"getsource|__(code|closure|globals|traceback)__|_getframe|(import|from) dis(?-u:\b)";
    Regex::new(words).expect("the pattern is valid")
});

/// Sends to review each test that passes the student's code in one process and fails the same code in two.
pub fn excuse(
    suite: &Suite,
    file: &File,
    own_code: &Target,
    tests: &mut [TestResult],
) -> Result<()> {
    if INSPECTION.is_match(&searchable(file)) {
        return Ok(());
    }
    let is_suspect = |test: &&mut TestResult| {
        matches!(test.validity, Validity::Invalid | Validity::Unreliable)
            && test.failure.as_ref().is_some_and(|it| !it.message.contains(PRIVATE))
    };
    let mut open: Vec<_> = tests.iter_mut().filter(is_suspect).map(|test| (test, 0)).collect();
    for attempt in 0..SEEDS {
        let run = |names: &[String], subject| {
            suite.run(names, subject, attempt, Default::default(), |_| false)
        };
        let names: Vec<_> = open.iter().map(|(test, _)| test.name.clone()).collect();
        let apart = run(&names, Subject::OwnCodeApart(own_code))?;
        let failed = apart.outcomes.iter().filter(|outcome| outcome.failure.is_some());
        let together = run(&Vec::from_iter(failed.map(|it| it.test.clone())), Subject::OwnCode)?;
        open.retain_mut(|(test, doubts)| {
            let outcomes = [apart.outcome(&test.name), together.outcome(&test.name)];
            let is_split = outcomes[1].is_some_and(|outcome| outcome.failure.is_none());
            *doubts += u32::from(!is_split);
            if *doubts <= 1 && attempt + 1 < SEEDS && outcomes.iter().flatten().any(|it| it.random)
            {
                return true;
            }
            if let Some(failure) = test.failure.as_mut().filter(|_| *doubts <= attempt.min(1)) {
                failure.message = format!(
                    "It passes on the student's own code only when both are in one process. {}",
                    failure.message
                );
                (test.validity, failure.cause) = (Validity::NeedsReview, Cause::Unclear);
            }
            false
        });
    }
    Ok(())
}
