//! The one writer. A command, a finished job or a deadline wakes it, and otherwise it sleeps.

mod past;
mod projects;
mod request;
mod round;
mod stop;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use crossing_model::{
    Config, Device, DeviceId, Event, JobId, JobKind, Problem, Project, ProjectId, Timestamp,
};
use crossing_protocol::{Command, Reply, Request};
use crossing_store::Store;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tracing::error;

use crate::engine::Shared;
use crate::jobs::Tools;
use crate::notifier::{Notifier, Tried};
use crate::room::Reserve;
use crate::{now, views};

/// How long to wait before trying again to store what a job found.
const STORE_RETRY_MILLIS: u64 = 5_000;

#[expect(clippy::large_enum_variant, reason = "each is moved once, through the channel")]
pub enum Message {
    Request {
        caller: DeviceId,
        request: Request,
        findings: Result<Findings, Problem>,
        reply: oneshot::Sender<Result<Reply, Problem>>,
    },
    Pair {
        device: Device,
        reply: oneshot::Sender<Result<Device, Problem>>,
    },
    /// The desktop is reached in another way.
    Reached {
        reply: oneshot::Sender<Result<(), Problem>>,
    },
    Events {
        project: ProjectId,
        events: Vec<Event>,
    },
    Pushed(Box<Tried>),
    Shutdown,
}

/// What was read from the owner's files for a command.
#[derive(Clone)]
pub enum Findings {
    Nothing,
    Config(Arc<Config>),
    Branch { config: Option<Arc<Config>>, head: Option<crossing_model::CommitId> },
    Repository { root: PathBuf, branch: Option<String>, moved: Option<ProjectId> },
}

pub struct Reconciler {
    shared: Arc<Shared>,
    store: Store,
    reserve: Reserve,
    runtime: tokio::runtime::Handle,
    sender: mpsc::Sender<Message>,
    projects: BTreeMap<ProjectId, Running>,
    notifier: Notifier,
    closing: bool,
}

/// What cannot be stored about a project: its tasks, and its alarm.
struct Running {
    tools: Arc<Tools>,
    jobs: BTreeMap<JobId, CancellationToken>,
    wake_at: Option<Timestamp>,
    /// Events that have come in and are not stored yet.
    inbox: Vec<Event>,
    /// The same for Stops, each with what kept it from being stored.
    stops: Vec<(DeviceId, Request, Problem)>,
    /// The last job that began before the repository was moved.
    moved_after: JobId,
}

impl Reconciler {
    pub fn start(
        shared: Arc<Shared>,
        store: Store,
        reserve: Reserve,
    ) -> Result<mpsc::Sender<Message>, Problem> {
        let (sender, receiver) = mpsc::channel();
        let projects = store.projects()?;
        let runtime = tokio::runtime::Handle::current();
        let mut this = Self {
            notifier: Notifier::open(Arc::clone(&shared), &store)?,
            shared,
            store,
            reserve,
            runtime,
            sender: sender.clone(),
            projects: BTreeMap::new(),
            closing: false,
        };
        for project in projects {
            let id = project.id.clone();
            this.adopt(project);
            this.receive(&id, Event::Restarted);
            this.wake(&id);
        }
        this.notify();
        views::publish_desktop(&this.shared);
        let thread = std::thread::Builder::new().name("reconciler".into());
        thread.spawn(move || this.run(&receiver)).map_err(crate::home::storage_problem)?;
        Ok(sender)
    }

