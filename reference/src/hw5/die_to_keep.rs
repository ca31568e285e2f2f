//! `dieToKeep(hand)`

use super::input::HandRules;
use faultmark_kit::callee::Invocation;
use faultmark_kit::{Answer, Value};

pub const ID: &str = "dieToKeep";

#[derive(Clone)]
pub struct Rules {
    pub hand: HandRules,
    pub choose: fn(&[f64]) -> f64,
    pub malformed: fn(&Value) -> Answer,
}

impl Default for Rules {
    fn default() -> Self {
        Rules { hand: HandRules::default(), choose: most_frequent, malformed: |_| Ok((-1).into()) }
    }
}

impl Rules {
    pub fn answer(&self, call: &mut Invocation) -> Answer {
        self.judge(&mut call.args[0])
    }

    pub fn judge(&self, hand: &mut Value) -> Answer {
        let Some(dice) = self.hand.read(hand) else { return (self.malformed)(hand) };
        let kept = (self.choose)(&dice);
        let items = hand.as_list().unwrap_or_default();
        Ok(match items.iter().find(|item| item.as_number() == Some(kept)) {
            Some(Value::Float(_)) => kept.into(),
            _ => Value::Int(kept as i64),
        })
    }
}

/// Each value with how often it occurs, from the smallest value to the largest.
pub fn tally(dice: &[f64]) -> Vec<(f64, usize)> {
    let mut sorted = dice.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect()
}

/// The values that occur most often, from the smallest to the largest.
pub fn modes(dice: &[f64]) -> Vec<f64> {
    let tally = tally(dice);
    let most = tally.iter().map(|&(_, count)| count).max();
    tally.into_iter().filter(|&(_, count)| Some(count) == most).map(|(die, _)| die).collect()
}

pub fn most_frequent(dice: &[f64]) -> f64 {
    modes(dice).pop().expect("a hand is not empty")
}
