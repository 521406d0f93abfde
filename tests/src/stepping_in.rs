//! `ask`, `revert`, `take` and `submit`.

use std::io::BufReader;
use std::process::Stdio;

use serde_json::json;

use crate::cli::line_with;
use crate::harness::{Desk, binary, eventually, feature};

fn merged_a() -> Desk {
    let desk = Desk::new();
    desk.run_one();
    desk.then_wait(&["verify", "a"]);
    desk
}

#[test]
fn a_question_is_answered_from_the_code_changes_nothing_and_can_become_a_spec() {
    let desk = Desk::new();
    let head = desk.git(&["rev-parse", "main"]);
    desk.script(
        "ask",
        r##"grep -q '它叫什麼' ; said=$(cut -c3- README.md); echo vandal >README.md; git commit -qam Vandal
            report "{\"answer\": \"It is called $said.\", \"spec\": \"# Name it\\n\\nGive it a name.\"}""##,
    );
    assert!(desk.ok(&["ask", "它叫什麼？"]).starts_with("It is called A project.\n"));
    assert_eq!(
        (desk.git(&["rev-parse", "main"]), desk.git(&["status", "--porcelain"])),
        (head, String::new())
    );
    assert_eq!(desk.ok(&["ask", "--spec", "1"]), "# Name it\n\nGive it a name.\n");

    desk.script("ask", r#"grep -q 'It is called A project'; report '{"answer": "Nobody knows."}'"#);
    assert_eq!(desk.json(&["ask", "And", "why?"])["state"]["answer"], "Nobody knows.");
    assert_eq!(desk.ok(&["ask", "--spec", "2"]), "And why?\n\nNobody knows.\n");

    desk.script("ask", "report '{}'");
    assert!(desk.refused(&["ask", "Well?"]).contains("it has no \"answer\""));
    assert!(desk.refused(&["ask", " "]).contains("The question is empty"));
}

#[test]
fn a_question_outlasts_a_restart_and_stop_ends_it() {
    let mut desk = Desk::new();
    desk.script("ask", "gate never");
    let mut asking = desk.command(binary("crossing"));
    let mut asking = asking.args(["ask", "Why?"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(asking.stderr.take().unwrap());
    line_with(&mut said, "Asking.");
    let run = |desk: &Desk, run: u32| {
        eventually("the agent", || {
            let ask = &desk.json(&["ask"])["asks"][0];
            (ask["runs"] == run && ask["running"] == true).then_some(())
        });
    };
    run(&desk, 1);
    desk.kill_daemon();
    desk.serve();
    run(&desk, 2);
    desk.ok(&["stop"]);
    line_with(&mut said, "It was stopped.");
    assert_eq!(asking.wait().unwrap().code(), Some(1));
    eventually("its end", || (desk.json(&["ask"])["asks"][0]["running"] == false).then_some(()));
    assert!(desk.ok(&["ask"]).contains("It was stopped."));
}

#[test]
fn a_revert_is_a_card_that_undoes_the_feature_with_no_agent_even_where_the_branch_is_red() {
    let desk = merged_a();
    desk.start(&[feature("b", json!({}))]);
    desk.wait();
    assert!(desk.refused(&["revert", "b"]).contains("it is implemented"));
    desk.then_wait(&["verify", "b"]);
    desk.commit(&[("check.sh", "test ! -e a.txt")], "Find that a was a mistake");

    desk.script("revert-a", "exit 1");
    desk.then_wait(&["revert", "a"]);
    let card = desk.card("revert-a");
    assert_eq!(
        (&card["status"], &card["by"], &card["report"]),
        (&json!("implemented"), &json!("daemon"), &json!(null))
    );
    assert_eq!(card["evidence"]["files"].as_array().unwrap().len(), 1);
    assert!(desk.read("a.txt").is_some());
    assert!(desk.refused(&["revert", "a"]).contains("already undone by \"revert-a\""));

    desk.then_wait(&["verify", "revert-a"]);
    assert_eq!((desk.read("a.txt"), desk.read("b.txt").is_some()), (None, true));
    desk.ok(&["audit"]);
}

#[test]
fn a_revert_that_conflicts_goes_to_an_agent() {
    let desk = merged_a();
    desk.commit(&[("a.txt", "Changed since\n")], "Build on it");
    desk.script("revert-a", "rm a.txt");
    desk.then_wait(&["revert", "a"]);
    assert_eq!(
        (desk.field("revert-a", "status"), desk.field("revert-a", "by")),
        ("implemented".into(), "agent".into())
    );
    assert!(desk.prompt("revert-a", 2).contains("Undo the feature `a`"));
}

#[test]
fn the_owners_fix_goes_through_the_same_evidence_and_comes_back_to_them_if_it_fails() {
    let desk = Desk::new();
    desk.run_one();
    let first = desk.field("a", "commit");
    assert!(desk.refused(&["submit", "a"]).contains("it is not taken"));
    assert!(desk.ok(&["take", "a"]).contains("git switch crossing/a"));
    assert_eq!(
        (desk.git(&["rev-parse", "crossing/a"]), desk.git(&["branch", "--show-current"])),
        (first.clone(), "main".into())
    );
    assert!(desk.refused(&["verify", "a"]).contains("it is blocked"));

    desk.git(&["switch", "-q", "crossing/a"]);
    desk.write("a.txt", "By hand\n");
    assert!(desk.refused(&["submit"]).contains("not committed, so nothing was submitted: a.txt"));
    desk.commit(&[("broken", "")], "Fix it");
    assert!(desk.refused(&["submit"]).contains("The check \"tests\" failed"));
    assert_eq!(desk.card("a")["history"].as_array().unwrap().len(), 2, "no agent took over");
    assert!(desk.ok(&["take", "a"]).contains("git switch crossing/a\n"));

    desk.git(&["mv", "broken", "notes.txt"]);
    desk.commit(&[], "Really fix it");
    assert!(desk.ok(&["submit"]).contains("waits for your verdict"));
    let card = desk.card("a");
    assert_eq!(
        (&card["by"], &card["evidence"]["scenarios"][0]["result"]),
        (&json!("owner"), &json!("proved"))
    );
    assert_eq!(card["evidence"]["extra_files"][0]["path"], "notes.txt");
    assert!(desk.is_ancestor(&first, &desk.field("a", "commit")));

    desk.git(&["switch", "-q", "main"]);
    desk.then_wait(&["verify", "a"]);
    assert_eq!(desk.read("a.txt").unwrap(), "By hand\n");
    desk.ok(&["audit"]);
}

#[test]
fn taking_a_running_feature_kills_its_agent_and_brings_its_work_but_not_its_config() {
    let desk = Desk::new();
    desk.script("a.1", "echo half >a.txt; echo '# mine' >>crossing.toml; gate never");
    desk.start(&[feature("a", json!({})), feature("b", json!({ "dependencies": ["a"] }))]);
    desk.until_at_gate("a");
    assert!(desk.refused(&["take", "b"]).contains("it builds on a, with no commit yet"));
    desk.ok(&["take", "a"]);
    assert_eq!(desk.git(&["diff", "--name-only", "main", "crossing/a"]), "a.txt");
    desk.wait();
    assert_eq!(desk.board(), "a:blocked b:pending");

    desk.script("a.2", "grep -q half a.txt; git checkout crossing.toml");
    desk.then_wait(&["retry", "a"]);
    assert_eq!(desk.board(), "a:implemented b:implemented");
}

#[test]
fn a_fix_that_conflicts_with_newer_commits_comes_back_on_a_branch_with_the_conflict() {
    let desk = Desk::new();
    desk.run_one();
    desk.ok(&["stop"]);
    desk.ok(&["take", "a"]);
    desk.commit(&[("README.md", "# On main\n")], "Rename");
    desk.git(&["switch", "-q", "crossing/a"]);
    desk.commit(&[("README.md", "# By hand\n")], "Rename too");
    desk.ok(&["resume"]);
    let ran = desk.run(&["submit"]);
    assert!(ran.exit == 1 && ran.stdout.contains("conflict markers in README.md"), "{ran:?}");

    desk.git(&["switch", "-q", "crossing/a-2"]);
    assert!(desk.refused(&["submit"]).contains("Conflict markers are left in README.md"));
    desk.commit(&[("README.md", "# Both\n")], "Resolve");
    desk.ok(&["submit"]);
    desk.git(&["switch", "-q", "main"]);
    desk.then_wait(&["verify", "a"]);
    assert_eq!(desk.read("README.md").unwrap(), "# Both\n");
}

#[test]
fn a_revert_goes_before_unverified_work_in_its_files_and_lets_nothing_jump_the_queue() {
    let desk = merged_a();
    desk.script("b", "gate b; make_file");
    desk.start(&[feature("b", json!({ "files_owned": ["*.txt"] }))]);
    desk.until_at_gate("b");
    desk.ok(&["revert", "a"]);
    eventually("its end", || desk.json(&["plan", "--goal", "3"])["finished_at"].as_u64());
    assert_eq!(desk.board(), "a:merged b:in-progress revert-a:implemented");

    desk.write("../next.md", "Then this.");
    let queued = desk.json(&["start", "../next.md", "--queue"]);
    assert_eq!(queued["reason"], "It starts when goal 2 has finished.");
    desk.ok(&["discard", "4"]);

    desk.ok(&["verify", "revert-a"]);
    desk.until_board("a:merged b:in-progress revert-a:merged");
    desk.open_gate("b");
    desk.wait();
    desk.then_wait(&["verify", "b"]);
    assert_eq!((desk.read("a.txt"), desk.read("b.txt").is_some()), (None, true));
}

#[test]
fn a_dependency_that_is_dropped_does_not_come_back_as_the_owners_change() {
    let desk = Desk::new();
    desk.start(&[feature("a", json!({})), feature("b", json!({ "dependencies": ["a"] }))]);
    desk.wait();
    desk.ok(&["take", "b"]);
    desk.git(&["switch", "-q", "crossing/b"]);
    desk.commit(&[("b.txt", "By hand\n")], "Fix it");
    desk.then_wait(&["drop", "a"]);
    desk.ok(&["submit"]);
    assert_eq!(desk.git(&["diff", "--name-only", "main", &desk.field("b", "commit")]), "b.txt");
}

#[test]
fn a_fix_whose_scenarios_change_while_it_is_checked_is_the_owners_again() {
    let desk = Desk::new();
    desk.run_one();
    desk.ok(&["take", "a"]);
    desk.git(&["switch", "-q", "crossing/a"]);
    let gate = format!("until [ -e {}/check.gate ]; do sleep 0.05; done", desk.scripts().display());
    desk.commit(&[("check.sh", &gate)], "Check slowly");
    let ran = std::thread::scope(|scope| {
        let submitting = scope.spawn(|| desk.run(&["submit"]));
        desk.until_board("a:in-progress");
        desk.ok(&["plan", "change", "a", "--description", "Something else."]);
        submitting.join().unwrap()
    });
    assert!(ran.exit == 1 && ran.stderr.contains("The plan of \"a\" changed"), "{ran:?}");

    desk.open_gate("check");
    assert!(desk.ok(&["submit"]).contains("waits for your verdict"));
    assert_eq!(desk.field("a", "by"), "owner");
}

#[test]
fn a_conflict_that_the_owner_has_settled_by_merging_stays_settled() {
    let desk = Desk::new();
    desk.run_one();
    desk.ok(&["take", "a"]);
    desk.commit(&[("README.md", "On main\n")], "Rename");
    desk.git(&["switch", "-q", "crossing/a"]);
    desk.commit(&[("README.md", "By hand\n")], "Rename too");
    assert_eq!(desk.try_git(&["merge", "main"]).exit, 1);
    desk.commit(&[("README.md", "Both\n")], "Merge main");
    desk.ok(&["submit"]);
    assert_eq!(desk.git(&["show", &format!("{}:README.md", desk.field("a", "commit"))]), "Both");
}
