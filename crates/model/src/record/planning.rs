//! From a spec to features that may run.

use crate::{Feature, FeatureId, GoalId, JobId, JobResult, Plan, Project, Refusal, Stage};

/// How many plans in a row may be refused before the owner is asked.
pub(crate) const PLAN_TRIES: u32 = 3;

impl Project {
    pub(super) fn target_checked(&mut self, goal: GoalId, result: JobResult) {
        if self.goals[&goal].stage != Stage::Checking {
            return;
        }
        match result {
            JobResult::TargetPassed => self.target_passed(goal),
            JobResult::TargetRed { failure } => self.goal_mut(goal).stage = Stage::TargetRed { failure },
            _ => {}
        }
    }

    pub(super) fn target_passed(&mut self, goal: GoalId) {
        if self.features_of(goal).is_empty() {
            self.goal_mut(goal).stage = Stage::Planning;
        } else {
            self.offer(goal);
        }
    }

    pub(super) fn planned(&mut self, id: GoalId, job: JobId, result: JobResult) {
        let goal = &self.goals[&id];
        let is_first = goal.stage == Stage::Planning;
        let is_wanted = is_first || goal.is_revising() && !goal.has_outrun(job);
        let (JobResult::Planned { plan, existing }, true) = (result, is_wanted) else {
            return;
        };
        let parsed =
            plan.as_ref().map_err(|failure| vec![failure.to_string()]).and_then(|text| Plan::parse(text));
        let accepted = parsed.and_then(|plan| {
            if is_first {
                self.accept_plan(id, plan, &existing).map(|()| self.offer(id))
            } else {
                self.revised(id, plan, &existing)
            }
        });
        let Err(reasons) = accepted else { return };
        let goal = self.goal_mut(id);
        goal.refused_plans += 1;
        if goal.refused_plans >= PLAN_TRIES && is_first {
            goal.stage = Stage::PlanFailed { reasons: reasons.clone() };
        } else if goal.refused_plans >= PLAN_TRIES {
            goal.fail_revision(reasons.clone());
        }
        if let Some(planning) = goal.plannings.last_mut() {
            planning.refusal = Some(Refusal { plan: plan.ok(), reasons });
        }
    }

    fn offer(&mut self, goal: GoalId) {
        if self.goals[&goal].runs_unasked() {
            self.admit(goal);
        } else {
            self.goal_mut(goal).stage = Stage::AwaitingGo;
        }
    }

    /// Adds a dependency, unless the two are already ordered the other way.
    pub(crate) fn order_after(&mut self, feature: &FeatureId, other: &FeatureId) {
        if self.unfinished(other).is_some_and(|other| !self.under(other).contains(feature)) {
            self.feature_mut(feature).depend_on([other.clone()]);
        }
    }
}

impl Feature {
    pub(crate) fn depend_on(&mut self, others: impl IntoIterator<Item = FeatureId>) {
        for other in others {
            if !self.dependencies.contains(&other) {
                self.dependencies.push(other);
            }
        }
    }
}
