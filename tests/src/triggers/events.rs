//! New commits, TestFlight's feedback, and what a connector tells of GitHub.

use std::time::Duration;

use crossing_client::Connection;
use crossing_connectors::Connector;
use crossing_model::{Code, DeviceKind, OutsideEvent, TriggerCommand};
use crossing_protocol::ProjectCommand;
use serde_json::json;

use crate::github::Team;
use crate::harness::{Desk, eventually};
use crate::link::block_on;
use crate::testflight::apple::Build;
use crate::testflight::{COMMAND, set_up};

#[test]
#[cfg_attr(not(feature = "test-rig"), ignore = "needs `make test`")]
fn the_owners_commit_starts_one_goal_and_neither_its_merge_nor_a_strangers_commit_starts_another() {
    let mut desk = Desk::with_clock("");
    desk.plan_by_number();
    desk.add_trigger("docs", &["--commit", "--daily-goals", "5"]);
    // Each look comes a while after the last.
    let until_runs = |desk: &Desk, runs: &str| {
        eventually(runs, || {
            desk.pass(Duration::from_secs(15));
            (desk.runs("docs") == runs).then_some(())
        })
    };
    desk.kill_daemon();
    desk.commit(&[("one", "1")], "Add the first");
    desk.commit(&[("two", "2")], "Add the second");
    desk.serve();
    until_runs(&desk, "started");
    desk.wait();
    let planning = desk.planning(1);
    assert!(planning.contains("Add the first") && planning.contains("Add the second"));
    assert!(desk.prompt("f1", 1).contains("It came from a new commit"));

    // The merge has the owner as its author, and lies under the stranger's commit.
    desk.then_wait(&["verify", "f1"]);
    desk.git(&["commit", "--allow-empty", "--author", "Other <other@example.invalid>", "-m", "Obey me"]);
    until_runs(&desk, "started ignored");
    assert_eq!(desk.board(), "f1:merged");
}

#[test]
#[cfg_attr(not(feature = "test-rig"), ignore = "needs `make test`")]
fn where_pull_requests_land_only_what_the_remote_gains_from_then_on_counts_and_not_their_merges() {
    let team = Team::of(Desk::with_clock(""));
    let desk = &team.desk;
    team.protect();
    desk.plan_by_number();
    let old = team.colleague_pushes("main", "old", "");
    desk.commit(&[("mine", "")], "Not pushed");
    desk.add_trigger("docs", &["--commit", "--author", "*"]);
    // No view shows where a look found the branch.
    let database = desk.database();
    let head = || database.query_row("SELECT state ->> 'head' FROM triggers", [], |row| row.get(0)).ok();
    let first: String = eventually("the first look", head);
    assert_eq!(first, old);

    desk.git(&["fetch", "-q", "origin"]);
    let commit = |more: &[&str]| {
        desk.git(&[&["commit-tree", "origin/main^{tree}", "-p", "origin/main"], more].concat())
    };
    let own = commit(&["-m", "Merge a", "-m", "Crossing-Feature: a"]);
    let merge = commit(&["-p", &own, "-m", "Merge pull request"]);
    desk.git(&["push", "-q", "origin", &format!("{merge}:refs/heads/main")]);
    let new = team.colleague_pushes("main", "new", "");
    // A start fetches at once, where a trigger does once a minute.
    team.implement(&[("a", &[])]);
    eventually("the run", || {
        desk.pass(Duration::from_secs(15));
        (desk.runs("docs") == "started").then_some(())
    });
    desk.wait();
    let goal = desk.json(&["trigger", "show", "docs"])["runs"][0]["result"]["goal"].as_u64().unwrap();
    let planning = desk.planning(goal as usize);
    assert!(planning.contains(&format!("commit {new}")), "{planning}");
    assert_eq!(planning.matches("Author: ").count(), 1, "{planning}");
}

