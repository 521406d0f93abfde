//! The port that paired devices dial. While another program has it, the daemon uses a spare one and keeps trying.

use std::iter::once;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use axum::Router;
use crossing_link::{LocalDaemon, file};
use crossing_model::Problem;
use crossing_protocol::Reach;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::places::{Bound, Places, quiet_ports};

const FILE: &str = "ports.json";
const FIRST_RETRY: Duration = Duration::from_millis(50);
const LAST_RETRY: Duration = Duration::from_secs(5);

/// Stored once a spare has been needed.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Ports {
    own: u16,
    spare: u16,
}

pub struct Opened {
    pub first: Bound,
    /// For the devices that were paired while it was the first.
    pub spare: Option<Bound>,
    pub taken_port: Option<u16>,
}

/// Where devices are told to find the daemon, apart from the tailnet.
pub struct Local {
    pub addresses: Vec<SocketAddr>,
    /// For a browser on the desktop.
    pub loopback: SocketAddr,
    taken_port: Option<u16>,
}

/// A `named` port other than 0 becomes the daemon's own.
pub async fn open(places: &Places, home: &Path, named: u16) -> Result<Opened, Problem> {
    let path = home.join(FILE);
    if named != 0 {
        let first = places.bind(once(named)).await?;
        return file::delete(&path).map(|()| Opened { first, spare: None, taken_port: None });
    }
    let stored = file::read(&path)?.and_then(|json| serde_json::from_slice::<Ports>(&json).ok());
    let last = LocalDaemon::last_seen(home)?.and_then(|it| it.addresses.first()?.parse::<SocketAddr>().ok());
    let (own, spare) = (stored.map(|it| it.own).or(last.map(|it| it.port())), stored.map(|it| it.spare));

    let first = places.bind(own.into_iter().chain(spare).chain(quiet_ports())).await?;
    let port = first.address.port();
    let taken_port = own.filter(|own| *own != port);
    if let Some(own) = taken_port {
        tracing::warn!(own, spare = port, "another program has the daemon's port");
        file::write(&path, &serde_json::to_vec(&Ports { own, spare: port }).expect("numbers are JSON"))?;
    }
    let spare = places.bind(spare.into_iter().filter(|spare| *spare != port)).await.ok();
    Ok(Opened { first, spare, taken_port })
}

/// Serves `port` from when it is free until this is dropped.
pub async fn take_back(places: Places, port: u16, router: Router, local: watch::Sender<Local>) {
    let mut retry = FIRST_RETRY;
    let bound = loop {
        tokio::time::sleep(retry).await;
        retry = LAST_RETRY.min(retry * 2);
        if let Ok(bound) = places.bind(once(port)).await {
            break bound;
        }
    };
    tracing::info!(port, "the daemon has its port back");
    local.send_replace(Local::at(&bound, None));
    let _served = places.serve(bound, router);
    std::future::pending().await
}

impl Local {
    pub fn at(bound: &Bound, taken_port: Option<u16>) -> Self {
        Self { addresses: bound.addresses(), loopback: bound.loopback, taken_port }
    }

    pub fn reach(&self, tailnet: &crossing_tailnet::State) -> Reach {
        Reach { taken_port: self.taken_port, ..tailnet.reach(&self.addresses) }
    }
}
