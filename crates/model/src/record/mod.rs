//! How the state follows what the reconciler decides and what its jobs find.

mod attempt;
mod build;
mod merge;
mod mishap;
mod planning;

use std::collections::BTreeSet;

use serde::Serialize;

pub use self::build::LISTED_BUILDS;
pub(crate) use self::planning::PLAN_TRIES;
use crate::{
    Brake, BuildId, Code, DeviceId, FeatureId, GoalId, Halt, Hold, Job, JobId, JobKind, JobResult, Planning,
    Problem, Project, Sight, Stack, Stacking, Stage, Timestamp, UploadNews, Usage,
};

/// Ticks come well within this. A longer gap is time that the desktop slept, which no goal pays for.
const LONGEST_CHARGE_MILLIS: u64 = 30_000;
/// For a rate limit that names no end, or one that has already passed.
const REST_MILLIS: u64 = 60_000;
/// A job that fills the disk itself frees it again when it ends, and would go round for ever.
const WAITS_FOR_ROOM: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
#[expect(
    clippy::large_enum_variant,
    reason = "a few live for one round, and boxes would get in the way of matching"
)]
pub enum Event {
    /// The daemon has started, so no job is running any more.
    Restarted,
    Started {
        job: JobKind,
    },
    /// `usage` is the job's total so far.
    Spent {
        job: JobId,
        usage: Usage,
    },
    Ended {
        job: JobId,
        result: JobResult,
    },
    /// The goal before it has finished.
    Dequeued {
        goal: GoalId,
    },
    /// The target need not be checked, since the goal is to repair it.
    CheckSkipped {
        goal: GoalId,
    },
    /// What the feature stands on was dropped, or has left the target's history.
    Outdated {
        feature: FeatureId,
    },
    /// The feature's draft has to wait for its next job.
    Suspended {
        feature: FeatureId,
    },
    Braked {
        goal: GoalId,
        brake: Brake,
    },
    Finished {
        goal: GoalId,
    },
    Reopened {
        goal: GoalId,
    },
    Closed {
        goal: GoalId,
    },
    /// These lack a commit that waits for a verdict.
    BuildsDue {
        names: Vec<String>,
    },
    Upload {
        build: BuildId,
        news: UploadNews,
    },
    Trigger {
        name: crate::TriggerName,
        news: crate::TriggerNews,
    },
    /// The merge that waited is no longer the one to make.
    MergeAbandoned,
    /// It holds work that is no longer to be merged as it is.
    PullRequestWithdrawn {
        branch: String,
    },
    /// What this device verified, and is not merged yet, needs a verdict again.
    Revoked {
        device: DeviceId,
    },
    /// This evidence, or a blob that it names, is no longer stored as it was.
    Damaged {
        evidence: crate::Digest,
    },
    Tick,
}

pub fn record(project: &mut Project, event: Event, now: Timestamp) {
    if event == Event::Restarted {
        project.charged_until = now.max(project.charged_until);
    }
    project.charge(now);
    match event {
        Event::Restarted => {
            project.doubt_signing();
            for job in std::mem::take(&mut project.jobs) {
                project.end(job, JobResult::CutShort, now);
            }
        }
        Event::Started { job } => project.start(job, now),
        Event::Spent { job, usage } => project.spend(job, usage, now),
        Event::Suspended { feature } => project.feature_mut(&feature).queue(),
        Event::Ended { job, result } => {
            if let Some(index) = project.jobs.iter().position(|it| it.id == job) {
                let job = project.jobs.remove(index);
                project.end(job, result, now);
            }
        }
        Event::Dequeued { goal } => {
            let config = project.config.clone();
            let goal = project.goal_mut(goal);
            (goal.stage, goal.config) = (Stage::Checking, config);
        }
        Event::CheckSkipped { goal } => project.target_passed(goal),
        Event::Outdated { feature } => project.feature_mut(&feature).outdate(),
        Event::Braked { goal, brake } => project.goal_mut(goal).halt = Some(Halt::Braked { brake }),
        Event::Finished { goal } => project.goal_mut(goal).finished_at = Some(now),
        Event::Reopened { goal } => project.goal_mut(goal).finished_at = None,
        Event::Closed { goal } => {
            let goal = project.goal_mut(goal);
            (goal.stage, goal.halt) = (Stage::Closed, None);
        }
        Event::Revoked { device } => project.void_verdicts(&device),
        Event::PullRequestWithdrawn { branch } => project.withdraw_pull_request(&branch),
        Event::MergeAbandoned => (project.landing, project.held) = (None, None),
        Event::BuildsDue { names } => project.begin_builds(&names, false, now),
        Event::Upload { build, news } => project.hear_of_upload(build, news),
        Event::Trigger { name, news } => project.tell_trigger(&name, news, now),
        Event::Damaged { evidence } => project.lose_evidence(&evidence),
        Event::Tick => {}
    }
}

