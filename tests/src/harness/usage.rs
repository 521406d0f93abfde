//! What a process has used, as Linux's `/proc` tells it.

use std::fs;
use std::time::Duration;

/// User and system time of `process` and all that it has started, running or waited for. In steps of 10 ms.
pub fn cpu(process: u32) -> Duration {
    tree(process).into_iter().map(|member| ticks(member, 11..15)).sum()
}

/// The same of `process` alone.
pub fn own_cpu(process: u32) -> Duration {
    ticks(process, 11..13)
}

/// The CPU time of the processes that `work` starts and waits for. Nothing else may wait for one meanwhile.
pub fn cpu_of(work: impl FnOnce()) -> Duration {
    let waited_for = || ticks(std::process::id(), 13..15);
    let before = waited_for();
    work();
    waited_for() - before
}

/// `process`, then all below it.
pub fn tree(process: u32) -> Vec<u32> {
    let parents: Vec<(u32, u32)> =
        numbers("/proc").filter_map(|id| Some((id, stat(id).get(1)?.parse().ok()?))).collect();
    let mut tree = vec![process];
    let mut next = 0;
    while let Some(&member) = tree.get(next) {
        tree.extend(parents.iter().filter(|(_, parent)| *parent == member).map(|(child, _)| child));
        next += 1;
    }
    tree
}

/// False too for one that has ended and has not been waited for.
pub fn is_running(process: u32) -> bool {
    stat(process).first().is_some_and(|state| state != "Z" && state != "X")
}

/// Bytes in memory, each page divided among the processes that share it.
pub fn pss(process: u32) -> u64 {
    field(&format!("/proc/{process}/smaps_rollup"), "Pss:") * 1024
}

/// Bytes of heap and stacks: what is in memory and is no page of a file.
pub fn anonymous(process: u32) -> u64 {
    field(&format!("/proc/{process}/status"), "RssAnon:") * 1024
}

/// The most bytes that it has had in memory, since its start or `reset_peak`.
pub fn peak(process: u32) -> u64 {
    peak_if_running(process).expect("the process is running")
}

pub fn peak_if_running(process: u32) -> Option<u64> {
    Some(find_field(&format!("/proc/{process}/status"), "VmHWM:")? * 1024)
}

pub fn reset_peak(process: u32) {
    fs::write(format!("/proc/{process}/clear_refs"), "5").unwrap();
}

pub fn descriptors(process: u32) -> u64 {
    numbers(&format!("/proc/{process}/fd")).count() as u64
}

pub fn threads(process: u32) -> u64 {
    field(&format!("/proc/{process}/status"), "Threads:")
}

/// How often its present threads have gone to sleep, which each does again after it is woken.
pub fn wake_ups(process: u32) -> u64 {
    numbers(&format!("/proc/{process}/task"))
        .map(|thread| field(&format!("/proc/{process}/task/{thread}/status"), "voluntary_ctxt_switches:"))
        .sum()
}

fn ticks(process: u32, fields: std::ops::Range<usize>) -> Duration {
    let ticks: u64 = stat(process).get(fields).into_iter().flatten().map(|n| n.parse::<u64>().unwrap()).sum();
    Duration::from_millis(10 * ticks)
}

/// The fields after the name, which may hold spaces. None, for a process that is gone.
fn stat(process: u32) -> Vec<String> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    stat.rsplit(')').next().unwrap().split_whitespace().map(Into::into).collect()
}

#[track_caller]
fn field(file: &str, name: &str) -> u64 {
    find_field(file, name).expect("the process is running")
}

fn find_field(file: &str, name: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

fn numbers(folder: &str) -> impl Iterator<Item = u32> + use<> {
    fs::read_dir(folder).unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}
