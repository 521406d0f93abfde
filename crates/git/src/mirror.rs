//! The daemon's bare repository, and what passes between it and the owner's.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crossing_model::{CommitId, FeatureId};

use crate::command::Git;
use crate::files::{TEMPORARY, make_dir, read_line, replace, sweep};
use crate::guard::Guard;
use crate::names::{feature_ref, hex};
use crate::remote::{FETCHED, Pace};
use crate::settings::Settings;
use crate::{Repository, Result, TreeId, git_dir, pack};

/// Most of what is here has no ref: the store names it. So nothing may ever be pruned.
const CONFIG: &str = "[core]\nbare = true\nfsync = committed\n[gc]\npruneExpire = never\n";

/// One ref for each branch, at the commit last fetched.
const SEEN: &str = "refs/seen";

const SETTINGS_LIFETIME: Duration = Duration::from_secs(60);

/// Cheap to clone, and safe for jobs that run at once.
#[derive(Clone)]
pub struct Mirror(Arc<Shared>);

struct Shared {
    dir: PathBuf,
    repository: Repository,
    fetching: tokio::sync::Mutex<()>,
    settings: tokio::sync::Mutex<Option<(Instant, Arc<Settings>)>>,
    memory: Mutex<Memory>,
    pace: tokio::sync::Mutex<Pace>,
}

/// What saves a process the next time.
#[derive(Default)]
pub(crate) struct Memory {
    pub trees: HashMap<CommitId, TreeId>,
    pub submodules: HashMap<String, Mirror>,
    pub signing_failed: Option<Instant>,
    moved_to: Option<&'static Repository>,
}

impl Mirror {
    /// The first [`Self::look`] makes `dir`, which is an absolute path.
    pub fn new(dir: impl Into<PathBuf>, repository: Repository) -> Self {
        let (fetching, settings, memory, pace) = Default::default();
        Self(Arc::new(Shared { dir: dir.into(), repository, fetching, settings, memory, pace }))
    }

    /// Removes the temporary files that a killed daemon left and, if it `was_working`, those of its gits. Nothing may
    /// be using the mirror yet.
    pub fn sweep(&self, was_working: bool) {
        let mut swept = vec![sweep(self.dir(), &[TEMPORARY]), sweep(&self.dir().join(SEEN), &[TEMPORARY])];
        if was_working {
            let objects = self.dir().join("objects");
            let inner = fs::read_dir(&objects).into_iter().flatten().flatten().map(|entry| entry.path());
            swept.extend(inner.chain([objects]).map(|folder| sweep(&folder, &[TEMPORARY, "tmp_"])));
        }
        for error in swept.into_iter().filter_map(Result::err) {
            tracing::warn!(%error, "temporary file not removed");
        }
    }

    pub fn repository(&self) -> &Repository {
        self.remember(|memory| memory.moved_to).unwrap_or(&self.0.repository)
    }

    /// The owner's repository is in another place from now on, for running jobs too.
    pub fn follow(&self, repository: Repository) {
        self.remember(|memory| {
            // Jobs may still be borrowing the last place, so each move keeps one path until the daemon ends.
            memory.moved_to = Some(Box::leak(Box::new(repository)));
            memory.submodules.clear();
        });
    }

    /// The branch's head, which is in the mirror afterwards. It starts no process unless the branch has moved.
    pub async fn look(&self, branch: &str, known: Option<&CommitId>) -> Result<CommitId> {
        self.tidy_after_kill().await;
        let head = self.repository().branch_head(branch).await?;
        if known != Some(&head) || !self.exists_on_disk() {
            self.fetch(branch, &head).await?;
        }
        Ok(head)
    }

    /// Points `refs/crossing/features/ID` in the owner's repository at `commit`.
    pub async fn keep(&self, feature: &FeatureId, commit: &CommitId) -> Result<()> {
        self.keep_as(&feature_ref(feature)?, commit).await
    }

    pub(crate) async fn keep_as(&self, name: &str, commit: &CommitId) -> Result<()> {
        let update = format!("update {name} {}\n", hex(commit)?);
        if self.repository().read_ref(name).await?.as_ref() == Some(commit) {
            return Ok(());
        }
        // A `git gc` may come in between, or the repository may just be moving.
        if self.put_ref(commit, &update).await.is_ok() { Ok(()) } else { self.put_ref(commit, &update).await }
    }

    async fn put_ref(&self, commit: &CommitId, update: &str) -> Result<()> {
        self.repository().collected().await;
        let shared = self.shared_heads().await?;
        self.send(commit, &shared).await?;
        Guard::take(self).await?.update_refs(self.repository().git("update-ref"), update).await?;
        self.send_again_after_gc(commit, &shared).await
    }

