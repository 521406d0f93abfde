//! One spec, its plan and its brakes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Answer, Brake, Config, Digest, Failure, FeatureId, GoalId, JobId, Problem, Question, Revision, Timestamp,
    Usage,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub id: GoalId,
    pub title: String,
    pub summary: Option<String>,
    /// The owner's own words, unless `origin` says otherwise.
    pub spec: Arc<Spec>,
    pub origin: Option<crate::Origin>,
    /// The planner's restatement of them.
    pub short_spec: Option<String>,
    /// Counts the changes to its plan, so that a command can name the plan that the owner saw.
    pub version: u32,
    /// The planner's, as long as they have no answer.
    pub questions: Vec<Question>,
    /// The owner's later answers and wishes, which the plan follows.
    pub said: Vec<Answer>,
    /// The owner has changed the plan by hand, so it may differ from the spec.
    pub edited: bool,
    pub revision: Option<Revision>,
    pub checklist: Option<Arc<crate::Import>>,
    pub filling: Option<crate::Filling>,
    /// Until the next Go, no other feature begins.
    pub first: Option<FeatureId>,
    /// It has no planner.
    pub looping: Option<crate::Loop>,
    /// As it stood in the owner's checkout when the goal started or was last retried.
    pub config: Arc<Config>,
    pub stage: Stage,
    pub halt: Option<Halt>,
    /// Go was given in advance.
    pub go: bool,
    /// It may start where the checks fail.
    pub repair: bool,
    /// Even its small changes get every review layer.
    pub all_reviews: bool,
    pub plannings: Vec<Planning>,
    /// Plans refused since the owner last had a say.
    pub refused_plans: u32,
    /// The time in which one of its jobs ran.
    pub millis: u64,
    /// How often the owner has raised a brake. Each time grants the limits once more.
    pub raises: u32,
    /// How often in a row a full disk has held it up.
    #[serde(default)]
    pub times_out_of_room: u32,

    /// The project's count of Stops, when the latest one reached this goal.
    pub last_stop: u64,
    pub started_at: Timestamp,
    /// Since when no agent can take it further without the owner.
    pub finished_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Spec {
    /// Markdown.
    pub text: String,
    pub pictures: Vec<Picture>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Picture {
    /// As the spec calls it.
    pub name: String,
    pub blob: Digest,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Stage {
    /// It starts when the goal before it has finished.
    Queued,
    /// The checks run on the target branch before any agent is paid.
    #[default]
    Checking,
    TargetRed {
        failure: Failure,
    },
    Planning,
    PlanFailed {
        reasons: Vec<String>,
    },
    /// The desktop could not check or plan it.
    Trouble {
        problem: Problem,
    },
    AwaitingGo,
    Running,
    /// Every feature is merged or dropped.
    Closed,
    Discarded,
}

impl Stage {
    pub fn is_open(&self) -> bool {
        !matches!(self, Self::Closed | Self::Discarded)
    }

    /// Go tries again from here.
    pub fn is_stuck(&self) -> bool {
        matches!(self, Self::TargetRed { .. } | Self::PlanFailed { .. } | Self::Trouble { .. })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Halt {
    Paused,
    Stopped {
        at: Timestamp,
    },
    Braked {
        brake: Brake,
    },
    /// Not the agent's fault: a login, the sandbox, the repository. Resume tries again.
    Trouble {
        problem: Problem,
    },
}

impl Goal {
    /// What is wrong on the desktop, if that is what holds it up.
    pub fn trouble(&self) -> Option<&Problem> {
        match (&self.stage, &self.halt) {
            (Stage::Trouble { problem }, None) | (_, Some(Halt::Trouble { problem })) => Some(problem),
            _ => None,
        }
    }
}

/// One run of the planner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planning {
    pub job: JobId,
    pub usage: Usage,
    pub refusal: Option<Refusal>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    /// What the planner wrote, if anything.
    pub plan: Option<String>,
    pub reasons: Vec<String>,
}
