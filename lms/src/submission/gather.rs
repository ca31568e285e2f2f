//! Collects a submission's files within the limits.

use std::collections::{BTreeSet, BinaryHeap, HashMap, HashSet};
use std::fmt::Display;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use super::limits::{self, MIB};
use super::{File, Refusal, Skipped, Submission};
use crate::listing::spool;
use crate::names;

pub(super) const LINK: &str = "a link, which is never followed; hand in the file itself";
pub(super) const SPECIAL: &str = "not an ordinary file";
/// Leaves room to number a clash within a file system's 255 bytes.
const LONGEST_NAME: usize = 245;

/// Files that mark a folder as generated, whatever it is called.
const MARKERS: [(&str, &str); 3] = [
    ("pyvenv.cfg", "installed packages"),
    ("conda-meta", "installed packages"),
    ("CACHEDIR.TAG", "build output or a cache"),
];

#[derive(Default)]
pub struct Gatherer {
    /// Size, path and content, with the largest on top to be given up first.
    kept: BinaryHeap<(usize, String, Vec<u8>)>,
    kept_bytes: u64,
    unpacked_bytes: u64,
    folders: usize,
    skipped: BTreeSet<Skipped>,
    pub(super) archive_entries: usize,
    pub(super) nesting: usize,
}

pub(super) fn too_much(what: impl Display) -> Refusal {
    Refusal::Rejected(format!("{what}; hand in only the files that the assignment asks for"))
}

pub(super) fn unreadable(what: impl Display, error: impl Display) -> Refusal {
    Refusal::Unreadable(names::tidy(&format!("cannot read {what}: {error}")))
}

impl Gatherer {
    /// Takes what is at `source` as `path`, following `source` itself if it is a link.
    /// If it is an archive, its files go under `unpack_to`.
    pub fn disk(&mut self, source: &Path, path: &str, unpack_to: &str) -> Result<(), Refusal> {
        let failed = |error| unreadable(source.display(), error);
        let found = fs::metadata(source).map_err(failed)?;
        if found.is_dir() {
            return self.folder(source, path);
        }
        if !found.is_file() {
            return self.skip(path, SPECIAL);
        }
        if !self.admits(path, found.len())? {
            return Ok(());
        }
        let mut file = fs::File::open(source).map_err(failed)?;
        if names::archive_stem(path).is_some() {
            return self.archive(io::BufReader::new(file), found.len(), path, unpack_to);
        }
        self.count_bytes(found.len())?;
        self.keep(path, read(&mut file, found.len()).map_err(failed)?)
    }

