//! How a pull request follows its pushes, GitHub's news, and what a look finds.

use super::{CI_LOG_BYTES, MergedBy, Opened, PUSHED_PREFIX, PullFinding, PullRequest, PullState, PullStatus};
use crate::origin::is_web_link;
use crate::{
    Code, CommitId, Decision, Digest, Feature, FeatureId, Fix, Landing, Outcome, Pin, Problem, Project,
    Sight, Status, Timestamp,
};

/// Without a connector nothing closes them, so only the latest are watched.
const KEPT_WITHDRAWN: usize = 16;
const KEPT_LANDINGS: usize = 8;
const MAX_NEWS_BYTES: usize = 8 * CI_LOG_BYTES;

impl Project {
    /// Gives a merge that passed its branch, before anything is pushed. Nothing, if that branch has it already.
    pub(crate) fn aim(&mut self, landing: Landing) -> Option<Landing> {
        let pins: Vec<Pin> = landing.features.iter().map(|(pin, _)| pin.clone()).collect();
        let shares = |pull: &PullRequest| !pull.withdrawn && pins.iter().any(|pin| pull.has(&pin.feature));
        match self.pull_requests.iter().position(shares) {
            Some(index) if !self.would_update(&self.pull_requests[index], &pins) => return None,
            Some(index) => {
                let landings = &mut self.pull_requests[index].landings;
                landings.push(landing.clone());
                landings.drain(..landings.len().saturating_sub(KEPT_LANDINGS));
            }
            None => {
                let unique = Digest::of(format!("{} {}", self.id, self.last_job).as_bytes());
                let branch = format!("{PUSHED_PREFIX}{}-{}", pins.first()?.feature, &unique.as_str()[..7]);
                self.pull_requests.push(PullRequest {
                    status: PullStatus { branch, opened: None, state: PullState::Pushed },
                    landings: vec![landing.clone()],
                    pushed: None,
                    returned: false,
                    withdrawn: false,
                });
            }
        }
        Some(landing)
    }

    pub(crate) fn pushed(&mut self, landing: Landing) {
        if let Some(pull) = self.aimed_at(&landing) {
            (pull.pushed, pull.returned, pull.status.state) = (Some(landing), false, PullState::Pushed);
        }
    }

    pub(crate) fn taken_over(&mut self, landing: &Landing) {
        if let Some(pull) = self.aimed_at(landing) {
            pull.status.state = PullState::TakenOver;
        }
    }

    fn aimed_at(&mut self, landing: &Landing) -> Option<&mut PullRequest> {
        let index = self.index_of_pull(&self.pull_request_for(landing)?.status.branch)?;
        Some(&mut self.pull_requests[index])
    }

    fn index_of_pull(&self, branch: &str) -> Option<usize> {
        self.pull_requests.iter().position(|pull| pull.status.branch == branch)
    }

    pub(crate) fn withdraw_pull_request(&mut self, branch: &str) {
        let Some(index) = self.index_of_pull(branch) else { return };
        let pull = &mut self.pull_requests[index];
        pull.withdrawn = true;
        if pull.pushed.is_none() || pull.claim().is_some() || pull.status.state == PullState::Closed {
            self.pull_requests.remove(index);
        }
        let withdrawn: Vec<_> = (0..).zip(&self.pull_requests).filter(|(_, it)| it.withdrawn).collect();
        if withdrawn.len() > KEPT_WITHDRAWN {
            let oldest = withdrawn[0].0;
            self.pull_requests.remove(oldest);
        }
    }

    /// For a retry. Returns whether the feature was in a pull request that is stuck.
    pub(crate) fn replace_pull_request(&mut self, feature: &FeatureId) -> bool {
        let stuck = self.stuck_pull_request(&self.features[feature]).map(|pull| pull.status.branch.clone());
        stuck.inspect(|branch| self.withdraw_pull_request(branch)).is_some()
    }

    pub(crate) fn stuck_pull_request(&self, feature: &Feature) -> Option<&PullRequest> {
        self.pull_request_of(feature).filter(|pull| pull.status.state.is_stuck())
    }

