//! Calls from a student's code to the other side of the run.

use crate::panics;
use faultmark_kit::caller::CANNOT_CROSS;
use faultmark_kit::channel::Channel;
use faultmark_kit::protocol::{Ahead, Call, Cause, Message, Reply};
use faultmark_kit::typed::{FromAnswer, Update, misfit};
use faultmark_kit::{Answer, Raised, Value};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

static LINK: OnceLock<Mutex<Link>> = OnceLock::new();
/// Spares a student's own code the lock, in the many calls that stay within it.
static ANY_ELSEWHERE: AtomicBool = AtomicBool::new(false);

pub struct Link {
    channel: Channel,
    all_elsewhere: bool,
    replaced: Vec<String>,
    /// By task, the answers given ahead and how many of them are used.
    ahead: BTreeMap<String, (Ahead, usize)>,
    /// The latest call, under the student's name for the function.
    pub latest: Option<(&'static str, Vec<Value>, Answer)>,
    /// What ends the test, whatever it expects or catches.
    pub fatal: Option<(Cause, Raised)>,
}

pub fn open(channel: Channel, all_elsewhere: bool) {
    ANY_ELSEWHERE.store(all_elsewhere, Relaxed);
    let (replaced, ahead) = Default::default();
    LINK.get_or_init(|| {
        Mutex::new(Link { channel, all_elsewhere, replaced, ahead, latest: None, fatal: None })
    });
}

pub fn get() -> MutexGuard<'static, Link> {
    LINK.get().expect("a job has begun").lock().unwrap_or_else(PoisonError::into_inner)
}

impl Link {
    /// Starts to answer a call whose caller supplies these helpers.
    pub fn replace(&mut self, helpers: &[String]) {
        ANY_ELSEWHERE.store(!helpers.is_empty(), Relaxed);
        helpers.clone_into(&mut self.replaced);
        self.fatal = None;
    }

    /// Sends a message that no answer given ahead may outlast.
    pub fn announce(&mut self, message: &Message) -> io::Result<()> {
        // A failure to print is the student's to see, and no reason to stop.
        let _ = io::stdout().flush();
        while let Some(task) = self.ahead.keys().next().cloned() {
            self.drop_ahead(&task)?;
        }
        self.channel.send(message)
    }

    fn drop_ahead(&mut self, task: &str) -> io::Result<()> {
        match self.ahead.remove(task).map(|(ahead, used)| ahead.values.len() - used) {
            None | Some(0) => Ok(()),
            Some(unused) => self.channel.send(&Message::Unused(task.into(), unused)),
        }
    }

    fn take_ahead(&mut self, task: &str, args: &[Value]) -> Option<Value> {
        let (ahead, used) = self.ahead.get_mut(task)?;
        let key = ahead.keys.get(used.checked_rem(ahead.keys.len())?)?;
        let value = ahead.values.get_mut(*used).filter(|_| *key == Ahead::key(args))?;
        *used += 1;
        Some(std::mem::take(value))
    }

    fn exchange(&mut self, task: &str, args: &[Value]) -> io::Result<Reply> {
        if let Some(value) = self.take_ahead(task, args) {
            return Ok(Ok(value).into());
        }
        self.drop_ahead(task)?;
        self.channel.send(&Message::Call(Call::new(task, args.into())))?;
        loop {
            match self.channel.receive()? {
                Message::Reply(reply) => return Ok(reply),
                Message::Ahead(ahead) => self.ahead.insert(ahead.name.clone(), (ahead, 0)),
                _ => return Err(io::ErrorKind::InvalidData.into()),
            };
        }
    }
}

/// Whether the other side of the run answers for this task.
#[inline]
pub fn is_elsewhere(task: &str) -> bool {
    ANY_ELSEWHERE.load(Relaxed) && {
        let link = get();
        link.all_elsewhere || link.replaced.iter().any(|helper| helper == task)
    }
}

/// What the other side made of a call.
pub struct Answered {
    answer: Answer,
    args: Vec<Value>,
}

#[track_caller]
pub fn call(task: &str, name: &'static str, args: Vec<Value>) -> Answered {
    let mut link = get();
    if let Some((cause, raised)) = link.fatal.clone() {
        drop(link);
        end_test(cause, raised);
    }
    let reply = link.exchange(task, &args);
    let mut reply = reply.unwrap_or_else(|error| Err(Raised::stopped(error)).into());
    let (changed, output) = (reply.args.take(), std::mem::take(&mut reply.output));
    let answer = reply.into_answer();
    link.latest = Some((name, args, answer.clone()));
    drop(link);
    if !output.is_empty() {
        print!("{output}");
    }
    match answer {
        Err(raised) if raised.is_stopped() => end_test(Cause::Callee, raised),
        answer => Answered { answer, args: changed.unwrap_or_default() },
    }
}

impl Answered {
    /// Makes the callee's change to an argument.
    #[track_caller]
    pub fn update<T: Update + ?Sized>(&self, position: usize, argument: &mut T) {
        if let Some(value) = self.args.get(position)
            && argument.update(value).is_none()
        {
            does_not_fit(misfit::<T>(value));
        }
    }

    #[track_caller]
    pub fn returned<'a, T: FromAnswer<'a>>(&'a self) -> T {
        match (T::from_answer(&self.answer), &self.answer) {
            (Some(returned), _) => returned,
            (None, Ok(value)) => does_not_fit(misfit::<T>(value)),
            (None, Err(raised)) => panics::raise(raised.clone()),
        }
    }

    /// For a function that returns a reference.
    pub fn leak(self) -> &'static Answered {
        Box::leak(Box::new(self))
    }
}

/// A signature asserts its types, and no `#[should_panic]` can have meant their failure.
#[track_caller]
fn does_not_fit(message: String) -> ! {
    end_test(Cause::Assertion, Raised::new("TypeError", message))
}

/// The answer of a function whose signature has a type that cannot cross.
pub fn cannot_cross(name: &str) -> Raised {
    let message = format!(
        "a type in the signature of `{name}` cannot cross between the test and the code under \
         test; keep the starter's signature"
    );
    Raised::new(CANNOT_CROSS, message)
}

/// Starts every call of such a function.
pub fn refuse_call(task: &str, name: &str) {
    if is_elsewhere(task) {
        end_test(Cause::Unclear, cannot_cross(name));
    }
}

#[track_caller]
fn end_test(cause: Cause, raised: Raised) -> ! {
    get().fatal = Some((cause, raised.clone()));
    panics::raise(raised)
}
