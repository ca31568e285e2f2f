//! Relays calls between a caller and a callee, and records them.

use super::ahead::{Guide, Stream};
use super::callee::Heard;
use super::process::{Process, Stop, Time};
use super::transcript::{Effect, Step, Transcript, is_plain};
use super::{Callee, Site, Target, Zygote};
use crate::manifest::{Allowance, Task};
use anyhow::Result;
use faultmark_kit::protocol::{
    Batch, Call, Cause, End, Failure, Found, Job, Message, Reply, TaskEntry, Traceless,
};
use faultmark_kit::random::{mix, mix_name};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

/// Calls within callbacks within calls.
const DEEPEST: usize = 600;
/// The CPU time that a test gets to say where it was, once its time is up.
const LAST_WORDS: Duration = Duration::from_millis(250);

/// About what one call to the other process costs a Python test, which is not the student's doing.
const ROUND_TRIP: Duration = Duration::from_micros(20);

pub struct Plan<'a> {
    pub task: Option<&'a Task>,
    pub target: Target<'a>,
    pub seed: u64,
    pub allowance: Allowance,
    /// For each test, statement or group of checks.
    pub caller_time: Duration,
    pub recording: Recording<'a>,
}

#[derive(Clone, Copy)]
pub enum Recording<'a> {
    Off,
    /// Records the calls.
    Plain,
    /// Also answers ahead, where it can guess the calls from repeats or from an earlier run.
    Guessing(Guide<'a>),
}

/// What a caller has to say, other than calls.
pub enum Event {
    Begin(String),
    End(End),
    Found(Found),
    Catalogue(Vec<TaskEntry>),
    Traceless(Traceless),
    /// It will say no more. What had begun has failed as `End` says.
    Stopped(Stop, End),
}

/// What cuts an exchange short.
enum Halt {
    Stopped(Stop),
    /// The caller said this where an answer to a callback was due.
    Interrupted(Box<Message>),
    Harness(anyhow::Error),
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Halt {
        Halt::Harness(error)
    }
}

pub struct Run<'a> {
    site: &'a Site<'a>,
    plan: Plan<'a>,
    caller: Process,
    callee: Callee<'a>,
    stream_seed: u64,
    streams: BTreeMap<String, Stream>,
    pub transcript: Transcript,
    /// Calls relayed since the last `Begin`.
    round_trips: u32,
    /// The call on which a variant hung or died. That ends the run.
    fatal_call: Option<(Stop, Failure)>,
}

