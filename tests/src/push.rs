//! What is pushed, and when. How each service is treated is in `push/channels.rs`.

mod channels;
mod ledger;
mod openclaw;
pub mod rig;

use std::time::{SystemTime, UNIX_EPOCH};

use crossing_client::{Desktops, Enrolment};
use crossing_model::{DeviceKind, NoticeLanguage, PushService, Timestamp};
use rig::{Rig, SERVICES, apns_token};
use serde_json::{Value, json};

use crate::harness::{Desk, eventually, feature, plans};
use crate::link::{block_on, code};

const ASKS: &str = r#"report '{"status": "blocked", "summary": "Which colour?"}'"#;

fn implement(desk: &Desk, ids: &[&str]) {
    desk.start(&ids.iter().map(|id| feature(id, json!({}))).collect::<Vec<_>>());
    desk.wait();
}

/// What the notices that stand say, and where they lead within their project.
#[track_caller]
fn until_told(desk: &Desk, wanted: &[(&str, &str)]) {
    let told = |notice: &Value| {
        let mut address: Vec<String> = serde_json::from_value(notice["address"].clone()).unwrap();
        address.drain(1..address.len().min(2));
        (notice["body"]["english"].as_str().unwrap().to_owned(), address.join("/"))
    };
    eventually(&format!("{wanted:?}"), || {
        let told: Vec<_> = desk.json(&["notify"])["notices"].as_array().unwrap().iter().map(told).collect();
        told.iter().map(|(body, address)| (&**body, &**address)).eq(wanted.iter().copied()).then_some(())
    });
}

#[test]
fn a_finished_goal_is_one_push_on_each_channel_and_is_cleared_once_it_is_handled() {
    let mut rig = Rig::with_every_channel("");
    implement(&rig.desk, &["secret-a", "secret-b", "secret-c"]);
    let [apns, fcm, web, ntfy] = SERVICES.map(|service| rig.until_pushes(service, 1).remove(0));
    assert_eq!(rig.counts(), [1; 4]);
    rig.desk.kill_daemon();
    rig.desk.serve();
    let notice = rig.view().notices.remove(0);
    until_told(&rig.desk, &[("Finished. 3 features to verify.", "goal/1")]);

    let said = |push: &Value| json!([push["title"], push["body"], push["badge"]]);
    assert_eq!(said(&apns), json!(["Crossing", "Something needs you.", 3]));
    assert_eq!(said(&fcm), json!(["Crossing", "有事等你處理。", 3]));
    assert_eq!(said(&web), json!([notice.title, "Finished. 3 features to verify.", 3]));
    assert_eq!(said(&ntfy), json!(["Crossing", "Something needs you.", null]));
    for push in [&apns, &fcm, &web, &ntfy] {
        assert_eq!([&push["topic"], &push["notice"]], [&notice.topic.to_string(), &notice.at.to_string()]);
    }
    assert_eq!(rig.counts(), [1; 4]);

    rig.desk.then_wait(&["verify", "secret-a"]);
    assert_eq!(said(&rig.until_pushes("apns", 2)[1]), json!([null, null, 2]));
    rig.desk.then_wait(&["verify", "secret-b", "secret-c"]);
    assert_eq!(rig.counts(), [3, 2, 1, 2]);
    let cleared = ["apns", "fcm", "ntfy"].map(|service| rig.pushes(service).pop().unwrap());
    assert!(
        cleared.iter().all(|push| push["topic"] == apns["topic"] && push["title"].is_null()),
        "{cleared:?}"
    );
    assert_eq!([&cleared[0]["badge"], &cleared[2]["event"]], [&json!(0), &json!("message_clear")]);
}

#[test]
fn a_plan_a_question_a_stuck_merge_and_a_brake_are_each_told_until_they_are_handled() {
    let desk = Desk::new();
    desk.script("planner", &plans(&[feature("a", json!({}))]));
    desk.script("a.1", ASKS);
    desk.write("spec.md", "Add the letter.\n");
    desk.ok(&["start", "spec.md"]);
    until_told(&desk, &[("The plan waits for Go.", "goal/1")]);
    desk.ok(&["go"]);
    until_told(&desk, &[("Finished. 1 question for you.", "feature/a")]);
    desk.ok(&["answer", "a", "Blue"]);
    until_told(&desk, &[("Finished. 1 feature to verify.", "feature/a")]);
    desk.write("a.txt", "the owner's own");
    desk.ok(&["verify", "a"]);
    until_told(&desk, &[("A merge waits for you.", "feature/a")]);
    std::fs::remove_file(desk.repo.join("a.txt")).unwrap();
    desk.wait();
    until_told(&desk, &[]);

    desk.configure("[limits]\ngoal_seconds = 1\n");
    desk.script("b", "gate never");
    desk.start(&[feature("b", json!({}))]);
    until_told(&desk, &[("It has reached its limit.", "goal/2")]);
}

