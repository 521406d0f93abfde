//! `crossing service`. A script stands in for the manager, so that no test touches the real one.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt as _;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::harness::{Desk, Ran, binary, feature, write_program};

const ODD: &str = "my 工具 100% $HOME & <more>";
const SECRET: &str = "sk-ant-a-dummy";

/// Its daemon is running, with a PATH that lacks the folder of the stand-ins and of `my-tool`.
fn desk_with(programs: &[&str]) -> (Desk, PathBuf) {
    let mut desk = Desk::empty();
    desk.home.set_file_name(format!("{ODD} home"));
    let mut desk = desk.start_project("");
    let tools = desk.home.with_file_name(ODD);
    fs::create_dir(&tools).unwrap();
    let scripts = programs.iter().map(|name| (*name, include_str!("service/manager.py")));
    for (name, script) in scripts.chain([("my-tool", "#!/bin/sh\n")]) {
        write_program(tools.join(name), script);
    }
    desk.env.push(("PATH".into(), format!("{}:.:/usr/bin:/bin", tools.display())));
    desk.env.extend(
        [("ANTHROPIC_API_KEY", SECRET), ("JAVA_HOME", "/opt/\"a\\ jdk")].map(|(a, b)| (a.into(), b.into())),
    );
    desk.env.push(("CROSSING_NTFY_SERVER".into(), "http://127.0.0.1:0".into()));
    (desk, tools)
}

/// Returns what the manager was asked.
fn lives_as_a_service(programs: &[&str], verify: impl Fn(&Desk, &str)) -> String {
    let (desk, tools) = desk_with(programs);
    let status = || desk.json(&["service", "status"]);
    desk.script("a", "command -v my-tool >/dev/null || gate never; make_file");
    desk.start(&[feature("a", json!({}))]);
    desk.until_at_gate("a");
    assert_eq!(status(), json!({"installed": false, "running": false}));

    // From a copy in a folder with an odd name.
    let program = tools.join("crossing");
    let copy = ["-c", r#"ln "$0" "$1" 2>/dev/null || cp "$0" "$1""#];
    Ran::of(desk.command("sh").args(copy).arg(binary("crossing")).arg(&program)).ok();
    let odd = |arguments: &[&str]| Ran::of(desk.command(&program).args(arguments));
    let installed = odd(&["service", "install"]);
    assert!(installed.stderr.contains("ANTHROPIC_API_KEY, which the service does not get"), "{installed:?}");
    assert!(installed.ok().contains("taken over"));
    desk.wait();
    assert_eq!(desk.board(), "a:implemented", "its work goes on, with the owner's tools");

    let file = status()["file"].as_str().unwrap().to_owned();
    verify(&desk, &file);
    let text = fs::read_to_string(&file).unwrap();
    assert!(text.contains("JAVA_HOME") && !text.contains(SECRET) && !text.contains(":.:"), "{text}");
    assert!(text.contains("CROSSING_NTFY_SERVER"), "new topics would move to the public server: {text}");
    assert!(status()["problem"]["message"].as_str().unwrap().contains("other than this one"));
    let report: Value = serde_json::from_str(&odd(&["doctor", "--json"]).stdout).unwrap();
    let finding = report["checks"].as_array().unwrap().iter().find(|it| it["name"] == "service").unwrap();
    assert_eq!(finding["state"], "ok", "{finding}");

    desk.ok(&["shutdown"]);
    assert_eq!(status()["running"], false);
    assert!(desk.run(&["status"]).stderr.contains("Started the daemon through"));
    assert_eq!(status()["running"], true);

    desk.ok(&["service", "uninstall"]);
    assert!(!fs::exists(file).unwrap());
    assert_eq!(desk.ok(&["shutdown"]), "No daemon is running.\n");
    fs::read_to_string(tools.join("calls")).unwrap().lines().collect::<Vec<_>>().join(", ")
}

#[test]
fn under_systemd_it_takes_over_lingers_and_starts_on_demand() {
    let calls = lives_as_a_service(&["systemctl", "loginctl"], |desk, file| {
        // It reads the file and asks no manager. It only warns of a line that it cannot use.
        let mut verify = desk.command("systemd-analyze");
        let verified =
            Ran::of(verify.env("XDG_RUNTIME_DIR", desk.scripts()).args(["--user", "verify", file]));
        assert!(verified.exit == 0 && !verified.stderr.contains("crossing"), "{verified:?}");
    });
    let expected = "systemctl daemon-reload, systemctl enable, systemctl restart, loginctl enable-linger";
    assert!(calls.starts_with(expected) && calls.ends_with("systemctl disable"), "{calls}");
}

/// The stand-in reads the property list with Python's `plistlib`.
#[test]
fn under_launchd_it_takes_over_and_starts_on_demand() {
    let calls =
        lives_as_a_service(&["launchctl"], |_, file| assert!(file.contains("/Library/LaunchAgents/")));
    assert_eq!(calls.replace("launchctl ", ""), "enable, bootout, bootstrap, kickstart, bootout");
}

#[test]
fn a_manager_that_refuses_never_leaves_the_owner_without_a_daemon() {
    let (desk, tools) = desk_with(&["systemctl", "loginctl"]);
    let refuse = |verb: &str| fs::write(tools.join(format!("refuse-{verb}")), "").unwrap();
    for verb in ["enable", "restart"] {
        refuse(verb);
        assert!(desk.refused(&["service", "install"]).contains("Not today"));
        assert_eq!(desk.json(&["service", "status"])["installed"], false);
        assert_eq!(desk.run(&["status"]).stderr, "", "a daemon runs");
        fs::remove_file(tools.join(format!("refuse-{verb}"))).unwrap();
    }

    assert!(desk.refused(&["service", "install", "--env", "UNSET"]).contains("no variable UNSET"));
    refuse("enable-linger");
    let installed = desk.run(&["service", "install", "--env", "ANTHROPIC_API_KEY"]);
    assert!(installed.exit == 0 && installed.stderr.contains("sudo loginctl enable-linger"), "{installed:?}");
    let file = desk.json(&["service", "status"])["file"].as_str().unwrap().to_owned();
    assert!(fs::read_to_string(&file).unwrap().contains(SECRET));
    assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);

    refuse("start");
    desk.ok(&["shutdown"]);
    assert!(desk.run(&["status"]).stderr.contains("Started the daemon in the background"));
    assert!(desk.ok(&["service", "status"]).contains("started outside it"));
    let beside = Ran::of(desk.command(binary("crossing")).arg("serve").env("CROSSING_SERVICE", "1"));
    assert_eq!(beside.exit, 0, "or the manager would start it again and again");

    desk.ok(&["uninstall", "--yes"]);
    assert_eq!(desk.json(&["service", "status"])["installed"], false);
    assert_eq!(desk.ok(&["shutdown"]), "No daemon is running.\n");
}
