//! The web shell's files. They are the same for everyone, so they need no token.

use std::io::Read as _;

use axum::http::{HeaderMap, Method, Uri, header};
use axum::response::{IntoResponse as _, Response};
use crossing_model::{Code, Problem};

use crate::wire::Refusal;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
    font-src 'self'; connect-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

struct File {
    path: &'static str,
    kind: &'static str,
    gzip: &'static [u8],
}

static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/ui.rs"));

pub async fn file(method: Method, uri: Uri, request: HeaderMap) -> Result<Response, Refusal> {
    let path = if uri.path() == "/" { "/index.html" } else { uri.path() };
    let file = FILES.iter().find(|file| file.path == path && matches!(method, Method::GET | Method::HEAD));
    let file = file.ok_or_else(|| Problem::new(Code::NotFound, "The daemon has nothing at this path."))?;
    // Vite puts a hash of the content in every name under assets/.
    let caching = if path.starts_with("/assets/") { "max-age=31536000, immutable" } else { "no-cache" };
    let headers = [
        (header::CONTENT_TYPE, file.kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, caching),
        (header::VARY, "accept-encoding"),
    ];
    if crate::packed::is_accepted(&request) {
        return Ok((headers, [(header::CONTENT_ENCODING, "gzip")], file.gzip).into_response());
    }
    let mut plain = Vec::new();
    flate2::read::GzDecoder::new(file.gzip).read_to_end(&mut plain).expect("the build script wrote gzip");
    Ok((headers, plain).into_response())
}
