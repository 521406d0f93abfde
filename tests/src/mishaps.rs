//! A request's key that is used twice, and a home that fails to be read or written.

use std::fs;
use std::io::ErrorKind;

use crossing_model::BlobSink;
use crossing_protocol::{Command, Request};
use crossing_store::Blobs;
use serde_json::json;

use crate::harness::{Api, Desk, feature};

#[test]
fn a_key_that_was_used_for_another_command_deletes_nothing() {
    let mut desk = Desk::new();
    desk.run_one();
    let (api, mirror) = (Api::of(&desk), desk.of_project("mirror.git"));
    let send = |key: &str, command| api.post("commands", &json!(Request { key: key.into(), command }));
    let forget = |project: &str| Command::ForgetProject { project: project.into() };
    let outside = desk.home.with_file_name("outside");
    fs::create_dir(&outside).unwrap();

    send("used", Command::AddProject { path: desk.repo.to_str().unwrap().into() });
    send("used", forget(&api.project));
    send("used", forget(outside.to_str().unwrap()));
    assert!(mirror.exists() && outside.exists());

    send("fresh", forget(&api.project));
    let aside = desk.home.join(format!(".tmp-forgotten-{}", api.project));
    assert!(!mirror.exists() && !aside.exists());

    // As a kill during the removal leaves it.
    desk.kill_daemon();
    fs::create_dir_all(aside.join("mirror.git")).unwrap();
    desk.serve();
    assert!(!aside.exists());
}

#[test]
fn no_command_passes_a_stop_that_is_not_stored() {
    let desk = Desk::new();
    desk.script("a", "gate never");
    desk.start(&[feature("a", json!({}))]);
    desk.until_at_gate("a");
    let database = desk.database();
    let no_room =
        "CREATE TRIGGER no_room BEFORE INSERT ON events WHEN NEW.event ->> '$.command.kind' = 'stop'
                   BEGIN SELECT RAISE(ABORT, 'no room'); END";
    database.execute_batch(no_room).unwrap();
    assert!(desk.refused(&["stop"]).contains("The work is stopped"));
    assert!(desk.refused(&["idea", "add", "Small."]).contains("no room"));

    database.execute_batch("DROP TRIGGER no_room").unwrap();
    desk.then_wait(&["idea", "add", "Small."]);
    assert_eq!(desk.json(&["status"])["goals"][0]["halt"]["kind"], "stopped");
}

#[test]
fn a_blob_that_cannot_be_reached_is_not_taken_for_a_missing_one() {
    let folder = tempfile::tempdir().unwrap();
    let blobs = Blobs::new(folder.path().into());
    let digest = blobs.put(b"evidence").unwrap();
    let path = blobs.find(&digest).unwrap();
    fs::remove_file(&path).unwrap();
    assert_eq!(blobs.get(&digest).unwrap_err().kind(), ErrorKind::NotFound);
    // No mode keeps root out, but a link to itself does.
    std::os::unix::fs::symlink(&path, &path).unwrap();
    assert_ne!(blobs.get(&digest).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn a_backup_leaves_out_what_is_made_again_and_refuses_an_emptied_database() {
    let desk = Desk::new();
    desk.run_one();
    desk.ok(&["shutdown"]);
    let made_again = [desk.home.join("sandbox/kit"), desk.of_project("mirror.git/lfs-source")];
    made_again.iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    desk.ok(&["backup", "../backup"]);
    for folder in made_again {
        assert!(!desk.home.with_file_name("backup").join(folder.strip_prefix(&desk.home).unwrap()).exists());
    }
    fs::write(desk.home.join("crossing.db"), "").unwrap();
    assert!(desk.refused(&["backup", "../second"]).contains("is empty"));
}
