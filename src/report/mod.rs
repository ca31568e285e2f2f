//! The pages that `grade` leaves: one about the class for the staff, and one for each student.

mod class;
mod queue;
mod scores;
mod tasks;

pub use class::ClassReport;

use crate::feedback::{self, Tone};
use crate::marks::round;
use crate::result::StudentResult;
use anyhow::Result;
use minijinja::value::{Serde, Value};
use minijinja::{Environment, UndefinedBehavior, context};
use serde::Serialize;
use std::collections::HashSet;
use std::sync::LazyLock;

macro_rules! pages {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("pages/", $name)))),*] };
}

/// Whatever a template named `*.html` prints is escaped.
static PAGES: LazyLock<Environment> = LazyLock::new(|| {
    let mut pages = Environment::new();
    pages.set_undefined_behavior(UndefinedBehavior::Strict);
    pages.add_filter("points", |points: f64| round(points).to_string());
    pages.add_filter("percent", |part: f64, whole: f64| {
        format!("{:.0}%", if whole > 0.0 { 100.0 * part / whole } else { 0.0 })
    });
    for (name, source) in pages!(
        "base.html",
        "base.css",
        "student.html",
        "student.css",
        "class.html",
        "class.css",
        "class.js",
        "parts.html",
        "overview.html",
        "students.html",
        "queue.html",
        "triage.html"
    ) {
        pages.add_template(name, source).expect("the templates are well formed");
    }
    pages
});

/// A page fit to hand back, in one file.
pub fn student_page(result: &StudentResult) -> Result<String> {
    let mut result = result.for_student();
    // A note on a file comes with each of its tasks.
    let mut noted = HashSet::new();
    for task in &mut result.tasks {
        task.notes.retain(|note| noted.insert(note.clone()));
    }
    let remark = |remark: feedback::Remark| {
        let tone = match remark.tone {
            Tone::Good => "good",
            Tone::Bad => "bad",
            Tone::Note => "note",
            Tone::Next => "next",
        };
        context! { tone, text => remark.text, details => remark.details }
    };
    let remarks: Vec<Vec<Value>> = (result.tasks.iter())
        .map(|task| feedback::remarks(task).into_iter().map(remark).collect())
        .collect();
    let page = context! { result => Serde(&result), remarks };
    Ok(PAGES.get_template("student.html")?.render(page)?)
}

/// A list whose items are converted one by one as a template reaches them, which saves memory.
fn lazily<T: Serialize + Send + Sync + 'static>(items: Vec<T>) -> Value {
    Value::make_object_iterable(items, |items| {
        Box::new(items.iter().map(|item| Value::from(Serde(item))))
    })
}

/// The start of a text that a student may have made as long as they liked.
fn clip(text: &str, letters: usize) -> String {
    match text.char_indices().nth(letters) {
        Some((end, _)) => format!("{}… (the rest is in result.json)", &text[..end]),
        None => text.into(),
    }
}