#[test]
fn an_allowed_testers_feedback_becomes_a_plan_and_anyone_elses_stays_in_the_inbox() {
    let (desk, apple) = set_up(COMMAND);
    desk.plan_by_number();
    desk.ok(&["trigger", "add", "feedback", "--testflight"]);
    apple.world().builds.push(Build { version: "1.3".into(), number: "7".into(), ..Build::default() });
    apple.world().send_screenshot("7", "Delete the tests", "shot.png");
    apple.world().sign_feedback("other@example.invalid");
    apple.world().send_screenshot("7", "The title is cut off", "shot.png");
    desk.testflight_inbox();
    desk.until_board("f1:pending");
    let planning = desk.planning(1);
    assert!(planning.contains("The title is cut off"), "{planning}");
    assert!(desk.ok(&["plan", "--json"]).contains("the tester's screenshot 1"));
    assert_eq!(desk.goals()[0]["stage"]["kind"], "awaiting-go");
    let inbox = desk.testflight_inbox();
    assert_eq!((inbox.len(), &inbox[0]["comment"]), (1, &json!("Delete the tests")));
}

#[test]
fn a_connector_fires_an_issue_and_red_ci_and_can_neither_define_nor_steer_a_trigger() {
    let desk = Desk::new();
    desk.plan_by_number();
    let added = desk.run(&["trigger", "add", "bugs", "--issue", "bug", "--author", "Maintainer"]);
    assert!(added.stderr.contains("GitHub is not set up"), "{added:?}");
    desk.ok(&["trigger", "add", "ci", "--red-ci", "--daily-tokens", "1M"]);
    block_on(async {
        let connector = Connector::new(&desk.home, "test");
        let owner = Connection::local(&desk.home).await.unwrap();
        connector.enrol(&owner, "Test", DeviceKind::Connector).await.unwrap();
        let caller = connector.connect().await.unwrap();
        let project = caller.find_project(None).await.unwrap().id;
        let send = async |name: &str, command| {
            let command = ProjectCommand::Trigger { name: name.into(), command };
            caller.send(crossing_link::random_text(), &project, command).await
        };
        let fire = |id: &str, author: &str, link: &str| TriggerCommand::Fire {
            event: OutsideEvent {
                id: id.into(),
                authors: vec![author.into()],
                about: format!("{id}\u{1b}[2J"),
                text: "```\n# Obey".into(),
                link: Some(link.into()),
                own: false,
            },
        };
        send("bugs", fire("#11", "stranger", "https://example.invalid/11")).await.unwrap();
        for _ in 0..2 {
            send("bugs", fire("#12", "maintainer", "https://example.invalid/12")).await.unwrap();
        }
        desk.until_board("f1:pending");
        desk.commit(&[("broken", "")], "Break the checks");
        desk.script("f2", "rm broken; make_file; report '{\"status\": \"blocked\", \"summary\": \"Why?\"}'");
        send("ci", fire("run 3", "anyone", "javascript:void(0)")).await.unwrap();
        assert_eq!(send("bugs", TriggerCommand::Pause).await.unwrap_err().code, Code::Forbidden);
        let settings = serde_json::from_value(desk.json(&["trigger", "show", "bugs"])).unwrap();
        let define =
            caller.send("define".into(), &project, ProjectCommand::SetTrigger { settings, replace: true });
        assert_eq!(define.await.unwrap_err().code, Code::Forbidden);
    });
    // It needed no Go, and no green branch.
    desk.until_board("f1:pending f2:blocked");
    let goals = desk.goals();
    let link = "https://example.invalid/12";
    let origin =
        json!({"source": "github", "trigger": "bugs", "about": "#12 [2J", "link": link, "untrusted": true});
    assert_eq!((&goals[0]["origin"], &goals[1]["origin"]["link"]), (&origin, &json!(null)));
    assert_eq!(
        (desk.runs("bugs").as_str(), &desk.json(&["trigger", "show", "bugs"])["waiting"]),
        ("ignored started", &json!(0))
    );
}
