//! One round: decide until nothing is left to record, store all of it, and only then act.

use std::sync::Arc;

use crossing_model::{
    Action, Code, Event, Job, JobKind, JobResult, Problem, Project, Status, TestFlightOutcome,
    TestFlightTask, Timestamp, UploadNews, Usage, decide, record,
};
use crossing_store::Durability;
use tokio_util::sync::CancellationToken;

use super::request::Accepted;
use super::{Message, Reconciler, past};
use crate::jobs::Context;
use crate::{now, trace};

/// `decide` settles in a handful of passes. One that does not is a bug, and must not hang the daemon.
const MAX_PASSES: usize = 1000;
/// How many ids a planner is told not to use.
const TAKEN_IDS: u32 = 300;

impl Reconciler {
    pub(super) fn round(&mut self, mut project: Project, request: Option<&Accepted>) -> Result<(), Problem> {
        let (id, time) = (project.id.clone(), now());
        // A smaller change may fit where a Stop did not, and would start again what that has killed.
        if let Some((.., cause)) = self.running(&id).stops.first() {
            return Err(cause.clone());
        }
        let before = self.shared.project(&id)?;
        let mut events = self.running(&id).inbox.clone();
        for event in &mut events {
            // It may only have missed the repository at its old place.
            if let Event::Ended { job, result: result @ JobResult::Trouble { .. } } = event
                && *job <= self.running(&id).moved_after
            {
                *result = JobResult::CutShort;
            }
            // Looked up here, where nothing can add a feature before the plan is judged.
            if let Event::Ended { result: JobResult::Planned { plan: Ok(text), existing }, job } = event {
                // What a planner adds to a checklist's items is no plan by itself.
                let fills = project.goals.values().any(|goal| goal.is_filled_by(*job));
                *existing = if fills {
                    self.store.feature_statuses(&id)
                } else {
                    past::around_text(&self.store, &id, text)
                }?;
                existing
                    .extend(project.features.values().map(|feature| (feature.id().clone(), feature.status)));
            }
            record(&mut project, event.clone(), time);
        }
        let revocations = project.revocations(&self.shared.devices());
        for event in revocations {
            record(&mut project, event.clone(), time);
            events.push(event);
        }
        let actions = if self.closing { Vec::new() } else { settle(&mut project, &mut events, time)? };

        // A landing changes the owner's files, so its intent has to outlast a power cut too.
        let vital = request.is_some() || project.landing != before.landing;
        let change = self.store.change(if vital { Durability::PowerCut } else { Durability::Crash })?;
        change.project(&before, &project)?;
        if let Some(request) = request {
            request.store(&change)?;
        }
        let waiting = before.held.is_some() && project.held.is_some();
        for event in events.iter().filter(|event| !is_routine(event, waiting)) {
            change.event(time, Some(&id), None, event)?;
        }
        change.commit()?;

        self.clear_away(&before, &project);
        project.forget_history();
        let project = self.show(project);
        let (tools, entered) = (Arc::clone(&self.running(&id).tools), self.runtime.enter());
        tools.drop_idle_spares(&project);
        drop(entered);
        let running = self.running(&id);
        running.inbox.clear();
        running.wake_at = None;
        for job in project.jobs.iter().filter(|job| job.id > before.last_job) {
            self.spawn(&project, job);
        }
        let running = self.running(&id);
        for action in actions {
            match action {
                Action::Kill(job) => running.jobs.get(&job).into_iter().for_each(CancellationToken::cancel),
                Action::WakeAt(at) => {
                    running.wake_at = Some(running.wake_at.map_or(at, |other| other.min(at)))
                }
                Action::Record(_) => unreachable!("settle returns once nothing is left to record"),
            }
        }
        Ok(())
    }

