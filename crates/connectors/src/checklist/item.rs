//! One item, under the names that people give its fields.

use crossing_model::{
    ChecklistItem, FeatureId, ItemState, Listing, Patterns, PlannedFeature, Scenario, is_config_file,
};

use super::json::{Json, Loose, is_among};

pub const IDS: [&str; 6] = ["id", "feature_id", "story_id", "task_id", "key", "number"];
/// The id that an export has given it.
pub const OWN_ID: &str = "crossing_id";
const TITLES: [&str; 7] = ["title", "name", "feature", "feature_name", "task", "summary", "subject"];
const DESCRIPTIONS: [&str; 8] =
    ["description", "desc", "user_story", "story", "user_visible_behavior", "behavior", "details", "text"];
const CRITERIA: [&str; 14] = [
    "acceptance_criteria",
    "acceptance",
    "criteria",
    "done_criteria",
    "definition_of_done",
    "success_criteria",
    "steps",
    "test_steps",
    "verification",
    "verification_steps",
    "validation",
    "test",
    "tests",
    "test_cases",
];
const NOTES: [&str; 8] =
    ["notes", "note", "technical_notes", "sub_tasks", "tasks", "references", "files", "file"];
const DEPENDENCIES: [&str; 6] =
    ["dependencies", "depends_on", "deps", "depends", "blocked_by", "prerequisites"];
pub const STATUSES: [&str; 2] = ["status", "state"];
pub const FLAGS: [&str; 11] = [
    "passes",
    "passed",
    "passing",
    "pass",
    "done",
    "completed",
    "complete",
    "finished",
    "is_done",
    "is_completed",
    "is_complete",
];
/// Flags that are read and never written, since they say more than that it is finished.
const STAGES: [&str; 2] = ["verified", "implemented"];
const RANKS: [&str; 3] = ["priority", "order", "rank"];

const STATES: [(ItemState, &str); 6] = [
    (
        ItemState::Finished,
        "done completed complete verified implemented passing passed passes pass finished closed merged shipped \
         released resolved true yes 完成 已完成 通过 通過 已通过 已通過 完了 완료 completado completada hecho terminado",
    ),
    (
        ItemState::Open,
        "pending todo open new planned ready spec-ready backlog draft queued not-started not-implemented in-progress \
         started active doing wip partial in-review review testing failing failed fail incomplete false no \
         未完成 未开始 未開始 进行中 進行中 待办 待辦 pendiente",
    ),
    (ItemState::NeedsFix, "needs-fix needs-fixes needs-work rework reopened"),
    (ItemState::Blocked, "blocked on-hold deferred postponed paused"),
    (ItemState::Split, "split"),
    (
        ItemState::Dropped,
        "dropped cancelled canceled wont-fix wont-do skipped removed obsolete superseded abandoned",
    ),
];

/// From 1, as Flywheel counts.
const PRIORITIES: [&str; 4] = [
    "critical urgent blocker highest 紧急 緊急",
    "high must must-have 高",
    "medium normal should should-have 中",
    "low lowest could could-have nice-to-have optional 低",
];

const MAX_TITLE_CHARS: usize = 300;

/// Nothing, if it does not say what it is. `key` is its name in a map of items. Its priority depends on the others.
pub fn read(json: &Json, key: Option<String>) -> Option<ChecklistItem> {
    let by_id = || json.first_text(&IDS).filter(|_| !criteria(json).is_empty());
    let wording = json.first_text(&TITLES).or_else(|| json.first_text(&DESCRIPTIONS)).or_else(by_id)?;
    let title = Some(title_of(wording)).filter(|title| !title.is_empty())?;
    let told = DESCRIPTIONS.iter().filter_map(|name| json.get(name)).flat_map(lines);
    let mut parts = distinct([wording.to_owned()].into_iter().chain(told));
    parts.retain(|text| *text != title);
    for (label, points) in [("Criteria", criteria(json)), ("Notes", points(json, &NOTES))] {
        let points: String =
            points.iter().map(|point| format!("\n- {}", point.replace('\n', "\n  "))).collect();
        parts.extend((!points.is_empty()).then(|| format!("{label}:\n{points}")));
    }
    let state = state(json);
    let reason = match state {
        ItemState::Blocked => json.first(&["blocked_reason", "blocker", "blockers", "reason"]),
        ItemState::NeedsFix => json.first(&["needs_fix_reason", "fix_items", "reason"]),
        _ => None,
    };
    Some(ChecklistItem {
        plan: PlannedFeature {
            id: FeatureId::new(json.first_text(&[OWN_ID]).unwrap_or_default()),
            title: title.clone(),
            description: (!parts.is_empty()).then(|| parts.join("\n\n")),
            priority: 0,
            dependencies: names(json.first(&DEPENDENCIES)),
            files_owned: files(json),
            test_scenarios: json.get("test_scenarios").and_then(scenarios).unwrap_or_default(),
        },
        state,
        listed: Listing {
            key: json.first_text(&IDS).map(str::to_owned).or(key),
            title,
            reason: reason.map(|reason| lines(reason).join("\n")).filter(|reason| !reason.is_empty()),
            parts: names(json.get("split_into")),
            ..Listing::default()
        },
    })
}

