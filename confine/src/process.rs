//! Ends and reaps processes and their groups.

use std::io;
use std::time::Duration;

use rustix::process::{self, Pid, Signal, WaitOptions};

use crate::platform;

/// Ids 0 and 1 would mean this whole group and every process.
pub(crate) fn pid_of(id: u32) -> Option<Pid> {
    i32::try_from(id).ok().filter(|id| *id > 1).and_then(Pid::from_raw)
}

/// Kills one process. Finding it already gone is normal.
pub fn kill(pid: u32) {
    if let Some(pid) = pid_of(pid) {
        let _ = process::kill_process(pid, Signal::KILL);
    }
}

/// Waits for a child to end, and returns its raw wait status.
pub fn reap(pid: u32) -> io::Result<i32> {
    reap_with_usage(pid).map(|(status, _)| status)
}

pub(crate) fn reap_with_usage(pid: u32) -> io::Result<(i32, libc::rusage)> {
    let pid = pid_of(pid).ok_or(io::ErrorKind::InvalidInput)?.as_raw_nonzero().get();
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, for which zero is valid.
    let mut usage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals of the right types.
    while unsafe { libc::wait4(pid, &mut status, 0, &mut usage) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok((status, usage))
}

pub(crate) fn kill_group(group: u32) {
    if let Some(group) = pid_of(group) {
        let _ = process::kill_process_group(group, Signal::KILL);
    }
}

/// Reaps the members of a killed group that have become this process's children.
pub(crate) fn reap_orphans(group: u32) {
    let Some(group) = pid_of(group) else { return };
    while rustix::io::retry_on_intr(|| process::waitpgid(group, WaitOptions::empty())).is_ok() {}
}

/// Waits, a few seconds at most, until no member of a killed group can still touch a file.
pub(crate) fn await_group(group: u32) {
    let exists =
        || pid_of(group).is_some_and(|group| process::test_kill_process_group(group).is_ok());
    for _ in 0..5000 {
        if !exists() || platform::group_usage(group, u32::MAX).live_threads == 0 {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