    /// Removes what a stored change has left with no use. What a kill leaves of it harms nothing.
    fn clear_away(&mut self, before: &Project, after: &Project) {
        trace::forget_unread(&self.shared.home, before, after);
        let dropped =
            after.features.values().filter(|it| it.status == Status::Dropped && !it.attempts.is_empty());
        let dropped: Vec<_> =
            dropped.map(|it| it.id()).filter(|id| before.unfinished(id).is_some()).cloned().collect();
        if !dropped.is_empty() {
            let tools = Arc::clone(&self.running(&after.id).tools);
            self.runtime.spawn(async move { tools.forget(&dropped).await });
        }
    }

    fn spawn(&mut self, project: &Arc<Project>, job: &Job) {
        let (sender, id) = (self.sender.clone(), project.id.clone());
        // The reconciler outlives its jobs, so it is there to receive this.
        let tell = Arc::new(move |events| drop(sender.send(Message::Events { project: id.clone(), events })));
        // Only advice for the prompt: the plan is checked against the store when it comes back.
        let taken = matches!(job.kind, JobKind::Plan { .. })
            .then(|| self.store.latest_features(&project.id, TAKEN_IDS));
        let taken_ids = taken.and_then(Result::ok).unwrap_or_default();
        let (usage, spent) = tokio::sync::watch::channel(Usage::default());
        let tools = Arc::clone(&self.running(&project.id).tools);
        let trace = trace::reporter(&self.shared.home, Arc::clone(&self.shared.hub), &project.id, job.id);
        let killed = CancellationToken::new();
        let context = Context {
            killed: killed.clone(),
            has_work: false.into(),
            was_full: Default::default(),
            usage,
            taken_ids,
            reporter: tools.guard(trace),
            tools,
            project: Arc::clone(project),
            job: job.id,
            tell: tell.clone(),
        };
        let task = self.runtime.spawn(context.run(job.kind.clone()));
        self.running(&project.id).jobs.insert(job.id, killed);
        let job = job.id;
        self.runtime.spawn(async move {
            let result = match task.await {
                Ok(result) => result,

                Err(error) => JobResult::Trouble {
                    problem: Problem::new(Code::Internal, format!("A job crashed: {error}.")),
                },
            };
            // Together, so that a brake which the last reading trips cannot kill work that is done and paid for.
            tell(vec![Event::Spent { job, usage: *spent.borrow() }, Event::Ended { job, result }]);
        });
    }
}

/// Returns the actions that are not records.
pub(super) fn settle(
    project: &mut Project,
    events: &mut Vec<Event>,
    now: Timestamp,
) -> Result<Vec<Action>, Problem> {
    for _ in 0..MAX_PASSES {
        let (mut settled, mut rest) = (true, Vec::new());
        for action in decide(project, now) {
            if let Action::Record(event) = action {
                record(project, event.clone(), now);
                events.push(event);
                settled = false;
            } else {
                rest.push(action);
            }
        }
        if settled {
            return Ok(rest);
        }
    }
    Err(Problem::new(
        Code::Internal,
        format!("The reconciler does not settle. It keeps recording {:?}.", events.last()),
    ))
}

/// Meter readings, looks, and the polls of TestFlight and of a merge that waits, would drown the log.
fn is_routine(event: &Event, merge_waits: bool) -> bool {
    match event {
        Event::Tick | Event::Spent { .. } => true,
        Event::Upload { news: UploadNews::Sent { .. }, .. }
        | Event::Started { job: JobKind::TestFlight { task: TestFlightTask::Poll } }
        | Event::Ended {
            result: JobResult::TestFlight { outcome: TestFlightOutcome::Polled { .. } }, ..
        } => true,
        Event::Started { job: JobKind::Trigger { task: crossing_model::TriggerTask::Watch { .. }, .. } } => {
            true
        }
        Event::Ended {
            result: JobResult::Trigger { outcome: crossing_model::TriggerOutcome::Watched { commits, .. } },
            ..
        } => commits.is_empty(),
        Event::Started { job: JobKind::Look { .. } }
        | Event::Ended { result: JobResult::Looked { .. }, .. } => true,
        Event::Started { job: JobKind::Land { .. } }
        | Event::Ended { result: JobResult::Held { .. }, .. } => merge_waits,
        _ => false,
    }
}
