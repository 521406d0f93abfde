//! Labelled issues and red CI, as triggers' events.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Team, time};
use crate::harness::{Desk, eventually, feature, plans, says};

fn with_trigger(desk: Desk, options: &[&str]) -> Team {
    let team = Team::of(desk);
    team.desk.script("planner", &plans(&[feature("a", json!({}))]));
    team.github.state().permissions.extend([("maintainer", "write"), ("owner", "admin")]);
    team.connect();
    team.desk.ok(&[&["trigger", "add", "watch"], options].concat());
    team
}

impl Team {
    /// An issue that has just been labelled. `change` alters it before it is listed.
    fn issue(&self, title: &str, author: &str, labeller: &str, change: impl FnOnce(&mut Value)) {
        let mut state = self.github.state();
        let (number, label) = (state.issues.len() + 1, json!({ "name": "needs agent" }));
        let other = |event| json!({ "event": event, "actor": null, "created_at": time(-9) });
        let mut issue = json!({
            "number": number, "html_url": format!("{}/team/app/issues/{number}", self.github.url), "title": title,
            "body": null, "user": { "login": author }, "author_association": "MEMBER", "labels": [label],
            "updated_at": time(0),
            "events": [other("subscribed"), other("mentioned"), {
                "event": "labeled", "label": label, "actor": { "login": labeller }, "created_at": time(0),
            }],
            "graphql": { "title": title, "body": "It crashes on save.", "lastEditedAt": null, "editor": null },
        });
        change(&mut issue);
        state.issues.push(issue);
    }

    /// What the trigger has listed, oldest first, once nothing waits.
    fn heard(&self, count: usize) -> Vec<String> {
        eventually("the events", || {
            let trigger = self.desk.json(&["trigger", "show", "watch"]);
            let line = |run: &Value| {
                format!("{} {} {}", run["times"], run["result"]["kind"], run["about"]).replace('"', "")
            };
            let runs: Vec<_> = trigger["runs"].as_array().unwrap().iter().rev().map(line).collect();
            (runs.len() >= count && trigger["waiting"] == 0).then_some(runs)
        })
    }
}

#[test]
fn an_issue_starts_one_goal_and_only_as_someone_with_write_access_labelled_it() {
    let mut team = with_trigger(Desk::new(), &["--issue", "needs agent", "--author", "reporter"]);
    let edited = |seconds| {
        move |issue: &mut Value| {
            issue["graphql"]["lastEditedAt"] = json!(time(seconds));
            issue["graphql"]["editor"] = json!({ "login": "reporter" });
        }
    };
    team.issue("Not allowed", "stranger", "maintainer", |_| {});
    team.heard(1);
    team.issue("Labelled by its author", "reporter", "reporter", |_| {});
    team.issue("Edited since", "reporter", "maintainer", edited(5));
    team.issue("Renamed since", "reporter", "maintainer", |issue| {
        let renamed = json!({ "event": "renamed", "actor": { "login": "reporter" }, "created_at": time(5) });
        issue["events"].as_array_mut().unwrap().push(renamed);
    });
    team.issue("A pull request", "reporter", "maintainer", |issue| issue["pull_request"] = json!({}));
    team.issue("Labelled long ago", "reporter", "maintainer", |issue| {
        issue["events"][2]["created_at"] = json!(time(-9000))
    });
    team.issue("Edited before", "reporter", "owner", edited(-60));
    let heard = ["1 ignored #1 Not allowed", "1 started #7 Edited before"];
    assert_eq!(team.heard(2), heard);
    team.desk.wait();
    let goal = &team.desk.json(&["status"])["goals"][0];
    assert_eq!((&goal["stage"]["kind"], &goal["origin"]["untrusted"]), (&json!("awaiting-go"), &json!(true)));

    team.desk.kill_daemon();
    team.desk.serve();
    team.until_polled("/team/app/issues");
    assert_eq!(team.heard(2), heard);
    // They come with the end of the new daemon's first poll.
    let remarks = eventually("the remarks", || {
        Some(team.desk.finding("github")["message"].to_string()).filter(|it| it.contains("is ignored"))
    });
    says(
        &remarks,
        &["#2 is ignored: reporter labelled it", "#3 is ignored: reporter edited it", "#4 is ignored"],
    );
    team.github.state().calls.clear();
    team.until_polled("/team/app/issues");
    let calls = team.github.state().calls.clone();
    assert!(calls.iter().all(|call| call.starts_with("304 GET") && call.ends_with("/issues")), "{calls:?}");
}

#[test]
fn an_issue_whose_labeller_is_not_known_yet_holds_up_no_other_and_counts_once_that_is() {
    let team = with_trigger(Desk::new(), &["--issue", "needs agent", "--author", "reporter"]);
    let mut events = json!([]);
    team.issue("Early", "reporter", "maintainer", |issue| std::mem::swap(&mut issue["events"], &mut events));
    team.issue("Late", "stranger", "maintainer", |_| {});
    assert_eq!(team.heard(1), ["1 ignored #2 Late"]);

    team.github.state().issues[0]["events"] = events;
    assert_eq!(team.heard(2), ["1 ignored #2 Late", "1 started #1 Early"]);
}

#[test]
fn only_a_workflows_newest_run_on_the_branch_is_red_ci() {
    let team = with_trigger(Desk::new(), &["--author", "maintainer", "--red-ci"]);
    team.run("main", json!({ "name": "Long ago", "workflow_id": 2, "updated_at": time(-9000) }));
    team.run("main", json!({ "name": "A fork's", "workflow_id": 3, "head_repository": { "id": 8 } }));
    team.run("main", json!({ "name": "Cancelled", "workflow_id": 4, "conclusion": "cancelled" }));
    team.run("main", json!({ "name": "Overtaken", "workflow_id": 5, "conclusion": null }));
    team.run("main", json!({ "name": "Overtaken", "workflow_id": 5, "conclusion": "success" }));
    team.github.state().runs[3]["conclusion"] = json!("failure");
    team.run("main", json!({ "conclusion": "timed_out" }));
    team.heard(1);
    team.until_polled("/actions/runs");
    assert_eq!(team.heard(1), ["1 started CI fails on main"]);
    team.desk.wait();
    assert!(team.desk.ok(&["log", "1", "--json"]).contains("expected 3, got 4"));
}

#[test]
#[cfg_attr(not(feature = "test-rig"), ignore = "needs `make test`")]
fn each_rate_limit_is_waited_out() {
    let team = with_trigger(Desk::with_clock(""), &["--author", "maintainer", "--red-ci"]);
    team.protect();
    team.implement(&[("a", &[]), ("b", &[]), ("c", &[])]);
    let reset = jiff::Timestamp::now().as_second() + 3000;
    let primary = vec![("x-ratelimit-remaining", "0".to_owned()), ("x-ratelimit-reset", reset.to_string())];
    let secondary = vec![("retry-after", "3000".to_owned())];
    for (feature, refusal) in [("a", (403, primary)), ("b", (429, secondary)), ("c", (403, Vec::new()))] {
        team.github.state().refusals.push(refusal);
        eventually("the limit", || team.github.state().refusals.is_empty().then_some(()));
        team.desk.then_wait(&["verify", feature]);
        assert!(team.desk.field(feature, "reason").contains("rate limit is reached"));
        assert!(team.github.state().calls.last().unwrap().starts_with('4'));
        team.desk.pass(Duration::from_secs(3001));
        team.until_reason(feature, "waits to be merged");
    }
}
