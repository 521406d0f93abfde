//! A clock that is set back must not put off what is due, or turn the order of things around.
//!
//! One that jumps ahead needs nothing: it looks like a desktop that slept.

use std::sync::Arc;

use crate::{Feature, Project, Sight, Timestamp};

impl Project {
    /// Leaves every wait as long as it was at the last reading of the clock.
    pub(crate) fn set_back(&mut self, now: Timestamp) {
        let millis = self.charged_until.millis_since(now);
        let shift = |time: &mut Timestamp| *time = time.minus_millis(millis);
        self.resting.values_mut().for_each(shift);
        self.held.iter_mut().flat_map(|held| &mut held.retry_at).for_each(shift);
        if let Sight::Seen { at } | Sight::Lost { at } = &mut self.target.sight {
            shift(at);
        }
        self.daily.set_back(now);
        self.triggers.values_mut().for_each(|trigger| Arc::make_mut(trigger).set_back(millis, now));
        Arc::make_mut(&mut self.testflight).poll_at.iter_mut().for_each(shift);
        for id in self.build_ids(|build| !build.has_ended()) {
            if let Some(upload) = &mut self.build_mut(id).upload {
                [&mut upload.stage_since, &mut upload.next_at].into_iter().for_each(shift);
            }
        }
    }
}

impl Feature {
    /// The time for the next thing that happens to it. Its rules tell by the times which came last.
    pub(crate) fn stamp(&self, now: Timestamp) -> Timestamp {
        let ended = self.attempts.iter().filter_map(|attempt| attempt.ended_at);
        let said = self.verdicts.iter().map(|it| it.at).chain(self.answers.iter().map(|it| it.at));
        let latest = ended.chain(said).chain(self.delivery.iter().map(|it| it.at)).max();
        latest.filter(|latest| *latest > now).map_or(now, |latest| latest.plus_millis(1))
    }
}
