//! One fresh checkout, and the commands that have run in it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crossing_git::Start;
use crossing_git::workspace::{Workspace, Workspaces, longest_step};
use crossing_model::{Activity, Config, Failure, FeatureId, Observation, Reporter};
use crossing_sandbox::{Output, exclusive_turn};

use crate::shots::{self, Shot};
use crate::task::Task;
use crate::traces::{self, Moment};
use crate::{Stop, blocking, find_browser};

/// What every checkout of one examination is made from.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub workspaces: &'a Workspaces,
    pub config: &'a Config,
    /// The unmerged features whose files are in it. Only they may share its setup.
    pub unmerged: &'a [FeatureId],
    pub reporter: &'a Reporter,
}

/// The checkout is made when the first command needs it.
pub struct Site<'a> {
    pub job: Job<'a>,
    start: Start,
    is_base: bool,
    workspace: Option<Workspace>,
    /// Just before the first command.
    began: Option<Moment>,
    runs: Vec<Run>,
    /// Shared with its twins.
    borrowed_setup: Arc<AtomicBool>,
}

#[derive(Clone)]
pub struct Run {
    pub observed: Observation,
    /// What it left in `$CROSSING_SHOTS`, or why that is refused.
    pub shots: Result<Vec<Shot>, String>,
}

impl Run {
    pub fn pictures(&self) -> &[Shot] {
        self.shots.as_deref().unwrap_or_default()
    }
}

impl<'a> Site<'a> {
    pub fn commit(job: Job<'a>, start: Start) -> Self {
        let (runs, borrowed_setup) = Default::default();
        Self { job, start, is_base: false, workspace: None, began: None, runs, borrowed_setup }
    }

    pub fn base(job: Job<'a>, start: Start) -> Self {
        Self { is_base: true, ..Self::commit(job, start) }
    }

    /// Throws the checkout away, with all that commands left in it and in its home.
    pub fn reset(&mut self) {
        (self.workspace, self.began) = (None, None);
        self.runs.clear();
    }

    /// Another checkout of the same files. It need not repeat the first command, which found this one untouched.
    pub fn twin(&self) -> Self {
        let runs = self.runs.iter().take(1).cloned().collect();
        Self {
            runs,
            borrowed_setup: self.borrowed_setup.clone(),
            ..Self::commit(self.job, self.start.clone())
        }
    }

    /// See [`Workspace::borrows_setup`].
    pub fn has_borrowed_setup(&self) -> bool {
        self.borrowed_setup.load(Ordering::Relaxed)
    }

    /// Nothing, if commands have left no trace. Otherwise the files of the commit that they have rewritten.
    pub async fn traces(&self) -> Result<Option<Vec<String>>, Stop> {
        let Some((workspace, began)) = self.workspace.as_ref().zip(self.began) else { return Ok(None) };
        let [work, home] = [workspace.cell().work(), workspace.cell().home()].map(PathBuf::from);
        let Some(work) = blocking(move || traces::any_since(began, &work, &home).then_some(work)).await
        else {
            return Ok(None);
        };
        let files = self.job.workspaces.mirror().files(&self.start.head).await.map_err(Stop::desktop)?;
        Ok(Some(blocking(move || traces::rewritten(began, &work, files)).await))
    }

    /// A command that has already run here is not run again.
    pub async fn run(&mut self, task: &Task, keep_shots: bool) -> Result<Run, Stop> {
        let mut run = match self.runs.iter().find(|run| task.repeats(&run.observed.run)) {
            Some(run) => run.clone(),
            None => self.execute(task, keep_shots).await?,
        };
        run.observed.name.clone_from(&task.name);
        Ok(run)
    }

    async fn execute(&mut self, task: &Task, keep_shots: bool) -> Result<Run, Stop> {
        let Job { workspaces, reporter, .. } = self.job;
        let browser = task.needs_browser().then(find_browser).transpose().map_err(Stop::Problem)?;
        let workspace = match self.workspace.take() {
            Some(workspace) => workspace,
            None => self.open().await?,
        };
        let workspace = self.workspace.insert(workspace);
        let for_step = longest_step(self.job.config).filter(|_| task.may_ask_for_steps());
        let cell = if for_step.is_some() { workspace.cell_with_steps() } else { workspace.cell().clone() };

        // Its name cannot be guessed, so no earlier command can have filled it or put a link in its place.
        let folder =
            tempfile::Builder::new().prefix("shots-").tempdir_in(cell.out()).map_err(Stop::disk)?.keep();
        self.began.get_or_insert(Moment::from(&folder.metadata().map_err(Stop::disk)?));
        let mut process = cell
            .shell(&task.run)
            .env_path(shots::VARIABLE, &folder)
            .timeout(Duration::from_secs(task.timeout_seconds).saturating_add(for_step.unwrap_or_default()))
            .unconfined(!task.confined)
            .with_services()
            .reporter(reporter.clone());
        if let Some(installed) = browser.and_then(|file| Some(file.canonicalize().ok()?.parent()?.to_owned()))
        {
            process = process.read(installed);
        }

        let place = if self.is_base { ", on the base" } else { "" };
        let turn = exclusive_turn(task.exclusive).await;
        reporter(Activity::Step { step: task.step, detail: task.run.clone(), on_base: self.is_base });
        let process = process.holding(turn);
        let output = if task.confined {
            process.output().await.map_err(Stop::desktop)?
        } else if let Err(why) = workspace.before_unconfined().await.map_err(Stop::desktop)? {
            drop(process);
            Output {
                bytes: format!("It was not run outside the sandbox. {why}\n").into(),
                ..Output::default()
            }
        } else {
            let output = process.output().await.map_err(Stop::desktop)?;
            workspace.after_unconfined().await.map_err(Stop::desktop)?;
            output
        };

        let (blobs, out, task) = (workspaces.blobs().clone(), cell.out().to_owned(), task.clone());
        let on_base = self.is_base;
        let run = blocking(move || {
            let name = format!("{}{place}", task.name);
            let observed = Observation { on_base, ..output.observation(&name, &task.run, &*blobs) };
            let folder = PathBuf::from(folder.file_name().unwrap_or_default());
            let shots = if keep_shots { shots::collect(&out, &folder, &*blobs) } else { Ok(Ok(Vec::new())) };
            Ok::<_, Stop>(Run { observed, shots: shots.map_err(Stop::disk)? })
        })
        .await?;
        reporter(Activity::Observed { observed: run.observed.clone() });
        self.runs.push(run.clone());
        Ok(run)
    }

    async fn open(&self) -> Result<Workspace, Stop> {
        let Job { workspaces, config, unmerged, reporter } = self.job;
        let mut opened =
            workspaces.open(config, &self.start, unmerged, reporter.clone()).await.map_err(Stop::desktop)?;
        if opened.is_err() && self.is_base {
            // A new project's first feature brings the very manifest that setup needs.
            reporter(Activity::Notice {
                text: "Setup fails on the base, so commands run there without it.".into(),
            });
            let mut bare = config.clone();
            bare.workspace.setup = None;
            opened = workspaces
                .open(&bare, &self.start, unmerged, reporter.clone())
                .await
                .map_err(Stop::desktop)?;
        }
        let workspace = opened.map_err(|observed| Failure::Setup { observed })?;
        self.borrowed_setup.fetch_or(workspace.borrows_setup(), Ordering::Relaxed);
        Ok(workspace)
    }
}
