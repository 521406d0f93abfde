//! Files named by their SHA-256: evidence, pictures, patches and outputs.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;

use crossing_model::{BlobSink, Digest, Evidence};

#[derive(Clone, Debug)]
pub struct Blobs {
    folder: PathBuf,
}

impl Blobs {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Where the blob is, if it is stored.
    pub fn find(&self, digest: &Digest) -> Option<PathBuf> {
        digest.is_well_formed().then(|| self.path(digest)).filter(|path| path.is_file())
    }

    pub fn evidence(&self, digest: &Digest) -> io::Result<Evidence> {
        Ok(serde_json::from_slice(&self.get(digest)?)?)
    }

    /// The same, if every blob that it names is sound too.
    pub fn whole_evidence(&self, digest: &Digest) -> io::Result<Evidence> {
        let evidence = self.evidence(digest)?;
        evidence
            .blobs()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .try_for_each(|blob| self.get(blob).map(drop))?;
        Ok(evidence)
    }

    fn path(&self, digest: &Digest) -> PathBuf {
        let (shard, rest) = digest.as_str().split_at(2);
        self.folder.join(shard).join(rest)
    }
}

impl BlobSink for Blobs {
    /// Fails if the bytes are no longer those that the digest names.
    fn get(&self, digest: &Digest) -> io::Result<Vec<u8>> {
        if !digest.is_well_formed() {
            return Err(io::ErrorKind::NotFound.into());
        }
        let bytes = std::fs::read(self.path(digest))?;
        if Digest::of(&bytes) != *digest {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "its content does not match its hash"));
        }
        Ok(bytes)
    }

    fn put(&self, bytes: &[u8]) -> io::Result<Digest> {
        let digest = Digest::of(bytes);
        let path = self.path(&digest);
        // Storing it again mends one that is damaged.
        if !std::fs::read(&path).is_ok_and(|stored| stored == bytes) {
            let shard = path.parent().expect("a blob lies in a shard");
            std::fs::create_dir_all(shard)?;
            // Not in the shard, so that one folder holds all that a kill can leave.
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(bytes)?;
            // A verdict will sign this digest, so the name must never be there without the content.
            file.as_file().sync_data()?;
            file.persist(&path)?;
        }
        Ok(digest)
    }
}
