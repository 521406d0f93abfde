//! A disk that is really full. Each test runs again in a namespace of its own, where two folders are small disks.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use super::goals::{Goals, MOMENTS, Moment};
use super::size;
use crate::harness::{Desk, Ran, eventually, feature, usage};

const DISKS: &str = "CROSSING_TEST_DISKS";

/// The two disks, or nothing once the test has passed in the namespace.
fn disks() -> Option<[PathBuf; 2]> {
    let under = |folder: &Path| ["one", "two"].map(|name| folder.join(name));
    if let Some(folder) = std::env::var_os(DISKS) {
        return Some(under(Path::new(&folder)));
    }
    let folder = tempfile::tempdir().unwrap();
    let mut bwrap = Command::new("bwrap");
    bwrap.args(["--unshare-user", "--die-with-parent", "--dev-bind", "/", "/"]).env(DISKS, folder.path());
    for disk in under(folder.path()) {
        bwrap.args(["--size", &(64 << 20).to_string(), "--tmpfs"]).arg(disk);
    }
    bwrap.arg(std::env::current_exe().unwrap()).args(["--nocapture", "--exact"]);
    let said = Ran::of(bwrap.arg(std::thread::current().name().unwrap())).ok();
    assert!(said.contains("1 passed"), "{said}");
    said.lines().filter_map(|line| line.split_once("Disks: ")).for_each(|(_, line)| println!("{line}"));
    None
}

fn desk(home: &Path, repository: &Path) -> Desk {
    let mut desk = Desk::empty();
    let folder = |disk| tempfile::tempdir_in(disk).unwrap().keep();
    std::os::unix::fs::symlink(folder(home), &desk.home).unwrap();
    desk.repo = folder(repository);
    desk.git(&["init", "-q", "-b", "main"]);
    desk.started_with_clock("[limits]\nfree_disk_mb = 32\nattempts = 1\n")
}

/// Takes all the room that is left.
fn fill(disk: &Path) {
    let mut ballast = File::options().create(true).append(true).open(disk.join("ballast")).unwrap();
    let error = std::io::copy(&mut File::open("/dev/zero").unwrap(), &mut ballast).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::StorageFull);
}

fn empty(disk: &Path) {
    fs::remove_file(disk.join("ballast")).unwrap();
}

/// However slow the machine is, a daemon that waits starts few jobs and uses little of a processor.
fn assert_calm(desk: &Desk) {
    let database = desk.database();
    let sql = "SELECT state ->> 'last_job' FROM projects";
    let jobs = || database.query_row(sql, [], |row| row.get::<_, u32>(0)).unwrap();
    let (began, before, cpu) = (Instant::now(), jobs(), usage::own_cpu(desk.daemon_id()));
    std::thread::sleep(Duration::from_millis(500));
    let (jobs, cpu) = (jobs() - before, usage::own_cpu(desk.daemon_id()) - cpu);
    assert!(u64::from(jobs) <= 4 + began.elapsed().as_secs(), "{jobs} jobs");
    assert!(cpu < began.elapsed().mul_f32(0.6), "{cpu:?}");
}

/// Waits, with the clock running fast, since a disk is looked at only now and then.
fn hurry(desk: &Desk, what: &str, reached: impl Fn() -> bool) {
    eventually(what, || {
        desk.pass(Duration::from_secs(5));
        reached().then_some(())
    });
}

#[test]
#[cfg_attr(not(feature = "test-rig"), ignore = "needs `make test`")]
fn goals_wait_out_a_full_disk_under_the_home_the_repository_or_both() {
    let Some([one, two]) = disks() else { return };
    let every: Vec<_> = MOMENTS.repeat(2);
    let (mut fills, mut halts) = (0, 0);
    for (home, repository, moments) in [
        (&one, &two, size(&[Moment::AtWork][..], &every)),
        (&two, &one, size(&[Moment::Implemented][..], &every)),
        (&one, &one, size(&[][..], &every)),
    ] {
        if moments.is_empty() {
            continue;
        }
        let mut goals = Goals::on(desk(home, repository));
        for &moment in moments {
            goals.run(moment, |goals| {
                fill(&one);
                fills += 1;
                goals.open_gate();
                let is_told = || goals.status().to_string().contains("disk-full");
                eventually("the halt", || {
                    goals.verify_what_waits();
                    (goals.has_ended() || is_told() && goals.status()["busy"] == false).then_some(())
                });
                if !goals.has_ended() {
                    halts += 1;
                    let said = goals.desk.ok(&["status"]).split_whitespace().collect::<Vec<_>>().join(" ");
                    assert!(
                        said.contains(one.to_str().unwrap()) && said.contains("Free some space"),
                        "{said}"
                    );
                    assert_calm(&goals.desk);
                }
                empty(&one);
                hurry(&goals.desk, "the work to go on", || !is_told());
            });
        }
        goals.assert_sound();
    }
    assert!(halts > 0);
    println!(
        "Disks: {fills} goals had a disk filled, and {halts} of them waited for room. No attempt was spent."
    );
}

#[test]
#[cfg_attr(not(feature = "test-rig"), ignore = "needs `make test`")]
fn stop_kills_on_a_disk_that_stays_full_and_holds_once_there_is_room() {
    let Some([disk, _]) = disks() else { return };
    let mut desk = desk(&disk, &disk);
    desk.script("a.1", "gate never");
    desk.start(&[feature("a", json!({}))]);
    desk.until_at_gate("a");

    // The reserve makes room for this.
    fill(&disk);
    desk.ok(&["idea", "add", "Kept."]);
    fill(&disk);
    let refusal = desk.refused(&["idea", "add", "Refused."]);
    assert!(refusal.contains("is full") && refusal.contains("Free some space"), "{refusal}");
    assert!(desk.refused(&["stop"]).contains("The work is stopped"));
    eventually("the agent's end", || (usage::tree(desk.daemon_id()).len() == 1).then_some(()));
    assert_calm(&desk);

    empty(&disk);
    hurry(&desk, "the Stop to be stored", || desk.board() == "a:pending");
    desk.wait();
    desk.kill_daemon();
    fill(&disk);
    desk.serve();
    assert_eq!(desk.json(&["status"])["goals"][0]["halt"]["kind"], "stopped");
    let ideas = desk.ok(&["idea"]);
    assert!(ideas.contains("Kept.") && !ideas.contains("Refused."), "{ideas}");

    empty(&disk);
    desk.then_wait(&["resume"]);
    assert_eq!((desk.board().as_str(), &desk.card("a")["attempts"]), ("a:implemented", &json!(1)));
    desk.ok(&["audit"]);
    println!("Disks: Stop killed an agent with no room to store it, and a daemon started on a full disk.");
}
