//! An owner's repository, its mirror and a sandbox, in a temporary folder.

use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Mutex;
use std::{env, fs};

use crossing_git::{Checkout, Diff, Landing, Merge, Mirror, Repository, Start, TreeId};
use crossing_model::{BlobSink, CommitId, Digest};
use crossing_sandbox::{Cell, Policy, Sandbox};

/// Makes a repository in the current folder whose own configuration overrides the developer's.
const INIT: &str = r#"init() {
    git init -qb main "$@"; configure
}
configure() {
    git config user.name 陳小美; git config user.email mei@example.invalid; git config commit.gpgSign false
}
commit() { git add -A; git commit -q --allow-empty -m "${1:-Change}"; }
"#;

pub const FILES: &str = "init; seq 1 9 >a.txt; echo b >b.txt; mkdir dir; echo c >dir/c.txt
    echo '*.log' >.gitignore; commit";

pub struct World {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    pub owner: PathBuf,
    pub mirror: Mirror,
    sandbox: Sandbox,
}

impl World {
    pub fn new() -> Self {
        Self::made_by(FILES)
    }

    /// `script` runs in the owner's empty folder.
    pub fn made_by(script: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (owner, home) = (root.join("我的 project"), root.join("crossing home"));
        fs::create_dir(&owner).unwrap();
        fs::create_dir(&home).unwrap();
        sh(&owner, script);
        let mirror = Mirror::new(home.join("mirror.git"), Repository::at(&owner));
        Self { _folder: folder, root, owner, mirror, sandbox: Sandbox::new(&home, rig()) }
    }

    pub fn mirror_dir(&self) -> PathBuf {
        self.root.join("crossing home/mirror.git")
    }

    /// As the owner.
    pub fn sh(&self, script: &str) -> String {
        sh(&self.owner, script)
    }

    pub fn in_mirror(&self, script: &str) -> String {
        sh(&self.mirror_dir(), script)
    }

    pub async fn head(&self) -> CommitId {
        self.mirror.look("main", None).await.unwrap()
    }

    /// Runs `script` as the owner, and commits.
    pub async fn advance(&self, script: &str) -> CommitId {
        self.sh(&format!("{script}\ncommit"));
        self.head().await
    }

    pub async fn job(&self, start: &Start) -> Job {
        let folder = tempfile::tempdir_in(self.root.join("crossing home")).unwrap().keep();
        let policy = Policy::create(&folder).unwrap();
        let checkout = self.mirror.checkout(&policy.work, start).await.unwrap();
        Job { cell: self.sandbox.cell(Policy { read: checkout.reads(), ..policy }), checkout }
    }

    /// The tree that an agent leaves by running `script` on the head.
    pub async fn take(&self, script: &str) -> Result<TreeId, String> {
        let job = self.job(&Start::at(self.head().await)).await;
        job.sh(script).await;
        job.take(&[]).await
    }

    /// A commit on the head, in the mirror alone.
    pub async fn feature(&self, script: &str) -> CommitId {
        let tree = self.take(script).await.unwrap();
        self.mirror.commit(&tree, &[self.head().await], script).await.unwrap()
    }

    /// A kept feature, merged off to the side.
    pub async fn ready(&self, script: &str) -> Move {
        let (from, feature) = (self.head().await, self.feature(script).await);
        self.mirror.keep(&"feature".into(), &feature).await.unwrap();
        let Merge::Clean(to) = self.mirror.merge(&from, &feature, "Merge").await.unwrap() else {
            panic!("conflict")
        };
        Move { from, to }
    }

    pub async fn land(&self, Move { from, to }: &Move) -> Landing {
        self.mirror.land("main", from, to, &["feature".into()]).await.unwrap()
    }

    pub async fn diff(&self, script: &str) -> (Diff, Blobs) {
        let (commit, blobs) = (self.feature(script).await, Blobs::default());
        (self.mirror.diff(&self.head().await, &commit, &blobs).await.unwrap(), blobs)
    }

    /// The paths that `tree` changes, each after its letter.
    pub fn changed(&self, tree: &TreeId) -> String {
        let head = self.sh("git rev-parse main");
        self.in_mirror(&format!(
            "git -c core.quotePath=false diff-tree -r --name-status {head} {tree} | tr '\\t' ' '"
        ))
    }

