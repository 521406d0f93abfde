//! A goal, as the owner sees it.

use crossing_model::{Goal, Halt, Project, Role, Stage};
use crossing_protocol::{
    GoalActions, GoalSummary, GoalView, PlanningRun, PlanningTrace, PlanningView, RevisionView,
};

use super::Board;
use crate::engine::Shared;

impl Board<'_> {
    pub(super) fn goal(&self, goal: &Goal) -> GoalView {
        let project = self.project;
        let features = project.features_of(goal.id);
        let busy = self.stacking.is_busy(project, goal);
        let resting = goal.config.roles().filter(|_| busy && !project.resting.is_empty());
        let resting_until = resting.filter_map(|role| project.resting_until(goal, role)).max();
        GoalView {
            project: project.id.clone(),
            goal: GoalSummary {
                id: goal.id,
                title: goal.title.clone(),
                looping: goal.looping.clone(),
                origin: goal.origin.clone(),
                stage: goal.stage.clone(),
                halt: goal.halt.clone(),
                resting_until,
                reason: reason(project, goal, resting_until.is_some()),
                busy,
                version: goal.version,
                revising: goal.is_revising(),
                waits_for_go: project.waits_for_go(goal),
                started_at: goal.started_at,
                finished_at: goal.finished_at,
                statuses: features.iter().map(|feature| feature.status).collect(),
                budget: project.budget(goal),
            },
            summary: goal.summary.clone(),
            spec: goal.spec.clone(),
            short_spec: goal.short_spec.clone(),
            questions: goal.questions.clone(),
            said: goal.said.clone(),
            revision: goal.revision.as_ref().map(|revision| RevisionView {
                said: revision.said.clone(),
                state: revision.state.clone(),
                summary: goal.proposal().and_then(|plan| plan.summary.clone()),
                changes: goal.proposal().map(|plan| project.plan_changes(goal.id, plan)).unwrap_or_default(),
            }),
            checklist: goal.checklist.as_ref().map(|import| import.source.clone()),
            agent: goal.config.agent.for_role(Role::Maker).label,
            job: project.jobs_of(goal.id).find(|job| job.kind.feature().is_none()).map(|job| job.id),
            plannings: plannings(goal).collect(),
            features: features.into_iter().map(|feature| self.feature(feature)).collect(),
            can: GoalActions {
                go: project.can_go(goal),
                pause: goal.can_pause() && busy,
                resume: goal.can_resume() || resting_until.is_some(),
                stop: goal.can_stop() && busy,
                discard: goal.stage.is_open(),
                edit: goal.can_edit(),
                revise: goal.has_plan(),
            },
        }
    }

    pub(super) fn planning(&self, shared: &Shared, goal: &Goal) -> PlanningView {
        let lines = |job| crate::trace::read(&shared.home, &self.project.id, job);
        PlanningView {
            runs: plannings(goal).map(|run| PlanningTrace { lines: lines(run.job), run }).collect(),
        }
    }
}

fn plannings(goal: &Goal) -> impl Iterator<Item = PlanningRun> {
    goal.plannings.iter().map(|planning| PlanningRun {
        job: planning.job,
        usage: planning.usage,
        reasons: planning.refusal.iter().flat_map(|refusal| refusal.reasons.clone()).collect(),
    })
}

fn reason(project: &Project, goal: &Goal, resting: bool) -> Option<String> {
    Some(match (&goal.stage, &goal.halt) {
        (Stage::TargetRed { failure }, _) => {
            format!("The target branch fails before any agent has touched it. {failure}")
        }
        (Stage::PlanFailed { reasons }, _) => {
            format!("The planner made no valid plan. {}", reasons.join(" "))
        }
        (Stage::Trouble { problem }, _) | (_, Some(Halt::Trouble { problem })) => problem.with_hint(),
        (Stage::AwaitingGo, _) if !goal.is_revising() && goal.go && !goal.runs_unasked() => {
            "The plan waits for Go, since its spec holds outside text and a step has `confined = false`."
                .to_owned()
        }
        (Stage::AwaitingGo, _) if !goal.is_revising() => "The plan waits for Go.".to_owned(),
        (_, Some(Halt::Paused)) => "It is paused.".to_owned(),
        (_, Some(Halt::Stopped { .. })) => "It was stopped.".to_owned(),
        (_, Some(Halt::Braked { brake })) => {
            let key = brake.key();
            format!("It has reached its limit, {key}. Resuming grants as much again.")
        }
        (_, None) if resting => "The agent is rate-limited. It goes on by itself.".to_owned(),
        (Stage::Queued, None) => {
            format!("It starts when goal {} has finished.", project.goal_ahead(goal)?.id)
        }
        (_, None) if goal.is_revising() => "The planner is revising its plan.".to_owned(),
        (_, None) if goal.proposal().is_some() => "A revised plan waits for Go.".to_owned(),
        (_, None) if project.waits_for_go(goal) => "The rest of its plan waits for Go.".to_owned(),
        (_, None) => return None,
    })
}
