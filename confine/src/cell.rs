//! The folders that one worker's processes live in.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io::{self, Read, Seek};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};

use rustix::fs::FileType;

use crate::folder::{self, Folder};
use crate::home::{self, Home};
use crate::platform::User;
use crate::{Protection, Sandbox};

const MAX_BYTES_READ: u64 = 64 << 20;

/// A home that is wiped between runs, and the user whose it is.
pub struct Cell<'a> {
    pub(crate) sandbox: &'a Sandbox,
    root: PathBuf,
    pub(crate) home: Home,
    user: Option<User>,
}

impl<'a> Cell<'a> {
    pub(crate) fn new(sandbox: &'a Sandbox) -> io::Result<Self> {
        let user = (sandbox.protection() == Protection::UserId).then(User::claim).transpose()?;
        let root = tempfile::Builder::new().prefix("cell-").tempdir_in(sandbox.root.path())?.keep();
        let home = Home::new(root.join("yard"), user.as_ref().map(User::id))?;
        let cell = Self { sandbox, root, home, user };
        if let id @ Some(_) = cell.user_id() {
            fs::set_permissions(&cell.root, Permissions::from_mode(0o710))?;
            chown(&cell.root, None, id)?;
        }
        Ok(cell)
    }

    /// The only place where confined processes can write.
    pub fn home(&self) -> &Path {
        &self.home.path
    }

    /// The user and group id of this cell's processes, under [`Protection::UserId`].
    pub fn user_id(&self) -> Option<u32> {
        self.user.as_ref().map(User::id)
    }

    /// Removes all that earlier runs left, then lays out `files` and `folders`, which are relative to the home.
    ///
    /// Any folder may be replaced, the home too, so a host's child must enter its working folder by path.
    pub fn reset_home(&self, files: &[(PathBuf, Vec<u8>)], folders: &[PathBuf]) -> io::Result<()> {
        if let Some(user) = &self.user {
            user.sweep_shared_folders()?;
        }
        self.home.reset(files, folders)
    }

    /// The regular files in the home that are not as in `before`, cut off after 64 MiB in all, and `None`
    /// for each that has gone.
    pub fn changed_files(
        &self,
        before: &[(PathBuf, Vec<u8>)],
    ) -> io::Result<BTreeMap<PathBuf, Option<Vec<u8>>>> {
        let before: BTreeMap<_, _> = before.iter().map(|(path, bytes)| (path, bytes)).collect();
        let mut changes: BTreeMap<_, _> = before.keys().map(|&path| (path.clone(), None)).collect();
        let mut room = MAX_BYTES_READ;
        for (path, mut file) in self.own_files() {
            if before.get(&path).is_some_and(|bytes| home::holds(&file, bytes)) {
                changes.remove(&path);
                continue;
            }
            let mut bytes = Vec::new();
            file.rewind()?;
            room -= file.take(room).read_to_end(&mut bytes)? as u64;
            changes.insert(path, Some(bytes));
        }
        Ok(changes)
    }

    /// Bytes in the home and in whatever else the cell's user made, in whole blocks.
    /// A tree too deep or too large to measure counts as `u64::MAX`.
    pub fn disk_used(&self) -> u64 {
        let elsewhere = self.user.iter().flat_map(|user| user.leftovers().unwrap_or_default());
        elsewhere
            .map(|path| folder::size(&path))
            .fold(folder::size(self.home()), u64::saturating_add)
    }

    pub(crate) fn make_all_executable(&self) {
        for (_, file) in self.own_files() {
            let _ = file.set_permissions(Permissions::from_mode(0o755));
        }
    }

    /// Opens the regular files in the home one by one, in the order of their paths.
    fn own_files(&self) -> impl Iterator<Item = (PathBuf, fs::File)> {
        Folder::open(self.home()).into_iter().flat_map(move |home| {
            let mut paths = Vec::new();
            let _ = home.walk(&mut |path, stat| {
                if FileType::from_raw_mode(stat.st_mode).is_file() {
                    paths.push(path.to_owned());
                }
            });
            paths.sort();
            paths.into_iter().filter_map(move |path| {
                self.open_own_file(&home, &path).ok().map(|file| (path, file))
            })
        })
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
}

impl Drop for Cell<'_> {
    fn drop(&mut self) {
        let _ = folder::remove(&self.root);
    }
}

/// Lets other users read, and not change, a tree that only the engine writes, whatever modes it was copied with.
/// Access times are fixed too, or they would show which files an earlier run has read.
pub fn share_read_only(path: &Path) -> io::Result<()> {
    let found = fs::symlink_metadata(path)?;
    if found.is_file() && found.nlink() > 1 {
        // It has another name elsewhere, as a toolchain's file does, and so is not ours to change.
        return Ok(());
    }
    let mode = if found.is_dir() || found.mode() & 0o100 != 0 { 0o755 } else { 0o644 };
    if !found.is_symlink() && found.mode() & 0o7777 != mode {
        fs::set_permissions(path, Permissions::from_mode(mode))?;
    }
    if found.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| share_read_only(&entry?.path()))?;
    }
    folder::settle_access_time(path)
}
