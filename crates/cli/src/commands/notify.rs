//! `crossing notify`: push channels, their keys and quiet hours.

use std::path::Path;

use crossing_client::Connection;
use crossing_model::{
    Code, NoticeLanguage, OpenclawHook, Problem, PushKey, PushSecret, PushService, PushTest,
};
use crossing_protocol::{ChannelView, Command, DesktopView, PushCommand, View};

use crate::args::Format;
use crate::args::notify::{Environment, NewChannel, NotifyCommand, Removed};
use crate::draw::push as draw;
use crate::home::Home;
use crate::terminal::{self, Page, Tone, line};
use crate::{daemon, input, project};

pub async fn notify(command: Option<NotifyCommand>, format: Format) -> Result<(), Problem> {
    let connection = daemon::connect(&Home::locate()?).await?;
    let command = match command.unwrap_or(NotifyCommand::List) {
        NotifyCommand::List => return list(&project::desktop(&connection).await?, format),
        NotifyCommand::Test { channel } => return test(&connection, channel, format).await,
        NotifyCommand::Add(NewChannel::Ntfy { url, token, titles }) => {
            let channel = add_ntfy(&connection, url, token, titles).await?;
            return if format.json {
                terminal::print_json(&channel)
            } else {
                terminal::print(draw::topic(&channel)?)
            };
        }
        NotifyCommand::Add(NewChannel::Openclaw { url, channel, to, agent }) => {
            let token = PushSecret(input::secret("Paste `hooks.token` of openclaw.json.")?);
            PushCommand::AddOpenclaw {
                hook: OpenclawHook { url, token, channel, to, agent },
                language: own_language(),
            }
        }
        NotifyCommand::Add(NewChannel::Apns { key, key_id, team_id, environment, url }) => {
            let (pem, key_id) =
                (PushSecret(input::text(&key)?), key_id.map_or_else(|| id_in_name(&key), Ok)?);
            let served =
                Environment::BOTH.into_iter().filter(|it| environment.is_none_or(|only| only == *it));
            let keys = served.map(|environment| PushKey::Apns {
                pem: pem.clone(),
                key_id: key_id.clone(),
                team_id: team_id.clone(),
                sandbox: environment == Environment::Sandbox,
                url: url.clone(),
            });
            PushCommand::AddKeys { keys: keys.collect() }
        }
        NotifyCommand::Add(NewChannel::Fcm { key, url }) => PushCommand::AddKeys {
            keys: vec![PushKey::Fcm { service_account: PushSecret(input::text(&key)?), url }],
        },
        NotifyCommand::Remove { what: Removed::Channel(channel) } => PushCommand::Remove { channel },
        NotifyCommand::Remove { what: Removed::Apns } => {
            PushCommand::RemoveKeys { services: vec![PushService::Apns, PushService::ApnsSandbox] }
        }
        NotifyCommand::Remove { what: Removed::Fcm } => {
            PushCommand::RemoveKeys { services: vec![PushService::Fcm] }
        }
        NotifyCommand::Set { channel, titles, language } => {
            let channels = project::desktop(&connection).await?.push.channels;
            let before = channels.iter().find(|it| it.id == channel);
            PushCommand::Adjust {
                channel,
                titles: titles.or(before.map(|it| it.titles)).unwrap_or_default(),
                language: language.or(before.map(|it| it.language)).unwrap_or_default(),
            }
        }
        NotifyCommand::Quiet { hours, zone } => PushCommand::Quiet { hours: hours.in_zone(zone) },
    };
    list(&send(&connection, command).await?, format)
}

/// The end of `crossing pair`, for an owner whom no push can reach yet.
pub async fn offer(connection: &Connection) -> Result<(), Problem> {
    if project::desktop(connection).await?.push.channels.iter().any(|channel| !channel.needs_key) {
        return Ok(());
    }
    let mut page = Page::default();
    page.heading("To hear on your phone when a goal finishes, with no account:");
    if !(terminal::is_attended() && terminal::can_ask()) {
        page.push(line().with(Tone::Accent, "crossing notify add ntfy"));
        return terminal::print(page);
    }
    terminal::print(page)?;
    if !terminal::confirm("Make a private topic for the ntfy app? It only ever says that something waits.")? {
        return Ok(());
    }
    terminal::print(draw::topic(&add_ntfy(connection, None, None, false).await?)?)
}

