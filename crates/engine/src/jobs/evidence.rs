//! The daemon's own look at a draft, which alone can make it a delivery.

use crossing_evidence::Subject;
use crossing_model::{
    BlobSink, Delivery, Digest, Draft, Evidence, Feature, JobResult, Outcome, Problem, Review, ReviewLayer,
    ReviewResult, ScenarioResult,
};

use super::{Context, Ending};
use crate::home::storage_problem;

impl Context {
    pub(super) async fn store_evidence(&self, evidence: &Evidence) -> Result<Digest, Problem> {
        let (blobs, json) =
            (self.tools.blobs.clone(), serde_json::to_vec(evidence).expect("evidence is plain data"));
        crate::engine::blocking(move || blobs.put(&json).map_err(storage_problem)).await
    }

    pub(super) async fn gather_evidence(&self, feature: &Feature) -> Ending {
        let Draft { work, report, replayed, .. } =
            feature.draft.as_ref().expect("evidence is gathered for a draft");
        let examiner =
            self.tools.examiner.with_spares(self.tools.spares().remove(feature.id()).unwrap_or_default());
        let mut extra_files = report.extra_files.clone();
        extra_files.extend(
            feature
                .granted
                .iter()
                .filter(|old| report.extra_files.iter().all(|new| new.path != old.path))
                .cloned(),
        );
        let under: Vec<_> = work.base.stack.features.iter().map(|pin| pin.feature.clone()).collect();
        // Evidence that can no longer be read costs only the comparison. The audit tells of it.
        let (blobs, digest) = (self.tools.blobs.clone(), previous(feature).cloned());
        let read = move || Ok(digest.and_then(|digest| blobs.whole_evidence(&digest).ok()));
        let previous = crate::engine::blocking(read).await?;
        let measured = match self.measure_draft(feature, work, previous.as_ref()).await? {
            Ok(measured) => measured,
            Err(failure) => {
                return self.blame(self.project.goal_of(feature), &work.base.stack.target, failure).await;
            }
        };
        let subject = Subject {
            previous: previous.as_ref(),
            target: &work.base.stack.target,
            config: &self.project.goal_of(feature).config,
            feature: feature.id(),
            under: &under,
            base: &work.base.commit,
            commit: &work.commit,
            scenarios: &feature.plan.test_scenarios,
            ownership: &self.project.ownership(feature),
            // The agent said nothing about a replayed commit.
            claims: if *replayed { &[] } else { &report.claims },
            extra_files: &extra_files,
        };
        let mut evidence = match examiner.gather(subject, self.reporter.clone()).await? {
            Ok(evidence) => evidence,
            Err(failure) => {
                return self.blame(self.project.goal_of(feature), &work.base.stack.target, failure).await;
            }
        };
        evidence.measured = measured;
        let mechanical = *replayed || feature.writer() == crossing_model::Writer::Daemon;
        let mut reviews_due = Vec::new();
        for layer in ReviewLayer::ALL {
            let skipped = self.project.goal_of(feature).skips_review(layer, &evidence.files, mechanical);
            match skipped.or_else(|| feature.skips_review(layer)) {
                Some(why) => evidence.reviews.push(Review { layer, result: ReviewResult::NotRun { why } }),
                None => reviews_due.push(layer),
            }
        }
        let digest = self.store_evidence(&evidence).await?;
        self.tools.mirror.keep(feature.id(), &work.commit).await?;

        let changed = evidence.screenshots.iter().find(|screenshot| screenshot.changed_pixels > 0);
        let not_proved = evidence.scenarios.iter().filter(|proof| proof.result == ScenarioResult::NotProved);
        Ok(JobResult::Passed {
            reviews_due,
            not_proved: not_proved.filter_map(|proof| proof.scenario.run.clone()).collect(),
            delivery: Box::new(Delivery {
                work: work.clone(),
                report: report.clone(),
                evidence: digest,
                cover: changed.map(|screenshot| screenshot.image.small.clone()),
                extra_files: evidence.extra_files,
                measured: evidence.measured,
                at: crate::now(),
            }),
        })
    }
}

/// The delivery that the owner last judged or, failing that, the latest one. A replay has only its attempts left.
fn previous(feature: &Feature) -> Option<&Digest> {
    let judged = feature.verdicts.last().map(|given| &given.signed.verdict.evidence);
    judged.or(feature.delivery.as_ref().map(|delivery| &delivery.evidence)).or_else(|| {
        feature.attempts.iter().rev().find_map(|attempt| match &attempt.outcome {
            Some(Outcome::Implemented { evidence }) => Some(evidence),
            _ => None,
        })
    })
}
