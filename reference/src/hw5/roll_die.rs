//! `rollDie()`

use crate::random::uniform;
use faultmark_kit::callee::Invocation;
use faultmark_kit::random::Rng;
use faultmark_kit::{Answer, values};
use rand::Rng as _;

pub const ID: &str = "rollDie";

#[derive(Clone)]
pub struct Rules {
    pub roll: fn(&mut Invocation) -> Answer,
}

impl Default for Rules {
    fn default() -> Self {
        Rules { roll }
    }
}

impl Rules {
    pub fn answer(&self, call: &mut Invocation) -> Answer {
        (self.roll)(call)
    }
}

pub fn roll(call: &mut Invocation) -> Answer {
    randint(call, 1, 6)
}

/// Python's `random.randint`, or the caller's replacement for it.
pub fn randint(call: &mut Invocation, low: u32, high: u32) -> Answer {
    call.helper("random.randint", || values![low, high])
        .unwrap_or_else(|| Ok(between(call.rng(), low, high).into()))
}

/// A uniform draw from `low..=high`, which must not be empty.
pub fn between(rng: &mut Rng, low: u32, high: u32) -> u32 {
    let drawn = uniform(u64::from(high - low) + 1, u64::MAX, || rng.next_u64());
    low + drawn.expect("the generator is wider than the range") as u32
}
