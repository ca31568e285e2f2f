//! The command line: a file for each command.

mod check;
mod grade;
mod gradescope;
mod init;
mod merge;
mod pack;
mod regen;
mod replay;
mod run;
mod starter;
mod verify;

use crate::assignment::Assignment;
use crate::engine::{self, Options};
use crate::{feedback, hosts};
use anyhow::{Result, ensure};
use clap::{CommandFactory, Parser};
use faultmark_confine::{Protection, best_protection};
use std::io::{self, Write};
use std::process::ExitCode;

const FALLS_SHORT: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

/// Grades students' tests as well as their code.
///
/// ASSIGNMENT is a bundled name (hw5, craps) or the path of a manifest.
#[derive(Parser)]
#[command(
    name = "faultmark",
    version,
    after_help = "Exit status: 0 done, 1 something falls short, 2 could not run."
)]
enum Command {
    /// Check your own work
    Check(check::Args),
    /// Grade a class, and fill in its gradebook
    Grade(grade::Args),
    /// Grade the submission in Gradescope's folders
    #[command(hide = true)]
    Gradescope(gradescope::Args),
    /// Join the shards of a class that was graded in parts
    Merge(merge::Args),
    /// Show how a verdict was reached, call by call
    Replay(replay::Args),
    /// Try the reference or a fault
    Run(run::Args),
    /// Write the files that a student starts from
    Starter(starter::Args),
    /// Write a small working course to start your own from
    Init(init::Args),
    /// Prove an assignment sound before releasing it
    Verify(verify::Args),
    /// Make an assignment's fixtures for a term
    Regen(regen::Args),
    /// Pack an assignment for students or for Gradescope
    Pack(pack::Args),
    /// Print a script that completes commands in a shell
    #[command(
        after_help = "Example:\n  faultmark completions bash > ~/.local/share/bash-completion/completions/faultmark"
    )]
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    dispatch().unwrap_or_else(|error| {
        // A reader that has seen enough, such as `head`, is no failure to report.
        if error
            .downcast_ref::<io::Error>()
            .is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe)
        {
            eprintln!("error: {}", feedback::tame(format!("{error:#}").trim_end()));
        }
        ExitCode::from(COULD_NOT_RUN)
    })
}

fn dispatch() -> Result<ExitCode> {
    let mut args = std::env::args_os().skip(1);
    match args.next().as_ref().and_then(|first| first.to_str()) {
        Some(engine::JANITOR) => faultmark_confine::janitor_main(),
        Some(hosts::native::COMMAND) => hosts::native::main()?,
        _ => return Command::parse().run(),
    }
    Ok(ExitCode::SUCCESS)
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Command::Check(args) => check::run(args),
            Command::Grade(args) => grade::run(args),
            Command::Merge(args) => merge::run(args),
            Command::Replay(args) => replay::run(args),
            Command::Run(args) => run::run(args),
            Command::Starter(args) => starter::run(args),
            Command::Init(args) => init::run(args),
            Command::Verify(args) => verify::run(args),
            Command::Regen(args) => regen::run(args),
            Command::Pack(args) => pack::run(args),
            Command::Gradescope(args) => gradescope::run(args),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Command::command(), "faultmark", &mut script);
                io::stdout().write_all(&script)?;
                Ok(ExitCode::SUCCESS)
            }
        }
    }
}

/// Every task and fault, under the term's seed.
fn options(protection: Protection) -> Options {
    Options { seed: None, jobs: None, tasks: Vec::new(), self_check: false, protection }
}

/// Options for running one's own code, which needs no more than limits where nothing better exists.
fn own_work_options() -> Options {
    options(best_protection().unwrap_or(Protection::LimitsOnly))
}

/// Options for running students' code, which is confined unless the user has said that it need not be.
fn class_options(unconfined: bool) -> Result<Options> {
    best_protection().map(options).or_else(|cause| {
        ensure!(
            unconfined,
            "this machine cannot confine submissions: {cause}\n\
             Grade on one that can, or give --unconfined if you trust them with all your files."
        );
        eprintln!("Submissions are not confined: {cause}");
        Ok(options(Protection::LimitsOnly))
    })
}

/// A program's checks may wait for the clock to tick, so its proof has far more workers than cores.
/// Elsewhere a further worker only costs the start of its hosts.
fn proof_options(assignment: &Assignment) -> Options {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let has_program = assignment.manifest.tasks.iter().any(|task| task.cpp.is_some());
    Options { jobs: has_program.then_some(cores.max(24)), ..own_work_options() }
}

fn say(text: impl AsRef<str>) -> io::Result<()> {
    io::stdout().write_all(text.as_ref().as_bytes())
}
