//! One kill before each step of a merge and of an upload, and one after. The steps are those of a run with no kill,
//! so a new one is covered unasked.

use std::fs;
use std::os::unix::fs::symlink;

use crossing_model::{Decision, Digest, Spec};
use crossing_protocol::ProjectCommand;
use serde_json::json;

use super::daemon::{Daemon, Victims};
use super::oracle::{self, Acknowledged, Dirty, assert_sound, remains};
use super::owner::{Doings, Owner};
use crate::harness::{Desk, Ran, eventually, feature, write_program};
use crate::soak::{seed, size};
use crate::testflight::apple::{Apple, Cut};
use crate::testflight::{COMMAND, set_up};

/// Each step with whether it is taken before the kill. The short form has one.
fn cases<T: Clone>(steps: &[T]) -> Vec<(T, bool)> {
    let all: Vec<_> = steps.iter().flat_map(|step| [(step.clone(), false), (step.clone(), true)]).collect();
    let wanted = size(1, all.len());
    fastrand::Rng::with_seed(seed()).choose_multiple(all, wanted)
}

#[test]
fn a_merge_lands_once_whichever_of_its_steps_is_killed() {
    let mut desk = oracle::desk();
    let bin = desk.scripts().join("bin");
    fs::create_dir_all(bin.join("real")).unwrap();
    let real = Ran::of(desk.command("sh").args(["-c", "command -v git"])).ok();
    symlink(real.trim(), bin.join("real/git")).unwrap();
    write_program(bin.join("git"), include_str!("git.sh"));
    desk.put_on_path(&bin);
    desk.configure("");
    desk.commit(&[("check.sh", "true"), ("changed", "0\n"), ("moved/0", "")], "Start");
    let (dirty, mut acknowledged) = (Dirty::make(&desk), Acknowledged::default());
    let mut daemon = Daemon::start(&desk);
    desk.ok(&["init"]);

    let steps = merge_one(&desk, &mut daemon, &mut acknowledged, "");
    assert!(steps.iter().any(|step| step.starts_with("update-ref")), "{steps:?}");
    let cases = cases(&steps);
    for (step, is_taken) in &cases {
        let kill = format!("{} {step}", if *is_taken { "after" } else { "before" });
        merge_one(&desk, &mut daemon, &mut acknowledged, &kill);
        assert_eq!(dirty.faults(&desk), [""; 0], "{kill}");
    }
    assert_sound(&desk, &acknowledged, &dirty);
    println!("Killed merges that landed once: {}. The steps: {}.", cases.len(), steps.join(", "));
}

/// Merges a feature that adds, changes and deletes a file onto a branch that has moved. Returns the steps.
fn merge_one(desk: &Desk, daemon: &mut Daemon, acknowledged: &mut Acknowledged, kill: &str) -> Vec<String> {
    let (doings, id) = (Doings::default(), format!("f{}", acknowledged.specs.len()));
    desk.script(&id, "make_file; echo $who >changed; rm moved/*; echo $who >moved/$who");
    let plan = json!({"features": [feature(&id, json!({"files_owned": []}))]}).to_string();
    let mut owner = Owner::new(desk, &doings);
    let goal = owner.send(ProjectCommand::StartPlan { plan, repair: false, all_reviews: false }).goals[0];
    acknowledged.specs.push((goal, Spec::clone(&owner.until_it_rests(goal).spec)));
    // What a daemon remembers saves it steps, so each merge gets a new one.
    daemon.kill(Victims::Nobody);
    *daemon = Daemon::start(desk);
    owner.until_it_rests(goal);
    owner.acknowledged = std::mem::take(acknowledged);
    owner.commit_a_note();

    let steps = desk.scripts().join("steps");
    fs::write(desk.scripts().join("kill"), kill).unwrap();
    fs::create_dir(&steps).unwrap();
    let order = || fs::read_to_string(steps.join("order")).unwrap();
    std::thread::scope(|scope| {
        let merged = scope.spawn(|| {
            owner.judge(&[id.as_str().into()], Decision::Verified);
            owner.until_it_rests(goal);
        });
        eventually("the kill", || (daemon.is_dead() || merged.is_finished()).then_some(()));
        let was_killed = daemon.is_dead();
        if was_killed {
            *daemon = Daemon::start(desk);
        }
        assert_eq!(was_killed, !kill.is_empty(), "\"{kill}\" among {}", order());
    });
    *acknowledged = owner.acknowledged;
    let order = order();
    fs::remove_dir_all(&steps).unwrap();
    order.lines().map(Into::into).collect()
}

#[test]
fn a_build_reaches_testflight_once_whichever_of_its_requests_is_killed() {
    let (mut desk, apple) = set_up(COMMAND);
    desk.testflight_inbox();
    let requests = upload_one(&mut desk, &apple, None);
    let steps: Vec<_> = (requests.iter().enumerate())
        .map(|(at, request)| (request, requests[..at].iter().filter(|it| *it == request).count()))
        .collect();
    let cases = cases(&steps);
    for &((request, earlier), done) in &cases {
        upload_one(&mut desk, &apple, Some(Cut { request: request.clone(), earlier, done }));
    }
    assert_eq!(remains(&desk), [""; 0]);
    println!("Killed uploads that arrived once: {}. Each has {} requests.", cases.len(), steps.len());
}

/// To an app with no build, so that the requests are the same each time. Returns them.
fn upload_one(desk: &mut Desk, apple: &Apple, cut: Option<Cut>) -> Vec<String> {
    let case = format!("{cut:?}");
    let is_killed = cut.is_some();
    let mut world = apple.world();
    (world.uploads, world.builds, world.requests, world.cut) = (Vec::new(), Vec::new(), Vec::new(), cut);
    drop(world);
    let commit = desk.commit(&[("case.txt", &case)], "Change");
    desk.ok(&["builds", "start"]);
    if is_killed {
        eventually(&case, || apple.world().cut.is_none().then_some(()));
        desk.kill_daemon();
        desk.serve();
    }
    desk.wait();

    let (build, world) = (desk.builds().remove(0), apple.world());
    assert_eq!([&build["state"], &build["commit"]], ["ready", &commit], "{case}: {build:#}");
    let ([upload], [at_apple]) = (&world.uploads[..], &world.builds[..]) else {
        panic!("{case}: {} uploads and {} builds", world.uploads.len(), world.builds.len());
    };
    let received: Vec<u8> = upload.parts.values().flatten().copied().collect();
    assert_eq!(build["output"]["sha256"], Digest::of(&received).as_str(), "{case}");
    assert_eq!((&build["number"], &at_apple.groups[..]), (&json!(at_apple.number), &[0][..]), "{case}");
    let described = at_apple.notes.iter().filter(|(_, text)| text.contains(&commit));
    assert_eq!(described.count(), 2, "{case}");
    world.requests.clone()
}
