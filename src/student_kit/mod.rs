//! A copy of an assignment that students can check their work against, offline.

mod rust;

use crate::assignment::{Assignment, TERM_FILE, Term, is_code};
use crate::engine::{Engine, Options, course_bindings};
use crate::files::{self, Files};
use crate::hosts::python::Python;
use crate::manifest::{Catalogue, Language};
use crate::regen::seed_of;
use crate::result::label;
use anyhow::{Context, Result, bail};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub fn pack(assignment: &Assignment, options: impl Fn() -> Options) -> Result<Files> {
    let whole = Engine::new(assignment.clone(), options())?;
    // An id that one task holds back is left out of all, as its name alone would give it away.
    let held_back: BTreeSet<&str> =
        assignment.term.held_back.values().flatten().map(String::as_str).collect();
    let mut kit = match assignment.manifest.catalogue {
        Catalogue::Python => python_code(assignment, &held_back, whole.sandbox().scratch())?,
        Catalogue::Rust => rust::library(assignment, &held_back, &options)?,
        Catalogue::Hw5 | Catalogue::Craps => Files::new(),
    };
    let manifest_file = format!("graders/{}.toml", assignment.manifest.name);
    kit.insert(manifest_file.clone(), public_manifest(assignment, &held_back)?.into_bytes().into());
    kit.extend(
        assignment.files.clone().into_iter().filter(|(path, _)| is_public_data(assignment, path)),
    );

    let packed =
        Engine::new(Assignment::from_files(manifest_file.clone(), None, kit.clone())?, options())
            .context("the course does not work without its held-back faults")?;
    let is_bundled = crate::bundled::course(assignment.manifest.catalogue).is_some();
    let (mut practice, mut left_out) = (BTreeMap::new(), BTreeMap::new());
    for task in whole.tasks() {
        let ids = |engine: &Engine| -> Vec<String> {
            engine
                .entry(task)
                .iter()
                .flat_map(|entry| &entry.faults)
                .map(|fault| fault.id.clone())
                .collect()
        };
        let is_secret = |id: &String| {
            if is_bundled {
                assignment.is_held_back(task.id(), id)
            } else {
                held_back.contains(&**id)
            }
        };
        let (secret, shown): (Vec<_>, Vec<_>) = ids(&packed).into_iter().partition(is_secret);
        if let Some(id) = secret.first().filter(|_| !is_bundled) {
            bail!(
                "cannot take the held-back fault {id} out of the code; declare it as `faultmark init` does"
            );
        }
        left_out.insert(task.id().to_owned(), ids(&whole).len() - shown.len());
        practice.insert(task.id().to_owned(), shown);
    }
    let name = assignment.term.name.clone();
    let term =
        Term { seed: seed_of("practice", &name), name, practice, left_out, ..Term::default() };
    kit.insert(assignment.fixture(TERM_FILE), toml::to_string(&term)?.into_bytes().into());
    kit.insert("README.txt".into(), instructions(assignment, &manifest_file)?.into_bytes().into());
    Ok(kit)
}

fn python_code(
    assignment: &Assignment,
    held_back: &BTreeSet<&str>,
    scratch: &Path,
) -> Result<Files> {
    let folder = tempfile::tempdir_in(scratch)?;
    files::write(folder.path(), &assignment.files)?;
    let request = serde_json::json!({
        "folder": folder.path(),
        "held_back": held_back,
        "bindings": course_bindings(&assignment.manifest, Language::Python),
    });
    let answer = Python::new(true).run_module(
        "faultmark_host.packing",
        request.to_string().as_bytes(),
        scratch,
    )?;
    let texts: BTreeMap<String, String> = serde_json::from_slice(&answer)?;
    Ok(texts.into_iter().map(|(path, text)| (path, text.into_bytes().into())).collect())
}

/// Written out anew, so that no comment survives.
fn public_manifest(assignment: &Assignment, held_back: &BTreeSet<&str>) -> Result<String> {
    fn tables<'a>(
        parent: &'a mut toml::Table,
        key: &str,
    ) -> impl Iterator<Item = &'a mut toml::Table> {
        parent
            .get_mut(key)
            .and_then(toml::Value::as_array_mut)
            .into_iter()
            .flatten()
            .filter_map(toml::Value::as_table_mut)
    }
    let mut manifest: toml::Table = toml::from_slice(&assignment.files[&assignment.manifest_file])?;
    manifest.remove("salt");
    for task in tables(&mut manifest, "task") {
        if let Some(faults) = task.get_mut("fault").and_then(toml::Value::as_array_mut) {
            faults.retain(|fault| fault["id"].as_str().is_none_or(|id| !held_back.contains(id)));
        }
        let written = task.get_mut("written").and_then(toml::Value::as_table_mut);
        for question in written.into_iter().flat_map(|written| tables(written, "question")) {
            question.retain(|key, _| key != "rubric" && key != "model_answer");
        }
    }
    Ok(toml::to_string(&manifest)?)
}

/// The starters, the files of a run's home with their licences, and the data that the course's code names.
fn is_public_data(assignment: &Assignment, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_named_in_code = || {
        let mut code =
            assignment.files.iter().filter(|(path, _)| is_code(path) && !path.ends_with(".toml"));
        code.any(|(_, bytes)| String::from_utf8_lossy(bytes).contains(name))
    };
    let is_source = [".py", ".rs", ".toml", ".lock"].iter().any(|ending| name.ends_with(ending));
    let is_private = assignment.is_staff_fixture(path);
    path.starts_with(&assignment.fixture("starter/"))
        || assignment.manifest.home.files.values().any(|source| source.get_ref().0 == path)
        || !is_private && !is_source && (name.contains("LICENSE") || is_named_in_code())
}

fn instructions(assignment: &Assignment, manifest_file: &str) -> Result<String> {
    let mut text = format!(
        "A self-check kit for {}. With Faultmark installed, from this folder:\n\n",
        assignment.manifest.name
    );
    for language in [Language::Python, Language::Rust] {
        if !assignment.starter(language)?.is_empty() {
            text += &format!(
                "  faultmark starter {manifest_file} --language {} --out my-work\n",
                label(language)
            );
        }
    }
    Ok(text
        + &format!(
            "  faultmark check {manifest_file} my-work\n\nGrading may use more faults than this kit has.\n"
        ))
}
