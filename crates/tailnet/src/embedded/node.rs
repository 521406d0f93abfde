//! Hands the connections of tailscale-rs to the daemon's own runtime, as streams that behave like sockets.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{FusedFuture as _, FutureExt as _, try_join_all};
use tailscale::Device;
use tailscale::netstack::{TcpListener, TcpStream};
use tokio::io::{AsyncReadExt as _, AsyncWriteExt as _, DuplexStream};
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::either::Either;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::listen::{Caller, Opening};

const BUFFER_BYTES: usize = 32 << 10;
/// Its TCP never gives up on a peer that has gone.
const STALLED: Duration = Duration::from_secs(120);
/// A read that is given up stays in its stack, which panics if the closed socket is then reset. So the peer has this
/// long to answer the last bytes, which ends the read.
const LINGER: Duration = Duration::from_secs(5);

pub struct Node {
    pub(super) device: Device,
    pub(super) ips: Vec<IpAddr>,
    pub(super) runtime: Handle,
    /// A listener has ended, as it does if the network stack panics.
    pub(super) deaf: CancellationToken,
}

impl Node {
    /// When the node ends, so does every stream that it has handed over.
    pub fn listen(
        self: &Arc<Self>,
        port: u16,
        callers: mpsc::Sender<Caller>,
        opening: Opening,
    ) -> AbortOnDropHandle<()> {
        let node = self.clone();
        AbortOnDropHandle::new(self.runtime.spawn(async move {
            let serve = async {
                let bind = |ip: &IpAddr| node.device.tcp_listen(SocketAddr::new(*ip, port));
                let listeners = try_join_all(node.ips.iter().map(bind)).await?;
                drop(opening);
                try_join_all(listeners.iter().map(|listener| accept(listener, &callers))).await
            };
            if serve.await.is_err() {
                node.deaf.cancel();
            }
        }))
    }
}

async fn accept(listener: &TcpListener, callers: &mpsc::Sender<Caller>) -> Result<(), tailscale::Error> {
    loop {
        let stream = listener.accept().await?;
        let (near, far) = tokio::io::duplex(BUFFER_BYTES);
        let caller = Caller { socket: Either::Right(far), ip: stream.remote_addr().ip() };
        tokio::spawn(carry(stream, near));
        if callers.send(caller).await.is_err() {
            return Ok(());
        }
    }
}

async fn carry(stream: TcpStream, near: DuplexStream) -> io::Result<()> {
    let (mut from_daemon, mut to_daemon) = tokio::io::split(near);
    let inward = async {
        // Only the peer's failure is an error. If the daemon reads no more, its answer may still be on its way out.
        loop {
            let bytes = stream.recv_bytes().await?;
            if bytes.is_empty() || to_daemon.write_all(&bytes).await.is_err() {
                return to_daemon.shutdown().await;
            }
        }
    };
    let outward = async {
        let (mut buffer, mut last_sent) = (vec![0; BUFFER_BYTES], Instant::now());
        loop {
            let length = from_daemon.read(&mut buffer).await?;
            if length == 0 {
                return io::Result::Ok(last_sent);
            }
            let mut sent = 0;
            while sent < length {
                sent += timeout(STALLED, stream.send(&buffer[sent..length])).await??;
            }
            last_sent = Instant::now();
        }
    };
    let mut inward = pin!(inward.fuse());
    let last_sent = tokio::select! {
        Err(error) = &mut inward => return Err(error),
        ended = outward => ended?,
    };
    if inward.is_terminated() { Ok(()) } else { timeout_at(last_sent + LINGER, inward).await? }
}
