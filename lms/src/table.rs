//! A table as a spreadsheet saved it: read tolerantly, and edited without touching other cells.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use csv_core::{ReadFieldResult, ReaderBuilder, WriterBuilder};

use crate::names;

const MOST_BYTES: u64 = 256 << 20;
const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many rows may lie above the header.
const TITLE_ROWS: usize = 50;

pub struct Table {
    text: String,
    /// Whether a spreadsheet needs a byte-order mark to read this table as UTF-8.
    marked: bool,
    separator: u8,
    pub header: Row,
}

#[derive(Default)]
pub struct Row {
    /// As a spreadsheet numbers it.
    pub number: usize,
    /// Trimmed, and without the apostrophe of [`inert`].
    pub cells: Vec<String>,
    /// Where each cell is in the text, quotes included.
    spans: Vec<Range<usize>>,
    /// The cells as headings are compared, since a header is asked about for every row.
    headings: OnceLock<Vec<String>>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    /// Finds a heading, whatever its case, spaces and punctuation.
    pub fn column(&self, heading: &str) -> Option<usize> {
        let heading = letters(heading);
        let headings =
            self.headings.get_or_init(|| self.cells.iter().map(|it| letters(it)).collect());
        headings.iter().position(|cell| *cell == heading)
    }

    fn end(&self) -> usize {
        self.spans.last().map_or(0, |span| span.end)
    }
}

pub(crate) fn letters(text: &str) -> String {
    names::fold(text).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The bytes of a file that is small enough to be a table.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MOST_BYTES) as usize);
    if file.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", MOST_BYTES >> 20)));
    }
    Ok(bytes)
}

impl Table {
    /// Finds the first row that has every heading of one of the `headers`, and reads on from there.
    pub fn parse(bytes: &[u8], headers: &[&[&str]]) -> Result<Table> {
        ensure!(
            !bytes.starts_with(b"PK\x03\x04") && !bytes.starts_with(b"\xd0\xcf\x11\xe0"),
            "it is a workbook; save it as CSV"
        );
        let text = crate::decode_text(bytes);

        let is_header = |row: &Row| {
            headers.iter().any(|names| names.iter().all(|name| row.column(name).is_some()))
        };
        let find = |separator| {
            Some((separator, Rows::new(&text, separator).take(TITLE_ROWS + 1).find(is_header)?))
        };
        let (separator, header) = SEPARATORS.into_iter().find_map(find).with_context(|| {
            let wanted: Vec<_> = headers.iter().map(|names| names.join(", ")).collect();
            format!("it has no header with the columns {}", wanted.join("; or "))
        })?;
        let table = Table { marked: text.as_bytes() != bytes, text, separator, header };
        table.rows().try_for_each(|row| table.check(&row))?;
        Ok(table)
    }

    /// Either fault would move cells into the wrong column or swallow rows.
    fn check(&self, row: &Row) -> Result<()> {
        if row.cells.iter().skip(self.header.cells.len()).any(|cell| !cell.is_empty()) {
            bail!(
                "row {} has more cells than the header; put quotes around a cell that holds {:?}",
                row.number,
                char::from(self.separator)
            );
        }
        let is_open = |raw: &str| raw.starts_with('"') && raw.matches('"').count() % 2 == 1;
        let mut raw = row.spans.iter().map(|span| &self.text[span.clone()]);
        ensure!(!raw.any(is_open), "row {} opens a quote and does not close it", row.number);
        Ok(())
    }

    /// The rows below the header that hold anything.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        Rows::new(&self.text, self.separator).filter(|row| {
            row.number > self.header.number && row.cells.iter().any(|cell| !cell.is_empty())
        })
    }

    /// Begins a copy in UTF-8, which is what an LMS reads.
    pub fn edit<W: Write>(&self, mut out: W) -> io::Result<Editor<'_, W>> {
        if self.marked {
            out.write_all("\u{feff}".as_bytes())?;
        }
        Ok(Editor { table: self, out, copied: 0 })
    }

    fn line_end(&self) -> &'static str {
        let mut ends = ["\r\n", "\r"].into_iter();
        ends.find(|end| self.text[self.header.end()..].starts_with(end)).unwrap_or("\n")
    }
}

struct Rows<'a> {
    text: &'a str,
    reader: csv_core::Reader,
    at: usize,
    number: usize,
}

impl<'a> Rows<'a> {
    fn new(text: &'a str, separator: u8) -> Self {
        Self { text, reader: ReaderBuilder::new().delimiter(separator).build(), at: 0, number: 0 }
    }
}

