//! What a connector keeps in the home: its key as a device, and its own files.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crossing_client::Connection;
use crossing_link::{DeviceKey, LocalDaemon, file};
use crossing_model::{Code, DeviceId, DeviceKind, Problem};
use crossing_protocol::Command;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Caller;

const KEY_FILE: &str = "device.key";
const SETTINGS: &str = "settings";
const STANDING: &str = "standing";
const PORT: &str = "port";
const START_TIME: Duration = Duration::from_secs(90);

#[derive(PartialEq, Serialize, Deserialize)]
struct Standing {
    /// What an earlier set-up said does not count.
    device: DeviceId,
    said: Result<String, Problem>,
}

#[derive(Clone)]
pub struct Connector {
    home: PathBuf,
    /// As in `crossing NAME setup`.
    name: &'static str,
}

impl Connector {
    pub fn new(home: &Path, name: &'static str) -> Self {
        Self { home: home.to_owned(), name }
    }

    /// The device that it was paired as, which may since have been revoked.
    pub fn device(&self) -> Result<Option<DeviceId>, Problem> {
        Ok(self.key()?.map(|key| key.device_id()))
    }

    /// Pairs it as a new device called `label`, in place of the one that it was.
    pub async fn enrol(&self, owner: &Connection, label: &str, kind: DeviceKind) -> Result<(), Problem> {
        self.revoke(owner).await?;
        self.make_folder()?;
        let (mut code, key): (crossing_link::PairingCode, _) =
            (owner.invite().await?.link.parse()?, DeviceKey::generate());
        // It is on the desktop, and has no business on the tailnet.
        code.desktop.addresses = vec![owner.address().to_owned()];
        // First, since whoever sees the new device looks for its key.
        key.save(&self.path(KEY_FILE))?;
        Connection::pair(&code, Arc::new(key), label, kind).await.map(drop)
    }

    /// Revokes its device, and deletes its files. Returns whether it was set up.
    pub async fn remove(&self, owner: &Connection) -> Result<bool, Problem> {
        self.revoke(owner).await?;
        let folder = self.folder();
        let existed = folder.exists();
        if existed {
            // Moved first, so that a run which is just ending cannot put a file in it.
            let aside = folder.with_extension(crossing_link::random_text());
            let removed = std::fs::rename(&folder, &aside).and_then(|()| std::fs::remove_dir_all(&aside));
            removed.map_err(|error| unwritable(&folder, &error))?;
        }
        Ok(existed)
    }

    pub async fn connect(&self) -> Result<Caller, Problem> {
        let key = self.key()?.ok_or_else(|| self.not_set_up())?;
        let desktop = LocalDaemon::last_seen(&self.home)?.ok_or_else(|| {
            Problem::new(Code::Unreachable, "No daemon is running.").hint("Run `crossing serve`.")
        })?;
        match Connection::open(&desktop, Arc::new(key)).await {
            Ok(connection) => Ok(Caller { connection }),
            Err(problem) if matches!(problem.code, Code::Revoked | Code::Unpaired) => {
                Err(problem.hint(self.remedy()))
            }
            Err(problem) => Err(problem),
        }
    }

    pub fn settings<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        self.read(SETTINGS)?.ok_or_else(|| self.not_set_up())
    }

    pub fn settings_or_default<T: DeserializeOwned + Default>(&self) -> Result<T, Problem> {
        self.state(SETTINGS)
    }

    pub fn save_settings(&self, settings: &impl Serialize) -> Result<(), Problem> {
        self.make_folder()?;
        self.save_state(SETTINGS, settings)
    }

    pub fn state<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T, Problem> {
        self.read(name).map(Option::unwrap_or_default)
    }

    /// Returns once it would outlast a power cut.
    pub fn save_state(&self, name: &str, state: &impl Serialize) -> Result<(), Problem> {
        let json = serde_json::to_vec_pretty(state).expect("a connector's state is JSON");
        file::write(&self.path(&format!("{name}.json")), &json)
    }

    /// Of its listener, once it has had one.
    pub fn port(&self) -> Result<Option<u16>, Problem> {
        self.read(PORT)
    }

    pub fn keep_port(&self, port: u16) -> Result<(), Problem> {
        self.save_state(PORT, &port)
    }

    /// What it last said of itself since it was set up.
    pub fn standing(&self) -> Option<Result<String, Problem>> {
        let standing: Standing = self.read(STANDING).ok()??;
        (standing.device == self.device().ok()??).then_some(standing.said)
    }

    /// For a set-up: waits for the first thing that it says.
    pub async fn started(&self) -> Result<String, Problem> {
        let said = async {
            loop {
                match self.standing() {
                    Some(said) => return said,
                    None => tokio::time::sleep(Duration::from_millis(20)).await,
                }
            }
        };
        tokio::time::timeout(START_TIME, said).await.unwrap_or_else(|_| {
            Err(Problem::new(Code::Unreachable, "The daemon has not started it.")
                .hint("Run `crossing shutdown`, and then the set-up again."))
        })
    }

    pub(crate) fn report(&self, device: &DeviceId, said: Result<String, Problem>) {
        let standing = Standing { device: device.clone(), said };
        if self.read::<Standing>(STANDING).ok().flatten().as_ref() != Some(&standing)
            && let Err(problem) = self.save_state(STANDING, &standing)
        {
            tracing::warn!(connector = self.name, %problem, "cannot say how a connector is doing");
        }
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Problem> {
        let path = self.path(&format!("{name}.json"));
        // What the parser says may quote a secret.
        let damaged = |error: serde_json::Error| {
            let remedy = format!("Delete it, and run `crossing {} setup`.", self.name);
            file::damaged(&path, format_args!("see line {}", error.line()), &remedy)
        };
        file::read(&path)?.map(|json| serde_json::from_slice(&json).map_err(damaged)).transpose()
    }

    fn not_set_up(&self) -> Problem {
        Problem::new(Code::Unpaired, "It is not set up.").hint(self.remedy())
    }

    fn remedy(&self) -> String {
        format!("Run `crossing {} setup`.", self.name)
    }

    async fn revoke(&self, owner: &Connection) -> Result<(), Problem> {
        let Some(device) = self.device()? else { return Ok(()) };
        match owner.command(Command::RevokeDevice { device }).await {
            // A set-up that was cut short left a key that was never paired.
            Err(problem) if problem.code != Code::NotFound => Err(problem),
            _ => Ok(()),
        }
    }

    fn key(&self) -> Result<Option<DeviceKey>, Problem> {
        DeviceKey::load(&self.path(KEY_FILE))
    }

    fn folder(&self) -> PathBuf {
        self.home.join("connectors").join(self.name)
    }

    fn path(&self, file: &str) -> PathBuf {
        self.folder().join(file)
    }

    fn make_folder(&self) -> Result<(), Problem> {
        let folder = self.folder();
        crossing_private::make_folder(&folder).map_err(|it| unwritable(&folder, &it))
    }
}

fn unwritable(folder: &Path, error: &std::io::Error) -> Problem {
    Problem::new(Code::Environment, format!("Cannot change {}: {error}.", folder.display()))
        .hint("Check that the folder is yours and that its disk has room.")
}
