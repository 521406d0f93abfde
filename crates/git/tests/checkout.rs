use crossing_git::{FILE_BYTES, Start};

use crate::world::World;

#[tokio::test]
async fn an_agent_uses_git_as_usual_and_finds_nothing_of_the_owners() {
    let world = World::new();
    world
        .sh("git config alias.secret x; echo 'exit 1' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
        echo stashed >b.txt; git stash -q");
    let job = world.job(&Start::at(world.head().await)).await;
    let seen = job.sh("git status --porcelain; git stash list; git config alias.secret || echo none
        echo x >>b.txt; git diff --name-only; git commit -qam Mine; git log --format=%s; git fsck --no-progress");
    assert_eq!(seen.await, "none\nb.txt\nMine\nChange");
}

#[tokio::test]
async fn a_checkout_can_start_with_leftover_files_and_a_merge_begun() {
    let world = World::new();
    let (head, tree) = (world.feature("echo x >x").await, world.take("echo x >x; echo y >y").await.unwrap());
    let base = world.advance("echo y >y").await;
    let job =
        world.job(&Start { head: head.clone(), tree: Some(tree.clone()), merging: Some(base.clone()) }).await;
    let seen = job.sh("git status --porcelain; git commit -q --no-edit; git log -1 --format=%P").await;
    assert_eq!(seen, format!("A  y\n{head} {base}"));
    assert_eq!(job.take(&[]).await, Ok(tree));
}

#[tokio::test]
async fn the_files_are_taken_committed_or_not_without_ignored_ones() {
    let world = World::new();
    let script = "echo x >committed; git add .; git commit -qm x; echo y >'未 提交'; rm b.txt; chmod +x a.txt
        echo z >run.log; git add -f run.log; ln -s /etc/hosts link
        mkdir -p app/__pycache__ node_modules; echo >app/__pycache__/a.pyc; echo >node_modules/a.js";
    let tree = world.take(script).await.unwrap();
    assert_eq!(world.changed(&tree), "M a.txt\nD b.txt\nA committed\nA link\nA 未 提交");
}

#[tokio::test]
async fn untouched_files_give_the_same_tree() {
    let world = World::new();
    let head = world.advance("echo tracked >kept.log; git add -f kept.log").await;
    assert_eq!(world.take("true").await, Ok(world.mirror.tree_of(&head).await.unwrap()));
}

#[tokio::test]
async fn nothing_done_to_git_hides_a_change() {
    let world = World::new();
    for trick in [
        "git update-index --assume-unchanged b.txt; git update-index --skip-worktree b.txt",
        "echo new >>.git/info/exclude",
        "mkdir -p ~/.config/git; echo new >~/.config/git/ignore; git config --global core.excludesFile ~/.config/git/ignore",
        "echo '* filter=hide' >.git/info/attributes; git config filter.hide.clean 'echo b'",
        "git config core.worktree /tmp; git config core.fsmonitor false",
        "rm -rf .git",
        "rm -rf .git; ln -s /tmp .git",
    ] {
        let edit = "touch -r b.txt ~/time; echo B >b.txt; touch -r ~/time b.txt; echo n >new";
        let tree = world.take(&format!("{trick}; {edit}")).await.unwrap();
        assert_eq!(world.changed(&tree), "M b.txt\nA new", "{trick}");
    }
}

#[tokio::test]
async fn skipped_paths_stay_as_they_were() {
    let world = World::new();
    let job = world.job(&Start::at(world.head().await)).await;
    job.sh("mkdir -p web/node_modules/p vendor/v; echo m >web/node_modules/p/m; echo secret | tee .env.test b.txt
        echo '!.env.test' >>.gitignore; echo x >web/x; echo v >vendor/v/v")
        .await;
    let tree = job.take(&["**/node_modules", ".env.test", "{b.txt,vendor}"]).await.unwrap();
    assert_eq!(world.changed(&tree), "M .gitignore\nA web/x");
}

#[tokio::test]
async fn files_that_cannot_be_committed_are_refused_by_name() {
    let world = World::new();
    let nested = "git init -q lib; cd lib; echo x >x";
    let mut cases = vec![
        (format!("{nested}; git add x; git commit -qm x"), "lib is a git repository of its own"),
        (nested.to_owned(), "'lib/' does not have a commit"),
        ("mkdir dir/GIT~1; echo x >dir/GIT~1/config".to_owned(), "invalid path 'dir/GIT~1/config'"),
        ("rm b.txt; mkfifo b.txt".to_owned(), "b.txt"),
        (
            "printf '[submodule \"s\"]\\npath = s\\nurl = --upload-pack=x\\n' >.gitmodules".to_owned(),
            "gitmodulesUrl",
        ),
        (format!("dd if=/dev/zero of=huge bs=1 count=1 seek={FILE_BYTES}"), "100 MiB, and over it: huge"),
    ];
    if cfg!(target_os = "linux") {
        cases.push(("mkdir .GIT; echo x >.GIT/config".to_owned(), "invalid path '.GIT/config'"));
        cases.push(("echo x >$'bad\\xff'".to_owned(), "is not UTF-8"));
    }
    for (script, expected) in cases {
        let detail = world.take(&script).await.unwrap_err();
        assert!(detail.contains(expected), "{script}: {detail}");
    }
}

#[tokio::test]
async fn a_change_of_many_files_arrives_whole() {
    let world = World::new();
    let commit = world.feature("for n in $(seq 300); do echo file $n >dir/$n; done").await;
    world.mirror.keep(&"many".into(), &commit).await.unwrap();
    assert_eq!(world.sh(&format!("git fsck --no-dangling; git show {commit}:dir/300")), "file 300");
}
