//! A strict GitHub Enterprise on loopback, whose repository is a real bare one.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::Bytes;
use axum::extract::Query;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use crossing_model::Digest;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::harness::Ran;
use crate::stand_ins::Server;

pub const TOKEN: &str = "github_pat_stand_in";
/// Far fewer than are asked for, so that every list has pages.
const PAGE: usize = 2;

pub struct StandIn {
    pub url: String,
    state: Arc<Mutex<State>>,
    _servers: [Server; 2],
}

#[derive(Default)]
pub struct State {
    pub bare: PathBuf,
    url: String,
    pub pulls: Vec<Value>,
    /// Each with its `events` and what GraphQL tells of it.
    pub issues: Vec<Value>,
    /// Each with its one job's `log`.
    pub runs: Vec<Value>,
    pub permissions: BTreeMap<&'static str, &'static str>,
    /// Each as `STATUS METHOD PATH`.
    pub calls: Vec<String>,
    /// What the next calls are answered with: a status and its headers.
    pub refusals: Vec<(u16, Vec<(&'static str, String)>)>,
    /// Pull requests are opened, and the answer never comes.
    pub loses_answers: bool,
    /// While there is a list, each call for one pull request joins it, and is read only once it is dropped from it.
    pub held: Option<Vec<oneshot::Sender<()>>>,
    /// What the real one would not have put up with.
    faults: Vec<String>,
}

type Asked = HashMap<String, String>;

impl StandIn {
    pub fn start(bare: PathBuf) -> Self {
        let state = Arc::new(Mutex::new(State { bare, ..State::default() }));
        let shared = state.clone();
        let log = move |uri: Uri, headers: HeaderMap| async move {
            let mut state = shared.lock().unwrap();
            if headers.contains_key("authorization") {
                state.faults.push("the token was sent to the logs' storage".into());
            }
            state.runs[uri.path()[1..].parse::<usize>().unwrap() - 1]["log"].as_str().unwrap().to_owned()
        };
        let storage = Server::of(axum::Router::new().fallback(log));
        let (shared, storage_url) = (state.clone(), storage.url.clone());
        let answer = move |method: Method,
                           uri: Uri,
                           Query(asked): Query<Asked>,
                           headers: HeaderMap,
                           body: Bytes| async move {
            let (hold, released) = oneshot::channel();
            match shared.lock().unwrap().held.as_mut().filter(|_| uri.path().contains("/pulls/")) {
                Some(held) => held.push(hold),
                None => drop(hold),
            }
            released.await.ok();
            let (response, is_lost) = {
                let mut state = shared.lock().unwrap();
                let response = state.answer(&method, &uri, &asked, &headers, &body, &storage_url);
                state.calls.push(format!("{} {method} {}", response.status().as_u16(), uri.path()));
                (response, state.loses_answers && method == Method::POST)
            };
            if is_lost { std::future::pending().await } else { response }
        };
        let api = Server::of(axum::Router::new().fallback(answer));
        state.lock().unwrap().url.clone_from(&api.url);
        Self { url: api.url.clone(), state, _servers: [api, storage] }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.state().faults, [""; 0]);
        }
    }
}

