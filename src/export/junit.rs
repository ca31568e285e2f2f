//! JUnit XML in Maven Surefire's dialect, which has elements for reruns. Each student is a suite.

use crate::result::{
    FaultStatus, Implementation, StudentResult, TaskResult, TestResult, Validity, label,
};
use crate::store::Record;
use anyhow::Result;
use faultmark_kit::protocol::{Cause, Failure};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};
use std::io::{self, Write};

const FAILURE: &str = "failure";
const ERROR: &str = "error";
const SKIPPED: &str = "skipped";
const FLAKY: &str = "flakyFailure";
const RERUN: &str = "rerunFailure";

struct Case {
    class: String,
    name: String,
    /// Each child element and its message. A plain pass has none.
    outcomes: Vec<(&'static str, String)>,
}

pub fn write(
    assignment: &str,
    records: impl Iterator<Item = Result<Record>>,
    out: &mut dyn Write,
) -> Result<()> {
    let mut xml = Writer::new_with_indent(out, ' ', 1);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let root = BytesStart::new("testsuites").with_attributes([("name", assignment)]);
    xml.write_event(Event::Start(root))?;
    for record in records {
        let record = record?;
        write_suite(&mut xml, &record.result, record.outdated.as_deref())?;
    }
    xml.write_event(Event::End(BytesEnd::new("testsuites")))?;
    Ok(writeln!(xml.get_mut())?)
}

fn write_suite(
    xml: &mut Writer<&mut dyn Write>,
    result: &StudentResult,
    outdated: Option<&str>,
) -> io::Result<()> {
    let student = &result.student;
    let mut cases: Vec<_> = result.tasks.iter().flat_map(|task| cases(student, task)).collect();
    cases.extend(outdated.map(|cause| Case {
        class: student.clone(),
        name: "regrade".into(),
        outcomes: vec![(ERROR, cause.into())],
    }));
    let mut suite = xml
        .create_element("testsuite")
        .with_attributes([("name", &*legal(student)), ("tests", &*cases.len().to_string())]);
    for (name, element) in
        [("failures", FAILURE), ("errors", ERROR), ("skipped", SKIPPED), ("flakes", FLAKY)]
    {
        let firsts = cases.iter().filter_map(|case| case.outcomes.first());
        let count = firsts.filter(|(first, _)| *first == element).count();
        suite = suite.with_attribute((name, &*count.to_string()));
    }
    suite.write_inner_content(|xml| cases.iter().try_for_each(|case| write_case(xml, case)))?;
    Ok(())
}

fn write_case(xml: &mut Writer<&mut dyn Write>, case: &Case) -> io::Result<()> {
    // The schema requires a time. Results hold none, so that equal work gives equal files.
    let element = xml.create_element("testcase").with_attributes([
        ("classname", &*legal(&case.class)),
        ("name", &*legal(&case.name)),
        ("time", "0"),
    ]);
    if case.outcomes.is_empty() {
        return element.write_empty().map(drop);
    }
    element.write_inner_content(|xml| {
        for (name, message) in &case.outcomes {
            let message = legal(message);
            let summary = message.lines().next().unwrap_or_default();
            let element = xml.create_element(*name).with_attribute(("message", summary));
            if [FLAKY, RERUN].contains(name) {
                element.write_inner_content(|xml| {
                    let trace = xml.create_element("stackTrace");
                    trace.write_text_content(BytesText::new(&message)).map(drop)
                })?;
            } else if message == summary {
                element.write_empty()?;
            } else {
                element.write_text_content(BytesText::new(&message))?;
            }
        }
        Ok(())
    })?;
    Ok(())
}

fn cases(student: &str, task: &TaskResult) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut add = |group: &str, name: &str, outcomes| {
        cases.push(Case {
            class: format!("{student}.{}.{group}", task.id),
            name: name.into(),
            outcomes,
        });
    };
    let whole = |element, verdict: String| {
        let problems = task.problems.iter().map(describe);
        vec![(element, [verdict].into_iter().chain(problems).collect::<Vec<_>>().join("\n"))]
    };

