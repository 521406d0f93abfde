//! Turn by turn, and until a condition, from a phone.

use serde_json::json;

use super::Browser;
use crate::loops::{scored, script_rounds};

#[test]
fn the_next_instruction_is_given_from_the_card_and_rounds_are_paused_and_plotted() {
    let desk = scored();
    let mut browser = Browser::paired(&desk);
    let turn = |browser: &mut Browser, text: &str| {
        browser.tap("link", "Next instruction");
        browser.step(json!(["fill", "Instruction", text]));
        browser.step(json!(["attachScreen"]));
        browser.inspect("textbox", text);
        browser.tap("button", "Send");
    };

    browser.tap("link", "New spec");
    browser.step(json!(["fill", "Spec", "Add a title"]));
    browser.step(json!(["tapText", "Options"]));
    browser.tap("button", "Turn by turn");
    browser.tap("button", "Start");
    desk.until_board("turn-1-1:implemented");
    browser.tap("link", "Review");
    browser.inspect("main", "No plan says how to prove this.");
    browser.tap("button", "Verify");
    desk.until_board("turn-1-1:merged");
    turn(&mut browser, "Make it red");
    desk.until_board("turn-1-1:merged turn-1-2:implemented");
    browser.see("main", "Make it red");
    desk.then_wait(&["verify", "turn-1-2"]);

    let rounds = ["echo 72 >speed", "gate second; echo 55 >speed", "echo : >score.sh", "echo 84 >speed"];
    script_rounds(&desk, "until-2", &rounds);
    browser.step(json!(["goTo", "#/new"]));
    browser.step(json!(["fill", "Spec", "Make it faster"]));
    browser.step(json!(["tapText", "Options"]));
    browser.tap("button", "Until…");
    browser.step(json!(["fill", "Command that measures", "sh score.sh"]));
    browser.tap("button", "At least");
    browser.step(json!(["fill", "Threshold", "90"]));
    browser.step(json!(["fill", "Most rounds", "4"]));
    browser.inspect("main", "The base is measured");
    browser.tap("button", "Start");
    browser.see("main", "Round 1Kept72");
    desk.until_at_gate("until-2");
    browser.tap("button", "Pause");
    browser.see("button", "Resume");
    desk.open_gate("second");
    desk.wait();
    assert_eq!(desk.card("until-2")["attempts"], 2);
    browser.inspect("main", "Thrown away: worse");
    browser.tap("button", "Resume");
    browser.tap("link", "Review");
    browser.inspect("article", "Not met: the rounds are used up");
    browser.step(json!(["seePlot", "Plot of 4 rounds, from 60 at the base. Wanted: at least 90", 3]));
    browser.tap("button", "Verify");
    desk.until_board("turn-1-1:merged turn-1-2:merged until-2:merged");
    assert_eq!(desk.read("speed").unwrap(), "84\n");
}
