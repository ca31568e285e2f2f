//! Where one worker's runs take place: a cell, and the course's host in it.

use super::Zygote;
use super::process::Process;
use crate::assignment::Assignment;
use crate::hosts::Ready;
use crate::manifest::{Allowance, Catalogue};
use anyhow::Result;
use faultmark_confine::{Cell, Protection, Sandbox};
use faultmark_kit::course::Course;
use faultmark_kit::protocol::Job;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

pub struct Site<'a> {
    /// Processes that have kept nothing of their runs so far.
    idle: RefCell<Vec<Process>>,
    zygotes: RefCell<Vec<Rc<Zygote>>>,
    pub assignment: &'a Assignment,
    course: &'a Arc<Ready>,
    pub(super) brief_tasks: Course,
    pub cell: Cell<'a>,
    pub protection: Protection,
    pub working_folder: PathBuf,
    fixtures: Vec<(PathBuf, Vec<u8>)>,
    folders: Vec<PathBuf>,
}

impl<'a> Site<'a> {
    pub fn new(
        assignment: &'a Assignment,
        sandbox: &'a Sandbox,
        course: &'a Arc<Ready>,
    ) -> Result<Site<'a>> {
        let (cell, home) = (sandbox.cell()?, &assignment.manifest.home);
        let folders: Vec<PathBuf> =
            home.working_folder.iter().map(|folder| (&folder.0).into()).collect();
        let fixtures = home.files.iter().map(|(path, source)| {
            ((&path.0).into(), assignment.files[&source.get_ref().0].to_vec())
        });
        Ok(Site {
            idle: RefCell::default(),
            zygotes: RefCell::default(),
            assignment,
            course,
            brief_tasks: crate::bundled::brief_tasks(assignment.manifest.catalogue),
            working_folder: folders
                .first()
                .map_or(cell.home().into(), |folder| cell.home().join(folder)),
            cell,
            protection: sandbox.protection(),
            fixtures: fixtures.collect(),
            folders,
        })
    }

    pub fn reset_home(&self) -> Result<()> {
        Ok(self.cell.reset_home(&self.fixtures, &self.folders)?)
    }

    /// What the run has added to the home, altered (`Some`) or removed (`None`).
    pub fn changed_files(&self) -> Result<BTreeMap<PathBuf, Option<Vec<u8>>>> {
        Ok(self.cell.changed_files(&self.fixtures)?)
    }

    /// The warm host of this code, which is started on first use.
    pub fn zygote(&self, ready: &Arc<Ready>) -> Result<Rc<Zygote>> {
        let mut zygotes = self.zygotes.borrow_mut();
        if let Some(zygote) = zygotes.iter().find(|zygote| Arc::ptr_eq(&zygote.ready, ready)) {
            return Ok(zygote.clone());
        }
        let zygote = Rc::new(Zygote::start(self, ready.clone())?);
        zygotes.push(zygote.clone());
        Ok(zygote)
    }

    pub fn course(&self) -> Result<Rc<Zygote>> {
        self.zygote(self.course)
    }

    /// Gives a job to a new process, or to an idle one if the job can leave nothing behind.
    pub(super) fn start(&self, zygote: &Rc<Zygote>, job: Job) -> Result<Process> {
        let reusable = match job {
            Job::Vet { .. } => true,
            Job::Test { traceless, .. } | Job::Serve { traceless, .. } => traceless,
            // The bundled courses keep no state.
            Job::Variant(_) | Job::Check { .. } => {
                matches!(self.assignment.manifest.catalogue, Catalogue::Hw5 | Catalogue::Craps)
            }
            _ => false,
        };
        let mut idle = self.idle.borrow_mut();
        let mut process = match idle.iter().rposition(|idle| reusable && idle.runs(&zygote.ready)) {
            Some(place) => idle.remove(place),
            None => Process::fork(zygote)?,
        };
        process.begin(job, reusable);

        Ok(process)
    }

    /// Takes back a process that has done its job to the end.
    pub(super) fn put_back(&self, mut process: Process) {
        if process.reusable
            && (process.runs(self.course) || process.unload(&self.cell, &self.widest_allowance()))
        {
            self.idle.borrow_mut().push(process);
        }
    }

    pub fn stop_students_hosts(&self) {
        self.idle.borrow_mut().retain(|process| process.runs(self.course));
        self.zygotes.borrow_mut().retain(|zygote| Arc::ptr_eq(&zygote.ready, self.course));
    }

    pub fn stop_all_hosts(&self) {
        self.idle.take();
        self.zygotes.take();
    }

    /// Hard limits are set once for a host, so they must suit every task.
    pub fn widest_allowance(&self) -> Allowance {
        let manifest = &self.assignment.manifest;
        let each = manifest.tasks.iter().map(|task| manifest.allowance(Some(task)));
        each.fold(manifest.allowance(None), |widest, next| Allowance {
            memory: widest.memory.max(next.memory),
            disk: widest.disk.max(next.disk),
            ..widest
        })
    }

    /// Takes the names of temporary folders out of a message, as they differ from run to run.
    pub fn scrub(&self, text: &mut String) {
        if text.contains('/') {
            *text = text.replace(&*self.cell.home().to_string_lossy(), "~");
            for zygote in self.zygotes.borrow().iter() {
                *text = text.replace(
                    &format!("{}/{}/", zygote.ready.folder().display(), crate::hosts::FILES),
                    "",
                );
            }
        }
    }
}
