//! Thins the activity of an agent that talks without end. Its last lines always come through.

use std::collections::VecDeque;
use std::time::Duration;

use crossing_model::{Activity, Reporter};
use tokio::time::Instant;

/// So many lines are told at once, however fast they come.
const FREE_LINES: usize = 10_000;
/// Of the later ones, the last `KEPT_LINES` of each `PERIOD` are.
const KEPT_LINES: usize = 200;
const PERIOD: Duration = Duration::from_secs(1);

pub struct Flood {
    reporter: Reporter,
    told: usize,
    held: VecDeque<Activity>,
    left_out: u64,
    /// When to `flush`, if anything is held.
    pub due: Option<Instant>,
}

impl Flood {
    pub fn new(reporter: Reporter) -> Self {
        Self { reporter, told: 0, held: VecDeque::new(), left_out: 0, due: None }
    }

    pub fn tell(&mut self, activity: Activity) {
        if self.told < FREE_LINES {
            self.told += 1;
            return (self.reporter)(activity);
        }
        if self.held.len() == KEPT_LINES {
            self.held.pop_front();
            self.left_out += 1;
        }
        self.held.push_back(activity);
        self.due.get_or_insert_with(|| Instant::now() + PERIOD);
    }

    pub fn flush(&mut self) {
        if let count @ 1.. = std::mem::take(&mut self.left_out) {
            let text = format!("[{count} lines left out: they came faster than {KEPT_LINES} a second]");
            (self.reporter)(Activity::Notice { text });
        }
        self.held.drain(..).for_each(&*self.reporter);
        self.due = None;
    }
}

/// Stop drops a run, and its last lines matter then too.
impl Drop for Flood {
    fn drop(&mut self) {
        self.flush();
    }
}
