//! Starts the planner, attempts, evidence and reviews.

use super::Round;
use crate::{Event, Halt, JobKind, Role, Stack, Stage, Status};

impl Round<'_> {
    pub(super) fn prepare_goals(&mut self) {
        let project = self.project;
        for goal in project.goals.values() {
            if goal.stage == Stage::Queued && goal.halt.is_none() && project.goal_ahead(goal).is_none() {
                self.record(Event::Dequeued { goal: goal.id });
            }
            let due = project.jobs_of(goal.id).all(|job| job.kind.feature().is_some())
                && (goal.stage == Stage::Checking && goal.halt.is_none()
                    || goal.wants_planner() && self.is_rested(goal, Role::Planner));
            if !due {
                continue;
            }
            let Some(target) = self.fresh_head().cloned() else { continue };
            if goal.wants_planner() {
                let stack = Stack { target, features: self.stacking.waiting() };
                self.start(JobKind::Plan { goal: goal.id, stack });
            } else if goal.repair {
                self.record(Event::CheckSkipped { goal: goal.id });
            } else {
                self.start(JobKind::CheckTarget { goal: goal.id, target });
            }
        }
    }

    pub(super) fn advance_features(&mut self) {
        let project = self.project;
        let order = self.stacking.order().to_vec();
        let mut running = order.iter().filter(|feature| feature.status == Status::InProgress).count();
        for feature in order {
            let goal = project.goal_of(feature);
            if goal.stage != Stage::Running || project.job_of(feature.id()).is_some() {
                continue;
            }
            let id = feature.id().clone();
            let has_room = running < goal.config.limits.parallel as usize;
            if let Some(draft) = &feature.draft {
                let under_way = feature.status == Status::InProgress;
                let layer = draft.reviews_due.first().copied();
                let may_go_on = match goal.halt {
                    None => under_way || has_room,
                    Some(Halt::Paused) => under_way,
                    Some(Halt::Braked { .. } | Halt::Trouble { .. }) => under_way && layer.is_none(),
                    Some(Halt::Stopped { .. }) => false,
                };
                if may_go_on && layer.is_none_or(|layer| self.is_rested(goal, Role::Reviewer(layer))) {
                    running += usize::from(!under_way);
                    self.start(match layer {
                        Some(layer) => JobKind::Review { feature: id, layer },
                        None => JobKind::Evidence { feature: id },
                    });
                } else if under_way {
                    self.record(Event::Suspended { feature: id });
                }
            } else if has_room
                && feature.status.needs_agent()
                && !project.is_held_back(feature)
                && !feature.awaits_planner()
                && goal.halt.is_none()
                && self.stacking.footing.is_outdated(feature) == Some(false)
                && self.stacking.unready_dependencies(feature).next().is_none()
                && (feature.replay.is_some() || self.is_rested(goal, Role::Maker))
                && let Some(head) = self.fresh_head()
            {
                running += 1;
                let stack = self.stacking.stack_under(feature, head);
                self.start(match feature.replay {
                    Some(_) => JobKind::Replay { feature: id, stack },
                    None => feature.round_due(&stack).unwrap_or(JobKind::Attempt { feature: id, stack }),
                });
            }
        }
    }

    pub(super) fn step_in(&mut self) {
        let project = self.project;
        project
            .takes_due(&self.stacking)
            .into_iter()
            .chain(project.ask_due())
            .for_each(|job| self.start(job));
    }
}
