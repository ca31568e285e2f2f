//! What dice are worth, and `farkleScore(dice)`.

use crate::hw5::input::{FACES, HandRules};
use faultmark_kit::callee::Invocation;
use faultmark_kit::{Answer, Value};

pub const ID: &str = "farkleScore";
/// The dice that a turn starts with.
pub const DICE: usize = 6;

#[derive(Clone)]
pub struct Rules {
    pub hand: HandRules,
    pub most_dice: usize,
    /// The worth of a die that is not part of a set.
    pub single: fn(u32) -> u32,
    /// The worth of three or more dice of one face, given the face and their number.
    pub set: fn(u32, u32) -> u32,
    pub straight: u32,
    pub three_pairs: u32,
}

impl Default for Rules {
    fn default() -> Self {
        Rules {
            hand: HandRules::default(),
            most_dice: DICE,
            single: |face| match face {
                1 => 100,
                5 => 50,
                _ => 0,
            },
            set: |face, count| triple(face) << (count - 3),
            straight: 1500,
            three_pairs: 1500,
        }
    }
}

pub fn triple(face: u32) -> u32 {
    if face == 1 { 1000 } else { 100 * face }
}

impl Rules {
    pub fn answer(&self, call: &mut Invocation) -> Answer {
        Ok(self.judge(&mut call.args[0]))
    }

    pub fn judge(&self, hand: &mut Value) -> Value {
        match self.hand.read(hand).filter(|dice| dice.len() <= self.most_dice) {
            Some(dice) => {
                self.score(&dice.iter().map(|&die| die as u32).collect::<Vec<_>>()).into()
            }
            None => Value::Int(-1),
        }
    }

    /// The most that the dice are worth. Those that do not score are ignored.
    pub fn score(&self, dice: &[u32]) -> u32 {
        let counts: [u32; FACES] =
            std::array::from_fn(|at| dice.iter().map(|&die| u32::from(die == at as u32 + 1)).sum());
        let by_face = (1..).zip(counts).map(|(face, count)| match count {
            0..3 => count * (self.single)(face),
            _ => (self.set)(face, count),
        });
        let faces_with = |wanted| counts.iter().filter(|&&count| count == wanted).count();
        let whole_hand = match (faces_with(1), faces_with(2)) {
            (FACES, _) => self.straight,
            (_, 3) => self.three_pairs,
            _ => 0,
        };
        whole_hand.max(by_face.sum())
    }
}

pub fn score(dice: &[u32]) -> u32 {
    Rules::default().score(dice)
}

/// The dice that the score would be lower without.
pub fn scoring_dice(dice: &[u32]) -> Vec<u32> {
    let needed = |&at: &usize| score(&[&dice[..at], &dice[at + 1..]].concat()) < score(dice);
    (0..dice.len()).filter(needed).map(|at| dice[at]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_combination_has_its_worth() {
        let known: [(&[u32], u32); 9] = [
            (&[2, 3, 4, 6, 6, 2], 0),
            (&[1, 5, 5, 3], 200),
            (&[4, 4, 4, 1], 500),
            (&[1, 1, 1], 1000),
            (&[2, 2, 2, 2, 3, 3], 400),
            (&[1; 6], 8000),
            (&[2, 2, 2, 3, 3, 3], 500),
            (&[6, 5, 4, 3, 2, 1], 1500),
            (&[1, 1, 5, 5, 3, 3], 1500),
        ];
        for (dice, worth) in known {
            assert_eq!(score(dice), worth, "{dice:?}");
        }
    }

    #[test]
    fn only_dice_that_add_to_the_score_are_scoring_dice() {
        assert_eq!(scoring_dice(&[1, 2, 2, 4, 4, 4]), [1, 4, 4, 4]);
        assert_eq!(scoring_dice(&[2, 2, 3, 3, 4, 4]).len(), 6);
    }
}
