//! Takes a device's request: once, however often it is sent.

use std::collections::BTreeMap;

use crossing_model::{
    Code, Device, DeviceId, Facts, FeatureId, Problem, Project, ProjectCommand, ProjectId, Status, apply,
};
use crossing_protocol::{Command, Reply, Request};
use crossing_store::{Change, Durability};

use super::{Findings, Reconciler, past};
use crate::{now, views};

type Answer = Result<Reply, Problem>;

/// A request with its answer, to be stored with the change that it makes.
pub(super) struct Accepted<'a> {
    caller: &'a DeviceId,
    pub request: &'a Request,
    pub reply: Reply,
}

impl Accepted<'_> {
    pub(super) fn store(&self, change: &Change) -> Result<(), crossing_store::Error> {
        let (project, caller) = (self.reply.project.as_ref(), Some(self.caller));
        match &self.request.command {
            // It may carry a key or a token, so only its name is logged.
            Command::Push { command } => {
                let name = &serde_json::to_value(command)?["kind"];
                change.event(
                    now(),
                    project,
                    caller,
                    &serde_json::json!({ "kind": "push", "command": name }),
                )?;
            }
            command => change.event(now(), project, caller, command)?,
        }
        change.answer(self.caller, &self.request.key, &Answer::Ok(self.reply.clone()))
    }
}

impl Reconciler {
    pub(super) fn request(
        &mut self,
        caller: &DeviceId,
        request: Request,
        findings: Result<Findings, Problem>,
    ) -> Answer {
        let device = self
            .shared
            .device(caller)
            .ok_or_else(|| Problem::new(Code::Unpaired, "This device is not paired."))?;
        device.check_paired()?;
        let answer = match self.store.answer::<Answer>(caller, &request.key)? {
            Some(answer) => answer,
            None => {
                let answer = findings.and_then(|findings| self.carry_out(&device, &request, findings));
                // A refusal stands too, or a late copy of the request could succeed behind the owner's back.
                if answer.as_ref().is_err_and(|problem| {
                    !matches!(problem.code, Code::Busy | Code::DiskFull | Code::Internal)
                }) {
                    self.write(|change| change.answer(caller, &request.key, &answer))?;
                }
                answer
            }
        };
        answer.map(|reply| Reply { cursor: self.shared.hub.cursor(), ..reply })
    }

    fn carry_out(&mut self, caller: &Device, request: &Request, findings: Findings) -> Answer {
        let mut accepted = Accepted { caller: &caller.id, request, reply: Reply::default() };
        match (&request.command, findings) {
            (Command::Project { project, stops_seen, command }, findings) => {
                let (config, branch_head) = match findings {
                    Findings::Config(config) => (Some(config), None),
                    Findings::Branch { config, head } => (config, head),
                    _ => (None, None),
                };
                let named = match command {
                    ProjectCommand::Revert { feature } => self.store.feature(project, feature)?,
                    _ => None,
                };
                let mut history = None;
                if let ProjectCommand::Import { checklist, .. } = command {
                    let history = history.insert(Project::clone(&*self.shared.project(project)?));
                    self.store.load_for_import(history, checklist)?;
                }
                let existing = self.existing(project, command)?;
                let mut verdicts = Vec::new();
                if let ProjectCommand::Verdicts { .. } = command {
                    for feature in existing.keys() {
                        verdicts.extend(self.store.verdicts(project, feature)?);
                    }
                }
                let facts = Facts {
                    now: now(),
                    stops_seen: *stops_seen,
                    config,
                    existing,
                    verdicts,
                    named,
                    history,
                    branch_head,
                };
                let mut state = self.shared.project(project)?;
                if let ProjectCommand::Turn { goal, .. } = command {
                    self.store.load_history(std::sync::Arc::make_mut(&mut state), Some(*goal))?;
                }
                let (next, goals) = apply(&state, caller, command.clone(), &facts)?;
                accepted.reply = Reply { project: Some(project.clone()), goals, ..Reply::default() };
                let is_stop = matches!(command, ProjectCommand::Stop { .. } | ProjectCommand::StopBuilds);
                let stopped = is_stop.then(|| next.clone());
                // A look may be asked for any number of times, so neither it nor its answer is worth keeping.
                let kept = (!matches!(command, ProjectCommand::Refresh)).then_some(&accepted);
                self.round(next, kept).map_err(|cause| match stopped {
                    Some(stopped) => self.stop_unstored(stopped, (caller.id.clone(), request.clone()), cause),
                    None => cause,
                })?;
            }
            (Command::AddProject { .. } | Command::MoveProject { .. }, findings) => {
                let Findings::Repository { root, branch, moved } = findings else {
                    unreachable!("a project is added with its repository")
                };
                self.add_project(&root, branch, moved, &mut accepted)?;
            }
            (Command::ForgetProject { project }, _) => self.forget_project(project, &accepted)?,
            (Command::RevokeDevice { device }, _) => {
                self.put_device(Device { revoked: true, ..self.known_device(device)? }, Some(&accepted))?;
                for project in self.projects.keys().cloned().collect::<Vec<_>>() {
                    self.wake(&project);
                }
            }
            (Command::AllowVerdicts { device, allowed }, _) => {
                if *allowed {
                    caller.check_may_verify()?;
                    self.known_device(device)?.check_not_connector()?;
                } else {
                    self.known_device(device)?.check_not_last_verifier(&self.shared.devices())?;
                }
                self.put_device(
                    Device { may_verify: *allowed, ..self.known_device(device)? },
                    Some(&accepted),
                )?;
            }
            (Command::Push { command }, _) => {
                let change = self.store.change(Durability::PowerCut)?;
                accepted.store(&change)?;
                self.notifier.command(caller, command.clone(), change)?;
            }
            (Command::Shutdown, _) => {
                self.write(|change| accepted.store(change))?;
                self.shared.shutdown_requested.cancel();
            }
        }
        Ok(accepted.reply)
    }

