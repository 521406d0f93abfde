//! What every replica and outbox does. Each scenario runs through `client`, and through the web shell's twin.

use std::collections::BTreeMap;

use crossing_model::{Code, Decision, Picture, Spec};
use crossing_protocol::{
    Command, HOLD_MILLIS, Invitation, LinkState, MAX_REQUEST_BYTES, OutboxState, PROTOCOL, ProjectCommand,
    View, ViewKey,
};
use serde_json::{Value, json};

use super::app::App;
use super::meddler::Meddling;
use super::relay::Network;
use super::shell::{Native, Shell, Web};
use crate::harness::{eventually, feature};
use crate::link::{Owner, PNG, block_on, desktop, outcome};

macro_rules! in_both_shells {
    ($($scenario:ident,)*) => {
        mod native { $(#[test] fn $scenario() { super::$scenario(super::App::<super::Native>::paired(super::Owner::new())); })* }
        mod web { $(#[test] fn $scenario() { super::$scenario(super::App::<super::Web>::paired(super::Owner::new())); })* }
    };
}

in_both_shells! {
    the_replica_paints_with_no_network_and_then_catches_up,
    a_large_view_is_kept_fresh_by_edits_though_each_comes_twice,
    queued_commands_outlive_the_app_and_the_daemon_and_are_done_once_in_order,
    a_command_whose_answer_was_lost_is_not_done_twice,
    stop_jumps_the_queue_and_a_refusal_stays_until_it_is_dismissed,
    stopping_the_builds_jumps_the_queue_too,
    a_restart_just_after_a_device_has_proved_its_key_is_no_revocation,
    a_picture_attached_offline_is_uploaded_before_its_spec_or_note,
    a_verdict_given_offline_lands_unless_it_has_been_overtaken,
    a_verdict_is_held_so_that_it_can_be_undone_and_a_batch_merges_in_order,
    waiting_cards_are_fetched_ahead_as_far_as_the_budget_goes,
    a_link_that_falls_silent_is_noticed_and_made_again,
    another_version_works_or_says_which_side_to_update,
    a_revoked_device_forgets_the_desktop_sends_nothing_that_it_had_queued_and_can_pair_again,
    a_forgotten_desktop_leaves_only_drafts_behind,
}

pub fn start(title: &str, pictures: Vec<Picture>) -> ProjectCommand {
    ProjectCommand::Start {
        spec: Spec { text: format!("# {title}\n"), pictures },
        go: false,
        repair: false,
        all_reviews: false,
        queue: false,
        idea: None,
        origin: None,
    }
}

pub fn goals_on_the_desktop(owner: &Owner) -> usize {
    owner.desk.json(&["status", "--all"])["goals"].as_array().unwrap().len()
}

/// The desktop is asked afresh at each update, since its notices follow a goal's end a moment later.
fn until_it_matches_the_desktop(app: &mut App<impl Shell>) {
    app.until(|app| {
        let all = block_on(async { app.owner.cli.changes(None).await?.next().await }).unwrap();
        (app.views == BTreeMap::from_iter(all.put)).then_some(())
    });
}

fn a_large_view_is_kept_fresh_by_edits_though_each_comes_twice(mut app: App<impl Shell>) {
    app.go_offline();
    app.come_back(Network::Meddles(Meddling::DropsAndRepeats));
    let long = "深色模式 ".repeat(1000);
    for command in
        [&["add", &long][..], &["add", "Two"], &["add", "Three"], &["change", "2", "二"], &["delete", "2"]]
    {
        app.owner.desk.ok(&[&["idea"], command].concat());
        until_it_matches_the_desktop(&mut app);
    }
}

fn restart_everything(app: &mut App<impl Shell>) {
    app.go_offline();
    app.owner.desk.kill_daemon();
    app.restart();
    assert!(app.now.outbox.last().is_some_and(|entry| entry.state == OutboxState::Waiting));
    app.owner.desk.serve();
    app.relay.set(Network::Up);
}

fn the_replica_paints_with_no_network_and_then_catches_up(mut app: App<impl Shell>) {
    app.owner.implement(&["a"]);
    until_it_matches_the_desktop(&mut app);
    let patch = app.owner.card("a").evidence.unwrap().files[0].patch.clone();
    let diff: Vec<u8> = app.call(json!(["blob", patch])).unwrap();
    let trace = json!(["view", ViewKey::Trace(app.owner.project.clone(), "a".into())]);
    assert!(matches!(app.call(trace.clone()), Ok(View::Trace(_))));

    app.go_offline();
    let seen = app.views.clone();
    app.owner.desk.then_wait(&["verify", "a"]);
    app.owner.implement(&["b"]);
    app.restart();
    assert_eq!(app.views, seen);
    assert!(app.now.synced_at.is_some() && app.now.link != LinkState::Online);
    assert_eq!(app.call(json!(["blob", patch])), Ok(diff));
    assert_eq!(outcome(app.call::<View>(trace)), Err(Code::Unreachable));

    app.relay.set(Network::Up);
    app.until_link(LinkState::Online);
    assert!(!app.now.reset, "it goes on from its cursor");
    until_it_matches_the_desktop(&mut app);
    assert!(!app.views.contains_key(&ViewKey::Card(app.owner.project.clone(), "a".into())));
}

fn queued_commands_outlive_the_app_and_the_daemon_and_are_done_once_in_order(mut app: App<impl Shell>) {
    app.go_offline();
    let keys = ["One", "Two", "三"].map(|title| app.send(start(title, Vec::new())));
    let too_large = app.owner.of_project(start(&"x".repeat(MAX_REQUEST_BYTES), Vec::new()));
    assert_eq!(outcome(app.call::<String>(json!(["send", too_large]))), Err(Code::TooLarge));
    restart_everything(&mut app);

    for (earlier, key) in keys.iter().enumerate() {
        assert_eq!(app.ending(key), Ok(()));
        assert!(app.goals().len() > earlier, "it is done only once the replica shows it");
    }
    assert_eq!(app.goals(), ["One", "Two", "三"]);
    assert_eq!(app.outbox(), keys);
}

fn a_command_whose_answer_was_lost_is_not_done_twice(mut app: App<impl Shell>) {
    // This leaves a connection open. A deaf device could not make a new one.
    let first = app.send(ProjectCommand::Refresh);
    assert_eq!(app.ending(&first), Ok(()));
    app.relay.set(Network::Deaf);
    let key = app.send(start("Once", Vec::new()));
    eventually("the goal", || (goals_on_the_desktop(&app.owner) == 1).then_some(()));
    restart_everything(&mut app);

    assert_eq!(app.ending(&key), Ok(()));
    assert_eq!(app.goals(), ["Once"]);
    assert_eq!(goals_on_the_desktop(&app.owner), 1);
}

fn stop_jumps_the_queue_and_a_refusal_stays_until_it_is_dismissed(mut app: App<impl Shell>) {
    app.owner.desk.script("a", "gate never");
    app.owner.desk.start(&[feature("a", json!({}))]);
    app.owner.desk.ok(&["pause"]);
    app.go_offline();
    let resume = app.send(ProjectCommand::Resume { goal: None });
    let stop = app.send(ProjectCommand::Stop { goal: None });
    app.call::<()>(json!(["dismiss", stop])).unwrap();
    app.relay.set(Network::Up);
    assert_eq!((app.ending(&stop), app.ending(&resume)), (Ok(()), Err(Code::StopNotSeen)));

    app.call::<()>(json!(["dismiss", stop])).unwrap();
    app.restart();
    assert_eq!(app.outbox(), [&resume]);
    assert_eq!(app.ending(&resume), Err(Code::StopNotSeen));
    app.call::<()>(json!(["dismiss", resume])).unwrap();
    app.until(|app| app.now.outbox.is_empty().then_some(()));
    assert_eq!(app.owner.desk.json(&["status"])["goals"][0]["halt"]["kind"], "stopped");
}

fn a_restart_just_after_a_device_has_proved_its_key_is_no_revocation(mut app: App<impl Shell>) {
    app.go_offline();
    let refresh = app.send(ProjectCommand::Refresh);
    app.relay.set(Network::Meddles(Meddling::StaleTokens));
    app.restart();
    let link = app.until(|app| Some(app.now.link).filter(|link| *link != LinkState::Connecting));
    assert_eq!(link, LinkState::Offline);
    app.come_back(Network::Up);
    assert_eq!(app.ending(&refresh), Ok(()));
}

fn stopping_the_builds_jumps_the_queue_too(mut app: App<impl Shell>) {
    app.owner.desk.configure("[[build]]\nname = 'web'\nkind = 'web'\noutput = '.'\n");
    app.go_offline();
    let build = app.send(ProjectCommand::Build { name: None });
    let stop = app.send(ProjectCommand::StopBuilds);
    app.relay.set(Network::Up);
    assert_eq!((app.ending(&stop), app.ending(&build)), (Ok(()), Err(Code::StopNotSeen)));
}

fn a_picture_attached_offline_is_uploaded_before_its_spec_or_note(mut app: App<impl Shell>) {
    app.owner.implement(&["a"]);
    app.go_offline();
    let [bad, good] = [("Bad", b"no picture".as_slice()), ("Good", PNG)].map(|(title, bytes)| {
        let blob = app.call(json!(["attach", bytes])).unwrap();
        app.send(start(title, vec![Picture { name: "sketch.png".into(), blob }]))
    });
    let photo = crate::pictures::photo(40, 20);
    let mut verdict = app.owner.verdict("a", Decision::SentBack, "Here");
    verdict
        .pictures
        .push(Picture { name: "photo.jpg".into(), blob: app.call(json!(["attach", photo])).unwrap() });
    let note: String = app.call(json!(["judge", app.owner.project, 0, [verdict]])).unwrap();
    app.call::<()>(json!(["release"])).unwrap();
    restart_everything(&mut app);

    assert_eq!([bad, good, note].map(|key| app.ending(&key)), [Err(Code::Invalid), Ok(()), Ok(())]);
    assert_eq!(app.goals()[1..], ["Good"]);
    let stored = &app.owner.card("a").verdicts[0].signed.verdict.pictures[0].blob;
    crate::pictures::assert_tidy(&block_on(app.owner.cli.blob(stored)).unwrap(), (20, 40));
}

fn a_verdict_given_offline_lands_unless_it_has_been_overtaken(mut app: App<impl Shell>) {
    app.owner.implement(&["old"]);
    app.owner.implement(&["a", "b", "c"]);
    app.go_offline();
    let note = "再大一點\nand <b>bolder</b>";
    let overtaken = [app.judge("old", Decision::SentBack, note), app.judge("a", Decision::Verified, "")];
    let keys = [app.judge("b", Decision::Verified, ""), app.judge("c", Decision::SentBack, note)];
    app.owner.desk.then_wait(&["verify", "old"]);
    app.owner.desk.then_wait(&["reject", "a", "--why", "Again"]);
    app.call::<()>(json!(["release"])).unwrap();
    app.come_back(Network::Meddles(Meddling::DropsAndRepeats));

    let explained = overtaken.map(|key| {
        let problem = app.refusal(&key).unwrap();
        let earlier = problem.earlier.unwrap();
        assert_eq!(earlier.device_name, "Command line");
        (problem.code, earlier.decision)
    });
    assert_eq!(explained, [(Code::WrongState, Decision::Verified), (Code::MovedOn, Decision::SentBack)]);
    assert_eq!(keys.map(|key| app.ending(&key)), [Ok(()), Ok(())]);
    assert!(app.relay.meddler.tries() >= 3 * 4);
    app.owner.desk.wait();
    assert_eq!(app.owner.desk.landed(), ["old", "b"]);
    let [given] = &app.owner.card("c").verdicts[..] else { panic!("it was not applied once") };
    assert_eq!((Some(&given.device), given.signed.verdict.note.as_str()), (app.now.device.as_ref(), note));
}

fn a_verdict_is_held_so_that_it_can_be_undone_and_a_batch_merges_in_order(mut app: App<impl Shell>) {
    let plan = [("a", json!({})), ("b", json!({ "dependencies": ["a"] })), ("c", json!({}))];
    app.owner.desk.start(&plan.map(|(id, more)| feature(id, more)));
    app.owner.desk.wait();
    let undo = |app: &mut App<_>, key: &str| app.call::<bool>(json!(["undo", key])).unwrap();

    let first = app.judge("b", Decision::Verified, "");
    assert_eq!(app.ending(&first), Ok(()));
    let entry = app.entry(&first).unwrap();
    assert_eq!(entry.held_until, None);
    assert!(app.owner.card("b").verdicts[0].at >= entry.queued_at.plus_millis(HOLD_MILLIS));
    assert!(!undo(&mut app, &first));

    app.go_offline();
    let [mistake, last] = ["c", "a"].map(|feature| app.judge(feature, Decision::Verified, ""));
    app.restart();
    assert!(app.entry(&mistake).unwrap().held_until.is_some());
    assert!(undo(&mut app, &mistake));
    app.restart();
    assert_eq!(app.outbox(), [&first, &last]);
    app.come_back(Network::Up);
    assert_eq!(app.ending(&last), Ok(()));
    app.owner.desk.wait();
    assert_eq!(app.owner.desk.landed(), ["a", "b"]);
    assert_eq!(app.owner.card("c").verdicts, []);
}

fn waiting_cards_are_fetched_ahead_as_far_as_the_budget_goes(mut app: App<impl Shell>) {
    let desk = &app.owner.desk;
    desk.configure("[[screenshot]]\nname = \"app\"\nrun = \"cp shot.png $CROSSING_SHOTS\"\n");
    std::fs::write(desk.repo.join("shot.png"), PNG).unwrap();
    desk.commit(&[], "Add a picture");
    // Each diff takes about a sixth of the cache.
    desk.script("a", "make_file; mkdir a; for n in $(seq 10 29); do seq $n 2000 >a/$n; done");
    desk.start(&[feature("a", json!({ "files_owned": ["a.txt", "a/**"] }))]);
    desk.wait();
    let evidence = app.owner.card("a").evidence.unwrap();
    let (image, patch) =
        (&evidence.screenshots[0].image, |n: usize| evidence.files[n].patch.as_ref().unwrap());

    eventually("the prefetch", || {
        (app.holds(&[&image.small, patch(0), patch(2)]) == [true; 3]).then_some(())
    });
    assert_eq!(app.holds(&[&image.sha256, patch(6), patch(19)]), [false; 3]);
}

fn another_version_works_or_says_which_side_to_update(mut app: App<impl Shell>) {
    fn add_novelties(line: &mut Value) {
        line["novelty"] = json!(1);
        line["removed"].as_array_mut().unwrap().push(json!("tide/low"));
        let put = line["put"].as_array_mut().unwrap();
        put.iter_mut().for_each(|entry| entry[1]["view"]["novelty"] = json!([]));
        put.push(json!(["weather/today", { "kind": "weather", "view": { "sky": "clear" } }]));
    }
    let version =
        |release, protocol| Network::Meddles(Meddling::Version { release, protocol, edit: add_novelties });
    app.go_offline();
    let key = app.send(start("Kept", Vec::new()));
    for (release, protocol, code) in
        [("99.0.0", PROTOCOL + 1, Code::UpdateApp), ("0.0.1", PROTOCOL - 1, Code::UpdateDesktop)]
    {
        app.come_back(version(release, protocol));
        app.until(|app| app.now.mismatch.clone().filter(|problem| problem.code == code));
        assert_eq!((app.now.link, goals_on_the_desktop(&app.owner)), (LinkState::Offline, 0));
    }

    app.come_back(version("99.0.0", PROTOCOL));
    assert_eq!(app.ending(&key), Ok(()));
    assert_eq!((app.goals(), &app.now.mismatch), (vec!["Kept"], &None));
}

fn a_link_that_falls_silent_is_noticed_and_made_again(mut app: App<impl Shell>) {
    app.relay.set(Network::Deaf);
    app.until_link(LinkState::Offline);
    assert_eq!(app.now.outage, Some(crossing_protocol::Outage::NotAnswering));
    app.relay.set(Network::Up);
    app.until_link(LinkState::Online);
    assert_eq!(app.now.outage, None);
}

fn a_revoked_device_forgets_the_desktop_sends_nothing_that_it_had_queued_and_can_pair_again(
    mut app: App<impl Shell>,
) {
    let device = app.now.device.clone().unwrap();
    app.pair();
    assert_eq!(desktop(&app.owner.cli).devices.len(), 2, "a second code makes no second device");

    app.go_offline();
    let key = app.send(start("Not the owner's", Vec::new()));
    app.owner.command(Command::RevokeDevice { device: device.clone() });
    app.come_back(Network::Up);
    app.until_link(LinkState::Revoked);
    assert_eq!(app.views, BTreeMap::new());
    app.restart();
    assert_eq!((app.now.link, app.views.len()), (LinkState::Revoked, 0));
    assert_eq!(app.now.name, Some(desktop(&app.owner.cli).name));
    let refresh = json!(["send", app.owner.of_project(ProjectCommand::Refresh)]);
    assert_eq!(outcome(app.call::<String>(refresh)), Err(Code::Unpaired));

    app.pair();
    assert_ne!(app.now.device, Some(device));
    until_it_matches_the_desktop(&mut app);
    assert_eq!(app.ending(&key), Err(Code::Revoked));
    assert_eq!(goals_on_the_desktop(&app.owner), 0);
}

fn a_forgotten_desktop_leaves_only_drafts_behind(mut app: App<impl Shell>) {
    let id = app.now.desktop.clone();
    assert!(app.call::<Invitation>(json!(["invite", id])).unwrap().link.starts_with("crossing://pair?"));
    for (key, text) in
        [("spec", json!("一")), ("note", json!("Gone")), ("spec", json!("一二")), ("note", json!(null))]
    {
        app.call::<()>(json!(["keepDraft", key, text])).unwrap();
    }
    app.go_offline();
    app.send(start("Given up", Vec::new()));
    app.call::<()>(json!(["forget", id])).unwrap();
    app.until_link(LinkState::Unpaired);
    app.relay.set(Network::Up);
    app.restart();
    assert_eq!((app.now.link, app.views.len(), app.now.outbox.len()), (LinkState::Unpaired, 0, 0));
    assert_eq!(app.call(json!(["drafts"])), Ok(json!({ "spec": "一二" })));

    app.pair();
    app.call::<()>(json!(["forget", id])).unwrap();
    app.until_link(LinkState::Unpaired);
    // Forgetting waits only briefly for the desktop's answer.
    let revoked = || desktop(&app.owner.cli).devices.iter().map(|device| device.revoked).collect::<Vec<_>>();
    eventually("the desktop to be told", || revoked().contains(&true).then_some(()));
    assert_eq!(revoked(), [false, false, true], "only one that can be reached is told");
    assert_eq!(goals_on_the_desktop(&app.owner), 0);
}
