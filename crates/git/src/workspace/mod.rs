//! A job's workspace: its own checkout, the owner's untracked files that it needs, and what setup makes.
//!
//! Invariants:
//! - Setup runs confined, and a result made from unmerged code serves only trees that contain that code.
//! - Every job gets a real copy, and the daemon follows no link that a commit or a job has left.
//! - No step runs unconfined on files that a running job can change, or past a link that confined work has left.

mod cache;
mod cargo;
mod files;
mod folder;
mod guard;
mod harvest;
mod keep;
mod leaks;
mod room;
mod setup;
mod spare;
mod steps;
mod untracked;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crossing_model::{BlobSink, Code, Config, FeatureId, Observation, Patterns, Problem, Reporter};
use crossing_sandbox::{Cell, Policy, Sandbox, Secrets, registries};
use tokio::sync::Semaphore;

pub use self::cache::Budget;
use self::cache::{Cache, Inputs};
use self::folder::{Folder, Folders};
use self::guard::Guard;
pub use self::keep::remove_folder;
pub use self::room::Room;
use self::spare::Spare;
pub use self::spare::Spares;
use self::steps::Origin;
pub use self::steps::longest_step;
use self::untracked::Untracked;
use crate::{Checkout, Error, Mirror, Result, Skip, Start, TreeId};

/// One project's workspaces.
#[derive(Clone)]
pub struct Workspaces {
    mirror: Mirror,
    sandbox: Sandbox,
    scratch: Folders,
    cache: Arc<Cache>,
    budget: Budget,
    blobs: Arc<dyn BlobSink>,
    secrets: Secrets,
    spares: Spares,
    spare_permits: Arc<Semaphore>,
    strict: bool,
}

/// Its folder is removed once it, its cell and their processes are gone.
#[derive(Clone)]
pub struct Workspace {
    cell: Cell,
    checkout: Arc<Checkout>,
    skip: Arc<Skip>,
    folder: Arc<Folder>,
    /// No file of the checkout is older.
    began: SystemTime,
    /// What its result of setup was looked up by.
    inputs: Option<Inputs>,
    borrows_setup: bool,
    /// Present if there is a step to ask for.
    origin: Option<Arc<Origin>>,
    /// Present if anything may run unconfined.
    guard: Option<Arc<Guard>>,
}

/// What a workspace is opened for.
struct Opening<'a> {
    config: &'a Config,
    start: &'a Start,
    untracked: Arc<Untracked>,
    reporter: Reporter,
}

impl Workspaces {
    /// Both folders are this value's alone. What a killed daemon left in them is removed.
    pub fn new(
        mirror: Mirror,
        sandbox: Sandbox,
        scratch_dir: impl Into<PathBuf>,
        cache_dir: impl Into<PathBuf>,
        blobs: Arc<dyn BlobSink>,
    ) -> Self {
        let scratch = Folders::new(scratch_dir.into());
        drop(scratch.existing());
        let cache = Arc::new(Cache::load(scratch.beside(cache_dir.into())));
        Self {
            mirror,
            sandbox,
            scratch,
            cache,
            budget: Budget::default(),
            blobs,
            secrets: Secrets::default(),
            spares: Spares::default(),
            spare_permits: Arc::new(Semaphore::new(spare::MOST)),
            strict: false,
        }
    }

    #[must_use]
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// The same, with no workspace that [borrows its setup](Workspace::borrows_setup).
    #[must_use]
    pub fn strict(&self) -> Self {
        Self { strict: true, ..self.clone() }
    }

    /// Text that changes with what a workspace has from outside its commit: the toolchains and the `copy` files.
    pub async fn surroundings(&self, config: &Config) -> Result<String> {
        let repository = self.mirror.repository();
        let copied = Untracked::find(repository, &config.workspace).await?.fingerprint();
        Ok(self.sandbox.toolchain_fingerprint(&[repository.root().to_owned()]) + &copied)
    }

    pub fn mirror(&self) -> &Mirror {
        &self.mirror
    }

    pub fn blobs(&self) -> &Arc<dyn BlobSink> {
        &self.blobs
    }

