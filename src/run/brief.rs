//! Answers a bundled course's brief calls within the engine, which saves the trip to a process.
//!
//! The code is the product's own, opens no file and takes time in step with its arguments.

use faultmark_kit::Value;
use faultmark_kit::callee::Callee;
use faultmark_kit::course::Course;
use faultmark_kit::protocol::{Batch, Call, Reply, Returns, Variant};
use std::time::{Duration, Instant};

/// Past either of these a confined process takes over, with the same answers and its own limits.
const LARGEST_ARGUMENTS: usize = 4096;
const MOST_TIME: Duration = Duration::from_millis(250);

pub struct Brief {
    callee: Callee,
    spent: Duration,
}

impl Brief {
    pub fn new(tasks: &Course, variant: &Variant) -> Option<Brief> {
        Some(Brief { callee: tasks.callee(variant).ok()?, spent: Duration::ZERO })
    }

    pub fn call(&mut self, call: &Call) -> Option<Reply> {
        let is_brief = call.replaced.is_empty() && is_small(&call.args);
        self.timed(is_brief, &call.name, |callee| callee.answer(None, call))
    }

    pub fn batch(&mut self, batch: &Batch) -> Option<Returns> {
        let is_brief = batch.args.iter().all(|args| is_small(args));
        self.timed(is_brief, &batch.name, |callee| callee.answer_batch(batch))
    }

    fn timed<T>(
        &mut self,
        is_brief: bool,
        name: &str,
        answer: impl FnOnce(&mut Callee) -> T,
    ) -> Option<T> {
        (is_brief && self.spent < MOST_TIME && self.callee.has(name)).then(|| {
            let started = Instant::now();
            let answer = answer(&mut self.callee);
            self.spent += started.elapsed();
            answer
        })
    }
}

fn is_small(args: &[Value]) -> bool {
    args.iter().map(Value::size).sum::<usize>() <= LARGEST_ARGUMENTS
}
