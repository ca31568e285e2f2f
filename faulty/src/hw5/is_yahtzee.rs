use super::*;
use faultmark_kit::catalogue::Task;
use faultmark_reference::hw5::die_to_keep::tally;
use faultmark_reference::hw5::is_yahtzee::{ID, Rules, all_same};

const BOTH_ANSWERS: &str = "Test well-formed hands that win and ones that lose.";
const ODD_ONE_OUT: &str = "One die is enough to spoil a hand, wherever it lies.";

pub fn task() -> Task<Rules> {
    Task::new(ID, 1, Rules::default(), Rules::answer)
        .alternative("bools-are-dice", BOOLS_ARE_DICE, |rules| rules.hand.bools = true)
        .alternative("sorts-in-place", SORTS_IN_PLACE, |rules| rules.hand.sorts = true)
        .fault("always-true", BOTH_ANSWERS, |rules| rules.wins = |_| true)
        .fault("always-false", BOTH_ANSWERS, |rules| rules.wins = |_| false)
        .fault("five-only", FIVE_DICE, |rules| {
            rules.wins = |dice| dice.len() == 5 && all_same(dice)
        })
        .fault("first-five", "In a long hand, does every die get looked at?", |rules| {
            rules.wins = |dice| all_same(first_five(dice))
        })
        .fault("ignores-first", ODD_ONE_OUT, |rules| rules.wins = |dice| all_same(&dice[1..]))
        .fault("ignores-last", ODD_ONE_OUT, |rules| {
            rules.wins = |dice| all_same(&dice[..dice.len() - 1])
        })
        .fault("ends-only", ODD_ONE_OUT, |rules| rules.wins = |dice| dice.first() == dice.last())
        .fault("four-of-a-kind", "Try hands that very nearly win.", |rules| {
            rules.wins = |dice| tally(dice).iter().any(|&(_, count)| count + 1 >= dice.len())
        })
        .fault("rejects-single", "How short can a legal hand be?", |rules| {
            rules.wins = |dice| dice.len() > 1 && all_same(dice)
        })
        .fault("rejects-sixes", "Can a hand win with any of the legal values?", |rules| {
            rules.hand.faces = 1.0..=5.0
        })
        .fault("accepts-zero", LOWEST_FACE, |rules| rules.hand.faces = 0.0..=6.0)
        .fault("accepts-seven", HIGHEST_FACE, |rules| rules.hand.faces = 1.0..=7.0)
        .fault("accepts-float", KINDS_OF_DICE, |rules| rules.hand.floats = true)
        .fault("accepts-tuple", "What looks much like a winning list, but is no list?", |rules| {
            rules.hand.tuples = true
        })
        .fault("empty-true", SMALLEST_HAND, |rules| {
            rules.malformed = |hand| Ok(is_empty_list(hand).into())
        })
        .fault("empty-crash", SMALLEST_HAND, |rules| {
            rules.malformed = |hand| crash_if(is_empty_list(hand), false)
        })
        .fault("non-list-crash", NOT_A_LIST, |rules| {
            rules.malformed = |hand| crash_if(!is_list(hand), false)
        })
}
