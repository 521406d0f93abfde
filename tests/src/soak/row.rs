//! Features in a row: nothing stays of one but its record, and the last costs what an early one did.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crossing_git::LOOSE_OBJECTS;
use crossing_git::workspace::Budget;
use crossing_model::LISTED_BUILDS;
use serde_json::json;

use crate::harness::{Desk, eventually, feature, usage};
use crate::soak::size;

const OF_A_GOAL: usize = 5;
/// A feature's record: its rows, events, evidence, patch, traces and commits, with its share of its goal's.
const RECORD_BYTES: u64 = 40 << 10;
const RECORD_FILES: u64 = 7;
/// SQLite's two page caches fill up meanwhile.
const MEMORY_SLACK: u64 = 8 << 20;
const WAL_BYTES: u64 = 6 << 20;

#[test]
fn features_in_a_row_leave_only_their_records() {
    let (early, goals) = size((1, 3), (10, 100));
    let desk = Desk::with_config(
        "[workspace]\nsetup = 'mkdir -p deps && cp package-lock.json deps'\ncache = ['deps']\n\
         [[build]]\nname = 'web'\nkind = 'web'\noutput = '.'\n",
    );
    let (mut costs, mut warm) = (Vec::new(), None);
    for goal in 1..=goals {
        let before = usage::cpu(desk.daemon_id());
        run_goal(&desk, goal);
        let reading = Reading::at_rest(&desk);
        costs.push(usage::cpu(desk.daemon_id()) - before);
        warm = warm.or((goal == early).then_some(reading));
    }
    let (warm, daemon) = (warm.unwrap(), desk.daemon_id());
    eventually("the descriptors to be closed", || {
        (usage::descriptors(daemon) <= warm.descriptors).then_some(())
    });
    eventually("spare threads to end", || (usage::threads(daemon) <= warm.threads + 4).then_some(()));
    let (end, later) = (Reading::at_rest(&desk), ((goals - early) * OF_A_GOAL) as u64);
    let (bytes, files) = (end.bytes.saturating_sub(warm.bytes) / later, (end.files - warm.files) / later);
    let (then, now) = (median(&costs[early / 2..][..early]), median(&costs[goals - early..]));
    println!(
        "{} features in a row. After {} and at the end: memory {} and {} KiB, descriptors {} and {}, threads {} and {}, \
         CPU for a goal {then:?} and {now:?}. Each left {bytes} bytes in {files} files.",
        goals * OF_A_GOAL,
        early * OF_A_GOAL,
        warm.memory >> 10,
        end.memory >> 10,
        warm.descriptors,
        end.descriptors,
        warm.threads,
        end.threads,
    );
    assert!(end.memory <= warm.memory + MEMORY_SLACK);
    assert!(bytes <= RECORD_BYTES && files <= RECORD_FILES);
    // A single goal's time says too little.
    assert!(size(true, now < then * 3 / 2));
    assert_eq!(desk.json(&["audit"])["merges"], goals * (OF_A_GOAL - 1));
    desk.git(&["fsck", "--no-dangling"]);
}

/// A new lockfile and a build each time. One feature stands on another, one fails at first, and one is dropped.
fn run_goal(desk: &Desk, goal: usize) {
    desk.commit(&[("package-lock.json", &goal.to_string())], "Update the dependencies");
    let ids: Vec<_> = (0..OF_A_GOAL).map(|place| format!("g{goal}-f{place}")).collect();
    let mut features = Vec::new();
    for (place, id) in ids.iter().enumerate() {
        desk.script(id, &format!("echo {id} >{place}.txt"));
        let run = format!("grep -x {id} {place}.txt");
        let scenarios =
            [json!({ "given": "the project", "when": "I look", "then": "it is there", "run": run })];
        let dependencies = &ids[..usize::from(place == 1)];
        let more = json!({ "files_owned": [format!("{place}.txt")], "test_scenarios": scenarios, "dependencies": dependencies });
        features.push(feature(id, more));
    }
    desk.script(&format!("{}.1", ids[2]), "echo wrong >2.txt");
    desk.start(&features);
    desk.wait();
    let (dropped, kept) = ids.split_last().unwrap();
    desk.ok(&["drop", dropped]);
    desk.then_wait(&["verify"].into_iter().chain(kept.iter().map(String::as_str)).collect::<Vec<_>>());
    assert_eq!(desk.field("g1-f0", "status"), "merged");
}

struct Reading {
    memory: u64,
    descriptors: u64,
    threads: u64,
    /// Of all that has no fixed bound.
    bytes: u64,
    files: u64,
}

impl Reading {
    /// Fails if anything is past its bound.
    fn at_rest(desk: &Desk) -> Self {
        let (daemon, git, mirror) = (desk.daemon_id(), desk.repo.join(".git"), desk.of_project("mirror.git"));
        let count = |folder: &Path| fs::read_dir(folder).map_or(0, Iterator::count);
        eventually("every process, workspace and feature's ref to go", || {
            let folders = [desk.of_project("workspaces"), git.join("refs/crossing/features")];
            (usage::tree(daemon) == [daemon] && folders.iter().all(|it| count(it) == 0)).then_some(())
        });
        let bounded = [
            (desk.of_project("cache"), Budget::default().results),
            (desk.of_project("builds"), LISTED_BUILDS),
            (git.join("refs/crossing/builds"), LISTED_BUILDS),
        ];
        for (folder, most) in &bounded {
            eventually(&format!("{folder:?} to hold 1 to {most}"), || {
                (1..=*most).contains(&count(folder)).then_some(())
            });
        }
        assert!([&git, &mirror].iter().all(|dir| desk.loose_objects(dir) < LOOSE_OBJECTS + 100));
        assert!(desk.home.join("crossing.db-wal").metadata().unwrap().len() <= WAL_BYTES);

        let sizes = [desk.home.clone(), git].into_iter().flat_map(files).filter(|(path, _)| {
            let is_store = path.file_name().unwrap().to_string_lossy().starts_with("crossing.db");
            !is_store && !bounded.iter().any(|(folder, _)| path.starts_with(folder))
        });
        let sizes: Vec<_> = sizes.collect();
        // With what is still in its log.
        let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        let store = desk.database();
        let store: i64 = store.query_row(sql, [], |row| row.get(0)).unwrap();
        let is_loose =
            |path: &Path| path.ancestors().nth(2).unwrap().ends_with("objects") && path.extension().is_none();
        Self {
            memory: usage::anonymous(daemon),
            descriptors: usage::descriptors(daemon),
            threads: usage::threads(daemon),
            bytes: store as u64 + sizes.iter().map(|(_, bytes)| bytes).sum::<u64>(),
            files: sizes.iter().filter(|(path, _)| !is_loose(path)).count() as u64,
        }
    }
}

fn files(path: PathBuf) -> Vec<(PathBuf, u64)> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flatten().flat_map(|entry| files(entry.path())).collect(),
        Err(_) => path.symlink_metadata().map(|it| (path, it.len())).into_iter().collect(),
    }
}

fn median(costs: &[Duration]) -> Duration {
    let mut costs = costs.to_vec();
    costs.sort();
    costs[costs.len() / 2]
}
