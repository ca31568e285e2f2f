//! Finds out once what a submitted file defines, and which of its statements runs must skip.

use super::Worker;
use crate::hosts::{Prepared, Ready};
use crate::manifest::Task;
use crate::run::{Event, Recording, Run, Target};
use anyhow::{Result, bail};
use faultmark_kit::protocol::{Cause, Failure, Found, Job, Source, Traceless, Variant};
use std::sync::Arc;

/// Each costs a whole time limit.
const MOST_FATAL_STATEMENTS: usize = 8;

#[derive(Default)]
pub struct Probed {
    pub source: Source,
    pub found: Found,
    pub traceless: Traceless,
}

impl Worker<'_> {
    pub(super) fn probe(&self, ready: &Arc<Ready>, task: &Task, file: &str) -> Result<Probed> {
        let mut source = Source { file: file.into(), skip: Vec::new() };
        let unreadable = |source, failure| {
            let found = Found { unreadable: Some(failure), ..Found::default() };
            Ok(Probed { source, found, ..Probed::default() })
        };
        match &ready.prepared {
            Prepared::Broken(failure) => return unreadable(source, failure.clone()),
            Prepared::Forking(launch) if let Some(failure) = launch.broken.get(file) => {
                return unreadable(source, failure.clone());
            }
            _ => {}
        }
        let mut notes = Vec::new();
        loop {
            // Every task in the file shares the result, so it must not depend on which came first.
            let mut plan = self.plan(task, Target::Variant(Variant::default()), 0, Recording::Off);
            plan.allowance = self.site.widest_allowance();
            (plan.seed, plan.caller_time) = (self.engine.seed(), plan.allowance.test);
            let mut run = Run::start(
                &self.site,
                &self.site.zygote(ready)?,
                Job::Probe { source: source.clone() },
                plan,
            )?;
            let mut statement = None;
            let stop = loop {
                match run.next_event()? {
                    Event::Begin(id) => statement = Some(id),
                    Event::End(_) | Event::Catalogue(_) | Event::Traceless(_) => {}
                    Event::Found(mut found) => {
                        source.skip.append(&mut found.skip);
                        found.notes.append(&mut notes);
                        found.notes.iter_mut().for_each(|note| self.site.scrub(note));
                        return Ok(Probed { source, found, ..Probed::default() });
                    }
                    Event::Stopped(stop, _) => break stop,
                }
            };
            let Some(statement) = statement else {
                bail!("loading {file} {stop}: {}", run.take_output().trim())
            };
            if source.skip.contains(&statement) || source.skip.len() == MOST_FATAL_STATEMENTS {
                return unreadable(
                    source,
                    Failure::new(Cause::BlewUp, format!("Loading {file} {stop}.")),
                );
            }
            notes.push(format!(
                "The top-level statement at {statement} {stop}, so it was left out."
            ));
            source.skip.push(statement);
        }
    }

    /// Asks a process in which nothing else has run, as the student's code could give any answer.
    pub(super) fn vet(
        &self,
        ready: &Arc<Ready>,
        task: &Task,
        source: &Source,
    ) -> Result<Traceless> {
        let plan = self.plan(task, Target::Variant(Variant::default()), 0, Recording::Off);
        let job = Job::Vet { source: source.clone() };
        let mut run = Run::start(&self.site, &self.site.zygote(ready)?, job, plan)?;
        let Event::Traceless(traceless) = run.next_event()? else {
            return Ok(Traceless::default());
        };
        run.finish();
        Ok(traceless)
    }
}
