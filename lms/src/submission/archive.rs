//! Unpacks zips and tarballs into a submission.

use std::cell::Cell;
use std::io::{self, Read, Seek};

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use super::Refusal;
use super::gather::{Gatherer, LINK, SPECIAL, too_much, unreadable};
use super::limits::{self, MIB};
use crate::names;

const TAR_BLOCK: u64 = 512;

/// The archive being unpacked.
struct Unpacking<'a> {
    path: &'a str,
    unpack_to: &'a str,
    size: u64,
    claimed: u64,
}

impl Unpacking<'_> {
    fn most_bytes(&self) -> u64 {
        limits::RATIO_FROM_BYTES.max(self.size.saturating_mul(limits::RATIO))
    }

    fn check_ratio(&self, unpacked: u64) -> Result<(), Refusal> {
        if unpacked > self.most_bytes() {
            return Err(too_much(format!(
                "{} unpacks to more than {} times its size",
                self.path,
                limits::RATIO
            )));
        }
        Ok(())
    }
}

impl Gatherer {
    /// The content decides the format, since browsers unpack and rename what they download.
    pub(super) fn archive(
        &mut self,
        mut content: impl Read + Seek,
        size: u64,
        path: &str,
        unpack_to: &str,
    ) -> Result<(), Refusal> {
        if self.nesting == limits::NESTING {
            return Err(too_much(format!(
                "{path} nests archives more than {} deep",
                limits::NESTING
            )));
        }
        let mut head = Vec::new();
        let sniffed = content.by_ref().take(TAR_BLOCK).read_to_end(&mut head);
        sniffed.and_then(|_| content.rewind()).map_err(|error| unreadable(path, error))?;
        let archive = Unpacking { path, unpack_to, size, claimed: 0 };
        self.nesting += 1;
        let unpacked = if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
            self.zip(content, archive)
        } else if head.starts_with(b"\x1f\x8b") {
            self.gzip(content, archive)
        } else if head.get(257..262) == Some(b"ustar") {
            self.tar(&mut content, archive)
        } else {
            self.damaged(path, io::Error::other("it is not a zip, tar or tar.gz"))
        };
        self.nesting -= 1;
        unpacked
    }

    fn zip(&mut self, content: impl Read + Seek, mut archive: Unpacking) -> Result<(), Refusal> {
        let mut zip = match ZipArchive::new(content) {
            Ok(zip) => zip,
            Err(error) => return self.damaged(archive.path, cause(error)),
        };
        if zip.has_duplicate_names() {
            return self.damaged(archive.path, io::Error::other("it holds two files of one name"));
        }
        for index in 0..zip.len() {
            let listed = zip
                .by_index_data(index)
                .and_then(|entry| Ok((entry.name()?.into_owned(), entry.size())));
            let (name, size) = listed.map_err(|error| unreadable(archive.path, error))?;
            let path = self.locate(&mut archive, &name, size)?;
            self.zip_entry(&mut zip, index, &path, &path)?;
        }
        Ok(())
    }

    /// Takes one entry of a student's zip or of the class's.
    pub fn zip_entry(
        &mut self,
        zip: &mut ZipArchive<impl Read + Seek>,
        index: usize,
        path: &str,
        unpack_to: &str,
    ) -> Result<(), Refusal> {
        if path.split('/').any(|name| name == "..") {
            return Err(escapes("the download", path));
        }
        let listed = zip.by_index_data(index).map_err(|error| unreadable(path, error))?;
        let (size, is_link) = (listed.size(), listed.is_symlink());
        if listed.is_dir() || !self.admits(path, size)? {
            return Ok(());
        }
        if is_link {
            return self.skip(path, LINK);
        }
        match zip.by_index(index) {
            Ok(mut content) => self.entry(&mut content, size, path, unpack_to),
            Err(error) => self.damaged(path, cause(error)),
        }
    }

    /// A gzip's checksum comes last, so it is read through once before any file is believed.
    fn gzip(&mut self, mut content: impl Read + Seek, archive: Unpacking) -> Result<(), Refusal> {
        let most = archive.most_bytes().min(limits::UNPACKED_BYTES);
        let mut unpacked = MultiGzDecoder::new(&mut content).take(most + 1);
        let checked = io::copy(&mut unpacked, &mut io::sink());
        let size = most + 1 - unpacked.limit();
        archive.check_ratio(size)?;
        self.count_bytes(size)?;
        if let Err(error) = checked {
            return self.damaged(archive.path, error);
        }
        content.rewind().map_err(|error| unreadable(archive.path, error))?;
        self.tar(&mut MultiGzDecoder::new(content), archive)
    }

    fn tar(&mut self, content: &mut dyn Read, mut archive: Unpacking) -> Result<(), Refusal> {
        // The tar reader holds long names in memory, so it may not read far between two files.
        let allowance = Cell::new(MIB);
        let mut tar = tar::Archive::new(Rationed { content, allowance: &allowance });
        for entry in tar.entries().map_err(|error| unreadable(archive.path, error))? {
            let mut entry = match entry {
                Ok(entry) => entry,
                Err(error) => return self.damaged(archive.path, error),
            };
            let (kind, size) = (entry.header().entry_type(), entry.size());
            let path = self.locate(&mut archive, &names::decode(&entry.path_bytes()), size)?;
            allowance.set(size.saturating_add(MIB));
            if kind.is_dir() || kind.is_pax_global_extensions() || !self.admits(&path, size)? {
                continue;
            }
            if kind.is_file() {
                self.entry(&mut entry, size, &path, &path)?;
            } else {
                self.skip(
                    &path,
                    if kind.is_symlink() || kind.is_hard_link() { LINK } else { SPECIAL },
                )?;
            }
        }
        Ok(())
    }

    /// Holds an entry to the limits and gives its path in the submission.
    fn locate(
        &mut self,
        archive: &mut Unpacking,
        name: &str,
        size: u64,
    ) -> Result<String, Refusal> {
        let path = archive.path;
        if names::is_absolute(name) && name != "/"
            || names::components(name).any(|part| part == "..")
        {
            return Err(escapes(path, name));
        }
        self.archive_entries += 1;
        if self.archive_entries > limits::ARCHIVE_ENTRIES {
            return Err(too_much(format!(
                "{path} has more than {} entries",
                limits::ARCHIVE_ENTRIES
            )));
        }
        archive.claimed = archive.claimed.saturating_add(size);
        archive.check_ratio(archive.claimed)?;
        let inside = names::tidy(&names::components(name).collect::<Vec<_>>().join("/"));
        Ok(names::join(archive.unpack_to, if inside.is_empty() { "unnamed" } else { &inside }))
    }
}

fn escapes(archive: &str, entry: &str) -> Refusal {
    let entry: String = names::tidy(entry).chars().take(200).collect();
    Refusal::Rejected(format!(
        "{archive} holds {entry}, which escapes its folder; pack it again from inside that folder"
    ))
}

fn cause(error: ZipError) -> io::Error {
    match error {
        ZipError::Io(error) => error,
        other => io::Error::other(other),
    }
}

struct Rationed<'a> {
    content: &'a mut dyn Read,
    allowance: &'a Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.allowance.get() == 0 {
            return Err(io::Error::other("a header is too long"));
        }
        let count = self.content.take(self.allowance.get()).read(buffer)?;
        self.allowance.set(self.allowance.get() - count as u64);
        Ok(count)
    }
}
