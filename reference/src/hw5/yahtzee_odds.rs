//! `yahtzeeOdds(rollsPerTurn, trials)`

use super::got_a_yahtzee::{self, Turn, is_true};
use super::input::count;
use faultmark_kit::callee::Invocation;
use faultmark_kit::{Answer, Value, values};

pub const ID: &str = "yahtzeeOdds";

#[derive(Clone)]
pub struct Rules {
    pub bools: bool,
    /// The rolls that a turn gets, given the rolls asked for.
    pub rolls: fn(u64) -> u64,
    pub turn: Turn,
    /// The answer, given the wins and the trials.
    pub ratio: fn(u64, u64) -> Value,
    pub malformed: fn(&[Value]) -> Answer,
}

impl Default for Rules {
    fn default() -> Self {
        Rules {
            bools: false,
            rolls: |rolls| rolls,
            turn: Turn::default(),
            ratio: |wins, trials| (wins as f64 / trials as f64).into(),
            malformed: |_| Ok((-1).into()),
        }
    }
}

impl Rules {
    pub fn answer(&self, call: &mut Invocation) -> Answer {
        let [Some(rolls), Some(trials)] = [0, 1].map(|at| count(&call.args[at], self.bools)) else {
            return (self.malformed)(&call.args);
        };
        let rolls = (self.rolls)(rolls);
        let wins = if call.has_replacements() {
            let mut trial = || self.trial(rolls, call).map(|won| u64::from(is_true(&won)));
            (0..trials).map(|_| trial()).sum::<Result<_, _>>()?
        } else {
            self.turn.simulate(rolls, trials, call.rng())
        };
        Ok((self.ratio)(wins, trials))
    }

    fn trial(&self, rolls: u64, call: &mut Invocation) -> Answer {
        // A turn by other rules is not gotAYahtzee's, so no replacement can mend it.
        let argument = || values![i64::try_from(rolls).unwrap_or(i64::MAX)];
        (self.turn == Turn::default())
            .then(|| call.helper(got_a_yahtzee::ID, argument))
            .flatten()
            .unwrap_or_else(|| self.turn.play(rolls, call))
    }
}
