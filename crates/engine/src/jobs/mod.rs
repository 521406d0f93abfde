//! Does what the model asked for. A job reads the state as it was when the job started, and returns a result.

mod agent;
mod ask;
mod attempt;
mod build;
mod disk;
mod evidence;
mod hand;
mod measure;
mod merge;
mod plan;
mod pull_request;
mod refusals;
mod review;
mod stack;
mod target;
mod testflight;
mod trigger;
mod work;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crossing_evidence::Examiner;
use crossing_git::workspace::{Spares, Workspaces};
use crossing_git::{Mirror, Repository};
use crossing_model::{
    CommitId, Event, Feature, FeatureId, JobId, JobKind, JobResult, Problem, Project, Reporter, Usage,
};
use crossing_sandbox::Sandbox;
use crossing_store::Blobs;
use tokio::sync::{Mutex, watch};
use tokio_util::sync::CancellationToken;

pub use self::stack::trailers;
use crate::engine::Shared;
use crate::home::Home;

/// What one project's jobs work with.
pub struct Tools {
    mirror: Mirror,
    workspaces: Workspaces,
    examiner: Examiner,
    blobs: Blobs,
    home: Home,
    sandbox: Sandbox,
    /// What attempts have made for their evidence.
    spares: std::sync::Mutex<BTreeMap<FeatureId, Spares>>,
    /// The project's instructions to agents, with the commit that they were read from.
    instructions: Mutex<(CommitId, Option<String>)>,
}

impl Tools {
    /// Returns when the last job's workspace is removed.
    pub async fn tidy(&self) {
        self.spares().clear();
        self.workspaces.emptied().await;
    }

    /// Removes the spares whose evidence has not started with the end of their attempt.
    pub fn drop_idle_spares(&self, project: &Project) {
        self.spares().retain(|feature, _| project.job_of(feature).is_some());
    }

    fn spares(&self) -> std::sync::MutexGuard<'_, BTreeMap<FeatureId, Spares>> {
        self.spares.lock().expect("no panic holds the spares")
    }

    pub async fn forget(&self, dropped: &[FeatureId]) {
        if let Err(error) = self.mirror.forget_features(dropped).await {
            tracing::warn!(%error, "the refs of dropped features stay");
        }
    }

    pub fn follow(&self, path: &str) {
        self.mirror.follow(Repository::at(path));
    }

    /// A reporter that passes none of the project's secrets on to `trace`.
    pub fn guard(&self, trace: Reporter) -> Reporter {
        self.workspaces.secrets().guard(trace)
    }

    pub fn new(shared: &Shared, project: &Project) -> Self {
        let (folder, blobs) = (|part| shared.home.of_project(&project.id, part), shared.home.blobs());
        let mirror = shared.home.mirror(project);
        mirror.sweep(!project.jobs.is_empty());
        let (scratch, cache) = (folder("workspaces"), folder("cache"));
        let workspaces =
            Workspaces::new(mirror.clone(), shared.sandbox.clone(), scratch, cache, Arc::new(blobs.clone()));
        Self {
            examiner: Examiner::new(workspaces.clone(), folder("passed.json")),
            mirror,
            workspaces,
            blobs,
            home: shared.home.clone(),
            sandbox: shared.sandbox.clone(),
            instructions: Mutex::default(),
            spares: Default::default(),
        }
    }
}

pub struct Context {
    pub tools: Arc<Tools>,
    pub project: Arc<Project>,
    pub job: JobId,
    /// For a planner: the ids of the project's latest features.
    pub taken_ids: Vec<FeatureId>,
    pub reporter: Reporter,
    pub killed: CancellationToken,
    /// Set once there is paid work in a workspace. The job then ends itself when killed, and keeps that work.
    pub has_work: AtomicBool,
    /// Set once a disk has been seen full.
    pub was_full: std::sync::OnceLock<Problem>,
    /// What its agent has spent so far.
    pub usage: watch::Sender<Usage>,
    pub tell: Arc<dyn Fn(Vec<Event>) + Send + Sync>,
}

/// A `Problem` is the desktop's fault, and never counts against an agent.
type Ending = Result<JobResult, Problem>;

impl Context {
    pub async fn run(self, job: JobKind) -> JobResult {
        let needs_room = !matches!(
            job,
            JobKind::TestFlight { .. }
                | JobKind::SweepBuilds { .. }
                | JobKind::Trigger { task: crossing_model::TriggerTask::Watch { .. }, .. }
                | JobKind::Look { .. }
                | JobKind::Land { .. }
                | JobKind::Combine { .. }
        );
        let ending = match self.check_room() {
            Err(problem) if needs_room => Err(problem),
            _ => tokio::select! {
                ending = self.perform(&job) => ending,
                never = self.watch_disks(), if needs_room => never,
                () = self.killed_with_nothing_to_keep() => Ok(JobResult::CutShort),
            },
        };
        self.excuse(ending).unwrap_or_else(|problem| JobResult::Trouble { problem })
    }

    async fn killed_with_nothing_to_keep(&self) {
        self.killed.cancelled().await;
        if self.has_work.load(Ordering::Relaxed) {
            std::future::pending().await
        }
    }

    async fn perform(&self, job: &JobKind) -> Ending {
        match job {
            JobKind::Look { commits } => self.look(commits).await,
            JobKind::CheckTarget { goal, target } => {
                self.check_target(&self.project.goals[goal], target).await
            }
            JobKind::Plan { goal, stack } => self.plan(&self.project.goals[goal], stack).await,
            JobKind::Attempt { feature, stack } => self.attempt(self.feature(feature), stack).await,
            JobKind::Measure { feature, stack } => self.measure_base(self.feature(feature), stack).await,
            JobKind::Replay { feature, stack } => self.replay(self.feature(feature), stack).await,
            JobKind::Evidence { feature } => self.gather_evidence(self.feature(feature)).await,
            JobKind::Review { feature, layer } => self.review(self.feature(feature), *layer).await,
            JobKind::Combine { stack } => self.combine(stack).await,
            JobKind::Merge { stack } => tokio::join!(self.merge(stack), self.tools.mirror.pack_loose()).0,
            JobKind::Land { landing } if self.project.lands_by_pull_request() => self.push(landing).await,
            JobKind::Land { landing } => self.land(landing).await,
            JobKind::Candidate { stack } => self.check_candidate(stack).await,
            JobKind::Build { build } => self.make_build(&self.project.builds[build]).await,
            JobKind::TestFlight { task } => self.testflight(*task).await,
            JobKind::Trigger { name, task } => self.serve_trigger(name, task).await,
            JobKind::SweepBuilds { builds } => self.sweep_builds(builds).await,
            JobKind::Take { feature, stack } => self.hand_over(self.feature(feature), stack).await,
            JobKind::Ask { number } => self.ask(*number).await,
        }
    }

    /// If it is not, it is made again, and the job has nothing to go on.
    async fn is_whole(&self, evidence: Vec<crossing_model::Digest>) -> Result<bool, Problem> {
        let lost = crate::damage::damaged(self.tools.blobs.clone(), evidence).await?;
        let is_whole = lost.is_empty();
        (self.tell)(lost.into_iter().map(|evidence| Event::Damaged { evidence }).collect());
        Ok(is_whole)
    }

    fn feature(&self, id: &FeatureId) -> &Feature {
        &self.project.features[id]
    }
}
