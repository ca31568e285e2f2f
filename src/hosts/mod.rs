//! Hosts adapt a language to runs. Each makes a submission or a course ready once, for all its runs.

pub mod native;
mod program;
pub mod python;
mod ready;
pub mod rust;

pub use program::is_cpp_source;
pub use ready::{FILES, Ready};

use crate::assignment::Assignment;
use crate::manifest::{Allowance, Language};
use anyhow::Result;
use faultmark_confine::{Cell, Limits, Sandbox};
use faultmark_kit::protocol::{Call, Failure, Reply, Setup};
use faultmark_lms::Submission;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The host of every language.
pub struct Hosts {
    python: python::Python,
    rust: rust::Rust,
}

impl Hosts {
    /// In a hurry, hosts trust what they last found out about the machine.
    pub fn new(in_a_hurry: bool) -> Hosts {
        Hosts { python: python::Python::new(!in_a_hurry), rust: rust::Rust::default() }
    }

    pub fn get(&self, language: Language) -> &dyn Host {
        match language {
            Language::Cpp => &program::Cpp,
            Language::Python => &self.python,
            Language::Rust => &self.rust,
        }
    }
}

/// One language. A single value serves every worker, and may keep what it learns of the toolchain.
pub trait Host: Sync {
    /// An error is the harness's, such as a missing compiler, and never costs the student.
    fn prepare(&self, source: &Source) -> Result<Prepared>;
}

/// A submission, or the staff's course if `setup.course` is set.
pub struct Source<'a> {
    pub assignment: &'a Assignment,
    pub sandbox: &'a Sandbox,
    /// To build in. Its home is wiped afterwards.
    pub cell: &'a Cell<'a>,
    pub submission: &'a Submission,
    /// `setup.folder` already holds the submission's files.
    pub setup: Setup,
    /// An empty folder for what is built, which lasts as long as the result and which its runs may read.
    pub products: &'a Path,
}

pub enum Prepared {
    Forking(Launch),
    Program(Box<dyn Program>),
    /// The student's code does not compile.
    Broken(Failure),
}

/// How to start a process that warms up and then forks for each run.
#[derive(Default)]
pub struct Launch {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub env: Vec<(String, OsString)>,
    /// What it may read, beyond the system's libraries, `setup.folder` and the products.
    pub read: Vec<PathBuf>,
    /// Whether it takes `setup.user` itself.
    pub drops_user_itself: bool,
    pub setup: Setup,
    /// Files that were left out because they do not compile.
    pub broken: BTreeMap<String, Failure>,
}

/// A callee that the engine calls directly, and that starts a confined process for each call.
pub trait Program: Send + Sync {
    fn call(&self, cell: &Cell, allowance: &Allowance, call: &Call) -> Result<Reply>;
}

/// The limits of a process that may use `cpu`.
pub fn limits(allowance: &Allowance, cpu: Duration) -> Limits {
    Limits { cpu, memory: allowance.memory, disk: allowance.disk, processes: 64 }
}
