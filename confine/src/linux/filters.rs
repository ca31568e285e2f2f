//! Which system calls a process may make. A refused call returns an error.

use std::io;

use seccompiler::SeccompAction::{self, Allow, KillProcess};

use super::bpf::Argument::{Is, Masked, Null};
use super::bpf::{Case, Filter, NOTIFY, any, one_of};
use super::syscalls;
use crate::OWN_PID;

/// What the allow-list leaves to the process, or to another mechanism.
pub(super) struct Freedoms {
    pub host: bool,
    pub fork: bool,
    pub signal: bool,
    pub truncate: bool,
}

/// The allow-list that every confined process is under.
pub(super) fn allow_list(freedoms: &Freedoms) -> io::Result<Filter> {
    let when = |free: bool, cases: Vec<Case>| if free { cases } else { Vec::new() };
    let granted = [
        any(syscalls::HARMLESS),
        any(syscalls::IDENTITY),
        any(&[syscalls::RENAMEAT]),
        harmless_uses(),
        if freedoms.fork { forks() } else { vec![new_thread()] },
        if freedoms.signal { any(syscalls::SIGNALS) } else { signals_to_self() },
        when(freedoms.truncate, any(&[libc::SYS_truncate])),
        when(freedoms.host, host_settings()),
    ];
    let stages = vec![
        (error(libc::EACCES), when(!freedoms.truncate, truncating_reads())),
        (Allow, granted.concat()),
        (KillProcess, vec![abort()]),
        (NOTIFY, any(syscalls::CHMODS)),
        (error(0), any(syscalls::METADATA)),
        (error(libc::EOPNOTSUPP), any(syscalls::OPTIONAL)),
        (error(libc::ENOTTY), any(&[libc::SYS_ioctl])),
        (
            error(libc::EPERM),
            any(&[syscalls::FORBIDDEN, syscalls::FORKS, syscalls::SIGNALS].concat()),
        ),
    ];
    // C libraries fall back from newer calls such as clone3, whose flags a filter cannot see, only on this error.
    Filter::new(stages, error(libc::ENOSYS))
}

/// What a host's child adds: it takes away all that only the host needs. Short, since it is loaded for every run.
pub(super) fn seal() -> io::Result<Filter> {
    let refused =
        [any(&[syscalls::FORKS, syscalls::EXECS, syscalls::SIGNALS].concat()), host_settings()];
    let stages = vec![
        (Allow, [vec![new_thread()], signals_to_self()].concat()),
        (KillProcess, vec![abort()]),
        (error(libc::EPERM), refused.concat()),
    ];
    Filter::new(stages, Allow)
}

fn error(number: i32) -> SeccompAction {
    SeccompAction::Errno(number.cast_unsigned())
}

fn harmless_uses() -> Vec<Case> {
    use libc::{
        F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_GETFL, F_GETLK, F_SETFD, F_SETFL, F_SETLK, F_SETLKW,
    };
    use libc::{
        FIOCLEX, FIONBIO, FIONCLEX, FIONREAD, PR_GET_NAME, PR_SET_NAME, PR_SET_NO_NEW_PRIVS,
        PR_SET_SECCOMP,
    };
    // Not F_SETOWN or its kin, which aim SIGIO at another process.
    let commands =
        [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW];
    let settings = [PR_GET_NAME, PR_SET_NAME, PR_SET_NO_NEW_PRIVS, PR_SET_SECCOMP];
    // Not datagram sockets, which can send to any address.
    let pair = |kind: i32| {
        (libc::SYS_socketpair, vec![Is(0, libc::AF_UNIX as u32), Masked(1, 0xf, kind as u32)])
    };
    [
        one_of(libc::SYS_fcntl, 1, &commands.map(i32::cast_unsigned)),
        one_of(
            libc::SYS_ioctl,
            1,
            &[FIOCLEX, FIONCLEX, FIONBIO, FIONREAD].map(|request| request as u32),
        ),
        one_of(libc::SYS_prctl, 0, &settings.map(i32::cast_unsigned)),
        one_of(libc::SYS_prlimit64, 0, &[0]),
        vec![
            pair(libc::SOCK_STREAM),
            pair(libc::SOCK_SEQPACKET),
            (libc::SYS_sendto, vec![Null(4)]),
        ],
    ]
    .concat()
}

fn host_settings() -> Vec<Case> {
    one_of(libc::SYS_prctl, 0, &[libc::PR_SET_PDEATHSIG as u32, libc::PR_SET_DUMPABLE as u32])
}

/// New namespaces would grant capabilities, and CLONE_PARENT would give the grader a child it does not know.
const ESCAPING_CLONES: u32 = (libc::CLONE_NEWNS
    | libc::CLONE_NEWCGROUP
    | libc::CLONE_NEWUTS
    | libc::CLONE_NEWIPC
    | libc::CLONE_NEWUSER
    | libc::CLONE_NEWPID
    | libc::CLONE_NEWNET
    | libc::CLONE_PARENT) as u32;

fn forks() -> Vec<Case> {
    let tests = |call| {
        if call == libc::SYS_clone { vec![Masked(0, ESCAPING_CLONES, 0)] } else { Vec::new() }
    };
    syscalls::FORKS.iter().map(|call| (*call, tests(*call))).collect()
}

fn new_thread() -> Case {
    let thread = (libc::CLONE_THREAD | libc::CLONE_FILES) as u32;
    (libc::SYS_clone, vec![Masked(0, ESCAPING_CLONES | thread, thread)])
}

fn signals_to_self() -> Vec<Case> {
    syscalls::SIGNALS.iter().flat_map(|call| one_of(*call, 0, &[OWN_PID])).collect()
}

/// An abort by a process whose id the filter does not know. Refusing it would turn it into a segmentation fault.
fn abort() -> Case {
    (libc::SYS_tgkill, vec![Is(2, libc::SIGABRT as u32)])
}

/// Opens that empty a file without asking to write to it.
fn truncating_reads() -> Vec<Case> {
    let [mode, truncate] = [0b11, libc::O_TRUNC as u32];
    let cases = |(call, flags)| {
        [0, mode].map(|access| (call, vec![Masked(flags, mode | truncate, access | truncate)]))
    };
    syscalls::OPENS.iter().copied().flat_map(cases).collect()
}
