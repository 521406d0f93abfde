//! What goes out to Flywheel, and what is never lost on the way.

use serde_json::{Value, json};

use super::{CHECKLIST, FLYWHEEL, LIBRARY, PLANNER, import, library};
use crate::harness::{Desk, feature, says};

pub fn exported(desk: &Desk, folder: &str) -> Value {
    serde_json::from_str(&desk.read(&format!("{folder}/feature-checklist.json")).unwrap()).unwrap()
}

#[test]
fn a_round_trip_gives_flywheels_files_back_byte_for_byte() {
    let desk = library();
    desk.ok(&["import", CHECKLIST]);
    std::fs::remove_dir_all(desk.repo.join(".flywheel")).unwrap();
    desk.ok(&["export"]);
    for (name, text) in FLYWHEEL {
        assert_eq!(desk.read(&format!(".flywheel/{name}")).unwrap(), text);
    }
    crate::harness::Ran::of(&mut desk.command(desk.repo.join(".flywheel/init.sh"))).ok();
    says(&desk.ok(&["export"]), &["is up to date"]);
}

#[test]
fn an_export_keeps_what_has_changed_in_the_file_and_verifies_only_what_the_owner_did() {
    let desk = library();
    desk.script("planner", PLANNER);
    desk.ok(&["import", "."]);
    desk.ok(&["drop", "feat-007.fix-1"]);
    desk.then_wait(&["go"]);
    desk.then_wait(&["verify", "feat-003b"]);
    desk.ok(&["idea", "add", "Large print"]);
    let meanwhile = LIBRARY
        .replace(r#""needs-fix", "needs_fix_reason""#, r#""blocked", "needs_fix_reason""#)
        .replace("    ]\n}", "        ,{\"id\": \"feat-008\", \"title\": \"Added by hand\", \"status\": \"pending\"}\n    ]\n}")
        .replace('\n', "\r\n");
    desk.write(CHECKLIST, &meanwhile);

    says(
        &desk.run(&["export"]).stderr,
        &["The status of feat-005 differs", "feat-004, feat-005 until it is merged"],
    );
    let (text, after) = (desk.read(CHECKLIST).unwrap(), exported(&desk, ".flywheel"));
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    says(&text, &[r#""owner": {"z": 1.50, "a": null}"#, r#"{"title": "Lend a book", "id": "feat-001", "#]);
    let places =
        ["\"feat-004\"", "\"estimate\"", "續借", "moves by 14 days"].map(|part| text.find(part).unwrap());
    assert!(places.is_sorted());
    let items = after["features"].as_array().unwrap();
    let statuses: Vec<_> = items.iter().map(|it| it["status"].as_str().unwrap()).collect();
    assert_eq!(
        statuses.join(" "),
        "verified implemented split completed verified implemented blocked blocked needs-fix blocked pending"
    );
    assert!(items[4]["verified_at"].is_string() && items[5].get("verified_at").is_none());
    assert_eq!(items[5]["files_owned"], json!(["feat-004.txt"]));
    assert_eq!(items[5]["dependencies"], json!(["feat-001", "feat-003"]));
    let log = desk.read(".flywheel/claude-progress.jsonl").unwrap();
    assert!(log.starts_with(FLYWHEEL[1].1) && log.lines().count() == 5, "{log}");
    says(
        &desk.read(".flywheel/backlog.jsonl").unwrap(),
        &[FLYWHEEL[2].1, r#"{"id":"idea-002","text":"Large print""#],
    );

    desk.then_wait(&["verify", "feat-004"]);
    desk.ok(&["export"]);
    assert_eq!(exported(&desk, ".flywheel")["features"][5]["status"], "verified");
    assert_eq!(desk.read(".flywheel/claude-progress.jsonl").unwrap().lines().count(), 6);

    desk.write(CHECKLIST, "{\"features\": [");
    says(&desk.refused(&["export"]), &["not valid JSON", "Nothing was written"]);
    assert_eq!(desk.read(CHECKLIST).unwrap(), "{\"features\": [");
}

#[test]
fn other_goals_and_other_checklists_go_out_in_flywheels_shape_and_come_back() {
    let desk = Desk::new();
    says(&desk.refused(&["export"]), &["no feature to export"]);
    desk.start(&[feature("a", json!({})), feature("b", json!({ "dependencies": ["a"] }))]);
    desk.wait();
    desk.then_wait(&["verify", "a"]);
    let prd = json!({ "version": "v2", "branchName": "next", "userStories": [
        { "id": 1, "name": "Done", "priority": "high", "status": "Done", "extra": [1] },
        { "id": "a", "name": "Another a", "steps": ["Look"], "dependsOn": [1], "passes": false },
    ]});
    import(&desk, "prd.json", &prd);
    desk.ok(&["export", "../out"]);
    assert_eq!(desk.read("prd.json").unwrap(), prd.to_string());
    let mut out = exported(&desk, "../out");
    let items = out["features"].take();
    assert_eq!(
        out,
        json!({ "version": 1, "features": null, "branchName": "next", "imported_version": "v2" })
    );
    assert_eq!((&items[0]["status"], &items[1]["status"]), (&json!("verified"), &json!("implemented")));
    assert_eq!(items[1]["acceptance_criteria"], json!(["Given the project, when I look, then b is there"]));
    assert_eq!(
        items[2],
        json!({
            "id": 1, "name": "Done", "priority": 2, "status": "completed", "extra": [1], "title": "Done",
            "imported_priority": "high", "imported_status": "Done", "acceptance_criteria": [], "dependencies": [],
            "completed_by_session": null, "crossing_id": "1",
        })
    );
    assert_eq!((&items[3]["id"], &items[3]["dependencies"]), (&json!("a-2"), &json!([1])));
    says(&desk.ok(&["export", "../out"]), &["is up to date"]);
    says(&desk.ok(&["import", "../out"]), &["already has every item"]);

    let elsewhere = Desk::new();
    elsewhere.ok(&["import", desk.repo.join("../out").to_str().unwrap()]);
    assert_eq!(elsewhere.board(), "a:inherited b:inherited 1:inherited a-2:pending");
}

#[test]
fn a_checklist_without_a_list_gains_one_in_its_own_layout() {
    let desk = Desk::new();
    import(&desk, "prd.json", &json!({ "team": "Blue", "tasks": [{ "id": "a", "title": "A" }] }));
    for (before, start, end) in [
        ("{}", "{\n  \"features\": [\n    {\n      \"id\"", "    }\n  ],\n  \"team\": \"Blue\"\n}"),
        (
            "{\n\t\"team\": \"Blue\"\n}\n",
            "{\n\t\"team\": \"Blue\",\n\t\"features\": [\n\t\t{\n",
            "\t\t}\n\t]\n}\n",
        ),
        ("[ ]\n", "[\n  {\n    \"id\"", "  }\n]\n"),
    ] {
        desk.write(CHECKLIST, before);
        desk.ok(&["export"]);
        let after = desk.read(CHECKLIST).unwrap();
        assert!(after.starts_with(start) && after.ends_with(end), "{after}");
        says(&desk.ok(&["export"]), &["is up to date, with 1 item"]);
    }
    desk.write(CHECKLIST, "{\"features\": 1}");
    says(&desk.refused(&["export"]), &["no list of features", "Nothing was written"]);
}

#[test]
fn an_item_that_brings_its_scenarios_and_files_needs_no_planner() {
    let desk = Desk::new();
    let both = json!({ "files_owned": ["a.txt", "b.txt"] });
    import(&desk, "list.json", &json!([feature("a", both.clone()), feature("b", both)]));
    desk.then_wait(&["go"]);
    assert_eq!(desk.board(), "a:implemented b:implemented");
    assert_eq!((desk.card("b")["dependencies"].take(), super::planner_runs(&desk).len()), (json!(["a"]), 0));
}

#[test]
fn what_another_checklist_calls_verified_does_not_go_out_as_the_owners_verdict() {
    let desk = Desk::new();
    import(&desk, "prd.json", &json!([{ "id": "a", "title": "A", "status": "verified" }]));
    desk.ok(&["export"]);
    let item = exported(&desk, ".flywheel")["features"][0].take();
    assert_eq!((&item["status"], &item["imported_status"]), (&json!("completed"), &json!("verified")));
}

#[test]
fn what_was_removed_from_flywheels_files_is_not_put_back() {
    let (desk, backlog) = (library(), ".flywheel/backlog.jsonl");
    desk.ok(&["import", "."]);
    let kept: Vec<_> = LIBRARY.lines().filter(|line| !line.contains("feat-006")).collect();
    let edited = kept.join("\n").replace(r#"["feat-001", "feat-003"]"#, r#"["feat-003"]"#);
    desk.write(CHECKLIST, &edited);
    desk.write(backlog, "");

    says(&desk.run(&["export"]).stderr, &["feat-006 was removed from the file"]);
    assert_eq!((desk.read(CHECKLIST), desk.read(backlog)), (Some(edited), Some(String::new())));
}

#[test]
fn a_new_item_under_an_old_id_gets_no_verdict_and_is_imported() {
    let desk = Desk::new();
    import(&desk, CHECKLIST, &json!([feature("a", json!({}))]));
    desk.then_wait(&["go"]);
    desk.then_wait(&["verify", "a"]);
    desk.write(
        CHECKLIST,
        &json!([{ "id": "a", "title": "Something else", "status": "pending" }]).to_string(),
    );

    says(&desk.run(&["export"]).stderr, &["The title, and so the status, of a differs"]);
    assert_eq!(exported(&desk, ".flywheel")[0]["status"], "pending");
    says(&desk.ok(&["import", CHECKLIST]), &["Something else", "1 to build"]);
    desk.ok(&["export"]);
    assert_eq!(exported(&desk, ".flywheel")[0]["status"], "pending");
}
