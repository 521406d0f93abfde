//! Cards and traces that are far larger than a screen. The owner's steps are in `tests/browser/large.js`.

use image::{Rgb, RgbImage};
use serde_json::json;

use crate::harness::{Browser, Desk, feature};

#[test]
fn a_card_of_many_screens_and_files_draws_and_fetches_what_is_near_and_leads_to_the_rest() {
    let desk = Desk::new();
    let folder = desk.scripts().join("screens");
    std::fs::create_dir(&folder).unwrap();
    for number in 0..120 {
        let screen = RgbImage::from_pixel(12, 26, Rgb([2 * number, 160, 255 - 2 * number]));
        screen.save(folder.join(format!("screen-{number:03}.png"))).unwrap();
    }
    desk.script("a", "make_file; for n in $(seq 100 159); do echo same >a.$n; done");
    let run = format!("test -s a.txt && cp {}/* $CROSSING_SHOTS", folder.display());
    let scenario = json!({ "given": "the app", "when": "I look", "then": "it shows", "run": run });
    desk.start(&[feature("a", json!({ "files_owned": ["a.*"], "test_scenarios": [scenario] }))]);
    desk.wait();
    let shots = desk.card("a")["evidence"]["screenshots"].take();
    let mut browser = Browser::paired(&desk);
    browser.open_card(&desk, "a");

    let fetched = browser.step(json!(["fetchedBlobs", [shots[0]["sha256"], shots[23]["small"]]]));
    let is_fetched = |digest| fetched.as_array().unwrap().contains(digest);
    assert!(!is_fetched(&shots[7]["sha256"]) && !is_fetched(&shots[119]["small"]), "{fetched}");
    let elements = browser.step(json!(["countElements"])).as_u64().unwrap();
    assert!(elements < 800, "{elements} elements");
    browser.tap("button", "Show all 61");
    browser.see("group", "a.159");

    browser.step(json!(["tapText", "112 more screens changed"]));
    browser.inspect("button", "Show all 112");
    browser.tap("button", "Show all 112");
    browser.tap("link", "screen-118");
    browser.tap("button", "Next screen");
    browser.step(json!(["seePicture", "screen-119, after"]));
    browser.inspect("dialog", "120 of 120");
}

#[test]
fn a_flood_keeps_its_start_and_its_end_and_says_what_is_left_out() {
    let desk = Desk::with_caps("[limits]\nattempts = 1\n");
    desk.commit(
        &[("check.sh", "test ! -e b.txt || { seq 300000; echo The check is red; exit 1; }\n")],
        "Check",
    );
    // Over 8 MiB, in too few lines to be thinned before they reach the trace.
    desk.script(
        "a",
        "echo First; yes $(printf %04000d 0) | head -n 2200; seq -f 'Line %g' 300; echo Out of luck; exit 1",
    );
    desk.start(&[feature("a", json!({})), feature("b", json!({}))]);
    desk.wait();

    let trace = desk.json(&["log", "a"]);
    let lines = trace["attempts"][0]["lines"].as_array().unwrap();
    let told = |kind| {
        let activity = lines.iter().map(|line| &line["activity"]);
        activity.filter(|it| it["kind"] == kind).map(|it| it["text"].as_str().unwrap()).collect::<Vec<_>>()
    };
    let said = told("said");
    assert_eq!((said[0], said[said.len() - 1]), ("First", "Out of luck"));
    let gap = format!("[{} lines left out: a trace keeps its first and last 2 MiB]", 2502 - said.len());
    assert_eq!(told("notice"), [gap]);

    let mut browser = Browser::paired(&desk);
    browser.tap("link", "Out of luck");
    browser.inspect("main", "status 1. …\nLine 290\n");
    browser.tap("link", "Trace");
    browser.step(json!(["seeInSight", "Ended: it failed"]));
    browser.inspect("button", &format!("Show earlier lines ({})", lines.len() - 103));
    browser.tap("button", "Show earlier lines");
    browser.see("listitem", "Line 17");
    browser.step(json!(["goTo", "#/"]));
    browser.tap("link", "A check failed");
    browser.step(json!(["tapText", "exit 1"]));
    browser.step(json!(["seeEndOfOutput", "The check is red"]));
    browser.step(json!(["tapText", "More of the output"]));
    browser.inspect("group", "bytes left out]");
}
