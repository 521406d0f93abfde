//! Calls to GitHub: one at a time, conditional where they can be, and within both rate limits.

use std::collections::HashMap;
use std::time::Duration;

use crossing_model::{Code, Problem, Timestamp};
use reqwest::header::{ETAG, IF_NONE_MATCH, LINK, LOCATION, RETRY_AFTER};
use reqwest::{Method, Response, StatusCode, Url};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::Link;

const VERSION: &str = "2022-11-28";
const BETWEEN_WRITES: Duration = Duration::from_secs(1);
const FIRST_REST_SECONDS: u64 = 60;
const LONGEST_REST_SECONDS: u64 = 3600;
const MAX_REDIRECTS: usize = 4;
const MAX_PAGES: usize = 50;

type Query<'a> = &'a [(&'a str, &'a str)];

pub struct Api {
    http: reqwest::Client,
    link: Link,
    pages: HashMap<Url, Page>,
    resting_until: Timestamp,
    /// For a limit that names no end. It doubles each time.
    rest_seconds: u64,
    next_write: Instant,
}

/// An ETag belongs to one URL, so each page of a list has its own.
struct Page {
    etag: Option<String>,
    body: Vec<u8>,
    next: Option<Url>,
    is_used: bool,
}

#[derive(Deserialize)]
pub struct User {
    pub login: String,
}

/// As GitHub writes it, to the second.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(jiff::Timestamp);

impl Time {
    pub fn is_before(self, time: Timestamp) -> bool {
        self.0.as_second() < (time.0 / 1000).cast_signed()
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(serde::de::Error::custom)
    }
}

impl Api {
    pub fn new(link: Link) -> Result<Self, Problem> {
        Ok(Self {
            http: crossing_http::api_client()?,
            link,
            pages: HashMap::new(),
            resting_until: Timestamp::default(),
            rest_seconds: FIRST_REST_SECONDS,
            next_write: Instant::now(),
        })
    }

    /// `OWNER/NAME`, which differs from the settings once the repository has moved.
    pub async fn full_name(&mut self) -> Result<String, Problem> {
        #[derive(Deserialize)]
        struct Repository {
            full_name: String,
        }
        Ok(self.get::<Repository>("", &[]).await?.full_name)
    }

    /// `path` is under the repository.
    pub async fn get<T: DeserializeOwned>(&mut self, path: &str, query: Query<'_>) -> Result<T, Problem> {
        let url = self.url(path, query)?;
        parse(&self.page(url).await?.body)
    }

    pub async fn list<T: DeserializeOwned>(
        &mut self,
        path: &str,
        query: Query<'_>,
    ) -> Result<Vec<T>, Problem> {
        let mut url = self.url(path, &[query, &[("per_page", "100")]].concat())?;
        let mut items = Vec::new();
        for _ in 0..MAX_PAGES {
            let page = self.page(url).await?;
            items.extend(parse::<Vec<T>>(&page.body)?);
            match &page.next {
                Some(next) => url = next.clone(),
                None => return Ok(items),
            }
        }
        Err(Problem::new(Code::TooLarge, format!("GitHub lists more than {} of {path}.", 100 * MAX_PAGES)))
    }

    pub async fn write<T: DeserializeOwned>(
        &mut self,
        method: Method,
        path: &str,
        body: Value,
    ) -> Result<T, Problem> {
        tokio::time::sleep_until(self.next_write).await;
        let response = self.send(method, self.url(path, &[])?, Some(&body), None).await;
        self.next_write = Instant::now() + BETWEEN_WRITES;
        parse(&read(response?).await?)
    }

    /// For what only GraphQL tells.
    pub async fn query<T: DeserializeOwned>(&mut self, query: &str, variables: Value) -> Result<T, Problem> {
        let api = &self.link.place.api;
        let url = to_url(&format!("{}/graphql", api.strip_suffix("/v3").unwrap_or(api)))?;
        let body = json!({ "query": query, "variables": variables });
        let mut reply: Value = parse(&read(self.send(Method::POST, url, Some(&body), None).await?).await?)?;
        match reply["errors"][0]["message"].as_str() {
            Some(message) => Err(Problem::new(Code::Environment, format!("GitHub says: {message}"))),
            None => serde_json::from_value(reply["data"].take()).map_err(unreadable),
        }
    }

    pub async fn download(&mut self, path: &str) -> Result<Response, Problem> {
        self.send(Method::GET, self.url(path, &[])?, None, None).await
    }

    /// Keeps the pages that were asked for since the last call.
    pub fn forget_unused(&mut self) {
        if self.resting_until <= crossing_clock::steady() {
            self.pages.retain(|_, page| std::mem::take(&mut page.is_used));
        }
    }

    fn url(&self, path: &str, query: Query) -> Result<Url, Problem> {
        let place = &self.link.place;
        let mut url =
            to_url(format!("{}/repos/{}/{path}", place.api, place.repository).trim_end_matches('/'))?;
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        Ok(url)
    }

