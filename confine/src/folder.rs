//! Works inside a folder that an untrusted process may be changing: every step goes by descriptor and follows no link.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags, Stat, Timespec, Timestamps};
use rustix::io::Errno;

const BLOCK: u64 = 4096;
const MAX_DEPTH: usize = 48;
const MAX_ENTRIES: usize = 100_000;
const NO_SURPRISES: OFlags = OFlags::NOFOLLOW.union(OFlags::CLOEXEC).union(OFlags::NONBLOCK);
const YEAR_2020: Timespec = Timespec { tv_sec: 1_577_836_800, tv_nsec: 0 };
/// Reading does not move an access time that lies in the future.
const YEAR_2038: Timespec = Timespec { tv_sec: 2_145_916_800, tv_nsec: 0 };

pub(crate) struct Folder(OwnedFd);

/// Is given the path from where a walk began, and what is there.
type Visit<'a> = &'a mut dyn FnMut(&Path, &Stat);

impl AsFd for Folder {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self::open_in(fs::CWD, path)?)
    }

    /// Opens a folder, and gives its owner back any access that was taken away.
    fn open_in(parent: BorrowedFd<'_>, name: &Path) -> rustix::io::Result<Self> {
        let open = || fs::openat(parent, name, OFlags::DIRECTORY | NO_SURPRISES, Mode::empty());
        let folder = match open() {
            Err(Errno::ACCESS) => {
                rustix::path::Arg::into_with_c_str(name, |name| {
                    // SAFETY: `name` is a C string that outlives the call.
                    unsafe {
                        libc::fchmodat(
                            parent.as_raw_fd(),
                            name.as_ptr(),
                            0o700,
                            libc::AT_SYMLINK_NOFOLLOW,
                        )
                    };
                    Ok(())
                })?;
                open()?
            }
            opened => opened?,
        };
        let mode = Mode::from_raw_mode(fs::fstat(&folder)?.st_mode);
        if !mode.contains(Mode::RWXU) {
            fs::fchmod(&folder, mode | Mode::RWXU)?;
        }
        Ok(Self(folder))
    }

    pub fn names(&self) -> io::Result<impl Iterator<Item = PathBuf> + use<>> {
        let as_path = |name: &CStr| PathBuf::from(OsStr::from_bytes(name.to_bytes()));
        let names = Dir::read_from(self)?
            .map_while(Result::ok)
            .map(move |entry| as_path(entry.file_name()));
        Ok(names.filter(|name| !matches!(name.as_os_str().as_bytes(), b"." | b"..")))
    }

    pub fn stat(&self, name: &Path) -> io::Result<Stat> {
        Ok(fs::statat(self, name, AtFlags::SYMLINK_NOFOLLOW)?)
    }

    /// Goes down `relative`, calling `before` ahead of each step.
    fn descend(
        &self,
        relative: &Path,
        before: impl Fn(&Self, &Path) -> io::Result<()>,
    ) -> io::Result<Self> {
        let mut folder = Self(self.0.try_clone()?);
        for component in relative.components().filter(|component| *component != Component::CurDir) {
            let Component::Normal(name) = component else { return Err(outside(relative)) };
            before(&folder, name.as_ref())?;
            folder = Self::open_in(folder.as_fd(), name.as_ref())?;
        }
        Ok(folder)
    }

    pub fn create_folders(&self, relative: &Path, owner: Option<u32>) -> io::Result<Self> {
        self.descend(relative, |parent, name| {
            match fs::mkdirat(parent, name, Mode::from_raw_mode(0o755)) {
                Ok(()) if owner.is_some() => {
                    std::os::unix::fs::fchown(Self::open_in(parent.as_fd(), name)?, owner, owner)
                }
                Ok(()) | Err(Errno::EXIST) => Ok(()),
                Err(error) => Err(error.into()),
            }
        })
    }

    pub fn create_file(&self, relative: &Path, bytes: &[u8], owner: Option<u32>) -> io::Result<()> {
        let (parent, name) = split(relative)?;
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC | NO_SURPRISES;
        let file = fs::openat(
            self.create_folders(parent, owner)?,
            name,
            flags,
            Mode::from_raw_mode(0o644),
        )?;
        if owner.is_some() {
            std::os::unix::fs::fchown(&file, owner, owner)?;
        }
        File::from(file).write_all(bytes)
    }

    /// The folder that holds `relative`, and its name there.
    pub fn parent_of<'a>(&self, relative: &'a Path) -> io::Result<(Self, &'a Path)> {
        let (parent, name) = split(relative)?;
        Ok((self.descend(parent, |_, _| Ok(()))?, name.as_ref()))
    }

    pub fn remove_file(&self, relative: &Path) -> io::Result<()> {
        let (parent, name) = self.parent_of(relative)?;
        Ok(fs::unlinkat(parent, name, AtFlags::empty())?)
    }

    /// Opens a regular file for reading.
    pub fn open_file(&self, relative: &Path) -> io::Result<File> {
        let (parent, name) = self.parent_of(relative)?;
        let file = File::from(fs::openat(parent, name, NO_SURPRISES, Mode::empty())?);
        if !file.metadata()?.is_file() {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                format!("{} is not a file", relative.display()),
            ));
        }
        Ok(file)
    }

    /// Visits everything beneath, and breaks off if the tree is too deep or too large to visit.
    pub fn walk(&self, visit: Visit<'_>) -> ControlFlow<()> {
        self.walk_from(Path::new(""), 0, &mut 0, visit)
    }

    fn walk_from(
        &self,
        at: &Path,
        depth: usize,
        seen: &mut usize,
        visit: Visit<'_>,
    ) -> ControlFlow<()> {
        // An entry that fails to open has just been removed or replaced by a live process.
        for name in self.names().into_iter().flatten() {
            *seen += 1;
            if *seen > MAX_ENTRIES || depth > MAX_DEPTH {
                return ControlFlow::Break(());
            }
            let Ok(stat) = self.stat(&name) else { continue };
            let path = at.join(&name);
            visit(&path, &stat);
            if FileType::from_raw_mode(stat.st_mode).is_dir()
                && let Ok(inner) = Self::open_in(self.as_fd(), &name)
            {
                inner.walk_from(&path, depth + 1, seen, visit)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Removes everything beneath, at any depth, with a bounded stack and number of descriptors.
    pub fn empty(&self) -> io::Result<()> {
        let mut lifted = 0;
        loop {
            let before = lifted;
            self.remove_entries(self, 0, &mut lifted)?;
            if lifted == before {
                return Ok(());
            }
        }
    }

    /// Folders that lie too deep are lifted into `top`, for its next pass.
    fn remove_entries(&self, top: &Self, depth: usize, lifted: &mut u64) -> io::Result<()> {
        for name in self.names()?.collect::<Vec<_>>() {
            if matches!(fs::unlinkat(self, &name, AtFlags::empty()), Ok(()) | Err(Errno::NOENT)) {
                continue;
            }
            let inner = Self::open_in(self.as_fd(), &name)?;
            if depth < MAX_DEPTH {
                inner.remove_entries(top, depth + 1, lifted)?;
                fs::unlinkat(self, &name, AtFlags::REMOVEDIR)?;
                continue;
            }
            let free_name = loop {
                *lifted += 1;
                let candidate = PathBuf::from(format!("lifted-{lifted}"));
                if top.stat(&candidate).is_err() {
                    break candidate;
                }
            };
            fs::renameat(self, &name, top, free_name)?;
        }
        Ok(())
    }
}

/// Removes a file, a link or a whole tree.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    std::fs::remove_file(path).or_else(|_| {
        Folder::open(path)?.empty()?;
        std::fs::remove_dir(path)
    })
}

