//! One 1179×2556 screenshot and the same screen before, beside odiff's diff image and sharp's thumbnail.

use std::process::Command;
use std::time::Duration;

use super::{installed, own};
use crate::harness::{Ran, binary, usage};
use crate::table::{Table, median, timed};

const RUNS: u32 = 31;
/// odiff's status for two pictures that differ.
const DIFFERENT: i32 = 22;

pub fn run(table: &mut Table) {
    let pair = [own("before.png"), own("after.png")];
    let mut printed = String::new();
    let mut ours = Command::new(binary("time-picture"));
    let cpu = usage::cpu_of(|| printed = Ran::of(ours.args(&pair).arg(RUNS.to_string())).ok()) / RUNS;
    let wall = column(&printed, 0);

    let scratch = tempfile::tempdir().unwrap();
    // The native program, since the package's own command would start Node first.
    let arch = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let mut odiff = Command::new(installed(&format!("node_modules/@odiff/linux-{arch}/odiff")));
    odiff.args(&pair).arg(scratch.path().join("diff.png"));
    let mut odiff_wall = Duration::ZERO;
    let mut compare = || timed(|| assert_eq!(Ran::of(&mut odiff).exit, DIFFERENT));
    let odiff_cpu = usage::cpu_of(|| odiff_wall = median((0..RUNS).map(|_| compare()))) / RUNS;

    let mut node = Command::new("node");
    let sharp = Ran::of(node.args([&own("sharp.js"), &installed(""), &pair[1]]).arg(RUNS.to_string())).ok();

    let peers = "odiff plus sharp";
    let work = "A screenshot: hashes, comparison, regions and two thumbnails";
    table.ratio(work, wall, (peers, odiff_wall + column(&sharp, 0)), 0.5);
    table.beside("The same, CPU", cpu, (peers, odiff_cpu + column(&sharp, 1)));
}

/// The median of one column of microseconds.
fn column(lines: &str, index: usize) -> Duration {
    Duration::from_micros(median(
        lines.lines().map(|line| line.split(' ').nth(index).unwrap().parse().unwrap()),
    ))
}
