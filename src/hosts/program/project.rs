//! A C++ submission, less what another machine built and what an upload did to it.

use faultmark_lms::Submission;
use regex::bytes::{Captures, Regex, regex};
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub type Files = Vec<(PathBuf, Vec<u8>)>;

const SOURCES: &[&str] = &["cpp", "cc", "cxx", "c++", "cp", "c"];
const HEADERS: &[&str] = &["h", "hpp", "hh", "hxx", "h++", "tpp", "ipp", "inl"];
const BY_PRODUCTS: &[&str] = &["o", "obj", "d", "a", "so", "dylib", "gch", "pch"];
/// How programs and objects start on Linux and macOS.
const MACHINE_CODE: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
/// What a program may find beside it when it runs, as it is laid out afresh each time.
const DATA_FILES: usize = 16;
const DATA_FILE_BYTES: usize = 64 << 10;

pub struct Project {
    pub files: Files,
    /// Folders that the makefile may count on, and that were lost because nothing in them is kept.
    pub lost_folders: Vec<PathBuf>,
}

fn lower(name: Option<&OsStr>) -> String {
    name.unwrap_or_default().to_string_lossy().to_lowercase()
}

fn name(path: &Path) -> String {
    lower(path.file_name())
}

pub fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.contains(&&*lower(path.extension()))
}

pub fn is_cpp_source(path: &Path) -> bool {
    has_extension(path, SOURCES)
}

fn is_code(path: &Path) -> bool {
    is_cpp_source(path) || has_extension(path, HEADERS)
}

fn is_makefile(path: &Path) -> bool {
    name(path).contains("makefile") && !is_code(path)
}

fn is_for_make(path: &Path) -> bool {
    is_makefile(path) || has_extension(path, &["mk"])
}

pub fn is_test(path: &Path) -> bool {
    name(path).contains("test") || name(folder(path)).starts_with("test")
}

pub fn is_executable(path: &Path, bytes: &[u8]) -> bool {
    !has_extension(path, BY_PRODUCTS) && MACHINE_CODE.iter().any(|start| bytes.starts_with(start))
}

pub fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

/// Captures the start of an `#include "..."`, and the file's name without its folders.
fn include_line() -> &'static Regex {
    regex!(r#"(?m-u)^([ \t]*#[ \t]*include[ \t]*")(?:[^"\n]*[/\\])?([^"\n]+)""#)
}

impl Project {
    pub fn new(submission: &Submission) -> Project {
        // Sanitizers reserve terabytes of addresses, which the limit on memory forbids.
        let unfit_for_make = regex!(r"(?-u)^\xef\xbb\xbf|\r|-fsanitize=[\w,-]+");
        let files =
            submission.files.iter().map(|file| (PathBuf::from(&file.path), file.bytes.clone()));
        let (stale, files): (Files, Files) = files.partition(|(path, bytes)| {
            has_extension(path, BY_PRODUCTS)
                || has_extension(path, &["exe"])
                || is_executable(path, bytes)
                || name(path).starts_with('.')
        });
        let lost_folders = stale.iter().map(|(path, _)| folder(path).to_owned()).collect();
        let mut project = Project { files, lost_folders };
        project.drop_copy_marks();
        project.restore_eclipse_folder();
        for (_, text) in project.files.iter_mut().filter(|(path, _)| is_for_make(path)) {
            *text = unfit_for_make.replace_all(text, b"").into_owned();
        }
        project
    }

    /// Canvas renames a second upload to `dice-1.hpp`, while the code still asks for `dice.hpp`.
    fn drop_copy_marks(&mut self) {
        let numbered_word = regex!(r"(?-u)\w+-[0-9]{1,2}\b");
        let copy_mark = regex!(r"(?-u)^(.+?)(-[0-9]{1,2}| ?\([0-9]+\))$");
        let is_built = |path: &Path| is_code(path) || is_for_make(path);
        let texts = self.files.iter().filter(|(path, _)| is_built(path));
        let mentions = texts.flat_map(|(_, text)| numbered_word.find_iter(text));
        let mentioned: HashSet<_> = mentions.map(|word| word.as_bytes().to_vec()).collect();
        let mut taken: HashSet<_> = self.files.iter().map(|(path, _)| path.clone()).collect();
        for (path, _) in self.files.iter_mut().filter(|(path, _)| is_built(path)) {
            let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
            let Some(parts) = copy_mark.captures(stem).filter(|_| !mentioned.contains(stem)) else {
                continue;
            };
            let original = path.with_file_name(&*String::from_utf8_lossy(&parts[1]));
            let original = original.with_added_extension(path.extension().unwrap_or_default());
            if taken.insert(original.clone()) {
                *path = original;
            }
        }
    }

    /// Eclipse's makefiles look for the sources one folder up, but Canvas puts all files side by side.
    fn restore_eclipse_folder(&mut self) {
        let folders: HashSet<_> = self.files.iter().map(|(path, _)| folder(path)).collect();
        let looks_up = |(path, text): &(PathBuf, Vec<u8>)| {
            is_for_make(path) && (contains(text, "../%") || contains(text, "VPATH = .."))
        };
        if folders.len() == 1 && self.files.iter().any(looks_up) {
            for (path, _) in self.files.iter_mut().filter(|(path, _)| is_for_make(path)) {
                *path = folder(path).join("Debug").join(path.file_name().unwrap_or_default());
            }
        }
    }

