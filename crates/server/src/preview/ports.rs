//! Gives each build a port that no other build has had, since a browser keeps service workers, caches and storage
//! by port. The ports come round again only after 8,000 builds.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crossing_link::random;
use crossing_model::{Code, Problem};
use crossing_protocol::WhichBuild;
use serde::{Deserialize, Serialize};

/// Apart from those that the device API picks: a browser keeps the web shell's key for such a port.
const PORTS: Range<u16> = 12_000..20_000;

/// The file that carries the ledger over a restart.
pub struct Ports(PathBuf);

#[derive(Serialize, Deserialize)]
pub struct Ledger {
    last: u16,
    given: Vec<(WhichBuild, u16)>,
}

impl Ports {
    pub fn at(home: &Path) -> Self {
        Self(home.join("previews.json"))
    }

    /// A new ledger starts anywhere, so that two homes on one machine do not meet.
    pub fn read(&self) -> Ledger {
        let stored = std::fs::read(&self.0).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let anywhere = PORTS.start + u16::from_le_bytes(random()) % (PORTS.end - PORTS.start);
        stored.unwrap_or(Ledger { last: anywhere, given: Vec::new() })
    }

    pub fn write(&self, ledger: &Ledger) -> Result<(), Problem> {
        crossing_private::write(&self.0, serde_json::to_vec(ledger).expect("it is JSON")).map_err(|error| {
            Problem::new(Code::Environment, format!("Cannot write {}: {error}.", self.0.display()))
                .hint("Check that the disk has room.")
        })
    }
}

impl Ledger {
    /// The port that the build has had, and then the unused ones.
    pub fn choices(&self, build: &WhichBuild) -> impl Iterator<Item = u16> + use<> {
        let taken: Vec<u16> = self.given.iter().map(|(_, port)| *port).collect();
        let unused = (self.last + 1..PORTS.end).chain(PORTS).filter(move |port| !taken.contains(port));
        self.port_of(build).into_iter().chain(unused)
    }

    pub fn give(&mut self, build: &WhichBuild, port: u16, is_there: impl Fn(&WhichBuild) -> bool) {
        if self.port_of(build) != Some(port) {
            self.given.retain(|(other, _)| other != build && is_there(other));
            self.given.push((build.clone(), port));
            self.last = port;
        }
    }

    fn port_of(&self, build: &WhichBuild) -> Option<u16> {
        self.given.iter().find(|(other, _)| other == build).map(|(_, port)| *port)
    }
}
