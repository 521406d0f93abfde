//! The `[[screenshot]]` steps, at the commit and at the base.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crossing_git::Start;
use crossing_model::{Code, CommitId, Failure, Observation, Problem};
use crossing_sandbox::NOT_RUN;
use tokio::sync::OnceCell;

use crate::Stop;
use crate::shots::{Shot, VARIABLE};
use crate::site::{Job, Run, Site};
use crate::task::Task;

/// A step's command, after the build that it needs.
pub type Step = (Option<Task>, Task);

pub async fn on_commit(site: &mut Site<'_>, steps: &[Step]) -> Result<Vec<Run>, Stop> {
    let mut runs = Vec::new();
    for (build, step) in steps {
        runs.push(shoot(site, build.as_ref(), step).await?);
    }
    Ok(runs)
}

/// The pictures of recent bases, so that features on one base shoot it once. It holds only digests.
#[derive(Default)]
pub struct BaseCache(Mutex<VecDeque<(String, Entry)>>);

type Entry = Arc<OnceCell<Vec<Shot>>>;

impl BaseCache {
    const STEPS: usize = 64;

    /// Each step's pictures, and none for a step that fails there. The checkout has none of a feature's files.
    pub async fn shots(&self, job: Job<'_>, base: &CommitId, steps: &[Step]) -> Result<Vec<Vec<Shot>>, Stop> {
        let mut site = Site::base(job, Start::at(base.clone()));
        let mut shots = Vec::new();
        for (build, step) in steps {
            let config = job.config;
            let key =
                format!("{:?}", (base, build, step, &config.workspace, &config.sandbox, &config.services));
            self.forget_if_damaged(job, &key).await;
            let take =
                async { shoot(&mut site, build.as_ref(), step).await.map(|run| run.pictures().to_vec()) };
            let taken = self.entry(key).get_or_try_init(|| take).await.cloned();
            shots.push(Stop::split(taken).map_err(Stop::Problem)?.unwrap_or_default());
        }
        Ok(shots)
    }

    async fn forget_if_damaged(&self, job: Job<'_>, key: &str) {
        let Some(shots) = self.entry(key.to_owned()).get().cloned() else { return };
        let blobs = job.workspaces.blobs().clone();
        if crate::blocking(move || shots.iter().any(|shot| blobs.get(&shot.digest).is_err())).await {
            self.0.lock().expect("nothing panics while it holds the cache").retain(|(other, _)| other != key);
        }
    }

    fn entry(&self, key: String) -> Entry {
        let mut entries = self.0.lock().expect("nothing panics while it holds the cache");
        let known =
            entries.iter().position(|(other, _)| *other == key).and_then(|index| entries.remove(index));
        let entry = known.unwrap_or((key, Arc::default()));
        entries.push_front(entry.clone());
        entries.truncate(Self::STEPS);
        entry.1
    }
}

async fn shoot(site: &mut Site<'_>, build: Option<&Task>, step: &Task) -> Result<Run, Stop> {
    let ended = |observed: &Observation| format!("`{}` {}.", observed.run, observed.ending());
    if let Some(build) = build {
        let observed = Observation { name: step.name.clone(), ..site.run(build, false).await?.observed };
        if !observed.passed() {
            return Err(Failure::Screenshot {
                detail: format!("the web build {}", ended(&observed)),
                observed,
            }
            .into());
        }
    }
    let mut run = site.run(step, true).await?;
    if step.needs_device() && run.observed.exit == Some(NOT_RUN.into()) {
        let message =
            format!("The screenshot step \"{}\" has no device.\n{}", step.name, run.observed.tail.trim());
        return Err(Stop::Problem(Problem::new(Code::Environment, message)));
    }
    run.observed.unconfined |= build.is_some_and(|build| !build.confined);
    let detail = match &run.shots {
        _ if !run.observed.passed() => ended(&run.observed),
        Err(why) => why.clone(),
        Ok(shots) if shots.is_empty() => format!("it left no PNG, JPEG or WebP image in ${VARIABLE}."),
        Ok(_) => return Ok(run),
    };
    Err(Failure::Screenshot { detail, observed: run.observed }.into())
}
