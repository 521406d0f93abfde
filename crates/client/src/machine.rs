//! The computer that a desktop window runs on. Its daemon is reached by running `crossing`, as the owner would.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::time::Duration;

use crossing_link::PairingCode;
use crossing_model::{Code, DesktopId, DeviceKind, Problem};
use crossing_protocol::{AgentLogin, Initialised, Invitation, Reach};
use rustix::process::{Pid, Signal, kill_process_group};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader};
use tokio::process::Command;
use tokio::sync::{Notify, OnceCell};

use crate::Desktops;
use crate::client::Client;

const PROGRAM: &str = "crossing";
/// The desktop that the window last paired itself with.
const PAIRED: &str = "local-desktop";
const SHELL_PATIENCE: Duration = Duration::from_secs(10);

type Environment = BTreeMap<OsString, OsString>;

pub struct Machine {
    /// The folder of the window's program.
    beside: PathBuf,
    device_name: String,
    environment: OnceCell<Environment>,
    given_up: Notify,
}

impl Machine {
    pub fn new(beside: PathBuf, device_name: String) -> Self {
        Self { beside, device_name, environment: OnceCell::new(), given_up: Notify::new() }
    }

    /// For the window's start. It sees that the daemon runs, but pairs with it only once: to be revoked or to
    /// forget it is the owner's decision.
    pub async fn wake(&self, desktops: &Desktops) -> Result<(), Problem> {
        let code = self.code().await?;
        let id = Client::id_of(&code.desktop.fingerprint);
        match desktops.named(&id) {
            Ok(client) => client.readdress(&code.desktop).and_then(|()| desktops.notes().set(PAIRED, &id)),
            Err(_) if desktops.notes().setting(PAIRED)? == Some(id.clone()) => Ok(()),
            Err(_) => self.pair(desktops, &code).await.map(drop),
        }
    }

    /// Finds the daemon or starts one, and pairs with it.
    pub async fn connect(&self, desktops: &Desktops) -> Result<DesktopId, Problem> {
        self.pair(desktops, &self.code().await?).await
    }

    pub async fn add_project(&self, desktops: &Desktops, folder: &Path) -> Result<Initialised, Problem> {
        if !folder.is_absolute() || !folder.is_dir() {
            return Err(Problem::new(Code::NotFound, format!("There is no folder {}.", folder.display()))
                .hint("Choose the folder of a git repository."));
        }
        self.connect(desktops).await?;
        self.run(&["init", "--json"], folder).await
    }

    /// The desktop that is this computer.
    pub fn desktop(desktops: &Desktops) -> Result<Option<DesktopId>, Problem> {
        desktops.notes().setting(PAIRED)
    }

    pub async fn logins(&self) -> Result<Vec<AgentLogin>, Problem> {
        #[derive(Deserialize)]
        struct Status {
            agents: Vec<AgentLogin>,
        }
        Ok(self.run::<Status>(&["agent", "status", "--json"], Path::new("/")).await?.agents)
    }

