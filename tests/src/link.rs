//! Who may call the daemon, and what a device's signature is good for.

mod limits;
mod owner;
mod rescue;

use std::io::Read;

use crossing_client::Connection;
use crossing_link::DeviceKey;
use crossing_model::{Code, Decision, DeviceKind, Digest, SignedVerdict};
use crossing_protocol::Command;
pub use owner::{Answer, Owner, block_on, code, desktop, outcome, pair};

use crate::harness::eventually;

pub const PNG: &[u8] = include_bytes!("../../src-tauri/icons/32x32.png");

/// Every other route of the table must refuse a caller who is not paired.
const OPEN: [&str; 3] = ["/api/challenge", "/api/pair", "/api/session"];

#[test]
fn a_pairing_code_pairs_one_device() {
    let owner = Owner::new();
    let code = code(&owner.cli);
    let phone = pair(&code).unwrap();
    assert_eq!(outcome(pair(&code)), Err(Code::Unpaired));

    let devices: Vec<_> =
        desktop(&phone).devices.into_iter().map(|it| (it.id, it.kind, it.may_verify)).collect();
    assert_eq!(
        devices,
        [(owner.cli.device(), DeviceKind::Cli, true), (phone.device(), DeviceKind::Phone, true)]
    );
}

#[test]
fn a_desktop_with_another_fingerprint_is_never_told_the_secret() {
    let owner = Owner::new();
    let right = code(&owner.cli);
    let mut wrong = right.clone();
    wrong.desktop.fingerprint = Digest::of(b"another certificate");
    let problem = pair(&wrong).err().unwrap();
    assert!(problem.message.contains("certificate"), "{problem:?}");
    assert_eq!(outcome(pair(&right)), Ok(()));
}

#[test]
fn every_route_but_the_three_for_proving_a_key_refuses_an_unpaired_or_revoked_caller() {
    let owner = Owner::new();
    let (phone, key) = owner.phone();
    let revoked = owner.bearer(&key);
    let blob = block_on(phone.upload(PNG.into())).unwrap();
    owner.command(Command::RevokeDevice { device: phone.device() });

    let mut routes = crossing_server::routes();
    routes.retain(|route| !OPEN.contains(&route.path));
    assert!(routes.len() >= 6);
    for route in routes {
        let path = route.path.replace("{*key}", "desktop").replace("{digest}", blob.as_str());
        let path = path.replace(['{', '*', '}'], "");
        let call = |headers: &[&str]| owner.http(&format!("{} {path}", route.method), headers, "").refusal();
        assert_eq!(call(&[]), (401, Code::Unpaired), "{path}");
        assert_eq!(
            call(&[&revoked.replace(phone.device().as_str(), owner.cli.device().as_str())]).1,
            Code::Unpaired
        );
        assert_eq!(call(&[&revoked]), (401, Code::Revoked), "{path}");
    }
    assert_eq!(
        owner.http("POST /api/session", &[], &owner.proof(&key, &key)).refusal(),
        (401, Code::Revoked)
    );
}

#[test]
fn a_session_needs_a_fresh_challenge_signed_by_a_paired_key() {
    let owner = Owner::new();
    let ((_, key), stranger) = (owner.phone(), DeviceKey::generate());
    let session = |proof: &str| owner.http("POST /api/session", &[], proof);
    assert_eq!(session(&owner.proof(&key, &stranger)).refusal(), (403, Code::BadSignature));
    assert_eq!(session(&owner.proof(&stranger, &stranger)).refusal(), (401, Code::Unpaired));
    assert_eq!(session("{").refusal(), (400, Code::Invalid));

    let proof = owner.proof(&key, &key);
    assert_eq!(session(&proof).status, 200);
    assert_eq!(session(&proof).refusal(), (429, Code::Busy));
}

