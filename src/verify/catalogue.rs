//! Holds a task's checks against each of its variants.

use crate::engine::{Checked, Engine, Worker};
use crate::feedback::{Remark, Tone, explain};
use crate::manifest::Task;
use crate::run::{Callee, Effect, Target};
use anyhow::Result;
use faultmark_kit::protocol::{Call, Cause, Entry, TaskEntry, Variant};
use indexmap::{IndexMap, IndexSet};
use std::collections::HashSet;

/// Each verdict must hold under this many seeds.
const SEEDS: u32 = 4;
const MOST_COMPARED_CALLS: usize = 500;

struct Proof<'a> {
    worker: &'a Worker<'a>,
    task: &'a Task,
    entry: &'a TaskEntry,
}

/// What the checks made of one correct variant under one seed.
struct Tried {
    rejection: Option<Remark>,
    /// From the reference's first seed, the calls to compare faults on.
    calls: Vec<Call>,
}

/// What the checks made of one fault under the first seed.
struct Seen {
    /// The first group that caught it, with the call that shows the fault.
    catch: Option<(usize, String)>,
    behaviour: blake3::Hash,
}

/// The remarks on each task that has code, in order.
pub fn verify(engine: &Engine) -> Result<Vec<(&Task, Vec<Remark>)>> {
    let tasks: Vec<_> = engine.entries().collect();
    let trials = tasks.iter().map(|&(task, entry)| {
        let seeds = |alternative| (0..SEEDS).map(move |attempt| (alternative, attempt));
        let trials = correct_variants(entry).flat_map(seeds);
        trials.map(move |(alternative, attempt)| (task, entry, alternative, attempt))
    });
    let tried = in_groups(engine, trials, |worker, &(task, entry, alternative, attempt)| {
        Proof { worker, task, entry }.try_correct(alternative, attempt)
    })?;

    let mut faults = Vec::new();
    for (&(task, entry), tried) in tasks.iter().zip(&tried) {
        faults.extend(entry.faults.iter().map(|fault| (task, entry, fault, &tried[0].calls)));
    }
    let seen = engine.in_parallel(&faults, |worker, &(task, entry, fault, calls)| {
        Proof { worker, task, entry }.see(fault, calls)
    })?;

    let repeats = faults.iter().zip(&seen).map(|(&(task, entry, fault, _), seen)| {
        let on_reference = (1..SEEDS).map(|attempt| (None, attempt));
        let bases = on_reference.chain(entry.alternatives.iter().map(|it| (Some(it), 0)));
        bases.map(move |base| (task, entry, fault, seen, base))
    });
    let again =
        in_groups(engine, repeats, |worker, &(task, entry, fault, seen, (base, attempt))| {
            let proof = Proof { worker, task, entry };
            proof.is_caught(&proof.variant(base, Some(fault)), attempt, seen)
        })?;

    let mut findings = seen.iter().zip(&again);
    let sections = tasks.iter().zip(&tried).map(|(&(task, entry), tried)| {
        (task, [on_correct(entry, tried), on_faults(task, entry, &mut findings)].concat())
    });
    Ok(sections.collect())
}

/// Shares the items of all groups among the workers, and returns what they make, group by group.
fn in_groups<Item: Sync, Made: Send>(
    engine: &Engine,
    groups: impl Iterator<Item = impl Iterator<Item = Item>>,
    job: impl Fn(&Worker, &Item) -> Result<Made> + Sync,
) -> Result<Vec<Vec<Made>>> {
    let groups: Vec<Vec<_>> = groups.map(Iterator::collect).collect();
    let items: Vec<_> = groups.iter().flatten().collect();
    let mut made = engine.in_parallel(&items, |worker, item| job(worker, item))?.into_iter();
    Ok(groups.iter().map(|group| made.by_ref().take(group.len()).collect()).collect())
}

/// The reference, as `None`, and then each alternative.
fn correct_variants(entry: &TaskEntry) -> impl Iterator<Item = Option<&Entry>> {
    [None].into_iter().chain(entry.alternatives.iter().map(Some))
}

fn on_correct(entry: &TaskEntry, tried: &[Tried]) -> Vec<Remark> {
    let first_rejection = |seeds: &[Tried]| seeds.iter().find_map(|tried| tried.rejection.clone());
    let mut remarks: Vec<_> = tried.chunks(SEEDS as usize).filter_map(first_rejection).collect();
    if remarks.is_empty() {
        let ids: String =
            entry.alternatives.iter().map(|entry| format!(", {}", entry.id)).collect();
        remarks.push(Remark::new(Tone::Good, format!("The checks accept the reference{ids}.")));
    }
    remarks
}

