//! The side of a run that makes calls.

use crate::channel::Channel;
use crate::protocol::{Batch, Call, Message, Reply};
use crate::{Answer, Raised, Value};
use std::io;

/// The most calls in one batch, which bounds the work that is lost when one stops early.
const BATCH_SIZE: usize = 1 << 16;

/// The class of the exception that a callee answers with when a value cannot cross.
pub const CANNOT_CROSS: &str = "CannotCross";

pub struct Caller<'a> {
    channel: &'a mut Channel,
    /// Whether any call ended in a value that could not cross.
    pub(crate) uncrossed: bool,
    /// Whether the callee hung or died in any call.
    pub has_stopped: bool,
}

impl<'a> Caller<'a> {
    pub fn new(channel: &'a mut Channel) -> Self {
        Caller { channel, uncrossed: false, has_stopped: false }
    }

    /// Makes a call. `helpers` answers the callee's calls to those in `call.replaced`.
    pub fn call(&mut self, call: Call, helpers: &mut dyn FnMut(&Call) -> Answer) -> Reply {
        self.exchange(call, helpers).unwrap_or_else(|error| Err(Raised::stopped(error)).into())
    }

    fn exchange(
        &mut self,
        call: Call,
        helpers: &mut dyn FnMut(&Call) -> Answer,
    ) -> io::Result<Reply> {
        self.channel.send(&Message::Call(call))?;
        loop {
            match self.channel.receive()? {
                Message::Reply(reply) => {
                    self.uncrossed |=
                        reply.raised.as_ref().is_some_and(|it| it.class == CANNOT_CROSS);
                    self.has_stopped |= reply.raised.as_deref().is_some_and(Raised::is_stopped);
                    return Ok(reply);
                }
                Message::Call(callback) => {
                    self.channel.send(&Message::Reply(helpers(&callback).into()))?
                }
                _ => return Err(io::ErrorKind::InvalidData.into()),
            }
        }
    }

    /// The answers to `count` calls that cycle through `args`, up to the first exception.
    pub fn call_many(&mut self, name: &str, args: &[Vec<Value>], count: usize) -> Vec<Answer> {
        let mut answers: Vec<Answer> = Vec::with_capacity(count);
        let mut batching = true;
        while answers.len() < count && answers.last().is_none_or(Result::is_ok) {
            let (next, left) = (answers.len() % args.len(), count - answers.len());
            if batching {
                let count = left.min(BATCH_SIZE);
                let args =
                    args.iter().cycle().skip(next).take(count.min(args.len())).cloned().collect();
                let values = self.batch(Batch {
                    name: name.into(),
                    args,
                    count,
                    seed: 0,
                    values_only: true,
                });
                batching = !values.is_empty();
                answers.extend(values.into_iter().take(count).map(Ok));
            } else {
                answers.push(
                    self.call(Call::new(name, args[next].clone()), &mut no_helpers).into_answer(),
                );
            }
        }
        answers
    }

    fn batch(&mut self, batch: Batch) -> Vec<Value> {
        match self.channel.send(&Message::Batch(batch)).and_then(|()| self.channel.receive()) {
            Ok(Message::Returns(returns)) => returns.values,
            _ => Vec::new(),
        }
    }
}

/// For calls that replace no helper.
pub fn no_helpers(callback: &Call) -> Answer {
    Err(Raised::new("NameError", format!("{} is not a replaced helper", callback.name)))
}
