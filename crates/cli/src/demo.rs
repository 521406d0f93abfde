//! `crossing demo`: the real daemon on the bundled sample, in a home of its own.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use crossing_model::{CONFIG_FILE, Code, Problem};
use crossing_protocol::ProjectCommand;
use include_dir::{Dir, include_dir};

use crate::commands::{devices, start};
use crate::daemon::{self, Daemon};
use crate::home::{self, Home};
use crate::project::Project;
use crate::terminal::{self, Page, Tone, line};
use crate::{cannot, git, input, quoted};

static SAMPLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../sample");

#[derive(Args)]
pub struct Demo {
    /// Keep the sample and its state in this new or empty folder, not in a temporary one
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub dir: Option<PathBuf>,
    /// Let the scripted agent work without its pauses
    #[arg(long)]
    pub fast: bool,
}

pub async fn demo(options: Demo) -> Result<(), Problem> {
    let interrupted = daemon::interruption()?;
    which::which("node").map_err(|_| {
        Problem::new(Code::Environment, "The sample needs Node, which is not on your PATH.")
            .hint("Install Node 20 or later.")
    })?;
    crossing_evidence::find_browser()?;
    let scratch;
    let folder = match &options.dir {
        Some(folder) => folder,
        None => {
            scratch = tempfile::TempDir::with_prefix("crossing-demo-")
                .map_err(cannot("make a temporary folder"))?;
            scratch.path()
        }
    };
    claim(folder)?;
    let folder = folder.canonicalize().map_err(cannot(format!("find {}", folder.display())))?;
    let (home, repository) = (Home::at(&folder.join("home"))?, folder.join("pantry"));
    unpack(&repository, options.fast)?;

    let no_sandbox = daemon::probe_sandbox().await.err();
    if let Some(problem) = &no_sandbox {
        terminal::complain("Warning", Tone::Warn, problem);
        terminal::say(
            line().plain("The sample's code is Crossing's own, so it alone runs without a sandbox."),
        );
    }
    let daemon = Daemon::start(&home, Some(([127, 0, 0, 1], 0).into()), no_sandbox.is_some()).await?;
    let ran = daemon
        .until(async {
            tokio::select! {
                ran = run(home, &repository) => ran,
                () = interrupted => Ok(()),
            }
        })
        .await;
    daemon.end().await;
    ran.unwrap_or(Ok(()))
}

/// Nothing of the owner's is ever in it.
fn claim(folder: &Path) -> Result<(), Problem> {
    let unusable = || cannot(format!("use {}", folder.display()));
    std::fs::create_dir_all(folder).map_err(unusable())?;
    if folder.read_dir().map_err(unusable())?.next().is_some() {
        return Err(Problem::new(Code::Invalid, format!("{} is not empty.", folder.display()))
            .hint("Name a new or empty folder."));
    }
    Ok(())
}

fn unpack(repository: &Path, fast: bool) -> Result<(), Problem> {
    let config = repository.join(CONFIG_FILE);
    let copy = || {
        std::fs::create_dir(repository)?;
        SAMPLE.extract(repository)?;
        if fast {
            let text = std::fs::read_to_string(&config)?;
            let (before, after) = text.split_once("--pace ").expect("the sample's agent has a pace");
            std::fs::write(
                &config,
                format!("{before}--pace 0{}", after.trim_start_matches(char::is_numeric)),
            )?;
        }
        Ok(())
    };
    copy().map_err(cannot("write the sample"))?;
    // Whatever the owner's own git settings are, the sample needs no identity, key or hook of theirs.
    let steps: [&[&str]; 7] = [
        &["init", "--quiet", "--initial-branch=main", "--template="],
        &["config", "user.name", "Crossing demo"],
        &["config", "user.email", "demo@example.invalid"],
        &["config", "commit.gpgsign", "false"],
        &["config", "core.hooksPath", ".git/hooks"],
        &["add", "--all", "--force"],
        &["commit", "--quiet", "--message=Start the shopping list"],
    ];
    steps.into_iter().try_for_each(|args| git::run(repository, args).map(drop))
}

/// Ends only with a problem.
async fn run(home: Home, repository: &Path) -> Result<(), Problem> {
    let connection = daemon::connect(&home).await?;
    let mut project = Project::register(home, connection, repository).await?;
    let path = repository.join("spec.md");
    let spec = start::upload(&project, &path, input::text(&path)?, &[]).await?;
    let reply = project.send(ProjectCommand::start(spec, true, None)).await?;

    let invitation = project.connection.invite().await?;
    let mut page =
        Page::from(line().strong("Crossing is building five features of Pantry, a shopping list."));
    let scripted = "The agent is scripted, so no model or account is used. Everything else is real: \
                    the daemon, git, the checks and the screenshots.";
    page.prose(line(), Tone::Plain, scripted);
    page.heading("Open the app, already paired:");
    page.push(line().to(2).with(Tone::Accent, &invitation.web_link));
    page.prose(line().to(2), Tone::Faint, devices::validity(&invitation));
    page.prose(line().to(2), Tone::Plain, "When the goal finishes, its inbox has a build of Pantry to try.");
    page.heading("Or steer it from another terminal:");
    let [repository, home] = [repository, project.home.path()].map(|path| quoted(&path.to_string_lossy()));
    page.push(line().to(2).with(Tone::Accent, format!("cd {repository}")));
    let crossing = quoted(&daemon::own_exe()?.to_string_lossy());
    page.push(line().to(2).with(Tone::Accent, format!("{}={home} {crossing} status", home::VARIABLE)));
    page.gap();
    page.push(line().faint("Ctrl-C ends the demo."));
    page.gap();
    terminal::print(page)?;

    if terminal::is_attended() && devices::has_display() {
        // An invitation of its own, so that the printed one stays good. Without a browser, that one will do.
        let _ = devices::browse(&project.connection.invite().await?.web_link);
    }
    project.follow(&reply.cursor, |_| true, |_| false).await.map(drop)
}