#[test]
fn revoking_a_device_ends_its_stream_before_any_later_change() {
    let owner = Owner::new();
    let (phone, _) = owner.phone();
    let invitation = code(&phone);
    let mut stream = block_on(phone.changes(None)).unwrap();
    assert!(block_on(stream.next()).unwrap().reset);

    let revoked = owner.command(Command::RevokeDevice { device: phone.device() }).cursor;
    while let Ok(changes) = block_on(stream.next()) {
        assert!(changes.cursor.count < revoked.count, "{changes:?}");
    }
    assert_eq!(outcome(block_on(phone.changes(None))), Err(Code::Revoked));
    assert_eq!(outcome(pair(&invitation)), Err(Code::Unpaired));
}

#[test]
fn a_quiet_stream_has_heartbeats_and_a_silent_connection_is_closed() {
    let owner = Owner::new();
    let mut silent = owner.dial();
    let mut stream = block_on(owner.cli.changes(None)).unwrap();
    while block_on(stream.next()).map(|it| it.reset || !it.put.is_empty()).unwrap() {}
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
}

#[test]
fn another_site_or_name_is_refused_even_with_a_token() {
    let owner = Owner::new();
    let token = owner.bearer(&owner.phone().1);
    let status = |path: &str, header: &str| owner.http(&format!("GET {path}"), &[&token, header], "").status;
    for path in ["/", "/api/views/desktop"] {
        assert_eq!(status(path, &format!("origin: http://{}", owner.address)), 200);
        assert_eq!(status(path, "origin: http://site.example"), 403);
        assert_eq!(status(path, "host: site.example"), 403);
    }
}

#[test]
fn a_verdict_counts_only_as_its_own_device_signed_it() {
    let owner = Owner::new();
    owner.implement(&["a"]);
    let (phone, _) = owner.phone();
    let (verified, sent_back) =
        (owner.verdict("a", Decision::Verified, ""), owner.verdict("a", Decision::SentBack, "No"));
    let honest = phone.sign(&owner.project, verified.clone());
    for forged in [
        DeviceKey::generate().sign_verdict(&owner.project, verified.clone()),
        owner.cli.sign(&owner.project, verified.clone()),
        phone.sign(&"another".into(), verified.clone()),
        SignedVerdict { verdict: verified, ..phone.sign(&owner.project, sent_back.clone()) },
    ] {
        assert_eq!(owner.give(&phone, forged), Err(Code::BadSignature));
    }

    // A new commit voids a signature, and the signature fits no other commit.
    assert_eq!(owner.give(&phone, phone.sign(&owner.project, sent_back)), Ok(()));
    owner.desk.wait();
    assert_eq!(owner.give(&phone, honest.clone()), Err(Code::MovedOn));
    let moved = SignedVerdict { verdict: owner.verdict("a", Decision::Verified, ""), ..honest };
    assert_eq!(owner.give(&phone, moved), Err(Code::BadSignature));
    assert_eq!(owner.desk.board(), "a:implemented");
}

#[test]
fn a_withdrawn_right_to_verify_comes_back_by_no_restart_or_invitation() {
    let mut owner = Owner::new();
    owner.implement(&["a"]);
    let (phone, _) = owner.phone();
    let verify = |owner: &Owner, device: &Connection| {
        owner.give(device, device.sign(&owner.project, owner.verdict("a", Decision::Verified, "")))
    };
    let allow = |device: &Connection, allowed| Command::AllowVerdicts { device: device.device(), allowed };
    let earlier = code(&owner.cli);
    block_on(phone.command(allow(&owner.cli, false))).unwrap();
    let invited = [pair(&earlier).unwrap(), pair(&code(&owner.cli)).unwrap()];
    owner.desk.kill_daemon();
    owner.desk.serve();

    for device in invited.iter().chain([&owner.cli]) {
        assert_eq!(verify(&owner, device), Err(Code::Forbidden));
        assert_eq!(outcome(block_on(device.command(allow(device, true)))), Err(Code::Forbidden));
    }
    block_on(phone.command(allow(&owner.cli, true))).unwrap();
    assert_eq!(verify(&owner, &owner.cli), Ok(()));
}

