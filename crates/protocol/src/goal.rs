//! A goal, its features, and what its jobs are doing.

use crossing_model::{
    Activity, Answer, Block, Budget, CommitId, Failure, FeatureId, Fix, GoalId, Halt, Hold, JobId,
    PlannedFeature, ProjectId, Question, Spec, Stage, Status, Timestamp, Usage,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct GoalSummary {
    pub id: GoalId,
    pub title: String,
    pub origin: Option<crossing_model::Origin>,
    /// It has no planner.
    pub looping: Option<crossing_model::Loop>,
    pub stage: Stage,
    pub halt: Option<Halt>,
    /// A rate limit holds its agents back until then.
    pub resting_until: Option<Timestamp>,
    /// Why it is not advancing, as an English sentence.
    pub reason: Option<String>,
    /// Something in it can still advance without the owner.
    pub busy: bool,
    /// Of its plan. A command on the plan carries this back.
    pub version: u32,
    /// The planner has been asked to revise its plan.
    pub revising: bool,
    /// Its plan does, or a revised plan, or the rest after the feature that was tried first.
    pub waits_for_go: bool,
    pub started_at: Timestamp,
    /// Set when no agent can take it further without the owner. A new value is worth a notification.
    pub finished_at: Option<Timestamp>,
    /// One for each feature, in plan order.
    pub statuses: Vec<Status>,
    pub budget: Budget,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct GoalView {
    pub project: ProjectId,
    #[serde(flatten)]
    pub goal: GoalSummary,
    /// The planner's account of the spec.
    pub summary: Option<String>,
    pub spec: std::sync::Arc<Spec>,
    /// The planner's restatement of the spec.
    pub short_spec: Option<String>,
    pub questions: Vec<Question>,
    /// The owner's later answers and wishes, which the plan follows.
    pub said: Vec<Answer>,
    pub revision: Option<crate::RevisionView>,
    /// The checklist that it came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub checklist: Option<crossing_model::Imported>,
    /// What its maker is called.
    pub agent: String,
    /// The job that checks the target branch or plans.
    pub job: Option<JobId>,
    /// The planner's runs, oldest first.
    #[serde(default)]
    pub plannings: Vec<crate::PlanningRun>,
    pub features: Vec<FeatureView>,
    pub can: GoalActions,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct GoalActions {
    pub go: bool,
    pub pause: bool,
    pub resume: bool,
    pub stop: bool,
    pub discard: bool,
    pub edit: bool,
    pub revise: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FeatureView {
    pub goal: GoalId,
    /// `dependencies` are the present ones, which may differ from the plan's.
    #[serde(flatten)]
    pub plan: PlannedFeature,
    pub status: Status,
    pub commit: Option<CommitId>,
    pub attempts: u32,
    /// `why`, as an English sentence.
    pub reason: Option<String>,
    pub why: Option<Why>,
    /// What is running for it now.
    pub running: Option<Running>,
    /// Its branch is being made for the owner.
    pub taking: bool,
    /// Its number, in a goal that goes turn by turn.
    pub turn: Option<u32>,
    pub until: Option<Box<crate::UntilView>>,
    /// The planner has yet to add its scenarios or its files.
    pub unplanned: bool,
    /// What it was in the checklist that it came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub listed: Option<crossing_model::Listing>,
    pub usage: Usage,
    pub can: FeatureActions,
}

/// Why a feature is where it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Why {
    StartsAfter {
        features: Vec<FeatureId>,
    },
    /// Another feature is tried first, and this one waits for the next Go.
    HeldBack,
    /// The planner is adding its scenarios and files.
    Planning,
    /// These hold its work.
    Split {
        features: Vec<FeatureId>,
    },
    MergesAfter {
        features: Vec<FeatureId>,
    },
    /// The last attempt failed.
    Failed {
        failure: Failure,
        commit: Option<CommitId>,
    },
    Fix {
        fix: Fix,
    },
    Blocked {
        block: Block,
    },
    Held {
        hold: Hold,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Running {
    /// Names the `activity` view.
    pub job: JobId,
    pub phase: Phase,
    pub since: Timestamp,
    /// This is attempt `attempt` of at most `of`, counted since the owner last had a say.
    pub attempt: u32,
    pub of: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    Working,
    Measuring,
    Checking,
    Reviewing,
    Replaying,
    Merging,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct FeatureActions {
    pub verify: bool,
    pub send_back: bool,
    pub answer: bool,
    pub retry: bool,
    pub drop: bool,
    pub try_first: bool,
    /// Its goal takes another instruction.
    pub next_turn: bool,
    pub revert: bool,
}

/// The latest thing that a running job did: `said`, `tool`, `step` or `notice`, cut to one line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ActivityView {
    pub at: Timestamp,
    pub activity: Activity,
}
