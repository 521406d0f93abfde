//! Signed requests to the webhooks' own listener.

use std::net::TcpStream;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD as BASE64;
use reqwest::{Method, Url};
use ring::hmac::{HMAC_SHA256, Key, sign};
use serde_json::Value;

use crate::harness::{Desk, eventually};
use crate::previews::send;

pub struct Hook {
    url: String,
    secret: String,
}

impl Hook {
    pub fn of(shown: &Value) -> Self {
        Self { url: shown["url"].as_str().unwrap().into(), secret: shown["secret"].as_str().unwrap().into() }
    }

    fn post(&self, headers: &[(&str, &str)], body: &str) -> u16 {
        send(Method::POST, &self.url, headers, body).status().as_u16()
    }

    /// As Standard Webhooks has it, `age` seconds ago.
    fn standard(&self, id: &str, age: i64, signed: &str, body: &str) -> u16 {
        let key = Key::new(HMAC_SHA256, &BASE64.decode(&self.secret["whsec_".len()..]).unwrap());
        let at = (jiff::Timestamp::now().as_second() - age).to_string();
        let tags =
            format!("v1,AAAA v1,{}", BASE64.encode(sign(&key, format!("{id}.{at}.{signed}").as_bytes())));
        self.post(&[("webhook-id", id), ("webhook-timestamp", &at), ("webhook-signature", &tags)], body)
    }

    pub fn github(&self, delivery: &str, body: &str) -> u16 {
        let tag = sign(&Key::new(HMAC_SHA256, self.secret.as_bytes()), body.as_bytes());
        let tag: String = tag.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        self.post(&[("x-github-delivery", delivery), ("x-hub-signature-256", &format!("sha256={tag}"))], body)
    }

    fn is_listening(&self) -> bool {
        TcpStream::connect(("127.0.0.1", Url::parse(&self.url).unwrap().port().unwrap())).is_ok()
    }
}

#[test]
fn each_signed_event_starts_one_goal_in_its_turn_whatever_is_replayed_or_killed() {
    let mut desk = Desk::new();
    desk.plan_by_number();
    let hook = Hook::of(&desk.add_trigger("alerts", &["--webhook"]));
    let (first, second) = (r#"{ "title": "存檔時當機" }"#, "A second alert");
    assert_eq!([hook.standard("1", 0, first, first), hook.github("a", second)], [202; 2]);
    desk.kill_daemon();
    desk.serve();
    eventually("the listener", || hook.is_listening().then_some(()));
    assert_eq!([hook.standard("1", 9, first, first), hook.github("b", second)], [202; 2]);

    desk.until_board("f1:pending");
    assert_eq!(desk.goals()[0]["origin"]["about"], "存檔時當機");
    assert_eq!(desk.json(&["trigger", "show", "alerts"])["waiting"], 1);
    // The next begins when the first has finished, and needs no verdict for that.
    desk.then_wait(&["go"]);
    assert_eq!(desk.board(), "f1:implemented f2:pending");
    assert!(desk.planning(2).contains(second));
    assert_eq!(desk.json(&["trigger", "show", "alerts"])["waiting"], 0);
}

#[test]
fn a_budget_does_not_spare_outside_text_the_owners_go_where_a_step_is_unconfined() {
    let desk = Desk::with_config("[[check]]\nname = \"device\"\nrun = \"true\"\nconfined = false\n");
    desk.plan_by_number();
    let hook = Hook::of(&desk.add_trigger("alerts", &["--webhook", "--daily-goals", "5"]));
    assert_eq!(hook.github("a", "An alert"), 202);
    desk.until_runs("alerts", "started");
    desk.wait();
    assert_eq!(desk.board(), "f1:pending");
    assert!(desk.goals()[0]["reason"].as_str().unwrap().contains("`confined = false`"));

    // The owner's own words need none.
    desk.add_trigger("daily", &["--every", "1d"]);
    desk.ok(&["trigger", "run", "daily"]);
    desk.until_board("f1:pending f2:implemented");
    desk.then_wait(&["go"]);
    assert_eq!(desk.board(), "f1:implemented f2:implemented");
}

#[test]
fn the_listener_takes_only_what_is_signed_fresh_and_within_its_limits_and_goes_with_its_trigger() {
    let desk = Desk::with_caps("");
    let old = Hook::of(&desk.add_trigger("alerts", &["--webhook"]));
    desk.ok(&["trigger", "pause", "alerts"]);
    let hook = Hook::of(&desk.json(&["webhook", "show", "alerts", "--new-secret"]));
    let refused = [
        hook.post(&[], "unsigned"),
        old.github("a", "under the old secret"),
        hook.standard("1", 0, "signed", "changed"),
        hook.standard("2", 600, "stale", "stale"),
    ];
    assert_eq!(refused, [401; 4]);
    assert_eq!(hook.github("a", r#"{"zen": "Hello.", "hook_id": 1}"#), 200);
    let status = |url: Url| send(Method::GET, url.as_str(), &[], "").status().as_u16();
    assert_eq!(
        ["", "/", "/api/challenge"].map(|path| status(Url::parse(&hook.url).unwrap().join(path).unwrap())),
        [405, 404, 404]
    );
    assert_eq!(desk.json(&["trigger", "show", "alerts"])["waiting"], 0);

    assert_eq!(hook.github("a", &"\u{1}".repeat(1 << 20)), 202);
    let answers: Vec<_> = (0..50).map(|number| hook.github("a", &format!("alert {number}"))).collect();
    assert_eq!(answers, [vec![202; 49], vec![429]].concat());
    assert_eq!(desk.json(&["trigger", "show", "alerts"])["waiting"], 50);

    desk.ok(&["trigger", "remove", "alerts"]);
    assert!(!desk.home.join("connectors/webhook").exists());
}
