//! Where a desktop is dialled, and why it may not answer.

use std::net::{IpAddr, SocketAddr};

use crossing_link::{Desktop, MAX_ADDRESSES, in_tailnet};
use crossing_protocol::Outage;

/// The address that answered comes first, then those that the desktop has now. Older ones stay behind them, since
/// a desktop does not list its tailnet's while Tailscale is off. Its loopback is of no use from elsewhere.
pub fn learn(known: &Desktop, answered: &str, told: &[String]) -> Desktop {
    let told = told.iter().filter(|address| !is_loopback(address));
    let mut addresses = vec![answered.to_owned()];
    for address in told.chain(&known.addresses) {
        if addresses.len() < MAX_ADDRESSES && !addresses.contains(address) {
            addresses.push(address.clone());
        }
    }
    Desktop { addresses, fingerprint: known.fingerprint.clone() }
}

/// By this device's network interfaces. Nothing is sent to find out.
pub fn outage(desktop: &Desktop) -> Outage {
    let Ok(interfaces) = if_addrs::get_if_addrs() else { return Outage::NotAnswering };
    let usable = interfaces.iter().filter(|it| !it.is_loopback() && !it.is_link_local());
    diagnose(&desktop.addresses, &usable.map(|it| (it.name.as_str(), it.ip())).collect::<Vec<_>>())
}

/// `addresses` are in the order that `learn` gives. `interfaces` are this device's, each with one address.
pub fn diagnose(addresses: &[String], interfaces: &[(&str, IpAddr)]) -> Outage {
    let is_tunnel = |name: &str| ["tailscale", "tun", "utun"].iter().any(|kind| name.starts_with(kind));
    // Carriers give out Tailscale's IPv4 range too, but not on a tunnel.
    let on_tailnet = interfaces.iter().any(|(name, ip)| in_tailnet(*ip) && (ip.is_ipv6() || is_tunnel(name)));
    if addresses.first().is_some_and(|address| is_loopback(address)) {
        Outage::NotAnswering
    } else if interfaces.iter().all(|(name, _)| is_tunnel(name)) {
        Outage::NoNetwork
    } else if !on_tailnet && addresses.iter().any(|address| needs_tailscale(address)) {
        Outage::TailscaleOff
    } else {
        Outage::NotAnswering
    }
}

fn is_loopback(address: &str) -> bool {
    address.parse().is_ok_and(|address: SocketAddr| address.ip().is_loopback())
}

fn needs_tailscale(address: &str) -> bool {
    address.parse().map_or_else(|_| address.contains(".ts.net:"), |it: SocketAddr| in_tailnet(it.ip()))
}
