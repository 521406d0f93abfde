//! Invariant 7: every loop has brakes, and Stop kills.

use serde_json::{Value, json};

use crate::harness::{Desk, eventually, feature};

fn halt(desk: &Desk) -> Value {
    desk.json(&["status"])["goals"][0]["halt"].clone()
}

#[test]
fn the_same_files_twice_are_no_progress() {
    let desk = Desk::with_config("[limits]\nattempts = 10\n");
    desk.script("a", "echo same >a.txt");
    desk.script("a.3", "make_file");
    desk.commit(&[("check.sh", "date +%N; ! grep -qs same a.txt\n")], "Check");
    desk.run_one();
    assert_eq!(desk.card("a")["attempts"], 2);
    assert!(desk.field("a", "reason").starts_with("No progress: two attempts in a row left the same files."));
    desk.then_wait(&["retry", "a"]);
    assert_eq!(desk.board(), "a:implemented");
}

#[test]
fn the_same_failure_three_times_is_no_progress_but_a_falling_count_is() {
    let desk = Desk::with_config("[limits]\nattempts = 10\n");
    let check = "[ ! -e a.txt ] || { echo \"1 failed in 0.$$s\"; exit 1; }
        [ ! -e b.txt ] || { left=$((5 - $(cut -d' ' -f3 b.txt))); echo \"$left failed\"; [ $left = 0 ]; }";
    desk.commit(&[("check.sh", check)], "Check");
    desk.start(&[feature("a", json!({})), feature("b", json!({}))]);
    desk.wait();
    assert_eq!(desk.board(), "a:blocked b:implemented");
    assert_eq!([&desk.card("a")["attempts"], &desk.card("b")["attempts"]], [3, 5]);
    assert!(desk.field("a", "reason").contains("failed in the same way"));
}

#[test]
fn a_full_disk_halts_every_goal_with_one_notice_and_uses_no_attempt() {
    let desk = Desk::new();
    desk.script("a.1", "gate a; make_file");
    desk.start(&[feature("a", json!({})), feature("b", json!({ "dependencies": ["a"] }))]);
    desk.until_at_gate("a");
    desk.configure("[limits]\nfree_disk_mb = 1_000_000_000\n");
    desk.run(&["start", "--plan", &desk.plan_file(&[feature("c", json!({}))])]);
    desk.open_gate("a");
    desk.wait();
    assert_eq!(halt(&desk)["problem"]["code"], "disk-full");
    assert_eq!(desk.json(&["status"])["inbox"], json!([{ "kind": "stuck", "goal": 1 }]));

    desk.configure("");
    desk.then_wait(&["resume", "1"]);
    assert_eq!(desk.board(), "a:implemented b:implemented c:implemented");
    assert_eq!([&desk.card("a")["attempts"], &desk.card("c")["attempts"]], [1, 1]);
}

#[test]
fn an_attempt_that_runs_too_long_is_ended_and_a_retry_gives_it_longer() {
    let desk = Desk::with_config("[limits]\nattempts = 1\nattempt_seconds = 1\n");
    desk.script("a", "gate never");
    desk.run_one();
    assert!(desk.field("a", "reason").contains("still running after 1 s"));

    desk.then_wait(&["retry", "a"]);
    assert!(desk.field("a", "reason").contains("still running after 2 s"));
}

#[test]
fn a_goal_that_runs_too_long_is_braked_until_it_is_resumed() {
    let desk = Desk::with_config("[limits]\ngoal_seconds = 2\n");
    desk.script("a", "gate a; make_file");
    desk.run(&["start", "--plan", &desk.plan_file(&[feature("a", json!({}))])]);
    desk.wait();
    assert_eq!(halt(&desk), json!({ "kind": "braked", "brake": "time" }));

    desk.configure("");
    desk.open_gate("a");
    desk.then_wait(&["resume"]);
    assert_eq!((desk.board().as_str(), &desk.card("a")["attempts"]), ("a:implemented", &json!(1)));
}

#[test]
fn pause_lets_an_attempt_end_and_starts_no_other() {
    let desk = Desk::with_config("[limits]\nparallel = 1\n");
    desk.script("a", "gate a; make_file");
    desk.start(&[feature("a", json!({})), feature("b", json!({}))]);
    desk.until_at_gate("a");
    desk.ok(&["pause"]);
    desk.open_gate("a");
    desk.wait();
    assert_eq!(desk.board(), "a:implemented b:pending");
    desk.then_wait(&["resume"]);
    assert_eq!(desk.board(), "a:implemented b:implemented");
}

/// An agent that leaves behind a process which ignores SIGTERM, and can be found by its arguments.
fn start_stubborn_agent(desk: &Desk) -> impl Fn() -> bool + use<> {
    let mark = format!("stubborn-{}", desk.folder.path().file_name().unwrap().display());
    desk.script("a.1", &format!("sh -c 'trap \"\" TERM; while :; do sleep 1; done' {mark} & gate never"));
    desk.start(&[feature("a", json!({}))]);
    let alive =
        move || std::process::Command::new("pgrep").args(["-f", &mark]).output().unwrap().status.success();
    eventually("the stubborn process", || alive().then_some(()));
    alive
}

#[test]
fn stop_kills_the_agent_and_does_not_count_its_attempt() {
    let desk = Desk::with_config("[limits]\nattempts = 1\n");
    let alive = start_stubborn_agent(&desk);
    desk.then_wait(&["stop"]);
    eventually("its death", || (!alive()).then_some(()));
    assert_eq!(desk.board(), "a:pending");

    desk.then_wait(&["resume"]);
    assert_eq!(desk.card("a")["attempts"], 1);
    assert_eq!(desk.git(&["show", &format!("{}:a.txt", desk.field("a", "commit"))]), "a, attempt 2");
}

#[test]
fn no_agent_outlives_a_killed_daemon_and_the_goal_goes_on_after_a_restart() {
    let mut desk = Desk::with_config("[limits]\nattempts = 1\n");
    let alive = start_stubborn_agent(&desk);
    desk.kill_daemon();
    eventually("its death", || (!alive()).then_some(()));
    desk.serve();
    desk.wait();
    assert_eq!((desk.board().as_str(), &desk.card("a")["attempts"]), ("a:implemented", &json!(1)));
}

#[test]
fn work_that_is_cut_short_is_there_for_the_next_attempt() {
    let desk = Desk::new();
    desk.script("a.1", "echo begun >a.txt; gate never");
    desk.script("a.2", "echo ended >>a.txt");
    desk.start(&[feature("a", json!({}))]);
    desk.until_at_gate("a");
    desk.then_wait(&["stop"]);
    desk.then_wait(&["resume"]);
    assert_eq!(desk.git(&["show", &format!("{}:a.txt", desk.field("a", "commit"))]), "begun\nended");
}
