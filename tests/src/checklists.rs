//! Checklists come in, run and go out again.

mod export;
mod samples;

use serde_json::{Value, json};

use crate::harness::{Desk, feature, plans, says};

pub const CHECKLIST: &str = ".flywheel/feature-checklist.json";

/// Every status of Flywheel's, in an order and a layout of its own, with fields that Crossing does not know.
pub const LIBRARY: &str = r#"{
    "version": 1, "owner": {"z": 1.50, "a": null},
    "features": [
        {"title": "Lend a book", "id": "feat-001", "priority": 1, "status": "verified", "verified_at": "2026-05-04T09:30:00Z", "completed_by_session": "2026-05-04T09:12:00Z"},
        {"id": "feat-002", "title": "Return a book", "priority": 2, "status": "implemented"},
        {"id": "feat-003", "title": "Search", "priority": 3, "status": "split", "split_into": ["feat-003a"]},
        {"id": "feat-003a", "title": "Search by title", "priority": 3, "status": "completed"},
        {"id": "feat-003b", "title": "Search by author", "priority": 3, "status": "in-progress", "parent_id": "feat-003", "dependencies": ["feat-003"]},
        {"id": "feat-004", "estimate": "2d", "title": "續借", "priority": 4, "status": "pending", "acceptance_criteria": ["The due date moves by 14 days"], "dependencies": ["feat-001", "feat-003"], "completed_by_session": null},
        {"id": "feat-005", "title": "Fines", "priority": 5, "status": "needs-fix", "needs_fix_reason": "Sundays are charged"},
        {"id": "feat-006", "title": "Reminders", "priority": 6, "status": "blocked", "blocked_reason": "No mail server is chosen"},
        {"id": "feat-007", "title": "Shelves", "priority": 7, "status": "needs-fix"},
        {"id": "feat-007.fix-1", "title": "Sort the shelves", "priority": 7, "status": "pending"}
    ]
}
"#;
const LOG: &str = "{\"feature_id\":\"feat-001\",\"status\":\"implemented\",\"notes\":\"Dates are UTC\",\"mood\":1}\n{cut off";
const BACKLOG: &str = "{\"id\":\"idea-001\",\"text\":\"Remind before the due date\",\"related_to\":null}\n";
const CONFIG: &str = r#"{"profile": {"default": "light"}, "branch_naming": "feat/{id}"}"#;
const FLYWHEEL: [(&str, &str); 4] = [
    ("feature-checklist.json", LIBRARY),
    ("claude-progress.jsonl", LOG),
    ("backlog.jsonl", BACKLOG),
    ("flywheel-config.json", CONFIG),
];

pub fn library() -> Desk {
    let desk = Desk::new();
    FLYWHEEL.iter().for_each(|(name, text)| desk.write(format!(".flywheel/{name}"), text));
    desk
}

/// A planner that completes the items that it is asked about, each with the file that the scripted maker writes.
pub const PLANNER: &str = r#"
ids=$(sed -n '/^## The items to complete/,/^- Answer with/s/^    "id": "\(.*\)",$/\1/p')
features=
for id in $ids; do
    features="$features${features:+,}{\"id\": \"$id\", \"title\": \"Reworded\", \"description\": \"Use $id.txt\",
        \"files_owned\": [\"$id.txt\" ${also-}],
        \"test_scenarios\": [{\"given\": \"a\", \"when\": \"b\", \"then\": \"c\", \"run\": \"test -s $id.txt\"}]}"
done
report "{\"features\": [$features]}"
"#;

fn import(desk: &Desk, name: &str, list: &Value) -> String {
    desk.write(name, &list.to_string());
    desk.ok(&["import", name])
}

fn planner_runs(desk: &Desk) -> Vec<Value> {
    desk.json(&["log", "1"])["runs"].as_array().unwrap().clone()
}

