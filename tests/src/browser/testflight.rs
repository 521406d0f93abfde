//! TestFlight in the app: Apple's question, a held build, the way into TestFlight, and testers' feedback.

use serde_json::json;

use super::{Browser, until_new_commit};
use crate::harness::{eventually, feature};
use crate::testflight::apple::{APP, Build, Group, OWNER};
use crate::testflight::{COMMAND, ios_project};

#[test]
fn the_owner_answers_apple_and_turns_feedback_into_a_send_back_and_a_spec_with_one_tap_each() {
    let (desk, apple) = ios_project(COMMAND);
    apple.world().builds.push(Build { version: "1.3".into(), number: "41".into(), ..Build::default() });
    desk.set_up(&apple, &["--tester", OWNER]).ok();
    apple.world().groups.push(Group::new("Everyone", true, &["tester@example.invalid"]));
    desk.start(&[feature("a", json!({"title": "Dark mode"}))]);
    let mut browser = Browser::paired(&desk);

    browser.inspect("region", "Unverified work would reach other testers");
    let tries = || apple.count("GET /v1/betaGroups");
    let before = tries();
    browser.tap("button", "Try again");
    eventually("another try", || (tries() > before).then_some(()));
    // A try that has seen the group would hold the build again after the group has gone.
    desk.wait();
    apple.world().groups.pop();
    desk.ok(&["testflight", "status"]);
    browser.inspect("region", "Does Notes use encryption that is not exempt?");
    browser.tap("button", "No, or only exempt");
    browser.see("link", "Open in TestFlight");
    let first = browser.open_card(&desk, "a");
    browser.inspect("link", "Open in TestFlight");
    let link = browser.step(json!(["addressOf", "Open in TestFlight"]));
    assert_eq!(link, format!("itms-beta://beta.itunes.apple.com/v1/app/{APP}"));
    browser.step(json!(["goBack"]));

    let markup = "<img src=x onerror=alert(1)> The title is cut off. 標題被切掉了。";
    apple.world().send_screenshot("42", markup, "shot.png");
    apple.world().send_screenshot("41", "Add a search field.", "shot.png");
    apple.world().send_crash(
        "42",
        "Exception Type: EXC_BREAKPOINT (SIGTRAP)\n\nThread 0 Crashed:\n0 Notes Store.save()",
    );
    browser.tap("link", "Builds");
    browser.see("region", "not tied to a commit");
    browser.tap("button", "Check for feedback");
    browser.inspect("article", "expires in 89 days");
    browser.tap("link", "Inbox");
    browser.see("region", "Crash log");
    browser.step(json!(["seeAsText", markup]));
    browser.inspect("region", "EXC_BREAKPOINT");
    browser.step(json!(["tapIn", markup, "The tester’s screenshot 1"]));
    browser.step(json!(["seePicture", "The tester’s screenshot 1"]));
    browser.inspect("dialog", "Build 42");
    browser.tap("button", "Close");

    browser.step(json!(["tapIn", markup, "Send back “Dark mode”"]));
    until_new_commit(&desk, "a", &first);
    let verdict = &desk.card("a")["verdicts"][0];
    assert!(verdict["note"].as_str().unwrap().contains(markup));
    assert_eq!(verdict["pictures"][0]["name"], "the tester's screenshot 1");

    browser.step(json!(["tapIn", "Add a search field.", "Make it a new spec"]));
    browser.see("heading", "Fix what a tester found in build 41");
    assert_eq!(crate::evidence::column(&desk.testflight_inbox().into(), "id"), json!(["feedback-2"]));
}
