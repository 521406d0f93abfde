//! Firebase Cloud Messaging, HTTP v1, and the exchange that gives its access token.

use crossing_http::Signer;
use crossing_model::{Problem, PushSecret};
use serde::Deserialize;
use serde_json::{Value, json};

use super::KEPT_SECONDS;
use crate::sender::Call;
use crate::{Message, Outcome, invalid};

const SCOPE: &str = "https://www.googleapis.com/auth/firebase.messaging";
const ASSERTION_SECONDS: u64 = 3600;
/// An access token is renewed this long before it expires.
const MARGIN_SECONDS: u64 = 300;
const QUOTA_MILLIS: u64 = 60_000;
const DOWN_MILLIS: u64 = 10_000;
const WHERE: &str =
    "In the Firebase console, under Project settings, Service accounts, generate a private key.";

#[derive(Deserialize)]
pub struct Account {
    project_id: String,
    client_email: String,
    private_key: String,
    pub token_uri: String,
}

impl Account {
    pub fn read(json: &PushSecret) -> Result<Self, Problem> {
        let account = serde_json::from_str::<Self>(&json.0).ok();
        account.filter(|it| it.signer().is_some()).ok_or_else(|| {
            invalid(
                "That is not a service account's key. It is another file than google-services.json.",
                WHERE,
            )
        })
    }

    fn signer(&self) -> Option<Signer> {
        Signer::from_pem(&self.private_key).filter(|signer| matches!(signer, Signer::Rsa(_)))
    }

    async fn exchange(&self, call: &Call<'_>) -> Result<(String, u64), Outcome> {
        let claims = json!({
            "iss": self.client_email, "scope": SCOPE, "aud": self.token_uri,
            "iat": call.seconds(), "exp": call.seconds() + ASSERTION_SECONDS,
        });
        let assertion = self.signer().expect("an account that was read has a key").sign(None, &claims);
        let form = [("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"), ("assertion", &assertion)];
        let answer = call.ask(call.http()?.post(&self.token_uri).form(&form)).await?;
        let reason = answer.json["error"].as_str().unwrap_or_default();
        match (answer.status, answer.json["access_token"].as_str()) {
            (200, Some(token)) => {
                let seconds = answer.json["expires_in"].as_u64().unwrap_or_default();
                Ok((token.to_owned(), seconds.saturating_sub(MARGIN_SECONDS)))
            }
            (429 | 500.., _) => Err(call.later(&answer, reason, DOWN_MILLIS)),
            _ => Err(call.refused(&answer, reason, "Check the desktop's clock, or add a new key.")),
        }
    }
}

pub async fn send(
    call: &Call<'_>,
    account: &PushSecret,
    url: Option<&str>,
    token: &PushSecret,
) -> Result<(), Outcome> {
    let account = Account::read(account).map_err(Outcome::Refused)?;
    let base = url.unwrap_or("https://fcm.googleapis.com").trim_end_matches('/');
    let url = format!("{base}/v1/projects/{}/messages:send", account.project_id);
    let body = json!({ "message": message(call.message, token) });
    let mut may_resend = true;
    loop {
        let access = call.token(base, account.exchange(call)).await?;
        let answer = call.ask(call.http()?.post(&url).bearer_auth(&access).json(&body)).await?;
        let error = &answer.json["error"];
        let code = error["details"].as_array().into_iter().flatten().find_map(|it| it["errorCode"].as_str());
        let reason = code.or(error["status"].as_str()).unwrap_or_default();
        match (answer.status, reason) {
            (200, _) => return Ok(()),
            // A 404 without this code is about the project, and the token may be sound.
            (_, "UNREGISTERED") => return Err(Outcome::Gone),
            (401, _) if may_resend && reason != "THIRD_PARTY_AUTH_ERROR" => call.discard(&access),
            (429, _) => return Err(call.later(&answer, reason, QUOTA_MILLIS)),
            (500.., _) => return Err(call.later(&answer, reason, DOWN_MILLIS)),
            _ => {
                let hint =
                    "Check that the key and the app's google-services.json are of one Firebase project.";
                return Err(call.refused(&answer, reason, hint));
            }
        }
        may_resend = false;
    }
}

fn message(message: &Message, token: &PushSecret) -> Value {
    let (topic, ttl) = (message.topic.unwrap_or_default().to_string(), format!("{KEPT_SECONDS}s"));
    let Some((title, body)) = &message.text else {
        // Android lowers the priority of an app whose urgent messages show nothing.
        return json!({
            "token": token.0, "data": { "clear": topic }, "android": { "priority": "NORMAL", "ttl": ttl },
        });
    };
    let data = message.notice.map_or(json!({}), |notice| json!({ "notice": notice.to_string() }));
    json!({
        "token": token.0,
        "notification": { "title": title, "body": body },
        "data": data,
        "android": {
            "priority": "HIGH",
            "ttl": ttl,
            "notification": { "channelId": "default", "tag": topic, "notificationCount": message.badge },
        },
    })
}
