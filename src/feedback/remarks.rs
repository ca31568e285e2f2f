//! What there is to say about one task, in any medium.

use crate::result::{
    FaultDetail, FaultStatus, Implementation, OwnCode, TaskResult, TestResult, Validity,
};
use faultmark_kit::protocol::{Cause, Entry, Failure};
use faultmark_kit::shorten;

/// A suite may have hundreds of tests with one cause.
const TESTS_SHOWN: usize = 10;
const LONGEST_MESSAGE: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Good,
    Bad,
    Note,
    Next,
}

#[derive(Clone, Debug)]
pub struct Remark {
    pub tone: Tone,
    pub text: String,
    pub details: Vec<String>,
}

impl Remark {
    pub fn new(tone: Tone, text: impl Into<String>) -> Remark {
        Remark { tone, text: text.into(), details: Vec::new() }
    }

    pub fn with(self, details: impl IntoIterator<Item = String>) -> Remark {
        let lines = details
            .into_iter()
            .flat_map(|detail| detail.lines().map(String::from).collect::<Vec<_>>());
        Remark { details: self.details.into_iter().chain(lines).collect(), ..self }
    }
}

/// Whether the student has anything left to put right.
pub fn falls_short(task: &TaskResult) -> bool {
    next_step(task).is_some()
}

/// Says nothing of a held-back fault but that it exists.
pub fn remarks(task: &TaskResult) -> Vec<Remark> {
    let task = &task.for_student();
    let mut said: Vec<_> = task.problems.iter().map(problem).collect();
    said.extend(implementation(task));
    said.extend(tests(task));
    said.extend(own_code(task));
    said.extend(faults(task));
    said.extend(task.reviews.iter().map(|review| {
        let text = match review.points {
            Some(points) => {
                format!("{}: {points} of {}, marked by the staff.", review.id, review.max)
            }
            None if review.max == 0.0 => format!("{}: for the staff to read.", review.id),
            None => {
                format!("{}: for the staff to read, and worth up to {}.", review.id, review.max)
            }
        };
        Remark::new(Tone::Note, text).with([review.comment.clone()])
    }));
    said.extend(task.notes.iter().map(|note| first_line(Tone::Note, note)));
    said.extend(next_step(task).map(|step| Remark::new(Tone::Next, step)));
    said
}

fn first_line(tone: Tone, text: &str) -> Remark {
    let text = shorten(text, LONGEST_MESSAGE);
    let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
    Remark::new(tone, first).with([rest.into()])
}

fn problem(failure: &Failure) -> Remark {
    first_line(Tone::Bad, &failure.message)
        .with(explain(&Failure { message: String::new(), ..failure.clone() }))
}

/// The lines that say where and how something failed.
pub fn explain(failure: &Failure) -> Vec<String> {
    let Failure { message, line, code, call, expected, got, .. } = failure;
    let place =
        line.map(|line| format!("line {line}: {}", code.as_deref().unwrap_or_default().trim()));
    let call = call.as_ref().map(|call| match (expected, got) {
        (Some(expected), Some(got)) => format!("{call} should {expected}, but {got}"),
        (None, Some(got)) => format!("{call} {got}"),
        (Some(expected), None) => format!("{call} should {expected}"),
        (None, None) => format!("in the call {call}"),
    });
    let message = (!message.is_empty()).then(|| shorten(message, LONGEST_MESSAGE));
    [place, call, message].into_iter().flatten().collect()
}

