//! Finds the items in a checklist, however they are wrapped.

use std::collections::BTreeSet;
use std::ops::Range;

use crossing_model::{ChecklistItem, Code, FeatureId, ItemState, Problem, list};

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
    root: Range<usize>,
    pub entries: Vec<Outline>,
    /// Its last item is in a list, and not in a map.
    pub ends_in_list: bool,
    pub is_flywheel: bool,
    pub warnings: Vec<String>,
}

/// What is kept of each item of a file that may be long.
pub struct Outline {
    pub range: Range<usize>,
    pub id: Option<Json>,
    /// Without its description and scenarios.
    pub item: ChecklistItem,
}

pub struct Entry {
    pub json: Json,
    pub item: ChecklistItem,
}

impl Outline {
    /// `node` is the text at its range.
    pub fn entry(&self, node: &str) -> Entry {
        let (json, mut item) = (json::value(node), self.item.clone());
        let whole = item::read(&json, None).expect("it has been read before").plan;
        (item.plan.description, item.plan.test_scenarios) = (whole.description, whole.test_scenarios);
        Entry { json, item }
    }
}

/// An item's node, and its key where the list is a map.
type Found<'a> = (&'a str, Option<String>);

impl Document {
    pub fn parse(name: &str, text: &str) -> Result<Self, Problem> {
        let (root, mut warnings) = (json::parse(name, text)?, Vec::new());
        let found = find(root, false, &mut warnings);
        let ends_in_list = found.last().is_some_and(|(_, key)| key.is_none());
        let mut is_flywheel = name.to_lowercase().ends_with(CHECKLIST);
        let (mut entries, mut priorities, mut parents) = (Vec::new(), Vec::new(), Vec::new());
        let mut guesses = Guesses::default();
        for ((node, key), number) in found.into_iter().zip(1..) {
            let (json, range) = (json::value(node), json::range(text, node));
            let Some(mut item) = item::read(&json, key) else {
                let line = text[..range.start].split('\n').count();
                let message = format!("Item {number} of {name}, at line {line}, has no title.");
                return Err(Problem::new(Code::Invalid, message)
                    .hint("Make it an object with a \"title\", a \"name\" or a \"description\"."));
            };
            (item.plan.description, item.plan.test_scenarios) = (None, Vec::new());
            is_flywheel |= json.entries().iter().any(|(key, _)| key == "completed_by_session");
            guesses.note(&json);
            priorities.push(item::priority(&json));
            parents.push(json.first_text(&["parent_id", "parent"]).map(str::to_owned));
            entries.push(Outline { range, id: json.first(&item::IDS).cloned(), item });
        }
        warnings.extend(guesses.warnings());
        // Without a priority an item comes last, and a list without any goes by its order.
        let last = priorities.iter().flatten().max().map(|last| last.saturating_add(1));
        for ((entry, priority), number) in entries.iter_mut().zip(priorities).zip(1..) {
            entry.item.plan.priority = priority.or(last).unwrap_or(number);
            entry.item.listed.lasting = is_flywheel;
        }
        find_parts(&mut entries, parents);
        Ok(Self { root: json::range(text, root), entries, ends_in_list, is_flywheel, warnings })
    }

    /// What it has around its items, but for the lists that hold nothing else.
    pub fn wrapper(&self, text: &str) -> Vec<(String, Json)> {
        let starts: BTreeSet<_> = self.entries.iter().map(|entry| entry.range.start).collect();
        let is_item = |node: &str| starts.contains(&json::range(text, node).start);
        let is_emptied = |node| {
            let elements = json::elements(node);
            !elements.is_empty() && elements.into_iter().all(is_item)
        };
        let members = json::members(&text[self.root.clone()]).into_iter();
        let kept = members.filter(|&(_, node)| !is_item(node) && !is_emptied(node));
        kept.map(|(key, node)| (key, json::value_without(node, &is_item))).collect()
    }

    /// Its title, and what it says of the whole.
    pub fn heading(&self, text: &str) -> (Option<String>, Option<String>) {
        let root = json::value(&text[self.root.clone()]);
        let places = [Some(&root), root.get("project"), root.first(&["meta", "metadata"])];
        let find = |names: &[&str]| places.iter().flatten().find_map(|place| place.first_text(names));
        let title = find(&["title", "project", "project_name", "name"]).map(item::title_of);
        (title, find(&["description", "overview", "goal", "summary"]).map(str::to_owned))
    }
}

