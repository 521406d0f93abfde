//! `github`.

use std::path::Path;
use std::process::Stdio;

use clap::Subcommand;
use crossing_connectors::Connector;
use crossing_connectors::github::{Link, NAME, Place, Settings};
use crossing_git::Repository;
use crossing_model::{Code, DeviceKind, Problem};

use crate::draw::next;
use crate::input;
use crate::project::Project;
use crate::terminal::{self, Page, Tone, line};

const LABEL: &str = "GitHub";

#[derive(Subcommand)]
pub enum GithubCommand {
    /// Connect this project to its repository, with a token from standard input or `gh auth token`
    Setup {
        /// The address of a GitHub Enterprise server
        #[arg(long)]
        url: Option<String>,
        /// The repository, if the remote's URL does not name it
        #[arg(long, value_name = "OWNER/NAME")]
        repository: Option<String>,
        /// How often to ask GitHub while there is a pull request or a trigger, for all projects. At first, 30
        #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
        every: Option<u64>,
    },
    /// Forget this project's token
    Remove,
}

pub async fn github(command: GithubCommand) -> Result<(), Problem> {
    let project = Project::here_or_new().await?;
    let connector = Connector::new(project.home.path(), NAME);
    let mut settings: Settings = connector.settings_or_default()?;
    let page = match command {
        GithubCommand::Setup { url, repository, every } => {
            let view = project.view().await?;
            let remote = Repository::at(&view.entry.path).remote(&view.branch).await?;
            let place = Place::find(&remote.url, url.as_deref(), repository.as_deref())?;
            let mut link = Link { token: token(&place).await?, place };
            link.place.repository = link.check().await?;
            let page = instructions(&view.entry.name, &link.place);
            settings.projects.insert(project.id.clone(), link);
            settings.poll_seconds = every.unwrap_or(settings.poll_seconds);
            page
        }
        GithubCommand::Remove => {
            let link = settings.projects.remove(&project.id);
            let link =
                link.ok_or_else(|| Problem::new(Code::NotFound, "GitHub is not set up for this project."))?;
            line().plain(format!("The token for {} is forgotten.", link.place.repository)).into()
        }
    };
    if settings.projects.is_empty() {
        connector.remove(&project.connection).await?;
    } else {
        connector.save_settings(&settings)?;
        connector.enrol(&project.connection, LABEL, DeviceKind::Connector).await?;
        // The token has just been tried, so a problem now is another project's, and for `doctor` to show.
        connector.started().await.ok();
    }
    terminal::print(page)
}

/// Whether a branch that is pushed is about to get its pull request.
pub async fn is_running(project: &Project) -> bool {
    let connector = Connector::new(project.home.path(), NAME);
    connector.settings::<Settings>().is_ok() && connector.connect().await.is_ok()
}

async fn token(place: &Place) -> Result<String, Problem> {
    let (is_typed, host) = (terminal::can_ask(), place.host());
    let mut token = if is_typed { String::new() } else { input::text(Path::new("-"))? };
    if token.trim().is_empty()
        && let Some(found) = token_of_gh(&host).await
        && (!is_typed || terminal::confirm(&format!("Use the token that gh has for {host}?"))?)
    {
        token = found;
    }
    let advice = format!(
        "Make a fine-grained token on {host} for {}, with read and write on pull requests, and read on actions \
         and issues.",
        place.repository
    );
    if token.is_empty() && is_typed {
        token = terminal::hidden_answer(&format!("{advice} Paste it here."))?;
    }
    let token = token.trim();
    if token.is_empty() || !token.chars().all(|char| char.is_ascii_graphic()) {
        return Err(Problem::new(Code::Invalid, "No token was given.").hint(format!(
            "{advice} Then run `crossing github setup < FILE`. Or run `gh auth login` first."
        )));
    }
    Ok(token.to_owned())
}

async fn token_of_gh(host: &str) -> Option<String> {
    let mut gh = tokio::process::Command::new("gh");
    let output = gh.args(["auth", "token", "--hostname", host]).stdin(Stdio::null()).output().await.ok()?;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
}

fn instructions(project: &str, place: &Place) -> Page {
    let done = format!(" {project} to {} on {}.", place.repository, place.host());
    let mut page = Page::from(line().with(Tone::Good, "Connected").plain(done));
    page.heading("For a protected branch, put this at the top of crossing.toml:");
    page.push(line().to(2).with(Tone::Accent, "land = \"pull-request\""));
    page.heading("To start goals from GitHub:");
    next::steps(
        &mut page,
        [
            ("trigger add bugs --issue LABEL --author LOGIN".to_owned(), "on a labelled issue"),
            ("trigger add ci --red-ci --author LOGIN".to_owned(), "on red CI"),
        ],
    );
    page
}
