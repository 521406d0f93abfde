//! The bundled sample tells its whole story through the real product.

use serde_json::{Value, json};

use crate::harness::Desk;

const FEATURES: [&str; 5] =
    ["aisle-progress", "share-list", "undo-clear", "group-by-aisle", "quantity-stepper"];

#[track_caller]
fn assert_proved_and_visible(desk: &Desk, id: &str) {
    let card = desk.card(id);
    assert_eq!(card["status"], "implemented", "{id}: {}", card["reason"]);
    let is_shown = |scenario: &Value| scenario["result"] == "proved" || scenario["result"] == "by-hand";
    assert!(card["evidence"]["scenarios"].as_array().unwrap().iter().all(is_shown), "{card}");
    let cover = &card["evidence"]["screenshots"][0];
    assert!(cover["before"].is_object() && cover["regions"][0].is_object(), "{card}");
}

#[test]
fn the_samples_five_features_are_caught_answered_mended_and_merged() {
    let desk = Desk::sample();
    desk.then_wait(&["start", "spec.md", "--yes"]);
    assert!(desk.prompt("undo-clear", 2).contains("exits 0. It exits 1"));
    assert!(desk.field("share-list", "reason").contains("What should a shared list say"));

    let flawed = desk.field("group-by-aisle", "commit");
    desk.ok(&["reject", "group-by-aisle", "--why", "Frozen peas are not produce."]);
    desk.ok(&["reject", "quantity-stepper", "--why", "Bigger buttons."]);
    desk.then_wait(&["answer", "share-list", "請幫我買 \"these\" ```"]);
    FEATURES.iter().for_each(|id| assert_proved_and_visible(&desk, id));
    assert_ne!(desk.field("group-by-aisle", "commit"), flawed);

    desk.then_wait(&[&["verify"], &FEATURES[..]].concat());
    assert_eq!(desk.landed().len(), 5, "{}", desk.board());
    let feature_file = |path: &str| desk.read(&format!("app/features/{path}")).unwrap();
    assert!(feature_file("share-list/words.js").contains(&json!("請幫我買 \"these\" ```").to_string()));
    assert!(feature_file("group-by-aisle/aisles.js").contains("Frozen"));
    assert_eq!(feature_file("quantity-stepper/TODO.md"), "- Bigger buttons.\n");
}

#[test]
fn any_other_spec_becomes_a_note_on_the_samples_page() {
    let desk = Desk::sample();
    let spec = desk.scripts().join("idea.md");
    std::fs::write(&spec, "# Prices\n\nShow <b>prices</b> in 元.\n").unwrap();
    desk.then_wait(&["start", spec.to_str().unwrap(), "--yes"]);
    let id = desk.json(&["status"])["features"][0]["id"].as_str().unwrap().to_owned();
    assert_proved_and_visible(&desk, &id);
    let words = desk.git(&["show", &format!("{}:app/features/{id}/words.js", desk.field(&id, "commit"))]);
    assert_eq!(words, "export const words = \"Prices Show <b>prices</b> in 元.\";");
}
