//! Answers calls with a student's functions, or with a course's.

use crate::{Project, entropy, link, panics};
use faultmark_kit::callee::{Callee, Invocation};
use faultmark_kit::catalogue::{self, AnyTask};
use faultmark_kit::protocol::{TaskEntry, Variant};
use faultmark_kit::{Answer, Raised};

/// A student's function for a task.
pub struct Function {
    pub task: &'static str,
    pub name: &'static str,
    pub answer: fn(&mut Invocation) -> Answer,
}

inventory::collect!(Function);

/// `bound` is the file whose lines an exception may name.
pub fn submission(project: &'static Project, bound: &str) -> Callee {
    let path = project.files.iter().find(|file| file.bound == Some(bound)).map(|file| file.path);
    let function = |own: &'static Function| {
        seeded(move |call| {
            link::get().replace(call.replaced());
            panics::catch(|| (own.answer)(call)).unwrap_or_else(|panic| {
                let line = (path == Some(&panic.file)).then_some(panic.line);
                Err(Raised { line, ..panic.into_raised() })
            })
        })
    };
    Callee::new(inventory::iter::<Function>().map(|own| (own.task, function(own))).collect())
}

fn seeded(function: impl Fn(&mut Invocation) -> Answer + 'static) -> catalogue::Function {
    Box::new(move |call| {
        // A panic, too, may come of chance.
        let seed = call.spare_seed();
        let (answer, random) = entropy::with_seed(seed, || panics::catch(|| function(call)));
        if random {
            call.rng();
        }
        answer.unwrap_or_else(|panic| Err(panic.into_raised()))
    })
}

pub fn seeded_task(task: Box<dyn AnyTask>) -> Box<dyn AnyTask> {
    Box::new(Seeded(task))
}

struct Seeded(Box<dyn AnyTask>);

impl AnyTask for Seeded {
    fn id(&self) -> &'static str {
        self.0.id()
    }

    fn describe(&self) -> TaskEntry {
        self.0.describe()
    }

    fn build(&self, variant: &Variant) -> Option<catalogue::Function> {
        self.0.build(variant).map(seeded)
    }
}
