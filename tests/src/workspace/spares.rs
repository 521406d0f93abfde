//! A spare is as good as a new workspace.

use std::fs;

use crossing_git::workspace::Spares;

use super::{Project, run};

/// From now on it opens spares, made beside a workspace in which an agent has spoiled everything.
async fn with_spares(project: &mut Project, unmerged: &[&str], count: usize) {
    let base = project.head().await;
    let agents = project.open_at(&base, unmerged).await.unwrap();
    run(&agents, "echo spoiled | tee deps/x ~/x src/main.js stray").await;
    project.workspaces = project.workspaces.with_spares(Spares::default());
    project.workspaces.make_spares(&project.config, &agents, &base.head, count).await;
}

#[tokio::test]
async fn a_spare_holds_exactly_its_commit_and_setup_and_is_one_jobs_alone() {
    let mut project = Project::new("mkdir deps; echo setup | tee deps/{x,y} ~/x", &["deps"]);
    project.desk.commit(&[("old/gone", ""), (".gitignore", "deps\n")], "More");
    with_spares(&mut project, &[], 2).await;
    let made = project.folders("scratch");

    fs::remove_dir_all(project.desk.repo.join("old")).unwrap();
    project.desk.write("deps/y", "committed\n");
    project.desk.git(&["add", "--force", "deps/y"]);
    let commit = project.desk.commit(&[("src/main.js", "2\n"), ("old", "a file\n")], "Work");
    for _ in 0..2 {
        let workspace = project.open().await;
        assert!(made.iter().any(|spare| workspace.cell().work().starts_with(spare)));
        let look = "git rev-parse HEAD; git status --short; cat src/main.js old deps/x deps/y ~/x";
        assert_eq!(run(&workspace, look).await, format!("{commit}\n2\na file\nsetup\ncommitted\nsetup\n"));
        run(&workspace, "echo spoiled | tee deps/x ~/x src/main.js").await;
    }
    assert_eq!(project.setups(), 1);
}

#[tokio::test]
async fn a_spare_brings_nothing_that_the_commit_has_outdated() {
    for (file, text, expected) in
        [("package-lock.json", "2\n", "2\nline\n"), (".gitattributes", "notes eol=crlf\n", "1line\r\n")]
    {
        let mut project = Project::new("mkdir deps; cp package-lock.json deps/x", &["deps"]);
        project.desk.commit(&[("notes", "line\n")], "Notes");
        with_spares(&mut project, &[], 1).await;
        project.desk.commit(&[(file, text)], "Work");
        assert_eq!(run(&project.open().await, "cat deps/x notes").await, expected);
    }
}

#[tokio::test]
async fn a_spares_setup_from_unmerged_work_does_not_serve_the_base() {
    let mut project = Project::new("mkdir deps", &["deps"]);
    with_spares(&mut project, &["a"], 2).await;
    assert_eq!([project.runs_setup(&["a"]).await, project.runs_setup(&[]).await], [false, true]);
}

#[tokio::test]
async fn no_spare_is_made_on_a_disk_that_is_nearly_full() {
    let mut project = Project::new("mkdir deps", &["deps"]);
    project.config.limits.free_disk_mb = u64::MAX;
    with_spares(&mut project, &[], 1).await;
    project.workspaces.emptied().await;
    assert!(project.folders("scratch").is_empty());
}