impl Iterator for Rows<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        // The reader passes over empty lines, which a spreadsheet counts.
        let mut start =
            self.text.len() - self.text[self.at..].trim_start_matches(['\r', '\n']).len();
        let gap = self.text.get(self.at.saturating_sub(1)..start).unwrap_or_default();
        self.number += gap.replace("\r\n", "\n").len() + usize::from(self.at == 0);
        let mut row = Row { number: self.number, ..Row::default() };
        let (mut cell, mut buffer) = (Vec::new(), [0; 256]);
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            let (result, read, written) = self.reader.read_field(rest, &mut buffer);
            self.at += read;
            cell.extend(&buffer[..written]);
            match result {
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
                ReadFieldResult::End => return None,
                ReadFieldResult::Field { record_end } => {
                    let text = String::from_utf8_lossy(&cell);
                    let bare = text.strip_prefix('\'').filter(|rest| is_formula(rest));
                    row.cells.push(bare.unwrap_or(&text).trim().to_owned());
                    row.spans.push(start..self.at - usize::from(!rest.is_empty()));
                    if record_end {
                        return Some(row);
                    }
                    cell.clear();
                    start = self.at;
                }
            }
        }
    }
}

/// Copies a table with changes, which must come in the order of its rows.
pub struct Editor<'a, W> {
    table: &'a Table,
    out: W,
    copied: usize,
}

impl<W: Write> Editor<'_, W> {
    /// Replaces the cells in the given columns.
    pub fn set(&mut self, row: &Row, cells: &[(usize, impl AsRef<str>)]) -> io::Result<()> {
        let width = cells.iter().map(|(column, _)| column + 1).max().unwrap_or(0);
        for column in 0..width {
            let span = row.spans.get(column).cloned().unwrap_or(row.end()..row.end());
            if column >= row.spans.len() {
                self.cut(span.clone())?;
                self.out.write_all(&[self.table.separator])?;
            }
            if let Some((_, text)) = cells.iter().find(|(at, _)| *at == column) {
                let was_quoted = self.table.text[span.clone()].starts_with('"');
                self.cut(span)?;
                self.write_cell(text.as_ref(), was_quoted)?;
            }
        }
        Ok(())
    }

    pub fn remove(&mut self, row: &Row) -> io::Result<()> {
        let before = self.table.text[..row.spans[0].start].trim_end_matches(['\r', '\n']);
        self.cut(before.len()..row.end())
    }

    /// Adds a row at the end, with the other columns empty.
    pub fn append(&mut self, cells: &[(usize, impl AsRef<str>)]) -> io::Result<()> {
        let end = self.table.text.trim_end_matches(['\r', '\n']).len();
        self.cut(end..end)?;
        self.out.write_all(self.table.line_end().as_bytes())?;
        for column in 0..self.table.header.cells.len() {
            if column > 0 {
                self.out.write_all(&[self.table.separator])?;
            }
            if let Some((_, text)) = cells.iter().find(|(at, _)| *at == column) {
                self.write_cell(text.as_ref(), false)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.write_all(&self.table.text.as_bytes()[self.copied..])
    }

    fn cut(&mut self, span: Range<usize>) -> io::Result<()> {
        self.out.write_all(&self.table.text.as_bytes()[self.copied..span.start])?;
        self.copied = span.end;
        Ok(())
    }

    fn write_cell(&mut self, text: &str, quote: bool) -> io::Result<()> {
        let text = inert(text);
        let writer = WriterBuilder::new().delimiter(self.table.separator).build();
        if quote || writer.should_quote(text.as_bytes()) {
            write!(self.out, "\"{}\"", text.replace('"', "\"\""))
        } else {
            self.out.write_all(text.as_bytes())
        }
    }
}

/// Text that a spreadsheet would run as a formula gains the apostrophe that keeps it text.
pub fn inert(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// A number from a cell. As in Canvas, the last point or comma is the decimal mark.
pub fn number(cell: &str) -> Option<f64> {
    let cell = cell.trim().trim_start_matches('\'');
    let (cell, exponent) = cell.split_once(['E', 'e']).unwrap_or((cell, "0"));
    let (whole, fraction) = cell.rsplit_once(['.', ',']).unwrap_or((cell, ""));
    let mark = cell[whole.len()..].chars().next();
    let mut groups = whole.split(|c| ".,' \u{a0}\u{202f}".contains(c) && Some(c) != mark);
    let mut digits = groups.next()?.to_owned();
    for group in groups {
        digits.push_str(Some(group).filter(|group| group.len() == 3)?);
    }
    let is_plain =
        names::is_number(&format!("{}{fraction}", digits.trim_start_matches(['-', '+'])));
    let number: f64 = format!("{digits}.{fraction}e{exponent}").parse().ok()?;
    (is_plain && number.is_finite()).then_some(number)
}
