//! The checks against the catalogue, with a thread in place of each process.

use faultmark_faulty::craps::tasks;
use faultmark_kit::callee::Callee;
use faultmark_kit::caller::Caller;
use faultmark_kit::channel::Channel;
use faultmark_kit::checks::{Group, Subject};
use faultmark_kit::protocol::{Cause, Variant};
use faultmark_kit::random::seeded;
use std::os::unix::net::UnixStream;
use std::thread;

fn outcome(group: &Group, variant: &Variant) -> Option<Cause> {
    let (near, far) = UnixStream::pair().unwrap();
    let variant = variant.clone();
    thread::spawn(move || {
        let functions = tasks().into_iter().map(|task| (task.id(), task.build(&variant).unwrap()));
        Callee::new(functions.collect()).serve(&mut Channel::new(far))
    });
    let mut channel = Channel::new(near);
    let caller = Caller::new(&mut channel);
    let mut subject = Subject { name: group.task, caller, rng: seeded(7), notes: Vec::new() };
    (group.run)(&mut subject).err().map(|failure| failure.cause)
}

/// A fault must fail outright: leaving it to a person is not catching it.
#[test]
fn the_checks_pass_every_correct_variant_and_fail_every_fault() {
    let mut variants = Vec::new();
    for task in tasks().iter().map(|task| task.describe()) {
        let alternatives = task.alternatives.iter().map(|entry| vec![entry.id.clone()]);
        for alternatives in alternatives.chain([Vec::new()]) {
            for fault in task.faults.iter().map(|entry| Some(entry.id.clone())).chain([None]) {
                variants.push(Variant {
                    task: task.id.clone(),
                    alternatives: alternatives.clone(),
                    fault,
                });
            }
        }
    }
    let groups = &faultmark_craps_checks::checks();
    // Side by side, since the checks of seeds wait for the clock.
    thread::scope(|scope| {
        for variant in &variants {
            scope.spawn(move || {
                let groups = groups.iter().filter(|group| group.task == variant.task);
                let mut causes = groups.filter_map(|group| outcome(group, variant));
                match variant.fault {
                    Some(_) => assert!(causes.any(|cause| cause != Cause::Unclear), "{variant:?}"),
                    None => assert_eq!(causes.next(), None, "{variant:?}"),
                }
            });
        }
    });
}
