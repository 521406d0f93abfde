//! Reduces the workspace in which setup has run to its result: `made`, which holds what `cache` names, and `home`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use crossing_model::Patterns;

use super::cache::{Inputs, Label};
use super::setup::Tracked;
use super::{Workspace, cargo, files};

/// Parts of HOME that only repeat what was installed from them. They would double every copy.
const DOWNLOADS: &[&str] = &[".npm/_cacache", ".npm/_logs", ".cache/pip", ".cache/uv"];

/// The checkout as setup found it.
pub struct Before {
    tracked: Arc<Tracked>,
    /// Taken only if `cache` names nothing.
    survey: Option<files::Survey>,
    sources: Option<cargo::Sources>,
}

impl Before {
    pub fn take(own: &Workspace, tracked: Arc<Tracked>, names_nothing: bool) -> Self {
        let work = own.cell.work();
        Self {
            survey: names_nothing.then(|| files::survey(work)),
            sources: cargo::sources(work, &tracked),
            tracked,
        }
    }

    pub fn harvest(self, own: &Workspace, cache: &Patterns, inputs: Inputs) -> io::Result<Label> {
        let (root, work, home) = (own.folder.path(), own.cell.work(), own.cell.home());
        let made = root.join("made");
        let mut label = Label {
            inputs,
            bytes: 0,
            cold_bytes: 0,
            made: SystemTime::UNIX_EPOCH,
            partial: false,
            targets: Vec::new(),
        };
        // Without `cache`, only a setup that leaves the checkout alone has a result that can be handed on.
        if self.survey.is_some_and(|survey| survey != files::survey(work)) {
            [work, home, own.cell.out()].into_iter().try_for_each(files::remove)?;
            return Ok(Label { partial: true, ..label });
        }
        // What was built from files that setup had changed is no build of the commit's.
        let sources = self.sources.filter(|it| cargo::sources(work, &self.tracked).as_ref() == Some(it));
        files::unlock(root)?;
        fs::create_dir(&made)?;
        let path_varies = own.cell.inside(work) == work;
        for path in made_by_setup(work, cache, &self.tracked)? {
            // A virtualenv holds its own absolute path.
            if path_varies && work.join(&path).join("pyvenv.cfg").exists() {
                label.partial = true;
                continue;
            }
            fs::create_dir_all(made.join(path.parent().unwrap_or(Path::new(""))))?;
            fs::rename(work.join(&path), made.join(&path))?;
            if sources.is_some() && path.to_str().is_some() && cargo::is_target(&made.join(&path)) {
                label.targets.push(path);
            }
        }
        sources.iter().try_for_each(|sources| cargo::record(root, sources))?;
        let downloads =
            DOWNLOADS.iter().filter(|path| !label.partial && files::is_reachable(home, path.as_ref()));
        let unwanted = downloads.map(|path| home.join(path)).chain([work, own.cell.out()].map(PathBuf::from));
        unwanted.into_iter().try_for_each(|path| files::remove(&path))?;
        Ok(Label { bytes: files::unlock(root)?, made: SystemTime::now(), ..label })
    }
}

/// The outermost paths that `cache` matches and that hold no file of the commit.
fn made_by_setup(work: &Path, cache: &Patterns, tracked: &Tracked) -> io::Result<Vec<PathBuf>> {
    let (mut found, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(work.join(&folder))? {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            if path == Path::new(".git") {
                continue;
            }
            let (name, below) = (path.to_string_lossy(), format!("{}/", path.display()));
            let holds_tracked =
                tracked.range(below.clone()..).next().is_some_and(|(path, _)| path.starts_with(&below));
            if cache.matches(&name) && !tracked.contains_key(&*name) && !holds_tracked {
                found.push(path);
            } else if entry.file_type()?.is_dir() {
                folders.push(path);
            }
        }
    }
    Ok(found)
}
