//! The host for compiled code: the bundled courses, and libraries built from Rust.

use super::Launch;
use crate::manifest::Catalogue;
use anyhow::{Context, Result, bail};
use faultmark_confine::{fork_sealed, reap};
use faultmark_kit::channel::Channel;
use faultmark_kit::course::Course;
use faultmark_kit::protocol::Setup;
use rustix::event::{PollFd, PollFlags};
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use std::io::{self, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, IntoRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

/// The hidden subcommand that runs [`main`].
pub const COMMAND: &str = "__host";
/// Not an argument: any user can read those, and this path leads to a submission or the catalogue.
const LIBRARY: &str = "FAULTMARK_LIBRARY";

/// A host for `library`, or else for the bundled courses.
pub fn launch(setup: Setup, library: Option<&Path>) -> Result<Launch> {
    let env = library.map(|path| (LIBRARY.into(), path.into())).into_iter().collect();
    let args = vec![COMMAND.into()];
    Ok(Launch { program: own_executable()?, args, env, setup, ..Launch::default() })
}

pub fn library(launch: &Launch) -> Option<&Path> {
    launch.env.iter().find(|(name, _)| name == LIBRARY).map(|(_, path)| Path::new(path))
}

/// The link in /proc still works for another user id, and after an upgrade has replaced the file.
pub fn own_executable() -> io::Result<PathBuf> {
    let link = Path::new("/proc/self/exe");
    if link.exists() { Ok(link.into()) } else { std::env::current_exe() }
}

/// Forks and reaps as the engine asks, until it hangs up.
pub fn main() -> Result<()> {
    let library = std::env::var_os(LIBRARY);
    let library = library.as_ref().map(Path::new);
    let mut control = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut word = [0; 4];
    control.read_exact(&mut word)?;
    io::copy(&mut (&control).take(u32::from_le_bytes(word).into()), &mut io::sink())?;
    let mut course = Course::default();
    for part in [Catalogue::Hw5, Catalogue::Craps]
        .into_iter()
        .filter(|_| library.is_none())
        .filter_map(crate::bundled::course)
    {
        course.tasks.extend(part.tasks);
        course.checks.extend(part.checks);
    }
    while let Some((pid, mut descriptors)) = next_request(&control)? {
        let answer = match (descriptors.pop(), descriptors.pop()) {
            (Some(output), Some(socket)) => fork_sealed(socket, output, || {
                if let Err(error) = do_run(&course, library) {
                    eprintln!("{error:#}");
                }
            })?,
            _ => reap(pid)?.cast_unsigned(),
        };
        control.write_all(&answer.to_le_bytes())?;
    }
    Ok(())
}

fn next_request(control: &UnixStream) -> Result<Option<(u32, Vec<OwnedFd>)>> {
    let (mut word, mut space) =
        ([0; 4], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))]);
    let mut extras = RecvAncillaryBuffer::new(&mut space);
    match recvmsg(control, &mut [IoSliceMut::new(&mut word)], &mut extras, RecvFlags::WAITALL)?
        .bytes
    {
        0 => return Ok(None),
        4 => {}
        _ => bail!("a request was cut short"),
    }
    let descriptors = match extras.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(descriptors)) => descriptors.collect(),
        _ => Vec::new(),
    };
    Ok(Some((u32::from_le_bytes(word), descriptors)))
}

fn do_run(course: &Course, library: Option<&Path>) -> Result<()> {
    let socket = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    std::env::set_current_dir(std::env::var_os("PWD").context("no working folder")?)?;
    let Some(library) = library else {
        let mut channel = Channel::new(socket.into());
        channel.wait =
            |socket| _ = rustix::event::poll(&mut [PollFd::new(socket, PollFlags::IN)], None);
        return Ok(course.work(&mut channel)?);
    };
    // SAFETY: the library was built around the kit, which exports this signature. Whatever else
    // it does is confined to this sealed process, which is why it is opened only after the fork.
    unsafe {
        let library = std::mem::ManuallyDrop::new(libloading::Library::new(library)?);
        library.get::<extern "C" fn(i32)>(b"faultmark_run")?(socket.into_raw_fd());
    }
    Ok(())
}
