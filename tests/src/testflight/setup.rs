//! `crossing testflight setup`, and what `doctor` says of it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::apple::{Apple, Group, KEY_ID, Key, OWNER};
use super::{XCODE, ios_project, set_up};
use crate::harness::{Desk, Ran, eventually};

#[track_caller]
fn refusal(ran: Ran) -> String {
    assert_eq!(ran.exit, 1, "{ran:?}");
    ran.stderr
}

/// As `state: message`.
fn finding(desk: &Desk, name: &str) -> String {
    let found = desk.finding(name);
    format!("{}: {}", found["state"].as_str().unwrap(), found["message"].as_str().unwrap())
}

#[test]
fn setup_saves_only_a_key_that_works_guesses_no_tester_and_makes_the_owner_a_group() {
    let (desk, apple) = ios_project(XCODE);
    apple.world().groups = vec![Group::new("Team", false, &[OWNER, "tester@example.invalid"])];
    let saved = desk.home.join(format!("testflight/AuthKey_{KEY_ID}.p8"));
    assert!(finding(&desk, "testflight").starts_with("broken: crossing.toml has a TestFlight build"));
    assert!(desk.refused(&["testflight", "setup"]).contains("answer with --key FILE.p8"));

    for (text, fault) in
        [("hello", "not an App Store Connect API key"), (&Key::new().pem, "does not accept the key")]
    {
        fs::write(desk.downloaded_key(), text).unwrap();
        assert!(refusal(desk.set_up(&apple, &[])).contains(fault));
    }
    desk.write("AuthKey_A.p8", &apple.key().pem);
    assert!(
        desk.refused(&["testflight", "setup", "--key", "AuthKey_A.p8"]).contains("lies in the repository")
    );
    fs::remove_file(desk.repo.join("AuthKey_A.p8")).unwrap();
    assert!(!saved.exists());

    fs::write(desk.downloaded_key(), format!("\u{feff}{}\r\n", apple.key().pem.replace('\n', "\r\n")))
        .unwrap();
    assert!(refusal(desk.set_up(&apple, &[])).contains("answer with --tester EMAIL"));
    assert_eq!(saved.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let setup = |more: &[&str]| desk.run(&[&["testflight", "setup", "--tester", OWNER], more].concat());
    assert!(refusal(setup(&["--bundle-id", "com.example"])).contains("sees no app \"com.example\""));
    assert!(refusal(setup(&["--group", "Team"])).contains("does not hold owner@example.invalid alone"));

    let shown = setup(&[]).ok();
    assert!(
        shown.contains("Notes (com.example.notes)") && shown.contains("Apple Development: Owner"),
        "{shown}"
    );
    desk.ok(&["testflight", "setup"]);
    let groups: Vec<_> = apple
        .world()
        .groups
        .iter()
        .map(|it| (it.name.clone(), it.has_all_builds, it.testers.len()))
        .collect();
    assert_eq!(groups, [("Team".into(), false, 2), ("Crossing".into(), false, 1)]);
    assert!(finding(&desk, "testflight").ends_with("go to the group \"Crossing\"."));
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_setup_asks_for_what_it_lacks() {
    let (desk, apple) = ios_project(XCODE);
    desk.commit(&[("My Notes.xcodeproj/project.pbxproj", "")], "Name no app");
    let (key, answers) = (desk.scripts().join("my key.p8"), desk.scripts().join("answers"));
    fs::rename(desk.downloaded_key(), &key).unwrap();
    fs::write(&answers, format!("{KEY_ID}\n{}\n3\n1\n", super::apple::ISSUER)).unwrap();
    let (crossing, url) = (crate::harness::binary("crossing"), apple.world().url.clone());
    let setup = format!("'{}' testflight setup --key '{}' --api {url}", crossing.display(), key.display());
    let mut terminal = desk.command("script");
    terminal.args(["-qec", &setup, "/dev/null"]).stdin(fs::File::open(answers).unwrap());
    let shown = Ran::of(&mut terminal).ok();
    assert!(
        shown.contains("3  com.example.notes") && shown.contains("Which internal tester are you?"),
        "{shown}"
    );
    let account = &desk.json(&["builds"])["testflight"]["account"];
    assert_eq!([&account["key"], &account["app"]["name"], &account["owner"]], [KEY_ID, "Notes", OWNER]);
}

#[test]
fn each_daemon_proves_for_itself_that_it_can_sign() {
    let (mut desk, _apple) = set_up(XCODE);
    fs::write(desk.owners("locked"), "").unwrap();
    desk.kill_daemon();
    desk.serve();
    eventually("the trial", || {
        (desk.json(&["builds"])["testflight"]["signing"]["kind"] == "failed").then_some(())
    });
    assert!(
        finding(&desk, "signing").starts_with("broken: The daemon cannot sign as \"Apple Development: Owner")
    );
    assert!(desk.refused(&["testflight", "setup"]).contains("errSecInternalComponent"));

    fs::remove_file(desk.owners("locked")).unwrap();
    desk.ok(&["testflight", "setup"]);
    assert_eq!(desk.json(&["builds"])["testflight"]["signing"]["kind"], "proved");
}

#[test]
fn a_token_follows_no_link_to_another_server_and_apple_is_left_alone_once_the_build_is_taken_out() {
    let (desk, apple) = set_up(XCODE);
    let other = Apple::start();
    apple.world().next_origin = Some(other.world().url.clone());
    assert!(desk.refused(&["testflight", "setup"]).contains("a list goes on at another address"));
    assert_eq!(other.count(""), 0);

    desk.configure("");
    desk.run_one();
    let asked = apple.count("");
    desk.ok(&["testflight", "status"]);
    assert_eq!(apple.count(""), asked);
    assert!(desk.refused(&["testflight", "setup"]).contains("kind = \"testflight\""));
}