impl Project {
    pub(crate) fn charge(&mut self, now: Timestamp) {
        if now < self.charged_until {
            self.set_back(now);
        }
        let millis = now.millis_since(self.charged_until).min(LONGEST_CHARGE_MILLIS);
        let goals: BTreeSet<GoalId> =
            self.jobs.iter().filter_map(|job| self.goal_of_job(&job.kind)).collect();
        for goal in goals.into_iter().filter(|_| millis > 0) {
            self.goal_mut(goal).millis += millis;
        }
        self.charged_until = now;
        self.daily.forget_before(now);
        self.resting.retain(|_, until| *until > now);
    }

    fn start(&mut self, kind: JobKind, now: Timestamp) {
        self.last_job.0 += 1;
        let id = self.last_job;
        self.begin_build_job(&kind, id);
        match &kind {
            JobKind::TestFlight { task } => self.begin_testflight_task(*task, now),
            JobKind::Trigger { name, task } => self.begin_trigger_task(name, task, id, now),
            JobKind::Look { .. } if self.target.sight == Sight::Wanted => self.target.sight = Sight::Looking,
            JobKind::Plan { goal, .. } => {
                self.begin_filling(*goal, id);
                self.goal_mut(*goal).plannings.push(Planning {
                    job: id,
                    usage: Usage::default(),
                    refusal: None,
                });
            }
            JobKind::Attempt { feature, .. } => {
                self.feature_mut(feature).begin_attempt(id, crate::Writer::Agent, now);
            }
            JobKind::Replay { feature, .. } => self.feature_mut(feature).begin_replay(id, now),
            JobKind::Measure { feature, .. } => self.feature_mut(feature).status = crate::Status::InProgress,
            JobKind::Ask { number } => self.begin_ask(*number, id),
            JobKind::Evidence { feature } | JobKind::Review { feature, .. } => {
                self.feature_mut(feature).begin_job(id)
            }
            JobKind::Look { .. }
            | JobKind::CheckTarget { .. }
            | JobKind::Combine { .. }
            | JobKind::Candidate { .. }
            | JobKind::Build { .. }
            | JobKind::SweepBuilds { .. }
            | JobKind::Merge { .. }
            | JobKind::Take { .. }
            | JobKind::Land { .. } => {}
        }
        self.jobs.push(Job { id, kind, started_at: now, usage: Usage::default() });
    }

    fn spend(&mut self, job: JobId, total: Usage, now: Timestamp) {
        let Some(job) = self.jobs.iter_mut().find(|it| it.id == job && it.usage != total) else { return };
        let gained = total.since(job.usage);
        job.usage = job.usage + gained;
        let kind = job.kind.clone();
        let spent = match kind.clone() {
            JobKind::Plan { goal, .. } => self.goal_mut(goal).plannings.last_mut().map(|it| &mut it.usage),
            kind => {
                kind.feature().and_then(|id| self.feature_mut(id).attempts.last_mut()).map(|it| &mut it.usage)
            }
        };
        if let Some(spent) = spent {
            *spent = *spent + gained;
        }
        self.daily.add(gained.tokens, now);
        if let Some(goal) = self.goal_of_job(&kind) {
            self.charge_trigger(goal, gained.tokens, now);
        }
        if let JobKind::Ask { number } = kind {
            self.charge_ask(number, gained);
        }
    }

