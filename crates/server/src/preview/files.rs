//! Sends a build's file, or the part of it that is asked for.

use std::io::{self, SeekFrom};
use std::ops::Range;
use std::path::Path;

use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse as _, Response};
use futures_util::StreamExt as _;
use tokio::io::{AsyncReadExt as _, AsyncSeekExt as _};
use tokio_util::io::ReaderStream;

use crate::packed;

/// A site's scripts are megabytes, and a phone's link may carry less than one a second.
const PACKED_BYTES: Range<u64> = 1 << 10..16 << 20;
const PACKED_TYPES: [&str; 4] = ["text/", "json", "xml", "wasm"];

/// `version` differs wherever the bytes may. The transfer breaks off once `ended` returns.
pub async fn send(
    path: &Path,
    media_type: &str,
    version: &str,
    request: &HeaderMap,
    ended: impl Future<Output = ()> + Send + 'static,
) -> io::Result<Response> {
    let mut file = tokio::fs::File::open(path).await?;
    let size = file.metadata().await?.len();
    let asked = |name| request.get(name).and_then(|value| value.to_str().ok());
    let packs = PACKED_BYTES.contains(&size)
        && PACKED_TYPES.iter().any(|kind| media_type.contains(kind))
        && packed::is_accepted(request)
        && asked(header::RANGE).is_none();
    let tag = format!("\"{version}{}\"", if packs { "-gzip" } else { "" });
    let about = [
        (header::ETAG, tag.as_str()),
        (header::ACCEPT_RANGES, "bytes"),
        (header::CONTENT_TYPE, media_type),
        (header::VARY, "accept, accept-encoding"),
        // The browser asks each time, so a pass that has ended shows.
        (header::CACHE_CONTROL, "private, no-cache"),
    ];
    if asked(header::IF_NONE_MATCH) == Some(&tag) {
        return Ok((StatusCode::NOT_MODIFIED, about).into_response());
    }
    if packs {
        let packed = packed::gzip(file.into_std().await).await?;
        return Ok((about, [(header::CONTENT_ENCODING, "gzip")], packed).into_response());
    }

    // For ranges that cannot be read, and for several, the whole file is a right answer.
    let ranges = asked(header::RANGE).filter(|_| asked(header::IF_RANGE).is_none_or(|since| since == tag));
    let range =
        ranges.and_then(|it| http_range_header::parse_range_header(it).ok()).filter(|it| it.len() == 1);
    let (status, part, length) = match range.map(|range| range.validate(size).ok()?.pop()) {
        None => (StatusCode::OK, None, size),
        Some(Some(range)) => {
            let (first, last) = range.into_inner();
            file.seek(SeekFrom::Start(first)).await?;
            let part = [(header::CONTENT_RANGE, format!("bytes {first}-{last}/{size}"))];
            (StatusCode::PARTIAL_CONTENT, Some(part), last - first + 1)
        }
        Some(None) => {
            let whole = [(header::CONTENT_RANGE, format!("bytes */{size}"))];
            return Ok((StatusCode::RANGE_NOT_SATISFIABLE, whole).into_response());
        }
    };
    let bytes = ReaderStream::with_capacity(file.take(length), 64 << 10).take_until(ended);
    Ok((status, about, part, [(header::CONTENT_LENGTH, length)], Body::from_stream(bytes)).into_response())
}
