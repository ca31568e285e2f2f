//! Runs untrusted programs so that they read only what they need, write only in one folder and stay within limits.
//!
//! A grader makes one [`Sandbox`], and each of its workers a [`Cell`]. Builds and programs go through [`Cell::run`].
//! A host goes through [`Cell::spawn`] and forks a sealed child per run, which a [`Watch`] keeps within limits.
//! docs/confinement.md says what each [`Protection`] covers.

mod capture;
mod cell;
mod child;
mod ending;
mod folder;
mod home;
mod janitor;
mod policy;
mod process;
mod run;
mod sandbox;
mod spawn;
mod watch;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod platform;

pub use capture::Capture;
pub use cell::{Cell, share_read_only};
pub use child::fork_sealed;
pub use ending::{Ending, Limit};
pub use janitor::janitor_main;
pub use platform::{Core, best_protection, seal_filter};
pub use policy::{Limits, OWN_PID, Policy, Protection, Unavailable};
pub use process::{kill, reap};
pub use run::Finished;
pub use sandbox::Sandbox;
pub use spawn::Confined;
pub use watch::Watch;
