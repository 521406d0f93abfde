//! The few files that are read or written without git, to save a process.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::SystemTime;

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// A small text file without its line ending, if it is there.
pub(crate) fn read_line(path: &Path) -> Option<String> {
    fs::read_to_string(path).ok().map(|text| text.trim_end_matches(['\r', '\n']).to_owned())
}

pub(crate) fn make_dir(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(Error::io(path))
}

pub(crate) fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, content).map_err(Error::io(path))
}

/// How the name of a temporary file or folder begins.
pub(crate) const TEMPORARY: &str = ".tmp";

/// A file with this content beside `path`, ready to be renamed to it. Its name begins with `prefix`.
pub(crate) fn draft(path: &Path, prefix: &str, content: impl AsRef<[u8]>) -> Result<NamedTempFile> {
    let dir = path.parent().expect("a file has a folder");
    let mut file = NamedTempFile::with_prefix_in(prefix, dir).map_err(Error::io(dir))?;
    file.write_all(content.as_ref()).map_err(Error::io(path))?;
    Ok(file)
}

/// Readers see the old content or the new, never a part.
pub(crate) fn replace(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    draft(path, TEMPORARY, content)?.persist(path).map_err(|failed| Error::io(path)(failed.error))?;
    Ok(())
}

pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::io(path)(error)),
        _ => Ok(()),
    }
}

/// Removes the files and folders in `dir` whose names begin with one of `prefixes`.
pub(crate) fn sweep(dir: &Path, prefixes: &[&str]) -> Result<()> {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        if prefixes.iter().any(|prefix| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes())) {
            crate::workspace::remove_folder(&entry.path()).map_err(Error::io(&entry.path()))?;
        }
    }
    Ok(())
}

pub(crate) fn modified(path: &Path) -> Result<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).map_err(Error::io(path))
}

/// A copy of an index. Its time goes with it, since git trusts only those entries that are older.
pub(crate) struct IndexCopy {
    bytes: Vec<u8>,
    written: SystemTime,
}

impl IndexCopy {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { written: modified(path)?, bytes: fs::read(path).map_err(Error::io(path))? })
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let mut file = File::create(path).map_err(Error::io(path))?;
        file.write_all(&self.bytes).and_then(|()| file.set_modified(self.written)).map_err(Error::io(path))
    }
}
