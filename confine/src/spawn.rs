//! Starts a confined process.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;
use std::time::Duration;

use rustix::fs::Mode;
use rustix::process::{WaitId, WaitIdOptions};

use crate::child::{self, Shed};
use crate::janitor::Janitor;
use crate::platform::{self, ChmodRequests, Restrictions};
use crate::policy::Role;
use crate::{Cell, Policy, cell, process};

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// A process in a session of its own. Dropping it kills all that it started, and waits.
pub struct Confined {
    id: u32,
    pub(crate) chmods: Option<ChmodRequests>,
    /// Taken when the process is reaped, after which its id may be another's.
    janitor: Option<Arc<Janitor>>,
}

impl Confined {
    pub(crate) fn id(&self) -> u32 {
        self.id
    }

    pub(crate) fn has_ended(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        process::pid_of(self.id).is_none_or(|pid| {
            !matches!(rustix::process::waitid(WaitId::Pid(pid), options), Ok(None))
        })
    }

    pub(crate) fn kill_and_reap(&mut self) -> io::Result<(i32, libc::rusage)> {
        let janitor = self.janitor.take().ok_or(io::ErrorKind::NotFound)?;
        process::kill_group(self.id);
        janitor.forget(self.id);
        let reaped = process::reap_with_usage(self.id);
        process::reap_orphans(self.id);
        process::await_group(self.id);
        reaped
    }
}

impl Drop for Confined {
    fn drop(&mut self) {
        let _ = self.kill_and_reap();
    }
}

impl Cell<'_> {
    /// Starts a host: a trusted program that runs untrusted code only in children that it has sealed.
    ///
    /// It starts in the home unless `command` names a folder, has only the environment that `command` sets, and has
    /// no CPU limit. It dies with the calling thread. Set all three standard streams: any left unset is the grader's.
    pub fn spawn(&self, command: Command, policy: &Policy) -> io::Result<Confined> {
        self.start(command, policy, Role::Host)
    }

    pub(crate) fn start(
        &self,
        mut command: Command,
        policy: &Policy,
        role: Role,
    ) -> io::Result<Confined> {
        self.set_surroundings(&mut command, policy);
        self.share_files(policy)?;
        // A program in the home needs no grant, and may be a link planted to get one.
        let program = find_program(&command).filter(|program| !program.starts_with(self.home()));
        let mut restrictions = Restrictions::prepare(self, policy, role, program.as_deref())?;
        let is_build = policy.system_tools && role == Role::Program;
        let (to_grader, from_child) = is_build.then(UnixDatagram::pair).transpose()?.unzip();
        let (limits, grader) = (policy.limits.clone(), rustix::process::getpid());
        let confine = move || {
            rustix::process::setsid()?;
            rustix::process::umask(Mode::WGRP | Mode::WOTH);
            child::reset_signals();
            child::shed_descriptors(Shed::AtExec);
            child::set_limits(&limits, role)?;
            restrictions.drop_privileges()?;
            // After the change of user, which would clear it.
            platform::die_with(grader)?;
            restrictions.enforce(to_grader.as_ref())
        };
        // SAFETY: `confine` only makes system calls on data prepared above; it neither allocates nor takes a lock.
        let child = spawn_patiently(unsafe { command.pre_exec(confine) }).map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("cannot start {}: {error}", command.get_program().display()),
            )
        })?;
        let confined = Confined {
            id: child.id(),
            chmods: from_child.as_ref().and_then(ChmodRequests::receive),
            janitor: Some(self.sandbox.janitor.clone()),
        };
        self.sandbox.janitor.adopt(confined.id)?;
        Ok(confined)
    }

    fn set_surroundings(&self, command: &mut Command, policy: &Policy) {
        let explicit: Vec<(OsString, OsString)> = command
            .get_envs()
            .filter_map(|(name, value)| Some((name.into(), value?.into())))
            .collect();
        // Each further arena would reserve 64 MiB of the address space.
        command.env_clear().env("MALLOC_ARENA_MAX", "1");
        if policy.system_tools {
            command.env("PATH", SYSTEM_PATH).env("TMPDIR", self.home());
        }
        command.envs(explicit);
        if command.get_current_dir().is_none() {
            command.current_dir(self.home());
        }
    }

    fn share_files(&self, policy: &Policy) -> io::Result<()> {
        let is_ours = |path: &&PathBuf| path.starts_with(self.sandbox.scratch()) && path.exists();
        policy.read.iter().filter(is_ours).try_for_each(|path| cell::share_read_only(path))
    }
}

/// A program that was just written is busy for as long as another thread's fork holds a copy of its descriptor.
fn spawn_patiently(command: &mut Command) -> io::Result<Child> {
    for _ in 0..1000 {
        match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                std::thread::sleep(Duration::from_millis(5));
            }
            spawned => return spawned,
        }
    }
    command.spawn()
}

/// The file that `command` will execute, before links are resolved.
fn find_program(command: &Command) -> Option<PathBuf> {
    let program = Path::new(command.get_program());
    if program.components().count() > 1 {
        return Some(command.get_current_dir()?.join(program));
    }
    let path = command.get_envs().find(|(name, _)| *name == "PATH").and_then(|(_, value)| value);
    let folders = std::env::split_paths(path.unwrap_or(OsStr::new("/bin:/usr/bin")));
    folders.map(|folder| folder.join(program)).find(|candidate| candidate.is_file())
}
