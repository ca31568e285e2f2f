//! Groups a download's items by student and gives each student an id.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::{Layout, Student};
use crate::listing::{Item, Place};
use crate::names;
use crate::submission::Skipped;

/// Leaves room for a suffix within a file system's 255 bytes.
const LONGEST_ID: usize = 200;

pub struct Roster {
    pub layout: Layout,
    pub unclaimed: Vec<Skipped>,
    /// By whatever tells students apart in this layout.
    students: BTreeMap<Vec<u8>, Student>,
}

impl Roster {
    pub fn new(layout: Layout) -> Self {
        Self { layout, unclaimed: Vec::new(), students: BTreeMap::new() }
    }

    pub fn len(&self) -> usize {
        self.students.len()
    }

    pub fn student(&mut self, key: &[u8], id: &str, name: &str) -> &mut Student {
        let new = || Student { id: names::tidy(id), name: names::tidy(name), ..Student::default() };
        self.students.entry(key.to_owned()).or_insert_with(new)
    }

    pub fn disown(&mut self, item: &Item) {
        let reason = match (item.clutter(), self.layout) {
            (Some(reason), _) => reason.to_owned(),
            (None, Layout::Plain) => "not in any student's folder".to_owned(),
            (None, layout) => format!("not named like a {layout} submission"),
        };
        self.unclaimed.push(Skipped::new(&item.name, reason));
    }

    /// The zip that is the only seeming student, and so may be the download itself.
    pub fn lone_zip(&self) -> Option<&Path> {
        let student = self.students.values().next().filter(|_| self.len() == 1)?;
        match &student.parts.first()?.place {
            Place::Disk(path) if self.layout == Layout::Plain && path.is_file() => Some(path),
            _ => None,
        }
    }

    /// An id that is unsafe or shared gains a checksum of its key. Every sharer gains one, so
    /// that no id passes from one student to another when the class grows.
    pub fn finish(mut self) -> (Vec<Student>, Vec<Skipped>) {
        for (key, student) in &mut self.students {
            let safe = safe_id(&student.id);
            if safe != student.id {
                student.aliases.push(std::mem::replace(&mut student.id, with_checksum(&safe, key)));
            }
        }
        loop {
            let mut uses = HashMap::<_, usize>::new();
            for student in self.students.values() {
                *uses.entry(names::fold(&student.id)).or_default() += 1;
            }
            if uses.len() == self.students.len() {
                break;
            }
            for (key, student) in &mut self.students {
                if uses[&names::fold(&student.id)] > 1 {
                    let id = with_checksum(&student.id, key);
                    student.aliases.push(std::mem::replace(&mut student.id, id));
                }
            }
        }
        let mut students: Vec<_> = self.students.into_values().collect();
        students.sort_by(|a, b| a.id.cmp(&b.id));
        self.unclaimed.sort();
        (students, self.unclaimed)
    }
}

fn safe_id(id: &str) -> String {
    let id = id[..id.floor_char_boundary(LONGEST_ID)].replace(['/', '\\'], "_");
    let id = id.trim_start_matches('.');
    if id.is_empty() { "student" } else { id }.to_owned()
}

/// FNV-1a, begun from the id so that keys which clash once do not clash again.
fn with_checksum(id: &str, key: &[u8]) -> String {
    let step = |hash: u32, byte: &u8| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193);
    format!("{id}-{:08x}", id.as_bytes().iter().chain(key).fold(0x811c_9dc5, step))
}