    fn run(mut self, messages: &mpsc::Receiver<Message>) {
        let _ended = self.shared.ended.clone().drop_guard();
        let mut last_time = now();
        while !self.closing
            || self.notifier.is_sending()
            || self.projects.values().any(|project| !project.jobs.is_empty())
        {
            let alarms = self.projects.values().filter_map(|project| project.wake_at);
            let first = match alarms.chain(self.notifier.wake_at).min() {
                Some(at) => messages.recv_timeout(crossing_clock::nap(at)).ok(),
                None => messages.recv().ok(),
            };
            self.reserve.tend();
            // Whatever has piled up is taken in one round, so a busy project does not pay for a round each.
            first.into_iter().chain(messages.try_iter().take(256)).for_each(|message| self.handle(message));
            let time = now();
            let was_set_back = time < std::mem::replace(&mut last_time, time);
            let is_due = |at| at <= time || was_set_back;
            let due = self.projects.iter().filter(|(_, project)| project.wake_at.is_some_and(is_due));
            for project in due.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
                self.wake(&project);
            }
            self.notify();
        }
        for project in self.projects.values() {
            self.runtime.block_on(project.tools.tidy());
        }
    }

    fn handle(&mut self, message: Message) {
        // A caller that has gone away learns the answer when it sends its request again.
        match message {
            Message::Request { caller, request, findings, reply } => {
                if let Command::Project { project, .. } = &request.command {
                    self.store_stops(project);
                }
                let _ = reply.send(self.request(&caller, request, findings));
            }
            Message::Pair { device, reply } => {
                let _ = reply.send(self.pair(device));
            }
            Message::Events { project, .. } if !self.projects.contains_key(&project) => {}
            Message::Events { project, events } => {
                events.into_iter().for_each(|event| self.receive(&project, event))
            }
            Message::Reached { reply } => {
                views::publish_desktop(&self.shared);
                let _ = reply.send(Ok(()));
            }
            Message::Pushed(tried) => self.notifier.record(*tried),
            Message::Shutdown => self.close(),
        }
    }

    fn tools(&self, project: &Project) -> Arc<Tools> {
        let _runtime = self.runtime.enter();
        Arc::new(Tools::new(&self.shared, project))
    }

    fn adopt(&mut self, project: Project) {
        let tools = self.tools(&project);
        self.projects.insert(
            project.id.clone(),
            Running {
                tools,
                jobs: BTreeMap::new(),
                wake_at: None,
                inbox: Vec::new(),
                stops: Vec::new(),
                moved_after: JobId::default(),
            },
        );
        self.show(project);
    }

    fn show(&self, project: Project) -> Arc<Project> {
        let project = Arc::new(project);
        let mut projects = self.shared.projects.write().expect("no reader of the projects panics");
        let before = projects.insert(project.id.clone(), Arc::clone(&project));
        drop(projects);
        views::publish_project(&self.shared, before.as_deref(), &project);
        project
    }

    fn running(&mut self, project: &ProjectId) -> &mut Running {
        self.projects.get_mut(project).expect("a project is only forgotten as a whole")
    }

    fn receive(&mut self, project: &ProjectId, event: Event) {
        let running = self.running(project);
        if let Event::Ended { job, .. } = &event {
            running.jobs.remove(job);
        }
        running.inbox.push(event);
        running.wake_at = Some(Timestamp::default());
    }

    fn wake(&mut self, id: &ProjectId) {
        if !self.store_stops(id) {
            return;
        }
        let project = self.shared.project(id).expect("a project is only forgotten as a whole");
        if let Err(problem) = self.round(Project::clone(&project), None) {
            error!(project = %id, %problem, "a round could not be stored");
            self.running(id).wake_at = Some(now().plus_millis(STORE_RETRY_MILLIS));
        }
    }

    fn notify(&mut self) {
        let tries = self.notifier.round(&mut self.store).unwrap_or_else(|problem| {
            error!(%problem, "what is to be pushed could not be stored");
            self.notifier.wake_at = Some(now().plus_millis(STORE_RETRY_MILLIS));
            Vec::new()
        });
        for tried in tries {
            let sender = self.sender.clone();
            self.runtime.spawn(async move { sender.send(Message::Pushed(Box::new(tried.await))).is_ok() });
        }
    }

    fn close(&mut self) {
        self.closing = true;
        self.notifier.close();
        for (id, running) in &self.projects {
            let project = self.shared.project(id).expect("a project is only forgotten as a whole");
            let killed = project.jobs.iter().filter(|job| !matches!(job.kind, JobKind::Land { .. }));
            killed.filter_map(|job| running.jobs.get(&job.id)).for_each(CancellationToken::cancel);
        }
    }
}
