use std::collections::BTreeSet;

use crossing_git::{Merge, Repository};
use crossing_model::{Code, CommitId, Problem};

use crate::world::World;

#[tokio::test]
async fn every_folder_of_every_worktree_finds_the_main_one() {
    let world = World::new();
    world.sh("git worktree add -q ../linked -b side");
    for place in [world.owner.join("dir"), world.root.join("linked/dir")] {
        assert_eq!(Repository::discover(place).await.unwrap().root(), world.owner);
    }
    let repository = world.mirror.repository();
    assert_eq!(repository.current_branch().await.unwrap().as_deref(), Some("main"));
    world.sh("git switch -q --detach");
    assert_eq!(repository.current_branch().await.unwrap(), None);
    assert_eq!(Problem::from(Repository::discover(&world.root).await.unwrap_err()).code, Code::NotFound);
}

#[tokio::test]
async fn the_mirror_holds_the_target_branch_and_nothing_else() {
    let world = World::new();
    world.sh("git switch -qc private; echo secret >s; commit; git switch -q main; echo stashed >b.txt; git stash -q");
    world.sh("git gc -q");
    world.head().await;
    let all = world.in_mirror("git cat-file --batch-all-objects --batch-check='%(objectname)' | sort");
    assert_eq!(all, world.sh("git rev-list --objects --no-object-names main | sort"));
}

#[tokio::test]
async fn a_look_at_a_branch_that_has_not_moved_starts_no_process() {
    let world = World::new();
    assert_eq!(world.processes(&["look"]), "for-each-ref pack-objects unpack-objects");
    assert_eq!(world.processes(&["look"]), "");
    world.sh("git pack-refs --all");
    assert_eq!(world.processes(&["look"]), "");
}

#[tokio::test]
async fn work_outlives_the_owner_pruning_its_base_and_a_gc_of_the_mirror() {
    let world = World::new();
    let first = world.head().await;
    let base = world.advance("echo gone >gone.txt").await;
    let feature = world.feature("echo new >new.txt").await;
    world.sh("git reset -q --hard HEAD~; git reflog expire --expire=now --all; git gc -q --prune=now");
    world.sh(&format!("if git cat-file -e {base}; then exit 1; fi"));

    world.mirror.keep(&"功能".into(), &feature).await.unwrap();
    world.in_mirror("find objects -type f -exec touch -t 200001010000 {} +; git gc -q");

    assert_eq!(world.sh("git fsck --no-dangling; git show refs/crossing/features/功能:gone.txt"), "gone");
    assert_eq!(world.head().await, first);
    assert_eq!(world.mirror.read(&feature, "new.txt", 99).await.unwrap().unwrap(), b"new\n");
}

#[tokio::test]
async fn a_branch_name_is_never_an_option_or_a_path() {
    let world = World::new();
    world.sh("git update-ref refs/heads/--all main; git branch 功能/一");
    for branch in ["--all", "功能/一"] {
        assert_eq!(world.mirror.look(branch, None).await.unwrap(), world.head().await);
    }
    let code = async |branch| Problem::from(world.mirror.look(branch, None).await.unwrap_err()).code;
    assert_eq!([code("../../HEAD").await, code("absent").await], [Code::Invalid, Code::Environment]);
    assert_eq!(Problem::from(world.mirror.tree_of(&"--all".into()).await.unwrap_err()).code, Code::Invalid);
}

#[tokio::test]
async fn history_is_known_even_where_dates_run_backwards() {
    let world = World::made_by("init; GIT_COMMITTER_DATE='2030-01-01 00:00' commit");
    let root = world.head().await;
    world.sh("for day in 1 2 3 4 5 6 7 8 9; do GIT_COMMITTER_DATE=\"2020-01-0$day 00:00\" commit; done");
    let (head, feature) = (world.head().await, world.feature("echo x >x").await);
    let held = world.mirror.held(&head, &[root.clone(), feature, head.clone()]).await.unwrap();
    assert_eq!(held, BTreeSet::from([root, head]));
}

#[tokio::test]
async fn a_merge_has_two_parents_the_owners_name_and_its_message_as_given() {
    let world = World::new();
    let (head, feature) = (world.head().await, world.feature("echo x >x").await);
    let message = "--amend $(id) 深色\n\n# kept\n\nCrossing-Feature: x";
    let Merge::Clean(merge) = world.mirror.merge(&head, &feature, message).await.unwrap() else { panic!() };
    assert_eq!(
        world.in_mirror(&format!("git log -1 --format='%P %an %ce %B' {merge}")),
        format!("{head} {feature} 陳小美 mei@example.invalid {message}")
    );
}

