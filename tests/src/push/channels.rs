//! Each service's rules: its credentials, its retries and its dead tokens.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt as _;
use std::time::SystemTime;

use crossing_model::{Code, DeviceKind, PushService, Timestamp};
use crossing_protocol::{Command, PushCommand};
use serde_json::{Value, json};

use super::implement;
use super::rig::{APNS_TOKEN, FCM_TOKEN, PASSWORD, Rig, apns_token, register};
use crate::harness::{Ran, eventually};
use crate::link::{block_on, desktop, outcome};
use crate::tailnet::stand_in::{NAME, StandIn};

fn fcm_error(status: u16, code: &str) -> Value {
    let detail = json!({ "@type": "type.googleapis.com/google.firebase.fcm.v1.FcmError", "errorCode": code });
    json!({ "status": status, "json": { "error": { "code": status, "details": [detail] } } })
}

fn doctor(rig: &Rig) -> Vec<String> {
    let warnings = rig.desk.findings("push").into_iter().filter(|it| it["state"] != "ok");
    warnings.map(|it| it["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_push_is_retried_as_each_service_says_until_it_is_accepted_even_after_a_kill() {
    let mut rig = Rig::with_every_channel("");
    rig.answer("apns", json!({ "status": 503, "json": { "reason": "ServiceUnavailable" } }));
    rig.answer("fcm", json!({ "status": 503, "headers": { "retry-after": "7200" } }));
    rig.answer(
        "web",
        json!({ "status": 429, "headers": { "retry-after": "Fri, 01 Jan 2100 00:00:00 GMT" } }),
    );
    rig.control(json!(["cutNtfy", true]));
    let began = Timestamp::from(SystemTime::now());
    implement(&rig.desk, &["a"]);
    let retries = |rig: &Rig| rig.view().channels.iter().map(|it| it.retry_at).collect::<Option<Vec<_>>>();
    let before = eventually("four failures", || retries(&rig));
    for (retry_at, minutes) in before.iter().zip([15, 120, 24 * 60]) {
        assert!(*retry_at >= began.plus_millis(minutes * 60_000), "{before:?}");
    }
    eventually("a third failure", || rig.channel(PushService::Ntfy).problem);
    assert!(doctor(&rig).concat().contains("keeps failing. ntfy cannot be reached"));

    rig.desk.kill_daemon();
    rig.control(json!(["cutNtfy", false]));
    rig.desk.serve();
    rig.until_pushes("ntfy", 1);
    let after = rig.view().channels;
    assert!(
        after.iter().zip(&before).take(3).all(|(channel, at)| channel.retry_at == Some(*at)),
        "{after:?}"
    );
    // A test that is accepted ends the wait.
    assert_eq!(rig.counts(), [1; 4]);
    assert!(rig.view().channels.iter().all(|it| it.problem.is_none() && it.retry_at.is_none()));
}

#[test]
fn a_credential_is_used_again_until_its_service_says_that_it_has_expired() {
    let mut rig = Rig::with_every_channel("");
    rig.counts();
    rig.answer("apns", json!({ "status": 403, "json": { "reason": "ExpiredProviderToken" } }));
    rig.control(json!(["expireAccessTokens"]));
    rig.counts();
    for (service, wanted) in [("apns", [true, false, true]), ("fcm", [true, false, true]), ("web", [true; 3])]
    {
        let accepted = rig.control(json!(["accepted", service]));
        let same = accepted
            .as_array()
            .unwrap()
            .windows(2)
            .map(|pair| pair[0]["credential"] == pair[1]["credential"]);
        assert_eq!(same.collect::<Vec<_>>(), wanted, "{service}");
    }
}

#[test]
fn a_dead_token_is_dropped_and_one_that_is_only_refused_is_kept() {
    let mut rig = Rig::with_every_channel("");
    rig.answer("apns", json!({ "status": 400, "json": { "reason": "BadDeviceToken" } }));
    rig.answer("fcm", fcm_error(403, "SENDER_ID_MISMATCH"));
    rig.answer("web", json!({ "status": 403 }));
    let ran = rig.desk.run(&["notify", "test"]);
    assert!(ran.exit == 1 && ran.stdout.contains("APNs answered 400 BadDeviceToken."), "{ran:?}");
    let failing: Vec<_> = rig.view().channels.iter().map(|it| (it.problem.is_some(), it.retry_at)).collect();
    assert_eq!(failing, [(true, None), (true, None), (true, None), (false, None)]);

    rig.answer("apns", json!({ "status": 410, "json": { "reason": "Unregistered", "timestamp": 1 } }));
    rig.answer("fcm", fcm_error(404, "UNREGISTERED"));
    rig.answer("web", json!({ "status": 410 }));
    implement(&rig.desk, &["a"]);
    eventually("the channels to go", || (rig.view().channels.len() == 1).then_some(()));
    assert_eq!(rig.counts(), [0, 0, 0, 1]);
}

#[test]
fn what_a_wrong_key_kept_back_goes_out_with_the_right_one_and_a_revoked_device_hears_no_more() {
    let mut rig = Rig::new("");
    let phone = rig.pair(DeviceKind::Phone);
    register(&phone, apns_token(), "en").unwrap();
    assert_eq!(doctor(&rig), ["Channel 1, APNs to Phone, needs a key."]);
    rig.add_apns_key("WRONG67890");
    rig.desk.ok(&["notify", "set", "1", "--titles", "on", "--language", "zh-TW"]);
    implement(&rig.desk, &["a"]);
    let problem = eventually("the refusal", || rig.channel(PushService::Apns).problem);
    assert_eq!(problem.message, "APNs answered 403 InvalidProviderToken.");
    rig.add_apns_key("KEY4567890");
    assert_eq!(rig.until_pushes("apns", 1)[0]["body"], "已完成。1 項功能待驗收。");

    rig.desk.ok(&["devices", "revoke", phone.device().as_str()]);
    rig.desk.ok(&["notify", "remove", "apns"]);
    eventually("the channel to go", || rig.view().channels.is_empty().then_some(()));
    let kept = std::fs::read_dir(rig.desk.home.join("push")).unwrap();
    assert_eq!(kept.count(), 1, "only the desktop's own key for Web Push is left");
}

#[test]
fn keys_and_tokens_are_only_in_private_files_of_their_own() {
    let mut rig = Rig::with_every_channel("");
    let url = format!("{}/other", rig.fact("ntfy")).replace("//", &format!("//owner:{PASSWORD}@"));
    rig.desk.ok(&["notify", "add", "ntfy", &url]);
    rig.control(json!(["cutNtfy", true]));
    let shown = rig.desk.run(&["notify", "test"]).stdout + &rig.desk.ok(&["notify", "--json"]);
    let in_key = |pem: &str| pem.lines().nth(2).unwrap().to_owned();
    let keys = [in_key(rig.fact("apple")), in_key(rig.facts["google"]["private_key"].as_str().unwrap())];
    for secret in [&keys[0], &keys[1], APNS_TOKEN, FCM_TOKEN, rig.fact("auth"), PASSWORD] {
        assert!(!shown.contains(secret) && !rig.desk.logged(secret), "{secret}");
        let files = Ran::of(rig.desk.command("grep").args(["-rlFe", secret]).arg(&rig.desk.home)).ok();
        for file in files.lines().map(std::path::Path::new) {
            assert_eq!(file.parent().unwrap(), rig.desk.home.join("push"));
            assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        }
    }
}

#[test]
fn a_token_cannot_aim_the_daemon_at_another_place() {
    let mut rig = Rig::with_every_channel("");
    let bystander = TcpListener::bind("127.0.0.1:0").unwrap();
    let (place, browser) = (bystander.local_addr().unwrap(), rig.pair(DeviceKind::Browser));
    let endpoints = [
        format!("https://{place}/web"),
        format!("https://fcm.googleapis.com@{place}/"),
        format!("https://{place}/.push.apple.com"),
        rig.fact("origin").replace("https", "http"),
    ];
    for endpoint in endpoints {
        assert_eq!(
            outcome(register(&browser, rig.subscription(&endpoint), "en")),
            Err(Code::Forbidden),
            "{endpoint}"
        );
    }
    let (mut path, mut keyless) = (apns_token(), rig.subscription(rig.fact("origin")));
    (path["token"], keyless["p256dh"]) = ("../../token".into(), "AAAA".into());
    for token in [path, keyless] {
        assert_eq!(outcome(register(&browser, token, "en")), Err(Code::Invalid));
    }
    rig.answer("web", json!({ "status": 307, "headers": { "location": format!("https://{place}/") } }));
    assert!(rig.desk.run(&["notify", "test", "3"]).stdout.contains("Web Push answered 307."));
    bystander.set_nonblocking(true).unwrap();
    assert!(bystander.accept().is_err());
}

#[test]
fn ntfy_takes_a_random_topic_a_token_or_a_password() {
    let rig = Rig::new("");
    let desk = &rig.desk;
    assert!(desk.ok(&["pair"]).contains("crossing notify add ntfy"));
    assert!(desk.refused(&["notify", "test"]).contains("crossing notify add ntfy"));
    let random = desk.json(&["notify", "add", "ntfy"]);
    let (server, topic) = random["url"].as_str().unwrap().rsplit_once('/').unwrap();
    assert_eq!((server, topic.len()), (rig.fact("ntfy"), 33));
    assert_eq!(random["subscribe"], format!("{}/{topic}?secure=false", server.replace("http", "ntfy")));
    assert!(!desk.ok(&["pair"]).contains("ntfy"));
    desk.ok(&["notify", "test"]);
    assert_eq!(rig.topic(topic)[0]["body"], "This is a test. Pushes reach you.");
    desk.ok(&["notify", "remove", "1"]);

    rig.ntfy("user", &["add", "--role=admin", "owner"]);
    rig.ntfy("access", &["everyone", "guarded", "read-only"]);
    let said = rig.ntfy("token", &["add", "owner"]);
    let token = said.split_whitespace().find(|word| word.starts_with("tk_")).unwrap();
    let url = format!("{server}/guarded");
    desk.ok(&["notify", "add", "ntfy", &url]);
    assert!(desk.run(&["notify", "test"]).stdout.contains("ntfy answered 403 forbidden."));
    let with_password = url.replace("//", &format!("//owner:{PASSWORD}@"));
    for way in [&[&*url, "--token", token][..], &[&*with_password]] {
        desk.ok(&[&["notify", "add", "ntfy"], way].concat());
        desk.ok(&["notify", "test"]);
    }
    assert_eq!([rig.topic("guarded").len(), rig.view().channels.len()], [2, 1]);

    for bad in [server, "news", &format!("{server}/two words"), &format!("{server}/news?x=/y")] {
        assert!(
            desk.refused(&["notify", "add", "ntfy", bad]).contains("not the address of an ntfy topic"),
            "{bad}"
        );
    }
    let not_a_key = rig.file("AuthKey_KEY4567890.p8", "{}");
    assert!(desk.refused(&["notify", "add", "fcm", &not_a_key]).contains("Service accounts"));
    assert!(desk.refused(&["notify", "add", "apns", &not_a_key, "--team-id", "TEAM567890"]).contains(".p8"));
}

#[test]
fn a_tap_in_ntfy_opens_the_web_shell_until_the_phone_app_is_paired() {
    let rig = Rig::new("");
    let phone = rig.pair(DeviceKind::Phone);
    let tailscale = StandIn::on(&rig.desk);
    tailscale.issue();
    tailscale.tell(|told| told.status["CertDomains"] = json!([NAME]));
    rig.desk.ok(&["tailscale", "status"]);
    let web_shell = eventually("HTTPS", || desktop(&phone).reach.web_shell().map(str::to_owned));
    rig.desk.ok(&["notify", "add", "ntfy", &format!("{}/news", rig.fact("ntfy"))]);
    rig.desk.ok(&["notify", "test"]);
    block_on(phone.command(Command::Push { command: PushCommand::OpensLinks })).unwrap();
    rig.desk.ok(&["notify", "test"]);
    let links: Vec<_> = rig.topic("news").iter().map(|push| push["click"].clone()).collect();
    assert_eq!(links, [format!("{web_shell}/#/inbox"), "crossing://inbox".to_owned()]);
}
