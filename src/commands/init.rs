//! `faultmark init`: a small working course.

use super::say;
use crate::assignment::{BundledFixtures, embedded};
use crate::files::{self, Files};
use crate::hosts::rust;
use crate::manifest::Language;
use crate::result::label;
use anyhow::{Context, Result};
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::process::ExitCode;

const MANIFEST: &str = "graders/example.toml";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  faultmark init my-course --language python")]
pub struct Args {
    /// The folder to write; no file in it is replaced
    dir: PathBuf,
    /// The language of your reference, faults and checks
    #[arg(long, default_value = "python")]
    language: Language,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let template = format!("fixtures/templates/{}/", label(args.language));
    let mut course: Files = embedded::<BundledFixtures>(&template)
        .into_iter()
        .map(|(path, bytes)| (path[template.len()..].into(), bytes))
        .collect();
    if args.language == Language::Rust {
        course = rust::project_files(course)?;
    }
    let manifest = course.get_mut(MANIFEST).context("the template has no manifest")?;
    let salt = format!(
        "\n# Keeps students from working out a term's seed.\nsalt = \"{:016x}\"\n\n",
        RandomState::new().hash_one(())
    );
    *manifest = String::from_utf8_lossy(manifest).replacen("\n\n", &salt, 1).into_bytes().into();
    files::write_new(&args.dir, &course)?;
    say(format!(
        "Wrote a course to {}. Next: faultmark verify {}\n",
        args.dir.display(),
        args.dir.join(MANIFEST).display()
    ))?;
    Ok(ExitCode::SUCCESS)
}
