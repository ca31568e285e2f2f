//! `gotAYahtzee(rollsPerTurn)`

use super::chain::Chain;
use super::input::{HAND_SIZE, count};
use super::{die_to_keep, is_yahtzee, roll_die};
use faultmark_kit::callee::Invocation;
use faultmark_kit::random::Rng;
use faultmark_kit::{Answer, Raised, Value, values};

pub const ID: &str = "gotAYahtzee";

#[derive(Clone)]
pub struct Rules {
    pub bools: bool,
    pub turn: Turn,
    pub malformed: fn(&Value) -> Answer,
}

impl Default for Rules {
    fn default() -> Self {
        Rules { bools: false, turn: Turn::default(), malformed: |_| Ok(false.into()) }
    }
}

impl Rules {
    pub fn answer(&self, call: &mut Invocation) -> Answer {
        match count(&call.args[0], self.bools) {
            Some(rolls) if call.has_replacements() => self.turn.play(rolls, call),
            Some(rolls) => Ok((self.turn.simulate(rolls, 1, call.rng()) == 1).into()),
            None => (self.malformed)(&call.args[0]),
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Turn {
    pub dice: usize,
    /// Whether any dice are kept between rolls.
    pub keeps: bool,
    /// Whether the hand is looked at before each re-roll, and not only at the end.
    pub stops_early: bool,
    /// Whether a die is rolled, and thrown away, for each one that is kept.
    pub rolls_every_die: bool,
}

impl Default for Turn {
    fn default() -> Self {
        Turn { dice: HAND_SIZE, keeps: true, stops_early: false, rolls_every_die: false }
    }
}

impl Turn {
    /// How many of these turns are won, where nobody watches the dice.
    pub fn simulate(&self, rolls: u64, turns: u64, rng: &mut Rng) -> u64 {
        // With nothing kept, only the last roll matters.
        let rolls = if self.keeps { rolls } else { 1 };
        Chain::of(self.dice).play(rolls, turns, rng)
    }

    /// Plays die by die, through whichever helpers the caller has replaced.
    pub fn play(&self, rolls: u64, call: &mut Invocation) -> Answer {
        let mut hand: Vec<_> = (0..self.dice).map(|_| roll(call)).collect::<Result<_, _>>()?;
        for _ in 1..rolls {
            if self.stops_early && is_true(&judge(call, &hand)?) {
                return Ok(true.into());
            }
            self.reroll(&mut hand, call)?;
        }
        judge(call, &hand)
    }

    fn reroll(&self, hand: &mut [Value], call: &mut Invocation) -> Result<(), Raised> {
        let kept = call
            .helper(die_to_keep::ID, || values![&*hand])
            .unwrap_or_else(|| die_to_keep::Rules::default().judge(&mut (&*hand).into()))?;
        for die in hand {
            if !(self.keeps && die.equals_loosely(&kept)) {
                *die = roll(call)?;
            } else if self.rolls_every_die {
                roll(call)?;
            }
        }
        Ok(())
    }
}

fn roll(call: &mut Invocation) -> Answer {
    call.helper(roll_die::ID, Vec::new).unwrap_or_else(|| roll_die::roll(call))
}

fn judge(call: &mut Invocation, hand: &[Value]) -> Answer {
    call.helper(is_yahtzee::ID, || values![hand])
        .unwrap_or_else(|| is_yahtzee::Rules::default().judge(&mut hand.into()))
}

/// Whether a helper's answer says yes.
pub(super) fn is_true(answer: &Value) -> bool {
    answer.as_number().map_or(*answer != Value::None, |number| number != 0.0)
}
