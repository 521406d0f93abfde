//! An app's replica and outbox, against the real daemon. Here is what only `client` does.

mod app;
mod conformance;
pub mod meddler;
mod reach;
pub mod relay;
pub mod shell;

use std::collections::BTreeMap;

use app::App;
use conformance::{goals_on_the_desktop, start};
use crossing_client::Desktops;
use crossing_link::LocalDaemon;
use crossing_model::{Code, Decision, DeviceKind};
use crossing_protocol::{
    LinkState, MAX_PICTURE_BYTES, OutboxState, PROTOCOL, Preferences, ProjectCommand, ViewKey,
};
use meddler::Meddling;
use relay::{Network, Relay};
use serde_json::{Value, json};
use shell::Native;

use crate::harness::{Ran, binary, eventually};
use crate::link::{Owner, block_on, code, desktop, outcome};

/// The titles of the goals that the app would announce, once it has caught up, and what waits in each.
fn notices(app: &mut App<Native>) -> Vec<(String, String)> {
    let key = app.send(ProjectCommand::Refresh);
    assert_eq!(app.ending(&key), Ok(()));
    app.shell()
        .desktops()
        .take_notices(None)
        .unwrap()
        .into_iter()
        .map(|it| (it.title, it.body.english))
        .collect()
}

#[test]
fn a_goal_is_announced_once_each_time_that_it_finishes_while_notifications_are_on() {
    let owner = Owner::new();
    owner.implement(&["early"]);
    let mut app = App::<Native>::paired(owner);
    assert_eq!(notices(&mut app), []);

    app.owner.implement(&["a", "b"]);
    let news = notices(&mut app);
    assert_eq!(news, [(app.goals()[1].to_owned(), "Finished. 2 features to verify.".to_owned())]);
    app.owner.desk.kill_daemon();
    app.owner.desk.serve();
    app.restart();
    assert_eq!(notices(&mut app), []);

    app.go_offline();
    app.owner.desk.then_wait(&["reject", "a", "--why", "Again"]);
    app.restart();
    app.relay.set(Network::Up);
    assert_eq!(notices(&mut app), news);
    app.owner.desk.then_wait(&["verify", "a"]);
    assert_eq!(notices(&mut app), []);

    app.owner.implement(&["unheard"]);
    for notifications in [false, true] {
        app.shell().desktops().notes().prefer(&Preferences { language: None, notifications }).unwrap();
        app.restart();
        assert_eq!(notices(&mut app), []);
    }
}

#[test]
fn a_picture_that_is_too_large_to_send_is_not_attached() {
    let app = App::<Native>::paired(Owner::new());
    assert_eq!(outcome(app.shell().desktops().attach(&vec![0; MAX_PICTURE_BYTES + 1])), Err(Code::TooLarge));
}

#[test]
fn a_desktop_is_found_at_whichever_of_its_addresses_answers() {
    let mut app = App::<Native>::paired(Owner::new());
    app.go_offline();
    let (mut code, deaf) = (code(&app.owner.cli), Relay::to(&app.owner));
    deaf.set(Network::Deaf);
    code.desktop.addresses.splice(..0, [app.relay.address.clone(), deaf.address.clone()]);
    app.call::<()>(json!(["pair", code.to_string()])).unwrap();
    app.until_link(LinkState::Online);
}

#[test]
fn an_app_that_starts_while_the_last_one_is_quitting_waits_for_its_files() {
    let folder = tempfile::tempdir().unwrap();
    let open = || block_on(async { Desktops::open(folder.path()) }).unwrap();
    let quitting = open();
    std::thread::scope(|scope| {
        let next = scope.spawn(open);
        // Long enough for the next one to find the files locked. If it does not, nothing is shown.
        std::thread::sleep(std::time::Duration::from_millis(300));
        drop(quitting);
        next.join().unwrap();
    });
}

