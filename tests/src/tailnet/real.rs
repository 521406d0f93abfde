//! With Tailscale's own control server, relay and tailscaled.

use std::io::{BufRead as _, BufReader, Write as _};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt as _;
use std::process::Stdio;

use crossing_model::{BlobSink as _, Decision, Verdict};
use crossing_protocol::{LinkState, Reach, Standing, View};
use crossing_store::Blobs;
use serde_json::json;

use super::rig::{CONTROL, Phone, Rig, on_a_tailnet, up_with_key};
use super::until_reach;
use crate::harness::{Desk, binary, eventually, feature};

/// Waits for the feature's card to reach the phone, and returns what verifies it there.
fn card(desk: &Desk, phone: &Phone, id: &str) -> impl FnOnce(&Phone) + use<> {
    desk.start(&[feature(id, json!({}))]);
    desk.wait();
    let (project, verdict) = phone.until("the card", |update| {
        update.put.iter().find_map(|(key, view)| {
            let View::Card(card) = view.as_ref() else { return None };
            let verdict = Verdict {
                feature: Some(card.feature.plan.id.clone()).filter(|it| it.as_str() == id)?,
                commit: card.feature.commit.clone()?,
                evidence: card.evidence_digest.clone()?,
                decision: Decision::Verified,
                note: String::new(),
                pictures: Vec::new(),
            };
            Some((key.project()?.clone(), verdict))
        })
    });
    move |phone| {
        phone.app.judge(project, 0, vec![verdict]).unwrap();
        phone.app.release().unwrap();
    }
}

fn verify_before_and_after_the_relay_restarts(rig: &mut Rig, desk: &Desk, phone: &Phone) {
    phone.pair(desk.json(&["pair"])["phone_link"].as_str().unwrap());
    card(desk, phone, "a")(phone);
    desk.until_board("a:merged");

    let verify = card(desk, phone, "b");
    rig.order("stop-relay");
    phone.until("the link to fall", |update| (update.link == LinkState::Offline).then_some(()));
    verify(phone);
    assert_eq!(desk.board(), "a:merged b:implemented");
    rig.order("start-relay");
    desk.until_board("a:merged b:merged");
}

fn is_connected(standing: &Standing) -> bool {
    matches!(standing, Standing::Connected { .. })
}

fn embedded(desk: &Desk, what: &str, fits: impl Fn(&Standing) -> bool) -> Reach {
    until_reach(desk, what, |reach| reach.embedded.as_ref().is_some_and(&fits))
}

#[test]
#[cfg_attr(not(feature = "test-rig"), ignore = "needs `make test`")]
fn a_phone_verifies_through_a_tailscaled_that_starts_late_restarts_and_moves() {
    on_a_tailnet(|rig| {
        rig.order("start-control");
        let desk = Desk::new();
        let socket = desk.home.with_file_name("tailscaled.sock");
        assert_eq!(desk.json(&["tailscale", "status"])["app"]["kind"], "absent");

        let tailscaled = rig.tailscaled("desk", &socket);
        let first = until_reach(&desk, "Tailscale", |reach| is_connected(&reach.app));
        let port = first.addresses[0].rsplit_once(':').unwrap().1;
        assert_eq!(first.addresses[0], format!("100.64.0.1:{port}"));
        assert!(first.addresses.contains(&format!("desk.tailnet.example:{port}")), "{first:?}");
        assert!(TcpStream::connect(format!("10.0.1.2:{port}")).is_err(), "it listens on the local network");
        let phone = rig.phone();
        verify_before_and_after_the_relay_restarts(rig, &desk, &phone);

        drop(tailscaled);
        until_reach(&desk, "Tailscale to end", |reach| !reach.by_phone);
        let tailscaled = rig.tailscaled("desk", &socket);
        card(&desk, &phone, "c")(&phone);
        desk.until_board("a:merged b:merged c:merged");

        drop(tailscaled);
        let _moved = rig.tailscaled("moved", &socket);
        let moved = format!("100.64.0.3:{port}");
        until_reach(&desk, "the new address", |reach| reach.addresses[0] == moved);
        eventually("a listener there", || TcpStream::connect(&moved).ok());
    });
}

