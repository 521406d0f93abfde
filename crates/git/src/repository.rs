//! The owner's repository: where its parts are, and what its refs say.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use crossing_model::{Code, CommitId, Problem};

use crate::command::Git;
use crate::error::environment;
use crate::files::read_line;
use crate::names::{branch_ref, is_object_name};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    root: PathBuf,
}

impl Repository {
    /// The repository that `path` is in. Its linked worktrees all give the same one.
    pub async fn discover(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let path = tokio::fs::canonicalize(path).await.map_err(Error::io(path))?;
        let Some(found) = path.ancestors().find_map(Worktree::at) else {
            let problem =
                Problem::new(Code::NotFound, format!("{} is not in a git repository.", path.display()));
            return Err(problem.hint("Go to your project's folder, or run `git init` and commit.").into());
        };
        Ok(Self::at(found.main().map_or(found.dir, |main| main.dir)))
    }

    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// The main worktree, where there is one.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Fails if it was moved or deleted.
    pub fn check_there(&self) -> Result<()> {
        self.worktree().map(drop)
    }

    /// `None` when HEAD is detached.
    pub async fn current_branch(&self) -> Result<Option<String>> {
        let head = self.worktree()?.head().await?;
        Ok(head.and_then(|name| name.strip_prefix("refs/heads/").map(str::to_owned)))
    }

    /// The files that the latest commits added or changed, newest first, each once.
    pub async fn recent_files(&self) -> Result<Vec<String>> {
        let log = ["-n50", "-z", "--format=", "--name-only", "--no-renames", "--no-show-signature"];
        let paths = self.git("log").args(log).args(["--diff-filter=AM"]).run().await?;
        let (paths, mut seen) = (String::from_utf8_lossy(&paths), std::collections::HashSet::new());
        Ok(paths.split_terminator('\0').filter(|path| seen.insert(*path)).map(str::to_owned).collect())
    }

    pub(crate) fn git(&self, name: &'static str) -> Git {
        Git::as_owner(&self.root, name)
    }

    pub(crate) fn worktree(&self) -> Result<Worktree> {
        Worktree::at(&self.root).ok_or_else(|| {
            let message = format!("There is no git repository in {}.", self.root.display());
            let hint = "Run `crossing init` where it is now, or put it back and run `crossing resume`. If it is gone \
                        for good, `crossing forget` deletes its project.";
            environment(message, hint).into()
        })
    }

    pub(crate) async fn branch_head(&self, branch: &str) -> Result<CommitId> {
        self.read_ref(&branch_ref(branch)?).await?.ok_or_else(|| {
            let message = format!("{} has no commit on a branch \"{branch}\".", self.root.display());
            environment(message, "Commit to that branch, or set `branch` in crossing.toml.").into()
        })
    }

    /// Takes a checked name under `refs/`.
    pub(crate) async fn read_ref(&self, name: &str) -> Result<Option<CommitId>> {
        let worktree = self.worktree()?;
        if !worktree.has_reftable() {
            // Loose before packed, since git packs a ref before it removes the loose one.
            match read_line(&worktree.common.join(name)) {
                Some(value) if is_object_name(&value) => return Ok(Some(CommitId::new(value))),
                Some(_symbolic) => {}
                None => return Ok(packed_ref(&worktree.common, name)),
            }
        }
        worktree.resolve(name).await
    }
}

fn packed_ref(common: &Path, name: &str) -> Option<CommitId> {
    let lines = BufReader::new(File::open(common.join("packed-refs")).ok()?).split(b'\n');
    lines.map_while(Result::ok).find_map(|line| {
        let value = line.strip_suffix(name.as_bytes())?.strip_suffix(b" ")?;
        Some(CommitId::new(String::from_utf8_lossy(value)))
    })
}

/// One of the owner's work trees, laid out as `gitrepository-layout` describes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Worktree {
    pub dir: PathBuf,
    /// Holds its HEAD and its index.
    pub git_dir: PathBuf,
    /// Holds what all worktrees share.
    pub common: PathBuf,
}

impl Worktree {
    pub fn at(dir: &Path) -> Option<Self> {
        let dot_git = dir.join(".git");
        let git_dir = match read_line(&dot_git) {
            Some(link) => dir.join(link.strip_prefix("gitdir: ")?),
            None => dot_git,
        };
        let git_dir = git_dir.canonicalize().ok().filter(|git_dir| git_dir.join("HEAD").exists())?;
        let common = match read_line(&git_dir.join("commondir")) {
            Some(common) => git_dir.join(common).canonicalize().ok()?,
            None => git_dir.clone(),
        };
        Some(Self { dir: dir.to_owned(), git_dir, common })
    }

    fn main(&self) -> Option<Self> {
        let config = fs::read_to_string(self.common.join("config")).unwrap_or_default();
        if config.lines().any(|line| line.split_whitespace().eq(["bare", "=", "true"])) {
            return None;
        }
        if self.git_dir == self.common {
            return Some(self.clone());
        }
        Self::at(self.common.parent()?).filter(|main| main.git_dir == self.common)
    }

    /// Every worktree of the same repository, also those whose folders are gone.
    pub fn all(&self) -> Vec<Self> {
        let linked = fs::read_dir(self.common.join("worktrees")).into_iter().flatten().flatten();
        let linked = linked.filter_map(|entry| {
            let git_dir = entry.path();
            let dir = git_dir.join(read_line(&git_dir.join("gitdir"))?).parent()?.to_owned();
            Some(Self { dir: dir.canonicalize().unwrap_or(dir), git_dir, common: self.common.clone() })
        });
        self.main().into_iter().chain(linked).collect()
    }

    pub fn git(&self, name: &'static str) -> Git {
        Git::as_owner(&self.dir, name)
    }

    /// The ref that HEAD names, unless it is detached.
    pub async fn head(&self) -> Result<Option<String>> {
        if !self.has_reftable() {
            let head = read_line(&self.git_dir.join("HEAD"));
            return Ok(head.and_then(|head| head.strip_prefix("ref: ").map(str::to_owned)));
        }
        self.ask("symbolic-ref", &["--quiet", "HEAD"]).await
    }

    /// Whether a ref of this worktree's own, such as `REVERT_HEAD`, is set.
    pub async fn has(&self, name: &str) -> Result<bool> {
        Ok(self.git_dir.join(name).exists() || self.has_reftable() && self.resolve(name).await?.is_some())
    }

    pub async fn resolve(&self, name: &str) -> Result<Option<CommitId>> {
        Ok(self.ask("rev-parse", &["--quiet", "--verify", name]).await?.map(CommitId::new))
    }

    async fn ask(&self, command: &'static str, args: &[&str]) -> Result<Option<String>> {
        let git = Git::as_owner(&self.git_dir, command).env("GIT_DIR", &self.git_dir).args(args);
        let (found, line) = git.output().await?.answer()?;
        Ok(found.then(|| String::from_utf8_lossy(&line).trim_end().to_owned()))
    }

    fn has_reftable(&self) -> bool {
        self.common.join("reftable").exists()
    }
}
