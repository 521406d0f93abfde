//! Requests to App Store Connect: paging, errors, and which of them are sent again.

use std::time::Duration;

use crossing_http::{MAX_ANSWER_BYTES, is_private};
use crossing_model::{Code, Problem, SET_UP};
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, Url, header};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::key::Key;
use super::resource::{Document, Resource};

pub(super) const PATIENCE: Duration = Duration::from_secs(60);
const TRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A longer wait is left to the caller, which stores it.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const SERVICE: &str = "App Store Connect";
const MAX_PAGES: usize = 200;

pub(super) type Page = Document<Vec<Resource>>;
type Query<'a> = &'a [(&'a str, &'a str)];

pub struct Api {
    pub key: Key,
    http: Client,
}

impl Api {
    pub fn new(key: Key) -> Result<Self, Problem> {
        // A redirect to another host is followed without the token.
        Ok(Self { key, http: crossing_http::client(|builder| builder.redirect(Policy::default()))? })
    }

    pub(super) async fn get(&self, path: &[&str], query: Query<'_>) -> Result<Document<Resource>, Problem> {
        parse(&self.send(Method::GET, self.url(path, query), None).await?)
    }

    /// The pages of a list, up to the first that `is_last`.
    pub(super) async fn pages(
        &self,
        path: &[&str],
        query: Query<'_>,
        mut is_last: impl FnMut(&Page) -> bool,
    ) -> Result<Vec<Page>, Problem> {
        let (mut url, mut pages) = (self.url(path, query), Vec::new());
        while pages.len() < MAX_PAGES {
            let page: Page = parse(&self.send(Method::GET, url, None).await?)?;
            let next = page.links["next"].as_str().filter(|_| !is_last(&page)).map(str::parse::<Url>);
            pages.push(page);
            let Some(next) = next else { return Ok(pages) };
            let next = next.ok().filter(|next| next.origin() == self.key.api.origin());
            url = next.ok_or_else(|| unexpected("a list goes on at another address"))?;
        }
        Err(unexpected(format!("a list has over {MAX_PAGES} pages")))
    }

    pub(super) async fn all(&self, path: &[&str], query: Query<'_>) -> Result<Vec<Resource>, Problem> {
        let pages = self.pages(path, &[query, &[("limit", "200")]].concat(), |_| false).await?;
        Ok(pages.into_iter().flat_map(|page| page.data).collect())
    }

    pub(super) async fn create(
        &self,
        kind: &str,
        attributes: Value,
        relationships: Value,
    ) -> Result<Resource, Problem> {
        let body = json!({"data": {"type": kind, "attributes": attributes, "relationships": relationships}});
        Ok(parse::<Resource>(&self.write(Method::POST, &[kind], Some(body)).await?)?.data)
    }

    pub(super) async fn update(&self, kind: &str, id: &str, attributes: Value) -> Result<(), Problem> {
        let body = json!({"data": {"type": kind, "id": id, "attributes": attributes}});
        self.write(Method::PATCH, &[kind, id], Some(body)).await.map(drop)
    }

    pub(super) async fn write(
        &self,
        method: Method,
        path: &[&str],
        body: Option<Value>,
    ) -> Result<Vec<u8>, Problem> {
        self.send(method, self.url(path, &[]), body).await
    }

    /// A request to a link in a reply. Such a link is its own secret, and gets no token.
    pub(super) fn outside(&self, method: Method, link: &Value) -> Result<RequestBuilder, Problem> {
        let url = link.as_str().and_then(|link| link.parse::<Url>().ok());
        let url =
            url.filter(|url| url.scheme() == "https" || is_private(url) && url.host() == self.key.api.host());
        Ok(self.http.request(method, url.ok_or_else(|| unexpected("a link is not an https address"))?))
    }

    fn url(&self, path: &[&str], query: Query<'_>) -> Url {
        let mut url = self.key.api.clone();
        url.path_segments_mut().expect("an http address has a path").pop_if_empty().push("v1").extend(path);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    async fn send(&self, method: Method, url: Url, body: Option<Value>) -> Result<Vec<u8>, Problem> {
        let mut tried = 0;
        loop {
            let request = self.http.request(method.clone(), url.clone()).timeout(PATIENCE);
            let request = body.iter().fold(request.bearer_auth(self.key.token()), RequestBuilder::json);
            let mut pause = FIRST_PAUSE * 2u32.pow(tried);
            tried += 1;
            // A write that got no clear answer may have been done. Its step reads the state before it writes again.
            let (problem, may_repeat) = match request.send().await {
                Ok(reply) if reply.status().is_success() => return bytes_of(reply, MAX_ANSWER_BYTES).await,
                Ok(reply) => {
                    let asked = reply
                        .headers()
                        .get(header::RETRY_AFTER)
                        .and_then(|it| it.to_str().ok()?.parse().ok());
                    pause = asked.map_or(pause, Duration::from_secs);
                    let may_repeat = match reply.status() {
                        StatusCode::UNAUTHORIZED => tried == 1,
                        StatusCode::TOO_MANY_REQUESTS => true,
                        status => status.is_server_error() && method == Method::GET,
                    };
                    (self.refusal(reply).await, may_repeat)
                }
                Err(error) => (unreachable(error), method == Method::GET),
            };
            if !may_repeat || tried == TRIES || pause > LONGEST_PAUSE {
                return Err(problem);
            }
            tokio::time::sleep(pause).await;
        }
    }

    async fn refusal(&self, reply: Response) -> Problem {
        let status = reply.status().as_u16();
        let body = bytes_of(reply, 1 << 20).await.unwrap_or_default();
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        let errors = body["errors"].as_array().into_iter().flatten().take(3);
        let said = errors.filter_map(|error| error["detail"].as_str().or(error["title"].as_str()));
        let said: String = said.flat_map(|text| " ".chars().chain(text.chars().take(400))).collect();
        let problem =
            |code, what: &str| Problem::new(code, format!("App Store Connect {what} ({status}).{said}"));
        match status {
            401 => problem(Code::Forbidden, &format!("does not accept the key {}", self.key.id))
                .hint(format!("Check the issuer id, that the key is not revoked, and this desktop's clock. {SET_UP}")),
            403 => problem(Code::Forbidden, &format!("does not allow the key {} to do this", self.key.id))
                .hint("The key needs the role App Manager or Admin, and Apple's latest agreements must be accepted."),
            404 => problem(Code::NotFound, "has no such thing"),
            429 => problem(Code::Unreachable, "has had too many requests from this key"),
            500.. => problem(Code::Unreachable, "has failed"),
            _ => problem(Code::WrongState, "has refused a request"),
        }
    }
}

pub(super) async fn bytes_of(reply: Response, max_bytes: usize) -> Result<Vec<u8>, Problem> {
    crossing_http::body(SERVICE, reply, max_bytes).await
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<Document<T>, Problem> {
    serde_json::from_slice(bytes).map_err(unexpected)
}

pub(super) fn unexpected(what: impl std::fmt::Display) -> Problem {
    Problem::new(Code::WrongState, format!("App Store Connect's reply is not as documented: {what}."))
}

pub(super) fn unreachable(error: reqwest::Error) -> Problem {
    crossing_http::unreachable(SERVICE, error)
}

/// For what may have been deleted.
pub(super) fn found<T>(result: Result<T, Problem>) -> Result<Option<T>, Problem> {
    match result {
        Err(problem) if problem.code == Code::NotFound => Ok(None),
        result => result.map(Some),
    }
}
