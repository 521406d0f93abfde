//! The calls of LINE's Messaging API that a chat makes.

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use crossing_model::{Code, Problem, PushSecret};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use ring::hmac;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const QUOTA_SPENT: &str = "monthly limit";
/// LINE may still be converting what was just sent. It is asked once a second.
const CONVERSION_SECONDS: u32 = 60;
const DOWNLOAD_TRIES: u32 = 3;

#[derive(Clone, Serialize, Deserialize)]
pub struct Credentials {
    pub secret: PushSecret,
    pub token: PushSecret,
    /// In place of `https://api.line.me`.
    pub api: Option<String>,
    /// In place of `https://api-data.line.me`.
    pub data_api: Option<String>,
}

pub struct Api {
    http: reqwest::Client,
    credentials: Credentials,
}

pub(super) enum Fault {
    /// The same call may succeed, and this one may have.
    Passing(Problem),
    QuotaSpent,
    Refused(Problem),
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        match fault {
            // `Unreachable` is kept for the daemon.
            Fault::Passing(problem) | Fault::Refused(problem) => Self { code: Code::Environment, ..problem },
            Fault::QuotaSpent => {
                Self::new(Code::Environment, "This month's pushes are spent. Replies still work.").hint(
                    "Send \"status\" in the chat for news, or add a channel with `crossing notify add`.",
                )
            }
        }
    }
}

impl Api {
    pub fn new(credentials: Credentials) -> Result<Self, Problem> {
        Ok(Self { http: crossing_http::api_client()?, credentials })
    }

    pub(super) fn has_signed(&self, body: &[u8], signature: &[u8]) -> bool {
        let key = hmac::Key::new(hmac::HMAC_SHA256, self.credentials.secret.0.as_bytes());
        BASE64_STANDARD.decode(signature).is_ok_and(|tag| hmac::verify(&key, body, &tag).is_ok())
    }

    pub(super) async fn reply(&self, token: &str, messages: &[Value]) -> Result<(), Fault> {
        let body = json!({ "replyToken": token, "messages": messages });
        answer(self.call(Method::POST, "message/reply").json(&body)).await.map(drop)
    }

    pub(super) async fn push(&self, to: &str, messages: &[Value], retry_key: &str) -> Result<(), Fault> {
        let call = self.call(Method::POST, "message/push").header("X-Line-Retry-Key", retry_key);
        answer(call.json(&json!({ "to": to, "messages": messages }))).await.map(drop)
    }

    /// Shows dots until the next message. Nothing is lost without them.
    pub(super) async fn show_busy(&self, to: &str) {
        let call = self.call(Method::POST, "chat/loading/start").timeout(Duration::from_secs(3));
        answer(call.json(&json!({ "chatId": to, "loadingSeconds": 60 }))).await.ok();
    }

    /// The picture or the sound of a message.
    pub(super) async fn content(&self, message: &str, max_bytes: usize) -> Result<Vec<u8>, Problem> {
        let mut tries = 1..DOWNLOAD_TRIES;
        loop {
            match (self.download(message, max_bytes).await, tries.next()) {
                (Err(Fault::Passing(_)), Some(tried)) => pause(tried).await,
                (result, _) => return Ok(result?),
            }
        }
    }

    async fn download(&self, message: &str, max_bytes: usize) -> Result<Vec<u8>, Fault> {
        let host = self.credentials.data_api.as_deref().unwrap_or("https://api-data.line.me");
        let get = |rest: &str| self.call_at(host, Method::GET, &format!("message/{message}/content{rest}"));
        let refused = |why: String| Fault::Refused(Problem::new(Code::Environment, why));
        let mut response = answer(get("")).await?;
        let mut seconds = 0..CONVERSION_SECONDS;
        while response.status() == StatusCode::ACCEPTED {
            pause(1).await;
            match (read::<Value>(get("/transcoding")).await?["status"].as_str(), seconds.next()) {
                (Some("succeeded"), Some(_)) => response = answer(get("")).await?,
                (Some("processing"), Some(_)) => {}
                _ => return Err(refused("LINE could not get it ready.".to_owned())),
            }
        }
        crossing_http::body("LINE", response, max_bytes).await.map_err(|problem| match problem.code {
            Code::TooLarge => refused(format!("It is larger than {} MiB.", max_bytes >> 20)),
            _ => Fault::Passing(problem),
        })
    }

    pub(super) fn call(&self, method: Method, path: &str) -> RequestBuilder {
        self.call_at(self.credentials.api.as_deref().unwrap_or("https://api.line.me"), method, path)
    }

    fn call_at(&self, host: &str, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{host}/v2/bot/{path}")).bearer_auth(&self.credentials.token.0)
    }
}

pub(super) async fn read<T: DeserializeOwned>(call: RequestBuilder) -> Result<T, Fault> {
    json(answer(call).await?).await.map_err(Fault::Passing)
}

async fn json<T: DeserializeOwned>(response: Response) -> Result<T, Problem> {
    let body = crossing_http::body("LINE", response, crossing_http::MAX_ANSWER_BYTES).await?;
    serde_json::from_slice(&body)
        .map_err(|error| Problem::new(Code::Unreachable, format!("LINE's answer cannot be read: {error}.")))
}

async fn answer(call: RequestBuilder) -> Result<Response, Fault> {
    let response = call.send().await.map_err(unreachable)?;
    let status = response.status();
    // A conflict is a push that was accepted before, under the same retry key.
    if status.is_success() || status == StatusCode::CONFLICT {
        return Ok(response);
    }
    let body: Value = json(response).await.unwrap_or_default();
    let why: String = body["message"].as_str().unwrap_or_default().chars().take(300).collect();
    let problem = Problem::new(Code::Environment, format!("LINE answered {status}. {why}").trim_end());
    Err(match status {
        StatusCode::TOO_MANY_REQUESTS if why.contains(QUOTA_SPENT) => Fault::QuotaSpent,
        _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => Fault::Passing(problem),
        StatusCode::UNAUTHORIZED => Fault::Refused(
            Problem::new(Code::Environment, "LINE does not accept the channel access token.")
                .hint("Issue a new one on the channel's Messaging API tab, and run `crossing line setup`."),
        ),
        _ => Fault::Refused(problem),
    })
}

fn unreachable(error: reqwest::Error) -> Fault {
    Fault::Passing(crossing_http::unreachable("LINE", error))
}

async fn pause(seconds: u32) {
    tokio::time::sleep(Duration::from_secs(seconds.into())).await;
}
