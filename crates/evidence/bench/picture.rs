//! For `make bench`: `time-picture BEFORE AFTER RUNS` prints the microseconds that each run of the daemon's work on
//! one screenshot takes.
//!
//! It is a binary because an example or a bench would bring in the dev-dependencies, whose features would have the
//! release compiled a second time.

use std::hint::black_box;
use std::time::Instant;

use crossing_evidence::picture;
use crossing_model::Digest;

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let [_, before, after, runs] = &args[..] else { panic!("usage: time-picture BEFORE AFTER RUNS") };
    for _ in 0..runs.parse::<u32>().expect("RUNS is a number") {
        let began = Instant::now();
        let [before, after] = [before, after].map(|path| std::fs::read(path).expect("the picture is there"));
        let compared = picture::compare(&after, Some(&before)).expect("it is a picture");
        let old = compared.before.expect("it is a picture");
        black_box([&before, &after, &old.webp, &compared.after.webp].map(|blob| Digest::of(blob)));
        println!("{}", began.elapsed().as_micros());
        assert!(!compared.changes.regions.is_empty(), "the pictures differ");
    }
}
