//! The engine's end of whatever answers a run's calls.

use super::brief::Brief;
use super::process::{Process, Stop, Time};
use super::transcript::{Effect, Step};
use super::{Site, Zygote};
use crate::hosts::Program;
use crate::manifest::{Allowance, WrongAnswer};
use anyhow::{Result, bail};
use faultmark_confine::Ending;
use faultmark_kit::protocol::{Batch, Call, Job, Message, Reply, Returns, Variant};
use faultmark_kit::{Raised, Value};
use std::rc::Rc;

/// A callee that keeps hanging is not started again and again.
const MOST_STARTS: u32 = 3;
const LARGEST_REPLAYED_BATCH: usize = 4096;

#[derive(Clone)]
pub enum Target<'a> {
    Variant(Variant),
    /// A student's function or module, and the job that serves it.
    Student(Rc<Zygote>, Job),
    Program(&'a dyn Program),
}

pub enum Heard {
    Reply(Reply),
    Callback(Call),
}

pub struct Callee<'a> {
    site: &'a Site<'a>,
    target: Target<'a>,
    allowance: Allowance,
    /// The fault, where it is one of the manifest's, with its task.
    wrong_answer: Option<(&'a str, &'a WrongAnswer)>,
    brief: Option<Brief>,
    process: Option<Process>,
    starts: u32,
    /// Calls that it has not answered yet.
    open_calls: usize,
    /// An answer that needed no process.
    ready: Option<Reply>,
    /// Why its last process is gone.
    pub stop: Option<Stop>,
    pub batching: bool,
}

impl<'a> Callee<'a> {
    /// No process starts before the first call.
    pub fn new(site: &'a Site<'a>, mut target: Target<'a>, allowance: Allowance) -> Callee<'a> {
        let mut wrong_answer = None;
        if let Target::Variant(variant) = &mut target
            && let Ok(task) = site.assignment.manifest.task(&variant.task)
            && let Some(fault) =
                task.faults.iter().find(|fault| variant.fault.as_ref() == Some(&fault.id))
        {
            wrong_answer = Some((task.id(), fault));
            variant.fault = None;
        }
        let batching = !matches!(target, Target::Program(_));
        let brief = match &target {
            Target::Variant(variant) => Brief::new(&site.brief_tasks, variant),
            _ => None,
        };
        Callee {
            site,
            brief,
            target,
            allowance,
            wrong_answer,
            process: None,
            starts: 0,
            open_calls: 0,
            ready: None,
            stop: None,
            batching,
        }
    }

    pub fn is_catalogue(&self) -> bool {
        matches!(self.target, Target::Variant(_))
    }

    /// Gives the calls of a new test their own time.
    pub fn begin_series(&mut self) {
        self.process.iter_mut().for_each(Process::begin_series);
    }

    /// Makes a call, whose reply or first callback [`Callee::hear`] then brings.
    pub fn call(&mut self, call: Call) -> Result<()> {
        if let Target::Program(program) = self.target {
            self.ready = Some(program.call(&self.site.cell, &self.allowance, &call)?);
        } else if let Some(fault) = self.triggered(&call.name, &call.args) {
            self.ready = Some(wrong_reply(fault));
        } else if let Some(reply) = self.brief.as_mut().and_then(|brief| brief.call(&call)) {
            self.ready = Some(reply);
        } else {
            self.request(&Message::Call(call))?;
        }
        Ok(())
    }

    /// Makes a call that has no caller behind it. `None` if the callee calls back.
    pub fn ask(&mut self, call: Call) -> Result<Option<Reply>> {
        self.call(call)?;
        Ok(if let Heard::Reply(reply) = self.hear()? { Some(reply) } else { None })
    }

    pub fn answer_callback(&mut self, reply: Reply) {
        if let Some(process) = &mut self.process {
            process.send(&Message::Reply(reply));
        }
    }

    pub fn hear(&mut self) -> Result<Heard> {
        if let Some(reply) = self.ready.take() {
            return Ok(Heard::Reply(reply));
        }
        let reply = match self.receive()? {
            Ok(Message::Call(callback)) => return Ok(Heard::Callback(callback)),
            Ok(Message::Reply(mut reply)) => {
                // A line of the staff's code would tell a fault from the reference.
                if let Some(raised) = reply.raised.as_mut().filter(|_| self.is_catalogue()) {
                    raised.line = None;
                }
                reply
            }
            other => {
                Err(Raised::stopped(self.give_up(other.err().unwrap_or(Stop::Garbled))?)).into()
            }
        };
        self.open_calls -= 1;
        Ok(Heard::Reply(reply))
    }

    /// Answers what it can of a batch. After a failure it answers none, so that single calls find the culprit.
    pub fn batch(&mut self, mut batch: Batch) -> Result<Returns> {
        if let Some(first) =
            batch.args.iter().position(|args| self.triggered(&batch.name, args).is_some())
        {
            batch.count = batch.count.min(first);
        }
        if !self.batching || batch.count == 0 || batch.args.is_empty() {
            return Ok(Returns::default());
        }
        if let Some(returns) = self.brief.as_mut().and_then(|brief| brief.batch(&batch)) {
            return Ok(returns);
        }
        let count = batch.count;
        self.request(&Message::Batch(batch))?;
        let answer = self.receive()?;
        self.open_calls -= 1;
        match answer {
            Ok(Message::Returns(returns)) if returns.values.len() <= count => return Ok(returns),
            Err(stop @ Stop::Exhausted) => self.give_up(stop)?,
            _ => self.give_up(Stop::Garbled)?,
        };
        self.batching = false;
        Ok(Returns::default())
    }

    /// Makes a pure task's recorded calls again. If all come out alike, says whether any drew on its generator.
    pub fn replay(&mut self, mut steps: &[Step]) -> Result<Option<bool>> {
        let (mut random, mut size) = (false, 16);
        while let Some(first) = steps.first() {
            let in_turn = |(step, seed): &(&Step, u64)| {
                step.is_batchable() && step.seed.wrapping_sub(first.seed) == *seed
            };
            let count = steps.iter().zip(0..size as u64).take_while(in_turn).count();
            let returns = self.batch(batch_like(&steps[..count], first.seed))?;
            let mut effects: Vec<_> = returns.values.into_iter().map(Effect::Returned).collect();
            random |= returns.random;
            if effects.is_empty() && self.stop.is_none() {
                let Some(reply) =
                    self.ask(Call { seed: Some(first.seed), ..Call::clone(&first.call) })?
                else {
                    return Ok(None);
                };
                random |= reply.random;
                effects.push(Effect::of(&reply, None));
            }
            if self.stop.is_some()
                || effects.iter().zip(steps).any(|(effect, step)| *effect != step.effect)
            {
                return Ok(None);
            }
            steps = &steps[effects.len()..];
            size = (effects.len() * 4).clamp(16, LARGEST_REPLAYED_BATCH);
        }
        Ok(Some(random))
    }

    fn triggered(&self, name: &str, args: &[Value]) -> Option<&'a WrongAnswer> {
        let (_, fault) = self.wrong_answer.filter(|(task, _)| *task == name)?;
        fault
            .when
            .iter()
            .any(|when| when.iter().map(value).eq(args.iter().cloned()))
            .then_some(fault)
    }

