//! Signed webhooks, each of which fires one trigger.

mod signature;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use crossing_clock::now;
use crossing_model::{Code, OutsideEvent, Problem, ProjectId, TriggerCommand, TriggerName};
use crossing_protocol::ProjectCommand;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::signature::event_id;
use crate::Context;

pub const NAME: &str = "webhook";
/// For each hook. Only signed requests count, so a stranger cannot use it up.
const MAX_A_MINUTE: u32 = 60;

#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    pub hooks: Vec<Hook>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Hook {
    id: String,
    pub project: ProjectId,
    pub trigger: TriggerName,
    pub secret: String,
}

impl Hook {
    pub fn new(project: ProjectId, trigger: TriggerName) -> Self {
        Self {
            id: hex::encode(crossing_link::random::<8>()),
            project,
            trigger,
            secret: signature::new_secret(),
        }
    }

    /// Its address stays.
    pub fn change_secret(&mut self) {
        self.secret = signature::new_secret();
    }

    pub fn url(&self, port: u16) -> String {
        format!("http://127.0.0.1:{port}/hooks/{}", self.id)
    }
}

struct Receiver {
    context: Context,
    /// By hook: a minute, and the requests in it.
    counts: Mutex<BTreeMap<String, (u64, u32)>>,
}

pub async fn run(context: Context) -> Result<(), Problem> {
    let receiver = Arc::new(Receiver { context: context.clone(), counts: Mutex::default() });
    let port = context.listen(Router::new().route("/hooks/{id}", post(receive)).with_state(receiver)).await?;
    context.report(Ok(format!("It listens on 127.0.0.1:{port}.")));
    std::future::pending().await
}

/// It answers 202 once the event is stored.
async fn receive(
    State(receiver): State<Arc<Receiver>>,
    Path(id): Path<String>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<StatusCode, StatusCode> {
    let settings: Settings =
        receiver.context.connector.settings().or(Err(StatusCode::SERVICE_UNAVAILABLE))?;
    let hook = settings.hooks.into_iter().find(|hook| hook.id == id).ok_or(StatusCode::NOT_FOUND)?;
    let id = event_id(&hook.secret, &headers, &body, now()).ok_or(StatusCode::UNAUTHORIZED)?;
    receiver.count(&hook)?;
    let json: Value = serde_json::from_slice(&body).unwrap_or_default();
    // GitHub greets a new webhook with this.
    if json["zen"].is_string() && json["hook_id"].is_number() {
        return Ok(StatusCode::OK);
    }
    let event = OutsideEvent {
        id: id.to_string(),
        about: json["title"].as_str().unwrap_or_default().to_owned(),
        link: json["url"].as_str().map(Into::into),
        text: String::from_utf8_lossy(&body).into_owned(),
        ..OutsideEvent::default()
    };
    let command =
        ProjectCommand::Trigger { name: hook.trigger, command: TriggerCommand::Fire { event: event.tidy() } };
    match receiver.context.caller.send(format!("{}/{id}", hook.id), &hook.project, command).await {
        Ok(_) => Ok(StatusCode::ACCEPTED),
        Err(problem) => Err(match problem.code {
            Code::Busy => StatusCode::TOO_MANY_REQUESTS,
            Code::NotFound | Code::WrongState => StatusCode::GONE,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        }),
    }
}

impl Receiver {
    fn count(&self, hook: &Hook) -> Result<(), StatusCode> {
        let minute = now().0 / 60_000;
        let mut counts = self.counts.lock().expect("no holder of the lock panics");
        counts.retain(|_, (counted, _)| *counted == minute);
        let (_, count) = counts.entry(hook.id.clone()).or_insert((minute, 0));
        *count += 1;
        if *count > MAX_A_MINUTE { Err(StatusCode::TOO_MANY_REQUESTS) } else { Ok(()) }
    }
}
