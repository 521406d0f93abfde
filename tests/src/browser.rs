//! The web shell in Chromium at 390×844, on the real daemon. The owner's steps are in `tests/browser/steps.js`.

mod builds;
mod card;
mod checklists;
mod dictation;
mod github;
mod large;
mod line;
mod loops;
mod markup;
mod plans;
mod preview;
#[cfg(target_os = "linux")]
mod push;
mod reach;
mod screens;
mod stepping_in;
mod testflight;
mod triggers;

use serde_json::json;

use crate::harness::{Browser, Desk, eventually, feature, invitation};

fn implemented(ids: &[&str]) -> Desk {
    let desk = Desk::new();
    desk.start(&ids.iter().map(|id| feature(id, json!({}))).collect::<Vec<_>>());
    desk.wait();
    desk
}

fn until_new_commit(desk: &Desk, feature: &str, old: &str) {
    eventually("a new commit", || {
        let card = desk.card(feature);
        (card["status"] == "implemented" && card["commit"] != old).then_some(())
    });
}

#[test]
fn on_the_sample_the_owner_verifies_one_feature_sends_one_back_and_answers_a_question() {
    let desk = Desk::sample();
    desk.ok(&["start", "spec.md", "--yes"]);
    let mut browser = Browser::paired(&desk);
    desk.wait();

    browser.tap("link", "Faster shopping");
    browser.see("main", "Scripted agent (no model)");
    browser.see("link", "Claimedexit 0Observedexit 1");
    browser.step(json!(["goBack"]));

    let verified = browser.open_card(&desk, "quantity-stepper");
    browser.step(json!(["compareScreenshots", "list"]));
    browser.see("listitem", "Failed before, passes now");
    assert_eq!(browser.step(json!(["verify"])), "Group by aisle");
    let (flawed, note) =
        (desk.field("group-by-aisle", "commit"), "Frozen peas are under Produce.\n冷凍食品放最後。");
    browser.step(json!(["sendBack", note]));
    browser.tap("button", "Inbox");
    browser.step(json!(["answer", "What should a shared list say", "Could you pick these up?"]));

    until_new_commit(&desk, "group-by-aisle", &flawed);
    eventually("the answer", || (desk.field("share-list", "status") == "implemented").then_some(()));
    desk.wait();
    assert_eq!(desk.landed(), ["quantity-stepper"]);
    assert!(desk.is_ancestor(&verified, "main"));
    let card = desk.card("quantity-stepper");
    let trailers = format!(
        "Crossing-Feature: quantity-stepper\nCrossing-Evidence: sha256:{}\nCrossing-Verified-By: {} ({})",
        card["evidence_digest"].as_str().unwrap(),
        card["verdicts"][0]["device_name"].as_str().unwrap(),
        card["verdicts"][0]["device"].as_str().unwrap(),
    );
    assert_eq!(desk.git(&["log", "-1", "--format=%(trailers)", "main"]), trailers);
    assert!(trailers.contains("Chrome"), "{trailers}");

    assert_eq!(desk.card("group-by-aisle")["verdicts"][0]["note"], note);
    assert_eq!(desk.card("share-list")["answers"][0]["text"], "Could you pick these up?");
    let reworked = browser.open_card(&desk, "group-by-aisle");
    assert!(desk.is_ancestor(&flawed, &reworked));
    browser.see("region", note);
}

#[test]
fn a_typed_spec_becomes_a_plan_that_runs_on_go_and_ends_on_stop() {
    let desk = Desk::new();
    let plan = desk.plan_file(&[feature("a", json!({})), feature("b", json!({ "dependencies": ["a"] }))]);
    desk.script("planner", &format!("gate plan; cp {plan} \"$CROSSING_REPORT\""));
    desk.script("a", "gate work; make_file");
    let mut browser = Browser::paired(&desk);

    browser.step(json!(["writeSpec", "# 每週必買\n\nLet me mark an item as a staple."]));
    browser.see("region", "at the gate plan");
    // A second browser has no copy of the picture but the desktop's.
    let mut other = Browser::paired(&desk);
    other.tap("link", "每週必買");
    other.step(json!(["seePicture", "草圖.png"]));
    drop(other);
    desk.open_gate("plan");
    browser.see("listitem", "Depends on #1");
    assert_eq!(desk.board(), "a:pending b:pending");
    browser.tap("button", "Go");
    browser.see("link", "at the gate work");
    browser.see("link", "Starts after Feature a");

    browser.tap("button", "Stop");
    browser.see("status", "Its processes were ended");
    desk.open_gate("work");
    browser.tap("button", "Resume");
    desk.until_board("a:implemented b:implemented");
    let goals = desk.json(&["status", "--all"])["goals"].take();
    assert_eq!(goals.as_array().unwrap().len(), 1);
    assert_eq!(goals[0]["title"], "每週必買");
}