    fn folder(&mut self, source: &Path, path: &str) -> Result<(), Refusal> {
        self.folders += 1;
        self.check_count()?;
        let failed = |error| unreadable(source.display(), error);
        for entry in fs::read_dir(source).map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let name = names::tidy(&names::decode(entry.file_name().as_encoded_bytes()));
            let (source, path) = (entry.path(), names::join(path, &name));
            let kind = entry.file_type().map_err(failed)?;
            let reason = if kind.is_dir() {
                let marked = || MARKERS.iter().find(|(marker, _)| source.join(marker).exists());
                names::folder_clutter(&name).or_else(|| Some(marked()?.1))
            } else {
                kind.is_symlink().then_some(LINK)
            };
            match reason {
                Some(reason) => self.skip(&path, reason)?,
                None => self.disk(&source, &path, &path)?,
            }
        }
        Ok(())
    }

    /// Takes an archive's entry that was admitted, and that claims to be `size` bytes long.
    pub(super) fn entry(
        &mut self,
        content: &mut dyn Read,
        size: u64,
        path: &str,
        unpack_to: &str,
    ) -> Result<(), Refusal> {
        self.count_bytes(size)?;
        let taken = if names::archive_stem(path).is_some() {
            spool(content, size).map(|copy| self.archive(copy, size, path, unpack_to))
        } else {
            read(content, size).map(|bytes| self.keep(path, bytes))
        };
        taken.unwrap_or_else(|error| self.damaged(path, error))
    }

    /// Whether the file is worth reading. If not, it is listed as skipped.
    pub(super) fn admits(&mut self, path: &str, size: u64) -> Result<bool, Refusal> {
        if path.len() > limits::PATH_BYTES || path.split('/').any(|name| name.len() > LONGEST_NAME)
        {
            let start: String = path.chars().take(80).collect();
            self.skip(&format!("{start}…"), "its path is too long")?;
        } else if let Some((part, reason)) = names::clutter(path) {
            self.skip(part, reason)?;
        } else if size > limits::FILE_BYTES && names::archive_stem(path).is_none() {
            self.skip(path, format!("larger than {} MiB", limits::FILE_BYTES / MIB))?;
        } else {
            return Ok(true);
        }
        Ok(false)
    }

    fn keep(&mut self, path: &str, bytes: Vec<u8>) -> Result<(), Refusal> {
        self.kept_bytes += bytes.len() as u64;
        self.kept.push((bytes.len(), path.to_owned(), bytes));
        while self.kept_bytes > limits::KEPT_BYTES {
            let (size, path, _) = self.kept.pop().expect("the bytes are in some file");
            self.kept_bytes -= size as u64;
            let limit = limits::KEPT_BYTES / MIB;
            self.skip(&path, format!("among the largest files of a submission over {limit} MiB"))?;
        }
        self.check_count()
    }

    pub(super) fn skip(&mut self, path: &str, reason: impl Into<String>) -> Result<(), Refusal> {
        self.skipped.insert(Skipped::new(path, reason));
        self.check_count()
    }

    /// An error from the operating system is this machine's; any other lies in the data.
    pub(super) fn damaged(&mut self, path: &str, error: io::Error) -> Result<(), Refusal> {
        if error.raw_os_error().is_some() {
            return Err(unreadable(path, error));
        }
        let cause = names::tidy(&error.to_string());
        self.skip(path, format!("cannot be unpacked ({cause}); hand it in as an ordinary zip"))
    }

    pub(super) fn count_bytes(&mut self, size: u64) -> Result<(), Refusal> {
        self.unpacked_bytes = self.unpacked_bytes.saturating_add(size);
        if self.unpacked_bytes > limits::UNPACKED_BYTES {
            let limit = limits::UNPACKED_BYTES / MIB;
            return Err(too_much(format!("the submission unpacks to more than {limit} MiB")));
        }
        Ok(())
    }

    fn check_count(&self) -> Result<(), Refusal> {
        if self.kept.len() + self.skipped.len() + self.folders > limits::FILES {
            return Err(too_much(format!("the submission has more than {} files", limits::FILES)));
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Submission, Refusal> {
        let mut files: Vec<_> =
            self.kept.into_iter().map(|(_, path, bytes)| File { path, bytes }).collect();
        files.sort_by(|a, b| (&a.path, &a.bytes).cmp(&(&b.path, &b.bytes)));
        files.dedup();
        number_clashes(&mut files);
        let unopened = self.skipped.iter().find(|skipped| skipped.is_archive());
        if let (true, Some(Skipped { path, reason })) = (files.is_empty(), unopened) {
            return Err(Refusal::Rejected(format!("{path}: {reason}")));
        }
        Ok(Submission { files, skipped: self.skipped.into_iter().collect() })
    }
}

/// Reads to the end, where a zip checks its checksum.
fn read(content: &mut dyn Read, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(size as usize);
    content.take(size + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 != size {
        return Err(io::Error::other("it is not of its stated size"));
    }
    Ok(bytes)
}

/// Renames a file that shares its path with another file or a folder to `name (2).ext`, so that
/// all can be written to one disk and still count as rivals.
fn number_clashes(files: &mut [File]) {
    let mut taken = HashSet::new();
    for File { path, .. } in files.iter() {
        taken.extend(path.match_indices('/').map(|(end, _)| path[..end].to_owned()));
    }
    let mut copies = HashMap::new();
    for file in files.iter_mut() {
        let original = file.path.clone();
        let extension =
            names::last(&original).rfind('.').map_or("", |dot| &names::last(&original)[dot..]);
        let stem = &original[..original.len() - extension.len()];
        while !taken.insert(file.path.clone()) {
            let number = copies.entry(original.clone()).or_insert(1);
            *number += 1;
            file.path = format!("{stem} ({number}){extension}");
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
}
