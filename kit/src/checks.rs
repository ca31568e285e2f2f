//! The staff's tests of an implementation.

use crate::caller::{Caller, no_helpers};
use crate::protocol::{Call, Failure, Reply};
use crate::random::Rng;
use crate::{Answer, Value};
use std::path::PathBuf;

pub type Checked = Result<(), Box<Failure>>;

/// A named group of checks, which passes or fails as one.
pub struct Group {
    pub task: &'static str,
    pub name: &'static str,
    pub run: fn(&mut Subject) -> Checked,
}

/// The function being checked.
pub struct Subject<'a> {
    pub name: &'static str,
    pub caller: Caller<'a>,
    /// For choosing inputs. It is seeded by the run.
    pub rng: Rng,
    /// Remarks for the student that cost nothing.
    pub notes: Vec<String>,
}

impl Subject<'_> {
    pub fn call(&mut self, args: Vec<Value>) -> Answer {
        self.call_with(args, &[], &mut no_helpers)
    }

    /// Calls the function with the `replaced` helpers answered by `helpers`.
    pub fn call_with(
        &mut self,
        args: Vec<Value>,
        replaced: &[&str],
        helpers: &mut dyn FnMut(&Call) -> Answer,
    ) -> Answer {
        let replaced = replaced.iter().map(|&name| name.into()).collect();
        self.caller.call(Call { replaced, ..Call::new(self.name, args) }, helpers).into_answer()
    }

    /// The answers to the same call made `count` times, up to the first exception.
    pub fn sample(&mut self, args: Vec<Value>, count: usize) -> Vec<Answer> {
        self.caller.call_many(self.name, &[args], count)
    }

    /// Fails at the first case that returns anything else, so list the smallest first.
    pub fn expect(&mut self, cases: impl IntoIterator<Item = (Vec<Value>, Value)>) -> Checked {
        let (args, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        let answers = self.caller.call_many(self.name, &args, args.len());
        for ((args, expected), answer) in args.into_iter().zip(expected).zip(answers) {
            if !returned(&answer, &expected) {
                return Err(self.mismatch(args, format!("return {expected}"), answer));
            }
        }
        Ok(())
    }

    /// The failure of a call that should have done as `expected` says ("return 4").
    pub fn mismatch(
        &self,
        args: Vec<Value>,
        expected: impl std::fmt::Display,
        got: Answer,
    ) -> Box<Failure> {
        Box::new(Failure::mismatch(Call::new(self.name, args), expected, Reply::from(got)))
    }

    /// The run's fixture folder, which the function under test shares.
    pub fn home(&self) -> PathBuf {
        std::env::home_dir().unwrap_or_default()
    }
}

/// Whether the call returned a built-in value equal to `expected`.
pub fn returned(answer: &Answer, expected: &Value) -> bool {
    answer.as_ref().is_ok_and(|value| value.equals_loosely(expected))
}

/// The most that one use of [`plausible`] rejects correct code.
pub const FALSE_ALARM: f64 = 2e-9;

/// Whether an event of this probability could well have happened `hits` times in `trials`.
///
/// This is Chernoff's bound on each tail, which unlike a normal approximation holds for rare events.
pub fn plausible(hits: f64, trials: f64, probability: f64) -> bool {
    let term =
        |seen: f64, expected: f64| if seen == 0.0 { 0.0 } else { seen * (seen / expected).ln() };
    let surprise =
        term(hits, trials * probability) + term(trials - hits, trials * (1.0 - probability));
    surprise < (2.0 / FALSE_ALARM).ln()
}
