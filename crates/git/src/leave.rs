//! Takes Crossing's refs out of the owner's repository. Nothing else of Crossing's may be at work in it.

use std::collections::HashSet;

use crossing_model::{Code, CommitId, FeatureId, Problem};

use crate::names::{FEATURES, branch_ref};
use crate::{Repository, Result};

const OURS: &str = "refs/crossing/";

impl Repository {
    /// The features whose commits no branch holds, so that only Crossing's refs keep them.
    pub async fn unmerged_features(&self) -> Result<Vec<(FeatureId, CommitId)>> {
        let only_ours = [&format!("--glob={FEATURES}*"), "--not", "--branches", "--remotes"];
        let only_ours = self.git("rev-list").args(only_ours).run().await?;
        let only_ours = String::from_utf8_lossy(&only_ours);
        let only_ours: HashSet<_> = only_ours.lines().collect();
        let refs = self.refs(FEATURES, "%(objectname) %(refname:lstrip=3)").await?;
        let features = refs.lines().filter_map(|line| line.split_once(' '));
        Ok(features
            .filter(|(commit, _)| only_ours.contains(commit))
            .map(|(commit, feature)| (feature.into(), CommitId::new(commit)))
            .collect())
    }

    /// Deletes every ref of Crossing's, and in the same step makes a branch for each of `kept`. Returns their names.
    pub async fn leave(&self, kept: &[(FeatureId, CommitId)]) -> Result<Vec<String>> {
        let worktree = self.worktree()?;
        if worktree.all().iter().any(crate::land::is_merging) {
            let message = format!("A merge in {} was cut short.", self.root().display());
            let hint = "Run `crossing wait` there, which finishes it, and try again.";
            return Err(Problem::new(Code::WrongState, message).hint(hint).into());
        }
        let mut updates = self.refs(OURS, "delete %(refname) %(objectname)").await?;
        let mut branches = Vec::new();
        for (feature, commit) in kept {
            let (name, is_there) = self.branch_for(feature, commit).await?;
            if !is_there {
                updates += &format!("create {} {commit}\n", branch_ref(&name)?);
            }
            branches.push(name);
        }
        self.git("update-ref").args(["--no-deref", "--stdin"]).input(updates).run().await?;
        // Git leaves the empty folder.
        std::fs::remove_dir(worktree.common.join(OURS)).ok();
        Ok(branches)
    }

    async fn refs(&self, under: &str, format: &str) -> Result<String> {
        let lines = self.git("for-each-ref").args([&format!("--format={format}"), under]).run().await?;
        Ok(String::from_utf8_lossy(&lines).into_owned())
    }
}
