//! Finds out what this kernel offers.

use std::sync::OnceLock;

use super::user;
use crate::{Protection, Unavailable};

/// The strongest protection to be had here.
///
/// For tests, `FAULTMARK_PROTECTION` pretends that there is only the first version of Landlock (`old-landlock`),
/// no Landlock (`user-id`) or nothing (`none`).
pub fn best_protection() -> Result<Protection, Unavailable> {
    if !has_seccomp() || pretending("none") {
        return Err(Unavailable("this system cannot filter system calls (seccomp)".into()));
    }
    if landlock_version() > 0 && !pretending("user-id") {
        return Ok(Protection::Landlock);
    }
    if user::can_switch() {
        return Ok(Protection::UserId);
    }
    let reason = "this kernel has no Landlock (it needs Linux 5.13 or later, with Landlock switched on), \
                  and only root can run submissions as another user instead";
    Err(Unavailable(reason.into()))
}

fn pretending(what: &str) -> bool {
    std::env::var_os("FAULTMARK_PROTECTION").is_some_and(|value| value == what)
}

/// Zero where there is no Landlock.
pub(super) fn landlock_version() -> i32 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads no memory and changes nothing.
    let version =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) };
    version.clamp(0, if pretending("old-landlock") { 1 } else { i32::MAX.into() }) as i32
}

pub(super) fn has_seccomp() -> bool {
    static FOUND: OnceLock<bool> = OnceLock::new();
    *FOUND.get_or_init(|| {
        // SAFETY: a null filter is never installed; a kernel that has filters answers that the address is bad.
        let result = unsafe {
            libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER as usize, 0usize)
        };
        result < 0 && std::io::Error::last_os_error().raw_os_error() == Some(libc::EFAULT)
    })
}
