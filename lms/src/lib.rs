//! What an LMS hands over (a class's submissions) and takes back (a gradebook).

mod class;
mod listing;
mod names;
mod submission;

pub use class::{Class, Layout, Student};
pub use submission::{File, Found, Refusal, Skipped, Submission, limits};
