//! The tasks of craps.

mod files;
mod play_round;
mod random_uniform;
mod simulator;

use faultmark_kit::catalogue::AnyTask;
use faultmark_kit::{Raised, Value};

pub fn tasks() -> Vec<Box<dyn AnyTask>> {
    vec![
        Box::new(simulator::task()),
        Box::new(files::task()),
        Box::new(random_uniform::task()),
        Box::new(play_round::task()),
    ]
}

fn whole<Number: TryFrom<i64>>(value: &Value) -> Result<Number, Raised> {
    let number = value.plain().as_int().and_then(|number| number.try_into().ok());
    number.ok_or_else(|| Raised::new("ValueError", format!("{value} is not a number in range")))
}

/// The numbers that stand in for a generator or for dice.
fn script<Number: TryFrom<i64>>(value: &Value) -> Result<Vec<Number>, Raised> {
    match value.plain() {
        Value::List(items) | Value::Tuple(items) => items.iter().map(whole).collect(),
        _ => Err(Raised::new("TypeError", format!("{value} is not a list"))),
    }
}

fn ran_out() -> Raised {
    Raised::new("IndexError", "the list ran out")
}
