//! Dictation in Chromium, whose microphone says `speech/spec.wav` over and over.

use serde_json::json;

use super::Browser;
use crate::harness::{Desk, eventually, feature};
use crate::speech::use_tiny;

#[test]
fn the_owner_dictates_a_spec_edits_its_plan_presses_go_and_reaches_a_card() {
    let desk = Desk::new();
    use_tiny(&desk, "");
    let plan = desk.plan_file(&[feature("dark", json!({}))]);
    desk.script(
        "planner",
        &format!("grep -iq 'shopping list.*Only on phones' && cp {plan} \"$CROSSING_REPORT\""),
    );
    let mut browser = Browser::paired(&desk);
    browser.tap("link", "New spec");
    browser.step(json!(["holdToTalk", "shopping list"]));
    browser.step(json!(["addToText", "shopping list", " Only on phones."]));
    browser.tap("button", "Make a plan");

    browser.tap("button", "Edit Feature dark");
    browser.step(json!(["retitle", "A dark theme"]));
    eventually("the card", || desk.board().contains("dark:implemented").then_some(()));
    desk.wait();
    browser.step(json!(["goTo", "#/"]));
    browser.step(json!(["openCard", "A dark theme", desk.field("dark", "commit")]));

    browser.inspect("button", "Send back");

    // The card's own microphone, and a desktop that cannot transcribe.
    std::fs::write(desk.home.join("speech.toml"), "model = \"huge\"").unwrap();
    browser.tap("button", "Dictate a send-back");
    browser.see("status", "Recording on this device");
    browser.tap("button", "Stop dictating");
    browser.inspect("dialog", "There is no speech model");
    browser.step(json!(["discardTake"]));

    browser.step(json!(["loseMicrophone"]));
    browser.see("alert", "could not transcribe");
    use_tiny(&desk, "");
    browser.tap("button", "Try again");
    browser.step(json!(["untilNoSoundIsStored"]));
}

#[test]
fn what_is_dictated_offline_outlives_the_page_and_lands_in_its_draft_after_reconnecting() {
    let mut desk = Desk::new();
    use_tiny(&desk, "");
    let mut browser = Browser::paired(&desk);
    desk.kill_daemon();
    browser.tap("link", "New spec");
    browser.step(json!(["speakUntilThePageDies", "Typed first.", 7]));
    browser.inspect("status", "Your recording is kept here");
    browser.step(json!(["goTo", "#/"]));

    desk.serve();
    let text = browser.step(json!(["readLandedDraft"]));
    let text = text.as_str().unwrap();
    assert!(text.starts_with("Typed first. ") && text.to_lowercase().contains("shopping list"), "{text}");
}

#[test]
fn words_that_land_after_an_idea_is_left_follow_its_own() {
    let mut desk = Desk::new();
    use_tiny(&desk, "");
    desk.ok(&["idea", "add", "A first thought."]);
    let mut browser = Browser::paired(&desk);
    browser.step(json!(["goTo", "#/goals"]));
    browser.tap("link", "A first thought");
    browser.see("textbox", "A first thought.");
    desk.kill_daemon();
    browser.step(json!(["speakFor", 5]));
    browser.step(json!(["goTo", "#/goals"]));
    browser.see("link", "A first thought");

    desk.serve();
    browser.step(json!(["untilNoSoundIsStored"]));
    browser.tap("link", "A first thought");
    let text = browser.step(json!(["valueOf", "Idea"]));
    assert!(text.as_str().unwrap().starts_with("A first thought. "), "{text}");
}
