//! Remembers where the latest panic came from.

use faultmark_kit::Raised;
use faultmark_kit::callee::panic_message;
use faultmark_kit::typed::PANIC;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub struct Panic {
    pub message: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// The other side's exception, if the panic stands for one.
    pub raised: Option<Box<Raised>>,
}

impl Panic {
    pub fn into_raised(self) -> Raised {
        self.raised.map_or_else(|| Raised::new(PANIC, self.message), |raised| *raised)
    }
}

/// How the panics end that only pass on that of another thread.
const RELAYS: [&str; 2] = ["Any { .. }", "a scoped thread panicked"];

static LATEST: Mutex<Option<Panic>> = Mutex::new(None);

thread_local!(static RAISING: Cell<Option<Box<Raised>>> = const { Cell::new(None) });

pub fn record() {
    panic::set_hook(Box::new(|info| {
        let Some(place) = info.location() else { return };
        let message = panic_message(info.payload());
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        if latest.is_some() && RELAYS.iter().any(|relay| message.ends_with(relay)) {
            return;
        }
        *latest = Some(Panic {
            message: message.into(),
            file: place.file().into(),
            line: place.line(),
            column: place.column(),
            raised: RAISING.take(),
        });
    }));
}

pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner).take();
        latest.unwrap_or(Panic { message: panic_message(&*payload).into(), ..Panic::default() })
    })
}

/// Panics with the other side's exception.
#[track_caller]
pub fn raise(raised: Raised) -> ! {
    let message = raised.message.clone();
    RAISING.set(Some(raised.into()));
    panic::panic_any(message)
}
