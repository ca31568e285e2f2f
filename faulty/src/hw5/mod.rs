//! The tasks of hw5.
//!
//! A fault belongs here only if every test that follows the handout catches it.

mod die_to_keep;
mod farkle_score;
mod got_a_yahtzee;
mod is_yahtzee;
mod k_letter_words;
mod mystery1;
mod mystery2;
mod mystery3;
mod mystery4;
mod mystery5;
mod roll_die;
mod yahtzee_odds;

use faultmark_kit::catalogue::AnyTask;
use faultmark_kit::{Answer, Raised, Value};

pub fn tasks() -> Vec<Box<dyn AnyTask>> {
    vec![
        Box::new(roll_die::task()),
        Box::new(is_yahtzee::task()),
        Box::new(die_to_keep::task()),
        Box::new(got_a_yahtzee::task()),
        Box::new(yahtzee_odds::task()),
        Box::new(k_letter_words::task()),
        Box::new(mystery1::task()),
        Box::new(mystery2::task()),
        Box::new(mystery3::task()),
        Box::new(mystery4::task()),
        Box::new(mystery5::task()),
        Box::new(farkle_score::task()),
    ]
}

const BOOLS_ARE_DICE: &str = "True counts as a die showing 1";
const BOOLS_ARE_COUNTS: &str = "True counts as the integer 1";
const SORTS_IN_PLACE: &str = "the function sorts the list that it is given";

const FIVE_DICE: &str = "How many dice does the handout say a hand may have?";
const LOWEST_FACE: &str = "Try hands that are wrong only by being just outside the legal values.";
const HIGHEST_FACE: &str = "A range of legal values has two ends. Step just past each.";
const KINDS_OF_DICE: &str = "A value can lie between 1 and 6 and still not be a die.";
const SMALLEST_HAND: &str = "Which list has no bad die in it and is malformed all the same?";
const NOT_A_LIST: &str = "The argument itself may be of the wrong type, not only what is in it.";
const NOT_AN_INTEGER: &str = "A count can be malformed by its type as well as by its size.";
const EDGE_OF_POSITIVE: &str = "Test right at the edge of what counts as positive.";
const ERROR_VALUE: &str = "Compare the answer to malformed input with the handout's exact value.";

/// The exception of code that did not look at its input, or else the usual answer.
fn crash_if(unchecked: bool, otherwise: impl Into<Value>) -> Answer {
    if unchecked { Err(Raised::new("TypeError", "unchecked input")) } else { Ok(otherwise.into()) }
}

fn is_integer(value: &Value) -> bool {
    matches!(value.plain(), Value::Int(_) | Value::BigInt(_))
}

fn is_zero(value: &Value) -> bool {
    value.plain().as_int() == Some(0)
}

fn is_list(value: &Value) -> bool {
    value.plain().as_list().is_some()
}

fn is_empty_list(value: &Value) -> bool {
    value.plain().as_list().is_some_and(<[Value]>::is_empty)
}

fn first_five(dice: &[f64]) -> &[f64] {
    &dice[..dice.len().min(5)]
}
