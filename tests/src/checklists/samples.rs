//! Real checklists from public repositories, against the answers that come with them.

use std::fs;

use serde_json::Value;

use super::export::exported;
use crate::harness::{Desk, outside, says};

/// Whether `after` has each of `before`'s fields, under its own name or as `imported_NAME`.
fn keeps(before: &Value, after: &Value) -> bool {
    let mut fields = before.as_object().into_iter().flatten();
    fields.all(|(key, value)| after[key] == *value || after[format!("imported_{key}")] == *value)
}

#[test]
fn every_sample_imports_with_the_expected_counts_and_exports_without_a_loss() {
    let Some(folder) = outside("samples/checklists", "importing real checklists") else { return };
    let expected: Value = serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let mut desk = Desk::new();
    let (config, root) = (desk.read("crossing.toml").unwrap(), desk.repo.clone());
    for (name, expected) in expected.as_object().unwrap() {
        let text = fs::read_to_string(folder.join(name)).unwrap();
        let plain = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let forms = [text.clone(), format!("\u{feff}{plain}"), plain.replace('\n', "\r\n")];
        for (number, form) in forms.iter().enumerate() {
            desk.repo = root.with_file_name(format!("{name} {number}"));
            desk.write(name, form);
            desk.write("crossing.toml", &config);
            desk.git(&["init", "-q", "-b", "main"]);
            desk.commit(&[], "Start");
            if expected.get("error").is_some() {
                says(
                    &desk.refused(&["import", name]),
                    &["not valid JSON", "line 108", "Remove the stray text"],
                );
                continue;
            }
            let goal = desk.json(&["import", name]);
            let features = goal["features"].as_array().unwrap();
            let done = features.iter().filter(|it| it["status"] == "inherited").count();
            let found = serde_json::json!({ "features": features.len(), "done": done, "first_title": features[0]["title"] });
            assert_eq!(found, *expected, "{name}, form {number}");
            assert_eq!(goal["waits_for_go"], done < features.len());
            if number > 0 {
                continue;
            }

            desk.ok(&["export"]);
            let (mut before, after): (Value, _) =
                (serde_json::from_str(&plain).unwrap(), exported(&desk, ".flywheel"));
            let list = ["features", "userStories", "stories"]
                .iter()
                .find_map(|key| before.as_object_mut()?.remove(*key));
            let (old, new) =
                (list.as_ref().unwrap_or(&before).as_array().unwrap(), after["features"].as_array().unwrap());
            assert!(keeps(&before, &after) && old.len() == new.len(), "{name}");
            old.iter().zip(new).for_each(|(old, new)| assert!(keeps(old, new), "{old} became {new}"));
            assert_eq!(new.iter().filter(|it| it["status"] == "completed").count(), done, "{name}");
            says(&desk.ok(&["import", ".flywheel"]), &["already has every item"]);
        }
    }
}
