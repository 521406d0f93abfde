//! Moves the target branch, and the files of each worktree that has it checked out.
//!
//! In order: see that nothing is in the way, writing nothing; record the intent; lock each index; write the files
//! and the index; move the ref by compare-and-swap; unlock. A landing that fails or is killed before the ref moves is
//! undone, so the next one starts like any other.

mod index;
mod obstacle;
mod operation;
mod undo;

use crossing_model::{Code, CommitId, FeatureId, Hold, Problem};

use self::index::LockedIndex;
pub(crate) use self::index::is_merging;
use self::undo::Intent;
use crate::change::PathChange;
use crate::error::environment;
use crate::guard::Guard;
use crate::names::{branch_ref, feature_ref, hex};
use crate::repository::Worktree;
use crate::{Error, Mirror, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Landing {
    Landed,
    /// The branch is no longer at `from`, and nothing was changed.
    TargetMoved,
    /// Nothing was changed. Asking again is cheap.
    Held(Hold),
}

impl Mirror {
    /// Moves `branch` from `from` to its descendant `to`, then deletes the refs of the `merged` features.
    ///
    /// Safe to repeat. Once begun it runs to its end even if the future is dropped.
    pub async fn land(
        &self,
        branch: &str,
        from: &CommitId,
        to: &CommitId,
        merged: &[FeatureId],
    ) -> Result<Landing> {
        let intent = Intent { branch: branch.to_owned(), from: hex(from)?.into(), to: hex(to)?.into() };
        let (mirror, merged) = (self.clone(), merged.to_vec());
        let landing = tokio::spawn(async move {
            let guard = Guard::take(&mirror).await?;
            let landing = mirror.move_branch(&guard, &intent).await?;
            if landing == Landing::Landed {
                mirror.delete_merged_refs(&guard, &intent.to, &merged).await?;
            }
            Ok(landing)
        });
        landing.await.unwrap_or_else(|ended| Err(Error::io(self.dir())(ended.into())))
    }

    async fn move_branch(&self, guard: &Guard, intent: &Intent) -> Result<Landing> {
        let Intent { branch, from, to } = intent;
        if let Some(hold) = self.settle(guard).await? {
            return Ok(Landing::Held(hold));
        }
        if let Some(ended) = self.ended(intent).await? {
            return Ok(ended);
        }
        if self.repository().is_collecting() {
            let message = format!("`git gc` is running in {}.", self.repository().root().display());
            return Ok(Landing::Held(trouble(message, "The merge goes on when that has ended.")));
        }
        let worktrees = match operation::survey(self.repository(), branch).await? {
            Ok(worktrees) => worktrees,
            Err(hold) => return Ok(Landing::Held(hold)),
        };
        let changes =
            if worktrees.is_empty() { Vec::new() } else { self.changes(from.as_str(), to.as_str()).await? };
        for worktree in &worktrees {
            if let Some(hold) = obstacle::find(self, worktree, &changes).await? {
                return Ok(Landing::Held(hold));
            }
        }
        if !self.holds(to, from).await? {
            let message = format!("Moving \"{branch}\" to {} would rewrite its history.", to.short());
            return Err(Problem::new(Code::Internal, message).into());
        }
        self.send(to, std::slice::from_ref(from)).await?;

        intent.record(self)?;
        let written = self.write(guard, intent, &worktrees, &changes).await;
        match written {
            Ok(Landing::Landed) => {
                // The branch has moved, so nothing may fail the landing now. The mark only saves a fetch.
                let sent = self.send_again_after_gc(to, std::slice::from_ref(from)).await;
                if let Err(error) = sent.and_then(|()| self.mark_seen(branch, to)) {
                    tracing::warn!(%error, "a landing was not tidied up");
                }
            }
            Ok(Landing::Held(_) | Landing::TargetMoved) => {}
            Err(error) => {
                self.settle(guard).await?;
                return self.ended(intent).await?.ok_or(error);
            }
        }
        // A repository that was moved meanwhile has taken the index's lock with it.
        if self.repository().check_there().is_ok() {
            Intent::forget(self)?;
        }
        written
    }

    /// How the landing has ended, if the branch is no longer where it started.
    async fn ended(&self, Intent { branch, from, to }: &Intent) -> Result<Option<Landing>> {
        let head = self.repository().branch_head(branch).await?;
        if head == *from && from != to {
            return Ok(None);
        }
        self.fetch(branch, &head).await?;
        Ok(Some(if head == *to || self.holds(&head, to).await? {
            Landing::Landed
        } else {
            Landing::TargetMoved
        }))
    }

    /// Only an error leaves anything to undo.
    async fn write(
        &self,
        guard: &Guard,
        Intent { branch, from, to }: &Intent,
        worktrees: &[Worktree],
        changes: &[PathChange],
    ) -> Result<Landing> {
        let name = branch_ref(branch)?;
        let mut indexes = Vec::new();
        for worktree in worktrees {
            match LockedIndex::take(self, worktree)? {
                Ok(index) => indexes.push(index),
                Err(hold) => return Ok(Landing::Held(hold)),
            }
        }
        // The owner had time to act before their indexes were locked, and git would overwrite an ignored file.
        if self.repository().branch_head(branch).await? != *from {
            return Ok(Landing::TargetMoved);
        }
        let untracked = || worktrees.iter().find_map(|worktree| obstacle::find_untracked(worktree, changes));
        if let Some(hold) =
            operation::survey_again(self.repository(), branch, worktrees).await?.or_else(untracked)
        {
            return Ok(Landing::Held(hold));
        }
        for index in &indexes {
            index.refresh(guard, changes).await?;
            guard.lend(index.git("read-tree").args(["-m", "-u", from.as_str(), to.as_str()]))?.run().await?;
            index.install()?;
        }
        // From a worktree on the branch, so that its HEAD's reflog has the move too.
        let git =
            worktrees.first().map_or_else(|| self.repository().git("update-ref"), |at| at.git("update-ref"));
        guard
            .update_refs(git.args(["-m", "crossing: merge"]), &format!("update {name} {to} {from}\n"))
            .await?;
        Ok(Landing::Landed)
    }

    /// A ref that has moved on to unmerged work stays.
    pub(crate) async fn delete_merged_refs(
        &self,
        guard: &Guard,
        to: &CommitId,
        merged: &[FeatureId],
    ) -> Result<()> {
        let (mut names, mut commits) = (Vec::new(), Vec::new());
        for feature in merged {
            let name = feature_ref(feature)?;
            if let Some(commit) = self.repository().read_ref(&name).await? {
                names.push(name);
                commits.push(commit);
            }
        }
        let deleted = async {
            let held = self.held(to, &commits).await?;
            let refs = names.iter().zip(&commits).filter(|(_, commit)| held.contains(commit));
            let lines: String = refs.map(|(name, commit)| format!("delete {name} {commit}\n")).collect();
            if lines.is_empty() {
                return Ok(());
            }
            guard.update_refs(self.repository().git("update-ref"), &lines).await
        };
        // The branch has moved, and a ref too many harms nothing.
        if let Err(error) = deleted.await {
            tracing::warn!(%error, "the refs of merged features stay");
        }
        Ok(())
    }
}

fn trouble(message: String, hint: &str) -> Hold {
    Hold::Trouble { problem: environment(message, hint) }
}

fn locked(lock: &std::path::Path) -> Hold {
    trouble(format!("Another git process holds {}.", lock.display()), "If none is running, delete that file.")
}
