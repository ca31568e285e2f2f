//! `faultmark run`: one call to the reference or a fault.

use super::{FALLS_SHORT, own_work_options, say};
use crate::assignment::Assignment;
use crate::engine::Engine;
use crate::feedback::tame;
use crate::manifest::Catalogue;
use crate::run::{Callee, Target};
use anyhow::{Context, Result, ensure};
use faultmark_kit::protocol::{Call, Variant};
use faultmark_kit::{Value, shorten};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::process::ExitCode;
use std::time::Duration;

/// A person who asks for a billion rounds is willing to wait, and can press Ctrl-C.
const PATIENCE: Duration = Duration::from_secs(3600);

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  faultmark run hw5 dieToKeep '[3, 6, 4, 3, 4]'\n  \
                        faultmark run hw5 dieToKeep '[3, 6, 4, 3, 4]' --fault ties-low\n  \
                        faultmark run craps simulator 100000 7\n  faultmark run hw5 farkle")]
pub struct Args {
    /// A bundled name (hw5, craps) or the path of a manifest
    assignment: String,
    /// The task to call
    name: String,
    /// Python literals; anything else is a string
    #[arg(allow_negative_numbers = true, value_name = "ARG")]
    args: Vec<String>,
    /// Call this fault or alternative instead of the reference
    #[arg(long, value_name = "ID")]
    fault: Option<String>,
    /// Repeat the same random draws
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let assignment = Assignment::open(&args.assignment)?;
    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
    if assignment.manifest.catalogue == Catalogue::Hw5 && args.name == "farkle" {
        faultmark_reference::hw5::farkle::play(io::stdin().lock(), io::stdout(), seed)?;
        return Ok(ExitCode::SUCCESS);
    }
    let engine = Engine::new(assignment, own_work_options())?;
    let manifest = &engine.assignment().manifest;
    let task = manifest.task(&args.name)?;
    let entry = engine
        .entry(task)
        .with_context(|| format!("{} is a written task, with nothing to run", task.id()))?;
    let mut variant = Variant { task: task.id().into(), ..Variant::default() };
    if let Some(id) = args.fault {
        if entry.alternatives.iter().any(|alternative| alternative.id == id) {
            variant.alternatives.push(id);
        } else {
            let ids = entry.faults.iter().map(|fault| fault.id.as_str());
            let named: Vec<_> =
                ids.clone().filter(|id| !engine.assignment().is_held_back(task.id(), id)).collect();
            ensure!(
                ids.clone().any(|known| known == id),
                "{} has no fault `{id}`; try one of {}",
                task.id(),
                named.join(", ")
            );
            variant.fault = Some(id);
        }
    }
    let is_program = task.cpp.is_some();
    let values =
        args.args.iter().map(|text| if is_program { text.as_str().into() } else { literal(text) });
    let call = Call { seed: Some(seed), ..Call::new(task.id(), values.collect()) };
    let worker = engine.worker()?;
    worker.site.reset_home()?;
    let allowance = crate::manifest::Allowance { call: PATIENCE, ..manifest.allowance(Some(task)) };
    let reply = Callee::new(&worker.site, Target::Variant(variant), allowance).ask(call)?;
    let reply = reply.context("it called back, though nothing was passed to it")?;
    say(tame(&reply.output))?;
    match (&reply.raised, &reply.returned) {
        (Some(raised), _) => {
            say(format!("{}\n", tame(&raised.to_string())))?;
            return Ok(ExitCode::from(FALLS_SHORT));
        }
        (None, Value::Int(status)) if is_program => return Ok(ExitCode::from(*status as u8)),
        (None, value) => say(format!("{}\n", tame(&value.to_string())))?,
    }
    for (path, bytes) in worker.site.changed_files()? {
        let text = bytes.map(|bytes| Value::from(&*String::from_utf8_lossy(&bytes)));
        eprintln!(
            "~/{} is now {}",
            path.display(),
            text.map_or("gone".into(), |text| shorten(text, 200))
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn literal(text: &str) -> Value {
    text.trim().parse().ok().and_then(|parsed| convert(&parsed)).unwrap_or_else(|| text.into())
}

fn convert(parsed: &py_literal::Value) -> Option<Value> {
    use py_literal::Value as Literal;
    let all = |items: &[Literal]| items.iter().map(convert).collect::<Option<Vec<_>>>();
    Some(match parsed {
        Literal::None => Value::None,
        Literal::Boolean(truth) => Value::Bool(*truth),
        Literal::Integer(number) => {
            number.try_into().map_or_else(|_| Value::BigInt(format!("{number:x}")), Value::Int)
        }
        Literal::Float(number) => Value::Float(*number),
        Literal::String(text) => text.as_str().into(),
        Literal::Bytes(bytes) => Value::Bytes(bytes.clone()),
        Literal::List(items) => Value::List(all(items)?),
        Literal::Tuple(items) => Value::Tuple(all(items)?),
        Literal::Set(items) => Value::Set(all(items)?),
        Literal::Dict(pairs) => Value::Dict(
            pairs
                .iter()
                .map(|(key, item)| convert(key).zip(convert(item)))
                .collect::<Option<_>>()?,
        ),
        Literal::Complex(_) => return None,
    })
}
