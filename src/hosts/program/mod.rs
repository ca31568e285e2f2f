//! The host of whole C++ programs: builds a submission once, then runs it for each call.

mod build;
mod project;

pub use project::is_cpp_source;

use super::{Host, Prepared, Program, Source, limits};
use crate::manifest::Allowance;
use anyhow::Result;
use build::{Builder, Built};
use faultmark_confine::{Cell, Ending, Policy};
use faultmark_kit::protocol::{Call, Reply};
use faultmark_kit::{Raised, Value, shorten};
use project::{Files, Project};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

/// The call that returns the submission. It prints make's complaint if only the makefile is at fault.
const FILES_CALL: &str = "files";
/// How much of the start and end of a run's output the checks get, in characters.
const OUTPUT_KEPT: usize = 120_000;
/// How much of one file, and of all files, the checks get. All must fit in one message.
const FILE_BYTES: usize = 256 << 10;
const ALL_FILES_BYTES: usize = 2 << 20;

pub struct Cpp;

struct Executable {
    /// Where it is, or what the compiler said.
    path: Result<PathBuf, String>,
    /// What it finds in its working folder.
    data: Files,
    listing: Reply,
}

impl Host for Cpp {
    fn prepare(&self, source: &Source) -> Result<Prepared> {
        let project = Project::new(source.submission);
        let manifest = &source.assignment.manifest;
        let builder = Builder::new(source.cell, &manifest.allowance(None));
        let Built { executable, makefile_complaint } = builder.build(&project)?;
        let path = source.products.join(&manifest.name);
        if let Ok(bytes) = &executable {
            fs::write(&path, bytes)?;
            fs::set_permissions(&path, Permissions::from_mode(0o755))?;
        }
        let output = makefile_complaint.unwrap_or_default();
        let listing = Reply { returned: listing(&project.files), output, ..Reply::default() };
        let path = executable.map(|_| path);
        Ok(Prepared::Program(Box::new(Executable { path, data: project.data(), listing })))
    }
}

/// The files by path. The largest are cut short where they would not fit.
fn listing(files: &Files) -> Value {
    let mut smallest_first: Vec<_> = files.iter().collect();
    smallest_first.sort_by_key(|(_, bytes)| bytes.len());
    let (mut room, mut kept) = (ALL_FILES_BYTES, Vec::new());
    for (index, (path, bytes)) in smallest_first.into_iter().enumerate() {
        let length = bytes.len().min(FILE_BYTES).min(room / (files.len() - index));
        room -= length;
        kept.push((path.to_string_lossy(), &bytes[..length]));
    }
    kept.sort();
    Value::Dict(
        kept.iter().map(|(path, bytes)| ((&**path).into(), Value::Bytes(bytes.to_vec()))).collect(),
    )
}

impl Program for Executable {
    fn call(&self, cell: &Cell, allowance: &Allowance, call: &Call) -> Result<Reply> {
        let stopped = |how: &dyn std::fmt::Display| Reply::from(Err(Raised::stopped(how)));
        let path = match &self.path {
            _ if call.name == FILES_CALL => return Ok(self.listing.clone()),
            Ok(path) => path,
            Err(errors) => {
                return Ok(Reply { output: errors.clone(), ..stopped(&"did not compile") });
            }
        };
        let policy = Policy {
            read: vec![path.clone()],
            system_tools: false,
            may_fork: false,
            drops_user_itself: false,
            limits: limits(allowance, allowance.call),
        };
        let mut command = Command::new(path);
        command
            .args(call.args.iter().map(|arg| arg.as_str().map_or(arg.to_string(), String::from)));
        // Its own name may be printed, and must be the same wherever it was built.
        command.arg0(path.file_name().unwrap_or_default());
        cell.reset_home(&self.data, &[])?;
        let finished = cell.run(command, &policy, &[])?;
        let reply = match finished.ending {
            Ending::Exited(status) => Ok(status.into()).into(),
            // With a shell's status for a crash, checks can tell it from a limit.
            Ending::Signalled(signal) => {
                Reply { returned: (128 + signal).into(), ..stopped(&finished.ending) }
            }
            Ending::Exceeded(_) => stopped(&finished.ending),
        };
        Ok(Reply { output: shorten(finished.output.text(), OUTPUT_KEPT), random: true, ..reply })
    }
}
