//! The planner gives a checklist's items their scenarios and files, a few at a time and shortly before their turn.
//!
//! One answer cannot hold hundreds, and the files of a late item are best chosen once the early ones exist.
//!
//! Invariant: of the planner's answer, only what an item lacks is taken. Its id and its words stay the owner's.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::mistakes::quoted;
use crate::{
    Code, Feature, FeatureId, Goal, GoalId, JobId, JobResult, PLAN_TRIES, Plan, PlanContext, PlannedFeature,
    Problem, Project, Refusal, Stacking, Stage, Status, list, overlap,
};

const BATCH: usize = 12;

/// A run of the planner that is under way, and the features that it was asked about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filling {
    pub job: JobId,
    pub features: Vec<FeatureId>,
}

impl PlannedFeature {
    pub(crate) fn is_incomplete(&self) -> bool {
        self.test_scenarios.is_empty() || self.files_owned.is_empty()
    }
}

impl Feature {
    /// The owner can take a feature and write it without any.
    pub fn awaits_planner(&self) -> bool {
        self.unplanned && !self.status.is_final() && self.hand.is_none() && self.attempts.is_empty()
    }
}

impl Goal {
    pub fn is_filled_by(&self, job: JobId) -> bool {
        self.filling.as_ref().is_some_and(|filling| filling.job == job)
    }

    /// Not beside a revision, since one of the two changes would be lost.
    pub(crate) fn may_be_filled(&self) -> bool {
        self.checklist.is_some()
            && self.stage == Stage::Running
            && !self.is_revising()
            && self.proposal().is_none()
    }
}

impl<'a> Stacking<'a> {
    fn upcoming(&self, goal: GoalId) -> impl Iterator<Item = &'a Feature> {
        let order = self.order().iter().copied();
        order.filter(move |it| it.goal == goal && it.status.needs_agent() && self.is_advancing(it))
    }

    /// Whether the makers are about to run out of planned features, while others wait for the planner.
    pub(crate) fn wants_filling(&self, goal: &Goal) -> bool {
        let (mut stalled, mut planned) = (BTreeSet::new(), 0);
        for feature in self.order() {
            if feature.awaits_planner() || feature.dependencies.iter().any(|id| stalled.contains(id)) {
                stalled.insert(feature.id());
            }
        }
        let mut is_awaited = false;
        for feature in self.upcoming(goal.id) {
            is_awaited |= feature.awaits_planner();
            planned += u32::from(!stalled.contains(feature.id()));
        }
        is_awaited && planned < goal.config.limits.parallel
    }
}

impl Project {
    /// The features of `plan` that may still lack scenarios and files.
    pub(crate) fn unplanned_in(&self, plan: &Plan) -> Vec<FeatureId> {
        let is_unplanned = |new: &&PlannedFeature| {
            new.is_incomplete() && self.features.get(&new.id).is_some_and(|old| old.unplanned)
        };
        plan.features.iter().filter(is_unplanned).map(|new| new.id.clone()).collect()
    }

    pub(crate) fn begin_filling(&mut self, goal: GoalId, job: JobId) {
        if self.goals[&goal].may_be_filled() {
            let stacking = Stacking::of(self);
            let next = stacking.upcoming(goal).filter(|feature| feature.awaits_planner()).take(BATCH);
            let features = next.map(|feature| feature.id().clone()).collect();
            self.goal_mut(goal).filling = Some(Filling { job, features });
        }
    }

    pub(crate) fn filled(&mut self, id: GoalId, result: JobResult) {
        let asked = self.goal_mut(id).filling.take().map(|it| it.features).unwrap_or_default();
        let is_wanted = asked.iter().any(|it| self.features.get(it).is_some_and(|it| it.awaits_planner()));
        let (JobResult::Planned { plan, existing }, true) = (result, is_wanted) else { return };
        let parsed =
            plan.as_ref().map_err(|failure| vec![failure.to_string()]).and_then(|text| Plan::parse(text));
        let outcome = parsed.and_then(|answer| self.fill(id, answer, &asked, existing));
        let goal = self.goal_mut(id);
        let Err(reasons) = outcome else {
            (goal.refused_plans, goal.version) = (0, goal.version + 1);
            return;
        };
        let message =
            format!("The planner gave {} no valid scenarios and files. {}", list(&asked), reasons.join(" "));
        goal.refused_plans += 1;
        if let Some(planning) = goal.plannings.last_mut() {
            planning.refusal = Some(Refusal { plan: plan.ok(), reasons });
        }
        if goal.refused_plans >= PLAN_TRIES {
            goal.refused_plans = 0;
            let hint = "Resume to try again, or write them into the plan yourself.";
            self.trouble(id, &Problem::new(Code::BadPlan, message).hint(hint));
        }
    }

