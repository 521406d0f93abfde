//! The order in which evidence is gathered.

use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::SystemTime;

use crossing_git::Start;
use crossing_git::workspace::{Workspaces, longest_step};
use crossing_model::{
    Activity, Change, Claim, CommitId, Config, Evidence, ExtraFile, Failure, FeatureId, Ownership, Problem,
    Reporter, Scenario, When,
};

use crate::passes::{Known, Pass, Passes};
use crate::screens::{self, BaseCache};
use crate::site::{Job, Run, Site};
use crate::task::Task;
use crate::{Stop, blocking, checks, claims, manifest, notes, scenarios, since};

/// A card has no use for more.
const MAX_REWRITTEN: usize = 200;

/// Makes the evidence of one project.
#[derive(Clone)]
pub struct Examiner {
    pub(crate) workspaces: Workspaces,
    pub(crate) bases: Arc<BaseCache>,
    passes: Arc<Passes>,
    /// So that features which fail together ask about their target once.
    checking_target: Arc<tokio::sync::Mutex<()>>,
}

/// One feature at one commit.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub config: &'a Config,
    pub feature: &'a FeatureId,
    /// The unmerged features in its base.
    pub under: &'a [FeatureId],
    /// The commit of the target branch that its base is built on.
    pub target: &'a CommitId,
    pub base: &'a CommitId,
    pub commit: &'a CommitId,
    pub scenarios: &'a [Scenario],
    pub ownership: &'a Ownership,
    pub claims: &'a [Claim],
    pub extra_files: &'a [ExtraFile],
    /// For a feature that comes back.
    pub previous: Option<&'a Evidence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// Before a goal: leaves out the checks with `when = "merge"`.
    Start,
    /// Every check.
    Merge,
    /// Every check, even on files that have passed before: something that they rely on may have broken since.
    Doubt,
}

impl Examiner {
    /// `passes` is its own file.
    pub fn new(workspaces: Workspaces, passes: PathBuf) -> Self {
        let passes = Arc::new(Passes::load(passes));
        Self { workspaces, bases: Arc::default(), passes, checking_target: Arc::default() }
    }

    /// A scenario that is not proved is no failure here. The model decides what follows from it.
    pub async fn gather(
        &self,
        subject: Subject<'_>,
        reporter: Reporter,
    ) -> Result<Result<Evidence, Failure>, Problem> {
        let unmerged = &[subject.under, std::slice::from_ref(subject.feature)].concat();
        let job = Job { workspaces: &self.workspaces, config: subject.config, unmerged, reporter: &reporter };
        Stop::split(Box::pin(self.examine(job, &subject)).await)
    }

    /// Runs the checks, whatever their `paths`, and then the scenarios' commands, on one commit.
    pub async fn check(
        &self,
        config: &Config,
        commit: &CommitId,
        unmerged: &[FeatureId],
        scenarios: &[Scenario],
        occasion: Occasion,
        reporter: Reporter,
    ) -> Result<Result<(), Failure>, Problem> {
        let job = Job { workspaces: &self.workspaces.strict(), config, unmerged, reporter: &reporter };
        let _turn = if occasion == Occasion::Start { Some(self.checking_target.lock().await) } else { None };
        Stop::split(Box::pin(self.check_once(job, commit, scenarios, occasion)).await)
    }

    async fn check_once(
        &self,
        job: Job<'_>,
        commit: &CommitId,
        scenarios: &[Scenario],
        occasion: Occasion,
    ) -> Result<(), Stop> {
        let due = job
            .config
            .checks
            .iter()
            .filter(|check| occasion != Occasion::Start || check.when == When::Always);
        let due: Vec<_> = due.map(Task::check).collect();
        let wanted = Pass::of(job, commit, &due, scenarios).await?;
        let mut site = Site::commit(job, Start::at(commit.clone()));
        // Scenarios that fail alone may need what the checks build.
        let is_answered = match self.passes.known(&wanted) {
            _ if occasion == Occasion::Doubt => false,
            Known::Nothing => false,
            Known::Checks => scenarios::on_commit(&mut site.twin(), scenarios, false).await.is_ok(),
            Known::All => true,
        };
        if is_answered {
            let text = "These very files have passed the checks, so those are not run again.";
            (job.reporter)(Activity::Notice { text: text.into() });
        } else {
            let checked = match checks::run(&mut site, &due, &[], |_| false).await {
                Ok(_) => scenarios::on_commit(&mut site, scenarios, false).await,
                Err(stop) => Err(stop),
            };
            if let Err(Stop::Failure(_)) = checked {
                self.passes.forget(&wanted);
            }
            checked?;
        }
        self.passes.add(wanted);
        Ok(())
    }

