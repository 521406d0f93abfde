//! One run's copy of what the owner lends. It lies beside the cell's folders, where no job can write.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crossing_model::{Activity, Problem, Reporter};
use crossing_sandbox::Process;
use tempfile::TempDir;

use super::{Lent, Part};
use crate::Vendor;
use crate::setting::{Setting, unwritable};

/// For one skill or plugin.
const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: u64 = 50_000;

/// History, and files that hold credentials.
fn is_private(name: &str) -> bool {
    let names = [".git", ".netrc", ".npmrc", ".pypirc", ".mcp.json", "auth.json", "token.json"];
    let is_credentials = matches!(name.trim_start_matches('.'), "credentials" | "credentials.json");
    names.contains(&name) || is_credentials || name.starts_with(".env")
}

#[derive(Default)]
pub struct Copy {
    folder: Option<TempDir>,
    pub lent: Vec<Lent>,
}

impl Copy {
    /// Links each thing into the run's folder for that CLI.
    pub async fn make(vendor: Vendor, setting: &Setting<'_>) -> Result<Self, Problem> {
        let lent = vendor.belongings(setting.environment).lent;
        if lent.is_empty() {
            return Ok(Self::default());
        }
        let beside = setting.cell.out().parent().expect("a cell's folders lie in one folder");
        let folder = tempfile::Builder::new().prefix("own-").tempdir_in(beside).map_err(unwritable)?;
        let (links, reporter) = (setting.folder().join(vendor.program()), setting.reporter.clone());
        let copying = tokio::task::spawn_blocking(move || Self::fill(folder, lent, &links, &reporter));
        Ok(copying.await.expect("copying does not panic"))
    }

    fn fill(folder: TempDir, mut lent: Vec<Lent>, links: &Path, reporter: &Reporter) -> Self {
        lent.retain(|Lent { from, to, .. }| {
            let (copy, link) = (folder.path().join(to), links.join(to));
            let lend = || {
                [&copy, &link].iter().filter_map(|path| path.parent()).try_for_each(fs::create_dir_all)?;
                copy_tree(&from.canonicalize()?, &copy, &mut (0, 0))?;
                symlink(&copy, &link)
            };
            let told = |error: &io::Error| {
                reporter(Activity::Notice { text: format!("{} is left out: {error}.", from.display()) });
            };
            lend().inspect_err(told).is_ok()
        });
        Self { folder: Some(folder), lent }
    }

    pub fn show(&self, process: Process) -> Process {
        self.folder.iter().fold(process, |process, folder| process.read(folder.path()))
    }

    pub fn paths(&self, part: Part) -> impl Iterator<Item = PathBuf> {
        let lent = self.lent.iter().filter(move |lent| lent.part == part);
        lent.filter_map(|lent| Some(self.folder.as_ref()?.path().join(&lent.to)))
    }
}

/// `used` counts files and bytes.
fn copy_tree(from: &Path, to: &Path, used: &mut (u64, u64)) -> io::Result<()> {
    // Dotfile managers link single files. Any other link stays one, so that a plugin cannot name a key.
    let is_markdown = |path: &PathBuf| path.extension().is_some_and(|it| it == "md") && path.is_file();
    let real = from.is_symlink().then(|| from.canonicalize().ok().filter(is_markdown)).flatten();
    let from = real.as_deref().unwrap_or(from);
    let metadata = from.symlink_metadata()?;
    if !metadata.is_dir() {
        *used = (used.0 + 1, used.1 + metadata.len());
    }
    if used.0 > MAX_FILES || used.1 > MAX_BYTES {
        return Err(io::Error::other(format!("it has over {MAX_FILES} files or {} MiB", MAX_BYTES >> 20)));
    }
    if metadata.is_dir() {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            if !is_private(&name.to_string_lossy()) {
                copy_tree(&from.join(&name), &to.join(&name), used)?;
            }
        }
    } else if metadata.is_symlink() {
        symlink(from.read_link()?, to)?;
    } else if metadata.is_file() {
        fs::copy(from, to)?;
    }
    Ok(())
}
