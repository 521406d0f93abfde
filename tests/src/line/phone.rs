//! A desk with LINE set up, and the owner's side of the chat.

use std::fs;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};

use super::stand_in::{SECRET, StandIn, TOKEN};
use crate::harness::{Desk, Ran, eventually};
use crate::link::block_on;

pub const OWNER: &str = "U0123456789abcdef0123456789abcdef";
pub const TUNNEL: &str = "https://hooks.example.invalid";

pub struct Phone {
    pub desk: Desk,
    pub line: StandIn,
}

/// One reply or push.
#[derive(Debug)]
pub struct Said {
    pub text: String,
    pub pictures: Vec<String>,
    pub buttons: Vec<(String, String)>,
    /// A push has none.
    pub reply_token: Option<String>,
}

impl Said {
    #[track_caller]
    pub fn has(self, parts: &[&str]) -> Self {
        parts.iter().for_each(|part| assert!(self.text.contains(part), "{part:?} is not in {self:#?}"));
        self
    }

    pub fn labels(&self) -> Vec<&str> {
        self.buttons.iter().map(|(label, _)| label.as_str()).collect()
    }

    #[track_caller]
    pub fn button(&self, label: &str) -> Value {
        let found = self.buttons.iter().find(|(it, _)| it == label);
        event("postback", json!({ "data": found.unwrap_or_else(|| panic!("no {label:?} in {self:#?}")).1 }))
    }
}

/// The owner's, and later than any before it.
fn event(kind: &str, content: Value) -> Value {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_max(jiff::Timestamp::now().as_millisecond() as u64, Ordering::Relaxed);
    let at = LAST.fetch_add(1, Ordering::Relaxed);
    json!({
        "type": kind, kind: content, "timestamp": at, "mode": "active", "source": { "type": "user", "userId": OWNER },
        "webhookEventId": format!("01{at:024}"), "deliveryContext": { "isRedelivery": false }, "replyToken": format!("r{at}"),
    })
}

pub fn text(words: &str) -> Value {
    event("message", json!({ "type": "text", "id": "1", "text": words, "quoteToken": "q" }))
}

pub fn from(user: &str, mut event: Value) -> Value {
    event["source"]["userId"] = user.into();
    event
}

/// In what `crossing line setup` or `bind` prints.
pub fn code_in(printed: &str) -> String {
    printed.lines().map(str::trim).find(|it| it.len() == 8).expect("a code is shown").to_owned()
}

impl Phone {
    /// Nothing is set up yet.
    pub fn beside(desk: Desk) -> Self {
        Self { line: StandIn::start(desk.home.join("connectors/line/port.json")), desk }
    }

    pub fn bound(desk: Desk, options: &[&str]) -> Self {
        let phone = Self::beside(desk);
        let code = code_in(&phone.setup(&[&["--url", TUNNEL], options].concat()).ok());
        phone.say(&code).has(&["Crossing"]);
        phone
    }

    pub fn setup(&self, options: &[&str]) -> Ran {
        self.setup_with(&format!("\u{feff}{SECRET}\r\n {TOKEN}\r\n"), options)
    }

    pub fn setup_with(&self, input: &str, options: &[&str]) -> Ran {
        let setup = ["line", "setup", "--api", &self.line.api, "--data-api", &self.line.data_api];
        self.desk.run_with_input(&[&setup, options].concat(), input)
    }

    /// The status that the webhook answers with.
    pub fn deliver(&self, events: &[Value]) -> Option<u16> {
        let fresh = events.iter().filter(|it| it["deliveryContext"]["isRedelivery"] == false);
        self.line
            .world()
            .reply_tokens
            .extend(fresh.filter_map(|it| Some(it["replyToken"].as_str()?.to_owned())));
        block_on(self.line.call(events))
    }

    /// The next thing that is said must be the reply to it.
    #[track_caller]
    pub fn send(&self, event: Value) -> Said {
        assert_eq!(self.deliver(std::slice::from_ref(&event)), Some(200));
        let said = self.next();
        assert_eq!(said.reply_token.as_deref(), event["replyToken"].as_str(), "{said:#?}");
        said
    }

    #[track_caller]
    pub fn say(&self, words: &str) -> Said {
        self.send(text(words))
    }

    #[track_caller]
    pub fn tap(&self, said: &Said, label: &str) -> Said {
        self.send(said.button(label))
    }

    /// `kind` is `audio` or `image`.
    pub fn media(&self, kind: &str, bytes: &[u8]) -> Value {
        let id = (1000 + self.line.world().content.len()).to_string();
        self.line.world().content.insert(id.clone(), bytes.to_vec());
        let mut message = json!({ "type": kind, "id": id, "contentProvider": { "type": "line" } });
        if kind == "image" {
            message["quoteToken"] = "q".into();
        }
        event("message", message)
    }

    #[track_caller]
    pub fn next(&self) -> Said {
        let body = eventually("a message", || {
            let mut world = self.line.world();
            assert_eq!(world.faults, [""; 0]);
            world.delivered.pop_front()
        });
        assert!(body["to"] == OWNER || body["to"].is_null(), "{body}");
        let messages = body["messages"].as_array().unwrap();
        let all = |key: &str| {
            messages.iter().filter_map(|it| Some(it[key].as_str()?.to_owned())).collect::<Vec<_>>()
        };
        let buttons = messages.last().unwrap()["quickReply"]["items"].as_array().into_iter().flatten();
        let button =
            |it: &Value| ["label", "data"].map(|key| it["action"][key].as_str().unwrap().to_owned()).into();
        Said {
            text: all("text").join("\n"),
            pictures: all("originalContentUrl"),
            buttons: buttons.map(button).collect(),
            reply_token: body["replyToken"].as_str().map(str::to_owned),
        }
    }

    #[track_caller]
    pub fn push(&self) -> Said {
        let said = self.next();
        assert_eq!(said.reply_token, None, "{said:#?}");
        said
    }

    /// The status, and the body.
    pub fn fetch(&self, url: &str) -> (u16, Vec<u8>) {
        block_on(async {
            let response = self.line.request(reqwest::Method::GET, url).send().await.unwrap();
            (response.status().as_u16(), response.bytes().await.unwrap().into())
        })
    }

    /// For before the connector ends: what has been delivered and is not written off would be sent again, as a push.
    pub fn until_written_off(&self) {
        eventually("an empty outbox", || (self.file("state")["outbox"] == json!([])).then_some(()));
    }

    pub fn restart(&mut self, meanwhile: impl FnOnce(&Self)) {
        self.until_written_off();
        self.desk.kill_daemon();
        meanwhile(self);
        self.desk.serve();
        eventually("the listener", || self.deliver(&[]));
    }

    pub fn file(&self, name: &str) -> Value {
        serde_json::from_slice(
            &fs::read(self.desk.home.join(format!("connectors/line/{name}.json"))).unwrap(),
        )
        .unwrap()
    }

    /// Sets a time in one of the connector's files to long ago.
    pub fn age(&self, name: &str, pointer: &str) {
        let mut file = self.file(name);
        *file.pointer_mut(pointer).unwrap() = 1.into();
        fs::write(self.desk.home.join(format!("connectors/line/{name}.json")), file.to_string()).unwrap();
    }

    /// What `doctor` says of LINE.
    pub fn doctor(&self) -> String {
        let line =
            |it: &Value| format!("{}: {}\n", it["state"].as_str().unwrap(), it["message"].as_str().unwrap());
        self.desk.findings("line").iter().map(line).collect()
    }
}

impl Drop for Phone {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.line.world().faults, [""; 0]);
        }
    }
}
