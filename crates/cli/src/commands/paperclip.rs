//! `paperclip`.

use clap::{Args, Subcommand};
use crossing_connectors::Connector;
use crossing_connectors::paperclip::{Api, Link, NAME, Settings, address};
use crossing_model::{Code, DeviceKind, Problem};
use serde_json::json;

use crate::input;
use crate::project::Project;
use crate::terminal::{self, Page, Tone, line};

const USUAL_URL: &str = "http://127.0.0.1:3100";
const GUIDE: &str = "In Paperclip, hire an agent for this project, with the HTTP adapter and any URL. Then make an API \
                     key for it.";

#[derive(Subcommand)]
pub enum PaperclipCommand {
    /// Make this project one of Paperclip's agents, whose API key comes from standard input
    ///
    /// What you leave out stays as it was.
    Setup(Setup),
    /// Forget this project's agent and its key
    Remove,
}

#[derive(Args)]
pub struct Setup {
    /// Paperclip's address. At first, http://127.0.0.1:3100
    #[arg(long)]
    url: Option<String>,
    /// How many issues a day run without your Go. At first, none
    #[arg(long, value_name = "COUNT")]
    go: Option<usize>,
    /// The address of your tunnel to the listener, for a Paperclip on another machine
    #[arg(long, value_name = "URL")]
    tunnel: Option<String>,
    /// The listener's port on loopback. At first, any
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    port: Option<u16>,
    /// How often to ask whether an issue that it holds is cancelled, for all projects. At first, 15
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=3600))]
    every: Option<u64>,
}

pub async fn paperclip(command: PaperclipCommand) -> Result<(), Problem> {
    let project = Project::here_or_new().await?;
    let connector = Connector::new(project.home.path(), NAME);
    let mut settings: Settings = connector.settings_or_default()?;
    let before = settings.projects.remove(&project.id);
    let PaperclipCommand::Setup(options) = command else {
        before.ok_or_else(|| Problem::new(Code::NotFound, "Paperclip is not set up for this project."))?;
        if settings.projects.is_empty() {
            connector.remove(&project.connection).await?;
        } else {
            restart(&project, &connector, &settings).await?;
        }
        return terminal::print(
            line().plain("The agent's key is forgotten. Revoke it in Paperclip, and reassign its issues."),
        );
    };
    let (link, name) = link(&options, before).await?;
    if settings.projects.values().any(|other| other.agent == link.agent) {
        return Err(Problem::new(
            Code::Invalid,
            format!("{name} is another project's agent. Nothing was saved."),
        )
        .hint("Hire one agent for each project."));
    }
    settings.projects.insert(project.id.clone(), link.clone());
    settings.poll_seconds = options.every.unwrap_or(settings.poll_seconds);
    connector.save_settings(&settings)?;
    options.port.into_iter().try_for_each(|port| connector.keep_port(port))?;
    let port = restart(&project, &connector, &settings).await?;
    let pointed = Api::new(&link.url, &link.key)?.point_adapter(&link, &link.wake_url(port)).await;
    terminal::print(instructions(&link, &name, port, pointed))
}

/// Returns the listener's port.
async fn restart(project: &Project, connector: &Connector, settings: &Settings) -> Result<u16, Problem> {
    connector.save_settings(settings)?;
    connector.enrol(&project.connection, "Paperclip", DeviceKind::Connector).await?;
    let started = connector.started().await;
    // Once it has a port, a problem may be that of another project or of one issue.
    let Some(port) = connector.port()? else {
        return Err(started.expect_err("it listens before it reports"));
    };
    if let Err(problem) = started {
        terminal::complain("Warning", Tone::Warn, &problem);
    }
    Ok(port)
}

/// With the agent's name, once Paperclip has accepted its key.
async fn link(options: &Setup, before: Option<Link>) -> Result<(Link, String), Problem> {
    let is_guided = before.is_none() && terminal::can_ask();
    let tunnel = options.tunnel.as_deref().map(address).transpose()?;
    let mut url = options.url.clone().or_else(|| Some(before.as_ref()?.url.clone()));
    if is_guided {
        terminal::say(line().plain(GUIDE));
        if url.is_none() {
            url = Some(terminal::ask(&format!("What is Paperclip's address? [{USUAL_URL}]"), "--url")?);
        }
    }
    let url = address(url.as_deref().filter(|url| !url.is_empty()).unwrap_or(USUAL_URL))?;
    // A key goes only to the server that it was given for.
    let saved = before.as_ref().filter(|it| it.url == url).map(|it| it.key.clone());
    let keep = if saved.is_some() { " Press Enter to keep the saved one." } else { "" };
    let key =
        Some(input::secret(&format!("Paste the agent's API key.{keep}"))?).filter(|key| !key.is_empty());
    let key =
        key.or(saved).filter(|key| key.bytes().all(|byte| byte.is_ascii_graphic())).ok_or_else(|| {
            Problem::new(Code::Invalid, "No API key was given.")
                .hint(format!("{GUIDE} Give that on standard input."))
        })?;
    let agent = Api::new(&url, &key)?.me().await?;
    if agent.adapter_type != "http" {
        let message = format!("{} has the adapter {}. Nothing was saved.", agent.name, agent.adapter_type);
        return Err(Problem::new(Code::Invalid, message).hint(GUIDE));
    }
    let go_a_day = match options.go.or(before.as_ref().map(|it| it.go_a_day)) {
        None if is_guided => ask_for_go()?,
        given => given.unwrap_or(0),
    };
    let link = Link {
        url,
        key,
        agent: agent.id,
        company: agent.company_id,
        secret: before.as_ref().map_or_else(crossing_link::random_text, |it| it.secret.clone()),
        tunnel: tunnel.or_else(|| before?.tunnel),
        go_a_day,
    };
    Ok((link, agent.name))
}

fn ask_for_go() -> Result<usize, Problem> {
    let question = "Anyone in that company can assign it an issue, agents too. How many issues a day may run without \
                    your Go? [0]";
    loop {
        let typed = terminal::ask(question, "--go")?;
        if let Ok(count) = if typed.is_empty() { Ok(0) } else { typed.parse() } {
            return Ok(count);
        }
    }
}

fn instructions(link: &Link, name: &str, port: u16, pointed: Result<(), Problem>) -> Page {
    let mut page =
        Page::from(line().with(Tone::Good, "Connected").plain(format!(" as {name} at {}.", link.url)));
    page.push(line().plain(match link.go_a_day {
        0 => "Each issue is planned, and then waits for your Go.".to_owned(),
        count => format!("Up to {count} a day run at once. Other issues wait for your Go."),
    }));
    if let Err(problem) = pointed {
        page.heading(&format!("{problem} Give the agent's adapter this URL and these headers yourself:"));
        page.push(line().to(2).with(Tone::Accent, link.wake_url(port)));
        page.push(
            line().to(2).with(Tone::Accent, json!({ "Authorization": link.authorization() }).to_string()),
        );
    }
    if let Some(tunnel) = &link.tunnel {
        page.heading(&format!("Have {tunnel} lead to 127.0.0.1:{port}."));
    }
    page.heading("Paperclip calls a private address only with this in its environment. Start it again with:");
    page.push(line().to(2).with(Tone::Accent, link.allowlist(port)));
    page.heading(&format!("Then assign {name} an issue."));
    page
}
