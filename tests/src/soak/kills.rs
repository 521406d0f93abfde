//! Invariant 8: the daemon may be killed at any moment.

mod daemon;
mod killer;
mod oracle;
mod owner;
mod steps;

use std::sync::atomic::Ordering;

use crossing_model::Outcome;

use self::killer::{Killer, PHASES};
use self::oracle::{Dirty, assert_sound};
use self::owner::{Doings, Owner};
use super::{seed, size};
use crate::evidence::{BLANK, MARKED};
use crate::harness::Desk;

const CONFIG: &str = r#"
[workspace]
setup = "mkdir vendor && echo library >vendor/library"
cache = ["vendor"]
shared = ["deps.lock"]
[[screenshot]]
name = "page"
run = 'sh draw.sh >"$CROSSING_SHOTS/page.png"'
paths = ["a*.txt"]
[[build]]
name = "web"
kind = "web"
run = "mkdir dist && cp ./*.txt dist"
output = "dist"
"#;

/// A project with reviews, screenshots and a build, and no daemon yet.
fn desk() -> Desk {
    let desk = oracle::desk();
    desk.configure(CONFIG);
    desk.write("crossing.toml", &desk.read("crossing.toml").unwrap().replace("review = []\n", ""));
    // Whatever is not killed with its job stays for the oracle to find.
    let check = format!("sh -c 'sleep 600; :' {} &", desk.scripts().display());
    let draw = format!("if grep -q a deps.lock; then echo {MARKED}; else echo {BLANK}; fi | base64 -d");
    desk.commit(&[("check.sh", &check), ("draw.sh", &draw), ("deps.lock", "none\n")], "Start");
    desk
}

#[test]
fn goals_go_from_their_specs_to_merged_through_kills_at_random_moments() {
    let (desk, doings) = (desk(), Doings::default());
    let dirty = Dirty::make(&desk);
    let mut killer = Killer::new(&desk, &dirty, seed(), size(1, 4));
    killer.kill_the_first_starts();
    desk.ok(&["init"]);

    let acknowledged = std::thread::scope(|scope| {
        let owner = scope.spawn(|| {
            let mut owner = Owner::new(&desk, &doings);
            owner.see_a_goal_through();
            while doings.kills.load(Ordering::Relaxed) < size(0, 1000) {
                owner.see_a_goal_through();
            }
            owner.acknowledged
        });
        killer.kill_until(&doings, || owner.is_finished());
        owner.join().unwrap()
    });

    let goals = acknowledged.specs.len();
    let cards = assert_sound(&desk, &acknowledged, &dirty);
    let attempts = cards.iter().flat_map(|card| &card.history);
    let failed = attempts.filter(|it| matches!(it.outcome, Some(Outcome::Failed { .. }))).count();
    assert_eq!(failed, goals, "one attempt of each goal is made to fail, and a kill fails no other");
    let photographed = cards.iter().flat_map(|card| &card.evidence).filter(|it| !it.screenshots.is_empty());
    assert_eq!(photographed.count(), goals);
    let with_dependencies = cards.iter().filter(|card| !card.feature.plan.dependencies.is_empty());
    assert_eq!(with_dependencies.count(), 2 * goals, "one is planned, and one comes of a conflict");
    for phase in size([].as_slice(), &PHASES) {
        assert!(killer.hits.contains_key(*phase), "no kill hit {phase}: {killer}");
    }
    let verdicts: usize = acknowledged.verdicts.values().map(Vec::len).sum();
    println!("{goals} goals, {} merges and {verdicts} verdicts came through {killer}.", cards.len());
}
