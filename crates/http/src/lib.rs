//! Calls to outside services, with the system's certificates.
//!
//! Invariant: no error holds a URL, which may hold a secret.

mod jwt;

use std::time::Duration;

use crossing_model::{Code, Problem, root_cause};
pub use jwt::Signer;
use reqwest::{Client, ClientBuilder, Response, Url};

/// Far above any answer of an API that Crossing asks for.
pub const MAX_ANSWER_BYTES: usize = 32 << 20;

/// It follows no redirect, so a token goes only where the settings say. `adjust` may change that, and the waits.
#[allow(deprecated, reason = "its successor needs aws-lc")]
pub fn client(adjust: impl FnOnce(ClientBuilder) -> ClientBuilder) -> Result<Client, Problem> {
    // It fails only if there is one already.
    rustls::crypto::ring::default_provider().install_default().ok();
    let builder = Client::builder()
        .user_agent(concat!("crossing/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(15));
    adjust(builder).build().map_err(|error| {
        Problem::new(Code::Environment, format!("HTTPS cannot be set up: {}.", root_cause(&error)))
            .hint("Install the system's CA certificates.")
    })
}

/// For an API that answers within a minute.
pub fn api_client() -> Result<Client, Problem> {
    client(|builder| builder.timeout(Duration::from_secs(60)))
}

/// Whether nobody on the way can read what is sent there.
pub fn is_private(url: &Url) -> bool {
    url.scheme() == "https"
        || url.scheme() == "http" && matches!(url.host_str(), Some("127.0.0.1" | "[::1]" | "localhost"))
}

pub fn unreachable(service: &str, error: reqwest::Error) -> Problem {
    let message = format!("{service} cannot be reached: {}.", root_cause(&error.without_url()));
    Problem::new(Code::Unreachable, message).hint("Check this desktop's network.")
}

/// Fails with `Code::TooLarge` as soon as there is more than `max_bytes`.
pub async fn body(service: &str, mut response: Response, max_bytes: usize) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| unreachable(service, error))? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > max_bytes {
            let message = format!("What {service} sent is larger than {} MiB.", max_bytes >> 20);
            return Err(Problem::new(Code::TooLarge, message));
        }
    }
    Ok(bytes)
}
