//! `crossing tailscale`: how a phone reaches this desktop.

use clap::{Args, Subcommand};
use crossing_client::Connection;
use crossing_model::{Code, Problem};
use crossing_protocol::{Join, Reach, Standing, TailscaleRequest};

use super::devices;
use crate::args::Format;
use crate::draw::reach;
use crate::home::Home;
use crate::terminal::{self, Page, Tone, line};
use crate::{daemon, input};

#[derive(Subcommand)]
pub enum TailscaleCommand {
    /// Join your tailnet with the Tailscale inside Crossing, now and at every start
    Up(Up),
    /// Show how a phone reaches this desktop, and what is missing
    Status,
    /// Switch off the Tailscale inside Crossing. Tailscale's own app is left alone
    Down,
}

#[derive(Args)]
pub struct Up {
    /// Join with an auth key in place of a login. It is asked for, or read from standard input
    #[arg(long, value_name = "KEY", require_equals = true)]
    auth_key: Option<Option<String>>,
    /// This desktop's name on the tailnet
    #[arg(long, value_name = "NAME")]
    hostname: Option<String>,
    /// A control server other than Tailscale's
    #[arg(long, value_name = "URL")]
    control_url: Option<String>,
    /// Return at once. `crossing tailscale status` has the login URL
    #[arg(long)]
    no_wait: bool,
}

pub async fn tailscale(command: TailscaleCommand, format: Format) -> Result<(), Problem> {
    let connection = daemon::connect(&Home::locate()?).await?;
    let reach = match command {
        TailscaleCommand::Up(options) => up(&connection, options).await?,
        TailscaleCommand::Status => connection.tailscale(&TailscaleRequest::Status).await?,
        TailscaleCommand::Down => connection.tailscale(&TailscaleRequest::Down).await?,
    };
    if format.json { terminal::print_json(&reach) } else { terminal::print(reach::page(&reach)) }
}

async fn up(connection: &Connection, options: Up) -> Result<Reach, Problem> {
    let Up { auth_key, hostname, control_url, no_wait } = options;
    let before = connection.tailscale(&TailscaleRequest::Status).await?;
    let is_plain = auth_key.is_none() && hostname.is_none() && control_url.is_none();
    if is_plain && before.embedded.is_none() && matches!(before.app, Standing::Connected { .. }) {
        terminal::say(line().plain("Tailscale's own app is connected, so there is nothing to join."));
        return Ok(before);
    }
    let join = Join { auth_key: auth_key.map(key).transpose()?, control_url, hostname };
    let reach = connection.tailscale(&TailscaleRequest::Up(join)).await?;
    if no_wait { Ok(reach) } else { until_connected(connection).await }
}

fn key(given: Option<String>) -> Result<String, Problem> {
    let text = match given {
        Some(text) => {
            let seen =
                Problem::new(Code::Invalid, "Other users of this machine can see a key on a command line.")
                    .hint("Next time give `--auth-key` alone, and paste the key or pipe it in.");
            terminal::complain("Warning", Tone::Warn, &seen);
            text
        }
        None => input::secret("Paste the auth key.")?,
    };
    match text.split_whitespace().collect::<Vec<_>>()[..] {
        [key] => Ok(key.to_owned()),
        _ => Err(Problem::new(Code::Invalid, "An auth key is one word, and that was not.")
            .hint("Make one at https://login.tailscale.com/admin/settings/keys")),
    }
}

async fn until_connected(connection: &Connection) -> Result<Reach, Problem> {
    let (mut changes, mut shown) = (connection.changes(None).await?, None);
    loop {
        changes.next().await?;
        let reach = connection.tailscale(&TailscaleRequest::Status).await?;
        match &reach.embedded {
            None => {
                return Err(Problem::new(Code::WrongState, "`crossing tailscale down` was run meanwhile."));
            }
            Some(Standing::Connected { .. }) => return Ok(reach),
            Some(Standing::Failed { problem }) => return Err(problem.clone()),
            same if *same == shown => {}
            Some(Standing::NeedsLogin { url: Some(url) }) => offer(url),
            Some(standing) => {
                terminal::say(line().faint(reach::embedded(standing).unwrap_or_else(|it| it.with_hint())))
            }
        }
        shown = reach.embedded;
    }
}

fn offer(url: &str) {
    let mut page = Page::from(line().plain("To join your tailnet, log in at:"));
    page.push(line().with(Tone::Accent, url));
    terminal::say(page);
    if terminal::is_attended() && devices::has_display() {
        // The link is on the screen anyway.
        let _ = devices::browse(url);
    }
}
