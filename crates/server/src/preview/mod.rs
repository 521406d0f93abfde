//! Lets a paired device's browser try a build: a web preview on an origin of its own, or the APK.
//!
//! A link leads to the entrance, which sets a cookie and sends the browser on to the build's port. Browsers share
//! cookies between the ports of a host, and nothing else.
//!
//! Invariants:
//! - Nothing that an agent wrote is served at the entrance, so no page and no service worker sees a link.
//! - No cookie of Crossing's reaches a page or a server, and none gives any right at the device API.
//! - Whether the device is revoked is looked up for every request, and ends what is under way.

mod cookies;
mod entrance;
mod files;
mod passes;
mod ports;
mod proxy;
mod site;
mod sorry;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::{Extension, Json};
use crossing_engine::{Engine, Offer};
use crossing_model::{Device, Problem};
use crossing_protocol::{BuildLink, WhichBuild};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use self::passes::{Passes, Purpose};
use self::ports::Ports;
use crate::Daemon;
use crate::places::{Places, Port};
use crate::wire::{Body, Refusal};

/// How many ports in a row may be other programs'.
const TRIES: usize = 32;

pub struct Previews {
    passes: Passes,
    listening: Mutex<Listening>,
}

/// Nothing listens before the first link is asked for.
struct Listening {
    ports: Ports,
    entrance: Option<Port>,
    sites: BTreeMap<WhichBuild, Port>,
}

pub async fn link(
    State(daemon): State<Arc<Daemon>>,
    Extension(device): Extension<Device>,
    headers: HeaderMap,
    body: Body<4096>,
) -> Result<Json<BuildLink>, Refusal> {
    Ok(Json(daemon.previews.link(&daemon.places, device, body.json()?, &headers).await?))
}

impl Previews {
    pub fn new(engine: Engine, home: &Path, closing: CancellationToken) -> Self {
        let listening = Listening { ports: Ports::at(home), entrance: None, sites: BTreeMap::new() };
        Self { passes: Passes::new(engine, closing), listening: listening.into() }
    }

    async fn link(
        &self,
        places: &Places,
        device: Device,
        build: WhichBuild,
        headers: &HeaderMap,
    ) -> Result<BuildLink, Problem> {
        let offer = self.passes.engine.offer(&build)?;
        let mut listening = self.listening.lock().await;
        listening.sites.retain(|other, _| *other == build || self.passes.any_for(other));
        let (purpose, name) = match offer {
            Offer::Apk { name, .. } => (Purpose::Download { begun: false }, encoded(&name)),
            Offer::Site(_) | Offer::Server => {
                let site = listening.site(places, &self.passes, &build).await?;
                (
                    Purpose::Entry { site: site.url_for(headers).await, port: site.number() },
                    "preview".to_owned(),
                )
            }
        };
        let entrance = match listening.entrance.take() {
            Some(entrance) => entrance,
            None => places.listen(None, entrance::router(self.passes.clone())).await?,
        };
        let entrance = listening.entrance.insert(entrance).url_for(headers).await;
        let (secret, expires_at) = self.passes.issue(device.id, build, purpose);
        Ok(BuildLink { url: format!("{entrance}/{secret}/{name}"), expires_at })
    }
}

impl Listening {
    async fn site(&mut self, places: &Places, passes: &Passes, build: &WhichBuild) -> Result<&Port, Problem> {
        if self.sites.contains_key(build) {
            return Ok(&self.sites[build]);
        }
        let mut ledger = self.ports.read();
        let bound = places.bind(ledger.choices(build).take(TRIES)).await;
        let bound = bound.map_err(|problem| problem.hint("Previews need free ports from 12000 to 19999."))?;
        ledger.give(build, bound.address.port(), |other| passes.engine.offer(other).is_ok());
        self.ports.write(&ledger)?;
        let port = places.serve(bound, site::router(passes.clone(), build.clone()));
        Ok(self.sites.entry(build.clone()).or_insert(port))
    }
}

/// A file's name, for a URL or a header.
fn encoded(name: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');
    utf8_percent_encode(name, ESCAPED).to_string()
}
