//! Takes an agent's files out of its checkout.
//!
//! Git reads them inside the sandbox, through a git directory made afresh, so nothing that the agent did to `.git`
//! counts. What comes out is still not trusted: it is a pack, checked as it enters the mirror.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use crossing_model::{CommitId, list};
use crossing_sandbox::{Cell, Output, open_untrusted, read_untrusted};
use tokio::io::BufReader;

use crate::change::{OLD, PathChange};
use crate::command::{ISOLATION, complaint};
use crate::files::write;
use crate::names::is_object_name;
use crate::{Checkout, Error, Result, Skip, TreeId, pack};

/// The largest file outside Git LFS. GitHub takes none larger.
pub const FILE_BYTES: u64 = 100 << 20;
/// All that one attempt adds outside Git LFS, compressed.
const PACK_BYTES: u64 = 1 << 30;
/// The most paths that one attempt changes.
const CHANGED_FILES: usize = 100_000;
const TIME: Duration = Duration::from_secs(600);

/// Leaves the tree's name in `tree`, and what is new in it in `pack`. `$1` is what the checkout started with.
///
/// Without the refresh, `git add` would store a copy of every file whose times have changed. A big file is compressed
/// once and compared with no other, where git would hold eleven of them in memory.
const SCRIPT: &str = r#"big=core.bigFileThreshold=1m
git update-index -q --refresh >/dev/null && git -c $big add --all && tree=$(git write-tree) || exit
printf %s "$tree" >"$GIT_DIR/tree" || exit
exec git -c $big pack-objects --revs --stdout --quiet --threads=1 >"$GIT_DIR/pack" <<<"$tree
^$1^{tree}""#;

/// The agent's HOME could hold these.
const CONFIG: &str =
    "[core]\nexcludesFile = /dev/null\nattributesFile = /dev/null\nhooksPath = /dev/null\nsafecrlf = false\n";

/// Why the files cannot be committed, as the end of a sentence.
type Refusal = String;

impl Checkout {
    /// The files as they are now, committed or not, without those that `.gitignore` names.
    ///
    /// The paths of `skip` stay as they were at the start. Nothing else that can write the cell's
    /// `out` may be running.
    pub async fn take_tree(&self, cell: &Cell, skip: &Skip) -> Result<Result<TreeId, Refusal>> {
        let is_skipped = skip.matcher()?;
        let scratch = tempfile::tempdir_in(cell.out()).map_err(Error::io(cell.out()))?;
        let git_dir = scratch.path();
        self.mirror.lend_objects(git_dir, &self.start, CONFIG)?;
        self.index.write(&git_dir.join("index"))?;
        write(&git_dir.join("info/exclude"), skip.exclusions())?;

        let process = cell.command("bash", ["-c", SCRIPT, "bash", &self.start]).timeout(TIME);
        let process = process.with_owners_id();
        let process =
            process.env_path("GIT_DIR", git_dir).env_path("GIT_WORK_TREE", &self.dir).env("LC_ALL", "C");
        let process = ISOLATION.into_iter().fold(process, |process, (name, value)| process.env(name, value));
        let process = self.reads().into_iter().fold(process, |process, path| process.read(path));
        let mut tree = match self.import(git_dir, process.output().await?).await? {
            Ok(tree) => tree,
            refused => return Ok(refused),
        };

        let changes = self.mirror.changes(&self.start, tree.as_str()).await?;
        let (left, taken): (Vec<_>, Vec<_>) = changes.iter().partition(|change| is_skipped(&change.path));
        if let Some(refusal) = self.refusal(&taken).await? {
            return Ok(Err(refusal));
        }
        if !left.is_empty() {
            tree = self.mirror.edit_tree(tree.as_str(), &left, OLD).await?;
        }
        if git_dir.join("lfs").exists() {
            let open = |path: &Path| open_plain(&git_dir.join(path));
            if let Some(oid) = self.mirror.receive_lfs(&self.start, tree.as_str(), open).await? {
                return Ok(Err(format!("the Git LFS object {oid} does not match its name.")));
            }
        }
        Ok(Ok(tree))
    }

