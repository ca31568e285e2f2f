//! Keeps marks.csv as the last run left it, so that a mark outlasts a slip of the TA's.

use super::Store;
use super::marks::{self, Sheet};
use anyhow::{Context, Result};
use std::{fs, io};

const LATEST: &str = "state/marks.csv";

/// Marks that the last run saw, and that marks.csv no longer has.
pub struct Lost {
    pub marks: Vec<String>,
    /// The copy that still has them.
    pub file: String,
}

impl Store {
    /// Copies marks.csv. The last copy is first set aside for good if it has marks that `sheet` lacks.
    pub(super) fn back_up(&self, sheet: &Sheet) -> Result<Option<Lost>> {
        let (current, latest) = (self.root.join(marks::FILE), self.root.join(LATEST));
        let (kept, mut lost) = (marks::digest(&latest)?, None);
        if kept.is_some() && kept != sheet.digest {
            // A copy that cannot be read has nothing to give back.
            let marks = Sheet::open(latest.clone()).map(|old| old.lacking_in(sheet));
            if let Some(marks) = marks.ok().filter(|marks| !marks.is_empty()) {
                lost = Some(Lost { marks, file: self.set_aside()? });
            }
        }
        if lost.is_some() || kept != marks::digest(&current)? {
            self.stream(LATEST, |out| Ok(io::copy(&mut fs::File::open(&current)?, out)?))?;
        }
        Ok(lost)
    }

    fn set_aside(&self) -> Result<String> {
        let mut names = (1..).map(|number| format!("marks-backup-{number}.csv"));
        let name =
            names.find(|name| !self.root.join(name).exists()).expect("numbers do not run out");
        let path = self.root.join(&name);
        fs::rename(self.root.join(LATEST), &path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(name)
    }
}
