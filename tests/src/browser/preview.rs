//! Trying a build from its card.

use serde_json::json;

use super::Browser;
use crate::previews::{APK, SERVED, STATIC, built};

#[test]
fn a_preview_opens_from_a_card_works_and_reaches_neither_the_app_nor_another_build() {
    let desk = built(&format!("{SERVED}{STATIC}{APK}"));
    let mut browser = Browser::paired(&desk);
    browser.open_card(&desk, "a");
    let sha256 = browser.step(json!(["downloadApk"]));
    browser.see("group", sha256.as_str().unwrap());

    browser.step(json!(["openPreview", "site"]));
    browser.step(json!(["reachesNothingOfTheApp"]));
    browser.step(json!(["installWorker"]));
    browser.step(json!(["closeTab"]));
    browser.step(json!(["openPreview", "site"]));
    assert_eq!(browser.step(json!(["workersAndPages"])), json!([1, ["/"]]), "the worker never sees a link");
    browser.step(json!(["closeTab"]));

    browser.step(json!(["openPreview", "app"]));
    assert_eq!(browser.step(json!(["workersAndPages"])), json!([0, []]));
    browser.tap("button", "Add");
    browser.see("status", "Milk");
    let devices = desk.json(&["devices"]);
    let own = devices["devices"].as_array().unwrap().iter().find(|device| device["kind"] != "cli").unwrap();
    desk.ok(&["devices", "revoke", own["id"].as_str().unwrap()]);
    browser.step(json!(["reloadOnceSocketCloses"]));
    browser.see("heading", "This link has expired");
}

#[test]
fn a_build_that_cannot_be_opened_says_why_and_leaves_no_tab() {
    let mut desk = built(&format!("{STATIC}{APK}"));
    let mut browser = Browser::paired(&desk);
    browser.open_card(&desk, "a");
    desk.kill_daemon();
    browser.step(json!(["openInVain", "site"]));
    browser.see("alert", "needs the desktop");
    browser.step(json!(["inspect"]));
}
