//! Makes one try, and keeps the connection and the signed token for the next.

use std::collections::BTreeMap;

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use crossing_model::{Code, Problem, PushKey, PushService, PushToken, Timestamp, cut, one_line};
use reqwest::{Client, RequestBuilder, header};

use serde_json::Value;

use crate::services::{apns, fcm, ntfy, openclaw, web};
use crate::{Address, Key, Message, Outcome, random};

const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_REPLY_BYTES: usize = 64 << 10;
const MAX_REASON_CHARS: usize = 200;
const LONGEST_RETRY_AFTER_MILLIS: u64 = 86_400_000;
/// The first wait after a service could not be reached.
const UNREACHABLE_MILLIS: u64 = 1000;

/// One for each key, since APNs ties a connection to the key that was first used on it.
#[derive(Default)]
pub struct Sender {
    http: Mutex<Option<Client>>,
    /// By audience, with the time at which to renew each.
    tokens: Mutex<BTreeMap<String, (String, Timestamp)>>,
}

impl Sender {
    /// `app` is what an address of the app's follows in a link: `crossing://`, or the web shell's `https://…/#/`.
    pub async fn send(
        &self,
        (address, key): (&Address, Option<&Key>),
        message: &Message,
        app: &str,
        now: Timestamp,
    ) -> Outcome {
        let call = Call { sender: self, service: address.service(), message, now };
        let sent = match (address, key) {
            (Address::Ntfy(topic), _) => ntfy::send(&call, topic, app).await,
            (Address::Openclaw(hook), _) => openclaw::send(&call, hook).await,
            (
                Address::Device(PushToken::Apns { token, bundle_id, .. }),
                Some(Key::Owners(PushKey::Apns { pem, key_id, team_id, url, .. })),
            ) => {
                let key = apns::Key { pem, key_id, team_id, url: url.as_deref() };
                apns::send(&call, &key, token, bundle_id).await
            }
            (
                Address::Device(PushToken::Fcm { token }),
                Some(Key::Owners(PushKey::Fcm { service_account, url })),
            ) => fcm::send(&call, service_account, url.as_deref(), token).await,
            (Address::Device(PushToken::WebPush { endpoint, p256dh, auth }), Some(Key::Vapid(key))) => {
                web::send(&call, key, endpoint, p256dh, auth).await
            }
            (Address::Device(_), _) => unreachable!("a token is sent to with the key of its service"),
        };
        sent.err().unwrap_or(Outcome::Accepted)
    }
}

/// What the services share while they make one try.
pub(crate) struct Call<'a> {
    sender: &'a Sender,
    pub service: PushService,
    pub message: &'a Message,
    pub now: Timestamp,
}

pub(crate) struct Answer {
    pub status: u16,
    /// Null if the body is not JSON.
    pub json: Value,
    asked_millis: u64,
}

impl Call<'_> {
    pub fn seconds(&self) -> u64 {
        self.now.0 / 1000
    }

    /// Made at the first push, so that a daemon with no channel never loads the system's certificates.
    pub fn http(&self) -> Result<Client, Outcome> {
        let mut http = locked(&self.sender.http);
        let connect = || crossing_http::client(|builder| builder.timeout(TIMEOUT));
        let client = http.take().map_or_else(connect, Ok).map_err(Outcome::Refused)?;

        Ok(http.insert(client).clone())
    }

    pub fn hang_up(&self) {
        *locked(&self.sender.http) = None;
    }

    /// The audience's token. `make` gives a new one, and for how many seconds it may be used.
    pub async fn token(
        &self,
        audience: &str,
        make: impl Future<Output = Result<(String, u64), Outcome>>,
    ) -> Result<String, Outcome> {
        let fresh = |tokens: &BTreeMap<String, (String, Timestamp)>| {
            tokens.get(audience).filter(|(_, until)| self.now < *until).map(|(token, _)| token.clone())
        };
        if let Some(token) = fresh(&locked(&self.sender.tokens)) {
            return Ok(token);
        }
        let (token, seconds) = make.await?;
        let mut tokens = locked(&self.sender.tokens);
        // Another channel may have made one meanwhile, and APNs minds a token that keeps changing.
        let token = fresh(&tokens).unwrap_or(token);
        tokens
            .insert(audience.to_owned(), (token.clone(), self.now.plus_millis(seconds.saturating_mul(1000))));
        Ok(token)
    }

    pub fn discard(&self, token: &str) {
        locked(&self.sender.tokens).retain(|_, (kept, _)| kept != token);
    }

    pub async fn ask(&self, request: RequestBuilder) -> Result<Answer, Outcome> {
        let mut response = request.send().await.map_err(|error| self.unreachable(error))?;
        let retry_after = response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok());
        let asked_millis = retry_after.and_then(|text| self.wait_asked_by(text)).unwrap_or_default();
        let mut body = Vec::new();
        // The status says whether it was accepted, so a body that is cut short is no reason to send it again.
        while body.len() < MAX_REPLY_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            body.extend_from_slice(&chunk);
        }
        let json = serde_json::from_slice(&body).unwrap_or_default();
        Ok(Answer { status: response.status().as_u16(), json, asked_millis })
    }

    pub fn later(&self, answer: &Answer, reason: &str, first_millis: u64) -> Outcome {
        let problem = self.answered(answer, reason).hint("Crossing keeps trying.");
        Outcome::Later { problem, first_millis: with_jitter(first_millis), asked_millis: answer.asked_millis }
    }

    pub fn refused(&self, answer: &Answer, reason: &str, hint: &str) -> Outcome {
        Outcome::Refused(self.answered(answer, reason).hint(hint))
    }

    fn answered(&self, answer: &Answer, reason: &str) -> Problem {
        let reason = cut(&one_line(reason), MAX_REASON_CHARS);
        let said = format!("{} {reason}", answer.status);
        Problem::new(
            Code::Environment,
            format!("{} answered {}.", self.service, said.trim_end_matches([' ', '.'])),
        )
    }

    fn unreachable(&self, error: reqwest::Error) -> Outcome {
        self.hang_up();
        let problem = crossing_http::unreachable(&self.service.to_string(), error)
            .hint("Check the desktop's network. Crossing keeps trying.");
        Outcome::Later { problem, first_millis: with_jitter(UNREACHABLE_MILLIS), asked_millis: 0 }
    }

    /// `Retry-After` is a number of seconds, or a date.
    fn wait_asked_by(&self, text: &str) -> Option<u64> {
        let millis = text.parse().map(|seconds: u64| seconds.saturating_mul(1000)).ok().or_else(|| {
            let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
            Some(Timestamp(date.as_millisecond().try_into().ok()?).millis_since(self.now))
        });
        Some(millis?.min(LONGEST_RETRY_AFTER_MILLIS))
    }
}

/// Up to a quarter more.
fn with_jitter(millis: u64) -> u64 {
    millis + millis * u64::from(random::<1>()[0]) / 1024
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder of the lock panics")
}
