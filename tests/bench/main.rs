//! The benchmarks of docs/performance.md. Arguments name the groups to run; with none, all run.
//!
//! Invariant: a target is judged on figures of this run alone, and only after the work's result has been checked.

mod app;
#[path = "../src/harness/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
mod harness;
mod heavy;
mod history;
mod phone;
mod projects;
mod repository;
mod screens;
mod speed;
mod table;

use table::Table;

type Group = (&'static str, fn(&mut Table));

const GROUPS: &[Group] = &[
    ("idle", speed::daemon::idle),
    ("loop", speed::features::run),
    ("start", speed::daemon::start),
    ("picture", speed::picture::run),
    ("stop", speed::stop::run),
    ("app", app::run),
    ("screens", screens::run),
    ("heavy", heavy::run),
    ("repository", repository::run),
    ("projects", projects::run),
    ("history", history::run),
    ("open-goal", history::open::run),
];

fn main() {
    if std::env::args().any(|word| word == speed::bernstein::INSIDE) {
        speed::bernstein::inside();
    }
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names: Vec<&str> = GROUPS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = wanted.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("There is no group \"{unknown}\". The groups are: {}.", names.join(", "));
        std::process::exit(2);
    }
    let mut failed = Vec::new();
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|word| word == name);
    for (name, run) in GROUPS.iter().filter(|(name, _)| is_wanted(name)) {
        let began = std::time::Instant::now();
        // One group's failure does not cost the others' figures.
        match std::panic::catch_unwind(|| run(&mut Table::begin(name))) {
            Ok(()) => eprintln!("\nThe group took {} s.", began.elapsed().as_secs()),
            Err(_) => failed.push(*name),
        }
    }
    if !failed.is_empty() {
        eprintln!("\nThese groups failed: {}.", failed.join(", "));
        std::process::exit(1);
    }
}
