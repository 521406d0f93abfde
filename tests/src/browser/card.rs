//! The inbox's batches and the card. The owner's steps are in `tests/browser/card.js`.

use serde_json::json;

use super::{Browser, implemented, invitation, until_new_commit};
use crate::evidence::{BLANK, MARKED};
use crate::harness::{Desk, feature};

#[test]
fn a_batch_turns_by_swipe_key_and_button_and_an_undone_verdict_never_arrives() {
    let desk = implemented(&["a", "b", "c"]);
    let mut browser = Browser::paired(&desk);
    browser.tap("link", "Review 3 features");
    browser.step(json!(["turnCards", "Feature a", "Feature b", "Feature c"]));

    let told = browser.step(json!(["sendBackByKeyAndUndo", "Not yet"]));
    assert_eq!(told, "Took back your verdict on “Feature a”");
    browser.see("heading", "Feature a");
    browser.step(json!(["noteIsInDraft", "Not yet"]));
    browser.tap("button", "Close");

    // Verdicts leave in order, so one that was not undone would have arrived before this one.
    browser.tap("button", "Next card");
    browser.see("heading", "Feature b");
    browser.step(json!(["verifyByKey"]));
    browser.see("heading", "Feature c");
    desk.until_board("a:implemented b:merged c:implemented");
    assert_eq!(desk.card("a")["verdicts"], json!([]));
}

#[test]
fn a_card_points_at_what_deserves_a_look_and_comes_back_with_what_changed_since() {
    let more = "[[check]]\nname = \"device\"\nrun = \"true\"\nconfined = false\n[workspace]\nshared = [\"deps.lock\"]\n";
    let desk = Desk::with_config(more);
    desk.write(
        "crossing.toml",
        &desk.read("crossing.toml").unwrap().replace("review = []", "review = [\"peer\"]"),
    );
    desk.commit(&[("a.test.js", "test('adds', () => {});\n"), ("deps.lock", "1\n")], "Test");
    let guide = "https://example.invalid/guide";
    let summary =
        format!("- **Done**, see [the guide]({guide}), [this](javascript:void(0)) ![a picture](/mark.svg)");
    desk.script("a.1", "make_file; echo >>README.md");
    desk.script(
        "a.2",
        &format!(
            "make_file; echo 2 >deps.lock; echo \"test.skip('adds', () => {{}});\" >a.test.js
            seq 20000 | sed 's/.*/const n& = &;/' >a.js; report '{}'",
            json!({ "status": "implemented", "summary": summary })
        ),
    );
    let finding = json!({ "serious": false, "file": "a.js", "line": 15000, "text": "Never read." });
    desk.script("peer", &format!("report '{}'", json!({ "summary": "I looked.", "findings": [finding] })));
    let by_hand = json!({ "given": "a list", "when": "I scroll", "then": "it is smooth" });
    desk.start(&[feature("a", json!({ "files_owned": ["a.*"], "test_scenarios": [by_hand] }))]);
    desk.wait();
    let mut browser = Browser::paired(&desk);
    let first = browser.open_card(&desk, "a");

    browser.inspect("region", "ran outside the sandbox, with your rights: true");
    browser.see("button", "Changes what all features share: deps.lock");
    browser.see("region", "ClaimedChanged only its own filesObservedChanged README.md");
    browser.step(json!(["seeSafeMarkdown", guide]));
    browser.tap("button", "Test skipped: adds");
    browser.step(json!(["seeDiffLine", "a.test.js", "test.skip(", "Test skipped"]));

    browser.see("region", "CleanupNot run · turned off");
    browser.step(json!(["tapText", "1 note"]));
    browser.tap("button", "a.js:15000");
    let drawn = browser.step(json!(["seeDiffLine", "a.js", "const n15000 =", "Never read."]));
    assert!(drawn.as_u64().unwrap() < 1000, "{drawn} lines are drawn");
    browser.step(json!(["reload"]));
    browser.step(json!(["seeSideBySide", "a.test.js", "test('adds'", "test.skip("]));

    let ticked = json!(["isTicked", "it is smooth"]);
    browser.tap("checkbox", "it is smooth");
    browser.step(json!(["reload"]));
    assert_eq!(browser.step(ticked.clone()), true);

    browser.step(json!(["sendBack", "Say it again"]));
    until_new_commit(&desk, "a", &first);
    browser.open_card(&desk, "a");
    browser.see("region", "Say it again");
    browser.inspect("button", &format!("Since {}", &first[..7]));
    assert_eq!(browser.step(json!(["listedFiles"])), json!(["a.txt"]));
    browser.tap("button", "Whole feature");
    assert_eq!(browser.step(json!(["listedFiles"])), json!(["a.js", "a.test.js", "a.txt", "deps.lock"]));
    assert_eq!(browser.step(ticked), false);
}