    fn end(&mut self, job: Job, result: JobResult, now: Timestamp) {
        if let (JobResult::Interrupted { cause, work }, Some(feature)) = (&result, job.kind.feature()) {
            self.feature_mut(feature).leftover = Some(work.clone());
            return self.end(job, JobResult::clone(cause), now);
        }
        if let Some(goal) = self.goal_of_job(&job.kind) {
            self.mind_room(goal, &result);
            match &result {
                JobResult::Trouble { problem } if problem.code != Code::DiskFull => {
                    self.trouble(goal, problem)
                }
                JobResult::RateLimited { until } => {
                    let until = until.filter(|until| *until > now).unwrap_or(now.plus_millis(REST_MILLIS));
                    let agents = &self.goals[&goal].config.agent;
                    self.resting.extend(job.kind.role().map(|role| (agents.for_role(role).kind, until)));
                }

                _ => {}
            }
        }
        match job.kind {
            JobKind::Look { .. } => self.looked(result, now),
            JobKind::CheckTarget { goal, .. } => self.target_checked(goal, result),
            JobKind::Plan { goal, .. } if self.goals[&goal].is_filled_by(job.id) => self.filled(goal, result),
            JobKind::Plan { goal, .. } => self.planned(goal, job.id, result),
            JobKind::Attempt { feature, .. }
            | JobKind::Replay { feature, .. }
            | JobKind::Measure { feature, .. }
            | JobKind::Evidence { feature }
            | JobKind::Review { feature, .. } => {
                let conflicts = matches!(result, JobResult::ReplayConflict { .. });
                self.worked(&feature, job.id, result, now);
                self.feature_mut(&feature).follow_hand(conflicts, now);
            }
            JobKind::Take { feature, .. } => self.taken(&feature, result, now),
            JobKind::Ask { number } => self.answered(number, result),
            JobKind::Combine { stack } => self.combined(&stack, result, now),
            JobKind::Merge { stack } => self.merge_checked(stack, result, now),
            JobKind::Land { landing } => self.landed(landing, result, now),
            JobKind::Candidate { .. } => self.candidate_checked(job.id, result, now),
            JobKind::Build { build } => self.built(build, result, now),
            JobKind::TestFlight { task } => self.end_testflight_task(task, result, now),
            JobKind::Trigger { name, task } => self.end_trigger_task(&name, task, job.id, result, now),
            JobKind::SweepBuilds { builds } => self.swept(&builds, &result),
        }
    }

    /// One notice for the goal, and no attempt used up.
    pub(crate) fn trouble(&mut self, goal: GoalId, problem: &Problem) {
        let (goal, problem) = (self.goal_mut(goal), problem.clone());
        match goal.stage {
            Stage::Checking | Stage::Planning => goal.stage = Stage::Trouble { problem },
            Stage::Running if goal.halt.is_none() => goal.halt = Some(Halt::Trouble { problem }),
            // Nothing else would keep the planner from being started again at once.
            _ if goal.wants_planner() => goal.fail_revision(vec![problem.with_hint()]),
            _ => {}
        }
    }

    fn looked(&mut self, result: JobResult, now: Timestamp) {
        let wanted_again = self.target.sight == Sight::Wanted;
        let sight = match result {
            JobResult::Looked { head, held, room, pulls } => {
                pulls.into_iter().for_each(|finding| self.find_pull_request(finding, now));
                (self.target.head, self.target.held) = (Some(head), held);
                self.recover(|problem| room && problem.code == Code::DiskFull);
                for id in self.build_ids(|build| room && build.awaits_room) {
                    self.build_mut(id).awaits_room = false;
                }
                let head = &self.target.head;
                if let Some((_, red)) = self.target.red.take_if(|(red, _)| Some(&*red) != head.as_ref()) {
                    self.recover(|problem| *problem == red);
                }
                Sight::Seen { at: now }
            }
            JobResult::Trouble { problem } => {
                self.lose_sight(&problem, now);
                Sight::Lost { at: now }
            }
            _ => Sight::Wanted,
        };
        self.target.sight = if wanted_again { Sight::Wanted } else { sight };
        if self.landing.is_none()
            && let Some(held) = self.held.as_mut().filter(|held| matches!(held.hold, Hold::TargetRed { .. }))
        {
            held.retry_at = Some(now.plus_millis(merge::POLL_MILLIS));
        }
    }

    /// Lets the goals go on whose trouble is over.
    pub(crate) fn recover(&mut self, is_over: impl Fn(&Problem) -> bool) {
        let recovered =
            self.goals.values().filter(|goal| goal.trouble().is_some_and(&is_over)).map(|goal| goal.id);
        for goal in recovered.collect::<Vec<_>>() {
            let goal = self.goal_mut(goal);
            if goal.halt.take().is_none() {
                goal.stage = Stage::Checking;
            }
        }
    }

    /// Whatever was about to use the target has to wait for the owner, or it would ask again at once.
    fn lose_sight(&mut self, problem: &Problem, now: Timestamp) {
        self.fail_waiting_builds(problem, now);
        let stacking = Stacking::of(self);
        let busy =
            self.goals.values().filter(|goal| stacking.is_working(self, goal) || goal.finished_at.is_none());
        let (busy, batch): (Vec<GoalId>, _) = (busy.map(|goal| goal.id).collect(), stacking.batch());
        for goal in busy {
            self.trouble(goal, problem);
        }
        let merging =
            self.landing.is_some() || self.jobs.iter().any(|job| matches!(job.kind, JobKind::Merge { .. }));
        if !batch.is_empty() && !merging {
            let stack = Stack { target: self.target.head.clone().unwrap_or_default(), features: batch };
            self.hold(Hold::Trouble { problem: problem.clone() }, stack, now);
        }
    }
}