#[test]
fn a_verdict_given_while_the_daemon_is_down_waits_and_another_tab_sends_it_once() {
    let mut desk = implemented(&["a"]);
    let mut browser = Browser::paired(&desk);
    browser.step(json!(["openSecondTab"]));
    browser.open_card(&desk, "a");
    desk.kill_daemon();
    browser.see("status", "Offline");
    assert_eq!(browser.step(json!(["verify"])), "Inbox");

    browser.step(json!(["closeTab"]));
    browser.see("status", "Offline, 1 action waiting to send");
    browser.see("link", "Verified · waiting to send");
    desk.serve();
    browser.see("heading", "Nothing needs you");
    desk.until_board("a:merged");
    assert_eq!(desk.card("a")["verdicts"].as_array().unwrap().len(), 1);
}

#[test]
fn a_commit_that_arrives_under_an_open_card_takes_no_verdict_unannounced() {
    let desk = implemented(&["a"]);
    let mut browser = Browser::paired(&desk);
    let first = browser.open_card(&desk, "a");
    desk.then_wait(&["reject", "a", "--why", "Again"]);

    let second = desk.field("a", "commit");
    assert_ne!(first, second);
    browser.step(json!(["acceptNewCommit", second]));
    browser.step(json!(["verify"]));
    desk.until_board("a:merged");
    assert_eq!(desk.card("a")["verdicts"][1]["commit"], second);
}

#[test]
fn a_refused_note_is_explained_and_comes_back_as_a_draft() {
    let desk = implemented(&["a"]);
    let mut browser = Browser::paired(&desk);
    browser.open_card(&desk, "a");
    let too_long = "字".repeat(crossing_model::MAX_TEXT_BYTES / 2);
    browser.step(json!(["sendBack", too_long]));

    browser.see("alert", "Refused: your verdict on “Feature a”That is too large.");
    browser.tap("button", "Open");
    browser.step(json!(["noteIsInDraft", too_long]));
    assert_eq!(desk.board(), "a:implemented");

    browser.tap("button", "Close");
    desk.then_wait(&["verify", "a"]);
    browser.see("region", "Your draft, which was not sent字字字");
}

#[test]
fn markup_from_an_agent_stays_text() {
    let markup = "<img src=x onerror=alert(1)><marquee>$t(nav.inbox) {{count}} $&</marquee>";
    let desk = Desk::new();
    let scenario = json!({ "given": markup, "when": markup, "then": markup, "run": "cat a.txt" });
    let report = |status| format!("report '{}'", json!({ "status": status, "summary": markup }));
    desk.script("a", &format!("echo '{markup}' | tee a.txt; {}", report("implemented")));
    desk.script("b", &report("blocked"));
    desk.start(&[
        feature("a", json!({ "title": markup, "test_scenarios": [scenario] })),
        feature("b", json!({})),
    ]);
    desk.wait();
    let mut browser = Browser::paired(&desk);

    let as_text = json!(["seeAsText", markup]);
    browser.see("region", &format!("Feature b{markup}"));
    browser.step(as_text.clone());
    browser.open_card(&desk, "a");
    browser.see("group", &format!("1+{markup}"));
    browser.step(as_text.clone());
    browser.tap("link", "Trace");
    browser.see("dialog", "Trace");
    browser.step(as_text);
    browser.tap("button", "Close");
    browser.tap("button", "Drop feature");
    browser.see("alertdialog", &format!("Drop “{markup}”?"));
}

#[test]
fn a_link_pairs_once_and_a_revoked_browser_needs_a_new_one() {
    let desk = Desk::new();
    let link = invitation(&desk);
    let mut browser = Browser::paired_by(&desk, &link);
    let bytes = browser.step(json!(["scriptBytes"])).as_u64().unwrap();
    assert!((1..=150_000).contains(&bytes), "the first screen takes {bytes} bytes of JavaScript");
    browser.step(json!(["pair", link]));
    // It has only touch, and the desktop stays awake for a phone.
    assert_eq!(crate::evidence::column(&desk.json(&["devices"])["devices"], "kind"), json!(["cli", "phone"]));

    browser.tap("link", "Settings");
    browser.tap("radio", "繁體中文");
    browser.see("navigation", "收件匣");
    browser.tap("radio", "English");
    browser.step(json!(["revokeOwnDevice"]));
    browser.step(json!(["pairInVain", link]));
    browser.step(json!(["pair", invitation(&desk)]));
    browser.see("heading", "Nothing needs you");
}
