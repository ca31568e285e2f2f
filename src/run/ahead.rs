//! The calls to one function in a run: their seeds, and the answers that are given ahead of time.
//!
//! A call's seed depends only on how many came before it, so guessing never changes an answer.

use super::Callee;
use super::callee::batch_like;
use super::transcript::{Step, Transcript};
use anyhow::Result;
use faultmark_kit::protocol::{Ahead, Batch, Call, Returns};
use std::rc::Rc;

/// How many calls must fit a pattern before it is followed.
const SHORTEST_STREAK: usize = 3;
const GROWTH: usize = 8;
const MOST_REPEATS: usize = 1 << 14;
const MOST_FOLLOWED: usize = 1 << 11;

/// The calls of an earlier run, from some point on.
#[derive(Clone, Copy, Default)]
pub struct Guide<'a> {
    pub steps: &'a [Step],
    /// Whether the same variant answered them, and without chance.
    pub has_the_answers: bool,
}

#[derive(Default)]
pub struct Stream {
    next_seed: u64,
    last: Option<Rc<Call>>,
    /// The latest calls that were the same as the one before.
    repeats: usize,
    /// The latest calls that were those of the guide.
    followed: usize,
    /// Answers that the caller holds, to calls that cycle through these.
    given: (Vec<Rc<Call>>, Returns),
}

impl Stream {
    pub fn new(seed: u64) -> Stream {
        Stream { next_seed: seed, ..Stream::default() }
    }

    pub fn next_seed(&self) -> u64 {
        self.next_seed
    }

    pub fn advance(&mut self, calls: usize) {
        self.next_seed = self.next_seed.wrapping_add(calls as u64);
    }

    /// Counts a call, which the guide expected to be `expected`, and returns it with its seed.
    pub fn note(&mut self, call: &Call, expected: Option<&Step>) -> (Rc<Call>, u64) {
        let repeated = self.last.take().filter(|last| **last == *call);
        let followed =
            expected.map(|step| step.call.clone()).filter(|expected| **expected == *call);
        self.repeats = if repeated.is_some() { self.repeats + 1 } else { 0 };
        self.followed = if followed.is_some() { self.followed + 1 } else { 0 };
        let call = self
            .last
            .insert(repeated.or(followed).unwrap_or_else(|| Rc::new(call.clone())))
            .clone();
        let seed = self.next_seed;
        self.advance(1);
        (call, seed)
    }

    /// Answers the calls that seem to be coming: those that an earlier run made next, or more of the same.
    pub fn guess(&mut self, callee: &mut Callee, guide: Guide) -> Result<Option<Ahead>> {
        let is_following = self.followed >= SHORTEST_STREAK;
        let (calls, returns) = match &self.last {
            Some(last) if self.repeats >= SHORTEST_STREAK => {
                let most = (self.repeats * GROWTH).min(MOST_REPEATS);
                let foreseen =
                    || guide.steps.iter().take(most).take_while(|step| step.has_call(last)).count();
                let count = if is_following && !guide.steps.is_empty() { foreseen() } else { most };
                let (name, args) = (last.name.clone(), vec![last.args.clone()]);
                (
                    vec![last.clone()],
                    callee.batch(Batch {
                        name,
                        args,
                        count,
                        seed: self.next_seed,
                        values_only: false,
                    })?,
                )
            }
            _ if is_following => {
                let most = if guide.has_the_answers {
                    MOST_FOLLOWED
                } else {
                    (self.followed * GROWTH).min(MOST_FOLLOWED)
                };
                let steps = &guide.steps[..guide
                    .steps
                    .iter()
                    .take(most)
                    .take_while(|step| step.is_batchable())
                    .count()];
                let returns = if guide.has_the_answers {
                    Returns {
                        values: steps.iter().filter_map(Step::returned).cloned().collect(),
                        random: false,
                    }
                } else {
                    callee.batch(batch_like(steps, self.next_seed))?
                };
                (steps.iter().map(|step| step.call.clone()).collect(), returns)
            }
            _ => return Ok(None),
        };
        if returns.values.is_empty() {
            (self.repeats, self.followed) = (0, 0);
            return Ok(None);
        }
        let keys =
            calls.iter().take(returns.values.len()).map(|call| Ahead::key(&call.args)).collect();
        let ahead = Ahead { name: calls[0].name.clone(), keys, values: returns.values.clone() };
        self.given = (calls, returns);
        Ok(Some(ahead))
    }

    /// Counts the answers given ahead that the caller took, and notes them in the transcript.
    pub fn settle(&mut self, unused: usize, transcript: &mut Transcript, recorded: bool) {
        let (calls, Returns { values, random }) = std::mem::take(&mut self.given);
        let used = &values[..values.len().saturating_sub(unused)];
        transcript.random |= random && !used.is_empty();
        if recorded {
            transcript.push_batch(&calls, self.next_seed, used);
        }
        self.advance(used.len());
        if self.repeats >= SHORTEST_STREAK {
            self.repeats += used.len();
        }
        // A run of repeats ends where the guide's does, so that miss says nothing against the guide.
        self.followed += used.len();
        if unused > 0 && self.repeats < SHORTEST_STREAK {
            self.followed = 0;
        }
    }
}
