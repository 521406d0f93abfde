//! How a trigger follows the clock, its goals and its jobs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::turn::DAY_MILLIS;
use super::{Due, NewCommit, On, OutsideEvent, RunResult, Trigger, TriggerHalt};
use crate::{
    Code, CommitId, Config, Goal, GoalId, JobId, JobResult, Observation, Origin, Problem, Project, Sight,
    Spec, Status, Timestamp, TriggerName,
};

/// Between looks at the branch. One that finds it unmoved starts no process.
const WATCH_MILLIS: u64 = 15_000;
const RETRY_MILLIS: u64 = 300_000;
const MAX_FAILURES: u32 = 3;
/// As in Vixie cron: a clock that is set back by less repeats no tick, and one set back by more was wrong before.
const CORRECTION_MILLIS: u64 = 3 * 3_600_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum TriggerTask {
    /// Finds the commits that the branch has gained.
    Watch { from: Option<CommitId> },
    /// Reads `crossing.toml` and runs the script, for the first run that waits.
    Prepare,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum TriggerOutcome {
    Watched {
        head: CommitId,
        commits: Vec<NewCommit>,
    },
    /// There is work.
    Prepared {
        #[serde(skip)]
        config: Arc<Config>,
        #[serde(skip)]
        printed: String,
    },
    Idle,
    /// The script did, or the setup before it.
    Failed {
        observed: Observation,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum TriggerNews {
    Ticked,
    Heard { event: OutsideEvent },
    Closed { goal: GoalId },
    Chained,
}

impl Project {
    pub(crate) fn tell_trigger(&mut self, name: &TriggerName, news: TriggerNews, now: Timestamp) {
        let merged = match news {
            TriggerNews::Closed { goal } => {
                self.features_of(goal).iter().filter(|feature| feature.status == Status::Merged).count()
            }
            _ => 0,
        };
        let Some(trigger) = self.trigger_mut(name) else { return };
        match news {
            TriggerNews::Ticked => trigger.tick(now),
            TriggerNews::Heard { event } => trigger.hear(event, now).expect("nothing else was waiting"),
            TriggerNews::Closed { goal } => trigger.close(goal, merged as u32, now),
            TriggerNews::Chained => trigger.halt(TriggerHalt::Chain),
        }
    }

    pub(crate) fn begin_trigger_task(
        &mut self,
        name: &TriggerName,
        task: &TriggerTask,
        job: JobId,
        now: Timestamp,
    ) {
        let Some(trigger) = self.trigger_mut(name) else { return };
        match task {
            TriggerTask::Watch { .. } => trigger.next_at = Some(now.plus_millis(WATCH_MILLIS)),
            TriggerTask::Prepare => trigger.job = Some(job),
        }
    }

    pub(crate) fn end_trigger_task(
        &mut self,
        name: &TriggerName,
        task: TriggerTask,
        job: JobId,
        result: JobResult,
        now: Timestamp,
    ) {
        let Some(trigger) = self.trigger_mut(name) else { return };
        let is_wanted = match &task {
            TriggerTask::Watch { from } => trigger.settings.on == On::Commit && *from == trigger.head,
            TriggerTask::Prepare => trigger.job.take_if(|wanted| *wanted == job).is_some(),
        };
        let outcome = match result {
            _ if !is_wanted => return,
            JobResult::Trigger { outcome } => outcome,
            JobResult::Trouble { problem } if task == TriggerTask::Prepare => {
                return trigger.fail(problem, String::new(), now);
            }
            JobResult::Trouble { problem } => {
                return trigger.list(None, RunResult::Failed { problem, output: String::new() }, now);
            }
            // It was cut short, and is done again.
            _ => return,
        };
        match outcome {
            TriggerOutcome::Watched { head, commits } => trigger.see_commits(head, commits, now),
            TriggerOutcome::Idle => trigger.end_run(RunResult::Idle, now),
            TriggerOutcome::Failed { observed } => {
                let problem =
                    Problem::new(Code::Environment, format!("`{}` {}.", observed.run, observed.ending()));
                let hint = "A script exits 0 when there is work, and 1 when there is none.";
                trigger.fail(problem.hint(hint), observed.tail, now);
            }
            TriggerOutcome::Prepared { config, printed } => {
                // The owner may have sent an earlier goal back meanwhile.
                if self.trigger_wait(&self.triggers[name], now).is_some() {
                    return;
                }
                let result = self.take_config(&config).map(|()| self.start_for_trigger(name, &printed, now));
                let trigger = self.trigger_mut(name).expect("it was there a moment ago");
                match result {
                    Ok(result) => trigger.end_run(result, now),
                    Err(problem) => trigger.fail(problem, String::new(), now),
                }
            }
        }
    }

    fn start_for_trigger(&mut self, name: &TriggerName, printed: &str, now: Timestamp) -> RunResult {
        let trigger = Arc::clone(&self.triggers[name]);
        let (on, event) = (&trigger.settings.on, trigger.waiting.front().and_then(|due| due.event.as_ref()));
        let mut feedback = self.testflight.feedback.iter().filter(|_| *on == On::Testflight);
        let feedback = feedback.find(|it| event.is_some_and(|event| event.id == it.id));
        if *on == On::Testflight && feedback.is_none() {
            return RunResult::Overtaken;
        }
        let spec: Spec = trigger.spec(event, feedback, printed);
        if let Some(own) = feedback.map(|feedback| feedback.reference()) {
            self.answer_feedback(&own);
        }
        let origin = Origin {
            source: on.source(),
            trigger: Some(name.clone()),
            about: event.map(|event| event.about.clone()).filter(|about| !about.is_empty()),
            link: event.and_then(|event| event.link.clone()),
            untrusted: event.is_some() || !printed.trim().is_empty(),
        };
        let goal = Goal {
            title: origin
                .about
                .clone()
                .filter(|_| matches!(on, On::Issue { .. }))
                .unwrap_or_else(|| spec.title()),
            spec: Arc::new(spec),
            origin: Some(origin),
            go: trigger.settings.budget.is_some(),
            // What fails in CI may fail here too.
            repair: matches!(on, On::RedCi { .. }),
            ..Goal::default()
        };
        self.target.sight = Sight::Wanted;
        RunResult::Started { goal: self.add_goal(goal, now), merged: None }
    }
}

impl Trigger {
    pub(crate) fn set_back(&mut self, millis: u64, now: Timestamp) {
        self.next_at = self.next_at.and_then(|next| match self.settings.on {
            On::Cron { .. } if millis < CORRECTION_MILLIS => Some(next),
            On::Cron { .. } => self.settings.on.tick_after(now, now),
            _ => Some(next.minus_millis(millis)),
        });
        self.retry_at = self.retry_at.map(|at| at.minus_millis(millis));
        self.started.iter_mut().chain([&mut self.closed_at]).for_each(|at| *at = now.min(*at));
        self.spent.set_back(now);
    }

    /// However many ticks were missed, this is one.
    fn tick(&mut self, now: Timestamp) {
        self.next_at = self.settings.on.tick_after(self.next_at.unwrap_or(now), now);
        if let Some(&goal) = self.open.first() {
            self.list(None, RunResult::Skipped { goal }, now);
        } else if self.waiting.is_empty() {
            self.waiting.push_back(Due { event: None, asked: false });
        }
    }

    fn end_run(&mut self, result: RunResult, now: Timestamp) {
        let event = self.waiting.pop_front().and_then(|due| due.event);
        if let RunResult::Started { goal, .. } = result {
            self.chain =
                if event.as_ref().is_some_and(|event| event.own) { self.chain_at(now) + 1 } else { 0 };
            self.started.retain(|at| at.plus_millis(DAY_MILLIS) > now);
            self.started.push(now);
            self.open.push(goal);
        }
        (self.failures, self.retry_at) = (0, None);
        self.list(event.as_ref(), result, now);
    }

    /// An event is tried again, since it will not come again.
    fn fail(&mut self, problem: Problem, output: String, now: Timestamp) {
        let event = self.waiting.front().and_then(|due| due.event.clone());
        match event {
            Some(_) => self.retry_at = Some(now.plus_millis(RETRY_MILLIS)),
            None => drop(self.waiting.pop_front()),
        }
        self.failures += u32::from(problem.code != Code::DiskFull);
        self.list(event.as_ref(), RunResult::Failed { problem, output }, now);
        if self.failures >= MAX_FAILURES && self.halt.is_none() {
            self.halt(TriggerHalt::Failing);
        }
    }

    fn close(&mut self, closed: GoalId, count: u32, now: Timestamp) {
        self.open.retain(|goal| *goal != closed);
        self.closed_at = now;
        for run in &mut self.runs {
            if let RunResult::Started { goal, merged } = &mut run.result
                && *goal == closed
            {
                *merged = Some(count);
            }
        }
        // They are runs on the branch without the fix. If it is still red, CI says so again.
        if count > 0 && matches!(self.settings.on, On::RedCi { .. }) {
            for due in std::mem::take(&mut self.waiting) {
                self.list(due.event.as_ref(), RunResult::Overtaken, now);
            }
        }
    }
}
