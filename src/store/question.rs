//! The cells of marks.csv that Faultmark writes for a review.

use super::Record;
use crate::files;
use crate::result::Review;

/// In characters. The report shows more.
const EXCERPT: usize = 300;

pub struct Question<'a> {
    pub key: String,
    pub task: &'a str,
    pub review: &'a Review,
    record: &'a Record,
}

impl Question<'_> {
    pub fn all(record: &Record) -> impl Iterator<Item = Question<'_>> {
        record.result.tasks.iter().flat_map(move |task| {
            task.reviews.iter().map(move |review| Question {
                key: key(record, &task.id, review),
                task: &task.id,
                review,
                record,
            })
        })
    }

    /// By heading.
    pub fn cells(&self) -> [(&'static str, String); 8] {
        let (result, review) = (&self.record.result, self.review);
        let answer = match &review.files[..] {
            [] => excerpt(&review.answer),
            files => excerpt(&format!("See {}. {}", files.join(", "), review.answer)),
        };
        [
            ("key", self.key.clone()),
            ("student", result.student.clone()),
            ("name", excerpt(&result.name)),
            ("task", self.task.into()),
            ("item", review.id.clone()),
            ("max", review.max.to_string()),
            ("question", excerpt(&review.prompt)),
            ("answer", answer),
        ]
    }
}

/// Names a review, and then the work that it is of. A spreadsheet may rewrite an id such as `007`,
/// and leaves this alone.
pub fn key(record: &Record, task: &str, review: &Review) -> String {
    let subject = files::digest([(&record.result.student, task), (&review.id, "")]).to_hex();
    let work = files::digest([(&record.intake.files, review.max.to_string())]).to_hex();
    format!("k{}-{}", &subject[..16], &work[..8])
}

/// The half of a key that outlasts a change to the work.
pub fn subject(key: &str) -> String {
    key.split('-').next().unwrap_or(key).to_lowercase()
}

fn excerpt(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let mut letters =
        words.filter(|word| !word.is_empty()).flat_map(|word| word.chars().chain([' ']));
    let start: String = letters.by_ref().take(EXCERPT).collect();
    format!("{}{}", start.trim_end(), if letters.next().is_some() { "…" } else { "" })
}
