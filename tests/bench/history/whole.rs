//! What has to read everything: ten times the history may cost ten times the time.

use std::fs::{self, File};
use std::time::{Duration, Instant};

use super::compare;
use crate::harness::{Api, Desk, binary, usage};
use crate::table::{Figure, Table};

pub fn run(table: &mut Table, tenth: &mut Desk, large: &mut Desk, features: usize) {
    let small_name = format!("{} features", features / 10);
    let works = [
        ("`status --all`", "status --all", "g1-f9"),
        ("`status --all --json`", "status --all --json", "g1-f9"),
        ("`export`", "export ../exported", "Wrote"),
        ("`export` again", "export ../exported", "up to date"),
        ("`audit`", "audit", "Nothing is wrong"),
    ];
    for (name, line, sign) in works {
        let [small, long] = [&*tenth, &*large].map(|desk| {
            usage::reset_peak(desk.daemon_id());
            let start = Instant::now();
            let (own, time) = (run_with_peak(desk, line), start.elapsed());
            assert!(fs::read_to_string(desk.scripts().join("out")).unwrap().contains(sign));
            (time, Figure::Bytes(own + usage::peak(desk.daemon_id())))
        });
        table.ratio(name, long.0, (&small_name, small.0), 10.0);
        table.ratio(
            &format!("{name}: its peak memory and the daemon's"),
            long.1,
            (&small_name, small.1),
            2.0,
        );
    }
    compare(table, (&small_name, 10.0), [tenth, large], 11, |desk, _, times| {
        let api = Api::of(desk);
        let found = times.of("`GET views/search` for the oldest feature", || {
            api.get(&format!("views/search/{}/0:g1-f0", api.project))
        });
        assert!(found.contains("Feature g1-f0"));
    });
}

/// The most bytes that the command was seen to have had in memory.
fn run_with_peak(desk: &Desk, line: &str) -> u64 {
    let out = File::create(desk.scripts().join("out")).unwrap();
    let mut child = desk.command(binary("crossing")).args(line.split(' ')).stdout(out).spawn().unwrap();
    let mut peak = 0;
    while let Some(kilobytes) = (fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap().lines())
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok())
    {
        peak = kilobytes << 10;
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(child.wait().unwrap().success(), "{line}");
    peak
}
