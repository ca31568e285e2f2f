//! Reference solutions of craps.