async fn send(connection: &Connection, command: PushCommand) -> Result<DesktopView, Problem> {
    connection.command(Command::Push { command }).await?;
    project::desktop(connection).await
}

fn list(desktop: &DesktopView, format: Format) -> Result<(), Problem> {
    if format.json { terminal::print_json(&desktop.push) } else { terminal::print(draw::channels(desktop)) }
}

pub fn own_language() -> NoticeLanguage {
    let locale =
        ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().flat_map(std::env::var).find(|it| !it.is_empty());
    locale.as_deref().and_then(NoticeLanguage::of).unwrap_or_default()
}

async fn add_ntfy(
    connection: &Connection,
    url: Option<String>,
    token: Option<String>,
    titles: bool,
) -> Result<ChannelView, Problem> {
    let language = own_language();
    // A token in the environment is for the owner's own server, and must not go to the public one.
    let access_token = token.filter(|_| url.is_some()).map(PushSecret);
    let topic = url
        .as_deref()
        .and_then(|url| url.trim_end_matches('/').rsplit_once('/'))
        .map(|it| format!("/{}", it.1));
    let add = PushCommand::AddNtfy { url: url.map(PushSecret), access_token, language };
    let is_it = |channel: &ChannelView| {
        channel.url.as_ref().is_some_and(|url| topic.as_ref().is_none_or(|topic| url.ends_with(topic)))
    };
    let channel = send(connection, add).await?.push.channels.into_iter().rfind(is_it);
    let channel =
        channel.ok_or_else(|| Problem::new(Code::NotFound, "Another device has removed the channel."))?;
    if titles != channel.titles {
        send(connection, PushCommand::Adjust { channel: channel.id, titles, language }).await?;
    }
    Ok(ChannelView { titles, ..channel })
}

/// Apple names the file `AuthKey_ID.p8`.
fn id_in_name(key: &Path) -> Result<String, Problem> {
    let id = key.file_stem().and_then(|name| name.to_str()?.strip_prefix("AuthKey_")?.get(..10));
    id.map(str::to_owned).ok_or_else(|| {
        Problem::new(Code::Invalid, "The file's name does not give the key's id.").hint("Add --key-id.")
    })
}

async fn test(connection: &Connection, only: Option<u32>, format: Format) -> Result<(), Problem> {
    let before = project::desktop(connection).await?;
    connection.command(Command::Push { command: PushCommand::Test { channel: only } }).await?;
    let is_tested = |channel: &&ChannelView| only.is_none_or(|id| id == channel.id);
    let mut changes = connection.changes(None).await?;
    let after = loop {
        let put = changes.next().await?.put;
        let desktop =
            put.iter().find_map(|(_, view)| if let View::Desktop(it) = &**view { Some(it) } else { None });
        let Some(channels) = desktop.map(|it| &it.push.channels) else { continue };
        if channels.iter().filter(is_tested).all(|it| it.test != Some(PushTest::Sending)) {
            break channels.clone();
        }
    };
    let dead = Problem::new(Code::NotFound, "Its token is dead, so the channel is dropped.")
        .hint("Switch notifications on again on that device.");
    let ended = |channel: &ChannelView| {
        let dropped =
            || ChannelView { test: Some(PushTest::Failed { problem: dead.clone() }), ..channel.clone() };
        after.iter().find(|it| it.id == channel.id).cloned().unwrap_or_else(dropped)
    };
    let tested: Vec<_> = before.push.channels.iter().filter(is_tested).map(ended).collect();
    if format.json {
        terminal::print_json(&serde_json::json!({ "channels": tested }))?;
    } else {
        terminal::print(draw::tests(&before, &tested))?;
    }
    if tested.iter().any(|channel| matches!(channel.test, Some(PushTest::Failed { .. }))) {
        return Err(Problem::new(Code::Environment, "The test did not go out on every channel."));
    }
    Ok(())
}
