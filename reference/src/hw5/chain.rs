//! A turn as a Markov chain. Fair dice have no favourite face, so all that matters after a roll
//! is how many dice share the most frequent value.

use super::input::{FACES, HAND_SIZE};
use crate::random::successes;
use faultmark_kit::random::Rng;
use std::sync::OnceLock;

/// The largest hand that has a chain.
pub const MOST_DICE: usize = 6;
const STATES: usize = MOST_DICE + 1;

pub struct Chain {
    dice: usize,
    /// `ways[kept][next]` of the ways to roll the other dice leave `next` alike.
    ways: [[u64; STATES]; STATES],
    /// Of those that leave at least `next` alike, this share of 2^64 leave more.
    beyond: [[u64; STATES]; STATES],
}

impl Chain {
    /// The chain for a hand of 1 to [`MOST_DICE`] dice.
    pub fn of(dice: usize) -> &'static Chain {
        static CHAINS: [OnceLock<Chain>; STATES] = [const { OnceLock::new() }; STATES];
        CHAINS[dice].get_or_init(|| Chain::new(dice))
    }

    fn new(dice: usize) -> Chain {
        let mut chain = Chain { dice, ways: Default::default(), beyond: Default::default() };
        for kept in 0..=dice {
            let ways = &mut chain.ways[kept];
            spread(dice - kept, FACES, kept, 0, 1, ways);
            let at_least = |alike: usize| u128::from(ways[alike..].iter().sum::<u64>());
            for next in kept.max(1)..dice {
                chain.beyond[kept][next] = ((at_least(next + 1) << 64) / at_least(next)) as u64;
            }
        }
        chain
    }

    /// Plays turns side by side, roll after roll, and returns how many end with all dice alike.
    pub fn play(&self, rolls: u64, turns: u64, rng: &mut Rng) -> u64 {
        let mut with_alike = [0; STATES];
        with_alike[0] = turns;
        for _ in 0..rolls {
            if with_alike[self.dice] == turns {
                break;
            }
            for (kept, mut left) in std::mem::take(&mut with_alike).into_iter().enumerate() {
                for (next, count) in with_alike.iter_mut().enumerate().skip(kept.max(1)) {
                    let further = successes(left, self.beyond[kept][next], rng);
                    *count += left - further;
                    left = further;
                }
            }
        }
        with_alike[self.dice]
    }

    fn odds(&self, rolls: u32) -> f64 {
        let mut chances = [0.0; STATES];
        chances[0] = 1.0;
        for _ in 0..rolls {
            let before = std::mem::take(&mut chances);
            for (chance, ways) in before.iter().zip(&self.ways[..=self.dice]) {
                let total = ways.iter().sum::<u64>() as f64;
                for (next, &ways) in chances.iter_mut().zip(ways) {
                    *next += chance * ways as f64 / total;
                }
            }
        }
        chances[self.dice]
    }
}

/// Deals `dice` dice to `faces` faces in every way, the first of which has `held` already, and
/// adds up the `orders` in which each deal can be rolled under its largest count.
fn spread(dice: usize, faces: usize, held: usize, largest: usize, orders: u64, ways: &mut [u64]) {
    if faces == 1 {
        ways[largest.max(held + dice)] += orders;
        return;
    }
    let mut choices = 1;
    for taken in 0..=dice {
        spread(dice - taken, faces - 1, 0, largest.max(held + taken), orders * choices, ways);
        choices = choices * (dice - taken) as u64 / (taken + 1) as u64;
    }
}

/// The odds of a Yahtzee within this many rolls, by calculation.
pub fn exact_odds(rolls: u32) -> f64 {
    Chain::of(HAND_SIZE).odds(rolls)
}

#[cfg(test)]
mod tests {
    use super::*;
    use faultmark_kit::checks::plausible;
    use faultmark_kit::random::seeded;

    #[test]
    fn the_odds_are_the_known_fractions() {
        let known = [(1., 1296.), (221., 17496.), (347897., 7558272.), (82099001., 816293376.)];
        for (rolls, (wins, turns)) in (1..).zip(known) {
            assert!((exact_odds(rolls) - wins / turns).abs() < 1e-16, "{rolls} rolls");
        }
    }

    #[test]
    fn the_odds_pass_each_threshold_at_the_known_number_of_rolls() {
        let needed = [0.5, 0.75, 0.9].map(|odds| (1..).find(|&rolls| exact_odds(rolls) > odds));
        assert_eq!(needed, [Some(10), Some(14), Some(19)]);
        assert!((exact_odds(19) - 0.90061).abs() < 5e-6);
    }

    #[test]
    fn played_turns_agree_with_the_calculation_for_every_size_of_hand() {
        let mut rng = seeded(1);
        for chain in (1..=MOST_DICE).map(Chain::of) {
            assert!((chain.odds(1) - 6f64.powi(1 - chain.dice as i32)).abs() < 1e-16);
            for rolls in [1, 3, 10] {
                let wins = chain.play(rolls.into(), 2_000_000, &mut rng);
                assert!(plausible(wins as f64, 2e6, chain.odds(rolls)), "{} dice", chain.dice);
                let singly: u64 = (0..50_000).map(|_| chain.play(rolls.into(), 1, &mut rng)).sum();
                assert!(plausible(singly as f64, 5e4, chain.odds(rolls)), "{} dice", chain.dice);
            }
        }
    }
}
