//! `crossing service`: has the system keep the daemon running.
//!
//! Invariant: no secret of the shell's is written to a file unless the owner names it.

mod definition;
mod manager;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use clap::Subcommand;
use crossing_agents::{Source, Vendor};
use crossing_model::{Code, Problem};
use serde_json::json;

use self::definition::Definition;
use self::manager::Manager;
pub use self::manager::Service;
use crate::args::Format;
use crate::cannot;
use crate::daemon::{self, variables};
use crate::home::{self, Home};
use crate::terminal::{self, Page, Tone, line};

/// Set for the service's daemon alone.
pub const VARIABLE: &str = "CROSSING_SERVICE";
/// Besides those that the sandbox reads.
const SETTINGS: [&str; 10] = [
    "ANTHROPIC_BASE_URL",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "CROSSING_NTFY_SERVER",
    "CROSSING_PUSH_ORIGINS",
    "CROSSING_TAILSCALE_SOCKET",
    "GIT_CONFIG_GLOBAL",
    "GNUPGHOME",
    "OPENAI_BASE_URL",
    "XDG_CONFIG_HOME",
];

#[derive(Subcommand)]
pub enum ServiceCommand {
    /// Start the daemon now, with this computer and after a crash, with this shell's toolchains
    Install {
        /// As for `serve`
        #[arg(long, value_name = "ADDR")]
        listen: Option<SocketAddr>,
        /// One more of this shell's variables for it. The value is written to the service's file
        #[arg(long = "env", value_name = "NAME")]
        variables: Vec<String>,
    },
    /// Remove the service, and end its daemon
    Uninstall,
    /// Show whether it is installed and running
    Status(Format),
}

pub async fn service(command: ServiceCommand) -> Result<(), Problem> {
    let home = Home::locate()?;
    match command {
        ServiceCommand::Install { listen, variables } => install(&home, listen, &variables).await,
        ServiceCommand::Uninstall => uninstall(&home).await,
        ServiceCommand::Status(format) => status(&home, format).await,
    }
}

async fn install(home: &Home, listen: Option<SocketAddr>, named: &[String]) -> Result<(), Problem> {
    home.make()?;
    let (service, definition) = (Service::of(home)?, define(home, listen, named)?);
    let before = std::fs::read_to_string(&service.file).ok();
    write(&service.file, Some(&service.text_of(&definition)?))?;
    // First, so that a manager that cannot be reached costs the owner no running daemon.
    if let Err(problem) = service.enable().await {
        return write(&service.file, before.as_deref()).and(Err(problem));
    }
    let took_over = daemon::end(home).await?;
    if let Err(problem) = async {
        service.load().await?;
        daemon::until_it_answers(home).await
    }
    .await
    {
        service.disable().await.ok();
        write(&service.file, None)?;
        if took_over {
            daemon::connect(home).await?;
        }
        return Err(Problem { message: format!("{problem}\nNo service is installed."), ..problem });
    }
    service.ask_to_linger().await;

    let mut page = Page::from(line().plain(format!("Installed {}.", service.file.display())));
    page.push(line().plain(if took_over {
        "It has taken over from the daemon that was running, and goals go on."
    } else {
        "The daemon is running."
    }));
    page.prose(line(), Tone::Faint, "It has this shell's PATH. When that changes, run this command again.");
    terminal::print(page)?;
    let shell = variables::of_shell(home);
    for vendor in Vendor::ALL {
        if let Ok(Source::Variable(name)) = vendor.account(&shell).await.map(|account| account.source)
            && !named.iter().any(|it| it == name)
        {
            let message = format!("{}'s login is in {name}, which the service does not get.", vendor.name());
            let hint = format!("Save it with `crossing agent login {}`.", vendor.program());
            terminal::complain("Warning", Tone::Warn, &Problem::new(Code::Login, message).hint(hint));
        }
    }
    if let Err(problem) = check(home, &service).await {
        terminal::complain("Warning", Tone::Warn, &problem);
    }
    Ok(())
}

