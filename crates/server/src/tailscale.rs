//! Tells devices how the desktop is reached, and lets them switch the embedded Tailscale.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use crossing_engine::Engine;
use crossing_protocol::{Reach, TailscaleRequest};
use tokio::sync::watch;

use crate::Daemon;
use crate::own_port::Local;
use crate::wire::{Body, Refusal};

pub async fn request(State(daemon): State<Arc<Daemon>>, body: Body<4096>) -> Result<Json<Reach>, Refusal> {
    match body.json()? {
        TailscaleRequest::Status => {}
        TailscaleRequest::Up(join) => daemon.places.tailnet.up(join).await?,
        TailscaleRequest::Down => daemon.places.tailnet.down().await?,
    }
    Ok(Json(daemon.reach().await))
}

impl Daemon {
    /// After a fresh look.
    pub(crate) async fn reach(&self) -> Reach {
        self.places.tailnet.look().await;
        self.local.borrow().reach(&self.places.tailnet.watch().borrow())
    }
}

/// Puts every change into the desktop's view.
pub async fn publish(
    engine: Engine,
    mut state: watch::Receiver<crossing_tailnet::State>,
    mut local: watch::Receiver<Local>,
) {
    loop {
        let reach = local.borrow_and_update().reach(&state.borrow_and_update());
        engine.set_reach(reach).await;
        tokio::select! {
            Ok(()) = state.changed() => {}
            Ok(()) = local.changed() => {}
            else => return,
        }
    }
}
