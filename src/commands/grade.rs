//! `faultmark grade`: from a class's download to its results folder.

use super::{FALLS_SHORT, class_options, say};
use crate::assignment::Assignment;
use crate::engine::{Engine, Entrant, Options};
use crate::feedback::tame;
use crate::store::{Basis, Grading, Intake, Record, Shard, Store, Usage};
use anyhow::{Context, Result, ensure};
use faultmark_lms::{Class, Refusal, Student, Submission};
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
                        faultmark grade hw5 submissions.zip --out results --gradebook canvas.csv\n\n\
                        Exit status: 0 whatever the marks, 1 if the grader failed for a student, \
                        2 if it could not run or finish.")]
pub struct Args {
    /// A bundled name (hw5, craps) or the path of a manifest
    assignment: String,
    /// The download from Canvas, Moodle or Gradescope, or a folder with one folder for each student
    submissions: PathBuf,
    #[command(flatten)]
    output: Output,
    /// In place of the term's seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many students to grade at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Grade only share I of N, to be joined by `merge`
    #[arg(long, value_name = "I/N", conflicts_with = "gradebook")]
    shard: Option<Shard>,
    /// Grade even if this machine cannot confine submissions, which can then do all that you can
    #[arg(long)]
    unconfined: bool,
}

/// Where `grade` and `merge` leave their results.
#[derive(clap::Args)]
pub struct Output {
    /// The results folder. Running again on it grades only what has changed
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// A Canvas gradebook or Moodle worksheet, to be filled in as DIR/gradebook.csv
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The Canvas gradebook's column, by title or assignment id
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
}

impl Output {
    pub fn begin(&self, grading: &Grading) -> Result<Store> {
        let store = Store::open(&self.out)?;
        store
            .begin(grading, self.gradebook.as_deref().map(|path| (path, self.column.as_deref())))?;
        Ok(store)
    }
}

pub fn finish(store: &Store, grading: &Grading) -> Result<ExitCode> {
    let summary = store.publish(grading)?;
    say(tame(&summary.to_string()))?;
    Ok(if summary.has_errors() { FALLS_SHORT.into() } else { ExitCode::SUCCESS })
}

pub fn run(args: Args) -> Result<ExitCode> {
    let assignment = Assignment::open(&args.assignment)?;
    let class = Class::open(&args.submissions)?;
    ensure!(
        !lies_within(&args.output.out, &args.submissions)?,
        "the results would be taken for a student's work; choose an --out outside {}",
        args.submissions.display()
    );
    let options = Options {
        seed: args.seed,
        jobs: args.jobs.map(usize::from),
        ..class_options(args.unconfined)?
    };
    let engine = Engine::new(assignment, options)?;
    let grading = plan(&args, &engine, &class)?;
    let store = args.output.begin(&grading)?;
    for path in [&args.submissions, &args.output.out].into_iter().chain(&args.output.gradebook) {
        if engine.sandbox().keep_private(path)? {
            eprintln!(
                "Closed {} to other users, so that submissions cannot read it.",
                path.display()
            );
        }
    }
    grade_class(&engine, &class, &store, &grading)?;
    finish(&store, &grading)
}

/// Whether `path`, which need not exist yet, is `folder` or below it.
fn lies_within(path: &Path, folder: &Path) -> Result<bool> {
    let path = std::path::absolute(path).context("--out names no folder")?;
    let existing = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
    let folder = folder.canonicalize()?;
    Ok(existing.is_some_and(|path| path.starts_with(folder)))
}

fn plan(args: &Args, engine: &Engine, class: &Class) -> Result<Grading> {
    let assignment = engine.assignment();
    let source = assignment.root.as_ref().map(|root| root.join(&assignment.manifest_file));
    let ids = class.students.iter().map(|student| student.id.clone());
    let with_points = engine.tasks().filter(|task| task.max() > 0.0);
    Ok(Grading {
        source: source.map_or(args.assignment.clone(), |path| path.to_string_lossy().into()),
        name: assignment.manifest.name.clone(),
        title: assignment.manifest.title.clone(),
        tasks: with_points.map(|task| task.id().into()).collect(),
        basis: Basis::new(assignment, engine.seed())?,
        layout: class.layout,
        shard: args.shard.map(|shard| anyhow::Ok((shard, class_digest(class)?))).transpose()?,
        students: ids.filter(|id| args.shard.is_none_or(|shard| shard.holds(id))).collect(),
        unclaimed: class.unclaimed.clone(),
        finished: false,
    })
}

