//! Notifications in the web shell. Its own steps are in `tests/browser/push.js`.

use crossing_model::{NoticeLanguage, PushService};
use serde_json::json;

use super::Browser;
use crate::harness::eventually;
use crate::push::rig::Rig;

#[test]
fn a_browser_subscribes_from_a_tap_shows_a_push_opens_its_card_and_clears_it() {
    let mut rig = Rig::new("");
    let mut browser = Browser::paired(&rig.desk);
    browser.step(json!(["pretendToBeAndroid", rig.subscription(&format!("{}/web/", rig.fact("origin")))]));
    browser.step(json!(["reloadPastTheWorker"]));
    browser.see("region", "Hear when a goal finishes");
    browser.step(json!(["inspect"]));
    browser.tap("button", "Use the ntfy app");
    browser.see("link", "Open in ntfy");
    browser.tap("button", "Done");
    browser.tap("link", "Settings");
    browser.step(json!(["flip", "Notify this browser"]));
    browser.see("group", "Web Push");

    rig.desk.run_one();
    let shown = browser.step(json!(["deliverPush", rig.until_pushes("web", 1)[0]["plain"]]));
    assert_eq!(shown, json!(["Finished. 1 feature to verify."]));
    browser.step(json!(["tapNotification"]));
    browser.see("button", "Verify");
    rig.desk.then_wait(&["verify", "a"]);
    eventually("it to go", || (browser.step(json!(["notifications"])) == json!([])).then_some(()));

    browser.step(json!(["goBack"]));
    browser.step(json!(["flip", "Quiet hours"]));
    eventually("quiet hours", || rig.view().quiet);
    browser.step(json!(["setTime", "Until", "06:30"]));
    eventually("the new time", || {
        rig.view().quiet.filter(|it| (it.from, it.until) == (22 * 60, 6 * 60 + 30))
    });
    browser.step(json!(["inspect"]));
    rig.answer("web", json!({ "status": 403 }));
    rig.desk.run(&["notify", "test"]);
    browser.tap("link", "Inbox");
    browser.see("region", "Web Push answered 403.");
    browser.step(json!(["inspect"]));
    browser.tap("button", "Test");
    eventually("the test", || rig.channel(PushService::WebPush).problem.is_none().then_some(()));

    browser.tap("link", "Settings");
    browser.step(json!(["flip", "Notify this browser"]));
    eventually("the channel to go", || (rig.view().channels.len() == 1).then_some(()));
    browser.step(json!(["pretendToBeSafariInATab"]));
    browser.see("main", "Add to Home Screen");
    browser.tap("radio", "繁體中文");
    eventually("the language", || {
        (rig.channel(PushService::Ntfy).language == NoticeLanguage::Chinese).then_some(())
    });
}