/// Its spaces stay as they are written, since an export compares it with the file's.
pub fn title_of(text: &str) -> String {
    let pieces: Vec<_> = text.split(char::is_control).map(str::trim).filter(|it| !it.is_empty()).collect();
    crossing_model::cut(&pieces.join(" "), MAX_TITLE_CHARS)
}

pub fn has_state(json: &Json) -> bool {
    json.first_text(&STATUSES).is_some() || flag(json).is_some()
}

fn flag(json: &Json) -> Option<bool> {
    FLAGS.iter().chain(&STAGES).find_map(|name| match json.get(name)? {
        Json::Bool(flag) => Some(*flag),
        Json::Number(number) => Some(number == "1"),
        other => state_named(other.text()?).map(|state| state == ItemState::Finished),
    })
}

pub fn state_named(word: &str) -> Option<ItemState> {
    let is_tick = ["✅", "✓", "✔", "✔️", "[x]"].contains(&word);
    let named =
        STATES.iter().find(|(_, words)| words.split_whitespace().any(|known| is_among(word, &[known])));
    named.map(|(state, _)| *state).or(is_tick.then_some(ItemState::Finished))
}

fn state(json: &Json) -> ItemState {
    let is_set = |names| json.first(names) == Some(&Json::Bool(true));
    match json.first_text(&STATUSES).and_then(state_named) {
        _ if flag(json) == Some(true) || is_set(&STATUSES) => ItemState::Finished,
        None | Some(ItemState::Open) if is_set(&["blocked"]) => ItemState::Blocked,
        state => state.unwrap_or_default(),
    }
}

pub fn unknown_status(json: &Json) -> Option<&str> {
    json.first_text(&STATUSES).filter(|word| state_named(word).is_none() && state(json) == ItemState::Open)
}

pub fn unknown_priority(json: &Json) -> Option<&str> {
    json.first_text(&RANKS).filter(|_| priority(json).is_none())
}

/// A number, `P1`, or a word.
pub fn priority(json: &Json) -> Option<i32> {
    let text = json.first_text(&RANKS)?;
    let number = text.trim_start_matches(['P', 'p']).split([' ', ':']).next()?.parse::<f64>();
    let word = PRIORITIES.iter().zip(1..).find(|(words, _)| words.split(' ').any(|it| is_among(text, &[it])));
    number.ok().map(|number| number.round() as i32).or(word.map(|(_, priority)| priority))
}

pub fn criteria(json: &Json) -> Vec<String> {
    points(json, &CRITERIA)
}

fn points(json: &Json, names: &[&str]) -> Vec<String> {
    distinct(names.iter().filter_map(|name| json.get(name)).flat_map(lines))
}

fn distinct(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::BTreeSet::new();
    texts.into_iter().filter(|text| seen.insert(text.clone())).collect()
}

/// The words in a value: a line for each string, and for each object with its keys.
pub fn lines(json: &Json) -> Vec<String> {
    match json {
        Json::Array(elements) => elements.iter().flat_map(lines).collect(),
        Json::Object(members) => {
            let worded = members.iter().filter(|(key, _)| !is_among(key, &["id"]));
            let worded: Vec<_> =
                worded.map(|(key, it)| (key, lines(it))).filter(|(_, it)| !it.is_empty()).collect();
            match &worded[..] {
                [] => Vec::new(),
                [(_, only)] => only.clone(),
                all => {
                    let pairs = all.iter().map(|(key, lines)| format!("{key}: {}", lines.join(", ")));
                    vec![pairs.collect::<Vec<_>>().join("; ")]
                }
            }
        }
        other => other.text().map(str::to_owned).into_iter().collect(),
    }
}

fn names(json: Option<&Json>) -> Vec<FeatureId> {
    let names: Vec<&str> = match json {
        Some(Json::String(text)) => text.split(',').map(str::trim).collect(),
        Some(list) => {
            list.elements().iter().filter_map(|it| it.text().or_else(|| it.first_text(&IDS))).collect()
        }
        None => Vec::new(),
    };
    names.into_iter().filter(|name| !is_among(name, &["", "none", "n/a"])).map(FeatureId::new).collect()
}

/// All of them, or none, which leaves them to the planner.
fn files(json: &Json) -> Vec<String> {
    let files = json.get("files_owned").map(lines).unwrap_or_default();
    if Patterns::check(&files).is_ok() && !files.iter().any(|it| is_config_file(it)) {
        files
    } else {
        Vec::new()
    }
}

fn scenarios(list: &Json) -> Option<Vec<Scenario>> {
    let scenario = |json: &Json| {
        let text = |name| json.first_text(&[name]).map(str::to_owned);
        let regression = json.get("regression") == Some(&Json::Bool(true));
        Some(Scenario {
            given: text("given")?,
            when: text("when")?,
            then: text("then")?,
            run: text("run"),
            regression,
        })
    };
    list.elements().iter().map(scenario).collect()
}
