//! An open goal with as many features as a plan may have, all waiting for their verdicts, beside one with a tenth.

use std::sync::Arc;

use crossing_model::{GoalId, Pin, Stage, Status};
use crossing_store::{Durability, Store};

use super::routes::{first_sync, round};
use crate::harness::{Api, Desk};
use crate::table::{Figure, Table, median, timed};

const FEATURES: usize = 1000;
/// Each feature of a chain records all those under it.
const CHAINED: usize = 300;

pub fn run(table: &mut Table) {
    let mut desk = Desk::with_history(FEATURES);
    let [small, large] = [FEATURES / 10, FEATURES].map(|features| {
        let api = reopen(&mut desk, features, false);
        let time = |work: &dyn Fn()| Figure::Time(typical(&desk, work));
        let middle = format!("g{}-f5", features / 20);
        [
            ("A reconciler round", time(&|| round(&api)), 10.0),
            ("`status`", time(&|| assert!(desk.ok(&["status"]).contains(&middle))), 10.0),
            ("A new device's first sync, in bytes", Figure::Bytes(first_sync(&api) as u64), 10.0),
            (
                "What a drop sends to an open app",
                Figure::Bytes(api.traffic(&desk, || desk.then_wait(&["drop", &middle]))),
                2.0,
            ),
        ]
    });
    for ((name, small, most), (_, large, _)) in small.into_iter().zip(large) {
        table.ratio(&format!("{name}, with {FEATURES} open features"), large, ("A tenth", small), most);
    }
    let [small, large] = [CHAINED / 10, CHAINED].map(|features| {
        let api = reopen(&mut desk, features, true);
        typical(&desk, &|| round(&api))
    });
    let name = format!("A reconciler round, with {CHAINED} unmerged features in one chain");
    table.ratio(&name, large, ("A tenth", small), 10.0);
}

fn typical(desk: &Desk, work: &dyn Fn()) -> std::time::Duration {
    median((0..9).map(|_| {
        desk.wait();
        timed(work)
    }))
}

/// Moves so many features of the history into the latest goal, as they were before their verdicts.
fn reopen(desk: &mut Desk, count: usize, is_chain: bool) -> Api {
    desk.kill_daemon();
    let mut store = Store::open(&desk.home.join("crossing.db")).unwrap();
    let mut before = store.projects().unwrap().remove(0);
    store.load_history(&mut before, None).unwrap();
    let (mut project, mut under) = (before.clone(), Vec::<Pin>::new());
    let ids = (1..).flat_map(|goal| (0..10).map(move |place| format!("g{goal}-f{place}")));
    for (id, position) in ids.take(FEATURES).zip(0..) {
        let feature = Arc::make_mut(project.features.get_mut(&id.as_str().into()).unwrap());
        (feature.goal, feature.status) = (GoalId(1), Status::Merged);
        if (position as usize) < count {
            (feature.goal, feature.status, feature.position) =
                (before.last_goal, Status::Implemented, position);
            (feature.verdicts, feature.merged_as) = (Vec::new(), None);
            feature.dependencies = under.last().map(|pin| pin.feature.clone()).into_iter().collect();
            feature.delivery.as_mut().unwrap().work.base.stack.features.clone_from(&under);
            project.combined.extend(feature.commit().cloned());
            under.extend(feature.pin().filter(|_| is_chain));
        }
    }
    let goal = Arc::make_mut(project.goals.get_mut(&before.last_goal).unwrap());
    (goal.stage, goal.finished_at) = (Stage::Running, Some(goal.started_at));
    let change = store.change(Durability::Crash).unwrap();
    change.project(&before, &project).and_then(|()| change.commit()).unwrap();
    desk.serve();
    desk.wait();
    assert_eq!(desk.json(&["status"])["inbox"][0]["features"].as_array().unwrap().len(), count);
    Api::of(desk)
}
