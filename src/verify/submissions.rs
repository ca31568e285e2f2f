//! Grades the model submission, which must earn everything, and the starters, which must earn nothing.

use crate::assignment::submission_of;
use crate::engine::Engine;
use crate::feedback::{Remark, Tone, falls_short, remarks};
use crate::manifest::Language;
use crate::result::{TaskResult, label};
use anyhow::Result;

pub fn model(engine: &Engine) -> Result<Vec<Remark>> {
    let folder = engine.assignment().fixture("model");
    let model = submission_of(engine.assignment().folder(&folder));
    if model.files.is_empty() {
        return Ok(vec![Remark::new(
            Tone::Bad,
            format!("There is none. Put a submission that earns full marks in {folder}/."),
        )]);
    }
    let result = engine.grade_one("model", Ok(model), |_, _| {})?;
    let mut found = Vec::new();
    for task in engine.tasks().filter(|task| task.written.is_none()) {
        let Some(mut graded) = result.tasks.iter().find(|graded| graded.id == task.id()).cloned()
        else {
            found.push(Remark::new(Tone::Bad, format!("It does not attempt {}.", task.id())));
            continue;
        };
        graded.fault_details.values_mut().for_each(|detail| detail.held_back = false);
        let is_fussy =
            graded.tests.iter().any(|test| !test.assumes.is_empty() || !test.rejects.is_empty());
        if falls_short(&graded) || is_fussy || graded.unmarked > 0.0 {
            found.push(
                Remark::new(Tone::Bad, format!("It falls short on {}.", task.id()))
                    .with(complaints(&graded)),
            );
        }
        for (id, _) in graded.fault_details.iter().filter(|(_, detail)| detail.by_chance) {
            found.push(Remark::new(
                Tone::Note,
                format!("Its tests of {} catch {id} only under some seeds.", task.id()),
            ));
        }
    }
    if found.iter().all(|remark| remark.tone != Tone::Bad) {
        found.insert(
            0,
            Remark::new(
                Tone::Good,
                "It earns full marks, accepts every alternative and catches every fault.",
            ),
        );
    }
    Ok(found)
}

pub fn starters(engine: &Engine) -> Result<Vec<Remark>> {
    let mut found = Vec::new();
    for language in [Language::Python, Language::Rust] {
        let (files, name) = (engine.assignment().starter(language)?, label(language));
        if files.is_empty() {
            continue;
        }
        let result = engine.grade_one("starter", Ok(submission_of(&files)), |_, _| {})?;
        let earning: Vec<_> = result
            .tasks
            .iter()
            .filter(|task| task.score > 0.0)
            .map(|task| format!("{} earns {}", task.id, task.score))
            .collect();
        found.push(match result.tasks.iter().find(|task| task.has_error()) {
            Some(failed) => {
                Remark::new(Tone::Note, format!("The {name} starter could not be graded here."))
                    .with(complaints(failed))
            }
            None if earning.is_empty() => {
                Remark::new(Tone::Good, format!("The {name} starter earns nothing."))
            }
            None => {
                let advice =
                    "Mark a group of checks that it fails as `required`, or take more out of it.";
                Remark::new(Tone::Bad, format!("The {name} starter earns points. {advice}"))
                    .with(earning)
            }
        });
    }
    if found.is_empty() {
        found.push(Remark::new(
            Tone::Note,
            format!("There is none in {}/.", engine.assignment().fixture("starter")),
        ));
    }
    Ok(found)
}

fn complaints(task: &TaskResult) -> impl Iterator<Item = String> {
    let said =
        remarks(task).into_iter().filter(|remark| matches!(remark.tone, Tone::Bad | Tone::Note));
    said.flat_map(|remark| {
        [remark.text]
            .into_iter()
            .chain(remark.details.into_iter().map(|detail| format!("  {detail}")))
    })
}
