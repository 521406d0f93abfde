//! The daemon's start, `crossing status`, and what a daemon costs that has nothing to do.

use std::time::{Duration, Instant};

use crossing_client::Connection;
use crossing_protocol::HEARTBEAT_SECONDS;

use super::features::{FEATURES, carry_out, merged, names, plan, project};
use super::{bernstein, own};
use crate::harness::{Desk, usage};
use crate::table::{Figure, Table, median, timed};

const RUNS: usize = 21;
const MOST_PSS: Figure = Figure::Bytes(20 << 20);
/// For the threads and the connections of the last work to end, which they do after 10 s.
const SETTLING: Duration = Duration::from_secs(15);
/// Longer than the reconciler sleeps towards any deadline.
const WATCHED: Duration = Duration::from_secs(65);
const HEARTBEATS: u64 = 2;

pub fn start(table: &mut Table) {
    let mut desk = after_work("");
    let status = median((0..RUNS).map(|_| timed(|| assert!(desk.ok(&["status"]).contains("f10")))));
    let start = median((0..RUNS).map(|_| {
        desk.ok(&["shutdown"]);
        desk.kill_daemon();
        timed(|| drop(desk.serve()))
    }));
    let peer = bernstein::figures();
    table.ratio("The daemon's start, until it listens", start, ("Bernstein", peer.start), 0.01);
    table.ratio("`crossing status`", status, ("Bernstein", peer.status), 0.01);
}

/// One daemon at a time, since two would share the pages of their binary.
pub fn idle(table: &mut Table) {
    let (folder, picture) = (own(""), own("after.png"));
    let (folder, picture) = (folder.display(), picture.display());
    let desk = after_work(&format!(
        "[sandbox]\nread = ['{folder}']\n[[screenshot]]\nname = 'app'\nrun = 'cp \"{picture}\" $CROSSING_SHOTS'"
    ));
    assert!(desk.card("f1")["evidence"]["screenshots"][0].is_object());
    std::thread::sleep(SETTLING);
    memory(table, "Idle after 10 features with screenshots, PSS", &desk);
    drop(desk);

    let desk = after_work("");
    let daemon = desk.daemon_id();
    std::thread::sleep(SETTLING);
    let held = memory(table, "Idle after 10 features, PSS", &desk);

    let (began, before) = (Instant::now(), usage::wake_ups(daemon));
    // Bernstein runs meanwhile.
    let peer = Figure::Bytes(bernstein::figures().idle_pss);
    std::thread::sleep(WATCHED.saturating_sub(began.elapsed()));
    let woken = usage::wake_ups(daemon).abs_diff(before);
    table.beside("Idle after 10 features, PSS", held, ("Bernstein", peer));
    table.bound("Wake-ups in over a minute", Figure::Count(woken), Figure::Count(0));
    table.figure("Wake-ups for each heartbeat to an open app", Figure::Count(for_each_heartbeat(&desk)));
}

fn after_work(more: &str) -> Desk {
    let (mut desk, names) = (project(more), names(FEATURES));
    desk.serve();
    carry_out(&desk, &plan(&desk, &names), &names);
    assert_eq!(merged(&desk), FEATURES);
    desk
}

fn memory(table: &mut Table, work: &str, desk: &Desk) -> Figure {
    let held = pss(desk);
    table.bound(work, held, MOST_PSS);
    // The rest is pages of the binary and its libraries, which the kernel drops when it needs the room.
    table.figure("Of that, heap and stacks", Figure::Bytes(usage::anonymous(desk.daemon_id())));
    held
}

/// With any process that it has kept.
fn pss(desk: &Desk) -> Figure {
    let running = usage::tree(desk.daemon_id()).into_iter().filter(|process| usage::is_running(*process));
    Figure::Bytes(running.map(usage::pss).sum())
}

#[tokio::main(flavor = "current_thread")]
async fn for_each_heartbeat(desk: &Desk) -> u64 {
    let connection = Connection::local(&desk.home).await.unwrap();
    let mut changes = connection.changes(None).await.unwrap();
    // The views, and then heartbeats until the connection has settled.
    for _ in 0..=SETTLING.as_secs() / HEARTBEAT_SECONDS {
        changes.next().await.unwrap();
    }
    let before = usage::wake_ups(desk.daemon_id());
    for _ in 0..HEARTBEATS {
        changes.next().await.unwrap();
    }
    usage::wake_ups(desk.daemon_id()).abs_diff(before).div_ceil(HEARTBEATS)
}
