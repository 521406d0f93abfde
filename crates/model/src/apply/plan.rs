//! Commands on a goal's plan: Go, edits and revisions.
//!
//! Invariant: a command that names the version of the plan that the owner saw is applied to that one, or not at all.

use super::{Facts, MAX_TEXT_BYTES, check_text};
use crate::{
    Answer, Code, FeatureId, Goal, GoalId, PlanEdit, Problem, Project, Revision, RevisionState, Stage, list,
};

/// A revision repeats the whole plan in one answer.
const MAX_REVISED_ITEMS: usize = 40;

impl Goal {
    pub fn has_plan(&self) -> bool {
        self.looping.is_none() && matches!(self.stage, Stage::AwaitingGo | Stage::Running)
    }

    /// Not beside the planner, since one of the two changes would be lost.
    pub fn can_edit(&self) -> bool {
        self.has_plan() && !self.is_revising() && self.proposal().is_none()
    }
}

impl Project {
    pub(super) fn go(
        &mut self,
        goal: Option<GoalId>,
        repair: bool,
        seen: Option<u32>,
        first: Option<FeatureId>,
        facts: &Facts,
    ) -> Result<Vec<GoalId>, Problem> {
        let goal = goal.or_else(|| Some(self.features.get(first.as_ref()?)?.goal));
        if let Some(id) = goal {
            self.check_seen(id, seen)?;
            self.check_not_revising(id)?;
        }
        if let Some(first) = &first {
            self.check_first(goal, first, facts)?;
        }
        // A goal leaves the queue out of turn only by name.
        let suits = |it: &Goal| self.can_go(it) && (goal.is_some() || it.stage != Stage::Queued);
        let goals = self.select(goal, suits, "waiting for Go")?;
        for &id in &goals {
            self.check_seen(id, seen)?;
            let goal = self.restart(id, facts)?;
            goal.repair |= repair;
            if let Some(plan) = goal.proposal().cloned() {
                self.accept_plan(id, plan, &facts.existing).map_err(|reasons| {
                    refusal("The revised plan no longer fits the work", &reasons)
                        .hint("Ask for the revision again, or withdraw it.")
                })?;
                self.goal_mut(id).end_revision();
                continue;
            }
            goal.first.clone_from(&first);
            if goal.stage == Stage::Running {
                continue;
            }
            let trouble = goal.trouble().cloned();
            (goal.halt, goal.revision) = (None, None);
            // A checklist is read at once, so its target has still to be checked.
            goal.go |= goal.checklist.is_some();
            if goal.stage == Stage::AwaitingGo && goal.checklist.is_none() {
                self.admit(id);
            } else {
                (goal.stage, goal.refused_plans) = (Stage::Checking, 0);
            }
            self.recover(|other| Some(other) == trouble.as_ref());
        }
        Ok(goals)
    }

    fn check_first(&self, goal: Option<GoalId>, id: &FeatureId, facts: &Facts) -> Result<(), Problem> {
        let feature = self.feature_for(id, "try first", |it| !it.status.is_final(), facts)?;
        let before: Vec<_> = self.dependencies(feature).map(|it| it.id()).collect();
        let why = match goal {
            Some(goal) if goal != feature.goal => format!("it is not a feature of goal {goal}"),
            _ if self.can_try_first(feature) => return Ok(()),
            _ if before.is_empty() => "it is not waiting for Go".to_owned(),
            _ => format!("it depends on {}", list(&before)),
        };
        Err(Problem::new(Code::WrongState, format!("Cannot try \"{id}\" first: {why}."))
            .hint("Choose a feature that has not begun, and that depends on no other."))
    }

    pub(super) fn edit_plan(
        &mut self,
        id: GoalId,
        seen: u32,
        edit: PlanEdit,
        facts: &Facts,
    ) -> Result<GoalId, Problem> {
        self.check_planned(id, seen)?;
        self.check_not_revising(id)?;
        if !self.goals[&id].can_edit() {
            return Err(Problem::new(
                Code::WrongState,
                format!("A revised plan for goal {id} waits for Go."),
            )
            .hint("Give it Go or withdraw it, and then edit."));
        }
        for name in edit.names() {
            let other = self.feature_for(name, "change", |it| !it.status.is_final(), facts)?.goal;
            if other != id {
                let message = format!("\"{name}\" is a feature of goal {other}, not of goal {id}.");
                return Err(Problem::new(Code::NotFound, message));
            }
        }
        let split = if let PlanEdit::Split { feature, .. } = &edit { Some(feature.clone()) } else { None };
        let refuse = |reasons: Vec<String>| refusal("The plan would not be valid", &reasons);
        let plan = self.plan_of(id).edited(edit, &facts.existing).map_err(refuse)?;
        let added = plan.features.iter().map(|it| &it.id).find(|it| !self.features.contains_key(it)).cloned();
        self.accept_plan(id, plan, &facts.existing).map_err(refuse)?;
        if let Some(added) = added {
            self.feature_mut(&added).split_from = split;
        }
        self.goal_mut(id).edited = true;
        Ok(id)
    }

