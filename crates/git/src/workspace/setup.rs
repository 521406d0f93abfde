//! `[workspace] setup`: run once for each set of inputs, and copied to every job.
//!
//! It runs in a workspace of its own, so the first job gets exactly what the later ones get.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crossing_model::{Activity, CommitId, Config, Digest, FeatureId, Observation, Step};

use super::cache::{Inputs, Label, Lease};
use super::folder::Folder;
use super::harvest::Before;
use super::spare::Spare;
use super::{Opening, Untracked, Workspace, Workspaces, blocking, cargo, files, patterns};
use crate::command::{Git, fields};
use crate::{Error, Result, Start};

const TIMEOUT: Duration = Duration::from_secs(3600);

/// Lockfiles, manifests and whatever else decides what a package manager installs.
const MANIFESTS: &[&str] = &[
    "**/*{.lock,.lockb,.lockfile,-lock.json,-lock.yaml}",
    "**/{package.json,npm-shrinkwrap.json,pnpm-workspace.yaml,.npmrc,.yarnrc,.yarnrc.yml,bunfig.toml}",
    "**/{patches/*.patch,*.prisma}",
    "**/{Cargo.toml,rust-toolchain,rust-toolchain.toml,.cargo/config.toml}",
    "**/{pyproject.toml,setup.py,setup.cfg,Pipfile,*requirements*.txt,requirements/*.txt,constraints*.txt}",
    "**/{go.mod,go.sum,go.work,go.work.sum}",
    "**/{*.gradle,*.gradle.kts,gradle.properties,gradle-wrapper.properties,*.versions.toml,pom.xml}",
    "**/{pubspec.yaml,Package.swift,Package.resolved,Podfile,Gemfile,*.gemspec,composer.json,mix.exs}",
    "**/{.nvmrc,.node-version,.python-version,.ruby-version,.tool-versions,mise.toml,.mise.toml,Makefile}",
];

/// The checkout's files by path, with their modes and object names.
pub type Tracked = BTreeMap<String, String>;

const SUBMODULE_MODE: &str = "160000";

/// A workspace's own copy of a result, beside its checkout, where no command can reach.
pub struct Copied {
    dir: PathBuf,
    label: Label,
}

pub fn copy(lease: &Lease, folder: &Folder) -> Result<Copied> {
    let copy = || {
        let dir = tempfile::tempdir_in(folder.path())?.keep();
        files::copy_into(&lease.dir, &dir).map(|()| Copied { dir, label: lease.label.clone() })
    };
    copy().map_err(Error::io(folder.path()))
}

impl Copied {
    /// Dates the checkout's files for it, and moves what lies under `part` of it into the workspace.
    fn install(&self, part: &str, workspace: &Workspace, tracked: &Tracked) -> Result<()> {
        let (work, home) = (workspace.cell.work(), workspace.cell.home());
        // Cargo and make would take what another tree built later for a build of this one.
        if self.label.made >= workspace.began {
            let time = self.label.made.max(SystemTime::now());
            tracked.keys().for_each(|path| files::date(work, path, time));
        }
        if !self.label.targets.is_empty() {
            cargo::restore_times(&self.dir, work, tracked);
        }
        let parts = [("made", work), ("home", home)].map(|(name, to)| (self.dir.join(part).join(name), to));
        let mut parts = parts.iter().filter(|(from, _)| from.exists());
        parts.try_for_each(|(from, to)| files::move_into(from, to).map_err(Error::io(to)))
    }
}

/// `ready` is used if it serves.
pub async fn apply(
    workspaces: &Workspaces,
    opening: &Opening<'_>,
    workspace: &mut Workspace,
    unmerged: &[FeatureId],
    ready: Option<Copied>,
) -> Result<Result<(), Observation>> {
    let Some(command) = &opening.config.workspace.setup else { return Ok(Ok(())) };
    let setup = Setup { workspaces, opening, command };
    let tracked = tracked(workspace.cell.work()).await?;
    let inputs = setup.inputs(workspace, &tracked, unmerged.iter().cloned().collect()).await?;
    let copied = match ready.filter(|ready| ready.label.inputs.serves(&inputs)) {
        Some(ready) => ready,
        None => {
            let lease = match workspaces.cache.find(&inputs).await {
                Ok(lease) => lease,
                Err(turn) => match setup.make(&inputs).await? {
                    Ok((folder, label)) => turn.store(&folder, label).map_err(Error::io(folder.path()))?,
                    Err(failed) => return Ok(Err(failed)),
                },
            };
            let (cache, budget, folder) =
                (workspaces.cache.clone(), workspaces.budget, workspace.folder.clone());
            blocking(move || {
                cache.evict(budget);
                copy(&lease, &folder)
            })
            .await?
        }
    };
    workspace.borrows_setup = copied.label.inputs.is_borrowed_by(&inputs.tree);
    workspace.inputs = Some(inputs);
    let (partial, own) = (copied.label.partial, workspace.clone());
    blocking(move || copied.install("", &own, &tracked)).await?;
    if partial { setup.run(workspace).await } else { Ok(Ok(())) }
}

