//! What the five mystery functions compute, as Python 2 runs them. Arguments that the handout
//! assumes away raise an exception.

use super::pure::Rules;
use faultmark_kit::{Raised, Value};
use std::collections::HashSet;
use std::ops::RangeInclusive;

pub const IDS: [&str; 5] = ["mystery1", "mystery2", "mystery3", "mystery4", "mystery5"];

pub type Matrix = Vec<Vec<Value>>;
pub type Point = (i64, i64);

/// Whether an integer is negative.
pub fn mystery1() -> Rules<i64> {
    Rules {
        read: |args| match args[0].plain() {
            Value::BigInt(digits) => Ok(if digits.starts_with('-') { i64::MIN } else { i64::MAX }),
            other => integer(other),
        },
        solve: |x| (x < 0).into(),
    }
}

/// How many numbers from one argument to the other have no divisor: the primes, and 0 and 1.
pub fn mystery2() -> Rules<(i64, i64)> {
    Rules {
        read: |args| Ok((integer(&args[0])?, integer(&args[1])?)),
        solve: |ends| how_many(span(ends), has_no_divisor),
    }
}

/// The median, rounded down.
pub fn mystery3() -> Rules<Vec<i64>> {
    Rules {
        read: |args| not_empty(items(&args[0])?)?.iter().map(integer).collect(),
        solve: |list| median(list).into(),
    }
}

/// Whether a matrix is its own mirror image from left to right.
pub fn mystery4() -> Rules<Matrix> {
    Rules { read: |args| matrix(&args[0]), solve: |rows| all_mirrored(&rows).into() }
}

/// Whether a walk comes back to any point before it meets a letter that is not a step.
pub fn mystery5() -> Rules<String> {
    Rules {
        read: |args| args[0].plain().as_str().map(String::from).ok_or_else(|| expected("a string")),
        solve: |steps| revisits(&walk(&steps)).into(),
    }
}

pub fn span((x, y): (i64, i64)) -> RangeInclusive<i64> {
    x.min(y)..=x.max(y)
}

pub fn how_many(numbers: impl Iterator<Item = i64>, counts: fn(i64) -> bool) -> Value {
    Value::Int(numbers.map(|number| i64::from(counts(number))).sum())
}

pub fn has_no_divisor(number: i64) -> bool {
    (2..=number.max(0).isqrt()).all(|divisor| number % divisor != 0)
}

/// The two middle values in sorted order, which are the same one if the length is odd.
pub fn middle(mut list: Vec<i64>) -> (i64, i64) {
    list.sort_unstable();
    (list[(list.len() - 1) / 2], list[list.len() / 2])
}

pub fn median(list: Vec<i64>) -> i64 {
    let (low, high) = middle(list);
    (i128::from(low) + i128::from(high)).div_euclid(2) as i64
}

pub fn all_mirrored(rows: &[Vec<Value>]) -> bool {
    rows.iter().all(|row| alike(row.iter(), row.iter().rev()))
}

pub fn alike<'a>(a: impl Iterator<Item = &'a Value>, b: impl Iterator<Item = &'a Value>) -> bool {
    a.zip(b).all(|(a, b)| a.equals_loosely(b))
}

pub fn step(letter: char) -> Option<Point> {
    match letter {
        'u' => Some((0, 1)),
        'd' => Some((0, -1)),
        'r' => Some((1, 0)),
        'l' => Some((-1, 0)),
        _ => None,
    }
}

/// The origin and each point after it, up to the first letter that is not a step.
pub fn walk(steps: &str) -> Vec<Point> {
    let points = steps.chars().map_while(step).scan((0, 0), |at, (right, up)| {
        *at = (at.0 + right, at.1 + up);
        Some(*at)
    });
    std::iter::once((0, 0)).chain(points).collect()
}

pub fn revisits(points: &[Point]) -> bool {
    let mut seen = HashSet::new();
    !points.iter().all(|point| seen.insert(point))
}

fn expected(what: &str) -> Raised {
    Raised::new("TypeError", format!("expected {what}"))
}

fn out_of_range() -> Raised {
    Raised::new("IndexError", "list index out of range")
}

fn integer(value: &Value) -> Result<i64, Raised> {
    value.plain().as_int().ok_or_else(|| expected("an integer of at most 64 bits"))
}

fn items(value: &Value) -> Result<Vec<Value>, Raised> {
    match value.plain() {
        Value::List(items) | Value::Tuple(items) => Ok(items.clone()),
        Value::Str(text) => Ok(text.chars().map(Value::from).collect()),
        _ => Err(expected("a list")),
    }
}

fn not_empty(items: Vec<Value>) -> Result<Vec<Value>, Raised> {
    if items.is_empty() { Err(out_of_range()) } else { Ok(items) }
}

/// The rows, each cut to the length of the first.
fn matrix(value: &Value) -> Result<Matrix, Raised> {
    let rows: Matrix = not_empty(items(value)?)?.iter().map(items).collect::<Result<_, _>>()?;
    let cut = |row: &Vec<_>| row.get(..rows[0].len()).map(Vec::from).ok_or_else(out_of_range);
    rows.iter().map(cut).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use faultmark_kit::values;

    #[test]
    fn zero_and_one_count_with_the_primes() {
        assert_eq!(mystery2().judge(&values![10, 0]), Ok(6.into()));
        assert_eq!(mystery2().judge(&values![2, 100]), Ok(25.into()));
    }

    #[test]
    fn the_median_rounds_down_and_does_not_overflow() {
        assert_eq!([vec![1, 2], vec![-1, -2], vec![9, 1, 4]].map(median), [1, -2, 4]);
        assert_eq!(median(vec![i64::MAX; 2]), i64::MAX);
    }

    #[test]
    fn a_walk_ends_at_the_first_letter_that_is_not_a_step() {
        let answers = ["", "urdl", "udx", "uxd"].map(|steps| revisits(&walk(steps)));
        assert_eq!(answers, [false, true, true, false]);
    }
}