    pub(super) fn revise(
        &mut self,
        id: GoalId,
        seen: u32,
        text: String,
        answers: Vec<String>,
        go: bool,
        facts: &Facts,
    ) -> Result<GoalId, Problem> {
        self.check_planned(id, seen)?;
        let (goal, at) = (&self.goals[&id], facts.now);
        goal.check_stop_seen(facts)?;
        if goal.checklist.is_some() && self.plan_of(id).features.len() > MAX_REVISED_ITEMS {
            let message = format!(
                "Goal {id} has more than {MAX_REVISED_ITEMS} unfinished items, which is more than a planner can rewrite."
            );
            return Err(Problem::new(Code::TooLarge, message).hint("Edit its features one by one."));
        }
        if answers.len() > goal.questions.len() {
            let message = format!("The plan of goal {id} has no question {}.", answers.len());
            return Err(Problem::new(Code::NotFound, message).hint("`crossing plan` shows the questions."));
        }
        let given = goal.questions.iter().zip(answers.iter().map(|it| it.trim()));
        let given: Vec<_> = given.filter(|(_, answer)| !answer.is_empty()).collect();
        let is_as_assumed = goal.revision.is_none() && given.iter().all(|(it, answer)| it.assumes(answer));
        let answer = |question, text: &str| Answer { question, text: text.to_owned(), at };
        let mut said: Vec<_> =
            given.iter().map(|(it, text)| answer(Some(it.question.clone()), text)).collect();
        // With no words at all, a revision that has been asked for is tried again.
        let has_wish = !text.trim().is_empty() || said.is_empty() && goal.revision.is_none();
        said.extend(has_wish.then(|| answer(None, &text)));
        said.iter().try_for_each(|it| check_text(&it.text, "request", MAX_TEXT_BYTES))?;

        let since = self.last_job;
        let goal = self.goal_mut(id);
        goal.version += 1;
        if is_as_assumed && !has_wish {
            goal.questions.retain(|it| said.iter().all(|said| said.question.as_ref() != Some(&it.question)));
            goal.said.extend(said);
            if go && goal.stage == Stage::AwaitingGo {
                self.admit(id);
            }
            return Ok(id);
        }
        let (earlier, proposal) = goal.revision.take().map(|it| (it.said, it.proposal)).unwrap_or_default();
        let said = earlier.into_iter().chain(said).collect();
        goal.revision = Some(Revision { said, go, since, state: RevisionState::Planning, proposal });
        goal.refused_plans = 0;
        Ok(id)
    }

    pub(super) fn withdraw(&mut self, id: GoalId, seen: u32) -> Result<GoalId, Problem> {
        self.check_seen(id, Some(seen))?;
        self.select(Some(id), |goal| goal.revision.is_some(), "being revised")?;
        let goal = self.goal_mut(id);
        (goal.revision, goal.version) = (None, goal.version + 1);
        goal.halt.take_if(|_| goal.stage == Stage::AwaitingGo);
        Ok(id)
    }

    fn check_planned(&self, id: GoalId, seen: u32) -> Result<(), Problem> {
        self.select(Some(id), |goal| goal.looping.is_none(), "one that has a plan")?;
        self.select(Some(id), Goal::has_plan, "running, and has no plan that waits for Go")?;
        self.check_seen(id, Some(seen))
    }

    fn check_seen(&self, id: GoalId, seen: Option<u32>) -> Result<(), Problem> {
        match (self.goals.get(&id), seen) {
            (Some(goal), Some(seen)) if goal.version != seen => {
                let message = format!(
                    "The plan of \"{}\" has changed since you saw it: that was version {seen}, and this is {}.\nNothing was done.",
                    goal.title, goal.version
                );
                Err(Problem::new(Code::PlanChanged, message).hint(format!(
                    "Run `crossing plan --goal {id}` to see it, and ask again if you still want to."
                )))
            }
            _ => Ok(()),
        }
    }

    fn check_not_revising(&self, id: GoalId) -> Result<(), Problem> {
        if self.goals.get(&id).is_some_and(|goal| goal.is_revising()) {
            return Err(Problem::new(
                Code::WrongState,
                format!("The planner is revising the plan of goal {id}."),
            )
            .hint("Wait for it, or withdraw the revision."));
        }
        Ok(())
    }
}

fn refusal(cause: &str, reasons: &[String]) -> Problem {
    let reasons = crate::problem::listed(reasons);
    Problem::new(Code::BadPlan, format!("{cause}, so nothing was changed:{reasons}"))
}
