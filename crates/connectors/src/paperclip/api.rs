//! One agent's calls to Paperclip.

use crossing_model::{Code, Problem, Timestamp, cut, one_line};
use reqwest::{Client, Method, RequestBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Link;

const MAX_REASON_CHARS: usize = 200;
/// Longer than a desktop is usually off, since a wake that fails is escalated.
const MONITOR_MILLIS: u64 = 7 * 86_400_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Agent {
    pub id: String,
    pub company_id: String,
    pub name: String,
    pub status: String,
    pub adapter_type: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    pub id: String,
    pub identifier: Option<String>,
    pub title: String,
    pub description: Option<String>,
    pub status: String,
    pub assignee_agent_id: Option<String>,
    pub created_by_agent_id: Option<String>,
    pub monitor_next_check_at: Option<String>,
    /// Paperclip's hold after a wake has failed. No wake follows until a person lifts it.
    pub execution_blocker: Option<Value>,
    pub execution_policy: Option<serde_json::Map<String, Value>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    pub id: String,
    pub body: String,
    pub author_agent_id: Option<String>,
    pub author_user_id: Option<String>,
}

impl Issue {
    /// A person, or the agent that asked for the work. What other agents and Paperclip itself write is not heard.
    pub fn hears(&self, comment: &Comment) -> bool {
        match &comment.author_agent_id {
            None => comment.author_user_id.is_some(),
            agent => *agent == self.created_by_agent_id && *agent != self.assignee_agent_id,
        }
    }
}

/// A 409 or a 422 is `Code::WrongState`.
pub struct Api {
    http: Client,
    url: String,
    key: String,
}

impl Api {
    pub fn new(url: &str, key: &str) -> Result<Self, Problem> {
        Ok(Self { http: crossing_http::api_client()?, url: url.to_owned(), key: key.to_owned() })
    }

    pub async fn me(&self) -> Result<Agent, Problem> {
        ask(self.request(Method::GET, "agents/me")).await
    }

    /// Has Paperclip wake the agent at `url`.
    pub async fn point_adapter(&self, link: &Link, url: &str) -> Result<(), Problem> {
        let config =
            json!({ "url": url, "method": "POST", "headers": { "Authorization": link.authorization() } });
        let request = self.request(Method::PATCH, &format!("agents/{}", link.agent));
        act(request.json(&json!({ "adapterConfig": config }))).await
    }

    pub(super) async fn assigned(&self, link: &Link, statuses: &str) -> Result<Vec<Issue>, Problem> {
        let request = self.request(Method::GET, &format!("companies/{}/issues", link.company));
        ask(request.query(&[("assigneeAgentId", link.agent.as_str()), ("status", statuses)])).await
    }

    pub(super) async fn ask_for_wake(&self, link: &Link, issue: &str) -> Result<(), Problem> {
        let body = json!({ "triggerDetail": "callback", "reason": "crossing_update", "payload": { "issueId": issue } });
        act(self.request(Method::POST, &format!("agents/{}/wakeup", link.agent)).json(&body)).await
    }

    /// Nothing, if it has been deleted. A proxy's 404 is an error.
    pub(super) async fn issue(&self, issue: &str) -> Result<Option<Issue>, Problem> {
        match ask(self.request(Method::GET, &format!("issues/{issue}"))).await {
            Err(problem) if problem.code == Code::NotFound && problem.message.contains("Issue not found") => {
                Ok(None)
            }
            found => found.map(Some),
        }
    }

    pub(super) async fn comments(&self, issue: &str) -> Result<Vec<Comment>, Problem> {
        ask(self.request(Method::GET, &format!("issues/{issue}/comments?order=asc"))).await
    }

    pub(super) async fn check_out(&self, link: &Link, issue: &str, run: &str) -> Result<(), Problem> {
        // Paperclip may have moved it to `in_progress` for this wake.
        let body = json!({ "agentId": link.agent, "expectedStatuses": ["todo", "backlog", "blocked", "in_progress"] });
        self.write(Method::POST, &format!("issues/{issue}/checkout"), run, body).await
    }

    pub(super) async fn comment(&self, issue: &str, run: &str, text: &str) -> Result<(), Problem> {
        self.write(Method::POST, &format!("issues/{issue}/comments"), run, json!({ "body": text })).await
    }

    /// Says that the work goes on elsewhere. Without this, Paperclip takes an issue with no live run as stranded.
    pub(super) async fn monitor(&self, issue: &Issue, run: &str, now: Timestamp) -> Result<(), Problem> {
        let at = i64::try_from(now.plus_millis(MONITOR_MILLIS).0).ok();
        let at = at.and_then(|at| jiff::Timestamp::from_millisecond(at).ok()).expect("the clock is sane");
        let mut policy = issue.execution_policy.clone().unwrap_or_default();
        let monitor =
            json!({ "nextCheckAt": at.to_string(), "kind": "external_service", "serviceName": "Crossing" });
        policy.insert("monitor".to_owned(), monitor);
        self.write(Method::PATCH, &format!("issues/{}", issue.id), run, json!({ "executionPolicy": policy }))
            .await
    }

    /// Marks it done, or hands it back.
    pub(super) async fn end(&self, issue: &str, run: &str, is_done: bool, text: &str) -> Result<(), Problem> {
        let body = match is_done {
            true => json!({ "status": "done", "comment": text }),
            false => json!({ "status": "todo", "assigneeAgentId": null, "comment": text }),
        };
        self.write(Method::PATCH, &format!("issues/{issue}"), run, body).await
    }

    async fn write(&self, method: Method, path: &str, run: &str, body: Value) -> Result<(), Problem> {
        act(self.request(method, path).header("x-paperclip-run-id", run).json(&body)).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}/api/{path}", self.url)).bearer_auth(&self.key)
    }
}

async fn act(request: RequestBuilder) -> Result<(), Problem> {
    ask::<serde::de::IgnoredAny>(request).await.map(drop)
}

async fn ask<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, Problem> {
    let response = request.send().await.map_err(|error| crossing_http::unreachable("Paperclip", error))?;
    let status = response.status();
    let body = crossing_http::body("Paperclip", response, crossing_http::MAX_ANSWER_BYTES).await?;
    let address = "Check its address, which `crossing paperclip setup --url` changes.";
    if status.is_success() {
        let stranger = |_| Problem::new(Code::Environment, "What answered is not Paperclip.").hint(address);
        return serde_json::from_slice(&body).map_err(stranger);
    }
    let json: Value = serde_json::from_slice(&body).unwrap_or_default();
    let reason = cut(&one_line(json["error"].as_str().unwrap_or_default()), MAX_REASON_CHARS);
    let (code, hint) = match status.as_u16() {
        401 => (Code::Login, "Make a new API key for the agent, and run `crossing paperclip setup`."),
        403 => (Code::Forbidden, "Check the agent's permissions in Paperclip."),
        404 => (Code::NotFound, address),
        409 | 422 => (
            Code::WrongState,
            "Check in Paperclip that the agent is not paused, and that it can wake Crossing.",
        ),
        429 | 500.. => (Code::Busy, "Paperclip's log may say why."),
        _ => (Code::Environment, address),
    };
    let said = format!("{} {reason}", status.as_u16());
    Err(Problem::new(code, format!("Paperclip answered {}.", said.trim_end_matches([' ', '.']))).hint(hint))
}
