//! Features for test plans.

use serde_json::{Value, json};

/// A feature that owns `ID.txt` and is proved by that file, which is what the scripted agent makes by default.
/// `more` replaces any of its fields.
pub fn feature(id: &str, more: Value) -> Value {
    let mut feature = json!({
        "id": id,
        "title": format!("Feature {id}"),
        "files_owned": [format!("{id}.txt")],
        "test_scenarios": [{
            "given": "the project", "when": "I look", "then": format!("{id} is there"), "run": format!("test -s {id}.txt"),
        }],
    });
    for (field, value) in more.as_object().into_iter().flatten() {
        feature[field] = value.clone();
    }
    feature
}

/// The script of a planner that answers with these features.
pub fn plans(features: &[Value]) -> String {
    format!("report '{}'", json!({ "features": features }))
}
