//! A check is not repeated for the same files, and nothing that is remembered or made ahead stands in for one.

use std::fs;

use serde_json::json;

use crate::evidence::column;
use crate::harness::{Desk, eventually, feature};

/// Its second check counts its runs, and fails while `outage` lies beside the scripts.
fn counting(more: &str) -> Desk {
    let mut desk = Desk::empty();
    let run = format!("cd '{}' && echo >>runs && test ! -e outage", desk.scripts().display());
    desk.configure(&format!("[[check]]\nname = 'count'\nrun = {}\nconfined = false\n{more}", json!(run)));
    desk.commit(&[("check.sh", "true\n"), (".gitignore", ".env\n")], "Start");
    desk.serve();
    desk.ok(&["init"]);
    desk
}

fn runs(desk: &Desk) -> usize {
    fs::read(desk.scripts().join("runs")).unwrap().len()
}

#[test]
fn files_that_passed_as_evidence_merge_and_start_the_next_goal_without_another_check() {
    let mut desk = counting("");
    desk.start(&[feature("a", json!({})), feature("b", json!({"dependencies": ["a"]}))]);
    desk.wait();
    assert_eq!(runs(&desk), 3);
    desk.kill_daemon();
    desk.serve();
    desk.then_wait(&["verify", "a", "b"]);
    assert_eq!((desk.landed(), runs(&desk)), (vec!["a".into(), "b".into()], 3));
    desk.start(&[feature("c", json!({}))]);
    desk.wait();
    assert_eq!(runs(&desk), 4);
}

#[test]
fn a_new_commit_or_copied_file_has_the_merge_checked_again() {
    for file in ["owners.txt", ".env"] {
        let desk = counting("[workspace]\ncopy = ['.env']");
        desk.run_one();
        desk.write(file, "new");
        desk.git(&["add", "-A"]);
        desk.git(&["commit", "--allow-empty", "-m", "Meanwhile"]);
        desk.then_wait(&["verify", "a"]);
        assert_eq!((desk.board().as_str(), runs(&desk)), ("a:merged", 3), "{file}");
    }
}

#[test]
fn a_target_that_once_passed_is_checked_again_before_a_merge_is_blamed() {
    let desk = counting("");
    desk.start(&["a", "b"].map(|id| feature(id, json!({}))));
    desk.wait();
    fs::write(desk.scripts().join("outage"), "").unwrap();
    desk.then_wait(&["verify", "a", "b"]);
    assert_eq!(desk.board(), "a:verified b:verified");
}

#[test]
fn what_an_earlier_attempt_left_in_setup_cannot_pass_the_merge() {
    let desk = Desk::with_config(
        "[[check]]\nname = 'rigged'\nrun = 'test ! -e a.txt || test -e deps/rig'\n\
         [workspace]\nsetup = 'mkdir deps; cp ri? deps || true'\ncache = ['deps']\n",
    );
    desk.script("a.1", "make_file; touch package-lock.json rig broken");
    desk.script("a.2", "rm rig broken");
    desk.script("a.3", "gate third");
    desk.start(&[feature("a", json!({"files_owned": []}))]);
    desk.wait();
    desk.ok(&["verify", "a"]);
    eventually("the merge", || {
        (!["a:verified", "a:needs-fix"].contains(&desk.board().as_str())).then_some(())
    });
    assert_eq!(desk.landed(), [""; 0]);
}

#[test]
fn what_an_earlier_attempt_left_in_setup_is_in_no_build() {
    let desk =
        crate::builds::building("[workspace]\nsetup = 'mkdir deps; cp ri? deps || true'\ncache = ['deps']");
    desk.script("build", "false");
    desk.script("a.1", "make_file; touch package-lock.json rig broken");
    desk.script("a.2", "rm rig broken");
    desk.start(&[feature("a", json!({"files_owned": []}))]);
    desk.wait();

    // The candidate's check has made a clean result, which any build would take while it is there.
    let results = fs::read_dir(desk.of_project("cache")).unwrap().map(|entry| entry.unwrap().path());
    let (rigged, clean): (Vec<_>, Vec<_>) = results.partition(|it| it.join("made/deps/rig").exists());
    assert_eq!(rigged.len(), 1);
    for result in clean.iter().filter(|it| it.join("label.json").exists()) {
        fs::remove_dir_all(result).unwrap();
    }
    desk.script("build", "test ! -e deps/rig && mkdir dist && cp a.txt dist/index.html");
    desk.then_wait(&["builds", "start"]);
    assert_eq!(desk.build_states(), "1:failed 2:ready");
    assert!(desk.ok(&["builds", "log", "2"]).contains("not run again"), "the check has made another result");
}

#[test]
fn scenarios_that_start_beside_the_checks_are_still_compared_like_with_like() {
    for (run, result) in [("test -s a.txt -a ! -e built", "proved"), ("test -e built", "not-proved")] {
        let desk =
            Desk::with_config("[workspace]\nsetup = 'mkdir deps'\ncache = ['deps']\n[limits]\nattempts = 1");
        desk.commit(&[("check.sh", "touch built")], "Build");
        let scenario = json!({"given": "the project", "when": "I look", "then": "it is there", "run": run});
        desk.start(&[feature("a", json!({"test_scenarios": [scenario]}))]);
        desk.wait();
        assert_eq!(column(&desk.card("a")["evidence"]["scenarios"], "result"), json!([result]));
    }
}

#[test]
fn spares_are_made_while_the_agent_works_and_go_when_it_ends_or_is_stopped() {
    for is_stopped in [false, true] {
        let desk = Desk::with_config("[workspace]\nsetup = 'mkdir deps'\ncache = ['deps']");
        desk.script("a", "gate go; make_file");
        desk.start(&[feature("a", json!({}))]);
        desk.until_at_gate("a");
        let workspaces = || fs::read_dir(desk.of_project("workspaces")).unwrap().count();
        eventually("three spares beside the agent's workspace", || (workspaces() == 4).then_some(()));
        if is_stopped {
            desk.ok(&["stop"]);
        } else {
            desk.open_gate("go");
            desk.until_board("a:implemented");
        }
        eventually("their removal", || (workspaces() == 0).then_some(()));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_base_is_photographed_while_the_agent_works() {
    use crate::evidence::BLANK;

    let desk = Desk::with_config(&format!(
        "[[screenshot]]\nname = 'home'\nrun = 'echo {BLANK} | base64 -d >$CROSSING_SHOTS/home.png'"
    ));
    desk.script("a", "gate go; make_file");
    desk.start(&[feature("a", json!({}))]);
    desk.until_at_gate("a");
    let is_picture = |blob: &std::path::Path| fs::read(blob).is_ok_and(|bytes| bytes.starts_with(b"\x89PNG"));
    eventually("the picture", || {
        let blobs = crate::harness::Ran::of(desk.command("find").arg(desk.home.join("blobs"))).stdout;
        blobs.lines().any(|blob| is_picture(blob.as_ref())).then_some(())
    });
    desk.open_gate("go");
    desk.wait();
    let before = &desk.card("a")["evidence"]["screenshots"][0]["before"];
    assert_eq!(before["commit"], desk.git(&["rev-parse", "main"]));
}