    /// Brings `commit` in from the owner's repository, and remembers it under `name`.
    pub(crate) async fn fetch(&self, name: &str, commit: &CommitId) -> Result<()> {
        let _one_at_a_time = self.0.fetching.lock().await;
        let seen = read_line(&self.seen_path(name));
        if seen.as_deref() == Some(hex(commit)?) {
            return Ok(());
        }
        if !self.exists_on_disk() {
            make_dir(&self.dir().join(SEEN))?;
            git_dir::create(self.dir(), commit.as_str(), "refs/heads/unborn", CONFIG)?;
        }
        let mut wanted: String =
            self.adopt_shallow()?.iter().map(|end| format!("--shallow {end}\n")).collect();
        wanted += &format!("{commit}\n");
        let transfer =
            |revisions| pack::transfer(|name| self.repository().git(name), |name| self.git(name), revisions);
        // The commit last seen may since have been reset away and pruned.
        let caught_up = match seen {
            Some(seen) => transfer(format!("{wanted}^{seen}\n")).await.is_ok(),
            None => false,
        };
        if !caught_up {
            // So that a mirror which is made anew has the waiting features again.
            let kept = ["--format=%(objectname)", "refs/crossing/features", "refs/crossing/builds"];
            wanted +=
                &String::from_utf8_lossy(&self.repository().git("for-each-ref").args(kept).run().await?);
            transfer(wanted).await?;
        }
        self.mark_seen(name, commit)
    }

    /// Gives the owner's repository all that `commit` needs, given that both sides have `shared`.
    pub(crate) async fn send(&self, commit: &CommitId, shared: &[CommitId]) -> Result<()> {
        let revisions = shared.iter().fold(format!("{commit}\n"), |lines, head| format!("{lines}^{head}\n"));
        self.send_lfs(&revisions).await?;
        pack::transfer(|name| self.git(name), |name| self.repository().git(name), revisions).await
    }

    /// The target branches as they are now: of what they were before, the owner may have pruned anything.
    pub(crate) async fn shared_heads(&self) -> Result<Vec<CommitId>> {
        let entries = fs::read_dir(self.dir().join(SEEN)).into_iter().flatten().flatten();
        let names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        let mut heads = Vec::new();
        for branch in names.iter().map(|name| name.replace("%2F", "/").replace("%25", "%")) {
            let name =
                if branch.starts_with(FETCHED) { branch.clone() } else { format!("refs/heads/{branch}") };
            if let Ok(Some(head)) = self.repository().read_ref(&name).await {
                self.fetch(&branch, &head).await?;
                heads.push(head);
            }
        }
        Ok(heads)
    }

    /// Where history ends here: wherever it has ever ended in the owner's shallow clone.
    fn adopt_shallow(&self) -> Result<BTreeSet<String>> {
        let ends = |git_dir: &Path| -> BTreeSet<String> {
            read_line(&git_dir.join("shallow")).unwrap_or_default().lines().map(str::to_owned).collect()
        };
        let known = ends(self.dir());
        let all = &known | &ends(&self.repository().worktree()?.common);
        if all != known {
            replace(
                &self.dir().join("shallow"),
                all.iter().map(|end| format!("{end}\n")).collect::<String>(),
            )?;
        }
        Ok(all)
    }

    pub(crate) fn mark_seen(&self, name: &str, commit: &CommitId) -> Result<()> {
        replace(&self.seen_path(name), format!("{commit}\n"))
    }

    /// Without folders, so that `release` can follow `release/1`.
    fn seen_path(&self, name: &str) -> PathBuf {
        self.dir().join(SEEN).join(name.replace('%', "%25").replace('/', "%2F"))
    }

    fn exists_on_disk(&self) -> bool {
        self.dir().join("HEAD").exists()
    }

    pub(crate) fn dir(&self) -> &Path {
        &self.0.dir
    }

    pub(crate) fn git(&self, name: &'static str) -> Git {
        Git::isolated(self.dir(), self.dir(), name)
    }

    pub(crate) fn pace(&self) -> &tokio::sync::Mutex<Pace> {
        &self.0.pace
    }

    pub(crate) fn scratch(&self) -> Result<tempfile::TempDir> {
        tempfile::tempdir_in(self.dir()).map_err(crate::Error::io(self.dir()))
    }

    pub(crate) fn remember<T>(&self, with: impl FnOnce(&mut Memory) -> T) -> T {
        with(&mut self.0.memory.lock().expect("nothing panics while it holds the memory"))
    }

    pub(crate) async fn settings(&self) -> Result<Arc<Settings>> {
        let mut cached = self.0.settings.lock().await;
        // An agent's work must become a commit even if the repository has just been moved.
        if let Some((read_at, settings)) = &*cached
            && (read_at.elapsed() < SETTINGS_LIFETIME || self.repository().check_there().is_err())
        {
            return Ok(settings.clone());
        }
        let settings = Arc::new(Settings::read(self.repository()).await?);
        *cached = Some((Instant::now(), settings.clone()));
        Ok(settings)
    }
}