#[test]
fn flywheels_folder_becomes_a_goal_that_waits_and_then_runs_on_what_was_finished() {
    let desk = library();
    desk.write(
        "crossing.toml",
        &desk.read("crossing.toml").unwrap().replace("review = []", "review = [\"e2e\"]"),
    );
    desk.script("planner", PLANNER);
    says(&desk.run(&["doctor"]).stdout, &["feature-checklist.json has 10 items, 3 finished"]);
    let ran = desk.run(&["import", ".flywheel"]);
    says(&ran.stderr, &["claude-progress.jsonl", "at line 2"]);
    says(
        &ran.ok(),
        &["waits for Go", "5 to build, 3 inherited, 2 split", "No mail server is chosen", "1 idea"],
    );
    desk.wait();
    assert_eq!(
        desk.board(),
        "feat-001:inherited feat-002:inherited feat-003:split feat-003a:inherited feat-003b:pending \
         feat-004:pending feat-005:needs-fix feat-006:blocked feat-007:split feat-007.fix-1:pending"
    );
    assert_eq!(planner_runs(&desk).len(), 0);
    assert_eq!(desk.card("feat-004")["dependencies"], json!(["feat-001", "feat-003a", "feat-003b"]));
    assert_eq!(desk.json(&["idea"])["ideas"][0]["spec"]["text"], "Remind before the due date");
    for args in [&["status"][..], &["status", "--json"], &["show", "feat-001"], &["plan"]] {
        assert!(!desk.ok(args).to_lowercase().contains("verified"), "{args:?}");
    }
    says(&desk.refused(&["verify", "feat-002"]), &["inherited"]);

    says(&desk.ok(&["show", "feat-002"]), &["Crossing has not checked it"]);

    desk.then_wait(&["go"]);
    let card = desk.card("feat-004");
    assert_eq!((&card["status"], &card["title"]), (&json!("implemented"), &json!("續借")));
    assert_eq!(card["description"], "Criteria:\n\n- The due date moves by 14 days");
    assert_eq!(
        card["evidence"]["reviews"][3],
        json!({"layer": "e2e", "result": {"kind": "not-run", "why": {"kind": "profile"}}})
    );
    says(&desk.prompt("feat-004", 1), &["Dates are UTC", "moves by 14 days", "Use feat-004.txt"]);
    says(&desk.prompt("feat-005", 1), &["Sundays are charged"]);
    assert_eq!(desk.card("feat-006")["unplanned"], true);

    desk.then_wait(&["answer", "feat-006", "Use the local one"]);
    says(&desk.prompt("feat-006", 1), &["No mail server is chosen", "Use the local one"]);
    desk.then_wait(&["verify", "feat-003b", "feat-004", "feat-005", "feat-006", "feat-007.fix-1"]);
    assert_eq!(desk.json(&["status"])["goals"][0]["stage"]["kind"], "closed");
    says(&desk.ok(&["audit"]), &["Rechecked 5 features", "5 verdicts"]);

    for _ in 0..2 {
        assert_eq!(desk.run(&["export"]).stderr, "");
    }
    let exported: Value = serde_json::from_str(&desk.read(CHECKLIST).unwrap()).unwrap();
    let statuses: Vec<_> =
        exported["features"].as_array().unwrap().iter().map(|it| it["status"].as_str().unwrap()).collect();
    assert_eq!(
        statuses.join(" "),
        "verified implemented split completed verified verified verified verified implemented verified"
    );
    says(&desk.ok(&["import", "."]), &["already has every item"]);
}

#[test]
fn a_long_list_is_planned_a_few_items_at_a_time_as_their_turn_comes() {
    let desk = Desk::with_config("[limits]\nparallel = 1\n");
    desk.script("planner", &format!("also=', \"app.js\"'\n{PLANNER}"));
    let list = (1..=210).map(
        |id| json!({ "id": id, "description": format!("Item {id}"), "steps": ["Look"], "passes": false }),
    );
    import(&desk, "feature_list.json", &list.collect());
    says(&desk.refused(&["plan", "revise", "Shorter"]), &["more than 40"]);
    desk.ok(&["go", "--first", "1"]);
    desk.wait();
    let planned = || {
        let board = desk.json(&["status"]);
        board["features"].as_array().unwrap().iter().filter(|it| it["unplanned"] == false).count()
    };
    assert_eq!((desk.field("1", "status").as_str(), planned()), ("implemented", 1));

    desk.script("2", "gate second; make_file");
    desk.ok(&["go"]);
    desk.until_at_gate("2");
    assert_eq!(planned(), 13);
    // They all own one file, so each follows the last.
    assert_eq!(desk.card("2")["dependencies"], json!(["1"]));
    assert_eq!(desk.card("13")["dependencies"], json!(["12"]));
    assert_eq!(desk.card("14")["dependencies"], json!([]));

    desk.script("14", "gate third; make_file");
    desk.open_gate("second");
    desk.until_at_gate("14");
    assert_eq!(desk.card("14")["dependencies"], json!(["13"]));
    assert_eq!(desk.card("25")["dependencies"], json!(["24"]));
    assert_eq!(desk.card("26")["unplanned"], true);
}

