//! `faultmark replay`: one verdict again, call by call.

use super::{class_options, say};
use crate::engine::{Attempt, Engine, Options};
use crate::feedback::{Printer, explain, tame};
use crate::result::{TaskResult, label};
use crate::store;
use anyhow::{Context, Result, ensure};
use std::cell::Cell;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// Calls shown at each end of a long run.
const CALLS_SHOWN: usize = 40;
const OTHER_SUBJECTS: [&str; 3] = ["reference", "own-code", "checks"];

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  faultmark replay results happy-path dieToKeep\n  \
                        faultmark replay results happy-path dieToKeep ties-low")]
pub struct Args {
    /// The folder that `grade` wrote
    dir: PathBuf,
    /// An id from grades.csv
    student: String,
    task: String,
    /// A fault, an alternative, `reference`, `own-code` or `checks`
    #[arg(default_value = "reference")]
    variant: String,
    /// Show every call of every run
    #[arg(long)]
    all: bool,
    /// Go on where submissions cannot be confined
    #[arg(long)]
    unconfined: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let recalled = store::recall(&args.dir, &args.student)?;
    let options = Options { seed: Some(recalled.seed), ..class_options(args.unconfined)? };
    let engine = Engine::new(recalled.assignment, options)?;
    engine.sandbox().keep_private(&args.dir)?;
    let task = engine.assignment().manifest.task(&args.task)?;
    let variants = engine
        .entry(task)
        .into_iter()
        .flat_map(|entry| entry.alternatives.iter().chain(&entry.faults));
    let known: Vec<_> =
        OTHER_SUBJECTS.into_iter().chain(variants.map(|entry| entry.id.as_str())).collect();
    let wanted = if task.has_test() || args.variant != "reference" {
        args.variant.as_str()
    } else {
        "checks"
    };
    ensure!(
        known.contains(&wanted),
        "{} has no variant `{wanted}`; it has {}",
        task.id(),
        known.join(", ")
    );

    let runs = Cell::new(0);
    let observe = |subject: &str, attempt: &Attempt| {
        if subject.split('+').any(|part| part == wanted) {
            runs.set(runs.get() + 1);
            let failed = attempt.outcomes.iter().any(|outcome| outcome.failure.is_some());
            let in_full = args.all || runs.get() == 1 || failed || wanted == "checks";
            // A closed pipe is noticed when the verdict is printed.
            let _ = say(tame(&describe(runs.get(), subject, attempt, in_full, args.all)));
        }
    };
    let mut worker = engine.worker()?;
    worker.observer = Some(&observe);
    let result = worker
        .grade_alone(recalled.submission, task)
        .context("the student did not attempt this task")?;
    if runs.get() == 0 {
        say(format!("Nothing ran on {wanted}.\n"))?;
    }
    say(format!("\n{}", Printer::for_terminal().task(&result)))?;
    let verdict = |task: &TaskResult| match task.faults.get(wanted) {
        Some(status) => format!("{wanted} {}", label(status)),
        None => format!("implementation {}, test {}", label(task.implementation), label(task.test)),
    };
    let stored = recalled
        .result
        .tasks
        .iter()
        .find(|stored| stored.id == result.id)
        .map(verdict)
        .unwrap_or_default();
    let grader = if recalled.same_grader { "" } else { " (by another build of Faultmark)" };
    say(format!("Replayed: {}\nRecorded: {stored}{grader}\n", verdict(&result)))?;
    Ok(ExitCode::SUCCESS)
}

fn describe(
    number: usize,
    subject: &str,
    attempt: &Attempt,
    with_calls: bool,
    all: bool,
) -> String {
    let steps = &attempt.transcript.steps;
    let mut text = format!("Run {number} on {subject}, {} calls\n", steps.len());
    for (index, step) in steps.iter().enumerate().filter(|_| with_calls) {
        if all || index < CALLS_SHOWN || index + CALLS_SHOWN >= steps.len() {
            let _ = writeln!(text, "  {:>5}  {step}", index + 1);
        } else if index == CALLS_SHOWN {
            text += "         ... (--all shows these)\n";
        }
    }
    for outcome in &attempt.outcomes {
        let _ = writeln!(
            text,
            "  {} {}",
            outcome.test,
            if outcome.failure.is_some() { "failed" } else { "passed" }
        );
        let printed =
            outcome.output.lines().filter(|_| with_calls).map(|line| format!("printed: {line}"));
        outcome
            .failure
            .iter()
            .flat_map(explain)
            .chain(printed)
            .for_each(|line| text += &format!("      {line}\n"));
    }
    text
}