    /// The likeliest first: nearest the top, and named as make expects. Those that lie with another
    /// `main`, as in a folder of tests or a backup, are left out.
    pub fn makefiles(&self) -> Vec<&(PathBuf, Vec<u8>)> {
        let mains = self.mains();
        let is_the_programs = |makefile: &Path| {
            mains
                .iter()
                .position(|main| main.starts_with(folder(makefile)))
                .is_none_or(|at| at == 0)
        };
        let makefiles =
            self.files.iter().filter(|(path, _)| is_makefile(path) && is_the_programs(path));
        let mut makefiles: Vec<_> = makefiles.collect();
        makefiles.sort_by_key(|(path, _)| {
            (is_test(path), path.iter().count(), name(path) != "makefile")
        });
        makefiles
    }

    fn sources(&self) -> impl Iterator<Item = &(PathBuf, Vec<u8>)> {
        self.files.iter().filter(|(path, _)| is_cpp_source(path))
    }

    /// The files that define `main`, the likeliest first.
    pub fn mains(&self) -> Vec<&Path> {
        let main_with_arguments = regex!(r"(?-u)\bmain\s*\(\s*(const\s+)?int\s+\w");
        let defines_main = regex!(r"(?m-u)^[ \t]*((int|auto|void)\s+)?main\s*\(");
        let mains = self.sources().filter(|(_, text)| defines_main.is_match(text));
        let mut mains: Vec<_> = mains.collect();
        mains.sort_by_cached_key(|(path, text)| {
            let takes_arguments = main_with_arguments.is_match(text);
            (
                is_test(path),
                !takes_arguments,
                !name(path).contains("main"),
                path.iter().count(),
                Reverse(text.len()),
            )
        });
        mains.into_iter().map(|(path, _)| &**path).collect()
    }

    /// The arguments that compile the program without a makefile.
    pub fn compiler_arguments(&self) -> Vec<PathBuf> {
        let standard_flag = regex!(r"(?-u)-std=(c|gnu)\+\+[0-9a-z]{2}");
        let mains = self.mains();
        let main = mains.first().copied().unwrap_or(Path::new(""));
        let code = || self.files.iter().filter(|(path, _)| is_code(path));
        let includes = code().filter(|(path, _)| path == main || !mains.contains(&&**path));
        let includes = includes.flat_map(|(_, text)| include_line().captures_iter(text));
        let included = includes.map(|parts| String::from_utf8_lossy(&parts[2]).to_lowercase());
        // Of two files with one name, the one nearer to main is taken, as the other is a backup.
        let mut nearest_first: Vec<_> = code().map(|(path, _)| &**path).collect();
        nearest_first.sort_by_key(|path| {
            let shared = path.iter().zip(main).take_while(|(ours, mains)| ours == mains).count();
            (Reverse(shared), path.iter().count())
        });
        let (mut seen, mut searched): (HashSet<_>, HashSet<_>) =
            (included.collect(), HashSet::new());
        let mut arguments = Vec::new();
        for path in nearest_first {
            // The leading dot keeps a name from being taken for an option.
            if searched.insert(folder(path)) {
                arguments.extend(["-I".into(), Path::new(".").join(folder(path))]);
            }
            let belongs =
                path == main || !mains.contains(&path) && (is_test(main) || !is_test(path));
            if is_cpp_source(path) && belongs && seen.insert(name(path)) {
                arguments.push(Path::new(".").join(path));
            }
        }
        let standard = self.makefiles().into_iter().find_map(|(_, text)| standard_flag.find(text));
        arguments
            .extend(standard.map(|flag| String::from_utf8_lossy(flag.as_bytes()).as_ref().into()));
        arguments
    }

    /// The files, with each `#include` freed of folders that are gone and of the wrong letter case.
    pub fn with_plain_includes(&self) -> Files {
        let names: HashMap<_, _> = self
            .files
            .iter()
            .filter_map(|(path, _)| Some((name(path), path.file_name()?)))
            .collect();
        let plain = |parts: &Captures| match names
            .get(&String::from_utf8_lossy(&parts[2]).to_lowercase())
        {
            Some(actual) => [&parts[1], actual.as_encoded_bytes(), b"\""].concat(),
            None => parts[0].to_vec(),
        };
        let code = self.files.iter().filter(|(path, _)| is_code(path));
        code.map(|(path, text)| {
            (path.clone(), include_line().replace_all(text, &plain).into_owned())
        })
        .collect()
    }

    /// The small files beside main's source, such as a banner, which the program may read.
    pub fn data(&self) -> Files {
        let beside = self.mains().first().map(|main| folder(main));
        let data = self.files.iter().filter(|(path, bytes)| {
            Some(folder(path)) == beside
                && !is_code(path)
                && !is_for_make(path)
                && bytes.len() <= DATA_FILE_BYTES
        });
        let data = data.filter_map(|(path, bytes)| Some((path.file_name()?.into(), bytes.clone())));
        data.take(DATA_FILES).collect()
    }
}
