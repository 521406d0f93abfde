//! `ask` and `revert` in the app, and a feature that is at the owner's desk.

use serde_json::json;

use super::Browser;
use crate::harness::{Desk, feature};

#[test]
fn an_answer_becomes_a_spec_and_a_merged_feature_a_card_that_undoes_it() {
    let desk = Desk::new();
    desk.start(&[feature("a", json!({})), feature("b", json!({}))]);
    desk.wait();
    desk.then_wait(&["verify", "a"]);
    desk.ok(&["take", "b"]);
    desk.script(
        "ask",
        r#"grep -q 'Why twice'; gate answer; report '{"answer": "It is **rounded** twice.", "spec": "Round it once."}'"#,
    );
    let mut browser = Browser::paired(&desk);

    browser.tap("link", "New spec");
    browser.step(json!(["fill", "Spec", "Why twice?"]));
    browser.step(json!(["tapText", "Options"]));
    browser.tap("button", "Ask a question instead");
    browser.see("heading", "Ask");
    browser.tap("button", "Ask");
    browser.inspect("article", "at the gate answer");
    desk.open_gate("answer");
    browser.inspect("article", "It is rounded twice.");
    browser.tap("button", "Make it a spec");
    browser.see("textbox", "Round it once.");
    browser.tap("button", "Close");
    browser.see("article", "It is rounded twice.");

    let project = desk.field("a", "project");
    browser.step(json!(["goTo", format!("#/feature/{project}/b")]));
    browser.inspect("main", "You have it, on the branch crossing/b.");
    browser.step(json!(["goTo", format!("#/feature/{project}/a")]));
    browser.tap("button", "Revert");
    browser.inspect("alertdialog", "Nothing changes until you verify");
    browser.step(json!(["confirm", "Revert"]));
    desk.until_board("a:merged b:blocked revert-a:implemented");
    browser.step(json!(["goTo", "#/"]));
    browser.open_card(&desk, "revert-a");
    browser.inspect("main", "No agent wrote this.");
    browser.step(json!(["verify"]));
    desk.until_board("a:merged b:blocked revert-a:merged");
}
