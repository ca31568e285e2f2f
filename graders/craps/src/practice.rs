//! The checks of the two function tasks.

use faultmark_kit::checks::{Checked, Subject};
use faultmark_kit::{Value, values};
use faultmark_reference::craps::Game;
use faultmark_reference::random::{highest_accepted, uniform};
use std::ops::RangeInclusive;

const SUMS: RangeInclusive<u8> = 2..=12;

/// Checks the scripts that `scripts` makes from a generator's highest accepted and highest value.
fn expect_draws(subject: &mut Subject, scripts: fn(u32, u32) -> Vec<Vec<u32>>) -> Checked {
    let small = (1..=12).flat_map(|max| (1..=max + 1).map(move |n| (n, max)));
    let generators = small.chain([(6, 32_767), (6, i32::MAX as u32), (8, i32::MAX as u32)]);
    subject.expect(generators.flat_map(|(n, max): (u32, u32)| {
        let top = highest_accepted(n.into(), max.into()).expect("n is in range");
        scripts(top as u32, max).into_iter().map(move |script| {
            let mut draws = script.iter().map(|&drawn| u64::from(drawn));
            let result = uniform(n.into(), max.into(), || draws.next().unwrap_or_default());
            (values![n, max, script], Value::from(result.expect("n is in range") as u32))
        })
    }))
}

pub fn accepted_draws(subject: &mut Subject) -> Checked {
    expect_draws(subject, |top, _| {
        (top.saturating_sub(12)..=top).map(|drawn| vec![drawn, 0]).collect()
    })
}

pub fn rejected_draws(subject: &mut Subject) -> Checked {
    expect_draws(subject, |top, max| {
        let scripts = |high| [vec![high, top], vec![high, max, high, top / 2, 0]];
        (top + 1..=max).flat_map(scripts).collect()
    })
}

fn expect_rounds(subject: &mut Subject, scripts: impl Iterator<Item = Vec<u8>>) -> Checked {
    for script in scripts {
        let round = Game::default().play(script.clone()).expect("the script ends its round");
        let (expected, args) = (values![round.won, round.rolls], values![script]);
        let answer = subject.call(args.clone());
        let right = answer.as_ref().is_ok_and(|pair| match pair.plain() {
            Value::Tuple(items) | Value::List(items) if items.len() == expected.len() => {
                items.iter().zip(&expected).all(|(item, expected)| item.equals_loosely(expected))
            }
            _ => false,
        });
        if !right {
            return Err(subject.mismatch(
                args,
                format!("return {}", Value::Tuple(expected)),
                answer,
            ));
        }
    }
    Ok(())
}

fn is_point(sum: &u8) -> bool {
    Game::default().play([*sum]).is_none()
}

pub fn first_roll(subject: &mut Subject) -> Checked {
    expect_rounds(subject, SUMS.filter(|sum| !is_point(sum)).map(|sum| vec![sum, 7]))
}

pub fn point(subject: &mut Subject) -> Checked {
    let scripts = SUMS.filter(is_point).flat_map(|point| {
        let endings = move |sum| [vec![point, sum, point, 7], vec![point, sum, sum, 7, point]];
        SUMS.flat_map(endings).chain([[vec![point], vec![11; 30], vec![point]].concat()])
    });
    expect_rounds(subject, scripts)
}