    /// `head` is where GitHub has the branch. News may be late, and may come twice.
    pub(crate) fn hear_of_pull_request(
        &mut self,
        news: PullStatus,
        head: &CommitId,
        now: Timestamp,
    ) -> Result<(), Problem> {
        check_news(&news)?;
        let Some(index) = self.index_of_pull(&news.branch) else { return Ok(()) };
        let pull = &mut self.pull_requests[index];
        let Some(pushed) = &pull.pushed else { return Ok(()) };
        let is_being_updated = self.landing.is_some() && self.landing.as_ref() == pull.landings.last();
        let is_current = pushed.to == *head && !is_being_updated;
        let is_own = pushed.to == *head || pull.landings.iter().any(|landing| landing.to == *head);
        pull.status.opened = news.opened.or(pull.status.opened.take());
        pull.status.state = match news.state {
            PullState::Merged { commit }
                if pull.status.state == (PullState::Unconfirmed { commit: commit.clone() }) =>
            {
                return Ok(());
            }
            state @ PullState::Merged { .. } => {
                self.target.sight = Sight::Wanted;
                state
            }
            _ if pull.claim().is_some() => return Ok(()),
            PullState::Closed if pull.withdrawn => {
                self.pull_requests.remove(index);
                return Ok(());
            }
            PullState::Closed => PullState::Closed,
            PullState::Trouble { .. } if !pull.takes_pushes() => return Ok(()),
            state @ PullState::Trouble { .. } => state,
            _ if !is_own => PullState::TakenOver,
            state if is_current && !pull.withdrawn => state,
            _ if is_being_updated && pull.status.state == PullState::Pushed => PullState::Open,
            _ => return Ok(()),
        };
        pull.returned |= matches!(pull.status.state, PullState::Red { .. } | PullState::Conflicts);
        if let PullState::Red { ci } = pull.status.state.clone() {
            for pin in pull.pins().cloned().collect::<Vec<_>>() {
                if self.is_verified_at(&pin) && !self.is_landing(&pin.feature) {
                    self.feature_mut(&pin.feature).need_fix(Fix::CiFailed { ci: ci.clone() }, now);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn find_pull_request(&mut self, finding: PullFinding, now: Timestamp) {
        let (PullFinding::Merged { branch, .. } | PullFinding::Missing { branch, .. }) = &finding;
        let Some(index) = self.index_of_pull(branch) else { return };
        let pull = &mut self.pull_requests[index];
        match finding {
            PullFinding::Missing { commit, .. } if pull.claim() != Some(&commit) => {}
            PullFinding::Missing { .. } if pull.withdrawn => drop(self.pull_requests.remove(index)),
            PullFinding::Missing { commit, .. } => pull.status.state = PullState::Unconfirmed { commit },
            PullFinding::Merged { branch, landing, rewritten_as } => {
                let opened = pull.status.opened.clone();
                if pull.pushed.as_ref() == Some(&landing) {
                    self.pull_requests.remove(index);
                } else {
                    // It has been pushed to since, and may still be open.
                    self.withdraw_pull_request(&branch);
                }
                for (pin, checked) in landing.features {
                    let change = (landing.from.clone(), landing.to.clone());
                    let commit = rewritten_as.clone().unwrap_or_else(|| checked.clone());
                    self.merged_by(&pin, commit, MergedBy { opened: opened.clone(), checked, change }, now);
                }
            }
        }
    }

    /// Also a feature that red CI sent back, if it is merged after all: CI may have been run again. One on which
    /// the owner has had another say goes on, and its change arrives with its next base.
    fn merged_by(&mut self, pin: &Pin, commit: CommitId, by: MergedBy, now: Timestamp) {
        let is_as_verified = self.unfinished(&pin.feature).is_some_and(|it| {
            let verdict = it.verdicts.last().map(|given| &given.signed.verdict);
            verdict.is_some_and(|last| last.decision == Decision::Verified && last.commit == pin.commit)
                && it.commit() == Some(&pin.commit)
                && (it.status == Status::Verified || it.is_being_fitted() && it.hand.is_none())
        });
        if is_as_verified {
            let feature = self.feature_mut(&pin.feature);
            feature.end_attempt(Outcome::CutShort, now);
            (feature.block, feature.fix, feature.draft, feature.leftover) = (None, None, None, None);
            (feature.status, feature.merged_as, feature.merged_by) = (Status::Merged, Some(commit), Some(by));
        }
    }

    pub(crate) fn check_land_may_change(&self) -> Result<(), Problem> {
        let is_checking = self.jobs.iter().any(|job| matches!(job.kind, crate::JobKind::Merge { .. }));
        if !is_checking && self.landing.is_none() && self.live_pull_requests().next().is_none() {
            return Ok(());
        }
        Err(Problem::new(Code::BadConfig, "crossing.toml has another `land` now, but a merge is under way.")
            .hint("Put it back until the verified features are merged, sent back or dropped."))
    }
}

fn check_news(news: &PullStatus) -> Result<(), Problem> {
    let is_sound = news.opened.iter().all(|Opened { url, .. }| is_web_link(url))
        && serde_json::to_vec(news).is_ok_and(|json| json.len() <= MAX_NEWS_BYTES)
        && match &news.state {
            PullState::Red { ci } => is_web_link(&ci.url),
            PullState::Unconfirmed { .. } => false,
            _ => true,
        };
    if is_sound { Ok(()) } else { Err(Problem::new(Code::Invalid, "That is no news of a pull request.")) }
}
