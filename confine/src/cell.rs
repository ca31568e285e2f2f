//! The folders that one worker's processes live in.

use std::fs::{self, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::fs::FileType;

use crate::folder::{self, Folder};
use crate::platform::User;
use crate::{Protection, Sandbox};

const BLOCK: u64 = 4096;
const MAX_BYTES_READ: u64 = 64 << 20;

/// A home that is wiped between runs, and an inbox beside it.
pub struct Cell<'a> {
    pub(crate) sandbox: &'a Sandbox,
    root: PathBuf,
    home: PathBuf,
    inbox: PathBuf,
    /// Whether the engine may have put files in the inbox since their modes were last set.
    inbox_touched: AtomicBool,
    user: Option<User>,
}

impl<'a> Cell<'a> {
    pub(crate) fn new(sandbox: &'a Sandbox) -> io::Result<Self> {
        let user = (sandbox.protection() == Protection::UserId).then(User::claim).transpose()?;
        let root = tempfile::Builder::new().prefix("cell-").tempdir_in(sandbox.root.path())?.keep();
        let (home, inbox) = (root.join("home"), root.join("inbox"));
        let cell = Self { sandbox, root, home, inbox, inbox_touched: AtomicBool::new(false), user };
        fs::create_dir(&cell.home)?;
        fs::create_dir(&cell.inbox)?;
        if let id @ Some(_) = cell.user_id() {
            fs::set_permissions(&cell.root, Permissions::from_mode(0o710))?;
            chown(&cell.root, None, id)?;
            chown(&cell.home, id, id)?;
        }
        Ok(cell)
    }

    /// The only place where confined processes can write.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Where the engine puts files for confined processes to read.
    pub fn inbox(&self) -> &Path {
        self.inbox_touched.store(true, Ordering::Relaxed);
        &self.inbox
    }

    /// The user and group id of this cell's processes, under [`Protection::UserId`].
    pub fn user_id(&self) -> Option<u32> {
        self.user.as_ref().map(User::id)
    }

    /// Removes all that earlier runs left, then lays out `files` and `folders`, which are relative to the home.
    pub fn reset_home(&self, files: &[(PathBuf, Vec<u8>)], folders: &[PathBuf]) -> io::Result<()> {
        if let Some(user) = &self.user {
            user.sweep_shared_folders()?;
        }
        self.share_inbox()?;
        let home = Folder::open(&self.home)?;
        home.empty()?;
        for path in folders {
            home.create_folders(path, self.user_id())?;
        }
        files.iter().try_for_each(|(path, bytes)| home.create_file(path, bytes, self.user_id()))
    }

    pub fn clear_inbox(&self) -> io::Result<()> {
        Folder::open(self.inbox())?.empty()
    }

    /// The readable regular files in the home, sorted by their relative paths, and cut off after 64 MiB in all.
    pub fn files(&self) -> io::Result<Vec<(PathBuf, Vec<u8>)>> {
        let home = Folder::open(&self.home)?;
        let mut paths = Vec::new();
        let _ = home.walk(&mut |entry| {
            if FileType::from_raw_mode(entry.stat.st_mode).is_file() {
                paths.push(entry.path.to_owned());
            }
        });
        paths.sort();
        let mut room = MAX_BYTES_READ;
        let mut files = Vec::new();
        for path in paths {
            let Ok(file) = self.open_own_file(&home, &path) else { continue };
            let mut bytes = Vec::new();
            room -= file.take(room).read_to_end(&mut bytes)? as u64;
            files.push((path, bytes));
        }
        Ok(files)
    }

    /// Bytes in the home, by length in whole blocks, so that it is the same on any file system.
    /// A tree too deep or too large to measure counts as `u64::MAX`.
    pub fn disk_used(&self) -> u64 {
        let Ok(home) = Folder::open(&self.home) else { return 0 };
        let mut used = 0u64;
        let walk = home.walk(&mut |entry| {
            used = used
                .saturating_add(entry.stat.st_size.unsigned_abs().max(1).next_multiple_of(BLOCK));
        });
        if walk.is_break() { u64::MAX } else { used }
    }

    /// Lets a regular file in the home be executed.
    pub fn make_executable(&self, relative: &Path) -> io::Result<()> {
        self.open_own_file(&Folder::open(&self.home)?, relative)?
            .set_permissions(Permissions::from_mode(0o755))
    }

    /// A hard link to another user's file is not the cell's to show.
    fn open_own_file(&self, home: &Folder, relative: &Path) -> io::Result<fs::File> {
        let file = home.open_file(relative)?;
        let found = file.metadata()?;
        if found.nlink() > 1 && self.user_id().is_some_and(|id| id != found.uid()) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(file)
    }

    pub(crate) fn share_inbox(&self) -> io::Result<()> {
        if self.user.is_some() && self.inbox_touched.swap(false, Ordering::Relaxed) {
            share_read_only(&self.inbox)?;
        }
        Ok(())
    }
}

impl Drop for Cell<'_> {
    fn drop(&mut self) {
        let _ = folder::remove(&self.root);
    }
}

/// Lets other users read, and not change, a tree that only the engine writes, whatever modes it was copied with.
pub(crate) fn share_read_only(path: &Path) -> io::Result<()> {
    let found = fs::symlink_metadata(path)?;
    let mode = if found.is_dir() || found.mode() & 0o100 != 0 { 0o755 } else { 0o644 };
    if !found.is_symlink() && found.mode() & 0o7777 != mode {
        fs::set_permissions(path, Permissions::from_mode(mode))?;
    }
    if found.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| share_read_only(&entry?.path()))?;
    }
    Ok(())
}
