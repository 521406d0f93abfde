//! The unit of work and of acceptance, and its attempts.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    CommitId, Digest, ExtraFile, Failure, FeatureId, GivenVerdict, GoalId, JobId, PlannedFeature, Report,
    ReviewLayer, Stall, Timestamp, Usage, list,
};

/// How often an agent may try to fit one feature to its surroundings before the owner is asked.
pub const CONFLICT_FIXES: u32 = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    pub goal: GoalId,
    /// Its place in the plan.
    pub position: u32,
    pub plan: PlannedFeature,
    pub status: Status,
    /// The plan's, with those gained through an overlap or a conflict, and without those dropped.
    pub dependencies: Vec<FeatureId>,
    pub granted: Vec<ExtraFile>,
    pub attempts: Vec<Attempt>,
    /// Attempts counted since the owner last had a say.
    pub tries: u32,
    /// The same for attempts that fit it to other work, which have a cap of their own.
    pub conflict_fixes: u32,
    /// How often it was retried after running out of time. Each time grants an attempt as long again.
    pub raises: u32,
    /// A commit that waits for its evidence, or its reviews.
    pub draft: Option<Draft>,
    /// The latest commit whose evidence passed.
    pub delivery: Option<Delivery>,
    /// Every delivered commit that the latest one contains, oldest first.
    pub commits: Vec<CommitId>,
    /// What an honest failure left, for the next attempt to find uncommitted.
    pub leftover: Option<Work>,
    /// The leftover was finished, with this report, and needs only a new base.
    pub replay: Option<Report>,
    /// Passed, but with a scenario not proved. It is delivered unless one more attempt does better.
    pub unproved: Option<Draft>,
    /// The owner is working on it themselves.
    pub hand: Option<crate::Hand>,
    /// Its running job works to a plan that has since changed.
    pub superseded: bool,
    /// The feature whose scenarios it took over.
    pub split_from: Option<FeatureId>,
    /// It is one instruction of a goal that goes turn by turn.
    pub turn: Option<crate::Turn>,
    /// Its attempts are rounds towards a condition.
    pub until: Option<crate::Rounds>,
    /// It came from a checklist.
    pub listed: Option<crate::Listing>,
    /// It came without scenarios or files, and the planner has yet to add them.
    pub unplanned: bool,
    /// What the planner then told its maker, beside the owner's description.
    pub advice: Option<String>,
    /// Why work that was delivered needs an agent again.
    pub fix: Option<Fix>,
    pub block: Option<Block>,
    pub blocked_at: Timestamp,
    pub answers: Vec<Answer>,
    pub verdicts: Vec<GivenVerdict>,
    /// The project's count of Stops, when the last of those was given.
    #[serde(default)]
    pub stops_at_verdict: u64,
    /// The commit of the target branch that merged it.
    pub merged_as: Option<CommitId>,
    pub merged_by: Option<crate::MergedBy>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    #[default]
    Pending,
    InProgress,
    Implemented,
    Verified,
    Merged,
    NeedsFix,
    Blocked,
    Dropped,
    /// An imported checklist called it finished. Nobody has verified it here.
    Inherited,
    /// In an imported checklist, other items hold its work.
    Split,
}

impl Status {
    /// Nothing more will happen to it.
    pub fn is_final(self) -> bool {
        matches!(self, Self::Merged | Self::Dropped | Self::Inherited | Self::Split)
    }

    /// It has a commit that waits for a verdict or a merge, and that others can build on.
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Implemented | Self::Verified)
    }

    pub fn needs_agent(self) -> bool {
        matches!(self, Self::Pending | Self::NeedsFix)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pending => "pending",
            Self::InProgress => "in-progress",
            Self::Implemented => "implemented",
            Self::Verified => "verified",
            Self::Merged => "merged",
            Self::NeedsFix => "needs-fix",
            Self::Blocked => "blocked",
            Self::Dropped => "dropped",
            Self::Inherited => "inherited",
            Self::Split => "split",
        })
    }
}

