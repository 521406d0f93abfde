//! What a disk can still take.

use std::io;
use std::path::Path;

/// With room for fewer files than this, a disk is full.
const FULL_FILES: u64 = 64;

pub struct Room {
    pub bytes: u64,
    takes_files: bool,
}

impl Room {
    pub fn at(folder: &Path) -> io::Result<Self> {
        let disk = rustix::fs::statvfs(folder)?;
        // A file system with no fixed number of files says that it has none.
        let takes_files = disk.f_files == 0 || disk.f_favail >= FULL_FILES;
        Ok(Self { bytes: disk.f_bavail.saturating_mul(disk.f_frsize), takes_files })
    }

    pub fn lacks(&self, wanted_mb: u64) -> bool {
        self.bytes >> 20 < wanted_mb || !self.takes_files
    }
}
