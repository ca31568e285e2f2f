//! What Rust variants, checks and submissions share with the grader: values, seeded randomness
//! and the protocol of a run.

mod authoring;
pub mod callee;
pub mod caller;
pub mod catalogue;
pub mod channel;
pub mod checks;
mod convert;
pub mod course;
pub mod protocol;
pub mod random;
mod repr;
pub mod typed;
mod value;
mod wire;

pub use convert::FromValue;
pub use protocol::Raised;
pub use repr::{Arguments, shorten};
pub use value::{Other, Value};

/// What a call comes to: a value or an exception.
pub type Answer = Result<Value, Raised>;
