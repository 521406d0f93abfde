//! Gives the system back the memory that work has freed.
//!
//! glibc keeps it for the next time, in a heap for each thread, so a daemon would stay as large as its busiest moment.

use nix::libc::{M_ARENA_MAX, malloc_trim, mallopt};
use tokio::runtime::Builder;

/// Call it before there is a second thread. A thread that worked for a job ends 10 s after the last one, so this
/// needs no timer of its own.
#[expect(unsafe_code, reason = "these calls take no pointer, and have no safe wrapper")]
pub fn give_back_after_work(runtime: &mut Builder) {
    // SAFETY: there is only this thread. One heap, because only the first one's end can be trimmed.
    unsafe { mallopt(M_ARENA_MAX, 1) };
    runtime.on_thread_stop(|| {
        // SAFETY: it takes the heap's lock, and touches only free memory.
        unsafe { malloc_trim(0) };
    });
}
