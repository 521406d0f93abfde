//! A scripted stand-in for the vendors' APIs, on loopback. The real CLIs talk to it.
//!
//! It refuses with 400 what the real services document that they refuse, so a test cannot pass on a request
//! that only a lenient server would take.

mod anthropic;
mod openai;

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{DefaultBodyLimit, Json, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::sync::Barrier;

use crate::stand_ins::Server;

/// What each reply reports.
pub const FRESH_INPUT: u64 = 1000;
pub const CACHED_INPUT: u64 = 200;
pub const OUTPUT: u64 = 50;

pub const KEY: &str = "dummy-key-for-the-loopback-model";

/// One reply of the model. The last of a script is repeated.
#[derive(Clone)]
pub enum Step {
    Shell(String),
    Write {
        path: String,
        text: String,
    },
    Mcp {
        server: &'static str,
        tool: &'static str,
    },
    Say(&'static str),
    Answer(Value),
    /// The next reply waits until enough conversations are here at once.
    Meet(Arc<Barrier>),
    Refuse(u16),
    /// A subscription's limit, which ends at this Unix time.
    UsageLimit(u64),
}

#[derive(Clone, Debug)]
pub struct Request {
    pub conversation: String,
    /// The key or token that it came with.
    pub secret: String,
    /// The text of the user's messages.
    pub prompt: String,
    pub pictures: Vec<Vec<u8>>,
    pub body: Value,
}

/// One vendor's wire format.
trait Dialect {
    /// The error is why the real service would refuse it.
    fn read(headers: &HeaderMap, body: Value) -> Result<Request, String>;
    /// `serial` keeps ids unique.
    fn reply(request: &Request, step: Step, serial: usize) -> Result<Response, String>;
}

type Playwright = Box<dyn Fn(&str) -> Vec<Step> + Send + Sync>;

struct Stage {
    script_for: Playwright,
    scripts: Mutex<HashMap<String, VecDeque<Step>>>,
    requests: Mutex<Vec<Request>>,
}

pub struct LoopbackModel {
    pub port: u16,
    stage: Arc<Stage>,
    _server: Server,
}

impl LoopbackModel {
    /// Each conversation gets the script that `script_for` makes of its prompt.
    pub fn start(script_for: impl Fn(&str) -> Vec<Step> + Send + Sync + 'static) -> Self {
        let stage = Arc::new(Stage {
            script_for: Box::new(script_for),
            scripts: Mutex::default(),
            requests: Mutex::default(),
        });
        let routes = Router::new()
            .route("/v1/messages", post(answer::<anthropic::Messages>))
            .route("/v1/responses", post(answer::<openai::Responses>))
            .layer(DefaultBodyLimit::max(32 << 20))
            .with_state(stage.clone());
        let server = Server::of(routes);
        Self { port: server.port, stage, _server: server }
    }

    /// What puts the pinned CLIs on PATH and points them here. It has no login.
    pub fn variables(&self) -> Vec<(String, String)> {
        let clis = Path::new(env!("CARGO_MANIFEST_DIR")).join("node_modules/.bin");
        assert!(
            clis.join("claude").exists(),
            "The agent CLIs are not installed. Run the tests with `make test`."
        );
        let variables = [
            ("PATH", format!("{}:{}", clis.display(), std::env::var("PATH").unwrap())),
            ("ANTHROPIC_BASE_URL", format!("http://127.0.0.1:{}", self.port)),
            ("OPENAI_BASE_URL", format!("http://127.0.0.1:{}/v1", self.port)),
        ];
        variables.map(|(name, value)| (name.to_owned(), value)).into()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.stage.requests.lock().unwrap().clone()
    }
}

impl Stage {
    fn next_step(&self, request: &Request) -> Step {
        let mut scripts = self.scripts.lock().unwrap();
        let script = scripts
            .entry(request.conversation.clone())
            .or_insert_with(|| (self.script_for)(&request.prompt).into());
        if script.len() > 1 { script.pop_front().unwrap() } else { script[0].clone() }
    }
}

async fn answer<D: Dialect>(
    State(stage): State<Arc<Stage>>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let reply = async {
        require(body["model"].is_string(), "a request names its model")?;
        let request = D::read(&headers, body)?;
        let serial = {
            let mut requests = stage.requests.lock().unwrap();
            requests.push(request.clone());
            requests.len()
        };
        loop {
            match stage.next_step(&request) {
                Step::Meet(barrier) => _ = barrier.wait().await,
                step => {
                    // Claude Code asks once more without streaming after some refusals.
                    let can_reply = request.body["stream"] == true || matches!(step, Step::Refuse(_));
                    require(can_reply, "the script has only streamed replies")?;
                    return D::reply(&request, step, serial);
                }
            }
        }
    };
    reply.await.unwrap_or_else(|why| error(400, json!({"type": "invalid_request_error", "message": why})))
}

fn require(holds: bool, rule: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("The loopback model refuses this request: {rule}.")) }
}

fn header(headers: &HeaderMap, name: &str) -> Result<String, String> {
    let value =
        headers.get(name).and_then(|value| value.to_str().ok()).ok_or(format!("{name} is missing."))?;
    Ok(value.trim_start_matches("Bearer ").to_owned())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> + Clone {
    list.as_array().into_iter().flatten()
}

fn user_blocks(messages: &Value) -> impl Iterator<Item = &Value> + Clone {
    items(messages).filter(|message| message["role"] == "user").flat_map(|message| items(&message["content"]))
}

fn prompt(messages: &Value) -> String {
    user_blocks(messages).filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
}

fn picture(media_type: &str, base64: &str) -> Result<Vec<u8>, String> {
    let bytes = BASE64_STANDARD.decode(base64).map_err(|error| error.to_string())?;
    let is_as_named = image::guess_format(&bytes).is_ok_and(|format| format.to_mime_type() == media_type);
    require(is_as_named, "an image is of its media type").map(|()| bytes)
}

fn offers(request: &Request, tool: &str) -> Result<(), String> {
    require(
        items(&request.body["tools"]).any(|offered| offered["name"] == tool),
        &format!("the script needs the tool {tool}"),
    )
}

fn stream(events: &[Value]) -> Response {
    let frame = |event: &Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
    ([("content-type", "text/event-stream")], events.iter().map(frame).collect::<String>()).into_response()
}

fn error(status: u16, error: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(json!({"type": "error", "error": error}))).into_response()
}

/// A small PNG for a spec.
pub fn sketch() -> Vec<u8> {
    let mut png = std::io::Cursor::new(Vec::new());
    let picture = image::RgbaImage::from_fn(48, 32, |x, y| image::Rgba([5 * x as u8, 7 * y as u8, 200, 255]));
    picture.write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}
