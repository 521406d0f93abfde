//! The desktop's place on the owner's tailnet: through Tailscale's own app, by its LocalAPI, or through the
//! embedded tailscale-rs. Both can be on at once.
//!
//! Invariants:
//! - Nothing waits for Tailscale. It may start late, restart or change address, and listeners follow it.
//! - The daemon only reads Tailscale's own app. The one setting that is ever changed is a Funnel, by a set-up.
//! - While all is well, and without the embedded node, the only lasting timer is the one that renews the certificate.
//! - An auth key is never stored or logged.
//! - Being on the tailnet gives a caller no rights, so nobody asks who a peer is.

#[cfg(all(feature = "test-rig", not(debug_assertions)))]
compile_error!("`test-rig` trusts any relay and control server, so no release may have it");

mod app;
mod embedded;
mod listen;
mod state;

use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use app::Search;
use crossing_model::Problem;
use crossing_protocol::Join;
pub use listen::{Caller, Socket};
use rustls::sign::CertifiedKey;
pub use state::State;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

/// How long a caller waits for a Tailscale that hangs.
const LOOK: Duration = Duration::from_secs(3);

/// Follows Tailscale until it is dropped.
pub struct Tailnet {
    state: watch::Sender<State>,
    looks: mpsc::Sender<oneshot::Sender<()>>,
    embedded: embedded::Embedded,
    _app: AbortOnDropHandle<()>,
}

impl Tailnet {
    /// Returns at once. The embedded node starts again if it was up in this home.
    pub fn start(home: &Path, search: Search) -> Self {
        let state = watch::Sender::new(State::default());
        let (looks, asked) = mpsc::channel(1);
        let app = AbortOnDropHandle::new(tokio::spawn(app::follow(search, asked, state.clone())));
        Self { embedded: embedded::Embedded::resume(home, state.clone()), state, looks, _app: app }
    }

    pub fn watch(&self) -> watch::Receiver<State> {
        self.state.subscribe()
    }

    /// Looks for Tailscale's app now. One that has no address yet gives no sign of having started.
    pub async fn look(&self) {
        let (done, looked) = oneshot::channel();
        let look = async {
            self.looks.send(done).await.ok()?;
            looked.await.ok()
        };
        let _ = tokio::time::timeout(LOOK, look).await;
    }

    /// For a browser that asks for this name.
    pub fn certificate(&self, name: &str) -> Option<Arc<CertifiedKey>> {
        let key = self.state.borrow().key_for(name);
        if key.is_none() {
            // A Tailscale with no network interface may have started unseen.
            let _ = self.looks.try_send(oneshot::channel().0);
        }
        key
    }

    /// Accepts on this port of every tailnet address, now and later, until the receiver is dropped. `taken`
    /// is an address on which the caller listens itself, and may be the unspecified one. The token is cancelled once
    /// each present address has been tried.
    pub fn listen(&self, port: u16, taken: IpAddr) -> (mpsc::Receiver<Caller>, CancellationToken) {
        let ((callers, accepted), opened) = (mpsc::channel(1), CancellationToken::new());
        let opening = Some(Arc::new(opened.clone().drop_guard()));
        tokio::spawn(listen::follow(port, taken, self.state.clone(), callers, opening));
        (accepted, opened)
    }

    /// Starts the embedded node, now and at every later start. The state tells how it fares.
    pub async fn up(&self, join: Join) -> Result<(), Problem> {
        self.embedded.up(join).await
    }

    pub async fn down(&self) -> Result<(), Problem> {
        self.embedded.down().await
    }
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but it is the one crypto library in use")]
fn provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}
