use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::Status;
use crate::mistakes::testing::{seeded, strings};

fn feature(id: &str, dependencies: &[&str], files: &[&str]) -> PlannedFeature {
    let text = || "something".to_owned();
    PlannedFeature {
        id: id.into(),
        title: text(),
        dependencies: dependencies.iter().map(|id| FeatureId::from(*id)).collect(),
        files_owned: strings(files),
        test_scenarios: vec![Scenario { given: text(), when: text(), then: text(), ..Scenario::default() }],
        ..PlannedFeature::default()
    }
}

fn reasons(features: impl IntoIterator<Item = PlannedFeature>) -> Vec<String> {
    let existing = BTreeMap::from([("Login".into(), Status::Merged), ("old".into(), Status::Dropped)]);
    let context = PlanContext { shared: &strings(&["package-lock.json"]), existing: &existing };
    Plan { features: features.into_iter().collect(), ..Plan::default() }.validate(&context)
}

#[test]
fn a_checklist_with_flywheels_fields_and_nulls_is_read() {
    let text = json!({"version": 1, "title": null, "features": [{
        "id": "feat-002.fix-1", "title": "something", "description": null, "priority": null, "status": "pending",
        "acceptance_criteria": ["x"], "completed_by_session": null, "implemented_at": "", "verified_at": "",
        "blocked_reason": "", "needs_fix_reason": "", "split_into": [], "parent_id": "feat-002", "references": [],
        "test_scenarios": [{"given": "something", "when": "something", "then": "something", "run": ""}],
    }]});
    let plan = Plan { features: vec![feature("feat-002.fix-1", &[], &[])], ..Plan::default() };
    assert_eq!(Plan::parse(&format!("\u{feff}{text}\r\n")).as_ref(), Ok(&plan));
    assert_eq!(Plan::parse(&serde_json::to_string(&plan).unwrap()), Ok(plan));
}

#[test]
fn an_unreadable_plan_gives_every_reason_at_once() {
    let text = json!({"features": [
        {"id": "a", "titel": "A", "priority": "high", "dependsOn": ["a"], "filesOwned": ["a"],
         "scenarios": [{"given": "g", "then": "t", "command": "true"}]},
        {"title": "B", "files_owned": "b/**"},
    ]});
    assert_eq!(
        Plan::parse(&text.to_string()).unwrap_err(),
        [
            r#"Feature "a" has the field "titel". Did you mean "title"?"#,
            r#"Feature "a" must have a whole number as "priority"."#,
            r#"Feature "a" has the field "dependsOn". Did you mean "dependencies"?"#,
            r#"Feature "a" has the field "filesOwned". Did you mean "files_owned"?"#,
            r#"Feature "a" has the field "scenarios". Did you mean "test_scenarios"?"#,
            r#"Feature "a", scenario 1, has the field "command". Did you mean "run"?"#,
            r#"Feature 2 must have a list of patterns as "files_owned"."#,
            r#"Feature "a" lacks "when" in scenario 1."#,
            r#"Feature 2 has no "id"."#,
            r#"Feature 2 has no "test_scenarios". It needs at least one, with given, when and then."#,
            r#"The dependencies form a cycle: "a" → "a"."#,
        ]
    );
}

