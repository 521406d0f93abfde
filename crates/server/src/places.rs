//! Where the daemon listens: on loopback, on the address that `--listen` names, and on the tailnet.

use std::fmt;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};
use crossing_engine::Engine;
use crossing_link::random;
use crossing_model::{Code, Problem};
use crossing_tailnet::Tailnet;
use tokio::net::TcpListener;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::server::{ClientHello, ResolvesServerCert};
use tokio_rustls::rustls::sign::CertifiedKey;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use crate::listener::Door;

#[derive(Clone)]
pub struct Places {
    ip: IpAddr,
    pub tailnet: Arc<Tailnet>,
    tls: Arc<ServerConfig>,
    engine: Engine,
    pub closing: CancellationToken,
    pub tasks: TaskTracker,
}

/// A port that is taken, and not served yet.
pub struct Bound {
    listeners: Vec<TcpListener>,
    pub address: SocketAddr,
    pub loopback: SocketAddr,
}

/// One port in every place. It is served until this is dropped.
pub struct Port {
    number: u16,
    tailnet: Arc<Tailnet>,
    opened: CancellationToken,
    _closing: DropGuard,
}

impl Places {
    pub fn new(ip: IpAddr, tailnet: Tailnet, pinned: &ServerConfig, engine: Engine) -> Self {
        let (tailnet, mut tls) = (Arc::new(tailnet), pinned.clone());
        tls.cert_resolver = Arc::new(Certificates { pinned: tls.cert_resolver, tailnet: tailnet.clone() });
        let (closing, tasks) = (CancellationToken::new(), TaskTracker::new());
        Self { ip, tailnet, tls: Arc::new(tls), engine, closing, tasks }
    }

    /// On `wish` if that is free. The router is given a `Peer`, and must admit or refuse callers itself.
    pub async fn listen(&self, wish: Option<u16>, router: Router) -> Result<Port, Problem> {
        Ok(self.serve(self.bind(wish.into_iter().chain(quiet_ports())).await?, router))
    }

    /// The first of these that is free. No job can reach it.
    pub async fn bind(&self, ports: impl Iterator<Item = u16>) -> Result<Bound, Problem> {
        let mut failure = (SocketAddr::new(self.ip, 0), io::Error::from(io::ErrorKind::AddrInUse));
        for address in ports.map(|port| SocketAddr::new(self.ip, port)) {
            match Bound::at(address).await {
                Ok(bound) => {
                    self.engine.sandbox().forbid_port(address.port());
                    return Ok(bound);
                }
                Err(error) => failure = (address, error),
            }
        }
        Err(Problem::new(Code::Environment, format!("Cannot listen on {}: {}.", failure.0, failure.1))
            .hint("Give `--listen` an address of this machine and a free port, or leave it out."))
    }

    pub fn serve(&self, bound: Bound, router: Router) -> Port {
        let (number, closing) = (bound.address.port(), self.closing.child_token());
        let door = Door::new(router, self.tls.clone(), closing.clone(), self.tasks.clone());
        let (callers, opened) = self.tailnet.listen(number, self.ip);
        door.open(bound.listeners, callers);
        Port { number, tailnet: self.tailnet.clone(), opened, _closing: closing.drop_guard() }
    }

    pub fn only_on(self, ip: IpAddr) -> Self {
        Self { ip, ..self }
    }

    pub async fn serve_off_the_tailnet(self, bound: Bound, router: Router) {
        let closing = self.closing.child_token();
        let door = Door::new(router, self.tls, closing.clone(), self.tasks);
        let _closing = closing.drop_guard();
        futures_util::future::join_all(bound.listeners.into_iter().map(|it| door.clone().accept(it))).await;
    }
}

/// Below the ports that Linux and macOS give to outgoing connections, so they are likely to stay free.
pub fn quiet_ports() -> impl Iterator<Item = u16> {
    std::iter::repeat_with(|| 20_000 + u16::from_le_bytes(random()) % 10_000).take(32)
}

impl Bound {
    async fn at(address: SocketAddr) -> io::Result<Self> {
        let mut listeners = vec![TcpListener::bind(address).await?];
        let loopback = match address.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            _ => Ipv4Addr::LOCALHOST.into(),
        };
        let loopback = SocketAddr::new(loopback, address.port());
        if loopback != address && !address.ip().is_unspecified() {
            listeners.push(TcpListener::bind(loopback).await?);
        }
        Ok(Self { listeners, address, loopback })
    }

    /// Those that a device can dial, apart from the tailnet's.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        let outer = (self.listeners.len() > 1).then_some(self.address);
        outer.into_iter().chain([self.loopback]).collect()
    }
}

impl Port {
    pub fn number(&self) -> u16 {
        self.number
    }

    /// Where the browser of the device that sent these headers finds this port, with no slash at the end.
    /// It waits until the port is open on the tailnet, since a browser tries only once.
    pub async fn url_for(&self, headers: &HeaderMap) -> String {
        self.opened.cancelled().await;
        let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()?.parse::<Authority>().ok());
        let host = host.as_ref().map_or("127.0.0.1", Authority::host);
        let on_tailnet = self.tailnet.watch().borrow().url_for(host, self.number);
        on_tailnet.unwrap_or_else(|| format!("http://{host}:{}", self.number))
    }
}

/// A browser names the host that it wants, and gets the tailnet's certificate. An app names none.
struct Certificates {
    pinned: Arc<dyn ResolvesServerCert>,
    tailnet: Arc<Tailnet>,
}

impl ResolvesServerCert for Certificates {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let named = hello.server_name().and_then(|name| self.tailnet.certificate(name));
        named.or_else(|| self.pinned.resolve(hello))
    }
}

impl fmt::Debug for Certificates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Certificates")
    }
}
