//! What follows from putting features together: conflicts, holds and landings.

use std::collections::BTreeSet;

use crate::{
    Culprit, Device, DeviceId, Event, FeatureId, Fix, Held, Hold, JobResult, Landing, Pin, Project, Sight,
    Stack, Status, Timestamp,
};

/// For what is cheap to look at again.
pub(super) const POLL_MILLIS: u64 = 2_000;
/// For a merge whose checks have to run again, or a push.
const REMERGE_MILLIS: u64 = 60_000;

impl Project {
    /// Whether the feature still waits at the commit that a job was given.
    fn stands(&self, pin: &Pin) -> bool {
        self.unfinished(&pin.feature)
            .is_some_and(|it| it.status.is_waiting() && it.commit() == Some(&pin.commit))
    }

    /// Due before every round decides, since a landing that is under way keeps its verdicts until it fails.
    pub fn revocations(&self, devices: &[Device]) -> Vec<Event> {
        let revoked = devices.iter().filter(|it| it.revoked && self.verified_by(&it.id).next().is_some());
        revoked.map(|it| Event::Revoked { device: it.id.clone() }).collect()
    }

    /// The features that wait to merge on the word of this device.
    fn verified_by(&self, device: &DeviceId) -> impl Iterator<Item = &FeatureId> {
        let verified =
            self.features.values().filter(|it| it.status == Status::Verified && !self.is_landing(it.id()));
        verified
            .filter(move |it| it.verdicts.last().is_some_and(|given| given.device == *device))
            .map(|it| it.id())
    }

    pub(super) fn void_verdicts(&mut self, device: &DeviceId) {
        for feature in self.verified_by(device).cloned().collect::<Vec<_>>() {
            self.feature_mut(&feature).status = Status::Implemented;
        }
    }

    pub(super) fn blame(&mut self, culprits: Vec<Culprit>, now: Timestamp) {
        for Culprit { pin, fix } in culprits {
            if !self.stands(&pin) || self.is_landing(&pin.feature) {
                continue;
            }
            if let Fix::Conflict { with, .. } = &fix {
                // A conflict with work that has been dropped meanwhile is none.
                if with.iter().any(|it| self.features.get(it).is_some_and(|it| it.status == Status::Dropped))
                {
                    self.combined.clear();
                    continue;
                }
                with.iter().for_each(|earlier| self.order_after(&pin.feature, earlier));
            }
            self.feature_mut(&pin.feature).need_fix(fix, now);
        }
    }

    pub(super) fn combined(&mut self, stack: &Stack, result: JobResult, now: Timestamp) {
        match result {
            JobResult::Combined { culprits } => {
                let clean = culprits.is_empty();
                self.combined =
                    stack.features.iter().filter(|_| clean).map(|pin| pin.commit.clone()).collect();
                self.blame(culprits, now);
            }
            JobResult::Trouble { problem } => {
                let unsettled =
                    self.goals.values().filter(|goal| goal.finished_at.is_none()).map(|goal| goal.id);
                for goal in unsettled.collect::<Vec<_>>() {
                    self.trouble(goal, &problem);
                }
            }
            _ => {}
        }
    }

    pub(super) fn merge_checked(&mut self, stack: Stack, result: JobResult, now: Timestamp) {
        // The plan may have given one a new dependency meanwhile.
        let mut earlier = BTreeSet::new();
        let may_land = |pin: &Pin| {
            let feature = self.unfinished(&pin.feature).filter(|it| it.status == Status::Verified);
            feature.is_some_and(|it| {
                self.stands(pin)
                    && self.dependencies(it).all(|it| earlier.contains(it.id()))
                    && earlier.insert(it.id())
            })
        };
        if !stack.features.iter().all(may_land) {
            return;
        }
        for goal in self.goals_in(&stack) {
            self.mind_room(goal, &result);
        }
        match result {
            JobResult::MergeChecked { landing, culprits } => {
                self.blame(culprits, now);
                let by_pull_request = self.lands_by_pull_request();
                let landing = landing.and_then(|it| if by_pull_request { self.aim(it) } else { Some(it) });
                (self.landing, self.held) = (landing, None);
            }
            JobResult::TargetRed { failure } => self.hold(Hold::TargetRed { failure }, stack, now),
            JobResult::Trouble { problem } => self.hold(Hold::Trouble { problem }, stack, now),
            _ => {}
        }
    }

    pub(super) fn landed(&mut self, landing: Landing, result: JobResult, now: Timestamp) {
        let pins = landing.features.iter().map(|(pin, _)| pin.clone()).collect();
        let stack = Stack { target: landing.from.clone(), features: pins };
        match result {
            JobResult::Landed if self.lands_by_pull_request() => self.pushed(landing),
            JobResult::BranchTaken => self.taken_over(&landing),
            JobResult::Landed => {
                for (pin, merge) in landing.features {
                    let feature = self.feature_mut(&pin.feature);
                    (feature.status, feature.merged_as) = (Status::Merged, Some(merge));
                }
                // What was seen before may say that these commits are not in the target.
                self.target.held.clear();
                self.target.head = Some(landing.to);
            }
            JobResult::TargetMoved => {}
            JobResult::Held { hold } => return self.hold(hold, stack, now),
            JobResult::Trouble { problem } => return self.hold(Hold::Trouble { problem }, stack, now),
            // It may have begun to change the owner's files, so it has to run again before anything else.
            _ => return self.held = None,
        }
        (self.landing, self.held, self.target.sight) = (None, None, Sight::Wanted);
    }

    pub(super) fn hold(&mut self, hold: Hold, stack: Stack, now: Timestamp) {
        let is_costly = self.landing.is_none() || self.lands_by_pull_request();
        let remerge = is_costly && matches!(hold, Hold::Trouble { .. });
        let retry_at = Some(now.plus_millis(if remerge { REMERGE_MILLIS } else { POLL_MILLIS }));
        self.held = Some(Held { hold, stack, retry_at });
    }
}
