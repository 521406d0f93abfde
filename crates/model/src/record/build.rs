//! How builds begin and end, and how few of them are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::WAITS_FOR_ROOM;
use crate::{
    Build, BuildFailure, BuildId, BuildState, Candidate, Code, JobId, JobKind, JobResult, Problem, Project,
    Stacking, Timestamp,
};

/// How many builds of one name stay listed.
pub const LISTED_BUILDS: usize = 10;

impl Project {
    /// Its features are not fixed yet: the next candidate is made of whatever waits then.
    pub(crate) fn awaits_candidate(&self, build: &Build) -> bool {
        build.is_at(&BuildState::Checking) && self.job_of_build(build).is_none()
    }

    pub(crate) fn begin_builds(&mut self, names: &[String], requested: bool, now: Timestamp) {
        let features = self.built_features(&Stacking::of(self).waiting());
        let config = Arc::clone(&self.config);
        for step in config.builds.iter().filter(|step| names.contains(&step.name)) {
            // One that has no candidate yet has nothing to lose, and gives way.
            let unmade = self.build_ids(|build| {
                build.step.name == step.name
                    && (self.awaits_candidate(build) || build.stopped && build.state == BuildState::Checking)
            });
            let id = BuildId(self.builds.keys().last().map_or(1, |last| last.0 + 1));
            self.builds.retain(|id, _| !unmade.contains(id));
            let build = Build {
                id,
                step: step.clone(),
                number: None,
                commit: None,
                tree: None,
                features: features.clone(),
                left_out: Vec::new(),
                state: BuildState::Checking,
                stopped: false,
                awaits_room: false,
                times_out_of_room: 0,
                output: None,
                upload: None,
                jobs: Vec::new(),
                requested,
                seen: false,
                opened_at: None,
                started_at: now,
                ended_at: None,
            };
            self.builds.insert(id, Arc::new(build));
        }
    }

    pub(super) fn begin_build_job(&mut self, kind: &JobKind, job: JobId) {
        if let Some(build) = kind.build() {
            self.build_mut(build).jobs.push(job);
        } else if let JobKind::Candidate { stack } = kind {
            let features = self.built_features(&stack.features);
            for id in self.build_ids(|build| build.is_at(&BuildState::Checking)) {
                let build = self.build_mut(id);
                build.features.clone_from(&features);
                build.awaits_room = false;
                build.jobs.push(job);
            }
        }
    }

    pub(super) fn candidate_checked(&mut self, job: JobId, result: JobResult, now: Timestamp) {
        let builds = self.build_ids(|build| build.jobs.last() == Some(&job));
        let failure = match result {
            JobResult::CandidateChecked { candidate, culprits } => {
                self.blame(culprits, now);
                builds.into_iter().for_each(|id| self.give_candidate(id, &candidate));
                return;
            }
            JobResult::TargetRed { failure } => Box::new(BuildFailure::TargetRed { failure }),
            JobResult::Trouble { problem } => problem.into(),
            _ => return,
        };
        builds.into_iter().for_each(|id| self.fail_build(id, failure.clone(), now));
    }

    /// Or drops the build, if it would be made for nothing.
    fn give_candidate(&mut self, id: BuildId, Candidate { commit, tree, features }: &Candidate) {
        let new = Arc::clone(&self.builds[&id]);
        let same = self.builds_named(&new.step.name).find(|old| {
            !matches!(old.state, BuildState::Failed { .. } | BuildState::Removed)
                && old.step == new.step
                && old.tree.as_ref() == Some(tree)
                && features.iter().all(|pin| old.holds(pin))
        });
        if let Some(same) = same.map(|old| old.id) {
            self.builds.remove(&id);
            if new.requested && !new.stopped {
                self.see_builds_named(&new.step.name);
                let same = self.build_mut(same);
                (same.requested, same.seen, same.stopped) = (true, false, false);
            }
        } else if features.is_empty() && !new.features.is_empty() && !new.requested {
            self.builds.remove(&id);
        } else {
            self.see_builds_named(&new.step.name);
            let joined = |feature: &_| features.iter().any(|pin| pin.feature == *feature);
            let build = self.build_mut(id);
            build.left_out = build.features.extract_if(.., |feature| !joined(&feature.id)).collect();
            (build.commit, build.tree) = (Some(commit.clone()), Some(tree.clone()));
            build.state = BuildState::Building;
        }
    }

