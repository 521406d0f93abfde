//! Blobs, a database and a mirror that are damaged.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crossing_model::{Digest, Status};
use fastrand::Rng;
use serde_json::json;

use super::{seed, size};
use crate::evidence::{BLANK, MARKED};
use crate::harness::{Desk, eventually, feature};
use crate::link::{Owner, block_on};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Finder {
    Verdict,
    Reader,
    Audit,
    Start,
}

fn damage(desk: &Desk, blob: &Digest, rng: &mut Rng) {
    let path = desk.home.join("blobs").join(&blob.as_str()[..2]).join(&blob.as_str()[2..]);
    let mut bytes = fs::read(&path).unwrap();
    let at = rng.usize(..bytes.len());
    match rng.u8(..3) {
        0 => bytes[at] ^= 1 << rng.u8(..8),
        1 => bytes.truncate(at),
        _ => return fs::remove_file(path).unwrap(),
    }
    fs::write(path, bytes).unwrap();
}

/// The evidence's own blob comes first.
fn blobs(owner: &Owner, feature: &str) -> Vec<Digest> {
    let card = owner.card(feature);
    card.evidence_digest.into_iter().chain(card.evidence.unwrap().blobs().cloned()).collect()
}

#[test]
fn evidence_with_a_damaged_blob_is_not_served_verified_or_merged_on_and_is_made_again() {
    let desk =
        Desk::with_config("[[screenshot]]\nname = 'page'\nrun = 'sh draw.sh >$CROSSING_SHOTS/page.png'\n");
    let draw = format!("if [ -e a.txt ]; then echo {MARKED}; else echo {BLANK}; fi | base64 -d");
    desk.commit(&[("draw.sh", &draw)], "Draw");
    desk.run_one();
    let (mut owner, mut rng) = (Owner::at(desk), Rng::with_seed(seed()));
    let finders = [Finder::Verdict, Finder::Reader, Finder::Audit, Finder::Start].repeat(size(1, 12));
    for &finder in &finders {
        let before = blobs(&owner, "a");
        let blob = &before[if finder == Finder::Start { 0 } else { rng.usize(..before.len()) }];
        damage(&owner.desk, blob, &mut rng);
        match finder {
            Finder::Verdict => assert!(owner.desk.refused(&["verify", "a"]).contains("evidence is damaged")),
            Finder::Reader => {
                let refusal = block_on(owner.cli.blob(blob)).unwrap_err().message;
                assert!(refusal.contains("cannot read") || refusal.contains("no such blob"), "{refusal}");
            }
            Finder::Audit => {
                let ran = owner.desk.run(&["audit", "--json"]);
                assert!(ran.exit == 1 && ran.stdout.contains(blob.as_str()), "{ran:?}");
            }
            Finder::Start => {
                owner.desk.kill_daemon();
                owner.desk.serve();
                owner = Owner::at(owner.desk);
            }
        }
        eventually(&format!("new evidence, after {finder:?}"), || {
            let card = owner.card("a");
            let is_new = card.evidence_digest.as_ref() != Some(&before[0]);
            (card.feature.status == Status::Implemented && is_new).then_some(())
        });
        blobs(&owner, "a").iter().for_each(|blob| drop(block_on(owner.cli.blob(blob)).unwrap()));
    }

    // It is verified while its evidence is whole, and waits for `a`.
    let desk = &owner.desk;
    desk.start(&[feature("b", json!({"files_owned": ["a.txt", "b.txt"]}))]);
    desk.wait();
    desk.then_wait(&["verify", "b"]);
    damage(desk, owner.card("b").evidence.unwrap().files[0].patch.as_ref().unwrap(), &mut rng);
    desk.then_wait(&["verify", "a"]);
    assert_eq!(desk.board(), "a:merged b:implemented");
    desk.then_wait(&["verify", "b"]);
    assert_eq!(desk.landed(), ["a", "b"]);
    assert_eq!([&desk.card("a")["attempts"], &desk.card("b")["attempts"]], [1, 1]);
    println!("{} damaged blobs were found, and their evidence made again with no agent.", finders.len() + 1);
}

