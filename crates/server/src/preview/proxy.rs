//! Passes one request to a build's confined server, and its answer or its WebSocket back.

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;
use crossing_engine::Engine;
use crossing_model::{Code, Problem};
use crossing_protocol::WhichBuild;
use futures_util::StreamExt as _;
use hyper_util::rt::TokioIo;

use super::cookies;

/// A browser applies these to the whole host, and so to the web shell too.
const HOST_WIDE: [&str; 3] = ["alt-svc", "clear-site-data", "strict-transport-security"];

/// The server sees the browser's own `Host`, so the addresses that it writes are right.
pub async fn forward(
    engine: &Engine,
    build: &WhichBuild,
    scheme: &'static str,
    mut request: Request,
    ended: impl Future<Output = ()> + Send + 'static,
) -> Result<Response, Problem> {
    let (stream, visit) = engine.dial(build).await?;
    let port = stream.peer_addr().map_or(0, |address| address.port());
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await.map_err(lost)?;
    tokio::spawn(connection.with_upgrades());

    let browser = hyper::upgrade::on(&mut request);
    let headers = request.headers_mut();
    headers.insert("x-forwarded-proto", HeaderValue::from_static(scheme));
    if let Some(host) = headers.get(header::HOST).cloned() {
        headers.insert("x-forwarded-host", host);
    }
    let mut response = sender.send_request(request).await.map_err(lost)?;
    let server = hyper::upgrade::on(&mut response);
    let (mut head, body) = response.into_parts();
    tidy(&mut head.headers, port);

    // The server is not idle for as long as this lives.
    let ended = async move {
        ended.await;
        drop(visit);
    };
    if head.status == StatusCode::SWITCHING_PROTOCOLS {
        let relay = async {
            let (Ok(browser), Ok(server)) = tokio::join!(browser, server) else { return };
            // Either side may hang up as it likes.
            let _ =
                tokio::io::copy_bidirectional(&mut TokioIo::new(browser), &mut TokioIo::new(server)).await;
        };
        tokio::spawn(async {
            futures_util::future::select(Box::pin(relay), Box::pin(ended)).await;
        });
        return Ok(Response::from_parts(head, Body::empty()));
    }
    // These are about the server's connection, and not the browser's.
    head.version = Default::default();
    for name in ["connection", "keep-alive", "transfer-encoding"] {
        head.headers.remove(name);
    }
    Ok(Response::from_parts(head, Body::from_stream(Body::new(body).into_data_stream().take_until(ended))))
}

fn tidy(headers: &mut HeaderMap, port: u16) {
    for name in HOST_WIDE {
        headers.remove(name);
    }
    cookies::protect(headers);
    // Its forms would come from "null", which a browser vouches for only over HTTPS. Others still get no referrer.
    if headers.get(header::REFERRER_POLICY).is_some_and(|policy| policy == "no-referrer") {
        headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    }
    // Some servers redirect to where they believe that they listen.
    let location = headers.get(header::LOCATION).and_then(|location| location.to_str().ok());
    let own = location.and_then(|location| {
        let (authority, path) = location.split_once("://")?.1.split_once('/')?;
        let host = authority.strip_suffix(&format!(":{port}"))?;
        ["localhost", "127.0.0.1", "0.0.0.0", "[::1]"]
            .contains(&host)
            .then(|| format!("/{path}").parse().ok())?
    });
    if let Some(own) = own {
        headers.insert(header::LOCATION, own);
    }
}

fn lost(error: hyper::Error) -> Problem {
    Problem::new(Code::Unreachable, format!("It broke off its answer: {error}."))
}
