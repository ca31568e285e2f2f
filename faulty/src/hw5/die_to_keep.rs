use super::*;
use faultmark_kit::catalogue::Task;
use faultmark_reference::hw5::die_to_keep::{ID, Rules, modes, most_frequent, tally};

const TIE_ORDER: &str = "The winner of a tie should not depend on the order of the dice.";
const FREQUENCY: &str = "Try hands where the most frequent value is not special in any other way.";

pub fn task() -> Task<Rules> {
    Task::new(ID, 1, Rules::default(), Rules::answer)
        .alternative("bools-are-dice", BOOLS_ARE_DICE, |rules| rules.hand.bools = true)
        .alternative("sorts-in-place", SORTS_IN_PLACE, |rules| rules.hand.sorts = true)
        .fault("ties-low", "What should happen when two values are equally frequent?", |rules| {
            rules.choose = |dice| modes(dice)[0]
        })
        .fault("ties-first", TIE_ORDER, |rules| rules.choose = |dice| first_mode(dice.to_vec()))
        .fault("ties-last", TIE_ORDER, |rules| {
            rules.choose = |dice| first_mode(dice.iter().rev().copied().collect())
        })
        .fault("largest-value", FREQUENCY, |rules| {
            rules.choose = |dice| dice.iter().copied().fold(f64::MIN, f64::max)
        })
        .fault("smallest-value", FREQUENCY, |rules| rules.choose = |dice| tally(dice)[0].0)
        .fault("least-frequent", FREQUENCY, |rules| {
            rules.choose = |dice| {
                let rarest = tally(dice).into_iter().min_by_key(|&(_, count)| count);
                rarest.map_or(-1.0, |(die, _)| die)
            }
        })
        .fault("returns-count", "Can your hands tell a value from how often it occurs?", |rules| {
            rules.choose = |dice| tally(dice).iter().map(|&(_, n)| n as f64).fold(0.0, f64::max)
        })
        .fault("longest-run", "Equal dice need not lie next to each other.", |rules| {
            rules.choose = |dice| {
                let runs = dice.chunk_by(|a, b| a == b).map(|run| (run.len(), run[0]));
                runs.fold((0, 0.0), |best, run| if run > best { run } else { best }).1
            }
        })
        .fault("first-five", "In a long hand, the last dice can change the answer.", |rules| {
            rules.choose = |dice| most_frequent(first_five(dice))
        })
        .fault("five-only", FIVE_DICE, |rules| {
            rules.choose = |dice| if dice.len() == 5 { most_frequent(dice) } else { -1.0 }
        })
        .fault("accepts-zero", LOWEST_FACE, |rules| rules.hand.faces = 0.0..=6.0)
        .fault("accepts-seven", HIGHEST_FACE, |rules| rules.hand.faces = 1.0..=7.0)
        .fault("accepts-float", KINDS_OF_DICE, |rules| rules.hand.floats = true)
        .fault("malformed-zero", ERROR_VALUE, |rules| rules.malformed = |_| Ok(0.into()))
        .fault("malformed-none", ERROR_VALUE, |rules| rules.malformed = |_| Ok(Value::None))
        .fault("empty-crash", SMALLEST_HAND, |rules| {
            rules.malformed = |hand| crash_if(is_empty_list(hand), -1)
        })
        .fault("non-list-crash", NOT_A_LIST, |rules| {
            rules.malformed = |hand| crash_if(!is_list(hand), -1)
        })
}

fn first_mode(dice: Vec<f64>) -> f64 {
    let modes = modes(&dice);
    dice.into_iter().find(|die| modes.contains(die)).expect("a mode is one of the dice")
}
