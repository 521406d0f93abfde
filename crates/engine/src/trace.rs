//! A job's trace: a file of JSON lines, whose latest line is also shown live.

mod file;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crossing_model::{Activity, JobId, JobKind, Project, ProjectId, Reporter};
use crossing_protocol::{ActivityView, Timeline, TimelineView, View, ViewKey};
use tracing::warn;

use self::file::TraceFile;
use crate::home::Home;
use crate::hub::Hub;

const LIVE_CHARS: usize = 200;
/// Enough to reach the prompt, after a setup and its result.
const START_LINES: usize = 3;
/// A page of a timeline ends at whichever comes first.
const PAGE_LINES: usize = 100;
const PAGE_BYTES: usize = 128 << 10;

fn path(home: &Home, project: &ProjectId, job: JobId) -> PathBuf {
    home.of_project(project, "traces").join(format!("{job}.jsonl"))
}

pub fn reporter(home: &Home, hub: Arc<Hub>, project: &ProjectId, job: JobId) -> Reporter {
    // A backup may hold the trace of a later job than its database knows, whose id is then given again.
    let _ = std::fs::remove_file(path(home, project, job));
    let append = appender(home, project, job);
    let key = ViewKey::Activity(project.clone(), job);
    Arc::new(move |activity| {
        let at = crate::now();
        if let Some(activity) = live(&activity) {
            hub.publish(vec![(key.clone(), Arc::new(View::Activity(ActivityView { at, activity })))], |_| {
                true
            });
        }
        append(activity);
    })
}

/// Adds to the file alone, so it also suits a job that has ended.
pub fn appender(home: &Home, project: &ProjectId, job: JobId) -> Reporter {
    let trace = Mutex::new(TraceFile::new(path(home, project, job)));
    Arc::new(move |activity| {
        let line = ActivityView { at: crate::now(), activity };
        if let Err(error) = trace.lock().expect("writing a trace does not panic").add(&line) {
            warn!(%job, %error, "a line of the trace was lost");
        }
    })
}

/// Schedules, questions and builds go on for ever, and once they are over no view shows their traces.
pub fn forget_unread(home: &Home, before: &Project, after: &Project) {
    let ended = before.jobs.iter().filter(|job| {
        matches!(job.kind, JobKind::Trigger { .. } | JobKind::Ask { .. })
            && after.jobs.iter().all(|running| running.id != job.id)
    });
    let unlisted = before.builds.values().filter(|build| !after.builds.contains_key(&build.id));
    for job in ended.map(|job| &job.id).chain(unlisted.flat_map(|build| &build.jobs)) {
        if !after.builds.values().any(|build| build.jobs.contains(job)) {
            // Most jobs have none.
            let _ = std::fs::remove_file(path(home, &after.id, *job));
        }
    }
}

fn live(activity: &Activity) -> Option<Activity> {
    let cut = |text: &str| text.trim().lines().next().unwrap_or_default().chars().take(LIVE_CHARS).collect();
    Some(match activity {
        Activity::Said { text } => Activity::Said { text: cut(text) },
        Activity::Notice { text } => Activity::Notice { text: cut(text) },
        Activity::Tool { name, detail } => Activity::Tool { name: cut(name), detail: cut(detail) },
        Activity::Step { step, detail, on_base } => {
            Activity::Step { step: *step, detail: cut(detail), on_base: *on_base }
        }
        Activity::Prompt { .. } | Activity::ToolResult { .. } | Activity::Observed { .. } => return None,
    })
}

pub fn read(home: &Home, project: &ProjectId, job: JobId) -> Vec<ActivityView> {
    parse(lines(home, project, job))
}

/// The start and the end of some jobs' traces, which is as much as a phone can take at once.
pub fn timeline(home: &Home, project: &ProjectId, Timeline { jobs, pages }: &Timeline) -> TimelineView {
    let mut lines = jobs.iter().flat_map(|job| lines(home, project, *job));
    let start: Vec<_> = lines.by_ref().take(START_LINES).collect();
    let (pages, mut end, mut bytes, mut earlier) = (usize::from(*pages), VecDeque::new(), 0, 0);
    for line in lines {
        bytes += line.len();
        end.push_back(line);
        while end.len() > pages * PAGE_LINES || bytes > pages * PAGE_BYTES {
            bytes -= end.pop_front().map_or(0, |line| line.len());
            earlier += 1;
        }
    }
    if earlier == 0 {
        return TimelineView { start: parse(start.into_iter().chain(end)), earlier, end: Vec::new() };
    }
    TimelineView { start: parse(start), earlier, end: parse(end) }
}

fn lines(home: &Home, project: &ProjectId, job: JobId) -> impl Iterator<Item = String> + use<> {
    let file = File::open(path(home, project, job));
    file.into_iter().flat_map(|file| BufReader::new(file).lines()).map_while(Result::ok)
}

/// A line that a kill cut short is left out.
fn parse(lines: impl IntoIterator<Item = String>) -> Vec<ActivityView> {
    lines.into_iter().filter_map(|line| serde_json::from_str(&line).ok()).collect()
}
