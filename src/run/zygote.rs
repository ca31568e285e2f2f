//! The engine's end of a warm host, which forks a process for each run.

use super::Site;
use crate::hosts::{self, Prepared, Ready};
use anyhow::{Result, anyhow, bail};
use faultmark_confine::{Confined, Ending, Policy, Protection, seal_filter};
use faultmark_kit::channel::encode;
use faultmark_kit::protocol::Setup;
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use std::io::{self, IoSlice, PipeReader, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

/// Only our own code runs in a host, so this is a backstop that no submission can reach.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Zygote {
    control: UnixStream,
    complaints: PipeReader,
    _process: Confined,
    pub ready: Arc<Ready>,
}

impl Zygote {
    /// Returns at once, while the host warms up.
    pub fn start(site: &Site, ready: Arc<Ready>) -> Result<Zygote> {
        let Prepared::Forking(launch) = &ready.prepared else { bail!("this code has no host") };
        let (mut control, their_control) = UnixStream::pair()?;
        let (complaints, their_complaints) = io::pipe()?;
        rustix::io::ioctl_fionbio(&complaints, true)?;
        let home = site.cell.home();
        let mut command = Command::new(&launch.program);
        command
            .args(&launch.args)
            .envs(launch.env.iter().map(|(name, value)| (name, value)))
            .envs([
                ("HOME", home),
                ("USERPROFILE", home),
                ("TMPDIR", home),
                ("PWD", &site.working_folder),
            ])
            .stdin(OwnedFd::from(their_control))
            .stdout(their_complaints.try_clone()?)
            .stderr(their_complaints);
        let policy = Policy {
            read: launch.read.iter().cloned().chain([ready.folder().into()]).collect(),
            system_tools: false,
            may_fork: true,
            drops_user_itself: launch.drops_user_itself,
            limits: hosts::limits(&site.widest_allowance(), PATIENCE),
        };
        let process = site.cell.spawn(command, &policy)?;
        let seal = seal_filter().filter(|_| site.protection != Protection::LimitsOnly);
        let setup = Setup {
            seal: hex::encode(seal.unwrap_or_default()),
            user: site.cell.user_id().filter(|_| launch.drops_user_itself),
            ..launch.setup.clone()
        };
        let mut frame = Vec::new();
        encode(&setup, &mut frame);
        control.set_read_timeout(Some(PATIENCE))?;
        // If the host has died, the first request says why.
        let _ = control.write_all(&frame);
        Ok(Zygote { control, complaints, _process: process, ready })
    }

    /// Returns the id of a new process that has these as its socket and its output.
    pub fn fork(&self, socket: impl AsFd, output: impl AsFd) -> Result<u32> {
        self.ask(0, &[socket.as_fd(), output.as_fd()])
    }

    pub fn reap(&self, pid: u32) -> Result<Ending> {
        self.ask(pid, &[]).map(|status| Ending::from_wait_status(status.cast_signed()))
    }

    fn ask(&self, request: u32, descriptors: &[BorrowedFd]) -> Result<u32> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
        let mut extras = SendAncillaryBuffer::new(&mut space);
        if !descriptors.is_empty() {
            extras.push(SendAncillaryMessage::ScmRights(descriptors));
        }
        let mut answer = [0; 4];
        sendmsg(
            &self.control,
            &[IoSlice::new(&request.to_le_bytes())],
            &mut extras,
            SendFlags::empty(),
        )
        .map_err(io::Error::from)
        .and_then(|_| (&self.control).read_exact(&mut answer))
        .map_err(|error| {
            let mut said = Vec::new();
            let _ = (&self.complaints).read_to_end(&mut said);
            anyhow!("a host stopped answering ({error}): {}", String::from_utf8_lossy(&said).trim())
        })?;
        Ok(u32::from_le_bytes(answer))
    }
}
