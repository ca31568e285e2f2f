//! Craps: the dice, the game, a simulator of many rounds and the exact figures that it estimates.

mod dice;
pub mod exact;
mod game;
mod simulator;

pub use dice::Dice;
pub use game::{Game, Round};
pub use simulator::{Simulator, Tally};
