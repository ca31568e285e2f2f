//! The side of a run that answers calls.

use crate::catalogue::Function;
use crate::channel::Channel;
use crate::protocol::{Batch, Call, Job, Message, Reply, Returns};
use crate::random::{Rng, seeded};
use crate::typed::PANIC;
use crate::{Answer, Raised, Value};
use rand::Rng as _;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A batch may be a wrong guess at what the caller wants, so it gets only this much work.
const BATCH_TIME: Duration = Duration::from_millis(2);

/// One call, as the function that answers it sees it.
pub struct Invocation<'a> {
    /// Changes made here are made for the caller too.
    pub args: Vec<Value>,
    replaced: &'a [String],
    callee: &'a mut Callee,
    channel: Option<&'a mut Channel>,
    random: bool,
    output: String,
}

impl Invocation<'_> {
    /// The run's generator.
    pub fn rng(&mut self) -> &mut Rng {
        self.random = true;
        &mut self.callee.rng
    }

    /// A seed for some other generator. Taking one does not count as drawing on the run's.
    pub fn spare_seed(&mut self) -> u64 {
        self.callee.rng.next_u64()
    }

    /// Adds to what the caller sees printed.
    pub fn print(&mut self, text: &str) {
        self.output.push_str(text);
    }

    /// The run's fixture folder.
    pub fn home(&self) -> PathBuf {
        std::env::home_dir().unwrap_or_default()
    }

    /// Whether the caller supplies any helper.
    pub fn has_replacements(&self) -> bool {
        !self.replaced.is_empty()
    }

    /// The helpers that the caller supplies.
    pub fn replaced(&self) -> &[String] {
        self.replaced
    }

    /// Calls the caller's replacement for a helper, if it has one.
    pub fn helper(&mut self, name: &str, args: impl FnOnce() -> Vec<Value>) -> Option<Answer> {
        self.replaced.iter().any(|helper| helper == name).then(|| {
            let channel = self.channel.as_mut().ok_or_else(|| Raised::stopped("had no caller"))?;
            let reply = self.callee.call_back(channel, Call::new(name, args()));
            reply.map_err(Raised::stopped)?.into_answer()
        })
    }

    pub fn expect_arguments(&self, name: &str, arity: usize) -> Result<(), Raised> {
        match self.args.len() {
            given if given == arity => Ok(()),
            given => Err(Raised::new(
                "TypeError",
                format!("{name}() takes {arity} argument(s), not {given}"),
            )),
        }
    }
}

/// A set of functions that answer calls.
pub struct Callee {
    functions: std::rc::Rc<[(&'static str, Function)]>,
    rng: Rng,
}

impl Callee {
    pub fn new(functions: Vec<(&'static str, Function)>) -> Callee {
        Callee { functions: functions.into(), rng: seeded(0) }
    }

    /// Answers calls until the engine sends the next job.
    pub fn serve(&mut self, channel: &mut Channel) -> io::Result<Job> {
        loop {
            let answer = match channel.receive()? {
                Message::Job(job) => return Ok(job),
                Message::Call(call) => Message::Reply(self.answer(Some(channel), &call)),
                Message::Batch(batch) => Message::Returns(self.answer_batch(&batch)),
                _ => return Err(io::ErrorKind::InvalidData.into()),
            };
            channel.send(&answer)?;
        }
    }

    fn call_back(&mut self, channel: &mut Channel, call: Call) -> io::Result<Reply> {
        channel.send(&Message::Call(call))?;
        loop {
            match channel.receive()? {
                Message::Reply(reply) => return Ok(reply),
                Message::Call(nested) => {
                    let reply = self.answer(Some(channel), &nested);
                    channel.send(&Message::Reply(reply))?;
                }
                _ => return Err(io::ErrorKind::InvalidData.into()),
            }
        }
    }

    pub fn has(&self, name: &str) -> bool {
        find(&self.functions, name).is_some()
    }

    /// Only a call that replaces helpers needs a channel.
    pub fn answer(&mut self, channel: Option<&mut Channel>, call: &Call) -> Reply {
        if let Some(seed) = call.seed {
            self.rng = seeded(seed);
        }
        let functions = self.functions.clone();
        let Some(function) = find(&functions, &call.name) else {
            return Err(Raised::new("NameError", format!("there is no function {}", call.name)))
                .into();
        };
        if let Some((keyword, _)) = call.kwargs.first() {
            let message = format!("{}() got an unexpected keyword argument '{keyword}'", call.name);
            return Err(Raised::new("TypeError", message)).into();
        }
        let mut invocation = self.invocation(channel, &call.replaced);
        invocation.args.clone_from(&call.args);
        let answer = catch_unwind(AssertUnwindSafe(|| function(&mut invocation)))
            .unwrap_or_else(|panic| Err(Raised::new(PANIC, panic_message(&*panic))));
        let Invocation { args, random, output, .. } = invocation;
        Reply { args: (args != call.args).then_some(args), random, output, ..answer.into() }
    }

    fn invocation<'a>(
        &'a mut self,
        channel: Option<&'a mut Channel>,
        replaced: &'a [String],
    ) -> Invocation<'a> {
        let (args, output) = Default::default();
        Invocation { args, replaced, callee: self, channel, random: false, output }
    }

    pub fn answer_batch(&mut self, batch: &Batch) -> Returns {
        let started = Instant::now();
        let mut returns = Returns::default();
        let functions = self.functions.clone();
        let Some(function) = find(&functions, &batch.name) else {
            return returns;
        };
        let mut call = self.invocation(None, &[]);
        returns.values.reserve(batch.count.min(1 << 16));
        for (index, args) in batch.args.iter().cycle().take(batch.count).enumerate() {
            call.args.clone_from(args);
            call.callee.rng = seeded(batch.seed.wrapping_add(index as u64));
            call.output.clear();
            let Ok(Ok(returned)) = catch_unwind(AssertUnwindSafe(|| function(&mut call))) else {
                break;
            };
            let quiet = batch.values_only || (call.args == *args && call.output.is_empty());
            if !returned.is_scalar() || !quiet {
                break;
            }
            returns.values.push(returned);
            returns.random = call.random;
            // Reading the clock costs as much as a cheap call does.
            if (index + 1).is_power_of_two() && started.elapsed() > BATCH_TIME {
                break;
            }
        }
        returns
    }
}

fn find<'a>(functions: &'a [(&str, Function)], name: &str) -> Option<&'a Function> {
    functions.iter().find(|(known, _)| *known == name).map(|(_, function)| function)
}

/// The text that a panic was raised with.
pub fn panic_message(panic: &(dyn std::any::Any + Send)) -> &str {
    let literal = panic.downcast_ref::<&str>().copied();
    literal.or_else(|| panic.downcast_ref::<String>().map(String::as_str)).unwrap_or("a panic")
}
