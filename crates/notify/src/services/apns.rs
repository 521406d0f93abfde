//! Apple's push service.

use crossing_http::Signer;
use crossing_model::{Problem, PushSecret, PushService};
use serde_json::{Value, json};

use super::KEPT_SECONDS;
use crate::sender::Call;
use crate::{Message, Outcome, invalid};

/// Apple wants a new token no sooner than after 20 minutes, and no later than after 60.
const TOKEN_SECONDS: u64 = 40 * 60;
const BUSY_MILLIS: u64 = 60_000;
const DOWN_MILLIS: u64 = 15 * 60_000;
const WHERE: &str = "In your Apple Developer account, under Keys, make one for Apple Push Notifications.";

pub struct Key<'a> {
    pub pem: &'a PushSecret,
    pub key_id: &'a str,
    pub team_id: &'a str,
    pub url: Option<&'a str>,
}

pub fn service(sandbox: bool) -> PushService {
    if sandbox { PushService::ApnsSandbox } else { PushService::Apns }
}

pub fn check(pem: &PushSecret, key_id: &str, team_id: &str) -> Result<Signer, Problem> {
    for (name, id) in [("key", key_id), ("team", team_id)] {
        if id.len() != 10 || !id.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()) {
            let message = format!("A {name}'s id is 10 capital letters and digits.");
            return Err(invalid(message, "Both are on the key's page in your Apple Developer account."));
        }
    }
    let signer = Signer::from_pem(&pem.0).filter(|signer| matches!(signer, Signer::P256(_)));
    signer.ok_or_else(|| invalid("That is not an APNs key's .p8 file.", WHERE))
}

pub async fn send(
    call: &Call<'_>,
    key: &Key<'_>,
    token: &PushSecret,
    bundle_id: &str,
) -> Result<(), Outcome> {
    let base = key.url.unwrap_or(match call.service {
        PushService::ApnsSandbox => "https://api.sandbox.push.apple.com",
        _ => "https://api.push.apple.com",
    });
    let mut may_resend = true;
    loop {
        let sign = async {
            let signer = check(key.pem, key.key_id, key.team_id).map_err(Outcome::Refused)?;
            let claims = json!({ "iss": key.team_id, "iat": call.seconds() });
            Ok((signer.sign(Some(key.key_id), &claims), TOKEN_SECONDS))
        };
        let jwt = call.token(base, sign).await?;
        let mut request = (call.http()?.post(format!("{}/3/device/{}", base.trim_end_matches('/'), token.0)))
            .bearer_auth(&jwt)
            .header("apns-topic", bundle_id)
            .header("apns-push-type", "alert")
            .header("apns-priority", if call.message.text.is_some() { 10 } else { 5 })
            .header("apns-expiration", call.seconds() + KEPT_SECONDS)
            .json(&payload(call.message));
        if let Some(topic) = call.message.topic {
            request = request.header("apns-collapse-id", topic);
        }
        let answer = call.ask(request).await?;
        let reason = answer.json["reason"].as_str().unwrap_or_default();
        let refused = |hint| Err(call.refused(&answer, reason, hint));
        match (answer.status, reason) {
            (200, _) => return Ok(()),
            (410, _) => return Err(Outcome::Gone),
            (403, "ExpiredProviderToken") if may_resend => call.discard(&jwt),
            (400, "IdleTimeout") | (403, "UnrelatedKeyIdInToken") if may_resend => call.hang_up(),
            (429, _) | (400, "IdleTimeout") => return Err(call.later(&answer, reason, BUSY_MILLIS)),
            (500.., _) => return Err(call.later(&answer, reason, DOWN_MILLIS)),
            (403, "ExpiredProviderToken") => return refused("Check the desktop's clock."),
            (403, _) => {
                return refused(
                    "Check the key, its id, its environment and the team's id, and add it again.",
                );
            }
            _ => return refused("Check that the key's team signed the app, and build the app again."),
        }
        may_resend = false;
    }
}

fn payload(message: &Message) -> Value {
    let mut payload = json!({ "aps": { "badge": message.badge } });
    if let Some((title, body)) = &message.text {
        payload["aps"]["alert"] = json!({ "title": title, "body": body });
        payload["aps"]["sound"] = "default".into();
    }
    if let Some(notice) = message.notice {
        payload["notice"] = notice.to_string().into();
    }
    payload
}
