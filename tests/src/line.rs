//! The chat on LINE, against a stand-in. The way from a voice message to a merge is in `browser/line.rs`.

mod delivery;
pub mod phone;
mod setup;
mod stand_in;

use crossing_client::Connection;
use crossing_protocol::TakePart;
use serde_json::{Value, json};

use self::phone::{Phone, text};
use crate::harness::{Desk, eventually, feature};
use crate::link::{block_on, desktop};
use crate::pictures::photo;
use crate::replanning::{plan, writes};
use crate::speech::{clip, use_endpoint};
use crate::triggers::webhooks::Hook;

/// A plan of the one feature `a`.
pub fn small_plan(more: Value) -> Value {
    json!({ "title": "Letters", "features": [feature("a", more)] })
}

#[test]
fn several_messages_become_one_spec_in_the_chosen_project_and_go_is_for_the_plan_that_was_shown() {
    let mut desk = Desk::new();
    desk.script("planner.1", &writes(&plan(), &["Like these", "and wider"]));
    desk.script("planner.2", &writes(&small_plan(json!({})), &["Delete them"]));
    desk.script("planner.3", &writes(&small_plan(json!({ "title": "Only a" })), &["Name it better"]));
    desk.script("a", "gate work; make_file");
    let first = desk.repo.clone();
    desk.git(&["clone", "-q", ".", "../購物清單"]);
    desk.repo = first.with_file_name("購物清單");
    desk.ok(&["init"]);
    let phone = Phone::bound(desk, &[]);

    // A set of pictures, whose second comes first, and words that overtake both.
    let [mut two, mut one] =
        [(20, 10), (30, 10)].map(|(width, height)| phone.media("image", &photo(width, height)));
    one["message"]["imageSet"] = json!({ "id": "set", "index": 1, "total": 2 });
    two["message"]["imageSet"] = json!({ "id": "set", "index": 2, "total": 2 });
    phone.deliver(&[text("Like these"), two, one]);
    phone.next().has(&["“Like these”", "2 pictures"]);
    phone.send(phone.media("image", b"no picture")).has(&["not a PNG", "“Like these”"]);
    let offer = phone.say("and wider").has(&["“Like these”\n“and wider”"]);
    assert_eq!(offer.labels(), ["Plan it", "Cancel"]);
    let projects = phone.tap(&offer, "Plan it").has(&["In which project?", "my project"]);
    let chosen = *projects.labels().iter().find(|it| it.ends_with("購物清單")).unwrap();

    let shown = phone.tap(&projects, chosen).has(&[
        "Letters (購物清單)",
        "1a. Keep them (assumed)",
        "it looks friendly",
    ]);
    assert_eq!(shown.labels(), ["Go", "1b. Delete them", "Discard"]);
    phone.tap(&projects, chosen).has(&["Say or write it first."]);
    let spec = &phone.desk.json(&["plan"])["spec"];
    assert_eq!(spec["text"], "![](picture-1)\n\n![](picture-2)\n\nLike these\n\nand wider");
    let cli = block_on(Connection::local(&phone.desk.home)).unwrap();
    let wide = block_on(cli.blob(&spec["pictures"][0]["blob"].as_str().unwrap().into())).unwrap();
    crate::pictures::assert_tidy(&wide, (10, 30));

    let answered = phone.tap(&shown, "1b. Delete them").has(&["1. Feature a"]);
    phone.tap(&phone.say("Name it better"), "Change the plan").has(&["1. Only a"]);
    let current = phone.tap(&answered, "Go").has(&["has changed since you saw it", "1. Only a"]);
    phone.say(" Stop! ").has(&["Everything is stopped."]);
    let current = phone.tap(&current, "Go").has(&["was stopped after"]);
    assert_eq!(phone.desk.board(), "a:pending");
    phone.tap(&current, "Go").has(&["Running."]);
    phone.desk.until_at_gate("a");
    assert_eq!(phone.line.world().push_calls, 0);
}

