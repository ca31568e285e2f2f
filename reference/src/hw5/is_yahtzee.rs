//! `isYahtzee(hand)`

use super::input::HandRules;
use faultmark_kit::callee::Invocation;
use faultmark_kit::{Answer, Value};

pub const ID: &str = "isYahtzee";

#[derive(Clone)]
pub struct Rules {
    pub hand: HandRules,
    pub wins: fn(&[f64]) -> bool,
    pub malformed: fn(&Value) -> Answer,
}

impl Default for Rules {
    fn default() -> Self {
        Rules { hand: HandRules::default(), wins: all_same, malformed: |_| Ok(false.into()) }
    }
}

impl Rules {
    pub fn answer(&self, call: &mut Invocation) -> Answer {
        self.judge(&mut call.args[0])
    }

    pub fn judge(&self, hand: &mut Value) -> Answer {
        match self.hand.read(hand) {
            Some(dice) => Ok((self.wins)(&dice).into()),
            None => (self.malformed)(hand),
        }
    }
}

pub fn all_same(dice: &[f64]) -> bool {
    dice.iter().all(|die| *die == dice[0])
}
