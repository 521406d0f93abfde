//! `crossing line`.

mod setup;

use clap::builder::BoolishValueParser;
use clap::{Args, Subcommand};
use crossing_connectors::Connector;
use crossing_connectors::line::{BindingCode, NAME, Settings};
use crossing_model::{NoticeLanguage, Problem};
use crossing_tailnet::Search;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::home::Home;
use crate::terminal::{self, Page, Tone, line};
use crate::{daemon, draw};

#[derive(Subcommand)]
pub enum LineCommand {
    /// Connect a Messaging API channel, publish its webhook, and show the code that binds your account
    ///
    /// Without a terminal, standard input has the channel secret on one line and the access token on the next.
    Setup(Setup),
    /// Show a new one-time code. The account that sends it takes the place of the bound one
    Bind,
    /// Change the chat's language, or whether it gets screenshots
    Set(Wishes),
    /// Revoke its device, close its Funnel, and delete its keys
    Remove,
}

#[derive(Args)]
pub struct Setup {
    /// Publish the webhook with Tailscale Funnel
    #[arg(long, conflicts_with = "url")]
    funnel: bool,
    /// The public HTTPS address of your own tunnel to the listener
    #[arg(long)]
    url: Option<String>,
    /// The listener's port on loopback. By default, the one that it had, or any
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    port: Option<u16>,
    #[command(flatten)]
    wishes: Wishes,
    /// A gateway in front of api.line.me
    #[arg(long, value_name = "URL", hide = true)]
    api: Option<String>,
    /// A gateway in front of api-data.line.me
    #[arg(long, value_name = "URL", hide = true)]
    data_api: Option<String>,
}

#[derive(Args)]
pub struct Wishes {
    /// en or zh-TW
    #[arg(long, value_parser = crate::args::notify::language)]
    language: Option<NoticeLanguage>,
    /// Send a finished goal's key screenshots. Each gets a secret public address for three days
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new())]
    screenshots: Option<bool>,
}

impl Wishes {
    fn applied_to(&self, settings: Settings) -> Settings {
        Settings {
            language: self.language.unwrap_or(settings.language),
            screenshots: self.screenshots.unwrap_or(settings.screenshots),
            ..settings
        }
    }
}

pub async fn line_command(command: LineCommand) -> Result<(), Problem> {
    let home = Home::locate()?;
    let connector = Connector::new(home.path(), NAME);
    match command {
        LineCommand::Setup(options) => setup::setup(&home, &connector, options).await,
        LineCommand::Bind => {
            let settings = connector.settings()?;
            daemon::connect(&home).await?;
            connector.connect().await?;
            show_code(&connector, &settings)
        }
        LineCommand::Set(wishes) => {
            let settings = wishes.applied_to(connector.settings()?);
            connector.save_settings(&settings)?;
            let language =
                if settings.language == NoticeLanguage::Chinese { "Traditional Chinese" } else { "English" };
            let screenshots = if settings.screenshots { "gets" } else { "gets no" };
            terminal::print(
                line().plain(format!("The chat is in {language}, and {screenshots} screenshots.")),
            )
        }
        LineCommand::Remove => {
            let owner = daemon::connect(&home).await?;
            unpublish(&home).await;
            terminal::print(line().plain(match connector.remove(&owner).await? {
                true => "LINE is removed. Its access token is valid until you reissue it in LINE's console.",
                false => "LINE is not set up.",
            }))
        }
    }
}

/// Closes the Funnel that a set-up has opened, if there is one.
pub async fn unpublish(home: &Home) {
    if let Ok(settings) = Connector::new(home.path(), NAME).settings() {
        close_funnel(&settings).await;
    }
}

/// A Funnel that stays would publish whatever takes the port next.
async fn close_funnel(settings: &Settings) {
    if let Some(port) = settings.funnel
        && let Err(problem) = Search::from_environment().close_funnel(port).await
    {
        let hint = format!("The Funnel to port {port} is still open. See `tailscale funnel status`.");
        terminal::complain("Warning", Tone::Warn, &problem.hint(hint));
    }
}

fn show_code(connector: &Connector, settings: &Settings) -> Result<(), Problem> {
    let (code, bot) = (BindingCode::issue(connector)?.digits, &settings.bot);
    let link = format!(
        "https://line.me/R/oaMessage/{}/?{code}",
        utf8_percent_encode(&bot.basic_id, NON_ALPHANUMERIC)
    );
    let mut page = Page::default();
    if terminal::is_attended() {
        page.verbatim(&line(), Tone::Ink, &draw::qr(&link)?);
    }
    page.heading(&format!(
        "Add {} ({}) as a friend in LINE, and send it this code:",
        bot.display_name, bot.basic_id
    ));
    page.push(line().to(2).strong(code));
    page.push(line().to(2).with(Tone::Accent, link));
    page.push(line().faint(format!("It works once, for {} minutes.", BindingCode::MINUTES)));
    terminal::print(page)
}
