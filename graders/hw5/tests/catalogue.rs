//! The checks against the catalogue, with a thread in place of each process.

use faultmark_kit::callee::Callee;
use faultmark_kit::caller::Caller;
use faultmark_kit::catalogue::Function;
use faultmark_kit::channel::Channel;
use faultmark_kit::checks::{Group, Subject};
use faultmark_kit::protocol::{Entry, Variant};
use faultmark_kit::random::seeded;
use faultmark_kit::{Value, values};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::{fs, thread};

fn passes(group: &Group, home: &Path, function: impl FnOnce() -> Function + Send) -> bool {
    let desktop = home.join("Desktop");
    fs::create_dir(&desktop).unwrap();
    let (near, far) = UnixStream::pair().unwrap();
    let passed = thread::scope(|scope| {
        scope.spawn(|| Callee::new(vec![(group.task, function())]).serve(&mut Channel::new(far)));
        let mut channel = Channel::new(near);
        let caller = Caller::new(&mut channel);
        let mut subject = Subject { name: group.task, caller, rng: seeded(7), notes: Vec::new() };
        (group.run)(&mut subject).is_ok()
    });
    fs::remove_dir_all(desktop).unwrap();
    passed
}

fn passes_all(variant: &Variant, home: &Path) -> bool {
    let build = || {
        let tasks = faultmark_faulty::hw5::tasks();
        tasks.iter().find(|task| task.id() == variant.task).unwrap().build(variant).unwrap()
    };
    let groups = faultmark_hw5_checks::checks();
    groups.iter().filter(|group| group.task == variant.task).all(|group| passes(group, home, build))
}

fn checks_accept_every_alternative_and_catch_every_fault(home: &Path) {
    for task in faultmark_faulty::hw5::tasks().iter().map(|task| task.describe()) {
        let ids = |entries: &[Entry]| entries.iter().map(|entry| entry.id.clone()).collect();
        let (all, faults): (Vec<_>, Vec<_>) = (ids(&task.alternatives), ids(&task.faults));
        let mut bases = vec![Vec::new(), all.clone()];
        bases.extend(all.iter().map(|id| vec![id.clone()]));
        bases.dedup();
        for alternatives in bases {
            let correct = Variant { task: task.id.clone(), alternatives, fault: None };
            assert!(passes_all(&correct, home), "{correct:?} is rejected");
            for fault in &faults {
                let faulty = Variant { fault: Some(fault.clone()), ..correct.clone() };
                assert!(!passes_all(&faulty, home), "{faulty:?} is accepted");
            }
        }
    }
}

fn stubs_pass_no_group(home: &Path) {
    for group in faultmark_hw5_checks::checks() {
        for constant in values![42, 4, 0, -1, false, true, (), 0.046] {
            let answer: Value = constant.clone();
            let stub = || -> Function { Box::new(move |_| Ok(answer.clone())) };
            assert!(!passes(&group, home, stub), "{constant} passes {} {}", group.task, group.name);
        }
    }
}

/// One test, because the home folder belongs to the whole process.
#[test]
fn the_checks_tell_right_from_wrong() {
    let home = tempfile::tempdir().unwrap();
    // SAFETY: this is the only test in the program, and it has started no thread yet.
    unsafe { std::env::set_var("HOME", home.path()) };
    checks_accept_every_alternative_and_catch_every_fault(home.path());
    stubs_pass_no_group(home.path());
}
