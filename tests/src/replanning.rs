//! From talk to plan: questions, edits, revisions, one feature first, ideas and the queue.

use serde_json::{Value, json};

use crate::harness::{Desk, binary, eventually, feature, says};

pub const TALK: &str = "um so I want the letters, a and, no wait, yeah a and b, and oh also c";

/// What a planner makes of `TALK`. `a` has a second scenario, which no program can check.
pub fn plan() -> Value {
    let mut a = feature("a", json!({}));
    let by_hand = json!({ "given": "the letter a", "when": "I squint", "then": "it looks friendly" });
    a["test_scenarios"].as_array_mut().unwrap().push(by_hand);
    json!({
        "title": "Letters",
        "short_spec": "Add the letters a, b and c.",
        "summary": "I assumed a file for each.",
        "questions": [{ "question": "Should the old letters be deleted?", "options": ["Keep them", "Delete them"] }],
        "features": [a, feature("b", json!({ "dependencies": ["a"] })), feature("c", json!({}))],
    })
}

/// A planner's script, which fails unless its prompt holds all of `heard`.
pub fn writes(plan: &Value, heard: &[&str]) -> String {
    let checks: String =
        heard.iter().map(|text| format!("case $prompt in *'{text}'*) ;; *) exit 1 ;; esac\n")).collect();
    format!("prompt=$(cat)\n{checks}report '{plan}'")
}

fn talked() -> Desk {
    let desk = Desk::new();
    desk.write("../talk.md", TALK);
    desk.script("planner", &writes(&plan(), &[TALK]));
    desk
}

#[test]
fn talk_becomes_a_short_spec_and_an_answer_revises_the_plan() {
    let desk = talked();
    let shown = desk.ok(&["start", "../talk.md"]);
    says(&shown, &["Add the letters a, b and c.", TALK, "a  Keep them (assumed)", "b  Delete them"]);
    says(&shown, &["No program can check 1 scenario.", "$50.00", "crossing go 1@1 --first a"]);

    says(&desk.refused(&["plan", "answer", "1=z"]), &["no option z"]);
    says(&desk.refused(&["plan", "answer", "2=a"]), &["no question 2"]);
    says(&desk.refused(&["plan", "--goal", "9"]), &["no goal 9"]);
    // A plain plan, as a planner writes that knows nothing of questions.
    let revised = json!({ "features": [feature("a", json!({}))] });
    desk.script("planner.2", &writes(&revised, &["Delete them", "it looks friendly"]));
    let view = desk.json(&["plan", "answer", "1=B"]);
    assert_eq!((&view["short_spec"], &view["spec"]["text"]), (&plan()["short_spec"], &json!(TALK)));
    assert_eq!((desk.board().as_str(), &view["questions"]), ("a:pending", &json!([])));

    says(&desk.refused(&["go", "1@1"]), &["has changed since you saw it"]);
    desk.then_wait(&["go", &format!("1@{}", view["version"])]);
    says(&desk.prompt("a", 1), &[TALK, "Add the letters a, b and c.", "Delete them"]);
}

#[test]
fn yes_goes_by_what_the_planner_assumed_and_a_later_revision_waits_for_go() {
    let desk = talked();
    desk.script("planner.1", &writes(&plan(), &["go ahead without waiting"]));
    desk.script("a", "gate a; make_file");
    says(&desk.ok(&["start", "../talk.md", "--yes"]), &["Keep them (assumed)", "Goal 1 is running."]);
    desk.open_gate("a");
    desk.wait();
    assert_eq!(desk.board(), "a:implemented b:implemented c:implemented");

    desk.script("planner", "report '{}'");
    says(&desk.refused(&["plan", "revise", "d in place of c"]), &["stands as it was", "has no \"features\""]);
    let mut revised = plan();
    revised["features"][2] = feature("d", json!({}));
    desk.script(
        "planner",
        &format!("test -s b.txt; {}", writes(&revised, &["d in place of c", "is implemented"])),
    );
    says(&desk.ok(&["plan", "revise"]), &["d  added", "c  removed, which voids its evidence"]);
    says(&desk.refused(&["plan", "remove", "b"]), &["waits for Go"]);
    desk.wait();
    assert_eq!(desk.board(), "a:implemented b:implemented c:implemented");

    desk.then_wait(&["go"]);
    assert_eq!(desk.board(), "a:implemented b:implemented c:dropped d:implemented");
}

#[test]
fn a_plan_is_edited_without_a_terminal_and_one_feature_is_tried_first() {
    let mut desk = talked();
    desk.ok(&["start", "../talk.md"]);
    let stale = desk.ok(&["plan", "export"]);
    desk.ok(&["plan", "split", "a", "--scenarios", "2", "--title", "Friendly"]);
    desk.ok(&["plan", "move", "c", "--before", "a"]);
    desk.ok(&["plan", "remove", "b"]);
    desk.ok(&["plan", "add", "最後 one", "--given", "g", "--when", "w", "--then", "t"]);
    assert_eq!(desk.board(), "c:pending a:pending friendly:pending 最後-one:pending");
    let refused =
        desk.refused(&["plan", "change", "c", "--files", "a.txt", "--after", "nowhere", "--title", ""]);
    says(&refused, &["overlap", "nowhere", "no \"title\"", "nothing was changed"]);

    desk.write("../stale.json", &stale);
    says(&desk.refused(&["plan", "edit", "../stale.json"]), &["has changed since you saw it"]);
    says(&desk.refused(&["plan", "edit"]), &["no terminal"]);
    let fresh = desk.ok(&["plan", "export"]).replace("Feature c", "The sea").replace('\n', "\r\n");
    desk.run_with_input(&["plan", "edit", "-"], &format!("\u{feff}{fresh}")).ok();
    desk.ok(&["plan", "remove", "最後-one"]);

    says(&desk.refused(&["go", "--first", "friendly"]), &["it depends on a"]);
    desk.then_wait(&["go", "--first", "c"]);
    desk.kill_daemon();
    desk.serve();
    desk.then_wait(&["verify", "c"]);
    assert_eq!(
        (desk.board().as_str(), desk.field("c", "title")),
        ("c:merged a:pending friendly:pending", "The sea".into())
    );
    assert_eq!(desk.json(&["status"])["inbox"], json!([{ "kind": "plan", "goal": 1 }]));

    desk.script("friendly", "echo smile >>a.txt");
    desk.then_wait(&["go"]);
    assert_eq!(desk.board(), "c:merged a:implemented friendly:implemented");
    says(&desk.prompt("a", 1), &["These outcomes belong to the other: it looks friendly"]);
}

