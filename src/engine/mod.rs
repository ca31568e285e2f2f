//! Grades submissions: plans their runs, and hands the facts to the verdict rules.

mod attempted;
mod boundary;
mod checks;
mod course;
mod essay;
mod examine;
mod probe;
mod schedule;
mod suite;
mod task;
mod validate;
mod work;

pub use checks::Checked;
pub use course::course_bindings;
pub use schedule::Entrant;
pub use suite::Attempt;

use crate::assignment::Assignment;
use crate::hosts::{Hosts, Prepared, Ready, native};
use crate::manifest::Task;
use crate::run::Site;
use anyhow::{Context, Result, bail};
use faultmark_confine::{Core, Protection, Sandbox};
use faultmark_kit::protocol::TaskEntry;
use faultmark_kit::random::{mix, mix_name};
use std::process::Command;
use std::sync::Arc;

/// The hidden subcommand that cleans up after the grader, however it ends.
pub const JANITOR: &str = "__janitor";

pub struct Options {
    /// By default, the term's.
    pub seed: Option<u64>,
    /// By default, one for each core.
    pub jobs: Option<usize>,
    /// The ids of the tasks to grade, or none for all.
    pub tasks: Vec<String>,
    /// Leaves out the held-back faults.
    pub self_check: bool,
    pub protection: Protection,
}

pub struct Engine {
    course: Arc<Ready>,
    sandbox: Sandbox,
    assignment: Assignment,
    catalogue: Vec<TaskEntry>,
    hosts: Hosts,
    options: Options,
}

/// Sees every run of a test or a check, with a label that says what it ran on.
pub type Observer<'a> = &'a dyn Fn(&str, &Attempt);

/// One thread's means of grading.
pub struct Worker<'a> {
    engine: &'a Engine,
    pub site: Site<'a>,
    core: Core,
    /// With one, no run is skipped.
    pub observer: Option<Observer<'a>>,
}

impl Engine {
    pub fn new(assignment: Assignment, options: Options) -> Result<Engine> {
        for id in &options.tasks {
            assignment.manifest.task(id)?;
        }
        let mut janitor = Command::new(native::own_executable()?);
        janitor.arg(JANITOR);
        let sandbox = Sandbox::new(options.protection, janitor)?;
        if let Some(root) = &assignment.root {
            sandbox.keep_private(root)?;
        }
        let hosts = Hosts::new(options.self_check);
        let (course, catalogue) = course::open(&assignment, &sandbox, &hosts)?;
        Ok(Engine { course, sandbox, assignment, catalogue, hosts, options })
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    pub fn assignment(&self) -> &Assignment {
        &self.assignment
    }

    pub fn seed(&self) -> u64 {
        self.options.seed.unwrap_or(self.assignment.term.seed)
    }

    /// The tasks to grade, in the manifest's order.
    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        let chosen = &self.options.tasks;
        self.assignment
            .manifest
            .tasks
            .iter()
            .filter(|task| chosen.is_empty() || chosen.iter().any(|id| id == task.id()))
    }

    /// A task's variants and checks. A written task has none.
    pub fn entry(&self, task: &Task) -> Option<&TaskEntry> {
        self.catalogue.iter().find(|entry| entry.id == task.id())
    }

    /// The tasks to grade that have code, each with its entry.
    pub fn entries(&self) -> impl Iterator<Item = (&Task, &TaskEntry)> {
        self.tasks().filter_map(|task| Some((task, self.entry(task)?)))
    }

    /// What a Rust course was compiled to.
    pub fn course_library(&self) -> Result<Vec<u8>> {
        let Prepared::Forking(launch) = &self.course.prepared else {
            bail!("the course has no host")
        };
        Ok(std::fs::read(native::library(launch).context("the course has no library")?)?)
    }

    pub fn worker(&self) -> Result<Worker<'_>> {
        let site = Site::new(&self.assignment, &self.sandbox, &self.course)?;
        // It warms up while the first student's host does.
        site.course()?;
        Ok(Worker { engine: self, site, core: Core::default(), observer: None })
    }

    /// The seed of a run owes nothing to the student, the worker or the order of work.
    fn run_seed(&self, task: &Task, attempt: u32) -> u64 {
        mix(mix_name(self.seed(), task.id()), attempt.into())
    }
}
