//! Calls to one daemon, over pinned TLS, as one device.

use std::io::Read as _;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crossing_link::{Desktop, DeviceKey, LocalDaemon, PairingCode, Version, pinned_to, random_text};
use crossing_model::{Code, DeviceId, DeviceKind, Digest, Problem, ProjectId, SignedVerdict, Verdict};
use crossing_protocol::{
    BuildLink, Challenge, Command, Cursor, Heard, Invitation, MAX_PICTURE_BYTES, MAX_REQUEST_BYTES,
    PairRequest, Reply, Request, SessionRequest, TakePart, Uploaded, View, ViewKey, WhichBuild,
};
use futures_util::stream::{FuturesUnordered, StreamExt as _};
use reqwest::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE};
use reqwest::{Method, RequestBuilder, Response, Url};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::ChangeStream;
use crate::stream::{SILENCE, heard};

const CALL: Duration = Duration::from_secs(60);
const TRANSFER: Duration = Duration::from_secs(300);

/// Every call fails with `Code::Unreachable` when no answer came, and then it may or may not have been done.
#[derive(Clone)]
pub struct Connection {
    route: Route,
    key: Arc<DeviceKey>,
    token: Arc<Mutex<String>>,
    /// On the daemon's own machine, compressing would only cost time.
    is_local: bool,
}

impl Connection {
    /// To the daemon of this home, as its CLI.
    pub async fn local(home: &Path) -> Result<Self, Problem> {
        Self::of_home(home, Daemons::OfThisProtocol).await
    }

    /// Ends the daemon of this home, whatever its version: that is how an old one is replaced.
    pub async fn shut_down(home: &Path) -> Result<(), Problem> {
        let request = Request { key: random_text(), command: Command::Shutdown };
        Self::of_home(home, Daemons::Any).await?.post::<IgnoredAny>(&request).await.map(drop)
    }

    async fn of_home(home: &Path, daemons: Daemons) -> Result<Self, Problem> {
        let absent = || {
            Problem::new(Code::Unreachable, format!("No daemon is running in {}.", home.display()))
                .hint("Start one with `crossing serve`.")
        };
        let daemon = LocalDaemon::read(home)?.ok_or_else(absent)?;
        let dialled = Self::dial(&daemon.desktop, Arc::new(daemon.key), daemons).await;
        dialled.map(|connection| Self { is_local: true, ..connection }).map_err(|problem| {
            match problem.code {
                Code::Unpaired | Code::Revoked => {
                    problem.hint("`crossing devices recover` pairs the command line afresh.")
                }
                _ => problem,
            }
        })
    }

    /// As a device that is paired.
    pub async fn open(desktop: &Desktop, key: Arc<DeviceKey>) -> Result<Self, Problem> {
        Self::dial(desktop, key, Daemons::OfThisProtocol).await
    }

    async fn dial(desktop: &Desktop, key: Arc<DeviceKey>, daemons: Daemons) -> Result<Self, Problem> {
        let (route, challenge) = Route::find(desktop, daemons).await?;
        let token = route.prove(&key, challenge).await?;
        Ok(Self { route, key, token: Arc::new(Mutex::new(token)), is_local: false })
    }

    pub async fn pair(
        code: &PairingCode,
        key: Arc<DeviceKey>,
        name: &str,
        kind: DeviceKind,
    ) -> Result<Self, Problem> {
        let (route, challenge) = Route::find(&code.desktop, Daemons::OfThisProtocol).await?;
        let (secret, name, signature) = (code.secret.clone(), name.into(), key.sign(&challenge.statement()));
        let request = PairRequest { secret, name, kind, key: key.public_key(), challenge, signature };
        let session: Token = route.post("pair", &request).await?;
        Ok(Self { route, key, token: Arc::new(Mutex::new(session.token)), is_local: false })
    }

    /// The one that answered.
    pub fn address(&self) -> &str {
        &self.route.address
    }

    pub fn device(&self) -> DeviceId {
        self.key.device_id()
    }

    pub fn sign(&self, project: &ProjectId, verdict: Verdict) -> SignedVerdict {
        self.key.sign_verdict(project, verdict)
    }

    pub async fn command(&self, command: Command) -> Result<Reply, Problem> {
        self.request(&Request { key: random_text(), command }).await
    }

    /// Safe to repeat.
    pub async fn request(&self, request: &Request) -> Result<Reply, Problem> {
        self.post(request).await
    }

    async fn post<T: DeserializeOwned>(&self, request: &Request) -> Result<T, Problem> {
        let call = self.route.call(Method::POST, "commands").header(CONTENT_TYPE, "application/json");
        decode(self.send(call.body(encode_request(request)?).timeout(CALL)).await?).await
    }

    pub async fn view(&self, key: &ViewKey) -> Result<View, Problem> {
        self.fetch(key).await
    }

