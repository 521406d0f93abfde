//! A clone for one job, which borrows the mirror's objects and shares nothing with the owner.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crossing_model::CommitId;

use crate::command::{Git, find_program};
use crate::files::{IndexCopy, read_line, write};
use crate::names::hex;
use crate::{Mirror, Result, TreeId, git_dir, lfs, submodule};

const BRANCH: &str = "refs/heads/work";

/// An agent's own commits are never kept, so they need no real author.
const CONFIG: &str = "[user]\nname = Crossing agent\nemail = agent@localhost\n[submodule]\nactive = .\n";

/// Worker processes pay for themselves only on a large tree.
const PARALLEL: [&str; 2] = ["checkout.workers=0", "checkout.thresholdForParallelism=2000"];

/// What a checkout holds at first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Start {
    pub head: CommitId,
    /// The files, staged and uncommitted, if they are not `head`'s.
    pub tree: Option<TreeId>,
    /// The other parent of a merge that is begun.
    pub merging: Option<CommitId>,
}

impl Start {
    pub fn at(head: CommitId) -> Self {
        Self { head, tree: None, merging: None }
    }

    fn files(&self) -> Result<&str> {
        Ok(self.tree.as_ref().map_or(hex(&self.head)?, TreeId::as_str))
    }
}

/// Its folder belongs to whoever chose it, and outlives this.
pub struct Checkout {
    pub(crate) mirror: Mirror,
    pub(crate) dir: PathBuf,
    /// A commit or a tree with the files that it started with.
    pub(crate) start: String,
    /// As it was before any agent could change it.
    pub(crate) index: IndexCopy,
    reads: Vec<PathBuf>,
}

impl Checkout {
    /// What a sandbox must be able to read, at the same paths, for git to work in the checkout.
    pub fn reads(&self) -> Vec<PathBuf> {
        self.reads.clone()
    }
}

impl Mirror {
    /// `dir` is an absolute path, empty or absent, that nothing else writes before this returns.
    pub async fn checkout(&self, dir: &Path, start: &Start) -> Result<Checkout> {
        self.checkout_over(dir, start, None).await
    }

    /// The same, where [`Self::write_files`] may have put the commit `held`, and nothing else has written.
    pub(crate) async fn checkout_over(
        &self,
        dir: &Path,
        start: &Start,
        held: Option<&CommitId>,
    ) -> Result<Checkout> {
        self.write_files(dir, start, held).await?;
        let (dot_git, files) = (dir.join(".git"), start.files()?);
        let git = |name| Git::isolated(dir, &dot_git, name);
        let mut reads = vec![self.dir().join("objects")];
        if self.lfs_store().exists() {
            reads.push(self.lfs_store());
            reads.extend(find_program("git-lfs"));
        }
        for (path, commit) in submodule::pinned(dir, git("ls-files")).await? {
            let inner = dir.join(&path);
            // On a disk that ignores case, a symlink of the same name could have taken the folder's place.
            if !crate::names::prefixes(&path).any(|prefix| dir.join(prefix).is_symlink())
                && let Some(mirror) = self.submodule_at(&path, &commit).await?
            {
                reads.extend(mirror.checkout_boxed(inner, Start::at(commit)).await?.reads);
            }
        }
        let index = IndexCopy::read(&dot_git.join("index"))?;
        Ok(Checkout { mirror: self.clone(), dir: dir.to_owned(), start: files.to_owned(), index, reads })
    }

    /// A checkout without its submodules. Only what differs from `held` is written.
    pub(crate) async fn write_files(&self, dir: &Path, start: &Start, held: Option<&CommitId>) -> Result<()> {
        let head = hex(&start.head)?;
        let dot_git = dir.join(".git");
        self.lend_objects(&dot_git, head, CONFIG)?;
        write(&dot_git.join(BRANCH), format!("{head}\n"))?;
        if let Some(ends) = read_line(&self.dir().join("shallow")) {
            write(&dot_git.join("shallow"), ends + "\n")?;
        }
        if let Some(other) = &start.merging {
            write(&dot_git.join("MERGE_HEAD"), format!("{}\n", hex(other)?))?;
            write(&dot_git.join("MERGE_MODE"), "no-ff")?;
            write(&dot_git.join("MERGE_MSG"), "Merge the newest base\n")?;
        }

        let git = self.with_lfs(Git::isolated(dir, &dot_git, "read-tree")).await?.config(PARALLEL);
        git.args(["--reset", "-u"])
            .args(held.map(hex).transpose()?)
            .args([start.files()?])
            .run()
            .await
            .map(drop)
    }

    /// Whether writing only what differs gives the files of a new checkout. Attributes decide how others are written.
    pub(crate) async fn can_move(&self, held: Option<&CommitId>, start: &Start) -> Result<bool> {
        let Some(held) = held.filter(|held| *start != Start::at((*held).clone())) else { return Ok(true) };
        let changes = self.changes(hex(held)?, start.files()?).await?;
        Ok(!changes.iter().any(|change| change.path.to_lowercase().ends_with(".gitattributes")))
    }

    pub async fn tree_at(&self, start: &Start) -> Result<TreeId> {
        match &start.tree {
            Some(tree) => Ok(tree.clone()),
            None => self.tree_of(&start.head).await,
        }
    }

    fn checkout_boxed(self, dir: PathBuf, start: Start) -> Boxed<Result<Checkout>> {
        Box::pin(async move { self.checkout(&dir, &start).await })
    }

    /// Makes a git directory that borrows this mirror's objects.
    pub(crate) fn lend_objects(&self, git_dir: &Path, object_name: &str, config: &str) -> Result<()> {
        let ignore_case = self.dir().join("CoNfIg").exists();
        let core =
            format!("[core]\nignoreCase = {ignore_case}\nprecomposeUnicode = true\nprotectHFS = true\n");
        git_dir::create(git_dir, object_name, BRANCH, &format!("{core}{}{config}", lfs::filter_config()))?;
        let objects = self.dir().join("objects");
        write(&git_dir.join("objects/info/alternates"), [objects.as_os_str().as_bytes(), b"\n"].concat())
    }
}

type Boxed<T> = std::pin::Pin<Box<dyn Future<Output = T> + Send>>;
