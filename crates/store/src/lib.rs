//! SQLite and content-addressed blobs.
//!
//! Invariants: a change is stored with its events, and with the answer to its request, in one transaction.
//! Loading a project costs the same however long its history is. A store from a newer release is left untouched.

mod blobs;
mod read;
mod search;
mod upkeep;
mod write;

use std::path::{Path, PathBuf};

pub use blobs::Blobs;
use crossing_model::{Code, Problem};
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, ffi};
use rusqlite_migration::{M, Migrations};
pub use search::Query;
pub use write::{Change, Durability};

/// A released migration is never edited. Add another.
const MIGRATIONS: &[M<'_>] = &[
    M::up(include_str!("../migrations/01-initial.sql")),
    M::up(include_str!("../migrations/02-features-by-name.sql")),
    M::up(include_str!("../migrations/03-imports.sql")),
];

/// One connection. A second one can read while the first writes.
pub struct Store {
    connection: Connection,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut connection = Connection::open(path)?;
        // Closing would write a killed daemon's log into a database that is about to be refused.
        let has_log = path.with_extension("db-wal").exists();
        connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
        refuse_newer(&connection, path)?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        // Or the log would stay as large as the largest change has made it.
        connection.pragma_update(None, "journal_size_limit", 4 << 20)?;
        // Without this, macOS leaves a synced write in the drive's cache.
        connection.pragma_update(None, "fullfsync", true)?;
        Migrations::from_slice(MIGRATIONS).to_latest(&mut connection)?;
        connection.pragma_update(None, "foreign_keys", true)?;
        connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        Ok(Self { connection })
    }
}

fn refuse_newer(connection: &Connection, path: &Path) -> Result<(), Error> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version as usize > MIGRATIONS.len() { Err(Error::Newer(path.to_owned())) } else { Ok(()) }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} was written by a newer version of Crossing, and was left as it is.", .0.display())]
    Newer(PathBuf),
    #[error("Crossing's database failed: {0}.")]
    Sqlite(rusqlite::Error),
    #[error("The disk of Crossing's home is full.")]
    Full,
    #[error("Crossing's database is damaged: {0}.")]
    Damaged(String),
    #[error("Crossing's database could not be upgraded: {0}.")]
    Migration(#[from] rusqlite_migration::Error),
    #[error("Crossing's database holds a record that cannot be read: {0}.")]
    Record(#[from] serde_json::Error),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error().map(|it| (it.code, it.extended_code)) {
            Some((ErrorCode::DiskFull, _) | (_, ffi::SQLITE_IOERR_SHMSIZE)) => Self::Full,
            Some((ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase, _)) => {
                Self::Damaged(error.to_string())
            }
            _ => Self::Sqlite(error),
        }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let hint = match error {
            Error::Newer(_) => "Update Crossing, or restore a backup that this version made.",
            Error::Full => "Free some space, and try again.",
            Error::Damaged(_) | Error::Record(_) => {
                "Run `crossing shutdown`, move Crossing's home away, and put a backup in its place. With no backup, \
                 `crossing init` then starts afresh. Your repositories are not affected."
            }
            Error::Sqlite(_) | Error::Migration(_) => {
                "Nothing was changed. Check that the disk has room, and that Crossing's home is writable."
            }
        };
        let code = if matches!(error, Error::Full) { Code::DiskFull } else { Code::Internal };
        Problem::new(code, error.to_string()).hint(hint)
    }
}
