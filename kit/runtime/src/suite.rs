//! The tests of a submission, and the names that the manifest's patterns see.

use crate::Function;
use faultmark_kit::protocol::Found;
use std::collections::BTreeMap;

/// What the grader knows of the submission that it compiled.
pub struct Project {
    pub files: &'static [File],
    /// The names of the tasks' functions.
    pub functions: &'static [&'static str],
    pub notes: &'static [&'static str],
}

/// One of the student's own source files.
pub struct File {
    /// Its path in the project.
    pub path: &'static str,
    /// Its path in the submission, if it is a task's file. The tests in any other serve all tasks.
    pub bound: Option<&'static str>,
    pub text: &'static str,
    /// Pairs of a function here and a task's function that it calls, itself or through others.
    pub calls: &'static [(&'static str, &'static str)],
}

pub struct Test {
    pub module: &'static str,
    pub name: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub ignored: bool,
    /// What the panic's message must contain.
    pub should_panic: Option<&'static str>,
    /// Gives the error that the test returned.
    pub run: fn() -> Option<String>,
}

inventory::collect!(Test);

impl Project {
    pub(crate) fn file(&self, path: &str) -> Option<&File> {
        self.files.iter().find(|file| file.path == path)
    }

    pub(crate) fn found(&self, bound: &str) -> Found {
        let names = inventory::iter::<Function>().map(|function| function.name.into()).collect();
        let notes = self.notes.iter().map(|&note| note.into()).collect();
        let mut found = Found { names, notes, ..Found::default() };
        for (name, test) in self.tests(bound) {
            if test.ignored {
                found.notes.push(format!(
                    "The test {} is marked #[ignore], so it was not run.",
                    test.name
                ));
            } else {
                found.tests.push(name);
            }
        }
        found
    }

    /// The tests that go with a task's file, in order, each under a name of its own.
    pub(crate) fn tests(&self, bound: &str) -> Vec<(String, &'static Test)> {
        let named = inventory::iter::<Test>().filter_map(|test| {
            let file = self.file(test.file)?;
            file.bound.is_none_or(|path| path == bound).then(|| (self.name(test, file), test))
        });
        let mut tests: Vec<_> = named.collect();
        tests.sort_by_key(|(_, test)| (test.file, test.line, test.module, test.name));
        let mut uses = BTreeMap::new();
        for (name, _) in &mut tests {
            let count = uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if *count > 1 {
                *name += &format!(" ({count})");
            }
        }
        tests
    }

    /// A test's path from the first part that names a task, or else its name and what it calls.
    fn name(&self, test: &Test, file: &File) -> String {
        let path: Vec<_> = test.module.split("::").skip(1).chain([test.name]).collect();
        let names_task = |part: &&str| self.functions.iter().any(|name| part.contains(name));
        if names_task(&test.name) {
            return test.name.into();
        }
        if let Some(start) = path.iter().rposition(names_task) {
            return path[start..].join("::");
        }
        let called = file.calls.iter().filter(|(caller, _)| *caller == test.name);
        match &called.map(|(_, callee)| *callee).collect::<Vec<_>>()[..] {
            [] => test.name.into(),
            called => format!("{} (calls {})", test.name, called.join(", ")),
        }
    }
}
