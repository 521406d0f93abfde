//! An agent's login, with no terminal.

use std::fs;

use serde_json::json;

use super::screen::{Screen as _, Window, log_in};
use crate::harness::{Desk, Ran, binary, eventually, feature, write_program};
use crate::loopback_model::{KEY, LoopbackModel};
use crate::real_agents::{CLAUDE, make};

const TOKEN: &str = "sk-ant-oat01-a-dummy-for-the-loopback-model";

/// The real logins need an account. This draws as `setup-token` does: only on a terminal, and with cursor moves.
const SETUP_TOKEN: &str = r#"#!/bin/sh
[ "$1" = setup-token ] && [ -t 0 ] && [ -t 1 ] || exit 1
echo $$ >"$0.id"
until [ -e "$0.gate" ]; do sleep 0.05; done
printf 'Your\033[6GOAuth token:\r\n\033[33msk-ant-oat01-a-dummy'
printf '\033[21G-for-the-loopback-model\033[39m\r\n\r\nStore\033[7Gthis token securely.\r\n'
"#;

#[test]
fn the_window_logs_an_agent_in_by_a_pasted_key_or_a_browser_and_keeps_the_secret_in_one_file() {
    let model = LoopbackModel::start(make);
    let mut desk = Desk::empty();
    desk.env = model.variables();
    let config = format!("review = []\n[agent]\n{CLAUDE}\n[[check]]\nname = 'tests'\nrun = 'true'\n");
    desk.commit(&[("crossing.toml", &config)], "Start");
    desk.serve();
    desk.ok(&["init"]);
    desk.run(&["start", "--plan", &desk.plan_file(&[feature("a", json!({}))])]);
    desk.wait();

    let (owner, claude) = (desk.home.with_file_name("owner"), desk.scripts().join("claude"));
    write_program(&claude, SETUP_TOKEN);
    let path = format!(
        "PATH='{}:{}':$PATH",
        desk.scripts().display(),
        binary("crossing").with_file_name("").display()
    );
    fs::write(owner.join(".profile"), path).unwrap();
    let _session = log_in(&mut desk);
    let mut window = Window::open(&desk, &[]);

    window.until_text("Needs a login");
    window.click("Log in");
    window.write("//input[@type='password']", "sk-proj-of-another-vendor");
    window.click("Save");
    window.until_text("That is an OpenAI key");
    window.run("document.querySelector('dialog form').reset()");
    window.write("//input[@type='password']", KEY);
    window.click("Save");
    desk.until_board("a:implemented");
    window
        .until("the end of the sheet", |window| (!window.text().contains("API key or token")).then_some(()));
    assert_eq!(model.requests()[0].secret, KEY);

    window.go("#/settings");
    window.until_text("API key · saved in Crossing");
    window.click("Change");
    window.click("Log in with a browser");
    let id = eventually("the login", || {
        fs::read_to_string(claude.with_extension("id")).ok()?.trim().parse::<u32>().ok()
    });
    window.click("Cancel");
    let is_alive = || fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|it| !it.is_empty());
    eventually("its end", || (!is_alive()).then_some(()));
    desk.open_gate("claude");
    window.click("Log in with a browser");
    window.until_text("Subscription · saved in Crossing");

    for (secret, files) in [(TOKEN, "state/logins/claude\n"), (KEY, "")] {
        let mut grep = desk.command("grep");
        grep.current_dir(desk.folder.path()).args(["-rlF", secret, "state", "owner", "daemon.log"]);
        assert_eq!(Ran::of(&mut grep).stdout, files);
    }
}
