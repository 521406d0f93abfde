//! Every command and route with 10 and with 10,000 features of history, and a goal at its limit.

mod commands;
pub mod open;
mod routes;
mod upkeep;
mod whole;

pub use routes::round;

use std::time::{Duration, Instant};

use crate::harness::{Api, Desk, usage};
use crate::table::{Figure, Table, median};

/// Each work's samples, in the order of first use.
#[derive(Default)]
struct Times(Vec<(String, Vec<Duration>)>);

impl Times {
    fn of<T>(&mut self, name: &str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let (result, time) = (work(), start.elapsed());
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, samples)) => samples.push(time),
            None => self.0.push((name.to_owned(), vec![time])),
        }
        result
    }
}

/// Does `work` on the two desks in turn, so that both meet the same machine.
fn compare(
    table: &mut Table,
    (small_name, most): (&str, f64),
    mut desks: [&mut Desk; 2],
    runs: usize,
    work: impl Fn(&mut Desk, usize, &mut Times),
) {
    let mut times = [Times::default(), Times::default()];
    for run in 0..runs {
        desks.iter_mut().zip(&mut times).for_each(|(desk, times)| work(desk, run, times));
    }
    let [small, large] = times;
    for ((name, small), (_, large)) in small.0.into_iter().zip(large.0) {
        table.ratio(&name, median(large), (small_name, median(small)), most);
    }
}

pub fn run(table: &mut Table) {
    const NO_GROWTH: (&str, f64) = ("10 features", 2.0);
    // `CROSSING_HISTORY` gives another length, for a quicker look.
    let features = std::env::var("CROSSING_HISTORY").map_or(10_000, |number| number.parse().unwrap());
    let [mut small, mut tenth, mut large] = [10, features / 10, features].map(Desk::with_history);
    whole::run(table, &mut tenth, &mut large, features);

    compare(table, NO_GROWTH, [&mut small, &mut large], 3, commands::changing);
    for desk in [&small, &large] {
        commands::fill_inbox(desk);
    }
    compare(table, NO_GROWTH, [&mut small, &mut large], 11, |desk, _, times| {
        times.of("`shutdown`", || desk.ok(&["shutdown"]));
        desk.kill_daemon();
        times.of("`serve`, until it listens", || desk.serve());
    });
    let [few, many] = [&small, &large].map(|desk| {
        desk.wait();
        Figure::Bytes(usage::anonymous(desk.daemon_id()))
    });
    table.ratio("The idle daemon's heap and stacks", many, (NO_GROWTH.0, few), NO_GROWTH.1);
    compare(table, NO_GROWTH, [&mut small, &mut large], 11, commands::reading);
    compare(table, NO_GROWTH, [&mut small, &mut large], 21, routes::each);
    let [few, many] = [&small, &large].map(|desk| Figure::Bytes(routes::first_sync(&Api::of(desk)) as u64));
    table.ratio("A new device's first sync, in bytes", many, (NO_GROWTH.0, few), NO_GROWTH.1);
    upkeep::run(table, [&mut tenth, &mut large], features);
}
