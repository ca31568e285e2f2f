//! The exact figures of the game.

pub const WIN_PROBABILITY: f64 = 244.0 / 495.0;
pub const MEAN_ROLLS: f64 = 557.0 / 165.0;
pub const VARIANCE_OF_ROLLS: f64 = 245_672.0 / 27_225.0;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::craps::Game;
    use crate::craps::dice::{FALLS, sum};
    use std::collections::BTreeMap;
    use std::ops::ControlFlow;

    #[test]
    fn the_figures_follow_from_the_rules() {
        let (mut win, mut mean, mut mean_square) = (0.0, 0.0, 0.0);
        let mut undecided = BTreeMap::from([(None, 1.0)]);
        for rolls in (1..200).map(f64::from) {
            for (point, reached) in std::mem::take(&mut undecided) {
                let chance = reached / FALLS as f64;
                for fall in 0..FALLS {
                    match Game::default().step(point, sum(fall)) {
                        ControlFlow::Continue(next) => {
                            *undecided.entry(Some(next)).or_default() += chance;
                        }
                        ControlFlow::Break(won) => {
                            win += chance * f64::from(won);
                            mean += chance * rolls;
                            mean_square += chance * rolls * rolls;
                        }
                    }
                }
            }
        }
        assert!((win - WIN_PROBABILITY).abs() < 1e-12);
        assert!((mean - MEAN_ROLLS).abs() < 1e-12);
        assert!((mean_square - mean * mean - VARIANCE_OF_ROLLS).abs() < 1e-10);
    }
}
