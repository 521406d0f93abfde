//! Where things lie in Crossing's home, and the lock that keeps it to one daemon.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crossing_git::{Mirror, Repository};
use crossing_model::{BuildId, Code, Problem, Project, ProjectId};
use crossing_store::{Blobs, Store};
use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

/// The daemon's process holds a POSIX lock on this file.
pub const LOCK: &str = "daemon.lock";
pub const DATABASE: &str = "crossing.db";
const BLOBS: &str = "blobs";
const FORGOTTEN: &str = ".tmp-forgotten-";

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
        // What a killed daemon left.
        for folder in [&home.0, &home.0.join(BLOBS)] {
            if let Err(error) = sweep(folder, ".tmp") {
                tracing::warn!(folder = %folder.display(), %error, "temporary file not removed");
            }
        }
        Ok((home, [lock, forks]))
    }

    /// Leaves a project's folder for `remove_forgotten`, or after a kill for the next daemon.
    pub fn forget(&self, project: &ProjectId) {
        let aside = self.0.join(format!("{FORGOTTEN}{project}"));
        if let Err(error) = std::fs::rename(self.of_project(project, ""), aside)
            && error.kind() != io::ErrorKind::NotFound
        {
            tracing::warn!(%project, %error, "a forgotten project's folder stays");
        }
    }

    pub fn remove_forgotten(&self) -> io::Result<()> {
        sweep(&self.0, FORGOTTEN)
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join(DATABASE)
    }

    pub fn open_store(&self) -> Result<Store, crossing_store::Error> {
        check_database(&self.0)?;
        Store::open(&self.database())
    }

    pub fn blobs(&self) -> Blobs {
        Blobs::new(self.0.join(BLOBS))
    }

    pub fn mirror(&self, project: &Project) -> Mirror {
        Mirror::new(self.of_project(&project.id, "mirror.git"), Repository::at(&project.path))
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

/// Removes all that it can of the files and folders whose names begin with `prefix`.
fn sweep(folder: &Path, prefix: &str) -> io::Result<()> {
    let mut swept = Ok(());
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
            swept = swept.and(crossing_git::workspace::remove_folder(&entry.path()));
        }
    }
    swept
}

/// A fresh database in place of a lost one would have the daemon delete the keys that it does not name.
pub fn check_database(home: &Path) -> Result<(), crossing_store::Error> {
    let was_used = ["projects", "push"].iter().any(|folder| home.join(folder).exists());
    let database = home.join(DATABASE);
    if was_used && database.metadata().is_ok_and(|file| file.len() == 0) {
        return Err(crossing_store::Error::Damaged(format!("{} is empty", database.display())));
    }
    if was_used && !database.exists() {
        return Err(crossing_store::Error::Damaged(format!("{} is missing", database.display())));
    }
    Ok(())
}

pub fn storage_problem(error: io::Error) -> Problem {
    Problem::new(Code::Environment, format!("Crossing's home could not be read or written: {error}."))
        .hint("Check that the disk has room.")
}