    /// They give way in the inbox to the one that is wanted now.
    fn see_builds_named(&mut self, name: &str) {
        for id in self.build_ids(|build| build.step.name == name && build.has_ended() && !build.seen) {
            self.build_mut(id).seen = true;
        }
    }

    pub(super) fn built(&mut self, id: BuildId, result: JobResult, now: Timestamp) {
        match result {
            JobResult::Built { output } => {
                let build = self.build_mut(id);
                build.output = Some(output);
                if build.upload.is_some() {
                    self.begin_publishing(id);
                } else {
                    self.end_build(id, BuildState::Ready, now);
                }
            }
            JobResult::BuildFailed { failure } => self.fail_build(id, failure, now),
            JobResult::Trouble { problem } => self.fail_build(id, problem.into(), now),
            _ => {}
        }
    }

    pub(super) fn swept(&mut self, builds: &[BuildId], result: &JobResult) {
        if *result != JobResult::CutShort {
            self.unswept.retain(|id| !builds.contains(id));
        }
    }

    /// With no target branch to be seen, they would ask for another look at once.
    pub(super) fn fail_waiting_builds(&mut self, problem: &Problem, now: Timestamp) {
        for id in self.build_ids(|build| self.awaits_candidate(build) && !build.awaits_room) {
            self.end_build(id, BuildState::Failed { failure: problem.clone().into() }, now);
        }
    }

    /// A full disk only pauses it.
    fn fail_build(&mut self, id: BuildId, mut failure: Box<BuildFailure>, now: Timestamp) {
        if matches!(&*failure, BuildFailure::Trouble { problem } if problem.code == Code::DiskFull) {
            let build = self.build_mut(id);
            build.times_out_of_room += 1;
            if build.times_out_of_room <= WAITS_FOR_ROOM {
                build.awaits_room = !build.stopped;
                return;
            }
            let message =
                format!("The disk has filled up {} times during this build.", build.times_out_of_room);
            failure = Problem::new(Code::DiskFull, message).hint("Free more space, and build again.").into();
        }
        self.end_build(id, BuildState::Failed { failure }, now);
    }

    pub(crate) fn end_build(&mut self, id: BuildId, state: BuildState, now: Timestamp) {
        let build = self.build_mut(id);
        (build.state, build.stopped, build.ended_at) = (state, false, Some(now));
        self.unlist_old_builds();
        self.keep_to_budget();
    }

    /// The newest of each name that can be tried.
    fn latest_ready(&self) -> BTreeSet<BuildId> {
        let ready = self.builds.values().filter(|build| build.state == BuildState::Ready);
        ready.map(|build| (&build.step.name, build.id)).collect::<BTreeMap<_, _>>().into_values().collect()
    }

    fn unlist_old_builds(&mut self) {
        let kept = self.latest_ready();
        let old = self.build_ids(|build| {
            !build.is_under_way()
                && self.job_of_build(build).is_none()
                && !kept.contains(&build.id)
                && self.builds_named(&build.step.name).take(LISTED_BUILDS).all(|new| new.id != build.id)
        });
        for id in old {
            self.unswept
                .extend(self.builds.remove(&id).and_then(|build| build.commit.is_some().then_some(id)));
        }
    }

    /// Outputs go oldest first.
    fn keep_to_budget(&mut self) {
        let kept = self.latest_ready();
        let bytes = |build: &Build| build.output.as_ref().map_or(0, |output| output.bytes());
        let mut used: u64 = self.builds.values().map(|build| bytes(build)).sum();
        for id in
            self.build_ids(|build| build.has_ended() && build.output.is_some() && !kept.contains(&build.id))
        {
            if used <= self.config.limits.builds_bytes() {
                break;
            }
            used -= bytes(&self.builds[&id]);
            self.remove_output(id);
        }
    }

    /// For a copy of the project that is kept without its builds' outputs.
    pub fn remove_outputs(&mut self) {
        for id in self.build_ids(|build| build.has_ended() && build.output.is_some()) {
            self.remove_output(id);
        }
    }

    fn remove_output(&mut self, id: BuildId) {
        let build = self.build_mut(id);
        build.output = None;
        if build.state == BuildState::Ready && build.step.kind.is_tried_from_the_desktop() {
            build.state = BuildState::Removed;
        }
        self.unswept.insert(id);
    }
}
