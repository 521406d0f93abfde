//! `crossing uninstall`.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::harness::{Desk, Ran, feature};

/// Not registered yet, with the usual home, and with work of the owner's in every state.
fn desk() -> (Desk, PathBuf) {
    let mut desk = Desk::empty();
    let owner = desk.home.with_file_name("owner");
    let data = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
    let home = owner.join(data).join("crossing");
    desk.env.push(("CROSSING_HOME".into(), home.display().to_string()));
    desk.configure("");
    desk.commit(&[("README.md", "# A project\n"), ("check.sh", "true\n")], "Start");
    desk.git(&["branch", "crossing/a"]);
    desk.git(&["tag", "mine"]);
    desk.write("README.md", "Stashed\n");
    desk.git(&["stash", "-q"]);
    desk.write("staged.txt", "Staged\n");
    desk.git(&["add", "staged.txt"]);
    desk.write("README.md", "Edited\n");
    desk.write("untracked.txt", "Untracked\n");
    (desk, home)
}

/// Every folder and file with its content, `.git` too. Of the objects, those that can be reached.
fn everything(desk: &Desk) -> String {
    let files = "find . -path ./.git/objects -prune -o -type d -print -o -exec cksum {} + | sort";
    desk.git(&["fsck", "--no-dangling"]);
    Ran::of(desk.command("sh").args(["-c", files])).ok() + &desk.git(&["rev-list", "--all", "--objects"])
}

fn implement(desk: &mut Desk, ids: &[&str]) {
    desk.serve();
    desk.ok(&["init"]);
    desk.start(&ids.iter().map(|id| feature(id, json!({}))).collect::<Vec<_>>());
    desk.wait();
}

#[test]
fn it_leaves_the_repository_as_it_was_and_nothing_on_the_computer() {
    let (mut desk, home) = desk();
    let before = everything(&desk);
    implement(&mut desk, &["a"]);
    let window = home.with_file_name("dev.crossing.client");
    let login = desk.home.with_file_name("owner").join(".config/autostart/Crossing.desktop");
    fs::create_dir_all(window.join("desktops")).unwrap();
    fs::create_dir_all(login.parent().unwrap()).unwrap();
    fs::write(&login, "").unwrap();
    let in_use = everything(&desk);
    assert_ne!(in_use, before);

    let refused = desk.refused(&["uninstall", "--yes"]);
    assert!(
        refused.contains("have not merged:\n  a in ") && refused.contains("--unmerged keep"),
        "{refused}"
    );
    assert!(desk.refused(&["uninstall", "--unmerged", "drop"]).contains("`--yes` goes ahead"));
    assert_eq!((everything(&desk), desk.board()), (in_use, "a:implemented".into()));

    let commit = desk.field("a", "commit");
    assert!(desk.ok(&["uninstall", "--unmerged", "drop", "--yes"]).contains(&commit));
    assert_eq!(everything(&desk), before);
    assert_eq!([&home, &window, &login].map(|path| path.exists()), [false; 3]);
    desk.ok(&["uninstall", "--yes"]);
    assert!(!home.exists());
}

#[test]
fn what_has_merged_stays_and_what_has_not_can_become_a_branch() {
    let (mut desk, _) = desk();
    implement(&mut desk, &["a", "b"]);
    desk.then_wait(&["verify", "b"]);
    let (main, commit) = (desk.git(&["rev-parse", "main"]), desk.field("a", "commit"));

    let said = desk.ok(&["uninstall", "--unmerged", "keep", "--yes"]);
    assert!(said.contains("a is the branch crossing/a-2."), "{said}");
    assert_eq!(desk.git(&["rev-parse", "main", "crossing/a-2"]), format!("{main}\n{commit}"));
    assert_eq!(
        desk.git(&["for-each-ref", "--format=%(refname)"]).replace('\n', " "),
        "refs/heads/crossing/a refs/heads/crossing/a-2 refs/heads/main refs/stash refs/tags/mine"
    );
}

#[test]
fn a_home_that_the_owner_named_stays_and_a_repository_that_has_gone_stops_nothing() {
    let desk = Desk::new();
    fs::write(desk.home.join("mine.txt"), "").unwrap();
    fs::rename(desk.repo.join(".git"), desk.repo.join("moved")).unwrap();
    let ran = desk.run(&["uninstall", "--yes"]);
    assert!(ran.stderr.contains("is no longer there"), "{ran:?}");
    assert!(ran.ok().contains("so it stays"));
    assert!(desk.home.join("mine.txt").exists());
}

#[test]
fn a_merge_that_was_cut_short_keeps_the_home_that_can_finish_it() {
    let (mut desk, home) = desk();
    desk.serve();
    desk.ok(&["init"]);
    desk.write(".git/index.lock", "Crossing is merging from elsewhere.");
    assert!(desk.refused(&["uninstall", "--yes"]).contains("was cut short"));
    assert!(home.exists());
}
