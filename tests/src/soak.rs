//! Faults, many times over. `make test` runs a short form of each, and `make soak` the full one.

mod backup;
mod clock;
pub mod damage;
mod devices;
#[cfg(target_os = "linux")]
mod disk;
mod fuzz;
mod goals;
#[cfg(target_os = "linux")]
mod kills;
mod limits;
mod repository;
#[cfg(target_os = "linux")]
mod row;

/// How much of something to do: `full` under `make soak`.
pub fn size<T>(short: T, full: T) -> T {
    if std::env::var_os("CROSSING_SOAK").is_some() { full } else { short }
}

/// Fixed, unless `CROSSING_SEED` gives another.
pub fn seed() -> u64 {
    std::env::var("CROSSING_SEED").map_or(1, |seed| seed.parse().expect("CROSSING_SEED is a number"))
}