#[test]
fn a_planner_can_neither_rename_nor_drop_an_item() {
    let desk = Desk::new();
    desk.script("planner", &plans(&[feature("a", json!({})), feature("better-b", json!({}))]));
    import(
        &desk,
        "prd.json",
        &json!({ "userStories": [{ "id": "a", "title": "Ay" }, { "id": "b", "title": "Bee" }] }),
    );
    desk.run(&["go"]);
    desk.wait();
    assert_eq!((desk.board().as_str(), planner_runs(&desk).len()), ("a:pending b:pending", 3));
    says(&desk.ok(&["status"]), &["\"better-b\" is not an item", "crossing resume"]);

    desk.script("planner.4", &plans(&[feature("a", json!({}))]));
    desk.script(
        "planner.5",
        &plans(&[
            feature("a", json!({ "files_owned": ["x"] })),
            feature("b", json!({ "dependencies": ["a"] })),
        ]),
    );
    desk.then_wait(&["resume"]);
    assert_eq!(desk.board(), "a:implemented b:implemented");
    assert_eq!([desk.field("a", "title"), desk.field("b", "title")], ["Ay", "Bee"]);
    assert_eq!(
        (&desk.card("a")["files_owned"], &desk.card("b")["dependencies"]),
        (&json!(["a.txt"]), &json!(["a"]))
    );
}

#[test]
fn ids_and_dependencies_that_cannot_stand_are_repaired_and_told() {
    let desk = Desk::new();
    let list = json!({ "Tasks": [
        { "ID": "US-1", "Title": "One", "dependsOn": ["us-2", "US-9"] },
        { "ID": "US-2", "Title": "Two", "dependsOn": "US-1" },
        { "ID": "us-1", "Title": "The same id" },
        { "ID": "../up --force", "Title": "Unsafe \u{1b}[31m", "dependsOn": ["Two", 7.5] },
        { "Title": "No id at all", "Status": "Won't fix" },
        { "ID": 7.5, "Title": "A number" },
    ]});
    let told = import(&desk, "prd.json", &list);
    says(
        &told,
        &[
            "\"us-1\" is called us-1-2",
            "US-1 does not wait for \"US-9\"",
            "\"US-2\", since that would make a cycle",
        ],
    );
    assert!(!told.contains('\u{1b}'));
    assert_eq!(
        desk.board(),
        "US-1:pending US-2:pending us-1-2:pending up-force:pending no-id-at-all:dropped 7.5:pending"
    );
    let dependencies = ["US-1", "US-2", "up-force"].map(|id| desk.card(id)["dependencies"].take());
    assert_eq!(dependencies, [json!([]), json!(["US-1"]), json!(["US-2", "7.5"])]);

    // The plan can be edited although nothing in it has scenarios yet.
    desk.ok(&["plan", "remove", "us-1-2"]);
    import(
        &desk,
        "prd.json",
        &json!({ "userStories": [{ "id": "US-1", "title": "The next branch's first story" }] }),
    );
    assert_eq!(desk.field("US-1-2", "title"), "The next branch's first story");
}