fn define(home: &Home, listen: Option<SocketAddr>, named: &[String]) -> Result<Definition, Problem> {
    let mut command = vec![text(&daemon::own_exe()?)?, "serve".into()];
    command.extend(listen.into_iter().flat_map(|address| ["--listen".into(), address.to_string()]));
    let mut variables = vec![(home::VARIABLE.into(), text(home.path())?), (VARIABLE.into(), "1".into())];
    variables.push(("PATH".into(), path()?));
    let usual = crossing_sandbox::owners_variables().chain(SETTINGS);
    // A proxy's URL can hold a password.
    let usual = usual.filter_map(|name| Some((name.into(), std::env::var(name).ok()?)));
    variables.extend(
        usual.filter(|(_, value): &(String, String)| !(value.contains("://") && value.contains('@'))),
    );
    for name in named {
        let value = std::env::var(name).map_err(|_| {
            Problem::new(Code::NotFound, format!("This shell has no variable {name}."))
                .hint("Export it, and give `--env` its name alone.")
        })?;
        variables.push((name.clone(), value));
    }
    let mut seen = std::collections::BTreeSet::new();
    variables.retain(|(name, _)| seen.insert(name.clone()));
    Ok(Definition { command, variables, log: text(&home.path().join(daemon::LOG))? })
}

/// This shell's, without what means something only here and now: relative folders, and fnm's link for each shell.
fn path() -> Result<String, Problem> {
    let lasting = |folder: PathBuf| match folder.canonicalize() {
        Ok(real) if folder.iter().any(|part| part == "fnm_multishells") => real,
        _ => folder,
    };
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute()).map(lasting);
    Ok(folders.map(|folder| text(&folder)).collect::<Result<Vec<_>, _>>()?.join(":"))
}

fn text(path: &Path) -> Result<String, Problem> {
    path.to_str().map(str::to_owned).ok_or_else(|| {
        Problem::new(Code::Invalid, format!("The path {} is not valid UTF-8.", path.display()))
            .hint("Rename it.")
    })
}

/// Replaces the file in one step, with mode 0600, or removes it.
fn write(file: &Path, text: Option<&str>) -> Result<(), Problem> {
    let write = || {
        let Some(text) = text else { return std::fs::remove_file(file) };
        crossing_private::make_folder(file.parent().expect("the file is in a folder"))?;
        crossing_private::write(file, text)
    };
    write().map_err(cannot(format!("change {}", file.display())))
}

pub async fn uninstall(home: &Home) -> Result<(), Problem> {
    let Some(service) = Service::installed(home) else {
        return terminal::print(line().plain("No service is installed."));
    };
    let ended = is_running(home) && daemon::end(home).await?;
    // With its file gone it does not start again, whether or not the manager can be told.
    service.disable().await.ok();
    write(&service.file, None)?;
    let mut page = Page::from(line().plain(format!("Removed {}.", service.file.display())));
    if ended {
        page.push(line().plain("The daemon has ended. The next command starts one, and goals go on."));
    }
    terminal::print(page)
}

async fn status(home: &Home, format: Format) -> Result<(), Problem> {
    let Some(service) = Service::installed(home) else {
        if format.json {
            return terminal::print_json(&json!({"installed": false, "running": false}));
        }
        return terminal::print(line().plain(NOT_INSTALLED));
    };
    let checked = check(home, &service).await;
    if format.json {
        let (running, file, problem) = (is_running(home), service.file.to_string_lossy(), checked.err());
        let status = json!({"installed": true, "running": running, "name": service.name, "file": file, "problem": problem});
        return terminal::print_json(&status);
    }
    let mut page = Page::from(line().plain(format!("Installed as {}.", service.file.display())));
    match checked {
        Ok(said) => page.prose(line(), Tone::Good, said),
        Err(problem) => page.prose(line(), Tone::Warn, problem.with_hint()),
    }
    terminal::print(page)
}

pub const NOT_INSTALLED: &str = "No service is installed, so nothing starts the daemon after a restart or a crash. `crossing service install` does.";

/// The daemon that runs is the service's.
pub fn is_running(home: &Home) -> bool {
    variables::of_daemon(home).is_some_and(|daemon| daemon.get(VARIABLE).is_some())
}

/// How an installed service stands.
pub async fn check(home: &Home, service: &Service) -> Result<&'static str, Problem> {
    let amiss = |what: &str, hint: &str| Err(Problem::new(Code::Environment, what).hint(hint));
    let written = std::fs::read_to_string(&service.file).map_err(cannot("read the service's file"))?;
    if !definition::runs(&written, &text(&daemon::own_exe()?)?) {
        amiss("It runs a `crossing` other than this one.", "Run `crossing service install`.")
    } else if variables::of_daemon(home).is_none() {
        amiss("It is not running.", "`crossing status` starts it.")
    } else if !is_running(home) {
        amiss("The daemon that runs was started outside it.", "Run `crossing service install`.")
    } else if service.manager == Manager::Launchd {
        Ok("It is running, and starts when you log in.")
    } else if service.lingers().await {
        Ok("It is running, and starts with this computer.")
    } else {
        amiss("It is running, but ends when you log out.", "Run `sudo loginctl enable-linger $USER`.")
    }
}
