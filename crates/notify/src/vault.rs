//! Keys and tokens, each in a file of mode 0600. They stay out of the database, where what is deleted lingers.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{fs, io};

use crossing_model::{Code, Digest, Problem};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub struct Vault(PathBuf);

impl Vault {
    pub fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    /// Returns its name, once it would outlast a power cut.
    pub fn put(&self, secret: &impl Serialize) -> Result<Digest, Problem> {
        let put = || -> io::Result<Digest> {
            let json = serde_json::to_vec(secret)?;
            let name = Digest::of(&json);
            crossing_private::make_folder(&self.0)?;
            crossing_private::write(&self.0.join(name.as_str()), json).map(|()| name)
        };
        put().map_err(|error| self.failed(&error).hint("Check that the disk has room."))
    }

    pub fn get<T: DeserializeOwned>(&self, name: &Digest) -> Result<T, Problem> {
        let read = fs::read(self.0.join(name.as_str()));
        // What the parser says may quote the secret.
        read.and_then(|json| serde_json::from_slice(&json).map_err(|_| io::ErrorKind::InvalidData.into()))
            .map_err(|error| self.failed(&error).hint("Add the channel or the key again."))
    }

    /// Deletes the rest. What cannot be deleted is tried again next time.
    pub fn keep_only(&self, names: &BTreeSet<&Digest>) {
        for file in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            if !names.contains(&Digest::new(file.file_name().to_string_lossy())) {
                fs::remove_file(file.path()).ok();
            }
        }
    }

    fn failed(&self, error: &io::Error) -> Problem {
        Problem::new(Code::Environment, format!("Cannot use a key in {}: {error}.", self.0.display()))
    }
}
