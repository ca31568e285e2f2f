//! The mystery functions and `farkleScore`

use crate::hands::every_hand;
use crate::{Check, sequences, tells_apart};
use faultmark_kit::checks::{Checked, Subject};
use faultmark_kit::{Value, values};
use faultmark_reference::hw5::farkle::score::{self, DICE};
use faultmark_reference::hw5::{mystery, pure};
use rand::seq::SliceRandom;

pub const MYSTERY1: &[(&str, Check)] = &[("answers", |subject| {
    let numbers = [0, 1, -1, 9, -9, 10, -10, 4096, -4096];
    agrees(subject, mystery::mystery1(), numbers.map(|x| values![x]))
})];

pub const MYSTERY2: &[(&str, Check)] = &[("answers", |subject| {
    let ends = [0, 1, 2, 3, 4, 9, 11, 25, 60];
    let pairs = ends.into_iter().flat_map(|x| ends.map(|y| values![x, y]));
    agrees(subject, mystery::mystery2(), pairs)
})];

pub const MYSTERY3: &[(&str, Check)] = &[("answers", |subject| {
    let lists = (1..=4).flat_map(|length| sequences([2, 7, -5, 40], length));
    let longer = [vec![9, 1, 8, 2, 7], vec![1, 1, 1, 1, 5, 9, 30, 2]];
    agrees(subject, mystery::mystery3(), lists.chain(longer).map(|list| values![list]))
})];

pub const MYSTERY4: &[(&str, Check)] = &[("answers", |subject| {
    let shapes = [(1, 1), (1, 2), (2, 1), (2, 2), (1, 4), (1, 5), (2, 3), (3, 2)];
    let matrices = shapes.into_iter().flat_map(|(rows, columns)| {
        let in_rows = move |cells: Vec<_>| values![cells.chunks(columns).collect::<Vec<_>>()];
        sequences([1, 2], rows * columns).map(in_rows)
    });
    agrees(subject, mystery::mystery4(), matrices)
})];

pub const MYSTERY5: &[(&str, Check)] = &[("answers", |subject| {
    let short = (0..=3).flat_map(|length| sequences(['u', 'd', 'l', 'r', 'x'], length));
    let longer = ["urdl", "uurdl", "uurdll", "uurrddl", "ldru", "UD"].map(String::from);
    let walks = short.map(String::from_iter).chain(longer);
    agrees(subject, mystery::mystery5(), walks.map(|steps| values![steps]))
})];

pub const FARKLE_SCORE: &[(&str, Check)] = &[("scores", scores), ("malformed-input", malformed)];

fn agrees<Input>(
    subject: &mut Subject,
    rules: pure::Rules<Input>,
    calls: impl IntoIterator<Item = Vec<Value>>,
) -> Checked {
    subject.expect(calls.into_iter().map(|args| {
        let expected = rules.judge(&args).expect("the checks keep to the handout's assumptions");
        (args, expected)
    }))
}

fn scores(subject: &mut Subject) -> Checked {
    let mut rolls: Vec<_> =
        (1..=DICE).flat_map(every_hand).filter(|dice| dice.is_sorted()).collect();
    rolls.iter_mut().for_each(|dice| dice.shuffle(&mut subject.rng));
    subject.expect(rolls.iter().map(|dice| (values![&dice[..]], score::score(dice).into())))
}

fn malformed(subject: &mut Subject) -> Checked {
    let error = Value::Int(-1);
    let rolls = values![Value::List(Vec::new()), (), "15", [0], [7], [1.0], ["1"], [1, 7], [1; 7]];
    subject.expect(rolls.into_iter().map(|dice| (vec![dice], error.clone())))?;
    tells_apart(subject, &[values![[1]]], &[], &error)
}
