//! What an examination needs, and can be made while the agent still works.

use std::sync::Arc;

use crossing_git::workspace::{Spares, Workspace};
use crossing_model::{Base, Config, FeatureId, Reporter, Scenario};

use crate::examiner::may_overlap;
use crate::site::Job;
use crate::task::Task;
use crate::{Examiner, scenarios};

impl Examiner {
    /// The same, opening these spares first, and adding to them.
    #[must_use]
    pub fn with_spares(&self, spares: Spares) -> Self {
        let mut examiner = self.clone();
        examiner.workspaces = self.workspaces.with_spares(spares);
        examiner
    }

    /// It takes nothing from the agent's workspace, and may be dropped at any time. Whatever is not done or fails here
    /// is done by the examination, which then says why.
    pub async fn work_ahead(&self, config: &Config, agents: &Workspace, base: &Base, scenarios: &[Scenario]) {
        self.workspaces.build_again(config, agents, &base.stack.target).await.ok();

        let checks: Vec<_> = config.checks.iter().map(Task::check).collect();
        let on_base = scenarios.iter().any(|it| !it.regression && scenarios::command(it).is_some());
        let count = 1 + usize::from(on_base) + usize::from(scenarios::go_apart(config, &checks, scenarios));
        self.workspaces.make_spares(config, agents, &base.commit, count).await;

        let always = config.screenshots.iter().filter(|step| step.paths.is_empty() && !step.is_exclusive());
        let steps: Vec<_> = always.filter_map(|step| Task::screenshot(config, step).ok()).collect();
        if may_overlap(config, steps.iter().flat_map(|(build, step)| build.iter().chain([step]))) {
            let under: Vec<FeatureId> = base.stack.features.iter().map(|pin| pin.feature.clone()).collect();
            let (workspaces, unheard): (_, Reporter) =
                (self.workspaces.with_spares(Spares::default()), Arc::new(drop));
            let job = Job { workspaces: &workspaces, config, unmerged: &under, reporter: &unheard };
            self.bases.shots(job, &base.commit, &steps).await.ok();
        }
    }
}
