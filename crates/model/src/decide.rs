//! Decides what a project needs next.
//!
//! Invariant: the same state and time give the same answer, and it does not matter what woke the caller.

mod build;
mod checklist;
mod merge;
mod testflight;
mod trigger;
mod work;

use std::collections::BTreeSet;

use crate::{
    Code, CommitId, Event, Feature, Goal, GoalId, Halt, Job, JobId, JobKind, Pin, Project, Role, Sight,
    Stacking, Stage, Status, Timestamp,
};

/// Work starts only on a head that was seen this recently.
const FRESH_MILLIS: u64 = 1000;
/// How often running time is stored, and so the most that a crash can forget.
const TICK_MILLIS: u64 = 15_000;

/// How often to see whether a full disk has room again, or a red target has moved.
const TROUBLE_POLL_MILLIS: u64 = 10_000;

#[derive(Clone, Debug, PartialEq)]
#[expect(
    clippy::large_enum_variant,
    reason = "a few live for one round, and boxes would get in the way of matching"
)]
pub enum Action {
    /// Store this, and decide again. A job runs once its `Event::Started` is stored.
    Record(Event),
    Kill(JobId),
    WakeAt(Timestamp),
}

pub fn decide(project: &Project, now: Timestamp) -> Vec<Action> {
    // The clock was set back, so every wait has to be put right first.
    if now < project.charged_until {
        return vec![Action::Record(Event::Tick)];
    }
    let stacking = Stacking::of(project);
    let batch = stacking.batch();
    let mut round = Round { project, stacking, batch, now, actions: Vec::new(), wants_look: false };

    // These change what everything after them would see, so they get a round to themselves.
    round.outdate();
    round.brake();
    round.actions.extend(project.withdrawals().into_iter().map(Action::Record));
    if !round.actions.is_empty() {
        return round.actions;
    }
    round.kill();
    round.prepare_goals();
    round.fill_in();
    round.advance_features();
    round.step_in();
    round.merge();
    round.settle_goals();
    round.build();
    round.testflight();
    round.triggers();
    round.look();
    round.tick();
    round.actions
}

struct Round<'a> {
    project: &'a Project,
    stacking: Stacking<'a>,
    batch: Vec<Pin>,
    now: Timestamp,
    actions: Vec<Action>,
    wants_look: bool,
}

impl<'a> Round<'a> {
    fn record(&mut self, event: Event) {
        self.actions.push(Action::Record(event));
    }

    fn start(&mut self, job: JobKind) {
        self.record(Event::Started { job });
    }

    fn is_running(&self, kind: impl Fn(&JobKind) -> bool) -> bool {
        self.project.jobs.iter().any(|job| kind(&job.kind))
    }

