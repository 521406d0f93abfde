//! A feature's row: where it stands, why, and what the owner can do.

use crossing_model::{Feature, JobKind, Status};
use crossing_protocol::{FeatureActions, FeatureView, Phase, Running, Why};

use super::Board;

impl<'a> Board<'a> {
    pub(super) fn feature(&self, feature: &'a Feature) -> FeatureView {
        let (why, until) = (self.why(feature), super::until::until(feature));
        FeatureView {
            goal: feature.goal,
            plan: feature.planned(),
            status: feature.status,
            commit: feature.commit().cloned(),
            attempts: feature.counted_attempts().count() as u32,
            reason: why.as_ref().map(sentence).or_else(|| super::until::sentence(until.as_ref()?)),
            why,
            running: self.running(feature),
            taking: feature.hand == Some(crossing_model::Hand::Wanted),
            unplanned: feature.awaits_planner(),
            listed: feature.listed.clone(),
            turn: feature.turn.as_ref().map(|turn| turn.number),
            until,
            usage: feature.usage(),
            can: FeatureActions {
                verify: feature.can_verify(),
                send_back: feature.can_send_back(),
                answer: feature.can_answer(),
                retry: self.project.can_retry(feature),
                drop: !feature.status.is_final(),
                try_first: self.project.can_try_first(feature),
                next_turn: self.project.goal_of(feature).takes_turns(),
                revert: feature.status == Status::Merged,
            },
        }
    }

    fn why(&self, feature: &'a Feature) -> Option<Why> {
        let id = |feature: &Feature| feature.id().clone();
        if let Some(pull) = self.project.pull_request_of(feature) {
            return Some(Why::Held { hold: crossing_model::Hold::PullRequest { pull: pull.status.clone() } });
        }
        let filling = self.project.goal_of(feature).filling.as_ref();
        match feature.status {
            Status::Pending if filling.is_some_and(|it| it.features.contains(feature.id())) => {
                Some(Why::Planning)
            }
            Status::Split => feature.listed.as_ref().map(|it| Why::Split { features: it.parts.clone() }),
            Status::Blocked => feature.block.clone().map(|block| Why::Blocked { block }),
            Status::Pending if self.project.is_held_back(feature) => Some(Why::HeldBack),
            Status::Pending | Status::NeedsFix | Status::InProgress => {
                let commit = feature.last_ended().and_then(|attempt| attempt.commit.clone());
                let failed =
                    feature.last_failure().map(|failure| Why::Failed { failure: failure.clone(), commit });
                let features: Vec<_> = self.stacking.unready_dependencies(feature).map(id).collect();
                let waits = feature.status != Status::InProgress && !features.is_empty();
                (failed.or_else(|| feature.fix.clone().map(|fix| Why::Fix { fix })))
                    .or(waits.then_some(Why::StartsAfter { features }))
            }
            Status::Verified if self.in_batch.contains(feature.id()) => {
                self.project.held.as_ref().map(|held| Why::Held { hold: held.hold.clone() })
            }
            Status::Verified => {
                let features: Vec<_> = self.project.dependencies(feature).map(id).collect();
                (!features.is_empty()).then_some(Why::MergesAfter { features })
            }
            Status::Implemented | Status::Merged | Status::Dropped | Status::Inherited => None,
        }
    }

    fn running(&self, feature: &Feature) -> Option<Running> {
        let project = self.project;
        let merging = || self.merging.get(feature.id()).copied();
        let job = project.job_of(feature.id()).or_else(merging).filter(|_| !feature.status.is_final())?;
        let phase = match job.kind {
            JobKind::Attempt { .. } => Phase::Working,
            JobKind::Measure { .. } => Phase::Measuring,
            JobKind::Evidence { .. } => Phase::Checking,
            JobKind::Review { .. } => Phase::Reviewing,
            JobKind::Replay { .. } => Phase::Replaying,
            _ => Phase::Merging,
        };
        let (used, of) = feature.allowance(project.goal_of(feature).config.limits.attempts);
        Some(Running { job: job.id, phase, since: job.started_at, attempt: (used + 1).min(of), of })
    }
}

fn sentence(why: &Why) -> String {
    match why {
        Why::StartsAfter { features } => format!("It starts after {}.", crossing_model::list(features)),
        Why::HeldBack => "It waits for Go, while another feature is tried first.".to_owned(),
        Why::Planning => "The planner is adding its scenarios and files.".to_owned(),
        Why::Split { features } => format!("Its work is in {}.", crossing_model::list(features)),
        Why::MergesAfter { features } => format!("It merges after {}.", crossing_model::list(features)),
        Why::Failed { failure, .. } => failure.to_string(),
        Why::Fix { fix } => fix.to_string(),
        Why::Blocked { block } => block.to_string(),
        Why::Held { hold } => hold.to_string(),
    }
}
