//! Compiles a submission, with its functions and tests joined to the runtime.
//!
//! That takes one compile. Only if it fails is the student's untouched text checked, so that errors
//! read as they do at home, and are told apart from errors in what the grader added.

use super::compiler::{Compiler, Diagnostic, Goal, Setback, Span, entry_point, render};
use super::layout::{Crate, Layout, Origin};
use super::outline::Function;
use crate::hosts::Source;
use anyhow::{Result, bail};
use faultmark_kit::protocol::{Binding, Cause, Failure, SHOWN};
use faultmark_kit::shorten;
use std::collections::{BTreeMap, BTreeSet};

/// How many compiles a submission gets, while files that do not compile are left out one by one.
const ROUNDS: usize = 24;

/// The library, and by their paths in the submission the tasks' files that it lacks.
type Built = (Vec<u8>, BTreeMap<String, Failure>);

pub fn submission(source: &Source, compiler: &Compiler) -> Result<Result<Built, Box<Failure>>> {
    let mut build = Build {
        layout: Layout::new(source, &compiler.package.name),
        source,
        opaque: BTreeSet::new(),
        left_out: Vec::new(),
    };
    let (mut goal, mut is_checked) = (Goal::Submission, false);
    for _ in 0..ROUNDS {
        let found = build.layout.assemble();
        let marks = if let Goal::Check = goal { Vec::new() } else { build.marks(&found) };
        let files = build.layout.files(
            found.modules.keys().map(|path| (path.clone(), build.text(&found, path, &marks, goal))),
        );
        match (compiler.run(&files, build.layout.root, goal)?, goal) {
            (Ok(_), Goal::Check) => (goal, is_checked) = (Goal::Submission, true),
            (Ok(library), _) => return Ok(Ok((library, build.broken()))),
            (Err(Setback::Stopped(ending)), _) => {
                return Ok(Err(
                    Failure::new(Cause::Unclear, format!("the compiler {ending}")).into()
                ));
            }
            (Err(Setback::Errors(errors)), Goal::Check) => {
                build.leave_out(&found, &errors, Cause::BlewUp)?
            }
            (Err(_), _) if !is_checked => goal = Goal::Check,
            (Err(Setback::Errors(errors)), _) => {
                let blamed = |mark: &&Mark| {
                    errors.iter().flat_map(Diagnostic::places).any(|place| mark.covers(place))
                };
                let tasks = marks.iter().filter(blamed).map(|mark| mark.binding.task.clone());
                let mut opaque: BTreeSet<_> = tasks.collect();
                if !opaque.is_subset(&build.opaque) {
                    build.opaque.append(&mut opaque);
                } else {
                    build.leave_out(&found, &errors, Cause::Unclear)?;
                }
            }
        }
    }
    let first = build.left_out.into_iter().next().map(|(_, failure)| failure);
    Ok(Err(first
        .unwrap_or_else(|| Failure::new(Cause::Unclear, "the code does not compile"))
        .into()))
}

struct Build<'a> {
    source: &'a Source<'a>,
    layout: Layout<'a>,
    /// The tasks whose signatures have a type that cannot cross.
    opaque: BTreeSet<String>,
    /// The student's files that do not compile, in the order found.
    left_out: Vec<(String, Failure)>,
}

/// An attribute that goes before a task's function, on the same line.
struct Mark<'a> {
    path: &'a str,
    function: &'a Function,
    binding: &'a Binding,
    attribute: String,
    /// The bytes that earlier marks add to the file.
    shift: usize,
}

impl Mark<'_> {
    fn covers(&self, place: &Span) -> bool {
        let bytes = &self.function.bytes;
        place.file_name == self.path
            && (bytes.start + self.shift..bytes.end + self.shift + self.attribute.len())
                .contains(&place.byte_start)
    }
}

