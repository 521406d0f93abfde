//! What follows when stored evidence is damaged, the disk is full, or the repository is moved.

use super::WAITS_FOR_ROOM;
use crate::{Code, Digest, GoalId, JobResult, Problem, Project, Sight};

impl Project {
    /// Counts the jobs in a row that have met a full disk.
    pub(super) fn mind_room(&mut self, goal: GoalId, result: &JobResult) {
        match result {
            JobResult::Trouble { problem } if problem.code == Code::DiskFull => {
                self.run_out_of_room(goal, problem)
            }
            // These show nothing. The target is checked again each time that a planner has waited for room.
            JobResult::Trouble { .. }
            | JobResult::RateLimited { .. }
            | JobResult::CutShort
            | JobResult::TargetPassed => {}
            _ if self.goals[&goal].times_out_of_room > 0 => self.goal_mut(goal).times_out_of_room = 0,
            _ => {}
        }
    }

    /// The goal goes on once there is room, unless it keeps filling the disk.
    fn run_out_of_room(&mut self, id: GoalId, problem: &Problem) {
        let goal = self.goal_mut(id);
        // Jobs that meet the same full disk count once.
        goal.times_out_of_room += u32::from(goal.halt.is_none());
        if goal.times_out_of_room <= WAITS_FOR_ROOM {
            return self.trouble(id, problem);
        }
        let times = std::mem::take(&mut goal.times_out_of_room);
        let message = format!("The disk has filled up {times} times in a row during this goal.");
        let hint = "Free more space, or have its commands write less. Then try again.";
        self.trouble(id, &Problem::new(Code::Environment, message).hint(hint));
    }

    /// A delivery is replayed, which voids its verdict. A draft goes back to before its evidence.
    pub(super) fn lose_evidence(&mut self, lost: &Digest) {
        for id in self.features.keys().cloned().collect::<Vec<_>>() {
            let feature = &self.features[&id];
            let passed = feature.draft.as_ref().and_then(|draft| draft.passed.as_ref());
            if passed.is_some_and(|passed| passed.evidence == *lost) {
                let draft = self.feature_mut(&id).draft.as_mut().expect("it was there a moment ago");
                (draft.passed, draft.reviews_due) = (None, Vec::new());
            } else if feature.status.is_waiting() && feature.evidence() == Some(lost) && !self.is_landing(&id)
            {
                self.feature_mut(&id).outdate();
            }
        }
    }

    /// Whatever failed for want of the repository is tried again.
    pub fn move_to(&mut self, name: String, path: String) {
        (self.name, self.path, self.target.sight) = (name, path, Sight::Wanted);
        self.held.iter_mut().for_each(|held| held.retry_at = None);
        self.recover(|problem| problem.code == Code::Environment);
    }
}
