//! What in the inbox is worth interrupting the owner for. A goal is one subject, however much waits in it.

use std::cmp::Reverse;

use crossing_model::{Block, Code, FeatureId, Halt, Stage};
use crossing_notify::News;
use crossing_protocol::{
    BuildStatus, BuildView, GoalSummary, InboxItem, ProjectView, TestFlightItem, View, ViewKey,
};

use super::words::{Sentence, say};
use crate::engine::Shared;

/// A finished goal waits this long for its builds, so that quick ones make one push with it.
const BUILD_HOLD_MILLIS: u64 = 60_000;
/// A question or a brake waits this long while its goal is running, in case that is about to finish.
const RUNNING_HOLD_MILLIS: u64 = 20_000;

/// All of it, and the inbox's count.
pub fn gather(shared: &Shared) -> (Vec<News>, usize) {
    let (mut news, mut count) = (Vec::new(), 0);
    let ids: Vec<_> =
        shared.projects.read().expect("no reader of the projects panics").keys().cloned().collect();
    for view in ids.into_iter().filter_map(|id| shared.hub.get(&ViewKey::Project(id))) {
        let View::Project(project) = &*view else { continue };
        let mut goals: Vec<_> = project.goals.iter().collect();
        // A build that several batches share is told with the first of these.
        goals.sort_by_key(|goal| Reverse(goal.finished_at));
        news.extend(goals.into_iter().filter_map(|goal| of_goal(project, goal)));
        news.extend(project.inbox.iter().filter_map(|item| of_project(project, item)));
        count += project.inbox.iter().map(InboxItem::count).sum::<usize>();
    }
    (news, count)
}

fn of_goal(project: &ProjectView, goal: &GoalSummary) -> Option<News> {
    let mut draft = Draft::new(project, format!("goal/{}", goal.id), &goal.title);
    let mut cards: Vec<&FeatureId> = Vec::new();
    let (mut questions, mut blocked, mut is_halted) = (0, 0, false);
    for item in &project.inbox {
        match item {
            InboxItem::Verify { goal: id, features, builds, .. } if *id == goal.id => {
                let Some(finished_at) = goal.finished_at else { continue };
                draft.add(format!("finished/{id}/{finished_at}"), Sentence::ToVerify(features.len()));
                cards.extend(features.iter().map(|tile| &tile.feature));
                for build in builds {
                    match build.state {
                        BuildStatus::Ready => draft.add(format!("ready/{}", build.id), Sentence::BuildReady),
                        _ => draft.news.hold_millis = BUILD_HOLD_MILLIS,
                    }
                }
            }
            InboxItem::Blocked { goal: id, since, feature, block, .. } if *id == goal.id => {
                draft.mark(format!("blocked/{feature}/{since}"));
                cards.push(feature);
                *if matches!(block, Block::Question { .. }) { &mut questions } else { &mut blocked } += 1;
            }
            InboxItem::Plan { goal: id } if *id == goal.id => {
                is_halted = true;
                draft.add(format!("plan/{id}"), Sentence::Plan);
            }
            InboxItem::Stuck { goal: id } if *id == goal.id => {
                is_halted = true;
                let why = why_stuck(goal);
                draft.add(format!("stuck/{id}/{why:?}"), why);
            }
            InboxItem::Build { build, .. }
                if build.features.iter().any(|it| cards.contains(&&it.feature.id)) =>
            {
                draft.add_build(build);
            }
            _ => {}
        }
    }
    draft.sentences.extend((questions > 0).then_some(Sentence::Questions(questions)));
    draft.sentences.extend((blocked > 0).then_some(Sentence::Blocked(blocked)));
    match goal.finished_at {
        Some(_) if !is_halted => draft.sentences.push(Sentence::Finished),
        None if goal.busy => draft.news.hold_millis = RUNNING_HOLD_MILLIS,
        Some(_) | None => {}
    }
    let id = project.entry.id.as_str();
    match cards[..] {
        [card] if !is_halted => draft.leading_to(&["feature", id, card.as_str()]),
        _ => draft.leading_to(&["goal", id, &goal.id.to_string()]),
    }
}

