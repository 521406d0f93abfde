//! `crossing doctor`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::harness::{Desk, write_program};
use crate::loopback_model::{KEY, LoopbackModel};

impl Desk {
    /// What `doctor` finds under the names that begin so.
    pub fn findings(&self, name: &str) -> Vec<Value> {
        let report: Value = self.run(&["doctor", "--json"]).stdout.parse().unwrap();
        let all = report["checks"].as_array().unwrap().iter();
        all.filter(|it| it["name"].as_str().unwrap().starts_with(name)).cloned().collect()
    }

    /// The first under just that name.
    #[track_caller]
    pub fn finding(&self, name: &str) -> Value {
        self.findings(name).into_iter().find(|it| it["name"] == name).expect("`doctor` has such a finding")
    }
}

/// The exit status, and each finding as `state name: message fix`.
fn doctor(desk: &Desk) -> (i32, Vec<String>) {
    let ran = desk.run(&["doctor", "--json"]);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(report["ok"], ran.exit == 0);
    let row = |check: &Value| {
        let [state, name, message, fix] =
            ["state", "name", "message", "fix"].map(|key| check[key].as_str().unwrap_or_default());
        format!("{state} {name}: {message} {fix}")
    };
    (ran.exit, report["checks"].as_array().unwrap().iter().map(row).collect())
}

#[track_caller]
fn assert_finds(rows: &[String], expected: &[(&str, &str)]) {
    for (start, text) in expected {
        assert!(
            rows.iter().any(|row| row.starts_with(start) && row.contains(text)),
            "{start} {text}: {rows:#?}"
        );
    }
}

fn desk_with_clis(config: &str) -> Desk {
    let mut desk = Desk::empty();
    desk.env = LoopbackModel::start(|_| Vec::new()).variables();
    desk.commit(&[("crossing.toml", &format!("{config}\n[[check]]\nname = 'a'\nrun = 'true'\n"))], "Start");
    desk
}

#[test]
fn a_sound_project_passes_and_what_is_left_out_is_listed_without_a_daemon() {
    let mut desk = desk_with_clis("[agent]\nmcp = ['drawings']\n[agent.cross-model]\nkind = 'codex'");
    desk.env.extend(["ANTHROPIC_API_KEY", "CODEX_API_KEY"].map(|name| (name.to_owned(), KEY.to_owned())));
    let owner = desk.home.with_file_name("owner");
    fs::create_dir_all(owner.join(".claude/skills/tidy")).unwrap();
    fs::write(owner.join(".claude/settings.json"), r#"{"hooks": {}, "env": {"A": "private"}}"#).unwrap();
    let local = json!({"mcpServers": {"drawings": {"command": "true"}}});
    let servers = json!({"mcpServers": {"mail": {"command": "true"}}, "projects": {desk.repo.to_str().unwrap(): local}});
    fs::write(owner.join(".claude.json"), servers.to_string()).unwrap();

    let (exit, rows) = doctor(&desk);
    let expected = [
        ("note daemon", "None is running."),
        ("ok repository", "my project"),
        ("ok sandbox", "It starts."),
        ("ok browser", ", at /"),
        ("ok agent", "Claude Code, for planner, maker, cleanup, peer, e2e. Its MCP servers: drawings."),
        ("ok agent", "Codex, for cross-model."),
        ("ok claude:", "2.1.358"),
        ("ok codex:", "0.177.4"),
        ("ok claude login", "An API key, from ANTHROPIC_API_KEY."),
        ("ok claude set-up", "skills (tidy)"),
        ("note claude set-up", "Left out: hooks; the settings in settings.json (env); the MCP server mail,"),
    ];
    assert_finds(&rows, &expected);
    assert_eq!((exit, desk.home.exists()), (0, false));
    assert!(!rows.concat().contains(KEY) && !rows.concat().contains("private"));
}

#[test]
fn each_broken_thing_has_its_fix() {
    let mut desk = desk_with_clis(
        "[agent]\nmcp = ['figma']\n[agent.planner]\nkind = 'acp'\nrun = 'gemini --acp'\nmcp = []\n\
         [[screenshot]]\nname = 'home'\nurl = '/'\n[[build]]\nname = 'web'\nkind = 'web'\noutput = '.'\n\
         [limits]\nfree_disk_mb = 1_000_000_000",
    );
    for program in ["/usr/bin/git", "/bin/bash"].map(Path::new) {
        std::os::unix::fs::symlink(program, desk.scripts().join(program.file_name().unwrap())).unwrap();
    }
    desk.env.push(("PATH".to_owned(), desk.scripts().display().to_string()));
    let (exit, rows) = doctor(&desk);
    let expected = [
        ("broken sandbox", "apt install bubblewrap"),
        ("broken agent", "`gemini`, which is not on PATH"),
        ("broken agent", "claude mcp add"),
        ("broken claude:", "npm install --global @anthropic-ai/claude-code"),
        ("broken claude login", "crossing agent login claude"),
        ("broken browser", "apt install chromium"),
        ("warning awake", "may sleep"),
        ("broken disk", "free_disk_mb"),
    ];
    assert_finds(&rows, &expected);
    assert_eq!(exit, 1);

    desk.write("crossing.toml", "brnach = 'main'");
    let ran = desk.run(&["doctor"]);
    assert!(
        ran.exit == 1 && ran.stdout.contains("Did you mean \"branch\"?") && ran.stdout.contains("Fix: "),
        "{ran:?}"
    );
}

#[test]
fn it_warns_of_a_browser_that_cannot_run_confined_and_of_a_copy_pattern_that_matches_nothing() {
    let mut desk = Desk::empty();
    desk.configure("[workspace]\ncopy = ['.env.test', '.env.tset']");
    desk.commit(&[(".gitignore", ".env.*")], "Start");
    desk.write(".env.test", "A=1");
    let wrapper = desk.scripts().join("chrome-headless-shell");
    write_program(wrapper, "#!/bin/sh\necho It requires the chromium snap.; exit 1\n");
    desk.put_on_path(&desk.scripts());
    let (exit, rows) = doctor(&desk);
    assert_finds(&rows, &[("warning browser", "requires the chromium snap"), ("warning copy", ".env.tset")]);
    assert_eq!((exit, rows.concat().contains(".env.test")), (0, false));
}

#[test]
fn outside_a_project_nothing_of_one_is_needed() {
    let mut desk = Desk::empty();
    desk.repo = desk.scripts();
    desk.env = LoopbackModel::start(|_| Vec::new()).variables();
    let (exit, rows) = doctor(&desk);
    assert_finds(
        &rows,
        &[("note repository", ""), ("ok sandbox", ""), ("warning codex login", "agent login codex")],
    );
    assert_eq!(exit, 0);
}

#[test]
fn it_reports_what_the_running_daemon_sees_and_that_the_shell_differs() {
    let mut desk = desk_with_clis("");
    let with_clis = desk.env.clone();
    desk.env.push(("PATH".to_owned(), "/usr/bin:/bin".to_owned()));
    desk.serve();
    assert_finds(&doctor(&desk).1, &[("ok daemon", "Running")]);

    desk.env = with_clis;
    desk.env.push(("ANTHROPIC_API_KEY".to_owned(), KEY.to_owned()));
    let (exit, rows) = doctor(&desk);
    assert_finds(
        &rows,
        &[("warning daemon", "in PATH, Claude Code's login."), ("broken claude login", "no login")],
    );
    assert_eq!(exit, 1);
}
