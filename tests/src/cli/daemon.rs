//! How the command line starts its daemon, outlasts it, ends it and leads an app to it.

use std::fs;
use std::io::BufReader;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use super::{crossing, line_with, signal};
use crate::harness::{Desk, binary, feature};

#[test]
fn commands_at_once_start_one_daemon_that_holds_none_of_their_pipes() {
    let desk = Desk::empty();
    let start = |_| {
        let mut shell = desk.command("sh");
        shell.args(["-c", "exec \"$0\" devices 3>&1"]).arg(binary("crossing"));
        shell.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let children: Vec<_> = (0..6).map(start).collect();
    let outputs: Vec<_> = children.into_iter().map(|child| child.wait_with_output().unwrap()).collect();
    assert!(outputs.iter().all(|output| output.status.success()), "{outputs:?}");
    assert_eq!(outputs.iter().filter(|output| output.stderr.starts_with(b"Started the daemon")).count(), 1);
    assert_eq!(desk.home.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert!(desk.refused(&["serve"]).starts_with("Error: A daemon is already running"));
}

#[test]
fn shutdown_returns_only_when_the_daemon_is_gone() {
    let mut desk = Desk::empty();
    desk.ok(&["devices"]);
    assert_eq!(desk.ok(&["shutdown"]), "The daemon has ended.\n");
    assert_eq!(desk.ok(&["shutdown"]), "No daemon is running.\n");
    assert!(desk.serve().starts_with("127.0.0.1:"));
}

#[test]
fn a_daemon_that_cannot_start_in_the_background_says_why() {
    let desk = Desk::empty();
    fs::create_dir_all(desk.home.join("crossing.db")).unwrap();
    assert_eq!(desk.refused(&["devices"]), desk.refused(&["serve"]));
}

#[test]
fn serve_ends_cleanly_on_a_signal() {
    let desk = Desk::empty();
    for name in ["TERM", "INT"] {
        let mut daemon =
            crossing(&desk, &["serve", "--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).spawn().unwrap();
        line_with(&mut BufReader::new(daemon.stdout.take().unwrap()), "listening on 127.0.0.1:");
        signal(&desk, &daemon, name);
        assert_eq!(daemon.wait().unwrap().code(), Some(0), "{name}");
    }
}

#[test]
fn wait_times_out_with_exit_1_and_outlasts_a_restart() {
    let mut desk = Desk::new();
    desk.script("a", "gate go; make_file");
    desk.start(&[feature("a", json!({}))]);
    assert!(
        desk.refused(&["wait", "--timeout", "0.2"]).contains("Error: Work was still going on after 0.2 s.")
    );

    let mut wait = crossing(&desk, &["wait"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(wait.stderr.take().unwrap());
    line_with(&mut progress, "a: attempt 1 of 3");
    desk.kill_daemon();
    line_with(&mut progress, "The daemon is gone");
    desk.open_gate("go");
    desk.serve();
    let output = wait.wait_with_output().unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8(output.stdout).unwrap().contains("1 feature waits for your verdict."));
    assert_eq!(desk.run(&["wait", "--timeout", "0"]).exit, 0);
}

#[test]
fn pair_shows_a_code_and_both_links() {
    let shown = Desk::empty().ok(&["pair"]);
    assert!(shown.starts_with("████"), "{shown}");
    assert!(shown.contains("\ncrossing://pair?") && shown.contains("\nhttp://127.0.0.1:"), "{shown}");
    assert!(shown.contains("\nA phone cannot reach this daemon yet."), "{shown}");
}

#[test]
#[cfg(target_os = "linux")]
fn open_prefers_the_window_then_the_browser_and_prints_the_link_with_no_display() {
    use crate::harness::{Ran, eventually, write_program};

    let mut desk = Desk::empty();
    desk.serve();
    assert!(desk.ok(&["open"]).starts_with("http://127.0.0.1:"));

    // A copy, since the real window lies beside the real binary.
    let bin = desk.scripts();
    Ran::of(desk.command("cp").arg(binary("crossing")).arg(&bin)).ok();
    let opened_by = |program: &str| {
        write_program(bin.join(program), "#!/bin/sh\necho \"$1\" >\"$0.link\"\n");
        Ran::of(desk.command(bin.join("crossing")).arg("open").env("DISPLAY", ":0").env("PATH", &bin)).ok();
        let link = bin.join(format!("{program}.link"));
        eventually(program, || fs::read_to_string(&link).ok().filter(|text| text.ends_with('\n')))
    };
    assert!(opened_by("xdg-open").contains("/#pair="));
    assert!(opened_by("crossing-app").starts_with("crossing://pair?"));
}
