//! What the grader links into a compiled submission or course, to do the job of a run.
//!
//! Only code that the grader generates names this crate.

mod entropy;
mod link;
mod panics;
mod serve;
mod suite;
mod testing;

pub use faultmark_kit::{Value, invoke};
pub use inventory::submit;
pub use link::{call, cannot_cross, is_elsewhere, refuse_call};
pub use serve::Function;
pub use suite::{File, Project, Test};
pub use testing::TestResult;

use faultmark_kit::channel::Channel;
use faultmark_kit::course::Course;
use faultmark_kit::protocol::{Job, Message};
use std::io;
use std::os::unix::net::UnixStream;

/// Does the one job that arrives on the socket.
pub fn run_submission(socket: UnixStream, project: &'static Project) -> io::Result<()> {
    let mut channel = Channel::new(socket.try_clone()?);
    let job = channel.receive()?;
    panics::record();
    match job {
        Message::Job(Job::Probe { source }) => {
            channel.send(&Message::Found(project.found(&source.file)))
        }
        Message::Job(Job::Test { source, tests, seed, own_code, .. }) => {
            link::open(channel, !own_code);
            testing::run(project, &source.file, &tests, seed)
        }
        Message::Job(Job::Serve { source, .. }) => {
            // The two ends never read at once: the caller says nothing until it is answered or asked.
            link::open(Channel::new(socket), false);
            serve::submission(project, &source.file).serve(&mut channel).map(drop)
        }
        _ => Err(io::ErrorKind::InvalidInput.into()),
    }
}

/// Does the jobs that arrive on the socket, with `rand` seeded by each call.
pub fn run_course(socket: UnixStream, course: Course) -> io::Result<()> {
    let tasks = course.tasks.into_iter().map(serve::seeded_task).collect();
    Course { tasks, ..course }.work(&mut Channel::new(socket))
}
