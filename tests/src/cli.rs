//! The command line as a user meets it: what it reads, what it prints and how it exits.

mod daemon;

use std::fs;
use std::io::BufRead;
use std::process::{Child, Command};

use serde_json::json;

use crate::harness::{Desk, Ran, binary, feature, plans};

/// One black pixel.
const GIF: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

fn crossing(desk: &Desk, args: &[&str]) -> Command {
    let mut command = desk.command(binary("crossing"));
    command.args(args);
    command
}

/// Each command with its output, error and exit status, without what differs from run to run.
pub fn transcript(desk: &Desk, commands: &[&[&str]]) -> String {
    let told = |args: &&[&str]| {
        let Ran { exit, stdout, stderr } = desk.run(args);
        // Which states a follower sees on the way depends on timing.
        let stderr =
            stderr.lines().skip_while(|line| !line.starts_with("Error") && !line.starts_with("Warning"));
        let stderr: String = stderr.map(|line| format!("! {line}\n")).collect();
        format!("$ crossing {}\n{stdout}{stderr}[exit {exit}]\n", args.join(" "))
    };
    let text = commands.iter().map(told).collect::<Vec<_>>().join("\n");
    let text = text.replace(desk.home.parent().unwrap().to_str().unwrap(), "$DESK");
    [(r"\b[0-9a-f]{7}\b", "c0ffee0"), (r"(?m) · (\d+m )?\d+s$", ""), (r"(\d+m )?\b\d+(\.\d)?s\b *", "TIME ")]
        .into_iter()
        .fold(text, |text, (pattern, with)| {
            regex::Regex::new(pattern).unwrap().replace_all(&text, with).into_owned()
        })
}

pub fn signal(desk: &Desk, child: &Child, name: &str) {
    Ran::of(desk.command("sh").args(["-c", &format!("kill -{name} {}", child.id())])).ok();
}

/// Reads up to the first line that has `text`, and returns that line.
pub fn line_with(reader: &mut impl BufRead, text: &str) -> String {
    reader
        .lines()
        .map(Result::unwrap)
        .find(|line| line.contains(text))
        .unwrap_or_else(|| panic!("no line has {text:?}"))
}