    fn are_in_batch<'p>(&self, mut pins: impl Iterator<Item = &'p Pin>) -> bool {
        let batch: BTreeSet<_> = self.batch.iter().map(|pin| (&pin.feature, &pin.commit)).collect();
        pins.all(|pin| batch.contains(&(&pin.feature, &pin.commit)))
    }

    /// Whether `time` has come. If not, the caller is woken when it does.
    fn reached(&mut self, time: Option<Timestamp>) -> bool {
        let ahead = time.filter(|time| *time > self.now);
        self.actions.extend(ahead.map(Action::WakeAt));
        ahead.is_none()
    }

    fn is_rested(&mut self, goal: &Goal, role: Role) -> bool {
        self.reached(self.project.resting_until(goal, role))
    }

    /// The head to start work on. If it may have moved, a look is asked for and the work waits a round.
    fn fresh_head(&mut self) -> Option<&'a CommitId> {
        let target = &self.project.target;
        let fresh = matches!(target.sight, Sight::Seen { at } if self.now.0.abs_diff(at.0) < FRESH_MILLIS);
        let head = target.head.as_ref().filter(|_| fresh);
        self.wants_look |= head.is_none();
        head
    }

    fn outdate(&mut self) {
        for feature in self.stacking.order().to_vec() {
            let busy = feature.status == Status::InProgress || feature.draft.is_some();
            if !busy
                && self.stacking.footing.is_outdated(feature) == Some(true)
                && !self.project.is_landing(feature.id())
            {
                self.record(Event::Outdated { feature: feature.id().clone() });
            }
        }
    }

    fn brake(&mut self) {
        let project = self.project;
        for goal in project.goals.values().filter(|goal| matches!(goal.halt, None | Some(Halt::Paused))) {
            let Some(brake) = project.budget(goal).tripped() else { continue };
            let wants_agent = |feature: &&Feature| {
                let wants = match &feature.draft {
                    Some(draft) => !draft.reviews_due.is_empty(),
                    None => feature.status.needs_agent() && feature.replay.is_none(),
                };
                feature.goal == goal.id && wants && self.stacking.is_advancing(feature)
            };
            // A goal that got to its end just past a cap has nothing left to stop.
            if project.jobs_of(goal.id).any(|job| job.kind.runs_agent())
                || goal.wants_planner()
                || self.stacking.order().iter().any(wants_agent)
            {
                self.record(Event::Braked { goal: goal.id, brake });
            }
        }
    }

    fn kill(&mut self) {
        let unwanted = self.project.jobs.iter().filter(|job| !self.is_wanted(job));
        let kills: Vec<Action> = unwanted.map(|job| Action::Kill(job.id)).collect();
        self.actions.extend(kills);
    }

    fn is_wanted(&self, job: &Job) -> bool {
        if let JobKind::TestFlight { task } = job.kind {
            return self.is_wanted_for_testflight(task);
        }
        if let JobKind::Trigger { name, task } = &job.kind {
            return self.is_wanted_by_a_trigger(name, task, job.id);
        }
        if let Some(wanted) = self.is_wanted_by_a_build(job) {
            return wanted;
        }
        if let JobKind::Merge { stack } = &job.kind {
            return self.are_in_batch(stack.features.iter());
        }
        if let JobKind::Ask { number } = job.kind {
            return self.project.find_ask(number).is_some_and(|ask| ask.is_open());
        }
        let Some(goal) = self.project.goal_of_job(&job.kind) else {
            return true;
        };
        let goal = &self.project.goals[&goal];
        let halted = match goal.halt {
            Some(Halt::Stopped { .. }) => true,
            // Evidence for work that is already paid for costs nothing more.
            Some(Halt::Braked { .. }) => job.kind.runs_agent(),
            None | Some(Halt::Paused | Halt::Trouble { .. }) => false,
        };
        let outrun = matches!(job.kind, JobKind::Plan { .. }) && goal.has_outrun(job.id);
        !halted
            && !outrun
            && goal.stage.is_open()
            && job.kind.feature().is_none_or(|id| {
                self.project
                    .unfinished(id)
                    .is_some_and(|it| !it.superseded && it.hand != Some(crate::Hand::Wanted))
            })
    }

    fn look(&mut self) {
        let project = self.project;
        let mut troubles = project.goals.values().filter_map(|goal| goal.trouble());
        if (troubles.any(|problem| problem.code == Code::DiskFull || project.target.is_red_for(problem))
            || project.builds.values().any(|build| build.awaits_room))
            && let Sight::Seen { at } | Sight::Lost { at } = project.target.sight
        {
            self.wants_look |= self.reached(Some(at.plus_millis(TROUBLE_POLL_MILLIS)));
        }
        let lost = matches!(project.target.sight, Sight::Lost { .. });
        let due = self.wants_look
            || project.target.sight == Sight::Wanted
            || !lost && !self.stacking.footing.is_known();
        // While the branch is being moved, a look could answer with either head.
        if due
            && !self.is_running(|job| matches!(job, JobKind::Look { .. } | JobKind::Land { .. }))
            && !self.lands()
        {
            let commits = self.stacking.footing.commits.iter().copied().cloned().collect();
            self.start(JobKind::Look { commits });
        }
    }

    fn lands(&self) -> bool {
        self.actions
            .iter()
            .any(|it| matches!(it, Action::Record(Event::Started { job: JobKind::Land { .. } })))
    }

    fn tick(&mut self) {
        let project = self.project;
        let charged: BTreeSet<GoalId> =
            project.jobs.iter().filter_map(|job| project.goal_of_job(&job.kind)).collect();
        let until_cap = |goal: &Goal| {
            let left = project.budget(goal).max_seconds.saturating_mul(1000).saturating_sub(goal.millis);
            if left == 0 { TICK_MILLIS } else { left.min(TICK_MILLIS) }
        };
        if let Some(millis) = charged.iter().map(|goal| until_cap(&project.goals[goal])).min()
            && self.reached(Some(project.charged_until.plus_millis(millis)))
        {
            self.record(Event::Tick);
        }
    }
}

impl Stacking<'_> {
    pub(crate) fn is_working(&self, project: &Project, goal: &Goal) -> bool {
        project.jobs_of(goal.id).next().is_some()
            || goal.is_revising() && goal.wants_planner()
            || self.order().iter().any(|feature| feature.goal == goal.id && self.is_advancing(feature))
    }

    /// Whether anything in the goal, merges included, can advance without the owner.
    pub fn is_busy(&self, project: &Project, goal: &Goal) -> bool {
        let preparing = matches!(goal.stage, Stage::Checking | Stage::Planning);
        let unsettled = goal.stage == Stage::Running && goal.finished_at.is_none();
        let merging = project.held.as_ref().is_none_or(|held| held.retry_at.is_none())
            && self.batch().iter().any(|pin| project.features[&pin.feature].goal == goal.id);
        self.is_working(project, goal) || goal.halt.is_none() && (preparing || unsettled) || merging
    }

    /// The same for the whole project, which is also busy until it has had a look that the owner asked for.
    pub fn is_any_busy(&self, project: &Project) -> bool {
        let looking = match project.target.sight {
            Sight::Wanted | Sight::Looking => true,
            Sight::Seen { .. } => !self.footing.is_known(),
            Sight::Lost { .. } => false,
        };
        looking
            || project.is_asking()
            || project.is_taking()
            || project.is_running_a_trigger()
            || project.landing.is_some() && project.held.is_none()
            || project.is_building()
            || project.goals.values().any(|goal| self.is_busy(project, goal))
    }
}
