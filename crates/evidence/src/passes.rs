//! Which files have passed which checks, so that no check is run twice for the same answer.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use crossing_model::{CommitId, Config, Digest, Scenario};
use serde::{Deserialize, Serialize};

use crate::site::Job;
use crate::task::Task;
use crate::{Stop, scenarios};

const MOST: usize = 64;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    /// Of the tree, and of all else that its checkout and its commands are made from.
    inputs: Digest,
    checks: BTreeSet<String>,
    scenarios: BTreeSet<String>,
}

impl Pass {
    /// What running these on `commit` now would show, if they passed.
    pub async fn of(
        job: Job<'_>,
        commit: &CommitId,
        checks: &[Task],
        scenarios: &[Scenario],
    ) -> Result<Self, Stop> {
        let Config { workspace, sandbox, services, checks: all, .. } = job.config;
        let tree = job.workspaces.mirror().tree_of(commit).await.map_err(Stop::desktop)?;
        let surroundings = job.workspaces.surroundings(job.config).await.map_err(Stop::desktop)?;
        let inputs = (tree.as_str(), surroundings, workspace, sandbox, services, all);
        Ok(Self {
            inputs: Digest::of(&serde_json::to_vec(&inputs).expect("a config is plain data")),
            checks: checks.iter().map(|check| check.name.clone()).collect(),
            scenarios: scenarios.iter().filter_map(scenarios::command).map(str::to_owned).collect(),
        })
    }
}

/// How much of a wanted pass is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Known {
    Nothing,
    Checks,
    All,
}

/// The latest ones. Losing their file only has checks run again.
pub struct Passes {
    file: PathBuf,
    latest: Mutex<VecDeque<Pass>>,
}

impl Passes {
    pub fn load(file: PathBuf) -> Self {
        let latest = std::fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        Self { file, latest: Mutex::new(latest.unwrap_or_default()) }
    }

    pub fn known(&self, wanted: &Pass) -> Known {
        let has_checks =
            |pass: &&Pass| pass.inputs == wanted.inputs && pass.checks.is_superset(&wanted.checks);
        let known = |pass: &Pass| {
            if pass.scenarios.is_superset(&wanted.scenarios) { Known::All } else { Known::Checks }
        };
        self.latest().iter().filter(has_checks).map(known).max().unwrap_or(Known::Nothing)
    }

    pub fn add(&self, pass: Pass) {
        self.change(|latest| {
            latest.retain(|other| *other != pass);
            latest.push_front(pass);
            latest.truncate(MOST);
        });
    }

    /// For files that have failed since.
    pub fn forget(&self, failed: &Pass) {
        self.change(|latest| latest.retain(|pass| pass.inputs != failed.inputs));
    }

    fn change(&self, change: impl FnOnce(&mut VecDeque<Pass>)) {
        let mut latest = self.latest();
        change(&mut latest);
        std::fs::write(&self.file, serde_json::to_vec(&*latest).expect("a pass is plain data")).ok();
    }

    fn latest(&self) -> MutexGuard<'_, VecDeque<Pass>> {
        self.latest.lock().expect("nothing panics while it holds the passes")
    }
}
