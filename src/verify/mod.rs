//! Proves an assignment sound before it is released.

mod catalogue;
mod submissions;

use crate::engine::Engine;
use crate::feedback::{Remark, Tone};
use crate::manifest::{Manifest, Role};
use anyhow::Result;

/// What was found about one task, or about the whole.
pub struct Section {
    pub title: String,
    pub remarks: Vec<Remark>,
}

impl Section {
    pub fn falls_short(&self) -> bool {
        self.remarks.iter().any(|remark| remark.tone == Tone::Bad)
    }
}

/// `engine` must run every fault.
pub fn verify(engine: &Engine) -> Result<Vec<Section>> {
    let on_tasks = catalogue::verify(engine)?.into_iter();
    let mut sections: Vec<_> =
        on_tasks.map(|(task, remarks)| Section { title: task.id().into(), remarks }).collect();
    sections
        .push(Section { title: "model submission".into(), remarks: submissions::model(engine)? });
    sections.push(Section { title: "starter".into(), remarks: submissions::starters(engine)? });
    let mut remarks = vec![points(&engine.assignment().manifest)];
    remarks.extend(stale_names(engine));
    sections.push(Section { title: "manifest".into(), remarks });
    Ok(sections)
}

fn points(manifest: &Manifest) -> Remark {
    let sum = |role| {
        crate::marks::round(
            manifest.tasks.iter().filter(|task| task.role == role).map(|task| task.max()).sum(),
        )
    };
    let (graded, bonus) = (sum(Role::Graded), sum(Role::Bonus));
    let said = format!(
        "The points add up to {graded}{}",
        if bonus > 0.0 { format!(" plus {bonus} bonus") } else { String::new() }
    );
    match manifest.total {
        Some(total) if total.0 != graded => Remark::new(
            Tone::Bad,
            format!("{said}, but `total` is {}. Change one of them.", total.0),
        ),
        _ => Remark::new(Tone::Good, format!("{said}.")),
    }
}

/// A held-back fault that has been renamed would be shown to students.
fn stale_names(engine: &Engine) -> Vec<Remark> {
    let assignment = engine.assignment();
    let exists = |task: &str, id: &str| {
        let entry = assignment.manifest.task(task).ok().and_then(|task| engine.entry(task));
        entry.is_some_and(|entry| entry.faults.iter().any(|fault| fault.id == id))
    };
    let named = assignment
        .term
        .held_back
        .iter()
        .flat_map(|(task, ids)| ids.iter().map(move |id| (task, id)));
    let complain = |(task, id)| {
        Remark::new(
            Tone::Bad,
            format!("The term holds back {id} of {task}, which does not exist. Run `regen` again."),
        )
    };
    named.filter(|(task, id)| !exists(task, id)).map(complain).collect()
}
