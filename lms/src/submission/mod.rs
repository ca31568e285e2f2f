//! One student's files, in memory.

mod archive;
mod find;
mod gather;

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::names;
pub use find::Found;
pub(crate) use gather::Gatherer;

/// What one submission may hold.
pub mod limits {
    pub(crate) const MIB: u64 = 1 << 20;
    /// A larger file is skipped, unless it is an archive.
    pub const FILE_BYTES: u64 = 16 * MIB;
    /// Past this total, the largest files are skipped.
    pub const KEPT_BYTES: u64 = 32 * MIB;
    /// Everything read or unpacked.
    pub const UNPACKED_BYTES: u64 = 1024 * MIB;
    /// Files and folders, where a skipped folder counts as one.
    pub const FILES: usize = 10_000;
    /// Entries of archives, including those in skipped folders.
    pub const ARCHIVE_ENTRIES: usize = 100_000;
    /// Archives within archives.
    pub const NESTING: usize = 4;
    /// How many times its own size an archive may unpack to, once past `RATIO_FROM_BYTES`.
    pub const RATIO: u64 = 200;
    pub const RATIO_FROM_BYTES: u64 = 64 * MIB;
    /// A file with a longer path is skipped.
    pub const PATH_BYTES: usize = 1024;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Submission {
    /// Sorted by path. The files of an archive `hw.zip` are under `hw.zip/`.
    pub files: Vec<File>,
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Relative, separated by `/`, and free of `..`.
    pub path: String,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl Skipped {
    pub(crate) fn new(path: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { path: path.into(), reason: reason.into() }
    }
}

/// Why one student's work cannot be graded as it is. It calls for a person, not a zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// What was handed in is at fault.
    Rejected(String),
    /// This machine could not read it, so another try may succeed.
    Unreadable(String),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Refusal::Rejected(message) | Refusal::Unreadable(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Refusal {}

impl Submission {
    /// Reads one student's own folder, single file or archive.
    pub fn open(path: &Path) -> Result<Submission, Refusal> {
        let name = names::decode(path.file_name().unwrap_or_default().as_encoded_bytes());
        let name = names::tidy(&name);
        let mut gatherer = Gatherer::default();
        if path.is_dir() {
            gatherer.disk(path, "", "")?;
        } else {
            gatherer.disk(path, &name, "")?;
        }
        gatherer.finish()
    }
}
