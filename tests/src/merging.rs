//! Verdicts, and how verified work reaches the owner's branch.

use serde_json::{Value, json};

use crate::harness::{Desk, eventually, feature};

fn implemented(features: &[&str]) -> Desk {
    let desk = Desk::new();
    implement(&desk, &features.iter().map(|id| feature(id, json!({}))).collect::<Vec<_>>());
    desk
}

fn implement(desk: &Desk, features: &[Value]) {
    desk.start(features);
    desk.wait();
}

#[test]
fn a_verified_feature_lands_with_its_trailers() {
    let desk = implemented(&["a"]);
    let (before, card) = (desk.git(&["rev-parse", "main"]), desk.card("a"));
    desk.then_wait(&["verify", &format!("a@{}", &card["commit"].as_str().unwrap()[..8])]);

    let device = &desk.card("a")["verdicts"][0];
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    assert_eq!(
        desk.git(&["log", "-1", "--format=%P%n%(trailers)", "main"]),
        format!(
            "{before} {}\nCrossing-Feature: a\nCrossing-Evidence: sha256:{}\nCrossing-Verified-By: {} ({})",
            text(&card["commit"]),
            text(&card["evidence_digest"]),
            text(&device["device_name"]),
            text(&device["device"]),
        )
    );
    assert_eq!(desk.git(&["status", "--porcelain"]), "");
    assert_eq!(desk.git(&["for-each-ref", "refs/crossing/features"]), "");
    assert_eq!(desk.json(&["status"])["goals"][0]["stage"]["kind"], "closed");
}

#[test]
fn a_verdict_is_refused_unless_the_feature_is_implemented_at_that_commit() {
    let desk = implemented(&["a", "b"]);
    let seen = desk.field("a", "commit");
    desk.script("a.2", "gate a; make_file");
    desk.ok(&["reject", "a", "--why", "Again"]);
    desk.until_board("a:in-progress b:implemented");
    assert!(desk.refused(&["verify", "b", "a"]).contains("in-progress"));

    desk.open_gate("a");
    desk.wait();
    assert!(desk.refused(&["verify", &format!("a@{seen}")]).contains("moved on"));
    assert_eq!(desk.board(), "a:implemented b:implemented");
}

#[test]
fn a_batch_is_checked_once() {
    let desk = implemented(&["a", "b", "c"]);
    let traces = |desk: &Desk| {
        let read =
            |file: std::io::Result<std::fs::DirEntry>| std::fs::read_to_string(file.unwrap().path()).unwrap();
        let all: String = std::fs::read_dir(desk.of_project("traces")).unwrap().map(read).collect();
        all.lines().filter(|line| line.contains("\"observed\"") && line.contains("sh check.sh")).count()
    };
    let before = traces(&desk);
    desk.then_wait(&["verify", "a", "b", "c"]);
    assert_eq!((desk.landed().len(), traces(&desk) - before), (3, 1));
}

#[test]
fn of_two_features_that_pass_alone_and_fail_together_one_lands_and_one_is_fixed() {
    let desk = Desk::with_config("[limits]\nparallel = 1\n");
    let check = "if [ -e a.txt ] && grep -qs 'attempt 1' b.txt; then echo 'a and b clash'; exit 1; fi\n";
    desk.commit(&[("check.sh", check)], "Check");
    desk.script("b.2", "gate b; make_file");
    let on_b = feature("on-b", json!({ "dependencies": ["b"] }));
    implement(&desk, &[feature("a", json!({})), feature("b", json!({})), on_b, feature("c", json!({}))]);

    desk.ok(&["verify", "a", "b", "on-b", "c"]);
    desk.until_board("a:merged b:in-progress on-b:verified c:merged");
    assert_eq!(desk.landed(), ["a", "c"]);
    assert!(desk.field("b", "reason").contains("passes alone, but not when merged"));

    desk.open_gate("b");
    desk.wait();
    assert_eq!(desk.board(), "a:merged b:implemented on-b:verified c:merged");
    assert!(desk.prompt("b", 2).contains("a and b clash"));
    desk.then_wait(&["verify", "b"]);
    assert_eq!(desk.landed(), ["a", "c", "b", "on-b"]);
}

