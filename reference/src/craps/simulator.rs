//! Plays many rounds.
//!
//! A loop over rounds spends its time on branches that no processor can predict. This one looks up
//! two rolls at a time in a table that is made from the rules, and so has none.

use super::dice::{FALLS, ROLLS_PER_WORD, sum};
use super::{Dice, Game, Round};
use std::fmt::{self, Display, Formatter};
use std::ops::ControlFlow;

/// Room for every sum, and for every point with 0 as none.
const SUMS: usize = 16;
const TWO_FALLS: u64 = FALLS * FALLS;

/// For each way that two rolls can fall, their sums as two digits in base [`SUMS`].
const TWO_SUMS: [u8; TWO_FALLS as usize] = {
    let mut table = [0; TWO_FALLS as usize];
    let mut falls = 0;
    while falls < TWO_FALLS {
        table[falls as usize] = sum(falls % FALLS) * SUMS as u8 + sum(falls / FALLS);
        falls += 1;
    }
    table
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub rounds: u64,
    pub wins: u64,
    pub rolls: u64,
}

impl FromIterator<Round> for Tally {
    fn from_iter<Rounds: IntoIterator<Item = Round>>(rounds: Rounds) -> Tally {
        rounds.into_iter().fold(Tally::default(), |tally, round| Tally {
            rounds: tally.rounds + 1,
            wins: tally.wins + u64::from(round.won),
            rolls: tally.rolls + u64::from(round.rolls),
        })
    }
}

/// What some rolls do: the point afterwards, and the rounds that they end and win.
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
struct Effect {
    point: u8,
    rounds: u8,
    wins: u8,
}

impl Effect {
    fn of(game: &Game, point: u8, sums: &[u8]) -> Effect {
        sums.iter().fold(Effect { point, ..Effect::default() }, |so_far, &sum| {
            match game.step((so_far.point != 0).then_some(so_far.point), sum) {
                ControlFlow::Continue(point) => Effect { point, ..so_far },
                ControlFlow::Break(won) => Effect {
                    point: 0,
                    rounds: so_far.rounds + 1,
                    wins: so_far.wins + u8::from(won),
                },
            }
        })
    }
}

impl Tally {
    /// Counts the rounds that ended, and returns the point.
    fn record(&mut self, effect: Effect) -> u8 {
        self.rounds += u64::from(effect.rounds);
        self.wins += u64::from(effect.wins);
        effect.point
    }
}

#[derive(Clone, Debug)]
pub struct Simulator {
    game: Game,
    seed: u64,
}

impl Simulator {
    pub fn new(game: Game, seed: u64) -> Simulator {
        Simulator { game, seed }
    }

    /// Plays the first `rounds` rounds of the seed.
    pub fn run(&self, rounds: u64) -> Tally {
        let effects: [[Effect; SUMS]; SUMS * SUMS] = std::array::from_fn(|both| {
            let sums = [(both / SUMS) as u8, (both % SUMS) as u8];
            std::array::from_fn(|point| Effect::of(&self.game, point as u8, &sums))
        });
        let (mut dice, mut tally, mut point) = (Dice::new(self.seed), Tally::default(), 0);
        // A word ends at most one round per roll, so this cannot play too many.
        while rounds - tally.rounds >= ROLLS_PER_WORD.into() {
            let mut word = dice.draw_word();
            for _ in 0..ROLLS_PER_WORD / 2 {
                let both = TWO_SUMS[(word % TWO_FALLS) as usize];
                point = tally.record(effects[usize::from(both)][usize::from(point)]);
                word /= TWO_FALLS;
            }
            tally.rolls += u64::from(ROLLS_PER_WORD);
        }
        while tally.rounds < rounds {
            point = tally.record(Effect::of(&self.game, point, &[dice.roll()]));
            tally.rolls += 1;
        }
        tally
    }
}

impl Display for Simulator {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "a simulator with seed {}: {}", self.seed, self.game)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::iter::repeat_with;

    #[test]
    fn the_table_plays_the_same_rounds_as_the_rules() {
        for game in [Game::default(), Game { craps: &[2], ..Game::default() }] {
            for (seed, rounds) in (0..60).chain([10_000]).enumerate() {
                let mut dice = Dice::new(seed as u64);
                let play = || game.play(repeat_with(|| dice.roll())).unwrap();
                let one_by_one: Tally = repeat_with(play).take(rounds).collect();
                assert_eq!(
                    Simulator::new(game.clone(), seed as u64).run(rounds as u64),
                    one_by_one
                );
            }
        }
    }

    #[test]
    fn a_seed_gives_the_same_rounds_on_every_machine() {
        let tally = Simulator::new(Game::default(), 1).run(1_000_000);
        assert_eq!(tally, Tally { rounds: 1_000_000, wins: 493_690, rolls: 3_378_747 });
    }

    #[test]
    fn each_type_prints_its_state() {
        assert_eq!(
            Simulator::new(Game::default(), 5).to_string(),
            "a simulator with seed 5: naturals [7, 11], craps [2, 3, 12], a point is lost on [7]"
        );
        let mut dice = Dice::new(5);
        dice.roll();
        let printed = dice.to_string();
        let rest: Vec<_> = repeat_with(|| dice.roll()).take(9).collect();
        assert!(printed.contains(&format!("{rest:?}")), "{printed}");
    }
}
