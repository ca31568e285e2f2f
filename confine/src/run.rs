//! Runs a program, and all that it starts, to its end.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};

use crate::policy::Role;
use crate::watch::Budget;
use crate::{Capture, Cell, Confined, Ending, Limit, Limits, Policy, platform};

const LOOK_EVERY: Duration = Duration::from_millis(25);
const OUTPUT_KEPT: usize = 4 << 20;
const OUTPUT_LIMIT: u64 = 256 << 20;
/// Ends a tree that escapes both budgets, by never sleeping and losing its CPU time with orphans.
const WALL_PER_CPU: u32 = 100;

#[derive(Debug)]
pub struct Finished {
    pub ending: Ending,
    /// Standard output and standard error, merged. The first and last 2 MiB are kept.
    pub output: Capture,
}

impl Cell<'_> {
    /// Runs an untrusted program with `input` on its standard input. When it ends, all that it started is killed.
    pub fn run(&self, mut command: Command, policy: &Policy, input: &[u8]) -> io::Result<Finished> {
        let mut streams = Streams::attach(&mut command, input, self.user_id())?;
        let mut program = self.start(command, policy, Role::Program)?;
        let (stopped_for, seen_cpu) = self.follow(&program, &mut streams, &policy.limits)?;
        let (status, usage) = program.kill_and_reap()?;
        while streams.output.total() <= OUTPUT_LIMIT && streams.read()? {}

        let duration =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        let cpu = seen_cpu.max(duration(usage.ru_utime) + duration(usage.ru_stime));
        // Ending between two looks does not excuse an overrun.
        let overruns = [
            (platform::peak_memory(&usage) > policy.limits.memory, Limit::Memory),
            (self.disk_used() > policy.limits.disk, Limit::Disk),
            (streams.output.total() > OUTPUT_LIMIT, Limit::Output),
            (cpu > policy.limits.cpu, Limit::Cpu),
        ];
        let exceeded =
            stopped_for.or(overruns.into_iter().find_map(|(over, limit)| over.then_some(limit)));
        let ending = exceeded.map_or(Ending::from_wait_status(status), Ending::Exceeded);
        Ok(Finished { ending, output: streams.output })
    }

    /// Returns when the program ends or passes a limit, with that limit and the most CPU time seen.
    fn follow(
        &self,
        program: &Confined,
        streams: &mut Streams<'_>,
        limits: &Limits,
    ) -> io::Result<(Option<Limit>, Duration)> {
        let mut budget = Budget::from_birth();
        let (mut cpu, mut wall) = (Duration::ZERO, Duration::ZERO);
        let mut last_look = Instant::now();
        let mut exceeded = None;
        while exceeded.is_none() && !program.has_ended() {
            streams.exchange(program.chmods.as_ref().map(|chmods| chmods.descriptor()))?;
            if let Some(chmods) = &program.chmods {
                chmods.serve(|| self.make_all_executable());
            }
            if streams.output.total() > OUTPUT_LIMIT {
                exceeded = Some(Limit::Output);
            } else if last_look.elapsed() >= LOOK_EVERY {
                let usage = platform::group_usage(program.id(), limits.processes);
                cpu = cpu.max(usage.cpu);
                wall += LOOK_EVERY;
                let overdue = (wall / WALL_PER_CPU > limits.cpu).then_some(Limit::Waiting);
                exceeded = budget.check(&usage, self, limits, true).or(overdue);
                last_look = Instant::now();
            }
        }
        Ok((exceeded, cpu))
    }
}

/// The grader's ends of a program's standard streams.
struct Streams<'a> {
    unsent: &'a [u8],
    writer: Option<PipeWriter>,
    /// Held so that writing to a program that has stopped reading raises no SIGPIPE.
    _input_end: PipeReader,
    reader: Option<PipeReader>,
    output: Capture,
    /// How long to wait next, once the output has closed and the exit is due any moment.
    pause: Duration,
}

impl<'a> Streams<'a> {
    fn attach(command: &mut Command, input: &'a [u8], user: Option<u32>) -> io::Result<Self> {
        let (input_end, writer) = io::pipe()?;
        let (reader, output_end) = io::pipe()?;
        for ours in [writer.as_fd(), reader.as_fd()] {
            rustix::io::ioctl_fionbio(ours, true)?;
            if user.is_some() {
                // Otherwise the program could not open /dev/stdin or /dev/stdout.
                std::os::unix::fs::fchown(ours, user, user)?;
            }
        }
        command.stdin(input_end.try_clone()?).stdout(output_end.try_clone()?).stderr(output_end);
        Ok(Self {
            unsent: input,
            writer: Some(writer),
            _input_end: input_end,
            reader: Some(reader),
            output: Capture::new(OUTPUT_KEPT),
            pause: Duration::from_micros(50),
        })
    }

    /// Waits briefly for either pipe or for `other`, and moves what it can.
    fn exchange(&mut self, other: Option<BorrowedFd<'_>>) -> io::Result<()> {
        let mut timeout = LOOK_EVERY;
        if self.reader.is_none() {
            timeout = self.pause;
            self.pause = LOOK_EVERY.min(self.pause * 2);
        }
        let readable = self.reader.iter().map(|pipe| PollFd::new(pipe, PollFlags::IN));
        let writable = self.writer.iter().map(|pipe| PollFd::new(pipe, PollFlags::OUT));
        let other = other.iter().map(|other| PollFd::new(other, PollFlags::IN));
        let mut waits: Vec<_> = readable.chain(writable).chain(other).collect();
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut waits, Some(&timeout)))?;
        self.write()?;
        self.read().map(drop)
    }

    fn write(&mut self) -> io::Result<()> {
        let Some(writer) = &mut self.writer else { return Ok(()) };
        self.unsent = &self.unsent[unless_blocked(writer.write(self.unsent))?.unwrap_or(0)..];
        if self.unsent.is_empty() {
            self.writer = None;
        }
        Ok(())
    }

    /// Returns whether there was anything to read.
    fn read(&mut self) -> io::Result<bool> {
        let Some(reader) = &mut self.reader else { return Ok(false) };
        let mut buffer = [0; 1 << 16];
        let Some(count) = unless_blocked(reader.read(&mut buffer))? else { return Ok(false) };
        self.output.push(&buffer[..count]);
        if count == 0 {
            self.reader = None;
        }
        Ok(count > 0)
    }
}

fn unless_blocked(moved: io::Result<usize>) -> io::Result<Option<usize>> {
    match moved {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        moved => moved.map(Some),
    }
}