#[test]
fn scenarios_are_run_on_the_merge_too() {
    let desk = Desk::new();
    let alone =
        json!([{ "given": "g", "when": "w", "then": "t", "run": "test -s a.txt && test ! -e later.txt" }]);
    implement(&desk, &[feature("a", json!({ "test_scenarios": alone }))]);
    let main = desk.commit(&[("later.txt", "later\n")], "Later");
    desk.then_wait(&["verify", "a"]);
    assert_eq!(desk.board(), "a:blocked");
    assert_eq!(desk.git(&["rev-parse", "main"]), main);
}

#[test]
fn a_conflict_with_the_owners_commit_voids_the_verdict_and_is_fixed() {
    let desk = implemented(&["a"]);
    let main = desk.commit(&[("a.txt", "the owner's\n")], "Mine");
    desk.script("a.2", "grep -q '^<<<<<<<' a.txt; echo both >a.txt");
    desk.then_wait(&["verify", "a"]);
    assert_eq!(desk.board(), "a:implemented");
    assert_eq!(desk.git(&["rev-parse", "main"]), main);

    desk.then_wait(&["verify", "a"]);
    assert_eq!(desk.read("a.txt").unwrap(), "both\n");
}

#[test]
fn a_red_target_keeps_the_verdicts_until_it_is_green() {
    let desk = implemented(&["a"]);
    desk.commit(&[("broken", "")], "Break it");
    desk.then_wait(&["verify", "a"]);
    assert_eq!(desk.board(), "a:verified");
    assert!(desk.field("a", "reason").contains("the target branch fails on its own"));

    desk.git(&["revert", "--no-edit", "HEAD"]);
    desk.until_board("a:merged");
    assert_eq!(desk.card("a")["attempts"], 1);
}

#[test]
fn an_uncommitted_edit_is_never_overwritten_and_the_merge_goes_on_unasked() {
    let desk = Desk::new();
    desk.script("a", "make_file; echo more >>README.md");
    implement(&desk, &[feature("a", json!({ "files_owned": ["a.txt", "README.md"] }))]);
    desk.write("README.md", "my edit\n");
    desk.write("check.sh", "# my other edit\n");
    desk.then_wait(&["verify", "a"]);
    assert_eq!(desk.board(), "a:verified");
    assert!(desk.field("a", "reason").contains("README.md"));
    assert_eq!((desk.read("README.md").unwrap().as_str(), desk.read("a.txt")), ("my edit\n", None));

    desk.git(&["checkout", "README.md"]);
    desk.until_board("a:merged");
    assert_eq!(desk.git(&["status", "--porcelain"]), " M check.sh");
}

#[test]
fn an_untracked_or_ignored_file_in_the_way_holds_the_merge() {
    let desk = implemented(&["a", "b"]);
    desk.write(".git/info/exclude", "b.txt\n");
    desk.write("a.txt", "untracked\n");
    desk.write("b.txt", "ignored\n");
    desk.then_wait(&["verify", "a", "b"]);
    assert!(desk.field("a", "reason").contains("a.txt, b.txt"), "{}", desk.field("a", "reason"));
    assert_eq!([desk.read("a.txt").unwrap(), desk.read("b.txt").unwrap()], ["untracked\n", "ignored\n"]);

    // The owner can still think again while it waits.
    std::fs::remove_file(desk.repo.join("a.txt")).unwrap();
    desk.then_wait(&["drop", "b"]);
    assert_eq!(desk.board(), "a:merged b:dropped");
    assert_eq!(desk.read("b.txt").unwrap(), "ignored\n");
}

