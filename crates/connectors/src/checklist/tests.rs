use crossing_model::{ChecklistItem, ItemState, ReviewLayer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::document::{Document, Outline};
use super::json::{self, set};
use super::{CONFIG, Edited, read};

fn items(json: &Value) -> Vec<ChecklistItem> {
    read("list.json", &json.to_string(), |_| None).unwrap().checklist.items
}

fn spelt(key: &str, style: usize) -> String {
    let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
    match style {
        0 => key.to_owned(),
        1 => key.split('_').map(capital).collect(),
        2 => key.to_uppercase(),
        _ => key.replace('_', "-"),
    }
}

fn wrapped(list: Vec<Value>, shape: usize, style: usize) -> Value {
    let (early, late) = list.split_at(list.len().div_ceil(2));
    match shape {
        0 => json!(list),
        1 => json!({ "version": 1, spelt("features", style): list }),
        2 => json!({ "features": ["a selling point"], spelt("user_stories", style): list }),
        3 => json!({ "prd": { "name": "App", spelt("tasks", style): list } }),
        4 => {
            json!({ "phases": [{ "name": "One", "status": "done", "tasks": early }, { "name": "Two", "tasks": late }] })
        }
        5 => json!({ "features": { "core": early, "extra": late } }),
        6 => json!([{ "category": "core", "features": list }]),
        _ => json!({ "requirements": [{ "text": "Be quick" }], "stories": list }),
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let key =
        "id|title|status|passes|features|tasks|phases|steps|dependencies|priority|split_into|parent_id|x";
    let text = "done|split|needs-fix|a|a.fix-1|P1|\\PC{0,6}|\\s".prop_map(Value::from);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text
    ];
    leaf.prop_recursive(4, 48, 6, move |inner| {
        let members = prop::collection::btree_map(key, inner.clone(), 0..6);
        prop_oneof![
            prop::collection::vec(inner, 0..4).prop_map(Value::from),
            members.prop_map(|it| json!(it))
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn the_items_are_the_same_however_they_are_wrapped_and_spelt(
        wanted in prop::collection::vec(("[a-z深色][a-z \"\\\\模式]{0,9}[a-z]", any::<bool>()), 1..6),
        (shape, style, names, is_windows) in (0..8_usize, 0..4_usize, 0..3_usize, any::<bool>()),
    ) {
        let pick = |forms: [Value; 3]| forms[names].clone();
        let list = wanted.iter().zip(1..).map(|((title, done), id)| json!({
            spelt("id", style): if names == 0 { json!(id) } else { json!(id.to_string()) },
            spelt(["title", "name", "description"][names], style): title,
            spelt(["passes", "status", "done"][names], style):
                pick([json!(done), json!(if *done { "Completed" } else { "not_started" }), json!(done.to_string())]),
            spelt(["acceptance_criteria", "steps", "done_criteria"][names], style):
                pick([json!("it works"), json!(["it works"]), json!([{ "id": "c1", "text": "it works", "met": false }])]),
            spelt(["dependencies", "depends_on", "blocked_by"][names], style): pick([json!([1]), json!("1"), json!([{ "id": 1 }])]),
        }));
        let mut text = serde_json::to_string_pretty(&wrapped(list.collect(), shape, style)).unwrap();
        if is_windows {
            text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        }
        let found = read("list.json", &text, |_| None).unwrap().checklist.items;
        prop_assert_eq!(found.len(), wanted.len());
        for ((item, (title, done)), number) in found.iter().zip(&wanted).zip(1..) {
            prop_assert_eq!((&item.plan.title, item.state == ItemState::Finished), (title, *done));
            prop_assert_eq!((&item.listed.key, item.plan.priority), (&Some(number.to_string()), number));
            prop_assert_eq!(item.plan.description.as_deref(), Some("Criteria:\n\n- it works"));
            prop_assert_eq!(&item.plan.dependencies, &["1".into()]);
        }
    }

    #[test]
    fn editing_item_by_item_gives_the_text_that_editing_the_whole_file_does(
        (changed, added) in (prop::collection::vec(any::<(bool, bool)>(), 0..4), 0..3_usize),
        (unit, value) in ("  |    |\t", any_json()),
    ) {
        let item = |is_flat| if is_flat { json!("flat") } else { json!({ "title": "深", "steps": ["Look"] }) };
        let text = format!("{:#}\n", json!({ "features": Vec::from_iter(changed.iter().map(|it| item(it.0))) }));
        let text = text.replace("  ", &unit).replace("\"flat\"", r#"{"title": "Flat", "status": 1.50}"#);
        let (whole, mut edited, value) = (json::tree(&text), Edited::new(text.clone()), json::of(&value));
        let root = whole.object_value().unwrap();
        let list = root.array_value("features").unwrap();

        let entries = Document::parse("list.json", &text).unwrap().entries;
        for (place, Outline { range, .. }) in entries.iter().enumerate().filter(|(place, _)| changed[*place].1) {
            let change = |object: &_| ["status", "more"].into_iter().for_each(|key| set(object, key, value.clone()));
            change(&list.elements()[place].as_object().unwrap());
            let new = edited.layout_at(range.start).change(&text[range.clone()], change);
            edited.edit(range.clone(), new);
        }
        let mut end = match entries.last() {
            Some(last) => edited.end_after(&last.range),
            None => edited.end_of(json::members(edited.original())[0].1),
        };
        for new in vec![json::object([("more", value.clone())]); added] {
            let text = end.layout().write(new.clone());
            edited.append(&mut end, &text);
            list.append(new);
        }
        let mut end = edited.end_of(json::root(edited.original()));
        edited.append_member(&mut end, "a \"key\"", value.clone());
        root.append("a \"key\"", value);
        prop_assert_eq!(edited.pieces().collect::<String>(), whole.to_string());
    }

    #[test]
    fn any_json_is_refused_with_a_remedy_or_read_without_a_change(json in any_json(), cut in 0..400_usize) {
        let whole = serde_json::to_string_pretty(&json!({ "features": json })).unwrap();
        for text in [whole.chars().take(cut).collect(), whole] {
            match Document::parse("list.json", &text) {
                Ok(document) => {
                    let mut edited = Edited::new(text.clone());
                    for Outline { range, .. } in &document.entries {
                        let same = edited.layout_at(range.start).change(&text[range.clone()], |_| {});
                        edited.edit(range.clone(), same);
                    }
                    prop_assert_eq!(edited.pieces().collect::<String>(), text);
                    let titles = document.entries.iter().map(|entry| &entry.item.plan.title);
                    prop_assert!(titles.into_iter().all(|it| !it.is_empty() && !it.contains(char::is_control)));
                }
                Err(problem) => {
                    prop_assert!(problem.hint.is_some());
                    prop_assert!(text.is_empty() || problem.message.contains("line "), "{}", problem);
                }
            }
        }
    }
}

#[test]
fn a_story_keeps_its_own_tasks_and_a_map_gives_ids() {
    let story =
        json!({ "title": "Log in", "passes": false, "tasks": [{ "name": "Form", "status": "done" }] });
    let found = items(&json!({ "features": { "auth": story } }));
    assert_eq!(found.len(), 1);
    assert_eq!((found[0].listed.key.as_deref(), found[0].state), (Some("auth"), ItemState::Open));
    assert_eq!(found[0].plan.description.as_deref(), Some("Notes:\n\n- name: Form; status: done"));
}

#[test]
fn an_item_with_criteria_and_no_title_goes_by_its_id() {
    let found = items(&json!([{ "id": "feat-1", "steps": ["Look"], "tasks": [{ "name": "Form" }] }]));
    assert_eq!(found.iter().map(|item| &item.plan.title).collect::<Vec<_>>(), ["feat-1"]);
}

#[test]
fn priorities_are_numbers_or_words_and_a_missing_one_comes_last() {
    let priorities = [
        json!("ＬＯＷ"),
        json!("P0"),
        json!(2.4),
        json!("7"),
        json!("Must have"),
        json!("soon"),
        json!(null),
    ];
    let found = items(&priorities.iter().map(|it| json!({ "title": "A", "priority": it })).collect());
    assert_eq!(found.iter().map(|it| it.plan.priority).collect::<Vec<_>>(), [4, 0, 2, 7, 2, 8, 8]);
}

#[test]
fn what_is_guessed_or_left_out_is_told() {
    let list = json!({ "features": [{ "title": "A", "status": "brewing", "priority": "soon" }], "bugs": [{ "title": "B", "done": false }] });
    assert_eq!(
        read("list.json", &list.to_string(), |_| None).unwrap().warnings,
        [
            "The items are those of \"features\". \"bugs\" is left out.",
            "Items with a status that is not known are taken as unfinished: \"brewing\".",
            "Items with a priority that is not known come last: \"soon\".",
        ]
    );
}

#[test]
fn the_adaptive_profile_goes_by_priority_bumps_and_tools() {
    use ReviewLayer::{Cleanup, E2e, Peer};
    let config = json!({
        "profile": { "default": "adaptive", "bump_rules": { "first_feature": "full", "has_dependencies": "+1 tier" } },
        "review": { "tools": { "self-review": "built-in", "cross-model": null } },
    });
    let list = json!([
        { "id": "a", "title": "First", "priority": 9 },
        { "title": "Middling", "priority": 4 },
        { "title": "Late", "priority": 6 },
        { "title": "Late, and dependent", "priority": 6, "dependencies": ["a"] },
    ]);
    let beside = |name: &str| (name == CONFIG).then(|| config.to_string());
    let found = read("feature-checklist.json", &list.to_string(), beside).unwrap().checklist.items;
    let layers: Vec<_> = found.into_iter().map(|item| item.listed.reviews.unwrap()).collect();
    assert_eq!(layers, [vec![Cleanup, Peer, E2e], vec![Peer, E2e], vec![Peer], vec![Peer, E2e]]);
}
