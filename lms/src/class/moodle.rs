//! Moodle's download: `<name>_<participant id>_assignsubmission_<kind>[_<file name>]`.

use super::{Layout, Part, Roster};
use crate::listing::Item;
use crate::names::is_number;

pub fn read(items: &[Item]) -> Option<Roster> {
    let mut roster = Roster::new(Layout::Moodle);
    for item in items {
        match parse(item) {
            Some((name, id, path)) => {
                roster.student(id.as_bytes(), id, name).parts.push(Part::new(item, path));
            }
            None => roster.disown(item),
        }
    }
    (roster.len() > 0).then_some(roster)
}

/// The student's name and id, and the item's path in their submission.
fn parse(item: &Item) -> Option<(&str, &str, &str)> {
    let (owner, rest) = item.name.split_once("_assignsubmission_")?;
    // The default group has no id.
    let (name, id) =
        owner.rsplit_once('_').filter(|(_, id)| is_number(id)).unwrap_or((owner, owner));
    let path = match rest.split_once('_').map_or("", |(_, path)| path) {
        "" | "." | ".." if item.is_folder => "",
        "" | "." | ".." => &item.name,
        path => path,
    };
    Some((name, id, path))
}
