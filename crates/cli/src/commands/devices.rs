//! `pair`, `open` and `devices`.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command as Process, Stdio};

use clap::{Args, Subcommand};
use crossing_client::Connection;
use crossing_model::{Code, Device, DeviceId, DeviceKind, Problem};
use crossing_protocol::{Command, Invitation, TailscaleRequest};

use crate::args::Format;
use crate::draw::{self, duration};
use crate::home::Home;
use crate::terminal::{self, Page, Tone, align, line};
use crate::{cannot, daemon, project};

const WINDOW: &str = "crossing-app";

#[derive(Subcommand)]
pub enum DeviceChange {
    /// List the paired devices
    List,
    /// Shut a device out
    Revoke(SomeDevice),
    /// Take away a device's right to verify
    Withdraw(SomeDevice),
    /// Give a device the right to verify
    Grant(SomeDevice),
    /// Pair the command line afresh, with the right to verify, when no device is left that can give it
    Recover,
}

#[derive(Args)]
pub struct SomeDevice {
    /// Its name, its id, or the start of its id
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub device: String,
}

async fn connect() -> Result<Connection, Problem> {
    daemon::connect(&Home::locate()?).await
}

pub async fn pair(format: Format) -> Result<(), Problem> {
    let connection = connect().await?;
    let invitation = connection.invite().await?;
    if format.json {
        return terminal::print_json(&invitation);
    }
    let mut page = Page::default();
    page.verbatim(&line(), Tone::Ink, &draw::qr(&invitation.phone_link)?);
    if invitation.phone_link != invitation.link {
        page.heading("Scan the code with the phone's camera, or open this in its browser:");
        page.push(line().with(Tone::Accent, &invitation.phone_link));
    }
    page.heading("In the app, scan the code or paste this link:");
    page.push(line().with(Tone::Accent, &invitation.link));
    page.heading("Or open this in a browser on this machine:");
    page.push(line().with(Tone::Accent, &invitation.web_link));
    page.gap();
    page.prose(line(), Tone::Faint, validity(&invitation));
    let reach = connection.tailscale(&TailscaleRequest::Status).await?;
    if !reach.by_phone {
        page.prose(line(), Tone::Warn, "A phone cannot reach this daemon yet.");
    }
    for problem in draw::reach::findings(&reach).into_iter().filter_map(|(_, words)| words.err()) {
        page.prose(line(), Tone::Warn, problem.with_hint());
    }
    terminal::print(page)?;
    super::notify::offer(&connection).await
}

pub fn validity(invitation: &Invitation) -> String {
    let minutes = invitation.expires_at.millis_since(crate::now()).div_ceil(60_000);
    format!("It pairs one device within {minutes} minutes, so keep it to yourself.")
}

pub async fn open() -> Result<(), Problem> {
    let invitation = connect().await?.invite().await?;
    if has_display() {
        let beside = daemon::own_exe()?.with_file_name(WINDOW);
        if let Ok(window) = which::which(beside).or_else(|_| which::which(WINDOW)) {
            launch(&window, &invitation.link)?;
            return terminal::print(line().plain("Opened the Crossing window."));
        }
        if let Err(problem) = browse(&invitation.web_link) {
            terminal::complain("Warning", Tone::Warn, &problem);
        }
    }
    terminal::say(line().faint(format!("This opens the app in a browser. {}", validity(&invitation))));
    terminal::print(line().with(Tone::Accent, &invitation.web_link))
}

pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "macos") {
        !is_set("SSH_CONNECTION")
    } else {
        is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
    }
}

pub fn browse(link: &str) -> Result<(), Problem> {
    launch(Path::new(if cfg!(target_os = "macos") { "open" } else { "xdg-open" }), link)
}

/// The program outlives us and our Ctrl-C, and holds none of our caller's pipes.
fn launch(program: &Path, link: &str) -> Result<(), Problem> {
    close_fds::set_fds_cloexec(3, &[]);
    let mut process = Process::new(program);
    process.arg(link).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    process.spawn().map(drop).map_err(cannot(format!("start {}", program.display())))
}

pub async fn devices(change: Option<DeviceChange>, format: Format) -> Result<(), Problem> {
    if let Some(DeviceChange::Recover) = change {
        return super::recover::recover().await;
    }
    let connection = connect().await?;
    let mut devices = project::desktop(&connection).await?.devices;
    devices.retain(|device| !device.revoked);
    let (name, command, done): (_, fn(DeviceId) -> Command, _) = match change {
        None | Some(DeviceChange::List) if format.json => {
            return terminal::print_json(&serde_json::json!({ "devices": devices }));
        }
        None | Some(DeviceChange::List | DeviceChange::Recover) => {
            warn_without_verifier(devices.iter());
            return terminal::print(table(&devices));
        }
        Some(DeviceChange::Revoke(it)) => {
            (it.device, |device| Command::RevokeDevice { device }, "is revoked")
        }
        Some(DeviceChange::Withdraw(it)) => {
            (it.device, |device| Command::AllowVerdicts { device, allowed: false }, "may no longer verify")
        }
        Some(DeviceChange::Grant(it)) => {
            (it.device, |device| Command::AllowVerdicts { device, allowed: true }, "may verify")
        }
    };
    let device = named(&devices, &name)?;
    let reply = connection.command(command(device.id.clone())).await?;
    if let Command::RevokeDevice { device } = command(device.id.clone()) {
        warn_without_verifier(devices.iter().filter(|other| other.id != device));
    }
    if format.json {
        return terminal::print_json(&reply);
    }
    terminal::print(line().plain(format!("\"{}\" {done}.", device.name)))
}

fn warn_without_verifier<'a>(mut devices: impl Iterator<Item = &'a Device>) {
    if !devices.any(|device| device.may_verify) {
        let problem = Problem::new(Code::Forbidden, "No device is left that may verify.")
            .hint("Run `crossing devices recover`.");
        terminal::complain("Warning", Tone::Warn, &problem);
    }
}

fn named<'a>(devices: &'a [Device], name: &str) -> Result<&'a Device, Problem> {
    let fits =
        |device: &&Device| device.id.as_str().starts_with(name) || device.name.eq_ignore_ascii_case(name);
    let (code, message) = match devices.iter().filter(fits).collect::<Vec<_>>()[..] {
        [device] => return Ok(device),
        [] => (Code::NotFound, format!("No paired device is called \"{name}\".")),
        _ => (Code::Invalid, format!("Several devices are called \"{name}\".")),
    };
    Err(Problem::new(code, message).hint("Name it by its id, as `crossing devices` lists it."))
}

fn table(devices: &[Device]) -> Page {
    let rows = devices.iter().map(|device| {
        let kind = match device.kind {
            DeviceKind::Phone => "phone",
            DeviceKind::Window => "window",
            DeviceKind::Browser => "browser",
            DeviceKind::Cli => "cli",
            DeviceKind::Connector => "connector",
            DeviceKind::Assistant => "assistant",
        };
        let (tone, right) =
            if device.may_verify { (Tone::Good, "may verify") } else { (Tone::Warn, "may not verify") };
        [
            line().faint(&device.id),
            line().strong(&device.name),
            line().plain(kind),
            line().with(tone, right),
            line().faint(format!("paired {} ago", duration(crate::now().millis_since(device.paired_at)))),
        ]
    });
    let mut page = Page::default();
    align(rows).into_iter().for_each(|row| page.push(row));
    page
}
