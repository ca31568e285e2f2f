//! What `run_autograder` calls: grades one submission in Gradescope's folders.

use super::options;
use crate::assignment::Assignment;
use crate::engine::{Engine, Options};
use crate::{files, gradescope};
use anyhow::{Context, Result};
use faultmark_lms::Submission;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  faultmark gradescope /autograder")]
pub struct Args {
    /// The folder that holds source/ and submission/
    folder: PathBuf,
}

/// Without results, Gradescope tells the student that the autograder failed, and shows the staff why.
pub fn run(Args { folder }: Args) -> Result<ExitCode> {
    let manifest = folder.join("source").join(gradescope::MANIFEST);
    let assignment = Assignment::open(&manifest.to_string_lossy())?;
    let protection = faultmark_confine::best_protection().context("cannot confine submissions")?;
    // Gradescope's default machine has memory for one run at a time.
    let engine = Engine::new(assignment, Options { jobs: Some(1), ..options(protection) })?;
    // The whole folder, as its metadata repeats the hidden results of the last submission.
    engine.sandbox().keep_private(&folder)?;
    let submission = Submission::open(&folder.join("submission"));
    let result = engine.grade_one("submission", submission, |_, _| {})?;
    let results = serde_json::to_vec_pretty(&gradescope::results(&result))?;
    files::write(&folder, [("results/results.json", results)])?;
    Ok(ExitCode::SUCCESS)
}
