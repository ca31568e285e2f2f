//! Reference solutions of the bundled assignments.

pub mod random;
