//! One feature, as the owner judges it.

use crossing_model::{
    Answer, Attempt, CommitId, Digest, Evidence, GivenVerdict, JobId, ProjectId, Report, Usage,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ActivityView, CardBuild, FeatureView};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CardView {
    pub project: ProjectId,
    pub goal_title: String,
    #[serde(flatten)]
    pub feature: FeatureView,
    /// What its maker is called.
    pub agent: String,
    pub evidence: Option<std::sync::Arc<Evidence>>,
    /// What a verdict signs, with `commit`.
    pub evidence_digest: Option<Digest>,
    /// Who wrote its latest commit.
    pub by: crossing_model::Writer,
    /// The agent's claim. Not evidence.
    pub report: Option<Report>,

    /// Oldest first. A card that comes back leads with the last note.
    pub verdicts: Vec<GivenVerdict>,
    /// The last of them no longer counts, since its device was revoked before the merge.
    #[serde(default)]
    pub voided: bool,
    pub answers: Vec<Answer>,
    /// Oldest first. Failed ones show what was caught.
    pub history: Vec<Attempt>,
    pub merged_as: Option<CommitId>,
    /// The one that merged it.
    pub pull_request: Option<crossing_model::Opened>,
    /// At most one of each name.
    pub builds: Vec<CardBuild>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TraceView {
    pub attempts: Vec<AttemptTrace>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AttemptTrace {
    #[serde(flatten)]
    pub attempt: Attempt,
    pub lines: Vec<ActivityView>,
}

/// The planner's runs for one goal, oldest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PlanningView {
    pub runs: Vec<PlanningTrace>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PlanningTrace {
    #[serde(flatten)]
    pub run: PlanningRun,
    pub lines: Vec<ActivityView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PlanningRun {
    pub job: JobId,
    pub usage: Usage,
    /// Why its plan was refused, if it was.
    pub reasons: Vec<String>,
}

/// Which jobs' traces to read, one after the other, and how many pages of their end.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timeline {
    pub jobs: std::collections::BTreeSet<JobId>,
    pub pages: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TimelineView {
    /// The first lines, or all of them.
    pub start: Vec<ActivityView>,
    /// How many lines lie between `start` and `end`.
    pub earlier: u32,
    pub end: Vec<ActivityView>,
}
