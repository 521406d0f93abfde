//! Entries for the features that the exported checklist lacks.

use std::collections::{BTreeMap, BTreeSet};

use crossing_model::{Code, ItemState, Listing, Problem, Scenario, Status};
use crossing_protocol::FeatureView;

use super::super::document::Entry;
use super::super::edited::{Edited, End};
use super::super::json::{self, Json, Loose};
use super::super::{CHECKLIST, item};
use super::Names;
use super::update::{FLYWHEEL_STATUSES, word_for};

type Members = Vec<(String, Json)>;

impl<'a> Names<'a> {
    /// Gives each feature that is to be added an id that is not `taken`, and says how many there are.
    pub(super) fn name_missing(&mut self, mut taken: BTreeSet<String>, warnings: &mut Vec<String>) -> usize {
        let (removed, missing) = self.absent();
        warnings.extend(removed.iter().filter(|it| !it.status.is_final()).map(|it| {
            format!(
                "{0} was removed from the file, and stays out. `crossing drop {0}` drops it here too.",
                it.plan.id
            )
        }));
        for feature in &missing {
            let id = &feature.plan.id;
            let own = self.board.source_id(id);
            let numbered = (2_u64..).map(|number| format!("{id}-{number}").into());
            let mut ids = own.into_iter().chain([id.as_str().into()]).chain(numbered);
            let free = ids.find(|it: &Json| it.text().is_some_and(|text| taken.insert(text.to_owned())));
            self.ids.insert(id, free.expect("the numbers outlast the ids"));
        }
        missing.len()
    }

    /// Those that the file lacks: removed from the very file that they were imported from, and the others.
    fn absent(&self) -> (Vec<&'a FeatureView>, Vec<&'a FeatureView>) {
        let features = &self.board.features;
        let (present, absent): (Vec<&FeatureView>, Vec<_>) =
            features.iter().partition(|it| self.ids.contains_key(&it.plan.id));
        let name = |listed: &'a Listing| (&listed.key, &listed.title);
        let last_goals: BTreeMap<_, _> =
            features.iter().filter_map(|it| Some((name(it.listed.as_ref()?), it.goal))).collect();
        // Not what was given up and never listed, nor an item that a later import has reopened.
        let is_worth_an_entry = |it: &&'a FeatureView| match &it.listed {
            Some(listed) => last_goals[&name(listed)] == it.goal,
            None => it.status != Status::Dropped,
        };
        let is_flywheels = |it: &FeatureView| it.listed.as_ref().is_some_and(|listed| listed.lasting);
        let from_file: BTreeSet<_> =
            present.into_iter().filter(|it| is_flywheels(it)).map(|it| it.goal).collect();
        absent
            .into_iter()
            .filter(is_worth_an_entry)
            .partition(|it| is_flywheels(it) && from_file.contains(&it.goal))
    }

    /// All that the item came with, in its order, and then what Flywheel needs. Its state is the one that it came in.
    pub(super) fn entry(&self, feature: &FeatureView, source: Option<&Entry>) -> Entry {
        let plan = &feature.plan;
        let mut members = source.map(|source| source.json.entries().to_vec()).unwrap_or_default();
        put(&mut members, "id", self.ids[&plan.id].clone());
        if source.is_none_or(|source| !source.item.listed.lasting) {
            let listed = source.map_or(plan, |source| &source.item.plan);
            put(&mut members, "title", listed.title.as_str().into());
            if let (None, Some(description)) = (source, &plan.description) {
                put(&mut members, "description", description.into());
            }
            put(&mut members, "priority", listed.priority.into());
            put(&mut members, "status", source.map_or("pending", |source| status_of(source)).into());
            let criteria = source.map(|source| item::criteria(&source.json)).filter(|it| !it.is_empty());
            let criteria = criteria.unwrap_or_else(|| plan.test_scenarios.iter().map(sentence).collect());
            put(&mut members, "acceptance_criteria", json::of(&criteria));
            let dependencies = plan.dependencies.iter().filter_map(|id| self.ids.get(id).cloned()).collect();
            // A finished item's were not imported, so they stand as they are.
            if !feature.status.is_final() || members.iter().all(|(key, _)| key != "dependencies") {
                put(&mut members, "dependencies", Json::Array(dependencies));
            }
            put(&mut members, "completed_by_session", Json::Null);
            if source.is_some_and(|source| source.item.state == ItemState::Dropped) {
                put(&mut members, "blocked_reason", super::update::DROPPED.into());
            }
        }
        put(&mut members, item::OWN_ID, plan.id.as_str().into());
        let json = Json::Object(members);
        let mut item = item::read(&json, None).unwrap_or_default();
        item.state = source.map_or(ItemState::Open, |source| source.item.state);
        item.plan.priority = source.map_or(plan, |source| &source.item.plan).priority;
        Entry { json, item }
    }
}

