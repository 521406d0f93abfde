//! The folder that holds Crossing's state.

use std::fs::{File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crossing_model::{Code, Problem};

use crate::cannot;

pub const VARIABLE: &str = "CROSSING_HOME";
const PRIVATE: u32 = 0o700;
const HINT: &str = "Set CROSSING_HOME to a folder of your own.";

#[derive(Clone)]
pub struct Home(PathBuf);

impl Home {
    /// The owner's. Nothing is made yet.
    pub fn locate() -> Result<Self, Problem> {
        let named = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = named.or_else(Self::usual);
        Self::at(&path.ok_or_else(|| Problem::new(Code::Environment, "You have no data folder.").hint(HINT))?)
    }

    /// Where it is unless the owner names another.
    pub fn usual() -> Option<PathBuf> {
        Some(dirs::data_local_dir()?.join("crossing"))
    }

    pub fn at(path: &Path) -> Result<Self, Problem> {
        std::path::absolute(path).map(Self).map_err(cannot(format!("find {}", path.display())))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes it, for the owner's eyes only: it holds keys.
    pub fn make(&self) -> Result<(), Problem> {
        const STICKY: u32 = 0o1000;
        let unusable =
            |error| cannot(format!("use {} as Crossing's home", self.0.display()))(error).hint(HINT);
        crossing_private::make_folder(&self.0).map_err(unusable)?;
        if self.0.metadata().map_err(unusable)?.mode() & STICKY != 0 {
            return Err(unusable(std::io::Error::other("it is shared with other users")));
        }
        std::fs::set_permissions(&self.0, Permissions::from_mode(PRIVATE)).map_err(unusable)
    }

    /// Opens one of its files for appending, and makes it if it is missing.
    pub fn open(&self, name: &str) -> Result<File, Problem> {
        let path = self.0.join(name);
        File::options()
            .create(true)
            .append(true)
            .open(&path)
            .map_err(cannot(format!("open {}", path.display())))
    }
}
