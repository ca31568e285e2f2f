//! How a process ended, in words that continue "it ...".

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Exceeded(Limit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Cpu,
    Waiting,
    Memory,
    Processes,
    Disk,
    Output,
}

impl Ending {
    pub fn from_wait_status(status: i32) -> Self {
        if libc::WIFEXITED(status) {
            return Self::Exited(libc::WEXITSTATUS(status));
        }
        match libc::WTERMSIG(status) {
            libc::SIGXCPU => Self::Exceeded(Limit::Cpu),
            libc::SIGXFSZ => Self::Exceeded(Limit::Disk),
            // A filter that cannot tell whom a SIGABRT is for ends the sender, which the kernel reports as SIGSYS.
            libc::SIGSYS => Self::Signalled(libc::SIGABRT),
            signal => Self::Signalled(signal),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match *self {
            Self::Exited(status) => return write!(formatter, "exited with status {status}"),
            Self::Signalled(libc::SIGSEGV) => "crashed with a segmentation fault",
            Self::Signalled(libc::SIGABRT) => "aborted",
            Self::Signalled(libc::SIGFPE) => {
                "crashed with an arithmetic error, such as a division by zero"
            }
            Self::Signalled(libc::SIGBUS) => "crashed with a bus error",
            Self::Signalled(libc::SIGILL | libc::SIGTRAP) => "crashed on an illegal instruction",
            Self::Signalled(libc::SIGPIPE) => "wrote to a closed pipe",
            Self::Signalled(libc::SIGKILL) => "was killed",
            Self::Signalled(signal) => return write!(formatter, "was ended by signal {signal}"),
            Self::Exceeded(Limit::Cpu) => "ran past its CPU time limit",
            Self::Exceeded(Limit::Waiting) => "slept or waited past its time limit",
            Self::Exceeded(Limit::Memory) => "used more memory than its limit",
            Self::Exceeded(Limit::Processes) => "started too many processes or threads",
            Self::Exceeded(Limit::Disk) => "wrote more to disk than its limit",
            Self::Exceeded(Limit::Output) => "printed more than its output limit",
        })
    }
}
