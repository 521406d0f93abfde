//! Fetches what waiting cards show, so that they can be judged with no network.

use std::collections::BTreeSet;
use std::time::Duration;

use crossing_model::{Code, Digest, Evidence, Problem, Status};
use crossing_protocol::View;
use futures_util::future::join_all;

use crate::Connection;
use crate::replica::Replica;
use crate::state::State;

const AT_ONCE: usize = 3;
/// For each card. Later ones are fetched when the owner opens them.
const MAX_DIFFS: usize = 50;
const MAX_SCREENS: usize = 24;
/// For all cards, since the owner may be paying for each byte.
const MAX_BYTES: usize = 32 << 20;
const RETRY: Duration = Duration::from_secs(2);

pub async fn prefetch(replica: &Replica, connection: &Connection) -> std::convert::Infallible {
    let mut fetched = Vec::new();
    loop {
        let is_new = |state: &State| !waiting(state).map(|(digest, _)| digest).eq(&fetched);
        let (cards, blobs) = (replica.until(|state| {
            is_new(state).then(|| (waiting(state).map(|(digest, _)| digest.clone()).collect(), wanted(state)))
        }))
        .await;
        match fetch_all(replica, connection, &blobs).await {
            Ok(()) => fetched = cards,
            Err(_) => tokio::time::sleep(RETRY).await,
        }
    }
}

/// It fills half of the cache at most, and leaves the rest to what the owner opens. Fails if the link does.
async fn fetch_all(replica: &Replica, connection: &Connection, blobs: &[Digest]) -> Result<(), Problem> {
    let mut bytes = 0;
    for some in blobs.chunks(AT_ONCE) {
        for size in join_all(some.iter().map(|digest| fetch(replica, connection, digest))).await {
            match size {
                Ok(size) => bytes += size,
                Err(problem) if problem.code == Code::Unreachable => return Err(problem),
                Err(problem) => tracing::debug!(%problem, "not prefetched"),
            }
        }
        if bytes >= MAX_BYTES.min(replica.cache_bytes as usize / 2) {
            break;
        }
    }
    Ok(())
}

async fn fetch(replica: &Replica, connection: &Connection, digest: &Digest) -> Result<usize, Problem> {
    if let Some(size) = replica.touch_blob(digest)? {
        return Ok(size);
    }
    let bytes = connection.blob(digest).await?;
    replica.cache(digest, &bytes).map(|()| bytes.len())
}

/// The evidence of each card that waits for a verdict, with its digest.
fn waiting(state: &State) -> impl Iterator<Item = (&Digest, &Evidence)> {
    state.views.values().filter_map(|view| match &**view {
        View::Card(card) if card.feature.status == Status::Implemented => {
            card.evidence_digest.as_ref().zip(card.evidence.as_deref())
        }
        _ => None,
    })
}

/// Every card's pictures, then every card's diffs, then what its commands printed.
fn wanted(state: &State) -> Vec<Digest> {
    let all = || waiting(state).map(|(_, evidence)| evidence);
    let pictures = (all().flat_map(|evidence| evidence.screenshots.iter().take(MAX_SCREENS)))
        .flat_map(|shot| [&shot.image].into_iter().chain(&shot.before).chain(&shot.previous))
        .map(|image| &image.small);
    let diffs = all().flat_map(|evidence| {
        let files = evidence.since.iter().flat_map(|since| &since.files).chain(&evidence.files);
        files.flat_map(|file| &file.patch).take(MAX_DIFFS)
    });
    let outputs = all().flat_map(|evidence| {
        let proofs = evidence.scenarios.iter().flat_map(|it| it.on_commit.iter().chain(&it.on_base));
        evidence.checks.iter().chain(proofs).flat_map(|seen| &seen.output)
    });
    let mut seen = BTreeSet::new();
    pictures.chain(diffs).chain(outputs).filter(|digest| seen.insert(*digest)).cloned().collect()
}
