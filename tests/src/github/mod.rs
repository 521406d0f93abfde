//! GitHub: pull requests, labelled issues, red CI, and a branch that lags its remote.

mod events;
mod pulls;
mod setup;
mod stand_in;

use std::path::PathBuf;

use serde_json::{Value, json};

use self::stand_in::{StandIn, TOKEN};
use crate::harness::{Desk, Ran, eventually, feature};

/// A desk whose repository has a remote, a colleague's clone of that, and GitHub in front of it.
pub struct Team {
    pub desk: Desk,
    github: StandIn,
    clone: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
pub enum By {
    Merge,
    Rebase,
    Squash,
}

impl Team {
    pub fn of(desk: Desk) -> Self {
        let (bare, clone) = (desk.home.with_file_name("remote.git"), desk.home.with_file_name("colleague"));
        let (bare_name, clone_name) = (bare.to_str().unwrap(), clone.to_str().unwrap());
        desk.git(&["clone", "-q", "--bare", ".", bare_name]);
        desk.git(&["clone", "-q", bare_name, clone_name]);
        desk.git(&["remote", "add", "origin", bare_name]);
        Self { desk, github: StandIn::start(bare), clone }
    }

    pub fn protected() -> Self {
        let team = Self::of(Desk::new());
        team.protect();
        team.connect();
        team
    }

    pub fn protect(&self) {
        let config = self.desk.read("crossing.toml").unwrap();
        self.desk.write("crossing.toml", &format!("land = \"pull-request\"\n{config}"));
    }

    pub fn connect(&self) {
        self.set_up(TOKEN, "team/app").ok();
    }

    fn set_up(&self, token: &str, repository: &str) -> Ran {
        let setup =
            ["github", "setup", "--every", "1", "--url", &self.github.url, "--repository", repository];
        self.desk.run_with_input(&setup, &format!("\u{feff}{token}\r\n"))
    }

    /// Features that own their files, each after those that it names.
    pub fn implement(&self, features: &[(&str, &[&str])]) {
        let features = features.iter().map(|(id, after)| feature(id, json!({ "dependencies": after })));
        self.desk.start(&features.collect::<Vec<_>>());
        self.desk.wait();
    }

    fn colleague(&self, args: &[&str]) -> String {
        self.desk.git(&[&["-C", self.clone.to_str().unwrap()], args].concat())
    }

    fn check_out(&self, branch: &str) {
        self.colleague(&["fetch", "-q"]);
        self.colleague(&["checkout", "-q", "--detach", &format!("origin/{branch}")]);
    }

    pub fn colleague_pushes(&self, branch: &str, path: &str, text: &str) -> String {
        self.check_out(branch);
        std::fs::write(self.clone.join(path), text).unwrap();
        self.colleague(&["add", "-A"]);
        self.colleague(&["commit", "-q", "-m", "A colleague's change"]);
        self.colleague(&["push", "-q", "origin", &format!("HEAD:{branch}")]);
        self.colleague(&["rev-parse", "HEAD"])
    }

    fn pull(&self, number: usize) -> Value {
        self.github.state().pull(number - 1)
    }

    fn branch(&self, number: usize) -> String {
        self.pull(number)["head"]["ref"].as_str().unwrap().to_owned()
    }

    /// As GitHub's button does. Returns the target's new head.
    pub fn merge(&self, number: usize, by: By) -> String {
        let branch = self.branch(number);
        let from = format!("origin/{branch}");
        self.check_out(if by == By::Rebase { &branch } else { "main" });
        match by {
            By::Merge => self.colleague(&["merge", "-q", "--no-ff", "-m", "Merge pull request", &from]),
            By::Rebase => self.colleague(&["rebase", "-q", "--force-rebase", "origin/main"]),
            By::Squash => {
                self.colleague(&["merge", "-q", "--squash", &from])
                    + &self.colleague(&["commit", "-qm", "All"])
            }
        };
        let (commit, mut state) = (self.colleague(&["rev-parse", "HEAD"]), self.github.state());
        state.pulls[number - 1] = state.pull(number - 1);
        self.colleague(&["push", "-q", "origin", "HEAD:main"]);
        let pull = &mut state.pulls[number - 1];
        (pull["state"], pull["merged_at"], pull["merge_commit_sha"]) =
            (json!("closed"), json!(time(0)), json!(commit));
        commit
    }

    pub fn close(&self, number: usize) {
        let mut state = self.github.state();
        state.pulls[number - 1] = state.pull(number - 1);
        state.pulls[number - 1]["state"] = json!("closed");
    }

    /// A run that has just failed on the head of `branch`. `more` replaces any of its fields.
    fn run(&self, branch: &str, more: Value) {
        let mut state = self.github.state();
        let id = state.runs.len() + 1;
        let line = |text: &str| format!("2026-03-01T10:00:00.1234567Z {text}\n");
        let log = line("npm ci").repeat(2000)
            + &line("expected 3, got 4")
            + &line("##[error]Process completed with exit code 1.")
            + &line("Post job cleanup.").repeat(2000);
        let mut run = json!({
            "id": id, "name": "CI", "workflow_id": 1, "head_branch": branch, "head_sha": state.head(branch),
            "event": if branch == "main" { "push" } else { "pull_request" }, "run_attempt": 1, "status": "completed",
            "conclusion": "failure", "actor": { "login": "maintainer" }, "updated_at": time(0), "log": log,
            "head_commit": { "message": "A change" }, "repository": { "id": 7 }, "head_repository": { "id": 7 },
            "html_url": format!("{}/team/app/actions/runs/{id}", self.github.url),
        });
        run.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        state.runs.push(run);
    }

    pub fn fail_ci(&self, number: usize) {
        self.run(&self.branch(number), json!({}));
    }

    #[track_caller]
    fn until_reason(&self, feature: &str, text: &str) {
        eventually(text, || self.desk.field(feature, "reason").contains(text).then_some(()));
    }

    /// Returns when a whole poll has begun and ended, going by a call that each makes once.
    fn until_polled(&self, path: &str) {
        let count = || self.github.state().calls.iter().filter(|call| call.ends_with(path)).count();
        let before = count();
        eventually("a poll", || (count() >= before + 2).then_some(()));
    }
}

/// That many seconds from now, as GitHub writes it.
fn time(seconds: i64) -> String {
    jiff::Timestamp::from_second(jiff::Timestamp::now().as_second() + seconds).unwrap().to_string()
}
