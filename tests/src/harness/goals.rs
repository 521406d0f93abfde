//! Running goals at a desk, and reading where they stand.

use std::fs;

use serde_json::{Value, json};

use super::{Desk, PATIENCE, eventually, feature};

impl Desk {
    /// Writes a plan of these features, and returns its path.
    pub fn plan_file(&self, features: &[Value]) -> String {
        let path = self.scripts().join("plan.json");
        fs::write(&path, json!({ "features": features }).to_string()).unwrap();
        path.to_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn start(&self, features: &[Value]) {
        self.ok(&["start", "--plan", &self.plan_file(features)]);
    }

    #[track_caller]
    pub fn wait(&self) {
        self.ok(&["wait", "--timeout", &PATIENCE.as_secs().to_string()]);
    }

    /// Runs a goal of the one feature `a` as far as it goes.
    #[track_caller]
    pub fn run_one(&self) {
        self.start(&[feature("a", json!({}))]);
        self.wait();
    }

    #[track_caller]
    pub fn until_at_gate(&self, feature: &str) {
        eventually("the agent", || {
            self.ok(&["log", feature, "--json"]).contains("at the gate").then_some(())
        });
    }

    /// Runs a command, and waits for all that follows from it.
    #[track_caller]
    pub fn then_wait(&self, args: &[&str]) {
        self.ok(args);
        self.wait();
    }

    #[track_caller]
    pub fn card(&self, feature: &str) -> Value {
        self.json(&["show", feature])
    }

    /// One text field of a card. Empty for null.
    #[track_caller]
    pub fn field(&self, feature: &str, field: &str) -> String {
        self.card(feature)[field].as_str().unwrap_or_default().to_owned()
    }

    /// Every feature, as `a:merged b:pending`.
    #[track_caller]
    pub fn board(&self) -> String {
        let row =
            |row: &Value| format!("{}:{}", row["id"].as_str().unwrap(), row["status"].as_str().unwrap());
        self.json(&["status", "--all"])["features"]
            .as_array()
            .unwrap()
            .iter()
            .map(row)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[track_caller]
    pub fn until_board(&self, board: &str) {
        eventually(board, || (self.board() == board).then_some(()));
    }

    /// The prompt that an attempt was given.
    #[track_caller]
    pub fn prompt(&self, feature: &str, attempt: usize) -> String {
        let trace = self.json(&["log", feature]);
        let mut lines =
            trace["attempts"][attempt - 1]["lines"].as_array().unwrap().iter().map(|line| &line["activity"]);
        lines.find(|activity| activity["kind"] == "prompt").unwrap()["text"].as_str().unwrap().to_owned()
    }
}
