//! How features stand on one another: their order, their bases, and which can merge.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use crate::footing::Footing;
use crate::{CommitId, Feature, FeatureId, Halt, Ownership, Pin, Project, Stack, Stage, Status};

/// A project's unfinished features, each after its dependencies.
pub struct Stacking<'a> {
    project: &'a Project,
    order: Vec<&'a Feature>,
    pub(crate) footing: Footing<'a>,
    /// They have a commit to build on, and so have all their dependencies.
    ready: BTreeSet<&'a FeatureId>,
    /// An agent or the daemon is working on them, or will be without the owner.
    advancing: BTreeSet<&'a FeatureId>,
}

impl<'a> Stacking<'a> {
    pub fn of(project: &'a Project) -> Self {
        let order = in_order(project);
        let footing = Footing::of(project, &order);
        let (mut ready, mut advancing, mut expected) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for feature in &order {
            let all_in =
                |set: &BTreeSet<&FeatureId>| project.dependencies(feature).all(|it| set.contains(it.id()));
            let goal = project.goal_of(feature);
            let waiting = feature.status.is_waiting();
            if waiting && all_in(&ready) && footing.is_outdated(feature) == Some(false) {
                ready.insert(feature.id());
            }
            let startable = goal.stage == Stage::Running
                && goal.halt.is_none()
                && feature.status.needs_agent()
                && !(feature.awaits_planner() && goal.proposal().is_some())
                && !project.is_held_back(feature);
            if feature.status == Status::InProgress
                || startable && (feature.draft.is_some() || all_in(&expected))
            {
                advancing.insert(feature.id());
                expected.insert(feature.id());
            } else if waiting && all_in(&expected) {
                expected.insert(feature.id());
            }
        }
        Self { project, order, footing, ready, advancing }
    }

    pub fn order(&self) -> &[&'a Feature] {
        &self.order
    }

    pub fn is_advancing(&self, feature: &Feature) -> bool {
        self.advancing.contains(feature.id())
    }

    /// The dependencies that have nothing to build on yet.
    pub fn unready_dependencies(&self, feature: &'a Feature) -> impl Iterator<Item = &'a Feature> {
        self.project.dependencies(feature).filter(|dependency| !self.ready.contains(dependency.id()))
    }

    /// The newest base for a feature: every unmerged feature under it, at its latest commit.
    pub fn stack_under(&self, feature: &Feature, target: &CommitId) -> Stack {
        let under = self.project.under(feature);
        let features =
            self.order.iter().filter(|it| under.contains(it.id())).filter_map(|it| it.pin()).collect();
        Stack { target: target.clone(), features }
    }

    /// The features that wait for a verdict or a merge, earliest first.
    pub fn waiting(&self) -> Vec<Pin> {
        self.order.iter().filter(|it| self.ready.contains(it.id())).filter_map(|it| it.pin()).collect()
    }

    /// The verified features whose dependencies are merged, or can merge with them. Where pull requests land,
    /// those of the next one that is due.
    pub fn batch(&self) -> Vec<Pin> {
        let mut taken = BTreeSet::new();
        let mut batch = Vec::new();
        for feature in self.order.iter().filter(|feature| feature.status == Status::Verified) {
            // Stop ends a merge too, but a verdict given after it asks for one.
            let goal = self.project.goal_of(feature);
            let stopped =
                matches!(goal.halt, Some(Halt::Stopped { .. })) && feature.stops_at_verdict < goal.last_stop;
            if !stopped
                && self.ready.contains(feature.id())
                && self.project.dependencies(feature).all(|dependency| taken.contains(dependency.id()))
            {
                taken.insert(feature.id());
                batch.extend(feature.pin());
            }
        }
        if self.project.lands_by_pull_request() { self.project.next_to_push(batch) } else { batch }
    }
}

/// Among features that do not depend on each other, verified work comes first, then what was implemented
/// first, so that it is the later one that yields in a conflict.
fn in_order(project: &Project) -> Vec<&Feature> {
    let rank = |feature: &Feature| {
        let implemented = feature.delivery.as_ref().filter(|_| feature.status.is_waiting()).map(|it| it.at.0);
        let verified = feature.status == Status::Verified;
        (!verified, implemented.unwrap_or(u64::MAX), feature.goal, feature.plan.priority, feature.position)
    };
    let mut missing = BTreeMap::new();
    let mut dependents: BTreeMap<&FeatureId, Vec<&Feature>> = BTreeMap::new();
    let mut free = BinaryHeap::new();
    for feature in project.features.values().filter(|feature| !feature.status.is_final()) {
        let mut count = 0_usize;
        for dependency in project.dependencies(feature) {
            dependents.entry(dependency.id()).or_default().push(feature);
            count += 1;
        }
        missing.insert(feature.id(), count);
        if count == 0 {
            free.push(Reverse((rank(feature), feature.id())));
        }
    }
    let mut order = Vec::with_capacity(missing.len());
    while let Some(Reverse((_, id))) = free.pop() {
        order.push(project.features[id].as_ref());
        for dependent in dependents.remove(id).unwrap_or_default() {
            let count = missing.entry(dependent.id()).or_default();
            *count -= 1;
            if *count == 0 {
                free.push(Reverse((rank(dependent), dependent.id())));
            }
        }
    }
    order
}

impl Project {
    /// Those that are not merged yet.
    pub fn dependencies<'a>(&'a self, feature: &'a Feature) -> impl Iterator<Item = &'a Feature> {
        feature.dependencies.iter().filter_map(|id| self.unfinished(id))
    }

    /// The unmerged features that it depends on, directly or not.
    pub fn under<'a>(&'a self, feature: &'a Feature) -> BTreeSet<&'a FeatureId> {
        let mut found = BTreeSet::new();
        let mut next = vec![feature];
        while let Some(feature) = next.pop() {
            next.extend(self.dependencies(feature).filter(|dependency| found.insert(dependency.id())));
        }
        found
    }

    /// The files that a feature may change. Those beside it are the ones that no dependency orders with it,
    /// whether or not they happen to be running, so that the answer does not depend on timing.
    pub fn ownership(&self, feature: &Feature) -> Ownership {
        let under = self.under(feature);
        let mut over = BTreeSet::from([feature.id()]);
        let mut beside = Vec::new();
        for other in in_order(self) {
            if other.id() == feature.id() || other.dependencies.iter().any(|id| over.contains(id)) {
                over.insert(other.id());
            } else if !other.unplanned
                && !under.contains(other.id())
                && self.goal_of(other).stage == Stage::Running
            {
                beside.push((other.id().clone(), other.plan.files_owned.clone()));
            }
        }
        let shared = self.goal_of(feature).config.workspace.shared.clone();
        Ownership { owned: feature.plan.files_owned.clone(), shared, beside }
    }
}
