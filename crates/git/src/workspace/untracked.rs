//! `[workspace] copy`: files of the owner's checkout that git does not have, such as `.env.test`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crossing_model::{Code, Problem, WorkspaceConfig};
use crossing_sandbox::Secrets;

use super::{files, patterns};
use crate::command::fields;
use crate::{Error, Repository, Result};

/// Every job gets its own copy, so a pattern that is far too wide is refused.
const MAX_FILES: usize = 20_000;
/// Secrets are looked for in settings, which are few and small, and not in data.
const MAX_SETTINGS: usize = 200;
const MAX_SETTINGS_BYTES: u64 = 64 << 10;

pub struct Untracked {
    root: PathBuf,
    files: Vec<(String, fs::Metadata)>,
}

impl Untracked {
    pub async fn find(repository: &Repository, config: &WorkspaceConfig) -> Result<Self> {
        let root = repository.root().to_owned();
        if config.copy.is_empty() {
            return Ok(Self { root, files: Vec::new() });
        }
        // Git's patterns are not ours, so it is only told where to look.
        let git = repository.git("ls-files").args(["-z", "--others", "--exclude=node_modules/", "--"]);
        let listed = git.args(config.copy.iter().map(|pattern| fixed_part(pattern))).run().await?;
        let (wanted, cache) = (patterns(&config.copy)?, patterns(&config.cache)?);
        let paths = fields(&listed).filter(|path| wanted.matches(path) && !cache.matches(path));
        // An untracked link is the owner's own, and what it leads to would be absent inside.
        let file =
            |path: String| root.join(&path).metadata().ok().filter(|it| it.is_file()).map(|it| (path, it));
        let files: Vec<_> = paths.filter_map(file).take(MAX_FILES + 1).collect();
        if files.len() > MAX_FILES {
            let problem =
                Problem::new(Code::BadConfig, format!("`copy` matches more than {MAX_FILES} files."));
            return Err(problem
                .hint("Narrow it in crossing.toml, or list the folder in [sandbox] `read`.")
                .into());
        }
        Ok(Self { root, files })
    }

    /// Leaves out those whose place the commit has taken, and gives the paths of the others.
    pub fn copy_into(&self, work: &Path) -> Result<BTreeSet<String>> {
        let mut paths = BTreeSet::new();
        for (path, _) in &self.files {
            let (from, to) = (self.root.join(path), work.join(path));
            if files::is_reachable(work, path.as_ref()) && to.symlink_metadata().is_err() {
                let copied =
                    fs::create_dir_all(to.parent().unwrap_or(work)).and_then(|()| fs::copy(&from, &to));
                copied.map_err(Error::io(&from))?;
                paths.insert(path.clone());
            }
        }
        Ok(paths)
    }

    pub fn teach(&self, secrets: &Secrets) {
        let small = self.files.iter().filter(|(_, it)| it.len() <= MAX_SETTINGS_BYTES);
        let mut paths: Vec<_> =
            small.map(|(path, _)| (path.rsplit('/').next().unwrap_or(path), path)).collect();
        paths.sort_by_key(|(name, path)| (!name.contains("env"), path.len()));
        for (name, path) in paths.into_iter().take(MAX_SETTINGS) {
            if let Ok(bytes) = fs::read(self.root.join(path)) {
                secrets.learn_file(name, &crossing_model::lossy_text(&bytes));
            }
        }
    }

    /// Changes when one of the files does.
    pub fn fingerprint(&self) -> String {
        self.files
            .iter()
            .map(|(path, it)| format!("{path} {} {:?}\n", it.len(), it.modified().ok()))
            .collect()
    }
}

impl Repository {
    /// The patterns of `copy` that bring no file.
    pub async fn idle_copy_patterns(&self, config: &WorkspaceConfig) -> Result<Vec<String>> {
        let (found, mut idle) = (Untracked::find(self, config).await?, Vec::new());
        for pattern in &config.copy {
            let alone = patterns(std::slice::from_ref(pattern))?;
            if !found.files.iter().any(|(path, _)| alone.matches(path)) {
                idle.push(pattern.clone());
            }
        }
        Ok(idle)
    }
}

/// The path that everything a pattern matches is at or under.
fn fixed_part(pattern: &str) -> PathBuf {
    let names = pattern.split('/').take_while(|name| !name.contains(['*', '?', '[', '{', '\\']));
    std::iter::once(".").chain(names).collect()
}
