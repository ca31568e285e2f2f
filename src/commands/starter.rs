//! `faultmark starter`: the files that a student starts from.

use super::say;
use crate::assignment::Assignment;
use crate::files;
use crate::manifest::Language;
use crate::result::label;
use anyhow::{Result, ensure};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  faultmark starter hw5 --language python --out my-work")]
pub struct Args {
    /// A bundled name (hw5, craps) or the path of a manifest
    assignment: String,
    #[arg(long, default_value = "python")]
    language: Language,
    /// The folder to write; no file in it is replaced
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let assignment = Assignment::open(&args.assignment)?;
    let files = assignment.starter(args.language)?;
    let (name, language) = (&assignment.manifest.name, label(args.language));
    ensure!(
        !files.is_empty(),
        "{name} has no {language} starter; its staff can put one in {}",
        assignment.fixture(&format!("starter/{language}"))
    );
    files::write_new(&args.out, &files)?;
    let out = args.out.display();
    say(format!("Wrote a starter to {out}. Next: faultmark check {} {out}\n", args.assignment))?;
    Ok(ExitCode::SUCCESS)
}
