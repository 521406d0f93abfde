//! Compresses text for a caller that accepts it. A long diff or trace is megabytes, and a phone's link is slow.

use std::io::Read;

use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse as _, Response};
use flate2::Compression;
use flate2::read::GzEncoder;

/// Less arrives in one round trip as it is.
const MIN_BYTES: usize = 8 << 10;

pub fn is_accepted(request: &HeaderMap) -> bool {
    request.get(header::ACCEPT_ENCODING).is_some_and(|it| it.to_str().is_ok_and(|it| it.contains("gzip")))
}

pub async fn gzip(plain: impl Read + Send + 'static) -> std::io::Result<Vec<u8>> {
    let pack = move || {
        let mut packed = Vec::new();
        GzEncoder::new(plain, Compression::fast()).read_to_end(&mut packed).map(|_| packed)
    };
    tokio::task::spawn_blocking(pack).await?
}

pub async fn body(request: &HeaderMap, bytes: Vec<u8>) -> Response {
    let varies = [(header::VARY, "accept-encoding")];
    // What is no text is a picture, and is compressed already.
    if bytes.len() < MIN_BYTES || !is_accepted(request) || str::from_utf8(&bytes).is_err() {
        return (varies, bytes).into_response();
    }
    let packed = gzip(std::io::Cursor::new(bytes)).await.expect("compressing in memory cannot fail");
    (varies, [(header::CONTENT_ENCODING, "gzip")], packed).into_response()
}
