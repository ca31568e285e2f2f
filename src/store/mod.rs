//! The results folder. docs/lms.md lists what is in it.
//!
//! Each student's result.json and the TA's marks.csv are the truth. All else is made from them
//! again on every run, so a run that is cut off anywhere leaves nothing to repair.

mod backup;
mod changes;
mod gradebook;
mod grading;
mod marks;
mod publish;
mod question;
mod record;
mod summary;
mod usage;

pub use grading::{Basis, Grading, Shard};
pub use record::{Intake, Recalled, Record, recall};
pub use summary::Summary;
pub use usage::Usage;

use anyhow::{Context, Result, anyhow, bail};
use serde::{Serialize, de::DeserializeOwned};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

const STUDENTS: &str = "students";
const LOCK: &str = "state/lock";
const DRAFTS: &str = "state/drafts";

/// A results folder that this process alone may change.
pub struct Store {
    root: PathBuf,
    drafts: AtomicUsize,
    _lock: File,
}

impl Store {
    /// Makes the folder if need be, and waits until no other run is using it.
    pub fn open(root: &Path) -> Result<Store> {
        Store::lock(root).with_context(|| format!("cannot keep results in {}", root.display()))
    }

    fn lock(root: &Path) -> Result<Store> {
        // The lock is made before any of these, so it is looked for after them.
        let mut names = publish::FILES.iter().chain([&STUDENTS]);
        if let Some(name) = names.find(|name| root.join(name).exists())
            && !root.join(LOCK).exists()
        {
            bail!("it holds a {name} that Faultmark did not write; choose a new folder");
        }
        fs::create_dir_all(root.join(DRAFTS))?;
        let lock = File::options().append(true).create(true).open(root.join(LOCK))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                eprintln!("Waiting for another run to finish with {}.", root.display());
                lock.lock()?;
            }
            Err(TryLockError::Error(error)) => {
                bail!("its file system cannot lock files ({error}); choose another")
            }
        }
        fs::create_dir_all(root.join(STUDENTS))?;
        for entry in fs::read_dir(root.join(DRAFTS))? {
            let path = entry?.path();
            if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
        }
        Ok(Store { root: root.into(), drafts: AtomicUsize::new(0), _lock: lock })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// An unused path on the folder's own file system, from which a rename is atomic.
    fn draft(&self) -> PathBuf {
        self.root.join(DRAFTS).join(self.drafts.fetch_add(1, Ordering::Relaxed).to_string())
    }

    /// Replaces a file with the whole of what `fill` writes, or not at all.
    fn stream<T>(
        &self,
        name: impl AsRef<Path>,
        fill: impl FnOnce(&mut dyn Write) -> Result<T>,
    ) -> Result<T> {
        let (path, draft) = (self.root.join(name), self.draft());
        let write = || -> Result<T> {
            let mut file = BufWriter::new(File::create(&draft)?);
            let outcome = fill(&mut file)?;
            file.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
            fs::rename(&draft, &path)?;
            Ok(outcome)
        };
        write().map_err(|error| {
            let _ = fs::remove_file(&draft);
            cannot_write(&path, error)
        })
    }

    /// Like [`Store::stream`], and leaves alone a file that already holds these bytes.
    fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
        if fs::read(self.root.join(&name)).is_ok_and(|present| present == bytes.as_ref()) {
            return Ok(());
        }
        self.stream(name, |out| Ok(out.write_all(bytes.as_ref())?))
    }

    fn write_json(&self, name: impl AsRef<Path>, value: &impl Serialize) -> Result<()> {
        self.write(name, serde_json::to_string_pretty(value)? + "\n")
    }
}

fn cannot_write(path: &Path, error: anyhow::Error) -> anyhow::Error {
    let advice = "Finished work is kept. Put this right, and the same command does the rest.";
    anyhow!("cannot write {}: {}\n{advice}", path.display(), error.root_cause())
}

/// `None` if there is no such file.
fn read<T>(path: &Path, with: impl Fn(&Path) -> io::Result<T>) -> Result<Option<T>> {
    match with(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        found => found.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// `None` if the file is missing or damaged, so that it is made again.
fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = read(path, |path| fs::read(path))?;
    Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
}
