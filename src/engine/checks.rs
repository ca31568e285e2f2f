//! Runs the staff's checks on an implementation.

use super::Worker;
use super::suite::{Attempt, Outcome};
use crate::manifest::Task;
use crate::result::CheckResult;
use crate::run::{Event, Plan, Recording, Run, Stop, Target, Transcript};
use anyhow::{Result, bail};
use faultmark_confine::{Ending, Limit};
use faultmark_kit::protocol::{Cause, Failure, Job};
use faultmark_kit::random::mix_name;

pub struct Checked {
    pub result: CheckResult,
    pub notes: Vec<String>,
    /// Kept only for a variant.
    pub transcript: Transcript,
}

impl Worker<'_> {
    pub(super) fn plan<'r>(
        &self,
        task: &'r Task,
        target: Target<'r>,
        attempt: u32,
        recording: Recording<'r>,
    ) -> Plan<'r> {
        let allowance = self.engine.assignment.manifest.allowance(Some(task));
        let seed = self.engine.run_seed(task, attempt);
        Plan { task: Some(task), target, seed, allowance, caller_time: allowance.test, recording }
    }

    /// Runs one group.
    pub fn check(&self, task: &Task, group: &str, target: Target, attempt: u32) -> Result<Checked> {
        let is_watched = self.observer.is_some() || matches!(target, Target::Variant(_));
        let recording = if is_watched { Recording::Plain } else { Recording::Off };
        let mut plan = self.plan(task, target, attempt, recording);
        plan.seed = mix_name(plan.seed, group);
        // Code that calls back without end must reach its own limit before the checks reach theirs.
        plan.caller_time = plan.allowance.build.max(plan.allowance.own_code * 4);
        let job = Job::Check { task: task.id().into(), group: group.into(), seed: plan.seed };
        let mut run = Run::start(&self.site, &self.site.course()?, job, plan)?;
        let (end, is_whole) = loop {
            match run.next_event()? {
                Event::End(end) => break (end, true),
                Event::Stopped(_, end)
                    if end
                        .failure
                        .as_ref()
                        .is_some_and(|failure| failure.cause == Cause::Callee) =>
                {
                    break (end, false);
                }
                // The two share a home, so the checks may be the first to be seen with a full one.
                Event::Stopped(stop, mut end)
                    if run.callee_is_catalogue() && stop.is_timeout()
                        || stop == Stop::Ended(Ending::Exceeded(Limit::Disk)) =>
                {
                    end.failure = Some(Failure::new(Cause::Callee, format!("it {stop}")));
                    break (end, false);
                }
                Event::Stopped(stop, _) => {
                    bail!("the checks `{group}` {stop}: {}", run.take_output().trim())
                }
                _ => {}
            }
        };
        if let Some(observe) = self.observer {
            let outcome =
                Outcome { test: group.into(), failure: end.failure.clone(), ..Outcome::default() };
            observe(
                "checks",
                &Attempt {
                    transcript: std::mem::take(&mut run.transcript),
                    outcomes: vec![outcome],
                },
            );
        }
        let result = CheckResult { name: group.into(), failure: end.failure };
        let transcript = std::mem::take(&mut run.transcript);
        if is_whole {
            run.finish();
        }
        Ok(Checked { result, notes: end.notes, transcript })
    }
}