impl<'a> Run<'a> {
    pub fn start(
        site: &'a Site<'a>,
        caller: &Rc<Zygote>,
        job: Job,
        plan: Plan<'a>,
    ) -> Result<Run<'a>> {
        site.reset_home()?;
        Ok(Run {
            site,
            caller: site.start(caller, job)?,
            callee: Callee::new(site, plan.target.clone(), plan.allowance),
            stream_seed: plan.seed,
            streams: BTreeMap::new(),
            transcript: Transcript::default(),
            round_trips: 0,
            fatal_call: None,
            plan,
        })
    }

    /// Relays calls until the caller says something else.
    pub fn next_event(&mut self) -> Result<Event> {
        let said = self.attend(0);
        self.settle_all();
        let mut event = match said {
            Ok(Message::Begin(name)) => {
                self.caller.begin_step();
                self.callee.begin_series();
                self.round_trips = 0;
                Event::Begin(name)
            }
            Ok(Message::End(end)) => Event::End(end),
            Ok(Message::Found(found)) => Event::Found(found),
            Ok(Message::Catalogue(tasks)) => Event::Catalogue(tasks),
            Ok(Message::Traceless(traceless)) => Event::Traceless(traceless),
            Ok(_) => self.stopped(Stop::Garbled)?,
            Err(Halt::Interrupted(message)) => match *message {
                Message::End(end) => Event::Stopped(Stop::Garbled, end),
                _ => self.stopped(Stop::Garbled)?,
            },
            Err(Halt::Stopped(stop)) => self.stopped(stop)?,
            Err(Halt::Harness(error)) => return Err(error),
        };
        if let Some((stop, failure)) = self.fatal_call.take() {
            let end = if let Event::End(end) | Event::Stopped(_, end) = event {
                end
            } else {
                End::default()
            };
            event = Event::Stopped(stop, failed_at(end, failure));
        }
        if let Event::End(end) | Event::Stopped(_, end) = &mut event {
            end.random |= self.transcript.random;
            if let Some(Failure { message, call, expected, got, .. }) = &mut end.failure {
                [call, expected, got]
                    .into_iter()
                    .flatten()
                    .chain([message])
                    .for_each(|text| self.site.scrub(text));
            }
        }
        Ok(event)
    }

    /// Ends a run whose caller has said all that it had to.
    pub fn finish(self) {
        self.site.put_back(self.caller);
    }

    pub fn callee_is_catalogue(&self) -> bool {
        self.callee.is_catalogue()
    }

    pub fn take_output(&mut self) -> String {
        let mut output = self.caller.take_output();
        self.site.scrub(&mut output);
        output
    }

    fn stopped(&mut self, stop: Stop) -> Result<Event> {
        let mut end = End::default();
        if stop.is_timeout() {
            self.caller.warn();
            self.caller.begin_step();
            let time = Time { step: LAST_WORDS, series: None };
            while let Ok(message) =
                self.caller.receive(&self.site.cell, &self.plan.allowance, time)?
            {
                if let Message::End(said) = message {
                    end = said;
                    break;
                }
            }
        }
        let cause = if stop.is_timeout() { Cause::Hung } else { Cause::BlewUp };
        Ok(Event::Stopped(stop, failed_at(end, Failure::new(cause, format!("it {stop}")))))
    }

    fn attend(&mut self, depth: usize) -> Result<Message, Halt> {
        loop {
            let refund = (ROUND_TRIP * self.round_trips).min(self.plan.caller_time * 2);
            let time = Time { step: self.plan.caller_time + refund, series: None };
            match self
                .caller
                .receive(&self.site.cell, &self.plan.allowance, time)?
                .map_err(Halt::Stopped)?
            {
                Message::Call(_) if depth > DEEPEST => return Err(Halt::Stopped(Stop::Garbled)),
                Message::Call(_) | Message::Batch(_) if let Some((stop, _)) = self.fatal_call => {
                    return Err(Halt::Stopped(stop));
                }
                Message::Call(call) => self.relay(call, depth)?,
                Message::Batch(batch) => self.relay_batch(batch)?,
                Message::Unused(name, count) => self.settle(&name, count),
                Message::Reseed(seed) => {
                    self.settle_all();
                    self.streams.clear();
                    self.stream_seed = mix(self.plan.seed, seed);
                }
                other => return Ok(other),
            }
        }
    }

    fn relay(&mut self, mut call: Call, depth: usize) -> Result<(), Halt> {
        call.seed = None;
        self.round_trips += 1;
        self.settle(&call.name, 0);
        let recorded = self.records(&call.name);
        let expected = self.guide(recorded).steps.first();
        let (shared, seed) = self.stream(&call.name).note(&call, expected);
        self.callee.call(Call { seed: Some(seed), ..call })?;
        let reply = self.await_reply(depth)?;
        self.transcript.random |= reply.random;
        match self.callee.stop {
            // The caller made too many calls, and no one of them is to blame.
            Some(stop @ Stop::Exhausted) if self.callee.is_catalogue() => {
                return Err(Halt::Stopped(stop));
            }
            Some(stop) if self.callee.is_catalogue() && self.fatal_call.is_none() => {
                let (call, got) = (Some(shared.to_string()), Some(stop.to_string()));
                self.fatal_call =
                    Some((stop, Failure { call, got, ..Failure::new(Cause::Callee, "") }));
            }
            _ => {}
        }
        if recorded {
            let effect = Effect::of(&reply, self.files_digest()?);
            self.transcript.push(Step { call: shared.clone(), seed, effect });
        }
        let guessing = matches!(self.plan.recording, Recording::Guessing(_))
            && depth == 0
            && self.callee.stop.is_none();
        if guessing && is_plain(&shared) && self.is_pure(&shared.name) && !self.transcript.tangled {
            let guide = self.guide(recorded);
            if let Some(stream) = self.streams.get_mut(&shared.name)
                && let Some(ahead) = stream.guess(&mut self.callee, guide)?
            {
                self.caller.send(&Message::Ahead(ahead));
            }
        }
        self.caller.send(&Message::Reply(reply));
        Ok(())
    }

    fn await_reply(&mut self, depth: usize) -> Result<Reply, Halt> {
        loop {
            let callback = match self.callee.hear()? {
                Heard::Reply(reply) => return Ok(reply),
                Heard::Callback(callback) => callback,
            };
            if !matches!(self.plan.recording, Recording::Off) {
                self.transcript.push(Step {
                    call: Rc::new(callback.clone()),
                    seed: 0,
                    effect: Effect::CalledBack,
                });
            }
            self.caller.send(&Message::Call(callback));
            match self.attend(depth + 1)? {
                Message::Reply(reply) => self.callee.answer_callback(reply),
                other => return Err(Halt::Interrupted(Box::new(other))),
            }
        }
    }

    fn relay_batch(&mut self, batch: Batch) -> Result<()> {
        let (name, seed) = (batch.name.clone(), self.stream(&batch.name).next_seed());
        let recorded = batch.args.iter().filter(|_| self.records(&name));
        let calls: Vec<_> = recorded.map(|args| Rc::new(Call::new(&name, args.clone()))).collect();
        let returns = self.callee.batch(Batch { seed, ..batch })?;
        self.transcript.push_batch(&calls, seed, &returns.values);
        self.transcript.random |= returns.random;
        self.stream(&name).advance(returns.values.len());
        self.caller.send(&Message::Returns(returns));
        Ok(())
    }

    /// The stream of a task's calls. All other calls, such as those on handles, share one.
    fn stream(&mut self, name: &str) -> &mut Stream {
        let name = if self.task_named(name).is_some() { name } else { "" };
        if !self.streams.contains_key(name) {
            self.streams.insert(name.into(), Stream::new(mix_name(self.stream_seed, name)));
        }
        self.streams.get_mut(name).expect("it was just inserted")
    }

    fn settle(&mut self, name: &str, unused: usize) {
        let recorded = self.records(name);
        if let Some(stream) = self.streams.get_mut(name) {
            stream.settle(unused, &mut self.transcript, recorded);
        }
    }

    fn settle_all(&mut self) {
        for name in self.streams.keys().cloned().collect::<Vec<_>>() {
            self.settle(&name, 0);
        }
    }

    /// What the earlier run did from here on.
    fn guide(&self, recorded: bool) -> Guide<'a> {
        match self.plan.recording {
            Recording::Guessing(guide)
                if recorded && self.plan.task.is_some_and(|task| task.pure) =>
            {
                Guide {
                    steps: guide.steps.get(self.transcript.steps.len()..).unwrap_or_default(),
                    ..guide
                }
            }
            _ => Guide::default(),
        }
    }

    /// Another task answers as its reference, so it matters only where both can have side effects.
    fn records(&self, name: &str) -> bool {
        let Some(task) = self.plan.task.filter(|_| !matches!(self.plan.recording, Recording::Off))
        else {
            return false;
        };
        self.task_named(name)
            .is_none_or(|called| called.id() == task.id() || !(called.pure || task.pure))
    }

    fn is_pure(&self, name: &str) -> bool {
        self.task_named(name).is_some_and(|task| task.pure)
    }

    fn task_named(&self, name: &str) -> Option<&'a Task> {
        self.site.assignment.manifest.tasks.iter().find(|task| task.id() == name)
    }

    /// Taken after every call, as a test may remove the files before it ends.
    fn files_digest(&self) -> Result<Option<blake3::Hash>> {
        if self.plan.task.is_some_and(|task| task.pure) {
            return Ok(None);
        }
        let changes = self.site.changed_files()?;
        let marked = |(path, bytes): (_, Option<Vec<u8>>)| {
            (path, [vec![u8::from(bytes.is_some())], bytes.unwrap_or_default()].concat())
        };
        Ok((!changes.is_empty()).then(|| crate::files::digest(changes.into_iter().map(marked))))
    }
}

/// The engine's account of a failure, at the place that the caller named.
fn failed_at(end: End, failure: Failure) -> End {
    let (line, code) = end.failure.map(|said| (said.line, said.code)).unwrap_or_default();
    End { failure: Some(Failure { line, code, ..failure }), ..end }
}
