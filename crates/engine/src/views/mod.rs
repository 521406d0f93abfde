//! Makes the views, and keeps those that replicas hold up to date.

mod asks;
mod build;
mod card;
mod feature;
mod goal;
mod inbox;
mod pull_request;
mod search;
mod testflight;
mod triggers;
mod until;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crossing_model::{Code, FeatureId, GoalId, Job, Problem, Project, Role, Stacking};
use crossing_protocol::{CardView, DesktopView, IdeasView, ProjectEntry, ProjectView, View, ViewKey};
use crossing_store::Store;

use crate::engine::Shared;

/// A project, with what every view of it needs to know.
struct Board<'a> {
    project: &'a Project,
    stacking: Stacking<'a>,
    batch: Vec<FeatureId>,
    in_batch: BTreeSet<FeatureId>,
    /// The job that merges each feature. The polls of a merge that waits are not work.
    merging: BTreeMap<&'a FeatureId, &'a Job>,
}

impl<'a> Board<'a> {
    fn of(project: &'a Project) -> Self {
        let stacking = Stacking::of(project);
        let batch: Vec<_> = stacking.batch().into_iter().map(|pin| pin.feature).collect();
        let working = project.jobs.iter().filter(|_| project.held.is_none());
        let merging =
            working.flat_map(|job| job.kind.merged().into_iter().map(move |id| (id, job))).collect();
        Self { project, stacking, in_batch: batch.iter().cloned().collect(), batch, merging }
    }
}

fn entry(project: &Project) -> ProjectEntry {
    ProjectEntry { id: project.id.clone(), name: project.name.clone(), path: project.path.clone() }
}

/// The model copies what it changes, so what is unchanged is the very same.
fn same<'a, T: 'a>(old: impl Iterator<Item = &'a Arc<T>>, new: impl Iterator<Item = &'a Arc<T>>) -> bool {
    old.map(Arc::as_ptr).eq(new.map(Arc::as_ptr))
}

