//! An autograder that grades students' tests as well as their code. See docs/architecture.md.

pub mod assignment;
pub mod bundled;
pub mod commands;
pub mod engine;
pub mod export;
pub mod feedback;
pub mod files;
pub mod gradescope;
pub mod hosts;
pub mod manifest;
pub mod marks;
pub mod regen;
pub mod report;
pub mod result;
pub mod run;
pub mod store;
pub mod student_kit;
pub mod verdict;
pub mod verify;
pub mod written;
