//! Which of a student's files the assignment has a use for.

use crate::manifest::Manifest;
use crate::result::StudentResult;
use faultmark_lms::{Found, Submission};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    /// Whether the submission was opened, and nothing in it was graded or put before a person.
    pub none: bool,
    /// Files that were read, and that no task or review names.
    pub unasked: Vec<String>,
}

impl Usage {
    pub fn of(submission: &Submission, manifest: &Manifest, result: &StudentResult) -> Usage {
        let reviews = result.tasks.iter().flat_map(|task| &task.reviews);
        let mut used: HashSet<&String> = reviews.flat_map(|review| &review.files).collect();
        let names = || manifest.tasks.iter().flat_map(|task| task.languages()).map(|(_, it)| it);
        // A program is the whole submission.
        if names().any(|names| names.file.is_none()) {
            used.extend(submission.files.iter().map(|file| &file.path));
        }
        let code = names().flat_map(|names| names.file.iter().chain(&names.test_file));
        let written = manifest.tasks.iter().flat_map(|task| &task.written).map(|it| &it.file);
        for wanted in code.chain(written) {
            match submission.find(&wanted.0) {
                Found::One(file) => used.extend([&file.path]),
                Found::Rivals(files) => used.extend(files.iter().map(|file| &file.path)),
                Found::Missing => {}
            }
        }
        let paths = submission.files.iter().map(|file| &file.path);
        let unasked = paths.filter(|path| !used.contains(path)).cloned().collect();
        Usage { none: used.is_empty(), unasked }
    }
}
