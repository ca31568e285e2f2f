//! The handout asks this task's test for malformed input only. Faults of the turn itself belong
//! to `yahtzeeOdds`.

use super::*;
use faultmark_kit::catalogue::Task;
use faultmark_reference::hw5::got_a_yahtzee::{ID, Rules};
use faultmark_reference::hw5::input::count;

pub fn task() -> Task<Rules> {
    Task::new(ID, 1, Rules::default(), Rules::answer)
        .alternative("bools-are-counts", BOOLS_ARE_COUNTS, |rules| rules.bools = true)
        .alternative("stops-early", "the turn ends as soon as the hand is a Yahtzee", |rules| {
            rules.turn.stops_early = true
        })
        .alternative("rolls-every-die", "rollDie is called for the kept dice too", |rules| {
            rules.turn.rolls_every_die = true
        })
        .fault("zero-crash", EDGE_OF_POSITIVE, |rules| {
            rules.malformed = |rolls| crash_if(is_zero(rolls), false)
        })
        .fault("negative-crash", "More than one integer fails to be positive.", |rules| {
            rules.malformed = |rolls| crash_if(is_negative(rolls), false)
        })
        .fault("non-integer-crash", NOT_AN_INTEGER, |rules| {
            rules.malformed = |rolls| crash_if(!is_integer(rolls), false)
        })
        .fault("malformed-true", "Assert what malformed input returns.", |rules| {
            rules.malformed = |_| Ok(true.into())
        })
        .fault("malformed-minus-one", ERROR_VALUE, |rules| rules.malformed = |_| Ok((-1).into()))
}

fn is_negative(value: &Value) -> bool {
    is_integer(value) && !is_zero(value) && count(value, false).is_none()
}
