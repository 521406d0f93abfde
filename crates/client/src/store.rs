//! One SQLite file with a desktop's views, outbox and blobs.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crossing_model::{Code, Digest, Problem, Timestamp};
use crossing_protocol::{Changes, ViewKey};
use rusqlite::{Connection, ErrorCode, OptionalExtension as _, Transaction, params};
use rusqlite_migration::{M, Migrations};
use serde::Serialize;

use crate::state::{Progress, Queued, State, Views};

const MIGRATIONS: &[M] = &[M::up(
    "CREATE TABLE progress (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL);
     CREATE TABLE views (key TEXT PRIMARY KEY, json TEXT NOT NULL);
     CREATE TABLE outbox (place INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, json TEXT NOT NULL);
     CREATE TABLE announced (topic INTEGER PRIMARY KEY, at INTEGER NOT NULL);
     CREATE TABLE blobs (digest TEXT PRIMARY KEY, attached INTEGER NOT NULL, used_at INTEGER NOT NULL,
                         bytes BLOB NOT NULL);",
)];

/// A picture that was attached to a draft and never sent becomes ordinary cache after this long.
const DRAFT_MILLIS: u64 = 30 * 86_400_000;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Store(Connection);

/// Whether a write must survive a power cut. Any write survives the process.
#[derive(Clone, Copy)]
pub enum Keep {
    /// Only this device has it.
    Surely,
    /// The desktop can send it again.
    Cheaply,
}

impl Store {
    pub fn open(path: &Path, now: Timestamp) -> Result<(Self, State), Problem> {
        let mut store = Self(connect(path, MIGRATIONS)?);
        let state = store.load()?;
        if state.next_to_send().is_none() {
            let abandoned = "UPDATE blobs SET attached = 0 WHERE attached AND used_at < ?";
            let before = now.0.saturating_sub(DRAFT_MILLIS) as i64;
            store.write(Keep::Cheaply, |write| write.0.execute(abandoned, [before]))?;
        }
        Ok((store, state))
    }

    /// All of it is written, or none.
    pub fn write<T>(
        &mut self,
        keep: Keep,
        work: impl FnOnce(&Write) -> rusqlite::Result<T>,
    ) -> Result<T, Problem> {
        let synchronous = match keep {
            Keep::Surely => "FULL",
            Keep::Cheaply => "NORMAL",
        };
        self.0.pragma_update(None, "synchronous", synchronous).map_err(problem)?;
        let write = Write(self.0.transaction().map_err(problem)?);
        work(&write).and_then(|result| write.0.commit().map(|()| result)).map_err(problem)
    }

    fn load(&self) -> Result<State, Problem> {
        let mut state = State::default();
        for (_, json) in self.rows("SELECT '', json FROM progress")? {
            state.progress = serde_json::from_str(&json).map_err(unreadable)?;
        }
        for (_, json) in self.rows("SELECT key, json FROM outbox ORDER BY place")? {
            state.outbox.push(serde_json::from_str(&json).map_err(unreadable)?);
        }
        let view = |(key, json): (String, String)| {
            Some((ViewKey::try_from(key).ok()?, Arc::new(serde_json::from_str(&json).ok()?)))
        };
        match self.rows("SELECT key, json FROM views")?.into_iter().map(view).collect::<Option<Views>>() {
            Some(views) => state.views = views,
            // Another version of the app wrote them. With no cursor, the desktop sends them all again.
            None => state.progress.cursor = None,
        }
        if state.progress.read_by != VERSION || !state.progress.unread.is_empty() {
            state.progress.cursor = None;
        }
        Ok(state)
    }

    fn rows(&self, query: &str) -> Result<Vec<(String, String)>, Problem> {
        let mut query = self.0.prepare(query).map_err(problem)?;
        query.query_map([], |row| row.try_into()).and_then(Iterator::collect).map_err(problem)
    }
}

pub struct Write<'a>(Transaction<'a>);