impl Build<'_> {
    /// Finds each task's function: at the top of its own file, or else wherever it was moved to.
    fn marks<'a>(&'a self, found: &'a Crate) -> Vec<Mark<'a>> {
        let mut marks = Vec::new();
        for binding in &self.source.setup.bindings {
            let task = self.source.assignment.manifest.task(&binding.task).ok();
            let home = task.and_then(|task| task.rust.as_ref()?.file.as_ref()).map(|file| &file.0);
            let candidates = functions(found).filter(|(path, function)| {
                let among_tests = path.starts_with("tests/") || function.within.contains("test");
                function.name == binding.name && !function.is_test && !among_tests
            });
            let rank = |(path, function): &(&String, &Function)| {
                (Some(*path) != home, !function.within.is_empty())
            };
            let best = candidates.clone().map(|candidate| rank(&candidate)).min();
            let kind = if self.opaque.contains(&binding.task) { "opaque" } else { "task" };
            let attribute = format!("#[::faultmark_macros::{kind}({:?})] ", binding.task);
            for (path, function) in candidates.filter(|candidate| Some(rank(candidate)) == best) {
                marks.push(Mark {
                    path,
                    function,
                    binding,
                    attribute: attribute.clone(),
                    shift: 0,
                });
            }
        }
        marks.sort_by_key(|mark| (mark.path, mark.function.bytes.start));
        for at in 1..marks.len() {
            if marks[at - 1].path == marks[at].path {
                marks[at].shift = marks[at - 1].shift + marks[at - 1].attribute.len();
            }
        }
        marks
    }

    /// A file as it is compiled.
    fn text(&self, found: &Crate, path: &str, marks: &[Mark], goal: Goal) -> String {
        let original = &found.modules[path].text;
        let (mut text, mut copied) = (String::new(), 0);
        for mark in marks.iter().filter(|mark| mark.path == path) {
            text.extend([&original[copied..mark.function.bytes.start], &mark.attribute]);
            copied = mark.function.bytes.start;
        }
        text += &original[copied..];
        if path == self.layout.root {
            text += &found.mounts;
            if let Goal::Submission = goal {
                text += "\n#[macro_use(test)] extern crate faultmark_macros;";
                text += &entry_point(&format!(
                    "::faultmark_runtime::run_submission(socket, &{})",
                    self.project(found)
                ));
            }
        }
        text
    }

    /// The source of a `faultmark_runtime::Project`.
    fn project(&self, found: &Crate) -> String {
        let names: Vec<_> =
            self.source.setup.bindings.iter().map(|binding| &binding.name).collect();
        let callers: Vec<_> =
            names.iter().map(|name| (name, callers(found, name, &names))).collect();
        let own = found.modules.iter().filter(|(_, module)| module.origin == Origin::Student);
        let files = own.map(|(path, module)| {
            let tests = module.outline.functions.iter().filter(|function| function.is_test);
            let pairs = tests.flat_map(|test| {
                let called = callers.iter().filter(|(_, callers)| callers.contains(&test.name));
                called.map(|(name, _)| (&test.name, name))
            });
            format!(
                "::faultmark_runtime::File {{ path: {path:?}, bound: {:?}, text: {:?}, calls: &{:?} }},",
                self.handed_in(path),
                module.text,
                Vec::from_iter(pairs.collect::<BTreeSet<_>>()),
            )
        });
        let others = self.left_out.iter().filter(|(path, _)| self.handed_in(path).is_none());
        let notes: Vec<_> = others
            .map(|(path, failure)| {
                format!("{path} does not compile, so it was left out:\n{}", failure.message)
            })
            .collect();
        let files: String = files.collect();
        format!(
            "::faultmark_runtime::Project {{ files: &[{files}], functions: &{names:?}, notes: &{notes:?} }}"
        )
    }

    fn handed_in(&self, path: &str) -> Option<&str> {
        *self.layout.bound.get(path)?
    }

    /// Leaves out the file with the first error. Those in other files may only follow from it.
    fn leave_out(&mut self, found: &Crate, errors: &[Diagnostic], cause: Cause) -> Result<()> {
        let placed = errors.iter().filter_map(|error| {
            let places =
                error.places().filter(|place| found.modules.contains_key(&place.file_name));
            Some((error, places.last()?))
        });
        let first = placed
            .clone()
            .find(|(_, place)| found.modules[&place.file_name].origin != Origin::Nobody);
        let Some((error, Span { file_name: path, line_start: line, .. })) = first else {
            bail!("rustc failed, and not at a line of the submission:\n{}", render(errors));
        };
        let module = &found.modules[path];
        if module.origin == Origin::Starter {
            self.layout.demoted.insert(path.clone(), Origin::Nobody);
            return Ok(());
        }
        let mut message =
            render(placed.filter(|(_, place)| place.file_name == *path).map(|(error, _)| error));
        if let Some((earlier, failure)) = self.left_out.first().filter(|_| error.is_unknown_name())
        {
            message +=
                &format!("\n\nThis may follow from an error in {earlier}:\n{}", failure.message);
        }
        let code = module
            .text
            .lines()
            .nth(line.saturating_sub(1) as usize)
            .map(|code| shorten(code.trim(), SHOWN));
        self.left_out.push((
            path.clone(),
            Failure { line: Some(*line), code, ..Failure::new(cause, message) },
        ));
        self.layout.demoted.insert(path.clone(), Origin::Starter);
        Ok(())
    }

    fn broken(&self) -> BTreeMap<String, Failure> {
        let bound = |(path, failure): &(String, Failure)| {
            Some((self.handed_in(path)?.into(), failure.clone()))
        };
        self.left_out.iter().filter_map(bound).collect()
    }
}

fn functions(found: &Crate) -> impl Iterator<Item = (&String, &Function)> + Clone {
    let modules = found.modules.iter();
    modules.flat_map(|(path, module)| {
        module.outline.functions.iter().map(move |function| (path, function))
    })
}

/// The functions that name `callee`, themselves or through others that are not `tasks`.
fn callers<'a>(found: &'a Crate, callee: &'a String, tasks: &[&String]) -> BTreeSet<&'a String> {
    let mut named_by = BTreeMap::<_, Vec<_>>::new();
    for (_, function) in functions(found).filter(|(_, function)| !tasks.contains(&&function.name)) {
        for word in &function.words {
            named_by.entry(word).or_default().push(&function.name);
        }
    }
    let (mut callers, mut unread) = (BTreeSet::new(), vec![callee]);
    while let Some(name) = unread.pop() {
        unread.extend(
            named_by.remove(name).into_iter().flatten().filter(|caller| callers.insert(*caller)),
        );
    }
    callers
}
