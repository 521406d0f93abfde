//! A long history and a large goal: all of it can be read, and none of it is in the way.

use std::fs;

use crossing_git::LOOSE_OBJECTS;
use crossing_protocol::Edit;
use proptest::prelude::*;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use crate::harness::{Api, Desk, Ran, eventually, feature, real_sized_feature};

#[test]
fn the_whole_history_is_listed_exported_and_audited_and_a_plan_is_judged_by_it() {
    let desk = Desk::with_history(30);
    let merged = (1..=3).flat_map(|goal| (0..10).map(move |place| format!("g{goal}-f{place}:merged ")));
    assert_eq!(desk.board(), merged.collect::<String>() + "last:dropped");
    assert_eq!(
        desk.ok(&["status", "--all"]).split("\n\n").filter(|it| it.contains("Reading list")).count(),
        3
    );
    assert_eq!(desk.card("g2-f3")["goal_title"], "Reading list 2");
    assert_eq!(desk.json(&["export"])["items"], 30);
    // A long history's files are larger than any that can be imported.
    let log = ".flywheel/claude-progress.jsonl";
    desk.write(log, &(desk.read(log).unwrap() + &" ".repeat(crossing_model::MAX_PLAN_BYTES) + "\n"));
    assert_eq!(desk.json(&["export"])["written"], json!([]));
    assert_eq!(desk.json(&["audit"])["merges"], 30);

    desk.start(&[feature("Été", json!({ "dependencies": ["g2-f3"] }))]);
    desk.then_wait(&["drop", "Été"]);
    let refusal = |feature: Value| desk.refused(&["start", "--plan", &desk.plan_file(&[feature])]);
    assert!(refusal(feature("G2-F3", json!({}))).contains("already has \"g2-f3\""));
    assert!(refusal(feature("éTÉ", json!({}))).contains("already has \"Été\""));
    assert!(refusal(feature("a", json!({ "dependencies": ["last"] }))).contains("was dropped"));
    assert!(refusal(feature("a", json!({ "dependencies": ["g2_f3"] }))).contains("Did you mean \"g2-f3\""));
}

#[test]
fn a_change_in_a_large_goal_reaches_an_app_without_the_rest_of_it() {
    let desk = Desk::new();
    let plan =
        desk.plan_file(&(0..100).map(|place| real_sized_feature(&format!("f{place}"))).collect::<Vec<_>>());
    desk.script("planner", &format!("cat '{plan}' >\"$CROSSING_REPORT\""));
    desk.run_with_input(&["start", "-"], &"A long spec. ".repeat(4000)).ok();
    let api = Api::of(&desk);
    assert!(api.get(&format!("views/goal/{}/1", api.project)).len() > 200_000);
    let bytes = api.traffic(&desk, || desk.then_wait(&["plan", "change", "f50", "--title", "Another"]));
    assert!(bytes < 20_000, "{bytes}");
}

#[test]
fn waiting_and_asking_leave_nothing_but_the_question() {
    let desk = Desk::new();
    desk.run_one();
    let database = desk.database();
    let sql = "SELECT (SELECT count(*) FROM events) + (SELECT count(*) FROM answers)";
    let rows = || database.query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap();
    let before = rows();
    desk.wait();
    assert_eq!(rows(), before);

    let traces = || fs::read_dir(desk.of_project("traces")).unwrap().count();
    let before = traces();
    desk.script("ask", r#"report '{"answer": "Nothing.", "spec": null}'"#);
    desk.ok(&["ask", "What is new?"]);
    assert_eq!(traces(), before);
}

#[test]
fn a_dropped_feature_loses_its_ref_and_a_merge_packs_loose_objects_and_loses_none() {
    let desk = Desk::new();
    desk.start(&["a", "b"].map(|id| feature(id, json!({}))));
    desk.wait();
    let dropped = desk.field("b", "commit");
    desk.then_wait(&["drop", "b"]);
    let refs = || desk.git(&["for-each-ref", "--format=%(refname)", "refs/crossing"]);
    eventually("the ref to go", || (refs() == "refs/crossing/features/a").then_some(()));

    let stream: String = (0..LOOSE_OBJECTS).map(|number| format!("blob\ndata 5\n{number:05}\n")).collect();
    let input = desk.scripts().join("objects");
    fs::write(&input, stream).unwrap();
    let repositories = [desk.repo.join(".git"), desk.of_project("mirror.git")];
    let git = |dir, args: &[&str]| {
        Ran::of(desk.command("git").env("GIT_DIR", dir).args(args).stdin(fs::File::open(&input).unwrap()))
            .ok()
    };
    let list = ["cat-file", "--batch-all-objects", "--batch-check=%(objectname)"];
    let before = repositories.each_ref().map(|dir| {
        git(dir, &["-c", "fastimport.unpackLimit=100000", "-c", "core.fsync=none", "fast-import", "--quiet"]);
        assert!(desk.loose_objects(dir) > LOOSE_OBJECTS);
        git(dir, &list)
    });
    desk.then_wait(&["verify", "a"]);
    assert_eq!(desk.landed(), ["a"]);
    for (dir, before) in repositories.iter().zip(before) {
        assert!(desk.loose_objects(dir) < 10);
        let after = git(dir, &list);
        assert!(before.contains(&dropped) && before.lines().all(|name| after.contains(name)));
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaves = prop::sample::select(vec![json!(null), json!(1), json!(0.1), json!("},{\"深"), json!("")]);
    leaves.prop_recursive(3, 30, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::btree_map("[ab]", inner, 0..3).prop_map(|members| json!(members)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn an_edit_that_has_crossed_the_wire_turns_the_old_value_into_the_new(old in any_json(), new in any_json()) {
        let old = to_raw_value(&old).unwrap();
        let wire = serde_json::to_string(&Edit::between(&old, &to_raw_value(&new).unwrap())).unwrap();
        let edited = serde_json::from_str::<Edit>(&wire).unwrap().applied_to(&old).unwrap();
        prop_assert_eq!(edited.get().parse::<Value>().unwrap(), new);
    }
}
