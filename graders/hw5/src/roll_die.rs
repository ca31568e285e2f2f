//! `rollDie`

use crate::{Check, finding};
use faultmark_kit::checks::{Checked, Subject, plausible};
use faultmark_reference::hw5::input::FACES;

pub const GROUPS: &[(&str, Check)] = &[("range", range), ("distribution", distribution)];

/// Enough to miss a value that comes once in 500 rolls less than once in a million.
const RANGE_ROLLS: usize = 7_000;
const DISTRIBUTION_ROLLS: usize = 36_000;

fn range(subject: &mut Subject) -> Checked {
    let rolls = subject.sample(Vec::new(), RANGE_ROLLS);
    let mut seen = [false; FACES];
    for roll in rolls {
        match roll.as_ref().ok().and_then(|die| die.plain().as_int()) {
            Some(die @ 1..=6) => seen[die as usize - 1] = true,
            _ => return Err(subject.mismatch(Vec::new(), "return an integer from 1 to 6", roll)),
        }
    }
    match (1..=FACES).filter(|face| seen[face - 1]).collect::<Vec<_>>()[..] {
        [only] => finding("rollDie()", "return a random die", format!("always returned {only}")),
        _ => Ok(()),
    }
}

fn distribution(subject: &mut Subject) -> Checked {
    let mut faces = Vec::with_capacity(DISTRIBUTION_ROLLS);
    for roll in subject.sample(Vec::new(), DISTRIBUTION_ROLLS) {
        // A die of the wrong type is the other group's to fail.
        let number = roll.as_ref().ok().and_then(|die| {
            die.as_number().or_else(|| die.as_str().and_then(|digits| digits.parse().ok()))
        });
        match (0..FACES).find(|&face| Some(face as f64 + 1.0) == number) {
            Some(face) => faces.push(face),
            None => return Err(subject.mismatch(Vec::new(), "return one of the six faces", roll)),
        }
    }
    let pairs: Vec<_> = faces.chunks_exact(2).map(|pair| pair[0] * FACES + pair[1]).collect();
    evenly_spread(&faces, FACES, "rolls", |face| (face + 1).to_string())?;
    evenly_spread(&pairs, FACES * FACES, "pairs of rolls", |pair| {
        format!("{} and then {}", pair / FACES + 1, pair % FACES + 1)
    })
}

fn evenly_spread(draws: &[usize], kinds: usize, unit: &str, show: fn(usize) -> String) -> Checked {
    let mut counts = vec![0; kinds];
    draws.iter().for_each(|&draw| counts[draw] += 1);
    let (total, expected) = (draws.len(), draws.len() / kinds);
    let worst = (0..kinds)
        .filter(|&kind| !plausible(counts[kind] as f64, total as f64, 1.0 / kinds as f64))
        .max_by_key(|&kind| expected.abs_diff(counts[kind]));
    worst.map_or(Ok(()), |kind| {
        let wanted = format!("return {} in about {expected} of {total} {unit}", show(kind));
        finding("rollDie()", wanted, format!("did so in {}", counts[kind]))
    })
}
