//! An unprivileged user id for one cell.

use std::io;
use std::ops::Range;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use rustix::thread::CapabilitySet;

use crate::folder;

/// Above the ids that distributions give to accounts, and within the 65,536 that a container maps.
pub(super) const IDS: Range<u32> = 60_600..61_100;
const SHARED_FOLDERS: [&str; 5] = ["/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock"];
/// File times are coarse: a folder changed this recently may change again and keep its time.
const TIME_GRAIN: Duration = Duration::from_secs(1);

pub(crate) struct User {
    id: u32,
    /// Only one process can bind a name, and the kernel frees it however that process ends.
    _claim: UnixDatagram,
    listings: Mutex<[Listing; SHARED_FOLDERS.len()]>,
}

/// What the user owns in one shared folder.
#[derive(Default)]
struct Listing {
    /// It is good for as long as this is the folder's time of change.
    changed: Option<SystemTime>,
    owned: Vec<PathBuf>,
}

impl User {
    pub fn claim() -> io::Result<Self> {
        // SAFETY: the result is only compared with null.
        for id in IDS.filter(|id| unsafe { libc::getpwuid(*id) }.is_null()) {
            match UnixDatagram::bind_addr(&SocketAddr::from_abstract_name(format!(
                "faultmark-user-{id}"
            ))?) {
                Ok(claim) => return Ok(Self { id, _claim: claim, listings: Mutex::default() }),
                Err(error) if error.kind() == io::ErrorKind::AddrInUse => {}
                Err(error) => return Err(error),
            }
        }
        Err(io::Error::other(format!(
            "user ids {} to {} are all in use; use fewer jobs",
            IDS.start,
            IDS.end - 1
        )))
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    /// What this user made in the folders where anyone may write.
    pub fn leftovers(&self) -> io::Result<Vec<PathBuf>> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        for (shared, listing) in SHARED_FOLDERS.iter().map(Path::new).zip(listings.iter_mut()) {
            let Ok(changed) = shared.metadata().and_then(|found| found.modified()) else {
                continue;
            };
            if listing.changed == Some(changed) {
                continue;
            }
            let settled = changed.elapsed().is_ok_and(|age| age > TIME_GRAIN);
            let entries = shared.read_dir()?.flatten();
            let owned =
                entries.filter(|entry| entry.metadata().is_ok_and(|found| found.uid() == self.id));
            let owned = owned.map(|entry| entry.path()).collect();
            *listing = Listing { changed: settled.then_some(changed), owned };
        }
        Ok(listings.iter().flat_map(|listing| listing.owned.clone()).collect())
    }

    pub fn sweep_shared_folders(&self) -> io::Result<()> {
        self.leftovers()?.iter().try_for_each(|path| folder::remove(path))
    }
}

impl Drop for User {
    fn drop(&mut self) {
        let _ = self.sweep_shared_folders();
    }
}

/// Whether this process can start, stop and clean up after processes with those ids.
pub(super) fn can_switch() -> bool {
    let needed = CapabilitySet::SETUID
        | CapabilitySet::SETGID
        | CapabilitySet::CHOWN
        | CapabilitySet::KILL
        | CapabilitySet::FOWNER
        | CapabilitySet::DAC_OVERRIDE;
    let last = Some(IDS.end - 1);
    let ids_exist =
        || io::pipe().and_then(|(pipe, _)| std::os::unix::fs::fchown(pipe, last, last)).is_ok();
    rustix::thread::capabilities(None).is_ok_and(|held| held.effective.contains(needed))
        && ids_exist()
}
