//! Makes the staff's code ready, and holds its catalogue against the manifest.

use super::work::binding;
use crate::assignment::{Assignment, submission_of};
use crate::hosts::{Hosts, Prepared, Ready, Source, native};
use crate::manifest::{Catalogue, Language, Manifest, Task};
use crate::run::{Event, Plan, Recording, Run, Site, Target};
use anyhow::{Context, Result, bail, ensure};
use faultmark_confine::Sandbox;
use faultmark_kit::protocol::{Binding, Entry, Job, Setup, TaskEntry, Variant};
use faultmark_lms::Submission;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

pub fn open(
    assignment: &Assignment,
    sandbox: &Sandbox,
    hosts: &Hosts,
) -> Result<(Arc<Ready>, Vec<TaskEntry>)> {
    let manifest = &assignment.manifest;
    let (course, mut catalogue) = match crate::bundled::course(manifest.catalogue) {
        Some(bundled) => {
            let launch =
                |source: &Source| native::launch(source.setup.clone(), None).map(Prepared::Forking);
            let ready = Ready::new(
                (assignment, sandbox, &sandbox.cell()?),
                &Submission::default(),
                Setup::default(),
                launch,
            )?;
            (Arc::new(ready), bundled.describe())
        }
        None => load(assignment, sandbox, hosts).context("cannot load the course's code")?,
    };
    for task in manifest.tasks.iter().filter(|task| task.written.is_none()) {
        let mut entry = catalogue.iter_mut().find(|entry| entry.id == task.id());
        if let (Some(entry), Some(practice)) = (&mut entry, assignment.term.practice.get(task.id()))
        {
            entry.faults.retain(|fault| practice.contains(&fault.id));
        }
        complete(manifest, task, entry)
            .with_context(|| format!("cannot use {}", assignment.manifest_file))?;
    }
    Ok((course, catalogue))
}

/// The tasks as the staff's code knows them: by their names in `language`, where they have any.
pub fn course_bindings(manifest: &Manifest, language: Language) -> Vec<Binding> {
    let bindings = manifest.tasks.iter().filter_map(|task| {
        let (_, names) = task.languages().min_by_key(|(spoken, _)| *spoken != language)?;
        Some(binding(manifest, task, names, |wanted| Some(wanted.into())))
    });
    bindings.collect()
}

fn load(
    assignment: &Assignment,
    sandbox: &Sandbox,
    hosts: &Hosts,
) -> Result<(Arc<Ready>, Vec<TaskEntry>)> {
    let manifest = &assignment.manifest;
    let language =
        if manifest.catalogue == Catalogue::Rust { Language::Rust } else { Language::Python };
    let setup =
        Setup { course: true, bindings: course_bindings(manifest, language), ..Setup::default() };
    // The reference opens whatever path a test names, so it gets no more than it may need.
    let code = submission_of(
        assignment.files.iter().filter(|(path, _)| !assignment.is_staff_fixture(path)),
    );
    let course =
        Ready::new(
            (assignment, sandbox, &sandbox.cell()?),
            &code,
            setup,
            |source| match assignment.packed_library() {
                library if assignment.files.contains_key(&library) => native::launch(
                    source.setup.clone(),
                    Some(&Path::new(&source.setup.folder).join(library)),
                )
                .map(Prepared::Forking),
                _ => hosts.get(language).prepare(source),
            },
        )?;
    if let Prepared::Broken(failure) = &course.prepared {
        bail!("{}", failure.message);
    }
    let course = Arc::new(course);
    let catalogue = describe(&Site::new(assignment, sandbox, &course)?)?;
    Ok((course, catalogue))
}

fn describe(site: &Site) -> Result<Vec<TaskEntry>> {
    let allowance = site.assignment.manifest.allowance(None);
    let target = Target::Variant(Variant::default());
    let plan = Plan {
        task: None,
        target,
        seed: 0,
        allowance,
        caller_time: allowance.build,
        recording: Recording::Off,
    };
    let mut run = Run::start(site, &site.course()?, Job::Describe, plan)?;
    match run.next_event()? {
        Event::Catalogue(catalogue) => Ok(catalogue),
        Event::End(end) | Event::Stopped(_, end) => {
            bail!("{}\n{}", end.failure.unwrap_or_default().message, run.take_output().trim_end())
        }
        _ => bail!("it did not list its tasks"),
    }
}

/// Adds the manifest's own faults to a task's entry, and finds names that match nothing.
fn complete(manifest: &Manifest, task: &Task, entry: Option<&mut TaskEntry>) -> Result<()> {
    let complain = |message: &str| manifest.error_in(task, message);
    let entry =
        entry.ok_or_else(|| complain("the course has no reference for it; check the id"))?;
    entry.faults.extend(
        task.faults.iter().map(|fault| Entry { id: fault.id.clone(), text: fault.hint.clone() }),
    );
    let mut ids = HashSet::new();
    if let Some(twin) =
        entry.faults.iter().chain(&entry.alternatives).find(|variant| !ids.insert(&variant.id))
    {
        return Err(complain(&format!("two variants have the id `{}`", twin.id)));
    }
    if let Some(group) = task.checks.keys().find(|group| !entry.checks.contains(group.get_ref())) {
        let message = format!(
            "{} has no checks named `{group}`; it has {}",
            task.id(),
            entry.checks.join(", ")
        );
        return Err(manifest.error_at(group, message));
    }
    let weighed = entry.checks.iter().any(|group| task.check_rule(group).weight.0 > 0.0);
    ensure!(
        weighed || task.points.implementation.0 == 0.0,
        complain("its code has points, but no checks with a weight")
    );
    Ok(())
}