#[test]
fn two_desktops_share_one_inbox_and_each_has_its_own_link_and_commands() {
    let (owners, folder) = ([Owner::new(), Owner::new()], tempfile::tempdir().unwrap());
    let relays = owners.each_ref().map(Relay::to);
    let open = || block_on(async { Desktops::open(folder.path()) }).unwrap();
    let app = open();
    let ids = [0, 1].map(|n| {
        owners[n].implement(&["a"]);
        block_on(app.pair(&relays[n].code(&owners[n]).parse().unwrap(), "Phone", DeviceKind::Phone)).unwrap()
    });
    let until_links = |app: &Desktops, wanted: [LinkState; 2]| {
        let (mut updates, mut links) = (app.subscribe(), BTreeMap::new());
        while links != BTreeMap::from_iter(ids.iter().cloned().zip(wanted)) {
            links.extend(block_on(updates.next()).unwrap().into_iter().map(|it| (it.desktop, it.link)));
        }
    };
    until_links(&app, [LinkState::Online; 2]);
    assert_eq!(app.inbox_count(), 2);

    relays[0].set(Network::Down);
    until_links(&app, [LinkState::Offline, LinkState::Online]);
    for owner in &owners {
        app.judge(owner.project.clone(), 0, vec![owner.verdict("a", Decision::Verified, "")]).unwrap();
    }
    assert_eq!(app.inbox_count(), 0, "what the outbox answers needs nobody");
    app.send(owners[1].of_project(start("Only there", Vec::new())), None).unwrap();
    block_on(app.flush()).unwrap();
    owners[1].desk.wait();
    assert_eq!(owners.each_ref().map(|owner| owner.desk.landed().len()), [0, 1]);
    assert_eq!(owners.each_ref().map(goals_on_the_desktop), [1, 2]);
    let traces = owners.each_ref().map(|it| ViewKey::Trace(it.project.clone(), "a".into()));
    assert_eq!(traces.map(|key| outcome(block_on(app.view(&key)))), [Err(Code::Unreachable), Ok(())]);

    block_on(app.forget(&ids[1])).unwrap();
    eventually("the desktop to be told", || desktop(&owners[1].cli).devices[1].revoked.then_some(()));
    block_on(app.shutdown());
    let app = open();
    let left = block_on(app.subscribe().next()).unwrap();
    assert_eq!(left.iter().map(|it| (&it.desktop, it.outbox.len())).collect::<Vec<_>>(), [(&ids[0], 1)]);

    block_on(app.shutdown());
    std::fs::remove_file(folder.path().join(ids[0].as_str()).join("device.key")).unwrap();
    let app = open();
    let keyless = block_on(app.subscribe().next()).unwrap().remove(0);
    assert_eq!(keyless.link, LinkState::Revoked);
    assert!(matches!(keyless.outbox[0].state, OutboxState::Refused { .. }), "a lost key is explained");
}

/// A status that this version has never heard of.
fn spoil_cards(line: &mut Value) {
    for entry in line["put"].as_array_mut().unwrap().iter_mut().filter(|entry| entry[1]["kind"] == "card") {
        entry[1]["view"]["status"] = json!("pondered");
    }
}

#[test]
fn a_view_that_cannot_be_read_is_left_out_and_the_app_says_which_side_to_update() {
    let mut app = App::<Native>::paired(Owner::new());
    let card = ViewKey::Card(app.owner.project.clone(), "a".into());
    app.go_offline();
    app.owner.implement(&["a"]);
    for (release, code) in [("99.0.0", Code::UpdateApp), ("0.0.1", Code::UpdateDesktop)] {
        app.relay.set(Network::Meddles(Meddling::Version { release, protocol: PROTOCOL, edit: spoil_cards }));
        app.restart();
        app.until_link(LinkState::Online);
        assert_eq!(app.now.mismatch.as_ref().map(|problem| problem.code), Some(code));
        assert_eq!((app.goals().len(), app.views.contains_key(&card)), (1, false));
    }
    app.relay.set(Network::Up);
    app.restart();
    app.until_link(LinkState::Online);
    assert_eq!((&app.now.mismatch, app.views.contains_key(&card)), (&None, true));
}

#[test]
fn the_command_line_says_that_its_daemon_is_too_old_and_can_still_end_it() {
    let owner = Owner::new();
    let relay = Relay::to(&owner);
    let mut seen = LocalDaemon::last_seen(&owner.desk.home).unwrap().unwrap();
    seen.addresses = vec![relay.address.clone()];
    LocalDaemon::announce(&owner.desk.home, &seen).unwrap();
    let older = |protocol| Network::Meddles(Meddling::Version { release: "0.0.1", protocol, edit: |_| {} });

    relay.set(older(PROTOCOL));
    owner.desk.ok(&["status"]);
    relay.set(older(PROTOCOL - 1));
    let refused = Ran::of(owner.desk.command(binary("crossing")).arg("status"));
    let said = refused.stderr.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(refused.exit, 1);
    assert!(said.contains("The daemon is version 0.0.1") && said.contains("`crossing shutdown`"), "{said}");
    assert_eq!(owner.desk.ok(&["shutdown"]).trim(), "The daemon has ended.");
}
