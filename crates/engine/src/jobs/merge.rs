//! Builds the merge of a batch off to the side, checks it, and finds the culprits when it fails.

use crossing_evidence::Occasion;
use crossing_model::{CommitId, Culprit, Fix, JobResult, Landing, Pin, Problem, Scenario, Stack, Status};

use super::refusals::{Red, Refusals};
use super::stack::{Purpose, Stacked};
use super::{Context, Ending};

impl Context {
    pub(super) async fn merge(&self, stack: &Stack) -> Ending {
        let evidence = stack.features.iter().filter_map(|pin| self.feature(&pin.feature).evidence().cloned());
        if !self.is_whole(evidence.collect()).await? {
            return Ok(JobResult::CutShort);
        }
        let Stacked { heads, culprits } = match self.fit(stack, Purpose::Landing).await? {
            Ok(stacked) => stacked,
            Err(red) => return Ok(red.of_target()),
        };
        let to = heads.last().map(|(_, head)| head.clone());
        let landing = to.map(|to| Landing { from: stack.target.clone(), to, features: heads });
        Ok(JobResult::MergeChecked { landing, culprits })
    }

    /// The features that pass together, and those that do not. The inner error is a target that fails alone.
    pub(super) async fn fit(&self, stack: &Stack, purpose: Purpose) -> Result<Result<Stacked, Red>, Problem> {
        let target = &stack.target;
        let mut stacked = Stacked::default();
        let mut rest = stack.features.clone();
        let mut landed = self.landed_beside(stack).await?;
        // How many of the stacked merges are known to pass. Nothing, until the target itself has.
        let mut passed = None;
        loop {
            self.stack_up(&mut stacked, target, &rest, purpose).await?;
            if stacked.heads.len() == passed.unwrap_or(0) {
                break;
            }
            let Err(mut red) = self.check(target, &stacked.heads, &landed, Occasion::Merge).await? else {
                break;
            };
            if passed.is_none()
                && let Err(red) = self.check(target, &[], &[], Occasion::Doubt).await?
            {
                return Ok(Err(red));
            }
            // The owner's own commits may have changed what those scenarios describe.
            if passed.is_none()
                && !landed.is_empty()
                && self.check(target, &[], &landed, Occasion::Doubt).await?.is_err()
            {
                landed.clear();
                rest.clear();
                continue;
            }
            let (mut good, mut bad) = (passed.unwrap_or(0), stacked.heads.len());
            while bad - good > 1 {
                let middle = good.midpoint(bad);
                match self.check(target, &stacked.heads[..middle], &landed, Occasion::Merge).await? {
                    Ok(()) => good = middle,
                    Err(earlier) => (bad, red) = (middle, earlier),
                }
            }
            passed = Some(good);
            rest = stacked.heads.drain(good..).map(|(pin, _)| pin).collect();
            let pin = rest.remove(0);
            self.trace_refusals(&pin.feature, &red);
            stacked.culprits.push(Culprit { pin, fix: Fix::MergeFailed { failure: red.failure } });
        }
        Ok(Ok(stacked))
    }

    /// The scenarios of open goals' merged features that one of the batch was made without. So two that fail
    /// together are caught whether the owner verifies them at once or one after the other.
    async fn landed_beside(&self, stack: &Stack) -> Result<Vec<Scenario>, Problem> {
        let merged = self.project.features.values().filter(|it| it.status == Status::Merged);
        let mut unseen: Vec<_> =
            merged.filter(|it| it.plan.test_scenarios.iter().any(|it| it.run.is_some())).collect();
        let mut scenarios = Vec::new();
        for first in stack.features.iter().filter_map(|pin| self.feature(&pin.feature).commits.first()) {
            if unseen.is_empty() {
                break;
            }
            let commits: Vec<_> = unseen.iter().filter_map(|it| it.commits.first().cloned()).collect();
            let held = self.tools.mirror.held(first, &commits).await?;
            let beside =
                unseen.extract_if(.., |it| it.commits.first().is_some_and(|commit| !held.contains(commit)));
            scenarios.extend(beside.flat_map(|it| it.plan.test_scenarios.clone()));
        }
        Ok(scenarios)
    }

    /// Every check, the scenarios of `heads`, and `more`, on the last of `heads`.
    pub(super) async fn check(
        &self,
        target: &CommitId,
        heads: &[(Pin, CommitId)],
        more: &[Scenario],
        occasion: Occasion,
    ) -> Result<Result<(), Red>, Problem> {
        let commit = heads.last().map_or(target, |(_, head)| head);
        let features: Vec<_> = heads.iter().map(|(pin, _)| pin.feature.clone()).collect();
        let own = features.iter().flat_map(|id| &self.feature(id).plan.test_scenarios);
        let scenarios: Vec<_> = own.chain(more).cloned().collect();
        let refusals = Refusals::default();
        let (config, reporter) = (&self.project.config, refusals.reporter(self));
        let check = self.tools.examiner.check(config, commit, &features, &scenarios, occasion, reporter);
        Ok(check.await?.map_err(|failure| refusals.behind(failure)))
    }
}
