//! A folder or an archive for each student.

use std::fmt;

use super::{Layout, Part, Roster};
use crate::listing::Item;
use crate::names;

/// Folders of a project, which no student is called.
const PROJECT_FOLDERS: [&str; 12] = [
    "src", "test", "tests", "include", "lib", "bin", "build", "data", "docs", "examples",
    "benches", "env",
];
const SOURCE_ENDINGS: [&str; 9] =
    [".py", ".ipynb", ".rs", ".c", ".cc", ".cpp", ".h", ".java", "makefile"];

#[derive(Debug)]
pub enum NotAClass {
    Empty,
    OneSubmission { example: String },
}

impl fmt::Display for NotAClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            NotAClass::Empty => write!(f, "it is empty")?,
            NotAClass::OneSubmission { example } => {
                write!(f, "it looks like one student's work, as it holds {example}")?;
            }
        }
        write!(
            f,
            "; give the LMS's download, or a folder with a folder or archive for each student"
        )
    }
}

impl std::error::Error for NotAClass {}

pub fn is_student(item: &Item) -> bool {
    item.clutter().is_none() && (item.is_folder || names::archive_stem(&item.name).is_some())
}

pub fn is_source(item: &Item) -> bool {
    !item.is_folder && SOURCE_ENDINGS.iter().any(|end| names::fold(&item.name).ends_with(end))
}

pub fn read(items: &[Item]) -> Result<Roster, NotAClass> {
    let first = items.iter().find(|item| item.clutter().is_none()).ok_or(NotAClass::Empty)?;
    let source = items.iter().find(|item| is_source(item));
    let people =
        items.iter().filter(|item| is_student(item) && !PROJECT_FOLDERS.contains(&&*item.name));
    // A stray script may lie beside a class, and a stray folder beside a student's code.
    if people.count() <= usize::from(source.is_some()) {
        return Err(NotAClass::OneSubmission { example: source.unwrap_or(first).name.clone() });
    }
    let mut roster = Roster::new(Layout::Plain);
    for item in items {
        let name = if item.is_folder { Some(&*item.name) } else { names::archive_stem(&item.name) };
        match name.filter(|_| is_student(item)) {
            // `alice.zip` and the `alice/` unpacked from it share a key.
            Some(name) => {
                let key = &item.raw_name
                    [..item.raw_name.len().saturating_sub(item.name.len() - name.len())];
                roster.student(key, name, name).parts.push(Part::whole(item));
            }
            None => roster.disown(item),
        }
    }
    Ok(roster)
}
