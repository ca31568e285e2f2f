//! The CSV files that a TA opens in a spreadsheet.

use crate::store::{Grading, Record};
use anyhow::Result;
use faultmark_lms::{Note, table::inert};
use std::io::Write;

struct Csv<'a>(csv::Writer<&'a mut dyn Write>);

impl<'a> Csv<'a> {
    fn new(out: &'a mut dyn Write) -> Self {
        Csv(csv::Writer::from_writer(out))
    }

    fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let plain = |cell: &str| inert(&cell.replace(char::is_control, " ")).into_owned();
        Ok(self.0.write_record(cells.into_iter().map(|cell| plain(cell.as_ref())))?)
    }

    fn finish(mut self) -> Result<()> {
        Ok(self.0.flush()?)
    }
}

/// A row for each student: the totals, then each task's score.
pub fn grades(
    grading: &Grading,
    records: impl Iterator<Item = Result<Record>>,
    out: &mut dyn Write,
) -> Result<()> {
    let mut csv = Csv::new(out);
    let totals = ["student", "name", "score", "max", "unmarked", "status", "late"];
    csv.row(totals.into_iter().chain(grading.tasks.iter().map(String::as_str)).chain(["note"]))?;
    for record in records {
        let record = record?;
        let (result, error) = (&record.result, record.error());
        let status = match (&error, record.final_score()) {
            (Some(_), _) => "error",
            (None, Err(_)) => "needs-review",
            (None, Ok(_)) => "final",
        };
        let mut cells = vec![result.student.clone(), result.name.clone()];
        cells.extend([result.score, result.max, result.unmarked].map(|points| points.to_string()));
        cells.extend([status, if record.late { "yes" } else { "no" }].map(String::from));
        cells.extend(grading.tasks.iter().map(|id| {
            let task = result.tasks.iter().find(|task| task.id == *id);
            task.map(|task| task.score.to_string()).unwrap_or_default()
        }));
        let absence =
            (!grading.lists(&result.student)).then(|| "not in the latest download".into());
        let empty = record.usage.none.then(|| "no file that the assignment asks for".into());
        let notes: Vec<_> =
            [error, record.intake.refusal, empty, absence].into_iter().flatten().collect();
        cells.push(notes.join("; "));
        csv.row(cells)?;
    }
    csv.finish()
}

/// A row for each file that was handed in and not graded. Returns how many there are.
pub fn not_graded(
    grading: &Grading,
    records: impl Iterator<Item = Result<Record>>,
    out: &mut dyn Write,
) -> Result<usize> {
    let (mut csv, mut count) = (Csv::new(out), 0);
    csv.row(["student", "file", "reason"])?;
    let mut add = |cells: [&str; 3]| {
        count += 1;
        csv.row(cells)
    };
    for file in &grading.unclaimed {
        add(["", &file.path, &file.reason])?;
    }
    for record in records {
        let Record { result, intake, usage, .. } = record?;
        if let Some(refusal) = &intake.refusal {
            add([&result.student, "(all)", refusal])?;
        }
        for file in &result.skipped {
            add([&result.student, &file.path, &file.reason])?;
        }
        for path in &usage.unasked {
            add([
                &result.student,
                path,
                "no task asks for it, though the student's code may use it",
            ])?;
        }
    }
    csv.finish().map(|()| count)
}

/// Who was not simply filled in to the gradebook.
pub fn gradebook_notes(notes: &[Note], out: &mut dyn Write) -> Result<()> {
    let mut csv = Csv::new(out);
    csv.row(["student", "name", "note", "detail"])?;
    for Note { kind, id, name, detail } in notes {
        csv.row([id, name, kind.label(), detail])?;
    }
    csv.finish()
}
