//! What the daemon holds when it has nothing to do.

use serde_json::json;

use crate::harness::{Desk, eventually, feature, usage};

/// Two decoded screenshots.
const MOST_GROWTH: u64 = 24 << 20;

#[test]
fn the_memory_of_compared_screenshots_is_given_back() {
    let mut desk = Desk::empty();
    // Each thread keeps its stack, and there would be one for each core.
    desk.env.push(("TOKIO_WORKER_THREADS".into(), "2".into()));
    desk.configure("[[screenshot]]\nname = 'app'\nrun = 'cp screen.png $CROSSING_SHOTS'\n");
    std::fs::write(desk.repo.join("screen.png"), include_bytes!("../bench/speed/after.png")).unwrap();
    desk.commit(&[("check.sh", "true")], "Start");
    desk.serve();
    let held = || usage::anonymous(desk.daemon_id());
    let before = held();

    desk.start(&["a", "b", "c", "d"].map(|id| feature(id, json!({}))));
    desk.wait();
    assert_eq!(desk.card("d")["evidence"]["screenshots"][0]["name"], "screen");
    eventually("the memory to be given back", || (held() < before + MOST_GROWTH).then_some(()));
}
