//! The daemon's process: running it, starting it in the background, and ending it.

mod background;
mod connectors;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub mod memory;
pub mod variables;

use std::fs::{File, TryLockError};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

pub use background::{LOG, connect, until_it_answers};
use crossing_client::Connection;
use crossing_engine::{Engine, Options};
use crossing_model::{Code, Problem};
use crossing_sandbox::Sandbox;
use crossing_server::Server;
use rustix::process::{FlockType, Pid, Signal, fcntl_getlk, kill_process};
use tokio::signal::unix::{SignalKind, signal};

use crate::cannot;
use crate::home::Home;
use crate::service::{self, Service};
use crate::terminal::{self, line};

/// The daemon's process holds this file's lock until it exits, so waiting for the lock is waiting for its end.
const ALIVE: &str = "alive.lock";
const READY: &str = "listening on ";
const PATIENCE: Duration = Duration::from_secs(60);
/// Between looks at a daemon that someone else is starting or ending.
const MOMENT: Duration = Duration::from_millis(10);

pub async fn serve(listen: Option<SocketAddr>, detach: bool) -> Result<(), Problem> {
    if detach {
        rustix::process::setsid().map_err(|error| cannot("leave the terminal's session")(error.into()))?;
    }
    let interrupted = interruption()?;
    let started = async { Daemon::start(&Home::locate()?, listen, false).await }.await;
    if detach && let Err(problem) = &started {
        terminal::print_json(problem)?;
    }
    // A failure would have the manager start it again and again beside the daemon that runs.
    if std::env::var_os(service::VARIABLE).is_some()
        && let Err(problem @ Problem { code: Code::Busy, .. }) = &started
    {
        terminal::say(line().plain(problem));
        return Ok(());
    }
    let daemon = started?;
    let announced = terminal::print(line().plain(READY).plain(daemon.server.address()));
    let has_failed =
        announced.is_ok() && daemon.until(interrupted).await.is_none() && !daemon.engine.was_asked_to_end();
    daemon.end().await;
    if has_failed {
        // Only a failure has a service manager start it again.
        return Err(Problem::new(
            Code::Internal,
            "The daemon has ended unasked. Nothing acknowledged is lost.",
        ));
    }
    announced
}

pub struct Daemon {
    engine: Engine,
    server: Server,
    connectors: tokio::task::JoinHandle<()>,
}

impl Daemon {
    pub async fn start(home: &Home, listen: Option<SocketAddr>, unconfined: bool) -> Result<Self, Problem> {
        home.make()?;
        let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false);
        log.log_internal_errors(false).init();
        let engine =
            Engine::open(Options { home: home.path().into(), own_exe: own_exe()?, unconfined }).await?;
        let listening = async {
            variables::record(home)?;
            stay_alive(home)?;
            crossing_server::serve(engine.clone(), home.path(), listen).await
        };
        match listening.await {
            Ok(server) => {
                let connectors = connectors::supervise(engine.clone(), server.webhooks(), home.path().into());
                Ok(Self { engine, server, connectors: tokio::spawn(connectors) })
            }
            Err(problem) => {
                engine.shutdown().await;
                Err(problem)
            }
        }
    }

    /// Returns when `done` has, or when a device asks for the end.
    pub async fn until<T>(&self, done: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            result = done => Some(result),
            () = self.engine.shutdown_requested() => None,
        }
    }

    pub async fn end(self) {
        self.connectors.abort();
        tokio::join!(self.server.shutdown(), self.engine.shutdown());
    }
}

/// Listens from now on, so that a signal during start-up ends the daemon cleanly too.
pub fn interruption() -> Result<impl Future<Output = ()>, Problem> {
    let listen = |kind| signal(kind).map_err(cannot("listen for signals"));
    let (mut terminate, mut interrupt) = (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

pub fn own_exe() -> Result<PathBuf, Problem> {
    std::env::current_exe().and_then(|path| path.canonicalize()).map_err(cannot("find the crossing binary"))
}

/// Whether a sandbox can start here. It is tried apart from any home, which a daemon may be using.
pub async fn probe_sandbox() -> Result<(), Problem> {
    let scratch = tempfile::tempdir().map_err(cannot("make a temporary folder"))?;
    Ok(Sandbox::new(scratch.path(), own_exe()?).probe().await?)
}

fn stay_alive(home: &Home) -> Result<(), Problem> {
    // A new file, so that whoever waits for the last daemon does not go on to wait for this one.
    let _ = std::fs::remove_file(home.path().join(ALIVE));
    let file = home.open(ALIVE)?;
    file.lock().map_err(cannot("lock the home"))?;
    std::mem::forget(file);
    Ok(())
}

/// The file that a daemon has locked, if one lives.
fn living(home: &Home) -> Option<File> {
    File::open(home.path().join(ALIVE))
        .ok()
        .filter(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

pub async fn shutdown() -> Result<(), Problem> {
    let home = Home::locate()?;
    if !end(&home).await? {
        return terminal::print(line().plain("No daemon is running."));
    }
    if Service::installed(&home).is_some() {
        terminal::say(
            line().faint("Its service starts it again with your next command, or after a restart."),
        );
    }
    terminal::print(line().plain("The daemon has ended."))
}

/// Whether one was running.
pub async fn end(home: &Home) -> Result<bool, Problem> {
    let Some(alive) = living(home) else { return Ok(false) };
    let ask = async {
        // A command line that is revoked is no device, but its user may still signal their own process.
        while Connection::shut_down(home.path()).await.is_err()
            && process(home).is_none_or(|daemon| kill_process(daemon, Signal::TERM).is_err())
        {
            tokio::time::sleep(MOMENT).await;
        }
        std::future::pending().await
    };
    tokio::select! {
        _ = tokio::task::spawn_blocking(move || alive.lock_shared()) => Ok(true),
        never = ask => never,
        () = tokio::time::sleep(PATIENCE) => Err(silent(home, "has not ended")),
    }
}

/// The kernel names the holder of the engine's lock, so the id is never a stale one.
fn process(home: &Home) -> Option<Pid> {
    let lock = File::open(home.path().join(crossing_engine::LOCK)).ok()?;
    fcntl_getlk(lock, &FlockType::WriteLock.into()).ok()??.pid
}

fn silent(home: &Home, what: &str) -> Problem {
    Problem::new(Code::Unreachable, format!("The daemon {what} after {} s.", PATIENCE.as_secs())).hint(format!(
        "Read {}. Killing the `crossing serve` process is safe: nothing that it has acknowledged is lost.",
        home.path().join(background::LOG).display()
    ))
}
