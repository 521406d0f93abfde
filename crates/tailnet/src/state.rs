//! What is known of the tailnet, and the addresses that follow from it.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use crossing_model::{Code, Problem};
use crossing_protocol::{Https, Reach, Standing};
use rustls::sign::CertifiedKey;

use crate::embedded::Node;

#[derive(Clone, Default)]
pub struct State {
    pub(crate) app: Standing,
    /// The app's addresses that are on a network interface.
    pub(crate) bindable: Vec<IpAddr>,
    /// Those of them that could not be listened on, and why.
    pub(crate) unbound: BTreeMap<SocketAddr, String>,
    /// The name for which the tailnet gives out a certificate.
    pub(crate) certifiable: Option<String>,
    /// The last certificate and its name. It is kept through a failed renewal and a restart of Tailscale.
    pub(crate) certificate: Option<(String, Arc<CertifiedKey>)>,
    /// Why the last fetch gave none.
    pub(crate) refusal: Option<Https>,
    pub(crate) embedded: Option<Standing>,
    pub(crate) node: Option<Arc<Node>>,
}

impl State {
    /// For a daemon that also listens at `local`, on one port. Loopback is the last of them.
    pub fn reach(&self, local: &[SocketAddr]) -> Reach {
        let port = local[0].port();
        if let Some(problem) = self.deafness(port) {
            let app = Standing::Failed { problem };
            return Self { app, bindable: Vec::new(), certifiable: None, ..self.clone() }.reach(local);
        }
        let mut addresses = Vec::new();
        for (ips, name) in self.connected() {
            addresses.extend(ips.iter().map(|ip| SocketAddr::new(*ip, port).to_string()));
            addresses.extend(name.map(|name| format!("{name}:{port}")));
        }
        for address in local.iter().map(ToString::to_string) {
            if !addresses.contains(&address) {
                addresses.push(address);
            }
        }
        let (app, embedded) = (self.app.clone(), self.embedded.clone());
        let (by_phone, https) = (addresses.len() > 1, self.https(port));
        Reach { by_phone, addresses, app, embedded, https, taken_port: None }
    }

    /// Where a browser finds `port`, on a device that knows the desktop as `host`. `None` if that is no
    /// name or address of the desktop's on the tailnet.
    pub fn url_for(&self, host: &str, port: u16) -> Option<String> {
        let ip = host.trim_matches(['[', ']']).parse::<IpAddr>().ok();
        let (ips, name) = self.connected().find(|(ips, name)| {
            ip.is_some_and(|ip| ips.contains(&ip)) || name.is_some_and(|name| name.eq_ignore_ascii_case(host))
        })?;
        match self.https(port) {
            Https::Ready { url } if name == self.certifiable.as_deref() => Some(url),
            _ => Some(format!("http://{}", SocketAddr::new(*ips.first()?, port))),
        }
    }

    pub(crate) fn key_for(&self, name: &str) -> Option<Arc<CertifiedKey>> {
        let (certified, key) = self.certificate.as_ref()?;
        certified.eq_ignore_ascii_case(name).then(|| key.clone())
    }

    /// Why a phone gets no answer at the app's first address, which is the one that its name stands for.
    fn deafness(&self, port: u16) -> Option<Problem> {
        let address = SocketAddr::new(*self.bindable.first()?, port);
        let why = self.unbound.get(&address)?;
        let message = format!("Tailscale is connected, but the daemon cannot listen on {address}: {why}.");
        let hint = "End the program that has that port, or restart Tailscale. Crossing keeps trying.";
        Some(Problem::new(Code::Environment, message).hint(hint))
    }

    fn https(&self, port: u16) -> Https {
        match (&self.app, &self.certifiable, &self.refusal) {
            (Standing::Connected { .. }, None, _) => Https::Off,
            (_, None, _) => Https::NeedsApp,
            (_, Some(_), Some(refusal)) => refusal.clone(),
            (_, Some(name), None) if self.key_for(name).is_none() => Https::Fetching,
            (_, Some(name), None) => Https::Ready { url: format!("https://{name}:{port}") },
        }
    }

    fn connected(&self) -> impl Iterator<Item = (&[IpAddr], Option<&str>)> {
        std::iter::once(&self.app).chain(&self.embedded).filter_map(|standing| match standing {
            Standing::Connected { ips, name } => Some((ips.as_slice(), name.as_deref())),
            _ => None,
        })
    }
}

/// A name comes from the control server and becomes part of URLs and pairing codes.
pub fn dns_name(name: &str) -> Option<String> {
    let name = name.trim_end_matches('.');
    let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    (plain && name.contains('.')).then(|| name.to_ascii_lowercase())
}

/// So does a login URL, which is opened in a browser.
pub fn login_url(url: &str) -> Option<String> {
    (url.starts_with("https://") || url.starts_with("http://")).then(|| url.to_owned())
}