    async fn import(&self, git_dir: &Path, ended: Output) -> Result<Result<TreeId, Refusal>> {
        let detail = match left_in(git_dir).filter(|_| ended.passed()) {
            _ if ended.timed_out => format!("git was still reading them after {} s", TIME.as_secs()),
            None => complaint(&ended.bytes).unwrap_or_else(|| "git could not read them".to_owned()),
            Some((_, _, bytes)) if bytes > PACK_BYTES => format!(
                "together they are over {} GiB, compressed. Ignore generated ones, or keep large ones in Git LFS",
                PACK_BYTES >> 30
            ),
            Some((tree, pack, _)) => {
                let pack = BufReader::with_capacity(256 << 10, tokio::fs::File::from_std(pack));
                match pack::receive(pack, |name| self.mirror.git(name), &["--strict"]).await {
                    Ok(()) => return Ok(Ok(tree)),
                    Err(Error::Git { detail, .. }) => detail,
                    Err(error) => return Err(error),
                }
            }
        };
        // Neither a missing git nor a full disk is the agent's doing.
        if ended.exit == Some(127) || ["No space left", "quota exceeded"].iter().any(|it| detail.contains(it))
        {
            return Err(Error::Git { command: "add", place: self.dir.clone(), detail });
        }
        Ok(Err(format!("{}.", detail.trim_end_matches('.'))))
    }

    async fn refusal(&self, changes: &[&PathChange]) -> Result<Option<Refusal>> {
        if changes.len() > CHANGED_FILES {
            let count = changes.len();
            return Ok(Some(format!(
                "{count} files changed, and the limit is {CHANGED_FILES}. Ignore generated ones."
            )));
        }
        for PathChange { path, old, new } in changes {
            if new.exists() && path.contains(char::REPLACEMENT_CHARACTER) {
                return Ok(Some(format!("the name {path:?} is not UTF-8.")));
            }
            if new.is_submodule() && !old.is_submodule() {
                return Ok(Some(format!(
                    "{path} is a git repository of its own. Delete {path}/.git, or ignore it."
                )));
            }
            if new.is_submodule() && !self.owner_has(path, &CommitId::new(&new.object)).await? {
                return Ok(Some(format!(
                    "the submodule {path} is at a commit that the owner's copy of it lacks."
                )));
            }
        }
        let large = self.too_large(changes).await?;
        let limit = FILE_BYTES >> 20;
        Ok((!large.is_empty())
            .then(|| format!("the limit for a file is {limit} MiB, and over it: {}.", list(&large))))
    }

    async fn owner_has(&self, submodule: &str, commit: &CommitId) -> Result<bool> {
        match self.mirror.submodule(submodule) {
            Some(mirror) => mirror.repository().has_commit(commit).await,
            None => Ok(false),
        }
    }

    /// Asks git only about files that are large on the disk, where those of Git LFS are too.
    async fn too_large(&self, changes: &[&PathChange]) -> Result<Vec<String>> {
        let mut large = Vec::new();
        for PathChange { path, new, .. } in changes.iter().filter(|change| change.new.is_blob()) {
            if fs::symlink_metadata(self.dir.join(path)).is_ok_and(|found| found.len() <= FILE_BYTES) {
                continue;
            }
            let size = self.mirror.git("cat-file").args(["-s", &new.object]).line().await?;
            if size.parse().is_ok_and(|size: u64| size > FILE_BYTES) {
                large.push(path.clone());
            }
        }
        Ok(large)
    }
}

/// The tree's name, the pack and its size.
fn left_in(git_dir: &Path) -> Option<(TreeId, File, u64)> {
    let tree = String::from_utf8(read_untrusted(git_dir, "tree", 64).ok()?).ok()?;
    let pack = open_untrusted(git_dir, "pack").ok()?;
    let bytes = pack.metadata().ok()?.len();
    is_object_name(&tree).then_some((TreeId(tree), pack, bytes))
}

/// Whatever this opens is kept only if it has the hash that it is named for.
fn open_plain(path: &Path) -> Option<File> {
    fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file).and_then(|_| File::open(path).ok())
}
