//! What a confined process can and cannot do, under each way of confining that this system has.

mod files;
mod network;
mod processes;
mod stacks;

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crossing_model::Activity;
use crossing_sandbox::{Cell, Policy, Process, Sandbox};
use tempfile::TempDir;

use crate::harness::{PATIENCE, binary, write_program};

type Constructor = fn(&Path, PathBuf) -> Sandbox;

/// Makes each `async fn(Rig)` a test of the system's own sandbox, and on Linux of the runtime too.
macro_rules! suite {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[tokio::test]
            async fn natively() {
                super::$name(super::Rig::new(crossing_sandbox::Sandbox::new)).await;
            }

            #[cfg(target_os = "linux")]
            #[tokio::test]
            async fn through_the_runtime() {
                super::$name(super::Rig::new(crossing_sandbox::Sandbox::through_runtime)).await;
            }
        }
    )*};
}
use suite;

/// An owner with a scratch home (`owner`), a checkout (`project`) and Crossing's home (`state`).
struct Rig {
    root: PathBuf,
    constructor: Constructor,
    env: Vec<(OsString, OsString)>,
    policy: Policy,
    notices: Arc<Mutex<Vec<String>>>,
    _folder: TempDir,
}

impl Rig {
    fn new(constructor: Constructor) -> Self {
        let folder = tempfile::Builder::new().prefix("crossing 測試 ").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["owner", "project", "state/sandbox"] {
            fs::create_dir_all(root.join(name)).unwrap();
        }
        let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/sandbox/runtime");
        assert!(
            runtime.join("node_modules").is_dir(),
            "The sandbox runtime is not installed. Use `make test`."
        );
        symlink(runtime, root.join("state/sandbox/runtime-0.0.78")).unwrap();

        let notices = Arc::<Mutex<Vec<String>>>::default();
        let heard = notices.clone();
        let policy = Policy {
            hidden: vec![root.join("project")],
            reporter: Some(Arc::new(move |activity| match activity {
                Activity::Notice { text } => heard.lock().unwrap().push(text),
                other => panic!("the sandbox reported {other:?}"),
            })),
            ..Policy::create(&root.join("state/job")).unwrap()
        };
        let env = vec![
            ("HOME".into(), root.join("owner").into()),
            ("PATH".into(), std::env::var_os("PATH").unwrap()),
        ];
        Self { root, constructor, env, policy, notices, _folder: folder }
    }

    fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.push((name.into(), value.into()));
    }

    fn sandbox(&self) -> Sandbox {
        (self.constructor)(&self.root.join("state"), binary("crossing")).with_owner_env(self.env.clone())
    }

    fn cell(&self) -> Cell {
        self.sandbox().cell(self.policy.clone())
    }

    /// A script that finds the rig's folder in `$ROOT`.
    fn shell(&self, script: &str) -> Process {
        self.cell().shell(script).env("ROOT", &self.root)
    }

    /// A file that starts with `#!` is made executable.
    fn write(&self, path: impl AsRef<Path>, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if text.starts_with("#!") { write_program(path, text) } else { fs::write(path, text).unwrap() }
    }

    fn notices(&self) -> Vec<String> {
        self.notices.lock().unwrap().clone()
    }
}

/// The output of a process that must pass.
pub async fn printed(process: Process) -> String {
    let output = process.timeout(PATIENCE).output().await.unwrap();
    assert_eq!(output.exit, Some(0), "{}", output.text());
    output.text().into_owned()
}