fn implementation(task: &TaskResult) -> Vec<Remark> {
    let is_written = task.checks.iter().all(|check| check.failure.is_none())
        && task.implementation != Implementation::Correct;
    let failed = task.checks.iter().filter_map(|check| {
        let failure = check.failure.as_ref()?;
        let remark = match failure.cause {
            Cause::Unclear => Remark::new(
                Tone::Note,
                format!("The check `{}` needs a person to look.", check.name),
            ),
            _ => Remark::new(Tone::Bad, format!("Your work fails the check `{}`.", check.name)),
        };
        Some(remark.with(explain(failure)))
    });
    let passed: Vec<_> = task
        .checks
        .iter()
        .filter(|check| check.failure.is_none())
        .map(|check| check.name.as_str())
        .collect();
    let praise = match task.implementation {
        Implementation::Correct => Some("Your work passes every check.".into()),
        _ if passed.is_empty() => None,
        _ if is_written => Some(format!("Right: {}.", passed.join(", "))),
        _ => Some(format!(
            "It passes {}.",
            passed.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
        )),
    };
    failed.chain(praise.map(|text| Remark::new(Tone::Good, text))).collect()
}

fn tests(task: &TaskResult) -> Vec<Remark> {
    let (valid, bad): (Vec<_>, Vec<_>) =
        task.tests.iter().partition(|test| test.validity == Validity::Valid);
    let mut said = Vec::new();
    match valid[..] {
        [] => {}
        [test] => said.push(Remark::new(
            Tone::Good,
            format!("{} is valid: it passes correct code.", test.name),
        )),
        _ => said.push(Remark::new(
            Tone::Good,
            format!("{} tests are valid: they pass correct code.", valid.len()),
        )),
    }
    said.extend(bad.iter().take(TESTS_SHOWN).map(|test| bad_test(test)));
    if bad.len() > TESTS_SHOWN {
        said.push(Remark::new(
            Tone::Bad,
            format!("{} more tests are set aside too.", bad.len() - TESTS_SHOWN),
        ));
    }
    said.extend(valid.iter().flat_map(|test| caveats(test)).take(TESTS_SHOWN));
    said
}

fn bad_test(test: &TestResult) -> Remark {
    let name = &test.name;
    let remark = match test.validity {
        Validity::NeedsReview => Remark::new(
            Tone::Note,
            format!("{name} cannot be run automatically, so the staff will look at it."),
        ),
        Validity::Unreliable => Remark::new(
            Tone::Bad,
            format!(
                "{name} is unreliable, so it earns nothing: it failed {} of {} runs on correct code.",
                test.failed_runs, test.runs
            ),
        ),
        _ => Remark::new(
            Tone::Bad,
            format!("{name} is invalid, so it earns nothing: it fails correct code."),
        ),
    };
    let printed =
        (!test.output.trim().is_empty()).then(|| format!("It printed: {}", test.output.trim()));
    remark.with(test.failure.iter().flat_map(explain)).with(printed)
}

fn caveats(test: &TestResult) -> Vec<Remark> {
    let open = |claim: &str, entry: &Entry| {
        Remark::new(
            Tone::Note,
            format!(
                "{} {claim} {}. The handout leaves that open.",
                test.name,
                entry.text.trim_end_matches('.')
            ),
        )
    };
    let flaky =
        test.failure.as_ref().filter(|_| test.failed_runs > 0 && test.assumes.is_empty()).map(
            |failure| {
                let text = format!(
                    "{} failed {} of {} runs on correct code, which is within chance.",
                    test.name, test.failed_runs, test.runs
                );
                Remark::new(Tone::Note, text).with(explain(failure))
            },
        );
    let assumes = test.assumes.iter().map(|entry| open("assumes that", entry));
    assumes
        .chain(test.rejects.iter().map(|entry| open("would fail a correct solution where", entry)))
        .chain(flaky)
        .collect()
}

fn own_code(task: &TaskResult) -> Option<Remark> {
    match task.own_code {
        OwnCode::NotRun => None,
        OwnCode::Passes if task.implementation == Implementation::Wrong => Some(Remark::new(
            Tone::Note,
            "Your own code passes your test, so the test misses your mistake.",
        )),
        OwnCode::Passes => Some(Remark::new(Tone::Good, "Your own code passes your test.")),
        OwnCode::Fails => {
            let remark =
                Remark::new(Tone::Note, "Your own code fails your test. That alone costs nothing.");
            Some(remark.with(task.own_code_failure.iter().flat_map(explain)))
        }
    }
}