impl State {
    pub fn git(&self, args: &[&str]) -> Ran {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&self.bare);
        Ran::of(git.args(args))
    }

    pub fn head(&self, branch: &str) -> String {
        self.git(&["rev-parse", "--verify", "-q", &format!("refs/heads/{branch}")]).stdout.trim().to_owned()
    }

    fn answer(
        &mut self,
        method: &Method,
        uri: &Uri,
        asked: &Asked,
        headers: &HeaderMap,
        body: &[u8],
        storage: &str,
    ) -> Response {
        let header = |name: &str| headers.get(name).map_or("", |value| value.to_str().unwrap());
        if header("user-agent").is_empty()
            || header("accept") != "application/vnd.github+json"
            || header("x-github-api-version") != "2022-11-28"
        {
            self.faults.push(format!("{uri} lacks a header"));
        }
        if header("authorization") != format!("Bearer {TOKEN}") {
            return refusal(401, "Bad credentials");
        }
        if let Some((status, headers)) = self.refusals.pop() {
            let mut response = refusal(status, "You have exceeded a rate limit.");
            for (name, value) in headers {
                response.headers_mut().insert(name, value.parse().unwrap());
            }
            return response;
        }
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let path: Vec<&str> = uri.path().split('/').skip(1).collect();
        let rest = match &path[..] {
            ["api", "graphql"] => return axum::Json(self.graphql(&body)).into_response(),
            ["api", "v3", "repos", "team", "app", rest @ ..]
            | ["api", "v3", "repositories", "7", rest @ ..] => rest,
            ["api", "v3", "repos", "team", "old-name", rest @ ..] => {
                let to = [&["/api/v3/repositories/7"], rest].concat().join("/");
                let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
                return (StatusCode::MOVED_PERMANENTLY, [("location", format!("{}{to}{query}", self.url))])
                    .into_response();
            }
            _ => return refusal(404, "Not Found"),
        };
        let index = |number: &str| number.parse::<usize>().unwrap() - 1;
        let fits =
            |key: &str, value: &Value| asked.get(key).is_none_or(|wanted| wanted == "all" || value == wanted);
        let found = match (method.as_str(), rest) {
            ("GET", []) => json!({ "id": 7, "full_name": "team/app" }),
            ("POST", ["pulls"]) => return self.open(&body),
            ("GET", ["pulls"]) => {
                let state = asked.get("state").map_or("open", String::as_str);
                let pulls = (0..self.pulls.len()).rev().map(|index| self.pull(index));
                pulls
                    .filter(|it| {
                        fits("head", &it["head"]["label"]) && (state == "all" || it["state"] == state)
                    })
                    .collect()
            }
            ("GET", ["pulls", number]) => self.pull(index(number)),
            ("PATCH", ["pulls", number]) => {
                self.pulls[index(number)] = self.pull(index(number));
                for (key, value) in body.as_object().unwrap() {
                    if !["title", "body", "state"].contains(&key.as_str()) {
                        self.faults.push(format!("a pull request has no {key}"));
                    }
                    self.pulls[index(number)][key] = value.clone();
                }
                self.pull(index(number))
            }
            ("GET", ["commits", commit, "pulls"]) => {
                self.pulls.iter().filter(|it| it["merge_commit_sha"] == *commit).cloned().collect()
            }
            ("GET", ["issues"]) => {
                let has_label =
                    |it: &&Value| asked.get("labels").is_none_or(|label| it["labels"][0]["name"] == *label);
                self.issues
                    .iter()
                    .rev()
                    .filter(has_label)
                    .map(|it| without(it, &["events", "graphql"]))
                    .collect()
            }
            ("GET", ["issues", number, "events"]) => self.issues[index(number)]["events"].clone(),
            ("GET", ["collaborators", login, "permission"]) => {
                json!({ "permission": self.permissions.get(login).unwrap_or(&"read") })
            }
            ("GET", ["actions", "runs"]) => {
                let runs = self.runs.iter().rev().filter(|it| {
                    fits("branch", &it["head_branch"])
                        && fits("head_sha", &it["head_sha"])
                        && fits("event", &it["event"])
                });
                let runs: Vec<_> = runs.map(|it| without(it, &["log"])).collect();
                json!({ "total_count": runs.len(), "workflow_runs": runs })
            }
            ("GET", ["actions", "runs", id, "jobs"]) => json!({ "total_count": 2, "jobs": [
                { "id": 1000, "name": "lint", "conclusion": "success" },
                { "id": index(id) + 1, "name": "test", "conclusion": self.runs[index(id)]["conclusion"] },
            ]}),
            ("GET", ["actions", "jobs", id, "logs"]) => {
                return (StatusCode::FOUND, [("location", format!("{storage}/{id}"))]).into_response();
            }
            _ => {
                self.faults.push(format!("there is no {method} {uri}"));
                return refusal(404, "Not Found");
            }
        };
        self.paged(found, rest, asked, header("if-none-match"))
    }

    fn paged(&self, mut found: Value, path: &[&str], asked: &Asked, known: &str) -> Response {
        let mut headers = HeaderMap::new();
        if let Some(all) = found.as_array() {
            let page: usize = asked.get("page").map_or(1, |page| page.parse().unwrap());
            if all.len() > page * PAGE {
                let base = format!("{}/api/v3/repositories/7/{}", self.url, path.join("/"));
                let mut asked: BTreeMap<_, _> = asked.clone().into_iter().collect();
                asked.insert("page".into(), (page + 1).to_string());
                let next = reqwest::Url::parse_with_params(&base, asked).unwrap();
                let links = format!(r#"<{base}?page=99>; rel="last", <{next}>; rel="next""#);
                headers.insert("link", links.parse().unwrap());
            }
            found = all.iter().skip((page - 1) * PAGE).take(PAGE).cloned().collect();
        }
        let etag = format!("W/\"{}\"", Digest::of(found.to_string().as_bytes()));
        if known == etag {
            return StatusCode::NOT_MODIFIED.into_response();
        }
        headers.insert("etag", etag.parse().unwrap());
        (headers, axum::Json(found)).into_response()
    }

    fn open(&mut self, new: &Value) -> Response {
        let branch = new["head"].as_str().unwrap();
        let is_open = |it: &Value| it["head"]["ref"] == branch && it["state"] == "open";
        if self.pulls.iter().any(is_open) || self.head(branch).is_empty() || new["base"] != "main" {
            self.faults.push(format!("no pull request can be opened for {new}"));
            return refusal(422, "Validation Failed");
        }
        let number = self.pulls.len() + 1;
        self.pulls.push(json!({
            "number": number, "html_url": format!("{}/team/app/pull/{number}", self.url), "state": "open",
            "title": new["title"], "body": new["body"], "head": { "ref": branch, "label": format!("team:{branch}") },
            "merged_at": null, "merge_commit_sha": null, "mergeable": null,
        }));
        (StatusCode::CREATED, axum::Json(self.pull(number - 1))).into_response()
    }

    /// An open one follows its branch.
    pub fn pull(&self, index: usize) -> Value {
        let mut pull = self.pulls[index].clone();
        if pull["state"] == "open" {
            let head = self.head(pull["head"]["ref"].as_str().unwrap());
            pull["mergeable"] = json!(self.git(&["merge-tree", "--write-tree", "main", &head]).exit == 0);
            pull["head"]["sha"] = json!(head);
        }
        pull
    }

    fn graphql(&self, asked: &Value) -> Value {
        let variables = &asked["variables"];
        if (&variables["owner"], &variables["name"]) != (&json!("team"), &json!("app")) {
            return json!({ "data": { "repository": null }, "errors": [{ "message": "Could not resolve." }] });
        }
        let issue = &self.issues[variables["number"].as_u64().unwrap() as usize - 1];
        json!({ "data": { "repository": { "issue": issue["graphql"] } } })
    }
}

fn without(item: &Value, keys: &[&str]) -> Value {
    let mut item = item.clone();
    item.as_object_mut().unwrap().retain(|key, _| !keys.contains(&key.as_str()));
    item
}

fn refusal(status: u16, message: &str) -> Response {
    (StatusCode::from_u16(status).unwrap(), axum::Json(json!({ "message": message }))).into_response()
}