#[tokio::test]
async fn a_conflict_names_its_paths_whatever_the_attributes_say() {
    let world = World::new();
    let ours = world.feature("echo '* merge=union' >.gitattributes; echo ours >'新 檔'").await;
    let theirs = world.feature("echo theirs >'新 檔'").await;
    assert_eq!(world.mirror.merge(&ours, &theirs, "m").await.unwrap(), Merge::Conflict(vec!["新 檔".into()]));
    assert!(world.mirror.merge(&ours, &CommitId::new("1".repeat(40)), "m").await.is_err());
}

#[tokio::test]
async fn a_replay_carries_the_features_own_change_alone() {
    let world = World::new();
    let old_base = world.advance("echo dropped >dropped.txt").await;
    let feature = world.feature("echo 10 >>a.txt; echo feature >b.txt").await;
    let new_base = world.advance("git reset -q --hard HEAD~; seq 0 9 >a.txt; echo owner >b.txt").await;

    let replayed = world.mirror.replay(&old_base, &feature, &new_base).await.unwrap();

    assert_eq!(
        (world.changed(&replayed.tree).as_str(), replayed.conflicts),
        ("M a.txt\nM b.txt", vec!["b.txt".into()])
    );
    assert_eq!(world.in_mirror(&format!("git show {}:a.txt", replayed.tree)), world.sh("seq 0 10"));
    assert!(
        world.in_mirror(&format!("git show {}:b.txt", replayed.tree)).contains("owner\n=======\nfeature")
    );
}

#[tokio::test]
async fn an_overlay_takes_only_the_named_paths() {
    let world = World::new();
    let feature = world.feature("echo x >>a.txt; rm -r b.txt dir; echo file >dir; echo t >'測 試*'").await;
    let paths = ["b.txt", "dir", "測 試*"].map(String::from);
    let tree = world.mirror.overlay(&world.head().await, &feature, &paths).await.unwrap();
    assert_eq!(world.changed(&tree), "D b.txt\nA dir\nD dir/c.txt\nA 測 試*");
}

#[tokio::test]
async fn paths_are_read_as_plain_text_and_never_outside_the_commit() {
    let world = World::new();
    let head = world.advance("ln -s dir/c.txt inside; ln -s ../secret outside; echo n >$'new\\nline'").await;
    let read = async |path| world.mirror.read(&head, path, 4).await.unwrap();
    assert_eq!(read("./a.txt").await.unwrap(), b"1\n2\n");
    assert_eq!(read("inside").await.unwrap(), b"c\n");
    assert_eq!(read("new\nline").await.unwrap(), b"n\n");
    assert_eq!(
        [read("outside").await, read("dir").await, read("../a.txt").await, read("no").await],
        [None, None, None, None]
    );

    let paths = ["dir", "./dir/c.txt", "new\nline", "*.txt", ":/a.txt", "../a.txt", "/a.txt", "--long", ""];
    let found = world.mirror.exists(&head, &paths.map(String::from)).await.unwrap();
    assert_eq!(found, [true, true, true, false, false, false, false, false, false]);
}

/// Stands in for gpg, as git's `gpg.program` may.
fn signer(body: &str) -> String {
    format!(
        r#"printf '#!/bin/sh\ncat >/dev/null\n%s\n' '{body}' >../sign; chmod +x ../sign
        git config commit.gpgSign true; git config gpg.format openpgp; git config gpg.program "$PWD/../sign""#
    )
}

#[tokio::test]
async fn commits_are_signed_when_the_owners_key_works_and_made_anyway_when_it_does_not() {
    let works = r#"printf "\n[GNUPG:] SIG_CREATED \n" >&2; echo signature"#;
    for (body, signed) in [(works, true), ("exit 2", false)] {
        let world = World::new();
        world.sh(&signer(body));
        let commit = world.feature("echo x >x").await;
        assert_eq!(
            world.in_mirror(&format!("git cat-file commit {commit}")).contains("gpgsig signature"),
            signed
        );
    }
}

#[tokio::test]
async fn jobs_share_a_mirror_that_does_not_exist_yet() {
    let world = std::sync::Arc::new(World::new());
    let mut jobs = tokio::task::JoinSet::new();
    for job in 0..6 {
        let world = world.clone();
        jobs.spawn(async move {
            let commit = world.feature(&format!("echo {job} >{job}")).await;
            world.mirror.keep(&job.to_string().as_str().into(), &commit).await.unwrap();
        });
    }
    jobs.join_all().await;
    assert_eq!(world.sh("git fsck --no-dangling; git for-each-ref refs/crossing | grep -c ."), "6");
}
