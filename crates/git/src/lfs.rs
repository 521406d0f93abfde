//! Git LFS, from local stores alone. The mirror has a store of its own, with what its checkouts have needed.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tokio::io::{AsyncBufReadExt, BufReader};

use crate::change::{Entry, PathChange};
use crate::command::{Git, find_program};
use crate::files::{self, make_dir};
use crate::patch::{Patch, Patches};
use crate::{Error, Mirror, Repository, Result};

const OID_LINE: &str = "^oid sha256:[0-9a-f]{64}$";
const POINTER_BYTES: usize = 1024;

/// An agent can write `.lfsconfig`, so no server that it names is asked. What is not local stays a pointer.
pub(crate) const OFFLINE: [&str; 3] =
    ["lfs.url=file:///dev/null", "lfs.skipDownloadErrors=true", "lfs.transfer.maxRetries=1"];

pub(crate) struct Pointer {
    pub path: String,
    pub oid: String,
}

/// The configuration that turns LFS on. Git starts the filter only for a file that asks for it.
pub(crate) fn filter_config() -> &'static str {
    match find_program("git-lfs") {
        Some(_) => "[filter \"lfs\"]\nprocess = git-lfs filter-process\nrequired = true\n",
        None => "",
    }
}

pub(crate) fn object_path(store: &Path, oid: &str) -> PathBuf {
    store.join("objects").join(&oid[..2]).join(&oid[2..4]).join(oid)
}

fn oid_in(line: &[u8]) -> Option<&str> {
    let oid = str::from_utf8(line.strip_prefix(b"oid sha256:")?).ok()?;
    (oid.len() == 64 && crate::names::is_object_name(oid)).then_some(oid)
}

pub(crate) fn touches_pointer(patch: &[u8]) -> bool {
    patch
        .split(|&byte| byte == b'\n')
        .any(|line| matches!(line, [b'+' | b'-', rest @ ..] if oid_in(rest).is_some()))
}

pub(crate) async fn pointers_in_index(repository: &Repository) -> Result<Vec<Pointer>> {
    let git = repository.git("grep").env("GIT_LITERAL_PATHSPECS", "0");
    let git = git.args([
        "--cached",
        "--text",
        "-z",
        "--no-color",
        "--no-line-number",
        "--no-column",
        "-E",
        OID_LINE,
    ]);
    let (_, output) = git.args(["--", ":(attr:filter=lfs)"]).output().await?.answer()?;
    let pointer = |line: &str| {
        let (path, line) = line.split_once('\0')?;
        Some(Pointer { path: path.to_owned(), oid: oid_in(line.as_bytes())?.to_owned() })
    };
    Ok(String::from_utf8_lossy(&output).lines().filter_map(pointer).collect())
}

/// The objects whose pointers are added in the patches that `git` prints when given `revisions`.
async fn added_objects(git: Git, revisions: &[&str]) -> Result<Vec<String>> {
    let git = git.args(["-p", "-U0", "--no-renames", "-G", OID_LINE]).args(revisions);
    let output = git.stream(|stdout| async {
        let mut lines = BufReader::new(stdout).split(b'\n');
        let mut oids = Vec::new();
        while let Ok(Some(line)) = lines.next_segment().await {
            oids.extend(line.strip_prefix(b"+").and_then(oid_in).map(str::to_owned));
        }
        oids
    });
    output.await?.ok()
}

/// Stores `content` if it is what `oid` names.
fn store_object(store: &Path, oid: &str, mut content: impl Read) -> Result<bool> {
    let path = object_path(store, oid);
    make_dir(path.parent().expect("an object has a folder"))?;
    let mut draft = files::draft(&path, files::TEMPORARY, [])?;
    let mut hash = ring::digest::Context::new(&ring::digest::SHA256);
    let mut buffer = vec![0; 1 << 16];
    let mut copy = || loop {
        match content.read(&mut buffer)? {
            0 => return draft.as_file().sync_data(),
            read => {
                hash.update(&buffer[..read]);
                io::Write::write_all(&mut draft, &buffer[..read])?;
            }
        }
    };
    copy().map_err(Error::io(&path))?;
    if hex::encode(hash.finish()) != oid {
        return Ok(false);
    }
    draft.persist(&path).map_err(|failed| Error::io(&path)(failed.error))?;
    Ok(true)
}

async fn copy_object(store: PathBuf, oid: String, content: impl Read + Send + 'static) -> Result<bool> {
    let failed = Error::io(&store);
    let stored = tokio::task::spawn_blocking(move || store_object(&store, &oid, content)).await;
    stored.unwrap_or_else(|ended| Err(failed(ended.into())))
}