#[derive(Default)]
struct Guesses {
    has_state: bool,
    statuses: BTreeSet<String>,
    priorities: BTreeSet<String>,
}

impl Guesses {
    fn note(&mut self, json: &Json) {
        let quoted = |word| format!("\"{word}\"");
        self.has_state |= item::has_state(json);
        self.statuses.extend(item::unknown_status(json).map(quoted));
        self.priorities.extend(item::unknown_priority(json).map(quoted));
    }

    fn warnings(self) -> impl Iterator<Item = String> {
        let words = |words: BTreeSet<String>| (!words.is_empty()).then(|| list(&Vec::from_iter(words)));
        [
            (!self.has_state).then(|| {
                "No item has a \"status\" or \"passes\", so all are taken as unfinished.".to_owned()
            }),
            words(self.statuses).map(|words| {
                format!("Items with a status that is not known are taken as unfinished: {words}.")
            }),
            words(self.priorities)
                .map(|words| format!("Items with a priority that is not known come last: {words}.")),
        ]
        .into_iter()
        .flatten()
    }
}

fn find<'a>(node: &'a str, are_groups: bool, warnings: &mut Vec<String>) -> Vec<Found<'a>> {
    if is_list(node) {
        let mut found = Vec::new();
        for element in json::elements(node) {
            let json = json::value(element);
            if is_group(&json, are_groups) {
                found.extend(find(element, false, warnings));
            } else if !are_groups || item::has_state(&json) {
                found.push((element, None));
            }
        }
        return found;
    }
    let members = json::members(node);
    let named = |name: &&str| members.iter().rfind(|(key, _)| is_among(key, &[name]));
    let lists = LISTS.iter().filter_map(named).map(|member| (member, false));
    let groups = GROUPS.iter().filter_map(named).map(|member| (member, true));
    let mut candidates: Vec<_> = lists.chain(groups).filter(|((_, list), _)| holds_objects(list)).collect();
    // A PRD may list its requirements for people, beside the stories that are ticked off.
    candidates.sort_by_cached_key(|((_, list), _)| !any_of(list, holds_state));
    for ((taken, list), are_groups) in candidates {
        let found = if is_list(list) { find(list, are_groups, warnings) } else { keyed(list, warnings) };
        if found.is_empty() {
            continue;
        }
        let is_left =
            |(key, other): &&(String, &str)| key != taken && is_list(other) && any_of(other, item::has_state);
        let left = members.iter().filter(is_left);
        warnings.extend(
            left.map(|(key, _)| format!("The items are those of \"{taken}\". \"{key}\" is left out.")),
        );
        return found;
    }
    // Under any other name, only what can be ticked off is an item.
    let mut found = Vec::new();
    for (key, member) in members {
        let json = json::value(member);
        let is_item = item::has_state(&json) && item::read(&json, None).is_some();
        if is_item && !is_group(&json, true) {
            found.push((member, Some(key)));
        } else if holds_state(&json) {
            found.extend(find(member, false, warnings));
        }
    }
    found
}

/// A list that is a map: of ids to items, or of categories to lists.
fn keyed<'a>(map: &'a str, warnings: &mut Vec<String>) -> Vec<Found<'a>> {
    let mut found = Vec::new();
    for (key, member) in json::members(map) {
        let json = json::value(member);
        if item::read(&json, None).is_some() && !is_group(&json, false) {
            found.push((member, Some(key)));
        } else if holds_objects(member) {
            found.extend(find(member, false, warnings));
        }
    }
    found
}

fn is_list(node: &str) -> bool {
    node.starts_with('[')
}

/// One element at a time, since a list may be long. A lone value is a list of one.
fn any_of(node: &str, fits: fn(&Json) -> bool) -> bool {
    let elements = if is_list(node) { json::elements(node) } else { vec![node] };
    elements.into_iter().any(|element| fits(&json::value(element)))
}

fn holds_objects(node: &str) -> bool {
    any_of(node, |element| !element.entries().is_empty())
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
fn find_parts(entries: &mut [Outline], parents: Vec<Option<String>>) {
    let keyed = entries.iter().zip(parents).filter_map(|(Outline { item, .. }, parent)| {
        let key = item.listed.key.clone()?;
        let fixed = key.rsplit_once(".fix-").map(|(parent, _)| parent);
        let parent = parent.or_else(|| fixed.map(str::to_owned));
        Some((key, parent, item.state))
    });
    let keyed: Vec<_> = keyed.collect();
    for Outline { item, .. } in entries {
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
