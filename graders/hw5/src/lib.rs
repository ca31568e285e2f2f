//! The checks of hw5.

use faultmark_kit::checks::Group;

pub fn checks() -> Vec<Group> {
    Vec::new()
}
