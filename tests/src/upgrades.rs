//! Homes of earlier releases open whole, and one of a later release is left alone.

mod make;

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use serde_json::json;

use crate::evidence::column;
use crate::harness::Desk;
use crate::soak::damage::assert_refused_untouched;

/// In a fixture, where its desk was.
const PLACE: &str = "/nonexistent";

fn fixture(version: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/home-{version}.zip"))
}

#[test]
fn the_home_of_0_1_0_opens_whole_and_its_work_goes_on() {
    let mut desk = Desk::empty();
    let mut archive = zip::ZipArchive::new(fs::File::open(fixture("0.1.0")).unwrap()).unwrap();
    archive.extract(desk.folder.path()).unwrap();
    desk.git(&["pull", "-q", "../repository.bundle", "main"]);
    desk.serve();
    desk.ok(&["init", "--moved-from", &format!("{PLACE}/my project")]);
    desk.wait();

    let merged = "a:merged b:dropped turn-2-1:merged until-3:merged";
    assert_eq!(
        desk.board(),
        format!("{merged} c:implemented d:blocked e:verified US-1:inherited US-2:pending")
    );
    assert!(desk.ok(&["audit"]).ends_with("5 verdicts and 3 merges. Nothing is wrong.\n"));
    let card = desk.card("a");
    assert_eq!(column(&card["verdicts"], "device_name"), json!(["Phone", "Command line"]));
    assert_eq!(
        column(&column(&card["history"], "outcome"), "kind"),
        json!(["failed", "implemented", "implemented"])
    );
    assert_eq!(column(&card["evidence"]["screenshots"], "name"), json!(["page"]));
    assert!(desk.prompt("a", 3).contains("Once more."));
    for (command, kept) in [
        ("idea", "Dark mode"),
        ("trigger", "nightly"),
        ("notify", "ntfy"),
        ("notify", "22:00"),
        ("builds", "ready"),
        ("ask", "Because."),
    ] {
        let said = desk.ok(&[command]);
        assert!(said.contains(kept), "{said}");
    }

    // `e` was verified by that release, and has waited for `c`.
    desk.then_wait(&["verify", "c"]);
    assert_eq!(desk.landed(), ["a", "turn-2-1", "until-3", "c", "e"]);
    desk.ok(&["audit"]);
}

#[test]
fn a_home_of_a_later_release_is_refused_untouched() {
    let mut desk = Desk::new();
    desk.kill_daemon();
    // As a killed daemon leaves it, with the upgrade still in SQLite's log, and then as one that ended does.
    for is_in_the_log in [true, false] {
        let database = rusqlite::Connection::open(desk.home.join("crossing.db")).unwrap();
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_in_the_log).unwrap();
        database.pragma_update(None, "user_version", 1000).unwrap();
        drop(database);
        assert_refused_untouched(&desk, "written by a newer version of Crossing");
    }
    assert!(desk.refused(&["backup", "../backup"]).contains("newer"));
}
