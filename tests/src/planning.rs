//! From a spec or a plan file to a goal that runs.

use serde_json::{Value, json};

use crate::harness::{Desk, feature, plans};

fn with_spec() -> Desk {
    let desk = Desk::new();
    desk.write("../spec.md", "# Letters\n\nI want the letters a and b.\n");
    desk
}

fn stage(desk: &Desk) -> Value {
    desk.json(&["status"])["goals"].as_array().unwrap().last().unwrap()["stage"]["kind"].clone()
}

#[test]
fn a_spec_becomes_a_plan_that_waits_for_go() {
    let desk = with_spec();
    let plan = plans(&[feature("a", json!({})), feature("b", json!({}))]);
    desk.script("planner", &format!("grep -q 'the letters a and b'; test -s README.md; {plan}"));
    desk.then_wait(&["start", "../spec.md"]);
    assert_eq!((desk.board().as_str(), stage(&desk)), ("a:pending b:pending", json!("awaiting-go")));

    desk.then_wait(&["go"]);
    assert_eq!(desk.board(), "a:implemented b:implemented");
    assert!(desk.prompt("a", 1).contains("the letters a and b"));
}

#[test]
fn a_bad_plan_goes_back_to_the_planner_with_the_reasons() {
    let desk = with_spec();
    desk.script("planner.1", &plans(&[feature("a", json!({ "dependencies": ["nowhere"] }))]));
    desk.script("planner.2", &format!("grep -q nowhere; {}", plans(&[feature("a", json!({}))])));
    desk.then_wait(&["start", "../spec.md", "--yes"]);
    assert_eq!(desk.board(), "a:implemented");

    let log = desk.ok(&["log", "1"]);
    let (first, second) = log.split_once("Planner's run 2").expect(&log);
    assert!(first.contains("nowhere") && second.contains("the letters a and b"), "{log}");
    assert_eq!(desk.json(&["log", "1"])["runs"][1]["reasons"], json!([]));
    desk.refused(&["log", "2"]);
}

#[test]
fn a_planner_that_keeps_failing_stops_and_can_be_tried_again() {
    let desk = with_spec();
    desk.script("planner", &plans(&[feature("a", json!({ "test_scenarios": [] }))]));
    desk.script("planner.4", &plans(&[feature("a", json!({}))]));
    assert!(desk.refused(&["start", "../spec.md", "--yes"]).contains("scenario"));
    assert_eq!((desk.board().as_str(), stage(&desk)), ("", json!("plan-failed")));

    desk.then_wait(&["go"]);
    assert_eq!(desk.board(), "a:implemented");
}

#[test]
fn a_bad_plan_file_is_refused_with_every_reason_and_nothing_starts() {
    let desk = Desk::new();
    let plan = desk.plan_file(&[
        feature("hen", json!({ "dependencies": ["egg"] })),
        feature("egg", json!({ "dependencies": ["hen"] })),
        feature("bare", json!({ "test_scenarios": [] })),
        feature("sources", json!({ "files_owned": ["src/**"] })),
        feature("styles", json!({ "files_owned": ["**/*.css"] })),
    ]);
    let error = desk.refused(&["start", "--plan", &plan]);
    for name in ["hen", "egg", "bare", "sources", "styles"] {
        assert!(error.contains(name), "{error}");
    }
    assert_eq!(desk.json(&["status", "--all"])["goals"], json!([]));
}

#[test]
fn an_id_stays_taken_after_its_goal_has_become_history() {
    let mut desk = Desk::new();
    desk.start(&[feature("a", json!({}))]);
    desk.wait();
    desk.then_wait(&["verify", "a"]);
    desk.start(&[feature("b", json!({ "dependencies": ["a"] }))]);
    desk.wait();
    desk.kill_daemon();
    desk.serve();

    assert_eq!(desk.json(&["status"])["features"].as_array().unwrap().len(), 1);
    assert_eq!(desk.board(), "a:merged b:implemented");
    assert_eq!(desk.card("a")["evidence"]["checks"][0]["exit"], 0);
    assert!(desk.refused(&["verify", "a"]).contains("merged"));
    let again = desk.refused(&["start", "--plan", &desk.plan_file(&[feature("a", json!({}))])]);
    assert!(again.contains("already has"), "{again}");
}

#[test]
fn a_discarded_plan_leaves_its_ids_free() {
    let desk = with_spec();
    desk.script("planner", &plans(&[feature("a", json!({}))]));
    desk.ok(&["start", "../spec.md"]);
    desk.ok(&["discard", "1"]);
    desk.then_wait(&["start", "../spec.md", "--yes"]);
    assert_eq!(desk.board(), "a:implemented");
}

#[test]
fn checks_that_already_fail_stop_the_goal_unless_it_is_to_repair_them() {
    let desk = Desk::new();
    desk.commit(&[("broken", "")], "Break it");
    desk.script("a", "make_file; rm broken");
    let plan = desk.plan_file(&[feature("a", json!({ "files_owned": ["a.txt", "broken"] }))]);
    assert!(desk.refused(&["start", "--plan", &plan]).contains("--repair"));
    assert_eq!(desk.card("a")["history"], json!([]));

    desk.then_wait(&["start", "--plan", &plan, "--repair"]);
    desk.then_wait(&["verify", "a"]);
    assert_eq!(desk.landed(), ["a"]);
}

#[test]
fn one_daemon_serves_many_projects_at_once() {
    let mut desk = Desk::new();
    desk.script("slow", "gate slow; make_file");
    desk.git(&["clone", "-q", ".", "../第二"]);
    desk.start(&[feature("slow", json!({})), feature("a", json!({}))]);
    let second = desk.repo.with_file_name("第二");
    let first = std::mem::replace(&mut desk.repo, second);
    desk.ok(&["init"]);
    desk.start(&[feature("a", json!({}))]);
    desk.wait();
    desk.then_wait(&["verify", "a"]);
    assert_eq!(desk.board(), "a:merged");

    desk.repo = first;
    desk.until_board("slow:in-progress a:implemented");
    assert!(desk.landed().is_empty());
}

#[test]
fn a_branch_that_is_gone_halts_the_goal_with_the_cause_until_it_is_back() {
    let desk = Desk::new();
    desk.start(&[feature("a", json!({}))]);
    desk.wait();
    desk.git(&["branch", "-m", "main", "away"]);
    desk.then_wait(&["reject", "a", "--why", "Again"]);
    let goal = &desk.json(&["status"])["goals"][0];
    assert_eq!(goal["halt"]["kind"], "trouble");
    assert!(goal["reason"].as_str().unwrap().contains("main"));

    desk.git(&["branch", "-m", "away", "main"]);
    desk.then_wait(&["resume"]);
    assert_eq!((desk.board().as_str(), &desk.card("a")["attempts"]), ("a:implemented", &json!(2)));
}

#[test]
fn a_repository_that_is_moved_keeps_its_goals() {
    let mut desk = Desk::new();
    desk.run_one();
    let moved = desk.repo.with_file_name("moved");
    std::fs::rename(&desk.repo, &moved).unwrap();
    desk.repo = moved;
    desk.ok(&["init"]);
    desk.then_wait(&["verify", "a"]);
    assert_eq!(desk.landed(), ["a"]);
}
