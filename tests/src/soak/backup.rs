//! Backing up while the daemon works, and restoring.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crossing_client::Connection;
use crossing_link::{Desktop, LocalDaemon};
use crossing_model::Decision;
use crossing_protocol::{AuditView, ProjectCommand, ViewKey};
use serde_json::json;

use super::damage::files;
use super::goals::{Goals, MOMENTS, Moment};
use super::size;
use crate::builds::building;
use crate::harness::{Desk, feature};
use crate::link::{Owner, block_on, code, desktop};

/// As the manual says.
fn restore(desk: &mut Desk, backup: &Path) {
    desk.ok(&["shutdown"]);
    fs::remove_dir_all(&desk.home).and_then(|()| fs::rename(backup, &desk.home)).unwrap();
    desk.serve();
}

#[test]
fn a_backup_from_any_moment_of_a_goal_is_whole() {
    let (mut goals, mut backups) = (Goals::on(Desk::new()), Vec::new());
    for moment in size(vec![Moment::Answering], MOMENTS.repeat(4)) {
        let backup = goals.desk.home.with_file_name(format!("backup {}", backups.len()));
        goals.run(moment, |goals| drop(goals.desk.ok(&["backup", backup.to_str().unwrap()])));
        backups.push(backup);
    }
    goals.assert_sound();

    // So that no restored daemon merges anything again.
    let desk = &mut goals.desk;
    fs::remove_dir_all(desk.repo.join(".git")).unwrap();
    for backup in &backups {
        restore(desk, backup);
        let cli = block_on(Connection::local(&desk.home)).unwrap();
        let key = ViewKey::Audit(desktop(&cli).projects.remove(0).id);
        let audit: AuditView = block_on(cli.view_of(&key)).unwrap();
        assert!(audit.features >= 2 && audit.faults.is_empty(), "{audit:?}");
        desk.git(&[
            "--git-dir",
            desk.of_project("mirror.git").to_str().unwrap(),
            "fsck",
            "--strict",
            "--no-dangling",
        ]);
    }
    println!("{} backups were made mid-goal, and each passed the audit when it was restored.", backups.len());
}

#[test]
fn a_restored_home_goes_on_in_a_fresh_clone_with_its_devices_and_its_unmerged_features() {
    let mut owner = Owner::at(building(""));
    let (_, key) = owner.phone();
    let fingerprint = code(&owner.cli).desktop.fingerprint;
    owner.implement(&["a", "b"]);
    owner.desk.then_wait(&["verify", "a"]);
    owner.desk.script("c.1", "gate never");
    owner.desk.start(&[feature("c", json!({}))]);
    owner.desk.until_at_gate("c");
    let verdict = owner.verdict("b", Decision::Verified, "");

    let (desk, backup) = (&owner.desk, owner.desk.home.with_file_name("backup"));
    assert!(desk.ok(&["backup", "../backup"]).contains("keep it private"));
    assert!(desk.refused(&["backup", "../backup"]).contains("exists already"));
    assert!(desk.refused(&["backup", "../state/backup"]).contains("inside Crossing's home"));
    for file in files(&backup).keys() {
        let name = file.to_str().unwrap();
        assert!(!["workspaces/", "builds/", "reserve", ".lock"].iter().any(|it| name.contains(it)), "{name}");
        let mode = |path: &Path| backup.join(path).metadata().unwrap().permissions().mode();
        assert!(file.ancestors().all(|path| mode(path) & 0o077 == 0), "{name}");
    }

    // Another machine: a clone has none of Crossing's refs.
    let desk = &mut owner.desk;
    desk.git(&["clone", "-q", "--no-local", ".", "../clone"]);
    desk.ok(&["shutdown"]);
    let clone = desk.repo.with_file_name("clone");
    let old = std::mem::replace(&mut desk.repo, clone);
    fs::remove_dir_all(&old).unwrap();
    restore(desk, &backup);
    desk.ok(&["init", "--moved-from", old.to_str().unwrap()]);
    assert!(desk.build_states().starts_with("1:removed"), "{}", desk.build_states());

    let addresses = LocalDaemon::last_seen(&desk.home).unwrap().unwrap().addresses;
    let phone = block_on(Connection::open(&Desktop { addresses, fingerprint }, key)).unwrap();
    let verdicts = vec![phone.sign(&owner.project, verdict)];
    block_on(phone.command(owner.of_project(ProjectCommand::Verdicts { verdicts }))).unwrap();
    owner.desk.wait();
    assert_eq!(owner.desk.board(), "a:merged b:merged c:implemented");
    assert_eq!(owner.desk.landed(), ["a", "b"]);
    assert!(owner.desk.ok(&["audit"]).contains("2 verdicts and 2 merges. Nothing is wrong."));
}
