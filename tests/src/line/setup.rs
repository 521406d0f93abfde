//! The set-up, the binding, the listener, and the connector's life in the daemon.

use std::io::{Read as _, Write as _};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt as _;

use reqwest::Method;
use serde_json::json;

use super::phone::{OWNER, Phone, TUNNEL, code_in, from, text};
use super::stand_in::{BOT, SECRET, TOKEN};
use crate::harness::{Desk, eventually};
use crate::link::block_on;
use crate::tailnet::stand_in::{NAME, StandIn};

const STRANGER: &str = "Uffffffffffffffffffffffffffffffff";

#[test]
fn setup_says_what_is_wrong_and_the_listener_serves_only_signed_webhooks() {
    let phone = Phone::beside(Desk::new());
    let folder = phone.desk.home.join("connectors/line");
    let url = ["--url", TUNNEL];
    for (input, options, why) in [
        ("", &url, "The channel secret is missing."),
        ("secret\nwrong\n", &url, "does not accept the channel access token"),
        ("", &["--url", "http://hooks.example.invalid"], "LINE cannot call"),
    ] {
        let ran = phone.setup_with(input, options);
        assert!(ran.exit == 1 && ran.stderr.contains(why) && !folder.exists(), "{ran:?}");
    }
    assert_eq!(phone.doctor(), "");
    let unpublished = phone.setup_with(&format!("wrong\n{TOKEN}"), &[]);
    assert!(unpublished.exit == 1 && unpublished.stderr.contains("--url URL or --funnel"), "{unpublished:?}");
    let port = phone.file("port");
    assert!(phone.setup_with("", &url).stderr.contains("not the one that LINE signs with"));
    phone.line.world().is_switched_off = true;
    assert!(phone.setup_with(SECRET, &[]).stderr.contains("Switch on \"Use webhook\""));
    phone.line.world().is_switched_off = false;
    assert_eq!(
        phone.doctor(),
        format!(
            "warning: No LINE account is bound, so every message is ignored.\n\
             ok: LINE reaches {TUNNEL}/webhook. 200 of this month's 200 pushes are left.\n"
        )
    );
    assert_eq!(phone.file("port"), port);
    for file in folder.read_dir().unwrap() {
        assert_eq!(file.unwrap().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    // LINE's own example.
    let (body, signature) =
        (format!(r#"{{"destination":"{BOT}","events":[]}}"#), "GhRKmvmHys4Pi8DxkF4+EayaH0OqtJtaZxgTD9fMDLs=");
    let post = |path: &str, body: &str, signature: &str| {
        let call = phone
            .line
            .request(Method::POST, &format!("{TUNNEL}{path}"))
            .header("x-line-signature", signature);
        block_on(async { call.body(body.to_owned()).send().await }).unwrap().status().as_u16()
    };
    assert_eq!(post("/webhook", &body, signature), 200);
    assert_eq!([post("/webhook", &format!("{body} "), signature), post("/webhook", &body, "")], [401; 2]);
    assert_eq!([post("/api/challenge", &body, signature), phone.fetch(&format!("{TUNNEL}/")).0], [404; 2]);
    let (mut socket, mut answer) = (TcpStream::connect(format!("127.0.0.1:{port}")).unwrap(), [0; 12]);
    write!(socket, "POST /webhook HTTP/1.1\r\nhost: it\r\ncontent-length: {}\r\n\r\n", (1 << 20) + 1)
        .unwrap();
    socket.read_exact(&mut answer).unwrap();
    assert_eq!(&answer, b"HTTP/1.1 413");
}

#[test]
fn a_code_binds_one_account_once_and_everybody_else_is_ignored() {
    let phone = Phone::beside(Desk::new());
    let bind = || code_in(&phone.desk.ok(&["line", "bind"]));
    let is_bound = || !phone.file("state")["owner"].is_null();

    let code = code_in(&phone.setup(&["--url", TUNNEL]).ok());
    let wrong = format!("{:08}", (code.parse::<u32>().unwrap() + 1) % 100_000_000);
    phone.deliver(&[(); 5].map(|()| from(STRANGER, text(&wrong))));
    phone.deliver(&[text(&code)]);
    assert!(!is_bound());
    let code = bind();
    phone.age("code", "/until");
    phone.deliver(&[text(&code)]);
    assert!(!is_bound());

    let code = bind();
    let in_group = |words: &str| {
        let mut event = text(words);
        event["source"] =
            json!({ "type": "group", "groupId": "Ca56f94637c00000000000000000000aa", "userId": OWNER });
        event
    };
    phone.deliver(&[in_group(&code)]);
    phone.deliver(&[(); 4].map(|()| from(STRANGER, text(&wrong))));
    let wide: String = code.chars().map(|it| char::from_u32(u32::from(it) + 0xfee0).unwrap()).collect();
    phone.say(&format!(" {wide} ")).has(&["This account is now bound"]);

    let mut standby = text("status");
    standby["mode"] = "standby".into();
    let ignored = [from(STRANGER, text(&code)), from(STRANGER, text("status")), in_group("status"), standby];
    assert_eq!(phone.deliver(&ignored), Some(200));
    phone.say("my secret idea");

    phone.send(from(STRANGER, text(&bind()))).has(&["now bound"]);
    phone.deliver(&[text("status")]);
    assert!(!phone.send(from(STRANGER, text("mine"))).text.contains("secret idea"));
}

#[test]
fn the_connector_waits_for_its_port_ends_when_it_is_revoked_and_comes_back_with_a_new_setup() {
    let mut phone = Phone::bound(Desk::new(), &[]);
    let address = format!("127.0.0.1:{}", phone.file("port"));
    let standing = |phone: &Phone| phone.file("standing")["said"].to_string();

    phone.until_written_off();
    phone.desk.kill_daemon();
    let squatter = TcpListener::bind(&address).unwrap();
    phone.desk.serve();
    eventually("the failure", || standing(&phone).contains("Cannot listen").then_some(()));
    drop(squatter);
    eventually("another try", || standing(&phone).contains("It listens").then_some(()));
    phone.say("help").has(&["Only the app can verify."]);

    let devices = phone.desk.json(&["devices"]);
    let device = devices["devices"].as_array().unwrap().iter().find(|it| it["name"] == "LINE").unwrap();
    assert_eq!(device["may_verify"], false);
    phone.until_written_off();
    phone.desk.ok(&["devices", "revoke", device["id"].as_str().unwrap()]);
    eventually("the port to close", || TcpStream::connect(&address).err());
    assert_eq!(phone.doctor(), "note: This device was revoked.\n");

    assert_eq!(phone.setup_with("", &[]).ok(), "Your account is still bound.\n");
    phone.say("status").has(&["No goal is open."]);
    phone.desk.ok(&["line", "remove"]);
    eventually("the port to close", || TcpStream::connect(&address).err());
    assert_eq!(phone.desk.home.join("connectors").read_dir().unwrap().count(), 0);
}

#[cfg(target_os = "linux")]
#[test]
fn no_job_reaches_the_listener_even_where_its_port_is_allowed() {
    let phone = Phone::bound(Desk::new(), &[]);
    let (desk, ours, other) = (&phone.desk, phone.file("port"), phone.line.api.rsplit(':').next().unwrap());
    let config = desk
        .read("crossing.toml")
        .unwrap()
        .replace("[sandbox]", &format!("[sandbox]\nports = [{ours}, {other}]"));
    desk.commit(&[("crossing.toml", &config)], "Allow two ports");
    desk.script("a", &format!("for port in {ours} {other}; do curl -so /dev/null --noproxy '*' 127.0.0.1:$port && echo $port; done >a.txt"));
    desk.run_one();
    assert_eq!(desk.git(&["show", &format!("{}:a.txt", desk.field("a", "commit"))]), other);
}

#[test]
fn funnel_gets_a_port_of_its_own_beside_what_tailscale_serves() {
    let phone = Phone::beside(Desk::new());
    let tailscale = StandIn::on(&phone.desk);
    let theirs = json!({
        "TCP": { "443": { "HTTPS": true } },
        "Web": { format!("{NAME}:443"): { "Handlers": { "/": { "Proxy": "http://127.0.0.1:3000" } } } },
        "AllowFunnel": {},
        "Foreground": { "session": { "TCP": { "8443": { "HTTPS": true } } } },
        "Services": { "svc:photos": {} },
    });
    assert!(phone.setup(&["--funnel"]).stderr.contains("give this machine the `funnel` attribute"));
    tailscale.issue();
    tailscale.tell(|told| {
        told.status["CertDomains"] = json!([NAME]);
        told.status["Self"]["CapMap"] = json!({ "https": null, "funnel": null });
    });
    assert!(phone.setup(&["--funnel"]).stderr.contains("sudo tailscale set --operator"));

    // The owner's own change comes between the set-up's read and its write.
    tailscale.serving().is_writable = true;
    tailscale.serving().meanwhile = Some(theirs.clone());
    phone.setup(&["--funnel"]).ok();
    let (mut merged, host) = (theirs.clone(), format!("{NAME}:10000"));
    merged["TCP"]["10000"] = json!({ "HTTPS": true });
    merged["Web"][&host] =
        json!({ "Handlers": { "/": { "Proxy": format!("http://127.0.0.1:{}", phone.file("port")) } } });
    merged["AllowFunnel"][&host] = true.into();
    assert_eq!(tailscale.serving().config, merged);
    assert_eq!(phone.line.world().endpoint, Some(format!("https://{host}/webhook")));
    phone.setup(&[]).ok();
    assert_eq!(tailscale.serving().config, merged);

    phone.say(&code_in(&phone.desk.ok(&["line", "bind"])));
    phone.desk.ok(&["tailscale", "status"]);
    let reach = crate::tailnet::until_reach(&phone.desk, "HTTPS", |reach| reach.web_shell().is_some());
    phone.desk.run_one();
    phone.push().has(&[&format!("{}/?openExternalBrowser=1#/feature/", reach.web_shell().unwrap())]);

    phone.desk.ok(&["line", "remove"]);
    assert_eq!(tailscale.serving().config, theirs);
    phone.setup(&["--funnel"]).ok();
    assert_ne!(tailscale.serving().config, theirs);
    phone.desk.ok(&["uninstall", "--unmerged", "drop", "--yes"]);
    assert_eq!(tailscale.serving().config, theirs);
}
