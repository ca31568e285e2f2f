//! Makes everything else in the folder from the students' results and marks.csv.

use super::changes::{self, Changes};
use super::marks::{self, Sheet};
use super::summary::{Summary, who};
use super::{Grading, Record, Store, gradebook, record};
use crate::export::{junit, tables};
use crate::feedback;
use crate::report::{self, ClassReport};
use anyhow::Result;
use faultmark_lms::Grade;
use std::collections::BTreeSet;

pub const GRADES: &str = "grades.csv";
pub const NOT_GRADED: &str = "not-graded.csv";
const JUNIT: &str = "junit.xml";
pub(super) const INDEX: &str = "index.html";
pub const FILES: [&str; 8] = [
    GRADES,
    NOT_GRADED,
    JUNIT,
    INDEX,
    marks::FILE,
    changes::FILE,
    gradebook::FILE,
    gradebook::NOTES,
];

impl Store {
    /// Ends the run. If marks.csv is refused, the class's files stay as they were.
    pub fn publish(&self, grading: &Grading) -> Result<Summary> {
        let students = self.students()?;
        let sheet = Sheet::read(self)?;
        sheet.write(self, &students)?;

        let lost = self.back_up(&sheet)?;
        let mut summary = Summary { root: self.root.clone(), lost, ..Summary::default() };
        let (mut changes, mut grades) = (Changes::read(self)?, Vec::new());
        let mut report = ClassReport::default();
        for record in self.records(&students) {
            let mut record = record?;
            sheet.fold(&mut record);
            self.update(&record)?;
            self.write_feedback(&record)?;
            report.add(&record.result, &labels(grading, &record))?;
            let missing_modules = record.result.missing_modules();
            count(&mut summary, grading, &record, &missing_modules);
            changes.note(&record, missing_modules)?;
            let score = record.final_score();
            let Record { result, aliases, .. } = record;
            grades.push(Grade {
                id: result.student,
                name: result.name,
                aliases,
                score,
                max: result.max,
            });
        }
        drop(sheet);

        let records = || self.records(&students);
        self.stream(GRADES, |out| tables::grades(grading, records(), out))?;
        summary.upload = self.fill_gradebook(grading, &grades)?;
        summary.not_graded =
            self.stream(NOT_GRADED, |out| tables::not_graded(grading, records(), out))?;
        self.stream(JUNIT, |out| junit::write(&grading.name, records(), out))?;
        if let Some((shard, _)) = &grading.shard {
            report.notice(format!("This is shard {shard}, and so only part of the class."));
        }
        if summary.not_graded > 0 {
            report.notice(format!("Files not graded: {}. See {NOT_GRADED}.", summary.not_graded));
        }
        self.stream(INDEX, |out| report.write(out))?;
        summary.moves = changes.write(self)?;
        self.finish(grading)?;
        Ok(summary)
    }

    fn write_feedback(&self, Record { result, .. }: &Record) -> Result<()> {
        let folder = record::folder(&result.student);
        self.write(folder.join("feedback.txt"), feedback::text(&result.for_student()))?;
        self.write(folder.join("feedback.html"), report::student_page(result)?)
    }
}

fn labels(grading: &Grading, record: &Record) -> Vec<String> {
    let labels = [
        ("late", record.late),
        ("out of date", record.outdated.is_some()),
        ("earlier download", !grading.lists(&record.result.student)),
    ];
    labels.into_iter().filter(|(_, applies)| *applies).map(|(label, _)| label.into()).collect()
}

fn count(
    summary: &mut Summary,
    grading: &Grading,
    record: &Record,
    missing_modules: &BTreeSet<String>,
) {
    let result = &record.result;
    let who = who(&result.student, &result.name);
    summary.students += 1;
    if let Some(error) = record.error() {
        summary.errors.push(format!("{who}: {error}"));
    } else if result.unmarked > 0.0 {
        summary.waiting += 1;
        summary.unmarked += result.unmarked;
    }
    summary.refused.extend(record.intake.refusal.iter().map(|cause| format!("{who}: {cause}")));
    for task in &result.tasks {
        let stale = task.reviews.iter().filter(|review| review.stale);
        summary.stale.extend(stale.map(|review| format!("{who}: {} ({})", task.id, review.id)));
    }
    for module in missing_modules {
        summary.missing_modules.entry(module.clone()).or_default().push(result.student.clone());
    }
    if record.usage.none {
        summary.empty.push(who.clone());
    }
    if !grading.lists(&result.student) {
        summary.absent.push(who);
    }
}