    async fn examine(&self, job: Job<'_>, subject: &Subject<'_>) -> Result<Evidence, Stop> {
        let Subject { config, base, commit, claims, scenarios, .. } = *subject;
        let mirror = self.workspaces.mirror();
        let diff = mirror.diff(base, commit, &**self.workspaces.blobs()).await.map_err(Stop::desktop)?;
        let changed: Vec<&str> = diff.files.iter().map(|file| file.path.as_str()).collect();
        if changed.is_empty() {
            return Err(Failure::EmptyChange.into());
        }
        // Before the markers, since this is a cheat and they are not.
        let granted = subject.ownership.judge(&changed, subject.extra_files)?;
        if !diff.conflict_markers.is_empty() {
            return Err(Failure::ConflictMarkers { paths: diff.conflict_markers.clone() }.into());
        }
        let present = diff.files.iter().filter(|file| file.change != Change::Deleted);
        let present: Vec<&str> = present.map(|file| file.path.as_str()).collect();
        claims::find_files(mirror, commit, claims, &present).await?;

        let (due, steps) = due(subject, &changed)?;
        let overlap = may_overlap(config, due.iter().chain(steps.iter().map(|(_, step)| step)));
        let on_commit = async {
            let pass = Pass::of(job, commit, &due, scenarios).await?;
            let mut site = Site::commit(job, Start::at(commit.clone()));
            let mut photographers: Vec<&str> = scenarios.iter().filter_map(scenarios::command).collect();
            photographers.extend(steps.iter().map(|(_, step)| step.run.as_str()));
            let keep_shots = |check: &Task| photographers.iter().any(|run| check.repeats(run));
            let twin = (overlap && scenarios::go_apart(config, &due, scenarios)).then(|| site.twin());
            let apart = async {
                let Some(mut twin) = twin else { return Ok(None) };
                Ok(Some(scenarios::on_commit(&mut twin, scenarios, true).await))
            };
            let (checks, apart) =
                in_order(true, checks::run(&mut site, &due, claims, keep_shots), apart).await?;
            let passed = scenarios::after_checks(&mut site, scenarios, apart).await?;
            if !site.has_borrowed_setup() && !checks.iter().any(|check| check.flaky) {
                self.passes.add(pass);
            }
            Ok((checks, passed, screens::on_commit(&mut site, &steps).await?))
        };

        let before = self.bases.shots(Job { unmerged: subject.under, ..job }, base, &steps);
        let on_base = in_order(overlap, scenarios::Base::prove(job, subject, &changed), before);
        let rest = in_order(overlap, on_commit, on_base);
        let (rerun, ((checks, passed, shot), (mut proof_base, shot_before))) =
            in_order(overlap, claims::rerun(job, commit, claims, &due), rest).await?;
        let scenarios::Passed { runs, need_checks, rewritten } = passed;
        if need_checks {
            proof_base.prove_after(&due, scenarios).await?;
        }
        let runs_before = proof_base.photograph(scenarios, &runs).await?;

        // A scenario's pictures show the feature itself, so they go first.
        let pairs = runs.iter().zip(&runs_before);
        let pairs =
            pairs.filter_map(|(run, old)| Some((run.as_ref()?, old.as_ref().map_or(&[][..], Run::pictures))));
        let pairs = pairs.chain(shot.iter().zip(shot_before.iter().map(Vec::as_slice))).collect();
        let (config, files, blobs) = (config.clone(), diff.files.clone(), self.workspaces.blobs().clone());
        let notes = blocking(move || notes::take(&config, &files, &*blobs)).await.map_err(Stop::disk)?;
        let mut evidence = Evidence {
            commit: commit.clone(),
            base: base.clone(),
            screenshots: manifest::build(job, subject, &diff.files, pairs).await?,
            at: SystemTime::now().into(),
            claims: claims::results(claims, &checks.iter().chain(&rerun).collect::<Vec<_>>()),
            checks,
            scenarios: scenarios::proofs(scenarios, runs, runs_before),
            files: diff.files,
            extra_files: granted.extra_files,
            shared_files: granted.shared_files,
            weakened_tests: notes.weakened_tests,
            check_files: notes.check_files,
            rewritten_files: rewritten.into_iter().take(MAX_REWRITTEN).collect(),
            ..Evidence::default()
        };
        if let Some(previous) = subject.previous {
            since::add(&self.workspaces, previous, &mut evidence).await?;
        }
        Ok(evidence)
    }
}

/// The checks and screenshot steps of one change. A check that was claimed is run even if it is not due, since
/// only the check has the keys that its command needs.
fn due(subject: &Subject<'_>, changed: &[&str]) -> Result<(Vec<Task>, Vec<screens::Step>), Stop> {
    let (mut checks, mut steps) = (Vec::new(), Vec::new());
    for check in &subject.config.checks {
        let task = Task::check(check);
        let claimed = claims::commands(subject.claims).any(|(run, _)| task.repeats(run));
        if claimed || check.when == When::Always && checks::is_due(&check.paths, changed)? {
            checks.push(task);
        }
    }
    for step in &subject.config.screenshots {
        if checks::is_due(&step.paths, changed)? {
            steps.push(Task::screenshot(subject.config, step).map_err(Stop::Problem)?);
        }
    }
    Ok((checks, steps))
}

/// Checkouts that share ports would fail one another, and a failure on the base would pass for proof.
pub fn may_overlap<'a>(config: &Config, mut tasks: impl Iterator<Item = &'a Task>) -> bool {
    cfg!(target_os = "linux")
        && config.sandbox.ports.is_empty()
        && longest_step(config).is_none()
        && tasks.all(|task| task.confined)
}

/// Ends as `first` and then `second` would. With `overlap`, `second` gets under way meanwhile.
async fn in_order<A, B>(
    overlap: bool,
    first: impl Future<Output = Result<A, Stop>>,
    second: impl Future<Output = Result<B, Stop>>,
) -> Result<(A, B), Stop> {
    let (mut first, mut second) = (pin!(first), pin!(second));
    tokio::select! {
        biased;
        a = &mut first => Ok((a?, second.await?)),
        b = &mut second, if overlap => Ok((first.await?, b?)),
    }
}
