//! The stream that keeps a replica fresh.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::{Uri, header};
use axum::response::IntoResponse;
use crossing_model::{Device, DeviceId};
use crossing_protocol::{Cursor, HEARTBEAT_SECONDS, ViewKey};
use tokio::sync::watch;

use crate::Daemon;
use crate::edits::Sent;

/// After a message of nothing but activity. A device stores each message, and a talkative agent would outrun it.
const CHATTER_PAUSE: Duration = Duration::from_millis(25);

/// Each message is made when the last has left, so a slow device gets fewer and nothing queues for it.
pub async fn changes(
    State(daemon): State<Arc<Daemon>>,
    Extension(device): Extension<Device>,
    uri: Uri,
) -> impl IntoResponse {
    let cursor = Query::try_from_uri(&uri).ok().map(|Query(cursor)| cursor);
    let wants_edits = uri.query().is_some_and(|query| query.split('&').any(|pair| pair == "edits=1"));
    let sent = wants_edits.then(Sent::default);
    let mut news = daemon.engine.watch();
    news.mark_changed();
    let follower = Follower { daemon, device: device.id, cursor, sent, news, was_chatter: false };
    let lines = futures_util::stream::unfold(follower, Follower::next);
    ([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines))
}

struct Follower {
    daemon: Arc<Daemon>,
    device: DeviceId,
    cursor: Option<Cursor>,
    sent: Option<Sent>,
    news: watch::Receiver<u64>,
    was_chatter: bool,
}

impl Follower {
    async fn next(mut self) -> Option<(serde_json::Result<String>, Self)> {
        if self.was_chatter {
            tokio::time::sleep(CHATTER_PAUSE).await;
        }
        tokio::select! {
            biased;
            () = self.daemon.closing.cancelled() => return None,
            news = self.news.changed() => news.ok()?,
            () = tokio::time::sleep(Duration::from_secs(HEARTBEAT_SECONDS)) => {}
        }
        let changes = self.daemon.engine.changes(self.cursor.as_ref());
        // Revoking changes the desktop's view, which wakes every stream. Looking only now lets nothing later out.
        self.daemon.engine.device(&self.device).filter(|device| !device.revoked)?;
        let is_activity = |(key, _): &(ViewKey, _)| matches!(key, ViewKey::Activity(..));
        self.was_chatter = !changes.put.is_empty() && changes.put.iter().all(is_activity);
        self.cursor = Some(changes.cursor.clone());
        let line = match &mut self.sent {
            Some(sent) => serde_json::to_string(&sent.shorten(changes)),
            None => serde_json::to_string(&changes),
        };
        Some((line.map(|json| json + "\n"), self))
    }
}
