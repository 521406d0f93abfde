//! The set-up, `doctor`, and the warning about a branch that is behind.

use std::os::unix::fs::PermissionsExt as _;

use serde_json::json;

use super::{TOKEN, Team};
use crate::harness::{Desk, eventually, feature, write_program};
use crate::stand_ins::Server;

#[test]
fn the_set_up_tries_its_token_keeps_it_private_and_follows_a_renamed_repository() {
    let mut team = Team::of(Desk::new());
    for (token, repository, said) in
        [("wrong", "team/app", "refuses the token"), (TOKEN, "team/other", "team/other")]
    {
        let ran = team.set_up(token, repository);
        assert!(ran.exit == 1 && ran.stderr.contains(said), "{ran:?}");
    }
    assert!(team.desk.refused(&["github", "setup"]).contains("--url"));
    let folder = team.desk.home.join("connectors/github");
    assert!(!folder.exists());

    let gh = format!("#!/bin/sh\n[ \"$*\" = 'auth token --hostname 127.0.0.1' ] && echo {TOKEN}\n");
    write_program(team.desk.scripts().join("gh"), &gh);
    team.desk.put_on_path(&team.desk.scripts());
    team.desk.git(&["remote", "set-url", "origin", "git@work:team/old-name.git"]);
    let said = team.desk.ok(&["github", "setup", "--url", &team.github.url]);
    assert!(said.contains("to team/app on 127.0.0.1") && !said.contains(TOKEN), "{said}");
    assert_eq!(folder.join("settings.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(team.github.state().calls.last().unwrap(), "200 GET /api/v3/repositories/7/actions/runs");

    assert_eq!(team.desk.finding("github token")["message"], "It reads team/app.");
    team.desk.ok(&["github", "remove"]);
    assert!(!folder.exists());
}

#[test]
fn a_branch_that_is_behind_its_remote_is_pointed_out_and_not_moved() {
    let team = Team::of(Desk::new());
    let desk = &team.desk;
    // It is said before the plan is looked at, so a plan that is refused will do.
    let warning = || desk.refused(&["start", "--plan", &desk.plan_file(&[])]);
    assert!(!warning().contains("behind"));

    let local = desk.git(&["rev-parse", "main"]);
    team.colleague(&["push", "-q", "origin", "HEAD:refs/tags/theirs"]);
    desk.git(&["tag", "mine"]);
    for setting in ["fetch.prune", "fetch.pruneTags"] {
        desk.git(&["config", setting, "true"]);
    }
    team.colleague_pushes("main", "one.txt", "1");
    eventually("a fetch in time", || warning().contains("\"main\" is 1 commit behind origin").then_some(()));
    assert_eq!(
        desk.git(&["for-each-ref", "--format=%(refname)"]),
        "refs/crossing/remote/main\nrefs/heads/main\nrefs/tags/mine"
    );
    assert!(!desk.repo.join(".git/FETCH_HEAD").exists());

    // A remote that never answers holds no start up. Earlier fetches count: Crossing's, and the owner's.
    let hang = format!("while [ -d {} ]; do sleep 0.2; done; :", desk.scripts().display());
    desk.git(&["config", "remote.origin.uploadpack", &hang]);
    assert!(warning().contains("\"main\" is 1 commit behind origin"));
    team.colleague_pushes("main", "two.txt", "2");
    desk.git(&["fetch", "-q", "--upload-pack=git-upload-pack"]);
    let ran = desk.run(&["start", "--plan", &desk.plan_file(&[feature("a", json!({}))])]);
    assert!(ran.exit == 0 && ran.stderr.contains("\"main\" is 2 commits behind origin"), "{ran:?}");
    assert_eq!(desk.git(&["rev-parse", "main"]), local);
}

/// Makes `origin` a server that refuses everybody, for as long as the result lives.
fn want_password(desk: &Desk) -> Server {
    let refuse = async || (axum::http::StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic")]);
    let server = Server::of(axum::Router::new().fallback(refuse));
    desk.git(&["remote", "set-url", "origin", &format!("{}/app.git", server.url)]);
    server
}

#[test]
fn a_start_uses_no_key_and_no_keychain_until_the_owner_allows_it() {
    let team = Team::of(Desk::new());
    let desk = &team.desk;
    let _server = want_password(desk);
    let server = desk.git(&["remote", "get-url", "origin"]);
    let remotes =
        [(&*server, "credential.helper", "!"), ("git@127.0.0.1:team/app.git", "core.sshCommand", "")];
    let used = |setting: &str| desk.scripts().join(setting);
    let start = |url: &str| {
        desk.git(&["remote", "set-url", "origin", url]);
        desk.refused(&["start", "--plan", &desk.plan_file(&[])]);
    };
    for (url, setting, lead) in remotes {
        desk.git(&["config", setting, &format!("{lead}touch '{}'; false", used(setting).display())]);
        start(url);
        assert!(!used(setting).exists(), "{setting}");
    }
    assert!(team.desk.finding("remote")["fix"].as_str().unwrap().contains("git config crossing.fetch true"));

    desk.git(&["config", "crossing.fetch", "true"]);
    for (url, setting, _) in remotes {
        eventually(setting, || {
            start(url);
            used(setting).exists().then_some(())
        });
    }
}

#[test]
fn a_remote_that_wants_a_password_is_trouble_and_nobody_is_asked() {
    let team = Team::of(Desk::new());
    let (desk, asked) = (&team.desk, team.desk.scripts().join("asked"));
    team.protect();
    let _server = want_password(desk);
    let prompt = desk.scripts().join("prompt");
    write_program(&prompt, &format!("#!/bin/sh\ntouch {}\n", asked.display()));
    desk.git(&["config", "core.askPass", prompt.to_str().unwrap()]);

    let said = desk.refused(&["start", "--plan", &desk.plan_file(&[feature("a", json!({}))])]);
    assert!(said.contains("`git fetch` failed for the remote \"origin\""), "{said}");
    assert_eq!(team.desk.finding("remote")["state"], "broken");
    assert!(!asked.exists());
}
