//! What an LMS hands over (a class's submissions) and takes back (a gradebook).

mod class;
mod gradebook;
mod listing;
mod names;
mod submission;
pub mod table;
mod text;

pub use class::{Class, Layout, Student};
pub use gradebook::{Column, Filled, Grade, Gradebook, Note, NoteKind};
pub use submission::{File, Found, Refusal, Skipped, Submission, limits};
pub use text::decode_text;
