//! Tells the grader when a build asks to change a mode, as a linker does to make its output executable.
//!
//! The call itself never goes through, since a filter cannot see which file it names.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixDatagram;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};

const ROOM: usize = rustix::cmsg_space!(ScmRights(1));

/// The grader's end of a filter's notifications.
pub(crate) struct ChmodRequests(OwnedFd);

/// Passes the listener from the child that made it to the grader. Does not allocate.
pub(super) fn hand_over(listener: BorrowedFd<'_>, to: &UnixDatagram) -> io::Result<()> {
    let (mut room, descriptors) = ([MaybeUninit::uninit(); ROOM], [listener]);
    let mut control = SendAncillaryBuffer::new(&mut room);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    rustix::net::sendmsg(to, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
    Ok(())
}

impl ChmodRequests {
    /// What a child that has started handed over, if its kernel gave it a listener.
    pub fn receive(from: &UnixDatagram) -> Option<Self> {
        let mut room = [MaybeUninit::uninit(); ROOM];
        let mut control = RecvAncillaryBuffer::new(&mut room);
        let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
        rustix::net::recvmsg(from, &mut [IoSliceMut::new(&mut [0])], &mut control, flags).ok()?;
        match control.drain().next()? {
            RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next().map(Self),
            _ => None,
        }
    }

    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }

    /// If a process is waiting, calls `instead` and then lets it go on as if it had succeeded.
    pub fn serve(&self, instead: impl FnOnce()) {
        let mut waits = [PollFd::new(&self.0, PollFlags::IN)];
        let polled = rustix::event::poll(&mut waits, Some(&Timespec::default()));
        if polled.is_err() || !waits[0].revents().contains(PollFlags::IN) {
            return;
        }
        // SAFETY: each call gets the structure that its request names, which is plain integers.
        // Either fails only if the process has gone meanwhile.
        unsafe {
            let mut request: libc::seccomp_notif = std::mem::zeroed();
            if libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut request) == 0 {
                instead();
                let done = libc::seccomp_notif_resp { id: request.id, val: 0, error: 0, flags: 0 };
                libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &done);
            }
        }
    }
}