impl Write<'_> {
    pub fn progress(&self, progress: &Progress) -> rusqlite::Result<()> {
        self.run("REPLACE INTO progress VALUES (1, ?)", [json(progress)])
    }

    pub fn views(&self, changes: &Changes) -> rusqlite::Result<()> {
        if changes.reset {
            self.run("DELETE FROM views", [])?;
        }
        for key in &changes.removed {
            self.run("DELETE FROM views WHERE key = ?", [key.to_string()])?;
        }
        (changes.put.iter()).try_for_each(|(key, view)| {
            self.run("REPLACE INTO views VALUES (?, ?)", [key.to_string(), json(view)])
        })
    }

    pub fn forget_desktop(&self) -> rusqlite::Result<()> {
        self.0.execute_batch("DELETE FROM views; DELETE FROM blobs WHERE NOT attached")
    }

    /// An entry that is there already keeps its place.
    pub fn queue(&self, queued: &Queued) -> rusqlite::Result<()> {
        let upsert =
            "INSERT INTO outbox (key, json) VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET json = ?2";
        self.run(upsert, [queued.key(), &json(queued)])
    }

    pub fn unqueue(&self, key: &str) -> rusqlite::Result<()> {
        self.run("DELETE FROM outbox WHERE key = ?", [key])
    }

    /// Whether this is news.
    pub fn announce(&self, topic: i32, at: Timestamp) -> rusqlite::Result<bool> {
        let upsert = "INSERT INTO announced VALUES (?1, ?2) ON CONFLICT DO UPDATE SET at = ?2 WHERE at != ?2";
        Ok(self.0.prepare_cached(upsert)?.execute(params![topic, at.0 as i64])? > 0)
    }

    /// Marks it as used, and gives its size.
    pub fn touch_blob(&self, digest: &Digest, now: Timestamp) -> rusqlite::Result<Option<u32>> {
        let touch = "UPDATE blobs SET used_at = ? WHERE digest = ? RETURNING length(bytes)";
        self.0.query_row(touch, params![now.0 as i64, digest.as_str()], |row| row.get(0)).optional()
    }

    /// Marks it as used. One that has rotted on disk is forgotten.
    pub fn blob(&self, digest: &Digest, now: Timestamp) -> rusqlite::Result<Option<Vec<u8>>> {
        let touch = "UPDATE blobs SET used_at = ? WHERE digest = ? RETURNING bytes";
        let found = self.0.query_row(touch, params![now.0 as i64, digest.as_str()], |row| row.get(0));
        match found.optional()? as Option<Vec<u8>> {
            Some(bytes) if Digest::of(&bytes) != *digest => {
                self.run("DELETE FROM blobs WHERE digest = ?", [digest.as_str()]).map(|()| None)
            }
            found => Ok(found),
        }
    }

    /// An attached picture is outside the budget until it is released.
    pub fn put_blob(
        &self,
        digest: &Digest,
        bytes: &[u8],
        attached: bool,
        now: Timestamp,
    ) -> rusqlite::Result<()> {
        let upsert = "INSERT INTO blobs VALUES (?1, ?2, ?3, ?4)
                      ON CONFLICT (digest) DO UPDATE SET attached = attached OR ?2, used_at = ?3, bytes = ?4";
        self.run(upsert, params![digest.as_str(), attached, now.0 as i64, bytes])
    }

    pub fn release(&self, digest: &Digest) -> rusqlite::Result<()> {
        self.run("UPDATE blobs SET attached = 0 WHERE digest = ?", [digest.as_str()])
    }

    /// Keeps the most recently used blobs that fit.
    pub fn evict(&self, budget_bytes: u32) -> rusqlite::Result<()> {
        let evict = "DELETE FROM blobs WHERE rowid IN (SELECT id FROM (
                       SELECT rowid AS id, sum(length(bytes)) OVER (ORDER BY used_at DESC, rowid DESC) AS total
                       FROM blobs WHERE NOT attached) WHERE total > ?)";
        self.run(evict, [budget_bytes])
    }

    fn run(&self, statement: &str, params: impl rusqlite::Params) -> rusqlite::Result<()> {
        self.0.prepare_cached(statement)?.execute(params).map(drop)
    }
}

pub fn make_private(folder: &Path) -> Result<(), Problem> {
    crossing_private::make_folder(folder).map_err(unwritable)
}