pub fn publish_desktop(shared: &Shared) {
    let projects = shared.projects.read().expect("no reader of the projects panics");
    let mut projects: Vec<ProjectEntry> = projects.values().map(|project| entry(project)).collect();
    projects.sort_by(|a, b| a.name.cmp(&b.name));
    let view = DesktopView {
        name: gethostname::gethostname().to_string_lossy().trim_end_matches(".local").to_owned(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        projects,
        devices: shared.devices().clone(),
        push: shared.push().clone(),
        reach: shared.reach(),
    };
    shared.hub.publish(vec![(ViewKey::Desktop, Arc::new(View::Desktop(view)))], |_| true);
}

pub fn publish_project(shared: &Shared, before: Option<&Project>, project: &Project) {
    let (board, id) = (Board::of(project), &project.id);
    let (mut put, mut goals) = (Vec::new(), Vec::new());
    let same_builds = before.is_some_and(|it| {
        same(it.builds.values(), project.builds.values()) && Arc::ptr_eq(&it.config, &project.config)
    });
    for goal in project.goals.values() {
        let (view, agent) = (board.goal(goal), goal.config.agent.for_role(Role::Maker).label);
        for feature in view.features.iter().filter(|feature| feature.commit.is_some()) {
            let key = ViewKey::Card(id.clone(), feature.plan.id.clone());
            let shown = shared.hub.get(&key);
            let shown =
                if let Some(View::Card(card)) = shown.as_deref() { Some(card.as_ref()) } else { None };
            let old = before.and_then(|before| before.features.get(&feature.plan.id));
            let unchanged = old.is_some_and(|old| Arc::ptr_eq(old, &project.features[&feature.plan.id]));
            let builds = || board.card_builds(&project.features[&feature.plan.id]);
            let is_current = |card: &CardView| {
                (&card.feature, &card.goal_title, &card.agent) == (feature, &goal.title, &agent)
                    && (same_builds || card.builds == builds())
            };
            if !unchanged || !shown.is_some_and(is_current) {
                put.push((key, View::Card(Box::new(board.card(shared, feature.clone(), shown)))));
            }
        }
        goals.push(view.goal.clone());
        put.push((ViewKey::Goal(id.clone(), goal.id), View::Goal(Box::new(view))));
    }
    let view = ProjectView {
        entry: entry(project),
        branch: project.branch.clone(),
        stops: project.stops,
        busy: board.stacking.is_any_busy(project),
        inbox: board.inbox(),
        pull_requests: board.pull_requests(),
        goals,
    };
    put.push((ViewKey::Builds(id.clone()), View::Builds(board.builds())));
    if !before.is_some_and(|it| same(it.ideas.values(), project.ideas.values())) {
        let ideas = project.ideas.values().cloned().collect();
        put.push((ViewKey::Ideas(id.clone()), View::Ideas(IdeasView { ideas })));
    }
    put.push((ViewKey::Triggers(id.clone()), View::Triggers(triggers::triggers(project))));
    put.push((ViewKey::Project(id.clone()), View::Project(view)));
    if !before.is_some_and(|it| {
        same(it.asks.iter(), project.asks.iter()) && asks::running(it) == asks::running(project)
    }) {
        put.push((ViewKey::Asks(id.clone()), View::Asks(asks::asks(project))));
    }
    shared.hub.publish(put.into_iter().map(|(key, view)| (key, Arc::new(view))).collect(), |key| match key {
        _ if key.project() != Some(id) => true,
        ViewKey::Goal(_, goal) => project.goals.contains_key(goal),
        ViewKey::Card(_, feature) => project.features.get(feature).is_some_and(|it| it.delivery.is_some()),
        ViewKey::Activity(_, job) => project.jobs.iter().any(|it| it.id == *job),
        ViewKey::Builds(_) | ViewKey::BuildLog(..) => true,
        ViewKey::Desktop | ViewKey::Project(_) | ViewKey::Ideas(_) => true,
        ViewKey::Asks(_) | ViewKey::Triggers(_) => true,
        ViewKey::Trace(..) | ViewKey::Audit(_) => true,
        ViewKey::Planning(..) | ViewKey::Timeline(..) | ViewKey::Search(..) | ViewKey::Behind(_) => true,
    });
}

/// A view that replicas are not sent.
pub fn on_request(shared: &Shared, store: &Store, key: &ViewKey) -> Result<View, Problem> {
    let unknown = || Problem::new(Code::NotFound, format!("There is nothing at \"{key}\"."));
    let mut project = Project::clone(&*shared.project(key.project().ok_or_else(unknown)?)?);
    match key {
        ViewKey::Goal(_, goal) | ViewKey::Planning(_, goal) => {
            store.load_history(&mut project, Some(*goal))?;
            let (board, goal) = (Board::of(&project), project.goals.get(goal).ok_or_else(unknown)?);
            Ok(match key {
                ViewKey::Goal(..) => View::Goal(Box::new(board.goal(goal))),
                _ => View::Planning(board.planning(shared, goal)),
            })
        }
        ViewKey::BuildLog(_, build) => {
            Ok(View::BuildLog(Board::of(&project).build_log(shared, project.known_build(*build)?)))
        }
        ViewKey::Timeline(id, which) => Ok(View::Timeline(crate::trace::timeline(&shared.home, id, which))),
        ViewKey::Search(_, words) => search::search(store, &project, words).map(View::Search),
        ViewKey::Card(_, feature) | ViewKey::Trace(_, feature) => {
            store.load_feature(&mut project, feature)?;
            let feature = project.features.get(feature).ok_or_else(|| project.no_such_feature(feature))?;
            let board = Board::of(&project);
            Ok(match key {
                ViewKey::Card(..) => View::Card(Box::new(board.card(shared, board.feature(feature), None))),
                _ => View::Trace(board.trace(shared, feature)),
            })
        }
        ViewKey::Desktop
        | ViewKey::Project(_)
        | ViewKey::Builds(_)
        | ViewKey::Ideas(_)
        | ViewKey::Asks(_)
        | ViewKey::Triggers(_)
        | ViewKey::Activity(..)
        | ViewKey::Behind(_)
        | ViewKey::Audit(_) => Err(unknown()),
    }
}

/// One goal of a project's history by itself, so that showing many costs their number and not its square.
fn past(store: &Store, project: &Project, goal: GoalId) -> Result<Project, Problem> {
    let mut past = Project { id: project.id.clone(), ..Project::default() };
    store.load_history(&mut past, Some(goal))?;
    Ok(past)
}
