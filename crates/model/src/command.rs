//! What the owner can ask of a project.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{BuildId, FeatureId, GoalId, IdeaId, PlanEdit, SignedVerdict, Spec, TestFlightCommand};

/// Where `goal` is absent, the command is for every open goal that it suits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum ProjectCommand {
    /// The pictures are uploaded as blobs first.
    Start {
        spec: Spec,
        go: bool,
        repair: bool,
        #[serde(default)]
        all_reviews: bool,
        /// It starts when the goal before it has finished.
        #[serde(default)]
        #[ts(as = "Option<bool>", optional)]
        queue: bool,
        /// The idea that this was, which is deleted.
        #[ts(optional)]
        idea: Option<IdeaId>,
        /// Where a connector has it from.
        #[ts(optional)]
        origin: Option<crate::Origin>,
    },
    /// `plan` is the text of a plan file.
    StartPlan {
        plan: String,
        repair: bool,
        #[serde(default)]
        all_reviews: bool,
    },
    /// The items that the project does not have yet become a goal that waits for Go.
    Import {
        checklist: Box<crate::Checklist>,
        /// Whatever its review profile says.
        all_reviews: bool,
    },
    /// Starts a goal that has no planner, and so waits for no Go.
    StartLoop {
        spec: Spec,
        looping: crate::Loop,
        repair: bool,
        all_reviews: bool,
        queue: bool,
    },
    /// The next instruction of a goal that goes turn by turn. If that has closed, it opens again.
    Turn {
        goal: GoalId,
        spec: Spec,
    },
    /// Runs a plan, a revised plan or the rest of one, takes a goal out of the queue, or tries again one that
    /// could not be checked or planned.
    Go {
        goal: Option<GoalId>,
        repair: bool,
        /// The version of the plan that the owner saw. Without it, the plan as it is.
        #[ts(optional)]
        seen: Option<u32>,
        /// Runs only this feature, until the next Go.
        #[ts(optional)]
        first: Option<FeatureId>,
    },
    EditPlan {
        goal: GoalId,
        seen: u32,
        edit: PlanEdit,
    },
    /// Has the planner revise a plan, unless all that it says is what the plan assumes.
    Revise {
        goal: GoalId,
        seen: u32,
        /// What to change. It may be empty.
        text: String,
        /// To the plan's questions, in their order. One that is empty is no answer.
        answers: Vec<String>,
        /// Go is given in advance.
        go: bool,
    },
    /// Calls a revision off.
    Withdraw {
        goal: GoalId,
        seen: u32,
    },
    /// In place of `idea`, or as a new one.
    SaveIdea {
        idea: Option<IdeaId>,
        spec: Spec,
    },
    DeleteIdea {
        idea: IdeaId,
    },
    /// Gives a goal up, and drops what it has not merged.
    Discard {
        goal: GoalId,
    },
    /// All are accepted, or none.
    Verdicts {
        verdicts: Vec<SignedVerdict>,
    },
    Answer {
        feature: FeatureId,
        text: String,
    },
    Retry {
        feature: FeatureId,
    },
    Drop {
        feature: FeatureId,
    },
    /// Starts a goal whose one feature undoes this merged one.
    Revert {
        feature: FeatureId,
    },
    /// Takes a feature from its agent, and puts it on a branch of the owner's repository.
    Take {
        feature: FeatureId,
    },
    /// Sends the head of that branch through the evidence.
    Submit {
        feature: FeatureId,
    },
    /// A question about the project, for an agent that can change nothing.
    Ask {
        text: String,
    },
    ForgetAsk {
        number: u32,
    },
    Pause {
        goal: Option<GoalId>,
    },
    /// Follows a Pause or a Stop, and raises a brake that has tripped.
    Resume {
        goal: Option<GoalId>,
    },
    Stop {
        goal: Option<GoalId>,
    },
    /// Builds the candidate, as every `[[build]]` or the one named. What is built already is not built again.
    Build {
        name: Option<String>,
    },
    /// Stops the builds, and nothing else.
    StopBuilds,
    /// Starts a goal whose spec is a build's failure.
    FixBuild {
        build: BuildId,
        go: bool,
    },
    /// The owner is trying it, which later verdicts record.
    OpenedBuild {
        build: BuildId,
    },
    /// Takes it out of the inbox.
    DismissBuild {
        build: BuildId,
    },
    Testflight {
        command: TestFlightCommand,
    },
    /// Adds a trigger or, with `replace`, changes the one of that name.
    SetTrigger {
        settings: crate::TriggerSettings,
        replace: bool,
    },
    Trigger {
        name: crate::TriggerName,
        command: crate::TriggerCommand,
    },
    /// What GitHub says of a pull request, whose branch it has at `head`.
    PullRequest {
        news: crate::PullStatus,
        head: crate::CommitId,
    },
    /// An agent has a new login, so the goals that waited for one go on.
    LoggedIn,
    /// Looks at the owner's repository again now.
    Refresh,
}

impl ProjectCommand {
    /// `Start`, with none of its options.
    pub fn start(spec: Spec, go: bool, origin: Option<crate::Origin>) -> Self {
        Self::Start { spec, go, repair: false, all_reviews: false, queue: false, idea: None, origin }
    }

    /// They are uploaded before it is sent.
    pub fn pictures_mut(&mut self) -> Vec<&mut crate::Picture> {
        match self {
            Self::Start { spec, .. } | Self::SaveIdea { spec, .. } => spec.pictures.iter_mut().collect(),
            Self::StartLoop { spec, .. } | Self::Turn { spec, .. } => spec.pictures.iter_mut().collect(),
            Self::Verdicts { verdicts } => {
                verdicts.iter_mut().flat_map(|it| &mut it.verdict.pictures).collect()
            }
            _ => Vec::new(),
        }
    }

    /// These take `crossing.toml` afresh from the owner's checkout.
    pub fn reads_config(&self) -> bool {
        matches!(
            self,
            Self::Start { .. }
                | Self::StartPlan { .. }
                | Self::StartLoop { .. }
                | Self::Turn { .. }
                | Self::Import { .. }
                | Self::Go { .. }
                | Self::Retry { .. }
                | Self::Build { .. }
                | Self::FixBuild { .. }
                | Self::Testflight { command: TestFlightCommand::SetUp { .. } }
                | Self::Revert { .. }
                | Self::Submit { .. }
                | Self::Ask { .. }
                | Self::SetTrigger { .. }
                | Self::Resume { .. }
        )
    }
}
