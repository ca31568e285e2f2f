//! A process that outlives the grader just long enough to clean up after it, however it ends.
//!
//! Its input is records that end in a zero byte: the scratch folder, then `+GROUP` or `-GROUP` as groups come and go.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::{self, BufRead, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::{folder, process};

/// The janitor's whole life. Returns once the grader has gone and nothing of it is left.
pub fn janitor_main() {
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
        // SAFETY: ignoring a signal installs no handler.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    let mut records = io::stdin().lock().split(0).map_while(Result::ok);
    let Some(scratch) = records.next() else { return };
    let mut groups = HashSet::new();
    for change in records.filter_map(|record| String::from_utf8(record).ok()?.parse::<i32>().ok()) {
        if change > 0 {
            groups.insert(change.unsigned_abs());
        } else {
            groups.remove(&change.unsigned_abs());
        }
    }
    groups.iter().copied().for_each(process::kill_group);
    groups.iter().copied().for_each(process::await_group);
    let scratch = Path::new(OsStr::from_bytes(&scratch));
    // Started by hand with other input, it must not remove a folder that is not a sandbox's.
    if scratch
        .file_name()
        .is_some_and(|name| name.as_bytes().starts_with(crate::sandbox::PREFIX.as_bytes()))
    {
        let _ = folder::remove(scratch);
    }
}

/// The grader's end.
pub(crate) struct Janitor(Child);

impl Janitor {
    pub fn start(mut command: Command, scratch: &Path) -> io::Result<Self> {
        // In a group of its own it does not hear the terminal's Ctrl-C.
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let janitor = Self(command.spawn()?);
        janitor.send(scratch.as_os_str().as_bytes())?;
        Ok(janitor)
    }

    pub fn adopt(&self, group: u32) -> io::Result<()> {
        self.send(format!("+{group}").as_bytes())
    }

    pub fn forget(&self, group: u32) {
        let _ = self.send(format!("-{group}").as_bytes());
    }

    /// One short write to a pipe is atomic, so threads need no lock.
    fn send(&self, record: &[u8]) -> io::Result<()> {
        let mut pipe = self.0.stdin.as_ref().ok_or(io::ErrorKind::BrokenPipe)?;
        pipe.write_all(&[record, b"\0"].concat()).map_err(|error| {
            io::Error::new(
                error.kind(),
                "the process that cleans up after runs has ended; start again",
            )
        })
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}
