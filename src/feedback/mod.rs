//! Puts a result into words for its student.

mod remarks;
mod terminal;

pub use remarks::{Remark, Tone, explain, falls_short, remarks};
pub use terminal::{Printer, tame, text};