/// For what belongs to no goal.
fn of_project(project: &ProjectView, item: &InboxItem) -> Option<News> {
    let (id, name) = (project.entry.id.as_str(), &project.entry.name);
    match item {
        InboxItem::MergeWaits { features, hold: crossing_model::Hold::PullRequest { pull } } => {
            use crossing_model::PullState::{Conflicts, Merged, Pushed, Red};
            let subject = format!("merge/{}", pull.branch);
            let mut draft = Draft::new(project, subject.clone(), name);
            draft.add(format!("{subject}/{}", pull.state.is_stuck()), Sentence::MergeWaits);
            // These pass by themselves in a moment.
            if matches!(pull.state, Pushed | Red { .. } | Conflicts | Merged { .. }) {
                draft.news.hold_millis = RUNNING_HOLD_MILLIS;
            }
            draft.leading_to(&["feature", id, features.first()?.as_str()])
        }
        InboxItem::MergeWaits { features, .. } => {
            let mut draft = Draft::new(project, "merge".to_owned(), name);
            draft.add("merge".to_owned(), Sentence::MergeWaits);
            draft.leading_to(&["feature", id, features.first()?.as_str()])
        }
        InboxItem::Build { build, .. } => {
            let mut draft = Draft::new(project, format!("build/{}", build.build.name), name);
            draft.add_build(build);
            // A batch that waits for its other builds takes this along.
            if project.inbox.iter().any(awaits_build) {
                draft.news.hold_millis = BUILD_HOLD_MILLIS;
            }
            draft.leading_to(&["builds"])
        }
        InboxItem::Testflight { item } => {
            let sentence = match item {
                TestFlightItem::Encryption { .. } => Sentence::Encryption,
                TestFlightItem::Held { .. } => Sentence::BuildHeld,
                TestFlightItem::Feedback(view) if view.feedback.crash.is_some() => Sentence::Crash,
                TestFlightItem::Feedback(_) => Sentence::Feedback,
            };
            let key = format!("testflight/{}", item.key());
            let mut draft = Draft::new(project, key.clone(), name);
            draft.add(key, sentence);
            draft.leading_to(&[])
        }
        // The owner knows of their own Stop.
        InboxItem::Trigger { halt: crossing_model::TriggerHalt::Stopped, .. } => None,
        InboxItem::Trigger { name, .. } => {
            let key = format!("trigger/{name}");
            let mut draft = Draft::new(project, key.clone(), name.as_str());
            draft.add(key, Sentence::TriggerHalted);
            draft.leading_to(&["triggers"])
        }
        InboxItem::Verify { .. }
        | InboxItem::Blocked { .. }
        | InboxItem::Plan { .. }
        | InboxItem::Stuck { .. } => None,
    }
}

fn awaits_build(item: &InboxItem) -> bool {
    let InboxItem::Verify { builds, .. } = item else { return false };
    builds.iter().any(|build| build.state != BuildStatus::Ready)
}

fn why_stuck(goal: &GoalSummary) -> Sentence {
    match (&goal.halt, &goal.stage) {
        (Some(Halt::Braked { .. }), _) => Sentence::Braked,
        (Some(Halt::Trouble { problem }), _) | (None, Stage::Trouble { problem })
            if problem.code == Code::Login =>
        {
            Sentence::Login
        }
        _ => Sentence::Stuck,
    }
}

struct Draft<'a> {
    project: &'a ProjectView,
    news: News,
    sentences: Vec<Sentence>,
}

impl<'a> Draft<'a> {
    fn new(project: &'a ProjectView, subject: String, title: &str) -> Self {
        let subject = format!("{}/{subject}", project.entry.id);
        Self {
            project,
            news: News { subject, title: title.to_owned(), ..News::default() },
            sentences: Vec::new(),
        }
    }

    fn mark(&mut self, mark: String) {
        self.news.marks.insert(format!("{}/{mark}", self.project.entry.id));
    }

    fn add(&mut self, mark: String, sentence: Sentence) {
        self.mark(mark);
        self.sentences.push(sentence);
    }

    fn add_build(&mut self, BuildView { build, .. }: &BuildView) {
        match build.state {
            BuildStatus::Ready => self.add(format!("ready/{}", build.id), Sentence::BuildReady),
            _ => self.add(format!("failed/{}", build.id), Sentence::BuildFailed),
        }
    }

    /// Nothing, if nothing waits.
    fn leading_to(self, address: &[&str]) -> Option<News> {
        let body = say(self.sentences);
        let address = address.iter().map(|part| (*part).to_owned()).collect();
        Some(News { body, address, ..self.news }).filter(|news| !news.marks.is_empty())
    }
}
