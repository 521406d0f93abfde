//! The part of a project's history that a plan has to be judged by.

use std::collections::{BTreeMap, BTreeSet};

use crossing_model::{FeatureId, GoalId, Plan, PlanEdit, Project, ProjectId, Status};
use crossing_store::{Error, Store};

/// The features that have one of the plan's ids, or that it depends on.
pub fn around(store: &Store, project: &ProjectId, plan: &Plan) -> Result<BTreeMap<FeatureId, Status>, Error> {
    let own: BTreeSet<_> = plan.features.iter().map(|feature| &feature.id).collect();
    let dependencies = plan.features.iter().flat_map(|feature| &feature.dependencies);
    let others: BTreeSet<_> = dependencies.filter(|id| !own.contains(id)).collect();
    let found = store.features_named(project, own.iter().chain(&others).copied())?;
    // The refusal of an unknown id names the nearest of all.
    if others.into_iter().all(|id| found.contains_key(id)) {
        Ok(found)
    } else {
        store.feature_statuses(project)
    }
}

/// What is no plan is refused whatever the history holds.
pub fn around_text(
    store: &Store,
    project: &ProjectId,
    text: &str,
) -> Result<BTreeMap<FeatureId, Status>, Error> {
    Plan::parse(text).map_or(Ok(BTreeMap::new()), |plan| around(store, project, &plan))
}

/// An edit that may coin an id needs them all.
pub fn around_edit(
    store: &Store,
    project: &Project,
    goal: GoalId,
    edit: &PlanEdit,
) -> Result<BTreeMap<FeatureId, Status>, Error> {
    if !project.goals.contains_key(&goal) {
        return Ok(BTreeMap::new());
    }
    let mut plan = project.plan_of(goal);
    let mut named = Vec::new();
    match edit {
        PlanEdit::Change { feature } => plan.features.push(feature.clone()),
        PlanEdit::Move { feature, before } => named.extend(before.iter().chain([feature])),
        PlanEdit::Remove { feature } => named.push(feature),
        PlanEdit::Replace { plan } => return around_text(store, &project.id, plan),
        PlanEdit::Add { .. } | PlanEdit::Split { .. } => return store.feature_statuses(&project.id),
    }
    let mut found = around(store, &project.id, &plan)?;
    found.extend(store.features_named(&project.id, named.into_iter())?);
    Ok(found)
}
