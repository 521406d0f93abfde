//! Keeps out of the way of the owner's `git gc`. With `--prune=now` it deletes objects that have no ref yet.

use std::time::Duration;

use crossing_model::CommitId;
use rustix::process::{Pid, test_kill_process};

use crate::files::{modified, read_line};
use crate::{Mirror, Repository, Result};

/// Git itself takes an older `gc.pid` for stale.
const LONGEST: Duration = Duration::from_secs(12 * 3600);
const POLL: Duration = Duration::from_millis(100);

impl Repository {
    pub(crate) fn is_collecting(&self) -> bool {
        let running = || {
            let file = self.worktree().ok()?.common.join("gc.pid");
            let process =
                Pid::from_raw(read_line(&file)?.split(' ').next()?.parse::<u32>().ok()?.try_into().ok()?)?;
            Some(modified(&file).ok()?.elapsed().ok()? < LONGEST && test_kill_process(process).is_ok())
        };
        running().unwrap_or(false)
    }

    pub(crate) async fn collected(&self) {
        while self.is_collecting() {
            tokio::time::sleep(POLL).await;
        }
    }
}

impl Mirror {
    /// For just after `commit` got its ref. A `git gc` that began before that may not have seen the ref.
    pub(crate) async fn send_again_after_gc(&self, commit: &CommitId, shared: &[CommitId]) -> Result<()> {
        if !self.repository().is_collecting() {
            return Ok(());
        }
        self.repository().collected().await;
        self.send(commit, shared).await
    }
}
