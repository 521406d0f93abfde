//! Copying and removing trees that a job has written. No link is followed, and no job runs in them meanwhile.

use std::collections::BTreeMap;
use std::fs::{self, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW, UTIME_OMIT, utimensat};

/// Below this many folders for each, another thread costs more than it saves.
const FOLDERS_A_THREAD: usize = 16;

/// Copies what `from` holds into the empty folder `to`, with modes, links and modification times. Files are
/// reflinked where the disk can do that, as [`fs::copy`] does.
pub fn copy_into(from: &Path, to: &Path) -> io::Result<()> {
    let (mut folders, mut next) = (vec![PathBuf::new()], 0);
    while let Some(folder) = folders.get(next).cloned() {
        for entry in fs::read_dir(from.join(&folder))? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                let path = folder.join(entry.file_name());
                fs::create_dir(to.join(&path))?;
                folders.push(path);
            }
        }
        next += 1;
    }
    // A folder's files go to one thread, since the kernel lets one at a time write a folder.
    let fill = |folder: &PathBuf| {
        let (from, to) = (from.join(folder), to.join(folder));
        for entry in fs::read_dir(&from)? {
            let entry = entry?;
            copy_one(&entry.path(), &entry.metadata()?, &to.join(entry.file_name()))?;
        }
        let metadata = from.symlink_metadata()?;
        fs::set_permissions(&to, metadata.permissions())?;
        set_modified(&to, modified(&metadata))
    };
    let taken = AtomicUsize::new(0);
    let work =
        || std::iter::from_fn(|| folders.get(taken.fetch_add(1, Ordering::Relaxed))).try_for_each(fill);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let others: Vec<_> =
            (1..cores.min(folders.len() / FOLDERS_A_THREAD)).map(|_| scope.spawn(work)).collect();
        others.into_iter().fold(work(), |all, other| all.and(other.join().expect("copying does not panic")))
    })
}

/// Moves what `from` holds into the folder `to`. Whatever `to` has already stays as it is.
pub fn move_into(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        let place = to.join(entry.file_name());
        match place.symlink_metadata() {
            Err(_) => fs::rename(entry.path(), place)?,
            Ok(there) if there.is_dir() && entry.file_type()?.is_dir() => move_into(&entry.path(), &place)?,
            Ok(_) => {}
        }
    }
    Ok(())
}

/// Sockets and pipes mean nothing to another job, and are left out.
fn copy_one(from: &Path, metadata: &Metadata, to: &Path) -> io::Result<()> {
    if metadata.is_symlink() {
        symlink(from.read_link()?, to)?;
    } else if metadata.is_file() {
        fs::copy(from, to)?;
    } else {
        return Ok(());
    }
    set_modified(to, modified(metadata))
}

/// Makes a file, or a link itself, as new as can be.
pub fn touch(path: &Path) -> io::Result<()> {
    set_modified(path, Timespec { tv_sec: 0, tv_nsec: UTIME_NOW })
}

/// Sets the time of a file of the checkout `work`. One that cannot be reached is not there under that name.
pub fn date(work: &Path, path: &str, time: SystemTime) {
    let time = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    if is_reachable(work, path.as_ref()) {
        set_modified(
            &work.join(path),
            Timespec { tv_sec: time.as_secs() as _, tv_nsec: time.subsec_nanos() as _ },
        )
        .ok();
    }
}

fn modified(metadata: &Metadata) -> Timespec {
    Timespec { tv_sec: metadata.mtime(), tv_nsec: metadata.mtime_nsec() as _ }
}

fn set_modified(path: &Path, last_modification: Timespec) -> io::Result<()> {
    let times = Timestamps { last_access: Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT }, last_modification };
    Ok(utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}

/// Whether `relative` can be reached from `root` without passing a link or a file. Its folders need not exist.
pub fn is_reachable(root: &Path, relative: &Path) -> bool {
    let mut folders = relative.ancestors().skip(1);
    folders.all(|folder| root.join(folder).symlink_metadata().ok().is_none_or(|there| there.is_dir()))
}

/// Every path of a checkout outside `.git`, with the size and the time of the last change of each file.
pub type Survey = BTreeMap<PathBuf, Option<(u64, i64, i64)>>;

pub fn survey(work: &Path) -> Survey {
    let (mut found, mut folders) = (BTreeMap::new(), vec![work.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in
            fs::read_dir(folder).into_iter().flatten().flatten().filter(|it| it.file_name() != ".git")
        {
            let file = entry.metadata().ok().filter(|it| !it.is_dir());
            folders.extend(file.is_none().then(|| entry.path()));
            found.insert(entry.path(), file.map(|it| (it.len(), it.ctime(), it.ctime_nsec())));
        }
    }
    found
}

/// Lets the daemon read and remove everything under `path`, and gives its size in bytes.
pub fn unlock(path: &Path) -> io::Result<u64> {
    let (mut bytes, mut paths) = (0, vec![path.to_owned()]);
    while let Some(path) = paths.pop() {
        let metadata = path.symlink_metadata()?;
        let mode = metadata.mode() & 0o7777;
        let wanted = mode & 0o777 | if metadata.is_dir() { 0o700 } else { 0o400 };
        if mode != wanted && !metadata.is_symlink() {
            fs::set_permissions(&path, Permissions::from_mode(wanted))?;
        }
        bytes += metadata.len();
        if metadata.is_dir() {
            for entry in fs::read_dir(&path)? {
                paths.push(entry?.path());
            }
        }
    }
    Ok(bytes)
}

/// Removes whatever is there, even with read-only folders in it, as Go's module cache has.
pub fn remove(path: &Path) -> io::Result<()> {
    const MORE_REMOVALS: u32 = 10;
    fs::remove_dir_all(path).or_else(|error| match error.kind() {
        ErrorKind::NotFound => Ok(()),
        ErrorKind::NotADirectory => fs::remove_file(path),
        ErrorKind::PermissionDenied => unlock(path).and_then(|_| fs::remove_dir_all(path)),
        // A git that has just been killed, or one of its workers, may still have been writing there.
        ErrorKind::DirectoryNotEmpty => {
            (0..MORE_REMOVALS).find_map(|_| fs::remove_dir_all(path).ok()).ok_or(error)
        }
        _ => Err(error),
    })
}
