//! Follows Codex's own record of a run. Its events count tokens only at the very end; the record does so after
//! each reply.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crossing_sandbox::open_untrusted;

use crate::lines::Line;

/// The lines that count tokens are short.
const MAX_LINE_BYTES: usize = 16 << 10;
/// The agent can write the file too, and must not be able to keep the daemon reading.
const MAX_BYTES_AT_ONCE: u64 = 64 << 20;

pub struct Rollout {
    /// The cell's, which holds `sessions`.
    out: PathBuf,
    sessions: PathBuf,
    file: Option<File>,
    line: Line,
}

impl Rollout {
    pub fn new(out: PathBuf, sessions: PathBuf) -> Self {
        Self { out, sessions, file: None, line: Line::new(MAX_LINE_BYTES) }
    }

    /// Gives each line that was completed since the last call.
    pub fn read(&mut self, mut hear: impl FnMut(&str)) {
        self.file = self.file.take().or_else(|| open(&self.out, &self.sessions));
        let Some(file) = &self.file else { return };
        let mut reader = BufReader::new(file.take(MAX_BYTES_AT_ONCE));
        while let Ok(chunk @ [_, ..]) = reader.fill_buf() {
            let (taken, line) = self.line.push(chunk);
            reader.consume(taken);
            line.as_deref().map(&mut hear);
        }
    }
}

/// The one file in `YEAR/MONTH/DAY`, unless a link is on the way from `out`.
fn open(out: &Path, sessions: &Path) -> Option<File> {
    let mut path = sessions.to_owned();
    for _ in 0..4 {
        path = fs::read_dir(&path).ok()?.next()?.ok()?.path();
    }
    open_untrusted(out, path.strip_prefix(out).ok()?).ok()
}
