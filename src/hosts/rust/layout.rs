//! Puts a submission's files where a Cargo project has them, however they were handed in.

use super::outline::Outline;
use crate::hosts::Source;
use crate::manifest::{Language, Relative};
use faultmark_lms::{Found, Submission};
use std::collections::BTreeMap;
use std::path::PathBuf;

const LIBRARY: &str = "src/lib.rs";
const PROGRAM: &str = "src/main.rs";
/// A larger source file does not compile.
const LARGEST_SOURCE: usize = 2 << 20;

pub fn starter_folder(source: &Source) -> String {
    source.assignment.fixture("starter/rust")
}

/// Whose version of a file is compiled. One that does not compile gives way to the next.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    #[default]
    Student,
    Starter,
    Nobody,
}

pub struct Module {
    pub text: String,
    pub origin: Origin,
    pub outline: Outline,
}

/// The source files of one crate, by their paths in the project.
pub struct Crate {
    pub modules: BTreeMap<String, Module>,
    /// Declares the modules that the root leaves out.
    pub mounts: String,
}

pub struct Layout<'a> {
    pub root: &'static str,
    /// From each file that the manifest names to the submission's, if that was handed in.
    pub bound: BTreeMap<&'a str, Option<&'a str>>,
    /// The best origin that is still allowed, for the files that had to give way.
    pub demoted: BTreeMap<String, Origin>,
    crate_name: &'a str,
    submission: &'a Submission,
    /// The submission's files below the folder of its project.
    project: BTreeMap<&'a str, &'a [u8]>,
    starter: BTreeMap<String, Vec<u8>>,
}

