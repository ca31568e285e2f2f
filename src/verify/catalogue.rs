//! Holds a task's checks against each of its variants.

use crate::engine::{Checked, Engine, Worker};
use crate::feedback::{Remark, Tone, explain};
use crate::manifest::Task;
use crate::run::{Callee, Effect, Step, Target, Transcript};
use anyhow::Result;
use faultmark_kit::protocol::{Call, Cause, Entry, TaskEntry, Variant};
use indexmap::{IndexMap, IndexSet};
use std::collections::HashSet;

/// Each verdict must hold under this many seeds.
const SEEDS: u32 = 4;
/// Each share of faults runs the reference again, to compare with.
const FAULTS_AT_ONCE: usize = 3;
const MOST_COMPARED_CALLS: usize = 500;

struct Proof<'a> {
    worker: &'a Worker<'a>,
    task: &'a Task,
    entry: &'a TaskEntry,
    /// What each group did on the reference.
    reference: Vec<Checked>,
}

/// What was found about one fault, with a digest of its behaviour.
struct Proved {
    remark: Remark,
    behaviour: blake3::Hash,
}

/// The remarks on each task that has code, in order.
pub fn verify<'e>(engine: &'e Engine) -> Result<Vec<(&'e Task, Vec<Remark>)>> {
    let tasks: Vec<_> = engine.entries().collect();
    let on_correct = engine.in_parallel(&tasks, |worker, &(task, entry)| {
        Proof::new(worker, task, entry)?.correct_variants()
    })?;
    let shares: Vec<_> = (tasks.iter())
        .flat_map(|&(task, entry)| {
            entry.faults.chunks(FAULTS_AT_ONCE).map(move |faults| (task, entry, faults))
        })
        .collect();
    let on_faults = engine.in_parallel(&shares, |worker, &(task, entry, faults)| {
        let proof = Proof::new(worker, task, entry)?;
        let prove = |fault| {
            let runs = proof.run_all(&proof.variant(None, Some(fault)), 0)?;
            Ok(Proved {
                remark: proof.fault(fault, &runs)?,
                behaviour: proof.behaviour(fault, &runs)?,
            })
        };
        faults.iter().map(prove).collect::<Result<Vec<_>>>()
    })?;
    let mut proved = on_faults.into_iter().flatten();
    let complete = |((task, entry), remarks): ((&'e Task, &TaskEntry), Vec<Remark>)| {
        (task, [remarks, summarise(task, entry, &mut proved)].concat())
    };
    Ok(tasks.into_iter().zip(on_correct).map(complete).collect())
}

fn summarise(task: &Task, entry: &TaskEntry, proved: impl Iterator<Item = Proved>) -> Vec<Remark> {
    let mut remarks = Vec::new();
    if entry.faults.is_empty() && task.has_test() {
        remarks.push(Remark::new(
            Tone::Bad,
            "It has no faults, so an empty test earns full marks. Write some.",
        ));
    }
    let mut behaviours = IndexMap::<_, Vec<&str>>::new();
    for (fault, Proved { remark, behaviour }) in entry.faults.iter().zip(proved) {
        remarks.push(remark);
        if fault.text.trim().is_empty() {
            remarks.push(Remark::new(Tone::Note, format!("{} has no hint.", fault.id)));
        }
        behaviours.entry(behaviour).or_default().push(&fault.id);
    }
    let alike = behaviours.values().filter(|faults| faults.len() > 1);
    remarks.extend(alike.map(|faults| {
        Remark::new(
            Tone::Note,
            format!("{} behave alike on every call of the checks.", faults.join(" and ")),
        )
    }));
    remarks
}

fn catches(run: &Checked) -> bool {
    run.result.failure.as_ref().is_some_and(|failure| failure.cause != Cause::Unclear)
}

impl<'a> Proof<'a> {
    fn new(worker: &'a Worker<'a>, task: &'a Task, entry: &'a TaskEntry) -> Result<Self> {
        let proof = Proof { worker, task, entry, reference: Vec::new() };
        Ok(Proof { reference: proof.run_all(&proof.variant(None, None), 0)?, ..proof })
    }

    fn variant(&self, alternative: Option<&Entry>, fault: Option<&Entry>) -> Variant {
        let alternatives = alternative.iter().map(|entry| entry.id.clone()).collect();
        Variant {
            task: self.task.id().into(),
            alternatives,
            fault: fault.map(|entry| entry.id.clone()),
        }
    }

    fn run(&self, group: &str, variant: &Variant, attempt: u32) -> Result<Checked> {
        self.worker.check(self.task, group, Target::Variant(variant.clone()), attempt)
    }

    fn run_all(&self, variant: &Variant, attempt: u32) -> Result<Vec<Checked>> {
        self.entry.checks.iter().map(|group| self.run(group, variant, attempt)).collect()
    }

    fn correct_variants(&self) -> Result<Vec<Remark>> {
        let mut remarks = Vec::new();
        for alternative in [None].into_iter().chain(self.entry.alternatives.iter().map(Some)) {
            let name = alternative
                .map_or("the reference".into(), |entry| format!("the alternative {}", entry.id));
            for attempt in 0..SEEDS {
                let runs = self.run_all(&self.variant(alternative, None), attempt)?;
                if let Some((group, failure)) = runs
                    .iter()
                    .find_map(|run| Some((&run.result.name, run.result.failure.as_ref()?)))
                {
                    remarks.push(
                        Remark::new(Tone::Bad, format!("The check `{group}` rejects {name}."))
                            .with(explain(failure)),
                    );
                    break;
                }
            }
        }
        if remarks.is_empty() {
            let ids: String =
                self.entry.alternatives.iter().map(|entry| format!(", {}", entry.id)).collect();
            remarks.push(Remark::new(Tone::Good, format!("The checks accept the reference{ids}.")));
        }
        Ok(remarks)
    }

    fn fault(&self, fault: &Entry, first_runs: &[Checked]) -> Result<Remark> {
        let catcher = first_runs.iter().position(catches);
        let is_caught = |variant: &Variant, attempt| {
            let groups: IndexSet<_> = catcher.into_iter().chain(0..first_runs.len()).collect();
            for group in groups {
                if catches(&self.run(&self.entry.checks[group], variant, attempt)?) {
                    return anyhow::Ok(true);
                }
            }
            Ok(false)
        };
        let mut caught = u32::from(catcher.is_some());
        for attempt in 1..SEEDS {
            caught += u32::from(is_caught(&self.variant(None, Some(fault)), attempt)?);
        }
        let id = &fault.id;
        let Some(catcher) = catcher.filter(|_| caught == SEEDS) else {
            return Ok(Remark::new(
                Tone::Bad,
                match caught {
                    0 => format!("No check catches {id}. Add one, or remove the fault."),
                    _ => format!(
                        "{id} is caught only by luck, under {caught} of {SEEDS} seeds. Make the fault or a check stronger."
                    ),
                },
            ));
        };
        for alternative in &self.entry.alternatives {
            if !is_caught(&self.variant(Some(alternative), Some(fault)), 0)? {
                return Ok(Remark::new(
                    Tone::Bad,
                    format!(
                        "{id} is not caught once it is built on the alternative {}.",
                        alternative.id
                    ),
                ));
            }
        }
        Ok(Remark::new(
            Tone::Good,
            format!(
                "{id}: {}",
                self.witness(&first_runs[catcher], &self.reference[catcher].transcript)
            ),
        ))
    }

    fn witness(&self, run: &Checked, correct: &Transcript) -> String {
        let mut failure = run.result.failure.clone().unwrap_or_default();
        (failure.line, failure.code) = (None, None);
        let difference = run
            .transcript
            .first_difference(correct)
            .map(|step| run.transcript.steps[step].to_string());
        let told = explain(&failure).into_iter().next().unwrap_or_default();
        let mut witness = difference.filter(|_| failure.call.is_none()).unwrap_or(told);
        self.worker.site.scrub(&mut witness);
        witness
    }

    /// A digest of what a fault does under the checks, and on the calls that a failed check never got to.
    fn behaviour(&self, fault: &Entry, runs: &[Checked]) -> Result<blake3::Hash> {
        let mut digest = blake3::Hasher::new();
        for step in runs.iter().flat_map(|run| &run.transcript.steps) {
            digest.update(format!("{:?}", step.effect).as_bytes());
        }
        let allowance = self.worker.site.assignment.manifest.allowance(Some(self.task));
        let mut callee = Callee::new(
            &self.worker.site,
            Target::Variant(self.variant(None, Some(fault))),
            allowance,
        );
        let mut seen = HashSet::new();
        let steps = self
            .reference
            .iter()
            .filter(|run| self.task.pure && !run.transcript.tangled)
            .flat_map(|run| &run.transcript.steps);
        for Step { call, seed, .. } in
            steps.filter(|step| seen.insert(step.call.to_string())).take(MOST_COMPARED_CALLS)
        {
            let Some(reply) = callee.ask(Call { seed: Some(*seed), ..Call::clone(call) })? else {
                break;
            };
            digest.update(format!("{:?}", Effect::of(&reply, None)).as_bytes());
        }
        Ok(digest.finalize())
    }
}