/// Gives a file fixed times.
pub(crate) fn settle_times(folder: impl AsFd, name: &Path) -> io::Result<()> {
    let times = Timestamps { last_access: YEAR_2038, last_modification: YEAR_2020 };
    Ok(fs::utimensat(folder, name, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}

pub(crate) fn settle_access_time(path: &Path) -> io::Result<()> {
    let unchanged = Timespec { tv_sec: 0, tv_nsec: fs::UTIME_OMIT };
    let times = Timestamps { last_access: YEAR_2038, last_modification: unchanged };
    Ok(fs::utimensat(fs::CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}

/// Bytes in a file or a tree, by length in whole blocks, so that it is the same on any file system.
/// A tree too deep or too large to measure counts as `u64::MAX`.
pub(crate) fn size(path: &Path) -> u64 {
    let blocks = |stat: &Stat| stat.st_size.unsigned_abs().max(1).next_multiple_of(BLOCK);
    let Ok(folder) = Folder::open(path) else { return fs::lstat(path).as_ref().map_or(0, blocks) };
    let mut used = 0u64;
    let walk = folder.walk(&mut |_, stat| used = used.saturating_add(blocks(stat)));
    if walk.is_break() { u64::MAX } else { used }
}

fn split(relative: &Path) -> io::Result<(&Path, &OsStr)> {
    relative.parent().zip(relative.file_name()).ok_or_else(|| outside(relative))
}

fn outside(path: &Path) -> io::Error {
    io::Error::new(
        io::ErrorKind::InvalidInput,
        format!("{} is not a path inside the run's folder", path.display()),
    )
}
