//! The route table, and the handlers that only pass a call on to the engine.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::handler::Handler;
use axum::http::{HeaderMap, Method, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, on};
use axum::{Extension, Json, Router, middleware};
use crossing_link::Version;
use crossing_model::{Device, Digest};
use crossing_protocol::{MAX_PICTURE_BYTES, MAX_REQUEST_BYTES, Reply, Uploaded, ViewKey};

use crate::wire::{Body, Refusal, unknown};
use crate::{Daemon, auth, changes, origin, packed, ui};

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    /// It needs no token.
    open: bool,
    /// A connector may call it too.
    shared: bool,
    handler: MethodRouter<Arc<Daemon>>,
}

/// Every route. Any other path is a file of the UI, or nothing.
pub fn routes() -> Vec<Route> {
    let open = |route| Route { open: true, ..route };
    let shared = |route| Route { shared: true, ..route };
    vec![
        open(route(Method::POST, "/api/challenge", auth::challenge)),
        open(route(Method::POST, "/api/pair", auth::pair)),
        open(route(Method::POST, "/api/session", auth::session)),
        route(Method::POST, "/api/invitations", auth::invite),
        shared(route(Method::POST, "/api/commands", command)),
        route(Method::POST, "/api/tailscale", crate::tailscale::request),
        route(Method::POST, "/api/links", crate::preview::link),
        shared(route(Method::GET, "/api/changes", changes::changes)),
        shared(route(Method::GET, "/api/views/{*key}", view)),
        shared(route(Method::GET, "/api/blobs/{digest}", blob)),
        shared(route(Method::POST, "/api/blobs", upload)),
        shared(route(Method::POST, "/api/takes", crate::takes::hear)),
    ]
}

fn route<T: 'static>(method: Method, path: &'static str, handler: impl Handler<T, Arc<Daemon>>) -> Route {
    let filter = MethodFilter::try_from(method.clone()).expect("axum knows GET and POST");
    Route { method, path, open: false, shared: false, handler: on(filter, handler) }
}

pub(crate) fn router(daemon: Arc<Daemon>) -> Router {
    let paired = middleware::from_fn_with_state(daemon.clone(), auth::require_device);
    let router =
        routes().into_iter().fold(Router::new(), |router, Route { path, open, shared, handler, .. }| {
            let handler = if open || shared {
                handler
            } else {
                handler.layer(middleware::from_fn(auth::refuse_connector))
            };
            router.route(path, if open { handler } else { handler.layer(paired.clone()) })
        });
    let versioned = middleware::map_response(async |response: Response| (Version::headers(), response));
    router.layer(versioned).fallback(ui::file).layer(middleware::from_fn(origin::guard)).with_state(daemon)
}

async fn command(
    State(daemon): State<Arc<Daemon>>,
    Extension(caller): Extension<Device>,
    headers: HeaderMap,
    body: Body<MAX_REQUEST_BYTES>,
) -> Result<Json<Reply>, Refusal> {
    let request = serde_json::from_slice(&body.0).map_err(|error| unknown(&headers, error))?;
    Ok(Json(daemon.engine.command(&caller.id, request).await?))
}

async fn view(
    State(daemon): State<Arc<Daemon>>,
    Path(key): Path<String>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Refusal> {
    let view = daemon.engine.view(&ViewKey::try_from(key).map_err(|error| unknown(&headers, error))?).await?;
    let json = serde_json::to_vec(&view).expect("every view is JSON");
    Ok(([(header::CONTENT_TYPE, "application/json")], packed::body(&headers, json).await))
}

/// Blobs hold what agents wrote, so none is ever given a type that a browser would run.
async fn blob(
    State(daemon): State<Arc<Daemon>>,
    Path(digest): Path<Digest>,
    request: HeaderMap,
) -> Result<impl IntoResponse, Refusal> {
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream"),
        (header::CONTENT_DISPOSITION, "attachment"),
        (header::CACHE_CONTROL, "private, max-age=31536000, immutable"),
    ];
    Ok((headers, packed::body(&request, daemon.engine.blob(digest).await?).await))
}

async fn upload(
    State(daemon): State<Arc<Daemon>>,
    Extension(caller): Extension<Device>,
    Body(picture): Body<MAX_PICTURE_BYTES>,
) -> Result<Json<Uploaded>, Refusal> {
    caller.check_may_upload()?;
    Ok(Json(Uploaded { digest: daemon.engine.put_picture(picture.into()).await? }))
}
