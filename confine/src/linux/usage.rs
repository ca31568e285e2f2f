//! Reads from /proc what processes are doing. Any of them may vanish midway, and then counts for nothing.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use crate::watch::Usage;

fn cpu_time(pid: u32) -> Duration {
    let mut clock = 0;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: both pointers are to live locals of the right types. On failure `time` stays zero.
    unsafe {
        if libc::clock_getcpuclockid(pid.cast_signed(), &mut clock) == 0 {
            libc::clock_gettime(clock, &mut time);
        }
    }
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The most memory that a reaped process or one of its children held, or zero if that is unknown.
pub(crate) fn peak_memory(reaped: &libc::rusage) -> u64 {
    // SAFETY: `rusage` is plain integers, and the pointer is to a live local.
    let own = unsafe {
        let mut own: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut own);
        own
    };
    // A child's peak starts at the size of the process that forked it, which the kernel counts only roughly.
    if reaped.ru_maxrss > own.ru_maxrss + own.ru_maxrss / 8 {
        reaped.ru_maxrss as u64 * 1024
    } else {
        0
    }
}

pub(crate) fn process_usage(pid: u32) -> Usage {
    usage_of([pid])
}

/// Goes by group, not by parent, so as to find orphans too.
/// Past `most` processes it reports only their number, at once, since a fork bomb will not wait to be measured.
pub(crate) fn group_usage(group: u32, most: u32) -> Usage {
    let members = numbered("/proc").filter(|pid| is_in_group(*pid, group));
    let mut members: Vec<u32> = members.take((most as usize).saturating_add(1)).collect();
    if members.len() > most as usize {
        return Usage { live_threads: most + 1, ..Usage::default() };
    }
    // Parents first, so that a child reaped meanwhile is not counted twice.
    members.sort_by_key(|pid| pid.wrapping_sub(group));
    usage_of(members)
}

fn is_in_group(pid: u32, group: u32) -> bool {
    // SAFETY: takes and returns plain integers.
    unsafe { libc::getpgid(pid.cast_signed()) == group.cast_signed() }
}

fn usage_of(pids: impl IntoIterator<Item = u32>) -> Usage {
    let mut usage = Usage::default();
    let mut unlinked = HashMap::new();
    for pid in pids {
        let Some(process) = Stat::read(&format!("/proc/{pid}")) else { continue };
        usage.cpu += cpu_time(pid) + process.reaped_cpu;
        let mut live_thread = None;
        for thread in
            numbered(&format!("/proc/{pid}/task")).map(|id| format!("/proc/{pid}/task/{id}"))
        {
            let Some(Stat { state, .. }) = Stat::read(&thread) else { continue };
            if !matches!(state, 'Z' | 'X') {
                usage.live_threads += 1;
                usage.busy |= matches!(state, 'R' | 'D');
                live_thread = Some(thread);
            }
        }
        let Some(thread) = live_thread else {
            usage.zombies += 1;
            continue;
        };
        usage.memory += private_memory(&thread).unwrap_or(0);
        let open = fs::read_dir(format!("{thread}/fd")).into_iter().flatten().flatten();
        let nameless =
            open.filter_map(|link| fs::metadata(link.path()).ok()).filter(|file| file.nlink() == 0);
        unlinked.extend(nameless.map(|file| ((file.dev(), file.ino()), file.len())));
    }
    usage.unlinked = unlinked.into_values().fold(0, u64::saturating_add);
    usage
}

fn numbered(folder: &str) -> impl Iterator<Item = u32> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// Resident bytes that no file backs.
fn private_memory(thread: &str) -> Option<u64> {
    let status = fs::read(format!("{thread}/status")).ok()?;
    let kibibytes = |line: &str| {
        let size = line.strip_prefix("RssAnon:").or(line.strip_prefix("RssShmem:"))?;
        size.split_whitespace().next()?.parse::<u64>().ok()
    };
    Some(String::from_utf8_lossy(&status).lines().filter_map(kibibytes).sum::<u64>() * 1024)
}

struct Stat {
    state: char,
    reaped_cpu: Duration,
}

impl Stat {
    fn read(folder: &str) -> Option<Self> {
        let bytes = fs::read(format!("{folder}/stat")).ok()?;
        // The process chooses its own name, which comes first, in brackets, and may hold any bytes.
        let text = String::from_utf8_lossy(&bytes);
        let mut fields = text.rsplit_once(") ")?.1.split(' ');
        let state = fields.next()?.chars().next()?;
        let ticks: u64 =
            fields.skip(12).take(2).filter_map(|field| field.parse::<u64>().ok()).sum();
        Some(Self {
            state,
            reaped_cpu: Duration::from_millis(
                ticks * 1000 / rustix::param::clock_ticks_per_second(),
            ),
        })
    }
}
