//! GitHub: keeps a pull request for each branch that the daemon has pushed, and fires triggers for labelled issues
//! and red CI.
//!
//! Invariants:
//! - It never pushes and never merges, and its word alone makes no feature merged.
//! - It compares what is wanted with what GitHub has, and stores nothing, so a restart is one more poll.
//! - With no pull request and no trigger, it asks GitHub nothing.

mod api;
mod description;
mod events;
mod excerpt;
mod issues;
mod pull;
mod runs;
mod settings;

use std::collections::BTreeMap;
use std::time::Duration;

use crossing_model::{Code, On, Problem, ProjectId, PullState, Source, Timestamp, TriggerName, list};
use crossing_protocol::{ProjectEntry, PullRequestView, View, ViewKey};
use tokio::time::Instant;

use self::api::Api;
pub use self::excerpt::Excerpt;
pub use self::settings::{Link, Place, Settings};
use crate::{Caller, Context, Views};

pub const NAME: &str = "github";

/// What one project wants of GitHub.
#[derive(PartialEq)]
struct Wanted {
    project: ProjectEntry,
    branch: String,
    pulls: Vec<PullRequestView>,
    triggers: Vec<Watch>,
}

#[derive(PartialEq)]
struct Watch {
    name: TriggerName,
    on: On,
    since: Timestamp,
}

/// One project's side of GitHub.
struct Keeper {
    api: Api,
    caller: Caller,
    judged: events::Judged,
}

pub async fn run(context: Context) -> Result<(), Problem> {
    let settings: Settings = context.connector.settings()?;
    let mut keepers = BTreeMap::new();
    for (project, link) in &settings.projects {
        let (api, caller) = (Api::new(link.clone())?, context.caller.clone());
        keepers.insert(project.clone(), Keeper { api, caller, judged: Default::default() });
    }
    let names: Vec<_> = settings.projects.values().map(|link| &link.place.repository).collect();
    let ready = format!("It serves {}.", list(&names));
    let mut views = context.caller.follow().await?;
    context.report(Ok(ready.clone()));
    let (mut polled, mut due) = (Vec::new(), Instant::now());
    loop {
        let wanted = wanted(&views);
        if wanted != polled || !wanted.is_empty() && due <= Instant::now() {
            let standing = poll(&context.caller, &mut keepers, &wanted).await;
            context.report(standing.map(|remarks| [vec![ready.clone()], remarks].concat().join(" ")));
            (polled, due) = (wanted, Instant::now() + Duration::from_secs(settings.poll_seconds));
        }
        tokio::select! {
            changed = views.changed() => changed?,
            () = tokio::time::sleep_until(due), if !polled.is_empty() => {}
        }
    }
}

fn wanted(views: &Views) -> Vec<Wanted> {
    let all = views.projects().map(|project| {
        let triggers = match views.get(&ViewKey::Triggers(project.entry.id.clone())) {
            Some(View::Triggers(view)) => &view.triggers[..],
            _ => &[],
        };
        let triggers = triggers.iter().filter(|it| it.settings.on.source() == Source::Github);
        Wanted {
            project: project.entry.clone(),
            branch: project.branch.clone(),
            pulls: project.pull_requests.clone(),
            triggers: triggers
                .map(|it| Watch {
                    name: it.settings.name.clone(),
                    on: it.settings.on.clone(),
                    since: it.since,
                })
                .collect(),
        }
    });
    all.filter(|it| !it.pulls.is_empty() || !it.triggers.is_empty()).collect()
}

/// Returns what was ignored and why, or the first thing that went wrong. That holds nothing else up.
async fn poll(
    caller: &Caller,
    keepers: &mut BTreeMap<ProjectId, Keeper>,
    wanted: &[Wanted],
) -> Result<Vec<String>, Problem> {
    let (mut results, mut remarks) = (Vec::new(), Vec::new());
    for wanted in wanted {
        let Some(keeper) = keepers.get_mut(&wanted.project.id) else {
            let problem =
                Problem::new(Code::Environment, format!("GitHub is not set up for {}.", wanted.project.name))
                    .hint("Run `crossing github setup` there.");
            for pull in wanted.pulls.iter().filter(|pull| pull.status.state == PullState::Pushed) {
                results.push(pull::tell_trouble(caller, &wanted.project.id, pull, &problem).await);
            }
            results.push(Err(problem));
            continue;
        };
        for pull in &wanted.pulls {
            results.push(keeper.keep(wanted, pull).await);
        }
        for watch in &wanted.triggers {
            results.push(keeper.watch(wanted, watch).await);
        }
        keeper.api.forget_unused();
        remarks.extend(keeper.judged.remarks());
    }
    results.into_iter().collect::<Result<(), _>>().map(|()| remarks)
}
