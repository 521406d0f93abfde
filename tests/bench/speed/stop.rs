//! From `crossing stop` until every process of four agents is dead.

use std::time::{Duration, Instant};

use serde_json::json;

use super::features::{PARALLEL, names};
use crate::harness::{Desk, PATIENCE, eventually, feature, usage};
use crate::table::Table;

const RUNS: usize = 5;
const SLEEPERS: usize = 10;

/// It ignores every signal that it can, and its children leave its session and their parents.
const AGENT: &str = "trap '' HUP INT TERM
for child in 1 2 3; do sleep 600 & setsid sleep 600 & (setsid sleep 600 &); done
sleep 600";

pub fn run(table: &mut Table) {
    let (desk, names) = (Desk::with_config(&format!("[limits]\nparallel = {PARALLEL}\n")), names(PARALLEL));
    names.iter().for_each(|name| desk.script(name, AGENT));
    desk.start(&names.iter().map(|name| feature(name, json!({}))).collect::<Vec<_>>());
    let slowest = (0..RUNS).map(|_| stop_and_resume(&desk)).max().unwrap();
    table.bound("Stop to all processes dead, the slowest of 5", slowest, Duration::from_secs(2));
}

fn stop_and_resume(desk: &Desk) -> Duration {
    let sleeps =
        |process: &&u32| std::fs::read(format!("/proc/{process}/comm")).is_ok_and(|name| name == b"sleep\n");
    let mut processes = eventually("the agents' processes", || {
        let below = usage::tree(desk.daemon_id()).split_off(1);
        (below.iter().filter(sleeps).count() == PARALLEL * SLEEPERS).then_some(below)
    });
    let began = Instant::now();
    desk.ok(&["stop"]);
    while !processes.is_empty() {
        assert!(began.elapsed() < PATIENCE, "these outlived Stop: {processes:?}");
        std::thread::sleep(Duration::from_millis(1));
        processes.retain(|process| usage::is_running(*process));
    }
    let taken = began.elapsed();
    desk.wait();
    desk.ok(&["resume"]);
    taken
}
