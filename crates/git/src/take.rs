//! Takes an agent's files out of its checkout.
//!
//! Git reads them inside the sandbox, through a git directory made afresh, so nothing that the agent did to `.git`
//! counts. What comes out is still not trusted: it is a pack, checked as it enters the mirror.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use crossing_model::{Code, CommitId, Patterns, Problem, list};
use crossing_sandbox::{Cell, Child};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use crate::change::{OLD, PathChange};
use crate::command::{ISOLATION, complaint};
use crate::files::write;
use crate::names::is_object_name;
use crate::{Checkout, Error, Result, TreeId, pack};

/// The largest file outside Git LFS. GitHub takes none larger.
pub const FILE_BYTES: u64 = 100 << 20;
/// All that one attempt adds outside Git LFS, compressed.
const PACK_BYTES: u64 = 1 << 30;
/// The most paths that one attempt changes.
const CHANGED_FILES: usize = 100_000;
const TIME: Duration = Duration::from_secs(600);

/// Prints the tree's name and then a pack of what is new in it. `$1` is what the checkout started with.
///
/// Without the refresh, `git add` would store a copy of every file whose times have changed.
const SCRIPT: &str = r#"git update-index -q --refresh >/dev/null && git add --all && tree=$(git write-tree) || exit
echo "$tree"
exec git pack-objects --revs --stdout --quiet --threads=1 <<<"$tree
^$1^{tree}""#;

/// The agent's HOME could hold these.
const CONFIG: &str =
    "[core]\nexcludesFile = /dev/null\nattributesFile = /dev/null\nhooksPath = /dev/null\nsafecrlf = false\n";

/// What tools leave unasked. A new project has no `.gitignore` yet, and many owners keep these in their own.
const LITTER: &str = "__pycache__/\n.DS_Store\n/node_modules/\n";

/// Why the files cannot be committed, as the end of a sentence.
type Refusal = String;

impl Checkout {
    /// The files as they are now, committed or not, without those that `.gitignore` names.
    ///
    /// Paths that match `skip` stay as they were at the start. Nothing else that can write the cell's
    /// `out` may be running.
    pub async fn take_tree(&self, cell: &Cell, skip: &[String]) -> Result<Result<TreeId, Refusal>> {
        let skipped = Patterns::new(skip).map_err(|why| Problem::new(Code::BadConfig, why))?;
        let scratch = tempfile::tempdir_in(cell.out()).map_err(Error::io(cell.out()))?;
        let git_dir = scratch.path();
        self.mirror.lend_objects(git_dir, &self.start, CONFIG)?;
        self.index.write(&git_dir.join("index"))?;
        write(&git_dir.join("info/exclude"), exclusions(skip))?;

        let process = cell.command("bash", ["-c", SCRIPT, "bash", &self.start]).timeout(TIME).stdin([]);
        let process = process.with_owners_id();
        let process =
            process.env_path("GIT_DIR", git_dir).env_path("GIT_WORK_TREE", &self.dir).env("LC_ALL", "C");
        let process = ISOLATION.into_iter().fold(process, |process, (name, value)| process.env(name, value));
        let process = self.reads().into_iter().fold(process, |process, path| process.read(path));
        let mut tree = match self.import(process.spawn().await?).await? {
            Ok(tree) => tree,
            refused => return Ok(refused),
        };

        let changes = self.mirror.changes(&self.start, tree.as_str()).await?;
        let (left, taken): (Vec<_>, Vec<_>) =
            changes.iter().partition(|change| skipped.matches(&change.path));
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

    async fn import(&self, mut child: Child) -> Result<Result<TreeId, Refusal>> {
        let mut output = BufReader::new(child.stdout.take().expect("a spawned process has an output"));
        let mut line = Vec::new();
        (&mut output).take(65).read_until(b'\n', &mut line).await.map_err(Error::io(&self.dir))?;
        let tree = String::from_utf8_lossy(line.trim_ascii_end()).into_owned();
        let limit = format!("--max-input-size={PACK_BYTES}");
        let received = match is_object_name(&tree) {
            true => Some(pack::receive(output, |name| self.mirror.git(name), &["--strict", &limit]).await),
            false => None,
        };
        let ended = child.wait().await?;
        let detail = match received {
            _ if ended.timed_out => format!("git was still reading them after {} s", TIME.as_secs()),
            Some(Ok(())) => return Ok(Ok(TreeId(tree))),
            Some(Err(Error::Git { detail, .. })) if detail.contains("exceeds maximum") => {
                format!("together they are over {} MiB", PACK_BYTES >> 20)
            }
            Some(Err(Error::Git { detail, .. })) => complaint(&ended.bytes).unwrap_or(detail),
            Some(Err(error)) => return Err(error),
            None => complaint(&ended.bytes).unwrap_or_else(|| "git could not read them".to_owned()),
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

/// Spares git from reading what will be left out anyway. Only patterns that mean the same to git are passed on.
fn exclusions(skip: &[String]) -> String {
    let is_plain = |pattern: &&String| {
        !pattern.contains(|c: char| c.is_control() || "\\{[".contains(c))
            && pattern.trim() == pattern.as_str()
    };
    let skipped =
        skip.iter().filter(is_plain).map(|pattern| format!("/{}\n", pattern.trim_start_matches("./")));
    skipped.chain([LITTER.to_owned()]).collect()
}

/// Whatever this opens is kept only if it has the hash that it is named for.
fn open_plain(path: &Path) -> Option<File> {
    fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file).and_then(|_| File::open(path).ok())
}