/// A feature at one commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    pub feature: FeatureId,
    pub commit: CommitId,
}

/// The target branch with features merged in, in this order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stack {
    pub target: CommitId,
    pub features: Vec<Pin>,
}

/// The commit that a feature is built on, and what went into it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Base {
    pub commit: CommitId,
    pub stack: Stack,
}

/// A feature's own change is the diff from `base` to `commit`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub base: Base,
    pub commit: CommitId,
    /// The git tree of `commit`, by which the same files are known again.
    pub tree: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub work: Work,
    pub report: Report,
    /// The daemon moved it to a new base, and no agent took part.
    pub replayed: bool,
    /// What it will be delivered as, once its evidence has passed.
    pub passed: Option<Delivery>,
    pub reviews_due: Vec<ReviewLayer>,
}

impl Draft {
    pub fn new(work: Work, report: Report, replayed: bool) -> Self {
        Self { work, report, replayed, passed: None, reviews_due: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub work: Work,
    pub report: Report,
    pub evidence: Digest,
    /// The small copy of the screenshot that stands for it.
    pub cover: Option<Digest>,
    pub extra_files: Vec<ExtraFile>,
    /// As its evidence has it.
    pub measured: Option<crate::Measurement>,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Attempt {
    /// From 1, and never reused.
    pub number: u32,
    pub by: crate::Writer,
    /// The jobs whose traces tell its story: the agent's, the evidence, then the reviews.
    pub jobs: Vec<JobId>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub usage: Usage,
    pub report: Option<Report>,
    pub commit: Option<CommitId>,
    pub tree: Option<String>,
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Outcome {
    Implemented {
        evidence: Digest,
    },
    Failed {
        failure: Failure,
    },
    Asked {
        question: String,
    },
    /// A round that passed its evidence, and that the next one builds on.
    Kept,
    /// By a restart, a Stop, a rate limit or trouble on the desktop. It is not counted.
    CutShort,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Fix {
    SentBack {
        note: String,
    },
    /// Its description or scenarios have changed, so its evidence and its verdict are void.
    Replanned,
    /// With other features or, if it names none, with the target branch.
    Conflict {
        with: Vec<FeatureId>,
        paths: Vec<String>,
    },
    MergeFailed {
        failure: Failure,
    },
    /// On its pull request.
    CiFailed {
        ci: crate::CiFailure,
    },
    /// What it was built on is gone, and its own change does not work on the new base.
    ReplayFailed {
        failure: Failure,
    },
}

impl fmt::Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SentBack { note } => write!(f, "Sent back: {note}"),
            Self::Replanned => {
                write!(f, "Its plan has changed, so its evidence is void and it is made again.")
            }
            Self::Conflict { with, paths } if with.is_empty() => {
                write!(f, "It conflicts with the target branch in {}.", list(paths))
            }
            Self::Conflict { with, paths } => {
                write!(f, "It conflicts with {} in {}.", list(with), list(paths))
            }
            Self::MergeFailed { failure } => write!(f, "It passes alone, but not when merged. {failure}"),
            Self::CiFailed { ci } => write!(f, "Its pull request fails \"{}\" in CI.", ci.name),
            Self::ReplayFailed { failure } => {
                write!(f, "What it was built on is gone. On its new base: {failure}")
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Block {
    Question {
        question: String,
    },
    Attempts {
        attempts: u32,
        last: Option<Failure>,
    },
    ConflictFixes {
        fix: Fix,
    },
    NoProgress {
        stall: Stall,
        last: Failure,
    },
    /// The owner has it, on a branch once that is made. `last` is why what they submitted came back.
    Taken {
        branch: Option<crate::Branch>,
        last: Option<Failure>,
    },
    /// It was blocked in the checklist that it came from.
    Imported {
        reason: Option<String>,
    },
    /// Its condition's command says nothing about the base.
    NotMeasured {
        failure: Failure,
    },
    /// The rounds have ended with nothing to deliver.
    NothingKept {
        conclusion: crate::Conclusion,
    },
    /// Its branch could not be made.
    NotTaken {
        problem: crate::Problem,
    },
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Question { question } => write!(f, "The agent asks: {question}"),
            Self::Imported { reason: None } => write!(f, "It is blocked in the checklist."),
            Self::Imported { reason: Some(reason) } => write!(f, "It is blocked in the checklist: {reason}"),
            Self::NotMeasured { failure } => write!(f, "The base cannot be measured. {failure}"),
            Self::NothingKept { conclusion } => write!(f, "{conclusion} No round is fit to deliver."),
            Self::Taken { branch: None, .. } => write!(f, "Its branch is being made for you."),
            Self::Taken { branch: Some(branch), last } => {
                write!(f, "You have it, on the branch {}.", branch.name)?;
                last.iter().try_for_each(|failure| write!(f, " {failure}"))
            }
            Self::NotTaken { problem } => write!(f, "Its branch could not be made. {}", problem.with_hint()),
            Self::Attempts { attempts, last } => {
                write!(f, "It has used its attempts ({attempts}).")?;
                last.iter().try_for_each(|failure| write!(f, " {failure}"))
            }
            Self::NoProgress { stall: Stall::SameTree, last } => {
                write!(f, "No progress: two attempts in a row left the same files. {last}")
            }
            Self::NoProgress { stall: Stall::SameFailure, last } => {
                write!(f, "No progress: three attempts in a row failed in the same way. {last}")
            }
            Self::ConflictFixes { fix } => {
                write!(f, "It has used its {CONFLICT_FIXES} conflict fixes. {fix}")
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Answer {
    /// Absent when the owner gave advice unasked.
    pub question: Option<String>,
    pub text: String,
    pub at: Timestamp,
}

impl Feature {
    pub fn id(&self) -> &FeatureId {
        &self.plan.id
    }

    pub fn commit(&self) -> Option<&CommitId> {
        self.delivery.as_ref().map(|delivery| &delivery.work.commit)
    }

    /// It was verified at this commit and waits again, which only the revoking of that device brings about.
    pub fn has_void_verdict(&self) -> bool {
        let last = self.verdicts.last().map(|given| &given.signed.verdict);
        self.status == Status::Implemented
            && last.is_some_and(|it| {
                it.decision == crate::Decision::Verified && self.commit() == Some(&it.commit)
            })
    }

    pub fn pin(&self) -> Option<Pin> {
        Some(Pin { feature: self.id().clone(), commit: self.commit()?.clone() })
    }

    pub fn usage(&self) -> Usage {
        self.attempts.iter().map(|attempt| attempt.usage).sum()
    }

    /// Its attempts, but for those cut short.
    pub fn counted_attempts(&self) -> impl DoubleEndedIterator<Item = &Attempt> {
        self.attempts.iter().filter(|attempt| attempt.outcome != Some(Outcome::CutShort))
    }

    /// Not always the latest one: an earlier attempt's commit is reviewed when its second try has failed.
    pub fn last_ended(&self) -> Option<&Attempt> {
        self.counted_attempts()
            .filter(|attempt| attempt.outcome.is_some())
            .max_by_key(|attempt| attempt.ended_at)
    }

    /// Why the last attempt that ran to its end failed, if it did.
    pub fn last_failure(&self) -> Option<&Failure> {
        let since_delivery = |attempt: &&Attempt| attempt.ended_at > self.delivery.as_ref().map(|it| it.at);
        match self.last_ended().filter(since_delivery)?.outcome.as_ref()? {
            Outcome::Failed { failure } => Some(failure),
            Outcome::Implemented { .. } | Outcome::Asked { .. } | Outcome::Kept | Outcome::CutShort => None,
        }
    }

    /// The patterns that it owns, with the extra files that it was granted. Empty means everything.
    pub fn owned(&self) -> Vec<String> {
        if self.plan.files_owned.is_empty() {
            return Vec::new();
        }
        let granted = self.granted.iter().map(|file| crate::Patterns::escape(&file.path));
        self.plan.files_owned.iter().cloned().chain(granted).collect()
    }
}
