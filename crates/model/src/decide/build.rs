//! Which builds are due, and the jobs that make them.

use super::Round;
use crate::{Build, BuildState, Event, Halt, Job, JobKind, Pin, Stack, Status};

impl Round<'_> {
    pub(super) fn build(&mut self) {
        let project = self.project;
        let due = self.due_builds();
        if !due.is_empty() {
            return self.record(Event::BuildsDue { names: due });
        }
        let able = || project.builds.values().filter(|build| !build.awaits_room);
        let any_at = |state| able().any(|build| build.is_at(&state));
        for build in able() {
            if build.is_at(&BuildState::Building) && project.job_of_build(build).is_none() {
                self.start(JobKind::Build { build: build.id });
            }
        }
        // One candidate at a time, so that fixes which come in during a long build share the next.
        if any_at(BuildState::Checking)
            && !any_at(BuildState::Building)
            && !self.is_running(|job| matches!(job, JobKind::Candidate { .. }))
            && let Some(head) = self.fresh_head()
            && self.stacking.footing.is_known()
        {
            let stack = Stack { target: head.clone(), features: self.stacking.waiting() };
            self.start(JobKind::Candidate { stack });
        }
        if !project.unswept.is_empty() && !self.is_running(|job| matches!(job, JobKind::SweepBuilds { .. })) {
            self.start(JobKind::SweepBuilds { builds: project.unswept.iter().copied().collect() });
        }
    }

    /// Nothing for a job that is no build's.
    pub(super) fn is_wanted_by_a_build(&self, job: &Job) -> Option<bool> {
        let wants = |build: &Build| !build.stopped && build.jobs.last() == Some(&job.id);
        (job.kind.build().is_some() || matches!(job.kind, JobKind::Candidate { .. }))
            .then(|| self.project.builds.values().any(|build| wants(build)))
    }

    /// Those that lack a commit which a finished goal has put before the owner. A build that failed or was stopped
    /// counts as holding it, so nothing is tried again unasked.
    fn due_builds(&self) -> Vec<String> {
        let project = self.project;
        if project.config.builds.is_empty() {
            return Vec::new();
        }
        let finished: Vec<_> = (project.goals.values())
            .filter(|goal| matches!(goal.halt, None | Some(Halt::Braked { .. })))
            .filter(|goal| goal.finished_at.is_some() && !self.stacking.is_working(project, goal))
            .map(|goal| goal.id)
            .collect();
        let mut pins = self.stacking.waiting();
        pins.retain(|pin| {
            let feature = &project.features[&pin.feature];
            feature.status == Status::Implemented && finished.contains(&feature.goal)
        });
        let will_hold = |build: &Build, pin: &Pin| build.holds(pin) || project.awaits_candidate(build);
        let lacks = |name: &str, pin| !project.builds_named(name).any(|build| will_hold(build, pin));
        let due = project.config.builds.iter().filter(|step| pins.iter().any(|pin| lacks(&step.name, pin)));
        due.map(|step| step.name.clone()).collect()
    }
}
