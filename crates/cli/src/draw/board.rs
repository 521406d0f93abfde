//! Goals and their features: at rest, live, and as the plain lines of a log.

use crossing_model::{Halt, JobId, Stage, Status, Timestamp};
use crossing_protocol::{ActivityView, FeatureView, GoalSummary, GoalView, Phase, Running};

use super::{dotted, duration, spending, status_mark, trace};
use crate::terminal::{Line, Page, Tone, align, line};

pub fn board(page: &mut Page, view: &GoalView, now: Timestamp) {
    page.push(header(&view.goal));
    view.goal.origin.iter().for_each(|origin| super::triggers::origin(page, origin));
    if let Some(reason) = reason(&view.goal) {
        page.prose(line().to(2), Tone::Warn, reason);
    }
    for (feature, lead) in view.features.iter().zip(leads(view, None)) {
        let under = line().to(lead.width());
        page.prose(lead, Tone::Plain, &feature.plan.title);
        if let Some(running) = &feature.running {
            page.push(under.clone().with(Tone::Accent, timed_phase(running, now)));
        }
        if let Some(reason) = &feature.reason {
            page.prose(under, Tone::Faint, reason);
        }
    }
}

/// One row for each feature, with what its job is doing now.
pub fn live<'a>(
    view: &GoalView,
    activity: impl Fn(JobId) -> Option<&'a ActivityView>,
    now: Timestamp,
) -> Vec<Line> {
    let spinner = spinner(now);
    let doing = |job| activity(job).map(|latest| trace::gist(&latest.activity)).unwrap_or_default();
    let mut lines = vec![header(&view.goal)];
    lines.extend(view.goal.reason.iter().map(|reason| line().to(2).with(Tone::Warn, reason)));
    lines.extend(view.job.map(|job| line().to(2).with(Tone::Accent, spinner).plain(" ").faint(doing(job))));
    let rows = view.features.iter().zip(leads(view, Some(spinner)));
    lines.extend(rows.filter(|(feature, _)| feature.status != Status::Inherited).map(
        |(feature, lead)| match (&feature.running, &feature.reason) {
            (Some(running), _) => lead.plain(timed_phase(running, now)).plain("  ").faint(doing(running.job)),
            (None, Some(reason)) => lead.faint(reason),
            (None, None) => lead.plain(&feature.plan.title),
        },
    ));
    lines
}

pub fn spinner(now: Timestamp) -> &'static str {
    const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
    SPINNER[(now.0 / 100) as usize % SPINNER.len()]
}

/// The state of the goal and of each feature, by name. A log prints those that have changed.
pub fn states(view: &GoalView) -> Vec<(String, Line)> {
    let told = |name: String, state: String, reason: Option<&String>| {
        let reason = reason.map(|reason| format!(". {reason}")).unwrap_or_default();
        let told = line().plain(format!("{name}: {state}{reason}"));
        (name, told)
    };
    let goal = &view.goal;
    let feature = |feature: &FeatureView| {
        let (state, reason) = match (&feature.running, &feature.commit) {
            // The next attempt starts at once, so why the last one failed is told with it.
            (Some(running), _) => {
                (phase(running), feature.reason.as_ref().filter(|_| running.phase == Phase::Working))
            }
            (None, Some(commit)) if feature.status.is_waiting() => {
                (format!("{} at {}", feature.status, commit.short()), feature.reason.as_ref())
            }
            (None, _) => (feature.status.to_string(), feature.reason.as_ref()),
        };
        told(feature.plan.id.to_string(), state, reason)
    };
    let mut states = vec![told(format!("goal {}", goal.id), stage(goal).1.to_owned(), reason(goal))];
    if goal.stage != Stage::AwaitingGo {
        states.extend(view.features.iter().filter(|it| it.status != Status::Inherited).map(feature));
    }
    states
}

/// A stuck goal's is left to `next`, which has the real output and the remedy too.
fn reason(goal: &GoalSummary) -> Option<&String> {
    goal.reason.as_ref().filter(|_| !goal.stage.is_stuck())
}

pub fn header(goal: &GoalSummary) -> Line {
    let (tone, stage) = stage(goal);
    let time = (goal.budget.seconds > 0).then(|| match goal.budget.seconds {
        seconds @ 0..10 => format!("{seconds}s"),
        seconds => duration(seconds * 1000),
    });
    let used = time.into_iter().chain(spending(goal.budget.usage)).map(|part| format!(" · {part}"));
    line()
        .faint(format!("Goal {}  ", goal.id))
        .strong(&goal.title)
        .plain("  ")
        .with(tone, stage)
        .faint(used.collect::<String>())
}

fn stage(goal: &GoalSummary) -> (Tone, &'static str) {
    match (&goal.stage, &goal.halt) {
        (Stage::Closed, _) => (Tone::Good, "closed"),
        (Stage::Discarded, _) => (Tone::Faint, "discarded"),
        (_, Some(Halt::Paused)) => (Tone::Warn, "paused"),
        (_, Some(Halt::Stopped { .. })) => (Tone::Bad, "stopped"),
        (_, Some(Halt::Braked { .. })) => (Tone::Bad, "braked"),
        (_, Some(Halt::Trouble { .. })) => (Tone::Bad, "halted"),
        (Stage::Queued, _) => (Tone::Faint, "queued"),
        (_, None) if goal.revising => (Tone::Accent, "revising its plan"),
        (Stage::Checking, _) => (Tone::Accent, "checking the target branch"),
        (Stage::Planning, _) => (Tone::Accent, "planning"),
        (Stage::TargetRed { .. } | Stage::PlanFailed { .. } | Stage::Trouble { .. }, _) => {
            (Tone::Bad, "stuck")
        }
        (Stage::AwaitingGo, _) => (Tone::Warn, "waits for Go"),
        (Stage::Running, _) if goal.busy => (Tone::Accent, "running"),
        (Stage::Running, _) => (Tone::Warn, "waits for you"),
    }
}

fn leads(view: &GoalView, spinner: Option<&str>) -> Vec<Line> {
    // As wide as the longest status, so that a live board holds still.
    let status_width = Status::Implemented.to_string().len();
    align(view.features.iter().map(|feature| {
        let (tone, mark) = status_mark(feature.status);
        let mark = spinner.filter(|_| feature.running.is_some()).unwrap_or(mark);
        [
            line().with(tone, mark).plain(" ").plain(&feature.plan.id),
            line().with(tone, feature.status).to(status_width),
            line().faint(feature.commit.as_ref().map_or("", |commit| commit.short())),
        ]
    }))
}

pub fn phase(running: &Running) -> String {
    match running.phase {
        Phase::Working => format!("attempt {} of {}", running.attempt, running.of),
        Phase::Measuring => "measuring the base".to_owned(),
        Phase::Checking => "gathering evidence".to_owned(),
        Phase::Reviewing => "in review".to_owned(),
        Phase::Replaying => "replaying on a new base".to_owned(),
        Phase::Merging => "merging".to_owned(),
    }
}

fn timed_phase(running: &Running, now: Timestamp) -> String {
    dotted([phase(running), duration(now.millis_since(running.since))])
}
