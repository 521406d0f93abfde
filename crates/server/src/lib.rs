//! Listeners, authentication, routes and the embedded UI.
//!
//! Invariants:
//! - A handler decodes, makes one call and encodes. The rules are the engine's.
//! - Loopback gives no rights. A route needs a paired device's token unless the route table marks it open.
//! - Whether a device is revoked is looked up for every request, and for every message of a stream.
//! - With no connection open, no timer runs.

mod auth;
mod changes;
mod edits;
mod listener;
mod origin;
mod own_port;
mod packed;
mod places;
mod preview;
mod routes;
mod seats;
mod tailscale;
mod takes;
mod ui;
mod webhooks;
mod wire;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::{Arc, Mutex};

use crossing_engine::Engine;
use crossing_link::{Certificate, Desktop, Gate, Invitations, LocalDaemon};
use crossing_model::{DeviceKind, Digest, Problem};
use crossing_tailnet::{Search, Tailnet};
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use crate::own_port::{Local, Opened};
use crate::places::{Places, Port};

pub use routes::{Route, routes};
pub use seats::MAX_CONNECTIONS;
pub use webhooks::Webhooks;

/// Serves until it is dropped.
pub struct Server {
    address: SocketAddr,
    _ports: Vec<Port>,
    webhooks: Webhooks,
    closing: DropGuard,
    tasks: TaskTracker,
}

struct Daemon {
    engine: Engine,
    gate: Gate,
    invitations: Mutex<Invitations>,
    fingerprint: Digest,
    places: Places,
    previews: preview::Previews,
    local: watch::Receiver<Local>,
    closing: CancellationToken,
}

/// Listens on `listen`, on loopback and on the tailnet. With no port, or port 0, it takes the one that it had last time, so
/// that paired devices find it again. When this returns, the home's CLI can connect.
pub async fn serve(engine: Engine, home: &Path, listen: Option<SocketAddr>) -> Result<Server, Problem> {
    let certificate = Certificate::open(home)?;
    let cli = LocalDaemon::cli_key(home)?;
    // Only once: a restart gives back no right that was withdrawn.
    if engine.device(&cli.device_id()).is_none() {
        engine.pair("Command line".into(), DeviceKind::Cli, cli.public_key(), true).await?;
    }

    let listen = listen.unwrap_or((Ipv4Addr::LOCALHOST, 0).into());
    let tailnet = Tailnet::start(home, Search::from_environment());
    let places = Places::new(listen.ip(), tailnet, &certificate.config, engine.clone());
    let Opened { first, spare, taken_port } = own_port::open(&places, home, listen.port()).await?;
    let (address, local) = (first.address, watch::Sender::new(Local::at(&first, taken_port)));
    let addresses = first.addresses().iter().map(ToString::to_string).collect();
    let fingerprint = certificate.fingerprint;
    LocalDaemon::announce(home, &Desktop { addresses, fingerprint: fingerprint.clone() })?;

    // Before any device connects, so that none is shown a desktop with no address.
    let state = places.tailnet.watch();
    let reach = local.borrow().reach(&state.borrow());
    engine.set_reach(reach).await;
    let (closing, tasks) = (places.closing.clone(), places.tasks.clone());
    tasks.spawn(closing.clone().run_until_cancelled_owned(tailscale::publish(
        engine.clone(),
        state,
        local.subscribe(),
    )));

    let (gate, invitations) = Default::default();
    let daemon = Daemon {
        previews: preview::Previews::new(engine.clone(), home, closing.clone()),
        engine,
        gate,
        invitations,
        fingerprint,
        places: places.clone(),
        local: local.subscribe(),
        closing: closing.clone(),
    };
    let router = routes::router(Arc::new(daemon));
    let ports = [first].into_iter().chain(spare).map(|bound| places.serve(bound, router.clone())).collect();
    if let Some(port) = taken_port {
        let back = own_port::take_back(places.clone(), port, router, local);
        tasks.spawn(closing.clone().run_until_cancelled_owned(back));
    }
    Ok(Server { address, _ports: ports, webhooks: Webhooks(places), closing: closing.drop_guard(), tasks })
}

impl Server {
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn webhooks(&self) -> Webhooks {
        self.webhooks.clone()
    }

    /// Ends the streams, and gives answers that are on their way a moment to leave.
    pub async fn shutdown(self) {
        drop(self.closing);
        self.tasks.close();
        self.tasks.wait().await;
    }
}