fn class_digest(class: &Class) -> Result<String> {
    let mut digest = blake3::Hasher::new();
    for student in &class.students {
        serde_json::to_writer(&mut digest, &(&student.id, Intake::of(&class.submission(student))))?;
    }
    Ok(digest.finalize().to_string())
}

/// Grades those whose results are missing or out of date, keeping each result as it comes.
fn grade_class(engine: &Engine, class: &Class, store: &Store, grading: &Grading) -> Result<()> {
    let present = class.students.iter().filter(|student| grading.lists(&student.id));
    let mut absent = store.students()?;
    absent.retain(|student| !grading.lists(student));
    let total = grading.students.len() + absent.len();
    let progress = progress_bar(total)?;

    let downloaded = present.map(|student| {
        let Student { id, name, late, aliases, .. } = student.clone();
        let (old, submission) = (store.record(&id)?, class.submission(student));
        let mut record = Record::new(id, name, grading.basis.clone(), Intake::of(&submission));
        (record.late, record.aliases) = (late, aliases);
        Ok((old, record, submission))
    });
    let kept = store.records(&absent).map(|old| {
        let old = old?;
        let submission = match &old.intake.refusal {
            Some(cause) => Err(Refusal::Rejected(cause.clone())),
            None => {
                store.submission(&old).map_err(|error| Refusal::Unreadable(format!("{error:#}")))
            }
        };
        let record = Record { basis: grading.basis.clone(), outdated: None, ..old.clone() };
        anyhow::Ok((Some(old), record, submission))
    });
    let mut failure = Ok(());
    let entrants = downloaded.chain(kept).map(|found| {
        let (old, record, submission) = found?;
        enter(store, old, record, submission)
    });
    let entrants = entrants.map_while(|entrant| entrant.map_err(|error| failure = Err(error)).ok());
    let entrants = entrants.inspect(|entrant| progress.inc(entrant.is_none().into())).flatten();

    let graded = AtomicUsize::new(0);
    engine.grade(
        entrants,
        |_, _| {},
        |entrant, result| {
            let (submission, manifest) =
                ((*entrant.submission).as_ref().ok(), &engine.assignment().manifest);
            let usage = submission.map(|it| Usage::of(it, manifest, &result)).unwrap_or_default();
            store.save(&Record { result, usage, ..entrant.tag.clone() }, submission)?;
            graded.fetch_add(1, Relaxed);
            progress.inc(1);
            Ok(())
        },
    )?;
    drop(progress);
    failure?;
    let graded = graded.into_inner();
    let (layout, unchanged) = (grading.layout, total - graded);
    // If nobody is reading, the results are still to be written.
    let _ = say(format!("{layout} layout: graded {graded} of {total}, {unchanged} unchanged.\n"));
    Ok(())
}

/// Its clock keeps going while one student's code hangs, so that the grader does not seem to.
fn progress_bar(students: usize) -> Result<ProgressBar> {
    // The bar's own estimate weighs the last seconds most, and reaches days during one slow student.
    let left = move |state: &ProgressState, out: &mut dyn fmt::Write| {
        if state.pos() > 0 {
            let left =
                state.elapsed().mul_f64((students as f64 / state.pos() as f64 - 1.0).max(0.0));
            let _ = write!(out, ", about {:#} left", HumanDuration(left));
        }
    };
    let template = "{bar:24} {pos}/{len} students in {elapsed_precise}{left}";
    let style = ProgressStyle::with_template(template)?.with_key("left", left);
    let bar =
        ProgressBar::new(students as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(500));
    Ok(bar)
}

/// The student as the engine takes them, or `None` if their old result still holds.
fn enter(
    store: &Store,
    old: Option<Record>,
    mut record: Record,
    submission: Result<Submission, Refusal>,
) -> Result<Option<Entrant<Record>>> {
    let (id, name) = (record.result.student.clone(), record.result.name.clone());
    let was_read = !matches!(submission, Err(Refusal::Unreadable(_)));
    let holds = |old: &Record| {
        was_read
            && !old.result.has_error()
            && (&old.basis, &old.intake) == (&record.basis, &record.intake)
            // It may have been installed since.
            && old.result.missing_modules().is_empty()
    };
    let Some(old) = old.filter(holds) else {
        return Ok(Some(Entrant { id, name, submission: submission.into(), tag: record }));
    };
    (record.result, record.usage) = (old.result, old.usage);
    record.result.name = name;
    store.save(&record, submission.as_ref().ok()).map(|()| None)
}
