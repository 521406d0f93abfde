//! Landings in a process of their own, with a `git` that interferes at a chosen step.

use std::os::unix::process::ExitStatusExt;

use crossing_git::Landing::{Held, Landed};
use crossing_model::Hold;

use crate::land::FEATURE;
use crate::world::{Move, World};

const OWN_WORK: &str = "echo staged >b.txt; git add b.txt; echo unstaged >b.txt; echo mine >mine";

async fn world_with_own_work() -> (World, Move) {
    let world = World::new();
    let ready = world.ready(FEATURE).await;
    world.sh(OWN_WORK);
    (world, ready)
}

fn kill_landing(world: &World, ready: &Move, script: &str) {
    let output = world.rig(&ready.args(), script);
    assert_eq!(output.status.signal(), Some(9), "{output:?}");
}

async fn assert_completes(world: &World, ready: &Move, case: &str) {
    assert_eq!(world.land(ready).await, Landed, "{case}");
    assert_eq!(world.sh("git rev-parse main"), ready.to.as_str(), "{case}");
    assert_eq!(world.status(), "MM b.txt\n?? mine", "{case}");
    assert_eq!(world.sh("git for-each-ref refs/crossing") + &world.locks(), "", "{case}");
}

#[tokio::test]
async fn a_landing_killed_at_any_step_completes() {
    let (world, ready) = world_with_own_work().await;
    let steps = world.processes(&ready.args());
    assert!(steps.contains("read-tree update-ref"), "{steps}");
    for (step, name) in steps.split(' ').enumerate() {
        // The step itself is either never taken, or taken by an orphan while the next landing starts.
        for fate in ["exit", ":"] {
            let (world, ready) = world_with_own_work().await;
            let script = format!(
                r#"echo >>"$ROOT/steps"; if [ $(wc -l <"$ROOT/steps") -gt {step} ]; then kill -9 $PPID; {fate}; fi"#
            );
            kill_landing(&world, &ready, &script);
            assert_completes(&world, &ready, &format!("{name} {fate}")).await;
        }
    }
}

/// Kills the landing and its git when that is about to write `new/新 檔`, the last file.
fn kill_among_the_files(world: &World, ready: &Move) {
    world.sh(r#"echo 'new/* filter=trap' >.git/info/attributes
        git config filter.trap.smudge '[ -z "$VICTIMS" ] || kill -9 $VICTIMS; cat'"#);
    kill_landing(world, ready, r#"export VICTIMS="$PPID $$""#);
    assert_eq!(world.sh("tail -1 a.txt; ls new"), "10");
}

#[tokio::test]
async fn a_landing_killed_among_its_files_completes() {
    for cut_short in [":", ": >dir"] {
        let (world, ready) = world_with_own_work().await;
        kill_among_the_files(&world, &ready);
        world.sh(cut_short);
        assert_completes(&world, &ready, cut_short).await;
    }
}

#[tokio::test]
async fn an_edit_made_after_a_kill_is_kept_and_holds_the_landing() {
    let (world, ready) = world_with_own_work().await;
    kill_among_the_files(&world, &ready);
    world.sh("echo mine >>a.txt");
    let Held(Hold::FilesInTheWay { paths, .. }) = world.land(&ready).await else { panic!() };
    assert_eq!((paths, world.sh("tail -1 a.txt")), (vec!["a.txt".into()], "mine".into()));
    assert_eq!(world.status() + &world.locks(), " M a.txt\nMM b.txt\n?? mine");
}

#[tokio::test]
async fn a_look_undoes_a_killed_landing_that_is_not_asked_for_again() {
    let (world, ready) = world_with_own_work().await;
    let before = world.state();
    kill_landing(&world, &ready, r#"if [ "$NAME" = update-ref ]; then kill -9 $PPID; exit; fi"#);
    assert_ne!(world.state(), before);
    assert_eq!(world.head().await, ready.from);
    assert_eq!((world.state(), world.locks()), (before, String::new()));
}

/// Kills the landing and its git while that has locked `refs`.
fn kill_among_the_refs(world: &World, ready: &Move, refs: &str) {
    // Git runs this hook while it holds its locks.
    world.sh(&format!(
        r#"git pack-refs --all; mkdir ../hooks; cd ../hooks
        printf '#!/bin/sh\nif [ $1 = prepared ] && grep -q {refs}; then kill -9 $VICTIMS; fi\n' >reference-transaction
        chmod +x reference-transaction"#
    ));
    let script = r#"export VICTIMS="$PPID $$"
        [ "$NAME" != update-ref ] || exec "$GIT" -c core.hooksPath="$ROOT/hooks" update-ref --stdin"#;
    kill_landing(world, ready, script);
    assert!(world.locks().contains(refs), "{}", world.locks());
}

#[tokio::test]
async fn ref_locks_that_a_killed_git_left_are_cleared() {
    for refs in ["refs/heads/main", "refs/crossing"] {
        let (world, ready) = world_with_own_work().await;
        kill_among_the_refs(&world, &ready, refs);
        // They are known by their time, so none may be late because this machine was busy.
        world.in_mirror(&format!(
            r"find '{}/.git' \( -name '*.lock' -o -name '*.new' \) -newer guard -exec touch -r guard {{}} +",
            world.owner.display()
        ));
        assert_completes(&world, &ready, refs).await;
    }
}

#[tokio::test]
async fn a_ref_lock_that_was_taken_long_after_a_kill_is_someone_elses() {
    let (world, ready) = world_with_own_work().await;
    kill_among_the_refs(&world, &ready, "refs/heads/main");
    world.in_mirror("touch -t 200001010000 guard");
    assert!(matches!(world.land(&ready).await, Held(_)));
    assert!(world.locks().contains("refs/heads/main.lock"));
}

#[tokio::test]
async fn when_the_swap_is_lost_the_owners_files_are_put_back() {
    let (world, ready) = world_with_own_work().await;
    let theirs = world.sh("git commit-tree main^{tree} -p main -m Theirs");
    let expected = world.state().replacen(ready.from.as_str(), &theirs, 1);
    let script = format!(r#"[ "$NAME" != update-ref ] || "$GIT" update-ref refs/heads/main {theirs}"#);
    let output = world.rig(&ready.args(), &script);
    assert_eq!(String::from_utf8_lossy(&output.stdout), "TargetMoved\n");
    assert_eq!((world.state(), world.locks()), (expected, String::new()));
}

#[tokio::test]
async fn an_ignored_file_that_appears_at_the_last_moment_is_not_overwritten() {
    let (world, ready) = world_with_own_work().await;
    let script = r#"[ "$NAME" != unpack-objects ] || echo mine >dir/late.log"#;
    assert!(String::from_utf8_lossy(&world.rig(&ready.args(), script).stdout).contains("dir/late.log"));
    assert_eq!(world.sh("cat dir/late.log") + &world.locks(), "mine");
}
