//! Merges what is verified, and says when a goal has finished.

use super::Round;
use crate::{Code, Event, GoalId, Halt, Hold, JobKind, Stack, Stage};

impl Round<'_> {
    pub(super) fn merge(&mut self) {
        let project = self.project;
        if self.is_running(|job| matches!(job, JobKind::Merge { .. } | JobKind::Land { .. })) {
            return;
        }
        if let Some(landing) = &project.landing {
            let wanted = self.are_in_batch(landing.features.iter().map(|(pin, _)| pin));
            match &project.held {
                Some(_) if !wanted && self.stacking.footing.is_known() => self.record(Event::MergeAbandoned),
                // The look may yet show that it is wanted.
                Some(_) if !wanted => {}
                Some(held) if !self.reached(held.retry_at) => {}
                _ => self.start(JobKind::Land { landing: landing.clone() }),
            }
            return;
        }
        if let Some(held) = &project.held {
            let same =
                held.stack.features == self.batch && project.target.head.as_ref() == Some(&held.stack.target);
            if !same && self.stacking.footing.is_known() {
                self.record(Event::MergeAbandoned);
            } else if self.reached(held.retry_at) {
                let is_halted = |goal: &GoalId| project.goals[goal].trouble().is_some();
                match &held.hold {
                    // Only a new commit can turn the target green.
                    Hold::TargetRed { .. } => self.wants_look = true,
                    // Its own checks may be what fills the disk, so it obeys its goals' brake.
                    Hold::Trouble { problem }
                        if problem.code == Code::DiskFull
                            && project.goals_in(&held.stack).iter().any(is_halted) => {}
                    _ => self.record(Event::MergeAbandoned),
                }
            }
        } else if !self.batch.is_empty()
            && let Some(head) = self.fresh_head()
        {
            self.start(JobKind::Merge {
                stack: Stack { target: head.clone(), features: self.batch.clone() },
            });
        }
    }

    pub(super) fn settle_goals(&mut self) {
        let project = self.project;
        let mut wants_combine = false;
        for goal in project.goals.values().filter(|goal| goal.stage == Stage::Running) {
            let features = project.features_of(goal.id);
            if goal.revision.is_none() && features.iter().all(|feature| feature.status.is_final()) {
                self.record(Event::Closed { goal: goal.id });
            } else if self.stacking.is_working(project, goal) {
                if goal.finished_at.is_some() {
                    self.record(Event::Reopened { goal: goal.id });
                }
            } else if goal.finished_at.is_none() && self.stacking.footing.is_known() {
                match goal.halt {
                    None if !self.is_combined() => wants_combine = true,
                    None | Some(Halt::Braked { .. } | Halt::Trouble { .. }) => {
                        self.record(Event::Finished { goal: goal.id });
                    }
                    Some(Halt::Paused | Halt::Stopped { .. }) => {}
                }
            }
        }
        if wants_combine
            && !self.is_running(|job| matches!(job, JobKind::Combine { .. }))
            && !self.batch.iter().any(|pin| project.is_landing(&pin.feature))
            && let Some(head) = self.fresh_head()
        {
            self.start(JobKind::Combine {
                stack: Stack { target: head.clone(), features: self.stacking.waiting() },
            });
        }
    }

    fn is_combined(&self) -> bool {
        let waiting = self.stacking.waiting();
        waiting.len() < 2 || waiting.iter().all(|pin| self.project.combined.contains(&pin.commit))
    }
}
