//! A feature's card and its trace.

use std::sync::Arc;

use crossing_model::{Digest, Evidence, Feature, Outcome, Role, Writer};
use crossing_protocol::{AttemptTrace, CardView, FeatureView, TraceView};
use tracing::error;

use super::Board;
use crate::engine::Shared;

impl Board<'_> {
    /// `shown` is the card as it was, whose evidence need not be read again.
    pub(super) fn card(&self, shared: &Shared, view: FeatureView, shown: Option<&CardView>) -> CardView {
        let feature = &self.project.features[&view.plan.id];
        let goal = self.project.goal_of(feature);
        let digest = feature.evidence();
        let evidence = (shown.filter(|card| card.evidence_digest.as_ref() == digest))
            .and_then(|card| card.evidence.clone())
            .or_else(|| read_evidence(shared, digest?));
        // Evidence that cannot be shown cannot be signed.
        let verify = view.can.verify && evidence.is_some();
        let delivered =
            feature.attempts.iter().rfind(|it| matches!(it.outcome, Some(Outcome::Implemented { .. })));
        let by = delivered.map_or(Writer::Agent, |attempt| attempt.by);
        CardView {
            project: self.project.id.clone(),
            goal_title: goal.title.clone(),
            feature: FeatureView { can: crossing_protocol::FeatureActions { verify, ..view.can }, ..view },
            agent: goal.config.agent.for_role(Role::Maker).label,
            evidence,
            evidence_digest: digest.cloned(),
            by,
            report: feature.delivery.as_ref().filter(|_| by == Writer::Agent).map(|it| it.report.clone()),

            verdicts: feature.verdicts.clone(),
            voided: feature.has_void_verdict(),
            answers: feature.answers.clone(),
            history: feature.attempts.clone(),
            merged_as: feature.merged_as.clone(),
            pull_request: feature.merged_by.as_ref().and_then(|by| by.opened.clone()),
            builds: self.card_builds(feature),
        }
    }

    pub(super) fn trace(&self, shared: &Shared, feature: &Feature) -> TraceView {
        let read = |job: &_| crate::trace::read(&shared.home, &self.project.id, *job);
        let attempts = (feature.attempts.iter()).map(|attempt| AttemptTrace {
            lines: attempt.jobs.iter().flat_map(read).collect(),
            attempt: attempt.clone(),
        });
        TraceView { attempts: attempts.collect() }
    }
}

fn read_evidence(shared: &Shared, digest: &Digest) -> Option<Arc<Evidence>> {
    let evidence = shared.home.blobs().evidence(digest).map(Arc::new);
    evidence.inspect_err(|error| error!(%digest, %error, "stored evidence cannot be read")).ok()
}
