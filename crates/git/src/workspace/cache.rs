//! Setup's results, each made once and kept within a budget.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::SystemTime;
use std::{fs, io};

use crossing_model::{Digest, FeatureId};
use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedRwLockReadGuard, OwnedRwLockWriteGuard, RwLock};

use super::files;
use super::folder::{Folder, Folders};

/// Written last, so a folder without one is unfinished. Its modification time is the result's last use.
const LABEL: &str = "label.json";

/// For one project. The result used last stays, however large it is.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub results: usize,
    pub bytes: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { results: 8, bytes: 10 << 30 }
    }
}

/// What a result is made from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Inputs {
    pub hash: Digest,
    /// The part of `hash` that no commit decides.
    pub tools: Digest,
    pub tree: String,
    pub unmerged: BTreeSet<FeatureId>,
    /// It wants no result that [`Self::is_borrowed_by`] it.
    #[serde(skip)]
    pub strict: bool,
}

impl Inputs {
    /// Setup can run any code of its tree, so only a tree that has the same unmerged features may trust the result.
    pub fn serves(&self, wanted: &Self) -> bool {
        self.hash == wanted.hash
            && self.unmerged.is_subset(&wanted.unmerged)
            && !(wanted.strict && self.is_borrowed_by(&wanted.tree))
    }

