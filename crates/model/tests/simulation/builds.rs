//! The jobs of builds, the owner's commands on them, and their rules.

use std::collections::{BTreeMap, BTreeSet};

use crossing_model::*;

use super::World;
use super::jobs::red;

const MB: u64 = 1 << 20;

#[derive(Default)]
pub struct Disk {
    /// The candidates that have passed the checks, with what is in each.
    checked: BTreeMap<CommitId, Vec<Pin>>,
    /// The builds whose output is there.
    outputs: BTreeSet<BuildId>,
    pub made: usize,
}

/// Half the days have two builds, and room for few outputs.
pub fn with_builds(config: Config, seed: u64) -> Config {
    let step =
        |(name, kind)| serde_json::from_value(serde_json::json!({ "name": name, "kind": kind })).unwrap();
    let builds =
        [("web", "web"), ("android", "apk")].into_iter().filter(|_| seed % 2 == 1).map(step).collect();
    Config { builds, limits: Limits { builds_mb: 5, ..config.limits.clone() }, ..config }
}

impl World {
    pub(super) fn candidate(&mut self, stack: &Stack) -> JobResult {
        if self.mishap(10) {
            return JobResult::TargetRed { failure: red() };
        }
        let culprit = self.culprit(stack).filter(|_| self.mishap(4));
        let fits = |pin: &&Pin| culprit.as_ref().is_none_or(|it| it.pin != **pin);
        let features: Vec<Pin> = stack.features.iter().take_while(fits).cloned().collect();
        let parents: BTreeSet<_> = features.iter().map(|pin| &pin.commit).chain([&stack.target]).collect();
        let commit = CommitId::new(format!("{parents:?}"));
        // Merges add no files, so landing the features leaves the tree as it was.
        let tree = format!("{:?}", self.repository.changes(parents));
        self.disk.checked.insert(commit.clone(), features.clone());
        let candidate = Candidate { commit, tree, features };
        JobResult::CandidateChecked { candidate, culprits: culprit.into_iter().collect() }
    }

    pub(super) fn build(&mut self, build: BuildId) -> JobResult {
        if self.mishap(5) {
            return JobResult::BuildFailed {
                failure: BuildFailure::Step { observed: Observation::default() }.into(),
            };
        }
        assert!(self.disk.outputs.insert(build), "build {build} is made twice");
        self.disk.made += 1;
        JobResult::Built { output: BuildOutput::Folder { bytes: MB } }
    }

    pub(super) fn sweep(&mut self, builds: &[BuildId]) -> JobResult {
        for build in builds {
            assert!(self.project.builds.get(build).is_none_or(|it| it.output.is_none() && it.has_ended()));
            self.disk.outputs.remove(build);
        }
        JobResult::Swept
    }

    pub(super) fn act_on_builds(&mut self) {
        let build = self.pick(&self.project.builds.keys().copied().collect::<Vec<_>>()).unwrap_or_default();
        let command = match self.below(8) {
            0 => ProjectCommand::StopBuilds,
            1 => ProjectCommand::FixBuild { build, go: true },
            2 => ProjectCommand::DismissBuild { build },
            3 | 4 => ProjectCommand::OpenedBuild { build },
            5 => ProjectCommand::Build { name: Some("web".into()) },
            _ => ProjectCommand::Build { name: None },
        };
        self.send(command);
    }

    pub(super) fn check_builds(&self) {
        let project = &self.project;
        let mut made = BTreeSet::new();
        for build in project.builds.values() {
            // Only what has passed the checks is built, and a build says truly what is in it.
            if let Some(commit) = &build.commit {
                let checked = &self.disk.checked[commit];
                assert!(checked.len() == build.features.len() && checked.iter().all(|pin| build.holds(pin)));
            }
            assert!(
                build.commit.is_some() || build.state == BuildState::Checking || build.failure().is_some()
            );
            if matches!(build.state, BuildState::Building | BuildState::Ready) {
                assert!(made.insert((&build.step.name, &build.commit)), "built twice: {build:?}");
            }
            assert_eq!(build.state == BuildState::Ready, build.output.is_some());
            assert!(build.output.is_none() || self.disk.outputs.contains(&build.id));
            if let Some(JobKind::Build { .. }) = project.job_of_build(build).map(|job| &job.kind) {
                assert!(!build.stopped || self.killed.contains(build.jobs.last().unwrap()));
            }
        }
        let used: u64 =
            project.builds.values().filter_map(|it| it.output.as_ref()).map(BuildOutput::bytes).sum();
        assert!(used <= project.config.limits.builds_bytes());

        for verdict in project.features.values().flat_map(|feature| &feature.verdicts) {
            let Verdict { feature, commit, .. } = verdict.signed.verdict.clone();
            let pin = Pin { feature, commit };
            assert!(verdict.build.iter().all(|tried| self.disk.checked[&tried.commit].contains(&pin)));
        }

        // When all is quiet, each commit that a finished goal puts before the owner is in a build of each name.
        for pin in Stacking::of(project).waiting().iter().filter(|_| !self.is_busy()) {
            let feature = &project.features[&pin.feature];
            let goal = project.goal_of(feature);
            if feature.status == Status::Implemented && goal.finished_at.is_some() && goal.halt.is_none() {
                let is_held =
                    |step: &BuildStep| project.builds_named(&step.name).any(|build| build.holds(pin));
                assert!(project.config.builds.iter().all(is_held), "{pin:?} is in no build: {project:?}");
            }
        }
    }
}
