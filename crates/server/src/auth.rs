//! Pairing, proving a key, and the check in front of every other route.

use std::sync::{Arc, MutexGuard};

use axum::extract::{Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::Response;
use axum::{Extension, Json};
use crossing_clock::{of_steady, steady};
use crossing_link::{Desktop, Invitations, PairingCode};
use crossing_model::{Code, Device, Problem, PublicKey, Signature};
use crossing_protocol::{Challenge, Invitation, PairRequest, Session, SessionRequest};

use crate::Daemon;
use crate::origin::Peer;
use crate::seats::Seat;
use crate::wire::{Body, Refusal};

/// All that a stranger can make the daemon read.
type Proof = Body<4096>;

/// Hands the caller's `Device` to the handler, before any of the body is read.
pub async fn require_device(
    State(daemon): State<Arc<Daemon>>,
    Extension(seat): Extension<Seat>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let authorization = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let token = authorization.and_then(|value| value.strip_prefix("Bearer "));
    let device = token.and_then(|token| daemon.gate.bearer(token, steady(), |id| daemon.engine.device(id)));
    let device = device.ok_or_else(unpaired)?;
    device.check_paired()?;
    seat.belongs_to(device.id.clone());
    request.extensions_mut().insert(device);
    Ok(next.run(request).await)
}

pub async fn refuse_connector(
    Extension(caller): Extension<Device>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    caller.check_not_connector()?;
    Ok(next.run(request).await)
}

pub async fn challenge(State(daemon): State<Arc<Daemon>>) -> Json<Challenge> {
    Json(Challenge { nonce: daemon.gate.nonce(steady()) })
}

pub async fn session(State(daemon): State<Arc<Daemon>>, body: Proof) -> Result<Json<Session>, Refusal> {
    let SessionRequest { device, challenge, signature } = body.json()?;
    let device = daemon.engine.device(&device).ok_or_else(unpaired)?;
    check(&device.key, &challenge, &signature)?;
    device.check_paired()?;
    daemon.gate.spend(&challenge.nonce, steady())?;
    Ok(daemon.session_for(device))
}

pub async fn pair(
    State(daemon): State<Arc<Daemon>>,
    Extension(peer): Extension<Peer>,
    body: Proof,
) -> Result<Json<Session>, Refusal> {
    let PairRequest { secret, name, kind, key, challenge, signature } = body.json()?;
    check(&key, &challenge, &signature)?;
    // A stale nonce must not cost the owner the secret, and a wrong secret must not cost the daemon memory.
    daemon.gate.check(&challenge.nonce, steady())?;
    let may_verify =
        daemon.invitations().redeem(&secret, peer.ip, steady(), |id| daemon.engine.device(id))?;
    daemon.gate.spend(&challenge.nonce, steady())?;
    Ok(daemon.session_for(daemon.engine.pair(name, kind, key, may_verify).await?))
}

pub async fn invite(
    State(daemon): State<Arc<Daemon>>,
    Extension(from): Extension<Device>,
) -> Json<Invitation> {
    let reach = daemon.reach().await;
    let (secret, expires_at) = daemon.invitations().issue(&from, steady());
    // In the fragment, which a browser sends to no server and puts in no Referer.
    let web_link = format!("http://{}/#pair={secret}", daemon.local.borrow().loopback);
    let desktop = Desktop { addresses: reach.addresses.clone(), fingerprint: daemon.fingerprint.clone() };
    let code = PairingCode { desktop, secret };
    let phone_link = reach.web_shell().map_or_else(|| code.to_string(), |url| code.for_browser(url));
    Json(Invitation { link: code.to_string(), web_link, phone_link, expires_at: of_steady(expires_at) })
}

impl Daemon {
    fn session_for(&self, device: Device) -> Json<Session> {
        Json(Session { token: self.gate.token(&device, steady()), device })
    }

    fn invitations(&self) -> MutexGuard<'_, Invitations> {
        self.invitations.lock().expect("no holder of the lock panics")
    }
}

fn check(key: &PublicKey, challenge: &Challenge, signature: &Signature) -> Result<(), Problem> {
    if key.signed(challenge.statement().as_bytes(), signature) {
        return Ok(());
    }
    Err(Problem::new(Code::BadSignature, "The challenge was not signed with this device's key."))
}

fn unpaired() -> Problem {
    Problem::new(Code::Unpaired, "This device is not paired with the desktop.")
        .hint("Run `crossing pair` on the desktop.")
}
