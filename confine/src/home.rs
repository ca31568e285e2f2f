//! The one folder that confined processes can write in, and how it is made the same for every run.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{PermissionsExt, chown};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustix::fs::{CWD, Stat};

use crate::folder::{self, Folder, settle_times};

pub(crate) struct Home {
    /// Holds only the home, and is read-only. Landlock's rule is on this, so that the home can be replaced.
    pub yard: PathBuf,
    pub path: PathBuf,
    owner: Option<u32>,
    empty_size: u64,
    last: Mutex<Option<Layout>>,
}

/// What was asked for when the home was last built, and what that came to.
struct Layout {
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    entries: Vec<(PathBuf, Identity)>,
}

/// All that a process can see of a file, apart from its name, contents and times.
type Identity = [i128; 5];

fn identity(stat: &Stat) -> Identity {
    let Stat { st_ino, st_mode, st_nlink, st_size, st_blocks, .. } = *stat;
    [st_ino.into(), st_mode.into(), st_nlink.into(), st_size.into(), st_blocks.into()]
}

impl Home {
    pub fn new(yard: PathBuf, owner: Option<u32>) -> io::Result<Self> {
        fs::create_dir(&yard)?;
        let path = yard.join("home");
        let mut home = Self { yard, path, owner, empty_size: 0, last: Mutex::default() };
        home.replace()?;
        home.empty_size = home.path.metadata()?.len();
        Ok(home)
    }

    pub fn reset(&self, files: &[(PathBuf, Vec<u8>)], folders: &[PathBuf]) -> io::Result<()> {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let layout = match last.take() {
            Some(layout) if self.restores(&layout, files, folders).unwrap_or(false) => layout,
            _ => self.build(files, folders)?,
        };
        // Kept or built, everything gets the same times, so that no run can tell which happened.
        let home = Folder::open(&self.path)?;
        for (path, _) in layout.entries.iter().skip(1) {
            let (parent, name) = home.parent_of(path)?;
            settle_times(&parent, name)?;
        }
        settle_times(CWD, &self.path)?;
        settle_times(CWD, &self.yard)?;
        *last = Some(layout);
        Ok(())
    }

    /// Whether removing new files is enough. Contents are compared, as a write through a mapping may move no time.
    fn restores(
        &self,
        layout: &Layout,
        files: &[(PathBuf, Vec<u8>)],
        folders: &[PathBuf],
    ) -> io::Result<bool> {
        if layout.folders != folders || !layout.files.iter().eq(files.iter().map(|file| &file.0)) {
            return Ok(false);
        }
        let home = Folder::open(&self.path)?;
        let found = survey(&home)?;
        if found != layout.entries {
            let known: HashSet<_> = layout.entries.iter().map(|(path, _)| path).collect();
            for (path, _) in found.iter().filter(|(path, _)| !known.contains(path)) {
                home.remove_file(path)?;
            }
            if survey(&home)? != layout.entries {
                return Ok(false);
            }
        }
        Ok(files.iter().all(|(path, bytes)| home.open_file(path).is_ok_and(|f| holds(&f, bytes))))
    }

    fn build(&self, files: &[(PathBuf, Vec<u8>)], folders: &[PathBuf]) -> io::Result<Layout> {
        let emptied = Folder::open(&self.path).and_then(|home| home.empty());
        // On ext4 a folder never shrinks, so its size could count runs.
        if emptied.is_err() || self.path.metadata()?.len() != self.empty_size {
            self.replace()?;
        }
        let home = Folder::open(&self.path)?;
        for path in folders {
            home.create_folders(path, self.owner)?;
        }
        files.iter().try_for_each(|(path, bytes)| home.create_file(path, bytes, self.owner))?;
        Ok(Layout {
            files: files.iter().map(|(path, _)| path.clone()).collect(),
            folders: folders.to_vec(),
            entries: survey(&home)?,
        })
    }

    fn replace(&self) -> io::Result<()> {
        fs::set_permissions(&self.yard, Permissions::from_mode(0o755))?;
        if self.path.symlink_metadata().is_ok() {
            folder::remove(&self.path)?;
        }
        fs::create_dir(&self.path)?;
        chown(&self.path, self.owner, self.owner)?;
        fs::set_permissions(&self.yard, Permissions::from_mode(0o555))
    }
}

/// The home itself, then all that is in it, in the order that a listing gives.
fn survey(home: &Folder) -> io::Result<Vec<(PathBuf, Identity)>> {
    let mut entries = vec![(PathBuf::new(), identity(&home.stat(Path::new("."))?))];
    if home.walk(&mut |path, stat| entries.push((path.to_owned(), identity(stat)))).is_break() {
        return Err(io::Error::other("a run's folder has too many files, or too deep a tree"));
    }
    Ok(entries)
}

/// Whether the rest of `file` is exactly `bytes`.
pub(crate) fn holds(mut file: &File, bytes: &[u8]) -> bool {
    let mut buffer = [0; 1 << 15];
    let same = bytes.chunks(buffer.len()).all(|chunk| {
        let read = &mut buffer[..chunk.len()];
        file.read_exact(read).is_ok() && read == chunk
    });
    same && file.read(&mut buffer).is_ok_and(|count| count == 0)
}
