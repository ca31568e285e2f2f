//! An assignment as a Gradescope autograder. docs/gradescope.md describes it.

mod autograder;
mod results;

pub use autograder::pack;
pub use results::results;

/// Where the manifest is in the autograder's zip, which Gradescope unpacks into `source/`.
pub const MANIFEST: &str = "course/graders/assignment.toml";
