//! Takes goals from their start to merged, with a fault at a chosen moment of each.

use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{seed, size};
use crate::harness::{Desk, eventually, feature};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    Started,
    /// The first agent is at its gate, and nothing else is going on.
    AtWork,
    Answering,
    /// Everything waits for a verdict.
    Implemented,
    Verified,
}

pub const MOMENTS: [Moment; 5] =
    [Moment::Started, Moment::AtWork, Moment::Answering, Moment::Implemented, Moment::Verified];

pub struct Goals {
    pub desk: Desk,
    pub rng: Rng,
    /// Every feature so far.
    features: Vec<String>,
}

impl Goals {
    pub fn on(desk: Desk) -> Self {
        Self { desk, rng: Rng::with_seed(seed()), features: Vec::new() }
    }

    /// One goal of two features, the second built on the first. `fault` returns once work can go on.
    pub fn run(&mut self, moment: Moment, fault: impl FnOnce(&mut Self)) {
        let [first, second] = ["a", "b"].map(|letter| format!("{letter}{}", self.features.len() / 2));
        self.features.extend([first.clone(), second.clone()]);
        self.desk.script(&first, &format!("gate {first}; make_file"));
        let mut fault = Some(fault);
        for step in MOMENTS {
            match step {
                Moment::Started => {
                    self.desk.start(&[
                        feature(&first, json!({})),
                        feature(&second, json!({"dependencies": [first]})),
                    ]);
                }
                Moment::AtWork if fault.is_some() => self.desk.until_at_gate(&first),
                Moment::AtWork | Moment::Answering => self.open_gate(),
                Moment::Implemented if fault.is_some() => self.desk.wait(),
                Moment::Implemented | Moment::Verified => self.verify_what_waits(),
            }
            if let Some(fault) = fault.take_if(|_| step == moment) {
                // This picks the moment, and nothing relies on its length.
                std::thread::sleep(Duration::from_millis(self.rng.u64(..=size(0, 250))));
                fault(self);
            }
        }
        eventually(&format!("the goal's end, after a fault at {moment:?}"), || {
            self.verify_what_waits();
            self.has_ended().then_some(())
        });
    }

    pub fn open_gate(&self) {
        self.desk.open_gate(&self.features[self.features.len() - 2]);
    }

    /// A verdict may be refused, as one on a commit that has just been replayed is.
    pub fn verify_what_waits(&self) {
        let status = self.status();
        let waiting =
            status["features"].as_array().unwrap().iter().filter(|it| it["status"] == "implemented");
        let ids: Vec<_> = waiting.map(|it| it["id"].as_str().unwrap()).collect();
        if !ids.is_empty() {
            self.desk.run(&[&["verify"], &ids[..]].concat());
        }
    }

    pub fn status(&self) -> Value {
        self.desk.json(&["status"])
    }

    pub fn has_ended(&self) -> bool {
        self.status()["features"].as_array().unwrap().iter().all(|it| it["status"] == "merged")
    }

    /// Each feature landed once, in order, at the cost of one attempt, and nothing is damaged.
    #[track_caller]
    pub fn assert_sound(&self) {
        let desk = &self.desk;
        desk.wait();
        assert_eq!(desk.landed(), self.features);
        for row in desk.json(&["status", "--all"])["features"].as_array().unwrap() {
            assert_eq!((&row["status"], &row["attempts"]), (&json!("merged"), &json!(1)), "{row}");
            assert!(desk.read(&format!("{}.txt", row["id"].as_str().unwrap())).unwrap().contains("attempt"));
        }
        assert_eq!(desk.git(&["status", "--porcelain"]), "");
        assert!(!desk.repo.join(".git/index.lock").exists());
        desk.git(&["fsck", "--strict", "--no-dangling"]);
        desk.git(&[
            "--git-dir",
            desk.of_project("mirror.git").to_str().unwrap(),
            "fsck",
            "--strict",
            "--no-dangling",
        ]);
        desk.ok(&["audit"]);
    }
}

impl Drop for Goals {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{:?}", self.desk.run(&["status"]));
        }
    }
}
