//! Commands on goals.

use std::sync::Arc;

use super::{Facts, check_text};
use crate::{Code, FeatureId, Goal, GoalId, Halt, Plan, Problem, Project, Spec, Stage, Timestamp};

pub const MAX_SPEC_BYTES: usize = 512 * 1024;
pub const MAX_PICTURES: usize = 20;

impl Goal {
    pub fn can_pause(&self) -> bool {
        self.can_stop() && self.halt.is_none() && self.stage != Stage::AwaitingGo
    }

    pub fn can_resume(&self) -> bool {
        self.halt.is_some()
    }

    pub fn can_stop(&self) -> bool {
        self.is_under_way() && !matches!(self.halt, Some(Halt::Stopped { .. }))
    }

    fn is_under_way(&self) -> bool {
        matches!(self.stage, Stage::Queued | Stage::Checking | Stage::Planning | Stage::Running)
            || self.is_revising()
    }

    pub(super) fn check_stop_seen(&self, facts: &Facts) -> Result<(), Problem> {
        if self.last_stop > facts.stops_seen {
            let message =
                format!("\"{}\" was stopped after you asked for this, so nothing was started.", self.title);
            return Err(Problem::new(Code::StopNotSeen, message).hint("Ask again if you still want it."));
        }
        Ok(())
    }
}

impl Spec {
    pub(crate) fn check(&self, what: &str) -> Result<(), Problem> {
        check_text(&self.text, what, MAX_SPEC_BYTES)?;
        if self.pictures.len() > MAX_PICTURES {
            let message =
                format!("The {what} has {} pictures, and the limit is {MAX_PICTURES}.", self.pictures.len());
            return Err(Problem::new(Code::TooLarge, message).hint("Split it into several goals."));
        }
        Ok(())
    }
}

impl Project {
    pub(crate) fn start_spec(&mut self, spec: Spec, goal: Goal, facts: &Facts) -> Result<GoalId, Problem> {
        spec.check("spec")?;
        self.discard_stuck(|_, goal| goal.spec.text == spec.text, facts.now)?;
        Ok(self.add_goal(Goal { title: spec.title(), spec: Arc::new(spec), ..goal }, facts.now))
    }

    pub(super) fn start_plan(&mut self, text: &str, goal: Goal, facts: &Facts) -> Result<GoalId, Problem> {
        let refuse = |reasons: Vec<String>| {
            let reasons = crate::problem::listed(&reasons);
            Problem::new(Code::BadPlan, format!("The plan is not valid, so nothing was started:{reasons}"))
                .hint("Fix the plan and start it again.")
        };
        let plan = Plan::parse(text).map_err(refuse)?;
        let shares_an_id = |project: &Project, goal: &Goal| {
            plan.features
                .iter()
                .any(|new| project.features.get(&new.id).is_some_and(|old| old.goal == goal.id))
        };
        let freed = self.discard_stuck(shares_an_id, facts.now)?;
        let mut existing = facts.existing.clone();
        existing.retain(|id, _| !freed.contains(id));
        let goal = self.add_goal(goal, facts.now);
        self.accept_plan(goal, plan, &existing).map_err(refuse)?;
        Ok(goal)
    }

    /// Starting the same thing again replaces a goal that never got going. Returns the ids that this frees.
    fn discard_stuck(
        &mut self,
        same: impl Fn(&Self, &Goal) -> bool,
        now: Timestamp,
    ) -> Result<Vec<FeatureId>, Problem> {
        let stuck =
            self.goals.values().filter(|goal| goal.stage.is_stuck() && same(self, goal)).map(|goal| goal.id);
        let mut freed = Vec::new();
        for goal in stuck.collect::<Vec<_>>() {
            freed.extend(self.features_of(goal).iter().map(|feature| feature.id().clone()));
            self.discard(goal, now)?;
        }
        Ok(freed)
    }

    pub(crate) fn add_goal(&mut self, goal: Goal, now: Timestamp) -> GoalId {
        self.last_goal.0 += 1;
        let (id, config) = (self.last_goal, Arc::clone(&self.config));
        self.goals.insert(id, Arc::new(Goal { id, config, started_at: now, ..goal }));
        id
    }

    pub(super) fn pause(&mut self, goal: Option<GoalId>) -> Result<Vec<GoalId>, Problem> {
        let goals =
            self.select(goal, |goal| goal.can_pause() || goal.halt == Some(Halt::Paused), "running")?;
        goals.iter().for_each(|&id| self.goal_mut(id).halt = Some(Halt::Paused));
        Ok(goals)
    }

