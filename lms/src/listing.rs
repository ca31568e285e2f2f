//! One view of a class's download, whether it is a folder or a zip.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use tempfile::SpooledTempFile;
use zip::ZipArchive;

use crate::names;
use crate::submission::limits;

pub const ESCAPES: &str = "its path escapes the download";

type Zip = ZipArchive<BufReader<fs::File>>;

/// The download, held open if it is a zip.
#[derive(Debug, Default)]
pub struct Download(Option<Mutex<Zip>>);

/// A file or folder of the download.
#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    /// The name as stored, which tells apart names that read alike.
    pub raw_name: Vec<u8>,
    pub is_folder: bool,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Place {
    Disk(PathBuf),
    /// The entries at or below the item: each one's path from the item, and its index in the zip.
    Zip(Vec<(String, usize)>),
}

impl Download {
    /// Also gives the download's top, and the entries whose paths are absolute.
    pub fn open(path: &Path) -> Result<(Self, Place, Vec<String>)> {
        if fs::metadata(path)?.is_dir() {
            return Ok((Self(None), Place::Disk(path.to_owned()), Vec::new()));
        }
        let zip = ZipArchive::new(BufReader::new(fs::File::open(path)?)).context(
            "it is neither a folder nor a whole zip; download it again, or unpack it and give the folder",
        )?;
        ensure!(
            !zip.has_duplicate_names(),
            "it holds two files of one name; unpack it, choose between them and give the folder"
        );
        let (mut entries, mut absolute) = (Vec::new(), Vec::new());
        for (index, name) in zip.file_names().enumerate() {
            let name = name?;
            if names::is_absolute(&name) {
                absolute.push(names::tidy(&name));
                continue;
            }
            let mut path = names::components(&name).collect::<Vec<_>>().join("/");
            if name.ends_with(['/', '\\']) {
                path.push('/');
            }
            entries.push((path, index));
        }
        Ok((Self(Some(Mutex::new(zip))), Place::Zip(entries), absolute))
    }

    pub fn zip(&self) -> MutexGuard<'_, Zip> {
        let zip = self.0.as_ref().expect("only a zip has places in a zip");
        zip.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lends a file's content as a stream.
    pub fn read<T>(&self, file: &Item, with: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        match &file.place {
            Place::Disk(path) => with(&mut fs::File::open(path)?),
            Place::Zip(entries) => with(&mut self.zip().by_index(entries[0].1)?),
        }
    }
}

impl Item {
    /// Why it is nobody's work, unless an LMS's naming says that it is.
    pub fn clutter(&self) -> Option<&'static str> {
        let by_name = if self.is_folder { names::folder_clutter } else { names::file_clutter };
        match self.name.as_str() {
            ".." => Some(ESCAPES),
            name => by_name(name).or(name.starts_with('.').then_some("hidden")),
        }
    }
}

impl Place {
    /// The items directly in this folder, sorted. Links are followed.
    pub fn children(&self) -> io::Result<Vec<Item>> {
        let mut items = match self {
            Place::Disk(folder) => disk_children(folder)?,
            Place::Zip(entries) => zip_children(entries),
        };
        items.sort_by(|a, b| a.raw_name.cmp(&b.raw_name));
        Ok(items)
    }

    pub fn is_link(&self) -> bool {
        matches!(self, Place::Disk(path) if path.is_symlink())
    }
}

fn disk_children(folder: &Path) -> io::Result<Vec<Item>> {
    let item = |entry: fs::DirEntry| {
        let raw_name = entry.file_name().into_encoded_bytes();
        Item {
            name: names::tidy(&names::decode(&raw_name)),
            raw_name,
            // A broken link stands for a student, who is then refused by name.
            is_folder: fs::metadata(entry.path()).map_or(true, |found| found.is_dir()),
            place: Place::Disk(entry.path()),
        }
    };
    fs::read_dir(folder)?.map(|entry| entry.map(item)).collect()
}

fn zip_children(entries: &[(String, usize)]) -> Vec<Item> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (path, index) in entries {
        let (name, below) = path.split_once('/').unwrap_or((path, ""));
        if !name.is_empty() {
            groups.entry((name, path.contains('/'))).or_default().push((below.to_owned(), *index));
        }
    }
    let item = |((name, is_folder), entries): ((&str, bool), _)| Item {
        name: names::tidy(name),
        raw_name: name.into(),
        is_folder,
        place: Place::Zip(entries),
    };
    groups.into_iter().map(item).collect()
}

/// A copy that can seek, kept in memory only while it is small.
pub fn spool(content: &mut dyn Read, size: u64) -> io::Result<SpooledTempFile> {
    let mut copy = SpooledTempFile::new(limits::FILE_BYTES as usize / 4);
    io::copy(&mut content.take(size), &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}
