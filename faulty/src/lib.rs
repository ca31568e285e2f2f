//! The catalogues of the bundled assignments: a file per task.

pub mod craps;
pub mod hw5;
