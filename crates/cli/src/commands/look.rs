//! `status`, `wait`, `show` and `log`.

use std::time::Duration;

use crossing_model::{Code, FeatureId, FileChange, GoalId, Problem, PullState};
use crossing_protocol::{GoalSummary, InboxItem, ProjectCommand, ProjectEntry, ProjectView};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Serialize;

use crate::args::Format;
use crate::draw::{board, card, next, trace};
use crate::project::{Project, all_goals};
use crate::terminal::{self, JsonList, Page, line};

pub async fn status(all: bool, format: Format) -> Result<(), Problem> {
    let project = Project::here().await?;
    let view = project.view().await?;
    print_status(&project, &view, if all { all_goals(&view) } else { current_goals(&view) }, format).await
}

/// Far longer than a look at the target branch takes.
const LOOK: Duration = Duration::from_secs(3);

pub async fn wait(timeout: Option<Duration>, format: Format) -> Result<(), Problem> {
    let mut project = Project::here().await?;
    let reply = project.send(ProjectCommand::Refresh).await?;
    let opens = super::github::is_running(&project).await;
    let is_busy = |view: &ProjectView| {
        view.busy || opens && view.pull_requests.iter().any(|pull| pull.status.state == PullState::Pushed)
    };
    let following = project.follow(&reply.cursor, |_| true, |view| !is_busy(view));
    let timeout = timeout.unwrap_or(Duration::MAX);
    let timed_out =
        Problem::new(Code::Busy, format!("Work was still going on after {} s.", timeout.as_secs_f64()))
            .hint("It goes on. Run `crossing wait` again, or `crossing stop` to end it.");
    let view = match tokio::time::timeout(timeout, following).await {
        Ok(view) => view?,
        Err(_) => {
            // The look at the repository that this command asked for is not work that goes on.
            let looked = |view: &ProjectView| !view.busy || view.goals.iter().any(|goal| goal.busy);
            match tokio::time::timeout(LOOK, project.follow(&reply.cursor, |_| false, looked)).await {
                Ok(view) => view?,
                Err(_) => project.view().await.map_err(|_| timed_out.clone())?,
            }
        }
    };
    print_status(&project, &view, current_goals(&view), format).await?;
    if is_busy(&view) { Err(timed_out) } else { Ok(()) }
}

fn current_goals(view: &ProjectView) -> Vec<GoalId> {
    view.goals.iter().map(|goal| goal.id).collect()
}

/// All but the features.
#[derive(Serialize)]
struct Status<'a> {
    project: &'a ProjectEntry,
    branch: &'a str,
    busy: bool,
    goals: Vec<GoalSummary>,
    inbox: &'a [InboxItem],
}

/// One goal at a time, so that a long history is never held whole.
async fn print_status(
    project: &Project,
    view: &ProjectView,
    goals: Vec<GoalId>,
    format: Format,
) -> Result<(), Problem> {
    let mut each = std::pin::pin!(project.each_goal(goals));
    if format.json {
        let ProjectView { entry, branch, busy, inbox, .. } = view;
        let mut status = Status { project: entry, branch, busy: *busy, goals: Vec::new(), inbox };
        let mut features = JsonList::under("features");
        while let Some(goal) = each.try_next().await? {
            features.print(&goal.features)?;
            status.goals.push(goal.goal);
        }
        return features.end_with(&status);
    }
    let mut page = Page::default();
    while let Some(goal) = each.try_next().await? {
        page.gap();
        terminal::print(std::mem::take(&mut page))?;
        board::board(&mut page, &goal, crate::now());
    }
    next::inbox(&mut page, view);
    if view.inbox.is_empty() && view.goals.iter().all(|goal| !goal.stage.is_open()) {
        page.gap();
        page.push(line().plain(if view.goals.is_empty() {
            "There is no goal yet."
        } else {
            "Nothing needs you."
        }));
        next::steps(&mut page, [next::start()]);
    }
    terminal::print(page)
}

pub async fn show(feature: FeatureId, diff: bool, format: Format) -> Result<(), Problem> {
    let project = Project::here().await?;
    let view = project.card(&feature).await?;
    if format.json {
        return terminal::print_json(&view);
    }
    let mut page = Page::default();
    card::card(&mut page, &view);
    if let Some(evidence) = view.evidence.as_ref().filter(|_| diff) {
        terminal::print(std::mem::take(&mut page))?;
        print_diff(&project, &evidence.files).await?;
    }
    next::actions(&mut page, &view.feature);
    terminal::print(page)
}

/// One file at a time, so that a large diff is never held whole.
async fn print_diff(project: &Project, files: &[FileChange]) -> Result<(), Problem> {
    const AHEAD: usize = 8;
    let with_text = files.iter().filter_map(|file| Some((file, file.patch.as_ref()?)));
    let fetch = async |(file, digest)| (file, project.connection.blob(digest).await);
    let mut patches = stream::iter(with_text).map(fetch).buffered(AHEAD);
    while let Some((file, patch)) = patches.next().await {
        terminal::print(card::patch(file, &String::from_utf8_lossy(&patch?)))?;
    }
    Ok(())
}

/// A number names a goal, unless a feature has it as its id.
pub async fn log(feature: FeatureId, format: Format) -> Result<(), Problem> {
    let project = Project::here().await?;
    let fold_prompts = terminal::is_attended();
    match (project.trace(&feature).await, feature.to_string().parse().map(GoalId)) {
        (Ok(view), _) if format.json => terminal::print_json(&view),
        (Ok(view), _) => terminal::print(trace::trace(&view, fold_prompts)),
        (Err(problem), Ok(goal)) if problem.code == Code::NotFound => match project.planning(goal).await? {
            view if format.json => terminal::print_json(&view),
            view => terminal::print(trace::planning(&view, fold_prompts)),
        },
        (Err(problem), _) => Err(problem),
    }
}