    async fn fetch<T: DeserializeOwned>(&self, key: &ViewKey) -> Result<T, Problem> {
        // An audit reads every blob of the history.
        let limit = if matches!(key, ViewKey::Audit(_)) { Duration::from_secs(3600) } else { CALL };
        let call = self.route.call(Method::GET, &format!("views/{key}")).timeout(limit);
        let (bytes, daemon) = self.download(call).await?;
        parse_view(&bytes, &daemon)
    }

    async fn download(&self, call: RequestBuilder) -> Result<(Vec<u8>, Version), Problem> {
        let response =
            self.send(if self.is_local { call } else { call.header(ACCEPT_ENCODING, "gzip") }).await?;
        let (daemon, is_packed) = (version_of(&response), response.headers().contains_key(CONTENT_ENCODING));
        let bytes = response.bytes().await.map_err(unreachable)?;
        if !is_packed {
            return Ok((bytes.into(), daemon));
        }
        let mut plain = Vec::new();
        flate2::read::GzDecoder::new(&*bytes).read_to_end(&mut plain).map_err(unreadable)?;
        Ok((plain, daemon))
    }

    /// For a caller that knows which kind of view its key names.
    pub async fn view_of<T: DeserializeOwned>(&self, key: &ViewKey) -> Result<T, Problem> {
        #[derive(Deserialize)]
        struct Tagged<T> {
            view: T,
        }
        self.fetch::<Tagged<T>>(key).await.map(|tagged| tagged.view)
    }

    /// Without a cursor, or with one of an earlier run of the daemon, the first message is everything.
    pub async fn changes(&self, since: Option<&Cursor>) -> Result<ChangeStream, Problem> {
        Ok(ChangeStream::new(self.stream(since, &[]).await?))
    }

    /// The same for a slow link: a large view that changes crosses it as an edit.
    pub async fn edited_changes(&self, since: Option<&Cursor>) -> Result<ChangeStream, Problem> {
        Ok(ChangeStream::of_edits(self.stream(since, &[("edits", 1)]).await?))
    }

    async fn stream(&self, since: Option<&Cursor>, options: &[(&str, u8)]) -> Result<Response, Problem> {
        let call = self.route.call(Method::GET, "changes").query(options);
        let call = if let Some(cursor) = since { call.query(cursor) } else { call };
        heard(self.send(call)).await?
    }

    pub async fn blob(&self, digest: &Digest) -> Result<Vec<u8>, Problem> {
        let call = self.route.call(Method::GET, &format!("blobs/{digest}")).timeout(TRANSFER);
        let (bytes, _) = self.download(call).await?;
        if Digest::of(&bytes) != *digest {
            let message = format!("The desktop's copy of {digest} is damaged: it has another digest.");
            return Err(Problem::new(Code::Environment, message).hint("Check the desktop's disk."));
        }
        Ok(bytes)
    }

    pub async fn upload(&self, picture: Vec<u8>) -> Result<Digest, Problem> {
        check_picture(&picture)?;
        let call = self.route.call(Method::POST, "blobs").body(picture).timeout(TRANSFER);
        Ok(decode::<Uploaded>(self.send(call).await?).await?.digest)
    }

    /// Safe to repeat.
    pub async fn hear(&self, part: &TakePart, sound: Vec<u8>) -> Result<Heard, Problem> {
        let call = self.route.call(Method::POST, "takes").query(part).body(sound).timeout(CALL);
        decode(self.send(call).await?).await
    }

    pub async fn invite(&self) -> Result<Invitation, Problem> {
        decode(self.send(self.route.call(Method::POST, "invitations").timeout(CALL)).await?).await
    }

    pub async fn tailscale(
        &self,
        request: &crossing_protocol::TailscaleRequest,
    ) -> Result<crossing_protocol::Reach, Problem> {
        decode(self.send(self.route.call(Method::POST, "tailscale").json(request).timeout(CALL)).await?).await
    }

    pub async fn build_link(&self, build: &WhichBuild) -> Result<BuildLink, Problem> {
        decode(self.send(self.route.call(Method::POST, "links").json(build).timeout(CALL)).await?).await
    }

    async fn send(&self, call: RequestBuilder) -> Result<Response, Problem> {
        let token = || self.token.lock().expect("no holder of the lock panics");
        let again = call.try_clone().expect("every body is in memory");
        let call = call.bearer_auth(token().clone());
        match answer(call).await {
            // The token has expired, or the daemon has restarted.
            Err(problem) if problem.code == Code::Unpaired => {
                // If it has come back as another version, that is no answer to this call.
                let unanswered = |problem| Problem { code: Code::Unreachable, ..problem };
                let challenge = self.route.challenge().await.map_err(unanswered)?;
                let fresh = self.route.prove(&self.key, challenge).await?;
                token().clone_from(&fresh);
                // The key was accepted just now, so the daemon has restarted again, and the device is still paired.
                answer(again.bearer_auth(fresh)).await.map_err(|problem| match problem.code {
                    Code::Unpaired => crate::stream::lost("has just restarted"),
                    _ => problem,
                })
            }
            answer => answer,
        }
    }
}

