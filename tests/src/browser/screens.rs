//! Every screen at a phone's size and a window's, and what lies around the screens.

use serde_json::json;

use super::{Browser, invitation};
use crate::harness::{Desk, eventually, feature};

impl Browser {
    /// Waits for the screen to say this, and holds it to axe.
    #[track_caller]
    pub(super) fn inspect(&mut self, role: &str, text: &str) {
        self.see(role, text);
        self.step(json!(["inspect"]));
    }

    #[track_caller]
    fn back_closes(&mut self, role: &str) {
        self.step(json!(["goBack"]));
        self.step(json!(["isGone", role]));
    }
}

/// A planner whose first plan is refused, and a feature in each state. `pictured` has a screenshot.
fn busy_desk() -> Desk {
    let desk = Desk::with_config("[limits]\nattempts = 1\n");
    let pictures = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/public");
    std::fs::copy(format!("{pictures}/icon-192.png"), desk.scripts().join("shot.png")).unwrap();
    let run = format!("test -s pictured.txt && cp {}/shot.png \"$CROSSING_SHOTS\"", desk.scripts().display());
    let scenario = json!({ "given": "a list", "when": "I look", "then": "it shows", "run": run });
    let plan = desk.plan_file(&[
        feature("pictured", json!({ "test_scenarios": [scenario] })),
        feature("plain", json!({})),
        feature("asks", json!({})),
        feature("fails", json!({})),
        feature("works", json!({ "title": "長".repeat(100) + &"W".repeat(200) })),
        feature("later", json!({ "dependencies": ["works"] })),
    ]);
    desk.script("planner.1", "echo Guessing; report '{\"features\": []}'");
    desk.script("planner", &format!("gate plan; cp {plan} \"$CROSSING_REPORT\""));
    desk.script("asks", r#"report '{"status": "blocked", "summary": "Who **wins**?"}'"#);
    desk.script("fails", "echo Writing nothing; : >fails.txt");
    desk.script("works", "gate work; make_file");
    desk
}

#[test]
fn every_screen_is_accessible_and_fits_a_phone_and_a_window() {
    let mut desk = busy_desk();
    let mut browser = Browser::paired(&desk);
    browser.inspect("heading", "Nothing needs you");
    browser.tap("link", "New spec");
    browser.inspect("heading", "New spec");
    browser.step(json!(["tapText", "Options"]));
    browser.tap("switch", "All reviews");
    browser.inspect("group", "OptionsAll reviews");
    browser.tap("button", "Close");

    browser.step(json!(["writeSpec", "# Shared lists\n\n和家人分享清單。"]));
    browser.inspect("region", "at the gate plan");
    desk.open_gate("plan");
    browser.inspect("listitem", "Depends on #5");
    browser.tap("link", "Planner’s trace");
    browser.see("dialog", "Ended: the plan is valid");
    browser.step(json!(["tapText", "Plan 1"]));
    browser.inspect("region", "GuessingEnded: the plan was refused");
    browser.back_closes("dialog");

    browser.tap("button", "Go");
    desk.until_board(
        "pictured:implemented plain:implemented asks:blocked fails:blocked works:in-progress later:pending",
    );
    browser.see("meter", "No progress");
    browser.inspect("link", "at the gate work");
    browser.step(json!(["fitsWithLargeText"]));
    browser.tap("button", "Discard");
    browser.inspect("alertdialog", "Discard “Shared lists”?");
    browser.back_closes("alertdialog");
    browser.tap("link", "Answer");
    browser.inspect("dialog", "Who wins?");
    browser.back_closes("dialog");
    browser.tap("link", "Feature fails");
    browser.inspect("heading", "Feature fails");
    browser.tap("link", "Trace");
    browser.see("listitem", "test -s fails.txtexit 1");
    browser.inspect("listitem", "Ended: it failed");
    browser.back_closes("dialog");
    browser.step(json!(["goBack"]));

    browser.tap("link", "Goals");
    browser.inspect("link", "2 to verify");
    browser.tap("link", "History");
    browser.step(json!(["search", "nothing/#?%", "Nothing matches"]));
    browser.step(json!(["search", "家人 PICTURED", "1 goal shown"]));
    browser.see("link", "和家人分享清單");
    browser.inspect("link", "Feature pictured pictured");

    browser.tap("link", "Inbox");
    browser.inspect("region", "Who wins?");
    browser.step(json!(["fitsWithLargeText"]));
    browser.open_card(&desk, "pictured");
    browser.inspect("listitem", "Failed before, passes now");
    browser.step(json!(["fitsWithLargeText"]));
    browser.tap("link", "Open shot at full size");
    browser.inspect("dialog", "shot");
    browser.back_closes("dialog");
    browser.tap("button", "Send back");
    browser.inspect("dialog", "Send back");
    browser.back_closes("dialog");
    browser.step(json!(["goBack"]));
    browser.open_card(&desk, "plain");
    browser.inspect("listitem", "Failed before, passes now");
    browser.tap("link", "Trace");
    browser.see("listitem", "Proving a scenariotest -s plain.txtexit 0");
    browser.see("listitem", "Without the featuretest -s plain.txtexit 1");
    browser.back_closes("dialog");
    browser.step(json!(["goBack"]));

    browser.step(json!(["useKeys", "my project", "Feature pictured", "Feature plain"]));
    browser.inspect("dialog", "Next in the list");
    browser.back_closes("dialog");
    browser.step(json!(["goBack"]));

    browser.step(json!(["pretendToBeTheWindow"]));
    browser.tap("link", "Settings");
    browser.tap("switch", "May verify");
    eventually("the command line to lose its right", || {
        desk.json(&["devices"]).to_string().contains(r#""may_verify":false"#).then_some(())
    });
    browser.inspect("region", "Start at login");
    browser.step(json!(["fitsWithLargeText"]));
    browser.tap("button", "Add a project");
    browser.inspect("dialog", "It has no commit.Make one.");
    browser.step(json!(["openLogin", "Claude Code"]));
    browser.inspect("dialog", "Log in with a browser");
    browser.step(json!(["goBack"]));
    browser.see("dialog", "It has no commit.");
    browser.back_closes("dialog");
    browser.tap("button", "Pair a device");
    browser.inspect("dialog", "crossing://pair?");
    browser.back_closes("dialog");

    desk.kill_daemon();
    browser.tap("link", "Goals");
    browser.tap("link", "History");
    browser.inspect("status", "Not on this device");
    browser.tap("link", "Settings");
    browser.tap("button", "Forget");
    browser.step(json!(["confirm", "Forget"]));
    browser.inspect("heading", "Pair with your desktop");
}

#[test]
fn a_long_project_name_long_titles_and_200_features_fit() {
    let mut desk = Desk::new();
    let folder = desk.repo.with_file_name("W".repeat(60));
    desk.git(&["clone", "-q", ".", folder.to_str().unwrap()]);
    desk.repo = folder;
    let long = |n: usize| json!({ "title": format!("{n}{}", ["長", "W"][n % 2].repeat(290)) });
    let features: Vec<_> = (0..200).map(|n| feature(&format!("f{n}"), long(n))).collect();
    desk.script("planner", &format!("cp {} \"$CROSSING_REPORT\"", desk.plan_file(&features)));
    desk.write("spec.md", &format!("# Shared{}", "長".repeat(100)));
    desk.ok(&["start", "spec.md"]);

    let mut browser = Browser::paired(&desk);
    browser.inspect("link", "200 features");
    browser.tap("link", "Goals");
    browser.inspect("link", "Plan ready200 features");
    browser.tap("link", "Plan ready");
    browser.inspect("button", "Show 100 more of 180");
    browser.tap("button", "Edit 1W");
    browser.inspect("dialog", "Show 100 more of");
    browser.back_closes("dialog");
    browser.tap("button", "Show 100 more");
    browser.tap("button", "Show all 200");
    browser.see("listitem", "199W");
}

#[test]
fn a_tripped_brake_says_which_and_one_tap_raises_it() {
    let desk = Desk::with_config("[limits]\ngoal_seconds = 1\n");
    desk.script("a", "gate work; make_file");
    let mut browser = Browser::paired(&desk);
    desk.start(&[feature("a", json!({}))]);
    desk.wait();
    browser.tap("link", "Goals");
    browser.tap("link", "Feature a");
    browser.inspect("status", "It has used its time.");

    desk.configure("");
    desk.open_gate("work");
    browser.tap("button", "Raise the limit and go on");
    browser.see("link", "To verify");
}

#[test]
fn the_web_shell_follows_the_daemon_to_a_new_version_and_opens_without_it() {
    let desk = Desk::new();
    Browser::paired(&desk).step(json!(["followUpdates", invitation(&desk)]));
}
