//! Keeps a `target` folder that setup has built as warm as the owner's own.
//!
//! Cargo compiles a crate again if one of its files is newer than its last build, as all files of a new checkout are.
//! So files get back the times that they had during setup, but only where Cargo could miss no change: it is not told
//! of every file that a macro or a build script reads, nor of a file that is new.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use super::files;
use super::setup::Tracked;

/// In a result of setup, beside what it made.
const SOURCES: &str = "sources.json";

/// The checkout's files by path, each with its object and its time. Submodules have none.
pub type Sources = BTreeMap<String, (String, Option<SystemTime>)>;

pub fn is_target(folder: &Path) -> bool {
    folder.symlink_metadata().is_ok_and(|it| it.is_dir()) && folder.join(".rustc_info.json").is_file()
}

/// Absent if it is no Cargo project.
pub fn sources(work: &Path, tracked: &Tracked) -> Option<Sources> {
    let time =
        |path: &str| work.join(path).symlink_metadata().ok().filter(|it| !it.is_dir())?.modified().ok();
    let source = |(path, object): (&String, &String)| (path.clone(), (object.clone(), time(path)));
    tracked.keys().any(|path| path.ends_with("Cargo.toml")).then(|| tracked.iter().map(source).collect())
}

pub fn record(result: &Path, sources: &Sources) -> io::Result<()> {
    fs::write(result.join(SOURCES), serde_json::to_vec(sources)?)
}

/// Gives the files that `result` was built from their old times. Without that record all stay new.
pub fn restore_times(result: &Path, work: &Path, tracked: &Tracked) {
    let recorded = fs::read(result.join(SOURCES)).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let sources: Sources = recorded.unwrap_or_default();
    for (path, time) in unchanged(&sources, tracked) {
        files::date(work, path, time);
    }
}

/// None, unless only Rust files differ. One that does renews its folder of its package, such as all of `src`, and the
/// files at the package's top, such as `build.rs`.
fn unchanged<'a>(sources: &'a Sources, tracked: &Tracked) -> Vec<(&'a str, SystemTime)> {
    let differs = |path: &&String| sources.get(*path).map(|(object, _)| object) != tracked.get(*path);
    let mut renewed = BTreeSet::new();
    for path in sources.keys().chain(tracked.keys()).filter(differs) {
        if !path.ends_with(".rs") {
            return Vec::new();
        }
        let (package, folder) = place(path, tracked);
        renewed.extend([(package, folder), (package, "")]);
    }
    let kept = sources.iter().filter(|(path, _)| !renewed.contains(&place(path, tracked)));
    kept.filter_map(|(path, (_, time))| Some((path.as_str(), (*time)?))).collect()
}

/// The nearest package above a file, and the package's folder that holds the file.
fn place<'a>(path: &'a str, tracked: &Tracked) -> (&'a str, &'a str) {
    let mut folders = path.rmatch_indices('/').map(|(at, _)| &path[..=at]);
    let package =
        folders.find(|folder| tracked.contains_key(&format!("{folder}Cargo.toml"))).unwrap_or_default();
    (package, path[package.len()..].split_once('/').map_or("", |(folder, _)| folder))
}

/// Reduces a copy of a result to what the next setup can build on: `targets`, and Cargo's downloads.
pub fn reduce(copy: &Path, targets: &[PathBuf]) -> io::Result<()> {
    let targets = targets.iter().map(|target| Path::new("made").join(target));
    for path in targets.chain([PathBuf::from("home/.cargo/registry"), PathBuf::from("home/.cargo/git")]) {
        let (from, to) = (copy.join(&path), copy.join("seed").join(&path));
        if files::is_reachable(copy, &path) && from.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            fs::create_dir_all(to.parent().unwrap_or(copy))?;
            fs::rename(from, &to)?;
            remove_programs(&to)?;
        }
    }
    Ok(())
}

/// Cargo links the programs that still exist into `debug` and `debug/examples` again, and would leave the others.
fn remove_programs(target: &Path) -> io::Result<()> {
    let inside = |folder: &Path| -> Vec<_> {
        let is_folder = folder.symlink_metadata().is_ok_and(|it| it.is_dir());
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|_| is_folder)
            .map(|it| it.path())
            .collect()
    };
    let profiles = inside(target).into_iter().flat_map(|folder| [inside(&folder), vec![folder]].concat());
    for profile in profiles.filter(|folder| folder.join(".fingerprint").is_dir()) {
        let programs = inside(&profile).into_iter().filter(|it| !it.is_dir() || it.ends_with("examples"));
        programs.into_iter().try_for_each(|path| files::remove(&path))?;
    }
    Ok(())
}
