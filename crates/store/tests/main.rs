//! What is stored comes back, and what cannot be trusted does not.

use std::sync::Arc;

use crossing_model::{BlobSink, Digest, Feature, Goal, GoalId, PlannedFeature, Project, Spec, Stage, Status};
use crossing_store::{Blobs, Durability, Error, Query, Store};

fn with_goal(project: &Project, stage: Stage, feature: &str, status: Status) -> Project {
    let mut next = project.clone();
    next.last_goal.0 += 1;
    let goal = next.last_goal;
    next.goals.insert(goal, Arc::new(Goal { id: goal, stage, ..Goal::default() }));
    let plan = PlannedFeature { id: feature.into(), ..PlannedFeature::default() };
    next.features.insert(feature.into(), Arc::new(Feature { goal, plan, status, ..Feature::default() }));
    next
}

#[test]
fn a_project_is_loaded_without_its_history_which_is_still_there() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crossing.db");
    let empty = Project { id: "p".into(), ..Project::default() };
    let whole = with_goal(
        &with_goal(&empty, Stage::Closed, "old", Status::Merged),
        Stage::Running,
        "新",
        Status::Pending,
    );
    let mut store = Store::open(&path).unwrap();
    let change = store.change(Durability::PowerCut).unwrap();
    change.project(&empty, &whole).unwrap();
    change.commit().unwrap();

    let store = Store::open(&path).unwrap();
    let mut loaded = store.projects().unwrap().remove(0);
    assert_eq!(loaded.goals.keys().collect::<Vec<_>>(), [&GoalId(2)]);
    assert_eq!(store.find_feature(&empty.id, &"old".into()).unwrap(), Some((GoalId(1), Status::Merged)));
    store.load_history(&mut loaded, None).unwrap();
    assert_eq!(loaded, whole);
}

#[test]
fn an_import_loads_only_the_history_that_its_items_name() {
    let folder = tempfile::tempdir().unwrap();
    let empty = Project { id: "p".into(), ..Project::default() };
    let whole = ["a", "A-2", "a-b", "ab", "b", "Été-2", "新"]
        .into_iter()
        .fold(empty.clone(), |project, id| with_goal(&project, Stage::Closed, id, Status::Merged));
    let mut store = Store::open(&folder.path().join("crossing.db")).unwrap();
    let change = store.change(Durability::Crash).unwrap();
    change.project(&empty, &whole).and_then(|()| change.commit()).unwrap();

    let mut checklist =
        crossing_model::Checklist { items: vec![Default::default(); 2], ..Default::default() };
    (checklist.items[0].listed.key, checklist.items[1].listed.key) = (Some("a".into()), Some("ÉTÉ".into()));
    let mut loaded = empty;
    store.load_for_import(&mut loaded, &checklist).unwrap();
    assert_eq!(Vec::from_iter(loaded.features.keys().map(|id| id.as_str())), ["A-2", "a", "Été-2"]);
    assert_eq!(loaded.goals.len(), 3);
}

#[test]
fn a_change_that_is_not_committed_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::open(&folder.path().join("crossing.db")).unwrap();
    let change = store.change(Durability::Crash).unwrap();
    change.project(&Project::default(), &Project::default()).unwrap();
    change.answer(&"device".into(), "key", &1).unwrap();
    drop(change);
    assert_eq!(
        (store.projects().unwrap(), store.answer::<u8>(&"device".into(), "key").unwrap()),
        (Vec::new(), None)
    );
}

#[test]
fn a_store_from_a_newer_release_is_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crossing.db");
    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 1000).unwrap();
    let before = std::fs::read(&path).unwrap();
    assert!(matches!(Store::open(&path), Err(Error::Newer(_))));
    assert_eq!(std::fs::read(&path).unwrap(), before);
}

#[test]
fn a_damaged_blob_is_not_returned_and_a_path_is_no_digest() {
    let folder = tempfile::tempdir().unwrap();
    let blobs = Blobs::new(folder.path().join("blobs"));
    let digest = blobs.put(b"evidence").unwrap();
    assert_eq!(blobs.get(&digest).unwrap(), b"evidence");
    std::fs::write(blobs.find(&digest).unwrap(), b"doctored").unwrap();
    assert!(blobs.get(&digest).is_err());

    std::fs::write(folder.path().join("key"), "secret").unwrap();
    assert_eq!(blobs.find(&Digest::new("..key")), None);
}

#[test]
fn goals_are_found_by_title_spec_and_features_in_any_case_a_page_at_a_time() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::open(&folder.path().join("crossing.db")).unwrap();
    let mut project = Project { id: "p".into(), ..Project::default() };
    let mut store_as = |next: Project| {
        let change = store.change(Durability::Crash).unwrap();
        change.project(&project, &next).unwrap();
        change.commit().unwrap();
        project = next;
        project.clone()
    };
    let mut next = Project { id: "p".into(), ..Project::default() };
    for feature in ["dark-mode", "csv-export", "dark-icons"] {
        next = store_as(with_goal(&next, Stage::Running, feature, Status::Pending));
    }
    // A planner renames a goal, and adds features, after it is first stored.
    let goal = Arc::make_mut(next.goals.get_mut(&GoalId(2)).unwrap());
    goal.title = "Große ÜBERSICHT".to_owned();
    goal.spec = Arc::new(Spec { text: "加上深色模式, 100%".to_owned(), pictures: Vec::new() });
    next = store_as(next);
    let plan = PlannedFeature { id: "late".into(), title: "Share by link".into(), ..Default::default() };
    next.features.insert("late".into(), Arc::new(Feature { goal: GoalId(1), plan, ..Feature::default() }));
    store_as(next);

    let found = |words, before: Option<u64>, limit| {
        let goals = store.search(&"p".into(), &Query::new(words), before.map(GoalId), limit).unwrap();
        goals.iter().map(|goal| goal.0).collect::<Vec<_>>()
    };
    assert_eq!(found("DARK", None, 9), [3, 1]);
    assert_eq!(found("dark", None, 1), [3]);
    assert_eq!(found("dark", Some(3), 9), [1]);
    assert_eq!(found(" ", None, 9), [3, 2, 1]);
    assert_eq!(found("LINK dark", None, 9), [1]);
    for words in ["深色", "色\u{3000}加", "grosse übersicht", "%"] {
        assert_eq!(found(words, None, 9), [2], "{words}");
    }
    assert_eq!(found("dark csv", None, 9), [0; 0]);
}
