//! An assignment: its manifest, its term and the files of its course.

use crate::files::{self, Files};
use crate::manifest::{Language, Manifest};
use anyhow::{Context, Result, bail, ensure};
use faultmark_lms::{File, Submission};
use rust_embed::Embed;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// The folders of a course that hold its code.
const CODE_FOLDERS: [&str; 3] = ["reference", "faulty", "graders"];
pub const TERM_FILE: &str = "term.toml";
pub const CASES_FILE: &str = "cases.jsonl";
pub const KEY_FILE: &str = "answer-key.md";
const LARGEST_COURSE: u64 = 256 << 20;

#[derive(Embed)]
#[folder = "graders"]
#[prefix = "graders/"]
#[include = "*.toml"]
#[exclude = "*/*"]
struct BundledManifests;

#[derive(Embed)]
#[folder = "fixtures"]
#[prefix = "fixtures/"]
#[exclude = "*/class*/*"]
#[exclude = "*/variations/*"]
#[exclude = "*/target/*"]
#[exclude = "*/__pycache__/*"]
pub struct BundledFixtures;

#[derive(Clone, Debug)]
pub struct Assignment {
    pub manifest: Manifest,
    pub term: Term,
    /// The manifest's own path among `files`.
    pub manifest_file: String,
    /// The course's folder. A bundled assignment has none.
    pub root: Option<PathBuf>,
    /// The manifest, the course's code and the assignment's fixtures, by path within the course.
    pub files: Files,
}

/// What changes each semester. It is kept in `fixtures/NAME/term.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Term {
    pub name: String,
    pub seed: u64,
    /// What `regen` was asked to hold back.
    pub held_back_share: f64,
    /// By task, the faults that only `grade` runs.
    pub held_back: BTreeMap<String, Vec<String>>,
    /// By label of a written question, the numbers that are right.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub key: BTreeMap<String, Vec<f64>>,
    /// By task, the only faults that a students' kit runs.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub practice: BTreeMap<String, Vec<String>>,
    /// By task, how many held-back faults a students' kit was packed without.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub left_out: BTreeMap<String, usize>,
}

impl Assignment {
    /// Opens a bundled assignment by its name, or any other by the path of its manifest.
    pub fn open(name: &str) -> Result<Assignment> {
        let manifest_file = format!("graders/{name}.toml");
        if BundledManifests::get(&manifest_file).is_some() {
            let mut files = embedded::<BundledManifests>(&manifest_file);
            files.extend(embedded::<BundledFixtures>(&format!("fixtures/{name}/")));
            return Assignment::from_files(manifest_file, None, files);
        }
        let path = Path::new(name);
        if !path.is_file() {
            bail!(
                "`{name}` is neither a bundled assignment (hw5, craps) nor a manifest; \
                 give a path such as my-course/graders/example.toml"
            );
        }
        Assignment::read(path).with_context(|| format!("cannot use the manifest {name}"))
    }

    fn read(path: &Path) -> Result<Assignment> {
        let path = path.canonicalize()?;
        let folder = path.parent().unwrap_or(&path);
        let root = folder.parent().filter(|_| folder.ends_with("graders")).unwrap_or(folder);
        let text = std::fs::read(&path)?;
        let manifest = Manifest::parse(utf8(&text)?)?;
        let mut wanted = vec![format!("fixtures/{}", manifest.name)];
        wanted.extend(CODE_FOLDERS.map(String::from));
        wanted.extend(manifest.home.files.values().map(|source| source.get_ref().0.clone()));
        let mut files = read_files(root, &wanted)?;
        let manifest_file = path.strip_prefix(root)?.to_string_lossy().into_owned();
        files.insert(manifest_file.clone(), text.into());
        Assignment::new(manifest, manifest_file, Some(root.into()), files)
    }

    pub fn from_files(
        manifest_file: String,
        root: Option<PathBuf>,
        files: Files,
    ) -> Result<Assignment> {
        let manifest = Manifest::parse(utf8(&files[&manifest_file])?)?;
        Assignment::new(manifest, manifest_file, root, files)
    }

