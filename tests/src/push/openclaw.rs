//! Notices through OpenClaw's hook, against a stand-in that holds a request to its rules.

use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};

use super::implement;
use crate::harness::{Desk, eventually};
use crate::stand_ins::Server;

const TOKEN: &str = "the-hook-token";
const FIELDS: [&str; 6] = ["message", "name", "agentId", "deliver", "channel", "to"];

#[derive(Default)]
struct Gateway {
    is_busy: bool,
    /// Each with its idempotency key, and whether it was admitted.
    requests: Vec<(String, Value, bool)>,
}

async fn agent(
    State(gateway): State<Arc<Mutex<Gateway>>>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> (StatusCode, Json<Value>) {
    let refuse = |status, error: &str| (status, Json(json!({ "ok": false, "error": error })));
    let header = |name| headers.get(name).map_or("", |value| value.to_str().unwrap());
    if header("authorization") != format!("Bearer {TOKEN}") {
        return refuse(StatusCode::UNAUTHORIZED, "Unauthorized");
    }
    let is_known =
        body.as_object().unwrap().iter().all(|(name, it)| FIELDS.contains(&&**name) && !it.is_null());
    let is_whole = ["message", "channel", "to"].iter().all(|name| body[name].is_string());
    if !is_known
        || !is_whole
        || body["channel"] == "last"
        || !(1..=256).contains(&header("idempotency-key").len())
    {
        return refuse(StatusCode::BAD_REQUEST, "invalid payload");
    }
    let mut gateway = gateway.lock().unwrap();
    let is_busy = gateway.is_busy;
    gateway.requests.push((header("idempotency-key").to_owned(), body, !is_busy));
    if is_busy {
        return refuse(StatusCode::SERVICE_UNAVAILABLE, "not admitted");
    }
    (StatusCode::OK, Json(json!({ "ok": true, "runId": "run" })))
}

#[test]
fn a_notice_is_one_prompt_with_no_outside_text_and_keeps_its_key_when_it_is_sent_again() {
    let gateway = Arc::<Mutex<Gateway>>::default();
    let server = Server::of(Router::new().route("/hooks/agent", post(agent)).with_state(gateway.clone()));
    let url = &server.url;
    let notices = || {
        let requests = gateway.lock().unwrap().requests.clone();
        requests.into_iter().filter(|it| !it.1.to_string().contains("This is a test.")).collect::<Vec<_>>()
    };

    let mut desk = Desk::new();
    let add = |url: &str, channel: &str, token: &str| {
        let args =
            ["notify", "add", "openclaw", url, "--channel", channel, "--to", "-1001", "--agent", "herald"];
        desk.run_with_input(&args, token)
    };
    assert!(add(&format!("{url}/hooks?token=x"), "telegram", TOKEN).stderr.contains("no token in it"));
    assert!(add(url, "last", TOKEN).stderr.contains("each by name"));
    assert!(add(url, "telegram", "").stderr.contains("not a hook token"));
    add(url, "telegram", "the-gateway-token").ok();
    assert!(desk.run(&["notify", "test"]).stdout.contains("OpenClaw answered 401"));
    let listed = add(&format!("{url}/hooks/agent"), "telegram", &format!("{TOKEN}\r\n")).ok();
    assert_eq!(listed.matches("OpenClaw").count(), 1, "{listed}");
    assert!(!desk.ok(&["notify", "--json"]).contains(TOKEN));

    gateway.lock().unwrap().is_busy = true;
    implement(&desk, &["secret"]);
    eventually("a failure", || desk.json(&["notify"])["channels"][0]["retry_at"].as_u64());
    desk.kill_daemon();
    gateway.lock().unwrap().is_busy = false;
    desk.serve();
    // A test that is accepted ends the wait, and what is owed goes out before the next.
    let flush = || [(); 2].map(|()| desk.ok(&["notify", "test"]));
    flush();
    let sent = notices();
    let (key, body, _) = &sent[0];
    assert!(sent.len() > 1 && sent.iter().all(|it| it.0 == *key && it.1 == *body), "{sent:?}");
    assert_eq!(json!([body["channel"], body["to"], body["agentId"]]), json!(["telegram", "-1001", "herald"]));
    assert!(
        body.to_string().contains("Something needs you.") && !body.to_string().contains("secret"),
        "{body}"
    );

    desk.then_wait(&["verify", "secret"]);
    desk.ok(&["notify", "set", "1", "--titles", "on"]);
    implement(&desk, &["shown"]);
    let admitted = || notices().into_iter().filter(|it| it.2).collect::<Vec<_>>();
    eventually("the second notice", || (admitted().len() > 1).then_some(()));
    flush();
    let [_, (second_key, body, _)] = &admitted()[..] else { panic!("{:?}", notices()) };
    assert!(second_key != key && body.to_string().contains("1 feature to verify."), "{body}");
}
