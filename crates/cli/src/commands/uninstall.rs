//! `crossing uninstall`: takes away all that Crossing has put in the owner's repositories and on this computer.
//!
//! Invariant: an unmerged feature loses its ref only if the owner has said so.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use crossing_git::Repository;
use crossing_git::workspace::remove_folder;
use crossing_model::{Code, Problem};

use crate::home::Home;
use crate::service::{self, Service};
use crate::terminal::{self, Page, Tone, line};
use crate::{cannot, daemon, project, quoted};

/// The window's `identifier`, which names its folders.
const WINDOW: &str = "dev.crossing.client";

#[derive(Args)]
pub struct Uninstall {
    /// What becomes of features that have not merged
    #[arg(long, value_name = "WHAT")]
    unmerged: Option<Unmerged>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Unmerged {
    /// Each stays as the branch crossing/FEATURE
    Keep,
    /// They go
    Drop,
}

pub async fn uninstall(options: Uninstall) -> Result<(), Problem> {
    let home = Home::locate()?;
    let mut repositories = Vec::new();
    if home.path().exists() {
        let projects = project::desktop(&daemon::connect(&home).await?).await?.projects;
        repositories.extend(projects.into_iter().map(|project| Repository::at(project.path)));
    }
    let folders = own_folders(&home, &repositories);
    let (repositories, moved): (Vec<_>, Vec<_>) =
        repositories.into_iter().partition(|it| it.root().join(".git").exists());
    for repository in moved {
        let message = format!(
            "{} is no longer there, so the home may hold the only copy of its work.",
            repository.root().display()
        );
        let hint = "If it has moved, `git for-each-ref refs/crossing` lists what Crossing left in it.";
        terminal::complain("Warning", Tone::Warn, &Problem::new(Code::NotFound, message).hint(hint));
    }
    agree(&options, &home, &repositories, &folders).await?;

    daemon::end(&home).await?;
    for repository in &repositories {
        leave(repository, options.unmerged).await?;
    }
    if Service::installed(&home).is_some() {
        service::uninstall(&home).await?;
    }
    super::line::unpublish(&home).await;
    for folder in &folders {
        let removed = if folder.is_dir() { remove_folder(folder) } else { std::fs::remove_file(folder) };
        removed.map_err(cannot(format!("remove {}", folder.display())))?;
    }

    let mut page = Page::from(line().plain("Crossing has left this computer, but for its program."));
    if home.path().exists() {
        let stays = "The home is a folder of your own choosing, so it stays. It holds keys and logins:";
        page.prose(line(), Tone::Warn, stays);
        page.push(line().to(2).with(Tone::Accent, quoted(&home.path().to_string_lossy())));
    }
    page.push(line().plain(format!("Now remove {} as you installed it.", daemon::own_exe()?.display())));
    terminal::print(page)
}

/// A home that the owner named, linked or put a repository in may hold more than Crossing's. It stays, and so does
/// the window, which may serve another.
fn own_folders(home: &Home, repositories: &[Repository]) -> Vec<PathBuf> {
    let real = home.path().canonicalize().unwrap_or_else(|_| home.path().into());
    if Home::usual().as_deref() != Some(home.path())
        || home.path().is_symlink()
        || repositories.iter().any(|it| it.root().starts_with(&real))
    {
        return Vec::new();
    }
    let within = |folder: Option<PathBuf>, path: &str| Some(folder?.join(path));
    let all = [
        Some(home.path().into()),
        within(dirs::data_local_dir(), WINDOW),
        within(dirs::cache_dir(), WINDOW),
        within(dirs::home_dir(), &format!("Library/WebKit/{WINDOW}")),
        within(dirs::home_dir(), "Library/LaunchAgents/Crossing.plist"),
        within(dirs::home_dir(), ".config/autostart/Crossing.desktop"),
    ];
    all.into_iter().flatten().filter(|path| path.exists()).collect()
}

/// Says what will go, and fails unless the owner agrees.
async fn agree(
    options: &Uninstall,
    home: &Home,
    repositories: &[Repository],
    folders: &[PathBuf],
) -> Result<(), Problem> {
    let mut page = Page::from(line().plain("This ends the daemon and every open goal, and removes:"));
    let mut unmerged = Vec::new();
    for repository in repositories {
        page.push(line().to(2).plain(format!("refs/crossing/ in {}", repository.root().display())));
        let features = repository.unmerged_features().await?;
        unmerged.extend(features.iter().map(|(id, _)| format!("{id} in {}", repository.root().display())));
    }
    for path in Service::installed(home).iter().map(|service| &service.file).chain(folders) {
        page.push(line().to(2).plain(path.display()));
    }
    if !unmerged.is_empty() {
        page.heading("These features have not merged:");
        unmerged.iter().for_each(|feature| page.push(line().to(2).plain(feature)));
    }
    terminal::say(page);

    let refused = |hint| Err(Problem::new(Code::WrongState, "Nothing was removed.").hint(hint));
    if !unmerged.is_empty() && options.unmerged.is_none() {
        refused("Verify them first. Or add `--unmerged keep` for a branch each, or `--unmerged drop`.")
    } else if options.yes || terminal::confirm("Remove them?")? {
        Ok(())
    } else {
        refused("`--yes` goes ahead.")
    }
}

/// A feature that was implemented since the owner was asked is kept, unless they chose to drop.
async fn leave(repository: &Repository, choice: Option<Unmerged>) -> Result<(), Problem> {
    let unmerged = repository.unmerged_features().await?;
    let kept = if choice == Some(Unmerged::Drop) { &[][..] } else { &unmerged };
    let branches = repository.leave(kept).await?;
    let mut page = Page::from(line().plain(format!("Left {}.", repository.root().display())));
    for (index, (feature, commit)) in unmerged.iter().enumerate() {
        page.push(line().to(2).plain(match branches.get(index) {
            Some(branch) => format!("{feature} is the branch {branch}."),
            None => format!("{feature} is dropped. Until git prunes it, it is the commit {commit}."),
        }));
    }
    terminal::print(page)
}
