//! Holds what the devices were told against what the daemon logged, and against what it shows in the end.

use std::collections::BTreeMap;
use std::sync::Arc;

use crossing_client::Connection;
use crossing_model::{DeviceId, GoalId, Halt, Stage, Verdict};
use crossing_protocol::{
    CardView, Command, GoalView, OutboxEntry, OutboxState, ProjectCommand, Reply, Request, View, ViewKey,
};

use crate::harness::Desk;
use crate::link::block_on;

#[derive(Clone)]
pub struct Outbox {
    pub device: DeviceId,
    /// The keys that the device gave out.
    pub queued: Vec<String>,
    pub entries: Vec<OutboxEntry>,
}

#[derive(Clone)]
pub struct History {
    outboxes: Vec<Outbox>,
    /// The devices' commands, in the order in which the daemon did them.
    log: Vec<(DeviceId, Command)>,
    shown: Outcome,
}

/// What the commands add up to.
#[derive(Clone, Debug, Default, PartialEq)]
struct Outcome {
    stops: u64,
    ideas: BTreeMap<u64, String>,
    /// Each goal's spec, and its verdicts.
    goals: BTreeMap<GoalId, (String, Vec<(DeviceId, Verdict)>)>,
    /// Of the goals that are open.
    is_stopped: BTreeMap<GoalId, bool>,
}

impl History {
    pub fn read(
        desk: &Desk,
        cli: &Connection,
        views: &BTreeMap<ViewKey, Arc<View>>,
        outboxes: Vec<Outbox>,
    ) -> Self {
        let store = desk.database();
        let query = "SELECT device, event FROM events WHERE event ->> 'kind' = 'project' ORDER BY id";
        let row = |row: &rusqlite::Row| {
            Ok((
                DeviceId::new(row.get::<_, String>(0)?),
                serde_json::from_str(&row.get::<_, String>(1)?).unwrap(),
            ))
        };
        let log = store.prepare(query).unwrap().query_map([], row).unwrap().map(Result::unwrap).collect();

        let mut shown = Outcome::default();
        for view in views.values() {
            if let View::Ideas(ideas) = &**view {
                shown.ideas = ideas.ideas.iter().map(|idea| (idea.id.0, idea.spec.text.clone())).collect();
            }
            let View::Project(project) = &**view else { continue };
            let (id, last) = (&project.entry.id, project.goals.last().map_or(0, |last| last.id.0));
            shown.stops = project.stops;
            for goal in (1..=last).map(GoalId) {
                let view: GoalView = block_on(cli.view_of(&ViewKey::Goal(id.clone(), goal))).unwrap();
                let keys = view.features.iter().map(|it| ViewKey::Card(id.clone(), it.plan.id.clone()));
                let given = keys.flat_map(|key| block_on(cli.view_of::<CardView>(&key)).unwrap().verdicts);
                let verdicts = given.map(|given| (given.device, given.signed.verdict)).collect();
                shown.goals.insert(goal, (view.spec.text.clone(), verdicts));
                if view.goal.stage != Stage::Closed {
                    shown.is_stopped.insert(goal, matches!(view.goal.halt, Some(Halt::Stopped { .. })));
                }
            }
        }
        Self { outboxes, log, shown }
    }

    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        // For each device, what it was told is done and has not been found in the log yet.
        let mut done = BTreeMap::<&DeviceId, Vec<(&Command, &Reply)>>::new();
        for Outbox { device, queued, entries } in &self.outboxes {
            if !entries.iter().map(|entry| &entry.request.key).eq(queued) {
                faults.push(format!("the outbox of {device} is not what was queued"));
            }
            for entry in entries {
                if let OutboxState::Done { reply } = &entry.state {
                    done.entry(device).or_default().push((&entry.request.command, reply));
                }
            }
        }
        let mut replay = Replay::default();
        for (device, command) in &self.log {
            let done = done.entry(device).or_default();
            let Some(at) = done.iter().position(|(told, _)| *told == command) else {
                faults.push(format!("done twice, or though it was refused: {command:?}"));
                continue;
            };
            let is_stop = matches!(command, Command::Project { command: ProjectCommand::Stop { .. }, .. });
            faults.extend((at > 0 && !is_stop).then(|| format!("done out of turn: {command:?}")));
            faults.extend(replay.take(device, command, done.remove(at).1));
        }
        faults.extend(done.values().flatten().map(|(command, _)| format!("lost: {command:?}")));
        let mut expected = replay.outcome;
        expected.is_stopped.retain(|goal, _| self.shown.is_stopped.contains_key(goal));
        faults.extend((expected != self.shown).then(|| format!("{expected:?} is shown as {:?}", self.shown)));
        faults
    }

    /// How many commands were done, and how many were refused for each reason.
    pub fn endings(&self) -> String {
        let mut endings = BTreeMap::<String, u32>::new();
        for entry in self.outboxes.iter().flat_map(|outbox| &outbox.entries) {
            let ending = match &entry.state {
                OutboxState::Refused { problem } => format!("refused as {:?}", problem.code),
                _ => "done".to_owned(),
            };
            *endings.entry(ending).or_default() += 1;
        }
        endings.iter().map(|(ending, count)| format!("{count} {ending}")).collect::<Vec<_>>().join(", ")
    }

    /// The checks can fail. It takes a sound history that has a goal.
    pub fn assert_that_spoiling_it_shows(&self) {
        let shows = |fault: &str, spoil: &dyn Fn(&mut Self)| {
            let mut spoiled = self.clone();
            spoil(&mut spoiled);
            let faults = spoiled.faults();
            assert!(faults.iter().any(|it| it.contains(fault)), "no \"{fault}\" in {faults:#?}");
        };
        shows("done twice", &|it| it.log.push(it.log[0].clone()));
        shows("lost", &|it| drop(it.log.pop()));
        shows("not what was queued", &|it| it.outboxes[0].queued.push("forgotten".into()));
        shows("is shown as", &|it| it.shown.stops += 1);
        let goal = Some(GoalId(1));
        let stop_and_resume = |it: &mut Self| {
            it.add(ProjectCommand::Stop { goal });
            it.add(ProjectCommand::Resume { goal });
        };
        shows("had not seen", &stop_and_resume);
        shows("out of turn", &|it| {
            stop_and_resume(it);
            it.log.rotate_right(1);
        });
    }

    /// A command for goal 1 that is done last, by a device that has seen no Stop.
    fn add(&mut self, command: ProjectCommand) {
        let command = Command::Project { project: "another".into(), stops_seen: 0, command };
        let outbox = &mut self.outboxes[0];
        self.log.push((outbox.device.clone(), command.clone()));
        let state = OutboxState::Done { reply: Reply { goals: vec![GoalId(1)], ..Reply::default() } };
        let (key, queued_at, held_until) = Default::default();
        outbox.entries.push(OutboxEntry { request: Request { key, command }, queued_at, held_until, state });
    }
}