    let has_points = task.implementation_points.is_some_and(|points| points.max > 0.0);
    match task.implementation {
        Implementation::Error => add("checks", "all", whole(ERROR, "not graded".into())),
        Implementation::Missing | Implementation::Wrong if has_points && task.checks.is_empty() => {
            add("checks", "all", whole(FAILURE, label(task.implementation)));
        }
        _ => {}
    }
    for check in &task.checks {
        let element = |cause| if cause == Cause::Unclear { SKIPPED } else { FAILURE };
        let failure = check.failure.iter().map(|it| (element(it.cause), describe(it)));
        add("checks", &check.name, failure.collect());
    }

    match task.test {
        Validity::Error => add("tests", "all", whole(ERROR, "not graded".into())),
        Validity::Missing | Validity::Invalid
            if task.test_points.is_some() && task.tests.is_empty() =>
        {
            add("tests", "all", whole(FAILURE, label(task.test)));
        }
        _ => {}
    }
    for test in &task.tests {
        add("tests", &test.name, runs(test));
    }
    for (fault, status) in &task.faults {
        let hint = || task.fault_details.get(fault).map_or("", |detail| &detail.hint);
        let outcome = match status {
            FaultStatus::Caught | FaultStatus::Crashed => None,
            FaultStatus::Missed => Some((FAILURE, format!("missed: {}", hint()))),
            FaultStatus::NotRun => continue,
        };
        add("faults", fault, outcome.into_iter().collect());
    }

    for review in &task.reviews {
        let outcome = match review.points {
            None => Some((SKIPPED, "awaits review".into())),
            Some(points) if points < review.max => {
                Some((FAILURE, format!("{points} of {}\n{}", review.max, review.comment)))
            }
            Some(_) => None,
        };
        add("reviews", &review.id, outcome.into_iter().collect());
    }
    cases
}

/// An element for each run that a student's test failed on correct code.
fn runs(test: &TestResult) -> Vec<(&'static str, String)> {
    let message = test.failure.as_ref().map_or_else(|| label(test.validity), describe);
    let (first, later) = match test.validity {
        Validity::Valid if test.failed_runs == 0 => return Vec::new(),
        Validity::Valid => (FLAKY, FLAKY),
        Validity::Invalid | Validity::Unreliable | Validity::Missing => (FAILURE, RERUN),
        Validity::NeedsReview => return vec![(SKIPPED, message)],
        Validity::Error => return vec![(ERROR, message)],
    };
    let again = |count| (later, format!("failure {count} in {} runs", test.runs));
    [(first, message)].into_iter().chain((2..=test.failed_runs).map(again)).collect()
}

fn describe(failure: &Failure) -> String {
    match (failure.line, &failure.code) {
        (Some(line), Some(code)) => format!("{}\nline {line}: {code}", failure.message),
        _ => failure.message.clone(),
    }
}

/// XML cannot hold most control characters, even escaped.
fn legal(text: &str) -> String {
    let is_illegal =
        |c: char| c.is_control() && !"\n\t".contains(c) || "\u{fffe}\u{ffff}".contains(c);
    text.replace(is_illegal, "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suite(validity: Validity, failed_runs: u32) -> String {
        let failure = Some(Failure::new(Cause::Assertion, "got <3>\u{1b}"));
        let test = TestResult { validity, runs: 15, failed_runs, failure, ..TestResult::default() };
        let tasks = vec![TaskResult { tests: vec![test], ..TaskResult::default() }];
        let mut out = Vec::new();
        let result = StudentResult { tasks, ..StudentResult::default() };
        write_suite(&mut Writer::new(&mut out), &result, None).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn a_flaky_test_passes_and_keeps_its_failed_runs() {
        let xml = suite(Validity::Valid, 2);
        assert!(
            xml.contains(r#"tests="1" failures="0" errors="0" skipped="0" flakes="1""#),
            "{xml}"
        );
        assert_eq!(xml.matches("<flakyFailure ").count(), 2);
        assert!(xml.contains("<stackTrace>got &lt;3&gt;\u{fffd}</stackTrace>"), "{xml}");
    }

    #[test]
    fn an_invalid_test_fails_once_and_then_reruns() {
        let xml = suite(Validity::Invalid, 5);
        assert!(xml.contains(r#"failures="1" errors="0" skipped="0" flakes="0""#), "{xml}");
        assert_eq!(
            (xml.matches("<failure ").count(), xml.matches("<rerunFailure ").count()),
            (1, 4)
        );
    }
}
