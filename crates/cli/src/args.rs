//! The command line.

pub mod notify;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use crossing_model::{FeatureId, GoalId};

use crate::commands;
use crate::commands::steer::{Pinned, pinned};

#[derive(Parser)]
#[command(name = "crossing", version, about, max_term_width = 100, after_help = FIRST_STEPS)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

const FIRST_STEPS: &str = "\
First steps, in a git repository:
  crossing init
  crossing start SPEC.md --yes
  crossing wait

State lives in $CROSSING_HOME, by default in the platform's data folder.";

#[derive(Subcommand)]
pub enum Command {
    /// Register this repository, and write a crossing.toml that fits it
    Init {
        /// Carry on the project that was at this path, with its history, if that is not recognised
        #[arg(long, value_name = "PATH")]
        moved_from: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Plan a goal from a spec, and show the plan
    Start(Box<commands::start::Start>),
    /// Give one instruction, with no plan, on top of the one before
    Turn(commands::loops::Turn),
    /// Show a goal's plan, change it, or have the planner revise it
    Plan(Box<commands::plan::PlanOptions>),
    /// Save a thought for later, or list those that are saved
    Idea {
        #[command(subcommand)]
        action: Option<commands::idea::IdeaAction>,
        #[command(flatten)]
        format: Format,
    },
    /// Run a plan, or try a stuck goal again
    Go {
        /// Without it, every goal that waits. With a version, it is refused if the plan has moved on
        #[arg(value_name = "GOAL[@VERSION]", value_parser = commands::plan::seen)]
        goal: Option<commands::plan::Seen>,
        /// Try this feature first. The rest wait for the next `crossing go`
        #[arg(long, value_name = "FEATURE")]
        first: Option<FeatureId>,
        /// Go on although the checks fail on the target branch
        #[arg(long)]
        repair: bool,
    },
    /// Show progress until nothing can advance without you
    Wait {
        /// Give up after this long, and exit 1
        #[arg(long, value_name = "SECONDS", value_parser = seconds)]
        timeout: Option<Duration>,
        #[command(flatten)]
        format: Format,
    },
    /// Show the open goals and the latest one
    Status {
        /// Show every goal
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Show one feature's card: its evidence, and what the agent claims
    Show {
        feature: FeatureId,
        /// Show its diff too
        #[arg(long, conflicts_with = "json")]
        diff: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Show one feature's trace, attempt by attempt, or the planner's for a goal
    Log {
        #[arg(value_name = "FEATURE|GOAL")]
        feature: FeatureId,
        #[command(flatten)]
        format: Format,
    },
    /// Accept features, so that they merge: all of them, or none
    Verify {
        /// With a commit, which may be abbreviated, it is refused if the feature has moved on
        #[arg(required = true, value_name = "FEATURE[@COMMIT]", value_parser = pinned)]
        features: Vec<Pinned>,
    },
    /// Send a feature back
    Reject {
        #[arg(value_name = "FEATURE[@COMMIT]", value_parser = pinned)]
        feature: Pinned,
        /// What is wrong. The next attempt is given this
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        why: String,
        /// A picture of what is wrong. The next attempt is given this too
        #[arg(long = "image", value_name = "FILE")]
        images: Vec<PathBuf>,
    },
    /// Answer an agent's question
    Answer {
        feature: FeatureId,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Give a blocked feature new attempts
    Retry { feature: FeatureId },
    /// Give a feature up
    Drop { feature: FeatureId },
    /// Undo a merged feature, as a new feature that waits for your verdict
    Revert { feature: FeatureId },
    /// Take a feature from its agent, onto a local branch
    Take { feature: FeatureId },
    /// Send your commits on a taken feature's branch through the evidence
    Submit {
        /// Without it, the feature whose branch you are on
        feature: Option<FeatureId>,
    },
    /// Ask about the project. The agent that answers can change nothing
    Ask(commands::ask::Ask),
    /// Start no more attempts, and let the running ones end
    Pause(SomeGoal),
    /// Go on after a pause, a stop or a brake
    Resume(SomeGoal),
    /// Kill the running attempts and builds
    Stop(SomeGoal),
    /// Give a goal up, and drop what it has not merged
    Discard {
        /// The goal's number, as `crossing status` shows it
        #[arg(value_parser = goal)]
        goal: GoalId,
    },
    /// List the builds, each with its commit and its features
    Builds {
        #[command(subcommand)]
        action: Option<commands::builds::BuildsAction>,
        #[command(flatten)]
        format: Format,
    },
    /// Set up TestFlight, and deal with Apple's question and testers' feedback
    #[command(subcommand)]
    Testflight(commands::testflight::TestFlightAction),
    /// List, add and steer the schedules and events that start goals
    #[command(alias = "triggers")]
    Trigger {
        #[command(subcommand)]
        action: Option<commands::trigger::TriggerAction>,
        #[command(flatten)]
        format: Format,
    },
    /// Show or change the address and the secret of a trigger's webhook
    Webhook {
        #[command(subcommand)]
        action: commands::trigger::WebhookAction,
        #[command(flatten)]
        format: Format,
    },
    /// Make a goal of a checklist: Flywheel's, a feature_list.json or a prd.json. It waits for Go
    Import(commands::checklist::Import),
    /// Write the project's state as Flywheel's files
    Export(commands::checklist::Export),
    /// Recheck the stored evidence, verdicts and merges of the whole history
    Audit(Format),
    /// Copy Crossing's home to a new folder, without what can be made again. Work goes on meanwhile
    Backup { folder: PathBuf },
    /// Delete a project and its history from Crossing. Its repository is not touched
    Forget {
        /// Its name, or the path where it is or was
        project: String,
        /// Really do it
        #[arg(long)]
        yes: bool,
    },
    /// Set up, remove or show the agents' logins
    #[command(subcommand)]
    Agent(commands::agent::AgentCommand),
    /// Print the words of a recording
    Transcribe(commands::transcribe::Transcribe),
    /// Run a speech model for the process that started this one
    #[command(hide = true)]
    Whisper { model: PathBuf },
    /// Check what Crossing needs, and say how to fix what is missing
    Doctor(Format),
    /// Open the app on this machine
    Open,
    /// Show the QR code and the links that pair a device
    Pair(Format),
    /// List, add and test the channels that tell your phone when something needs you
    Notify {
        #[command(subcommand)]
        command: Option<notify::NotifyCommand>,
        #[command(flatten)]
        format: Format,
    },
    /// List the paired devices, revoke one, or change its right to verify
    Devices {
        #[command(subcommand)]
        change: Option<commands::devices::DeviceChange>,
        #[command(flatten)]
        format: Format,
    },
    /// Show how a phone reaches this desktop, or join a tailnet with nothing else installed
    Tailscale {
        #[command(subcommand)]
        command: commands::tailscale::TailscaleCommand,
        #[command(flatten)]
        format: Format,
    },
    /// Run a sample project with a scripted agent, apart from your own projects
    Demo(crate::demo::Demo),
    /// Connect GitHub, for pull requests, labelled issues and red CI
    #[command(subcommand)]
    Github(commands::github::GithubCommand),
    /// Start, steer and follow goals from a LINE chat
    #[command(subcommand)]
    Line(commands::line::LineCommand),
    /// Be an agent in Paperclip, and run the issues that are assigned to it
    #[command(subcommand)]
    Paperclip(commands::paperclip::PaperclipCommand),
    /// Serve MCP on standard input and output, for an assistant such as OpenClaw or Claude Code
    Mcp {
        #[command(subcommand)]
        command: Option<commands::mcp::McpCommand>,
    },
    /// Run the daemon in the foreground
    Serve {
        /// Where to listen besides loopback and the tailnet. By default, the port that it had last time
        #[arg(long, value_name = "ADDR")]
        listen: Option<SocketAddr>,
        /// Leave the caller's terminal session
        #[arg(long, hide = true)]
        detach: bool,
    },
    /// End the daemon and all that it started
    Shutdown,
    /// Have launchd or systemd keep the daemon running
    #[command(subcommand)]
    Service(crate::service::ServiceCommand),
    /// Take Crossing out of your repositories and off this computer
    Uninstall(crate::commands::uninstall::Uninstall),
    /// Photograph a web page, for a scenario or a screenshot step
    Shoot(crossing_evidence::ShootOptions),
    /// Photograph an app on an iOS simulator of its own, as a screenshot step with `ios` does
    ShootIos(crossing_evidence::IosOptions),
    /// Photograph an app on an Android emulator, as a screenshot step with `android` does
    ShootAndroid(crossing_evidence::AndroidOptions),
    /// Have the daemon run a step with `confined = false` on these files, for a maker or a scenario
    Step {
        /// The name of a check or a screenshot step in crossing.toml
        name: String,
        /// The one test to run. The step gets it as $CROSSING_TEST
        test: Option<String>,
    },
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Args)]
pub struct SomeGoal {
    /// The goal's number. Without it, every open goal
    #[arg(value_parser = goal)]
    pub goal: Option<GoalId>,
}

pub fn goal(text: &str) -> Result<GoalId, &'static str> {
    text.parse().map(GoalId).map_err(|_| "a goal is named by its number, as `crossing status` shows it")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds")
}
