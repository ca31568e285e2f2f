//! `faultmark verify`: proves an assignment sound.

use super::{FALLS_SHORT, proof_options, say};
use crate::assignment::Assignment;
use crate::engine::Engine;
use crate::feedback::Printer;
use crate::verify::verify;
use anyhow::Result;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  faultmark verify my-course/graders/example.toml")]
pub struct Args {
    /// A bundled name (hw5, craps) or the path of a manifest
    assignment: String,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let assignment = Assignment::open(&args.assignment)?;
    let options = proof_options(&assignment);
    let sections = verify(&Engine::new(assignment, options)?)?;
    for section in &sections {
        say(Printer::for_terminal().section(&section.title, "", &section.remarks))?;
    }
    let short: Vec<_> = sections
        .iter()
        .filter(|section| section.falls_short())
        .map(|section| section.title.as_str())
        .collect();
    if short.is_empty() {
        say("The assignment is sound.\n")?;
        return Ok(ExitCode::SUCCESS);
    }
    say(format!("Not ready to release. See: {}.\n", short.join(", ")))?;
    Ok(ExitCode::from(FALLS_SHORT))
}