pub fn connect(path: &Path, migrations: &[M]) -> Result<Connection, Problem> {
    let mut sql = Connection::open(path).map_err(problem)?;
    // Two clients on one file would each move the cursor past views that only the other has stored.
    // An app that is quitting gives up its single instance before its files, so the next one waits.
    sql.busy_timeout(Duration::from_secs(10)).map_err(problem)?;
    let settings = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                    BEGIN EXCLUSIVE; COMMIT";
    sql.execute_batch(settings).map_err(problem)?;
    Migrations::from_slice(migrations).to_latest(&mut sql).map_err(unreadable)?;
    Ok(sql)
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("wire types are valid JSON")
}

pub fn problem(error: rusqlite::Error) -> Problem {
    if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) {
        return Problem::new(Code::Busy, "The app is already open.").hint("Use its other window.");
    }
    unwritable(error)
}

pub fn unwritable(error: impl std::fmt::Display) -> Problem {
    Problem::new(Code::Environment, format!("This device cannot keep the app's data: {error}."))
        .hint("Check that its disk has room.")
}

fn unreadable(error: impl std::fmt::Display) -> Problem {
    Problem::new(Code::Environment, format!("The app's data cannot be read: {error}."))
        .hint("It may be from a newer version. Update the app.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(folder: &tempfile::TempDir, now: u64) -> Result<(Store, State), Problem> {
        Store::open(&folder.path().join("replica.sqlite"), Timestamp(now))
    }

    fn put(store: &mut Store, text: &str, attached: bool, now: u64) {
        let bytes = text.as_bytes();
        store
            .write(Keep::Cheaply, |it| it.put_blob(&Digest::of(bytes), bytes, attached, Timestamp(now)))
            .unwrap();
    }

    fn kept(store: &mut Store, budget: u32) -> Vec<String> {
        store.write(Keep::Cheaply, |write| write.evict(budget)).unwrap();
        let rows = store.rows("SELECT digest, CAST(bytes AS TEXT) FROM blobs ORDER BY 2").unwrap();
        rows.into_iter().map(|(_, text)| text).collect()
    }

    #[test]
    fn the_cache_drops_what_was_used_least_lately_and_never_an_attached_picture() {
        let folder = tempfile::tempdir().unwrap();
        let (mut store, _) = open(&folder, 0).unwrap();
        for (now, text) in (1..).zip(["attached", "aa", "bb", "cc"]) {
            put(&mut store, text, text == "attached", now);
        }
        store.write(Keep::Cheaply, |write| write.blob(&Digest::of(b"aa"), Timestamp(9))).unwrap();
        assert_eq!(kept(&mut store, 5), ["aa", "attached", "cc"]);

        drop(store);
        assert_eq!(kept(&mut open(&folder, DRAFT_MILLIS).unwrap().0, 0), ["attached"]);
        assert_eq!(kept(&mut open(&folder, DRAFT_MILLIS + 2).unwrap().0, 0), [""; 0]);
    }

    #[test]
    fn a_blob_that_has_rotted_is_not_served() {
        let folder = tempfile::tempdir().unwrap();
        let (mut store, _) = open(&folder, 0).unwrap();
        put(&mut store, "picture", false, 1);
        store.0.execute("UPDATE blobs SET bytes = x'00'", []).unwrap();
        assert_eq!(
            store.write(Keep::Cheaply, |write| write.blob(&Digest::of(b"picture"), Timestamp(2))),
            Ok(None)
        );
        assert_eq!(kept(&mut store, 100), [""; 0]);
    }

    #[test]
    fn views_that_cannot_be_read_are_asked_for_again() {
        let folder = tempfile::tempdir().unwrap();
        let (mut store, _) = open(&folder, 0).unwrap();
        let progress =
            Progress { cursor: Some(Default::default()), read_by: VERSION.into(), ..Progress::default() };
        store.write(Keep::Cheaply, |write| write.progress(&progress)).unwrap();
        assert!(store.load().unwrap().progress.cursor.is_some());
        store.0.execute("INSERT INTO views VALUES ('desktop', '{}')", []).unwrap();
        assert!(store.load().unwrap().progress.cursor.is_none());
    }

    #[test]
    fn a_second_client_on_the_same_file_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let _first = open(&folder, 0).unwrap();
        assert_eq!(open(&folder, 0).err().map(|problem| problem.code), Some(Code::Busy));
    }
}
