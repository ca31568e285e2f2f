//! The checks of hw5.
//!
//! Each group stands alone: a stub passes none, and one mistake fails as few as it can.

mod hands;
mod helpers;
mod k_letter_words;
mod odds;
mod practice;
mod roll_die;
mod scripted_dice;
mod turn;

use faultmark_kit::checks::{Checked, Group, Subject, returned};
use faultmark_kit::protocol::{Cause, Failure};
use faultmark_kit::{Answer, Value, values};
use faultmark_reference::hw5 as reference;
use std::fmt::Display;

type Check = fn(&mut Subject) -> Checked;

pub fn checks() -> Vec<Group> {
    let tasks: [(_, &[(_, Check)]); _] = [
        (reference::roll_die::ID, roll_die::GROUPS),
        (reference::is_yahtzee::ID, hands::IS_YAHTZEE),
        (reference::die_to_keep::ID, hands::DIE_TO_KEEP),
        (reference::got_a_yahtzee::ID, turn::GROUPS),
        (reference::yahtzee_odds::ID, odds::GROUPS),
        (reference::k_letter_words::ID, k_letter_words::GROUPS),
        (reference::mystery::IDS[0], practice::MYSTERY1),
        (reference::mystery::IDS[1], practice::MYSTERY2),
        (reference::mystery::IDS[2], practice::MYSTERY3),
        (reference::mystery::IDS[3], practice::MYSTERY4),
        (reference::mystery::IDS[4], practice::MYSTERY5),
        (reference::farkle::score::ID, practice::FARKLE_SCORE),
    ];
    let groups = tasks.into_iter().flat_map(|(task, groups)| {
        groups.iter().map(move |&(name, run)| Group { task, name, run })
    });
    groups.collect()
}

/// Every list of this length over the items, with the last place changing fastest.
fn sequences<T: Copy, const N: usize>(
    items: [T; N],
    length: usize,
) -> impl Iterator<Item = Vec<T>> {
    let places = (0..length as u32).rev().map(|place| N.pow(place));
    (0..N.pow(length as u32)).map(move |n| places.clone().map(|p| items[n / p % N]).collect())
}

/// Values that are not positive integers. Bools are left out, as the handout is silent on them.
fn malformed_counts() -> Vec<Value> {
    values![0, -1, -3, 2.5, 3.0, "3", (), [3]]
}

/// Fails code that gives its error value to all of these well-formed calls, which is how a stub
/// would get malformed input right.
fn tells_apart(
    subject: &mut Subject,
    well_formed: &[Vec<Value>],
    replaced: &[&str],
    error: &Value,
) -> Checked {
    let mut answer = |args: &Vec<_>| helpers::call_with_reference(subject, args.clone(), replaced);
    if well_formed.iter().all(|args| returned(&answer(args), error)) {
        return Err(subject.mismatch(well_formed[0].clone(), TELL_APART, Ok(error.clone())));
    }
    Ok(())
}

const TELL_APART: &str = "tell this from malformed input";

fn expect_answer(subject: &Subject, args: Vec<Value>, expected: &Value, answer: Answer) -> Checked {
    if returned(&answer, expected) {
        return Ok(());
    }
    Err(subject.mismatch(args, format!("return {expected}"), answer))
}

/// A failure that no single return value shows.
fn finding(call: impl Display, expected: impl Display, got: impl Display) -> Checked {
    Err(Box::new(Failure::mismatch(call, expected, got)))
}

/// The checks themselves could not go on, which is no fault of the student's.
fn unclear(error: impl Display) -> Box<Failure> {
    Box::new(Failure::new(Cause::Unclear, error))
}
