//! What all the cells of one grader share.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};

use tempfile::TempDir;

use crate::janitor::Janitor;
use crate::{Cell, Protection, folder, platform};

pub(crate) const PREFIX: &str = "faultmark-";

/// A private scratch folder, and the janitor that removes it.
pub struct Sandbox {
    protection: Protection,
    pub(crate) janitor: Arc<Janitor>,
    pub(crate) root: TempDir,
    scratch: PathBuf,
    pub(crate) private: Mutex<Vec<PathBuf>>,
}

impl Sandbox {
    /// `janitor` is a command that calls [`crate::janitor_main`].
    pub fn new(protection: Protection, janitor: Command) -> io::Result<Self> {
        let temp = std::env::temp_dir();
        let root = temp
            .canonicalize()
            .and_then(|temp| tempfile::Builder::new().prefix(PREFIX).tempdir_in(temp));
        let root = root.map_err(|error| {
            let advice = "set TMPDIR to a folder that you can write to";
            io::Error::new(
                error.kind(),
                format!("cannot make a folder in {}: {error}; {advice}", temp.display()),
            )
        })?;
        platform::adopt_orphans();
        let janitor = Arc::new(Janitor::start(janitor, root.path())?);
        let scratch = root.path().join("files");
        fs::create_dir(&scratch)?;
        // Other user ids must pass through to reach their cells, but may not look around.
        let mode = if protection == Protection::UserId { 0o711 } else { 0o700 };
        for path in [root.path(), &scratch] {
            fs::set_permissions(path, Permissions::from_mode(mode))?;
        }
        Ok(Self {
            protection,
            janitor,
            private: Mutex::new(vec![root.path().to_owned()]),
            root,
            scratch,
        })
    }

    pub fn protection(&self) -> Protection {
        self.protection
    }

    /// For the engine's own files. Under [`Protection::UserId`] any cell can read those whose names it knows,
    /// unless they are kept private.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// Keeps an existing file or folder from confined processes. Returns whether that took a change to its mode.
    pub fn keep_private(&self, path: &Path) -> io::Result<bool> {
        let explain = |error: io::Error| {
            io::Error::new(
                error.kind(),
                format!("cannot keep {} from submissions: {error}", path.display()),
            )
        };
        let path = path.canonicalize().map_err(explain)?;
        match self.protection {
            Protection::Landlock => {
                self.private.lock().unwrap_or_else(PoisonError::into_inner).push(path)
            }
            Protection::UserId => return self.close_to_others(&path).map_err(explain),
            Protection::LimitsOnly => {}
        }
        Ok(false)
    }

    /// A private folder further up is not enough: an interpreter's libraries may be a way round it.
    fn close_to_others(&self, path: &Path) -> io::Result<bool> {
        const STICKY: u32 = 0o1000;
        let mode = fs::metadata(path)?.permissions().mode();
        if mode & 0o007 == 0 {
            return Ok(false);
        }
        let needed = [self.root.path(), Path::new("/usr/lib"), Path::new("/home")];
        if mode & STICKY != 0 || needed.iter().any(|needed| needed.starts_with(path)) {
            return Err(io::Error::other("others need this folder; use a folder of its own"));
        }
        fs::set_permissions(path, Permissions::from_mode(mode & !0o007))?;
        Ok(true)
    }

    pub fn cell(&self) -> io::Result<Cell<'_>> {
        Cell::new(self)
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let _ = folder::remove(self.root.path());
    }
}
