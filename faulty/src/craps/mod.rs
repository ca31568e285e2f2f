//! The tasks of craps.

use faultmark_kit::catalogue::AnyTask;

pub fn tasks() -> Vec<Box<dyn AnyTask>> {
    Vec::new()
}
