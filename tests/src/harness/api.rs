//! The daemon's routes in plain HTTP, as a browser on the desktop calls them, for a caller that counts the bytes.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use crossing_link::{DeviceKey, LocalDaemon};
use crossing_protocol::{Challenge, SessionRequest};
use serde_json::{Value, json};

use super::{Desk, PATIENCE};

pub struct Api {
    address: String,
    key: DeviceKey,
    token: String,
    pub project: String,
}

impl Api {
    /// As the desk's CLI.
    pub fn of(desk: &Desk) -> Self {
        let LocalDaemon { mut desktop, key } = LocalDaemon::read(&desk.home).unwrap().unwrap();
        let mut api =
            Self { address: desktop.addresses.remove(0), key, token: String::new(), project: String::new() };
        api.token = api.post("session", &api.proof(&api.key))["token"].as_str().unwrap().to_owned();
        let desktop: Value = api.get("views/desktop").parse().unwrap();
        api.project = desktop["view"]["projects"][0]["id"].as_str().unwrap().to_owned();
        api
    }

    /// The body of `session`.
    pub fn proof(&self, key: &DeviceKey) -> Value {
        let challenge: Challenge = serde_json::from_value(self.post("challenge", &Value::Null)).unwrap();
        json!(SessionRequest {
            device: key.device_id(),
            signature: key.sign(&challenge.statement()),
            challenge
        })
    }

    #[track_caller]
    pub fn get(&self, route: &str) -> String {
        std::io::read_to_string(self.call("GET", &format!("/api/{route}"), &[])).unwrap()
    }

    #[track_caller]
    pub fn post(&self, route: &str, body: &Value) -> Value {
        serde_json::from_reader(self.call("POST", &format!("/api/{route}"), body.to_string().as_bytes()))
            .unwrap()
    }

    /// The bytes that an open app is sent because of `change`.
    pub fn traffic(&self, desk: &Desk, change: impl FnOnce()) -> u64 {
        let mut lines = self.call("GET", "/api/changes?edits=1", &[]).lines().map(Result::unwrap);
        lines.next().unwrap();
        change();
        let end = crossing_link::random_text();
        desk.ok(&["idea", "add", &format!("Until {end}")]);
        let mut bytes = 0;
        lines
            .find(|line| {
                bytes += line.len() as u64;
                line.contains(&end)
            })
            .unwrap();
        bytes
    }

    /// The body of a success. In HTTP/1.0, so that it is in no chunks and ends with its connection.
    #[track_caller]
    pub fn call(&self, method: &str, path: &str, body: &[u8]) -> BufReader<TcpStream> {
        let Self { address, token, .. } = self;
        let head = format!(
            "{method} {path} HTTP/1.0\r\nHost: {address}\r\nAuthorization: Bearer {token}\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        let mut stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        let mut answer = BufReader::new(stream);
        let head: Vec<_> =
            answer.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        assert!(head[0].contains(" 200 "), "{path}: {} {:?}", head[0], std::io::read_to_string(answer));
        answer
    }
}
