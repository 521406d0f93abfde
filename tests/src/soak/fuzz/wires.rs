//! Readers of what comes over the network. Where it is cut into chunks must change nothing.

use axum::http::{self, HeaderMap, HeaderName, HeaderValue};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD as BASE64;
use crossing_client::ChangeStream;
use crossing_connectors::github::Excerpt;
use crossing_model::{CI_LOG_BYTES, Digest, Timestamp};
use ring::hmac;
use serde_json::json;

use super::{Check, of_texts};

pub mod change_stream {
    use crossing_protocol::{Cursor, Edit, IdeasView, View};
    use serde_json::value::to_raw_value;

    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        let ideas = json!(View::Ideas(IdeasView { ideas: Vec::new() }));
        let [old, new] = [json!([1, {"a": "深"}, 3]), json!([1, {"a": "淺"}, 3, 4])]
            .map(|items| to_raw_value(&json!({"kind": "later", "items": items})).unwrap());
        let lines = [
            (1, json!([["ideas/p", ideas], ["later/p", old]]), json!([]), json!([])),
            (2, json!([]), json!([["later/p", Edit::between(&old, &new)]]), json!([])),
            (2, json!([]), json!([]), json!([])),
            (3, json!([]), json!([]), json!(["later/p", "ideas/p"])),
        ];
        let lines = lines.map(|(step, put, edits, removed)| {
            let cursor = Cursor { epoch: "e".into(), count: step };
            let line =
                json!({"cursor": cursor, "reset": step == 1, "put": put, "edits": edits, "removed": removed});
            format!("{line}\n")
        });
        vec![lines.concat().into()]
    }

    pub fn check() -> Check {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let read = move |bytes: &[u8], chunk: usize| {
            let chunks: Vec<std::io::Result<_>> = bytes.chunks(chunk).map(|it| Ok(it.to_vec())).collect();
            let body = reqwest::Body::wrap_stream(futures_util::stream::iter(chunks));
            let (mut stream, mut messages) =
                (ChangeStream::of_edits(http::Response::new(body).into()), Vec::new());
            runtime.block_on(async {
                while let Ok(changes) = stream.next().await {
                    messages.push(json!(changes));
                }
            });
            messages
        };
        Box::new(move |bytes| {
            let (messages, lines) =
                (read(bytes, usize::MAX), bytes.iter().filter(|it| **it == b'\n').count());
            assert!(messages.len() <= lines, "a line that was cut short was taken for a message");
            assert_eq!(read(bytes, 1 + bytes.len() % 61), messages);
            lines > 0 && messages.len() == lines
        })
    }
}

pub mod ci_log {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        let failure = "\u{feff}2026-01-02T03:04:05.6789012Z ##[group]Run 測試\r\n\
            2026-01-02T03:04:06.0000000Z ##[error]Process completed with exit code 1.\r\nCleaning up";
        of_texts([failure, &format!("{}{}", "測試通過\n".repeat(CI_LOG_BYTES / 6), &failure[3..])])
    }

    pub fn check() -> Check {
        Box::new(|log| {
            let [whole, cut] = [usize::MAX, 1 + log.len() % 61].map(|chunk| {
                let mut excerpt = Excerpt::default();
                log.chunks(chunk).for_each(|chunk| excerpt.read(chunk));
                excerpt.finish()
            });
            assert!(whole.len() <= CI_LOG_BYTES && whole == cut);
            let is_error = |line: &str| line.starts_with("##[error]");
            let ends_in_error = whole.lines().last().is_some_and(is_error);
            assert!(ends_in_error || !whole.lines().any(is_error), "it goes on past the last error");
            ends_in_error
        })
    }
}

/// An input is a request's headers, an empty line and its body.
pub mod webhook_signature {
    use super::*;

    const KEY: &[u8] = b"0123456789abcdef0123456789abcdef";
    const SENT: u64 = 1_800_000_000;
    const BODY: &str = r#"{"title": "深"}"#;

    fn secret() -> String {
        format!("whsec_{}", BASE64.encode(KEY))
    }

    pub fn samples() -> Vec<Vec<u8>> {
        let sign =
            |key: &[u8], text: &str| hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), text.as_bytes());
        let standard = BASE64.encode(sign(KEY, &format!("m1.{SENT}.{BODY}")));
        let github: String =
            sign(secret().as_bytes(), BODY).as_ref().iter().map(|it| format!("{it:02x}")).collect();
        of_texts([
            &*format!(
                "webhook-id:m1\nwebhook-timestamp:{SENT}\nwebhook-signature:v1,AAAA v1,{standard}\n\n{BODY}"
            ),
            &format!("x-github-delivery:d1\nx-hub-signature-256:sha256={github}\n\n{BODY}"),
        ])
    }

    pub fn check() -> Check {
        Box::new(|request| {
            let Some(end) = request.windows(2).position(|it| it == b"\n\n") else { return false };
            let header = |line: &[u8]| {
                let (name, value) = line.split_at(line.iter().position(|it| *it == b':')?);
                HeaderName::from_bytes(name).ok().zip(HeaderValue::from_bytes(&value[1..]).ok())
            };
            let headers: HeaderMap = request[..end].split(|it| *it == b'\n').filter_map(header).collect();
            let body = &request[end + 2..];
            let event =
                crossing_connectors::hooks::event_id(&secret(), &headers, body, Timestamp(SENT * 1000));
            // No change that a stranger can make gives another event.
            let signed = [Digest::of(b"m1"), Digest::of(BODY.as_bytes())];
            event.inspect(|event| assert!(body == BODY.as_bytes() && signed.contains(event))).is_some()
        })
    }
}
