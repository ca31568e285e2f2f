//! Reference solutions of the bundled assignments.

pub mod craps;
pub mod hw5;
pub mod random;
