//! One port on every tailnet address, whichever they are.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use tokio::io::DuplexStream;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, watch};
use tokio_util::either::Either;
use tokio_util::sync::DropGuard;
use tokio_util::task::AbortOnDropHandle;

use crate::State;
use crate::embedded::Node;

const FIRST_RETRY: Duration = Duration::from_millis(50);
/// Tailscale names an address a moment before its interface has it.
const GRACE: Duration = Duration::from_secs(2);
const LAST_RETRY: Duration = Duration::from_secs(60);

pub type Socket = Either<TcpStream, DuplexStream>;

/// Held until a first try to listen has ended.
pub type Opening = Option<Arc<DropGuard>>;

pub struct Caller {
    pub socket: Socket,
    pub ip: IpAddr,
}

impl Caller {
    /// Waits for the next one.
    pub async fn at(listener: &TcpListener) -> Self {
        loop {
            match listener.accept().await {
                Ok((socket, from)) => {
                    // It fails only for a socket that is closed already.
                    let _ = socket.set_nodelay(true);
                    return Self { socket: Either::Left(socket), ip: from.ip() };
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(FIRST_RETRY).await;
                }
            }
        }
    }
}

pub async fn follow(
    port: u16,
    taken: IpAddr,
    shared: watch::Sender<State>,
    callers: mpsc::Sender<Caller>,
    mut opening: Opening,
) {
    let mut state = shared.subscribe();
    let is_taken = |ip: &IpAddr| *ip == taken || taken.is_unspecified() && (taken.is_ipv6() || ip.is_ipv4());
    let mut bound = BTreeMap::new();
    let mut embedded: Option<(Arc<Node>, AbortOnDropHandle<()>)> = None;
    loop {
        let State { bindable, node, .. } = state.borrow_and_update().clone();
        bound.retain(|ip, task: &mut AbortOnDropHandle<()>| bindable.contains(ip) && !task.is_finished());
        for ip in bindable.into_iter().filter(|ip| !is_taken(ip)) {
            let address = SocketAddr::new(ip, port);
            let start = || tokio::spawn(accept(address, shared.clone(), callers.clone(), opening.clone()));
            bound.entry(ip).or_insert_with(|| AbortOnDropHandle::new(start()));
        }
        if embedded.as_ref().map(|(node, _)| Arc::as_ptr(node)) != node.as_ref().map(Arc::as_ptr) {
            embedded = node.map(|node| (node.clone(), node.listen(port, callers.clone(), opening.clone())));
        }
        opening = None;
        tokio::select! {
            () = callers.closed() => return,
            _ = state.changed() => {}
        }
    }
}

async fn accept(
    address: SocketAddr,
    state: watch::Sender<State>,
    callers: mpsc::Sender<Caller>,
    opening: Opening,
) {
    let Some(listener) = bind(address, &state, opening).await else { return };
    state.send_if_modified(|state| state.unbound.remove(&address).is_some());
    while callers.send(Caller::at(&listener).await).await.is_ok() {}
}

/// Only the first address is never given up, since a system with IPv6 switched off never gets the second.
async fn bind(
    address: SocketAddr,
    state: &watch::Sender<State>,
    mut opening: Opening,
) -> Option<TcpListener> {
    let mut retry = FIRST_RETRY;
    loop {
        let error = match TcpListener::bind(address).await {
            Ok(listener) => return Some(listener),
            Err(error) => error,
        };
        drop(opening.take());
        if retry > GRACE || error.kind() != ErrorKind::AddrNotAvailable {
            let why = error.to_string();
            if state.send_if_modified(|state| state.unbound.insert(address, why.clone()) != Some(why)) {
                tracing::warn!(%address, %error, "cannot listen on the tailnet");
            }
        }
        if retry == LAST_RETRY && state.borrow().bindable.first() != Some(&address.ip()) {
            return None;
        }
        retry = LAST_RETRY.min(retry * 2);
        tokio::time::sleep(retry).await;
    }
}