    async fn page(&mut self, url: Url) -> Result<&Page, Problem> {
        let etag = self.pages.get(&url).and_then(|page| page.etag.clone());
        let response = self.send(Method::GET, url.clone(), None, etag.as_deref()).await?;
        if response.status() != StatusCode::NOT_MODIFIED {
            let etag = header(&response, ETAG.as_str()).map(str::to_owned);
            let next = header(&response, LINK.as_str()).and_then(next_page);
            self.pages.insert(url.clone(), Page { etag, next, body: read(response).await?, is_used: true });
        }
        let page = self.pages.get_mut(&url).ok_or_else(|| unreadable("nothing was sent"))?;
        page.is_used = true;
        Ok(page)
    }

    /// Follows redirects. Only the API's own origin gets the token, and a log's storage does not.
    async fn send(
        &mut self,
        method: Method,
        mut url: Url,
        body: Option<&Value>,
        etag: Option<&str>,
    ) -> Result<Response, Problem> {
        if crossing_clock::steady() < self.resting_until {
            return Err(limited());
        }
        let origin = to_url(&self.link.place.api)?.origin();
        for _ in 0..=MAX_REDIRECTS {
            let mut request = self.http.request(method.clone(), url.clone());
            if url.origin() == origin {
                request = (request.bearer_auth(&self.link.token))
                    .header("Accept", "application/vnd.github+json")
                    .header("X-GitHub-Api-Version", VERSION);
            }
            if let Some(etag) = etag {
                request = request.header(IF_NONE_MATCH, etag);
            }
            if let Some(body) = body {
                request = request.json(body);
            }
            let response =
                request.send().await.map_err(|error| crossing_http::unreachable("GitHub", error))?;
            let moved = header(&response, LOCATION.as_str()).filter(|_| response.status().is_redirection());
            match moved {
                Some(location) => url = url.join(location).map_err(unreadable)?,
                None => return self.judge(response).await,
            }
        }
        Err(unreadable("it redirects without end"))
    }

    async fn judge(&mut self, response: Response) -> Result<Response, Problem> {
        let (status, now) = (response.status(), crossing_clock::now());
        let number = |name: &str| header(&response, name)?.parse::<u64>().ok();
        let after = |seconds: u64| {
            crossing_clock::steady().plus_millis(1000 * seconds.clamp(1, LONGEST_REST_SECONDS))
        };
        let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
        let reset = reset.map(|reset| reset.saturating_sub(now.0 / 1000));
        let rest = number(RETRY_AFTER.as_str()).or(reset).map(after);
        self.resting_until = rest.unwrap_or_default();
        if status.is_success() || status == StatusCode::NOT_MODIFIED {
            self.rest_seconds = FIRST_REST_SECONDS;
            return Ok(response);
        }
        let said = complaint(&read(response).await?);
        let is_limit = status == StatusCode::TOO_MANY_REQUESTS
            || status == StatusCode::FORBIDDEN
                && (rest.is_some() || said.to_lowercase().contains("rate limit"));
        if is_limit && rest.is_none() {
            self.resting_until = after(self.rest_seconds);
            self.rest_seconds = LONGEST_REST_SECONDS.min(2 * self.rest_seconds);
        }
        let repository = &self.link.place.repository;
        let rights = "Give the token read and write on pull requests, and read on actions and issues, \
                      then run `crossing github setup` again.";
        Err(match status.as_u16() {
            _ if is_limit => limited(),
            401 => Problem::new(Code::Forbidden, "GitHub refuses the token.")
                .hint("It may have expired. Run `crossing github setup` with a new one."),
            403 => Problem::new(Code::Forbidden, format!("GitHub forbids that for {repository}: {said}"))
                .hint(rights),
            404 | 410 => Problem::new(
                Code::NotFound,
                format!("GitHub does not show the token that part of {repository}."),
            )
            .hint(rights),
            500.. => Problem::new(Code::Unreachable, format!("GitHub answers {status}."))
                .hint("It is asked again."),
            _ => Problem::new(Code::Invalid, format!("GitHub refuses it: {said}")),
        })
    }
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// A URL may hold a comma, but never `<`.
fn next_page(links: &str) -> Option<Url> {
    let mut links = links.split('<').filter_map(|link| link.split_once('>'));
    Url::parse(links.find(|(_, about)| about.contains(r#"rel="next""#))?.0).ok()
}

fn complaint(body: &[u8]) -> String {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let details = body["errors"].as_array().into_iter().flatten();
    let messages = std::iter::once(&body).chain(details).filter_map(|it| it["message"].as_str());
    messages.collect::<Vec<_>>().join(": ").chars().take(500).collect()
}

async fn read(response: Response) -> Result<Vec<u8>, Problem> {
    crossing_http::body("GitHub", response, crossing_http::MAX_ANSWER_BYTES).await
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    serde_json::from_slice(body).map_err(unreadable)
}

fn to_url(text: &str) -> Result<Url, Problem> {
    Url::parse(text).map_err(unreadable)
}

fn unreadable(why: impl std::fmt::Display) -> Problem {
    Problem::new(Code::Environment, format!("GitHub's answer cannot be read: {why}."))
        .hint("Check the --url that `crossing github setup` was given.")
}

fn limited() -> Problem {
    Problem::new(Code::Busy, "GitHub's rate limit is reached.").hint("Crossing goes on when it has passed.")
}
