//! All that needs Linux. `portable.rs` has the same items for other systems.

mod bpf;
mod chmod;
mod core;
mod files;
mod filters;
mod probe;
mod restrictions;
mod syscalls;
mod usage;
mod user;

use std::io;

use rustix::process::{self, Pid, Resource, Signal};

use crate::child::{Shed, lower};

pub(crate) use chmod::ChmodRequests;
pub use core::Core;
pub use probe::best_protection;
pub use restrictions::seal_filter;
pub(crate) use restrictions::{Restrictions, Seal};
pub(crate) use usage::{group_usage, peak_memory, process_usage};
pub(crate) use user::User;

/// Has the kernel kill this process when the thread that forked it ends.
pub(crate) fn die_with(parent: Pid) -> io::Result<()> {
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    if process::getppid() == Some(parent) { Ok(()) } else { Err(io::ErrorKind::BrokenPipe.into()) }
}

/// Makes orphans this process's children, to be measured and reaped. A container's first process may never do it.
pub(crate) fn adopt_orphans() {
    let _ = process::set_child_subreaper(Some(process::getpid()));
}

/// Returns false on a kernel before 5.11.
pub(crate) fn shed_descriptors_at_once(when: Shed) -> bool {
    let flags = if when == Shed::AtExec { libc::CLOSE_RANGE_CLOEXEC } else { 0 };
    // SAFETY: this is a fresh child, which uses none of its parent's descriptors once they are closed.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, flags) == 0 }
}

pub(crate) fn limit_memory(data: u64) -> io::Result<()> {
    lower(Resource::Stack, 8 << 20)?;
    lower(Resource::Data, data)?;
    // The data limit leaves out shared mappings. The margin is for libraries and reserved, untouched space.
    lower(Resource::As, data.saturating_add(1 << 30))
}

fn succeeded(result: libc::c_long) -> io::Result<libc::c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