impl Workspaces {
    /// Runs setup again on `target`, if it built a Cargo project at another commit for `like`. Jobs get the old result
    /// meanwhile, and keep getting it if this fails or is dropped.
    pub async fn build_again(&self, config: &Config, like: &Workspace, target: &CommitId) -> Result<()> {
        let _one_at_a_time = self.cache.building.lock().await;
        let found = like.inputs.as_ref().and_then(|inputs| self.cache.finished(inputs));
        let label = found.map(|lease| lease.label.clone()).filter(|label| !label.targets.is_empty());
        let Some((Label { inputs, .. }, command)) = label.zip(config.workspace.setup.as_ref()) else {
            return Ok(());
        };
        if !inputs.unmerged.is_empty() || inputs.tree == self.mirror.tree_of(target).await?.as_str() {
            return Ok(());
        }
        let untracked = Arc::new(Untracked::find(self.mirror.repository(), &config.workspace).await?);
        let opening =
            Opening { config, start: &Start::at(target.clone()), untracked, reporter: Arc::new(drop) };
        if let Ok((folder, label)) =
            (Setup { workspaces: self, opening: &opening, command }).make(&inputs).await?
        {
            self.cache.add(&folder, label).map_err(Error::io(folder.path()))?;
            self.cache.evict(self.budget);
        }
        Ok(())
    }
}

/// Only before a job has run in `work`, since git reads its configuration.
async fn tracked(work: &Path) -> Result<Arc<Tracked>> {
    let listed = Git::isolated(work, &work.join(".git"), "ls-files").args(["-z", "--stage"]).run().await?;
    let entry =
        |line: String| line.split_once('\t').map(|(object, path)| (path.to_owned(), object.to_owned()));
    Ok(Arc::new(fields(&listed).filter_map(entry).collect()))
}

struct Setup<'a> {
    workspaces: &'a Workspaces,
    opening: &'a Opening<'a>,
    command: &'a str,
}

impl Setup<'_> {
    async fn run(&self, workspace: &Workspace) -> Result<Result<(), Observation>> {
        let report = &self.opening.reporter;
        report(Activity::Step { step: Step::Setup, detail: self.command.to_owned(), on_base: false });
        let output = workspace.cell.shell(self.command).timeout(TIMEOUT).output().await?;
        let (command, blobs) = (self.command.to_owned(), self.workspaces.blobs.clone());
        let observed = blocking(move || Ok(output.observation("setup", &command, &*blobs))).await?;
        report(Activity::Observed { observed: observed.clone() });
        Ok(if observed.passed() { Ok(()) } else { Err(observed) })
    }

    async fn inputs(
        &self,
        workspace: &Workspace,
        tracked: &Tracked,
        unmerged: BTreeSet<FeatureId>,
    ) -> Result<Inputs> {
        let tree = self.workspaces.mirror.tree_at(self.opening.start).await?.to_string();
        let manifests = patterns(&MANIFESTS.iter().map(|pattern| pattern.to_string()).collect::<Vec<_>>())?;
        // A script that the command names is part of the command.
        let named = crossing_model::named_paths(self.command);
        let matters = |(path, object): &(&String, &String)| {
            manifests.matches(path) || named.contains(*path) || object.starts_with(SUBMODULE_MODE)
        };
        let tools = (
            self.command,
            &self.opening.config.workspace.cache,
            workspace.cell.toolchain_fingerprint(),
            self.opening.untracked.fingerprint(),
        );
        let tools = Digest::of(&serde_json::to_vec(&tools).expect("texts serialise"));
        let all = (&tools, tracked.iter().filter(matters).collect::<Vec<_>>());
        let hash = Digest::of(&serde_json::to_vec(&all).expect("texts serialise"));
        Ok(Inputs { hash, tools, tree, unmerged, strict: self.workspaces.strict })
    }

    /// An earlier result only saves time, so it is never the cause of a failure.
    async fn make(&self, wanted: &Inputs) -> Result<Result<(Arc<Folder>, Label), Observation>> {
        if let Some(seed) = self.workspaces.cache.seed(wanted)
            && let Ok(Ok(made)) = self.make_from(Some(seed), wanted).await
        {
            return Ok(Ok(made));
        }
        self.make_from(None, wanted).await
    }

    async fn make_from(
        &self,
        seed: Option<Lease>,
        wanted: &Inputs,
    ) -> Result<Result<(Arc<Folder>, Label), Observation>> {
        let spare = Spare::empty(self.workspaces.cache.folders.create()?);
        let own = self.workspaces.check_out(&spare, self.opening).await?;
        let tracked = tracked(own.cell.work()).await?;
        let inputs = self.inputs(&own, &tracked, wanted.unmerged.clone()).await?;
        let (cache, cold_bytes) =
            (&self.opening.config.workspace.cache, seed.as_ref().map(|it| it.label.cold_bytes));
        let (workspace, names_nothing, cache) = (own.clone(), cache.is_empty(), patterns(cache)?);
        let before = blocking(move || {
            if let Some(seed) = seed {
                let copied = copy(&seed, &workspace.folder)?;
                cargo::reduce(&copied.dir, &seed.label.targets).map_err(Error::io(&copied.dir))?;
                copied.install("seed", &workspace, &tracked)?;
                files::remove(&copied.dir).map_err(Error::io(&copied.dir))?;
            }
            Ok(Before::take(&workspace, tracked, names_nothing))
        })
        .await?;
        if let Err(failed) = self.run(&own).await? {
            return Ok(Err(failed));
        }
        blocking(move || {
            let label = before.harvest(&own, &cache, inputs).map_err(Error::io(own.folder.path()))?;
            Ok(Ok((own.folder, Label { cold_bytes: cold_bytes.unwrap_or(label.bytes), ..label })))
        })
        .await
    }
}
