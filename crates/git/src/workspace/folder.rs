//! Folders that are removed when they are dropped.

use std::fs;
use std::path::{Path, PathBuf};

use tokio::sync::watch;

use super::files;
use crate::{Error, Result};

/// Where such folders are made.
#[derive(Clone)]
pub struct Folders {
    dir: PathBuf,
    /// Has a receiver for each folder that is still to be removed.
    doomed: watch::Sender<()>,
}

pub struct Folder {
    path: PathBuf,
    doomed: std::sync::Mutex<Option<watch::Receiver<()>>>,
}

impl Folders {
    pub fn new(dir: PathBuf) -> Self {
        Self { dir, doomed: watch::Sender::new(()) }
    }

    /// Another place, whose folders [`Self::emptied`] waits for too.
    pub fn beside(&self, dir: PathBuf) -> Self {
        Self { dir, ..self.clone() }
    }

    pub fn create(&self) -> Result<Folder> {
        let made = fs::create_dir_all(&self.dir)
            .and_then(|()| tempfile::Builder::new().prefix("").tempdir_in(&self.dir));
        Ok(self.adopt(made.map_err(Error::io(&self.dir))?.keep()))
    }

    /// On their disk. Nothing, if that cannot be told.
    pub fn free_bytes(&self) -> u64 {
        super::Room::at(&self.dir).map_or(0, |room| room.bytes)
    }

    pub fn existing(&self) -> Vec<Folder> {
        fs::read_dir(&self.dir)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| self.adopt(entry.path()))
            .collect()
    }

    pub fn adopt(&self, path: PathBuf) -> Folder {
        Folder { path, doomed: Some(self.doomed.subscribe()).into() }
    }

    pub async fn emptied(&self) {
        self.doomed.closed().await;
    }
}

impl Folder {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Lets it stay on the disk.
    pub fn keep(&self) -> PathBuf {
        self.doomed.lock().expect("no panic holds a folder").take();
        self.path.clone()
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let Ok(Some(doomed)) = self.doomed.get_mut().map(Option::take) else { return };
        let path = std::mem::take(&mut self.path);
        let removal = move || {
            if let Err(error) = files::remove(&path) {
                tracing::warn!(path = %path.display(), %error, "folder not removed");
            }
            drop(doomed);
        };
        match tokio::runtime::Handle::try_current() {
            Ok(runtime) => drop(runtime.spawn_blocking(removal)),
            Err(_) => removal(),
        }
    }
}
