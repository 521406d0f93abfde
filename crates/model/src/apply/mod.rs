//! Checks the owner's commands, and changes the state by those that it accepts.
//!
//! Invariant: a feature becomes verified only here, by a device's signature over its present commit and evidence.

mod build;
mod feature;
mod goal;
mod plan;
mod revert;

pub use goal::MAX_PICTURES;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use self::goal::MAX_SPEC_BYTES;
use crate::{
    Code, Config, Device, FeatureId, GivenVerdict, Goal, GoalId, Problem, Project, ProjectCommand, Sight,
    Stage, Status, Timestamp,
};

/// The longest note or answer.
pub const MAX_TEXT_BYTES: usize = 64 * 1024;

/// What the engine finds out for a command before it is applied.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub now: Timestamp,
    pub stops_seen: u64,
    /// For a command that reads it.
    pub config: Option<Arc<Config>>,
    /// The features that the project has ever had, as far as the command names them.
    pub existing: BTreeMap<FeatureId, Status>,
    /// The verdicts so far on the features that a verdict names, which may have left for the history.
    pub verdicts: Vec<GivenVerdict>,
    /// The feature that is to be reverted, which may have left for the history.
    pub named: Option<crate::Feature>,
    /// For an import: the project, with the part of its history that `Checklist::names` finds.
    pub history: Option<Project>,
    /// Where the branch of a taken feature, or of a new trigger, is now, unless it is gone.
    pub branch_head: Option<crate::CommitId>,
}

/// Returns the new state, and the goals that the command started or changed.
pub fn apply(
    project: &Project,
    caller: &Device,
    command: ProjectCommand,
    facts: &Facts,
) -> Result<(Project, Vec<GoalId>), Problem> {
    caller.check_paired()?;
    caller.check_scope(&command)?;
    let mut next = project.clone();
    next.charge(facts.now);
    if let Some(config) = &facts.config {
        next.take_config(config)?;
    }
    let goals = match command {
        ProjectCommand::Start { spec, go, repair, all_reviews, queue, idea, origin } => {
            idea.map_or(Ok(()), |idea| next.delete_idea(idea))?;
            next.answer_feedback(&spec.text);
            let stage = if queue { Stage::Queued } else { Stage::Checking };
            let origin = crate::Origin::named_by(caller, origin);
            vec![next.start_spec(
                spec,
                Goal { origin, stage, go, repair, all_reviews, ..Goal::default() },
                facts,
            )?]
        }
        ProjectCommand::StartPlan { plan, repair, all_reviews } => {
            vec![next.start_plan(&plan, Goal { go: true, repair, all_reviews, ..Goal::default() }, facts)?]
        }
        ProjectCommand::Import { checklist, all_reviews } => {
            Vec::from_iter(next.import(&checklist, all_reviews, facts)?)
        }
        ProjectCommand::StartLoop { spec, looping, repair, all_reviews, queue } => {
            let stage = if queue { Stage::Queued } else { Stage::Checking };
            let goal = Goal { stage, go: true, repair, all_reviews, ..Goal::default() };
            vec![next.start_loop(spec, looping, goal, facts)?]
        }
        ProjectCommand::Turn { goal, spec } => vec![next.next_turn(goal, spec, facts)?],
        ProjectCommand::Go { goal, repair, seen, first } => next.go(goal, repair, seen, first, facts)?,
        ProjectCommand::EditPlan { goal, seen, edit } => vec![next.edit_plan(goal, seen, edit, facts)?],
        ProjectCommand::Revise { goal, seen, text, answers, go } => {
            vec![next.revise(goal, seen, text, answers, go, facts)?]
        }
        ProjectCommand::Withdraw { goal, seen } => vec![next.withdraw(goal, seen)?],
        ProjectCommand::SaveIdea { idea, spec } => {
            spec.check("idea")?;
            next.save_idea(idea, spec, facts.now).map(|()| Vec::new())?
        }
        ProjectCommand::DeleteIdea { idea } => next.delete_idea(idea).map(|()| Vec::new())?,
        ProjectCommand::Discard { goal } => vec![next.discard(goal, facts.now)?],
        ProjectCommand::Pause { goal } => next.pause(goal)?,
        ProjectCommand::Resume { goal } => next.resume(goal, facts)?,
        ProjectCommand::Stop { goal } => next.stop(goal, facts.now)?,
        ProjectCommand::Verdicts { verdicts } => next.judge(caller, verdicts, facts)?,
        ProjectCommand::Answer { feature, text } => vec![next.answer(&feature, text, facts)?],
        ProjectCommand::Retry { feature } => vec![next.retry(&feature, facts)?],
        ProjectCommand::Drop { feature } => vec![next.drop_feature(&feature, facts)?],
        ProjectCommand::Revert { feature } => vec![next.revert(&feature, facts)?],
        ProjectCommand::Take { feature } => vec![next.take(&feature, facts)?],
        ProjectCommand::Submit { feature } => vec![next.submit(&feature, facts)?],
        ProjectCommand::Ask { text } => next.ask(text, facts).map(|()| Vec::new())?,
        ProjectCommand::ForgetAsk { number } => {
            next.forget_ask(number);
            Vec::new()
        }
        ProjectCommand::Build { name } => next.request_builds(name.as_deref(), facts).map(|()| Vec::new())?,
        ProjectCommand::StopBuilds => {
            next.stops += 1;
            next.stop_builds(None);
            Vec::new()
        }
        ProjectCommand::FixBuild { build, go } => vec![next.fix_build(build, go, facts)?],
        ProjectCommand::OpenedBuild { build } => {
            next.see_build(build, Some(facts.now));
            Vec::new()
        }
        ProjectCommand::DismissBuild { build } => {
            next.see_build(build, None);
            Vec::new()
        }
        ProjectCommand::Testflight { command } => {
            next.command_testflight(command, facts.now).map(|()| Vec::new())?
        }
        ProjectCommand::SetTrigger { settings, replace } => {
            next.set_trigger(settings, replace, facts).map(|()| Vec::new())?
        }
        ProjectCommand::Trigger { name, command } => {
            next.command_trigger(&name, command, facts).map(|()| Vec::new())?
        }
        ProjectCommand::PullRequest { news, head } => {
            next.hear_of_pull_request(news, &head, facts.now).map(|()| Vec::new())?
        }
        ProjectCommand::LoggedIn => {
            // It may be another account.
            next.resting.clear();
            next.recover(|problem| problem.code == Code::Login);
            Vec::new()
        }
        ProjectCommand::Refresh => {
            if let Some(held) = &mut next.held {
                held.retry_at = None;
            }
            Vec::new()
        }
    };
    // An owner who is acting may also have committed.
    if next.goals.values().any(|goal| goal.stage.is_open()) {
        next.target.sight = Sight::Wanted;
    }
    Ok((next, goals))
}

