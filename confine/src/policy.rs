//! What a confined process may do, and the means that hold it to that.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

/// Stands for the process's own id in [`crate::seal_filter`], as four bytes in native order. No real id is this large.
pub const OWN_PID: u32 = 0x7f4d_4b50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    /// Landlock, seccomp and limits.
    Landlock,
    /// An unprivileged user id per cell, seccomp and limits. Needs root.
    UserId,
    /// Limits alone: fit only for running one's own work.
    LimitsOnly,
}

/// Why this machine cannot confine a process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unavailable(pub(crate) String);

impl fmt::Display for Unavailable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Unavailable {}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    /// CPU time. Time asleep has a budget of the same size.
    pub cpu: Duration,
    /// Bytes of memory.
    pub memory: u64,
    /// Bytes in the cell's home.
    pub disk: u64,
    /// Processes and threads alive at once.
    pub processes: u32,
}

#[derive(Clone, Debug)]
pub struct Policy {
    /// What may be read and executed, beyond the system's libraries and the cell's home.
    pub read: Vec<PathBuf>,
    /// Also opens the system's programs and headers, and gives `PATH` and `TMPDIR` defaults, for builds.
    pub system_tools: bool,
    pub may_fork: bool,
    /// Under [`Protection::UserId`], starts a trusted host as root, to take [`crate::Cell::user_id`] by itself.
    pub drops_user_itself: bool,
    pub limits: Limits,
}

/// Whose code a spawned process runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Ours, until it forks a child and seals it.
    Host,
    /// Anyone's.
    Program,
}