fn on_faults<'a>(
    task: &Task,
    entry: &TaskEntry,
    findings: impl Iterator<Item = (&'a Seen, &'a Vec<bool>)>,
) -> Vec<Remark> {
    let mut remarks = Vec::new();
    if entry.faults.is_empty() && task.has_test() {
        remarks.push(Remark::new(
            Tone::Bad,
            "It has no faults, so an empty test earns full marks. Write some.",
        ));
    }
    let mut behaviours = IndexMap::<_, Vec<&str>>::new();
    for (fault, (seen, again)) in entry.faults.iter().zip(findings) {
        remarks.push(on_fault(entry, &fault.id, seen, again));
        if fault.text.trim().is_empty() {
            remarks.push(Remark::new(Tone::Note, format!("{} has no hint.", fault.id)));
        }
        behaviours.entry(seen.behaviour).or_default().push(&fault.id);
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

/// `again` says whether it was caught under each further seed, and then on each alternative.
fn on_fault(entry: &TaskEntry, id: &str, seen: &Seen, again: &[bool]) -> Remark {
    let (seeds, alternatives) = again.split_at(SEEDS as usize - 1);
    let caught = seen.catch.iter().count() + seeds.iter().filter(|caught| **caught).count();
    let hidden_by = entry.alternatives.iter().zip(alternatives).find(|(_, caught)| !**caught);
    let complaint = match (seen.catch.as_ref().filter(|_| caught == SEEDS as usize), hidden_by) {
        (Some((_, witness)), None) => return Remark::new(Tone::Good, format!("{id}: {witness}")),
        (Some(_), Some((alternative, _))) => {
            format!("{id} is not caught once it is built on the alternative {}.", alternative.id)
        }
        (None, _) if caught == 0 => format!("No check catches {id}. Add one, or remove the fault."),
        (None, _) => format!(
            "{id} is caught only by luck, under {caught} of {SEEDS} seeds. Make the fault or a check stronger."
        ),
    };
    Remark::new(Tone::Bad, complaint)
}

fn catches(run: &Checked) -> bool {
    run.result.failure.as_ref().is_some_and(|failure| failure.cause != Cause::Unclear)
}

impl Proof<'_> {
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

    fn try_correct(&self, alternative: Option<&Entry>, attempt: u32) -> Result<Tried> {
        let runs = self.run_all(&self.variant(alternative, None), attempt)?;
        let name = alternative
            .map_or("the reference".into(), |entry| format!("the alternative {}", entry.id));
        let rejection = runs.iter().find_map(|Checked { result, .. }| {
            let text = format!("The check `{}` rejects {name}.", result.name);
            Some(Remark::new(Tone::Bad, text).with(explain(result.failure.as_ref()?)))
        });
        let is_compared = self.task.pure && alternative.is_none() && attempt == 0;
        let mut seen = HashSet::new();
        let calls = (runs.iter())
            .filter(|run| is_compared && !run.transcript.tangled)
            .flat_map(|run| &run.transcript.steps)
            .filter(|step| seen.insert(step.call.to_string()))
            .map(|step| Call { seed: Some(step.seed), ..Call::clone(&step.call) });
        Ok(Tried { rejection, calls: calls.take(MOST_COMPARED_CALLS).collect() })
    }

    fn see(&self, fault: &Entry, calls: &[Call]) -> Result<Seen> {
        let runs = self.run_all(&self.variant(None, Some(fault)), 0)?;
        let catch = match runs.iter().position(catches) {
            Some(group) => Some((group, self.witness(&runs[group])?)),
            None => None,
        };
        Ok(Seen { catch, behaviour: self.behaviour(fault, &runs, calls)? })
    }

    /// Starts with the group that caught it before.
    fn is_caught(&self, variant: &Variant, attempt: u32, seen: &Seen) -> Result<bool> {
        let likeliest = seen.catch.iter().map(|(group, _)| *group);
        for group in likeliest.chain(0..self.entry.checks.len()).collect::<IndexSet<_>>() {
            if catches(&self.run(&self.entry.checks[group], variant, attempt)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The call that the check failed on, or else the first on which the reference does otherwise.
    fn witness(&self, run: &Checked) -> Result<String> {
        let mut failure = run.result.failure.clone().unwrap_or_default();
        (failure.line, failure.code) = (None, None);
        let mut witness = explain(&failure).into_iter().next().unwrap_or_default();
        if failure.call.is_none() {
            let correct = self.run(&run.result.name, &self.variant(None, None), 0)?;
            if let Some(step) = run.transcript.first_difference(&correct.transcript) {
                witness = run.transcript.steps[step].to_string();
            }
        }
        self.worker.site.scrub(&mut witness);
        Ok(witness)
    }

    /// A digest of what a fault does under the checks, and on the calls that a failed check never got to.
    fn behaviour(&self, fault: &Entry, runs: &[Checked], calls: &[Call]) -> Result<blake3::Hash> {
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
        for call in calls {
            let Some(reply) = callee.ask(call.clone())? else { break };
            digest.update(format!("{:?}", Effect::of(&reply, None)).as_bytes());
        }
        Ok(digest.finalize())
    }
}
