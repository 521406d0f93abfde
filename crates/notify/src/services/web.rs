//! Web Push: RFC 8030, with the encryption of RFC 8291 and the signature of RFC 8292.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use crossing_http::Signer;
use crossing_model::{Code, Problem, PushSecret};
use reqwest::Url;
use ring::aead::{AES_128_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use ring::agreement::{ECDH_P256, EphemeralPrivateKey, UnparsedPublicKey, agree_ephemeral};
use ring::hkdf::{HKDF_SHA256, Salt};
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use serde_json::json;

use super::KEPT_SECONDS;
use crate::sender::Call;
use crate::{Outcome, invalid, random};

/// Chrome, Chromium, Firefox, Safari and Edge. A dot at the front stands for any name under it.
const HOSTS: [&str; 5] = [
    "fcm.googleapis.com",
    "jmt17.google.com",
    ".push.services.mozilla.com",
    ".push.apple.com",
    ".notify.windows.com",
];
/// Names more push services, as origins with commas between them.
const ORIGINS_VARIABLE: &str = "CROSSING_PUSH_ORIGINS";
/// The services want a contact, and Apple one on a domain that exists. The owner's is not theirs to have.
const CONTACT: &str = "mailto:crossing@example.com";
const TOKEN_SECONDS: u64 = 12 * 3600;
const RECORD_BYTES: u32 = 4096;
const BUSY_MILLIS: u64 = 2000;

/// An endpoint is outside text, so it may lead only to a browser's push service.
pub fn endpoint(endpoint: &PushSecret) -> Result<Url, Problem> {
    let more = std::env::var(ORIGINS_VARIABLE).unwrap_or_default();
    let is_allowed = |url: &Url| {
        let host = url.domain().filter(|_| url.port().is_none()).unwrap_or_default();
        HOSTS.iter().any(|known| host == *known || known.starts_with('.') && host.ends_with(known))
            || more.split(',').any(|origin| Url::parse(origin).is_ok_and(|it| it.origin() == url.origin()))
    };
    let is_plain =
        |url: &Url| url.scheme() == "https" && url.username().is_empty() && url.password().is_none();
    Url::parse(&endpoint.0).ok().filter(is_plain).filter(is_allowed).ok_or_else(|| {
        Problem::new(Code::Forbidden, "This browser's push service is not one that Crossing knows.")
            .hint(format!("If you trust it, start the daemon with its origin in {ORIGINS_VARIABLE}."))
    })
}

/// The private half, and the public one.
pub fn new_key() -> (PushSecret, String) {
    let der = EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &SystemRandom::new());
    let der = der.expect("the system has randomness");
    let signer = Signer::from_pkcs8(der.as_ref()).expect("ring reads the keys that it makes");
    (PushSecret(BASE64.encode(der)), signer.public_key())
}

pub async fn send(
    call: &Call<'_>,
    key: &PushSecret,
    address: &PushSecret,
    p256dh: &str,
    auth: &PushSecret,
) -> Result<(), Outcome> {
    let again = "Switch notifications off and on again in that browser.";
    let damaged = || Outcome::Refused(invalid("A Web Push key is damaged.", again));
    let (url, message) = (endpoint(address).map_err(Outcome::Refused)?, call.message);
    let origin = url.origin().ascii_serialization();
    let sign = async {
        let signer =
            BASE64.decode(&key.0).ok().and_then(|der| Signer::from_pkcs8(&der)).ok_or_else(damaged)?;
        let claims = json!({ "aud": origin, "exp": call.seconds() + TOKEN_SECONDS, "sub": CONTACT });
        Ok((format!("vapid t={}, k={}", signer.sign(None, &claims), signer.public_key()), TOKEN_SECONDS / 2))
    };
    let authorization = call.token(&origin, sign).await?;
    let (title, body) = message.text.clone().unwrap_or_default();
    let payload = json!({
        "title": title, "body": body, "topic": message.topic, "notice": message.notice,
        "badge": message.badge, "standing": message.standing,
    });
    let request = (call.http()?.post(url))
        .header("authorization", authorization)
        .header("ttl", KEPT_SECONDS)
        .header("urgency", "high")
        // Apple decodes it, so it has to be base64url of some bytes.
        .header("topic", BASE64.encode(format!("{:012}", message.topic.unwrap_or_default())))
        .header("content-encoding", "aes128gcm")
        .header("content-type", "application/octet-stream")
        .body(encrypt(p256dh, auth, payload.to_string().as_bytes()).ok_or_else(damaged)?);
    let answer = call.ask(request).await?;
    let reason = answer.json["reason"].as_str().unwrap_or_default();
    Err(match answer.status {
        200..300 => return Ok(()),
        404 | 410 => Outcome::Gone,
        429 | 500.. => call.later(&answer, reason, BUSY_MILLIS),
        _ => call.refused(&answer, reason, again),
    })
}

/// One record. `None` if those are not a subscription's keys.
pub fn encrypt(p256dh: &str, auth: &PushSecret, plain: &[u8]) -> Option<Vec<u8>> {
    let decode = |text: &str| BASE64.decode(text.trim_end_matches('=')).ok();
    let (theirs, auth) = (decode(p256dh)?, decode(&auth.0).filter(|auth| auth.len() == 16)?);
    let private = EphemeralPrivateKey::generate(&ECDH_P256, &SystemRandom::new()).ok()?;
    let (ours, salt) = (private.compute_public_key().ok()?, random::<16>());
    let info = [b"WebPush: info\0".as_slice(), &theirs, ours.as_ref()].concat();
    let peer = UnparsedPublicKey::new(&ECDH_P256, &theirs);
    let secret = agree_ephemeral(private, &peer, |shared| derive(&auth, shared, &info)).ok()?;
    let key = derive(&salt, &secret, b"Content-Encoding: aes128gcm\0");
    let nonce = derive(&salt, &secret, b"Content-Encoding: nonce\0");

    // 2 marks the last record.
    let mut record = [plain, &[2]].concat();
    let key = LessSafeKey::new(UnboundKey::new(&AES_128_GCM, &key[..16]).ok()?);
    let nonce = Nonce::try_assume_unique_for_key(&nonce[..12]).ok()?;
    key.seal_in_place_append_tag(nonce, Aad::empty(), &mut record).ok()?;
    let length = [ours.as_ref().len() as u8];
    Some([salt.as_slice(), &RECORD_BYTES.to_be_bytes(), &length, ours.as_ref(), &record].concat())
}

/// HKDF. A shorter output is the start of this one.
fn derive(salt: &[u8], secret: &[u8], info: &[u8]) -> [u8; 32] {
    let (key, info, mut output) = (Salt::new(HKDF_SHA256, salt).extract(secret), [info], [0; 32]);
    key.expand(&info, HKDF_SHA256).and_then(|okm| okm.fill(&mut output)).expect("SHA-256 gives 32 bytes");
    output
}
