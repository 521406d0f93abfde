//! The handle through which everything else reaches the reconciler.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, RwLock, mpsc};
use std::time::Duration;

use crossing_git::Repository;
use crossing_model::{
    BlobSink, Code, Device, DeviceId, DeviceKind, Digest, Land, Problem, Project, ProjectCommand, ProjectId,
    PublicKey,
};
use crossing_protocol::{
    Changes, Command, Cursor, Heard, MAX_PICTURE_BYTES, Reply, Request, TakePart, View, ViewKey,
};
use crossing_sandbox::Sandbox;
use crossing_store::Store;
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use crate::config::read_config;
use crate::home::{Home, storage_problem};
use crate::hub::Hub;
use crate::reconciler::{Findings, Message, Reconciler};
use crate::takes::Takes;
use crate::views;

const MAX_KEY_BYTES: usize = 128;
/// How long a command waits for a landing that is in its way.
const BUSY_PATIENCE: Duration = Duration::from_secs(10);

pub struct Options {
    pub home: PathBuf,
    /// The `crossing` binary, which is also the sandbox's inside half.
    pub own_exe: PathBuf,
    /// Runs jobs without a sandbox. Only for the bundled sample, whose code is ours.
    pub unconfined: bool,
}

#[derive(Clone)]
pub struct Engine {
    pub(crate) shared: Arc<Shared>,
    pub(crate) reconciler: mpsc::Sender<Message>,
    /// For history, so that reading it never holds the writer up.
    reader: Arc<Mutex<Store>>,
}

/// What the reconciler writes, and others read.
pub struct Shared {
    pub home: Home,
    pub hub: Arc<Hub>,
    pub sandbox: Sandbox,
    pub takes: Takes,
    pub servers: crate::previews::Servers,
    pub projects: RwLock<BTreeMap<ProjectId, Arc<Project>>>,
    pub devices: RwLock<Vec<Device>>,
    pub reach: RwLock<crossing_protocol::Reach>,
    push: Mutex<crossing_protocol::PushView>,
    pub shutdown_requested: CancellationToken,
    pub ended: CancellationToken,
    _lock: [File; 2],
}

impl Shared {
    pub fn project(&self, id: &ProjectId) -> Result<Arc<Project>, Problem> {
        let project = self.projects.read().expect("no reader of the projects panics").get(id).cloned();
        project.ok_or_else(|| {
            Problem::new(Code::NotFound, format!("This desktop has no project {id}."))
                .hint("Run `crossing init` in its repository.")
        })
    }

    pub fn push(&self) -> std::sync::MutexGuard<'_, crossing_protocol::PushView> {
        self.push.lock().expect("no holder of the lock panics")
    }

    pub fn devices(&self) -> std::sync::RwLockReadGuard<'_, Vec<Device>> {
        self.devices.read().expect("no reader of the devices panics")
    }

    pub fn reach(&self) -> crossing_protocol::Reach {
        self.reach.read().expect("no reader of the reach panics").clone()
    }

    pub fn device(&self, id: &DeviceId) -> Option<Device> {
        self.devices().iter().find(|device| device.id == *id).cloned()
    }
}

impl Engine {
    /// Takes the home's lock, and goes on with whatever was unfinished.
    pub async fn open(options: Options) -> Result<Self, Problem> {
        let (home, lock) = Home::lock(options.home)?;
        let reserve = crate::room::Reserve::open(home.folder());
        let store = home.open_store()?;
        let reader = Arc::new(Mutex::new(Store::open(&home.database())?));
        let sandbox = if options.unconfined { Sandbox::unconfined } else { Sandbox::new };
        let shared = Arc::new(Shared {
            takes: Takes::new(crossing_speech::Speech::new(home.folder(), options.own_exe.clone())),
            sandbox: sandbox(home.folder(), options.own_exe),
            home,
            hub: Arc::new(Hub::new()),
            servers: Default::default(),
            projects: RwLock::default(),
            devices: RwLock::new(store.devices()?),
            reach: RwLock::default(),
            push: Mutex::default(),
            shutdown_requested: CancellationToken::new(),
            ended: CancellationToken::new(),
            _lock: lock,
        });
        let reconciler = Reconciler::start(Arc::clone(&shared), store, reserve)?;
        tokio::spawn(crate::awake::keep(Arc::clone(&shared)));
        let engine = Self { shared, reconciler, reader };
        let own = engine.clone();
        tokio::spawn(async move { own.remake_suspects(None).await });
        Ok(engine)
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.shared.sandbox
    }

