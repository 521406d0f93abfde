//! The desktop is kept awake, by stand-ins for the systems' programs that record what they are asked.

use std::fs;

use crossing_client::Connection;
use serde_json::json;

use crate::harness::{Desk, eventually, feature, write_program};
use crate::link::{block_on, code, pair};

const MACOS: bool = cfg!(target_os = "macos");
const FOR_GOAL: &str =
    if MACOS { "-i cat" } else { "--what=idle:sleep --who=Crossing --why=A goal runs cat" };
const FOR_PHONE: &str =
    if MACOS { "-s cat" } else { "--what=idle:sleep --who=Crossing --why=A phone is paired cat" };

/// Each hold is a file in `holds` for as long as it lasts.
fn desk() -> Desk {
    let mut desk = Desk::empty();
    let (programs, holds) = (desk.scripts().join("bin"), desk.scripts().join("holds"));
    [&programs, &holds].into_iter().try_for_each(fs::create_dir).unwrap();
    let script = format!("#!/bin/sh\nprintf %s \"$*\" >{0}/$$; cat; rm {0}/$$\n", holds.display());
    for program in ["systemd-inhibit", "caffeinate"].map(|name| programs.join(name)) {
        write_program(program, &script);
    }
    desk.put_on_path(&programs);
    desk.start_project("")
}

#[track_caller]
fn until_holds(desk: &Desk, wanted: &[&str]) {
    eventually(&format!("the holds {wanted:?}"), || {
        let holds = fs::read_dir(desk.scripts().join("holds")).unwrap().flatten();
        (holds.flat_map(|hold| fs::read_to_string(hold.path())).collect::<Vec<_>>() == wanted).then_some(())
    });
}

#[test]
fn a_hold_lasts_while_a_goal_runs_and_ends_with_a_killed_daemon() {
    let mut desk = desk();
    desk.script("a", "gate a; make_file");
    desk.start(&[feature("a", json!({}))]);
    until_holds(&desk, &[FOR_GOAL]);
    desk.kill_daemon();
    until_holds(&desk, &[]);
    desk.serve();
    until_holds(&desk, &[FOR_GOAL]);
    desk.open_gate("a");
    desk.wait();
    until_holds(&desk, &[]);
}

#[test]
fn a_hold_lasts_while_a_phone_is_paired_and_the_desktop_is_on_mains_power() {
    let desk = desk();
    let cli = block_on(Connection::local(&desk.home)).unwrap();
    pair(&code(&cli)).unwrap();
    // Whether a Linux laptop is plugged in is not up to the test.
    if fs::read_dir("/sys/class/power_supply").into_iter().flatten().next().is_none() {
        until_holds(&desk, &[FOR_PHONE]);
    }
    desk.ok(&["devices", "revoke", "Phone"]);
    until_holds(&desk, &[]);
}
