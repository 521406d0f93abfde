//! The benchmarks of docs/performance.md. Arguments name the groups to run; with none, all run.
//!
//! Invariant: a target is judged on figures of this run alone, and only after the work's result has been checked.

#[path = "../src/harness/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
mod harness;
mod table;

use table::Table;

type Group = (&'static str, fn(&mut Table));

const GROUPS: &[Group] = &[];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names: Vec<&str> = GROUPS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = wanted.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("There is no group \"{unknown}\". The groups are: {}.", names.join(", "));
        std::process::exit(2);
    }
    for (name, run) in GROUPS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name)) {
        run(&mut Table::begin(name));
    }
}