    /// Returns once the command is stored.
    pub async fn command(&self, caller: &DeviceId, request: Request) -> Result<Reply, Problem> {
        if request.key.is_empty() || request.key.len() > MAX_KEY_BYTES {
            return Err(Problem::new(
                Code::Invalid,
                format!("A request's key has 1 to {MAX_KEY_BYTES} bytes."),
            ));
        }
        // Finding out stores files and reads the owner's repository.
        self.device(caller).iter().try_for_each(|device| match &request.command {
            Command::Project { command, .. } => device.check_scope(command),
            _ => device.check_not_connector(),
        })?;
        let findings = self.find_out(&request.command).await;
        // A trigger that is full stays so for longer than anyone waits.
        let is_event =
            matches!(request.command, Command::Project { command: ProjectCommand::Trigger { .. }, .. });
        let deadline = tokio::time::Instant::now() + if is_event { Duration::ZERO } else { BUSY_PATIENCE };
        loop {
            let (caller, findings) = (caller.clone(), findings.clone());
            match self
                .ask(|reply| Message::Request { caller, request: request.clone(), findings, reply })
                .await
            {
                Err(problem) if problem.code == Code::Busy && tokio::time::Instant::now() < deadline => {
                    tokio::time::sleep(Duration::from_millis(25)).await;
                }
                Ok(reply) => return self.follow_up(&request.command).await.map(|()| reply),
                refusal => return refusal,
            }
        }
    }

    /// The slow part of a command, done before it reaches the one writer.
    async fn find_out(&self, command: &Command) -> Result<Findings, Problem> {
        if let Some(picture) =
            command.clone().pictures_mut().iter().find(|it| self.shared.home.blobs().find(&it.blob).is_none())
        {
            let message = format!("The picture \"{}\" has not been uploaded.", picture.name);
            return Err(Problem::new(Code::NotFound, message).hint("Attach it again."));
        }
        if let Command::Project { command: ProjectCommand::Import { checklist, .. }, .. } = command {
            let (blobs, files) = (self.shared.home.blobs(), checklist.files.clone());
            let keep = move || files.values().try_for_each(|text| blobs.put(text.as_bytes()).map(drop));
            blocking(move || keep().map_err(crate::home::storage_problem)).await?;
        }
        match command {
            Command::AddProject { path } | Command::MoveProject { path, .. } => {
                let repository = Repository::discover(Path::new(path)).await?;
                let branch = repository.current_branch().await?;
                let moved = match command {
                    Command::MoveProject { project, .. } => Some(project.clone()),
                    _ => crate::moved::find(&self.shared, &repository).await?,
                };
                Ok(Findings::Repository { root: repository.root().to_owned(), branch, moved })
            }
            Command::Project { project, command: ProjectCommand::Verdicts { verdicts }, .. } => {
                self.check_evidence(project, verdicts).await.map(|()| Findings::Nothing)
            }
            Command::Project {
                project,
                command: command @ (ProjectCommand::Take { feature } | ProjectCommand::Submit { feature }),
                ..
            } => crate::hand::find_out(&self.shared, project, feature, command.reads_config()).await,
            Command::Project { project, command: ProjectCommand::SetTrigger { .. }, .. } => {
                let project = self.shared.project(project)?;
                let config = Arc::new(read_config(Path::new(&project.path)).await?);
                let branch = config.branch.as_ref().unwrap_or(&project.branch);
                let head = match config.land {
                    Land::Merge => Repository::at(&project.path).find_branch(branch).await?,
                    // The trigger's first look finds the remote's.
                    Land::PullRequest => None,
                };
                Ok(Findings::Branch { config: Some(config), head })
            }
            Command::Project { project, command, .. } if command.reads_config() => {
                let project = self.shared.project(project)?;
                Ok(Findings::Config(Arc::new(read_config(Path::new(&project.path)).await?)))
            }
            _ => Ok(Findings::Nothing),
        }
    }

    /// The slow part that follows a command. It must not act on what the command names: with a key that was used
    /// before, the answer is another command's, and this one was never checked.
    async fn follow_up(&self, command: &Command) -> Result<(), Problem> {
        let Command::ForgetProject { .. } = command else { return Ok(()) };
        let home = self.shared.home.clone();
        blocking(move || home.remove_forgotten().map_err(storage_problem)).await
    }

    pub fn device(&self, id: &DeviceId) -> Option<Device> {
        self.shared.device(id)
    }

