//! Makes an assignment's fixtures for a term. The same term gives the same bytes on any machine.

mod cases;

use crate::assignment::{Assignment, CASES_FILE, KEY_FILE, TERM_FILE, Term};
use crate::bundled;
use crate::engine::{Engine, Options};
use crate::files::Files;
use anyhow::Result;
use faultmark_kit::random::mix_name;
use std::collections::BTreeMap;
use std::fmt::Write;

/// TOML holds no larger integer, and JSON readers none exactly.
const SEED_BITS: u32 = 53;

pub struct Regenerated {
    /// An engine for the assignment as it is in the new term.
    pub engine: Engine,
    pub fixtures: Files,
}

pub fn seed_of(salt: &str, term: &str) -> u64 {
    mix_name(mix_name(0, salt), term) >> (u64::BITS - SEED_BITS)
}

pub fn regenerate(
    old: &Assignment,
    name: &str,
    held_back_share: f64,
    options: impl Fn() -> Options,
) -> Result<Regenerated> {
    let manifest = &old.manifest;
    let seed = seed_of(&format!("{}/{}", manifest.name, manifest.salt), name);
    let catalogue = Engine::new(old.clone(), options())?;
    let mut held_back = BTreeMap::new();
    for (task, entry) in catalogue.entries().filter(|(task, _)| task.points.test.0 > 0.0) {
        let mut ids: Vec<_> = entry.faults.iter().map(|fault| fault.id.clone()).collect();
        ids.sort_by_key(|id| mix_name(mix_name(seed, task.id()), id));
        // Students always keep one to practise on.
        ids.truncate(
            ((ids.len() as f64 * held_back_share).round() as usize)
                .min(ids.len().saturating_sub(1)),
        );
        ids.sort();
        held_back.extend((!ids.is_empty()).then(|| (task.id().to_owned(), ids)));
    }
    let mut term = Term {
        name: name.into(),
        seed,
        held_back_share,
        held_back,
        key: old.term.key.clone(),
        ..Term::default()
    };
    let mut fixtures = Files::new();
    let mut add =
        |name: &str, text: String| fixtures.insert(old.fixture(name), text.into_bytes().into());
    let generated = bundled::term(manifest.catalogue, seed, |name| {
        old.files.get(&old.fixture(name)).map(|bytes| &**bytes)
    });
    generated.files.into_iter().for_each(|(name, text)| drop(add(name, text)));
    term.key.extend(generated.key);
    add(TERM_FILE, toml::to_string(&term)?);
    if manifest.tasks.iter().any(|task| task.written.is_some()) {
        add(KEY_FILE, answer_key(old, &term)?);
    }
    let files = old.files.clone().into_iter().chain(fixtures.clone()).collect();
    let engine = Engine::new(
        Assignment::from_files(old.manifest_file.clone(), old.root.clone(), files)?,
        options(),
    )?;
    fixtures.insert(
        old.fixture(CASES_FILE),
        cases::generate(&engine, &generated.program_calls)?.into_bytes().into(),
    );
    Ok(Regenerated { engine, fixtures })
}

fn answer_key(assignment: &Assignment, term: &Term) -> Result<String> {
    let mut text = format!("# Answer key of {}, {}\n", assignment.manifest.name, term.name);
    for question in assignment
        .manifest
        .tasks
        .iter()
        .flat_map(|task| &task.written)
        .flat_map(|written| &written.questions)
    {
        write!(
            text,
            "\n## {} ({} points)\n\n{}\n",
            question.label, question.points.0, question.prompt
        )?;
        for (heading, body) in [("Answer", &question.answer(term)), ("Rubric", &question.rubric)] {
            if !body.is_empty() {
                write!(text, "\n{heading}: {body}\n")?;
            }
        }
    }
    Ok(text)
}
