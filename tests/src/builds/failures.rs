//! What becomes of a candidate or a build that fails.

use serde_json::{Value, json};

use super::{building, pair, pins};
use crate::harness::{eventually, feature, plans};

#[test]
fn a_feature_that_fails_the_candidate_is_left_out_with_its_dependents_and_joins_once_it_is_fixed() {
    let desk = building("[[check]]\nname = 'slow'\nrun = \"! grep -s 'attempt 1' b.txt\"\nwhen = 'merge'\n");
    desk.script("b.2", "gate fix; make_file");
    let [a, b] = pair();
    desk.start(&[a, b, feature("c", json!({ "dependencies": ["b"] }))]);
    eventually("the first build", || (desk.build_states() == "1:ready").then_some(()));

    let build = &desk.builds()[0];
    assert_eq!(pins(build), json!({ "a": desk.field("a", "commit") }));
    assert_eq!([&build["left_out"][0]["id"], &build["left_out"][1]["id"]], ["b", "c"]);
    assert!(!desk.build_folder(1).join("site/b.txt").exists());
    assert!(desk.ok(&["builds", "log"]).contains("b is left out. It passes alone, but not when merged."));
    desk.until_at_gate("b");
    assert!(desk.prompt("b", 2).contains("b, attempt 1"));

    desk.open_gate("fix");
    desk.wait();
    assert_eq!(desk.build_states(), "1:ready 2:ready");
    assert_eq!(desk.builds()[0]["features"].as_array().unwrap().len(), 3);
}

#[test]
fn a_failed_build_shows_its_log_stops_no_verdict_and_is_made_again_only_on_request() {
    let mut desk = building("");
    desk.flag("break", true);
    desk.start(&[
        feature("a", json!({})),
        feature("b", json!({ "dependencies": ["a"] })),
        feature("c", json!({})),
    ]);
    desk.wait();
    assert_eq!(
        (desk.build_states().as_str(), desk.inbox_kinds()),
        ("1:failed", vec![json!("verify"), json!("build")])
    );
    let status = desk.ok(&["status"]);
    assert!(
        status.contains("│ # error: no <b>linker</b>") && status.contains("crossing builds fix 1"),
        "{status}"
    );
    assert!(desk.ok(&["builds", "log", "1"]).contains("│ error: first of all"));

    // This verdict changes the order of the waiting features, and merges nothing yet.
    desk.then_wait(&["verify", "b"]);
    assert_eq!(desk.card("b")["verdicts"][0]["build"], Value::Null);
    desk.flag("break", false);
    desk.kill_daemon();
    desk.serve();
    desk.wait();
    assert_eq!(desk.build_states(), "1:failed");

    desk.then_wait(&["builds", "start"]);
    assert_eq!(
        (desk.build_states().as_str(), desk.inbox_kinds()),
        ("1:failed 2:ready", vec![json!("verify")])
    );
    assert_eq!(desk.builds()[0]["commit"], desk.builds()[1]["commit"]);
}

#[test]
fn a_fix_goal_is_given_the_failure_as_text_and_its_feature_brings_the_next_build() {
    let desk = building("");
    desk.flag("break", true);
    desk.run_one();
    desk.script("planner", &plans(&[feature("linker", json!({ "dependencies": ["a"] }))]));
    desk.flag("break", false);
    desk.then_wait(&["builds", "fix", "1", "--yes"]);

    let prompt = desk.json(&["log", "2"])["runs"][0]["lines"].to_string();
    for part in ["# Fix the web build", "    # error: no <b>linker</b>", "not merged yet: a."] {
        assert!(prompt.contains(part), "{part}: {prompt}");
    }
    assert_eq!(
        (desk.board().as_str(), desk.build_states().as_str()),
        ("a:implemented linker:implemented", "1:failed 2:ready")
    );
    assert!(desk.refused(&["builds", "fix", "2"]).contains("no failure that an agent could fix"));
}

#[test]
fn a_target_that_fails_the_checks_is_not_built_and_no_feature_is_blamed() {
    let desk = building("[[check]]\nname = 'slow'\nrun = 'false'\nwhen = 'merge'\n");
    desk.run_one();
    let build = &desk.builds()[0];
    assert_eq!([&build["failure"]["kind"], &build["commit"]], [&json!("target-red"), &Value::Null]);
    assert_eq!(
        (desk.board().as_str(), desk.git(&["for-each-ref", "refs/crossing/builds"]).as_str()),
        ("a:implemented", "")
    );
}

#[test]
fn a_request_that_an_earlier_build_answers_puts_that_in_the_inbox_in_place_of_a_failure() {
    let desk = building("");
    desk.then_wait(&["builds", "start"]);
    desk.flag("break", true);
    desk.run_one();
    desk.then_wait(&["drop", "a"]);
    desk.then_wait(&["builds", "start"]);
    assert_eq!(desk.build_states(), "1:ready 2:failed");
    assert_eq!(desk.json(&["status"])["inbox"][0]["build"]["id"], 1);
    desk.ok(&["builds", "dismiss", "1"]);
    assert_eq!(desk.inbox_kinds(), [""; 0]);
}