#[test]
fn stop_overtakes_a_voice_message_and_the_owner_resumes_answers_and_sends_back_in_chinese() {
    let phone = Phone::bound(Desk::new(), &["--language", "zh-TW"]);
    let desk = &phone.desk;
    desk.script("a", "gate work; report '{\"status\": \"blocked\", \"summary\": \"Which\\ncolour?\"}'");
    desk.start(&[feature("a", json!({}))]);
    desk.until_at_gate("a");

    let voice = phone.media("audio", b"no sound");
    phone.line.world().converting.insert(voice["message"]["id"].as_str().unwrap().to_owned());
    phone.deliver(&[voice]);
    eventually("the download", || (phone.line.world().conversions_asked > 0).then_some(()));
    phone.say("停止").has(&["已全部停止。"]);
    phone.line.world().converting.clear();
    phone.next().has(&["無法完成。", "not audio"]);
    phone.tap(&phone.say("狀態").has(&["已停止。"]), "繼續").has(&["執行中。"]);

    desk.open_gate("work");
    phone.push().has(&["1 個問題等你回答。", "“Which colour?”"]);
    desk.script("a", "gate answered; make_file");
    phone.tap(&phone.say("藍色").has(&["回答：Feature a"]), "回答").has(&["已回答。"]);
    desk.open_gate("answered");
    let finished = phone.push().has(&["已完成。1 項功能待驗收。", "crossing://feature/"]);
    assert_eq!((finished.pictures.len(), &desk.card("a")["answers"][0]["text"]), (0, &json!("藍色")));

    desk.script("a", "gate again; make_file");
    phone.say("驗收");
    let offer = phone.send(phone.media("image", &photo(20, 10)));
    assert_eq!(offer.labels(), ["規劃新目標", "退回", "取消"]);
    phone.tap(&offer, "退回").has(&["已退回。"]);
    let verdict = &desk.card("a")["verdicts"][0];
    assert_eq!([&verdict["decision"], &verdict["device_name"]], ["sent-back", "LINE"]);
    assert_eq!(verdict["pictures"][0]["name"], "picture-1");
    desk.open_gate("again");
    phone.push().has(&["待驗收"]);
    phone.say("還是不對");
    phone.tap(&offer, "退回").has(&["之後又有變動", "“還是不對”"]);
    assert_eq!(phone.say("狀態").labels(), ["規劃新目標", "退回", "取消"]);
    phone.say("取消").has(&["已清除。"]);
    assert_eq!((desk.board().as_str(), phone.line.world().used), ("a:implemented", 3));
}

#[test]
fn a_voice_message_waits_while_dictation_has_no_room() {
    let phone = Phone::bound(Desk::new(), &[]);
    use_endpoint(&phone.desk, "Words.");
    let cli = block_on(Connection::local(&phone.desk.home)).unwrap();
    let project = desktop(&cli).projects.remove(0).id;
    let dictate = |take: u32, last| {
        let (take, project, language) = (take.to_string(), project.clone(), "en".into());
        block_on(cli.hear(&TakePart { take, project, language, at: 0, last }, vec![0; 2])).unwrap();
    };
    (1..=8).for_each(|take| dictate(take, false));

    phone.deliver(&[phone.media("audio", &std::fs::read(clip("spec.wav")).unwrap())]);
    let log = || std::fs::read_to_string(phone.desk.log()).unwrap();
    eventually("the wait", || log().contains("a voice message waits").then_some(()));
    dictate(8, true);
    phone.next().has(&["“Words."]);
}

#[test]
fn a_plan_from_outside_text_says_so_beside_its_go() {
    let phone = Phone::bound(Desk::new(), &[]);
    phone.desk.plan_by_number();
    let hook = Hook::of(&phone.desk.add_trigger("alerts", &["--webhook"]));
    assert_eq!(hook.github("a", "An alert"), 202);
    assert_eq!(phone.push().has(&["outside text"]).labels(), ["Go", "Discard"]);
}

#[test]
fn a_plan_that_is_too_long_for_the_chat_is_cut_and_says_so() {
    let desk = Desk::with_caps("");
    let scenario = json!({ "given": "it", "when": "I look", "then": "😀".repeat(400) });
    desk.script("planner", &writes(&small_plan(json!({ "test_scenarios": vec![scenario; 40] })), &[]));
    let phone = Phone::bound(desk, &[]);
    let shown = phone.tap(&phone.say(&"長".repeat(5000)), "Plan it").has(&["crossing://goal/"]);
    assert!(shown.text.ends_with("(The rest is in the app.)"));
    phone.tap(&shown, "Discard").has(&["Discarded."]);
    phone.say("status").has(&["No goal is open."]);
}
