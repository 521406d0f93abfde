//! The commands, each from its start to its exit.

use std::fs;

use serde_json::json;

use super::Times;
use crate::harness::{Desk, feature};

/// Ten features that wait for a verdict, and their build.
pub fn fill_inbox(desk: &Desk) {
    desk.start(&(0..10).map(|place| feature(&format!("open{place}"), json!({}))).collect::<Vec<_>>());
    desk.wait();
    assert!(desk.ok(&["status"]).contains("crossing verify"));
}

pub(super) fn reading(desk: &mut Desk, _: usize, times: &mut Times) {
    let lines = [
        "status",
        "status --json",
        "wait",
        "show open0",
        "show g1-f0",
        "show g1-f0 --diff",
        "log g1-f0",
        "log 1",
        "plan",
        "idea",
        "ask",
        "builds",
        "builds log",
        "builds open",
        "trigger",
        "devices",
        "pair",
        "notify",
        "tailscale status",
        "agent status",
        "init",
    ];
    for line in lines {
        let words: Vec<_> = line.split(' ').collect();
        let ran = times.of(&format!("`{line}`"), || desk.run(&words));
        assert_ne!(ran.stdout.len() + ran.stderr.len(), 0, "{line}");
        ran.ok();
    }
}

/// One goal through every command that can change it. What a command starts has ended before the next is timed.
pub(super) fn changing(desk: &mut Desk, run: usize, times: &mut Times) {
    if run == 0 {
        desk.configure("[[build]]\nname = 'web'\nkind = 'web'\noutput = '.'\n");
        desk.commit(&[], "Add a build");
    }
    let mut tour = Tour { desk, run, times };
    tour.plan();
    tour.judge();
    tour.start_otherwise();
    tour.the_rest();
}

struct Tour<'a> {
    desk: &'a Desk,
    run: usize,
    times: &'a mut Times,
}

impl Tour<'_> {
    fn plan(&mut self) {
        let id = |name: &str| format!("{name}{}", self.run);
        let mut features = ["a", "b", "c", "d"].map(|name| feature(&id(name), json!({})));
        features[0]["dependencies"] = json!(["g1-f0"]);
        let plan = self.desk.plan_file(&features);
        self.desk.script("planner", &format!("cat '{plan}' >\"$CROSSING_REPORT\""));
        for asking in ["c", "d"] {
            self.desk.script(
                &format!("{}.1", id(asking)),
                r#"report '{"status": "blocked", "summary": "Which?"}'"#,
            );
        }
        fs::write(self.desk.scripts().join("spec.md"), "# Four things\n").unwrap();
        self.each(&[
            "start ../scripts/spec.md",
            "plan revise Again",
            "plan change a# --title Other",
            "plan add More --id e# --files e#.txt --given it --when it --then it",
            "plan move e# --before a#",
            "plan remove e#",
            "plan export",
        ]);
        self.with_what_follows("go", "four attempts and a build");
        self.desk.then_wait(&["plan", "revise", "Once more"]);
        self.each(&["plan withdraw"]);
    }

    fn judge(&mut self) {
        self.each(&["answer c# This", "retry d#", "reject b# --why No", "take b#"]);
        let branch = self.desk.card(&format!("b{}", self.run))["why"]["block"]["branch"]["name"].take();
        self.desk.git(&["switch", "-q", branch.as_str().unwrap()]);
        self.desk.commit(&[(&format!("b{}.txt", self.run), "By hand\n")], "Do it");
        self.desk.git(&["switch", "-q", "main"]);
        self.each(&["submit b#", "builds start", "builds stop", "drop d#"]);
        self.with_what_follows("verify a# b# c#", "the merge");
        assert_eq!(self.desk.field(&format!("c{}", self.run), "status"), "merged");
        self.each(&["revert a#"]);
        self.discard();
    }

    fn start_otherwise(&mut self) {
        let gated = format!("gated{}", self.run);
        self.desk.script(&gated, "gate never");
        self.desk.plan_file(&[feature(&gated, json!({}))]);
        self.time("start --plan ../scripts/plan.json");
        self.desk.until_at_gate(&gated);
        for line in ["pause", "resume", "stop"] {
            self.time(line);
        }
        self.discard();
        self.each(&["turn Begin --new"]);
        self.discard();
        let list =
            json!({ "features": [feature(&format!("listed{}", self.run), json!({ "status": "pending" }))] });
        fs::write(self.desk.scripts().join("list.json"), list.to_string()).unwrap();
        self.each(&["import ../scripts/list.json"]);
        self.discard();
    }

    fn the_rest(&mut self) {
        self.desk.script("ask", r#"report '{"answer": "Nothing.", "spec": null}'"#);
        self.each(&["ask Why", "idea add Later"]);
        let idea = self.desk.json(&["idea"])["ideas"][0]["id"].to_string();
        self.times.of("`idea delete`", || self.desk.ok(&["idea", "delete", &idea]));
        self.each(&[
            "trigger add t --webhook --text Do",
            "webhook show t",
            "trigger show t",
            "trigger pause t",
            "trigger resume t",
            "trigger remove t",
            "notify quiet off",
        ]);
        // It exits 1 for what this machine lacks.
        assert!(self.times.of("`doctor`", || self.desk.run(&["doctor"])).stdout.contains("sandbox"));
    }

    fn discard(&mut self) {
        let status = self.desk.json(&["status"]);
        let latest = status["goals"].as_array().unwrap().last().unwrap()["id"].to_string();
        self.times.of("`discard`", || self.desk.ok(&["discard", &latest]));
        self.desk.wait();
    }

    fn each(&mut self, lines: &[&str]) {
        for line in lines {
            self.time(line);
            self.desk.wait();
        }
    }

    /// `#` stands for the number of the run, since an id is used once.
    fn time(&mut self, line: &str) {
        let name =
            line.split(' ').take_while(|word| !word.contains(['#', '/']) && *word == word.to_lowercase());
        let (name, line) =
            (name.take(2).collect::<Vec<_>>().join(" "), line.replace('#', &self.run.to_string()));
        let words: Vec<_> = line.split(' ').collect();
        self.times.of(&format!("`{name}`"), || self.desk.ok(&words));
    }

    fn with_what_follows(&mut self, line: &str, what: &str) {
        self.time(line);
        self.times.of(&format!("`wait` for {what}"), || self.desk.wait());
    }
}
