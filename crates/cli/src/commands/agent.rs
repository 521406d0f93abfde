//! `crossing agent`: the agents' logins. A secret comes from the terminal or standard input, and goes only to its file.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use crossing_agents::{Environment, Vendor};
use crossing_git::Repository;
use crossing_model::{CONFIG_FILE, Code, Problem, ProjectCommand, Role};
use crossing_protocol::Command;
use serde_json::json;

use super::browser_login;
use crate::args::Format;
use crate::daemon::{self, variables};
use crate::home::Home;
use crate::project::{current_folder, desktop};
use crate::terminal::{self, Page, Tone, align, line};
use crate::{cannot, input};

#[derive(Subcommand)]
pub enum AgentCommand {
    /// Save a subscription's token or an API key: guided on a terminal, or else from standard input
    Login {
        #[command(flatten)]
        which: SomeAgent,
        /// Use a subscription through the agent's own login in a browser, with no questions
        #[arg(long)]
        browser: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Remove the saved login
    Logout(SomeAgent),
    /// Show which login each agent would use
    Status(Format),
}

#[derive(Args)]
pub struct SomeAgent {
    /// Without it, this project's maker, or else claude
    #[arg(value_parser = vendor())]
    pub agent: Option<Vendor>,
}

fn vendor() -> impl TypedValueParser<Value = Vendor> {
    let named = |name: String| Vendor::ALL.into_iter().find(|it| it.program() == name).ok_or("no such agent");
    PossibleValuesParser::new(Vendor::ALL.map(Vendor::program)).try_map(named)
}

pub async fn agent(command: AgentCommand) -> Result<(), Problem> {
    let home = Home::locate()?;
    match command {
        AgentCommand::Login { which, browser, format } => {
            let done = login(&home, chosen(which.agent).await, browser).await;
            if !format.json {
                return terminal::print(done?);
            }
            terminal::print_json(&json!({"problem": done.as_ref().err()})).and(done.map(drop))
        }
        AgentCommand::Logout(which) => logout(&home, chosen(which.agent).await).await,
        AgentCommand::Status(format) => status(&home, format).await,
    }
}

/// Without a name, the maker of this folder's project, or else Claude Code.
async fn chosen(named: Option<Vendor>) -> Vendor {
    let maker = async {
        let repository = Repository::discover(current_folder().ok()?).await.ok()?;
        let config = input::config(&repository.root().join(CONFIG_FILE)).ok()?;
        Vendor::of(config.agent.for_role(Role::Maker).kind)
    };
    match named {
        Some(vendor) => vendor,
        None => maker.await.unwrap_or(Vendor::Claude),
    }
}

async fn login(home: &Home, vendor: Vendor, browser: bool) -> Result<Page, Problem> {
    let shell = variables::of_shell(home);
    let pasted = if browser {
        browser_login::log_in(vendor, &shell).await?
    } else if terminal::can_ask() {
        ask(vendor, &shell)?
    } else {
        Some(input::text("-".as_ref())?)
    };
    home.make()?;
    match pasted {
        Some(pasted) => vendor.save_login(&shell, &pasted)?,
        // A saved key would come before the CLI's own login.
        None => _ = vendor.forget_login(&shell)?,
    }
    let connection = daemon::connect(home).await?;
    let account = vendor.account(&variables::in_force(home)).await?;
    for project in desktop(&connection).await?.projects {
        let command = ProjectCommand::LoggedIn;
        connection.command(Command::Project { project: project.id, stops_seen: 0, command }).await?;
    }
    let mut page = Page::from(line().strong(format!("{}: ", vendor.name())).plain(account));
    page.push(line().plain("Work that waited for a login goes on."));
    Ok(page)
}

/// Nothing, if the login is now the CLI's own.
fn ask(vendor: Vendor, shell: &Environment) -> Result<Option<String>, Problem> {
    let subcommand = browser_login::subcommand(vendor);
    let command = format!("{} {subcommand}", vendor.program());
    let pasted = terminal::hidden_answer(&format!(
        "Paste an API key for {}, or press Enter to use your subscription through `{command}`.",
        vendor.name()
    ))?;
    if !pasted.trim().is_empty() {
        return Ok(Some(pasted));
    }
    let program = shell.find_program(vendor.program()).ok_or_else(|| vendor.not_installed())?;
    let run = std::process::Command::new(program).arg(subcommand).status();
    if !run.map_err(cannot(format!("run `{command}`")))?.success() {
        return Err(Problem::new(Code::Login, format!("`{command}` failed. Nothing was saved."))
            .hint("Try again, or paste an API key."));
    }
    match vendor {
        Vendor::Claude => terminal::hidden_answer("Paste the token that it printed.").map(Some),
        Vendor::Codex => Ok(None),
    }
}

async fn logout(home: &Home, vendor: Vendor) -> Result<(), Problem> {
    let (environment, name) = (variables::in_force(home), vendor.name());
    let mut page = Page::from(line().plain(match vendor.forget_login(&environment)? {
        true => format!(
            "Removed the saved login of {name}. It is still valid until you revoke it with the vendor."
        ),
        false => format!("{name} has no saved login."),
    }));
    if let Ok(account) = vendor.account(&environment).await {
        page.push(line().plain("Its agents now use: ").plain(account));
    }
    terminal::print(page)
}

async fn status(home: &Home, format: Format) -> Result<(), Problem> {
    let (environment, mut accounts) = (variables::in_force(home), Vec::new());
    for vendor in Vendor::ALL {
        accounts.push((vendor, vendor.account(&environment).await));
    }
    if format.json {
        let rows = accounts.iter().map(|(vendor, account)| {
            let installed = environment.find_program(vendor.program()).is_some();
            json!({"agent": vendor.program(), "name": vendor.name(), "installed": installed,
                "login": account.as_ref().ok(), "problem": account.as_ref().err()})
        });
        return terminal::print_json(&json!({"agents": rows.collect::<Vec<_>>()}));
    }
    let mut page = Page::default();
    for (lead, (_, account)) in
        align(Vendor::ALL.map(|it| [line().strong(it.name())])).into_iter().zip(accounts)
    {
        match account {
            Ok(account) => page.prose(lead, Tone::Plain, account),
            Err(problem) => page.prose(lead, Tone::Warn, problem.with_hint()),
        }
    }
    terminal::print(page)
}
