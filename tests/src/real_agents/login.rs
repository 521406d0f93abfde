//! `crossing agent`, and a login that goes bad while goals run.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::evidence::column;
use crate::harness::{Ran, binary, write_program};

const TOKEN: &str = "sk-ant-oat01-a-dummy-for-the-loopback-model";

fn log_in(desk: &Desk, args: &[&str], input: &str) -> Ran {
    desk.run_with_input(&[&["agent", "login"], args].concat(), input)
}

fn files_that_hold(desk: &Desk, secret: &str) -> String {
    let mut grep = desk.command("grep");
    Ran::of(grep.current_dir(desk.folder.path()).args(["-rlF", secret, "state", "daemon.log"])).stdout
}

#[test]
fn a_refused_login_is_one_inbox_item_and_work_goes_on_after_a_new_one() {
    let renewed = Arc::new(AtomicBool::new(false));
    let is_renewed = renewed.clone();
    let model = LoopbackModel::start(move |prompt| {
        if is_renewed.load(Ordering::SeqCst) { make(prompt) } else { vec![Step::Refuse(401)] }
    });
    let more = "[[check]]\nname = 'no login'\nrun = '! env | grep sk-ant'\n[limits]\nattempts = 1\n";
    let desk = desk_for(&model, CLAUDE, ("CLAUDE_CODE_OAUTH_TOKEN", "an-old-token"), more);
    for id in ["a", "b"] {
        desk.run(&["start", "--plan", &desk.plan_file(&[feature(id, json!({}))])]);
    }
    desk.wait();
    let status = desk.json(&["status"]);
    assert_eq!(status["inbox"].as_array().unwrap().len(), 1, "{status:#}");
    assert_eq!(status["goals"][1]["halt"]["problem"]["code"], "login");
    assert!(desk.ok(&["status"]).contains("crossing agent login claude"));
    eventually("the one notice", || {
        let bodies = column(&desk.json(&["notify"])["notices"], "body");
        (column(&bodies, "english") == json!(["The agent needs you to log in."])).then_some(())
    });

    renewed.store(true, Ordering::SeqCst);
    let said = log_in(&desk, &[], &format!("\u{feff}{TOKEN}\r\n")).ok();
    assert!(said.contains("A subscription, saved") && !said.contains(TOKEN), "{said}");
    desk.wait();
    assert_eq!(desk.board(), "a:implemented b:implemented");
    assert_eq!([&desk.card("a")["attempts"], &desk.card("b")["attempts"]], [1, 1]);
    assert_eq!(model.requests().last().unwrap().secret, TOKEN);
    assert_eq!(desk.json(&["status"])["goals"][0]["budget"]["usage"]["usd"], Value::Null);

    assert_eq!(files_that_hold(&desk, TOKEN), "state/logins/claude\n");
    assert_eq!(files_that_hold(&desk, "an-old-token"), "");
    assert_eq!(desk.home.join("logins/claude").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn codex_waits_for_its_first_login_even_after_a_stop() {
    let model = LoopbackModel::start(make);
    let desk = desk_for(&model, CODEX, ("CODEX_API_KEY", ""), "");
    desk.run(&["start", "--plan", &desk.plan_file(&[feature("a", json!({}))])]);
    desk.then_wait(&["stop"]);
    desk.then_wait(&["resume"]);
    assert!(desk.ok(&["status"]).contains("Codex has no login."));

    assert!(log_in(&desk, &[], KEY).ok().starts_with("Codex: An API key"));
    desk.wait();
    assert_eq!((desk.board().as_str(), model.requests()[0].secret.as_str()), ("a:implemented", KEY));
}

#[test]
fn a_bad_paste_keeps_the_saved_login_and_logout_falls_back() {
    let mut desk = Desk::empty();
    desk.env.push(("ANTHROPIC_API_KEY".to_owned(), KEY.to_owned()));
    let claude = || desk.json(&["agent", "status"])["agents"][0]["login"].clone();
    log_in(&desk, &["claude"], TOKEN).ok();
    let long = "secret".repeat(2000);
    for (agent, pasted) in [
        ("claude", ""),
        ("claude", "secret\nsecret"),
        ("claude", "sk-proj-secret"),
        ("codex", "sk-ant-secret"),
        ("codex", &long),
    ] {
        let ran = log_in(&desk, &[agent], pasted);
        assert!(
            ran.exit == 1 && ran.stderr.contains("Nothing was saved.") && !ran.stderr.contains("secret"),
            "{ran:?}"
        );
    }
    assert_eq!(claude(), json!({"subscription": true, "source": {"kind": "saved"}}));

    assert!(desk.ok(&["agent", "logout"]).contains("An API key, from ANTHROPIC_API_KEY."));
    assert_eq!(claude()["source"], json!({"kind": "variable", "name": "ANTHROPIC_API_KEY"}));
    assert_eq!(desk.json(&["agent", "status"])["agents"][1]["problem"]["code"], "login");
}

/// The real `setup-token` needs a browser and an account, so a script stands in for it.
#[test]
fn on_a_terminal_an_empty_line_runs_setup_token_and_its_token_is_saved() {
    let mut desk = Desk::empty();
    write_program(desk.scripts().join("claude"), "#!/bin/sh\necho \"ran $1\"\n");
    desk.env.push(("PATH".to_owned(), format!("{}:/usr/bin:/bin", desk.scripts().display())));
    let login = format!("tty >name; exec '{}' agent login", binary("crossing").display());
    let (mut script, screen) = (desk.command("script"), desk.scripts().join("screen"));
    script.args(["--quiet", "--return", "--flush", "--echo=always", "--command", &login]).arg(&screen);
    let mut terminal = script.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut keys = terminal.stdin.take().unwrap();
    let shown = || fs::read_to_string(&screen).unwrap_or_default();
    for (request, typed) in [("Paste an API key", ""), ("Paste the token", TOKEN)] {
        eventually(request, || shown().contains(request).then_some(()));
        let settings =
            || Ran::of(desk.command("stty").args(["-F", desk.read("name").unwrap().trim()])).stdout;
        eventually("hidden typing", || settings().split_whitespace().any(|it| it == "-echo").then_some(()));
        writeln!(keys, "{typed}").unwrap();
    }
    assert!(terminal.wait().unwrap().success());
    assert!(shown().contains("ran setup-token") && !shown().contains(TOKEN), "{}", shown());
    assert_eq!(fs::read_to_string(desk.home.join("logins/claude")).unwrap(), TOKEN);
}
