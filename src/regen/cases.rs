//! A sample of the calls that the checks make in a term, with the reference's answers.

use crate::engine::{Engine, Worker};
use crate::manifest::Task;
use crate::run::{Callee, Effect, Step, Target};
use anyhow::Result;
use faultmark_kit::protocol::{Call, TaskEntry, Variant};
use faultmark_kit::random::mix_name;
use indexmap::IndexSet;
use std::rc::Rc;

const CASES_PER_TASK: usize = 25;

/// One line of JSON for each case. A program's checks depend on the clock, so `program_calls` stand in for them.
pub fn generate(engine: &Engine, program_calls: &[Call]) -> Result<String> {
    let tasks: Vec<_> = engine.entries().collect();
    let lines = engine.in_parallel(&tasks, |worker, (task, entry)| {
        let steps = if task.cpp.is_some() {
            program_steps(worker, task, program_calls)?
        } else {
            check_steps(worker, task, entry)?
        };
        let describe = |step: &Step| {
            let mut case = step.to_string();
            worker.site.scrub(&mut case);
            case
        };
        let mut cases: Vec<_> =
            steps.iter().map(describe).collect::<IndexSet<_>>().into_iter().enumerate().collect();
        cases.sort_by_cached_key(|(_, case)| mix_name(engine.seed(), case));
        cases.truncate(CASES_PER_TASK);
        cases.sort();
        Ok(cases
            .iter()
            .map(|(_, case)| format!("{}\n", serde_json::json!({"task": task.id(), "case": case})))
            .collect::<String>())
    })?;
    Ok(lines.concat())
}

fn reference(task: &Task) -> Target<'static> {
    Target::Variant(Variant { task: task.id().into(), ..Variant::default() })
}

fn check_steps(worker: &Worker, task: &Task, entry: &TaskEntry) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for group in &entry.checks {
        steps.extend(worker.check(task, group, reference(task), 0)?.transcript.steps);
    }
    // With scripted helpers, an answer means nothing apart from its script.
    steps.retain(|step| step.call.replaced.is_empty() && step.effect != Effect::CalledBack);
    Ok(steps)
}

fn program_steps(worker: &Worker, task: &Task, calls: &[Call]) -> Result<Vec<Step>> {
    let mut callee = Callee::new(
        &worker.site,
        reference(task),
        worker.site.assignment.manifest.allowance(Some(task)),
    );
    let mut steps = Vec::new();
    for call in calls.iter().filter(|call| call.name == task.id()).cloned() {
        steps.extend(callee.ask(call.clone())?.map(|reply| Step {
            call: Rc::new(call),
            seed: 0,
            effect: Effect::of(&reply, None),
        }));
    }
    Ok(steps)
}
