//! The secrets in links and cookies. Each is one device's, for one build, and none outlives the daemon.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use crossing_clock::{of_steady, steady};
use crossing_engine::Engine;
use crossing_link::random_text;
use crossing_model::{DeviceId, Digest, Timestamp};
use crossing_protocol::WhichBuild;
use tokio_util::sync::CancellationToken;

const LINK_SECONDS: u64 = 5 * 60;
/// From its start, so that it can be resumed.
const DOWNLOAD_SECONDS: u64 = 60 * 60;
pub const VISIT_SECONDS: u64 = 12 * 60 * 60;
const MAX_PASSES: usize = 256;

#[derive(Clone)]
pub struct Passes {
    pub engine: Engine,
    closing: CancellationToken,
    /// By the secret's digest, so that looking one up takes no time that tells of it.
    issued: Arc<Mutex<BTreeMap<Digest, Pass>>>,
}

#[derive(Clone)]
pub struct Pass {
    pub device: DeviceId,
    pub build: WhichBuild,
    pub purpose: Purpose,
    until: Timestamp,
}

#[derive(Clone)]
pub enum Purpose {
    /// A link that works once, and leads to this origin.
    Entry {
        site: String,
        port: u16,
    },
    Download {
        begun: bool,
    },
    /// A cookie. `strangers` are the cookies that the browser had for this host before it met the build.
    Visit {
        strangers: Arc<[Digest]>,
    },
}

impl Passes {
    pub fn new(engine: Engine, closing: CancellationToken) -> Self {
        Self { engine, closing, issued: Arc::default() }
    }

    pub fn issue(&self, device: DeviceId, build: WhichBuild, purpose: Purpose) -> (String, Timestamp) {
        let seconds = if matches!(purpose, Purpose::Visit { .. }) { VISIT_SECONDS } else { LINK_SECONDS };
        let (secret, until) = (random_text(), steady().plus_millis(seconds * 1000));
        let mut issued = self.issued();
        if issued.len() >= MAX_PASSES
            && let Some(soonest) =
                issued.iter().min_by_key(|(_, pass)| pass.until).map(|(key, _)| key.clone())
        {
            issued.remove(&soonest);
        }
        issued.insert(Digest::of(secret.as_bytes()), Pass { device, build, purpose, until });
        (secret, of_steady(until))
    }

    /// The pass of a link, which this uses up or starts.
    pub fn follow(&self, secret: &str) -> Option<Pass> {
        let (key, mut issued) = (Digest::of(secret.as_bytes()), self.issued());
        let pass = issued.get_mut(&key).filter(|pass| self.holds(pass))?;
        match &mut pass.purpose {
            Purpose::Visit { .. } => None,
            Purpose::Entry { .. } => issued.remove(&key),
            Purpose::Download { begun } => {
                if !std::mem::replace(begun, true) {
                    pass.until = steady().plus_millis(DOWNLOAD_SECONDS * 1000);
                }
                Some(pass.clone())
            }
        }
    }

    /// The pass for this build among a browser's cookies, with its strangers.
    pub fn visit<'a>(
        &self,
        build: &WhichBuild,
        mut secrets: impl Iterator<Item = &'a [u8]>,
    ) -> Option<(Pass, Arc<[Digest]>)> {
        let issued = self.issued();
        secrets.find_map(|secret| {
            let pass =
                issued.get(&Digest::of(secret)).filter(|pass| pass.build == *build && self.holds(pass))?;
            let Purpose::Visit { strangers } = &pass.purpose else { return None };
            Some((pass.clone(), strangers.clone()))
        })
    }

    pub fn any_for(&self, build: &WhichBuild) -> bool {
        self.issued().values().any(|pass| pass.build == *build && self.holds(pass))
    }

    /// Returns when the pass no longer holds, or the daemon closes.
    pub async fn ended(self, pass: Pass) {
        let mut news = self.engine.watch();
        let revoked = async {
            // Revoking changes the desktop's view.
            while self.holds(&pass) && news.changed().await.is_ok() {}
        };
        let left = Duration::from_millis(pass.until.millis_since(steady()));
        self.closing.run_until_cancelled(tokio::time::timeout(left, revoked)).await;
    }

    fn holds(&self, pass: &Pass) -> bool {
        steady() < pass.until && self.engine.device(&pass.device).is_some_and(|device| !device.revoked)
    }

    fn issued(&self) -> MutexGuard<'_, BTreeMap<Digest, Pass>> {
        self.issued.lock().expect("no holder of the lock panics")
    }
}