#[test]
fn evidence_that_is_lost_between_its_reviews_is_gathered_again() {
    let desk = Desk::new();
    let config = desk.read("crossing.toml").unwrap().replace("review = []", "review = ['cleanup', 'peer']");
    desk.write("crossing.toml", &config);
    desk.script("a", "seq 100 >a.txt");
    desk.script("cleanup", r#"gate review; report '{"summary": "Sound.", "findings": []}'"#);
    desk.ok(&["start", "--all-reviews", "--plan", &desk.plan_file(&[feature("a", json!({}))])]);
    desk.until_at_gate("a");
    fs::remove_dir_all(desk.home.join("blobs")).unwrap();
    desk.open_gate("review");
    desk.wait();
    assert_eq!((desk.board().as_str(), &desk.card("a")["attempts"]), ("a:implemented", &json!(1)));
    desk.ok(&["audit"]);
}

/// Every file under a folder, by its path from there.
pub fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut found, mut folders) = (BTreeMap::new(), vec![folder.to_owned()]);
    while let Some(next) = folders.pop() {
        for path in fs::read_dir(next).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.is_file() {
                found.insert(path.strip_prefix(folder).unwrap().to_owned(), fs::read(&path).unwrap());
            }
        }
    }
    found
}

/// Each command says `cause`, and the home stays as it is, but for the log and SQLite's shared memory.
#[track_caller]
pub fn assert_refused_untouched(desk: &Desk, cause: &str) {
    let state = || {
        let mut files = files(&desk.home);
        files.retain(|path, bytes| {
            !path.ends_with("daemon.log") && !path.ends_with("crossing.db-shm") && !bytes.is_empty()
        });
        files
    };
    let before = state();
    for command in ["status", "serve"] {
        let said = desk.refused(&[command]).split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(said.contains(cause) && said.contains("backup"), "{said}");
    }
    assert!(state() == before, "the home was changed");
}

#[test]
fn a_damaged_database_or_mirror_is_named_and_not_made_worse() {
    let mut desk = Desk::new();
    desk.run_one();
    desk.ok(&["shutdown"]);
    let path = desk.home.join("crossing.db");
    let database = rusqlite::Connection::open(&path).unwrap();
    let sql = "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'words'";
    let page = database.query_row(sql, [], |row| row.get::<_, u32>(0)).unwrap() as usize;
    drop(database);
    let sound = fs::read(&path).unwrap();
    let zeroed = |at: usize| [&sound[..at], &[0; 512], &sound[at + 512..]].concat();

    for damaged in [zeroed(0), sound[..sound.len() / 2].to_vec(), Vec::new()] {
        fs::write(&path, damaged).unwrap();
        assert_refused_untouched(&desk, "database is damaged");
    }
    fs::remove_file(&path).unwrap();
    assert_refused_untouched(&desk, "is missing");

    // Nothing reads this page at the start.
    fs::write(&path, zeroed(page)).unwrap();
    assert!(desk.refused(&["audit"]).contains("database is damaged"));
    assert!(desk.refused(&["backup", "../backup"]).contains("database is damaged"));
    assert!(!desk.home.with_file_name("backup").exists());
    desk.ok(&["shutdown"]);
    for log in ["db-wal", "db-shm"] {
        let _ = fs::remove_file(path.with_extension(log));
    }
    fs::write(&path, sound).unwrap();
    desk.serve();
    desk.wait();

    let (objects, head) = (desk.of_project("mirror.git").join("objects"), desk.git(&["rev-parse", "main"]));
    for (object, bytes) in files(&objects) {
        fs::remove_file(objects.join(&object)).unwrap();
        fs::write(objects.join(object), &bytes[..bytes.len() / 2]).unwrap();
    }
    desk.then_wait(&["verify", "a"]);
    let reason = desk.field("a", "reason");
    assert!(reason.contains("mirror of the repository is damaged") && reason.contains("away"), "{reason}");
    assert_eq!((desk.board().as_str(), desk.git(&["rev-parse", "main"])), ("a:verified", head));
    fs::rename(desk.of_project("mirror.git"), desk.home.with_file_name("damaged.git")).unwrap();
    desk.wait();
    desk.until_board("a:merged");
    desk.git(&["fsck", "--strict"]);
    desk.ok(&["audit"]);
}