#[derive(Default)]
struct Replay {
    outcome: Outcome,
    last_idea: u64,
    /// The count of Stops, when the latest one reached each goal.
    last_stop: BTreeMap<GoalId, u64>,
}

impl Replay {
    /// Returns how the command broke Stop's rule, if it did.
    fn take(&mut self, device: &DeviceId, command: &Command, reply: &Reply) -> Option<String> {
        let Command::Project { stops_seen, command, .. } = command else { unreachable!() };
        let Outcome { stops, ideas, goals, is_stopped } = &mut self.outcome;
        match command {
            ProjectCommand::Start { spec, .. } => {
                goals.insert(reply.goals[0], (spec.text.clone(), Vec::new()));
                is_stopped.insert(reply.goals[0], false);
            }
            ProjectCommand::SaveIdea { spec, .. } => {
                self.last_idea += 1;
                ideas.insert(self.last_idea, spec.text.clone());
            }
            ProjectCommand::DeleteIdea { idea } => drop(ideas.remove(&idea.0)),
            ProjectCommand::Verdicts { verdicts } => {
                goals
                    .entry(reply.goals[0])
                    .or_default()
                    .1
                    .push((device.clone(), verdicts[0].verdict.clone()));
            }
            ProjectCommand::Stop { goal } => {
                *stops += 1;
                let reached = goals.keys().filter(|id| goal.is_none_or(|goal| goal == **id));
                self.last_stop.extend(reached.map(|id| (*id, *stops)));
                is_stopped.extend(reply.goals.iter().map(|id| (*id, true)));
            }
            ProjectCommand::Go { .. } | ProjectCommand::Resume { .. } => {
                is_stopped.extend(reply.goals.iter().map(|id| (*id, false)));
                let unseen = reply.goals.iter().find(|id| self.last_stop.get(id) > Some(stops_seen));
                return unseen.map(|id| format!("{command:?} had not seen the Stop of goal {id}"));
            }
            _ => {}
        }
        None
    }
}
