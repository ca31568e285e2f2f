//! Finds the file that an assignment asks for under the names that students give it.

use std::collections::HashSet;

use super::{File, Skipped, Submission};
use crate::names;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found<'a> {
    One(&'a File),
    Missing,
    /// Files that differ, any of which may be the one that was meant.
    Rivals(Vec<&'a File>),
}

/// How well a path answers to a wanted one. Only the best kind present competes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// `hw.txt` for `hw.py`, which beside a real `hw.py` is more likely prose.
    AsText,
    /// `main.rs` for `src/main.rs`, as Canvas keeps no folders.
    Elsewhere,
    Full,
}

impl Submission {
    pub fn find(&self, wanted: &str) -> Found<'_> {
        let fits: Vec<_> =
            self.files.iter().filter_map(|file| Some((fit(&file.path, wanted)?, file))).collect();
        let best = fits.iter().map(|(fit, _)| *fit).max();
        let mut files: Vec<_> =
            fits.into_iter().filter(|(fit, _)| Some(*fit) == best).map(|(_, file)| file).collect();
        files.sort_by_key(|file| (names::last(&file.path) != names::last(wanted), file.path.len()));
        let mut contents = HashSet::new();
        files.retain(|file| contents.insert(&file.bytes));
        match files[..] {
            [] => Found::Missing,
            [file] => Found::One(file),
            _ => Found::Rivals(files),
        }
    }

    /// A skipped file that may be or hold the wanted one, such as a link or a damaged archive.
    /// With one of these, `Found::Missing` calls for a person and not a zero.
    pub fn withheld(&self, wanted: &str) -> Option<&Skipped> {
        self.skipped
            .iter()
            .find(|skipped| skipped.is_archive() || fit(&skipped.path, wanted).is_some())
    }
}

impl Skipped {
    pub(super) fn is_archive(&self) -> bool {
        names::archive_stem(&self.path).is_some() && names::clutter(&self.path).is_none()
    }
}

fn fit(path: &str, wanted: &str) -> Option<Fit> {
    if names::clutter(path).is_some() {
        return None;
    }
    let (path, wanted) = (names::fold(path), names::fold(wanted));
    let (name, wanted_name) = (names::last(&path), names::last(&wanted));
    let (stem, extension) =
        wanted_name.split_at(wanted_name.rfind('.').unwrap_or(wanted_name.len()));

    let name = name.strip_prefix("copy of ").unwrap_or(name);
    let (start, mut rest) = name.split_at_checked(stem.len())?;
    if dashed(start) != dashed(stem) {
        return None;
    }
    let (mut has_extension, mut is_text) = (extension.is_empty(), false);
    while !rest.is_empty() {
        if let Some(after) = rest.strip_prefix(extension).filter(|_| !extension.is_empty()) {
            (rest, has_extension) = (after, true);
        } else if let Some(after) = rest.strip_prefix(".txt") {
            (rest, is_text) = (after, true);
        } else {
            rest = strip_copy_mark(rest)?;
        }
    }
    if !has_extension {
        return is_text.then_some(Fit::AsText);
    }
    let mut folders = path.rsplit('/').skip(1).map(dashed);
    let in_place = wanted.rsplit('/').skip(1).all(|folder| folders.next() == Some(dashed(folder)));
    Some(if in_place { Fit::Full } else { Fit::Elsewhere })
}

fn dashed(name: &str) -> String {
    name.replace(['_', ' '], "-")
}

/// Strips one mark that a browser, a file manager or Canvas adds to a second file of one name.
fn strip_copy_mark(text: &str) -> Option<&str> {
    let word = text.trim_start_matches([' ', '-', '_']);
    let separator = &text[..text.len() - word.len()];
    if let Some((inside, after)) = word.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        return (names::is_number(inside) || inside.ends_with("copy")).then_some(after);
    }
    if let Some((uuid, after)) = word.split_at_checked(36)
        && separator == "-"
        && uuid.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && uuid.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
    {
        return Some(after);
    }
    // `part_2.py` and `notes-2024.py` are names of their own.
    let after = word.trim_start_matches(|c: char| c.is_ascii_digit());
    if matches!(separator, "-" | " ") && matches!(word.len() - after.len(), 1..=2) {
        return Some(after);
    }
    word.strip_prefix("copy").filter(|_| !separator.is_empty())
}
