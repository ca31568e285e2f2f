//! A class's results in the formats that other programs read. Each is written a student at a time.

pub mod junit;
pub mod tables;