impl<'a> Layout<'a> {
    pub fn new(source: &'a Source, crate_name: &'a str) -> Layout<'a> {
        let mut bound = BTreeMap::new();
        for task in &source.assignment.manifest.tasks {
            let binding = source.setup.bindings.iter().find(|binding| binding.task == task.id());
            for (_, names) in task.languages().filter(|(language, _)| *language == Language::Rust) {
                let handed = [
                    binding.and_then(|it| it.file.as_deref()),
                    binding.and_then(|it| it.test_file.as_deref()),
                ];
                for (wanted, handed) in [&names.file, &names.test_file].into_iter().zip(handed) {
                    if let Some(wanted) = wanted {
                        let known: &mut Option<_> = bound.entry(wanted.0.as_str()).or_default();
                        *known = known.or(handed);
                    }
                }
            }
        }
        let in_place =
            bound.iter().find_map(|(wanted, handed)| handed.as_ref()?.strip_suffix(wanted));
        let beside = || {
            bound
                .values()
                .flatten()
                .next()
                .map(|path| &path[..path.rfind('/').map_or(0, |at| at + 1)])
        };
        let folder = in_place.or_else(beside).unwrap_or_default();
        let files = source.submission.files.iter();
        let starter = starter_folder(source);
        let project: BTreeMap<_, _> = files
            .filter_map(|file| Some((file.path.strip_prefix(folder)?, &*file.bytes)))
            .collect();
        let has = |path| bound.contains_key(path) || project.contains_key(path);
        Layout {
            root: if has(PROGRAM) && !has(LIBRARY) { PROGRAM } else { LIBRARY },
            project,
            starter: source
                .assignment
                .folder(&starter)
                .map(|(path, bytes)| (path.into(), bytes.into()))
                .collect(),
            bound,
            demoted: BTreeMap::new(),
            crate_name,
            submission: source.submission,
        }
    }

    /// Follows `mod` from the root, then adds the tasks' files and the files of tests that it missed.
    pub fn assemble(&self) -> Crate {
        let mut found = Crate { modules: BTreeMap::new(), mounts: String::new() };
        self.follow(self.root, &mut found);
        let tests =
            self.project.iter().filter_map(|(path, bytes)| self.place_of_tests(path, bytes));
        for path in self.bound.keys().map(|path| path.to_string()).chain(tests) {
            if !found.modules.contains_key(&path) {
                let name = path.strip_prefix("src/").unwrap_or(&path).trim_end_matches(".rs");
                let plain = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
                found.mounts.push('\n');
                if path != format!("src/{plain}.rs") {
                    found.mounts += &format!("#[path = {:?}] ", format!("../{path}"));
                }
                found.mounts += &format!("pub mod r#{plain};");
                self.follow(&path, &mut found);
            }
        }
        if found.modules.keys().any(|path| path.starts_with("tests/")) {
            found.mounts += &format!("\nextern crate self as {};", self.crate_name);
        }
        found
    }

    /// The path of a file of integration tests, which may have lost its folder.
    fn place_of_tests(&self, path: &str, bytes: &[u8]) -> Option<String> {
        let name = path.strip_prefix("tests/").unwrap_or(path);
        let uses_crate =
            || String::from_utf8_lossy(bytes).contains(&format!("{}::", self.crate_name));
        let is_bound = self.bound.values().flatten().any(|handed| self.read(handed) == Some(bytes));
        let is_tests = name.ends_with(".rs") && !name.contains('/') && name != "main.rs";
        (is_tests && !is_bound && uses_crate()).then(|| format!("tests/{name}"))
    }

    fn follow(&self, start: &str, found: &mut Crate) {
        let mut unread = vec![start.to_string()];
        while let Some(path) = unread.pop() {
            if found.modules.contains_key(&path) {
                continue;
            }
            let module = self.module(&path);
            let beside = &path[..path.rfind('/').map_or(0, |at| at + 1)];
            let owns_folder = path == self.root || path.ends_with("/mod.rs") || beside == "tests/";
            let below = if owns_folder {
                beside.into()
            } else {
                format!("{}/", path.trim_end_matches(".rs"))
            };
            for declared in &module.outline.modules {
                let stem = format!("{below}{}{}", declared.within, declared.name);
                let mut choices = match &declared.path {
                    Some(path) => vec![format!("{beside}{path}")],
                    None => vec![format!("{stem}.rs"), format!("{stem}/mod.rs")],
                };
                choices.retain(|path| Relative::try_from(path.clone()).is_ok());
                let in_place = choices.iter().find(|path| self.project.contains_key(path.as_str()));
                let known = |path: &&String| {
                    self.bound.contains_key(path.as_str())
                        || self.starter.contains_key(*path)
                        || self.handed_in(path).is_some()
                };
                unread.extend(in_place.or_else(|| choices.iter().find(known)).cloned());
            }
            found.modules.insert(path, module);
        }
    }

    fn module(&self, path: &str) -> Module {
        let best = self.demoted.get(path).copied().unwrap_or_default();
        let versions = [
            (Origin::Student, self.handed_in(path)),
            (Origin::Starter, self.starter.get(path).map(Vec::as_slice)),
        ];
        let version = versions
            .into_iter()
            .find_map(|(origin, bytes)| Some((origin, bytes.filter(|_| origin >= best)?)));
        let (origin, mut bytes) = version.unwrap_or((Origin::Nobody, b""));
        if bytes.len() > LARGEST_SOURCE {
            bytes = b"compile_error!(\"this file is larger than 2 MiB\");";
        }
        let text = String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_string();
        Module { outline: Outline::of(&text), text, origin }
    }

    fn handed_in(&self, path: &str) -> Option<&'a [u8]> {
        if let Some(handed) = self.bound.get(path) {
            return self.read((*handed)?);
        }
        self.project.get(path).copied().or_else(|| match self.submission.find(path) {
            // A file that has a place of its own in the project has not lost its folder.
            Found::One(file) if !self.has_place(&file.bytes) => Some(&*file.bytes),
            _ => None,
        })
    }

    fn has_place(&self, bytes: &[u8]) -> bool {
        self.project
            .iter()
            .any(|(path, present)| path.contains('/') && std::ptr::eq(*present, bytes))
    }

    fn read(&self, handed: &str) -> Option<&'a [u8]> {
        self.submission.files.iter().find(|file| file.path == handed).map(|file| &*file.bytes)
    }

    /// The crate's texts, among the other files that `include_str!` may want.
    pub fn files(&self, texts: impl Iterator<Item = (String, String)>) -> Vec<(PathBuf, Vec<u8>)> {
        let starter = self.starter.iter().map(|(path, bytes)| (path.as_str(), &bytes[..]));
        let others = starter.chain(self.project.iter().map(|(path, bytes)| (*path, *bytes)));
        let data = others.filter(|(path, _)| !path.ends_with(".rs") && !path.starts_with("Cargo."));
        let mut files: BTreeMap<_, _> =
            data.map(|(path, bytes)| (path.into(), bytes.into())).collect();
        files.extend(texts.map(|(path, text)| (path.into(), text.into_bytes())));
        files.into_iter().collect()
    }
}
