use super::*;
use faultmark_kit::catalogue::Task;
use faultmark_reference::hw5::yahtzee_odds::{ID, Rules};

const KNOWN_ODDS: &str = "Compare the traditional game with its known odds, on both sides.";
const MORE_ROLLS: &str = "What should more rolls per turn do to the odds?";

pub fn task() -> Task<Rules> {
    Task::new(ID, 2, Rules::default(), Rules::answer)
        .alternative("bools-are-counts", BOOLS_ARE_COUNTS, |rules| rules.bools = true)
        .fault("integer-division", "An answer can be in range and still far off.", |rules| {
            rules.ratio = |wins, trials| Value::Int((wins / trials) as i64)
        })
        .fault("percent", "Between which two numbers do odds always lie?", |rules| {
            rules.ratio = |wins, trials| (100.0 * wins as f64 / trials as f64).into()
        })
        .fault("counts-losses", KNOWN_ODDS, |rules| {
            rules.ratio = |wins, trials| ((trials - wins) as f64 / trials as f64).into()
        })
        .fault("one-roll-short", KNOWN_ODDS, |rules| rules.rolls = |rolls| (rolls - 1).max(1))
        .fault("one-roll-extra", KNOWN_ODDS, |rules| rules.rolls = |rolls| rolls.saturating_add(1))
        .fault("ignores-rolls", MORE_ROLLS, |rules| rules.rolls = |_| 3)
        .fault("rerolls-all", KNOWN_ODDS, |rules| rules.turn.keeps = false)
        .fault("four-dice", KNOWN_ODDS, |rules| rules.turn.dice = 4)
        .fault("six-dice", KNOWN_ODDS, |rules| rules.turn.dice = 6)
        .fault("constant", MORE_ROLLS, |rules| rules.ratio = |_, _| 0.046.into())
        .fault("malformed-zero", ERROR_VALUE, |rules| rules.malformed = |_| Ok(0.into()))
        .fault("malformed-none", ERROR_VALUE, |rules| rules.malformed = |_| Ok(Value::None))
        .fault("zero-trials-crash", "Take each parameter to the edge of positive.", |rules| {
            rules.malformed = |args| crash_if(is_zero(&args[1]), -1)
        })
        .fault("non-integer-crash", NOT_AN_INTEGER, |rules| {
            rules.malformed = |args| crash_if(!args.iter().all(is_integer), -1)
        })
}
