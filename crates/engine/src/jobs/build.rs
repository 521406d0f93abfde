//! Checks the candidate, builds it, and clears away what old builds leave.

use crossing_builds::{Made, Site};
use crossing_evidence::Occasion;
use crossing_git::Start;
use crossing_git::workspace::remove_folder;
use crossing_model::{
    Activity, Build, BuildFailure, BuildId, BuildKind, BuildOutput, Candidate, Config, JobResult, Stack,
};
use tracing::warn;

use super::stack::Purpose;
use super::{Context, Ending};
use crate::engine::blocking;
use crate::home::storage_problem;

impl Context {
    pub(super) async fn check_candidate(&self, stack: &Stack) -> Ending {
        let target = &stack.target;
        // A fix goal is made from this failure, so the sandbox's refusals stay in the log alone.
        let stacked = match self.fit(stack, Purpose::Base).await? {
            Ok(stacked) => stacked,
            Err(red) => return Ok(JobResult::TargetRed { failure: red.failure }),
        };
        if stacked.heads.is_empty()
            && let Err(red) = self.check(target, &[], &[], Occasion::Merge).await?
        {
            return Ok(JobResult::TargetRed { failure: red.failure });
        }
        for culprit in &stacked.culprits {
            let text = format!("{} is left out. {}", culprit.pin.feature, culprit.fix);
            (self.reporter)(Activity::Notice { text });
        }
        let head = stacked.heads.last().map_or(target, |(_, head)| head);
        let tree = self.tools.mirror.tree_of(head).await?.to_string();
        let features: Vec<_> = stacked.heads.iter().map(|(pin, _)| pin.clone()).collect();
        let commit = self.tools.mirror.candidate(target, &features, head).await?;
        Ok(JobResult::CandidateChecked {
            candidate: Candidate { commit, tree, features },
            culprits: stacked.culprits,
        })
    }

    pub(super) async fn make_build(&self, build: &Build) -> Ending {
        let commit = build.commit.as_ref().expect("only a candidate that has passed is built");
        self.tools.mirror.keep_build(build.id, commit).await?;
        let (config, workspaces) = (&self.project.config, self.tools.workspaces.strict());
        let unmerged: Vec<_> = build.features.iter().map(|feature| feature.id.clone()).collect();
        // The workspace is guarded for the step as it was, whatever `crossing.toml` has said since.
        let mut config = Config::clone(config);
        config.builds = vec![build.step.clone()];
        let start = Start::at(commit.clone());
        let workspace = match workspaces.open(&config, &start, &unmerged, self.reporter.clone()).await? {
            Ok(workspace) => workspace,
            Err(observed) => {
                return Ok(JobResult::BuildFailed { failure: BuildFailure::Step { observed }.into() });
            }
        };
        let (blobs, reporter) = (workspaces.blobs().clone(), self.reporter.clone());
        let site = Site { workspace, build, config: &config, blobs, reporter };
        Ok(match self.make(build, &site).await {
            Ok(output) => {
                site.store_as(self.tools.home.of_build(&self.project.id, build.id))
                    .await
                    .map_err(storage_problem)?;
                JobResult::Built { output }
            }
            Err(failure) => JobResult::BuildFailed { failure },
        })
    }

    async fn make(&self, build: &Build, site: &Site<'_>) -> Made<BuildOutput> {
        // TestFlight has to choose a number first.
        if let Some(run) = build.step.run.as_ref().filter(|_| build.step.kind != BuildKind::Testflight) {
            site.run(run, &[]).await?;
        }
        match (build.step.kind, build.step.output.as_deref()) {
            (BuildKind::Web, Some(output)) => site.take_folder(output).await,
            (BuildKind::Web, None) => site.take_workspace().await,
            (BuildKind::Apk, output) => site.take_file(output.unwrap_or("."), "apk").await,
            (BuildKind::Testflight, _) => self.pack_for_testflight(build, site).await,
        }
    }

    /// What cannot be removed harms nothing, and is not tried again.
    pub(super) async fn sweep_builds(&self, builds: &[BuildId]) -> Ending {
        for &build in builds {
            let folder = self.tools.home.of_build(&self.project.id, build);
            if let Err(problem) = blocking(move || remove_folder(&folder).map_err(storage_problem)).await {
                warn!(%build, %problem, "the output of an old build stays");
            }
        }
        let unlisted: Vec<_> =
            builds.iter().copied().filter(|id| !self.project.builds.contains_key(id)).collect();
        if let Err(error) = self.tools.mirror.forget_builds(&unlisted).await {
            warn!(%error, "the refs of old builds stay");
        }
        Ok(JobResult::Swept)
    }
}
