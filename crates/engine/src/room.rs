//! When a disk is full, and the reserve that lets the database go on recording when the home's is full.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crossing_git::workspace::Room;
use rustix::fs::{FallocateFlags, fallocate};

/// With less than this, a disk counts as full.
pub const FULL_MB: u64 = 32;

pub const RESERVE: &str = "reserve";
/// SQLite's log grows to 4 MiB before it is used again from its start.
const RESERVE_BYTES: u64 = 8 << 20;

pub fn lacks(folder: &Path, wanted_mb: u64) -> bool {
    Room::at(folder).is_ok_and(|room| room.lacks(wanted_mb))
}

/// A file that takes up room until the disk has no other.
pub struct Reserve {
    home: PathBuf,
    is_made: bool,
}

impl Reserve {
    pub fn open(home: &Path) -> Self {
        let mut reserve = Self { home: home.to_owned(), is_made: false };
        reserve.give_way();
        reserve
    }

    /// For before the database is written.
    pub fn tend(&mut self) {
        if self.is_made {
            self.give_way();
        } else if !lacks(&self.home, FULL_MB + (RESERVE_BYTES >> 20)) {
            self.is_made = true;
            // Not every file system can set room aside, and then there is no reserve.
            if let Ok(file) = File::options().create(true).append(true).open(self.home.join(RESERVE)) {
                let _ = fallocate(file, FallocateFlags::empty(), 0, RESERVE_BYTES);
            }
        }
    }

    fn give_way(&mut self) {
        if lacks(&self.home, 1) {
            self.is_made = false;
            let _ = fs::remove_file(self.home.join(RESERVE));
        }
    }
}
