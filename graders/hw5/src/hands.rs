//! `isYahtzee` and `dieToKeep`

use crate::helpers::{call_with_reference, either, reference};
use crate::{Check, expect_answer, sequences, tells_apart};
use faultmark_kit::checks::{Checked, Subject};
use faultmark_kit::protocol::Call;
use faultmark_kit::random::{Rng, seeded};
use faultmark_kit::{Value, values};
use faultmark_reference::hw5::input::HAND_SIZE;
use faultmark_reference::hw5::roll_die::between;
use faultmark_reference::hw5::{die_to_keep, is_yahtzee};
use rand::seq::SliceRandom;

pub const IS_YAHTZEE: &[(&str, Check)] = &[
    ("five-dice", |subject| expect(subject, five_dice, |_| true)),
    ("any-length", |subject| expect(subject, other_lengths, |_| true)),
    ("malformed-input", |subject| malformed(subject, false.into())),
];

pub const DIE_TO_KEEP: &[(&str, Check)] = &[
    ("five-dice", |subject| expect(subject, five_dice, |hand| !is_tied(hand))),
    ("any-length", untied_of_any_length),
    ("ties", ties),
    ("malformed-input", |subject| malformed(subject, (-1).into())),
];

type Hand = Vec<u32>;

fn untied_of_any_length(subject: &mut Subject) -> Checked {
    expect(subject, other_lengths, |hand| !is_tied(hand))
}

fn ties(subject: &mut Subject) -> Checked {
    // Code that cannot take other lengths at all has lost the marks for that already.
    expect(subject, other_lengths, is_tied)
        .or_else(|failure| untied_of_any_length(subject).map_or(Ok(()), |()| Err(failure)))?;
    expect(subject, five_dice, is_tied)
}

fn is_tied(hand: &Hand) -> bool {
    die_to_keep::modes(&hand.iter().map(|&die| die.into()).collect::<Vec<_>>()).len() > 1
}

/// Every choice of five dice in a random order, and those that are nearly alike in every order.
fn five_dice(rng: &mut Rng) -> Vec<Hand> {
    let mut hands = near_misses(HAND_SIZE, 1..=6, rng);
    // These have the sum, or the product, of a Yahtzee of their first die.
    hands.extend([vec![3, 2, 4, 3, 3], vec![2, 1, 4, 2, 2], vec![3, 3, 1, 5, 3]]);
    for mut hand in every_hand(HAND_SIZE).filter(|hand| hand.is_sorted()) {
        hand.shuffle(rng);
        hands.push(hand);
    }
    hands
}

fn other_lengths(rng: &mut Rng) -> Vec<Hand> {
    let mut hands: Vec<_> = (1..=2).flat_map(every_hand).collect();
    for length in [3, 4, 6, 7, 8, 12] {
        let face = between(rng, 1, 6);
        hands.extend((1..=6).map(|face| vec![face; length]));
        hands.extend(near_misses(length, face..=face, rng));
        hands.extend((0..12).map(|_| (0..length).map(|_| between(rng, 1, 6)).collect()));
    }
    hands.extend([
        vec![5, 5, 5, 1, 1, 1, 1],
        vec![6, 6, 6, 2, 2, 2],
        vec![2, 2, 2, 6, 6, 6],
        vec![1, 1, 4, 4, 2, 2],
        vec![3, 6, 1, 5, 2, 4],
        [vec![6; 11], vec![1; 12]].concat(),
        // Past 256, Python's `is` no longer works on integers.
        vec![2; 300],
        [vec![2; 299], vec![3]].concat(),
    ]);
    hands.sort_by_key(Vec::len);
    hands
}

pub fn every_hand(length: usize) -> impl Iterator<Item = Hand> {
    sequences([1, 2, 3, 4, 5, 6], length)
}

/// A Yahtzee of each face, and the same with each die in turn changed.
fn near_misses(length: usize, faces: impl Iterator<Item = u32>, rng: &mut Rng) -> Vec<Hand> {
    let mut hands = Vec::new();
    for face in faces {
        hands.push(vec![face; length]);
        for odd in 0..length {
            let other = (face + between(rng, 0, 4)) % 6 + 1;
            hands.push((0..length).map(|at| if at == odd { other } else { face }).collect());
        }
    }
    hands
}

fn expect(
    subject: &mut Subject,
    hands: fn(&mut Rng) -> Vec<Hand>,
    keep: fn(&Hand) -> bool,
) -> Checked {
    let hands = hands(&mut subject.rng).into_iter().filter(keep);
    agrees(subject, hands.map(Value::from).collect())
}

fn malformed(subject: &mut Subject, error: Value) -> Checked {
    let fives = || values![3, 3, 3, 3, 3];
    let mut hands = values![Value::List(Vec::new()), (), 3, 2.5, "", "33333"];
    hands.extend([Value::Tuple(fives()), Value::Set(values![3])]);
    hands.push(Value::Dict((0..5).map(|at| (at.into(), 3.into())).collect()));
    let not_dice = values![0, 7, -1, 100, 2.5, 3.0, "3", (), [3]];
    for length in [1, HAND_SIZE] {
        hands.extend(not_dice.iter().map(|die| Value::List(vec![die.clone(); length])));
    }
    for (length, at) in [(5, 0), (5, 2), (5, 4), (7, 6)] {
        for die in &not_dice {
            let mut hand = vec![Value::Int(3); length];
            hand[at] = die.clone();
            hands.push(Value::List(hand));
        }
    }
    agrees(subject, hands)?;
    let well_formed = [values![fives()], values![[2]], values![[1, 2, 3, 4, 4]]];
    either([&[], &[sibling(subject)]], |replaced| {
        tells_apart(subject, &well_formed, replaced, &error)
    })
}

/// Either function may lean on the other, as to find out whether a hand is well formed.
fn sibling(subject: &Subject) -> &'static str {
    if subject.name == is_yahtzee::ID { die_to_keep::ID } else { is_yahtzee::ID }
}

fn agrees(subject: &mut Subject, hands: Vec<Value>) -> Checked {
    let mut rng = seeded(0);
    let case = |hand| {
        let call = Call::new(subject.name, vec![hand]);
        let expected = reference(&call, &mut rng).expect("the reference answers any hand");
        (call.args, expected)
    };
    let cases: Vec<_> = hands.into_iter().map(case).collect();
    // Replacing a helper costs a round trip for each call, so the student's own comes first.
    either([&[], &[sibling(subject)]], |replaced| {
        if replaced.is_empty() {
            return subject.expect(cases.clone());
        }
        cases.iter().try_for_each(|(args, expected)| {
            let answer = call_with_reference(subject, args.clone(), replaced);
            expect_answer(subject, args.clone(), expected, answer)
        })
    })
}
