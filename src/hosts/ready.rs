//! A submission or a course that is on disk and built, and so ready for any worker's runs.

use super::{Prepared, Source};
use crate::assignment::Assignment;
use crate::files;
use anyhow::Result;
use faultmark_confine::{Cell, Sandbox};
use faultmark_kit::protocol::Setup;
use faultmark_lms::Submission;
use std::fs;
use std::path::Path;
use tempfile::TempDir;

/// The folder within [`Ready::folder`] that holds the files as they were handed in.
pub const FILES: &str = "files";

pub struct Ready {
    pub prepared: Prepared,
    folder: TempDir,
}

impl Ready {
    pub fn new(
        (assignment, sandbox, cell): (&Assignment, &Sandbox, &Cell),
        submission: &Submission,
        setup: Setup,
        prepare: impl FnOnce(&Source) -> Result<Prepared>,
    ) -> Result<Ready> {
        // Where only user ids protect it, another cell could read a folder whose name it guessed.
        let folder =
            tempfile::Builder::new().prefix("").rand_bytes(20).tempdir_in(sandbox.scratch())?;
        let (sources, products) = (folder.path().join(FILES), folder.path().join("built"));
        fs::create_dir(&sources)?;
        fs::create_dir(&products)?;
        files::write(&sources, submission.files.iter().map(|file| (&file.path, &file.bytes)))?;
        let setup = Setup { folder: sources.to_string_lossy().into(), ..setup };
        let prepared =
            prepare(&Source { assignment, sandbox, cell, submission, setup, products: &products })?;
        Ok(Ready { prepared, folder })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }
}
