//! Features by an instant agent, from the plan to the merge, beside plain git and Bernstein.

use std::time::Duration;

use serde_json::json;

use super::{bernstein, own};
use crate::harness::{Desk, Ran, feature, usage};
use crate::table::{Table, median, timed};

pub const FEATURES: usize = 10;
pub const PARALLEL: usize = 4;
const RUNS: u32 = 9;

const CONFIG: &str = r#"review = []
[agent]
kind = "command"
run = """echo $CROSSING_FEATURE >$CROSSING_FEATURE.txt; echo '{"status": "implemented"}' >$CROSSING_REPORT"""
[[check]]
name = "check"
run = "test -s 1.md"
"#;

struct Cost {
    wall: Duration,
    cpu: Duration,
}

pub fn run(table: &mut Table) {
    // In turns, so that both meet the same load.
    let (ours, floor): (Vec<_>, Vec<_>) =
        (0..RUNS).map(|_| (by_crossing(FEATURES), by_git(FEATURES))).unzip();
    // A mean, since the kernel counts in steps of 10 ms.
    let cpu = |runs: &[Cost]| runs.iter().map(|run| run.cpu).sum::<Duration>() / RUNS;
    table.ratio("10 features, CPU", cpu(&ours), ("plain shell", cpu(&floor)), 4.0);
    let many = by_crossing(10 * FEATURES);
    table.ratio("100 features, CPU", many.cpu, ("plain shell", by_git(10 * FEATURES).cpu), 4.0);
    table.ratio("100 features, CPU", many.cpu, ("10 features", cpu(&ours)), 10.0);

    let (wall, peer) = (median(ours.iter().map(|run| run.wall)), bernstein::figures());
    table.ratio("10 features, plan to merged", wall, ("Bernstein", peer.wall), 0.1);
    table.beside("10 features, CPU", cpu(&ours), ("Bernstein", peer.cpu));
}

/// A repository of 50 files, and `more`.
pub fn repository(more: &[(&str, &str)]) -> Desk {
    let desk = Desk::empty();
    (1..=50).for_each(|number| desk.write(format!("{number}.md"), &format!("File {number}\n")));
    desk.commit(more, "Start");
    desk
}

/// The same as a project whose agent is instant, with `more` at the end of `crossing.toml`.
pub fn project(more: &str) -> Desk {
    repository(&[("crossing.toml", &format!("{CONFIG}[limits]\nparallel = {PARALLEL}\n{more}"))])
}

pub fn names(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("f{number}")).collect()
}

/// Each has one scenario, to be tried by hand: the peers run nothing but the check.
pub fn plan(desk: &Desk, names: &[String]) -> String {
    let by_hand =
        json!({ "test_scenarios": [{ "given": "the project", "when": "I look", "then": "it is there" }] });
    desk.plan_file(&names.iter().map(|name| feature(name, by_hand.clone())).collect::<Vec<_>>())
}

/// What the owner types, from the plan to the merge of one batch.
pub fn carry_out(desk: &Desk, plan: &str, names: &[String]) {
    desk.then_wait(&["start", "--plan", plan]);
    desk.then_wait(&["verify"].into_iter().chain(names.iter().map(String::as_str)).collect::<Vec<_>>());
}

/// How many features' files `main` has.
pub fn merged(desk: &Desk) -> usize {
    desk.git(&["ls-tree", "--name-only", "main"]).lines().filter(|name| name.ends_with(".txt")).count()
}

fn by_crossing(count: usize) -> Cost {
    let (mut desk, names) = (project(""), names(count));
    let plan = plan(&desk, &names);
    let cost = cost(|| {
        desk.serve();
        carry_out(&desk, &plan, &names);
        desk.ok(&["shutdown"]);
        // It has ended. Its time counts once it has been waited for.
        desk.kill_daemon();
    });
    assert_eq!((merged(&desk), desk.landed().len()), (count, count));
    cost
}

fn by_git(count: usize) -> Cost {
    let desk = repository(&[]);
    let cost = cost(|| drop(Ran::of(desk.command("bash").arg(own("floor.sh")).args(names(count))).ok()));
    assert_eq!(merged(&desk), count);
    cost
}

fn cost(work: impl FnOnce()) -> Cost {
    let mut wall = Duration::ZERO;
    let cpu = usage::cpu_of(|| wall = timed(work));
    Cost { wall, cpu }
}
