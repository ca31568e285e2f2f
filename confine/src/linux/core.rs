//! Keeps a thread and the processes that it starts on one core.
//!
//! The processes of a run take turns, and waking another core costs more than most turns do.

use std::sync::OnceLock;

use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// The core that the calling thread is held to, if any, and all that it could use before.
#[derive(Default)]
pub struct Core(Option<(CpuSet, CpuSet)>);

impl Core {
    /// Holds worker `place` if there is a worker for each core, or if the work is brief. Otherwise
    /// two graders might share one core for long while others went unused.
    pub fn hold(place: usize, workers: usize, is_brief: bool) -> Core {
        // SAFETY: the parameter is plain integers, and zero is the only priority of this policy.
        // Under it, a process that is woken waits for its waker to block, which saves a switch.
        unsafe { libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed()) };
        // The kernel has just chosen it, so it is likely to be free.
        static FIRST: OnceLock<usize> = OnceLock::new();
        let first = *FIRST.get_or_init(sched_getcpu);
        let held = sched_getaffinity(None)
            .ok()
            .filter(|all| is_brief || all.count() as usize <= workers)
            .and_then(|all| {
                let cores = (first..CpuSet::MAX_CPU).chain(0..first.min(CpuSet::MAX_CPU));
                let mut own = CpuSet::new();
                own.set(cores.filter(|&core| all.is_set(core)).cycle().nth(place)?);
                sched_setaffinity(None, &own).ok().map(|()| (own, all))
            });
        Core(held)
    }

    /// For work that can use every core, such as a build.
    pub fn let_go_while<T>(&self, work: impl FnOnce() -> T) -> T {
        let Some((own, all)) = &self.0 else { return work() };
        // If the machine refuses, the work is only slower.
        let _ = sched_setaffinity(None, all);
        let done = work();
        let _ = sched_setaffinity(None, own);
        done
    }
}
