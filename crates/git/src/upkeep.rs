//! Keeps years of features from piling up as loose objects and refs.
//!
//! Invariant: packing loses no object, reachable or not, and takes no lock that a kill could leave behind.

use std::fs;
use std::path::Path;

use crossing_model::FeatureId;

use crate::guard::Guard;
use crate::names::{feature_ref, is_object_name};
use crate::{Mirror, Result};

/// So many loose objects are packed.
pub const LOOSE_OBJECTS: usize = 1000;

/// Looking for deltas between large files would hold a merge up.
const PACKING: [&str; 3] = ["core.bigFileThreshold=1m", "pack.threads=1", "core.fsync=committed"];

impl Mirror {
    /// Here, and in the owner's repository, where git does so only after a command of theirs. Failing costs only disk.
    pub async fn pack_loose(&self) {
        if let Err(error) = self.pack_own().await.and(self.pack_owners().await) {
            tracing::warn!(%error, "loose objects not packed");
        }
    }

    /// Small packs are rolled into larger ones, so their number grows as the logarithm of the history.
    async fn pack_own(&self) -> Result<()> {
        if loose(self.dir()).nth(LOOSE_OBJECTS).is_some() {
            self.git("repack").config(PACKING).args(["-d", "-n", "-q", "--geometric=2"]).run().await?;
        }
        Ok(())
    }

    /// Their packs are left as they are.
    async fn pack_owners(&self) -> Result<()> {
        let git_dir = self.repository().worktree()?.common.clone();
        let names: Vec<String> = loose(&git_dir).take(2 * LOOSE_OBJECTS).collect();
        if names.len() > LOOSE_OBJECTS {
            let git =
                self.repository().git("pack-objects").config(PACKING).args(["-q", "--delta-base-offset"]);
            git.args([git_dir.join("objects/pack/pack")]).input(names.join("\n") + "\n").run().await?;
            self.repository().git("prune-packed").args(["-q"]).run().await?;
        }
        Ok(())
    }

    /// Deletes the refs of dropped features. Their commits stay here.
    pub async fn forget_features(&self, dropped: &[FeatureId]) -> Result<()> {
        let mut lines = String::new();
        for feature in dropped {
            let name = feature_ref(feature)?;
            if let Some(commit) = self.repository().read_ref(&name).await? {
                lines += &format!("delete {name} {commit}\n");
            }
        }
        if lines.is_empty() {
            return Ok(());
        }
        Guard::take(self).await?.update_refs(self.repository().git("update-ref"), &lines).await
    }
}

fn loose(git_dir: &Path) -> impl Iterator<Item = String> {
    let list = |folder: &Path| {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
    };
    let objects = git_dir.join("objects");
    let shards = list(&objects).filter(|shard| shard.len() == 2);
    let names =
        shards.flat_map(move |shard| list(&objects.join(&shard)).map(move |rest| format!("{shard}{rest}")));
    names.filter(|name| is_object_name(name))
}
