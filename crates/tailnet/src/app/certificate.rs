//! Keeps the tailnet's certificate fresh. Tailscale renews it in the last third of its life, but only if asked.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crossing_protocol::Https;
use hyper::StatusCode;
use rustls::pki_types::pem::PemObject as _;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use tokio::sync::watch;

use super::local_api::{Error, LocalApi};
use super::pause;
use crate::State;

const RENEWAL: Duration = Duration::from_secs(12 * 3600);
/// Doubled with each failure, since Let's Encrypt locks out whoever fails five times in an hour.
const FIRST_RETRY: Duration = Duration::from_secs(120);

/// `wish` ticks at every look at Tailscale.
pub async fn keep(mut wish: watch::Receiver<Option<(LocalApi, String)>>, state: &watch::Sender<State>) {
    // By the wall clock, since a timer stands still while the desktop sleeps.
    let mut next: Option<(String, SystemTime)> = None;
    let mut retry = FIRST_RETRY;
    loop {
        let wanted = wish.borrow_and_update().clone();
        next = next.filter(|(name, due)| {
            // Only a clock that was set back leaves longer to wait than the longest wait.
            let waits = due.duration_since(SystemTime::now()).is_ok_and(|left| left <= RENEWAL);
            waits && wanted.as_ref().is_some_and(|(_, wanted)| wanted == name)
        });
        if let (Some((api, name)), None) = (wanted, &next) {
            let fetched = fetch(&api, &name).await;
            let wait;
            (wait, retry) = match &fetched {
                Ok(_) => (Some(renewal()), FIRST_RETRY),
                // Naming an operator is news on the bus, and asking again costs nothing.
                Err(Https::Denied) => (None, retry),
                Err(_) => (Some(retry), RENEWAL.min(retry * 2)),
            };
            next = wait.map(|wait| (name.clone(), SystemTime::now() + wait));
            state.send_modify(|state| match fetched {
                Ok(key) => (state.certificate, state.refusal) = (Some((name, Arc::new(key))), None),
                Err(refusal) => state.refusal = Some(refusal),
            });
        }
        let wait = next.as_ref().map(|(_, due)| due.duration_since(SystemTime::now()).unwrap_or_default());
        tokio::select! {
            changed = wish.changed() => if changed.is_err() { return },
            Some(()) = pause(wait) => {}
        }
    }
}

fn renewal() -> Duration {
    #[cfg(feature = "test-rig")]
    if let Some(millis) = std::env::var("CROSSING_RENEWAL_MILLIS").ok().and_then(|it| it.parse().ok()) {
        return Duration::from_millis(millis);
    }
    RENEWAL
}

async fn fetch(api: &LocalApi, name: &str) -> Result<CertifiedKey, Https> {
    let pem = api.certificate(name).await.map_err(|error| match error {
        Error::Refused { status, .. } if status == StatusCode::FORBIDDEN => Https::Denied,
        error => failed(error),
    })?;
    let chain = CertificateDer::pem_slice_iter(&pem).collect::<Result<_, _>>().map_err(failed)?;
    let key = PrivateKeyDer::from_pem_slice(&pem).map_err(failed)?;
    CertifiedKey::from_der(chain, key, &crate::provider()).map_err(failed)
}

fn failed(why: impl std::fmt::Display) -> Https {
    Https::Failed { why: why.to_string() }
}
