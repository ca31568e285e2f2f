//! `faultmark check`: a student's self-check.

use super::{COULD_NOT_RUN, FALLS_SHORT, own_work_options, say};
use crate::assignment::Assignment;
use crate::engine::{Engine, Options};
use crate::feedback::{Printer, falls_short, tame};
use crate::result::TaskResult;
use anyhow::{Result, anyhow, ensure};
use faultmark_lms::Submission;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

const WATCH_EVERY: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  faultmark check hw5\n  faultmark check hw5 my-work --task isYahtzee --watch"
)]
pub struct Args {
    /// A bundled name (hw5, craps) or the path of a manifest
    assignment: String,
    /// Your folder, file or zip
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Check only this task; may be repeated
    #[arg(long = "task", value_name = "ID")]
    tasks: Vec<String>,
    /// Check again whenever a file changes
    #[arg(long)]
    watch: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// Prints tasks in the manifest's order, each as soon as those before it are done.
struct InOrder {
    printer: Printer,
    next: usize,
    early: HashMap<usize, Option<TaskResult>>,
}

impl InOrder {
    fn add(&mut self, place: usize, task: Option<&TaskResult>) {
        self.early.insert(place, task.cloned());
        while let Some(task) = self.early.remove(&self.next) {
            self.next += 1;
            // A closed pipe is noticed when the total is printed.
            let _ = task.map(|task| say(self.printer.task(&task)));
        }
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let assignment = Assignment::open(&args.assignment)?;
    ensure!(
        args.path.exists(),
        "there is no {}; give the folder that holds your work",
        args.path.display()
    );
    let engine = Engine::new(
        assignment,
        Options { tasks: args.tasks.clone(), self_check: true, ..own_work_options() },
    )?;
    let mut submission = open(&args.path)?;
    loop {
        let status = check(&engine, &args, submission.clone())?;
        if !args.watch {
            return Ok(status);
        }
        eprintln!("\nWatching {} for changes. Ctrl-C stops.\n", tame(&args.path.to_string_lossy()));
        submission = await_change(&args.path, &submission);
    }
}

fn open(path: &Path) -> Result<Submission> {
    Submission::open(path).map_err(|refusal| anyhow!("cannot check {}: {refusal}", path.display()))
}

/// Waits for two looks in a row to agree, since an editor may save in steps.
fn await_change(path: &Path, checked: &Submission) -> Submission {
    let mut seen = None;
    loop {
        std::thread::sleep(WATCH_EVERY);
        match open(path).ok().filter(|now| now.files != checked.files) {
            Some(now) if seen.as_ref() == Some(&now) => return now,
            now => seen = now,
        }
    }
}

fn check(engine: &Engine, args: &Args, submission: Submission) -> Result<ExitCode> {
    let folder = args.path.canonicalize()?;
    let id = folder.file_name().unwrap_or_default().to_string_lossy();
    let in_order =
        Mutex::new(InOrder { printer: Printer::for_terminal(), next: 0, early: HashMap::new() });
    let result = engine.grade_one(&id, Ok(submission), |place, task| {
        if !args.json {
            in_order.lock().unwrap_or_else(PoisonError::into_inner).add(place, task);
        }
    })?;
    let mut result = result.for_student();
    // Caches and build folders are all about a student's own folder, and no news to them.
    result.skipped.retain(|file| file.path.ends_with(".py") || file.path.ends_with(".rs"));
    match (args.json, args.watch) {
        (true, true) => say(serde_json::to_string(&result)? + "\n")?,
        (true, false) => say(serde_json::to_string_pretty(&result)? + "\n")?,
        (false, _) => say(Printer::for_terminal().total(&result))?,
    }
    Ok(if result.has_error() {
        ExitCode::from(COULD_NOT_RUN)
    } else if result.tasks.iter().any(falls_short) {
        ExitCode::from(FALLS_SHORT)
    } else {
        ExitCode::SUCCESS
    })
}
