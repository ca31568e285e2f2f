//! Runs a student's tests of one task, on a variant or on their own code.

use super::Worker;
use super::probe::Probed;
use crate::manifest::Task;
use crate::run::{Callee, Event, Guide, Recording, Run, Stop, Target, Transcript, Zygote};
use anyhow::Result;
use faultmark_kit::protocol::{Cause, End, Failure, Job, Variant};
use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// On a fault, a test has this many times as long as it took on correct code, and at least a second.
const SLOWDOWN_ALLOWED: u32 = 20;

pub struct Suite<'a> {
    pub worker: &'a Worker<'a>,
    pub task: &'a Task,
    pub host: Rc<Zygote>,
    pub probed: &'a Probed,
    /// The longest that a test has taken to pass on correct code.
    pub slowest: Cell<Duration>,
}

/// Some tests, run under one seed.
#[derive(Default)]
pub struct Attempt {
    pub transcript: Transcript,
    pub outcomes: Vec<Outcome>,
}

#[derive(Default)]
pub struct Outcome {
    pub test: String,
    pub failure: Option<Failure>,
    /// Whether either side had drawn on its generator by the end.
    pub random: bool,
    pub timed_out: bool,
    /// Where in the transcript it ended.
    pub end: usize,
    pub output: String,
}

/// What the tests run on.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Correct(&'a Variant),
    /// A variant to tell from a correct one, which the tests have passed.
    Changed(&'a Variant),
    OwnCode,
    /// The student's code, in a process of its own.
    OwnCodeApart(&'a Target<'a>),
}

impl Attempt {
    pub fn outcome(&self, test: &str) -> Option<&Outcome> {
        self.outcomes.iter().find(|outcome| outcome.test == test)
    }
}

impl Suite<'_> {
    /// Runs the tests in order, in a new process after any that ends one. `enough` may cut that short.
    pub fn run(
        &self,
        tests: &[String],
        subject: Subject,
        attempt: u32,
        guide: Guide,
        enough: impl Fn(&Attempt) -> bool,
    ) -> Result<Attempt> {
        let mut so_far = Attempt::default();
        let mut waiting = tests.to_vec();
        while !waiting.is_empty() && (so_far.outcomes.is_empty() || !enough(&so_far)) {
            let mut run = self.start(&waiting, subject, attempt, guide)?;
            run.transcript = std::mem::take(&mut so_far.transcript);
            let stop = self.follow(&mut run, subject, &mut waiting, &mut so_far.outcomes)?;
            so_far.transcript = std::mem::take(&mut run.transcript);
            if stop.is_none() {
                run.finish();
            }
        }
        if let Some(observe) = self.worker.observer {
            observe(&subject.label(), &so_far);
        }
        Ok(so_far)
    }

    /// If a variant answers these calls just as recorded, whether it drew on its generator to do so.
    pub fn answers_alike(&self, variant: &Variant, recorded: &Transcript) -> Result<Option<bool>> {
        if !self.task.pure || recorded.tangled || self.worker.observer.is_some() {
            return Ok(None);
        }
        let mut allowance = self.worker.engine.assignment.manifest.allowance(Some(self.task));
        allowance.call = self.shortened(allowance.call);
        Callee::new(&self.worker.site, Target::Variant(variant.clone()), allowance)
            .replay(&recorded.steps)
    }

    fn shortened(&self, limit: Duration) -> Duration {
        limit.min((self.slowest.get() * SLOWDOWN_ALLOWED).max(Duration::from_secs(1)))
    }

    fn start<'r>(
        &'r self,
        tests: &[String],
        subject: Subject<'r>,
        attempt: u32,
        guide: Guide<'r>,
    ) -> Result<Run<'r>> {
        let variant = match subject {
            Subject::Correct(variant) | Subject::Changed(variant) => variant.clone(),
            Subject::OwnCode | Subject::OwnCodeApart(_) => Variant::default(),
        };
        let mut plan = self.worker.plan(
            self.task,
            Target::Variant(variant),
            attempt,
            Recording::Guessing(guide),
        );
        match subject {
            Subject::Correct(_) => {}
            Subject::Changed(_) => {
                plan.caller_time = self.shortened(plan.caller_time);
                plan.allowance.call = self.shortened(plan.allowance.call);
            }
            Subject::OwnCode => plan.caller_time = plan.allowance.own_code,
            Subject::OwnCodeApart(target) => {
                (plan.target, plan.recording) = (target.clone(), Recording::Off);
            }
        }
        let own_code = matches!(subject, Subject::OwnCode);
        let Probed { source, traceless, .. } = self.probed;
        let job = Job::Test {
            source: source.clone(),
            traceless: tests.iter().all(|test| traceless.tests.contains(test))
                && (traceless.code || !own_code),
            tests: tests.to_vec(),
            seed: plan.seed,
            own_code,
        };
        Run::start(&self.worker.site, &self.host, job, plan)
    }

    /// Gives an outcome to at least one of the waiting tests, and says what stopped the run, if anything.
    fn follow(
        &self,
        run: &mut Run,
        subject: Subject,
        waiting: &mut Vec<String>,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<Option<Stop>> {
        let (mut current, mut since) = (None, Instant::now());
        while !waiting.is_empty() {
            let (end, stop) = match run.next_event()? {
                Event::Begin(test) if current.is_none() && waiting.contains(&test) => {
                    current = Some(test);
                    continue;
                }
                Event::End(end) if current.is_some() => (end, None),
                Event::Stopped(stop, end) => (end, Some(stop)),
                _ => {
                    let failure = Failure::new(Cause::BlewUp, format!("it {}", Stop::Garbled));
                    (End { failure: Some(failure), ..End::default() }, Some(Stop::Garbled))
                }
            };
            if end.failure.is_none() && matches!(subject, Subject::Correct(_)) {
                self.slowest.set(self.slowest.get().max(since.elapsed()));
            }
            since = Instant::now();
            let output = if end.failure.is_some() || self.worker.observer.is_some() {
                run.take_output()
            } else {
                String::new()
            };
            // What stops a run outside any test, as while its file loads, would stop each of them.
            let ended: Vec<_> = waiting
                .extract_if(.., |test| current.as_ref().is_none_or(|current| current == test))
                .collect();
            outcomes.extend(ended.into_iter().map(|test| Outcome {
                test,
                failure: end.failure.clone(),
                random: end.random,
                timed_out: stop.is_some_and(Stop::is_timeout),
                end: run.transcript.end(),
                output: output.clone(),
            }));
            current = None;
            if stop.is_some() {
                return Ok(stop);
            }
        }
        Ok(None)
    }
}

impl Subject<'_> {
    fn label(self) -> String {
        match self {
            Subject::OwnCode => "own-code".into(),
            Subject::OwnCodeApart(_) => "own-code-apart".into(),
            Subject::Correct(variant) | Subject::Changed(variant) => match &variant.fault {
                Some(fault) => fault.clone(),
                None if variant.alternatives.is_empty() => "reference".into(),
                None => variant.alternatives.join("+"),
            },
        }
    }
}
