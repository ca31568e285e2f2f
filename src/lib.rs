//! An autograder that grades students' tests as well as their code. See docs/architecture.md.

pub mod assignment;
pub mod files;
pub mod hosts;
pub mod manifest;
pub mod marks;
pub mod result;
