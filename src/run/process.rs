//! One forked caller or callee: its messages, its output and its limits.

use super::Zygote;
use crate::hosts::{self, Ready};
use crate::manifest::Allowance;
use anyhow::{Result, bail};
use faultmark_confine::{Capture, Cell, Ending, Limit, Watch};
use faultmark_kit::channel::{Decoder, encode};
use faultmark_kit::protocol::{Job, Message};
use rustix::event::{PollFd, PollFlags, Timespec};
use std::fmt;
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

const LOOK_EVERY: Duration = Duration::from_millis(25);
const UNLOADING: Duration = Duration::from_millis(100);
const OUTPUT_KEPT: usize = 2000;
/// How a forked child exits when it could not confine itself.
const NOT_SEALED: i32 = 126;

/// Why a process will say no more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Ended(Ending),
    /// It used up its time, computing or waiting, in one step.
    Slow(Limit),
    /// It used up its time over many steps.
    Exhausted,
    Garbled,
}

/// The time that a process has.
#[derive(Clone, Copy)]
pub struct Time {
    /// For one test or one call.
    pub step: Duration,
    /// For all the steps since [`Process::begin_series`].
    pub series: Option<Duration>,
}

pub struct Process {
    zygote: Rc<Zygote>,
    pid: u32,
    reaped: bool,
    /// Whether it may do another job after this one.
    pub reusable: bool,
    has_spoken: bool,
    socket: UnixStream,
    decoder: Decoder,
    chunk: Vec<u8>,
    outbox: Vec<u8>,
    pipe: Option<PipeReader>,
    output: Capture,
    step: Watch,
    series: Watch,
    next_look: Instant,
}

impl Process {
    pub fn fork(zygote: &Rc<Zygote>) -> Result<Process> {
        let (socket, their_socket) = UnixStream::pair()?;
        let (pipe, their_pipe) = io::pipe()?;
        socket.set_nonblocking(true)?;
        rustix::io::ioctl_fionbio(&pipe, true)?;
        let pid = zygote.fork(their_socket, their_pipe)?;
        Ok(Process {
            zygote: zygote.clone(),
            pid,
            reaped: false,
            reusable: false,
            has_spoken: false,
            socket,
            decoder: Decoder::default(),
            chunk: vec![0; 1 << 16],
            outbox: Vec::new(),
            pipe: Some(pipe),
            output: Capture::new(OUTPUT_KEPT),
            step: Watch::new(pid),
            series: Watch::new(pid),
            next_look: Instant::now() + LOOK_EVERY,
        })
    }

    pub fn begin(&mut self, job: Job, reusable: bool) {
        self.send(&Message::Job(job));
        self.reusable = reusable;
        self.begin_step();
        self.begin_series();
        self.next_look = Instant::now() + LOOK_EVERY;
    }

    pub fn runs(&self, ready: &Arc<Ready>) -> bool {
        Arc::ptr_eq(&self.zygote.ready, ready)
    }

    /// Has it clear away a traceless job, and returns whether it is then as good as new.
    pub fn unload(&mut self, cell: &Cell, allowance: &Allowance) -> bool {
        self.send(&Message::Job(Job::Unload));
        self.begin_step();
        let answer = self.receive(cell, allowance, Time { step: UNLOADING, series: None });
        self.take_output();
        self.reusable && matches!(answer, Ok(Ok(Message::Reusable(true))))
    }

    /// The message leaves with the next [`Process::receive`].
    pub fn send(&mut self, message: &Message) {
        encode(message, &mut self.outbox);
    }

    pub fn begin_step(&mut self) {
        self.step.restart();
    }

    pub fn begin_series(&mut self) {
        self.series.restart();
    }

    /// Waits for a message. A process that passes a limit is left running.
    pub fn receive(
        &mut self,
        cell: &Cell,
        allowance: &Allowance,
        time: Time,
    ) -> Result<Result<Message, Stop>> {
        loop {
            self.flush();
            match self.decoder.pop() {
                Ok(Some(Message::Reusable(false))) => {
                    self.reusable = false;
                    continue;
                }
                Ok(Some(message)) => return Ok(Ok(message)),
                Ok(None) => {}
                Err(_) => return Ok(Err(Stop::Garbled)),
            }
            let (has_message, has_output) = self.wait()?;
            if has_output {
                self.read_output();
            }
            if Instant::now() >= self.next_look {
                // One that is waiting for the engine is not asleep by its own choice.
                if let Some(stop) = self.look(cell, allowance, time, !has_message && !has_output) {
                    return Ok(Err(stop));
                }
            }
            if has_message {
                match self.socket.read(&mut self.chunk) {
                    Ok(length @ 1..) => {
                        self.has_spoken = true;
                        self.decoder.push(&self.chunk[..length]);
                    }
                    Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                    _ => return self.hung_up().map(Err),
                }
            }
        }
    }