    /// Whether unmerged code has run for it that `tree` may not hold, such as an earlier attempt's.
    pub fn is_borrowed_by(&self, tree: &str) -> bool {
        !self.unmerged.is_empty() && self.tree != tree
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Label {
    pub inputs: Inputs,
    pub bytes: u64,
    /// Those of the first in a line of results that each began with the one before.
    pub cold_bytes: u64,
    pub made: SystemTime,
    /// Part of it could not be moved, so setup must run again in each copy.
    pub partial: bool,
    /// The folders in which Cargo has built the tree.
    pub targets: Vec<PathBuf>,
}

pub struct Stored {
    pub dir: PathBuf,
    pub label: Label,
}

impl Stored {
    fn write(folder: &Folder, label: Label) -> io::Result<Self> {
        fs::write(folder.path().join(LABEL), serde_json::to_vec(&label)?)?;
        Ok(Self { dir: folder.keep(), label })
    }

    fn into_slot(self) -> (Inputs, Slot) {
        (self.label.inputs.clone(), Arc::new(RwLock::new(Some(self))))
    }
}

/// Locked for writing while it is made, and for reading while it is copied. Empty if its making failed.
type Slot = Arc<RwLock<Option<Stored>>>;

/// Keeps a result from being evicted.
pub type Lease = OwnedRwLockReadGuard<Option<Stored>, Stored>;

/// The duty to make a result. Others wait for it, and one takes over if it is dropped.
pub struct Turn(OwnedRwLockWriteGuard<Option<Stored>>);

pub struct Cache {
    pub folders: Folders,
    /// Held while a result is made again for a newer commit.
    pub building: tokio::sync::Mutex<()>,
    /// The one used longest ago comes first.
    slots: Mutex<Vec<(Inputs, Slot)>>,
}

impl Cache {
    pub fn load(folders: Folders) -> Self {
        let load = |folder: Folder| {
            let file = folder.path().join(LABEL);
            let label: Label = serde_json::from_slice(&fs::read(&file).ok()?).ok()?;
            Some((file.metadata().ok()?.modified().ok()?, Stored { dir: folder.keep(), label }))
        };
        let mut found: Vec<_> = folders.existing().into_iter().filter_map(load).collect();
        found.sort_by_key(|(used, _)| *used);
        Self {
            folders,
            building: Default::default(),
            slots: Mutex::new(found.into_iter().map(|(_, stored)| stored.into_slot()).collect()),
        }
    }

    pub async fn find(&self, wanted: &Inputs) -> Result<Lease, Turn> {
        loop {
            let slot = self.claim(wanted)?;
            let lease = OwnedRwLockReadGuard::try_map(slot.clone().read_owned().await, Option::as_ref);
            // The owner may have cleared the folder to make room.
            match lease.ok().filter(|stored| files::touch(&stored.dir.join(LABEL)).is_ok()) {
                Some(lease) => return Ok(lease),
                None => self.slots().retain(|(_, other)| !Arc::ptr_eq(other, &slot)),
            }
        }
    }

    /// The result that serves, if it need not be waited for.
    pub fn finished(&self, wanted: &Inputs) -> Option<Lease> {
        self.latest(|label| label.inputs.serves(wanted))
    }

    /// A build of the target branch to begin with. Cargo removes nothing old, so a line ends at twice its first size.
    pub fn seed(&self, wanted: &Inputs) -> Option<Lease> {
        let is_build = |label: &Label| label.inputs.unmerged.is_empty() && !label.targets.is_empty();
        let seed = self.latest(|label| is_build(label) && label.inputs.tools == wanted.tools);
        seed.filter(|seed| seed.label.bytes <= 2 * seed.label.cold_bytes)
    }

    fn latest(&self, is_wanted: impl Fn(&Label) -> bool) -> Option<Lease> {
        let lease = |slot: &Slot| {
            OwnedRwLockReadGuard::try_map(slot.clone().try_read_owned().ok()?, Option::as_ref).ok()
        };
        self.slots().iter().rev().filter_map(|(_, slot)| lease(slot)).find(|stored| is_wanted(&stored.label))
    }

    /// A result that nobody has waited for. It is found before any older one.
    pub fn add(&self, folder: &Folder, label: Label) -> io::Result<()> {
        Stored::write(folder, label).map(|stored| self.slots().push(stored.into_slot()))
    }

    fn claim(&self, wanted: &Inputs) -> Result<Slot, Turn> {
        let mut slots = self.slots();
        let index = slots.iter().rposition(|(inputs, _)| inputs.serves(wanted));
        let (inputs, slot) =
            index.map_or_else(|| (wanted.clone(), Slot::default()), |index| slots.remove(index));
        slots.push((inputs, slot.clone()));
        match index {
            Some(_) => Ok(slot),
            None => Err(Turn(slot.try_write_owned().expect("nobody else has seen a new slot"))),
        }
    }

    pub fn evict(&self, budget: Budget) {
        let mut slots = self.slots();
        let (mut results, mut bytes) = (0, 0);
        for index in (0..slots.len()).rev() {
            let slot = slots[index].1.clone();
            let Ok(size) = slot.try_read().map(|stored| stored.as_ref().map(|stored| stored.label.bytes))
            else {
                continue;
            };
            let fits = |size| results == 0 || results < budget.results && bytes + size <= budget.bytes;
            let is_replaced = slots[index + 1..].iter().any(|(newer, _)| {
                [newer, &slots[index].0].iter().all(|it| it.unmerged.is_empty() && it.hash == newer.hash)
            });
            if let Some(size) = size.filter(|size| fits(*size) && !is_replaced) {
                (results, bytes) = (results + 1, bytes + size);
            } else if let Ok(mut unused) = slot.try_write() {
                slots.remove(index);
                unused.take().inspect(|stored| self.discard(&stored.dir));
            }
        }
    }

    /// The label goes first, so that a half-removed result is never taken for a whole one.
    fn discard(&self, dir: &Path) {
        if files::remove(&dir.join(LABEL)).is_ok() {
            drop(self.folders.adopt(dir.to_owned()));
        }
    }

    fn slots(&self) -> MutexGuard<'_, Vec<(Inputs, Slot)>> {
        self.slots.lock().expect("no panic holds the cache")
    }
}

impl Turn {
    pub fn store(mut self, folder: &Folder, label: Label) -> io::Result<Lease> {
        *self.0 = Some(Stored::write(folder, label)?);
        Ok(OwnedRwLockWriteGuard::downgrade_map(self.0, |slot| slot.as_ref().expect("it was just stored")))
    }
}
