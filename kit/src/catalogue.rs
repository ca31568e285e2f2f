//! A task's reference, alternatives and faults.
//!
//! A task is one function of a set of rules. The reference is the rules as given, and every other
//! variant is a few lines that change them, so a fault can be built on any alternatives.

use crate::Answer;
use crate::callee::Invocation;
use crate::protocol::{Entry, TaskEntry, Variant};

/// A variant, ready to be called.
pub type Function = Box<dyn Fn(&mut Invocation) -> Answer>;

pub struct Task<Rules> {
    id: &'static str,
    /// `None` for a program.
    arity: Option<usize>,
    reference: Rules,
    function: fn(&Rules, &mut Invocation) -> Answer,
    alternatives: Vec<Change<Rules>>,
    faults: Vec<Change<Rules>>,
}

struct Change<Rules> {
    id: &'static str,
    text: &'static str,
    apply: fn(&mut Rules),
}

impl<Rules> Task<Rules> {
    pub fn new(
        id: &'static str,
        arity: usize,
        reference: Rules,
        function: fn(&Rules, &mut Invocation) -> Answer,
    ) -> Self {
        Task { arity: Some(arity), ..Task::program(id, reference, function) }
    }

    /// A task that is called with any number of command-line arguments, prints its results and
    /// returns its exit status.
    pub fn program(
        id: &'static str,
        reference: Rules,
        function: fn(&Rules, &mut Invocation) -> Answer,
    ) -> Self {
        Task { id, arity: None, reference, function, alternatives: Vec::new(), faults: Vec::new() }
    }

    /// Adds another correct reading of the handout. `assumes` continues "Your test assumes that".
    pub fn alternative(
        mut self,
        id: &'static str,
        assumes: &'static str,
        apply: fn(&mut Rules),
    ) -> Self {
        self.alternatives.push(Change { id, text: assumes, apply });
        self
    }

    /// Adds a plausible mistake, with a hint for students whose tests miss it.
    pub fn fault(mut self, id: &'static str, hint: &'static str, apply: fn(&mut Rules)) -> Self {
        self.faults.push(Change { id, text: hint, apply });
        self
    }
}

/// A [`Task`] with rules of any type.
pub trait AnyTask {
    fn id(&self) -> &'static str;
    fn describe(&self) -> TaskEntry;
    /// The variant if it is of this task, else the reference. `None` if it names an unknown id.
    fn build(&self, variant: &Variant) -> Option<Function>;
}

impl<Rules: Clone + 'static> AnyTask for Task<Rules> {
    fn id(&self) -> &'static str {
        self.id
    }

    fn describe(&self) -> TaskEntry {
        let entries = |changes: &[Change<Rules>]| {
            changes
                .iter()
                .map(|change| Entry { id: change.id.into(), text: change.text.into() })
                .collect()
        };
        TaskEntry {
            id: self.id.into(),
            alternatives: entries(&self.alternatives),
            faults: entries(&self.faults),
            checks: Vec::new(),
        }
    }

    fn build(&self, variant: &Variant) -> Option<Function> {
        let mut rules = self.reference.clone();
        if variant.task == self.id {
            let alternatives = variant.alternatives.iter().map(|id| (&self.alternatives, id));
            for (changes, id) in
                alternatives.chain(variant.fault.iter().map(|id| (&self.faults, id)))
            {
                (changes.iter().find(|change| change.id == id)?.apply)(&mut rules);
            }
        }
        let (id, arity, function) = (self.id, self.arity, self.function);
        Some(Box::new(move |call| {
            if let Some(arity) = arity {
                call.expect_arguments(id, arity)?;
            }
            function(&rules, call)
        }))
    }
}