    /// What the answer leaves out is asked for again.
    fn fill(
        &mut self,
        goal: GoalId,
        answer: Plan,
        asked: &[FeatureId],
        mut existing: BTreeMap<FeatureId, Status>,
    ) -> Result<(), Vec<String>> {
        let (mut reasons, mut filled, mut advice) = (Vec::new(), Plan::default(), Vec::new());
        for new in answer.features {
            let name = quoted(new.id.as_str());
            let Some(old) = self.features.get(&new.id).filter(|old| old.goal == goal) else {
                reasons.push(format!(
                    "Feature {name} is not an item. Keep the owner's ids, and add no feature."
                ));
                continue;
            };
            if !old.awaits_planner() {
                continue;
            }
            let mut plan = PlannedFeature { dependencies: new.dependencies, ..old.plan.clone() };
            if plan.test_scenarios.is_empty() {
                plan.test_scenarios = new.test_scenarios;
            }
            if plan.files_owned.is_empty() {
                plan.files_owned = new.files_owned;
            }
            if plan.test_scenarios.is_empty() {
                reasons.push(format!("Feature {name} has no \"test_scenarios\". It needs at least one."));
            }
            advice.push(new.description.filter(|text| Some(text) != plan.description.as_ref()));
            existing.remove(&plan.id);
            filled.features.push(plan);
        }
        let ids: Vec<_> = filled.features.iter().map(|plan| plan.id.clone()).collect();
        if asked.iter().any(|id| ids.contains(id)) {
            reasons.extend(filled.validate_partly(&PlanContext { shared: &[], existing: &existing }, &ids));
        } else {
            reasons.push(format!("The plan has none of the items that were asked for: {}.", list(asked)));
        }
        if !reasons.is_empty() {
            return Err(reasons);
        }
        for (plan, advice) in filled.features.into_iter().zip(advice) {
            plan.dependencies.iter().for_each(|other| self.order_after(&plan.id, other));
            let feature = self.feature_mut(&plan.id);
            feature.plan = PlannedFeature { dependencies: feature.dependencies.clone(), ..plan };
            (feature.advice, feature.unplanned) = (advice, false);
        }
        self.order_by_files(goal, &ids);
        Ok(())
    }

    /// Each of `new` comes to follow what it overlaps: the features that had their files before, and those of `new`
    /// that start before it. A planner that sees a part of the list could not be asked to know.
    pub(super) fn order_by_files(&mut self, goal: GoalId, new: &[FeatureId]) {
        let shared = self.goals[&goal].config.workspace.shared.clone();
        let runs = |goal: GoalId| self.goals[&goal].stage == Stage::Running;
        let stacking = Stacking::of(self);
        let planned = stacking.order().iter().filter(|it| !it.unplanned);
        let (new, mut before): (Vec<_>, Vec<_>) = planned
            .filter(|it| it.goal == goal || runs(goal) && runs(it.goal))
            .map(|it| (it.id().clone(), it.owned()))
            .partition(|(id, _)| new.contains(id));
        for (id, owned) in new {
            let under = |project: &Self| -> BTreeSet<_> {
                project.under(&project.features[&id]).into_iter().cloned().collect()
            };
            let mut follows = under(self);
            // The latest first, since it often brings the others with it.
            for (other, others) in before.iter().rev() {
                if !follows.contains(other) && overlap(&owned, others, &shared).is_some() {
                    self.order_after(&id, other);
                    follows = under(self);
                }
            }
            before.push((id, owned));
        }
    }
}
