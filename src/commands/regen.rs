//! `faultmark regen`: an assignment's fixtures for a term.

use super::{FALLS_SHORT, proof_options, say};
use crate::assignment::Assignment;
use crate::feedback::Printer;
use crate::files::{self, Files};
use crate::regen::{Regenerated, regenerate};
use crate::verify::verify;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const USUAL_SHARE: f64 = 0.25;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  faultmark regen hw5 --term 2027-spring --out my-hw5\n  \
                        faultmark regen my-hw5/graders/hw5.toml --term 2027-spring --check")]
pub struct Args {
    /// A bundled name (hw5, craps) or the path of a manifest
    assignment: String,
    /// The term's name, from which all else follows
    #[arg(long, value_name = "NAME")]
    term: String,
    /// Write a whole course folder here, and leave the assignment as it is
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Only say which files differ from what would be written
    #[arg(long)]
    check: bool,
    /// The share of faults to hold back [default: 0.25, or what this term already has]
    #[arg(long, value_name = "SHARE")]
    hold_back: Option<f64>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let old = Assignment::open(&args.assignment)?;
    ensure!(!args.term.trim().is_empty(), "the term needs a name, such as 2027-spring");
    let share = args.hold_back.unwrap_or(if old.term.name == args.term {
        old.term.held_back_share
    } else {
        USUAL_SHARE
    });
    ensure!((0.0..=1.0).contains(&share), "--hold-back takes a share from 0 to 1");
    let folder = args.out.as_deref().or(old.root.as_deref());
    ensure!(
        folder.is_some() || args.check,
        "{} is bundled and cannot change; pass --out DIR for a copy of your own",
        args.assignment
    );
    let Regenerated { engine, fixtures } =
        regenerate(&old, &args.term, share, || proof_options(&old))?;
    let Some(folder) = folder.filter(|_| !args.check) else {
        return report_drift(&old, folder, &fixtures, &args.term);
    };

    let failing: Vec<_> =
        verify(&engine)?.into_iter().filter(|section| section.falls_short()).collect();
    if !failing.is_empty() {
        for section in failing {
            say(Printer::for_terminal().section(&section.title, "", &section.remarks))?;
        }
        say(format!(
            "With the fixtures of {} the assignment does not verify, so nothing was written.\n",
            args.term
        ))?;
        return Ok(ExitCode::from(FALLS_SHORT));
    }
    let manifest = folder.join(&old.manifest_file);
    if args.out.is_some() {
        files::write_new(
            folder,
            old.files.iter().filter(|(path, _)| !fixtures.contains_key(*path)),
        )
        .with_context(|| {
            format!("to keep your changes there, run regen on {} itself", manifest.display())
        })?;
    }
    files::replace(folder, &fixtures)?;
    let held_back: usize = engine.assignment().term.held_back.values().map(Vec::len).sum();
    for path in fixtures.keys() {
        say(format!("Wrote {}\n", folder.join(path).display()))?;
    }
    say(format!(
        "{} is verified for {}. Faults held back: {held_back}.\n",
        manifest.display(),
        args.term
    ))?;
    Ok(ExitCode::SUCCESS)
}

fn report_drift(
    old: &Assignment,
    folder: Option<&Path>,
    fixtures: &Files,
    term: &str,
) -> Result<ExitCode> {
    let present = |path: &String| match folder {
        Some(folder) => std::fs::read(folder.join(path)).ok(),
        None => old.files.get(path).map(|bytes| bytes.to_vec()),
    };
    let drifted: Vec<_> =
        fixtures.iter().filter(|(path, bytes)| present(path).as_deref() != Some(bytes)).collect();
    for (path, _) in &drifted {
        say(format!(
            "{path} {}\n",
            if present(path).is_some() { "differs" } else { "is missing" }
        ))?;
    }
    if drifted.is_empty() {
        say(format!("The fixtures are those of {term}.\n"))?;
        return Ok(ExitCode::SUCCESS);
    }
    say(format!(
        "The fixtures have drifted from {term}. Run this again without --check to replace them.\n"
    ))?;
    Ok(ExitCode::from(FALLS_SHORT))
}
