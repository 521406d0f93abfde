//! The stream of changes, and how its death is noticed.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crossing_link::Version;
use crossing_model::{Code, Problem};
use crossing_protocol::{Changes, Cursor, Edit, HEARTBEAT_SECONDS, ViewKey};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::connection::{parse, parse_view, unreachable, version_of};

/// A link that misses two heartbeats is dead.
pub(crate) const SILENCE: Duration = Duration::from_secs(2 * HEARTBEAT_SECONDS + 2);

pub struct ChangeStream {
    response: reqwest::Response,
    daemon: Version,
    buffer: Vec<u8>,
    /// How much of the buffer is known to hold no line break.
    searched: usize,
    /// Only where edits were asked for.
    received: Option<Received>,
}

impl ChangeStream {
    pub(crate) fn new(response: reqwest::Response) -> Self {
        Self { daemon: version_of(&response), response, buffer: Vec::new(), searched: 0, received: None }
    }

    pub fn of_edits(response: reqwest::Response) -> Self {
        Self { received: Some(Received::default()), ..Self::new(response) }
    }

    /// The next message, which may be a heartbeat. Fails with `Code::Unreachable` when the stream ends or
    /// falls silent. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Changes, Problem> {
        let Message { changes, mut unread } = self.message().await?;
        unread.pop().map_or(Ok(changes), |(_, problem)| Err(problem))
    }

    /// The same, but a view that cannot be read does not spoil the rest.
    pub(crate) async fn message(&mut self) -> Result<Message, Problem> {
        loop {
            if let Some(at) = self.buffer[self.searched..].iter().position(|byte| *byte == b'\n') {
                let rest = self.buffer.split_off(std::mem::take(&mut self.searched) + at + 1);
                let mut line = parse(&std::mem::replace(&mut self.buffer, rest))?;
                if let Some(received) = &mut self.received {
                    received.complete(&mut line).ok_or_else(|| lost("sent an edit that fits no view"))?;
                }
                return Ok(Message::read(line, &self.daemon));
            }
            self.searched = self.buffer.len();
            // Timed by the chunk, so that a long message on a slow link is not taken for silence.
            let chunk = heard(self.response.chunk()).await?.map_err(unreachable)?;
            self.buffer.extend_from_slice(&chunk.ok_or_else(|| lost("closed the link"))?);
        }
    }
}

#[derive(Deserialize)]
struct Line {
    cursor: Cursor,
    reset: bool,
    put: Vec<(String, Box<RawValue>)>,
    removed: Vec<String>,
    #[serde(default)]
    edits: Vec<(String, Edit)>,
}

/// The views as the daemon wrote them, with the fields that this version does not know.
#[derive(Default)]
struct Received {
    cursor: Cursor,
    views: BTreeMap<String, Box<RawValue>>,
}

impl Received {
    /// Puts the edited views in whole.
    fn complete(&mut self, line: &mut Line) -> Option<()> {
        // An edit must not be made twice.
        if std::mem::replace(&mut self.cursor, line.cursor.clone()) != line.cursor {
            for (key, edit) in line.edits.drain(..) {
                let view = edit.applied_to(self.views.get(&key)?)?;
                line.put.push((key, view));
            }
        }
        if line.reset {
            self.views.clear();
        }
        for key in &line.removed {
            self.views.remove(key);
        }
        self.views.extend(line.put.iter().cloned());
        Some(())
    }
}

pub(crate) struct Message {
    pub changes: Changes,
    /// These count as removed, so that nothing stale is shown in their place.
    pub unread: Vec<(ViewKey, Problem)>,
}

impl Message {
    /// Views that only a later version knows are left out.
    fn read(Line { cursor, reset, put, removed, .. }: Line, daemon: &Version) -> Self {
        let removed = removed.into_iter().flat_map(ViewKey::try_from).collect();
        let (mut changes, mut unread) = (Changes { cursor, reset, put: Vec::new(), removed }, Vec::new());
        for (key, view) in put {
            let Ok(key) = ViewKey::try_from(key) else { continue };
            match parse_view(view.get().as_bytes(), daemon) {
                Ok(view) => changes.put.push((key, Arc::new(view))),
                Err(problem) => {
                    changes.removed.push(key.clone());
                    unread.push((key, problem));
                }
            }
        }
        Self { changes, unread }
    }
}

pub(crate) async fn heard<T>(news: impl Future<Output = T>) -> Result<T, Problem> {
    tokio::time::timeout(SILENCE, news).await.map_err(|_| lost("has fallen silent"))
}

pub(crate) fn lost(how: &str) -> Problem {
    Problem::new(Code::Unreachable, format!("The desktop {how}."))
        .hint("Check that it is awake and that `crossing serve` is running.")
}
