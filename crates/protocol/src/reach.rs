//! How devices can reach the desktop.

use std::net::IpAddr;

use crossing_model::Problem;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Reach {
    /// Each is `HOST:PORT`. Loopback is last.
    pub addresses: Vec<String>,
    /// Some address lies beyond loopback.
    pub by_phone: bool,
    /// Of Tailscale's own app or daemon.
    pub app: Standing,
    /// Of the Tailscale inside Crossing, between `crossing tailscale up` and `down`.
    pub embedded: Option<Standing>,
    pub https: Https,
    /// The port that devices were paired at, while another program has it.
    pub taken_port: Option<u16>,
}

impl Reach {
    /// Where a browser on the tailnet finds the web shell, with no slash at the end.
    pub fn web_shell(&self) -> Option<&str> {
        if let Https::Ready { url } = &self.https { Some(url) } else { None }
    }
}

/// How far one Tailscale has got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Standing {
    /// Not installed, or not running.
    #[default]
    Absent,
    /// Switched off by the owner.
    Stopped,
    Starting,
    NeedsLogin {
        url: Option<String>,
    },
    /// An admin of the tailnet must approve the desktop.
    NeedsApproval,
    Failed {
        problem: Problem,
    },
    Connected {
        ips: Vec<IpAddr>,
        /// By MagicDNS.
        name: Option<String>,
    },
}

/// Whether the web shell is served with the tailnet's certificate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Https {
    /// Only Tailscale's own app can get a certificate, and it is not connected.
    #[default]
    NeedsApp,
    /// The tailnet has MagicDNS or HTTPS certificates switched off.
    Off,
    Fetching,
    /// Tailscale gives the daemon's user no certificate.
    Denied,
    Failed {
        why: String,
    },
    Ready {
        url: String,
    },
}

/// The body of `POST /api/tailscale`. It is no command, since commands are stored and an auth key must not be.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum TailscaleRequest {
    /// Only looks afresh.
    Status,
    Up(Join),
    Down,
}

/// A control server or host name that is left out stays as it was.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Join {
    pub auth_key: Option<String>,
    pub control_url: Option<String>,
    pub hostname: Option<String>,
}
