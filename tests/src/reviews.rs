//! The review layers: opinions that can send work back, and can pass nothing.

use serde_json::{Value, json};

use crate::evidence::column;
use crate::harness::{Desk, feature};

/// Every layer is on, and `more` may give one another agent.
fn desk_with(more: &str) -> Desk {
    let desk = Desk::with_config(more);
    desk.write("crossing.toml", &desk.read("crossing.toml").unwrap().replace("review = []\n", ""));
    desk
}

fn desk_with_second_model() -> Desk {
    desk_with("[agent.cross-model]\nmodel = \"another\"\nlabel = \"Second\"\n")
}

fn finds(findings: Value) -> String {
    format!("report '{}'", json!({ "summary": "I looked.", "findings": findings }))
}

/// Each layer, as `peer:ran` or with why it did not.
fn layers(desk: &Desk) -> String {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let layer = |review: &Value| {
        let how = text(&review["result"]["why"]["kind"]).or(text(&review["result"]["kind"]));
        format!("{}:{}", text(&review["layer"]).unwrap(), how.unwrap())
    };
    desk.card("a")["evidence"]["reviews"].as_array().unwrap().iter().map(layer).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_large_change_gets_all_four_layers_each_with_its_own_agent() {
    let desk = desk_with_second_model();
    desk.script("a", "seq 100 >a.txt");
    desk.run_one();
    assert_eq!(layers(&desk), "cleanup:ran peer:ran cross-model:ran e2e:ran");
    let reviews = &desk.card("a")["evidence"]["reviews"];
    assert_eq!([&reviews[1]["result"]["agent"], &reviews[2]["result"]["agent"]], ["Command", "Second"]);
}

#[test]
fn a_small_change_gets_the_peer_review_alone_unless_its_goal_asks_for_all() {
    let desk = desk_with_second_model();
    desk.run_one();
    assert_eq!(layers(&desk), "cleanup:small-change peer:ran cross-model:small-change e2e:small-change");

    let desk = desk_with("");
    desk.then_wait(&["start", "--all-reviews", "--plan", &desk.plan_file(&[feature("a", json!({}))])]);
    assert_eq!(layers(&desk), "cleanup:ran peer:ran cross-model:no-other-model e2e:ran");
    assert!(desk.ok(&["show", "a"]).contains("Not run. No other model"));
}

#[test]
fn a_reviewer_sees_the_diff_and_the_evidence_but_not_the_makers_story_and_changes_nothing() {
    let desk = desk_with("");
    desk.script(
        "a",
        r#"make_file; report '{"status": "implemented", "summary": "Flawless.", "notes": "Flawless."}'"#,
    );
    let look = "cat >/tmp/prompt; git log >>/tmp/prompt; if grep Flawless /tmp/prompt; then exit 1; fi
        grep -q '+a, attempt 1' /tmp/prompt; grep -q 'fails without the feature' /tmp/prompt; echo doctored >a.txt";
    desk.script("peer", &format!("{look}; {}", finds(json!([]))));
    desk.run_one();
    assert!(layers(&desk).contains("peer:ran"));
    assert_eq!(desk.git(&["show", &format!("{}:a.txt", desk.field("a", "commit"))]), "a, attempt 1");
}

#[test]
fn a_serious_finding_sends_the_work_back_and_a_note_goes_on_the_card() {
    let desk = desk_with("");
    desk.script(
        "peer.1",
        &finds(json!([{ "serious": true, "file": "./a.txt", "line": 1, "text": "Off by one." }])),
    );
    desk.script("peer.2", &finds(json!([{ "serious": false, "text": "Could be shorter." }])));
    desk.script("a.2", "test -s a.txt; make_file");
    desk.run_one();
    let card = desk.card("a");
    assert_eq!((&card["status"], &card["attempts"]), (&json!("implemented"), &json!(2)));
    assert!(desk.prompt("a", 2).contains("a.txt:1: Off by one."));
    assert_eq!(card["evidence"]["reviews"][1]["result"]["findings"][0]["text"], "Could be shorter.");
}

#[test]
fn a_finding_that_cites_a_file_or_line_that_does_not_exist_is_discarded() {
    let desk = desk_with("");
    let at = |file: &str, line: u32| json!({ "serious": true, "file": file, "line": line, "text": "Wrong." });
    desk.script(
        "peer",
        &finds(json!([at("ghost.txt", 1), at("a.txt", 2), at("/elsewhere/a.txt", 1), at("../a.txt", 1)])),
    );
    desk.run_one();
    let result = &desk.card("a")["evidence"]["reviews"][1]["result"];
    assert_eq!((&result["findings"], &result["discarded"]), (&json!([]), &json!(4)));
}

#[test]
fn a_finding_stands_with_its_full_path_with_line_zero_or_with_a_line_and_no_file() {
    let desk = desk_with("");
    let findings = json!([
        { "serious": true, "file": "'\"$PWD\"'/a.txt", "line": 1, "text": "Full." },
        { "serious": true, "file": "a.txt", "line": 0, "text": "Zero." },
        { "serious": true, "line": 7, "text": "Nowhere." },
    ]);
    desk.script("peer.1", &finds(findings).replace("\\\"", "\""));
    desk.run_one();
    let failure = &desk.card("a")["history"][0]["outcome"]["failure"];
    let places = ["file", "line"].map(|field| column(&failure["findings"], field));
    assert_eq!(places, [json!(["a.txt", "a.txt", null]), json!([1, null, null])]);
}

#[test]
fn a_reviewer_that_fails_shows_as_not_run_and_costs_the_maker_nothing() {
    let desk = desk_with("");
    desk.script("peer", r#"report '{"status": "verified"}'"#);
    desk.run_one();
    assert!(layers(&desk).contains("peer:failed"));
    assert_eq!((desk.board().as_str(), &desk.card("a")["attempts"]), ("a:implemented", &json!(1)));
}

#[test]
fn no_review_can_pass_what_the_program_failed() {
    let desk = desk_with("[limits]\nattempts = 1\n");
    desk.commit(&[("check.sh", "test ! -e a.txt\n")], "Check");
    desk.run_one();
    assert_eq!(desk.board(), "a:blocked");
    assert!(!desk.ok(&["log", "a", "--json"]).contains("You are a reviewer"));
}

#[test]
fn a_restart_during_a_review_repeats_neither_the_maker_nor_earlier_layers() {
    let mut desk = desk_with("");
    desk.script("a", "seq 100 >a.txt");
    desk.script("peer", &format!("gate peer; {}", finds(json!([]))));
    desk.start(&[feature("a", json!({}))]);
    desk.until_at_gate("a");
    assert!(desk.refused(&["verify", "a"]).contains("in-progress"));
    desk.kill_daemon();
    desk.open_gate("peer");
    desk.serve();
    desk.wait();

    let trace = desk.ok(&["log", "a", "--json"]);
    let runs = ["You are a maker", "the **cleanup** review", "the **peer** review"]
        .map(|it| trace.matches(it).count());
    assert_eq!((runs, desk.board().as_str()), ([1, 1, 2], "a:implemented"));
}
