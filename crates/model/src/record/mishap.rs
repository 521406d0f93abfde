//! What follows when stored evidence is damaged, or the repository is moved.

use crate::{Code, Digest, Project, Sight};

impl Project {
    /// A delivery is replayed, which voids its verdict. A draft goes back to before its evidence.
    pub(super) fn lose_evidence(&mut self, lost: &Digest) {
        for id in self.features.keys().cloned().collect::<Vec<_>>() {
            let feature = &self.features[&id];
            let passed = feature.draft.as_ref().and_then(|draft| draft.passed.as_ref());
            if passed.is_some_and(|passed| passed.evidence == *lost) {
                let draft = self.feature_mut(&id).draft.as_mut().expect("it was there a moment ago");
                (draft.passed, draft.reviews_due) = (None, Vec::new());
            } else if feature.status.is_waiting() && feature.evidence() == Some(lost) && !self.is_landing(&id)
            {
                self.feature_mut(&id).outdate();
            }
        }
    }

    /// Whatever failed for want of the repository is tried again.
    pub fn move_to(&mut self, name: String, path: String) {
        (self.name, self.path, self.target.sight) = (name, path, Sight::Wanted);
        self.held.iter_mut().for_each(|held| held.retry_at = None);
        self.recover(|problem| problem.code == Code::Environment);
    }
}
