//! The rules of one round.

use std::fmt::{self, Display, Formatter};
use std::ops::ControlFlow;

/// What each sum means. The default is the game of the handout.
#[derive(Clone, Debug)]
pub struct Game {
    /// The sums that win on the first roll.
    pub naturals: &'static [u8],
    /// The sums that lose on the first roll.
    pub craps: &'static [u8],
    /// The sums that lose once there is a point.
    pub point_losers: &'static [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Round {
    pub won: bool,
    pub rolls: u32,
}

impl Default for Game {
    fn default() -> Game {
        Game { naturals: &[7, 11], craps: &[2, 3, 12], point_losers: &[7] }
    }
}

impl Game {
    /// What one roll does: it ends the round, won or lost, or play goes on for a point.
    pub fn step(&self, point: Option<u8>, sum: u8) -> ControlFlow<bool, u8> {
        match point {
            None if self.naturals.contains(&sum) => ControlFlow::Break(true),
            None if self.craps.contains(&sum) => ControlFlow::Break(false),
            None => ControlFlow::Continue(sum),
            Some(point) if sum == point => ControlFlow::Break(true),
            Some(_) if self.point_losers.contains(&sum) => ControlFlow::Break(false),
            Some(point) => ControlFlow::Continue(point),
        }
    }

    /// Plays a round on these sums. `None` if they run out first.
    pub fn play(&self, sums: impl IntoIterator<Item = u8>) -> Option<Round> {
        let mut point = None;
        for (rolls, sum) in (1..).zip(sums) {
            match self.step(point, sum) {
                ControlFlow::Break(won) => return Some(Round { won, rolls }),
                ControlFlow::Continue(next) => point = Some(next),
            }
        }
        None
    }
}

impl Display for Game {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Game { naturals, craps, point_losers } = self;
        write!(out, "naturals {naturals:?}, craps {craps:?}, a point is lost on {point_losers:?}")
    }
}
