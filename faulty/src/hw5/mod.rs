//! The tasks of hw5.

use faultmark_kit::catalogue::AnyTask;

pub fn tasks() -> Vec<Box<dyn AnyTask>> {
    Vec::new()
}
