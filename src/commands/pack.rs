//! `faultmark pack`: an assignment for students or for Gradescope.

use super::{own_work_options, say};
use crate::assignment::Assignment;
use crate::manifest::Catalogue;
use crate::{files, gradescope, student_kit};
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  faultmark pack hw5 --for students --out hw5-kit\n  \
                        faultmark pack hw5 --for gradescope --out autograder.zip")]
pub struct Args {
    /// A bundled name (hw5, craps) or the path of a manifest
    assignment: String,
    #[arg(long = "for", value_name = "WHOM")]
    audience: Audience,
    /// A zip to write, or for students a zip or a new folder
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// Pack a Python course for students, who can then read its reference
    #[arg(long)]
    reveal_reference: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Audience {
    /// A self-check kit without the held-back faults, the checks' source or the grading seed
    Students,
    /// An autograder to upload
    Gradescope,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (assignment, out) = (Assignment::open(&args.assignment)?, &args.out);
    match args.audience {
        Audience::Gradescope => gradescope::pack(&assignment, out)?,
        Audience::Students => {
            ensure!(
                assignment.manifest.catalogue != Catalogue::Python || args.reveal_reference,
                "students could read this course's Python reference in their kit. To keep it private, \
                 let them check on Gradescope (--for gradescope). To go on anyway, add --reveal-reference"
            );
            let is_zip = out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip"));
            // What an earlier kit left there may be held back by now.
            let is_new =
                !out.exists() || out.read_dir().is_ok_and(|mut entries| entries.next().is_none());
            ensure!(
                is_zip || is_new,
                "{} is already there; remove it or choose a new folder",
                out.display()
            );
            let kit = student_kit::pack(&assignment, own_work_options)?;
            if is_zip {
                files::write_zip(out, 0o666, &kit, |_| false)
            } else {
                files::write(out, &kit)
            }
            .with_context(|| format!("cannot write {}", out.display()))?;
        }
    }
    say(format!("Wrote {}\n", out.display()))?;
    Ok(ExitCode::SUCCESS)
}
