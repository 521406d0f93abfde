//! Copies a home, while its daemon works or not. The copy is a home itself.
//!
//! Invariant: what names a thing is copied before that thing. Blobs and git's objects are there before anything names
//! them, and stay, so the copy holds all that its database and its refs name.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use crossing_model::{Code, Problem};
use crossing_store::{Durability, Store};

use crate::home::{DATABASE, check_database};
use crate::room::RESERVE;

/// Returns the size of the copy in bytes. `to` must not exist, and appears whole or not at all.
pub fn back_up(home: &Path, to: &Path) -> Result<u64, Problem> {
    let failed = |error: io::Error| {
        Problem::new(Code::Environment, format!("Cannot back up to {}: {error}.", to.display()))
            .hint("Check that the folder above it exists and is yours, and that its disk has room.")
    };
    check_database(home)?;
    if !home.join(DATABASE).exists() {
        return Err(Problem::new(
            Code::NotFound,
            format!("There is nothing to back up in {}.", home.display()),
        )
        .hint("Set CROSSING_HOME, if your home is another."));
    }
    if to.symlink_metadata().is_ok() {
        return Err(Problem::new(Code::Invalid, format!("{} exists already.", to.display()))
            .hint("Name a new folder for each backup."));
    }
    let parent =
        std::path::absolute(to).and_then(|to| to.parent().unwrap_or(&to).canonicalize()).map_err(failed)?;
    if parent.starts_with(home.canonicalize().map_err(failed)?) {
        return Err(Problem::new(Code::Invalid, format!("{} is inside Crossing's home.", to.display()))
            .hint("Name a folder outside it, best on another disk."));
    }
    let mut builder = tempfile::Builder::new();
    let builder = builder.prefix(".crossing-backup-").permissions(Permissions::from_mode(0o700));
    let mut draft = builder.tempdir_in(&parent).map_err(failed)?;

    let database = draft.path().join(DATABASE);
    create(&database).map_err(failed)?;
    copy_database(&home.join(DATABASE), &database)?;
    let mut copy = Copy { bytes: database.metadata().map_err(failed)?.len(), missed: true };
    while std::mem::take(&mut copy.missed) {
        copy.folder(home, draft.path(), &[]).map_err(failed)?;
    }
    flush(draft.path()).and_then(|()| fs::rename(draft.path(), to)).map_err(failed)?;
    draft.disable_cleanup(true);
    File::open(parent).and_then(|parent| parent.sync_all()).map_err(failed)?;
    Ok(copy.bytes)
}

fn copy_database(from: &Path, to: &Path) -> Result<(), crossing_store::Error> {
    let mut store = Store::copy(from, to)?;
    let projects = store.projects()?;
    let change = store.change(Durability::Crash)?;
    for before in &projects {
        let mut after = before.clone();
        after.remove_outputs();
        change.project(before, &after)?;
    }
    change.commit()
}

/// What can be made again, or belongs to the daemon that is running. `path` is from the home.
fn is_left_out(path: &[&str]) -> bool {
    match path {
        [RESERVE | "models" | "sandbox" | "environment.json"] => true,
        [name] if name.starts_with(DATABASE) || name.starts_with("daemon.log") => true,
        ["projects", _, "workspaces" | "cache" | "builds" | "passed.json"] => true,
        ["projects", _, "mirror.git", "guard" | "landing"] => true,
        // It links to the owner's own store.
        [.., "lfs-source"] => true,
        [.., name] => name.ends_with(".lock") || name.starts_with(".tmp") || name.starts_with("tmp_"),
        [] => false,
    }
}

struct Copy {
    bytes: u64,
    /// Something went between being listed and being read. Git may have packed it, so all is listed again.
    missed: bool,
}

impl Copy {
    fn folder(&mut self, from: &Path, to: &Path, path: &[&str]) -> io::Result<()> {
        let mut names =
            fs::read_dir(from)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
        // Refs before objects, and loose objects before the packs that they go into.
        names.sort_by_cached_key(|name| (name == "objects", name.clone()));
        for name in names {
            let (from, to, name) = (from.join(&name), to.join(&name), name.to_string_lossy());
            let path = [path, &[&*name]].concat();
            if is_left_out(&path) {
                continue;
            }
            match self.entry(&from, &to, &path) {
                Err(error) if error.kind() == ErrorKind::NotFound && !from.exists() => {
                    self.missed |= !from.is_symlink();
                }
                copied => copied?,
            }
        }
        Ok(())
    }

    fn entry(&mut self, from: &Path, to: &Path, path: &[&str]) -> io::Result<()> {
        let found = from.metadata()?;
        if found.is_dir() {
            DirBuilder::new().recursive(true).mode(0o700).create(to)?;
            self.folder(from, to, path)?;
        } else if found.is_file() && !to.exists() {
            self.bytes += io::copy(&mut File::open(from)?, &mut create(to)?)?;
        }
        Ok(())
    }
}

fn create(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path)
}

/// All at once, since a sync for each of a long history's files would take minutes.
fn flush(folder: &Path) -> io::Result<()> {
    let folder = File::open(folder)?;
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(&folder)?;
    #[cfg(not(target_os = "linux"))]
    rustix::fs::sync();
    folder.sync_all()
}
