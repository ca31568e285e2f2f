//! `faultmark merge`: joins the shards of one class into the folder that a single run would leave.

use super::grade::{Output, finish};
use crate::store::{Grading, Record, Store};
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  faultmark merge shards/* --out results")]
pub struct Args {
    /// The results folder of every shard
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let shards = open(&args)?;
    let grading = join(&shards)?;
    let store = args.output.begin(&grading)?;
    for (shard, _) in &shards {
        store.adopt_marks(shard)?;
    }
    for (shard, _) in &shards {
        for record in shard.records(&shard.students()?) {
            let record = record?;
            store.save(&record, Some(&shard.submission(&record)?))?;
        }
    }
    for record in store.records(&store.students()?) {
        let record = record?;
        if record.basis != grading.basis && record.outdated.is_none() {
            store.update(&Record {
                outdated: Some("no shard holds this student".into()),
                ..record
            })?;
        }
    }
    finish(&store, &grading)
}

/// Locks the shards in the order of their paths, so that two merges cannot wait for each other.
fn open(args: &Args) -> Result<Vec<(Store, Grading)>> {
    let mut folders = BTreeMap::new();
    for path in &args.shards {
        Grading::read(path).context("a shard is missing")?;
        let earlier = folders.insert(path.canonicalize()?, path);
        ensure!(earlier.is_none(), "{} is given twice", path.display());
    }
    ensure!(
        !args.output.out.canonicalize().is_ok_and(|out| folders.contains_key(&out)),
        "--out is one of the shards; choose another folder"
    );
    folders.into_values().map(|path| Ok((Store::open(path)?, Grading::read(path)?))).collect()
}

/// The grading that the shards add up to, if they are all the parts of one.
fn join(shards: &[(Store, Grading)]) -> Result<Grading> {
    let part = |(store, grading): &(Store, Grading)| {
        let root = store.root().display();
        grading.shard.clone().with_context(|| format!("{root} was not graded with --shard"))
    };
    let (first_store, first) = &shards[0];
    let (first_shard, first_class) = part(&shards[0])?;
    let (mut folders, mut students) = (BTreeMap::new(), Vec::new());
    for entry @ (store, grading) in shards {
        let ((shard, class), root) = (part(entry)?, store.root().display());
        let mut differences = first.basis.differences(&grading.basis);
        differences.extend((class != first_class).then_some("submissions"));
        differences.extend((shard.count != first_shard.count).then_some("count of shards"));
        ensure!(
            differences.is_empty(),
            "{} and {root} differ in their {}; grade every shard with the same command",
            first_store.root().display(),
            differences.join(" and ")
        );
        if let Some(other) = folders.insert(shard.index, store.root()) {
            bail!("{} and {root} are both shard {shard}", other.display());
        }
        ensure!(
            grading.finished && store.records(&grading.students).all(|record| record.is_ok()),
            "shard {shard} in {root} is unfinished; run its `grade` again"
        );
        students.extend(grading.students.iter().cloned());
    }
    let count = first_shard.count;
    let missing = (1..=count).filter(|index| !folders.contains_key(index));
    let missing: Vec<_> = missing.map(|index| format!("{index}/{count}")).collect();
    ensure!(missing.is_empty(), "a shard is missing: give the folder of {}", missing.join(", "));
    students.sort();
    Ok(Grading { shard: None, students, ..first.clone() })
}