/// All of a `Session` that a device needs, and so all that versions must agree on.
#[derive(Deserialize)]
struct Token {
    token: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Daemons {
    OfThisProtocol,
    Any,
}

/// One address of a desktop.
#[derive(Clone)]
struct Route {
    http: reqwest::Client,
    address: String,
    base: Url,
    daemons: Daemons,
}

impl Route {
    /// Tries every address at once, and takes the first that answers.
    async fn find(desktop: &Desktop, daemons: Daemons) -> Result<(Self, Challenge), Problem> {
        let http = reqwest::Client::builder()
            .tls_backend_preconfigured(pinned_to(&desktop.fingerprint))
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(SILENCE)
            .build()
            .map_err(unreachable)?;
        let mut tries: FuturesUnordered<_> = (desktop.addresses.iter())
            .filter_map(|address| Some((address.clone(), format!("https://{address}/api").parse().ok()?)))
            .map(|(address, base)| Self { http: http.clone(), address, base, daemons })
            .map(|route| async move { route.challenge().await.map(|challenge| (route, challenge)) })
            .collect();
        let mut last = Problem::new(Code::Unreachable, "The desktop has no usable address.");
        while let Some(tried) = tries.next().await {
            match tried {
                Err(problem) if problem.code == Code::Unreachable => last = problem,
                answered => return answered,
            }
        }
        Err(last)
    }

    async fn challenge(&self) -> Result<Challenge, Problem> {
        let response = answer(self.call(Method::POST, "challenge").timeout(SILENCE)).await?;
        let (own, daemon) = (Version::own(), version_of(&response));
        if self.daemons == Daemons::OfThisProtocol && !own.speaks_with(&daemon) {
            return Err(Version::mismatch(&own, &daemon, "they cannot work together"));
        }
        decode(response).await
    }

    async fn prove(&self, key: &DeviceKey, challenge: Challenge) -> Result<String, Problem> {
        let signature = key.sign(&challenge.statement());
        let request = SessionRequest { device: key.device_id(), challenge, signature };
        Ok(self.post::<Token>("session", &request).await?.token)
    }

    async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T, Problem> {
        decode(answer(self.call(Method::POST, path).json(body).timeout(SILENCE)).await?).await
    }

    fn call(&self, method: Method, path: &str) -> RequestBuilder {
        let mut url = self.base.clone();
        url.path_segments_mut().expect("an https URL has a path").extend(path.split('/'));
        let call = self.http.request(method, url);
        Version::headers().into_iter().fold(call, |call, (name, value)| call.header(name, value))
    }
}

async fn answer(call: RequestBuilder) -> Result<Response, Problem> {
    let response = call.send().await.map_err(unreachable)?;
    if response.status().is_success() { Ok(response) } else { Err(decode(response).await?) }
}

async fn decode<T: DeserializeOwned>(response: Response) -> Result<T, Problem> {
    parse(&response.bytes().await.map_err(unreachable)?)
}

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    serde_json::from_slice(bytes).map_err(unreadable)
}

/// An answer that cannot be read counts as none, so the outbox does not take it for a refusal.
fn unreadable(error: impl std::fmt::Display) -> Problem {
    Problem::new(Code::Unreachable, format!("The desktop's answer cannot be read: {error}."))
        .hint("Use the same version of Crossing here and on the desktop, and restart its daemon.")
}

pub(crate) fn parse_view<T: DeserializeOwned>(bytes: &[u8], daemon: &Version) -> Result<T, Problem> {
    serde_json::from_slice(bytes).map_err(|error| {
        Version::mismatch(&Version::own(), daemon, format_args!("one of its views cannot be read ({error})"))
    })
}

pub(crate) fn version_of(response: &Response) -> Version {
    Version::from_headers(|name| response.headers().get(name)?.to_str().ok())
}

pub(crate) fn unreachable(error: reqwest::Error) -> Problem {
    let place = error.url().map(|url| format!(" at {}", url.authority())).unwrap_or_default();
    let cause = crossing_model::root_cause(&error);
    Problem::new(Code::Unreachable, format!("The desktop is not answering{place}: {cause}."))
        .hint("Check that it is awake and that `crossing serve` is running.")
}

// Sizes are checked here too: a daemon that hangs up on a large body looks like a dead link.

pub(crate) fn encode_request(request: &Request) -> Result<Vec<u8>, Problem> {
    let bytes = serde_json::to_vec(request).expect("a request is valid JSON");
    check_size("command", bytes.len(), MAX_REQUEST_BYTES).map(|()| bytes)
}

pub(crate) fn check_picture(picture: &[u8]) -> Result<(), Problem> {
    check_size("picture", picture.len(), MAX_PICTURE_BYTES)
}

fn check_size(what: &str, size: usize, limit: usize) -> Result<(), Problem> {
    if size <= limit {
        return Ok(());
    }
    Err(Problem::new(Code::TooLarge, format!("That {what} is larger than {} MiB.", limit >> 20))
        .hint("Send a smaller one."))
}
