//! System calls, grouped by what they can do.

/// The numbers of these calls. Those after the semicolon exist only on x86-64.
macro_rules! calls {
    ($($everywhere:ident)* $(; $($legacy:ident)*)?) => {
        &[$(libc::$everywhere,)* $($(#[cfg(target_arch = "x86_64")] libc::$legacy,)*)?]
    };
}

/// Calls that reach only the process itself, its children, its descriptors, or paths that Landlock or modes govern.
/// Not statx, whose birth times would show whether an earlier run changed a file. Libraries do without it.
pub(super) const HARMLESS: &[i64] = calls! {
    SYS_read SYS_write SYS_readv SYS_writev SYS_pread64 SYS_pwrite64 SYS_preadv SYS_pwritev SYS_lseek SYS_close
    SYS_close_range SYS_dup SYS_dup3 SYS_pipe2 SYS_sendfile SYS_flock SYS_fsync SYS_fdatasync SYS_ftruncate
    SYS_openat SYS_fstat SYS_newfstatat SYS_statfs SYS_fstatfs SYS_faccessat SYS_faccessat2 SYS_readlinkat
    SYS_getdents64 SYS_getcwd SYS_chdir SYS_fchdir SYS_umask SYS_mkdirat SYS_mknodat SYS_unlinkat SYS_renameat2
    SYS_linkat SYS_symlinkat SYS_brk SYS_mmap SYS_munmap SYS_mremap SYS_mprotect SYS_madvise SYS_msync SYS_futex
    SYS_set_robust_list SYS_set_tid_address SYS_rseq SYS_membarrier SYS_sched_yield SYS_sched_getaffinity
    SYS_sched_getparam SYS_sched_getscheduler SYS_sched_get_priority_min SYS_sched_get_priority_max SYS_getcpu
    SYS_rt_sigaction SYS_rt_sigprocmask SYS_rt_sigreturn SYS_rt_sigpending SYS_rt_sigsuspend SYS_rt_sigtimedwait
    SYS_sigaltstack SYS_restart_syscall SYS_clock_gettime SYS_clock_getres SYS_clock_nanosleep SYS_nanosleep
    SYS_gettimeofday SYS_getitimer SYS_setitimer SYS_timer_create SYS_timer_settime SYS_timer_gettime
    SYS_timer_delete SYS_times SYS_getrusage SYS_ppoll SYS_pselect6 SYS_epoll_create1 SYS_epoll_ctl SYS_epoll_pwait
    SYS_eventfd2 SYS_recvfrom SYS_recvmsg SYS_sendmsg SYS_shutdown SYS_getsockname SYS_getpeername SYS_getsockopt
    SYS_setsockopt SYS_getpid SYS_getppid SYS_gettid SYS_getpgid SYS_getsid SYS_getuid SYS_geteuid SYS_getgid
    SYS_getegid SYS_getresuid SYS_getresgid SYS_getgroups SYS_getpriority SYS_uname SYS_sysinfo SYS_getrandom
    SYS_execve SYS_wait4 SYS_waitid SYS_exit SYS_exit_group SYS_seccomp;
    SYS_open SYS_creat SYS_stat SYS_lstat SYS_access SYS_readlink SYS_getdents SYS_mkdir SYS_rmdir SYS_mknod
    SYS_unlink SYS_rename SYS_link SYS_symlink SYS_dup2 SYS_pipe SYS_poll SYS_select SYS_epoll_create SYS_epoll_wait
    SYS_alarm SYS_pause SYS_time SYS_getpgrp SYS_getrlimit SYS_setrlimit SYS_arch_prctl
};

/// The libc crate does not name it for every C library on ARM.
pub(super) const RENAMEAT: i64 = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

pub(super) const FORKS: &[i64] = calls!(SYS_clone; SYS_fork SYS_vfork);
pub(super) const EXECS: &[i64] = calls!(SYS_execve SYS_execveat);
pub(super) const SIGNALS: &[i64] = calls!(SYS_kill SYS_tgkill SYS_tkill);

/// Without capabilities these can only choose among the ids that the process already has, as make does.
pub(super) const IDENTITY: &[i64] = calls!(SYS_setuid SYS_setgid SYS_setreuid SYS_setregid SYS_setresuid SYS_setresgid SYS_setgroups);

/// Changes of mode, which Landlock does not govern.
pub(super) const CHMODS: &[i64] = calls!(SYS_fchmod SYS_fchmodat; SYS_chmod);

/// Changes of owner and time, which it does not govern either.
pub(super) const METADATA: &[i64] = calls! {
    SYS_fchown SYS_fchownat SYS_utimensat; SYS_chown SYS_lchown SYS_utime SYS_utimes SYS_futimesat
};

/// Programs do without these when told that the file system lacks them.
pub(super) const OPTIONAL: &[i64] = calls! {
    SYS_fallocate SYS_getxattr SYS_lgetxattr SYS_fgetxattr SYS_listxattr SYS_llistxattr SYS_flistxattr SYS_setxattr
    SYS_lsetxattr SYS_fsetxattr SYS_removexattr SYS_lremovexattr SYS_fremovexattr
};

/// Calls for which "not permitted" is a truer answer than "not implemented".
pub(super) const FORBIDDEN: &[i64] = calls! {
    SYS_socket SYS_socketpair SYS_connect SYS_bind SYS_sendto SYS_setsid SYS_setpgid SYS_ptrace SYS_prlimit64
    SYS_setpriority SYS_sched_setaffinity SYS_truncate SYS_fcntl SYS_prctl
};

/// Each call that opens a file, and the position of its flags.
pub(super) const OPENS: &[(i64, u8)] = &[
    (libc::SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
];