    /// Those of the project's `copy` files and agents, as far as any workspace has met them.
    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    /// `unmerged` lists every unmerged feature whose work is in the tree: none for the target branch.
    /// The inner error is a setup that failed.
    pub async fn open(
        &self,
        config: &Config,
        start: &Start,
        unmerged: &[FeatureId],
        reporter: Reporter,
    ) -> Result<Result<Workspace, Observation>> {
        let untracked = Arc::new(Untracked::find(self.mirror.repository(), &config.workspace).await?);
        let opening = Opening { config, start, untracked, reporter };
        let spare = match self.spares.take().await {
            Some(spare) if self.mirror.can_move(spare.commit.as_ref(), start).await? => spare,
            _ => Spare::empty(self.scratch.create()?),
        };
        let mut workspace = self.check_out(&spare, &opening).await?;
        workspace.origin = longest_step(config).map(|_| {
            Arc::new(Origin {
                workspaces: self.clone(),
                config: config.clone(),
                start: start.clone(),
                unmerged: unmerged.to_vec(),
                reporter: opening.reporter.clone(),
            })
        });
        if config.has_unconfined_step() {
            let owners = self.mirror.repository().root().to_owned();
            workspace.guard = Some(Guard::new(workspace.cell.clone(), owners).await?);
        }
        if let Err(failed) = setup::apply(self, &opening, &mut workspace, unmerged, spare.setup).await? {
            return Ok(Err(failed));
        }
        if let Some(guard) = workspace.guard.clone().filter(|_| config.workspace.setup.is_some()) {
            guard.after_setup().await?;
        }
        Ok(Ok(workspace))
    }

    /// Resolves when every workspace has been dropped and its folder removed.
    pub async fn emptied(&self) {
        self.scratch.emptied().await;
    }

    /// A workspace as it is before setup.
    async fn check_out(&self, spare: &Spare, opening: &Opening<'_>) -> Result<Workspace> {
        let (folder, began) = (spare.folder.clone(), spare.began);
        let (config, owners) = (opening.config, self.mirror.repository().root().to_owned());
        let mut policy = policy(folder.path(), config, &owners).map_err(Error::io(folder.path()))?;
        let checkout = self.mirror.checkout_over(&policy.work, opening.start, spare.commit.as_ref()).await?;

        policy.read.splice(..0, checkout.reads());
        let mut policy = Policy {
            reporter: Some(opening.reporter.clone()),
            secrets: self.secrets.clone(),
            keep: Some(folder.clone()),
            ..policy
        };
        let (sandbox, untracked) = (self.sandbox.clone(), opening.untracked.clone());
        let (cell, paths) = blocking(move || {
            untracked.teach(&policy.secrets);
            let copied = untracked.copy_into(&policy.work)?;
            policy.hosts.extend(registries(&owners));
            Ok((sandbox.cell(policy), copied))
        })
        .await?;
        Ok(Workspace {
            cell,
            checkout: Arc::new(checkout),
            skip: Arc::new(Skip { patterns: config.workspace.cache.clone(), paths }),
            folder,
            began,
            inputs: None,
            borrows_setup: false,
            origin: None,
            guard: None,
        })
    }
}

impl Workspace {
    pub fn cell(&self) -> &Cell {
        &self.cell
    }

    /// Whether its setup ran on an unmerged tree other than its own, and so perhaps on code that the owner never sees.
    pub fn borrows_setup(&self) -> bool {
        self.borrows_setup
    }

    /// What the agent left, now in the mirror. The inner error says why it is no acceptable tree.
    pub async fn take_tree(&self) -> Result<Result<TreeId, String>> {
        self.checkout.take_tree(&self.cell, &self.skip).await
    }
}

/// What `config` allows a project's commands, in folders under `root`. `owners` is the owner's checkout.
pub fn policy(root: &Path, config: &Config, owners: &Path) -> std::io::Result<Policy> {
    Ok(Policy {
        read: config.sandbox.read.iter().map(Into::into).collect(),
        hidden: vec![owners.to_owned()],
        hosts: config.sandbox.hosts.clone(),
        ports: config.sandbox.ports.clone(),
        services: config.services.clone(),
        ..Policy::create(root)?
    })
}

fn patterns(list: &[String]) -> Result<Patterns> {
    Ok(Patterns::new(list).map_err(|why| Problem::new(Code::BadConfig, why))?)
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let ended = tokio::task::spawn_blocking(work).await;
    ended.map_err(|error| Problem::new(Code::Internal, format!("A workspace was not prepared: {error}.")))?
}
