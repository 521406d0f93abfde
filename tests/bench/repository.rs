//! Every command that touches the repository, with 50 to 50,000 files and with a large `node_modules`.

mod inputs;

use std::time::Duration;

use serde_json::json;

use crate::harness::{Api, Desk, Ran, feature, usage};
use crate::history::round;
use crate::projects::{last_word_to_card, until_quiet};
use crate::table::{Figure, Table, median, timed};

const WORKSPACE: &str = "An agent's workspace";

/// The same rows, in the same order, for each size.
#[derive(Default)]
struct Figures {
    /// What must not grow with the repository.
    constant: Vec<(&'static str, Duration)>,
    growing: Vec<(&'static str, Duration)>,
    memory: u64,
}

impl Figures {
    fn time(&mut self, work: &'static str, run: impl FnOnce()) {
        self.growing.push((work, timed(run)));
    }

    fn repeat<T>(&mut self, work: &'static str, run: impl Fn() -> T) {
        self.constant.push((work, median((0..11).map(|_| timed(|| drop(run()))))));
    }

    fn of(&self, work: &str) -> Duration {
        self.growing.iter().find(|(other, _)| *other == work).unwrap().1
    }
}

pub fn run(table: &mut Table) {
    let [(small, _), (middle, _), (large, worktree)] = [50, 5_000, 50_000].map(|files| {
        let mut desk = inputs::repository(files);
        let mut figures = one_feature(&mut desk);
        let worktree = desk.scripts().join("worktree");
        let add = timed(|| drop(desk.git(&["worktree", "add", "--detach", worktree.to_str().unwrap()])));
        by_hand(&desk, &mut figures);
        (figures, add)
    });
    for ((work, large), (_, small)) in large.constant.iter().zip(&small.constant) {
        table.ratio(&format!("{work}, 50,000 files"), *large, ("50 files", *small), 2.0);
    }
    table.ratio(
        &format!("{WORKSPACE}, 50,000 files"),
        large.of(WORKSPACE),
        ("`git worktree add`", worktree),
        1.0,
    );
    for (work, time) in &large.growing {
        let work_in_all = format!("{work}, 50,000 files ({} with 50)", Figure::Time(small.of(work)));
        table.ratio(&work_in_all, *time, ("5,000 files", middle.of(work)), 10.0);
    }
    let memory = |figures: &Figures| Figure::Bytes(figures.memory);
    table.ratio("The daemon's peak memory, 50,000 files", memory(&large), ("50 files", memory(&small)), 2.0);

    let [(small, small_copy), (large, large_copy)] = [50, 500].map(|megabytes| {
        let mut desk = inputs::modules(megabytes);
        (one_feature(&mut desk), plain_copy(&desk))
    });
    table.beside(
        "An agent's workspace, 500 MB of `node_modules`",
        large.of(WORKSPACE),
        ("`cp -a`", large_copy),
    );
    table.beside("`cp -a` of 500 MB", large_copy, ("50 MB", small_copy));
    for (work, time) in large.growing.iter().skip(2) {
        table.ratio(&format!("{work}, 500 MB of `node_modules`"), *time, ("50 MB", small.of(work)), 10.0);
    }
    table.ratio("The daemon's peak memory, 500 MB", memory(&large), ("50 MB", memory(&small)), 2.0);
}

/// Of the `node_modules` that setup has made. The median of three, all of which stay, as workspaces do.
fn plain_copy(desk: &Desk) -> Duration {
    let made = "find \"$CROSSING_HOME\"/projects/*/cache -name node_modules -prune";
    let made = Ran::of(desk.command("sh").args(["-c", made])).ok();
    let made = made.lines().next().expect("the result of setup is kept");
    median((0..3).map(|copy| {
        let to = desk.scripts().join(format!("copy-{copy}"));
        timed(|| drop(Ran::of(desk.command("cp").args(["-a", made]).arg(to)).ok()))
    }))
}

/// Takes `a` to its merge with an instant agent, and `b` to its card with one that takes its time.
fn one_feature(desk: &mut Desk) -> Figures {
    let mut figures = Figures::default();
    desk.serve();
    figures.time("`init`", || drop(desk.ok(&["init"])));
    figures.time("`start`", || desk.start(&[feature("a", json!({}))]));
    figures.time("From there to the first card, with an instant agent", || desk.wait());
    until_quiet(desk);

    let api = Api::of(desk);
    figures.repeat("`status`", || assert!(desk.ok(&["status"]).contains("crossing verify")));
    figures.repeat("`show`", || desk.ok(&["show", "a"]));
    figures.repeat("The inbox", || api.get(&format!("views/project/{}", api.project)));
    figures.repeat("A reconciler round", || round(&api));
    figures.time("`verify` to merged", || desk.then_wait(&["verify", "a"]));
    assert_eq!(desk.landed(), ["a"]);

    let card = last_word_to_card(desk, feature("b", json!({})), "make_file");
    let attempt = &desk.json(&["log", "b"])["attempts"][0];
    let lines = attempt["lines"].as_array().unwrap();
    let prompt = lines.iter().find(|line| line["activity"]["kind"] == "prompt").unwrap();
    let opened = prompt["at"].as_u64().unwrap() - attempt["started_at"].as_u64().unwrap();
    figures
        .growing
        .extend([(WORKSPACE, Duration::from_millis(opened)), ("An agent's last word to its card", card)]);
    until_quiet(desk);
    figures.memory = usage::peak(desk.daemon_id());
    figures
}

/// The owner takes `b` over, merges it on a branch that has moved, and reverts `a`.
fn by_hand(desk: &Desk, figures: &mut Figures) {
    figures.time("`take`", || drop(desk.ok(&["take", "b"])));
    desk.git(&["switch", "-q", "crossing/b"]);
    desk.commit(&[("b.txt", "By hand.\n")], "Fix");
    figures.time("`submit`", || assert!(desk.ok(&["submit"]).contains("Passed")));
    desk.git(&["switch", "-q", "main"]);
    desk.commit(&[("owner.txt", "Meanwhile.\n")], "Move on");
    until_quiet(desk);
    figures.time("`verify` to merged, with new checks", || desk.then_wait(&["verify", "b"]));
    until_quiet(desk);
    figures.time("`revert` to its card", || desk.then_wait(&["revert", "a"]));
    assert_eq!(desk.board(), "a:merged b:merged revert-a:implemented");
    until_quiet(desk);

    // It may well find something amiss on this machine.
    let doctor = || desk.run(&["doctor"]).stdout;
    figures.time("`doctor`", || assert!(doctor().contains("my project")));
    figures.time("`audit`", || drop(desk.ok(&["audit"])));
    figures.time("`export`", || drop(desk.ok(&["export"])));
    figures.memory = usage::peak(desk.daemon_id());
}
