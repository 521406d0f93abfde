//! A clock that jumps, ahead and back.

use std::time::Duration;

use crossing_model::Code;
use serde_json::json;

use super::goals::{Goals, MOMENTS, Moment};
use super::size;
use crate::harness::{Desk, eventually};
use crate::link::{Owner, code, desktop, outcome, pair};

const MINUTE: i64 = 60_000;
const DAY: i64 = 24 * 60 * MINUTE;
const YEARS: i64 = 3650 * DAY;

#[test]
#[cfg_attr(not(feature = "test-rig"), ignore = "needs `make test`")]
fn goals_go_through_jumps_of_minutes_and_of_years() {
    let mut goals = Goals::on(Desk::with_clock("[limits]\ngoal_seconds = 3600\n"));
    let jumps = size(&[-YEARS][..], &[YEARS, -YEARS, -YEARS, YEARS, 5 * MINUTE, -5 * MINUTE]);
    let moments = size(&[Moment::Answering][..], &MOMENTS);
    for &moment in moments {
        for &jump in jumps {
            goals.run(moment, |goals| {
                goals.desk.jump(-2 * jump);
                goals.status();
                goals.desk.jump(3 * jump);
            });
        }
    }
    goals.assert_sound();
    println!("{} goals merged through two jumps of the clock each.", jumps.len() * moments.len());
}

#[test]
#[cfg_attr(not(feature = "test-rig"), ignore = "needs `make test`")]
fn a_clock_that_is_set_back_turns_no_order_around_and_puts_off_no_merge() {
    let desk = Desk::with_clock("");
    desk.script("a.2", "exit 3");
    desk.script("a.3", "gate a; make_file");
    desk.run_one();
    desk.jump(-YEARS);
    desk.ok(&["reject", "a", "--why", "Again."]);
    desk.until_at_gate("a");
    assert_eq!(desk.card("a")["why"]["kind"], "failed");
    desk.open_gate("a");
    desk.wait();

    desk.write("a.txt", "In the way.\n");
    desk.then_wait(&["verify", "a"]);
    desk.jump(-YEARS);
    // A try to land that is under way outlasts a Stop, and must not find the file gone.
    desk.then_wait(&["stop"]);
    std::fs::remove_file(desk.repo.join("a.txt")).unwrap();
    desk.wait();
    assert_eq!(desk.board(), "a:verified", "the Stop came after the verdict");

    desk.write("a.txt", "In the way.\n");
    desk.then_wait(&["resume"]);
    desk.jump(-YEARS);
    std::fs::remove_file(desk.repo.join("a.txt")).unwrap();
    desk.until_board("a:merged");
}

#[test]
#[cfg_attr(not(feature = "test-rig"), ignore = "needs `make test`")]
fn schedules_come_back_with_a_clock_that_was_years_ahead_and_repeat_no_tick_for_minutes() {
    let mut desk = Desk::with_clock("");
    let next = |desk: &Desk, name| desk.json(&["trigger", "show", name])["next_at"].as_i64().unwrap();
    let millis = |time: &str| time.parse::<jiff::Timestamp>().unwrap().as_millisecond();
    desk.set_time("2047-03-07T03:01Z");
    desk.add_trigger("nightly", &["--cron", "0 3 * * *", "--zone", "UTC"]);
    desk.add_trigger("weekly", &["--every", "7d"]);
    let weekly = next(&desk, "weekly");
    desk.set_time("2047-03-07T02:00Z");
    eventually("the interval to follow", || (next(&desk, "weekly") < weekly).then_some(()));
    assert_eq!(next(&desk, "nightly"), millis("2047-03-08T03:00Z"));

    desk.kill_daemon();
    desk.set_time("2037-03-07T12:00Z");
    desk.serve();
    assert_eq!(next(&desk, "nightly"), millis("2037-03-08T03:00Z"));
    assert!((millis("2037-03-14T11:00Z")..millis("2037-03-14T13:00Z")).contains(&next(&desk, "weekly")));
    assert_eq!(desk.json(&["status"])["goals"], json!([]));
}

#[test]
#[cfg_attr(not(feature = "test-rig"), ignore = "needs `make test`")]
fn a_pairing_secret_lasts_no_longer_for_a_jump_and_paired_devices_stay_paired() {
    let owner = Owner::at(Desk::with_clock(""));
    let (phone, _) = owner.phone();
    for jump in [-YEARS, 2 * YEARS] {
        let old = code(&owner.cli);
        owner.desk.jump(jump);
        assert_eq!(outcome(pair(&code(&phone))), Ok(()));
        owner.desk.pass(Duration::from_secs(11 * 60));
        assert_eq!(outcome(pair(&old)), Err(Code::Unpaired));
    }
    assert_eq!(desktop(&phone).devices.len(), 4);
}