#[test]
fn each_step_from_spec_to_merge_says_what_comes_next() {
    let desk = Desk::new();
    let features = [
        feature("dark-mode", json!({"title": "深色模式"})),
        feature("export", json!({"dependencies": ["dark-mode"]})),
        feature("sync", json!({})),
    ];
    desk.script("planner", &plans(&features));
    desk.script("dark-mode", "gate go; make_file");
    desk.script("sync.1", r#"report '{"status": "blocked", "summary": "Which server?"}'"#);
    desk.script("export.1", r#"make_file; report '{"status": "implemented", "summary": "Done.", "claims": [{"run": "echo 2 failed; false", "exit": 0}]}'"#);
    desk.write("spec.md", "# Three things\n");
    let until_go = transcript(&desk, &[&["status"], &["start", "spec.md"], &["go"]]);
    desk.open_gate("go");
    let until_merged = transcript(
        &desk,
        &[
            &["wait"],
            &["show", "export", "--diff"],
            &["show", "exprot"],
            &["verify", "dark-mode", "sync"],
            &["verify", "dark-mode", "export@0000000"],
            &["answer", "sync", "Ours."],
            &["reject", "export", "--why", "Use commas."],
            &["wait"],
            &["verify", "dark-mode", "export"],
            &["drop", "sync"],
            &["wait"],
        ],
    );
    insta::assert_snapshot!(until_go + "\n" + &until_merged);
}

#[test]
fn a_goal_that_gets_stuck_gives_the_cause_the_output_and_the_remedy() {
    let desk = Desk::new();
    desk.commit(&[("check.sh", "echo 'expected 2, got 3'; exit 3\n")], "Break it");
    desk.script("planner", "report '{\"features\": []}'");
    desk.write("spec.md", "# Repair\n");
    insta::assert_snapshot!(transcript(
        &desk,
        &[
            &["start", "spec.md", "--yes"],
            &["status"],
            &["go", "1", "--repair"],
            &["discard", "1"],
            &["status", "--all"]
        ]
    ));
}

#[test]
fn halting_and_resuming_name_their_goals() {
    let desk = Desk::new();
    desk.script("a", "gate go; make_file");
    desk.start(&[feature("a", json!({}))]);
    desk.until_at_gate("a");
    insta::assert_snapshot!(transcript(
        &desk,
        &[&["pause", "1"], &["stop"], &["wait"], &["resume", "7"], &["resume"], &["retry", "b"]]
    ));
}

#[test]
fn bad_usage_exits_2_and_starts_nothing() {
    let desk = Desk::empty();
    let bad: [&[&str]; 7] = [
        &[],
        &["start"],
        &["start", "spec.md", "--plan", "plan.json"],
        &["verify", "a@main"],
        &["reject", "a"],
        &["pause", "dark-mode"],
        &["wait", "--timeout=-1"],
    ];
    for args in bad {
        let ran = desk.run(args);
        assert_eq!((ran.exit, ran.stdout.as_str()), (2, ""), "{args:?}");
    }
    assert!(desk.ok(&["completions", "zsh"]).starts_with("#compdef crossing"));
    assert_eq!(desk.ok(&["shutdown"]), "No daemon is running.\n");
    assert!(!desk.home.exists());
}

#[test]
fn the_project_is_found_from_a_subfolder_and_a_linked_worktree_but_not_from_another_repository() {
    let desk = Desk::new();
    desk.git(&["worktree", "add", "-q", "../linked"]);
    desk.git(&["init", "-q", "nested"]);
    fs::create_dir_all(desk.repo.join("深/er")).unwrap();
    let status_in =
        |folder: &str| Ran::of(crossing(&desk, &["status", "--json"]).current_dir(desk.repo.join(folder)));
    let expected = status_in(".").ok();
    assert_eq!(status_in("深/er").ok(), expected);
    assert_eq!(status_in("../linked").ok(), expected);
    assert!(
        status_in("nested")
            .stderr
            .ends_with("nested is not a Crossing project yet.\nHint: Run `crossing init`.\n")
    );
}

#[test]
fn start_registers_a_repository_that_has_a_config() {
    let desk = Desk::empty();
    desk.configure("");
    desk.commit(&[("check.sh", "test ! -e broken\n")], "Start");
    desk.start(&[feature("a", json!({}))]);
    desk.wait();
    assert_eq!(desk.board(), "a:implemented");
}

#[test]
fn a_spec_reads_the_same_however_it_was_saved() {
    let desk = Desk::new();
    desk.script("planner", &plans(&[feature("a", json!({}))]));
    let text = "# 深色模式\n\n![mock-up](圖%20一.GIF)\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect::<Vec<_>>();
    fs::create_dir(desk.repo.join("我的 specs")).unwrap();
    fs::write(desk.repo.join("我的 specs/圖 一.GIF"), GIF).unwrap();
    for bytes in [windows.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        fs::write(desk.repo.join("我的 specs/a b.md"), bytes).unwrap();
        let goal = desk.json(&["start", "我的 specs/a b.md"]);
        assert_eq!(goal["spec"]["text"], text);
        assert_eq!(goal["spec"]["pictures"][0]["name"], "圖%20一.GIF");
        desk.ok(&["discard", &goal["id"].to_string()]);
    }
}

#[test]
fn a_spec_can_come_from_standard_input() {
    let desk = Desk::new();
    desk.script("planner", &plans(&[feature("a", json!({}))]));
    let mut piped = desk.command("sh");
    piped.args(["-c", "printf 'Make it dark' | \"$0\" start -"]).arg(binary("crossing"));
    assert!(Ran::of(&mut piped).ok().starts_with("Goal 1  Make it dark  waits for Go"));
}

#[test]
fn a_file_that_cannot_be_used_is_named_and_nothing_starts() {
    let desk = Desk::new();
    desk.write("spec.md", "![mock-up](gone.png)\n");
    desk.write("empty.md", "\n");
    fs::write(desk.repo.join("big5.md"), b"\xb2\x60\xa6\xe2").unwrap();
    fs::File::create(desk.repo.join("huge.md")).unwrap().set_len(1 << 30).unwrap();
    insta::assert_snapshot!(transcript(
        &desk,
        &[
            &["start", "missing.md"],
            &["start", "big5.md"],
            &["start", "huge.md"],
            &["start", "empty.md"],
            &["start", "spec.md", "--image", "README.md"],
            &["status"],
        ]
    ));
}

#[test]
fn a_verdict_takes_an_abbreviated_commit() {
    let desk = Desk::new();
    desk.start(&[feature("a", json!({})), feature("b", json!({}))]);
    desk.wait();
    desk.then_wait(&["verify", "a", &format!("b@{}", desk.field("b", "commit")[..6].to_uppercase())]);
    assert_eq!(desk.board(), "a:merged b:merged");
}

/// What a command sends to a terminal.
pub fn on_terminal(desk: &Desk, args: &str, env: &[(&str, &str)]) -> String {
    let run = format!("'{}' {args}", binary("crossing").display());
    let mut script = desk.command("script");
    if cfg!(target_os = "macos") {
        script.args(["-q", "/dev/null", "sh", "-c", &run]);
    } else {
        script.args(["-qec", &run, "/dev/null"]);
    }
    Ran::of(script.env("TERM", "xterm").envs(env.iter().copied())).ok()
}

#[test]
fn a_terminal_gets_colour_but_never_an_agents_control_sequence() {
    let desk = Desk::new();
    desk.script(
        "a",
        r#"printf '\033]0;title\007\302\233\n' | tee a.txt
           report '{"status": "implemented", "summary": "\u001b]0;title\u0007 \u009b2J"}'"#,
    );
    desk.start(&[feature("a", json!({}))]);
    for args in ["wait", "show a --diff", "log a", "show a --json"] {
        let shown = on_terminal(&desk, args, &[]);
        assert!(args == "wait" || shown.contains("title"), "{args}: {shown:?}");
        assert!(!shown.contains("\x1b]") && !shown.contains(['\x07', '\u{9b}']), "{args}: {shown:?}");
    }
    assert!(on_terminal(&desk, "status", &[]).contains("\x1b[33mimplemented"));
    assert!(!on_terminal(&desk, "status", &[("NO_COLOR", "1")]).contains('\x1b'));
    assert!(!desk.ok(&["status"]).contains('\x1b'));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let desk = Desk::new();
    for args in [&["status"][..], &["status", "--json"], &["completions", "bash"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(crossing(&desk, args).stdout(writer));
        assert_eq!((ran.exit, ran.stderr.as_str()), (0, ""), "{args:?}");
    }
}

#[test]
fn the_command_line_can_give_up_its_right_to_verify_and_cannot_take_it_back() {
    let desk = Desk::new();
    desk.start(&[feature("a", json!({}))]);
    desk.wait();
    let code = desk.json(&["pair"])["link"].as_str().unwrap().parse().unwrap();
    crate::link::pair(&code).unwrap();
    insta::assert_snapshot!(transcript(
        &desk,
        &[
            &["devices", "revoke", "tablet"],
            &["devices", "withdraw", "command line"],
            &["verify", "a"],
            &["devices", "grant", "Command line"],
        ]
    ));
    assert_eq!(desk.json(&["devices"])["devices"][0]["may_verify"], false);
}
