//! Rechecks a project's whole history: hashes, signatures and merge commits.
//!
//! It reads the database on a connection of its own, one goal at a time, so it holds nobody up and trusts nothing
//! that the daemon has in memory.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crossing_git::{Commit, Mirror};
use crossing_model::{
    BlobSink, CommitId, Decision, Device, Digest, Feature, GivenVerdict, GoalId, Outcome, Problem, Project,
    ProjectId, Status,
};
use crossing_protocol::{AuditView, Fault};
use crossing_store::{Blobs, Store};

use crate::engine::{Shared, blocking};
use crate::jobs::trailers;

pub async fn audit(shared: Arc<Shared>, id: ProjectId) -> Result<AuditView, Problem> {
    let mirror = shared.home.mirror(&*shared.project(&id)?);
    let runtime = tokio::runtime::Handle::current();
    blocking(move || {
        let store = Store::open(&shared.home.database())?;
        store.check()?;
        let present = store.projects()?.into_iter().find(|project| project.id == id).unwrap_or_default();
        let mut audit = Audit {
            project: id.clone(),
            devices: store.devices()?,
            blobs: shared.home.blobs(),
            sound: BTreeSet::new(),
            view: AuditView::default(),
        };
        for goal in (1..=present.last_goal.0).map(GoalId) {
            let mut past = Project { id: id.clone(), ..Project::default() };
            store.load_history(&mut past, Some(goal))?;
            let features = if past.goals.is_empty() { &present } else { &past }.features_of(goal);
            let named = features.iter().flat_map(|feature| {
                let judged = feature.verdicts.iter().map(|given| &given.signed.verdict.commit);
                judged.chain(&feature.merged_as).chain(feature.merged_by.iter().map(|by| &by.checked))
            });
            let commits = runtime.block_on(mirror.commits(named))?;
            features.iter().for_each(|feature| audit.feature(feature, &commits));
            for feature in features {
                audit.view.faults.extend(runtime.block_on(rewritten(&mirror, feature)));
            }
        }
        Ok(AuditView { blobs: audit.sound.len() as u32, ..audit.view })
    })
    .await
}

struct Audit {
    project: ProjectId,
    devices: Vec<Device>,
    blobs: Blobs,
    /// The blobs that have been found to match their hashes.
    sound: BTreeSet<Digest>,
    view: AuditView,
}

impl Audit {
    fn feature(&mut self, feature: &Feature, commits: &HashMap<CommitId, Commit>) {
        let mut faults = BTreeSet::new();
        let verdicts = feature.verdicts.iter().map(|given| &given.signed.verdict);
        let mut stored: BTreeSet<_> = verdicts.map(|it| (&it.evidence, Some(&it.commit))).collect();
        stored.extend(feature.delivery.iter().map(|it| (&it.evidence, Some(&it.work.commit))));
        for attempt in &feature.attempts {
            if let Some(Outcome::Implemented { evidence }) = &attempt.outcome {
                stored.insert((evidence, None));
            }
        }
        for (digest, commit) in stored {
            faults.extend(self.evidence(digest, commit));
        }
        for given in &feature.verdicts {
            let commit = given.signed.verdict.commit.short();
            let flaw = self.flaw(feature, given, commits);
            faults.extend(flaw.map(|flaw| format!("The verdict at {commit} {flaw}.")));
        }
        faults.extend(standing(feature, commits));

        self.view.features += u32::from(!matches!(feature.status, Status::Inherited | Status::Split));
        self.view.verdicts += feature.verdicts.len() as u32;
        self.view.merges += u32::from(feature.status == Status::Merged);
        self.view.faults.extend(faults.into_iter().map(|text| Fault { feature: feature.id().clone(), text }));
    }

