//! Builds a project, confined: with its makefile, or failing that with the compiler alone.

use super::project::{Files, Project, contains, folder, is_executable, is_test};
use crate::hosts::limits;
use crate::manifest::Allowance;
use anyhow::{Context, Result, bail};
use faultmark_confine::{Cell, Ending, Policy};
use faultmark_kit::shorten;
use regex::Regex;
use std::path::{Path, PathBuf};
use std::process::Command;

const MOST_MAKEFILES: usize = 3;
/// Empty folders do not survive an upload, and many makefiles count on one of these.
const OUTPUT_FOLDERS: [&str; 4] = ["obj", "objs", "bin", "build"];
/// How much of the tools' output is kept, in characters.
const MESSAGE_KEPT: usize = 4000;
const INSTALL: &str = "C++ programs need make and g++ in /usr/bin or /usr/local/bin; install them";

/// An executable, or what the tools said.
type Attempt = Result<Vec<u8>, String>;

pub struct Built {
    pub executable: Attempt,
    /// What make said, if the code compiled only without it.
    pub makefile_complaint: Option<String>,
}

pub struct Builder<'a> {
    cell: &'a Cell<'a>,
    policy: Policy,
}

impl<'a> Builder<'a> {
    pub fn new(cell: &'a Cell<'a>, allowance: &Allowance) -> Builder<'a> {
        let mut limits = limits(allowance, allowance.build);
        // The compiler needs more room than the program that it builds.
        (limits.memory, limits.disk) = (limits.memory.max(2 << 30), limits.disk.max(256 << 20));
        let policy = Policy {
            read: Vec::new(),
            system_tools: true,
            may_fork: true,
            drops_user_itself: false,
            limits,
        };
        Builder { cell, policy }
    }

    pub fn build(&self, project: &Project) -> Result<Built> {
        let mut complaint = None;
        for (makefile, text) in project.makefiles().into_iter().take(MOST_MAKEFILES) {
            match self.make(project, makefile, text)? {
                Ok(bytes) => return Ok(Built { executable: Ok(bytes), makefile_complaint: None }),
                Err(said) => complaint = complaint.or(Some(said)),
            }
        }
        let mut compiler = Command::new("g++");
        compiler.args(project.compiler_arguments()).args(["-pthread", "-o", "a.out"]);
        let executable = self.attempt(compiler, &project.with_plain_includes(), &[], None)?;
        if executable.is_err() {
            self.check_tools()?;
        }
        Ok(Built { makefile_complaint: complaint.filter(|_| executable.is_ok()), executable })
    }

    fn make(&self, project: &Project, makefile: &Path, text: &[u8]) -> Result<Attempt> {
        // The first target of Eclipse's makefile is an object from a file that it includes.
        let has_all = String::from_utf8_lossy(text).lines().any(|line| {
            line.split_once(':').is_some_and(|(targets, _)| targets.trim_end() == "all")
        });
        // An executable lists the sources that went into it, which tells the program from its tests.
        let mains = project.mains();
        let main = mains.first().filter(|_| mains.len() > 1).and_then(|main| main.file_name());
        let main = main.map(|name| format!("{}\0", name.display()));
        let attempt = |folders: &[PathBuf]| {
            let mut make = Command::new("make");
            // -B trusts nothing that was built before, and -k gets past a test that is broken.
            make.args(["-B", "-k", "-s", "-f"]).arg(makefile.file_name().unwrap_or_default());
            make.args(has_all.then_some("all"))
                .current_dir(self.cell.home().join(folder(makefile)));
            self.attempt(make, &project.files, folders, main.as_deref())
        };
        match attempt(&[])? {
            Err(said) if said.contains("No such file or directory") => {
                let mut folders = Vec::from(OUTPUT_FOLDERS.map(|name| folder(makefile).join(name)));
                folders.retain(|folder| project.files.iter().all(|(path, _)| path != folder));
                attempt(&[&folders[..], &project.lost_folders].concat())
            }
            made => Ok(made),
        }
    }

    /// Runs a tool on a fresh copy, and picks the program among what it leaves. The tool's status
    /// is no guide, as many makefiles go on to run the program, or a test, and fail there.
    fn attempt(
        &self,
        mut tool: Command,
        files: &Files,
        folders: &[PathBuf],
        must_hold: Option<&str>,
    ) -> Result<Attempt> {
        self.cell.reset_home(files, folders)?;
        tool.env("HOME", self.cell.home());
        let finished = self.cell.run(tool, &self.policy, &[]).context(INSTALL)?;
        let made = self.cell.changed_files(files)?.into_iter();
        let made = made.filter_map(|(path, bytes)| Some((path, bytes?)));
        let programs = made.filter(|(path, bytes)| {
            is_executable(path, bytes) && must_hold.is_none_or(|text| contains(bytes, text))
        });
        let likeliest = programs.min_by_key(|(path, _)| is_test(path));
        let said = self.without_temporary_names(&finished.output.text());
        Ok(match (likeliest, finished.ending) {
            (_, ending @ Ending::Exceeded(_)) => Err(format!("{said}The build {ending}.")),
            (Some((_, bytes)), _) => Ok(bytes),
            (None, Ending::Exited(0)) => Err(format!("{said}The build left no program.")),
            (None, _) => Err(said),
        })
    }

    /// They differ from one grading to the next.
    fn without_temporary_names(&self, said: &str) -> String {
        let home = regex::escape(&self.cell.home().to_string_lossy());
        let names =
            Regex::new(&format!(r"{home}/?(cc\w{{6}}\.\w+:? ?)?")).expect("a valid pattern");
        shorten(names.replace_all(said, ""), MESSAGE_KEPT)
    }

    /// Makes sure that a failed build is the project's doing.
    fn check_tools(&self) -> Result<()> {
        let files = vec![("sound.cpp".into(), b"#include <cstdlib>\nint main() {}\n".into())];
        let mut make = Command::new("make");
        make.arg("sound");
        if let Err(said) = self.attempt(make, &files, &[], None)? {
            bail!("an empty C++ program does not build. {INSTALL}. {said}");
        }
        Ok(())
    }
}
