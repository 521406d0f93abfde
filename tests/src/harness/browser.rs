//! The owner in Chromium at 390×844, by the steps of `tests/browser/steps.js`.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::Desk;

/// Chromium ends when its steps do.
pub struct Browser {
    pub node: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Browser {
    pub fn paired(desk: &Desk) -> Self {
        Self::paired_by(desk, &invitation(desk))
    }

    pub fn paired_by(desk: &Desk, link: &str) -> Self {
        let mut node = desk.command("node");
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/browser/run.js"));
        node.arg(crossing_evidence::find_browser().unwrap());
        if let Ok(folder) = std::env::var("CROSSING_SCREENS") {
            let test = std::thread::current().name().unwrap_or_default().replace("::", "-");
            node.env("CROSSING_SCREENS", format!("{folder}/{test}"));
        }
        let mut node = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut browser = Self { answers: BufReader::new(node.stdout.take().unwrap()).lines(), node };
        browser.step(json!(["pair", link]));
        browser
    }

    #[track_caller]
    pub fn step(&mut self, step: Value) -> Value {
        writeln!(self.node.stdin.as_mut().unwrap(), "{step}").unwrap();
        let answer = self.answers.next().expect("Chromium runs").unwrap();
        match serde_json::from_str::<Result<Value, String>>(&answer).unwrap() {
            Ok(value) => value,
            Err(error) => panic!("{step}: {error}"),
        }
    }

    #[track_caller]
    pub fn tap(&mut self, role: &str, name: &str) {
        self.step(json!(["tap", role, name]));
    }

    #[track_caller]
    pub fn see(&mut self, role: &str, text: &str) {
        self.step(json!(["see", role, text]));
    }

    /// Returns the commit that is on the screen.
    #[track_caller]
    pub fn open_card(&mut self, desk: &Desk, feature: &str) -> String {
        let commit = desk.field(feature, "commit");
        self.step(json!(["openCard", desk.field(feature, "title"), commit]));
        commit
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.node.stdin.take();
        self.node.wait().ok();
    }
}

pub fn invitation(desk: &Desk) -> String {
    desk.json(&["pair"])["web_link"].as_str().unwrap().to_owned()
}
