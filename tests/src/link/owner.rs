//! A desk's daemon, called through `client` or in plain HTTP.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, LazyLock};

use crossing_client::Connection;
use crossing_link::{DeviceKey, PairingCode};
use crossing_model::{Code, Decision, DeviceKind, Problem, ProjectId, SignedVerdict, Verdict};
use crossing_protocol::{
    CardView, Challenge, Command, DesktopView, ProjectCommand, Reply, SessionRequest, View, ViewKey,
};
use serde_json::{Value, json};

use crate::harness::{Desk, PATIENCE, feature};

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<tokio::runtime::Runtime> =
        LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());
    RUNTIME.block_on(async { tokio::time::timeout(PATIENCE, work).await.expect("it ends") })
}

/// A desk's daemon, called as its CLI.
pub struct Owner {
    pub desk: Desk,
    pub cli: Connection,
    pub project: ProjectId,
    pub address: String,
}

impl Owner {
    pub fn new() -> Self {
        Self::at(Desk::new())
    }

    pub fn at(desk: Desk) -> Self {
        let cli = block_on(Connection::local(&desk.home)).unwrap();
        let address = code(&cli).desktop.addresses.remove(0);
        Self { project: desktop(&cli).projects.remove(0).id, desk, cli, address }
    }

    pub fn implement(&self, features: &[&str]) {
        self.desk.start(&features.iter().map(|id| feature(id, json!({}))).collect::<Vec<_>>());
        self.desk.wait();
    }

    pub fn card(&self, feature: &str) -> CardView {
        match block_on(self.cli.view(&ViewKey::Card(self.project.clone(), feature.into()))) {
            Ok(View::Card(card)) => *card,
            other => panic!("{other:?}"),
        }
    }

    /// On the feature as it is now.
    pub fn verdict(&self, feature: &str, decision: Decision, note: &str) -> Verdict {
        let card = self.card(feature);
        let (commit, evidence) = (card.feature.commit.unwrap(), card.evidence_digest.unwrap());
        Verdict {
            feature: feature.into(),
            commit,
            evidence,
            decision,
            note: note.into(),
            pictures: Vec::new(),
        }
    }

    pub fn of_project(&self, command: ProjectCommand) -> Command {
        Command::Project { project: self.project.clone(), stops_seen: 0, command }
    }

    pub fn command(&self, command: Command) -> Reply {
        block_on(self.cli.command(command)).unwrap()
    }

    pub fn phone(&self) -> (Connection, Arc<DeviceKey>) {
        let key = Arc::new(DeviceKey::generate());
        (block_on(Connection::pair(&code(&self.cli), key.clone(), "Phone", DeviceKind::Phone)).unwrap(), key)
    }

    pub(super) fn give(&self, device: &Connection, verdict: SignedVerdict) -> Result<(), Code> {
        let command = self.of_project(ProjectCommand::Verdicts { verdicts: vec![verdict] });
        outcome(block_on(device.command(command)))
    }

    /// Plain HTTP, exactly as written.
    pub(super) fn http(&self, line: &str, headers: &[&str], body: &str) -> Answer {
        let has = |name| headers.iter().any(|header| header.starts_with(name));
        let mut lines = vec![format!("{line} HTTP/1.0")];
        lines.extend((!has("host")).then(|| format!("host: {}", self.address)));
        lines.extend((!has("content-length")).then(|| format!("content-length: {}", body.len())));
        lines.extend(headers.iter().map(ToString::to_string));
        Answer::to(format!("{}\r\n\r\n{body}", lines.join("\r\n")).as_bytes(), self.dial())
    }

    pub(super) fn dial(&self) -> TcpStream {
        let socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket
    }

    /// The body of `POST /api/session` for `device`, signed by `signer`.
    pub(super) fn proof(&self, device: &DeviceKey, signer: &DeviceKey) -> String {
        let challenge: Challenge =
            serde_json::from_str(&self.http("POST /api/challenge", &[], "").body).unwrap();
        let signature = signer.sign(&challenge.statement());
        json!(SessionRequest { device: device.device_id(), challenge, signature }).to_string()
    }

    pub fn bearer(&self, key: &DeviceKey) -> String {
        let session = self.http("POST /api/session", &[], &self.proof(key, key)).json();
        format!("authorization: Bearer {}", session["token"].as_str().unwrap())
    }
}

pub struct Answer {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Answer {
    /// The request must be one that ends its connection.
    pub fn to(request: &[u8], mut socket: TcpStream) -> Self {
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.write_all(request).unwrap();
        let mut bytes = Vec::new();
        socket.read_to_end(&mut bytes).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Self { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    pub(super) fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{}\n{}", self.head, self.body))
    }

    pub(super) fn refusal(&self) -> (u16, Code) {
        (self.status, serde_json::from_value(self.json()["code"].take()).unwrap())
    }

    pub(super) fn header(&self, name: &str) -> &str {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    }
}

pub fn code(from: &Connection) -> PairingCode {
    block_on(from.invite()).unwrap().link.parse().unwrap()
}

pub fn desktop(connection: &Connection) -> DesktopView {
    match block_on(connection.view(&ViewKey::Desktop)) {
        Ok(View::Desktop(desktop)) => desktop,
        other => panic!("{other:?}"),
    }
}

pub fn outcome<T>(result: Result<T, Problem>) -> Result<(), Code> {
    result.map(drop).map_err(|problem| problem.code)
}

pub fn pair(code: &PairingCode) -> Result<Connection, Problem> {
    block_on(Connection::pair(code, Arc::new(DeviceKey::generate()), "Phone", DeviceKind::Phone))
}