#[test]
fn what_is_no_plan_is_refused() {
    assert_eq!(
        Plan::parse("{\n]").unwrap_err(),
        ["The plan is not valid JSON at line 2, column 1: Unexpected token in object."]
    );
    assert_eq!(
        Plan::parse("[]").unwrap_err(),
        [r#"The plan must be a JSON object with a list of "features"."#]
    );
    assert_eq!(
        Plan::parse(&" ".repeat(MAX_PLAN_BYTES + 1)).unwrap_err(),
        ["The plan is larger than 4096 KiB."]
    );
    assert_eq!(reasons([]), [r#"The plan has no "features". It needs at least one."#]);
}

#[test]
fn ids_of_any_script_are_accepted_if_git_and_a_shell_can_take_them() {
    for id in ["dark-mode", "feat_2.fix-1", "深色模式", "हिन्दी", "โหมดมืดที่", "7"]
    {
        assert_eq!(reasons([feature(id, &[], &[])]), [""; 0]);
    }
    for id in ["-f", ".a", "a b", "a/b", "a@b", "a..b", "a.", "a.lock", "a\u{202e}", "a\n", &"字".repeat(41)]
    {
        let reasons = reasons([feature(id, &[], &[])]);
        assert!(matches!(&reasons[..], [reason] if reason.contains("needs an id that")), "{id}: {reasons:?}");
    }
}

#[test]
fn an_invalid_plan_gives_every_reason_at_once() {
    let features = [
        feature("login", &["old", "serch", "zzz", "Login"], &["../x", "./Crossing.toml"]),
        feature("search", &["list"], &["src/search/**"]),
        feature("list", &["sort"], &["src/list.js"]),
        feature("sort", &["search"], &["src/sort.js"]),
        PlannedFeature { title: " ".to_owned(), ..feature("Sort", &[], &["src/search/*.css"]) },
    ];
    assert_eq!(
        reasons(features),
        [
            r#"Feature "login" cannot own one of its files. The pattern "../x" leaves the repository: write it relative to the root, without `..`."#,
            r#"Feature "login" cannot own crossing.toml, which only the owner may change."#,
            r#"Feature "login" needs another id: this project already has "Login"."#,
            r#"Feature "Sort" has no "title"."#,
            r#"Feature "Sort" has the same id as feature 4, letter case aside."#,
            r#"The dependencies form a cycle: "search" → "list" → "sort" → "search"."#,
            r#"Feature "login" depends on "old", which was dropped."#,
            r#"Feature "login" depends on "serch", which does not exist. Did you mean "search"?"#,
            r#"Feature "login" depends on "zzz", which does not exist."#,
            r#"Features "search" and "Sort" overlap: both own "src/search/x.css". Narrow their files, or make one depend on the other."#,
        ]
    );
}

#[test]
fn features_may_overlap_in_shared_files_or_along_dependencies() {
    let a = feature("a", &[], &["src/**", "package-lock.json"]);
    let (b, c) =
        (feature("b", &["a"], &["lib/**", "package-lock.json"]), feature("c", &["b"], &["src/c.js"]));
    assert_eq!(reasons([a, b, c, feature("d", &[], &["package-lock.json"])]), [""; 0]);
}

#[test]
fn a_feature_that_names_no_files_overlaps_all_beside_it() {
    let features = [feature("a", &[], &[]), feature("b", &["a"], &["b"]), feature("c", &[], &["c"])];
    let reason =
        r#"Feature "a" names no "files_owned", so it overlaps c. Name its files, or add dependencies."#;
    assert_eq!(reasons(features), [reason]);
}

#[test]
fn the_largest_plan_is_validated_and_a_larger_one_refused() {
    let numbered =
        |n| feature(&format!("f{n}"), &[], &[&format!("src/f{n}/**"), &format!("tests/f{n}.test.js")]);
    assert_eq!(reasons((0..1000).map(numbered)), [""; 0]);
    assert_eq!(
        reasons((0..1001).map(numbered)),
        ["The plan has 1001 features, and the limit is 1000. Split it."]
    );
    let clashing = reasons((0..1000).map(|n| feature(&format!("f{n}"), &[], &["src/**"])));
    assert_eq!(clashing[200..], ["Only the first 200 reasons are shown."]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_cycle_is_named_exactly_when_no_order_exists(edges in prop::collection::vec((0..6i32, 0..6i32), 0..9)) {
        let features = (0..6).map(|n| PlannedFeature {
            dependencies: edges.iter().filter(|edge| edge.0 == n).map(|edge| FeatureId::new(edge.1.to_string())).collect(),
            ..feature(&n.to_string(), &[], &[&n.to_string()])
        });
        let mut left = edges.clone();
        while let Some(index) = left.iter().position(|edge| left.iter().all(|next| next.0 != edge.1)) {
            left.remove(index);
        }
        let reasons = reasons(features);
        prop_assert_eq!(reasons.is_empty(), left.is_empty());
        for reason in reasons {
            let way: Vec<i32> = reason.split('"').filter_map(|id| id.parse().ok()).collect();
            prop_assert!(way.first() == way.last() && way.windows(2).all(|step| edges.contains(&(step[0], step[1]))));
        }
    }
}