#[test]
fn a_restarted_daemon_keeps_its_port_and_its_devices() {
    let mut owner = Owner::new();
    let (phone, key) = owner.phone();
    let token = owner.bearer(&key);
    owner.desk.kill_daemon();
    assert_eq!(outcome(block_on(Connection::local(&owner.desk.home))), Err(Code::Unreachable));

    assert_eq!(owner.desk.serve(), owner.address);
    assert!(owner.address.starts_with("127.0.0.1:"));
    assert_eq!(owner.http("GET /api/views/desktop", &[&token], "").status, 401);
    assert_eq!(desktop(&phone).devices.len(), 2);
}

#[test]
fn a_daemon_whose_port_is_taken_says_so_comes_back_to_it_and_keeps_devices_paired_meanwhile() {
    let mut owner = Owner::new();
    let early = owner.phone().0;
    owner.desk.kill_daemon();
    let other_program = eventually("the port", || std::net::TcpListener::bind(&owner.address).ok());
    let port = other_program.local_addr().unwrap().port();
    let spare = owner.desk.serve();
    owner.desk.kill_daemon();
    assert_eq!(owner.desk.serve(), spare);
    let late = pair(&code(&block_on(Connection::local(&owner.desk.home)).unwrap())).unwrap();
    assert_eq!(desktop(&late).reach.taken_port, Some(port));
    let warning = owner.desk.run(&["status"]).stderr;
    assert!(warning.contains(&format!("Another program has port {port}")), "{warning}");

    drop(other_program);
    let reach = eventually("the port", || Some(desktop(&late).reach).filter(|it| it.taken_port.is_none()));
    assert_eq!(reach.addresses, [owner.address.clone()]);
    assert_eq!((desktop(&early).devices.len(), owner.desk.run(&["status"]).stderr.as_str()), (3, ""));
    owner.desk.kill_daemon();
    assert_eq!(owner.desk.serve(), owner.address);
    eventually("both to see one desktop", || (desktop(&early) == desktop(&late)).then_some(()));
}

#[test]
fn a_blob_is_never_a_page_and_is_checked_against_its_digest() {
    let owner = Owner::new();
    owner.desk.script("a", "echo '<svg><script>alert(1)</script></svg>' >a.txt");
    owner.implement(&["a"]);
    let token = owner.bearer(&owner.phone().1);
    let patch = owner.card("a").evidence.unwrap().files[0].patch.clone().unwrap();

    let answer = owner.http(&format!("GET /api/blobs/{patch}"), &[&token], "");
    assert!(answer.body.contains("<script>"));
    assert_eq!(
        ["content-type", "x-content-type-options", "cache-control"].map(|name| answer.header(name)),
        ["application/octet-stream", "nosniff", "private, max-age=31536000, immutable"]
    );
    assert_eq!(owner.http("GET /api/blobs/..%2Fcli.key", &[&token], "").refusal(), (404, Code::NotFound));
    assert_eq!(outcome(block_on(owner.cli.upload(b"<svg/>".into()))), Err(Code::Invalid));

    let mut grep = owner.desk.command("grep");
    let stored =
        crate::harness::Ran::of(grep.args(["-rlF", "+<svg>"]).arg(owner.desk.home.join("blobs"))).ok();
    std::fs::remove_file(stored.trim()).and_then(|()| std::fs::write(stored.trim(), "rot")).unwrap();
    assert_eq!(outcome(block_on(owner.cli.blob(&patch))), Err(Code::Environment));
}

#[test]
fn the_ui_comes_from_the_binary_under_a_strict_policy() {
    let owner = Owner::new();
    let page = owner.http("GET /", &[], "");
    let policy = page.header("content-security-policy");
    assert!(
        policy.starts_with("default-src 'none'; script-src 'self';") && !policy.contains("unsafe"),
        "{policy}"
    );

    let script = page.body.split('"').find(|part| part.ends_with(".js")).unwrap();
    let script = owner.http(&format!("GET {script}"), &["accept-encoding: gzip, br"], "");
    assert_eq!(
        ["content-type", "content-encoding", "cache-control"].map(|name| script.header(name)),
        ["text/javascript", "gzip", "max-age=31536000, immutable"]
    );
    assert_eq!(owner.http("GET /../cli.key", &[], "").refusal(), (404, Code::NotFound));
}
