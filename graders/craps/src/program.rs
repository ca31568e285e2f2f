//! Runs the simulator under test.

use crate::figures::{Printout, Survey};
use faultmark_kit::caller::no_helpers;
use faultmark_kit::checks::Subject;
use faultmark_kit::protocol::{Call, Cause, Failure};
use faultmark_kit::{Raised, shorten};
use rand::RngExt;

pub const TASK: &str = "simulator";
/// How much of a program's output goes into feedback, in characters.
const OUTPUT_SHOWN: usize = 1500;

pub type Outcome<T> = Result<T, Box<Failure>>;

pub struct Run {
    pub printout: Printout,
    /// The crash, if one came after the results.
    pub crash: Option<Raised>,
    pub status: Option<i64>,
}

/// A seed that fits a C `int`, and is too long to be taken for any other number in the output.
/// C libraries treat 0 and 1 alike, and seeds that share a remainder by 2^31 - 1.
pub fn any_seed(subject: &mut Subject) -> u64 {
    subject.rng.random_range(10_000_000..i32::MAX as u64)
}

/// Fails if the program passes a limit, or crashes before it has printed anything like a result.
pub fn run(subject: &mut Subject, rounds: u64, seed: Option<u64>) -> Outcome<Run> {
    let args = [Some(rounds), seed].into_iter().flatten().map(|arg| arg.to_string().into());
    let reply = subject.caller.call(Call::new(TASK, args.collect()), &mut no_helpers);
    let printout = Printout::read(rounds, seed, reply.output);
    let status = reply.returned.as_int();
    match reply.raised {
        Some(raised) if status.is_none() || !printout.has_fraction() => Err(Box::new(Failure {
            cause: Cause::Callee,
            ..*wrong(&printout, "run to its end", raised)
        })),
        crash => Ok(Run { printout, crash: crash.map(|raised| *raised), status }),
    }
}

pub fn run_any_seed(subject: &mut Subject, rounds: u64) -> Outcome<Run> {
    let seed = any_seed(subject);
    run(subject, rounds, Some(seed))
}

/// Runs the program often enough to tell which of its numbers are the estimates.
pub fn survey(subject: &mut Subject, rounds: u64) -> Outcome<Survey> {
    let mut printout = |rounds| run_any_seed(subject, rounds).map(|run| run.printout);
    let short = (100..200).step_by(10).map(&mut printout).collect::<Outcome<_>>()?;
    let long = [rounds; 5].into_iter().map(printout).collect::<Outcome<_>>();
    // The handout sets neither a speed nor a largest number of rounds.
    let long = long.map_err(|failure| {
        let message = format!("The program works for 100 rounds and not for {rounds}.");
        let message = format!("{message}\n{}", failure.message);
        Box::new(Failure { cause: Cause::Unclear, message, ..*failure })
    })?;
    Ok(Survey { long, short })
}

fn shown(printout: &Printout) -> String {
    match printout.text.trim_end() {
        "" => "There was no output.".into(),
        text => format!("The output was:\n{}", shorten(text, OUTPUT_SHOWN)),
    }
}

/// A run that should have done as `expected` says ("print the seed") and did as `got` says.
pub fn wrong(printout: &Printout, expected: &str, got: impl std::fmt::Display) -> Box<Failure> {
    let mismatch = Failure::mismatch(printout.command(), expected, got);
    Box::new(Failure { message: shown(printout), ..mismatch })
}

/// A run that a person has to judge.
pub fn unclear(printout: &Printout, why: &str) -> Box<Failure> {
    let message = format!("{why}\nThe run was `{}`. {}", printout.command(), shown(printout));
    Box::new(Failure::new(Cause::Unclear, message))
}
