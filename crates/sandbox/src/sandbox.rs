//! The daemon's one handle on confinement.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tokio::sync::OnceCell;

use crate::confine::Confinement;
use crate::kit::Kit;
use crate::owner::Owner;
use crate::undo::undo_leftovers;
use crate::{Cell, Error, Policy};

#[derive(Clone)]
pub struct Sandbox {
    pub(crate) confinement: Confinement,
    pub(crate) owner: Arc<Owner>,
    pub(crate) state_dir: PathBuf,
    pub(crate) own_exe: PathBuf,
    daemon_ports: Arc<Mutex<BTreeSet<u16>>>,
    kit: Arc<OnceCell<Kit>>,
    probed: Arc<OnceCell<()>>,
}

impl Sandbox {
    /// `state_dir` is `$CROSSING_HOME`: jobs cannot see it, and its `sandbox` folder is this crate's.
    /// `own_exe` calls [`helper_main`](crate::helper_main) first.
    pub fn new(state_dir: &Path, own_exe: PathBuf) -> Self {
        let confinement =
            if cfg!(target_os = "linux") { Confinement::Bubblewrap } else { Confinement::Runtime };
        Self::with(confinement, state_dir, own_exe)
    }

    /// Confines with the sandbox runtime, as on macOS. It lets Linux test that path.
    pub fn through_runtime(state_dir: &Path, own_exe: PathBuf) -> Self {
        Self::with(Confinement::Runtime, state_dir, own_exe)
    }

    /// Confines nothing. Only for the bundled sample, whose code is Crossing's own.
    pub fn unconfined(state_dir: &Path, own_exe: PathBuf) -> Self {
        Self::with(Confinement::None, state_dir, own_exe)
    }

    fn with(confinement: Confinement, state_dir: &Path, own_exe: PathBuf) -> Self {
        Self {
            confinement,
            owner: Arc::new(Owner::new(std::env::vars_os())),
            state_dir: state_dir.to_owned(),
            own_exe,
            daemon_ports: Arc::default(),
            kit: Arc::default(),
            probed: Arc::default(),
        }
    }

    /// Takes the owner's home, PATH, proxy and certificates from these variables instead of this process's.
    #[must_use]
    pub fn with_owner_env<K: Into<OsString>, V: Into<OsString>>(
        self,
        vars: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        let vars = vars.into_iter().map(|(name, value)| (name.into(), value.into()));
        Self { owner: Arc::new(Owner::new(vars)), ..self }
    }

    /// Names a port that the daemon listens on. From now on no job reaches it, whatever its policy allows.
    pub fn forbid_port(&self, port: u16) {
        self.daemon_ports.lock().expect("no panic holds the ports").insert(port);
    }

    pub(crate) fn is_daemons(&self, port: u16) -> bool {
        self.daemon_ports.lock().expect("no panic holds the ports").contains(&port)
    }

    /// Whether a sandbox can start here. Only success is remembered, so that a fix takes effect at once.
    pub async fn probe(&self) -> Result<(), Error> {
        let start = || async {
            let folder = tempfile::tempdir_in(&self.kit().await?.scratch)?;
            self.cell(Policy::create(folder.path())?).shell(":").output().await.map(drop)
        };
        self.probed.get_or_try_init(start).await.copied()
    }

    /// What [`Cell::toolchain_fingerprint`] gives where these folders are hidden.
    pub fn toolchain_fingerprint(&self, hidden: &[PathBuf]) -> String {
        crate::toolchains::Toolchains::find(&self.owner, hidden).fingerprint()
    }

    pub fn cell(&self, policy: Policy) -> Cell {
        Cell::new(self.clone(), policy)
    }

    pub(crate) async fn kit(&self) -> Result<&Kit, Error> {
        let write = || async {
            let kit = Kit::write(self)?;
            let folder = kit.undo.clone();
            tokio::task::spawn_blocking(move || undo_leftovers(&folder))
                .await
                .map_err(std::io::Error::other)?;
            Ok(kit)
        };
        self.kit.get_or_try_init(write).await
    }
}
