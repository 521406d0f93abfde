//! Readers of links, schedules, and what programs and services send.

use crossing_model::*;
use serde_json::{Value, json};

use super::{Check, accepted, of_texts, on_text, stored_again};

pub mod pairing_link {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        let desktop = format!("address=127.0.0.1%3A4000&address=[::1]:1&fingerprint={}", Digest::of(b""));
        vec![
            format!("crossing://pair?{desktop}&secret=s").into(),
            format!("https://a.invalid:1/#pair=s&{desktop}").into(),
        ]
    }

    pub fn check() -> Check {
        on_text(|text| {
            let Some(code) = accepted(text.parse::<crossing_link::PairingCode>()) else { return false };
            assert!(
                code.desktop.addresses.iter().all(|address| !address.contains(['/', '@', '#', '?', '\\']))
            );
            assert!(code.desktop.fingerprint.is_well_formed() && !code.secret.is_empty());
            assert_eq!(code.to_string().parse(), Ok(code));
            true
        })
    }
}

pub mod view_key {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([
            "desktop",
            "goal/p/12",
            "card/p/深色",
            "search/p/3:dark mode",
            "build-log/p/1",
            "activity/p/7",
        ])
    }

    pub fn check() -> Check {
        on_text(|text| {
            let Ok(key) = crossing_protocol::ViewKey::try_from(text.to_owned()) else { return false };
            assert_eq!(key.to_string().try_into(), Ok(key));
            true
        })
    }
}

pub mod cron {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts(["0 3 * * mon-fri", "*/15 9-17 1,15 jan-dec *", "30 2 L * 5#2", "@daily"])
    }

    pub fn check() -> Check {
        on_text(|text| {
            let now = Timestamp(1_800_000_000_000);
            let tick =
                On::Cron { cron: text.to_owned(), zone: "America/New_York".to_owned() }.tick_after(now, now);
            tick.inspect(|tick| assert!(*tick > now && tick.0.is_multiple_of(60_000))).is_some()
        })
    }
}

pub mod measured_number {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([
            "\u{1b}[31mv1.2.3 12:30\u{1b}[0m\nİ Score: -1,234.5e2 分\n",
            "[1] go\n{\"score\": 0.87}\n 42%\n",
        ])
    }

    pub fn check() -> Check {
        on_text(|output| {
            let read = |words: Option<&str>| {
                let threshold = Threshold { bound: Bound::AtLeast, value: 1.0, read: words.map(Into::into) };
                let condition = Condition { threshold: Some(threshold), ..Condition::default() };
                let ended = || Observation { exit: Some(0), ..Observation::default() };
                let base = condition.read(ended(), output, None);
                assert_eq!(base.met, base.value.is_some_and(|value| value.is_finite() && value >= 1.0));
                assert_eq!(condition.read(ended(), output, Some(&base)).value, base.value);
                base.value.is_some()
            };
            [None, Some("score: #"), Some("/score")].map(read).contains(&true)
        })
    }
}

pub mod crash_log {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([
            "Process: A\r\n\r\nException Type: EXC\n\nThread 0:\n0 idle\n\nThread 7 Crashed:\n0 A 深.save()\n",
        ])
    }

    pub fn check() -> Check {
        on_text(|log| {
            let crash = Crash::of(log, None);
            assert!(crash.excerpt.chars().count() <= 3000);
            crash.excerpt.contains("Crashed:")
        })
    }
}

pub mod settings_file {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([
            "export API_KEY='open sesame 42'\r\nDB_PASS=x # local\nURL=postgres://u:Zq8vLm2xTr@db.invalid/a?token=Yb7Kp1Wd9s\n",
            "{\"client\": {\"secret\": \"Zq8vLm2xTr0p\", \"hook\": \"https://a.invalid/hook/T0a1b2c3d4e5f6g7h8\"}}",
        ])
    }

    pub fn check() -> Check {
        on_text(|text| {
            let secrets = crossing_sandbox::Secrets::default();
            secrets.learn_file(".env", text);
            for (value, name) in secrets.certain() {
                let hidden = secrets.hide(format!("<{value}>"));
                assert!(!hidden.contains(&value) || name.contains(&value), "{hidden}");
            }
            !secrets.certain().is_empty()
        })
    }
}

pub mod line_event {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        let event = |(kind, content): (&str, Value)| {
            let source = json!({"type": "user", "userId": "U1"});
            json!({"mode": "active", "source": source, "webhookEventId": "e", "timestamp": 1, "type": kind, kind: content}).to_string().into()
        };
        let set = json!({"id": "s", "index": 2});
        let events = [
            ("message", json!({"type": "text", "text": "停止！"})),
            (
                "message",
                json!({"type": "image", "id": "1", "contentProvider": {"type": "line"}, "imageSet": set}),
            ),
            ("postback", json!({"data": r#"{"In":["p",1,{"Pick":[2,3,0,1]}]}"#})),
        ];
        events.map(event).into()
    }

    pub fn check() -> Check {
        Box::new(|bytes| {
            let json: Value = serde_json::from_slice(bytes).unwrap_or_default();
            let Some(event) = crossing_connectors::line::Event::read(&json) else { return false };
            assert!(json["source"]["type"] == "user" && stored_again(&event) == event);
            true
        })
    }
}

pub mod test_patch {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([
            "@@ -1,3 +1,3 @@\n describe('a', () => {\n-it('深', () => {})\n+it.skip('深', () => {})\n",
            "@@ -7,2 +9,3 @@\n+#[ignore]\n #[test]\n fn works() {}\n-def test_it():\n",
        ])
    }

    pub fn check() -> Check {
        on_text(|patch| {
            let mut weakened = crossing_evidence::Weakened::default();
            for path in ["a.test.js", "a.rs", "test_a.py", "ATests.swift"] {
                let (change, kind) = (Change::Modified, FileKind::Text);
                weakened.read(
                    &FileChange { path: path.into(), change, kind, added: 1, removed: 1, patch: None },
                    true,
                    patch,
                );
            }
            let tests = weakened.tests();
            assert!(
                tests.len() <= 200
                    && tests.iter().flat_map(|it| &it.name).all(|name| name.chars().count() <= 200)
            );
            !tests.is_empty()
        })
    }
}
