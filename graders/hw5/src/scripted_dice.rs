//! Turns whose dice are fixed in advance, and the orders in which fair code may take those dice.

use crate::helpers::reference;
use faultmark_kit::checks::Subject;
use faultmark_kit::random::Rng;
use faultmark_kit::{Answer, Raised, Value};
use faultmark_reference::hw5::die_to_keep::most_frequent;
use faultmark_reference::hw5::input::HAND_SIZE;
use faultmark_reference::hw5::roll_die;
use rand::SeedableRng;

/// The dice that come up in each roll of a turn. Each roll gives only the dice not kept, and none
/// follows a Yahtzee.
#[derive(Clone, Copy)]
pub struct Story {
    pub rolls: i64,
    dice: &'static str,
}

const fn story(rolls: i64, dice: &'static str) -> Story {
    Story { rolls, dice }
}

/// Turns too short for the kept value to change. They show in which order the code takes dice.
pub const SHORT: &[Story] = &[
    story(1, "44444"),
    story(1, "44441"),
    story(1, "25555"),
    story(2, "66666"),
    story(2, "22225 2"),
    story(2, "61111 1"),
    story(2, "33533 4"),
    story(2, "51525 55"),
    story(2, "51525 53"),
    story(2, "36434 444"),
    story(2, "36434 333"),
    story(2, "55122 555"),
    story(2, "21543 5555"),
];

pub const LONG: &[Story] = &[
    story(3, "11111"),
    story(3, "33313 3"),
    story(3, "33313 2 3"),
    story(3, "33313 2 6"),
    story(3, "14541 222 22"),
    story(3, "14541 222 12"),
    story(3, "14541 222 44"),
    story(3, "22135 661 666"),
    story(3, "55136 221 555"),
    story(3, "12346 1112 11"),
    story(3, "65431 2222 2"),
    story(4, "12345 2213 666 66"),
    story(4, "44123 456 41 2"),
    story(7, "66661 2 3 4 5 1 6"),
    story(12, "12111 2 3 4 5 6 2 3 4 5 6 1"),
    story(12, "12111 2 3 4 5 6 2 3 4 5 6 2"),
];

/// Where the dice of a re-roll lie among those that the code asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// It asks for just the dice that it needs, to put in place or to append.
    Needed,
    /// The same, after a whole hand that it throws away.
    SpareHand,
    /// It asks for five each time, and uses those at the places of the dice not kept.
    FiveInPlace,
    /// It asks for five each time, and uses the first ones.
    FiveFirst,
    /// It asks for five each time, and uses the last ones.
    FiveLast,
}

pub const ORDERS: [Order; 5] =
    [Order::Needed, Order::SpareHand, Order::FiveInPlace, Order::FiveFirst, Order::FiveLast];

/// A story as `rollDie` tells it.
pub struct Script {
    pub dice: Vec<u32>,
    /// What every later die shows. It would complete the Yahtzee, given one roll too many.
    after: u32,
    pub wins: bool,
}

fn kept(hand: &[u32]) -> u32 {
    most_frequent(&hand.iter().map(|&die| die.into()).collect::<Vec<_>>()) as u32
}

impl Story {
    pub fn script(&self, order: Order) -> Script {
        let digits = |roll: &str| roll.chars().filter_map(|die| die.to_digit(10)).collect();
        let mut rolls = self.dice.split(' ').map::<Vec<_>, _>(digits);
        let mut hand = rolls.next().unwrap_or_default();
        let mut dice = if order == Order::SpareHand { vec![1, 2, 3, 4, 6] } else { Vec::new() };
        dice.extend(&hand);
        for roll in rolls {
            let keep = kept(&hand);
            let free: Vec<_> = (0..HAND_SIZE).filter(|&at| hand[at] != keep).collect();
            assert_eq!(free.len(), roll.len(), "{} is not a turn", self.dice);
            let places: Vec<_> = match order {
                Order::FiveInPlace => free.clone(),
                Order::FiveLast => (HAND_SIZE - roll.len()..HAND_SIZE).collect(),
                _ => (0..roll.len()).collect(),
            };
            let frugal = matches!(order, Order::Needed | Order::SpareHand);
            let mut asked = vec![keep % 6 + 1; if frugal { roll.len() } else { HAND_SIZE }];
            for ((die, at), place) in roll.into_iter().zip(free).zip(places) {
                (hand[at], asked[place]) = (die, die);
            }
            dice.extend(asked);
        }
        Script { dice, after: kept(&hand), wins: hand.iter().all(|&die| die == hand[0]) }
    }

    /// As in "1 4 5 4 1, then 2 2 2".
    pub fn told(&self) -> String {
        let spaced = |roll: &str| roll.chars().map(String::from).collect::<Vec<_>>().join(" ");
        self.dice.split(' ').map(spaced).collect::<Vec<_>>().join(", then ")
    }
}

/// What a turn on scripted dice came to.
pub struct Played {
    pub answer: Answer,
    /// The name of each helper that it called, once for each call.
    pub called: Vec<String>,
}

impl Played {
    pub fn calls(&self, helper: &str) -> usize {
        self.called.iter().filter(|name| *name == helper).count()
    }
}

/// Far more calls to helpers than any of these turns needs.
const MOST_CALLS: usize = 2000;

impl Script {
    /// Dice that all show the same, and so win in any order.
    pub fn alike() -> Script {
        Script { dice: Vec::new(), after: 3, wins: true }
    }

    pub fn play(&self, subject: &mut Subject, rolls: Value, replaced: &[&str]) -> Played {
        let mut rng = Rng::from_rng(&mut subject.rng);
        let mut dice = self.dice.iter();
        let mut called = Vec::new();
        let answer = subject.call_with(vec![rolls], replaced, &mut |call| {
            called.push(call.name.clone());
            if called.len() > MOST_CALLS {
                Err(Raised::new(
                    "RuntimeError",
                    format!("the turn went on past {MOST_CALLS} calls"),
                ))
            } else if call.name == roll_die::ID && call.args.is_empty() {
                Ok((*dice.next().unwrap_or(&self.after)).into())
            } else {
                reference(call, &mut rng)
            }
        });
        Played { answer, called }
    }
}
