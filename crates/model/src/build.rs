//! Something that the owner can try, made from the candidate: the target branch with the waiting features merged in.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    BuildId, BuildStep, Code, CommitId, Digest, Failure, FeatureId, Job, JobId, Observation, Pin, Problem,
    Project, Timestamp, Upload,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Build {
    pub id: BuildId,
    /// As it stood when the build became due.
    pub step: BuildStep,
    /// What a store calls it, where it has to be given a number.
    pub number: Option<String>,
    /// Absent until the candidate has passed the checks.
    pub commit: Option<CommitId>,
    pub tree: Option<String>,
    pub features: Vec<BuiltFeature>,
    /// Those that could not join the candidate, and those that stand on them.
    pub left_out: Vec<BuiltFeature>,
    pub state: BuildState,
    /// No job runs for it. It goes on from `state` when the owner says so.
    pub stopped: bool,
    /// No job runs for it until the disk has room.
    pub awaits_room: bool,
    pub times_out_of_room: u32,
    /// What the disk holds of it.
    pub output: Option<BuildOutput>,
    /// Of a TestFlight build, once its `.ipa` is made.
    pub upload: Option<Upload>,
    /// The jobs whose traces are its log.
    pub jobs: Vec<JobId>,
    pub requested: bool,
    /// The owner has dealt with it, so it is no longer in the inbox.
    pub seen: bool,
    pub opened_at: Option<Timestamp>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct BuiltFeature {
    pub id: FeatureId,
    pub title: String,
    pub commit: CommitId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum BuildState {
    /// The candidate is being merged and checked, or waits for that.
    Checking,
    Building,
    /// It is made, and on its way to where the phone installs it from.
    Publishing,
    Ready,
    Failed {
        failure: Box<BuildFailure>,
    },
    /// It was ready, and can no longer be tried.
    Removed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum BuildFailure {
    /// The candidate fails the checks, and so does the target branch alone.
    TargetRed { failure: Failure },
    /// Setup, or a command of the build.
    Step { observed: Observation },
    /// What the commands left cannot be used.
    Output { detail: String },
    /// Not the code's fault.
    Trouble { problem: Problem },
}

impl BuildFailure {
    /// The command whose real output explains it.
    pub fn observed(&self) -> Option<&Observation> {
        match self {
            Self::TargetRed { failure } => failure.observed(),
            Self::Step { observed } => Some(observed),
            Self::Output { .. } | Self::Trouble { .. } => None,
        }
    }
}

impl From<Problem> for Box<BuildFailure> {
    fn from(problem: Problem) -> Self {
        Self::new(BuildFailure::Trouble { problem })
    }
}

impl fmt::Display for BuildFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TargetRed { failure } => write!(f, "The target branch fails on its own. {failure}"),
            Self::Step { observed } => write!(f, "`{}` {}.", observed.run, observed.ending()),
            Self::Output { detail } => f.write_str(detail),
            Self::Trouble { problem } => f.write_str(&problem.with_hint()),
        }
    }
}

/// What lies in a build's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum BuildOutput {
    /// `site/`, with nothing in it but files and folders.
    Folder {
        bytes: u64,
    },
    /// `work/` and `home/` as the build left them, for `serve` to run in. Only a sandbox may read them.
    Server {
        bytes: u64,
    },
    File {
        name: String,
        bytes: u64,
        sha256: Digest,
    },
}

impl BuildOutput {
    pub fn bytes(&self) -> u64 {
        let (Self::Folder { bytes } | Self::Server { bytes } | Self::File { bytes, .. }) = self;
        *bytes
    }
}

/// A candidate that passed the checks.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    /// The same target and features always give the same commit.
    pub commit: CommitId,
    pub tree: String,
    pub features: Vec<Pin>,
}

/// The build that could be tried, with exactly the commit that a verdict is on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TriedBuild {
    pub id: BuildId,
    pub number: String,
    pub name: String,
    pub commit: CommitId,
    /// From Crossing. What is installed in another way goes unseen.
    pub opened: bool,
}

impl Build {
    pub fn number(&self) -> String {
        self.number.clone().unwrap_or_else(|| self.id.to_string())
    }