fn faults(task: &TaskResult) -> Vec<Remark> {
    let run: Vec<_> = (task.faults.iter().zip(task.fault_details.values()))
        .filter(|((_, status), _)| **status != FaultStatus::NotRun)
        .map(|((id, status), detail)| (id, *status, detail))
        .collect();
    let mut said = Vec::new();
    if !run.is_empty() {
        let exposed = run.iter().filter(|(_, status, _)| status.is_exposed()).count();
        let tone = if exposed == run.len() { Tone::Good } else { Tone::Bad };
        let credits = task.tests.iter().filter(|_| task.tests.len() > 1).filter_map(|test| {
            let caught: Vec<_> = run
                .iter()
                .filter(|(.., detail)| detail.by.contains(&test.name))
                .map(|(id, ..)| id.as_str())
                .collect();
            (!caught.is_empty()).then(|| format!("{} catches {}", test.name, caught.join(", ")))
        });
        said.push(
            Remark::new(tone, format!("Your testing catches {exposed} of {} faults.", run.len()))
                .with(credits),
        );
        if task.tests.iter().any(|test| !test.makes_no_call) {
            said.extend(run.iter().filter_map(|&(id, status, detail)| fault(id, status, detail)));
        } else {
            said.push(Remark::new(Tone::Bad, "It never triggered one, as it makes no call. Call the code, and assert what it does."));
        }
    }
    let count = task.held_back.count;
    match task.held_back.caught {
        _ if count == 0 => {}
        Some(caught) => {
            let tone = if caught == count { Tone::Good } else { Tone::Bad };
            said.push(Remark::new(
                tone,
                format!("It catches {caught} of {count} further faults, which are not named."),
            ));
        }
        None if task.tests.is_empty() => {}
        None => said.push(Remark::new(
            Tone::Note,
            format!("Grading adds {count} more {}.", if count == 1 { "fault" } else { "faults" }),
        )),
    }
    said
}

fn fault(id: &str, status: FaultStatus, detail: &FaultDetail) -> Option<Remark> {
    let remark = match status {
        FaultStatus::Missed if detail.triggered => {
            Remark::new(Tone::Bad, format!("{id} got past: you triggered it and did not notice."))
        }
        FaultStatus::Missed => {
            Remark::new(Tone::Bad, format!("{id} got past: you never triggered it."))
        }
        FaultStatus::Crashed => Remark::new(
            Tone::Note,
            format!("{id} made your test crash or hang, where an assertion should fail."),
        ),
        FaultStatus::Caught | FaultStatus::NotRun => return None,
    };
    let call = detail.call.as_ref().map(|call| format!("First difference: {call}"));
    Some(
        remark.with(call).with((!detail.hint.is_empty()).then(|| format!("Hint: {}", detail.hint))),
    )
}

fn next_step(task: &TaskResult) -> Option<&'static str> {
    let is_set_aside =
        |test: &TestResult| matches!(test.validity, Validity::Invalid | Validity::Unreliable);
    let missed_unnamed = task.held_back.caught.is_some_and(|caught| caught < task.held_back.count);
    Some(if task.has_error() {
        "Tell the staff, or put right what the message names and try again."
    } else if !task.problems.is_empty() {
        "Start with the first item above."
    } else if task.implementation == Implementation::Wrong {
        "Make the first failing check pass."
    } else if task.tests.iter().any(|test| test.validity == Validity::Unreliable) {
        "Allow for chance: use more trials or a wider margin."
    } else if task.tests.iter().any(is_set_aside) {
        "Hold the failing line against the handout: a test must pass correct code."
    } else if task.faults.values().any(|status| *status == FaultStatus::Missed) || missed_unnamed {
        "Add an assertion for each fault that got past."
    } else if task.score + task.unmarked < task.max - 0.005 {
        "See the notes above for what cost points."
    } else {
        return None;
    })
}
