//! The limits on the device API's requests and secrets. Those on its connections are in `link/limits.rs`.

use std::net::TcpStream;
use std::time::Duration;

use crossing_link::{DeviceKey, PairingCode};
use crossing_model::Code;
use serde_json::{Value, json};

use super::{KIB, MIB, assert_stated, desk_under_caps, is_short};
use crate::harness::Api;
use crate::link::{Answer, Owner, PNG, code, outcome, pair};

/// The status and the body of the answer to these bytes.
pub fn ask(address: &str, request: &[u8]) -> (u16, String) {
    let answer = Answer::to(request, TcpStream::connect(address).unwrap());
    (answer.status, answer.body)
}

/// The head of a request that ends its connection.
pub fn post(path: &str, header: &str, bytes: usize) -> String {
    format!("POST {path} HTTP/1.0\r\nhost: localhost\r\n{header}\r\ncontent-length: {bytes}\r\n\r\n")
}

/// The statuses for a head of 64 KiB, and for as much of one that is a byte longer.
pub fn statuses_of_heads(address: &str, path: &str) -> [u16; 2] {
    let room = 64 * KIB - post(path, "padding: ", 0).len();
    [room, room + 1].map(|room| {
        ask(address, &post(path, &format!("padding: {}", "x".repeat(room)), 0).as_bytes()[..64 * KIB]).0
    })
}

fn owner() -> Owner {
    Owner::at(desk_under_caps().started_with_clock(""))
}

/// The body of `pair`, for a new key.
fn pairing(owner: &Owner, secret: &str) -> Value {
    let key = DeviceKey::generate();
    let mut body = Api::of(&owner.desk).proof(&key);
    body.as_object_mut().unwrap().remove("device");
    for (field, value) in [("secret", json!(secret)), ("name", json!("Phone")), ("kind", json!("phone"))] {
        body[field] = value;
    }
    body["key"] = json!(key.public_key());
    body
}

fn request(route: &str, body: &Value) -> Vec<u8> {
    let body = body.to_string();
    (post(&format!("/api/{route}"), "accept: */*", body.len()) + &body).into()
}

#[test]
fn a_request_may_reach_each_stated_size_and_is_refused_past_it_before_it_is_sent() {
    let owner = owner();
    assert_stated("api", "Head of a request | 64 KiB");
    assert_eq!(statuses_of_heads(&owner.address, "/api/challenge"), [200, 431]);

    let key = owner.phone().1;
    let token = owner.bearer(&key);
    let command = json!({"key": "k", "command": {"kind": "add-project", "path": owner.desk.repo}});
    let take = format!("takes?take=t&project={}&language=en&at=0&last=false", owner.project);
    crate::speech::use_tiny(&owner.desk, "");
    let text = |body: Value| (body.to_string().into_bytes(), b' ');
    for (words, route, limit, (mut body, padding)) in [
        ("`session` | 4 KiB", "pair", 4 * KIB, text(pairing(&owner, &code(&owner.cli).secret))),
        ("`session` | 4 KiB", "session", 4 * KIB, text(Api::of(&owner.desk).proof(&key))),
        ("A command | 8 MiB", "commands", 8 * MIB, text(command)),
        ("A picture | 20 MiB", "blobs", 20 * MIB, (PNG.to_vec(), 0)),
        ("A part of a take | 256 KiB", &take, 256 * KIB, (Vec::new(), 0)),
    ] {
        assert_stated("api", words);
        let head = |bytes| post(&format!("/api/{route}"), &token, bytes).into_bytes();
        let (status, refusal) = ask(&owner.address, &head(limit + 1));
        let refusal: Value = refusal.parse().unwrap();
        assert_eq!((status, &refusal["code"]), (413, &json!("too-large")), "{route}");
        assert!(refusal["message"].to_string().contains(&limit.to_string()) && refusal["hint"].is_string());

        body.resize(limit, padding);
        let (status, answer) = ask(&owner.address, &[head(limit), body].concat());
        assert_eq!(status, 200, "{route}: {answer}");
    }
}

#[test]
fn only_the_newest_invitations_stand() {
    assert_stated("api", "the newest 32");
    let owner = owner();
    let codes = Vec::from_iter((0..33).map(|_| code(&owner.cli)));
    assert_eq!([0, 1].map(|oldest| outcome(pair(&codes[oldest]))), [Err(Code::Unpaired), Ok(())]);
}

/// The clock runs on meanwhile, so each is first tried well before its end.
#[test]
fn a_nonce_an_invitation_and_a_token_each_last_their_time() {
    let owner = owner();
    let pass = |seconds| owner.desk.pass(Duration::from_secs(seconds));
    let key = owner.phone().1;

    assert_stated("api", "A nonce | Once, within 60 s");
    let api = Api::of(&owner.desk);
    let proofs = [(10, api.proof(&key)), (50, api.proof(&key))];
    let statuses = proofs.map(|(seconds, proof)| {
        pass(seconds);
        ask(&owner.address, &request("session", &proof)).0
    });
    assert_eq!(statuses, [200, 429]);

    assert_stated("api", "Once, within 10 minutes");
    let outcomes = [(8 * 60, code(&owner.cli)), (2 * 60, code(&owner.cli))].map(|(seconds, code)| {
        pass(seconds);
        outcome(pair(&code))
    });
    assert_eq!(outcomes, [Ok(()), Err(Code::Unpaired)]);

    assert_stated("api", "after 12 hours");
    let invite = post("/api/invitations", &owner.bearer(&key), 0);
    let statuses = [718 * 60, 2 * 60].map(|seconds| {
        pass(seconds);
        ask(&owner.address, invite.as_bytes()).0
    });
    assert_eq!(statuses, [200, 401]);
}

#[test]
fn wrong_secrets_close_pairing_for_a_minute_and_paired_devices_go_on() {
    assert_stated("api", "After 10 in a minute from one address");
    let owner = owner();
    let right = code(&owner.cli);
    let wrong = PairingCode { secret: "wrong".into(), ..right.clone() };
    let outcomes = Vec::from_iter([&wrong; 10].into_iter().chain([&right]).map(|code| outcome(pair(code))));
    assert_eq!(outcomes, [[Err(Code::Unpaired); 10].as_slice(), &[Err(Code::Busy)]].concat());
    owner.desk.ok(&["status"]);
    owner.desk.pass(Duration::from_secs(60));
    assert_eq!(outcome(pair(&right)), Ok(()));
}

/// Only Linux has more than one loopback address to call from.
#[cfg(target_os = "linux")]
#[test]
fn wrong_secrets_from_many_addresses_close_pairing_for_all() {
    assert_stated("api", "or 1,000 in all");
    if is_short() {
        return;
    }
    let owner = owner();
    let guess = request("pair", &pairing(&owner, "wrong"));
    let from = |host: u8| {
        let socket = crate::link::block_on(async {
            let socket = tokio::net::TcpSocket::new_v4()?;
            socket.bind(([127, 0, 1, host], 0).into())?;
            socket.connect(owner.address.parse().unwrap()).await?.into_std()
        });
        let socket = socket.unwrap();
        socket.set_nonblocking(false).unwrap();
        Answer::to(&guess, socket)
    };
    (0..1000).for_each(|number| assert_eq!(from(1 + (number / 10) as u8).status, 401));
    assert!(from(101).body.contains("Too many wrong pairing codes"));
}
