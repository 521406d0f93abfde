//! A desk whose clock can be set. It jumps, and timers do not, just as when a machine sleeps.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use super::Desk;

impl Desk {
    /// As `with_config`. It needs the `test-rig` feature.
    pub fn with_clock(more: &str) -> Self {
        Self::empty().started_with_clock(more)
    }

    pub fn started_with_clock(mut self, more: &str) -> Self {
        self.env.push(("CROSSING_CLOCK".into(), self.clock().display().to_string()));
        self.start_project(more)
    }

    /// It runs on from there. `time` is as in "2027-03-14T06:59Z".
    pub fn set_time(&self, time: &str) {
        let wanted = time.parse::<jiff::Timestamp>().unwrap().as_millisecond();
        self.set_ahead(wanted - jiff::Timestamp::now().as_millisecond());
    }

    pub fn pass(&self, time: Duration) {
        self.jump(time.as_millis() as i64);
    }

    pub fn jump(&self, millis: i64) {
        let ahead = fs::read_to_string(self.clock()).map_or(0, |ahead| ahead.parse().unwrap());
        self.set_ahead(ahead + millis);
    }

    fn set_ahead(&self, millis: i64) {
        let aside = self.clock().with_extension("new");
        fs::write(&aside, millis.to_string()).unwrap();
        fs::rename(aside, self.clock()).unwrap();
    }

    fn clock(&self) -> PathBuf {
        self.home.with_file_name("clock")
    }
}