    /// Saves `secret` or, with none, runs the agent's own login in a browser. False if `give_up` came first.
    /// The secret goes down a pipe: into no argument, no outbox and no request.
    pub async fn log_in(&self, agent: &str, secret: Option<&str>) -> Result<bool, Problem> {
        #[derive(Deserialize)]
        struct Ending {
            problem: Option<Problem>,
        }
        self.give_up();
        let given_up = self.given_up.notified();
        let mut command = self.command(&["agent", "login", "--json"], Path::new("/")).await?;
        command.args(secret.is_none().then_some("--browser")).args(["--", agent]);
        // In a group of its own, so that the agent's CLI ends with it.
        let mut child = command.stdin(Stdio::piped()).process_group(0).spawn().map_err(cannot_run)?;
        let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed())).expect("it has just started");
        let mut input = child.stdin.take().expect("it is piped");
        let feed = async move {
            // It stops reading what is too long, and says so.
            input.write_all(secret.unwrap_or_default().as_bytes()).await.ok();
        };
        tokio::select! {
            (output, ()) = async { tokio::join!(child.wait_with_output(), feed) } => {
                read::<Ending>(&output.map_err(cannot_run)?)?.problem.map_or(Ok(true), Err)
            }
            () = given_up => {
                kill_process_group(group, Signal::TERM).ok();
                Ok(false)
            }
        }
    }

    /// Ends the login that is under way.
    pub fn give_up(&self) {
        self.given_up.notify_waiters();
    }

    pub async fn log_out(&self, agent: &str) -> Result<(), Problem> {
        let mut command = self.command(&["agent", "logout", "--", agent], Path::new("/")).await?;
        let output = command.output().await.map_err(cannot_run)?;
        if output.status.success() { Ok(()) } else { Err(failed(&output)) }
    }

    pub async fn switch_tailscale(&self, on: bool) -> Result<(), Problem> {
        let arguments: &[&str] = if on { &["up", "--no-wait"] } else { &["down"] };
        self.run::<Reach>(&[&["tailscale", "--json"], arguments].concat(), Path::new("/")).await.map(drop)
    }

    async fn pair(&self, desktops: &Desktops, code: &PairingCode) -> Result<DesktopId, Problem> {
        let id = desktops.pair(code, &self.device_name, DeviceKind::Window).await?;
        desktops.notes().set(PAIRED, &id).map(|()| id)
    }

    async fn code(&self) -> Result<PairingCode, Problem> {
        self.run::<Invitation>(&["pair", "--json"], Path::new("/")).await?.link.parse()
    }

    async fn run<T: DeserializeOwned>(&self, arguments: &[&str], folder: &Path) -> Result<T, Problem> {
        read(&self.command(arguments, folder).await?.output().await.map_err(cannot_run)?)
    }

    async fn command(&self, arguments: &[&str], folder: &Path) -> Result<Command, Problem> {
        let environment = self.environment.get_or_init(environment).await;
        let path = environment.get(OsStr::new("PATH"));
        let program =
            which::which(self.beside.join(PROGRAM)).or_else(|_| which::which_in(PROGRAM, path, "/"));
        let program = program.map_err(|_| {
            Problem::new(Code::NotFound, "The `crossing` command is not installed on this computer.").hint(
                format!("Put it on your PATH or in {}, or pair with another desktop.", self.beside.display()),
            )
        })?;
        let mut process = Command::new(program);
        process.args(arguments).envs(environment).env("NO_COLOR", "1").current_dir(folder);
        process.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(process)
    }
}

fn read<T: DeserializeOwned>(output: &Output) -> Result<T, Problem> {
    serde_json::from_slice(&output.stdout).map_err(|_| failed(output))
}

fn failed(output: &Output) -> Problem {
    let said = String::from_utf8_lossy(&output.stderr);
    Problem::new(Code::Environment, format!("`{PROGRAM}` failed.\n{}", said.trim()))
}

fn cannot_run(error: std::io::Error) -> Problem {
    Problem::new(Code::Environment, format!("Cannot run `{PROGRAM}`: {error}."))
}

/// What a terminal would have. A program that the desktop starts lacks the owner's toolchains on its PATH.
async fn environment() -> Environment {
    let found = tokio::time::timeout(SHELL_PATIENCE, of_login_shell()).await;
    let mut environment = found.ok().and_then(Result::ok).unwrap_or_default();
    let paths = [environment.remove(OsStr::new("PATH")), std::env::var_os("PATH")];
    let path = paths.into_iter().flatten().collect::<Vec<_>>().join(OsStr::new(":"));
    environment.insert("PATH".into(), path);
    environment
}

async fn of_login_shell() -> std::io::Result<Environment> {
    let mut shell = Command::new(std::env::var_os("SHELL").unwrap_or_else(|| "/bin/sh".into()));
    // Interactive too, since version managers set themselves up in .zshrc and .bashrc.
    shell.args(["-l", "-i", "-c", r"printf '\0'; /usr/bin/env -0; printf '\0'"]);
    shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    #[expect(
        unsafe_code,
        reason = "an interactive shell would take the terminal that started us, or stop us"
    )]
    // SAFETY: it makes one system call, and allocates nothing.
    unsafe {
        shell.pre_exec(|| Ok(rustix::process::setsid().map(drop)?));
    }
    let mut shell = shell.spawn()?;
    // Not to the end of the output, which something that a profile started may hold open.
    let mut parts = BufReader::new(shell.stdout.take().expect("it is piped")).split(0);
    let _greeting = parts.next_segment().await?;
    let mut environment = Environment::new();
    while let Some(part) = parts.next_segment().await?
        && let Some(at) = part.iter().position(|byte| *byte == b'=')
    {
        environment.insert(OsStr::from_bytes(&part[..at]).into(), OsStr::from_bytes(&part[at + 1..]).into());
    }
    Ok(environment)
}
