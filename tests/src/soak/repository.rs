//! What an owner does to a repository while a goal runs in it.

use std::fs;

use crossing_client::Connection;
use crossing_protocol::{ProjectView, ViewKey};
use serde_json::json;

use super::goals::{Goals, MOMENTS, Moment};
use super::size;
use crate::harness::{Desk, Ran, eventually, feature};
use crate::link::{Owner, block_on, desktop};

fn rename(desk: &mut Desk, name: &str) {
    let to = desk.repo.with_file_name(name);
    fs::rename(&desk.repo, &to).unwrap();
    desk.repo = to;
}

fn move_away(goals: &mut Goals) {
    rename(&mut goals.desk, &format!("moved {}", goals.rng.u32(..)));
    goals.desk.ok(&["init"]);
}

/// The daemon has time to miss it.
fn move_and_dawdle(goals: &mut Goals) {
    let cli = block_on(Connection::local(&goals.desk.home)).unwrap();
    let key = ViewKey::Project(desktop(&cli).projects.remove(0).id);
    rename(&mut goals.desk, &format!("moved {}", goals.rng.u32(..)));
    goals.open_gate();
    eventually("the halt", || {
        let view: ProjectView = block_on(cli.view_of(&key)).unwrap();
        (!view.busy).then_some(())
    });
    goals.desk.ok(&["init"]);
}

/// Git gives up at a lock that Crossing holds, and the owner tries again.
fn insist(desk: &Desk, script: &str) {
    eventually(script, || (Ran::of(desk.command("sh").args(["-c", script])).exit == 0).then_some(()));
}

fn collect(goals: &mut Goals) {
    insist(&goals.desk, "git reflog expire --expire=now --all && git gc -q --prune=now --aggressive");
}

fn commit(goals: &mut Goals) {
    let file = format!("own-{}.md", goals.rng.u32(..));
    goals.desk.write(&file, "The owner's.\n");
    insist(&goals.desk, &format!("git add {file} && git commit -qm Own {file}"));
}

/// Every commit gets another name, and the old ones are pruned.
fn rebase(goals: &mut Goals) {
    let date = format!("GIT_COMMITTER_DATE='@{} +0000'", goals.rng.u32(1_000_000_000..1_500_000_000));
    let rebase = format!("{date} git rebase -q --root --force-rebase --rebase-merges");
    insist(&goals.desk, &format!("git rebase --abort; git diff --quiet HEAD && {rebase}"));
    collect(goals);
}

#[test]
fn goals_merge_in_a_repository_that_is_moved_collected_rebased_or_committed_to() {
    type Fault = fn(&mut Goals);
    let faults: [Fault; 5] = [rebase, move_away, move_and_dawdle, collect, commit];
    let every: Vec<_> = MOMENTS.iter().flat_map(|moment| faults.map(|fault| (*moment, fault))).collect();
    let short: Vec<(Moment, Fault)> = vec![(Moment::Implemented, rebase), (Moment::AtWork, move_and_dawdle)];
    let (mut goals, runs) = (Goals::on(Desk::new()), size(short, every));
    for &(moment, fault) in &runs {
        goals.run(moment, fault);
    }
    goals.assert_sound();
    println!("{} goals merged, each through a move, a `git gc`, a rebase or a commit.", runs.len());
}

#[test]
fn a_copy_is_not_taken_for_a_move_and_a_deleted_project_can_be_forgotten() {
    let Owner { mut desk, cli, project, .. } = Owner::new();
    let copy = |desk: &Desk, name: &str| {
        Ran::of(desk.command("cp").args(["-a", ".", &format!("../{name}")])).ok();
        desk.repo.with_file_name(name)
    };
    let older = copy(&desk, "older");
    desk.script("slow", "gate never");
    desk.start(&[feature("a", json!({})), feature("slow", json!({}))]);
    desk.until_board("a:implemented slow:in-progress");
    desk.until_at_gate("slow");
    let (original, same) = (desk.repo.clone(), copy(&desk, "same"));
    let is_the_project = |desk: &Desk| desk.json(&["init"])["project"] == project.as_str();

    desk.repo = same;
    assert!(!is_the_project(&desk), "the original is still there");
    // An editor may well make the old folder again.
    let moved = original.with_file_name("moved");
    fs::rename(&original, &moved).and_then(|()| fs::create_dir(&original)).unwrap();
    desk.repo = older;
    assert!(!is_the_project(&desk), "it lacks the waiting feature");
    assert!(desk.refused(&["init", "--moved-from", "my project"]).contains("a project of its own"));
    desk.repo = moved;
    assert!(is_the_project(&desk));
    assert_eq!(desk.board(), "a:implemented slow:in-progress");
    assert_eq!(desk.card("slow")["history"].as_array().unwrap().len(), 1, "its agent was not interrupted");

    let gone = std::mem::replace(&mut desk.repo, original);
    fs::remove_dir_all(&gone).unwrap();
    assert!(desk.refused(&["forget", "nothing"]).contains("Give one of these paths"));
    assert!(desk.refused(&["forget", "moved"]).contains("--yes"));
    desk.ok(&["forget", gone.to_str().unwrap(), "--yes"]);
    let names: Vec<_> = desktop(&cli).projects.into_iter().map(|it| it.name).collect();
    assert_eq!(names, ["older", "same"]);
    assert!(!desk.home.join("projects").join(project.as_str()).exists());
    desk.kill_daemon();
    let database = rusqlite::Connection::open(desk.home.join("crossing.db")).unwrap();
    let sql = "SELECT (SELECT count(*) FROM projects), (SELECT count(*) FROM features)";
    assert_eq!(database.query_row(sql, [], |row| Ok((row.get(0)?, row.get(1)?))), Ok((2, 0)));
}

#[test]
fn a_merge_waits_for_a_git_gc_that_is_running() {
    let desk = Desk::new();
    desk.run_one();
    desk.write(".git/gc.pid", &format!("{} desktop", std::process::id()));
    desk.then_wait(&["verify", "a"]);
    assert!(desk.field("a", "reason").contains("`git gc` is running"));
    // As a `git gc` that was killed leaves it.
    desk.write(".git/gc.pid", &format!("{} desktop", i32::MAX));
    desk.wait();
    desk.until_board("a:merged");
}
