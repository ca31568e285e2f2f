//! The gradebook that the TA gave is kept, so that every later run fills it in afresh.

use super::{Grading, Store, read, read_json};
use crate::export::tables;
use anyhow::{Context, Result, ensure};
use faultmark_lms::{Column, Filled, Grade, Gradebook, table};
use std::path::Path;

pub const FILE: &str = "gradebook.csv";
pub const NOTES: &str = "gradebook-notes.csv";
const DOWNLOADED: &str = "state/gradebook.csv";
const COLUMN: &str = "state/gradebook-column.json";

pub struct Upload {
    pub heading: String,
    /// The assignment's maximum.
    pub max: f64,
    /// The column's, if it says.
    pub out_of: Option<f64>,
    pub filled: Filled,
}

fn parse(bytes: &[u8], grading: &Grading, column: Option<&str>) -> Result<Gradebook> {
    let names = [&*grading.name, &*grading.title];
    let names = &names[..if grading.title.is_empty() { 1 } else { 2 }];
    Gradebook::parse(bytes, grading.layout, column.map_or(Column::Like(names), Column::Named))
}

impl Store {
    pub(super) fn keep_gradebook(
        &self,
        grading: &Grading,
        path: &Path,
        column: Option<&str>,
    ) -> Result<()> {
        let check = || {
            let bytes = table::read(path)?;
            ensure!(
                self.root.join(FILE).canonicalize().ok() != path.canonicalize().ok(),
                "that is where the filled one is written; give the file that you downloaded, from outside {}",
                self.root.display()
            );
            parse(&bytes, grading, column).map(|_| bytes)
        };
        let bytes =
            check().with_context(|| format!("cannot use the gradebook {}", path.display()))?;
        self.write_json(COLUMN, &column)?;
        self.write(DOWNLOADED, bytes)
    }

    pub(super) fn fill_gradebook(
        &self,
        grading: &Grading,
        grades: &[Grade],
    ) -> Result<Option<Upload>> {
        let Some(bytes) = read(&self.root.join(DOWNLOADED), table::read)? else { return Ok(None) };
        let column: Option<String> = read_json(&self.root.join(COLUMN))?.flatten();
        let book = parse(&bytes, grading, column.as_deref())
            .context("cannot use the gradebook of an earlier run; give --gradebook again")?;
        let filled = self.stream(FILE, |out| book.fill(grades, out))?;
        self.stream(NOTES, |out| tables::gradebook_notes(&filled.notes, out))?;
        let max = grades.first().map_or(0.0, |grade| grade.max);
        Ok(Some(Upload { heading: book.heading(), max, out_of: book.out_of(), filled }))
    }
}
