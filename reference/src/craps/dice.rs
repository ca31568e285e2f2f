//! A pair of fair dice.

use crate::random::uniform;
use faultmark_kit::random::{Rng, seeded};
use rand::Rng as _;
use std::fmt::{self, Display, Formatter};

/// The ways that two dice can fall.
pub(super) const FALLS: u64 = 36;
/// One random word holds this many rolls, as digits in base 36, and is rejected 1 time in 25,000.
pub(super) const ROLLS_PER_WORD: u32 = 10;

#[derive(Clone, Debug)]
pub struct Dice {
    rng: Rng,
    /// The rolls that are drawn and not yet used, the next one in the lowest digit.
    word: u64,
    rolls_left: u32,
}

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice { rng: seeded(seed), word: 0, rolls_left: 0 }
    }

    /// Rolls both dice and returns their sum.
    pub fn roll(&mut self) -> u8 {
        if self.rolls_left == 0 {
            (self.word, self.rolls_left) = (self.draw_word(), ROLLS_PER_WORD);
        }
        let fall = self.word % FALLS;
        self.word /= FALLS;
        self.rolls_left -= 1;
        sum(fall)
    }

    #[inline]
    pub(super) fn draw_word(&mut self) -> u64 {
        uniform(FALLS.pow(ROLLS_PER_WORD), u64::MAX, || self.rng.next_u64())
            .expect("ten rolls fit in a word")
    }
}

/// The sum that one of the [`FALLS`] shows.
pub(super) const fn sum(fall: u64) -> u8 {
    (fall / 6 + fall % 6 + 2) as u8
}

impl Display for Dice {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let mut ahead = self.clone();
        let sums: Vec<_> = (0..self.rolls_left).map(|_| ahead.roll()).collect();
        write!(out, "two six-sided dice, with the rolls {sums:?} drawn ahead")
    }
}
