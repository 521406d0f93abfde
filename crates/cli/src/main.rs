//! The `crossing` binary: the daemon, and the commands that talk to it.
//!
//! Invariant: it parses and prints. Rules live in the daemon, and its JSON is the daemon's views.

mod args;
mod commands;
mod daemon;
mod demo;
mod doctor;
mod draw;
mod follow;
mod git;
mod home;
mod init;
mod input;
mod project;
mod service;
mod terminal;

use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, Parser};
use crossing_clock::now;
use crossing_model::{Code, Problem};
use tokio::runtime::Builder;

use crate::args::{Cli, Command};
use crate::commands::{devices, look, start, steer};
use crate::terminal::{Tone, line};

/// A job's nested futures have large frames in a debug build. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 16 << 20;

fn main() -> ExitCode {
    if let Some(code) = crossing_sandbox::helper_main() {
        return code;
    }
    let command = Cli::parse().command;
    // A step that was not run must not look like one that failed.
    let failure = if matches!(command, Command::Step { .. }) { crossing_sandbox::NOT_RUN } else { 1 };
    let on_device = matches!(command, Command::ShootIos(_) | Command::ShootAndroid(_));
    let mut builder = match command {
        Command::Serve { .. } | Command::Demo(_) => Builder::new_multi_thread(),
        _ => Builder::new_current_thread(),
    };
    builder.thread_stack_size(STACK_BYTES);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    daemon::memory::give_back_after_work(&mut builder);
    let result = builder.enable_all().build().map_err(cannot("start the runtime")).and_then(|runtime| {
        let result = runtime.block_on(run(command));
        runtime.shutdown_timeout(Duration::from_secs(2));
        result
    });
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            terminal::complain("Error", Tone::Bad, &problem);
            let no_device = on_device && problem.code == Code::Environment;
            ExitCode::from(if no_device { crossing_sandbox::NOT_RUN } else { failure })
        }
    }
}

async fn run(command: Command) -> Result<(), Problem> {
    match command {
        Command::Init { moved_from, format } => init::init(moved_from, format).await,
        Command::Start(options) => start::start(*options).await,
        Command::Turn(options) => commands::loops::turn(options).await,
        Command::Plan(options) => commands::plan::plan(*options).await,
        Command::Idea { action, format } => commands::idea::idea(action, format).await,
        Command::Go { goal, first, repair } => start::go(goal, first, repair).await,
        Command::Wait { timeout, format } => look::wait(timeout, format).await,
        Command::Status { all, format } => look::status(all, format).await,
        Command::Show { feature, diff, format } => look::show(feature, diff, format).await,
        Command::Log { feature, format } => look::log(feature, format).await,
        Command::Verify { features } => steer::verify(features).await,
        Command::Reject { feature, why, images } => steer::reject(feature, why, &images).await,
        Command::Answer { feature, text } => steer::answer(feature, text).await,
        Command::Retry { feature } => steer::retry(feature).await,
        Command::Drop { feature } => steer::drop(feature).await,
        Command::Revert { feature } => steer::revert(feature).await,
        Command::Take { feature } => commands::hand::take(feature).await,
        Command::Submit { feature } => commands::hand::submit(feature).await,
        Command::Ask(options) => commands::ask::ask(options).await,
        Command::Pause(which) => steer::pause(which.goal).await,
        Command::Resume(which) => steer::resume(which.goal).await,
        Command::Stop(which) => steer::stop(which.goal).await,
        Command::Discard { goal } => steer::discard(goal).await,
        Command::Builds { action, format } => commands::builds::builds(action, format).await,
        Command::Testflight(action) => commands::testflight::testflight(action).await,
        Command::Trigger { action, format } => commands::trigger::trigger(action, format).await,
        Command::Webhook { action, format } => commands::trigger::webhook(action, format).await,
        Command::Import(options) => commands::checklist::import(options).await,
        Command::Export(options) => commands::checklist::export(options).await,
        Command::Audit(format) => commands::audit::audit(format).await,
        Command::Backup { folder } => commands::upkeep::backup(&folder),
        Command::Forget { project, yes } => commands::upkeep::forget(&project, yes).await,
        Command::Agent(command) => commands::agent::agent(command).await,
        Command::Transcribe(options) => commands::transcribe::transcribe(options).await,
        Command::Whisper { model } => crossing_speech::work(&model),
        Command::Doctor(format) => doctor::doctor(format).await,
        Command::Open => devices::open().await,
        Command::Pair(format) => devices::pair(format).await,
        Command::Devices { change, format } => devices::devices(change, format).await,
        Command::Tailscale { command, format } => commands::tailscale::tailscale(command, format).await,
        Command::Notify { command, format } => commands::notify::notify(command, format).await,
        Command::Demo(options) => demo::demo(options).await,
        Command::Serve { listen, detach } => daemon::serve(listen, detach).await,
        Command::Github(command) => commands::github::github(command).await,
        Command::Line(command) => commands::line::line_command(command).await,
        Command::Paperclip(command) => commands::paperclip::paperclip(command).await,
        Command::Mcp { command } => commands::mcp::mcp(command).await,
        Command::Shutdown => daemon::shutdown().await,
        Command::Service(command) => service::service(command).await,
        Command::Uninstall(options) => commands::uninstall::uninstall(options).await,
        Command::Shoot(options) => {
            let files = crossing_evidence::shoot(options).await?;
            files.iter().try_for_each(|file| terminal::print(line().plain(file.display())))
        }
        Command::ShootIos(options) => crossing_evidence::shoot_ios(options).await,
        Command::ShootAndroid(options) => crossing_evidence::shoot_android(options).await,
        Command::Step { name, test } => {
            std::process::exit(crossing_sandbox::ask_for_step(name, test)?.into())
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "crossing", &mut script);
            terminal::write_out(&script)
        }
    }
}

/// For `map_err`: "Cannot `what`: the cause."
fn cannot(what: impl std::fmt::Display) -> impl FnOnce(std::io::Error) -> Problem {
    move |error| Problem::new(Code::Environment, format!("Cannot {what}: {error}."))
}

/// As one word of a shell command.
fn quoted(word: &str) -> String {
    crossing_model::shell_words(&[word])
}