    /// The commit at which it holds a feature.
    pub fn commit_of(&self, feature: &FeatureId) -> Option<&CommitId> {
        self.features.iter().find(|it| it.id == *feature).map(|it| &it.commit)
    }

    pub fn holds(&self, pin: &Pin) -> bool {
        self.commit_of(&pin.feature) == Some(&pin.commit)
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.state, BuildState::Ready | BuildState::Failed { .. } | BuildState::Removed)
    }

    /// It has neither ended nor been stopped.
    pub fn is_under_way(&self) -> bool {
        !self.has_ended() && !self.stopped
    }

    /// It will advance without the owner.
    pub fn is_advancing(&self) -> bool {
        self.is_under_way() && !self.awaits_room && !self.publishing().is_some_and(Upload::needs_owner)
    }

    pub fn failure(&self) -> Option<&BuildFailure> {
        if let BuildState::Failed { failure } = &self.state { Some(failure) } else { None }
    }

    /// An agent can do nothing about the desktop's trouble.
    pub fn can_fix(&self) -> bool {
        self.failure().is_some_and(|failure| !matches!(failure, BuildFailure::Trouble { .. }))
    }

    pub(crate) fn is_at(&self, state: &BuildState) -> bool {
        self.state == *state && !self.stopped
    }
}

impl Project {
    /// Newest first.
    pub fn builds_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Build> {
        self.builds.values().rev().map(AsRef::as_ref).filter(move |build| build.step.name == name)
    }

    /// The newest build of each name.
    pub fn latest_builds(&self) -> impl Iterator<Item = &Build> {
        let mut names = BTreeSet::new();
        self.builds.values().rev().map(AsRef::as_ref).filter(move |build| names.insert(&build.step.name))
    }

    pub fn job_of_build(&self, build: &Build) -> Option<&Job> {
        self.jobs.iter().find(|job| build.jobs.last() == Some(&job.id))
    }

    pub fn known_build(&self, id: BuildId) -> Result<&Build, Problem> {
        self.builds.get(&id).map(AsRef::as_ref).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("There is no build {id} in {}.", self.name))
                .hint("`crossing builds` lists them.")
        })
    }

    /// For each name, the build that says most about a feature: one with its present commit, best one that is
    /// ready, or else the newest that can be tried with an earlier commit.
    pub fn builds_of(&self, feature: &FeatureId, commit: Option<&CommitId>) -> Vec<&Build> {
        self.best_builds(|build| {
            let (exact, ready) =
                (Some(build.commit_of(feature)?) == commit, build.state == BuildState::Ready);
            (exact || ready).then_some((exact, ready))
        })
    }

    /// For each name, the newest of those that rank highest.
    pub fn best_builds<R: Ord>(&self, rank: impl Fn(&Build) -> Option<R>) -> Vec<&Build> {
        let best = |latest: &Build| {
            let ranks = self.builds_named(&latest.step.name).filter_map(|it| Some((rank(it)?, it.id)));
            Some(self.builds[&ranks.max()?.1].as_ref())
        };
        let mut found: Vec<_> = self.latest_builds().filter_map(best).collect();
        found.sort_by_key(|build| self.config.builds.iter().position(|step| step.name == build.step.name));
        found
    }

    pub(crate) fn is_building(&self) -> bool {
        !self.unswept.is_empty() || self.builds.values().any(|build| build.is_advancing())
    }

    pub(crate) fn build_mut(&mut self, id: BuildId) -> &mut Build {
        Arc::make_mut(self.builds.get_mut(&id).expect("a build stays listed while it has a job"))
    }

    pub(crate) fn build_ids(&self, which: impl Fn(&Build) -> bool) -> Vec<BuildId> {
        self.builds.values().filter(|build| which(build)).map(|build| build.id).collect()
    }

    pub(crate) fn built_features(&self, pins: &[Pin]) -> Vec<BuiltFeature> {
        let built = |pin: &Pin| {
            let title = self.features[&pin.feature].plan.title.clone();
            BuiltFeature { id: pin.feature.clone(), title, commit: pin.commit.clone() }
        };
        pins.iter().map(built).collect()
    }
}
