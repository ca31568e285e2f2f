//! Restrictions, prepared before a fork and applied after it without allocating.

use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::sync::OnceLock;

use rustix::process::{self, DumpableBehavior, Gid, Resource, Uid};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use super::bpf::Filter;
use super::filters::{self, Freedoms};
use super::{chmod, files, probe, succeeded, user};
use crate::child::lower;
use crate::policy::Role;
use crate::{Cell, Policy, Protection};

const LANDLOCK_GOVERNS_TRUNCATE: i32 = 3;
const LANDLOCK_GOVERNS_SIGNALS: i32 = 6;

enum Privileges {
    Keep,
    DropCapabilities,
    BecomeUser { id: u32, program_is_trusted: bool },
}

pub(crate) struct Restrictions {
    privileges: Privileges,
    /// Binds only a user that has nothing else running.
    process_limit: Option<u64>,
    ruleset: Option<OwnedFd>,
    filter: Option<Filter>,
}

impl Restrictions {
    /// `program` is the file to execute, unless that is in the home.
    pub fn prepare(
        cell: &Cell<'_>,
        policy: &Policy,
        role: Role,
        program: Option<&Path>,
    ) -> io::Result<Self> {
        let host = role == Role::Host;
        let mut freedoms = Freedoms {
            host,
            fork: policy.may_fork,
            signal: host && policy.may_fork,
            truncate: true,
        };
        let mut prepared =
            Self { privileges: Privileges::Keep, process_limit: None, ruleset: None, filter: None };
        match cell.sandbox.protection() {
            Protection::LimitsOnly => return Ok(prepared),
            Protection::Landlock => {
                let version = probe::landlock_version();
                freedoms.signal |= version >= LANDLOCK_GOVERNS_SIGNALS;
                freedoms.truncate = version >= LANDLOCK_GOVERNS_TRUNCATE;
                prepared.ruleset = Some(files::ruleset(cell, policy, program, version)?);
                prepared.privileges = Privileges::DropCapabilities;
            }
            Protection::UserId => {
                // With room for the cell's hosts and their children, which share the user.
                prepared.process_limit = Some(u64::from(policy.limits.processes) * 4 + 64);
                if let Some(id) = cell.user_id().filter(|_| !(host && policy.drops_user_itself)) {
                    prepared.privileges =
                        Privileges::BecomeUser { id, program_is_trusted: program.is_some() };
                }
            }
        }
        prepared.filter = Some(filters::allow_list(&freedoms)?);
        Ok(prepared)
    }

    pub fn drop_privileges(&self) -> io::Result<()> {
        if let Some(limit) = self.process_limit {
            lower(Resource::Nproc, limit)?;
        }
        // This also keeps root from regaining its capabilities at exec.
        thread::set_no_new_privs(true)?;
        let kept = match self.privileges {
            Privileges::Keep => return Ok(()),
            // Root may be using an interpreter in someone's private home. Landlock still decides what opens.
            Privileges::DropCapabilities => {
                thread::capabilities(None)?.effective & CapabilitySet::DAC_READ_SEARCH
            }
            Privileges::BecomeUser { id, program_is_trusted } => {
                let (user, group) = (Uid::from_raw(id), Gid::from_raw(id));
                thread::set_keep_capabilities(true)?;
                thread::set_thread_groups(&[])?;
                thread::set_thread_res_gid(group, group, group)?;
                thread::set_thread_res_uid(user, user, user)?;
                // Lets the exec find a program in a private home. The exec itself takes it away.
                if program_is_trusted {
                    CapabilitySet::DAC_OVERRIDE
                } else {
                    CapabilitySet::empty()
                }
            }
        };
        let sets = CapabilitySets {
            effective: kept,
            permitted: kept,
            inheritable: CapabilitySet::empty(),
        };
        Ok(thread::set_capabilities(None, sets)?)
    }

    /// Given `grader`, sends it what [`super::ChmodRequests::receive`] takes.
    pub fn enforce(&mut self, grader: Option<&UnixDatagram>) -> io::Result<()> {
        if let Some(ruleset) = &self.ruleset {
            // SAFETY: takes plain integers, one of them a descriptor that is open.
            succeeded(unsafe {
                libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
            })?;
        }
        let Some(filter) = &mut self.filter else { return Ok(()) };
        match grader.and_then(|grader| Some((filter.install_with_listener()?, grader))) {
            Some((listener, grader)) => chmod::hand_over(listener.as_fd(), grader),
            None => filter.install(),
        }
    }
}

fn seal() -> Option<&'static Filter> {
    static SEAL: OnceLock<Option<Filter>> = OnceLock::new();
    SEAL.get_or_init(|| {
        probe::has_seccomp().then(|| filters::seal().expect("the seal's rules are valid"))
    })
    .as_ref()
}

/// The seal as an array of `sock_filter`, for a host's child to load after it has set its parent-death signal.
///
/// The child should first replace each [`crate::OWN_PID`] in it with its own id. If it does not, it cannot signal
/// itself, and an abort ends it by SIGSYS, which [`crate::Ending::from_wait_status`] reads as an abort.
pub fn seal_filter() -> Option<Vec<u8>> {
    seal().map(Filter::to_bytes)
}

pub(crate) struct Seal(Option<Filter>);

impl Seal {
    pub fn prepare() -> io::Result<Self> {
        if user::IDS.contains(&process::getuid().as_raw()) {
            // Without Landlock, nothing else keeps the cell's other processes out of this one's files in /proc.
            process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        }
        Ok(Self(seal().cloned()))
    }

    pub fn apply(self) -> io::Result<()> {
        let Some(mut filter) = self.0 else { return Ok(()) };
        thread::set_no_new_privs(true)?;
        filter.install()
    }
}
