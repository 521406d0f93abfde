//! Takes figures, and prints them as Markdown, row by row.

use std::fmt;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub enum Figure {
    Time(Duration),
    Bytes(u64),
    Count(u64),
}

impl Figure {
    fn amount(self) -> f64 {
        match self {
            Self::Time(time) => time.as_secs_f64(),
            Self::Bytes(amount) | Self::Count(amount) => amount as f64,
        }
    }
}

impl From<Duration> for Figure {
    fn from(time: Duration) -> Self {
        Self::Time(time)
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let amount = self.amount();
        match self {
            Self::Time(_) if amount < 0.01 => write!(out, "{:.1} ms", amount * 1e3),
            Self::Time(_) if amount < 1.0 => write!(out, "{:.0} ms", amount * 1e3),
            Self::Time(_) => write!(out, "{amount:.2} s"),
            Self::Bytes(_) if amount < 1e6 => write!(out, "{:.1} KB", amount / 1e3),
            Self::Bytes(_) => write!(out, "{:.1} MiB", amount / f64::from(1 << 20)),
            Self::Count(count) => write!(out, "{count}"),
        }
    }
}

pub struct Table(());

impl Table {
    pub fn begin(name: &str) -> Self {
        println!(
            "\n## {name}\n\n| Work | Crossing | Beside it | Ratio | Target | |\n|---|--:|---|--:|---|---|"
        );
        Self(())
    }

    /// Met if ours is at most `most` times the other, which is a peer's or our own small case.
    pub fn ratio(
        &mut self,
        work: &str,
        ours: impl Into<Figure>,
        other: (&str, impl Into<Figure>),
        most: f64,
    ) {
        let (ratio, cells) = compare(ours.into(), other.0, other.1.into());
        println!("| {work} | {cells} | {most} | {} |", outcome(ratio <= most));
    }

    /// A ratio with no target.
    pub fn beside(&mut self, work: &str, ours: impl Into<Figure>, other: (&str, impl Into<Figure>)) {
        println!("| {work} | {} | | |", compare(ours.into(), other.0, other.1.into()).1);
    }

    /// Met if ours is at most `most`.
    pub fn bound(&mut self, work: &str, ours: impl Into<Figure>, most: impl Into<Figure>) {
        let (ours, most) = (ours.into(), most.into());
        println!("| {work} | {ours} | | | {most} | {} |", outcome(ours.amount() <= most.amount()));
    }

    /// A figure with no target.
    pub fn figure(&mut self, work: &str, ours: impl Into<Figure>) {
        println!("| {work} | {} | | | | |", ours.into());
    }
}

fn compare(ours: Figure, name: &str, other: Figure) -> (f64, String) {
    let ratio = ours.amount() / other.amount();
    let digits = if ratio < 0.1 { 4 } else { 2 };
    (ratio, format!("{ours} | {name} {other} | {ratio:.digits$}"))
}

fn outcome(met: bool) -> &'static str {
    if met { "met" } else { "**missed**" }
}

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub fn median<T: Ord + Copy>(samples: impl IntoIterator<Item = T>) -> T {
    let mut samples: Vec<T> = samples.into_iter().collect();
    samples.sort_unstable();
    samples[samples.len() / 2]
}
