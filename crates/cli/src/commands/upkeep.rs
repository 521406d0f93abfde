//! `backup` and `forget`.

use std::path::Path;

use crossing_model::{Code, Problem};
use crossing_protocol::{Command, ProjectCommand};

use crate::home::Home;
use crate::project::Project;
use crate::terminal::{self, Page, line};
use crate::{daemon, quoted};

pub fn backup(folder: &Path) -> Result<(), Problem> {
    let megabytes = crossing_engine::back_up(Home::locate()?.path(), folder)?.div_ceil(1 << 20);
    let mut page = Page::from(line().plain(format!("Backed up {megabytes} MiB to {}.", folder.display())));
    page.push(line().faint("It holds your keys, so keep it private. It does not hold your repositories."));
    terminal::print(page)
}

pub async fn forget(name: &str, yes: bool) -> Result<(), Problem> {
    let home = Home::locate()?;
    let connection = daemon::connect(&home).await?;
    let entry = crate::project::named(&connection, name).await?;
    if !yes {
        let message = format!(
            "That would stop the project in {}, and delete its goals, verdicts, builds and triggers for good.",
            entry.path
        );
        return Err(Problem::new(Code::WrongState, message)
            .hint(format!("Run `crossing forget {} --yes` if you mean it.", quoted(name))));
    }
    let project = Project { home, connection, id: entry.id.clone() };
    project.send(ProjectCommand::Stop { goal: None }).await?;
    project.connection.command(Command::ForgetProject { project: entry.id }).await?;
    terminal::print(line().plain(format!("Forgot {}. Its repository was not touched.", entry.name)))
}