    pub async fn pair(
        &self,
        name: String,
        kind: DeviceKind,
        key: PublicKey,
        may_verify: bool,
    ) -> Result<Device, Problem> {
        let name = name.trim().chars().filter(|char| !char.is_control()).take(64).collect();
        let device = Device {
            id: key.device_id(),
            name,
            kind,
            key,
            may_verify: may_verify && !kind.is_connector(),
            paired_at: crate::now(),
            revoked: false,
        };
        self.ask(|reply| Message::Pair { device, reply }).await
    }

    /// Returns once the desktop's view shows it.
    pub async fn set_reach(&self, reach: crossing_protocol::Reach) {
        if reach != self.shared.reach() {
            *self.shared.reach.write().expect("no reader of the reach panics") = reach;
            // It fails only when there is nobody left to show it to.
            let _ = self.ask(|reply| Message::Reached { reply }).await;
        }
    }

    pub fn changes(&self, since: Option<&Cursor>) -> Changes {
        self.shared.hub.changes(since)
    }

    /// Ticks when `changes` has news.
    pub fn watch(&self) -> watch::Receiver<u64> {
        self.shared.hub.watch()
    }

    pub async fn view(&self, key: &ViewKey) -> Result<Arc<View>, Problem> {
        if let Some(view) = self.shared.hub.get(key) {
            return Ok(view);
        }
        if let ViewKey::Behind(project) = key {
            let behind = crate::behind::behind(&*self.shared.project(project)?).await;
            return Ok(Arc::new(View::Behind(behind.unwrap_or_default())));
        }
        if let ViewKey::Audit(project) = key {
            let audit = crate::audit::audit(Arc::clone(&self.shared), project.clone()).await?;
            if !audit.faults.is_empty() {
                self.remake_damaged(project).await?;
            }
            return Ok(Arc::new(View::Audit(audit)));
        }
        let (engine, key) = (self.clone(), key.clone());
        blocking(move || {
            let store = engine.reader.lock().expect("no reader of the store panics");
            views::on_request(&engine.shared, &store, &key).map(Arc::new)
        })
        .await
    }

    /// Takes one part of a take, and says what has been heard of it so far.
    pub async fn hear(&self, caller: &DeviceId, part: TakePart, sound: &[u8]) -> Result<Heard, Problem> {
        crate::takes::hear(&self.shared, caller, part, sound).await
    }

    /// What is stored is the picture upright, scaled and without metadata, so its digest is another.
    pub async fn put_picture(&self, bytes: Vec<u8>) -> Result<Digest, Problem> {
        use image::ImageFormat::{Gif, Jpeg, Png, WebP};
        if bytes.len() > MAX_PICTURE_BYTES {
            let message = format!("A picture may have at most {} MiB.", MAX_PICTURE_BYTES >> 20);
            return Err(Problem::new(Code::TooLarge, message).hint("Scale it down."));
        }
        if !matches!(image::guess_format(&bytes), Ok(Png | Jpeg | WebP | Gif)) {
            return Err(Problem::new(Code::Invalid, "That is not a PNG, JPEG, WebP or GIF picture.")
                .hint("Save it in one of those formats."));
        }
        let blobs = self.shared.home.blobs();
        let unusable = |why| {
            Problem::new(Code::Invalid, format!("That picture {why}.")).hint("Save it again, or use another.")
        };
        blocking(move || {
            let tidied = crossing_evidence::picture::tidy(&bytes, crossing_protocol::MAX_PICTURE_SIDE);
            blobs.put(&tidied.map_err(unusable)?).map_err(storage_problem)
        })
        .await
    }

    /// Returns when a device has sent `Shutdown`, or the reconciler has ended.
    pub async fn shutdown_requested(&self) {
        tokio::select! {
            () = self.shared.shutdown_requested.cancelled() => {}
            () = self.shared.ended.cancelled() => {}
        }
    }

    pub fn was_asked_to_end(&self) -> bool {
        self.shared.shutdown_requested.is_cancelled()
    }

    /// Kills every job but a landing, which is let finish. The next daemon starts them again.
    pub async fn shutdown(&self) {
        if self.reconciler.send(Message::Shutdown).is_ok() {
            self.shared.ended.cancelled().await;
        }
    }

    async fn ask<T>(
        &self,
        message: impl FnOnce(oneshot::Sender<Result<T, Problem>>) -> Message,
    ) -> Result<T, Problem> {
        let gone = || Problem::new(Code::Unreachable, "The daemon is shutting down.");
        let (reply, answer) = oneshot::channel();
        self.reconciler.send(message(reply)).map_err(|_| gone())?;
        answer.await.map_err(|_| gone())?
    }
}

pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| Problem::new(Code::Internal, error.to_string()))?
}
