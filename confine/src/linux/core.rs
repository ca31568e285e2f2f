//! Keeps a thread and the processes that it starts on one core.
//!
//! The processes of a run take turns, and waking another core costs more than most turns do.

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

/// The core that the calling thread is held to, if any, and all that it could use before.
#[derive(Default)]
pub struct Core(Option<(CpuSet, CpuSet)>);

impl Core {
    /// Holds worker `place` only if there is a worker for each core, as otherwise some cores would go unused.
    pub fn hold(place: usize, workers: usize) -> Core {
        // SAFETY: the parameter is plain integers, and zero is the only priority of this policy.
        // Under it, a process that is woken waits for its waker to block, which saves a switch.
        unsafe { libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed()) };
        let held = sched_getaffinity(None)
            .ok()
            .filter(|all| all.count() as usize <= workers)
            .and_then(|all| {
                let mut own = CpuSet::new();
                own.set(
                    (0..CpuSet::MAX_CPU)
                        .filter(|&core| all.is_set(core))
                        .nth(place % all.count() as usize)?,
                );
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
