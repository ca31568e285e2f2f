//! A class's download: who is in it, and where each student's files are.

mod canvas;
mod gradescope;
mod moodle;
mod plain;
mod roster;

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::listing::{self, Download, Item, Place};
use crate::names;
use crate::submission::{Gatherer, Refusal, Skipped, Submission};
use roster::Roster;

/// How many folders may wrap a whole class.
const WRAPPERS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    Plain,
    Canvas,
    Moodle,
    Gradescope,
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

#[derive(Debug)]
pub struct Class {
    pub layout: Layout,
    /// Sorted by id.
    pub students: Vec<Student>,
    /// Files that belong to nobody.
    pub unclaimed: Vec<Skipped>,
    download: Download,
}

#[derive(Clone, Debug, Default)]
pub struct Student {
    /// Unique even ignoring case, stable between runs and safe as a folder's name.
    pub id: String,
    pub name: String,
    pub late: bool,
    /// What else a gradebook may know the student by, such as an email address.
    pub aliases: Vec<String>,
    parts: Vec<Part>,
}

/// A file or folder of the download that belongs to a student.
#[derive(Clone, Debug)]
struct Part {
    place: Place,
    /// Its path in the submission.
    path: String,
    /// Where its files go if it is an archive.
    unpack_to: String,
}

impl Part {
    fn new(item: &Item, path: &str) -> Self {
        Self { place: item.place.clone(), path: path.to_owned(), unpack_to: path.to_owned() }
    }

    /// A part that is the whole submission, whose own name therefore says nothing.
    fn whole(item: &Item) -> Self {
        let path = if item.is_folder { "" } else { &item.name };
        Self { unpack_to: String::new(), ..Self::new(item, path) }
    }
}

impl Class {
    /// Lists a folder or zip in any layout. No submission is read until it is asked for.
    pub fn open(path: &Path) -> Result<Class> {
        Self::list(path).with_context(|| format!("cannot read {} as a class", path.display()))
    }

    fn list(path: &Path) -> Result<Class> {
        let (download, top, absolute) = Download::open(path)?;
        let items = top.children()?;
        let mut roster = recognise(&download, items, 0)?;
        if let Some(class) = roster.lone_zip().and_then(|zip| Class::open(zip).ok())
            && class.layout != Layout::Plain
        {
            return Ok(Class { unclaimed: [roster.unclaimed, class.unclaimed].concat(), ..class });
        }
        for path in absolute {
            roster.unclaimed.push(Skipped::new(path, listing::ESCAPES));
        }
        let layout = roster.layout;
        let (students, unclaimed) = roster.finish();
        Ok(Class { layout, students, unclaimed, download })
    }

    /// Reads the files of one of this class's students.
    pub fn submission(&self, student: &Student) -> Result<Submission, Refusal> {
        let mut gatherer = Gatherer::default();
        for Part { place, path, unpack_to } in &student.parts {
            match place {
                Place::Disk(source) => gatherer.disk(source, path, unpack_to)?,
                Place::Zip(entries) => {
                    for (below, index) in entries {
                        let path = names::join(path, &names::tidy(below));
                        let unpack_to = if below.is_empty() { unpack_to } else { &path };
                        gatherer.zip_entry(&mut self.download.zip(), *index, &path, unpack_to)?;
                    }
                }
            }
        }
        gatherer.finish()
    }
}

fn recognise(download: &Download, items: Vec<Item>, depth: usize) -> Result<Roster> {
    // A Mac's `._` files repeat the names of the files that they describe.
    let (shadows, items): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|item| item.name.starts_with("._"));
    let mut roster = if let Some(roster) = gradescope::read(download, &items)? {
        roster
    } else if let Some(roster) = moodle::read(&items).or_else(|| canvas::read(&items)) {
        roster
    } else if let Some(roster) = unwrap(download, &items, depth)? {
        roster
    } else {
        plain::read(&items)?
    };
    shadows.iter().for_each(|item| roster.disown(item));
    Ok(roster)
}

/// The class inside the only folder, unless that folder is a class's only student.
fn unwrap(download: &Download, items: &[Item], depth: usize) -> Result<Option<Roster>> {
    let (folders, loose): (Vec<_>, Vec<_>) = items.iter().partition(|item| plain::is_student(item));
    let [folder] = folders[..] else { return Ok(None) };
    if !folder.is_folder || depth == WRAPPERS {
        return Ok(None);
    }
    let Ok(inside) = folder.place.children() else { return Ok(None) };
    // Links there may be a student's, and those are never followed.
    if inside.iter().any(|item| item.place.is_link()) {
        return Ok(None);
    }
    let has_code = inside.iter().any(plain::is_source);
    let mut roster = match recognise(download, inside, depth + 1) {
        Ok(roster) if roster.layout != Layout::Plain || (roster.len() > 1 && !has_code) => roster,
        Err(error) if !error.is::<plain::NotAClass>() => return Err(error),
        _ => return Ok(None),
    };
    for skipped in &mut roster.unclaimed {
        skipped.path = names::join(&folder.name, &skipped.path);
    }
    loose.into_iter().for_each(|item| roster.disown(item));
    Ok(Some(roster))
}
