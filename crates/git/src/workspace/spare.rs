//! Workspaces made while an agent works, so that its evidence need not wait for them.
//!
//! Invariant: nothing has run in a spare, and it is handed out once, so it is as good as a new checkout.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::SystemTime;

use crossing_model::{CommitId, Config};
use tokio::sync::{OwnedSemaphorePermit, oneshot};
use tokio_util::task::AbortOnDropHandle;

use super::cache::Lease;
use super::folder::Folder;
use super::setup::{self, Copied};
use super::{Workspace, Workspaces, blocking};
use crate::{Error, Result};

/// For a project, however many of its agents work.
pub const MOST: usize = 6;
/// An index of about 1,000 files. Fewer are checked out as fast as a spare is brought up to date.
const LARGE_INDEX: usize = 100_000;

/// Those of one attempt. They are removed when the last clone is dropped.
#[derive(Clone, Default)]
pub struct Spares(Arc<Mutex<Stock>>);

#[derive(Default)]
struct Stock {
    /// The last one may be in the making.
    made: VecDeque<AbortOnDropHandle<Result<(Spare, OwnedSemaphorePermit)>>>,
    spent: Option<Workspace>,
}

/// A folder for a workspace, and what is in it already.
pub struct Spare {
    pub folder: Arc<Folder>,
    /// No file of the checkout is older.
    pub began: SystemTime,
    pub commit: Option<CommitId>,
    pub setup: Option<Copied>,
}

impl Spare {
    pub fn empty(folder: Folder) -> Self {
        Self { folder: Arc::new(folder), began: SystemTime::now(), commit: None, setup: None }
    }
}

impl Spares {
    /// Puts off the removal of the agent's large workspace, which would slow its evidence.
    pub fn remove_later(&self, workspace: Workspace) {
        let mut stock = self.stock();
        stock.spent = (!stock.made.is_empty()).then_some(workspace);
    }

    /// If one could not be made, the new workspace that takes its place will say why.
    pub(super) async fn take(&self) -> Option<Spare> {
        let next = self.stock().made.pop_front()?;
        Some(next.await.ok()?.ok()?.0)
    }

    fn stock(&self) -> MutexGuard<'_, Stock> {
        self.0.lock().expect("no panic holds the spares")
    }
}

impl Workspaces {
    /// The same, opening these spares first.
    #[must_use]
    pub fn with_spares(&self, spares: Spares) -> Self {
        Self { spares, ..self.clone() }
    }

    /// Makes `count` spares at `base`, one after another, with the setup that `like` has and nothing else of it.
    /// Dropping this leaves the one in the making to be finished.
    pub async fn make_spares(&self, config: &Config, like: &Workspace, base: &CommitId, count: usize) {
        if like.inputs.is_none() && like.checkout.index.size() < LARGE_INDEX {
            return;
        }
        let mut size = 0;
        for _ in 0..count {
            let permit = self.spare_permits.clone().acquire_owned().await.expect("it is never closed");
            let lease = like.inputs.as_ref().and_then(|inputs| self.cache.finished(inputs));
            size = size.max(lease.as_ref().map_or(0, |lease| lease.label.bytes));
            let free = self.scratch.free_bytes();
            // The agent's own builds come first.
            if (free.saturating_sub(4 * size) >> 20) <= config.limits.free_disk_mb {
                return;
            }
            let (workspaces, base, (making, made)) =
                (self.clone_without_spares(), base.clone(), oneshot::channel::<()>());
            let task = tokio::spawn(async move {
                let _making = making;
                Ok((workspaces.make_spare(base, lease).await?, permit))
            });
            self.spares.stock().made.push_back(AbortOnDropHandle::new(task));
            made.await.ok();
            size = size.max(free.saturating_sub(self.scratch.free_bytes()));
        }
    }

    /// For a task that the spares own.
    fn clone_without_spares(&self) -> Self {
        self.with_spares(Spares::default())
    }

    async fn make_spare(&self, commit: CommitId, lease: Option<Lease>) -> Result<Spare> {
        let spare = Spare::empty(self.scratch.create()?);
        let folder = spare.folder.clone();
        let policy = crossing_sandbox::Policy::create(folder.path()).map_err(Error::io(folder.path()))?;
        self.mirror.write_files(&policy.work, &crate::Start::at(commit.clone()), None).await?;
        let setup = blocking(move || lease.map(|lease| setup::copy(&lease, &folder)).transpose()).await?;
        Ok(Spare { commit: Some(commit), setup, ..spare })
    }
}
