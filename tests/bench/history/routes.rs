//! The routes, each on a new connection.

use std::io::{BufRead, Read};

use crossing_link::{DeviceKey, LocalDaemon, PairingCode, random_text};
use serde_json::{Value, json};

use super::Times;
use crate::harness::{Api, Desk};

const PICTURE: &[u8] = include_bytes!("../../../src-tauri/icons/32x32.png");

pub(super) fn each(desk: &mut Desk, _: usize, times: &mut Times) {
    let api = Api::of(desk);
    let project = &api.project;
    let view = |key: &str| api.get(&format!("views/{key}")).parse::<Value>().unwrap()["view"].take();
    let card = view(&format!("card/{project}/g1-f0"));
    let build = view(&format!("builds/{project}"))["builds"][0]["id"].take();

    times.of("A reconciler round", || round(&api));
    times.of("`GET changes`: a new device's first sync", || first_sync(&api));
    times.of("`GET views/desktop`", || api.get("views/desktop"));
    times.of("`GET views/project`: the inbox", || api.get(&format!("views/project/{project}")));
    let (log, timeline) = (format!("/{build}"), format!("/1:{}", card["history"][0]["jobs"][0]));
    let keys = [
        ("goal", "/1"),
        ("planning", "/1"),
        ("card", "/g1-f0"),
        ("trace", "/g1-f0"),
        ("timeline", &timeline),
        ("builds", ""),
        ("build-log", &log),
        ("ideas", ""),
        ("asks", ""),
        ("triggers", ""),
        ("behind", ""),
        ("search", "/0:"),
    ];
    for (kind, rest) in keys {
        times.of(&format!("`GET views/{kind}`"), || api.get(&format!("views/{kind}/{project}{rest}")));
    }
    times.of("`GET blobs`", || api.get(&format!("blobs/{}", card["evidence_digest"].as_str().unwrap())));
    let whole = |method, path, body| api.call(method, path, body).read_to_end(&mut Vec::new()).unwrap();
    times.of("`POST blobs`", || whole("POST", "/api/blobs", PICTURE));
    times.of("`GET /`", || whole("GET", "/", &[]));

    let mut post = |route: &str, body: Value| times.of(&format!("`POST {route}`"), || api.post(route, &body));
    post("challenge", Value::Null);
    post("session", api.proof(&LocalDaemon::cli_key(&desk.home).unwrap()));
    post("tailscale", json!({ "kind": "status" }));
    post("links", json!({ "project": project, "build": build }));
    let code: PairingCode = post("invitations", Value::Null)["link"].as_str().unwrap().parse().unwrap();
    let key = DeviceKey::generate();
    let mut body = api.proof(&key);
    (body["secret"], body["key"]) = (json!(code.secret), json!(key.public_key()));
    (body["name"], body["kind"]) = (json!("Phone"), json!("phone"));
    let device = post("pair", body)["device"]["id"].take();
    post(
        "commands",
        json!({ "key": random_text(), "command": { "kind": "revoke-device", "device": device } }),
    );
}

/// The command that asks for a look does nothing else, and is answered when its round is stored and shown.
pub fn round(api: &Api) {
    let command = crossing_protocol::Command::Project {
        project: api.project.as_str().into(),
        stops_seen: 0,
        command: crossing_protocol::ProjectCommand::Refresh,
    };
    api.post("commands", &json!({ "key": random_text(), "command": command }));
}

/// Its bytes.
pub fn first_sync(api: &Api) -> usize {
    api.call("GET", "/api/changes?edits=1", &[]).skip_until(b'\n').unwrap()
}