#[test]
fn an_owner_in_mid_rebase_is_waited_for() {
    let desk = implemented(&["a"]);
    let mine = desk.commit(&[("mine.txt", "mine\n")], "Mine");
    desk.git(&["-c", "sequence.editor=sed -i.bak s/^pick/edit/", "rebase", "-i", "HEAD~"]);
    desk.then_wait(&["verify", "a"]);
    assert_eq!(desk.board(), "a:verified");
    assert!(desk.field("a", "reason").contains("your rebase"));
    assert_eq!(desk.git(&["rev-parse", "main"]), mine);

    desk.git(&["commit", "-q", "--amend", "-m", "Mine, reworded"]);
    desk.git(&["rebase", "--continue"]);
    desk.until_board("a:merged");
    assert_eq!(desk.git(&["log", "-1", "--format=%s", "main~"]), "Mine, reworded");
    assert!(!desk.git(&["rev-list", "main"]).contains(&mine));
}

#[test]
fn a_bisect_in_another_worktree_is_waited_for() {
    let desk = implemented(&["a"]);
    desk.git(&["switch", "-q", "-c", "elsewhere"]);
    desk.git(&["worktree", "add", "-q", "../linked", "main"]);
    desk.git(&["-C", "../linked", "bisect", "start"]);
    desk.then_wait(&["verify", "a"]);
    assert!(desk.field("a", "reason").contains("your bisect"));

    desk.git(&["-C", "../linked", "bisect", "reset"]);
    desk.until_board("a:merged");
    assert_eq!((desk.read("../linked/a.txt").is_some(), desk.read("a.txt")), (true, None));
}

/// A check that, on a merge result only, waits at the gate `merge`.
fn desk_with_slow_merges() -> Desk {
    let desk = Desk::new();
    let gate = desk.scripts().join("merge.gate");
    let run = format!("[ ! -e a.txt ] || until [ -e {} ]; do sleep 0.05; done", gate.display());
    desk.configure(&format!("[[check]]\nname = \"slow\"\nwhen = \"merge\"\nrun = \"{run}\"\n"));
    implement(&desk, &[feature("a", json!({}))]);
    desk.ok(&["verify", "a"]);
    eventually("the merge check", || (desk.card("a")["running"]["phase"] == "merging").then_some(()));
    desk
}

#[test]
fn a_commit_made_while_the_merge_is_checked_is_kept_and_checked_with_it() {
    let desk = desk_with_slow_merges();
    let mine = desk.commit(&[("mine.txt", "mine\n")], "Mine");
    desk.open_gate("merge");
    desk.wait();
    assert_eq!((desk.landed(), desk.git(&["rev-parse", "main~"])), (vec!["a".to_owned()], mine));
}

#[test]
fn a_verdict_survives_a_kill_and_merges_once() {
    let mut desk = desk_with_slow_merges();
    desk.kill_daemon();
    desk.open_gate("merge");
    desk.serve();
    desk.wait();
    assert_eq!(desk.landed(), ["a"]);
}

#[test]
fn stop_ends_a_merge_check_and_resume_merges() {
    let desk = desk_with_slow_merges();
    desk.then_wait(&["stop"]);
    assert_eq!(desk.board(), "a:verified");
    desk.open_gate("merge");
    desk.then_wait(&["resume"]);
    assert_eq!(desk.landed(), ["a"]);
}

#[test]
fn two_features_that_fail_together_are_caught_when_verified_one_after_the_other() {
    let desk = Desk::new();
    let alone = json!([{ "given": "g", "when": "w", "then": "t", "run": "test -s a.txt && ! grep -qs 'attempt [12]' b.txt" }]);
    implement(&desk, &[feature("a", json!({ "test_scenarios": alone })), feature("b", json!({}))]);
    desk.then_wait(&["verify", "a"]);
    for _ in 0..2 {
        desk.then_wait(&["verify", "b"]);
        assert_eq!(desk.board(), "a:merged b:implemented");
    }
    desk.then_wait(&["verify", "b"]);
    assert_eq!(desk.landed(), ["a", "b"]);
}

#[test]
fn a_merged_features_scenario_that_the_owner_has_outdated_holds_nothing_back() {
    let desk = implemented(&["a", "b"]);
    desk.then_wait(&["verify", "a"]);
    desk.commit(&[("a.txt", "")], "Empty it");
    desk.then_wait(&["verify", "b"]);
    assert_eq!(desk.landed(), ["a", "b"]);
}
