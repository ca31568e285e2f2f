//! Runs. Each joins a caller and a callee through the engine, which relays and records their calls.

mod ahead;
mod brief;
mod callee;
mod process;
mod site;
mod switchboard;
mod transcript;
mod zygote;

pub use ahead::Guide;
pub use callee::{Callee, Target};
pub use process::Stop;
pub use site::Site;
pub use switchboard::{Event, Plan, Recording, Run};
pub use transcript::{Effect, Step, Transcript};
pub use zygote::Zygote;
