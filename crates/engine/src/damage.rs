//! Evidence whose blobs are damaged or missing is never shown, verified or merged on. Whoever finds it has it made
//! again.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use crossing_model::{
    BlobSink, Code, Decision, Digest, Event, FeatureId, Problem, Project, ProjectId, SignedVerdict,
};
use crossing_store::Blobs;
use rustix::io::Errno;

use crate::engine::{Engine, blocking};
use crate::home::storage_problem;
use crate::reconciler::Message;

/// Those of these pieces of evidence that are not whole.
pub async fn damaged(blobs: Blobs, evidence: Vec<Digest>) -> Result<Vec<Digest>, Problem> {
    let check = move |digest: Digest| match blobs.whole_evidence(&digest) {
        Ok(_) => None,
        Err(error) if is_damage(&error) => Some(Ok(digest)),
        Err(error) => Some(Err(storage_problem(error))),
    };
    blocking(move || evidence.into_iter().filter_map(check).collect()).await
}

fn is_damage(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidData)
        || Errno::from_io_error(error) == Some(Errno::IO)
}

/// The features that wait for a verdict or a merge, each with its evidence.
fn waiting(project: &Project) -> impl Iterator<Item = (&FeatureId, &Digest)> {
    let features = project.features.values().filter(|feature| feature.status.is_waiting());
    features.filter_map(|feature| Some((feature.id(), feature.evidence()?)))
}

impl Engine {
    /// Only ever the bytes that the digest names.
    pub async fn blob(&self, digest: Digest) -> Result<Vec<u8>, Problem> {
        let (blobs, wanted) = (self.shared.home.blobs(), digest.clone());
        let error = match blocking(move || Ok(blobs.get(&wanted))).await? {
            Ok(bytes) => return Ok(bytes),
            Err(error) => error,
        };
        let message = format!("The desktop cannot read the blob {digest}: {error}.");
        self.remake_suspects(Some(digest)).await?;
        Err(match error.kind() {
            ErrorKind::NotFound => Problem::new(Code::NotFound, "The desktop has no such blob."),
            _ => Problem::new(Code::Environment, message).hint("`crossing audit` says what it belongs to."),
        })
    }

    pub(crate) async fn check_evidence(
        &self,
        id: &ProjectId,
        verdicts: &[SignedVerdict],
    ) -> Result<(), Problem> {
        let project = self.shared.project(id)?;
        let verified: Vec<_> = waiting(&project)
            .filter(|(feature, _)| {
                let mut verdicts = verdicts.iter().map(|signed| &signed.verdict);
                verdicts.any(|it| it.feature == **feature && it.decision == Decision::Verified)
            })
            .collect();
        let lost =
            self.remake(id, verified.iter().map(|(_, evidence)| Digest::clone(evidence)).collect()).await?;
        let Some((feature, _)) = verified.iter().find(|(_, evidence)| lost.contains(evidence)) else {
            return Ok(());
        };
        let message =
            format!("Cannot verify \"{feature}\": its stored evidence is damaged.\nNo verdict was recorded.");
        Err(Problem::new(Code::MovedOn, message)
            .hint(format!("It is being made again. Run `crossing wait`, then `crossing show {feature}`.")))
    }

    /// Rechecks all of a project's waiting evidence.
    pub(crate) async fn remake_damaged(&self, id: &ProjectId) -> Result<(), Problem> {
        let all = waiting(&*self.shared.project(id)?).map(|(_, evidence)| evidence.clone()).collect();
        self.remake(id, all).await.map(drop)
    }

    /// Rechecks only the waiting evidence that cannot be read, or that names this blob.
    pub(crate) async fn remake_suspects(&self, blob: Option<Digest>) -> Result<(), Problem> {
        let projects = self.shared.projects.read().expect("no reader of the projects panics").clone();
        for project in projects.values().filter(|project| waiting(project).next().is_some()) {
            let (blobs, blob, state) = (self.shared.home.blobs(), blob.clone(), Arc::clone(project));
            let suspects = blocking(move || {
                let is_suspect = |digest: &Digest| {
                    blobs
                        .evidence(digest)
                        .ok()
                        .is_none_or(|it| it.blobs().any(|it| Some(it) == blob.as_ref()))
                };
                Ok(waiting(&state).map(|(_, evidence)| evidence.clone()).filter(is_suspect).collect())
            });
            self.remake(&project.id, suspects.await?).await?;
        }
        Ok(())
    }

    /// Returns those that are damaged.
    async fn remake(&self, project: &ProjectId, evidence: Vec<Digest>) -> Result<Vec<Digest>, Problem> {
        let lost = damaged(self.shared.home.blobs(), evidence).await?;
        let events = lost.iter().map(|evidence| Event::Damaged { evidence: evidence.clone() }).collect();
        // A daemon that is ending leaves it for the next to find.
        let _ = self.reconciler.send(Message::Events { project: project.clone(), events });
        Ok(lost)
    }
}