    fn new(
        manifest: Manifest,
        manifest_file: String,
        root: Option<PathBuf>,
        files: Files,
    ) -> Result<Assignment> {
        if let Some(source) =
            manifest.home.files.values().find(|path| !files.contains_key(&path.get_ref().0))
        {
            return Err(
                manifest.error_at(source, format!("the course has no file {}", source.get_ref().0))
            );
        }
        let mut assignment =
            Assignment { manifest, term: Term::default(), manifest_file, root, files };
        let term_file = assignment.fixture(TERM_FILE);
        if let Some(bytes) = assignment.files.get(&term_file) {
            assignment.term =
                toml::from_str(utf8(bytes)?).with_context(|| format!("cannot read {term_file}"))?;
        }
        Ok(assignment)
    }

    /// The path in the course of one of this assignment's fixtures.
    pub fn fixture(&self, name: &str) -> String {
        format!("fixtures/{}/{name}", self.manifest.name)
    }

    /// Whether a file is the model submission or gives away the term's seed or answers.
    pub fn is_staff_fixture(&self, path: &str) -> bool {
        ["model/", TERM_FILE, CASES_FILE, KEY_FILE]
            .iter()
            .any(|name| path.starts_with(&self.fixture(name)))
    }

    /// Where a students' kit has a Rust course, already compiled.
    pub fn packed_library(&self) -> String {
        format!("graders/{}.so", self.manifest.name)
    }

    /// The files below a folder of the course, by their paths within it.
    pub fn folder<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = (&'a str, &'a [u8])> {
        let within = move |path: &'a str| path.strip_prefix(folder)?.strip_prefix('/');
        self.files.iter().filter_map(move |(path, bytes)| Some((within(path)?, &**bytes)))
    }

    /// The files that a student starts from. Empty if there are none in this language.
    pub fn starter(&self, language: Language) -> Result<Files> {
        let folder = self.fixture(&format!("starter/{}", crate::result::label(language)));
        let mut files: Files = self
            .folder(&folder)
            .map(|(path, bytes)| (path.into(), bytes.to_vec().into()))
            .collect();
        if files.is_empty() {
            return Ok(files);
        }
        for (path, blank) in crate::written::blank_files(&self.manifest) {
            files.entry(path).or_insert(blank.into_bytes().into());
        }
        if language == Language::Rust {
            crate::hosts::rust::project_files(files)
        } else {
            Ok(files)
        }
    }

    /// Changes whenever a file of the assignment does.
    pub fn digest(&self) -> String {
        files::digest(&self.files).to_string()
    }

    pub fn is_held_back(&self, task: &str, fault: &str) -> bool {
        self.term.held_back.get(task).is_some_and(|faults| faults.iter().any(|id| id == fault))
    }
}

/// Whether a path in a course lies in one of the folders that hold its code.
pub fn is_code(path: &str) -> bool {
    CODE_FOLDERS.iter().any(|folder| Path::new(path).starts_with(folder))
}

/// The embedded files whose paths start with `prefix`.
pub fn embedded<Folder: Embed>(prefix: &str) -> Files {
    let paths = Folder::iter().filter(|path| path.starts_with(prefix));
    paths.filter_map(|path| Some((path.to_string(), Folder::get(&path)?.data))).collect()
}

/// Files of a course, as if a student had handed them in.
pub fn submission_of<P: AsRef<str>, B: AsRef<[u8]>>(
    files: impl IntoIterator<Item = (P, B)>,
) -> Submission {
    let file =
        |(path, bytes): (P, B)| File { path: path.as_ref().into(), bytes: bytes.as_ref().into() };
    Submission { files: files.into_iter().map(file).collect(), ..Submission::default() }
}

fn utf8(bytes: &[u8]) -> Result<&str> {
    std::str::from_utf8(bytes).context("the file is not UTF-8 text; save it as UTF-8")
}

fn read_files(root: &Path, wanted: &[String]) -> Result<Files> {
    let is_source = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !(name.starts_with('.') && name != ".gitignore"
            || name == "target"
            || name == "__pycache__")
    };
    let (mut files, mut size) = (Files::new(), 0);
    for top in wanted.iter().map(|path| root.join(path)).filter(|path| path.exists()) {
        for entry in WalkDir::new(top).follow_links(true).into_iter().filter_entry(is_source) {
            let entry = entry?;
            if entry.file_type().is_file() {
                size += entry.metadata()?.len();
                ensure!(
                    size <= LARGEST_COURSE,
                    "its code and fixtures pass 256 MiB; move the large files out"
                );
                let bytes = std::fs::read(entry.path())
                    .with_context(|| entry.path().display().to_string())?;
                files.insert(
                    entry.path().strip_prefix(root)?.to_string_lossy().into_owned(),
                    bytes.into(),
                );
            }
        }
    }
    Ok(files)
}
