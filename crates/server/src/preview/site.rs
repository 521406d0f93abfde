//! One build's origin. Every path on it is the build's.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse as _, Response};
use axum::{Extension, Router};
use crossing_engine::{Folder, Offer};
use crossing_protocol::WhichBuild;

use super::passes::Passes;
use super::sorry::Sorry;
use super::{cookies, files, proxy};
use crate::origin::Peer;
use crate::seats::Seat;

pub fn router(passes: Passes, build: WhichBuild) -> Router {
    Router::new().fallback(visit).with_state((passes, build))
}

async fn visit(
    State((passes, build)): State<(Passes, WhichBuild)>,
    Extension(peer): Extension<Peer>,
    Extension(seat): Extension<Seat>,
    mut request: Request,
) -> Response {
    let (headers, scheme) = (request.headers().clone(), if peer.tls { "https" } else { "http" });
    let found = passes.visit(&build, cookies::secrets(&headers)).filter(|_| is_own(scheme, &headers));
    let Some((pass, strangers)) = found else { return Sorry::NoPass.page(&headers) };
    seat.belongs_to(pass.device.clone());
    let (engine, ended) = (passes.engine.clone(), passes.ended(pass));
    let answer = match engine.offer(&build) {
        Ok(Offer::Site(folder)) => Ok(file(folder, &build, request, ended).await),
        Ok(Offer::Server) => {
            cookies::withhold(request.headers_mut(), &strangers);
            proxy::forward(&engine, &build, scheme, request, ended).await.map_err(Sorry::Failed)
        }
        Ok(Offer::Apk { .. }) | Err(_) => Err(Sorry::Gone),
    };
    let mut response = answer.unwrap_or_else(|sorry| sorry.page(&headers));
    // Another build's page has this one's cookie sent for it, so it must be able neither to embed nor to frame this.
    let own = response.headers_mut();
    own.insert("cross-origin-resource-policy", HeaderValue::from_static("same-origin"));
    own.append(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static("frame-ancestors 'self'"));
    response
}

/// A page that sends no referrer posts its own forms from "null", but so can any other page, from a sandboxed frame.
/// Only the browser can tell the two apart.
fn is_own(scheme: &str, headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let is_vouched_for = headers.get("sec-fetch-site").is_some_and(|site| site == "same-origin");
    headers
        .get(header::ORIGIN)
        .is_none_or(|origin| *origin == format!("{scheme}://{host}") || origin == "null" && is_vouched_for)
}

async fn file(
    folder: Folder,
    build: &WhichBuild,
    request: Request,
    ended: impl Future<Output = ()> + Send + 'static,
) -> Response {
    let (request, _) = request.into_parts();
    if !matches!(request.method, Method::GET | Method::HEAD) {
        return (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET, HEAD")]).into_response();
    }
    let accepted = request.headers.get(header::ACCEPT).and_then(|value| value.to_str().ok());
    let path = request.uri.path();
    let Some(file) = folder.find(path, accepted.is_some_and(|kinds| kinds.contains("text/html"))) else {
        return (StatusCode::NOT_FOUND, "Not found").into_response();
    };
    // Without the slash, the page's relative addresses would lead to the folder above.
    if !path.ends_with('/') && folder.find(&format!("{path}/index.html"), false).as_ref() == Some(&file) {
        let query = request.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        let location = format!("/{}/{query}", path.trim_start_matches(['/', '\\']));
        return (StatusCode::FOUND, [(header::LOCATION, location)]).into_response();
    }
    let version = format!("{}-{}", build.project, build.build);
    let sent = files::send(&file, &Folder::media_type(&file), &version, &request.headers, ended).await;
    sent.unwrap_or_else(|_| Sorry::Gone.page(&request.headers))
}