    /// The features of the project's history that a command needs to know of.
    fn existing(
        &self,
        project: &ProjectId,
        command: &ProjectCommand,
    ) -> Result<BTreeMap<FeatureId, Status>, Problem> {
        let mut existing = BTreeMap::new();
        let named = match command {
            ProjectCommand::Go { first, .. } => {
                for plan in self.shared.project(project)?.goals.values().filter_map(|goal| goal.proposal()) {
                    existing.extend(past::around(&self.store, project, plan)?);
                }
                first.iter().collect()
            }
            ProjectCommand::StartPlan { plan, .. } => {
                return Ok(past::around_text(&self.store, project, plan)?);
            }
            ProjectCommand::EditPlan { goal, edit, .. } => {
                return Ok(past::around_edit(&self.store, &*self.shared.project(project)?, *goal, edit)?);
            }
            // These coin an id.
            ProjectCommand::Revert { .. }
            | ProjectCommand::StartLoop { .. }
            | ProjectCommand::Turn { .. } => return Ok(self.store.feature_statuses(project)?),
            ProjectCommand::Verdicts { verdicts } => {
                verdicts.iter().map(|signed| &signed.verdict.feature).collect()
            }
            ProjectCommand::Answer { feature, .. }
            | ProjectCommand::Retry { feature }
            | ProjectCommand::Take { feature }
            | ProjectCommand::Submit { feature }
            | ProjectCommand::Drop { feature } => {
                vec![feature]
            }
            _ => Vec::new(),
        };
        for feature in named {
            existing.extend(
                self.store.find_feature(project, feature)?.map(|(_, status)| (feature.clone(), status)),
            );
        }
        Ok(existing)
    }

    pub(super) fn pair(&mut self, device: Device) -> Result<Device, Problem> {
        self.put_device(device.clone(), None)?;
        Ok(device)
    }

    fn known_device(&self, id: &DeviceId) -> Result<Device, Problem> {
        self.shared.device(id).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("There is no device {id}."))
                .hint("`crossing devices` lists them.")
        })
    }

    fn put_device(&mut self, device: Device, request: Option<&Accepted>) -> Result<(), Problem> {
        self.write(|change| {
            change.device(&device)?;
            match request {
                Some(request) => request.store(change),
                None => {
                    change.event(now(), None, Some(&device.id), &serde_json::json!({ "event": "paired" }))
                }
            }
        })?;
        let mut devices = self.shared.devices.write().expect("no reader of the devices panics");
        match devices.iter_mut().find(|known| known.id == device.id) {
            Some(known) => *known = device,
            None => devices.push(device),
        }
        drop(devices);
        views::publish_desktop(&self.shared);
        Ok(())
    }

    pub(super) fn write(
        &mut self,
        write: impl FnOnce(&Change) -> Result<(), crossing_store::Error>,
    ) -> Result<(), Problem> {
        let change = self.store.change(Durability::PowerCut)?;
        write(&change)?;
        Ok(change.commit()?)
    }
}