#[test]
#[cfg_attr(not(feature = "test-rig"), ignore = "needs `make test`")]
fn a_phone_verifies_through_the_embedded_tailscale_which_joins_by_key_and_is_remembered() {
    on_a_tailnet(|rig| {
        rig.order("require-key tskey-right");
        rig.order("start-control");
        let mut desk = Desk::new();
        let refused = up_with_key(&desk, "tskey-wrong");
        assert!(refused.exit == 1 && refused.stderr.contains("invalid authkey"), "{refused:?}");
        let joined = up_with_key(&desk, "\u{feff}tskey-right\r\n").ok();
        assert!(joined.contains("connected as desk.tailnet.example, 100.64.0.1."), "{joined}");
        // As a real control server does, it now knows the node without a key.
        rig.order("require-nothing");
        let saved = desk.home.join("tailscale.json");
        assert_eq!(saved.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        let found = desk.command("grep").args(["-rq", "tskey-right"]).arg(&desk.home).status().unwrap();
        assert!(found.code() == Some(1) && !desk.logged("tskey-right"), "the key was written down");

        let before = embedded(&desk, "the tailnet", is_connected);
        let phone = rig.phone();
        verify_before_and_after_the_relay_restarts(rig, &desk, &phone);

        // Many times the size of tailscale-rs's buffers. The app checks the digest.
        let large: Vec<u8> = (0..100_000u32).flat_map(u32::to_le_bytes).collect();
        let digest = Blobs::new(desk.home.join("blobs")).put(&large).unwrap();
        assert!(phone.call(|app| async move { app.blob(&digest).await }).unwrap() == large);

        // A socket that is closed with its answer unread resets the connection, which the daemon has ended too.
        let (address, had_panicked) = (before.addresses[0].clone(), desk.logged("panicked"));
        phone.run(async {
            let mut socket = TcpStream::connect(address).unwrap();
            socket.write_all(b"GET /nothing HTTP/1.0\r\n\r\n").unwrap();
            assert_eq!(socket.peek(&mut [0]).unwrap(), 1);
        });
        card(&desk, &phone, "c")(&phone);
        desk.until_board("a:merged b:merged c:merged");
        assert_eq!(desk.logged("panicked"), had_panicked);

        desk.kill_daemon();
        desk.serve();
        assert_eq!(embedded(&desk, "the tailnet again", is_connected), before);
        card(&desk, &phone, "d")(&phone);
        desk.until_board("a:merged b:merged c:merged d:merged");

        desk.ok(&["tailscale", "down"]);
        desk.kill_daemon();
        desk.serve();
        assert!(desk.json(&["tailscale", "status"])["embedded"].is_null());
    });
}

#[test]
#[cfg_attr(not(feature = "test-rig"), ignore = "needs `make test`")]
fn the_embedded_tailscale_outwaits_the_control_server_and_joins_by_login_again_when_its_key_expires() {
    on_a_tailnet(|rig| {
        rig.order("require-login");
        let mut desk = Desk::empty();
        desk.serve();
        let down = desk.refused(&["tailscale", "up", "--control-url", CONTROL, "--hostname", "desk"]);
        assert!(down.contains("control server cannot be reached"), "{down}");
        rig.order("start-control");
        let needs_login = |it: &Standing| matches!(it, Standing::NeedsLogin { url: Some(_) });
        embedded(&desk, "a login URL", needs_login);

        let mut up = desk.command(binary("crossing"));
        let mut up =
            up.args(["tailscale", "up"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(up.stderr.take().unwrap()).lines().map(Result::unwrap);
        rig.order(&format!("log-in desk {}", said.find(|line| line.starts_with(CONTROL)).unwrap()));
        assert!(up.wait_with_output().unwrap().status.success());

        desk.kill_daemon();
        rig.order("expire desk");
        rig.order("require-login");
        desk.serve();
        let Some(Standing::NeedsLogin { url: Some(url) }) =
            embedded(&desk, "a new login", needs_login).embedded
        else {
            unreachable!()
        };
        rig.order(&format!("log-in desk {url}"));
        embedded(&desk, "the tailnet", is_connected);
    });
}
