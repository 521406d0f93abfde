//! `land = "pull-request"`.

use serde_json::json;

use super::{By, Team};
use crate::harness::{Desk, eventually, feature};

#[test]
fn each_verified_batch_gets_one_pull_request_and_is_merged_however_that_is() {
    let team = Team::protected();
    let desk = &team.desk;
    let local = desk.commit(&[("private.txt", "Not pushed yet")], "The owner's own");
    let base = team.colleague_pushes("main", "theirs.txt", "Not pulled yet");
    team.implement(&[("a", &[]), ("b", &[]), ("c", &[]), ("d", &[])]);
    assert_eq!(desk.card("a")["evidence"]["base"], base);
    let branches = || team.github.state().git(&["branch", "--format=%(refname:short)"]).ok();
    assert_eq!(branches(), "main\n");

    desk.ok(&["verify", "a", "b"]);
    let waited = desk.ok(&["wait"]);
    assert!(
        waited.contains("Pull request #1 waits to be merged.") && waited.contains("/team/app/pull/1"),
        "{waited}"
    );
    desk.then_wait(&["verify", "c"]);
    desk.then_wait(&["verify", "d"]);
    assert_eq!(desk.board(), "a:verified b:verified c:verified d:verified");
    assert_eq!(desk.json(&["status"])["inbox"].as_array().unwrap().len(), 3);
    let body = team.pull(1)["body"].as_str().unwrap().to_owned();
    for part in
        [&desk.field("b", "evidence_digest"), "- Proved: given the project", "- tests: `sh check.sh` exits 0"]
    {
        assert!(body.contains(part), "{body}");
    }
    let branch = team.branch(1);
    let files = team.github.state().git(&["diff", "--name-only", &base, &branch]).ok();
    assert_eq!(files, "a.txt\nb.txt\n");

    let squash = team.merge(1, By::Squash);
    team.merge(2, By::Rebase);
    team.merge(3, By::Merge);
    desk.until_board("a:merged b:merged c:merged d:merged");
    assert!(desk.is_ancestor(&squash, &desk.field("a", "merged_as")));
    assert!(desk.ok(&["show", "c"]).contains("/team/app/pull/2"));
    assert_eq!(desk.json(&["audit"])["merges"], 4);
    assert_eq!((team.github.state().pulls.len(), desk.git(&["rev-parse", "main"])), (3, local));
    assert_eq!(desk.git(&["for-each-ref", "refs/crossing/features"]), "");
    assert_eq!(desk.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_verified_dependent_joins_the_pull_request_and_one_that_is_not_is_replayed_after_a_squash() {
    let team = Team::protected();
    let desk = &team.desk;
    team.implement(&[("a", &[]), ("b", &["a"]), ("c", &["b"]), ("d", &[])]);
    desk.then_wait(&["verify", "a"]);
    desk.then_wait(&["verify", "b"]);
    assert_eq!(team.pull(1)["title"], "Feature a, and 1 more");
    let (stacked, beside) = (desk.field("c", "commit"), desk.field("d", "commit"));

    let squash = team.merge(1, By::Squash);
    desk.wait();
    assert_eq!(desk.board(), "a:merged b:merged c:implemented d:implemented");
    let card = desk.card("c");
    assert_eq!((&card["evidence"]["base"], &card["attempts"]), (&json!(squash), &json!(1)));
    assert_ne!(card["commit"], stacked);
    assert_eq!(desk.field("d", "commit"), beside);
}

#[test]
fn a_poll_that_a_push_overtakes_leaves_the_pull_request_to_be_described_anew() {
    let team = Team::protected();
    let desk = &team.desk;
    team.implement(&[("a", &[]), ("b", &["a"])]);
    desk.then_wait(&["verify", "a"]);
    team.github.state().held = Some(Vec::new());
    let next_poll = || eventually("a poll", || team.github.state().held.as_mut().unwrap().pop());
    let state = || desk.card("b")["why"]["hold"]["pull"]["state"]["kind"].clone();

    let overtaken = next_poll();
    desk.ok(&["verify", "b"]);
    eventually("the push", || (state() == "pushed").then_some(()));
    drop(overtaken);
    let next = next_poll();
    assert_eq!(state(), "pushed");

    team.github.state().held = None;
    drop(next);
    desk.wait();
    assert_eq!(team.pull(1)["title"], "Feature a, and 1 more");
}

#[test]
fn red_ci_sends_features_back_with_its_log_and_the_fix_goes_to_the_same_pull_request() {
    let team = Team::protected();
    let desk = &team.desk;
    desk.script("a.2", "gate fix; make_file");
    team.implement(&[("a", &[])]);
    desk.then_wait(&["verify", "a"]);
    let red = team.pull(1)["head"]["sha"].clone();

    team.run("main", json!({}));
    team.fail_ci(1);
    team.until_reason("a", "as the target branch does");
    assert_eq!(desk.board(), "a:verified");
    team.github.state().runs[0]["conclusion"] = json!("success");
    desk.until_board("a:in-progress");
    desk.until_at_gate("a");
    for text in [desk.ok(&["show", "a"]), desk.prompt("a", 2)] {
        assert!(text.contains("CI / test") && text.contains("expected 3, got 4"), "{text}");
        assert!(!text.contains("Post job cleanup") && !text.contains("2026-03-01"), "{text}");
    }
    desk.open_gate("fix");
    desk.wait();
    assert_eq!((desk.board(), &team.pull(1)["head"]["sha"]), ("a:implemented".into(), &red));

    desk.then_wait(&["verify", "a"]);
    assert!(team.pull(1)["body"].as_str().unwrap().contains(&desk.field("a", "commit")));
    assert_eq!(desk.field("a", "reason"), "Pull request #1 waits to be merged.");

    // It fails again, and is merged all the same while the next fix is being made.
    desk.script("a.3", "gate never");
    team.fail_ci(1);
    desk.until_board("a:in-progress");
    team.merge(1, By::Squash);
    desk.until_board("a:merged");
    desk.ok(&["audit"]);
}

#[test]
fn a_pull_request_that_is_closed_pushed_to_or_sent_back_is_explained_and_replaced() {
    let team = Team::protected();
    let desk = &team.desk;
    team.implement(&[("a", &[])]);
    desk.then_wait(&["verify", "a"]);
    assert!(desk.refused(&["retry", "a"]).contains("it is verified"));

    team.close(1);
    team.until_reason("a", "#1 was closed without being merged");
    assert!(desk.ok(&["status"]).contains("crossing retry a"));
    desk.then_wait(&["retry", "a"]);

    let branch = team.branch(2);
    let theirs = team.colleague_pushes(&branch, "a.txt", "Something else");
    team.until_reason("a", "#2 has commits that someone else pushed");
    team.merge(2, By::Squash);
    team.until_reason("a", "does not hold what you verified");
    assert_eq!(desk.board(), "a:verified");
    assert_eq!(team.github.state().head(&branch), theirs);

    desk.then_wait(&["retry", "a"]);
    assert_eq!(desk.board(), "a:implemented");
    desk.then_wait(&["verify", "a"]);
    desk.then_wait(&["reject", "a", "--why", "On second thoughts"]);
    eventually("its withdrawal", || (team.pull(3)["state"] == "closed").then_some(()));
    assert!(team.pull(3)["body"].as_str().unwrap().starts_with("**Withdrawn"));
}

#[test]
fn a_conflict_on_github_goes_to_an_agent_and_back_to_the_same_pull_request() {
    let team = Team::protected();
    team.implement(&[("a", &[])]);
    team.desk.then_wait(&["verify", "a"]);
    team.colleague_pushes("main", "a.txt", "Theirs");
    team.desk.until_board("a:implemented");
    team.desk.then_wait(&["verify", "a"]);
    assert_eq!(
        (team.pull(1)["mergeable"].clone(), team.pull(1)["state"].clone()),
        (json!(true), json!("open"))
    );
}

#[test]
fn a_daemon_that_is_killed_as_it_opens_a_pull_request_opens_no_second() {
    let mut team = Team::protected();
    team.implement(&[("a", &[])]);
    team.github.state().loses_answers = true;
    team.desk.ok(&["verify", "a"]);
    eventually("the pull request", || team.github.state().pulls.first().map(drop));
    team.desk.kill_daemon();
    team.desk.serve();
    team.desk.wait();
    assert_eq!(team.desk.field("a", "reason"), "Pull request #1 waits to be merged.");
    assert_eq!(team.github.state().git(&["branch", "--list", "crossing/*"]).ok().lines().count(), 1);
}

#[test]
fn without_a_token_git_alone_pushes_spares_other_commits_and_sees_the_merge() {
    let team = Team::of(Desk::new());
    let desk = &team.desk;
    team.protect();
    team.implement(&[("a", &[]), ("b", &["a"])]);
    let hook = team.github.state().bare.join("hooks/pre-receive");
    std::fs::create_dir_all(hook.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink("/usr/bin/false", &hook).unwrap();
    desk.then_wait(&["verify", "a"]);
    assert!(desk.field("a", "reason").contains("pre-receive hook declined"));
    std::fs::remove_file(hook).unwrap();
    desk.wait();
    assert!(desk.field("a", "reason").contains("crossing github setup"));
    assert_eq!(team.desk.finding("github")["state"], "warning");

    let branch = desk.card("a")["why"]["hold"]["pull"]["branch"].as_str().unwrap().to_owned();
    let theirs = team.colleague_pushes(&branch, "theirs.txt", "More");
    desk.then_wait(&["verify", "b"]);
    assert!(desk.field("a", "reason").contains("someone else pushed"));
    assert_eq!(team.github.state().head(&branch), theirs);

    team.colleague(&["push", "-q", "origin", "HEAD:main"]);
    desk.wait();
    assert_eq!(desk.board(), "a:merged b:verified");
    assert!(desk.field("b", "reason").contains("pushed to the branch crossing/b-"));
}

#[test]
fn an_agents_words_mention_nobody_close_nothing_and_are_no_markup() {
    const WORDS: &str =
        "Fixes #1 @team [skip ci] <img src=x> `closes GH-2` resolves https://github.com/a/b/issues/3";
    let team = Team::protected();
    let scenario =
        json!({ "given": WORDS, "when": "w", "then": "t", "run": "test -s a.txt # `true` <b> fixes #1" });
    team.desk
        .script("a", &format!(r#"make_file; report '{{"status": "implemented", "summary": "{WORDS}"}}'"#));
    team.desk.start(&[feature("a", json!({ "title": WORDS, "test_scenarios": [scenario] }))]);
    team.desk.wait();
    team.desk.then_wait(&["verify", "a"]);

    let (pull, range) = (team.pull(1), format!("main..{}", team.branch(1)));
    let (body, messages) = (pull["body"].as_str().unwrap(), team.github.state().git(&["log", &range]).ok());
    for text in [pull["title"].as_str().unwrap(), body, &messages] {
        assert!(text.contains("Fixes"), "{text}");
        for live in ["#1", "@team", "[skip ci]", "GH-2", "://github"] {
            assert!(!text.contains(live), "{live} is in {text}");
        }
    }
    assert!(body.contains(r"\<img src=x\> \`closes") && body.contains("(`` test -s a.txt"), "{body}");
}