#[test]
fn importing_again_adds_only_what_is_new() {
    let desk = Desk::new();
    let list = |items: &[(&str, bool)]| {
        items.iter().map(|(name, passes)| json!({ "name": name, "passes": passes })).collect()
    };
    let import = |items: &[(&str, bool)]| import(&desk, "feature_list.json", &list(items));
    import(&[("A", true), ("B", false), ("Mistake", false)]);
    says(&import(&[("A", true), ("B", false), ("Mistake", false)]), &["already has every item"]);
    assert_eq!(desk.json(&["status", "--all"])["goals"].as_array().unwrap().len(), 1);

    // Before Go, the corrected file takes the place of the first.
    import(&[("A", true), ("B", false), ("C", false)]);
    assert_eq!(desk.board(), "a:inherited b:pending c:pending");

    desk.script("planner", PLANNER);
    desk.then_wait(&["go", "--first", "b"]);
    says(
        &import(&[("A", false), ("B", true), ("C", true), ("D", false)]),
        &["2 items that the project already had"],
    );
    assert_eq!(desk.board(), "a:inherited b:implemented c:inherited a-2:pending d:pending");
}

#[test]
fn what_has_left_for_the_history_is_still_known_by_each_of_its_names() {
    let desk = Desk::new();
    let done = |id: Value, title: &str| json!({ "id": id, "title": title, "status": "done" });
    desk.write(".flywheel/backlog.jsonl", BACKLOG);
    let first =
        [("US-1", "One"), ("us-1", "Two"), ("#", "Three"), ("Été", "Four"), ("été", "Five"), ("x", "Six")];
    import(&desk, CHECKLIST, &first.iter().map(|(id, title)| done(json!(id), title)).collect());
    desk.ok(&["idea", "delete", "1"]);
    import(&desk, "list.json", &json!([done(Value::Null, "No id"), { "title": "Old title" }]));
    desk.ok(&["plan", "change", "old-title", "--title", "New title"]);
    desk.script("planner", PLANNER);
    desk.then_wait(&["go"]);
    desk.then_wait(&["verify", "old-title"]);
    import(&desk, "list.json", &json!([done(json!("latest"), "Latest")]));

    let known = json!([
        done(json!("us-1"), "Two"), done(json!("#"), "Reworded"), done(Value::Null, "No id"),
        done(Value::Null, "New title"), { "crossing_id": "x", "title": "Exported", "status": "done" },
    ]);
    says(&import(&desk, CHECKLIST, &known), &["already has every item"]);
    assert_eq!(desk.json(&["idea"])["ideas"], json!([]));

    let new =
        json!([{ "id": "Us-1", "title": "A", "dependencies": ["three"] }, { "id": "ÉTÉ", "title": "B" }]);
    import(&desk, "prd.json", &new);
    assert!(desk.board().ends_with("latest:inherited Us-1-3:pending ÉTÉ-3:pending"), "{}", desk.board());
    assert_eq!(desk.card("Us-1-3")["dependencies"], json!(["three"]));
}

#[test]
fn a_malformed_checklist_is_refused_with_its_line_and_nothing_starts() {
    let desk = Desk::new();
    for (text, told) in [
        ("[\n{\"title\": \"A\"},\n]", ["line 3", "Remove the comma"]),
        ("[\r\n{\"title\": \"A\"}\r\n]\r\n]", ["line 4", "Remove the stray text"]),
        ("[\n{\"title\": \"A\"", ["line 2", "ends too early"]),
        ("[\n<<<<<<< HEAD\n]", ["line 2", "merge conflict"]),
        (
            "{\"features\": [\n{\"title\": \"A\"},\n{\"id\": 2}]}",
            ["Item 2 of prd.json, at line 3", "\"title\""],
        ),
        ("{\"name\": \"app\", \"scripts\": {\"test\": \"x\"}}", ["no list of items", "\"userStories\""]),
        ("", ["it is empty", "the file that you mean"]),
        (&" ".repeat(2 << 20), ["the limit is 1024 KiB", "Split it"]),
    ] {
        desk.write("prd.json", text);
        let error = desk.refused(&["import", "prd.json"]);
        says(&error, &[told[0], told[1], "Nothing was imported"]);
    }
    says(&desk.refused(&["import", ".git"]), &["holds no checklist"]);
    assert_eq!(desk.json(&["status", "--all"])["goals"], json!([]));
}
