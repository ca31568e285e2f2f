//! Fills in the Canvas gradebook or Moodle worksheet that a TA downloaded.

mod column;
mod rows;

use std::io::Write;

use anyhow::{Result, bail, ensure};

use crate::Layout;
use crate::table::{Row, Table, number};
pub use column::Column;

const CANVAS: [&[&str]; 2] = [&["Student", "ID"], &["LastName", "FirstName", "ID"]];
const MOODLE: &[&str] = &["Identifier", "Grade"];

pub struct Gradebook {
    table: Table,
    platform: Layout,
    /// How the class was downloaded, which says what its ids mean.
    class: Layout,
    id: usize,
    grade: usize,
    /// What the column is out of, if it says.
    out_of: Option<f64>,
    decimal_comma: bool,
}

/// One student's standing.
pub struct Grade {
    pub id: String,
    pub name: String,
    pub aliases: Vec<String>,
    /// The final score, or why there is none yet.
    pub score: Result<f64, String>,
    pub max: f64,
}

#[derive(Debug, Default, PartialEq)]
pub struct Filled {
    pub count: usize,
    /// Sorted by kind.
    pub notes: Vec<Note>,
}

/// Something about one student that the TA should know before uploading.
#[derive(Debug, PartialEq, Eq)]
pub struct Note {
    pub kind: NoteKind,
    pub id: String,
    pub name: String,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoteKind {
    NoRow,
    Ambiguous,
    NoSubmission,
    NotFinal,
    Protected,
    Replaced,
    Capped,
}

impl NoteKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::NoRow => "no row in the gradebook",
            Self::Ambiguous => "no single row in the gradebook",
            Self::NoSubmission => "no submission, left as it was",
            Self::NotFinal => "not final, left as it was",
            Self::Protected => "excused or locked, left as it was",
            Self::Replaced => "an earlier grade was replaced",
            Self::Capped => "lowered to the most that Moodle accepts",
        }
    }
}

impl Gradebook {
    pub fn parse(bytes: &[u8], class: Layout, column: Column) -> Result<Gradebook> {
        let table = Table::parse(bytes, &[CANVAS[0], CANVAS[1], MOODLE])?;
        let header = &table.header;
        let moodle = header.column("Identifier").zip(header.column("Grade"));
        let (platform, id, grade, most) = if let Some((id, grade)) = moodle {
            ensure!(
                header.column("Scale").is_none(),
                "the assignment is graded on a scale; set it to points in Moodle and download \
                 the worksheet again"
            );
            let most = header.column("Maximum Grade");
            let most = most.and_then(|most| first_figure(table.rows(), most));
            (Layout::Moodle, id, grade, most)
        } else {
            let id = header.column("ID").expect("every Canvas header has it");
            let grade = column.find(header)?;
            // The row of points is above the students, whatever language its label is in.
            let above = table.rows().take_while(|row| !row.cell(id).contains(char::is_numeric));
            (Layout::Canvas, id, grade, first_figure(above, grade))
        };
        if matches!(class, Layout::Canvas | Layout::Moodle) && class != platform {
            bail!("it is from {platform} and the submissions are from {class}, whose ids differ");
        }
        let out_of = match most.as_deref() {
            None => None,
            Some(cell) => match number(cell) {
                Some(points) => Some(points).filter(|points| *points > 0.0),
                None => bail!("its column is out of {cell:?}, which is not a number of points"),
            },
        };
        let has_comma = |cell: &str| cell.rfind(',') > cell.rfind('.') && number(cell).is_some();
        let decimal_comma = most.is_some_and(|cell| has_comma(&cell))
            || table.rows().any(|row| has_comma(row.cell(grade)));
        Ok(Gradebook { table, platform, class, id, grade, out_of, decimal_comma })
    }

    /// The heading of the column that is filled in.
    pub fn heading(&self) -> String {
        crate::names::tidy(self.table.header.cell(self.grade))
    }

    /// What the column is out of. Scores are scaled to it.
    pub fn out_of(&self) -> Option<f64> {
        self.out_of
    }

    /// Writes the gradebook with the final scores in it, and all else as it was.
    pub fn fill(&self, grades: &[Grade], out: impl Write) -> Result<Filled> {
        let mut filled = Filled::default();
        let owners = self.pair(grades, &mut filled.notes);
        let mut editor = self.table.edit(out)?;
        for row in self.student_rows() {
            let (id, name) = (self.row_id(&row), self.row_name(&row));
            let mut note = |kind, detail: &str| {
                let (id, name, detail) = (id.clone(), name.clone(), detail.to_owned());
                filled.notes.push(Note { kind, id, name, detail });
            };
            let old = row.cell(self.grade);
            match owners.get(&id).map(Vec::as_slice) {
                None => note(NoteKind::NoSubmission, ""),
                Some([Grade { score: Err(why), .. }]) => note(NoteKind::NotFinal, why),
                Some([_]) if self.is_protected(&row) => note(NoteKind::Protected, old),
                Some([Grade { score: Ok(score), max, .. }]) => {
                    let mut points = match self.out_of {
                        Some(out_of) if *max > 0.0 => score * out_of / max,
                        _ => *score,
                    };
                    // Moodle passes over a higher grade in silence.
                    if let (Layout::Moodle, Some(most)) = (self.platform, self.out_of)
                        && points > most + 0.005
                    {
                        note(NoteKind::Capped, &format!("earned {points:.2}"));
                        points = most;
                    }
                    let new = format!("{points:.2}");
                    let new = if self.decimal_comma { new.replace('.', ",") } else { new };
                    if !old.is_empty() && number(old) != number(&new) {
                        note(NoteKind::Replaced, &format!("{old} by {new}"));
                    }
                    editor.set(&row, &[(self.grade, &new)])?;
                    filled.count += 1;
                }
                Some(_) => {}
            }
        }
        editor.finish()?;
        filled.notes.sort_by_key(|note| note.kind);
        Ok(filled)
    }

    fn is_protected(&self, row: &Row) -> bool {
        let changeable = self.table.header.column("Grade can be changed");
        changeable.is_some_and(|column| row.cell(column).eq_ignore_ascii_case("no"))
            || ["EX", "N/A"].iter().any(|word| row.cell(self.grade).eq_ignore_ascii_case(word))
    }
}

/// The column's first cell that has a digit in it.
fn first_figure(rows: impl Iterator<Item = Row>, column: usize) -> Option<String> {
    rows.map(|row| row.cell(column).to_owned()).find(|cell| cell.contains(char::is_numeric))
}
