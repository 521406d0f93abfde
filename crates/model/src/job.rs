//! Work that takes time and touches the world. The model says what is wanted, and is told how it ended.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    BuildFailure, BuildId, BuildOutput, Candidate, CommitId, Delivery, Draft, Failure, FeatureId, Fix,
    GoalId, Hold, JobId, Pin, Problem, Report, ReviewLayer, Role, Stack, Status, TestFlightOutcome,
    TestFlightTask, Timestamp, Usage, Work,
};

/// Stored before it starts, so a crash leaves a job to reconcile and never a process without an owner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: JobId,
    pub kind: JobKind,
    pub started_at: Timestamp,
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum JobKind {
    /// Finds the head of the target branch, and which of `commits` its history holds.
    Look {
        commits: Vec<CommitId>,
    },
    CheckTarget {
        goal: GoalId,
        target: CommitId,
    },
    /// The planner sees the features that wait for a verdict, so that it can build on them.
    Plan {
        goal: GoalId,
        stack: Stack,
    },
    Attempt {
        feature: FeatureId,
        stack: Stack,
    },
    /// Runs a condition's command on the base that its rounds will have.
    Measure {
        feature: FeatureId,
        stack: Stack,
    },
    /// Puts a feature's own change onto a new base.
    Replay {
        feature: FeatureId,
        stack: Stack,
    },
    Evidence {
        feature: FeatureId,
    },
    Review {
        feature: FeatureId,
        layer: ReviewLayer,
    },
    /// Merges the waiting features off to the side, to find those that conflict.
    Combine {
        stack: Stack,
    },
    /// Builds and checks the merge of verified features.
    Merge {
        stack: Stack,
    },
    /// Puts a feature on a branch of the owner's. It belongs to no goal, so that no halt holds it back.
    Take {
        feature: FeatureId,
        stack: Stack,
    },
    Ask {
        number: u32,
    },
    /// Moves the owner's branch to a merge that passed, or pushes that merge for a pull request.
    Land {
        landing: Landing,
    },
    /// Merges the waiting features off to the side and checks the result, for the builds that are due.
    Candidate {
        stack: Stack,
    },
    Build {
        build: BuildId,
    },
    /// Talks to App Store Connect.
    TestFlight {
        task: TestFlightTask,
    },
    Trigger {
        name: crate::TriggerName,
        task: crate::TriggerTask,
    },
    SweepBuilds {
        builds: Vec<BuildId>,
    },
}

impl JobKind {
    pub fn feature(&self) -> Option<&FeatureId> {
        match self {
            Self::Attempt { feature, .. }
            | Self::Replay { feature, .. }
            | Self::Measure { feature, .. }
            | Self::Evidence { feature }
            | Self::Review { feature, .. } => Some(feature),
            Self::Look { .. }
            | Self::CheckTarget { .. }
            | Self::Plan { .. }
            | Self::Combine { .. }
            | Self::Candidate { .. }
            | Self::Build { .. }
            | Self::SweepBuilds { .. }
            | Self::TestFlight { .. }
            | Self::Trigger { .. }
            | Self::Merge { .. }
            | Self::Take { .. }
            | Self::Ask { .. }
            | Self::Land { .. } => None,
        }
    }

    /// The one build that it works for.
    pub fn build(&self) -> Option<BuildId> {
        match self {
            Self::Build { build } => Some(*build),
            _ => None,
        }
    }

    /// The role of the agent that it runs.
    pub fn role(&self) -> Option<Role> {
        match self {
            Self::Plan { .. } => Some(Role::Planner),
            Self::Attempt { .. } => Some(Role::Maker),
            Self::Ask { .. } => Some(Role::Ask),
            Self::Review { layer, .. } => Some(Role::Reviewer(*layer)),
            _ => None,
        }
    }

    pub fn runs_agent(&self) -> bool {
        self.role().is_some()
    }

    /// The features that it merges or lands.
    pub fn merged(&self) -> Vec<&FeatureId> {
        match self {
            Self::Merge { stack } => stack.features.iter().map(|pin| &pin.feature).collect(),
            Self::Land { landing } => landing.features.iter().map(|(pin, _)| &pin.feature).collect(),
            _ => Vec::new(),
        }
    }
}

/// A merge that passed the checks, stored before the owner's repository is touched.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landing {
    pub from: CommitId,
    pub to: CommitId,
    /// Each with its merge commit.
    pub features: Vec<(Pin, CommitId)>,
}

impl Landing {
    pub fn has(&self, feature: &FeatureId) -> bool {
        self.features.iter().any(|(pin, _)| &pin.feature == feature)
    }
}

/// A feature that does not fit the ones before it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Culprit {
    pub pin: Pin,
    pub fix: Fix,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum JobResult {
    /// Killed, by a Stop, a brake or a restart.
    CutShort,
    RateLimited {
        until: Option<Timestamp>,
    },
    Trouble {
        problem: Problem,
    },
    Looked {
        head: CommitId,
        held: BTreeMap<CommitId, bool>,
        /// The disk has room for work.
        room: bool,
        pulls: Vec<crate::PullFinding>,
    },
    TargetPassed,
    TargetRed {
        failure: Failure,
    },
    Planned {
        /// What the planner wrote, or why it wrote nothing.
        plan: Result<String, Failure>,
        #[serde(skip)]
        existing: BTreeMap<FeatureId, Status>,
    },
    /// The dependencies conflict, so there is no base to start from.
    NoBase {
        culprits: Vec<Culprit>,
    },
    /// The attempt was cut short by `cause`, and this is how far it had got.
    Interrupted {
        cause: Box<JobResult>,
        work: Work,
    },
    Measured {
        base: crate::Base,
        measured: Box<crate::Measurement>,
        /// Patterns for the scripts that the command runs.
        scripts: Vec<String>,
    },
    Drafted {
        draft: Box<Draft>,
    },
    Asked {
        report: Report,
        work: Option<Work>,
    },
    Failed {
        failure: Failure,
        report: Option<Report>,
        work: Option<Work>,
    },
    ReplayConflict {
        paths: Vec<String>,
    },
    Passed {
        delivery: Box<Delivery>,
        /// The scenario commands that pass on the base too.
        not_proved: Vec<String>,
        reviews_due: Vec<ReviewLayer>,
    },
    Combined {
        culprits: Vec<Culprit>,
    },
    MergeChecked {
        landing: Option<Landing>,
        culprits: Vec<Culprit>,
    },
    Held {
        hold: Hold,
    },
    TargetMoved,
    /// Someone else's commit is on the branch that was to be pushed to.
    BranchTaken,
    CandidateChecked {
        candidate: Candidate,
        culprits: Vec<Culprit>,
    },
    Built {
        output: BuildOutput,
    },
    BuildFailed {
        failure: Box<BuildFailure>,
    },
    Swept,
    TestFlight {
        outcome: TestFlightOutcome,
    },
    Trigger {
        outcome: crate::TriggerOutcome,
    },
    Taken {
        branch: crate::Branch,
        base: crate::Base,
    },
    Replied {
        /// What the agent wrote, or why it wrote nothing.
        reply: Result<String, Failure>,
    },
    Landed,
}
