//! Chooses an assignment's column in a Canvas gradebook.

use anyhow::{Result, bail};

use crate::names;
use crate::table::{Row, letters};

#[derive(Clone, Copy)]
pub enum Column<'a> {
    /// The TA's choice: a heading, its title or its assignment id.
    Named(&'a str),
    /// The only assignment, or the one whose title begins with one of these names.
    Like(&'a [&'a str]),
}

/// A heading of the form `<title> (<assignment id>)`.
struct Heading<'a> {
    column: usize,
    title: &'a str,
    id: &'a str,
}

impl Column<'_> {
    pub(super) fn find(self, header: &Row) -> Result<usize> {
        let headings = header.cells.iter().enumerate().filter_map(|(column, cell)| {
            let (title, id) = cell.strip_suffix(')')?.rsplit_once('(')?;
            names::is_number(id).then_some(Heading { column, title, id })
        });
        let headings: Vec<_> = headings.collect();
        let those = |fits: &dyn Fn(&Heading) -> bool| {
            headings.iter().filter(|heading| fits(heading)).map(|heading| heading.column).collect()
        };
        let choices: Vec<Vec<usize>> = match self {
            Column::Named(name) => vec![
                those(&|heading| heading.id == name || letters(heading.title) == letters(name)),
                header.column(name).into_iter().collect(),
            ],
            Column::Like(names) => vec![
                those(&|heading| names.iter().any(|name| words(heading.title) == words(name))),
                those(&|heading| {
                    names.iter().any(|name| words(heading.title).starts_with(&words(name)))
                }),
                those(&|_| true),
            ],
        };
        if let Some([column]) = choices.iter().find(|choice| !choice.is_empty()).map(Vec::as_slice)
        {
            return Ok(*column);
        }
        if headings.is_empty() {
            bail!(
                "it has no assignment's column; publish the assignment and export the gradebook again, or give --column"
            );
        }
        let all: Vec<_> =
            headings.iter().map(|at| format!("{:?}", header.cell(at.column))).collect();
        bail!("say which column to fill in with --column, out of {}", all.join(", "))
    }
}

/// The words and numbers of a title, so that `Homework 05` reads as `hw5` and `hw50` does not.
fn words(title: &str) -> Vec<String> {
    let characters: Vec<_> = names::fold(title).replace("homework", "hw").chars().collect();
    characters
        .chunk_by(|a, b| (a.is_numeric(), a.is_alphabetic()) == (b.is_numeric(), b.is_alphabetic()))
        .filter(|word| word[0].is_alphanumeric())
        .map(|word| word.iter().skip_while(|c| **c == '0').collect())
        .collect()
}