    fn flush(&mut self) {
        if !self.outbox.is_empty() {
            match self.socket.write(&self.outbox) {
                Ok(length) => drop(self.outbox.drain(..length)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Err(_) => self.outbox.clear(),
            }
        }
    }

    /// Whether the socket and the output can be read, once either can or a look is due.
    fn wait(&self) -> Result<(bool, bool)> {
        let wanted =
            if self.outbox.is_empty() { PollFlags::IN } else { PollFlags::IN | PollFlags::OUT };
        let pipe = self.pipe.as_ref().map_or(self.socket.as_fd(), AsFd::as_fd);
        let mut waits = [PollFd::new(&self.socket, wanted), PollFd::new(&pipe, PollFlags::IN)];
        let waits = &mut waits[..1 + usize::from(self.pipe.is_some())];
        // Waiting only for what is left until the look would keep resetting the machine's timer.
        let timeout = Timespec::try_from(LOOK_EVERY)?;
        rustix::io::retry_on_intr(|| rustix::event::poll(waits, Some(&timeout)))?;
        let readable = |index: usize| {
            waits.get(index).is_some_and(|wait| !(wait.revents() - PollFlags::OUT).is_empty())
        };
        Ok((readable(0), readable(1)))
    }

    fn read_output(&mut self) -> bool {
        match self.pipe.as_mut().map(|pipe| pipe.read(&mut self.chunk)) {
            Some(Ok(length @ 1..)) => {
                self.output.push(&self.chunk[..length]);
                return true;
            }
            Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => {}
            _ => self.pipe = None,
        }
        false
    }

    fn look(
        &mut self,
        cell: &Cell,
        allowance: &Allowance,
        time: Time,
        holding: bool,
    ) -> Option<Stop> {
        self.next_look = Instant::now() + LOOK_EVERY;
        match self.step.check(cell, &hosts::limits(allowance, time.step), holding) {
            Some(limit @ (Limit::Cpu | Limit::Waiting)) => Some(Stop::Slow(limit)),
            Some(limit) => Some(Stop::Ended(Ending::Exceeded(limit))),
            None => {
                let series = time.series?;
                self.series
                    .check(cell, &hosts::limits(allowance, series), holding)
                    .map(|_| Stop::Exhausted)
            }
        }
    }

    fn hung_up(&mut self) -> Result<Stop> {
        // A process closes its socket only after its exit status is settled, so the kill cannot change that.
        match self.end()? {
            Ending::Signalled(libc::SIGKILL) => Ok(Stop::Garbled),
            Ending::Exited(NOT_SEALED) if !self.has_spoken => {
                bail!("a process could not confine itself")
            }
            ending => Ok(Stop::Ended(ending)),
        }
    }

    fn end(&mut self) -> Result<Ending> {
        self.reaped = true;
        faultmark_confine::kill(self.pid);
        self.zygote.reap(self.pid)
    }

    /// Tells a process that its time is up, so that it can say where it was.
    pub fn warn(&mut self) {
        if let Some(pid) =
            rustix::process::Pid::from_raw(self.pid.cast_signed()).filter(|_| !self.reaped)
        {
            let _ = rustix::process::kill_process(pid, rustix::process::Signal::XCPU);
        }
    }

    /// The start and end of what it has printed since this was last asked.
    pub fn take_output(&mut self) -> String {
        // A pipe holds no more than this, and a thread left running could write for ever.
        let _ = (0..16).all(|_| self.read_output());
        std::mem::replace(&mut self.output, Capture::new(OUTPUT_KEPT)).text()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.reaped {
            let _ = self.end();
        }
    }
}

impl Stop {
    pub fn is_timeout(self) -> bool {
        matches!(self, Stop::Slow(..) | Stop::Exhausted)
    }
}

/// Continues "it ...".
impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Stop::Ended(ending) => ending.fmt(out),
            Stop::Slow(Limit::Waiting) => out.write_str("slept or waited past its time limit"),
            Stop::Slow(_) => out.write_str("ran past its time limit, as an endless loop would"),
            Stop::Exhausted => out.write_str("ran past its time limit for all calls together"),
            Stop::Garbled => out.write_str("closed or garbled its connection to the grader"),
        }
    }
}
