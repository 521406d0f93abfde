//! An owner who sees goals through, whatever becomes of the daemon, and notes all that it acknowledges.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use crossing_client::Connection;
use crossing_model::{Code, Decision, FeatureId, GoalId, Problem, ProjectId, Spec, Stage, Verdict};
use crossing_protocol::{
    CardView, Command, DesktopView, GoalView, InboxItem, ProjectCommand, ProjectView, Reply, Request, ViewKey,
};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::oracle::Acknowledged;
use crate::harness::{Desk, eventually, feature, plans};
use crate::link::block_on;

/// Two features with this script conflict.
const LOCKS: &str = "make_file; echo $who >deps.lock";
/// The second attempt finds the work of the first in its tree.
const FAILS_ONCE: &str = "if [ -e $who.txt ]; then make_file; else : >$who.txt; fi";

/// What the owner and the killer know of each other.
#[derive(Default)]
pub struct Doings {
    pub goals: AtomicU32,
    pub kills: AtomicU32,
    /// Goes up when a command is sent and when that try ends, so it is odd in between.
    tries: AtomicU64,
}

impl Doings {
    /// The command that is in flight.
    pub fn command(&self) -> Option<(String, u64)> {
        let tries = self.tries.load(Ordering::Relaxed);
        (tries % 2 == 1).then(|| ("command".to_owned(), tries))
    }
}

pub struct Owner<'a> {
    desk: &'a Desk,
    doings: &'a Doings,
    connection: Option<Connection>,
    project: ProjectId,
    pub acknowledged: Acknowledged,
}

impl<'a> Owner<'a> {
    pub fn new(desk: &'a Desk, doings: &'a Doings) -> Self {
        let (project, acknowledged) = Default::default();
        let mut owner = Self { desk, doings, connection: None, project, acknowledged };
        owner.project = owner.view::<DesktopView>(ViewKey::Desktop).projects.remove(0).id;
        owner
    }

    /// Three features: `b` depends on `a` and fails once, and `c` conflicts with `a` and is sent back.
    pub fn see_a_goal_through(&mut self) {
        let number = 1 + self.doings.goals.fetch_add(1, Ordering::Relaxed);
        let [a, b, c] = ["a", "b", "c"].map(|letter| format!("{letter}{number}"));
        [(&a, LOCKS), (&b, FAILS_ONCE), (&c, LOCKS)].iter().for_each(|(id, it)| self.desk.script(id, it));
        let plan =
            [feature(&a, json!({})), feature(&b, json!({"dependencies": [a]})), feature(&c, json!({}))];
        self.desk.script("planner", &plans(&plan));
        self.commit_a_note();

        let spec = Spec { text: format!("# Letters {number}\n"), pictures: Vec::new() };
        let (go, repair, all_reviews, queue, idea, origin) = Default::default();
        let start =
            ProjectCommand::Start { spec: spec.clone(), go, repair, all_reviews, queue, idea, origin };
        let goal = self.send(start).goals[0];
        self.acknowledged.specs.push((goal, spec));
        self.until_it_rests(goal);
        self.send(ProjectCommand::Go { goal: Some(goal), repair, seen: None, first: None });
        self.until_it_rests(goal);
        self.judge(&[c.as_str().into()], Decision::SentBack);
        self.judge(&[a.as_str().into()], Decision::Verified);
        loop {
            let view = self.until_it_rests(goal);
            if view.goal.stage == Stage::Closed {
                return;
            }
            let waiting = view.features.iter().filter(|it| it.can.verify).map(|it| it.plan.id.clone());
            let waiting: Vec<_> = waiting.collect();
            assert!(!waiting.is_empty(), "the goal does not end: {view:#?}");
            self.judge(&waiting, Decision::Verified);
        }
    }

    /// So that the target branch has to be fetched and checked again.
    pub fn commit_a_note(&mut self) {
        self.desk.write("notes.txt", &format!("{}\n", self.acknowledged.own_commits.len()));
        self.desk.git(&["add", "notes.txt"]);
        self.desk.git(&["commit", "-q", "-m", "Note", "--", "notes.txt"]);
        self.acknowledged.own_commits.push(self.desk.git(&["rev-parse", "HEAD"]));
    }

    /// No kill may leave the owner anything to put right.
    pub fn until_it_rests(&mut self, goal: GoalId) -> GoalView {
        let mut seen = None;
        loop {
            // Patience is for each step, since the whole can take any time.
            let project = eventually("progress", || {
                let project: ProjectView = self.view(ViewKey::Project(self.project.clone()));
                let state = project.goals.last().map(|it| (it.stage.clone(), it.statuses.clone()));
                (!project.busy || std::mem::replace(&mut seen, state.clone()) != state).then_some(project)
            });
            if !project.busy {
                let is_usual =
                    |it: &InboxItem| matches!(it, InboxItem::Plan { .. } | InboxItem::Verify { .. });
                assert!(project.inbox.iter().all(is_usual), "{project:#?}");
                return self.view(ViewKey::Goal(self.project.clone(), goal));
            }
        }
    }

    pub fn judge(&mut self, features: &[FeatureId], decision: Decision) {
        let mut verdicts = Vec::new();
        for feature in features.iter().cloned() {
            let card: CardView = self.view(ViewKey::Card(self.project.clone(), feature.clone()));
            let (commit, evidence) = (card.feature.commit.unwrap(), card.evidence_digest.unwrap());
            let note = if decision == Decision::SentBack { "Once more." } else { "" }.to_owned();
            let verdict = Verdict { feature, commit, evidence, decision, note, pictures: Vec::new() };
            verdicts.push(self.connection.as_ref().unwrap().sign(&self.project, verdict));
        }
        self.send(ProjectCommand::Verdicts { verdicts: verdicts.clone() });
        for signed in verdicts {
            self.acknowledged
                .verdicts
                .entry(signed.verdict.feature.clone())
                .or_default()
                .push(signed.verdict);
        }
    }

    /// With one key until it is answered, as an outbox does.
    pub fn send(&mut self, command: ProjectCommand) -> Reply {
        let command = Command::Project { project: self.project.clone(), stops_seen: 0, command };
        let (request, tries) = (Request { key: crossing_link::random_text(), command }, &self.doings.tries);
        self.call(async |connection| {
            tries.fetch_add(1, Ordering::Relaxed);
            let answer = connection.request(&request).await;
            tries.fetch_add(1, Ordering::Relaxed);
            answer
        })
    }

    fn view<T: DeserializeOwned>(&mut self, key: ViewKey) -> T {
        self.call(async |connection| connection.view_of(&key).await)
    }

    fn call<T>(&mut self, call: impl AsyncFn(&Connection) -> Result<T, Problem>) -> T {
        eventually("an answer", || {
            let answer = block_on(async {
                let connection = match self.connection.take() {
                    Some(connection) => connection,
                    None => Connection::local(&self.desk.home).await?,
                };
                let answer = call(&connection).await?;
                self.connection = Some(connection);
                Ok::<_, Problem>(answer)
            });
            match answer {
                Err(problem) if matches!(problem.code, Code::Unreachable | Code::Busy) => None,
                answer => Some(answer.unwrap()),
            }
        })
    }
}
