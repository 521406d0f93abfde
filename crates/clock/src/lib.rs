//! The time of day, for every crate that hands it to the model.
//!
//! Invariant: only a build with `test-rig` can be told another time than the system's.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use crossing_model::Timestamp;

#[cfg(all(feature = "test-rig", not(debug_assertions)))]
compile_error!("`test-rig` lets a file set the clock, so no release may have it");

pub fn now() -> Timestamp {
    let ahead = rig().and_then(|file| std::fs::read_to_string(file).ok()?.parse().ok());
    Timestamp(Timestamp::from(SystemTime::now()).0.saturating_add_signed(ahead.unwrap_or(0)))
}

/// For what expires within one run of a process. It goes ahead with the clock, as over a sleep, but never back.
pub fn steady() -> Timestamp {
    /// The last reading, and how far the clock has been set back in all.
    static LAST: Mutex<Option<(Instant, Timestamp, u64)>> = Mutex::new(None);
    let mut last = LAST.lock().expect("no holder of the lock panics");
    let (clock, instant) = (now(), Instant::now());
    let behind = last.map_or(0, |(at, then, behind)| {
        behind.max(then.plus_millis((instant - at).as_millis() as u64).millis_since(clock))
    });
    last.insert((instant, clock.plus_millis(behind), behind)).1
}

/// The time of day at which [`steady`] will say `time`.
pub fn of_steady(time: Timestamp) -> Timestamp {
    let left = time.millis_since(steady());
    now().plus_millis(left)
}

/// How long to sleep before seeing whether `until` has come. Timers stand still while the machine sleeps, so a far
/// alarm is checked against the clock now and then.
pub fn nap(until: Timestamp) -> Duration {
    let longest = if rig().is_some() { 50 } else { 60_000 };
    Duration::from_millis(until.millis_since(now()).min(longest))
}

/// A file with the milliseconds by which the clock is ahead.
fn rig() -> Option<PathBuf> {
    cfg!(feature = "test-rig").then(|| std::env::var_os("CROSSING_CLOCK")).flatten().map(PathBuf::from)
}
