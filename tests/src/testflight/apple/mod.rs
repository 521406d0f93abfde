//! A stand-in for App Store Connect, on loopback.
//!
//! It checks each token, gives lists two to a page, and refuses what the real service is documented or reported to
//! refuse. Whatever breaks the protocol is kept as a complaint, which fails the test.

mod builds;
mod documents;
mod schema;
mod testers;
mod token;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

pub use self::builds::{Build, PART_BYTES, Upload};
use self::documents::{Reply, Request, date, error, resource};
pub use self::schema::Schema;
pub use self::testers::Group;
pub use self::token::{ISSUER, KEY_ID, Key};
use crate::stand_ins::Server;

pub const APP: &str = "6400000001";
pub const BUNDLE_ID: &str = "com.example.notes";
pub const OWNER: &str = "owner@example.invalid";

#[derive(Default)]
pub struct World {
    pub url: String,
    pub uploads: Vec<Upload>,
    pub builds: Vec<Build>,
    pub groups: Vec<Group>,
    /// Oldest first, each with its crash log.
    feedback: Vec<(Value, String)>,
    /// Each is used once.
    pub faults: Vec<Fault>,
    /// It is used once.
    pub cut: Option<Cut>,
    /// The part at this offset gets no answer.
    pub stall_at: Option<usize>,
    /// Links to the parts of the uploads before this one are refused.
    pub links_expired_before: usize,
    pub reject_next: bool,
    /// Until then, a build that is in a group is still not installable.
    pub withhold: bool,
    /// Where lists say that they go on.
    pub next_origin: Option<String>,
    /// As `METHOD /path`.
    pub requests: Vec<String>,
    complaints: Vec<String>,
}

pub struct Fault {
    /// The start of `METHOD /path`.
    pub request: &'static str,
    pub status: u16,
    /// The request is carried out, and only its reply is lost.
    pub done: bool,
}

/// A request that gets no answer.
#[derive(Clone, Debug)]
pub struct Cut {
    /// As `METHOD /path`.
    pub request: String,
    /// How many of the same come before it.
    pub earlier: usize,
    /// It is carried out.
    pub done: bool,
}

struct Service {
    world: Mutex<World>,
    key: Key,
    schema: Option<Schema>,
}

pub struct Apple {
    service: Arc<Service>,
    _server: Server,
}

impl Apple {
    pub fn start() -> Self {
        let service = Arc::new(Service { world: Mutex::default(), key: Key::new(), schema: Schema::load() });
        let server = Server::of(Router::new().fallback(answer).with_state(service.clone()));
        service.world.lock().unwrap().url.clone_from(&server.url);
        Self { service, _server: server }
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.service.world.lock().unwrap()
    }

    pub fn key(&self) -> &Key {
        &self.service.key
    }

    pub fn count(&self, request: &str) -> usize {
        self.world().requests.iter().filter(|it| it.starts_with(request)).count()
    }

    pub fn fail(&self, request: &'static str, status: u16) {
        self.world().faults.push(Fault { request, status, done: false });
    }

    pub fn lose_reply(&self, request: &'static str) {
        self.world().faults.push(Fault { request, status: 500, done: true });
    }
}

impl Drop for Apple {
    fn drop(&mut self) {
        let world = self.service.world.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if std::thread::panicking() {
            eprintln!("Apple was asked {:#?}\nand complains {:#?}", world.requests, world.complaints);
        } else {
            assert_eq!(world.complaints, [""; 0]);
        }
    }
}

async fn answer(
    State(service): State<Arc<Service>>,
    Query(query): Query<BTreeMap<String, String>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    bytes: Bytes,
) -> Response {
    let request = Request { method, uri, query, body: serde_json::from_slice(&bytes).unwrap_or_default() };
    let response = match service.cut(&request) {
        Some(cut) => {
            if cut.done {
                service.answer(&request, &headers, &bytes);
            }
            service.world.lock().unwrap().cut = None;
            None
        }
        None => service.answer(&request, &headers, &bytes),
    };
    match response {
        Some(response) => response,
        None => std::future::pending().await,
    }
}

impl Service {
    fn cut(&self, request: &Request) -> Option<Cut> {
        let (world, name) = (self.world.lock().unwrap(), request.name());
        let earlier = world.requests.iter().filter(|it| **it == name).count();
        world.cut.clone().filter(|cut| cut.request == name && cut.earlier == earlier)
    }

    fn answer(&self, request: &Request, headers: &HeaderMap, bytes: &[u8]) -> Option<Response> {
        let mut world = self.world.lock().unwrap();
        let name = request.name();
        world.requests.push(name.clone());
        let fault = world.faults.iter().position(|fault| name.starts_with(fault.request));
        let fault = fault.map(|index| world.faults.remove(index));
        let status = |status| StatusCode::from_u16(status).unwrap();
        let path: Vec<_> = request.uri.path().split('/').skip(1).collect();
        if path[0] != "v1" {
            if headers.contains_key("authorization") {
                world.complaints.push(format!("{name} was sent a token"));
            }
            return match (fault, &path[..]) {
                (Some(fault), _) => Some(status(fault.status).into_response()),
                (_, ["parts", upload, offset]) => {
                    let taken =
                        world.take_part(upload.parse().unwrap(), offset.parse().unwrap(), headers, bytes);
                    taken.map(|it| status(it).into_response())
                }
                (_, ["pictures", "shot.png"]) => Some(testers::picture().into_response()),
                _ => Some(status(403).into_response()),
            };
        }

        let (code, body) = match (self.key.check(headers), fault) {
            (Err(why), _) => error(401, &why),
            (Ok(()), Some(fault)) => {
                if fault.done {
                    world.route(request, &path[1..]);
                }
                error(fault.status, "An injected fault.")
            }
            (Ok(()), None) => world.route(request, &path[1..]),
        };
        if let Some(schema) = &self.schema {
            let broken = schema.check(
                request.method.as_str(),
                request.uri.path(),
                &request.query,
                &request.body,
                (code, &body),
            );
            world.complaints.extend(broken.into_iter().map(|why| format!("{name}: {why}")));
        }
        let limit = [("x-rate-limit", "user-hour-lim:3500;user-hour-rem:3000;")];
        Some(if body.is_null() {
            status(code).into_response()
        } else {
            (status(code), limit, axum::Json(body)).into_response()
        })
    }
}

impl World {
    fn route(&mut self, request: &Request, path: &[&str]) -> Reply {
        if let ("GET", ["apps"]) = (request.method.as_str(), path) {
            let app = |id, name, bundle| {
                resource("apps", id, json!({"name": name, "bundleId": bundle, "primaryLocale": "en-GB"}))
            };
            let apps = [
                app("6400000003", "Notes Beta", "com.example.notes.beta"),
                app("6400000002", "Maps", "com.example.maps"),
                app(APP, "Notes", BUNDLE_ID),
            ];
            return self.page(request, apps.map(|app| (app, Vec::new())).into());
        }
        let reply = self.route_builds(request, path).or_else(|| self.route_testers(request, path));
        reply.unwrap_or_else(|| {
            self.complaints.push(format!("{} {} is unknown", request.method, request.uri));
            error(404, "The path is unknown.")
        })
    }
}
