//! Turns what a checklist names as dependencies into ones that exist and form no cycle.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{ChecklistItem, ItemState, Repair};
use crate::{FeatureId, Project, Status};

pub(super) struct Links<'a> {
    items: &'a [ChecklistItem],
    ids: &'a [FeatureId],
    /// The project with what the items name of its history, before the import.
    before: &'a Project,
    places: BTreeMap<String, usize>,
}

impl<'a> Links<'a> {
    pub fn new(items: &'a [ChecklistItem], ids: &'a [FeatureId], before: &'a Project) -> Self {
        let keys =
            || items.iter().zip(0..).filter_map(|(item, place)| Some((item.listed.key.clone()?, place)));
        let titles = items.iter().zip(0..).map(|(item, place)| (item.listed.title.clone(), place));
        let loose = keys().chain(titles).map(|(name, place)| (name.to_lowercase(), place));
        let mut places = BTreeMap::new();
        for (name, place) in keys().chain(loose) {
            places.entry(name).or_insert(place);
        }
        Self { items, ids, before, places }
    }

    /// The first item of that id or, failing that, of that title.
    fn find(&self, name: &FeatureId) -> Option<usize> {
        self.places.get(name.as_str()).or_else(|| self.places.get(&name.as_str().to_lowercase())).copied()
    }

    pub fn parts(&self, place: usize) -> Vec<FeatureId> {
        let parts = self.items[place].listed.parts.iter();
        parts.filter_map(|name| Some(self.ids[self.find(name)?].clone())).collect()
    }

    /// Each with whether it comes later in the list. A split item stands for its parts, and a dropped one for
    /// its own dependencies.
    fn dependencies(&self, place: usize, repairs: &mut Vec<Repair>) -> Vec<(FeatureId, bool)> {
        let feature = &self.ids[place];
        let status = |id: &FeatureId| self.before.features.get(id).map(|it| it.status);
        let (mut found, mut seen) = (Vec::new(), BTreeSet::from([place]));
        let mut names = VecDeque::from_iter(&self.items[place].plan.dependencies);
        while let Some(name) = names.pop_front() {
            let Some(other) = self.find(name) else {
                match status(name) {
                    None | Some(Status::Dropped) => {
                        repairs.push(Repair::Dangling { feature: feature.clone(), other: name.to_string() });
                    }
                    Some(_) => found.push((name.clone(), false)),
                }
                continue;
            };
            if !seen.insert(other) {
                continue;
            }
            let (item, id) = (&self.items[other], &self.ids[other]);
            match item.state {
                ItemState::Split if !self.parts(other).contains(feature) => names.extend(&item.listed.parts),
                ItemState::Split | ItemState::Dropped => names.extend(&item.plan.dependencies),
                _ if status(id) == Some(Status::Dropped) => names.extend(&item.plan.dependencies),
                _ => found.push((id.clone(), other > place)),
            }
        }
        found
    }
}

impl Project {
    /// In a cycle, it is the dependency on a later item that gives way.
    pub(super) fn link(&mut self, links: &Links, new: &[usize], repairs: &mut Vec<Repair>) {
        let mut wanted = Vec::new();
        for &place in new.iter().filter(|&&place| self.unfinished(&links.ids[place]).is_some()) {
            let own = links.dependencies(place, repairs).into_iter();
            wanted.extend(own.map(|(other, is_later)| (is_later, &links.ids[place], other)));
        }
        wanted.sort_by_key(|(is_later, ..)| *is_later);
        for (is_later, id, other) in wanted {
            if is_later && self.unfinished(&other).is_some_and(|other| self.under(other).contains(id)) {
                repairs.push(Repair::Loop { feature: id.clone(), other: other.to_string() });
            } else {
                let feature = self.feature_mut(id);
                feature.depend_on([other]);
                feature.plan.dependencies.clone_from(&feature.dependencies);
            }
        }
    }
}
