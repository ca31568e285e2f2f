//! Turns verdicts into marks.

use crate::manifest::{Role, Task};
use crate::result::{
    FaultStatus, Implementation, Points, Review, StudentResult, TaskResult, Validity,
};
use faultmark_kit::protocol::Cause;

/// Gives a task its automatic points, and a review for those that only a person can give.
pub fn mark(task: &Task, result: &mut TaskResult) {
    let (earned, open) = implementation_shares(task, result);
    let max = task.max() - task.points.test.0;
    result.implementation_points = Some(Points { score: round(earned * max), max });
    let partly_unclear = open > 0.0 && !result.checks.is_empty();
    if result.implementation == Implementation::NeedsReview || partly_unclear {
        ask_for_review(result, "implementation", open * max);
    }
    if task.has_test() {
        let (earned, max) = (test_share(task, result), task.points.test.0);
        result.test_points = Some(Points { score: round(earned * max), max });
        if result.test == Validity::NeedsReview {
            ask_for_review(result, "test", (1.0 - earned) * max);
        }
    }
    result.max = task.max();
    total_task(result);
}

/// The share that is earned, and the further share that is undecided.
fn implementation_shares(task: &Task, result: &TaskResult) -> (f64, f64) {
    if result.checks.is_empty() {
        return (0.0, 1.0);
    }
    let (mut passed, mut unclear, mut all, mut gate_unclear) = (0.0, 0.0, 0.0, false);
    for check in &result.checks {
        let rule = task.check_rule(&check.name);
        all += rule.weight.0;
        match check.failure.as_ref().map(|failure| failure.cause) {
            None => passed += rule.weight.0,
            Some(Cause::Unclear) => {
                unclear += rule.weight.0;
                gate_unclear |= rule.required;
            }
            Some(_) if rule.required => return (0.0, 0.0),
            Some(_) => {}
        }
    }
    if all == 0.0 {
        (0.0, 0.0)
    } else if gate_unclear {
        (0.0, (passed + unclear) / all)
    } else {
        (passed / all, unclear / all)
    }
}

fn test_share(task: &Task, result: &TaskResult) -> f64 {
    let credit = |status: &FaultStatus| match status {
        FaultStatus::Caught => 1.0,
        FaultStatus::Crashed => task.crashed_credit.0,
        FaultStatus::Missed | FaultStatus::NotRun => 0.0,
    };
    let share = match result.faults.len() {
        0 => f64::from(result.test == Validity::Valid),
        count => result.faults.values().map(credit).sum::<f64>() / count as f64,
    };
    let assumes =
        result.tests.iter().any(|test| !test.assumes.is_empty() || !test.rejects.is_empty());
    if assumes { share * task.assumption_credit.0 } else { share }
}

fn ask_for_review(result: &mut TaskResult, part: &str, max: f64) {
    let checks = result.checks.iter().filter_map(|check| check.failure.as_ref());
    let tests = result.tests.iter().filter_map(|test| test.failure.as_ref());
    let failures: Vec<_> = if part == "test" { tests.collect() } else { checks.collect() };
    let mut reasons: Vec<_> = (result.problems.iter().chain(failures))
        .filter(|failure| failure.cause == Cause::Unclear)
        .map(|failure| failure.message.as_str())
        .collect();
    reasons.dedup();
    let prompt = format!("The {part} could not be marked in full automatically.");
    let answer = reasons.join("\n\n");
    result.reviews.push(Review {
        id: part.into(),
        max: round(max),
        prompt,
        answer,
        ..Review::default()
    });
}

/// Adds up a task from its automatic points and its reviews.
pub fn total_task(result: &mut TaskResult) {
    let automatic: f64 = [result.implementation_points, result.test_points]
        .iter()
        .flatten()
        .map(|part| part.score)
        .sum();
    let marked: f64 = result.reviews.iter().filter_map(|review| review.points).sum();
    let waiting =
        result.reviews.iter().filter(|review| review.points.is_none()).map(|review| review.max);
    result.score = round(automatic + marked).min(result.max);
    result.unmarked =
        round(if result.has_error() { result.max - result.score } else { waiting.sum() });
}

/// Adds up a student's tasks. Call it again after a review is marked.
pub fn total(result: &mut StudentResult) {
    result.tasks.iter_mut().for_each(total_task);
    let sum = |part: fn(&TaskResult) -> f64| round(result.tasks.iter().map(part).sum());
    (result.score, result.unmarked, result.max) = (
        sum(|task| task.score),
        sum(|task| task.unmarked),
        sum(|task| if task.role == Role::Graded { task.max } else { 0.0 }),
    );
}

/// To hundredths. Adding zero turns the `-0` of an empty sum into `0`.
pub fn round(points: f64) -> f64 {
    (points * 100.0).round() / 100.0 + 0.0
}

#[cfg(test)]
mod tests;