impl Project {
    pub(crate) fn take_config(&mut self, config: &Arc<Config>) -> Result<(), Problem> {
        if let Some(branch) = config.branch.as_ref().filter(|branch| **branch != self.branch) {
            // A branch that is gone was renamed, as far as anyone can tell, and its features follow it.
            let renamed = matches!(self.target.sight, Sight::Lost { .. }) && self.landing.is_none();
            let begun = self.features.values().find(|it| !it.status.is_final() && !it.attempts.is_empty());
            if let Some(feature) = begun.filter(|_| !renamed) {
                let message = format!(
                    "crossing.toml now names the branch \"{branch}\", but \"{}\" is being built for \"{}\".",
                    feature.id(),
                    self.branch
                );
                return Err(Problem::new(Code::BadConfig, message)
                    .hint("Merge or drop the unfinished features before you change the branch. If you renamed it, run `crossing wait` first."));
            }
            self.branch.clone_from(branch);
            self.held.iter_mut().for_each(|held| held.retry_at = None);
        }
        if self.config.land != config.land {
            self.check_land_may_change()?;
            self.target.sight = Sight::Wanted;
        }
        if self.config != *config {
            self.config = Arc::clone(config);
        }
        Ok(())
    }
}

impl Device {
    pub fn check_paired(&self) -> Result<(), Problem> {
        if self.revoked {
            return Err(Problem::new(Code::Revoked, "This device was revoked.")
                .hint("Run `crossing pair` on the desktop."));
        }
        Ok(())
    }

    /// Only a device that may verify can pass the right on, so the last must keep it. It can still be revoked,
    /// since a stolen phone must never stay.
    pub fn check_not_last_verifier(&self, all: &[Device]) -> Result<(), Problem> {
        let verifiers = all.iter().filter(|device| device.may_verify && !device.revoked);
        if !verifiers.map(|device| &device.id).eq([&self.id]) {
            return Ok(());
        }
        Err(Problem::new(Code::Forbidden, format!("\"{}\" is the only device that may verify.", self.name))
            .hint("Pair another from it first, or give one the right."))
    }

    pub fn check_may_verify(&self) -> Result<(), Problem> {
        if !self.may_verify {
            return Err(Problem::new(
                Code::Forbidden,
                format!("The device \"{}\" may not give verdicts.", self.name),
            )
            .hint("Use a device that may. `crossing devices` lists them."));
        }
        Ok(())
    }
}

pub(crate) fn check_text(text: &str, what: &str, max_bytes: usize) -> Result<(), Problem> {
    if text.trim().is_empty() {
        return Err(Problem::new(Code::Invalid, format!("The {what} is empty."))
            .hint("Say what you want, in a few words."));
    }
    if text.len() > max_bytes {
        let message = format!(
            "The {what} is {} KiB long, and the limit is {} KiB.",
            text.len().div_ceil(1024),
            max_bytes / 1024
        );
        return Err(Problem::new(Code::TooLarge, message)
            .hint("Commit long material to the repository, and name its path."));
    }
    Ok(())
}
