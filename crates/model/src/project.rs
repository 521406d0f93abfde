//! One project's unfinished work: all the state that the rules see.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    AgentKind, Build, BuildId, CommitId, Config, DailyTokens, Feature, FeatureId, Goal, GoalId, Hold, Idea,
    IdeaId, Job, JobId, JobKind, Landing, Problem, ProjectId, Role, Stack, TestFlight, Timestamp,
};

/// Cheap to clone: goals and features are shared until one is changed, which is also how the store finds
/// what to write.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    pub path: String,
    pub branch: String,
    /// The `crossing.toml` that was read last. Merges are checked by it.
    pub config: Arc<Config>,
    pub target: Target,
    pub jobs: Vec<Job>,
    /// Feature commits that are known to merge together.
    pub combined: BTreeSet<CommitId>,
    pub landing: Option<Landing>,
    pub held: Option<Held>,
    /// Those that are neither merged nor known to be closed for good, oldest first.
    pub pull_requests: Vec<crate::PullRequest>,
    /// Builds whose output, or whose ref too, is still to be removed.
    pub unswept: BTreeSet<BuildId>,
    /// The count of Stops, when the latest one reached the builds.
    pub last_builds_stop: u64,
    /// The same for the triggers.
    pub last_triggers_stop: u64,
    pub testflight: Arc<TestFlight>,
    /// The agents that a rate limit holds back, and until when.
    pub resting: BTreeMap<AgentKind, Timestamp>,
    pub daily: DailyTokens,
    /// The latest questions of the owner's, oldest first.
    pub asks: Vec<Arc<crate::Ask>>,
    pub last_ask: u32,
    pub stops: u64,
    pub last_goal: GoalId,
    pub last_idea: IdeaId,
    pub last_job: JobId,
    /// Goals have been charged for their time up to here.
    pub charged_until: Timestamp,
    /// The open goals and the latest one.
    #[serde(skip)]
    pub goals: BTreeMap<GoalId, Arc<Goal>>,
    /// The features of those goals.
    #[serde(skip)]
    pub features: BTreeMap<FeatureId, Arc<Feature>>,
    #[serde(skip)]
    pub ideas: BTreeMap<IdeaId, Arc<Idea>>,
    #[serde(skip)]
    pub triggers: BTreeMap<crate::TriggerName, Arc<crate::Trigger>>,
    /// The latest of each name, whatever has become of their goals.
    #[serde(skip)]
    pub builds: BTreeMap<BuildId, Arc<Build>>,
}

/// What was last seen of the target branch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub head: Option<CommitId>,
    /// Whether the history of `head` holds these commits.
    pub held: BTreeMap<CommitId, bool>,
    pub sight: Sight,
    /// A head that fails the checks, and the trouble that goals wait in until the branch moves.
    pub red: Option<(CommitId, Problem)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Sight {
    /// The owner has acted since the last look began.
    Wanted,
    Looking,
    Seen {
        at: Timestamp,
    },
    /// The last look failed, so `head` is not to be built on.
    Lost {
        at: Timestamp,
    },
}

impl Default for Sight {
    fn default() -> Self {
        Self::Seen { at: Timestamp::default() }
    }
}

impl Target {
    pub(crate) fn is_red_for(&self, problem: &Problem) -> bool {
        self.red.as_ref().is_some_and(|(_, red)| red == problem)
    }

    /// Nothing, until a look has answered.
    pub fn holds(&self, commit: &CommitId) -> Option<bool> {
        if self.head.as_ref() == Some(commit) { Some(true) } else { self.held.get(commit).copied() }
    }
}

/// A merge that waits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub hold: Hold,
    /// What was being merged. Any other merge is tried at once.
    pub stack: Stack,
    /// When to see whether the cause is gone. Nothing means that the owner asked for that now.
    pub retry_at: Option<Timestamp>,
}

impl Project {
    /// In plan order.
    pub fn features_of(&self, goal: GoalId) -> Vec<&Feature> {
        let mut features: Vec<&Feature> =
            self.features.values().map(AsRef::as_ref).filter(|feature| feature.goal == goal).collect();
        features.sort_by_key(|feature| feature.position);
        features
    }

    pub fn goal_of(&self, feature: &Feature) -> &Goal {
        self.goals.get(&feature.goal).expect("a feature is loaded with its goal")
    }

    /// The feature, unless it is merged, dropped or history.
    pub fn unfinished(&self, id: &FeatureId) -> Option<&Feature> {
        self.features.get(id).map(AsRef::as_ref).filter(|feature| !feature.status.is_final())
    }

    pub fn job_of(&self, feature: &FeatureId) -> Option<&Job> {
        self.jobs.iter().find(|job| job.kind.feature() == Some(feature))
    }

    /// The goal that pays for a job. Looks and merges belong to none.
    pub fn goal_of_job(&self, job: &JobKind) -> Option<GoalId> {
        match job {
            JobKind::CheckTarget { goal, .. } | JobKind::Plan { goal, .. } => Some(*goal),
            _ => Some(self.features.get(job.feature()?)?.goal),
        }
    }

    pub(crate) fn goals_in(&self, stack: &Stack) -> BTreeSet<GoalId> {
        stack.features.iter().filter_map(|pin| Some(self.features.get(&pin.feature)?.goal)).collect()
    }

    pub fn jobs_of(&self, goal: GoalId) -> impl Iterator<Item = &Job> {
        self.jobs.iter().filter(move |job| self.goal_of_job(&job.kind) == Some(goal))
    }

    /// Until when a rate limit holds back the agent that plays a role in a goal.
    pub fn resting_until(&self, goal: &Goal, role: Role) -> Option<Timestamp> {
        self.resting.get(&goal.config.agent.for_role(role).kind).copied()
    }

    /// Whether the owner's files may be half way to the landing, so that it has to be completed.
    pub fn is_landing(&self, feature: &FeatureId) -> bool {
        let under_way =
            self.held.is_none() || self.jobs.iter().any(|job| matches!(job.kind, JobKind::Land { .. }));
        under_way && self.landing.as_ref().is_some_and(|landing| landing.has(feature))
    }

    /// The goals that have become history.
    pub fn history(&self) -> Vec<GoalId> {
        (self.goals.values())
            .filter(|goal| {
                !goal.stage.is_open() && goal.id != self.last_goal && self.jobs_of(goal.id).next().is_none()
            })
            .map(|goal| goal.id)
            .collect()
    }

    /// The store keeps them.
    pub fn forget_history(&mut self) {
        for goal in self.history() {
            self.goals.remove(&goal);
            self.features.retain(|_, feature| feature.goal != goal);
        }
    }

    pub(crate) fn goal_mut(&mut self, id: GoalId) -> &mut Goal {
        Arc::make_mut(self.goals.get_mut(&id).expect("a goal stays loaded while anything refers to it"))
    }

    pub(crate) fn feature_mut(&mut self, id: &FeatureId) -> &mut Feature {
        Arc::make_mut(self.features.get_mut(id).expect("a feature stays loaded while it has a job"))
    }
}
