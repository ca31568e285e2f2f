//! What a process does to itself just after a fork. Nothing here allocates between a fork and an exec.

use std::io;
use std::os::fd::OwnedFd;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rustix::process::{self, Resource, Rlimit};

use crate::platform::{self, Seal};
use crate::policy::{Limits, Role};

/// The exit status of a forked child that could not seal itself, and so ran nothing.
const NOT_SEALED: i32 = 126;
const PANICKED: i32 = 101;

/// Forks a single-threaded host. The child gets `stdin` as descriptor 0, `output` as 1 and 2 and no other,
/// dies with the host, seals itself, calls `child` and exits.
pub fn fork_sealed(stdin: OwnedFd, output: OwnedFd, child: impl FnOnce()) -> io::Result<u32> {
    let seal = Seal::prepare()?;
    let host = process::getpid();
    // SAFETY: the host has one thread, so no lock is held in the copy, which never returns from here.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()),
        0 => {
            let sealed = keep_only(stdin, output)
                .and_then(|()| platform::die_with(host))
                .and_then(|()| seal.apply());
            let status = match sealed {
                Ok(()) => catch_unwind(AssertUnwindSafe(child)).map_or(PANICKED, |()| 0),
                Err(_) => NOT_SEALED,
            };
            // SAFETY: ends the process, without running the host's destructors a second time.
            unsafe { libc::_exit(status) }
        }
        pid => Ok(pid.unsigned_abs()),
    }
}

fn keep_only(stdin: OwnedFd, output: OwnedFd) -> io::Result<()> {
    rustix::stdio::dup2_stdin(&stdin)?;
    rustix::stdio::dup2_stdout(&output)?;
    rustix::stdio::dup2_stderr(&output)?;
    drop((stdin, output));
    shed_descriptors(Shed::Now);
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shed {
    Now,
    AtExec,
}

/// Gives up every descriptor above 2.
pub(crate) fn shed_descriptors(when: Shed) {
    if platform::shed_descriptors_at_once(when) {
        return;
    }
    let end = process::getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX).min(1 << 16) as i32;
    for descriptor in 3..end {
        // SAFETY: this is a fresh child, which uses none of its parent's descriptors once they are closed.
        unsafe {
            match when {
                Shed::Now => libc::close(descriptor),
                Shed::AtExec => libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC),
            }
        };
    }
}

/// Undoes what the grader inherited, as from `nohup`, so that it cannot change how a program behaves.
pub(crate) fn reset_signals() {
    // SAFETY: default actions install no handler, and the set is emptied before it is used.
    unsafe {
        for signal in 1..32 {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
    }
}

pub(crate) fn set_limits(limits: &Limits, role: Role) -> io::Result<()> {
    lower(Resource::Core, 0)?;
    lower(Resource::Nofile, 256)?;
    // One byte over, so that a process that ignores SIGXFSZ is still seen to be past its limit.
    lower(Resource::Fsize, limits.disk.saturating_add(1))?;
    let data = match role {
        Role::Host => limits.memory,
        // A program is measured instead, which names the cause. Even a doubling buffer gets past the limit first.
        Role::Program => {
            lower(Resource::Cpu, limits.cpu.as_secs().saturating_add(2))?;
            limits.memory.saturating_mul(3)
        }
    };
    platform::limit_memory(data)
}

/// Sets a limit for good, or keeps a lower one that is already in force.
pub(crate) fn lower(resource: Resource, limit: u64) -> io::Result<()> {
    let limit =
        Some(process::getrlimit(resource).maximum.map_or(limit, |ceiling| ceiling.min(limit)));
    Ok(process::setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}