    /// Never refused for having nothing to do: the owner wants quiet, and has it.
    pub(super) fn stop(&mut self, goal: Option<GoalId>, now: Timestamp) -> Result<Vec<GoalId>, Problem> {
        let reached: Vec<GoalId> = match goal {
            Some(id) => self.known_goal(id)?.into_iter().map(|goal| goal.id).collect(),
            None => self.goals.keys().copied().collect(),
        };
        self.stops += 1;
        if goal.is_none() {
            self.stop_asks();
            self.stop_triggers();
        }
        self.stop_builds(goal);
        let stops = self.stops;
        let mut stopped = Vec::new();
        for id in reached {
            let goal = self.goal_mut(id);
            goal.last_stop = stops;
            // Trouble can end by itself, and the goal must not go on then.
            if goal.is_under_way() || matches!(goal.stage, Stage::Trouble { .. }) {
                goal.halt = Some(Halt::Stopped { at: now });
                stopped.push(id);
            }
        }
        Ok(stopped)
    }

    pub(super) fn resume(&mut self, goal: Option<GoalId>, facts: &Facts) -> Result<Vec<GoalId>, Problem> {
        // The owner may have raised the rate limit.
        let resting = !std::mem::take(&mut self.resting).is_empty();
        let others_go_on = self.resume_builds(goal, facts)? | self.resume_triggers(goal, facts)?;
        let goals = match self.select(
            goal,
            |goal| goal.can_resume() || resting && goal.can_stop(),
            "paused or stopped",
        ) {
            Err(_) if others_go_on => Vec::new(),
            goals => goals?,
        };
        for &id in &goals {
            match self.restart(id, facts)?.halt.take() {
                Some(Halt::Braked { .. }) => self.raise(id),
                // The inbox shows it once, so one answer is for all the goals that it holds up.
                Some(Halt::Trouble { problem }) => self.recover(|other| *other == problem),
                None | Some(Halt::Paused | Halt::Stopped { .. }) => {}
            }
        }
        Ok(goals)
    }

    /// Lets a goal go on, under the `crossing.toml` that was just read.
    pub(crate) fn restart(&mut self, id: GoalId, facts: &Facts) -> Result<&mut Goal, Problem> {
        self.goals[&id].check_stop_seen(facts)?;
        let config = Arc::clone(&self.config);
        let goal = self.goal_mut(id);
        (goal.config, goal.times_out_of_room) = (config, 0);
        Ok(goal)
    }

    pub(crate) fn discard(&mut self, id: GoalId, now: Timestamp) -> Result<GoalId, Problem> {
        self.select(Some(id), |goal| goal.stage.is_open(), "open")?;
        let ran = self.goals[&id].stage == Stage::Running;
        let features: Vec<FeatureId> =
            self.features_of(id).iter().map(|feature| feature.id().clone()).collect();
        for feature in &features {
            if self.unfinished(feature).is_some() {
                self.give_up(feature, now)?;
            }
        }
        // A plan that never ran leaves nothing behind, so its ids can be used again.
        if !ran {
            self.features.retain(|_, feature| feature.goal != id);
        }
        let goal = self.goal_mut(id);
        (goal.stage, goal.halt, goal.revision) = (Stage::Discarded, None, None);
        Ok(id)
    }

    /// Nothing for a goal that has become history.
    fn known_goal(&self, id: GoalId) -> Result<Option<&Goal>, Problem> {
        if id.0 == 0 || id > self.last_goal {
            return Err(Problem::new(Code::NotFound, format!("There is no goal {id} in {}.", self.name))
                .hint("`crossing status` lists the goals."));
        }
        Ok(self.goals.get(&id).map(AsRef::as_ref))
    }

    pub(crate) fn select(
        &self,
        goal: Option<GoalId>,
        suits: impl Fn(&Goal) -> bool,
        state: &str,
    ) -> Result<Vec<GoalId>, Problem> {
        let (goals, message): (Vec<&Goal>, _) = match goal {
            Some(id) => (self.known_goal(id)?.into_iter().collect(), format!("Goal {id} is not {state}.")),
            None => (
                self.goals.values().map(AsRef::as_ref).collect(),
                format!("No goal of {} is {state}.", self.name),
            ),
        };
        let goals: Vec<GoalId> = goals.into_iter().filter(|goal| suits(goal)).map(|goal| goal.id).collect();
        if goals.is_empty() {
            return Err(Problem::new(Code::WrongState, message)
                .hint("`crossing status` shows where each goal stands."));
        }
        Ok(goals)
    }
}