#[test]
fn a_card_that_is_not_on_the_device_asks_for_its_small_pictures_next_and_they_zoom_and_slide() {
    let desk = Desk::with_config("[[screenshot]]\nname = \"app\"\nrun = \"sh draw.sh\"\nconfined = false\n");
    let draw = format!(
        "if [ -e a.txt ]; then echo {MARKED}; else echo {BLANK}; fi | base64 -d >\"$CROSSING_SHOTS/list.png\""
    );
    desk.commit(&[("draw.sh", &draw)], "Draw");
    desk.run_one();
    desk.then_wait(&["verify", "a"]);
    // A replica holds only the open goals and the latest.
    desk.script("b", r#"report '{"status": "blocked", "summary": "Which?"}'"#);
    desk.start(&[feature("b", json!({}))]);
    desk.wait();
    let shot = desk.card("a")["evidence"]["screenshots"][0].take();
    let (name, blob) =
        (&shot["name"], |digest: &serde_json::Value| format!("blobs/{}", digest.as_str().unwrap()));
    let mut browser = Browser::paired(&desk);
    browser.tap("link", "Goals");

    let asked = browser.step(json!(["requestsForCard", "a", shot["sha256"]]));
    let mut asked: Vec<String> = serde_json::from_value(asked).unwrap();
    assert!(asked[0].contains("card/") && asked.len() == 4, "{asked:?}");
    let mut small = [blob(&shot["small"]), blob(&shot["before"]["small"])];
    small.sort();
    asked[1..3].sort();
    assert_eq!(asked[1..3], small);
    browser.see("region", "outside the sandbox, with your rights: sh draw.sh");
    browser.step(json!(["zoomAndSlide", name]));
}

#[test]
fn a_held_merge_is_tried_again_from_the_inbox_and_a_void_verdict_is_explained() {
    let desk = implemented(&["a", "b"]);
    let mended = desk.scripts().join("mended");
    let check = format!("test -e {} || {{ echo Red; exit 1; }}\n", mended.display());
    desk.commit(&[("check.sh", &check)], "Break");
    let mut browser = Browser::paired(&desk);
    browser.open_card(&desk, "a");
    browser.step(json!(["verify"]));
    desk.until_board("a:verified b:implemented");
    desk.then_wait(&["verify", "b"]);

    let device = desk.json(&["devices"])["devices"][1]["id"].take();
    desk.then_wait(&["devices", "revoke", device.as_str().unwrap()]);
    browser.see("heading", "This device was revoked");
    browser.step(json!(["pair", invitation(&desk)]));
    browser.see("link", "verdict void");
    browser.open_card(&desk, "a");
    browser.inspect("main", "This needs a verdict again.");
    browser.step(json!(["goBack"]));
    browser.inspect("region", "Your verdicts are kept");

    // No commit tells the daemon of this, so only a retry can find it.
    std::fs::write(mended, "").unwrap();
    browser.tap("button", "Try again");
    desk.until_board("a:implemented b:merged");
}
