//! The run's seed, in place of the system's entropy: for `rand`, and for the order of hash maps.

use faultmark_kit::random::{Rng, seeded};
use rand::Rng as _;
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Source {
    rng: Option<Rng>,
    drawn: bool,
}

fn source() -> MutexGuard<'static, Source> {
    static SOURCE: Mutex<Source> = Mutex::new(Source { rng: None, drawn: false });
    SOURCE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does the work with all randomness following from the seed, and says whether it used any.
pub fn with_seed<T>(seed: u64, work: impl FnOnce() -> T) -> (T, bool) {
    // The thread's generator keeps a key of its own, so its use shows only in having moved on.
    let mut generator = rand::rng();
    let mut restart = || {
        source().rng = Some(seeded(seed));
        generator.reseed().expect("a seed never runs out");
        generator.clone()
    };
    let first = restart().next_u64();
    restart();
    source().drawn = false;
    let result = work();
    let drawn = source().drawn;
    (result, drawn || generator.next_u64() != first)
}

/// What `getrandom` calls when it is built with its custom backend.
#[unsafe(no_mangle)]
unsafe fn __getrandom_v03_custom(start: *mut u8, length: usize) -> Result<(), getrandom::Error> {
    // SAFETY: the caller lends this many bytes, which are initialised before they become a slice.
    let bytes = unsafe {
        start.write_bytes(0, length);
        std::slice::from_raw_parts_mut(start, length)
    };
    let mut source = source();
    source.drawn = true;
    source.rng.get_or_insert_with(|| seeded(0)).fill_bytes(bytes);
    Ok(())
}

/// What the standard library calls when it is linked with `--wrap=getrandom`.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_getrandom(start: *mut u8, length: usize, _flags: u32) -> isize {
    // SAFETY: the caller lends this many bytes.
    unsafe { __getrandom_v03_custom(start, length) }.map_or(-1, |()| length as isize)
}