    fn evidence(&mut self, digest: &Digest, commit: Option<&CommitId>) -> Vec<String> {
        let evidence = match self.blobs.evidence(digest) {
            Ok(evidence) => evidence,
            Err(error) => return vec![format!("The evidence {digest} {}.", damage(&error))],
        };
        self.sound.insert(digest.clone());
        let (mut faults, at) = (Vec::new(), evidence.commit.short());
        if let Some(commit) = commit.filter(|commit| **commit != evidence.commit) {
            faults.push(format!("The evidence filed for {} is that of {at}.", commit.short()));
        }
        for blob in evidence.blobs() {
            if self.sound.contains(blob) {
                continue;
            }
            match self.blobs.get(blob) {
                Ok(_) => self.sound.extend([blob.clone()]),
                Err(error) => {
                    faults.push(format!("The blob {blob} of the evidence at {at} {}.", damage(&error)))
                }
            }
        }
        faults
    }

    /// What is wrong with a verdict, as the predicate of a sentence. Revoking a device leaves its verdicts valid.
    fn flaw(
        &self,
        feature: &Feature,
        given: &GivenVerdict,
        commits: &HashMap<CommitId, Commit>,
    ) -> Option<String> {
        let (verdict, device) = (&given.signed.verdict, &given.device);
        // By the key, from which the id is derived, so that another key cannot be put in its place.
        let Some(Device { key, .. }) = self.devices.iter().find(|it| it.key.device_id() == *device) else {
            return Some(format!("is by the device {device}, whose key is not stored"));
        };
        if !key.signed(verdict.statement(&self.project).as_bytes(), &given.signed.signature) {
            Some(format!("is not what the device {device} signed"))
        } else if verdict.feature != *feature.id() {
            Some(format!("was given for \"{}\"", verdict.feature))
        } else {
            (!commits.contains_key(&verdict.commit)).then(|| "names a commit that is missing".to_owned())
        }
    }
}

/// Why the feature has no right to its status.
fn standing(feature: &Feature, commits: &HashMap<CommitId, Commit>) -> Option<String> {
    if !matches!(feature.status, Status::Verified | Status::Merged) {
        return None;
    }
    let accepted = feature.verdicts.last().zip(feature.delivery.as_ref()).filter(|(given, delivery)| {
        let verdict = &given.signed.verdict;
        (verdict.decision, &verdict.commit, &verdict.evidence)
            == (Decision::Verified, &delivery.work.commit, &delivery.evidence)
    });
    let Some((given, delivery)) = accepted else {
        return Some(format!("It is {}, but no verdict verifies its commit and evidence.", feature.status));
    };
    if feature.status == Status::Verified {
        return None;
    }
    let checked = feature.merged_by.as_ref().map(|by| &by.checked).or(feature.merged_as.as_ref());
    let Some((name, merge)) = checked.and_then(|name| commits.get_key_value(name)) else {
        return Some("Its merge commit is missing.".to_owned());
    };
    let name = name.short();
    if !merge.parents.contains(&delivery.work.commit) {
        return Some(format!("Its merge commit {name} does not merge the verified commit."));
    }
    (!merge.message.ends_with(&trailers(given)))
        .then(|| format!("Its merge commit {name} does not carry the trailers of its verdict."))
}

/// What is wrong with the commit that a squash or a rebase put in place of the feature's merge.
async fn rewritten(mirror: &Mirror, feature: &Feature) -> Option<Fault> {
    let commit = feature.merged_as.as_ref()?;
    let (from, to) = &feature.merged_by.as_ref().filter(|by| by.checked != *commit)?.change;
    let text = format!("It was merged as {}, which lacks the change of its pull request.", commit.short());
    let has_change = mirror.has_change(commit, from, to).await.unwrap_or(false);
    (!has_change).then(|| Fault { feature: feature.id().clone(), text })
}

fn damage(error: &std::io::Error) -> String {
    match error.kind() {
        std::io::ErrorKind::NotFound => "is missing".to_owned(),
        _ => format!("cannot be read: {error}"),
    }
}
