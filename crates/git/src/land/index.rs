//! A worktree's index, locked in a way that can be recognised after a kill.
//!
//! Git's own `index.lock` does not say whose it is. So Crossing writes that file itself, with its name in it, and has
//! git work on a copy of the index, which then replaces the real one.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use crossing_model::Hold;

use crate::change::PathChange;
use crate::command::{Git, fields};
use crate::files::{self, IndexCopy};
use crate::guard::Guard;
use crate::repository::Worktree;
use crate::tree::PATHS_A_COMMAND;
use crate::{Error, Mirror, Result, lfs};

const COPY: &str = "crossing-index";

pub(super) struct LockedIndex<'a> {
    pub worktree: &'a Worktree,
}

impl<'a> LockedIndex<'a> {
    /// The caller has the guard, so a lock with this mirror's name in it is stale and is taken over.
    pub fn take(mirror: &Mirror, worktree: &'a Worktree) -> Result<Result<Self, Hold>> {
        let lock = lock_path(worktree);
        if !is_ours(mirror, worktree) {
            match files::draft(&lock, COPY, signature(mirror))?.persist_noclobber(&lock) {
                Ok(_) => {}
                Err(failed) if failed.error.kind() == ErrorKind::AlreadyExists => {
                    return Ok(Err(super::locked(&lock)));
                }
                Err(failed) => return Err(Error::io(&lock)(failed.error)),
            }
        }
        let locked = Self { worktree };
        locked.remove_copy()?;
        let index = worktree.git_dir.join("index");
        if index.exists() {
            IndexCopy::read(&index)?.write(&locked.copy())?;
        }
        Ok(Ok(locked))
    }

    pub fn git(&self, name: &'static str) -> Git {
        self.worktree.git(name).env("GIT_INDEX_FILE", self.copy()).config(lfs::OFFLINE)
    }

    /// Git refuses to overwrite a file whose times have changed until it has looked at its content again.
    pub async fn refresh(&self, guard: &Guard, changes: &[PathChange]) -> Result<()> {
        // It never looks at a flagged file, so the flags are off meanwhile.
        let flags = Flags::read(self.git("ls-files")).await?;
        let mark = async |prefix: &str| -> Result<()> {
            for (flag, paths) in
                [("assume-unchanged", &flags.assume_unchanged), ("skip-worktree", &flags.skip_worktree)]
            {
                let paths: Vec<_> =
                    changes.iter().map(|it| &it.path).filter(|it| paths.contains(*it)).collect();
                for paths in paths.chunks(PATHS_A_COMMAND) {
                    let git = self.git("update-index").args([&format!("{prefix}{flag}"), "--"]).args(paths);
                    guard.lend(git)?.run().await?;
                }
            }
            Ok(())
        };
        mark("--no-").await?;
        guard.lend(self.git("update-index").args(["-q", "--unmerged", "--refresh"]))?.run().await?;
        mark("--").await
    }

    /// Makes the copy the index. The lock stays, so that the owner cannot commit before the ref has moved.
    pub fn install(&self) -> Result<()> {
        let index = self.worktree.git_dir.join("index");
        fs::rename(self.copy(), &index).map_err(Error::io(&index))
    }

    fn copy(&self) -> PathBuf {
        self.worktree.git_dir.join(COPY)
    }

    /// With git's lock on it, and any draft of the index's lock that a kill has left.
    fn remove_copy(&self) -> Result<()> {
        files::sweep(&self.worktree.git_dir, &[COPY])
    }
}

impl Drop for LockedIndex<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.remove_copy().and(files::remove(&lock_path(self.worktree))) {
            tracing::warn!(%error, "cannot unlock the index");
        }
    }
}

/// The entries of an index that are not plain.
#[derive(Default)]
pub(super) struct Flags {
    pub assume_unchanged: HashSet<String>,
    pub skip_worktree: HashSet<String>,
    pub unmerged: HashSet<String>,
}

impl Flags {
    pub async fn read(ls_files: Git) -> Result<Self> {
        let mut flags = Self::default();
        for entry in fields(&ls_files.args(["-z", "-v"]).run().await?) {
            let Some((tag, path)) = entry.split_once(' ') else { continue };
            let set = |tags: &str| tags.contains(tag).then(|| path.to_owned());
            flags.assume_unchanged.extend(set("hs"));
            flags.skip_worktree.extend(set("Ss"));
            flags.unmerged.extend(set("Mm"));
        }
        Ok(flags)
    }
}

pub(super) fn lock_path(worktree: &Worktree) -> PathBuf {
    worktree.git_dir.join("index.lock")
}

pub(super) fn is_ours(mirror: &Mirror, worktree: &Worktree) -> bool {
    fs::read(lock_path(worktree)).is_ok_and(|content| content == signature(mirror).as_bytes())
}

/// From any mirror.
pub(crate) fn is_merging(worktree: &Worktree) -> bool {
    fs::read(lock_path(worktree)).is_ok_and(|content| content.starts_with(MERGING.as_bytes()))
}

const MERGING: &str = "Crossing is merging from";

fn signature(mirror: &Mirror) -> String {
    format!("{MERGING} {}. If it was killed, start it again.\n", mirror.dir().display())
}
