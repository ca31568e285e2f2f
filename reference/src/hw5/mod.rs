//! Reference solutions of hw5.
