//! Runs a student's tests as `cargo test` would, and says how each one ended.

use crate::panics::{self, Panic};
use crate::{Project, Test, entropy, link};
use faultmark_kit::protocol::{Call, Cause, End, Failure, Message, Reply};
use faultmark_kit::shorten;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::io;
use std::process::ExitCode;

const STACK_BYTES: usize = 8 << 20;
const LONGEST_MESSAGE: usize = 1000;
/// How many columns rustc counts for a tab.
const TAB: &str = "    ";

/// What a test may return.
pub trait TestResult {
    fn error(self) -> Option<String>;
}

impl TestResult for () {
    fn error(self) -> Option<String> {
        None
    }
}

impl TestResult for ExitCode {
    fn error(self) -> Option<String> {
        (self != ExitCode::SUCCESS).then(|| "the test returned a failing status".into())
    }
}

impl<T: TestResult, E: Debug> TestResult for Result<T, E> {
    fn error(self) -> Option<String> {
        self.map_or_else(|error| Some(format!("the test returned Err({error:?})")), T::error)
    }
}

pub fn run(project: &Project, bound: &str, names: &[String], seed: u64) -> io::Result<()> {
    let tests: BTreeMap<_, _> = project.tests(bound).into_iter().collect();
    for name in names {
        let test = *tests.get(name).ok_or(io::ErrorKind::NotFound)?;
        link::get().announce(&Message::Begin(name.clone()))?;
        let thread = std::thread::Builder::new().name(test.name.into()).stack_size(STACK_BYTES);
        let running = thread.spawn(move || entropy::with_seed(seed, || panics::catch(test.run)))?;
        let (outcome, random) = running.join().map_err(|_| io::ErrorKind::Other)?;
        let failure = failure(project, bound, test, outcome);
        link::get().announce(&Message::End(End { failure, random, ..End::default() }))?;
    }
    Ok(())
}

fn failure(
    project: &Project,
    bound: &str,
    test: &Test,
    outcome: Result<Option<String>, Panic>,
) -> Option<Failure> {
    let mut link = link::get();
    let (fatal, latest) = (link.fatal.take(), link.latest.take());
    let place = outcome.as_ref().err().map(|panic| (panic.file.as_str(), panic.line));
    let (path, line) =
        place.filter(|(path, _)| project.file(path).is_some()).unwrap_or((test.file, test.line));
    let file = project.file(path)?;
    let code = file.text.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default();
    let (cause, mut message) = match (fatal, &outcome, test.should_panic) {
        (Some((cause, raised)), ..) => (cause, raised.message),
        (None, Ok(None), None) => return None,
        (None, Ok(Some(error)), _) => (Cause::Assertion, error.clone()),
        (None, Ok(None), Some(_)) => {
            (Cause::Assertion, "the test did not panic as expected".into())
        }
        (None, Err(panic), Some(text)) if panic.message.contains(text) => return None,
        (None, Err(Panic { message, .. }), Some(text)) => {
            (Cause::Assertion, format!("the panic {message:?} does not contain {text:?}"))
        }
        (None, Err(Panic { raised: Some(raised), .. }), None) => {
            (Cause::Callee, raised.to_string())
        }
        (None, Err(panic), None) => {
            let deliberate = path == panic.file && is_a_check(code, panic.column);
            (if deliberate { Cause::Assertion } else { Cause::BlewUp }, panic.message.clone())
        }
    };
    message = shorten(message, LONGEST_MESSAGE);
    if file.bound != Some(bound) {
        message = format!("in {path}: {message}");
    }
    let shown =
        |(name, args, answer)| (Call::new(name, args).to_string(), Reply::from(answer).to_string());
    let (call, got) = latest.map(shown).unzip();
    let code = Some(shorten(code.trim(), LONGEST_MESSAGE));
    Some(Failure { cause, message, line: Some(line), code, call, got, expected: None })
}

/// Whether what panicked at this column was written in order to fail the test: `assert!` and its
/// kin, `panic!`, a macro of the student's own, or `expect` with its reason.
fn is_a_check(code: &str, column: u32) -> bool {
    let from: String =
        code.replace('\t', TAB).chars().skip(column.saturating_sub(1) as usize).collect();
    let in_path = |letter: char| letter.is_alphanumeric() || "_:".contains(letter);
    let (name, rest) = from.split_at(from.find(|letter| !in_path(letter)).unwrap_or(from.len()));
    match name.rsplit(':').next() {
        Some("todo" | "unimplemented" | "vec") => false,
        Some("expect" | "expect_err") => true,
        _ => rest.starts_with('!') && !rest.starts_with("!="),
    }
}
