//! Holds running processes to their limits by looking at them now and then.

use std::time::{Duration, Instant};

use crate::{Cell, Limit, Limits, platform};

/// A longer gap between two looks means that the grader itself was held up or suspended.
const LONGEST_GAP: Duration = Duration::from_millis(100);

/// What a process or a group is doing at one moment. A system that cannot tell reports it asleep, so that
/// wall time stands in for CPU time.
#[derive(Default)]
pub(crate) struct Usage {
    pub cpu: Duration,
    /// Whether any thread is running, or waiting for a processor or the disk.
    pub busy: bool,
    pub live_threads: u32,
    /// Processes that have ended and were not waited for. Each still holds a process id.
    pub zombies: u32,
    pub memory: u64,
    /// Bytes in open files that no longer have a name.
    pub unlinked: u64,
}

/// The CPU time and sleep spent so far.
#[derive(Default)]
pub(crate) struct Budget {
    /// The CPU time at which the budget began; `None` until the next look.
    cpu_before: Option<Duration>,
    asleep: Duration,
    /// The time and CPU time at the last look, if it was the process's turn then.
    last_look: Option<(Instant, Duration)>,
}

impl Budget {
    pub fn from_birth() -> Self {
        Self { cpu_before: Some(Duration::ZERO), ..Self::default() }
    }

    pub fn check(
        &mut self,
        usage: &Usage,
        cell: &Cell<'_>,
        limits: &Limits,
        holding: bool,
    ) -> Option<Limit> {
        let now = Instant::now();
        if let Some((then, cpu_then)) = self.last_look.filter(|_| holding && !usage.busy) {
            self.asleep +=
                (now - then).min(LONGEST_GAP).saturating_sub(usage.cpu.saturating_sub(cpu_then));
        }
        self.last_look = holding.then_some((now, usage.cpu));
        if usage.live_threads + usage.zombies > limits.processes {
            Some(Limit::Processes)
        } else if usage.memory > limits.memory {
            Some(Limit::Memory)
        } else if cell.disk_used().saturating_add(usage.unlinked) > limits.disk {
            Some(Limit::Disk)
        } else if usage.cpu.saturating_sub(*self.cpu_before.get_or_insert(usage.cpu)) > limits.cpu {
            Some(Limit::Cpu)
        } else {
            (self.asleep > limits.cpu).then_some(Limit::Waiting)
        }
    }
}

/// Watches one sealed child of a host.
pub struct Watch {
    pid: u32,
    budget: Budget,
}

impl Watch {
    /// Makes no system call.
    pub fn new(pid: u32) -> Self {
        Self { pid, budget: Budget::from_birth() }
    }

    /// Call about every 25 ms. `holding` says that it is this process's turn, so that its sleep counts against it.
    /// Time spent waiting for a busy machine never counts.
    pub fn check(&mut self, cell: &Cell<'_>, limits: &Limits, holding: bool) -> Option<Limit> {
        self.budget.check(&platform::process_usage(self.pid), cell, limits, holding)
    }

    /// Starts the CPU and sleep budgets afresh from the next check. Makes no system call.
    pub fn restart(&mut self) {
        self.budget = Budget::default();
    }
}
