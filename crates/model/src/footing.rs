//! Whether the commits under each delivery are still wanted.
//!
//! A delivery records every unmerged commit under it, so a chain records the square of its length. Where that list
//! begins with a dependency's, what was found for the dependency holds, and only the rest is looked up.

use std::collections::{BTreeMap, BTreeSet};

use crate::{CommitId, Feature, FeatureId, Pin, Project};

pub(crate) struct Footing<'a> {
    project: &'a Project,
    found: BTreeMap<&'a FeatureId, Found<'a>>,
    /// The commits that only the target's history can vouch for: the target as it was, and dependencies that have
    /// since been merged or dropped.
    pub commits: BTreeSet<&'a CommitId>,
}

#[derive(Clone, Copy, Default)]
struct Found<'a> {
    pins: &'a [Pin],
    /// One is of an unfinished feature that no longer has that commit.
    is_replaced: bool,
    /// Of the finished ones, the first that the target is not known to hold.
    doubtful: Option<&'a CommitId>,
}

impl<'a> Footing<'a> {
    /// `order` has each feature after its dependencies.
    pub fn of(project: &'a Project, order: &[&'a Feature]) -> Self {
        let mut footing = Self { project, found: BTreeMap::new(), commits: BTreeSet::new() };
        order.iter().for_each(|feature| footing.add(feature));
        footing
    }

    fn add(&mut self, feature: &'a Feature) {
        let Some(delivery) = &feature.delivery else { return };
        let (stack, target) = (&delivery.work.base.stack, &self.project.target);
        let below = feature.dependencies.iter().filter_map(|id| self.found.get(id).copied());
        let longest = below.max_by_key(|found| found.pins.len());
        let mut found = longest.filter(|found| stack.features.starts_with(found.pins)).unwrap_or_default();
        for pin in &stack.features[found.pins.len()..] {
            if let Some(other) = self.project.unfinished(&pin.feature) {
                found.is_replaced |= !other.commits.contains(&pin.commit);
            } else {
                self.commits.insert(&pin.commit);
                if target.holds(&pin.commit) != Some(true) {
                    found.doubtful.get_or_insert(&pin.commit);
                }
            }
        }
        self.commits.insert(&stack.target);
        self.found.insert(feature.id(), Found { pins: &stack.features, ..found });
    }

    /// Whether merging an unfinished feature would bring in commits that nobody wants any more. Nothing, until a
    /// look has answered.
    pub fn is_outdated(&self, feature: &Feature) -> Option<bool> {
        let Some((delivery, found)) = feature.delivery.as_ref().zip(self.found.get(feature.id())) else {
            return Some(false);
        };
        let commit = found.doubtful.unwrap_or(&delivery.work.base.stack.target);
        Some(found.is_replaced || !self.project.target.holds(commit)?)
    }

    /// Whether the last look answered for every commit that a feature stands on.
    pub fn is_known(&self) -> bool {
        self.commits.iter().all(|commit| self.project.target.holds(commit).is_some())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{Base, Delivery, Digest, Report, Stack, Status, Timestamp, Work};

    const FEATURES: usize = 7;

    fn pin((feature, commit): (usize, usize)) -> Pin {
        Pin { feature: FeatureId::new(feature.to_string()), commit: CommitId::new(commit.to_string()) }
    }

    fn delivery(stack: Stack) -> Delivery {
        Delivery {
            work: Work { base: Base { stack, ..Base::default() }, ..Work::default() },
            report: Report::parse(r#"{"status": "implemented"}"#).unwrap(),
            evidence: Digest::default(),
            cover: None,
            extra_files: Vec::new(),
            measured: None,
            at: Timestamp(0),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn each_feature_is_judged_as_if_all_its_commits_were_looked_up(
            drawn in prop::collection::vec(
                (any::<(bool, bool)>(), 0..FEATURES, prop::collection::vec((0..FEATURES, 0..4_usize), 0..3), 0..4_usize),
                FEATURES,
            ),
            held in prop::collection::btree_map("[0-3]".prop_map(CommitId::new), prop::bool::weighted(0.7), 0..5),
        ) {
            let (mut project, mut stacks) = (Project::default(), Vec::<Stack>::new());
            project.target.held = held;
            for (place, ((is_merged, is_on_top), under, more, target)) in drawn.into_iter().enumerate() {
                let (own, under) = (pin((place, target)), under.checked_rem(place));
                let mut features = under.filter(|_| is_on_top).map_or(Vec::new(), |it| stacks[it].features.clone());
                features.extend(more.into_iter().map(pin));
                stacks.push(Stack { target: own.commit, features });
                let mut feature = Feature {
                    status: if is_merged { Status::Merged } else { Status::Implemented },
                    dependencies: under.into_iter().chain(place.checked_sub(1)).map(|it| pin((it, 0)).feature).collect(),
                    commits: ["0", "1", "2"].map(CommitId::new).into(),
                    delivery: Some(delivery(stacks[place].clone())),
                    ..Feature::default()
                };
                feature.plan.id = own.feature.clone();
                project.features.insert(own.feature, Arc::new(feature));
            }

            let order: Vec<_> = project.features.keys().filter_map(|id| project.unfinished(id)).collect();
            let (footing, mut all) = (Footing::of(&project, &order), BTreeSet::new());
            for feature in order {
                let Stack { target, features } = &feature.delivery.as_ref().unwrap().work.base.stack;
                let (open, finished): (Vec<_>, Vec<_>) =
                    features.iter().partition(|pin| project.unfinished(&pin.feature).is_some());
                let commits: Vec<_> = finished.into_iter().map(|pin| &pin.commit).chain([target]).collect();
                let is_replaced = open.iter().any(|pin| !project.features[&pin.feature].commits.contains(&pin.commit));
                let is_outdated =
                    commits.iter().try_fold(is_replaced, |so_far, it| Some(so_far || !project.target.holds(it)?));
                prop_assert_eq!(footing.is_outdated(feature), is_outdated);
                all.extend(commits);
            }
            prop_assert_eq!(footing.commits, all);
        }
    }
}
