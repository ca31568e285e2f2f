//! The checks of craps.

use faultmark_kit::checks::Group;

pub fn checks() -> Vec<Group> {
    Vec::new()
}