    pub fn status(&self) -> String {
        self.sh("git -c core.quotePath=false status --porcelain")
    }

    /// The branch, the index and every file of the owner's.
    pub fn state(&self) -> String {
        self.sh("git rev-parse main; git ls-files --stage -v
            find . -name .git -prune -o -type f -exec cksum {} + -o -print | sort")
    }

    pub fn locks(&self) -> String {
        // An orphan of a killed landing may still be clearing its temporary objects away.
        self.sh(r"find .git -name objects -prune -o \( -name '*.lock' -o -name 'crossing-index*' \) -print")
    }

    /// Runs the rig with a `git` that is this script. In it, `$GIT` is the real one and `$NAME` the subcommand.
    pub fn rig(&self, args: &[&str], script: &str) -> Output {
        let (bin, git) = (self.root.join("bin"), self.sh("command -v git"));
        fs::create_dir_all(&bin).unwrap();
        let name = r#"for NAME; do case $NAME in -c | *=*) ;; *) break ;; esac; done"#;
        let root = self.root.display();
        let shim = format!("#!/bin/sh\nGIT='{git}' ROOT='{root}'\n{name}\n{script}\nexec \"$GIT\" \"$@\"\n");
        // Another process writes it: a file that this one has had open can be too busy to run.
        let writer =
            Command::new("sh").args(["-c", r#"printf %s "$1" >git"#, "sh", &shim]).current_dir(&bin).status();
        assert!(writer.unwrap().success());
        fs::set_permissions(bin.join("git"), fs::Permissions::from_mode(0o755)).unwrap();
        let path = format!("{}:{}", bin.display(), env::var("PATH").unwrap());
        self.rig_command(args).env("PATH", path).output().unwrap()
    }

    pub fn rig_command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(rig());
        command.arg(self.mirror_dir()).arg(&self.owner).args(args).env_clear();
        command
    }

    /// The git commands that the rig runs.
    pub fn processes(&self, args: &[&str]) -> String {
        self.sh(": >../log");
        assert!(self.rig(args, r#"echo "$NAME" >>"$ROOT/log""#).status.success());
        self.sh("xargs <../log")
    }
}

pub struct Move {
    pub from: CommitId,
    pub to: CommitId,
}

impl Move {
    pub fn args(&self) -> [&str; 3] {
        ["land", self.from.as_str(), self.to.as_str()]
    }
}

pub struct Job {
    pub checkout: Checkout,
    pub cell: Cell,
}

impl Job {
    /// As an agent.
    pub async fn sh(&self, script: &str) -> String {
        let output = self.cell.shell(format!("set -e\n{script}")).output().await.unwrap();
        assert!(output.passed(), "{script}\n{}", output.text());
        output.text().trim_end().to_owned()
    }

    pub async fn take(&self, skip: &[&str]) -> Result<TreeId, String> {
        let patterns = skip.iter().map(ToString::to_string).collect();
        let skip = crossing_git::Skip { patterns, ..Default::default() };
        self.checkout.take_tree(&self.cell, &skip).await.unwrap()
    }
}

#[derive(Default)]
pub struct Blobs(Mutex<HashMap<Digest, Vec<u8>>>);

impl Blobs {
    pub fn text(&self, digest: &Option<Digest>) -> String {
        String::from_utf8(self.get(digest.as_ref().unwrap()).unwrap()).unwrap()
    }
}

impl BlobSink for Blobs {
    fn put(&self, bytes: &[u8]) -> std::io::Result<Digest> {
        self.0.lock().unwrap().insert(Digest::of(bytes), bytes.to_vec());
        Ok(Digest::of(bytes))
    }

    fn get(&self, digest: &Digest) -> std::io::Result<Vec<u8>> {
        Ok(self.0.lock().unwrap()[digest].clone())
    }
}

fn sh(dir: &Path, script: &str) -> String {
    let mut bash = Command::new("bash");
    bash.args(["-ec", &format!("{INIT}{script}")]).current_dir(dir).env_clear();
    bash.env("PATH", env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_EDITOR", "true");
    // Submodules are cloned from folders.
    let output = bash.env("GIT_ALLOW_PROTOCOL", "file").env("GIT_OPTIONAL_LOCKS", "0").output().unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}

/// `cargo test` builds it, as it does every example.
pub fn rig() -> PathBuf {
    env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples/rig")
}
