//! Where things lie in Crossing's home, and the lock that keeps it to one daemon.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use crossing_model::{BuildId, Code, Problem, ProjectId};
use crossing_store::{Blobs, Store};
use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

/// The daemon's process holds a POSIX lock on this file.
pub const LOCK: &str = "daemon.lock";
pub const DATABASE: &str = "crossing.db";
const BLOBS: &str = "blobs";

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    /// The locks are held until the files are closed, which a kill does too.
    pub fn lock(folder: PathBuf) -> Result<(Self, [File; 2]), Problem> {
        let unusable = |error: io::Error| {
            Problem::new(
                Code::Environment,
                format!("Cannot use {} as Crossing's home: {error}.", folder.display()),
            )
            .hint("Set CROSSING_HOME to a folder that you can write.")
        };
        crossing_private::make_folder(&folder).map_err(unusable)?;
        let lock = File::create(folder.join(LOCK)).map_err(unusable)?;
        match fcntl_lock(&lock, FlockOperation::NonBlockingLockExclusive) {
            Ok(()) => {}
            Err(Errno::AGAIN | Errno::ACCESS) => {
                let message = format!("A daemon is already running in {}.", folder.display());
                return Err(Problem::new(Code::Busy, message).hint("`crossing shutdown` ends it."));
            }
            Err(error) => return Err(unusable(error.into())),
        }
        // A child that a killed daemon had only just forked has all its files, its port too, until it starts its
        // program. Such a child shares this kind of lock and not the first, so this waits for it.
        let forks = File::create(folder.join("forks.lock")).map_err(unusable)?;
        forks.lock().map_err(unusable)?;
        let home = Self(folder.canonicalize().map_err(unusable)?);
        home.sweep();
        Ok((home, [lock, forks]))
    }

    /// Removes the temporary files and folders that a killed daemon left.
    fn sweep(&self) {
        let entries =
            [self.0.clone(), self.0.join(BLOBS)].map(std::fs::read_dir).into_iter().flatten().flatten();
        for entry in entries.flatten().filter(|it| it.file_name().as_encoded_bytes().starts_with(b".tmp")) {
            if let Err(error) = crossing_git::workspace::remove_folder(&entry.path()) {
                tracing::warn!(path = %entry.path().display(), %error, "temporary file not removed");
            }
        }
    }

    pub fn folder(&self) -> &std::path::Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join(DATABASE)
    }

    /// A fresh database in place of a lost one would have the daemon delete the keys that it does not name.
    pub fn open_store(&self) -> Result<Store, crossing_store::Error> {
        let was_used = ["projects", "push"].iter().any(|folder| self.0.join(folder).exists());
        if was_used && self.database().metadata().is_ok_and(|file| file.len() == 0) {
            return Err(crossing_store::Error::Damaged(format!("{} is empty", self.database().display())));
        }
        if was_used && !self.database().exists() {
            return Err(crossing_store::Error::Damaged(format!("{} is missing", self.database().display())));
        }
        Store::open(&self.database())
    }

    pub fn blobs(&self) -> Blobs {
        Blobs::new(self.0.join(BLOBS))
    }

    /// Holds the build's output.
    pub fn of_build(&self, project: &ProjectId, build: BuildId) -> PathBuf {
        self.of_project(project, "builds").join(build.to_string())
    }

    /// `part` is `mirror.git`, `workspaces`, `cache` or `traces`.
    pub fn of_project(&self, project: &ProjectId, part: &str) -> PathBuf {
        self.0.join("projects").join(project.as_str()).join(part)
    }
}

pub fn storage_problem(error: io::Error) -> Problem {
    Problem::new(Code::Environment, format!("Crossing's home could not be read or written: {error}."))
        .hint("Check that the disk has room.")
}
