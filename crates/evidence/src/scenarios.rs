//! A scenario is proved when its command passes with the feature and fails without it.

use crossing_git::Start;
use crossing_model::{Config, Failure, Scenario, ScenarioProof, ScenarioResult};

use crate::site::{Job, Run, Site};
use crate::task::Task;
use crate::{Stop, Subject, own_exit};

/// One for each scenario; absent where nothing ran.
pub type Runs = Vec<Option<Run>>;

pub async fn on_commit(site: &mut Site<'_>, scenarios: &[Scenario], keep_shots: bool) -> Result<Runs, Stop> {
    let mut runs = Vec::new();
    for scenario in scenarios {
        let run = run(site, scenario, keep_shots).await?;
        if let Some(failed) = run.as_ref().filter(|run| !run.observed.passed()) {
            return Err(Failure::Scenario { observed: failed.observed.clone() }.into());
        }
        runs.push(run);
    }
    Ok(runs)
}

/// The scenarios on a feature's commit.
#[derive(Default)]
pub struct Passed {
    pub runs: Runs,
    /// They pass only with what the checks have built, so the base is owed that too.
    pub need_checks: bool,
    /// The files of the commit that the checks rewrote.
    pub rewritten: Vec<String>,
}

/// Whether the scenarios may as well start beside the checks. In a project with a setup those nearly always leave
/// traces, and only the first check's own run could stand for a scenario.
pub fn go_apart(config: &Config, checks: &[Task], scenarios: &[Scenario]) -> bool {
    let commands: Vec<_> = scenarios.iter().filter_map(command).collect();
    config.workspace.setup.is_some()
        && !commands.is_empty()
        && checks.first().is_some_and(|first| !commands.iter().any(|run| first.repeats(run)))
}

/// The base has not seen the checks. So where they have left traces, the scenarios get a checkout without those, and
/// come back only for what was built, never for a commit that was rewritten. `apart` is what they gave in such a
/// checkout, if they have had one already.
pub async fn after_checks(
    site: &mut Site<'_>,
    scenarios: &[Scenario],
    apart: Option<Result<Runs, Stop>>,
) -> Result<Passed, Stop> {
    let traces = site.traces().await?;
    let apart = match apart {
        Some(apart) => apart,
        None if traces.is_some() => on_commit(&mut site.twin(), scenarios, true).await,
        None => on_commit(site, scenarios, true).await,
    };
    let Some(rewritten) = traces else { return Ok(Passed { runs: apart?, ..Passed::default() }) };
    let need_checks = matches!(apart, Err(Stop::Failure(_))) && rewritten.is_empty();
    let runs = if need_checks { on_commit(site, scenarios, true).await? } else { apart? };
    Ok(Passed { runs, need_checks, rewritten })
}

/// The base with the feature's test files laid over it. Without them a scenario would fail only for lack of its test.
pub struct Base<'a> {
    site: Site<'a>,
    runs: Runs,
}

impl<'a> Base<'a> {
    /// Runs the scenarios that should fail here.
    pub async fn prove(job: Job<'a>, subject: &Subject<'_>, changed: &[&str]) -> Result<Self, Stop> {
        let tests = job.config.workspace.test_files();
        let tests: Vec<_> =
            changed.iter().filter(|path| tests.matches(path)).map(|path| path.to_string()).collect();
        let mut start = Start::at(subject.base.clone());
        if !tests.is_empty() && subject.scenarios.iter().any(|scenario| command(scenario).is_some()) {
            let overlay = job.workspaces.mirror().overlay(subject.base, subject.commit, &tests);
            start.tree = Some(overlay.await.map_err(Stop::desktop)?);
        }
        let mut base = Self { site: Site::base(job, start), runs: Vec::new() };
        base.run_all(subject.scenarios).await?;
        Ok(base)
    }

    /// Runs them again in a new checkout, after the checks, which may well fail without the feature.
    pub async fn prove_after(&mut self, checks: &[Task], scenarios: &[Scenario]) -> Result<(), Stop> {
        self.site.reset();
        for check in checks {
            self.site.run(check, true).await?;
        }
        self.run_all(scenarios).await
    }

    async fn run_all(&mut self, scenarios: &[Scenario]) -> Result<(), Stop> {
        self.runs.clear();
        // A regression scenario proves nothing, but a later one may find what it leaves, as on the commit.
        let last = scenarios.iter().rposition(|it| !it.regression && command(it).is_some());
        for scenario in &scenarios[..last.map_or(0, |last| last + 1)] {
            let run = run(&mut self.site, scenario, true).await?;
            self.runs.push(run.filter(|_| !scenario.regression));
        }
        self.runs.resize(scenarios.len(), None);
        Ok(())
    }

    /// A regression scenario needs a run here only for its *before* pictures.
    pub async fn photograph(mut self, scenarios: &[Scenario], on_commit: &Runs) -> Result<Runs, Stop> {
        for ((scenario, after), before) in scenarios.iter().zip(on_commit).zip(&mut self.runs) {
            let took_pictures = after.as_ref().is_some_and(|run| !run.pictures().is_empty());
            if before.is_none() && took_pictures {
                *before = run(&mut self.site, scenario, true).await?;
            }
        }
        Ok(self.runs)
    }
}

pub fn proofs(scenarios: &[Scenario], on_commit: Runs, on_base: Runs) -> Vec<ScenarioProof> {
    let prove = |((scenario, after), before): ((&Scenario, Option<Run>), Option<Run>)| {
        let (on_commit, on_base) = (after.map(|run| run.observed), before.map(|run| run.observed));
        let result = match (&on_commit, &on_base) {
            (None, _) => ScenarioResult::ByHand,
            _ if scenario.regression => ScenarioResult::Holds,
            // A command that never started says nothing about the base.
            (_, Some(base)) if base.timed_out || own_exit(base).is_some_and(|exit| exit != 0) => {
                ScenarioResult::Proved
            }
            _ => ScenarioResult::NotProved,
        };
        ScenarioProof { scenario: scenario.clone(), result, on_commit, on_base }
    };
    scenarios.iter().zip(on_commit).zip(on_base).map(prove).collect()
}

pub fn command(scenario: &Scenario) -> Option<&str> {
    scenario.run.as_deref().filter(|run| !run.trim().is_empty())
}

async fn run(site: &mut Site<'_>, scenario: &Scenario, keep_shots: bool) -> Result<Option<Run>, Stop> {
    let Some(command) = command(scenario) else { return Ok(None) };
    site.run(&Task::scenario(site.job.config, command), keep_shots).await.map(Some)
}
