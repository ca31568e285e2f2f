//! What counts as a hand, and what as a positive integer.

use faultmark_kit::Value;
use std::ops::RangeInclusive;

/// The dice in a hand of Yahtzee.
pub const HAND_SIZE: usize = 5;
pub const FACES: usize = 6;

#[derive(Clone)]
pub struct HandRules {
    pub faces: RangeInclusive<f64>,
    pub bools: bool,
    pub floats: bool,
    pub tuples: bool,
    /// Whether the caller's list is left sorted.
    pub sorts: bool,
}

impl Default for HandRules {
    fn default() -> Self {
        HandRules { faces: 1.0..=6.0, bools: false, floats: false, tuples: false, sorts: false }
    }
}

impl HandRules {
    /// The dice in their given order, if the hand is well formed. They are floats because some
    /// rules let floats in.
    pub fn read(&self, hand: &mut Value) -> Option<Vec<f64>> {
        let items = match hand.plain() {
            Value::List(items) => items,
            Value::Tuple(items) if self.tuples => items,
            _ => return None,
        };
        let dice: Vec<f64> = items.iter().map(|item| self.die(item)).collect::<Option<_>>()?;
        if let (true, Value::List(items)) = (self.sorts, hand) {
            items.sort_by_key(|item| item.as_number().map(f64::to_bits));
        }
        (!dice.is_empty()).then_some(dice)
    }

    fn die(&self, item: &Value) -> Option<f64> {
        let allowed = match item.plain() {
            Value::Bool(_) => self.bools,
            Value::Float(_) => self.floats,
            _ => true,
        };
        item.as_number().filter(|die| allowed && self.faces.contains(die))
    }
}

/// A positive integer. One too large to count to is `u64::MAX`.
pub fn count(value: &Value, bools: bool) -> Option<u64> {
    match value.plain() {
        Value::Int(number @ 1..) => Some(number.unsigned_abs()),
        Value::BigInt(digits) if !digits.starts_with('-') => Some(u64::MAX),
        Value::Bool(true) if bools => Some(1),
        _ => None,
    }
}
