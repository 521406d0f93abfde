//! Many devices act at once and at odds over a bad link, while they and the daemon restart.

mod link;
mod oracle;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crossing_client::{Connection, Desktops};
use crossing_model::{Decision, DeviceKind, ProjectId, Spec, Verdict};
use crossing_protocol::{Command, LinkState, OutboxState, ProjectCommand, Update, View, ViewKey};
use fastrand::Rng;
use serde_json::json;

use self::link::Link;
use self::oracle::{History, Outbox};
use super::{seed, size};
use crate::harness::{eventually, feature};
use crate::link::{Owner, block_on, code};

struct Device {
    folder: PathBuf,
    app: Desktops,
    /// The key of each command that it has taken from its owner.
    queued: Vec<String>,
}

impl Device {
    fn open(folder: PathBuf, queued: Vec<String>) -> Self {
        Self { app: block_on(async { Desktops::open(&folder) }).unwrap(), folder, queued }
    }

    /// Its link is dropped wherever it has got to.
    fn restart(self) -> Self {
        block_on(self.app.shutdown());
        Self::open(self.folder, self.queued)
    }

    /// All that its screens would be told. If it is offline it dials at once, as when it is picked up.
    fn look(&self) -> Update {
        let now = block_on(self.app.subscribe().next()).unwrap().remove(0);
        assert_ne!(now.link, LinkState::Revoked, "nobody has revoked it");
        if now.link == LinkState::Offline {
            self.app.retry();
        }
        now
    }

    fn waiting(&self) -> usize {
        self.look().outbox.iter().filter(|entry| entry.state == OutboxState::Waiting).count()
    }

    /// Does something that its replica offers, however stale that is. `number` makes its words unique.
    fn act(&mut self, project: &ProjectId, number: usize, may_start: bool, random: &mut Rng) {
        let views: BTreeMap<_, _> = self.look().put.into_iter().collect();
        let View::Project(seen) = &*views[&ViewKey::Project(project.clone())] else { unreachable!() };
        let View::Ideas(ideas) = &*views[&ViewKey::Ideas(project.clone())] else { unreachable!() };
        let cards: Vec<_> = (views.values())
            .filter_map(|view| if let View::Card(card) = &**view { Some(card) } else { None })
            .filter(|card| card.feature.can.verify)
            .collect();
        let goal = random.choice(&seen.goals);
        let spec = Spec { text: format!("Wish number {number}"), pictures: Vec::new() };
        let command = match (random.u8(..12), goal, random.choice(cards), random.choice(&ideas.ideas)) {
            _ if may_start => {
                let (repair, all_reviews, queue, idea, origin) = Default::default();
                ProjectCommand::Start { spec, go: random.bool(), repair, all_reviews, queue, idea, origin }
            }
            (0..3, _, Some(card), _) => {
                let decision = if random.u8(..3) == 0 { Decision::SentBack } else { Decision::Verified };
                let verdict = Verdict {
                    feature: card.feature.plan.id.clone(),
                    commit: card.feature.commit.clone().unwrap(),
                    evidence: card.evidence_digest.clone().unwrap(),
                    decision,
                    note: spec.text,
                    pictures: Vec::new(),
                };
                self.queued.push(self.app.judge(project.clone(), seen.stops, vec![verdict]).unwrap());
                return self.app.release().unwrap();
            }
            (3, Some(goal), ..) => {
                ProjectCommand::Stop { goal: Some(goal.id).filter(|_| random.u8(..4) > 0) }
            }
            (4, Some(goal), ..) if goal.busy => ProjectCommand::Pause { goal: Some(goal.id) },
            (4..9, Some(goal), ..) if goal.waits_for_go => {
                ProjectCommand::Go { goal: Some(goal.id), repair: false, seen: None, first: None }
            }
            (4..9, Some(goal), ..) => {
                ProjectCommand::Resume { goal: Some(goal.id).filter(|_| random.bool()) }
            }
            (9 | 10, .., Some(idea)) => ProjectCommand::DeleteIdea { idea: idea.id },
            _ => ProjectCommand::SaveIdea { idea: None, spec },
        };
        let command = Command::Project { project: project.clone(), stops_seen: seen.stops, command };
        self.queued.push(self.app.send(command, None).unwrap());
    }
}

fn views_of_the_daemon(cli: &Connection) -> BTreeMap<ViewKey, Arc<View>> {
    block_on(async { cli.changes(None).await?.next().await }).unwrap().put.into_iter().collect()
}

#[test]
fn each_command_of_many_devices_on_a_bad_link_is_done_once_and_their_replicas_agree() {
    let (mut owner, mut random) = (Owner::new(), Rng::with_seed(seed()));
    let plan = json!({"features": [feature("WISH", json!({}))]});
    let planner = format!(
        "id=$(grep -o 'Wish number [0-9]*' | head -1 | tr -dc 0-9); report \"$(echo '{plan}' | sed s/WISH/wish-$id/g)\""
    );
    owner.desk.script("planner", &planner);
    let link = Link::to(&owner.address, random.fork());
    let pair = |number| {
        let device = Device::open(owner.desk.home.with_file_name(format!("device-{number}")), Vec::new());
        let mut code = code(&owner.cli);
        code.desktop.addresses = vec![link.address.clone()];
        block_on(device.app.pair(&code, &format!("Phone {number}"), DeviceKind::Phone)).unwrap();
        device
    };
    let mut devices: Vec<_> = (0..size(5, 20)).map(pair).collect();
    eventually("the replicas", || devices.iter().all(|it| it.look().link == LinkState::Online).then_some(()));

    link.set_bad(true);
    let (commands, mut restarts, mut kills) = (size(40, 1000), 0, 0);
    for number in 0..commands {
        let device = random.usize(..devices.len());
        devices[device].act(&owner.project, number, number % 50 == 0, &mut random);
        if random.u8(..10) == 0 {
            let restarted = devices.swap_remove(device).restart();
            devices.push(restarted);
            restarts += 1;
        }
        if number % 50 == 25 || random.u8(..100) == 0 {
            owner.desk.kill_daemon();
            link.lead_to(&owner.desk.serve());
            kills += 1;
        }
        let backlog = || devices.iter().map(Device::waiting).sum::<usize>();
        eventually("the outboxes", || (backlog() <= devices.len()).then_some(()));
    }
    eventually("the last answers", || devices.iter().all(|it| it.waiting() == 0).then_some(()));

    link.set_bad(false);
    let cli = block_on(Connection::local(&owner.desk.home)).unwrap();
    let views = eventually("every replica to equal the daemon's views", || {
        let views = views_of_the_daemon(&cli);
        let is_busy = |view: &Arc<View>| matches!(&**view, View::Project(project) if project.busy);
        let agrees = |device: &Device| BTreeMap::from_iter(device.look().put) == views;
        (!views.values().any(is_busy) && devices.iter().all(agrees)).then_some(views)
    });
    let outbox = |device: &Device| {
        let Update { device: id, outbox: entries, .. } = device.look();
        Outbox { device: id.unwrap(), queued: device.queued.clone(), entries }
    };
    let history = History::read(&owner.desk, &cli, &views, devices.iter().map(outbox).collect());
    assert_eq!(history.faults(), [""; 0]);
    history.assert_that_spoiling_it_shows();
    owner.desk.ok(&["audit"]);
    println!(
        "{} devices sent {commands} commands ({}) through {link}, {restarts} restarts and {kills} kills of the daemon.",
        devices.len(),
        history.endings(),
    );
}
