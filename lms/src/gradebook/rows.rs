//! Decides which row of a gradebook is whose. In doubt, it is nobody's.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Grade, Gradebook, Note, NoteKind};
use crate::Layout;
use crate::names;
use crate::table::Row;

/// Columns that hold what a school, and not the LMS, knows a student by.
const SCHOOL_IDS: [&str; 6] =
    ["SIS User ID", "SIS Login ID", "Integration ID", "Email address", "ID number", "Username"];

/// The ids of the rows that answer to each key.
type Index = HashMap<String, BTreeSet<String>>;

impl Gradebook {
    pub(super) fn student_rows(&self) -> impl Iterator<Item = Row> {
        self.table.rows().filter(|row| !self.row_id(row).is_empty())
    }

    /// The LMS's id, without the word that Moodle puts before it.
    pub(super) fn row_id(&self, row: &Row) -> String {
        let id = row.cell(self.id).trim_start_matches(|c: char| !c.is_ascii_digit());
        key(id)
    }

    pub(super) fn row_name(&self, row: &Row) -> String {
        let parts = self.cells(row, &["Student", "Full name", "LastName", "FirstName"]);
        names::tidy(&parts.join(", "))
    }

    fn cells<'a>(&self, row: &'a Row, headings: &[&str]) -> Vec<&'a str> {
        let columns = headings.iter().filter_map(|heading| self.table.header.column(heading));
        columns.map(|column| row.cell(column)).filter(|cell| !cell.is_empty()).collect()
    }

    /// The grades that claim each row, by the row's id.
    pub(super) fn pair<'a>(
        &self,
        grades: &'a [Grade],
        notes: &mut Vec<Note>,
    ) -> BTreeMap<String, Vec<&'a Grade>> {
        let (mut people, mut groups) = (Index::new(), Index::new());
        for row in self.student_rows() {
            let id = self.row_id(&row);
            for known_as in self.keys(&row) {
                people.entry(known_as).or_default().insert(id.clone());
            }
            if self.class == Layout::Moodle {
                for group in self.cells(&row, &["Group"]) {
                    groups.entry(key(&group.replace('_', " "))).or_default().insert(id.clone());
                }
            }
        }
        let mut note = |kind, grade: &Grade, detail: String| {
            notes.push(Note { kind, id: grade.id.clone(), name: grade.name.clone(), detail });
        };
        let mut owners = BTreeMap::<_, Vec<_>>::new();
        for grade in grades {
            // A Moodle group's number may also be some participant's, so its name decides.
            let members = groups.get(&key(&grade.name));
            let keys = grade.aliases.iter().chain([&grade.id]);
            let rows: BTreeSet<_> = match members {
                Some(members) => members.iter().collect(),
                None => keys.filter_map(|known_as| people.get(&key(known_as))).flatten().collect(),
            };
            if rows.is_empty() {
                note(NoteKind::NoRow, grade, String::new());
            } else if rows.len() > 1 && members.is_none() {
                note(NoteKind::Ambiguous, grade, format!("{} rows fit", rows.len()));
            } else {
                rows.into_iter().for_each(|id| owners.entry(id.clone()).or_default().push(grade));
            }
        }
        for (id, rivals) in owners.iter().filter(|(_, rivals)| rivals.len() > 1) {
            for grade in rivals {
                let detail = format!("{} submissions fit the row of {id}", rivals.len());
                note(NoteKind::Ambiguous, grade, detail);
            }
        }
        owners
    }

    /// What a student of this class's layout may be called. One student's LMS id can be another's
    /// school id, so only a layout that does not say which it uses is tried against both.
    fn keys(&self, row: &Row) -> Vec<String> {
        let school = || self.cells(row, &SCHOOL_IDS).into_iter().map(key);
        match self.class {
            Layout::Canvas | Layout::Moodle => vec![self.row_id(row)],
            Layout::Gradescope => school().collect(),
            Layout::Plain => school().chain([self.row_id(row), key(&self.row_name(row))]).collect(),
        }
    }
}

/// The form in which ids are compared. A spreadsheet drops leading zeros, and may add decimals or
/// thousands separators.
fn key(id: &str) -> String {
    let id = id.trim();
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|end| id.strip_suffix(end));
    let digits = whole.unwrap_or(id).replace([',', '.', ' ', '\'', '\u{a0}', '\u{202f}'], "");
    match digits.parse::<u128>() {
        Ok(number) => number.to_string(),
        Err(_) => names::fold(id),
    }
}
