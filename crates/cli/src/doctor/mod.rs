//! `crossing doctor`: what Crossing needs, and how to fix what is missing. It changes nothing, and starts no daemon.
//!
//! Each subject is one file with a `check`, listed in [`findings`].

mod agents;
mod awake;
mod browser;
mod checklist;
mod config;
mod connectors;
mod copy;
mod daemon;
mod disk;
mod git;
mod github;
mod line;
mod mcp;
mod paperclip;
mod push;
mod sandbox;
mod service;
mod speech;
mod tailscale;
mod testflight;
mod triggers;

use crossing_agents::Environment;
use crossing_git::Repository;
use crossing_model::{CONFIG_FILE, Code, Config, Problem};
use serde::Serialize;

pub use self::triggers::lacks;
use crate::args::Format;
use crate::daemon::variables;
use crate::home::Home;
use crate::input;
use crate::project::current_folder;
use crate::terminal::{self, Page, Tone, align, line};

/// What the checks look at.
struct Desktop {
    home: Home,
    /// The running daemon's, or else this shell's.
    environment: Environment,
    repository: Result<Repository, Problem>,
    /// Absent outside a project.
    config: Option<Result<Config, Problem>>,
    sandbox: Result<sandbox::Trial, Problem>,
}

impl Desktop {
    async fn look() -> Result<Self, Problem> {
        let home = Home::locate()?;
        let repository = Repository::discover(current_folder()?).await.map_err(Problem::from);
        let root = repository.as_ref().ok().map(Repository::root);
        let environment = root.into_iter().fold(variables::in_force(&home), Environment::in_project);
        let file = root.map(|root| root.join(CONFIG_FILE)).filter(|file| file.symlink_metadata().is_ok());
        let config = file.map(|file| input::config(&file));
        let sandbox = sandbox::Trial::start(&environment).await;
        Ok(Self { home, environment, repository, config, sandbox })
    }

    /// This repository's, through a daemon that is running.
    async fn project(&self) -> Result<Option<crate::project::Project>, Problem> {
        let (home, root) = (self.home.clone(), self.repository.as_ref().map_err(Clone::clone)?.root());
        let connection = crossing_client::Connection::local(home.path()).await?;
        let projects = crate::project::desktop(&connection).await?.projects;
        let entry = projects.into_iter().find(|entry| root.as_os_str() == entry.path.as_str());
        Ok(entry.map(|entry| crate::project::Project { home, connection, id: entry.id }))
    }

    fn config(&self) -> Option<&Config> {
        self.config.as_ref()?.as_ref().ok()
    }
}

async fn findings(desktop: &Desktop) -> Vec<Finding> {
    [
        daemon::check(desktop).await,
        service::check(desktop).await,
        git::check(desktop).await,
        config::check(desktop),
        copy::check(desktop).await,
        checklist::check(desktop),
        sandbox::check(desktop),
        agents::check(desktop).await,
        browser::check(desktop).await,
        tailscale::check(desktop).await,
        push::check(desktop).await,
        speech::check(desktop),
        mcp::check(desktop).await,
        connectors::check(desktop).await,
        line::check(desktop).await,
        github::check(desktop).await,
        paperclip::check(desktop).await,
        testflight::check(desktop).await,
        triggers::check(desktop).await,
        awake::check(desktop),
        disk::check(desktop),
    ]
    .concat()
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum State {
    Ok,
    Note,
    /// Work can go on.
    Warning,
    Broken,
}

#[derive(Clone, Serialize)]
struct Finding {
    name: String,
    state: State,
    message: String,
    fix: Option<String>,
}

impl Finding {
    fn new(name: &str, state: State, message: impl ToString) -> Self {
        Self { name: name.to_owned(), state, message: message.to_string(), fix: None }
    }

    fn problem(name: &str, state: State, problem: Problem) -> Self {
        Self { fix: problem.hint, ..Self::new(name, state, problem.message) }
    }

    fn of(name: &str, result: Result<impl ToString, Problem>) -> Self {
        match result {
            Ok(message) => Self::new(name, State::Ok, message),
            Err(problem) => Self::problem(name, State::Broken, problem),
        }
    }

    /// For what nothing here needs.
    fn at_worst(self, state: State) -> Self {
        if self.state == State::Broken { Self { state, ..self } } else { self }
    }
}

pub async fn doctor(format: Format) -> Result<(), Problem> {
    let findings = findings(&Desktop::look().await?).await;
    let broken = findings.iter().filter(|finding| finding.state == State::Broken).count();
    if format.json {
        terminal::print_json(&serde_json::json!({"ok": broken == 0, "checks": findings}))?;
    } else {
        terminal::print(page(&findings))?;
    }
    let message = match broken {
        0 => return Ok(()),
        1 => "One thing that Crossing needs is broken.".to_owned(),
        _ => format!("{broken} things that Crossing needs are broken."),
    };
    Err(Problem::new(Code::Environment, message).hint("Apply each fix, then run `crossing doctor` again."))
}

fn page(findings: &[Finding]) -> Page {
    let lead = |finding: &Finding| {
        let (tone, word) = match finding.state {
            State::Ok => (Tone::Good, "ok"),
            State::Note => (Tone::Faint, "note"),
            State::Warning => (Tone::Warn, "warning"),
            State::Broken => (Tone::Bad, "broken"),
        };
        [line().with(tone, word), line().strong(&finding.name)]
    };
    let mut page = Page::default();
    for (lead, finding) in align(findings.iter().map(lead)).into_iter().zip(findings) {
        let below = line().to(lead.width()).with(Tone::Accent, "Fix: ");
        page.prose(lead, Tone::Plain, &finding.message);
        if let Some(fix) = &finding.fix {
            page.prose(below, Tone::Plain, fix);
        }
    }
    page
}
