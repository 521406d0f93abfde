//! The desktop, its projects, and what needs the owner in each.

use crossing_model::{Block, CommitId, Device, Digest, FeatureId, GoalId, Hold, ProjectId, Timestamp};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{BuildSummary, BuildView, GoalSummary, TestFlightItem};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DesktopView {
    pub name: String,
    pub version: String,
    pub projects: Vec<ProjectEntry>,
    pub devices: Vec<Device>,
    pub push: crate::PushView,
    pub reach: crate::Reach,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ProjectEntry {
    pub id: ProjectId,
    pub name: String,
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ProjectView {
    #[serde(flatten)]
    pub entry: ProjectEntry,
    pub branch: String,
    /// How many Stops it has had. Commands carry this back.
    pub stops: u64,
    /// Something can still advance without the owner.
    pub busy: bool,
    pub inbox: Vec<InboxItem>,
    pub pull_requests: Vec<crate::PullRequestView>,
    /// The open goals and the latest one, oldest first.
    pub goals: Vec<GoalSummary>,
}

/// Something that needs the owner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum InboxItem {
    /// A goal's features that wait for a verdict, dependencies first.
    Verify {
        goal: GoalId,
        since: Timestamp,
        features: Vec<Tile>,
        /// Those that hold all of them at these commits, and are ready or under way.
        builds: Vec<BuildSummary>,
    },
    Blocked {
        goal: GoalId,
        since: Timestamp,
        feature: FeatureId,
        title: String,
        block: Block,
    },
    /// It failed, or the owner asked for it and it is ready. A ready one that a batch shows has no item.
    Build {
        since: Timestamp,
        build: Box<BuildView>,
    },
    /// A plan waits for Go.
    Plan {
        goal: GoalId,
    },
    /// The goal's `stage` or `halt` says why.
    Stuck {
        goal: GoalId,
    },
    Testflight {
        item: TestFlightItem,
    },
    /// It starts no goal until the owner resumes it.
    Trigger {
        name: crossing_model::TriggerName,
        halt: crossing_model::TriggerHalt,
    },
    MergeWaits {
        features: Vec<FeatureId>,
        hold: Hold,
    },
}

impl InboxItem {
    /// What it adds to the number on a badge.
    pub fn count(&self) -> usize {
        if let Self::Verify { features, .. } = self { features.len() } else { 1 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Tile {
    pub feature: FeatureId,
    pub title: String,
    pub commit: CommitId,
    pub cover: Option<Digest>,
}
