//! The web shell in Chromium at a phone's size, timed by the steps of `tests/browser/bench.js`.

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Browser, Desk, usage};
use crate::table::Figure;

pub struct Phone(pub Browser);

impl Phone {
    pub fn paired(desk: &Desk) -> Self {
        let mut browser = Browser::paired(desk);
        browser.step(json!(["startTiming"]));
        Self(browser)
    }

    #[track_caller]
    pub fn step(&mut self, step: Value) -> Value {
        self.0.step(step)
    }

    #[track_caller]
    pub fn time(&mut self, step: Value) -> Duration {
        millis(&self.step(step))
    }

    /// The page's elements, and the bytes that it has fetched since `openApp`.
    pub fn weigh(&mut self) -> (Figure, Figure) {
        let [elements, bytes] = serde_json::from_value(self.step(json!(["weigh"]))).unwrap();
        (Figure::Count(elements), Figure::Bytes(bytes))
    }

    /// The most memory that one of its renderers has had.
    pub fn peak(&self) -> Figure {
        let renders = |process: &u32| {
            std::fs::read_to_string(format!("/proc/{process}/cmdline"))
                .is_ok_and(|it| it.contains("=renderer"))
        };
        Figure::Bytes(
            usage::tree(self.0.node.id()).into_iter().filter(renders).map(usage::peak).max().unwrap(),
        )
    }
}

pub fn millis(value: &Value) -> Duration {
    Duration::from_secs_f64(value.as_f64().unwrap().max(0.0) / 1e3)
}

pub fn project_id(desk: &Desk) -> String {
    desk.json(&["status"])["project"]["id"].as_str().unwrap().to_owned()
}
