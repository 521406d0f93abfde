//! The branches on which the owner works on a feature by hand.
//!
//! Invariant: a branch is only ever made. None is moved or deleted, and no work tree is touched.

use crossing_model::{CommitId, FeatureId};

use crate::guard::Guard;
use crate::names::{branch_ref, hex};
use crate::{Mirror, Repository, Result};

impl Repository {
    pub async fn find_branch(&self, branch: &str) -> Result<Option<CommitId>> {
        self.read_ref(&branch_ref(branch)?).await
    }

    /// A name for the feature's branch, and whether that is already at `commit`. If not, it is free.
    pub(crate) async fn branch_for(&self, feature: &FeatureId, commit: &CommitId) -> Result<(String, bool)> {
        // Git cannot have a folder of branches beside a branch of the same name.
        let separator = if self.find_branch("crossing").await?.is_some() { '-' } else { '/' };
        let first = format!("crossing{separator}{feature}");
        let mut name = first.clone();
        for number in 2.. {
            match self.find_branch(&name).await? {
                Some(head) if head == *commit => return Ok((name, true)),
                Some(_) => name = format!("{first}-{number}"),
                None => break,
            }
        }
        Ok((name, false))
    }
}

impl Mirror {
    /// Returns the name of a branch of the owner's repository that is at `commit`.
    pub async fn hand_over(&self, feature: &FeatureId, commit: &CommitId) -> Result<String> {
        let repository = self.repository();
        let (name, is_there) = repository.branch_for(feature, commit).await?;
        if is_there {
            return Ok(name);
        }
        self.send(commit, &self.shared_heads().await?).await?;
        let create = format!("create {} {}\n", branch_ref(&name)?, hex(commit)?);
        Guard::take(self).await?.update_refs(repository.git("update-ref"), &create).await?;
        Ok(name)
    }

    /// Brings in the owner's `commit`, on a branch that was made from `base`.
    pub async fn take_back(&self, branch: &str, base: &CommitId, commit: &CommitId) -> Result<()> {
        // So that only what is new comes over.
        self.mark_seen(branch, base)?;
        self.fetch(branch, commit).await
    }

    pub async fn changed_paths(&self, base: &CommitId, commit: &CommitId) -> Result<Vec<String>> {
        Ok(self.changes(hex(base)?, hex(commit)?).await?.into_iter().map(|change| change.path).collect())
    }
}
