//! Files that hold keys, or say whom to trust.

use std::fmt::Display;
use std::io;
use std::path::Path;

use crossing_model::{Code, Problem};

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>, Problem> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(failed("read", path, error)),
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Problem> {
    crossing_private::write(path, bytes).map_err(|error| failed("write", path, error))
}

/// It is no error if there is no such file.
#[cfg(not(any(target_os = "android", target_os = "ios")))]
pub fn delete(path: &Path) -> Result<(), Problem> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failed("delete", path, error)),
        _ => Ok(()),
    }
}

pub fn damaged(path: &Path, cause: impl Display, remedy: &str) -> Problem {
    Problem::new(Code::Environment, format!("{} is damaged: {cause}.", path.display())).hint(remedy)
}

fn failed(verb: &str, path: &Path, error: io::Error) -> Problem {
    Problem::new(Code::Environment, format!("Cannot {verb} {}: {error}.", path.display()))
        .hint("Check that the folder is yours and that its disk has room.")
}
