//! Coding agents behind one trait, and the prompts that they are given.
//!
//! Invariants:
//! - Vendor formats end here. Callers see activity, usage and an [`Ending`], and validate the answer themselves.
//! - A login is given to one agent's process, never to its cell, and never includes a refresh token.
//! - Nothing that an agent prints can grow the daemon's memory without bound.

mod acp;
mod agent;
mod claude;
mod codex;
mod command;
mod environment;
mod flood;
mod lines;
mod login;
mod own;
pub mod prompt;
mod repetition;
mod setting;
mod text;
mod vendor;

use std::sync::Arc;
use std::time::Duration;

use crossing_model::{AgentConfig, AgentKind, FeatureId, Problem, Reporter, Role, Timestamp, Usage};
use crossing_sandbox::Cell;

pub use crate::environment::Environment;
pub use crate::login::{Account, Source};
pub use crate::own::mcp::named_servers;
pub use crate::own::{Belongings, Part};
use crate::setting::Setting;
pub use crate::vendor::Vendor;

pub struct Assignment<'a> {
    pub role: Role,
    pub feature: Option<&'a FeatureId>,
    pub attempt: u32,
    pub prompt: String,
    /// Each with the name that the spec calls it by.
    pub pictures: Vec<(String, Vec<u8>)>,
    pub timeout: Duration,
    /// How long it may show no sign of life.
    pub silence: Duration,
    pub max_usd: Option<f64>,
}

pub struct Listener {
    pub activity: Reporter,
    /// Hears the total so far of this run.
    pub usage: Arc<dyn Fn(Usage) + Send + Sync>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// JSON text, not yet validated.
    Answered(String),
    NoAnswer,
    TimedOut,
    Silent,
    /// It made this tool call over and over.
    Looping(String),
    /// It stopped itself at `max_usd`, which says nothing about the work.
    OutOfMoney,
    Failed(String),
    /// The vendor cannot serve it now: a usage limit, a rate limit or an outage.
    RateLimited {
        until: Option<Timestamp>,
    },
}

/// Runs an agent to its end, or until the future is dropped. A problem is the desktop's, such as a missing login.
pub async fn run(
    environment: &Environment,
    config: &AgentConfig,
    cell: &Cell,
    assignment: Assignment<'_>,
    listener: &Listener,
) -> Result<Ending, Problem> {
    let setting = Setting::new(environment, config, cell, assignment, listener.activity.clone())?;
    match config.kind {
        AgentKind::Claude => agent::drive::<claude::Claude>(&setting, listener).await,
        AgentKind::Codex => agent::drive::<codex::Codex>(&setting, listener).await,
        AgentKind::Acp => agent::drive::<acp::Acp>(&setting, listener).await,
        AgentKind::Command => agent::drive::<command::Command>(&setting, listener).await,
    }
}
