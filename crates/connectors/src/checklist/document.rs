//! Finds the items in a checklist, however they are wrapped.

use std::collections::BTreeSet;

use crossing_model::{ChecklistItem, Code, FeatureId, ItemState, Problem, list};
use jsonc_parser::cst::{CstNode, CstObject, CstRootNode};

use super::json::{self, Json, Loose, is_among};
use super::{CHECKLIST, item};

/// What a list of items is called, likeliest first. No item has one of the first three as its own small steps.
const LISTS: [&str; 13] = [
    "features",
    "user_stories",
    "stories",
    "feature_list",
    "tasks",
    "items",
    "checklist",
    "requirements",
    "tests",
    "test_cases",
    "issues",
    "todos",
    "backlog",
];
const GROUPS: [&str; 8] =
    ["phases", "epics", "milestones", "categories", "sprints", "modules", "sections", "groups"];

pub struct Document {
    pub root: CstRootNode,
    pub entries: Vec<Entry>,
    pub is_flywheel: bool,
    pub warnings: Vec<String>,
}

pub struct Entry {
    pub object: CstObject,
    pub json: Json,
    pub item: ChecklistItem,
}

/// An item's place, and its key where the list is a map.
type Found = (CstNode, Option<String>);

impl Document {
    pub fn parse(name: &str, text: &str) -> Result<Self, Problem> {
        let root = json::parse(name, text)?;
        let mut warnings = Vec::new();
        let found = root.value().map(|node| find(&node, false, &mut warnings)).unwrap_or_default();
        let (mut entries, mut priorities) = (Vec::new(), Vec::new());
        for ((node, key), number) in found.into_iter().zip(1..) {
            let json = json::value(&node);
            let (Some(object), Some(item)) = (node.as_object(), item::read(&json, key)) else {
                let message =
                    format!("Item {number} of {name}, at line {}, has no title.", json::line_of(&node));
                return Err(Problem::new(Code::Invalid, message)
                    .hint("Make it an object with a \"title\", a \"name\" or a \"description\"."));
            };
            priorities.push(item::priority(&json));
            entries.push(Entry { object, json, item });
        }
        warnings.extend(guesses(&entries));
        let has_sessions = |entry: &Entry| entry.object.get("completed_by_session").is_some();
        let is_flywheel = name.to_lowercase().ends_with(CHECKLIST) || entries.iter().any(has_sessions);
        // Without a priority an item comes last, and a list without any goes by its order.
        let last = priorities.iter().flatten().max().map(|last| last.saturating_add(1));
        for ((entry, priority), number) in entries.iter_mut().zip(priorities).zip(1..) {
            entry.item.plan.priority = priority.or(last).unwrap_or(number);
            entry.item.listed.lasting = is_flywheel;
        }
        find_parts(&mut entries);
        Ok(Self { root, entries, is_flywheel, warnings })
    }

    /// Its title, and what it says of the whole.
    pub fn heading(&self) -> (Option<String>, Option<String>) {
        let root = self.root.value().as_ref().map_or(Json::Null, json::value);
        let places = [Some(&root), root.get("project"), root.first(&["meta", "metadata"])];
        let find = |names: &[&str]| places.iter().flatten().find_map(|place| place.first_text(names));
        let title = find(&["title", "project", "project_name", "name"]).map(item::title_of);
        (title, find(&["description", "overview", "goal", "summary"]).map(str::to_owned))
    }
}

fn guesses(entries: &[Entry]) -> impl Iterator<Item = String> {
    let words = |unknown: fn(&Json) -> Option<&str>| {
        let words = entries.iter().filter_map(|entry| Some(format!("\"{}\"", unknown(&entry.json)?)));
        let words = Vec::from_iter(words.collect::<BTreeSet<_>>());
        (!words.is_empty()).then(|| list(&words))
    };
    let is_silent = !entries.iter().any(|entry| item::has_state(&entry.json));
    [
        is_silent
            .then(|| "No item has a \"status\" or \"passes\", so all are taken as unfinished.".to_owned()),
        words(item::unknown_status)
            .map(|words| format!("Items with a status that is not known are taken as unfinished: {words}.")),
        words(item::unknown_priority)
            .map(|words| format!("Items with a priority that is not known come last: {words}.")),
    ]
    .into_iter()
    .flatten()
}