#[test]
fn a_quick_build_is_told_with_its_batch_and_a_later_one_takes_that_ones_place() {
    let build = "[[build]]\nname = 'web'\nkind = 'web'\nrun = 'mkdir dist; echo hi >dist/index.html'\noutput = 'dist'\n";
    let mut rig = Rig::with_every_channel(build);
    implement(&rig.desk, &["a", "b"]);
    let first = rig.until_pushes("web", 1).remove(0);
    assert_eq!(first["body"], "Finished. 2 features to verify. A build is ready.");
    assert_eq!(rig.counts(), [1; 4]);

    rig.desk.configure(&build.replace("name = 'web'", "name = 'later'"));
    rig.desk.then_wait(&["builds", "start"]);
    let second = rig.until_pushes("web", 2).remove(1);
    assert!(second["topic"] == first["topic"] && second["notice"] != first["notice"], "{first} {second}");
    assert_eq!(rig.counts(), [2; 4]);

    // The earlier builds still hold `b` as it is, and must not pass for those of the new batch.
    rig.desk.then_wait(&["reject", "a", "--why", "Again"]);
    assert_eq!(rig.until_pushes("web", 3)[2]["body"], first["body"]);
    assert_eq!(rig.counts()[2], 3);
}

#[test]
fn quiet_hours_hold_back_what_waits_and_forget_what_was_handled_meanwhile() {
    let mut rig = Rig::with_every_channel("");
    let in_taipei = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() / 3600 + 8;
    let hours = format!("{}:00-{}:30", (in_taipei - 1) % 24, (in_taipei + 2) % 24);
    assert!(rig.desk.refused(&["notify", "quiet", &hours, "--zone", "Taipei"]).contains("Asia/Taipei"));
    assert!(
        rig.desk.ok(&["notify", "quiet", &hours, "--zone", "Asia/Taipei"]).contains(":30 in Asia/Taipei")
    );
    implement(&rig.desk, &["a"]);
    implement(&rig.desk, &["b"]);
    rig.desk.then_wait(&["verify", "a"]);
    assert_eq!(rig.counts(), [0; 4]);
    assert_eq!(rig.view().notices, []);

    rig.desk.ok(&["notify", "quiet", "off"]);
    assert_eq!(rig.counts(), [1; 4]);
    until_told(&rig.desk, &[("Finished. 1 feature to verify.", "feature/b")]);
}

#[test]
fn a_phone_gives_its_token_and_then_shows_only_what_no_push_has_shown() {
    let mut rig = Rig::new("");
    rig.add_apns_key("KEY4567890");
    let folder = rig.desk.home.with_file_name("phone");
    let desktops = block_on(async { Desktops::open(&folder) }).unwrap();
    block_on(desktops.pair(&code(&rig.cli()), "Phone", DeviceKind::Phone)).unwrap();
    let (mut enrolment, token) = (Enrolment::default(), serde_json::from_value(apns_token()).unwrap());
    let mut enrol = |rig: &Rig, token, channels: usize| {
        eventually("the token", || {
            enrolment.keep(&desktops, token, NoticeLanguage::Chinese).unwrap();
            (rig.view().channels.len() == channels).then_some(())
        });
    };
    let shown = |rig: &Rig, id, in_front_since| {
        let before = desktops.notices().len();
        implement(&rig.desk, &[id]);
        eventually("the notice", || (desktops.notices().len() > before).then_some(()));
        desktops.take_notices(in_front_since).unwrap().len()
    };
    enrol(&rig, Some(&token), 1);
    assert_eq!(rig.channel(PushService::Apns).language, NoticeLanguage::Chinese);
    assert_eq!(shown(&rig, "while-away", None), 0);
    assert_eq!(shown(&rig, "before-it-opened", Some(Timestamp(u64::MAX))), 0);
    assert_eq!(shown(&rig, "while-in-front", Some(Timestamp(0))), 1);
    assert_eq!(rig.until_pushes("apns", 3)[2]["badge"], desktops.inbox_count());

    enrol(&rig, None, 0);
    assert_eq!(shown(&rig, "with-no-push", None), 1);
    rig.desk.ok(&["notify", "add", "ntfy"]);
    assert_eq!(shown(&rig, "through-ntfy", Some(Timestamp(0))), 0);
}