    fn request(&mut self, message: &Message) -> Result<()> {
        let exhausted = matches!(self.stop, Some(Stop::Exhausted));
        if self.process.is_none() && self.open_calls == 0 && self.starts < MOST_STARTS && !exhausted
        {
            self.process = Some(self.start()?);
            (self.starts, self.stop) = (self.starts + 1, None);
        }
        if let Some(process) = &mut self.process {
            if self.open_calls == 0 {
                process.begin_step();
            }
            process.send(message);
        }
        self.open_calls += 1;
        Ok(())
    }

    fn start(&self) -> Result<Process> {
        match &self.target {
            Target::Student(zygote, job) => self.site.start(zygote, job.clone()),
            Target::Variant(variant) => {
                self.site.start(&self.site.course()?, Job::Variant(variant.clone()))
            }
            Target::Program(_) => bail!("a program has no host"),
        }
    }

    fn receive(&mut self) -> Result<Result<Message, Stop>> {
        let series =
            if self.is_catalogue() { self.allowance.test * 2 } else { self.allowance.own_code };
        let time =
            Time { step: self.allowance.call, series: Some(series.max(self.allowance.call * 2)) };
        let Some(process) = &mut self.process else {
            return Ok(Err(self.stop.unwrap_or(Stop::Garbled)));
        };
        loop {
            // A student's code may seed its own generator, which is no concern of the caller's.
            match process.receive(&self.site.cell, &self.allowance, time)? {
                Ok(Message::Reseed(_)) => {}
                other => return Ok(other),
            }
        }
    }

    fn give_up(&mut self, stop: Stop) -> Result<Stop> {
        let output = self.process.take().map(|mut process| process.take_output());
        if let Target::Variant(Variant { task, fault: None, .. }) = &self.target
            && let Stop::Ended(Ending::Exited(_)) = stop
        {
            bail!("the reference of {task} {stop}: {}", output.unwrap_or_default().trim());
        }
        self.brief = None;
        Ok(*self.stop.insert(stop))
    }
}

impl Drop for Callee<'_> {
    fn drop(&mut self) {
        if let Some(process) = self.process.take().filter(|_| self.open_calls == 0) {
            self.site.put_back(process);
        }
    }
}

/// The batch that makes the calls of these steps.
pub fn batch_like(steps: &[Step], seed: u64) -> Batch {
    let Some(first) = steps.first() else { return Batch::default() };
    let distinct =
        if steps.iter().all(|step| step.has_call(&first.call)) { 1 } else { steps.len() };
    let args = steps[..distinct].iter().map(|step| step.call.args.clone()).collect();
    Batch { name: first.call.name.clone(), args, count: steps.len(), seed, values_only: false }
}

fn wrong_reply(fault: &WrongAnswer) -> Reply {
    match &fault.raises {
        Some(class) => Err(Raised::new(class, "")).into(),
        None => Ok(fault.returns.as_ref().map(value).unwrap_or_default()).into(),
    }
}

fn value(written: &toml::Value) -> Value {
    match written {
        toml::Value::Boolean(truth) => Value::Bool(*truth),
        toml::Value::Integer(number) => Value::Int(*number),
        toml::Value::Float(number) => Value::Float(*number),
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Datetime(moment) => moment.to_string().into(),
        toml::Value::Array(items) => Value::List(items.iter().map(value).collect()),
        toml::Value::Table(table) => Value::Dict(
            table.iter().map(|(key, item)| (key.as_str().into(), value(item))).collect(),
        ),
    }
}