fn find(node: &CstNode, are_groups: bool, warnings: &mut Vec<String>) -> Vec<Found> {
    if let Some(array) = node.as_array() {
        let mut found = Vec::new();
        for element in array.elements() {
            if is_group(&json::value(&element), are_groups) {
                found.extend(find(&element, false, warnings));
            } else if !are_groups || item::has_state(&json::value(&element)) {
                found.push((element, None));
            }
        }
        return found;
    }
    let members = node.as_object().as_ref().map(json::members).unwrap_or_default();
    let named = |name: &&str| members.iter().rfind(|(key, _)| is_among(key, &[name]));
    let lists = LISTS.iter().filter_map(named).map(|member| (member, false));
    let groups = GROUPS.iter().filter_map(named).map(|member| (member, true));
    let mut candidates: Vec<_> = lists.chain(groups).filter(|((_, list), _)| holds_objects(list)).collect();
    // A PRD may list its requirements for people, beside the stories that are ticked off.
    candidates.sort_by_cached_key(|((_, list), _)| !holds_state(&json::value(list)));
    for ((taken, list), are_groups) in candidates {
        let found =
            if list.as_array().is_some() { find(list, are_groups, warnings) } else { keyed(list, warnings) };
        if found.is_empty() {
            continue;
        }
        let is_left = |(key, other): &&(String, CstNode)| {
            key != taken
                && other.as_array().is_some()
                && json::value(other).elements().iter().any(item::has_state)
        };
        let left = members.iter().filter(is_left);
        warnings.extend(
            left.map(|(key, _)| format!("The items are those of \"{taken}\". \"{key}\" is left out.")),
        );
        return found;
    }
    // Under any other name, only what can be ticked off is an item.
    let mut found = Vec::new();
    for (key, member) in &members {
        let json = json::value(member);
        let is_item = item::has_state(&json) && item::read(&json, None).is_some();
        if is_item && !is_group(&json, true) {
            found.push((member.clone(), Some(key.clone())));
        } else if holds_state(&json) {
            found.extend(find(member, false, warnings));
        }
    }
    found
}

/// A list that is a map: of ids to items, or of categories to lists.
fn keyed(map: &CstNode, warnings: &mut Vec<String>) -> Vec<Found> {
    let mut found = Vec::new();
    for (key, member) in map.as_object().as_ref().map(json::members).unwrap_or_default() {
        let json = json::value(&member);
        if item::read(&json, None).is_some() && !is_group(&json, false) {
            found.push((member, Some(key)));
        } else if holds_objects(&member) {
            found.extend(find(&member, false, warnings));
        }
    }
    found
}

fn holds_objects(node: &CstNode) -> bool {
    json::value(node).elements().iter().any(|element| !element.entries().is_empty())
}

fn holds_state(json: &Json) -> bool {
    match json {
        Json::Array(elements) => elements.iter().any(holds_state),
        Json::Object(members) => item::has_state(json) || members.iter().any(|(_, value)| holds_state(value)),
        _ => false,
    }
}

/// A phase holds items, whereas a story, which has a state or criteria, only has steps of its own.
fn is_group(json: &Json, is_expected: bool) -> bool {
    let has_list = |names: &[&str]| {
        let mut lists = names.iter().filter_map(|name| json.get(name));
        lists.any(|list| matches!(list, Json::Array(list) if list.iter().any(|it| !it.entries().is_empty())))
    };
    let is_story = item::has_state(json) || !item::criteria(json).is_empty();
    has_list(&LISTS[..3]) || (is_expected || !is_story) && (has_list(&LISTS[..7]) || has_list(&GROUPS))
}

/// The parts of a split item are those that it names, and those that name it. Flywheel also files each fault of an
/// item that needs a fix as an item, and then those are all of its work.
fn find_parts(entries: &mut [Entry]) {
    let keyed = entries.iter().filter_map(|Entry { json, item, .. }| {
        let key = item.listed.key.clone()?;
        let fixed = key.rsplit_once(".fix-").map(|(parent, _)| parent);
        let parent = json.first_text(&["parent_id", "parent"]).or(fixed).map(str::to_owned);
        Some((key, parent, item.state))
    });
    let keyed: Vec<_> = keyed.collect();
    for Entry { item, .. } in entries {
        if !matches!(item.state, ItemState::Split | ItemState::NeedsFix) {
            item.listed.parts.clear();
            continue;
        }
        let parts = keyed.iter().filter(|(key, parent, state)| {
            let is_part = parent.is_some() && *parent == item.listed.key
                || item.listed.parts.iter().any(|part| part.as_str() == key);
            let is_left = !matches!(state, ItemState::Finished | ItemState::Dropped);
            is_part && item.listed.key.as_ref() != Some(key) && (is_left || item.state == ItemState::Split)
        });
        item.listed.parts = parts.map(|(key, ..)| FeatureId::new(key)).collect();
        item.state = match item.state {
            _ if !item.listed.parts.is_empty() => ItemState::Split,
            ItemState::Split => ItemState::Open,
            state => state,
        };
    }
}