#[test]
fn new_scenarios_kill_the_agent_or_void_the_evidence_and_keep_the_work() {
    let desk = Desk::new();
    desk.script("a.1", "echo begun >a.txt; gate never");
    desk.script("a.2", "echo red >>a.txt");
    desk.script("b.2", "gate second; echo blue >>b.txt");
    desk.start(&[feature("a", json!({})), feature("b", json!({ "dependencies": ["a"] }))]);
    desk.until_at_gate("a");
    desk.then_wait(&[
        "plan",
        "change",
        "a",
        "--scenario",
        "1",
        "--run",
        "grep -q begun a.txt && grep -q red a.txt",
    ]);
    assert_eq!(
        (desk.board().as_str(), &desk.card("a")["attempts"]),
        ("a:implemented b:implemented", &json!(1))
    );

    let old = desk.field("b", "commit");
    desk.then_wait(&["verify", "b"]);
    let run = "grep -q blue b.txt";
    desk.ok(&[
        "plan",
        "change",
        "b",
        "--given",
        "b",
        "--when",
        "I look",
        "--then",
        "it is blue",
        "--run",
        run,
    ]);
    desk.ok(&["verify", "a"]);
    desk.until_board("a:merged b:in-progress");
    assert_eq!(desk.card("b")["evidence"], Value::Null);
    desk.open_gate("second");
    desk.wait();

    says(&desk.prompt("b", 2), &["scenarios have changed", run]);
    says(&desk.refused(&["verify", &format!("b@{old}")]), &["moved on"]);
    assert_eq!(
        (desk.landed(), &desk.card("b")["evidence"]["scenarios"][1]["result"]),
        (vec!["a".into()], &json!("proved"))
    );
    says(&desk.refused(&["plan", "change", "a", "--title", "Too late"]), &["it is merged"]);
    desk.then_wait(&["verify", "b"]);
    assert_eq!(desk.read("b.txt").unwrap(), "b, attempt 1\nblue\n");
    desk.ok(&["audit"]);
}

#[test]
fn an_idea_becomes_a_queued_goal_that_builds_on_work_which_waits_for_its_verdict() {
    let mut desk = Desk::new();
    desk.ok(&["idea", "add", "Something else"]);
    desk.ok(&["idea", "add", "b, maybe"]);
    desk.ok(&["idea", "change", "2", "Make b from a"]);
    desk.ok(&["idea", "delete", "1"]);
    desk.kill_daemon();
    desk.serve();
    assert_eq!(desk.json(&["idea"])["ideas"].as_array().unwrap().len(), 1);
    assert_eq!(desk.json(&["status"])["goals"], json!([]));

    desk.script("a", "gate a; make_file");
    desk.script("b", "cp a.txt b.txt");
    let plan = json!({ "features": [feature("b", json!({ "dependencies": ["a"] }))] });
    desk.script(
        "planner",
        &format!("test -s a.txt; {}", writes(&plan, &["Make b from a", "They are in your checkout"])),
    );
    desk.start(&[feature("a", json!({}))]);
    says(&desk.ok(&["start", "--idea", "2", "--queue", "--yes"]), &["It starts when goal 1 has finished."]);
    says(&desk.refused(&["start", "--idea", "2"]), &["no idea 2"]);
    desk.until_at_gate("a");
    assert_eq!(desk.json(&["status"])["goals"][1]["stage"]["kind"], "queued");

    desk.open_gate("a");
    desk.wait();
    assert_eq!(desk.board(), "a:implemented b:implemented");
    assert!(desk.is_ancestor(&desk.field("a", "commit"), &desk.field("b", "commit")));
    assert_eq!(desk.json(&["log", "2"])["runs"].as_array().unwrap().len(), 1);
}

#[test]
fn a_revision_outlasts_a_restart_and_stop_kills_its_planner() {
    let mut desk = talked();
    desk.ok(&["start", "../talk.md"]);
    desk.script("planner", "gate never");
    let mut revise = desk.command(binary("crossing"));
    let revise = revise.args(["plan", "revise", "Only a"]).stdout(std::process::Stdio::null());
    let mut revise = revise.stderr(std::process::Stdio::null()).spawn().unwrap();
    desk.until_at_gate("1");
    desk.ok(&["stop"]);
    revise.wait().unwrap();
    eventually("the planner's end", || desk.json(&["plan"])["job"].is_null().then_some(()));
    says(&desk.refused(&["go", "1"]), &["is revising"]);

    desk.kill_daemon();
    desk.serve();
    desk.script("planner", &writes(&json!({ "features": [feature("a", json!({}))] }), &["Only a"]));
    desk.then_wait(&["resume"]);
    assert_eq!(desk.board(), "a:pending");
}