impl Mirror {
    pub(crate) fn lfs_store(&self) -> PathBuf {
        self.dir().join("lfs")
    }

    async fn owners_lfs_store(&self) -> Result<PathBuf> {
        self.settings().await?.lfs_store(self.repository())
    }

    /// Lets a git that writes a checkout fill LFS files from the mirror's store, and that store from the owner's.
    pub(crate) async fn with_lfs(&self, git: Git) -> Result<Git> {
        let git = git.config(OFFLINE).config([format!("lfs.storage={}", self.lfs_store().display())]);
        let owners = self.owners_lfs_store().await?;
        if !owners.exists() {
            return Ok(git);
        }
        // Git LFS takes what it lacks from the `lfs` folder beside any alternate object folder.
        let source = self.dir().join("lfs-source");
        let link = source.join("lfs");
        if fs::read_link(&link).ok().as_ref() != Some(&owners) {
            make_dir(&source.join("objects"))?;
            let scratch = self.scratch()?;
            let draft = scratch.path().join("lfs");
            let linked = std::os::unix::fs::symlink(owners, &draft).and_then(|()| fs::rename(&draft, &link));
            linked.map_err(Error::io(&link))?;
        }
        Ok(git.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", source.join("objects")))
    }

    /// Takes in the objects that `tree` adds to `start`, from a store that `open` reads. Returns one that is corrupt.
    pub(crate) async fn receive_lfs<R: Read + Send + 'static>(
        &self,
        start: &str,
        tree: &str,
        open: impl Fn(&Path) -> Option<R>,
    ) -> Result<Option<String>> {
        for oid in added_objects(self.git("diff-tree").args(["-r"]), &[start, tree]).await? {
            if !object_path(&self.lfs_store(), &oid).exists()
                && let Some(content) = open(&object_path(Path::new("lfs"), &oid))
                && !copy_object(self.lfs_store(), oid.clone(), content).await?
            {
                return Ok(Some(oid));
            }
        }
        Ok(None)
    }

    /// Gives the owner the objects of the commits that `revisions` select.
    pub(crate) async fn send_lfs(&self, revisions: &str) -> Result<()> {
        if !self.lfs_store().exists() {
            return Ok(());
        }
        let owners = self.owners_lfs_store().await?;
        let log = self.git("log").args(["--format=", "-m"]);
        for oid in added_objects(log, &revisions.lines().collect::<Vec<_>>()).await? {
            if !object_path(&owners, &oid).exists()
                && let Ok(content) = File::open(object_path(&self.lfs_store(), &oid))
            {
                copy_object(owners.clone(), oid, content).await?;
            }
        }
        Ok(())
    }

    /// The patch between the contents behind pointers, so that `filter=lfs` cannot hide a change to text.
    pub(crate) async fn lfs_patch(&self, change: &PathChange) -> Result<Option<Patch>> {
        let scratch = self.scratch()?;
        let old = self.content(&change.old, scratch.path().join("old")).await?;
        let new = self.content(&change.new, scratch.path().join("new")).await?;
        let git = self.git("diff").args(["--no-index", "--"]).args([old, new]);
        let output = git.stream(|stdout| async {
            let mut patch = Patch::default();
            Patches::new(BufReader::new(stdout)).read_section(&mut patch).await.map(|()| patch)
        });
        // With the same content on both sides there is no patch, and the pointers' is shown.
        Ok(output.await?.answer()?.1.ok().filter(|patch| patch.binary || !patch.text.is_empty()))
    }

    /// A file with what a checkout would hold for `entry`: an object in a store, or else `spare`.
    async fn content(&self, entry: &Entry, spare: PathBuf) -> Result<PathBuf> {
        if !entry.is_blob() {
            return files::write(&spare, []).map(|()| spare);
        }
        let start = self.read_blob(&entry.object, POINTER_BYTES).await?.unwrap_or_default();
        if start.len() < POINTER_BYTES
            && start.starts_with(b"version https://")
            && let Some(oid) = start.split(|&byte| byte == b'\n').find_map(oid_in)
        {
            let stores = [self.lfs_store(), self.owners_lfs_store().await?];
            if let Some(object) =
                stores.iter().map(|store| object_path(store, oid)).find(|path| path.exists())
            {
                return Ok(object);
            }
        }
        let mut file = tokio::fs::File::create(&spare).await.map_err(Error::io(&spare))?;
        let git = self.git("cat-file").args(["blob", &entry.object]);
        let copied =
            git.stream(|mut blob| async move { tokio::io::copy(&mut blob, &mut file).await }).await?;
        copied.ok()?.map_err(Error::io(&spare))?;
        Ok(spare)
    }
}
