//! All that a caller could observe in a run.

use super::Guide;
use faultmark_kit::Value;
use faultmark_kit::protocol::{Call, Reply, SHOWN};
use faultmark_kit::shorten;
use std::fmt;
use std::rc::Rc;

/// In bytes. Later calls still happen, and are taken to differ from those of any other run.
const LARGEST: usize = 4 << 20;

#[derive(Clone, Debug)]
pub struct Step {
    /// Without its seed, so that repeated calls share it.
    pub call: Rc<Call>,
    pub seed: u64,
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// It returned a scalar, and did nothing else.
    Returned(Value),
    /// With a digest of the home's files afterwards, unless the task is pure.
    Replied(Box<(Reply, Option<blake3::Hash>)>),
    /// The callee made this call, to something that the caller supplied.
    CalledBack,
}

#[derive(Debug, Default)]
pub struct Transcript {
    pub steps: Vec<Step>,
    size: usize,
    /// Whether a call involved the caller's own functions or a handle, so that it cannot be made again alone.
    pub tangled: bool,
    /// Whether the callee drew on its generator, in any call of the run.
    pub random: bool,
}

impl Effect {
    pub fn of(reply: &Reply, files: Option<blake3::Hash>) -> Effect {
        let quiet = reply.raised.is_none()
            && reply.args.is_none()
            && reply.output.is_empty()
            && reply.extra.is_none();
        if quiet && files.is_none() && reply.returned.is_scalar() {
            Effect::Returned(reply.returned.clone())
        } else {
            Effect::Replied(Box::new((Reply { random: false, ..reply.clone() }, files)))
        }
    }

    fn size(&self) -> usize {
        match self {
            Effect::Returned(value) => value.size() - size_of::<Value>(),
            Effect::Replied(replied) => {
                let reply = &replied.0;
                let values = reply
                    .args
                    .iter()
                    .flatten()
                    .chain(reply.extra.as_deref())
                    .chain([&reply.returned]);
                let message = reply.raised.as_ref().map_or(0, |raised| raised.message.len());
                size_of::<Reply>()
                    + reply.output.len()
                    + message
                    + values.map(Value::size).sum::<usize>()
            }
            Effect::CalledBack => 0,
        }
    }
}

impl Step {
    /// Whether a batch could have answered it.
    pub fn is_batchable(&self) -> bool {
        self.returned().is_some() && is_plain(&self.call)
    }

    pub fn returned(&self) -> Option<&Value> {
        if let Effect::Returned(value) = &self.effect { Some(value) } else { None }
    }

    pub fn has_call(&self, call: &Rc<Call>) -> bool {
        Rc::ptr_eq(&self.call, call) || self.call == *call
    }
}

/// Whether a call is no more than a function's name and positional arguments.
pub fn is_plain(call: &Call) -> bool {
    call.kwargs.is_empty()
        && call.replaced.is_empty()
        && call.extra.is_none()
        && !call.name.starts_with('.')
}

impl Transcript {
    #[inline]
    pub fn push(&mut self, step: Step) {
        self.tangled |=
            matches!(step.effect, Effect::CalledBack) || step.call.name.starts_with('.');
        if self.is_complete() {
            let shared = self.steps.last().is_some_and(|last| Rc::ptr_eq(&last.call, &step.call));
            let arguments =
                step.call.args.iter().chain(step.call.kwargs.iter().map(|(_, value)| value));
            let call = if shared {
                0
            } else {
                size_of::<Call>() + arguments.map(Value::size).sum::<usize>()
            };
            self.size += size_of::<Step>() + call + step.effect.size();
            self.steps.push(step);
        }
    }

    /// Adds the steps of a batch that cycled through `calls`.
    pub fn push_batch(&mut self, calls: &[Rc<Call>], seed: u64, values: &[Value]) {
        for ((value, call), index) in values.iter().zip(calls.iter().cycle()).zip(0..) {
            let effect = Effect::Returned(value.clone());
            self.push(Step { call: call.clone(), seed: seed.wrapping_add(index), effect });
        }
    }

    /// For a later run, which may be on the same variant.
    pub fn guide(&self, same_variant: bool) -> Guide<'_> {
        Guide { steps: &self.steps, has_the_answers: same_variant && !self.random && !self.tangled }
    }

    pub fn is_complete(&self) -> bool {
        self.size <= LARGEST
    }

    /// A position that lies after every call so far, recorded or not.
    pub fn end(&self) -> usize {
        self.steps.len() + usize::from(!self.is_complete())
    }

    /// The first recorded step that `other` does not have too.
    pub fn first_difference(&self, other: &Transcript) -> Option<usize> {
        let alike = |(ours, theirs): (&Step, &Step)| {
            ours.effect == theirs.effect && ours.has_call(&theirs.call)
        };
        let shared = self.steps.iter().zip(&other.steps).take_while(|&pair| alike(pair)).count();
        (shared < self.steps.len()).then_some(shared)
    }

    /// The position from which this run may have differed from `other`.
    pub fn doubtful_from(&self, other: &Transcript) -> Option<usize> {
        self.first_difference(other).or((!self.is_complete()).then_some(self.steps.len()))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let call = &self.call;
        match &self.effect {
            Effect::Returned(value) => write!(out, "{call} returned {}", shorten(value, SHOWN)),
            Effect::CalledBack => write!(out, "{call} was called back"),
            Effect::Replied(replied) => {
                let reply = &replied.0;
                write!(out, "{call} {reply}")?;
                if let Some(args) = &reply.args {
                    write!(
                        out,
                        ", leaving its arguments as {}",
                        shorten(faultmark_kit::Arguments(args), SHOWN)
                    )?;
                }
                if !reply.output.is_empty() {
                    write!(out, ", and printed {}", shorten(Value::from(&*reply.output), SHOWN))?;
                }
                Ok(())
            }
        }
    }
}
