//! What setup has built with Cargo is built on, and never taken for a build of other files.

use super::{Project, run};

/// Two crates that do not depend on each other. `target/setups` has the `mark` of each tree that setup has run on.
async fn project(more: &str) -> Project {
    let setup = format!("{more}\ncargo check --offline --keep-going; cat mar? >>target/setups");
    let project = Project::new(&setup, &["target"]);
    for name in ["one", "two"] {
        project
            .desk
            .write(format!("{name}/Cargo.toml"), &format!("[package]\nname = '{name}'\nedition = '2021'"));
        project.desk.write(format!("{name}/src/lib.rs"), "");
    }
    let manifest = "[workspace]\nmembers = ['one', 'two']\nresolver = '2'";
    project.desk.commit(&[("Cargo.toml", manifest), ("mark", "first\n")], "Crates");
    project.open().await;
    project
}

async fn compiled(project: &Project) -> String {
    let script = "cargo check --offline 2>&1 | awk '/Checking/ { print $2 }' | sort | xargs";
    run(&project.open().await, script).await.trim().to_owned()
}

#[tokio::test]
async fn only_a_change_that_cargo_cannot_miss_leaves_other_crates_built() {
    let project = project("").await;
    assert_eq!(compiled(&project).await, "");
    let changes =
        [("one/src/lib.rs", "one"), ("two/src/found_by_a_macro.rs", "two"), ("one/data.sql", "one two")];
    for (path, expected) in changes {
        project.desk.commit(&[(path, "// changed")], "Change");
        assert_eq!(compiled(&project).await, expected, "{path}");
        project.desk.git(&["reset", "-q", "--hard", "HEAD^"]);
    }
    assert_eq!(project.setups(), 1);
}

#[tokio::test]
async fn a_build_of_files_that_setup_has_changed_is_not_the_commits() {
    let project = project("echo '// patched' >one/src/lib.rs").await;
    assert_eq!(compiled(&project).await, "one two");
}

#[tokio::test]
async fn setup_builds_on_the_targets_result_and_never_on_a_features() {
    let project = project("test -d target || { mkdir -p target/debug; touch target/debug/program; }").await;
    for (mark, unmerged) in [("a\n", &["a"][..]), ("b\n", &["a", "b"]), ("merged\n", &[])] {
        project.desk.commit(&[("mark", mark), ("package-lock.json", mark)], "Change");
        let workspace = project.open_at(&project.head().await, unmerged).await.unwrap();
        let seen = run(&workspace, "test ! -e target/debug/program && cat target/setups").await;
        assert_eq!(seen, format!("first\n{mark}"));
    }
}

#[tokio::test]
async fn the_build_follows_the_target_branch_once_for_each_move() {
    let project = project("").await;
    project.desk.commit(&[("mark", "second\n")], "Move on");
    let (agents, head) = (project.open().await, project.head().await.head);
    run(&agents, "echo agent >>target/setups").await;
    for _ in 0..2 {
        project.workspaces.build_again(&project.config, &agents, &head).await.unwrap();
    }
    drop(agents);
    assert_eq!(compiled(&project).await, "");
    assert_eq!(run(&project.open().await, "cat target/setups").await, "first\nsecond\n");
    project.workspaces.emptied().await;
    assert_eq!(project.folders("cache").len(), 1);
}