/// Its own word, where Flywheel means the same by it. There `verified` is the owner's, and here it may be an agent's.
fn status_of(source: &Entry) -> &str {
    let state = source.item.state;
    let fits = |word: &&str| {
        FLYWHEEL_STATUSES.contains(word)
            && *word != "verified"
            && (item::state_named(word) == Some(state) || *word == "needs-fix" && state == ItemState::Split)
    };
    source.json.first_text(&item::STATUSES).filter(fits).unwrap_or(word_for(state))
}

fn sentence(Scenario { given, when, then, .. }: &Scenario) -> String {
    format!("Given {given}, when {when}, then {then}")
}

/// A value that was there is kept as `imported_KEY`.
fn put(members: &mut Members, key: &str, value: Json) {
    match members.iter_mut().rfind(|(name, _)| name == key) {
        None => members.push((key.to_owned(), value)),
        Some((_, old)) if *old == value => {}
        Some((_, old)) => {
            let old = std::mem::replace(old, value);
            put(members, &format!("imported_{key}"), old);
        }
    }
}

/// Where a checklist that ends in no list of items gains some. One that lacks `features` gets that key first.
pub(super) fn end_of_list(checklist: &mut Edited) -> Result<End, Problem> {
    let root = json::root(checklist.original());
    let features = json::members(root).into_iter().find(|(key, _)| key == "features");
    match features.map_or(root, |(_, node)| node) {
        list if list.starts_with('[') => Ok(checklist.end_of(list)),
        node if node.len() == root.len() && root.starts_with('{') => {
            let mut end = checklist.end_of(root);
            checklist.append_member(&mut end, "features", Json::Array(Vec::new()));
            // The items' ranges hold, as they lie before it.
            *checklist = Edited::new(checklist.pieces().collect());
            end_of_list(checklist)
        }
        _ => Err(Problem::new(Code::Invalid, format!("{CHECKLIST} has no list of features to add to."))
            .hint("Correct it, or export to another folder.")),
    }
}

/// What other kinds of checklist had around their items. A key that is taken becomes `imported_KEY`.
pub(super) fn add_wrappers(checklist: &mut Edited, wrappers: &[(String, Json)]) {
    let root = json::root(checklist.original());
    if wrappers.is_empty() || !root.starts_with('{') {
        return;
    }
    // The list of features is long, is being changed, and so counts as different from any other value.
    let known = |(key, node): (String, &str)| {
        let value = (key != "features").then(|| json::value(node));
        (key, value)
    };
    let mut present: BTreeMap<_, _> = json::members(root).into_iter().map(known).collect();
    let mut end = checklist.end_of(root);
    for (mut key, value) in wrappers.iter().cloned() {
        while present.get(&key).is_some_and(|other| other.as_ref() != Some(&value)) {
            key.insert_str(0, "imported_");
        }
        if present.insert(key.clone(), Some(value.clone())).is_none() {
            checklist.append_member(&mut end, &key, value);
        }
    }
}
