//! The owner's branch: looking at it, checking it, and moving it.

use crossing_evidence::Occasion;
use crossing_model::{CommitId, Failure, Goal, JobResult, Landing};

use super::refusals::Refusals;
use super::{Context, Ending};

impl Context {
    pub(super) async fn look(&self, commits: &[CommitId]) -> Ending {
        let (mirror, target) = (&self.tools.mirror, &self.project.target);
        let fetched = self.head().await?;
        let (pulls, head) = (self.find_pull_requests(&fetched).await?, fetched.head);
        let unmoved = target.head.as_ref() == Some(&head);
        let known = |commit: &CommitId| {
            (*commit == head).then_some(true).or(target.holds(commit).filter(|_| unmoved))
        };
        let unknown: Vec<CommitId> =
            commits.iter().filter(|commit| known(commit).is_none()).cloned().collect();
        let found =
            if unknown.is_empty() { Default::default() } else { mirror.held(&head, &unknown).await? };
        let held =
            commits.iter().map(|it| (it.clone(), known(it).unwrap_or_else(|| found.contains(it)))).collect();
        Ok(JobResult::Looked { head, held, room: self.check_room().is_ok(), pulls })
    }

    pub(super) async fn check_target(&self, goal: &Goal, target: &CommitId) -> Ending {
        let refusals = Refusals::default();
        let check = self.tools.examiner.check(
            &goal.config,
            target,
            &[],
            &[],
            Occasion::Start,
            refusals.reporter(self),
        );
        Ok(match check.await? {
            Ok(()) => JobResult::TargetPassed,
            Err(failure) => refusals.behind(failure).of_target(),
        })
    }

    /// The owner may have broken the branch since the goal began, and no agent is to pay for that.
    pub(super) async fn blame(&self, goal: &Goal, target: &CommitId, failure: Failure) -> Ending {
        let check_failed = matches!(failure, Failure::Check { .. } | Failure::Setup { .. });
        if check_failed && !goal.repair {
            match self.check_target(goal, target).await? {
                JobResult::TargetPassed => {}
                red => return Ok(red),
            }
        }
        Ok(JobResult::Failed { failure, report: None, work: None })
    }

    pub(super) async fn land(&self, landing: &Landing) -> Ending {
        // Undoing half a landing takes room too, so none begins without it.
        if let Err(full) = self.check_not_full()
            && self.tools.mirror.look(&self.project.branch, Some(&landing.from)).await? == landing.from
        {
            return Err(full);
        }
        let merged: Vec<_> = landing.features.iter().map(|(pin, _)| pin.feature.clone()).collect();
        Ok(match self.tools.mirror.land(&self.project.branch, &landing.from, &landing.to, &merged).await? {
            crossing_git::Landing::Landed => JobResult::Landed,
            crossing_git::Landing::TargetMoved => JobResult::TargetMoved,
            crossing_git::Landing::Held(hold) => JobResult::Held { hold },
        })
    }
}
