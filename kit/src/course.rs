//! The staff's side of an assignment, and the jobs that it does in a run.

use crate::callee::Callee;
use crate::caller::Caller;
use crate::catalogue::AnyTask;
use crate::channel::Channel;
use crate::checks::{Group, Subject};
use crate::protocol::{Cause, End, Job, Message, TaskEntry, Variant};
use crate::random::seeded;
use std::io;

#[derive(Default)]
pub struct Course {
    pub tasks: Vec<Box<dyn AnyTask>>,
    pub checks: Vec<Group>,
}

impl Course {
    pub fn describe(&self) -> Vec<TaskEntry> {
        let groups = |task| self.checks.iter().filter(move |group| group.task == task);
        let entry = |task: &dyn AnyTask| TaskEntry {
            checks: groups(task.id()).map(|group| group.name.into()).collect(),
            ..task.describe()
        };
        self.tasks.iter().map(|task| entry(&**task)).collect()
    }

    /// Does the jobs that the engine sends, until it hangs up.
    pub fn work(&self, channel: &mut Channel) -> io::Result<()> {
        let mut job = next_job(channel)?;
        loop {
            job = match job {
                Job::Variant(variant) => self.callee(&variant)?.serve(channel)?,
                Job::Describe => return channel.send(&Message::Catalogue(self.describe())),
                Job::Check { task, group, seed } => {
                    self.check(channel, &task, &group, seed)?;
                    next_job(channel)?
                }
                _ => return Err(unknown("job")),
            };
        }
    }

    pub fn callee(&self, variant: &Variant) -> io::Result<Callee> {
        let functions = self.tasks.iter().map(|task| Some((task.id(), task.build(variant)?)));
        functions.collect::<Option<_>>().map(Callee::new).ok_or_else(|| unknown("variant"))
    }

    fn check(&self, channel: &mut Channel, task: &str, name: &str, seed: u64) -> io::Result<()> {
        let group = self.checks.iter().find(|group| group.task == task && group.name == name);
        let group = group.ok_or_else(|| unknown("group of checks"))?;
        channel.send(&Message::Begin(name.into()))?;
        let mut subject = Subject {
            name: group.task,
            caller: Caller::new(channel),
            rng: seeded(seed),
            notes: Vec::new(),
        };
        let mut failure = (group.run)(&mut subject).err().map(|failure| *failure);
        if let Some(failure) = failure.as_mut().filter(|_| subject.caller.uncrossed) {
            failure.cause = Cause::Unclear;
        }
        let notes = subject.notes;
        channel.send(&Message::End(End { failure, random: true, notes }))
    }
}

fn next_job(channel: &mut Channel) -> io::Result<Job> {
    match channel.receive()? {
        Message::Job(job) => Ok(job),
        _ => Err(unknown("message")),
    }
}

fn unknown(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, format!("the course has no such {what}"))
}
