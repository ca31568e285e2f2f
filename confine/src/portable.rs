//! The counterpart of `linux/` on any other Unix: resource limits and wall time, and no confinement.

use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixDatagram;
use std::path::{Path, PathBuf};

use rustix::process::{Pid, Resource};

use crate::child::{Shed, lower};
use crate::policy::Role;
use crate::watch::Usage;
use crate::{Cell, Policy, Protection, Unavailable};

fn unavailable() -> Unavailable {
    Unavailable(format!("confinement needs Linux, and this is {}", std::env::consts::OS))
}

pub fn best_protection() -> Result<Protection, Unavailable> {
    Err(unavailable())
}

pub fn seal_filter() -> Option<Vec<u8>> {
    None
}

#[derive(Default)]
pub struct Core;

impl Core {
    pub fn hold(_place: usize, _workers: usize, _is_brief: bool) -> Core {
        Core
    }

    pub fn let_go_while<T>(&self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

pub(crate) enum User {}

impl User {
    pub fn claim() -> io::Result<Self> {
        Err(io::Error::other(unavailable()))
    }

    pub fn id(&self) -> u32 {
        match *self {}
    }

    pub fn leftovers(&self) -> io::Result<Vec<PathBuf>> {
        match *self {}
    }

    pub fn sweep_shared_folders(&self) -> io::Result<()> {
        match *self {}
    }
}

pub(crate) struct Restrictions;

impl Restrictions {
    pub fn prepare(cell: &Cell<'_>, _: &Policy, _: Role, _: Option<&Path>) -> io::Result<Self> {
        match cell.sandbox.protection() {
            Protection::LimitsOnly => Ok(Self),
            Protection::Landlock | Protection::UserId => Err(io::Error::other(unavailable())),
        }
    }

    pub fn drop_privileges(&self) -> io::Result<()> {
        Ok(())
    }

    pub fn enforce(&mut self, _grader: Option<&UnixDatagram>) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) enum ChmodRequests {}

impl ChmodRequests {
    pub fn receive(_: &UnixDatagram) -> Option<Self> {
        None
    }

    pub fn descriptor(&self) -> BorrowedFd<'_> {
        match *self {}
    }

    pub fn serve(&self, _instead: impl FnOnce()) {
        match *self {}
    }
}

pub(crate) struct Seal;

impl Seal {
    pub fn prepare() -> io::Result<Self> {
        Ok(Self)
    }

    pub fn apply(self) -> io::Result<()> {
        Ok(())
    }
}

/// The janitor alone ends orphans here.
pub(crate) fn die_with(_parent: Pid) -> io::Result<()> {
    Ok(())
}

pub(crate) fn adopt_orphans() {}

pub(crate) fn shed_descriptors_at_once(_: Shed) -> bool {
    false
}

pub(crate) fn limit_memory(data: u64) -> io::Result<()> {
    // macOS refuses a limit below what the process has already mapped, which is gigabytes.
    let _ = lower(Resource::Data, data);
    Ok(())
}

pub(crate) fn peak_memory(_: &libc::rusage) -> u64 {
    0
}

pub(crate) fn process_usage(_pid: u32) -> Usage {
    Usage::default()
}

pub(crate) fn group_usage(_group: u32, _most: u32) -> Usage {
    Usage::default()
}
