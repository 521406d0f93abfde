//! `crossing.toml`: how one project is set up, checked and limited.

mod keys;
mod parse;
mod rules;
mod screenshot;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use self::parse::MAX_CONFIG_BYTES;
pub use self::screenshot::*;
use crate::{Patterns, ReviewLayer};

pub const CONFIG_FILE: &str = "crossing.toml";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Without it, the branch that was checked out when the project was registered.
    pub branch: Option<String>,
    pub land: crate::Land,
    pub review: Vec<ReviewLayer>,
    pub agent: Agents,
    pub workspace: WorkspaceConfig,
    pub sandbox: SandboxConfig,
    #[serde(rename = "service")]
    pub services: Vec<Service>,
    #[serde(rename = "check")]
    pub checks: Vec<Check>,
    #[serde(rename = "screenshot")]
    pub screenshots: Vec<ScreenshotStep>,
    #[serde(rename = "build")]
    pub builds: Vec<BuildStep>,
    pub limits: Limits,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            branch: None,
            land: crate::Land::default(),
            review: ReviewLayer::ALL.to_vec(),
            agent: Agents::default(),
            workspace: WorkspaceConfig::default(),
            sandbox: SandboxConfig::default(),
            services: Vec::new(),
            checks: Vec::new(),
            screenshots: Vec::new(),
            builds: Vec::new(),
            limits: Limits::default(),
        }
    }
}

impl Config {
    /// Some step runs the agents' code with the owner's rights.
    pub fn has_unconfined_step(&self) -> bool {
        self.checks.iter().any(|check| !check.confined)
            || self.screenshots.iter().any(|step| !step.confined)
            || self.builds.iter().any(|build| !build.confined)
    }

    /// The roles that some agent may be asked to play.
    pub fn roles(&self) -> impl Iterator<Item = Role> {
        Role::all().filter(|role| !matches!(role, Role::Reviewer(layer) if !self.review.contains(layer)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Planner,
    Maker,
    Reviewer(ReviewLayer),
    /// Answers a question. It is set up as the planner is, and has no table of its own.
    Ask,
}

impl Role {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Planner, Self::Maker].into_iter().chain(ReviewLayer::ALL.map(Self::Reviewer))
    }
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Planner => f.pad("planner"),
            Self::Maker => f.pad("maker"),
            Self::Ask => f.pad("ask"),
            Self::Reviewer(layer) => layer.fmt(f),
        }
    }
}

/// `[agent]`, with its overrides for single roles.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Agents {
    pub kind: Option<AgentKind>,
    pub run: Option<String>,
    pub model: Option<String>,
    pub label: Option<String>,
    pub mcp: Option<Vec<String>>,
    /// The daemon's variables that this agent alone gets.
    pub env: Option<Vec<String>>,
    /// Hosts that this agent alone may reach.
    pub hosts: Option<Vec<String>>,
    pub planner: Option<Box<Agents>>,
    pub maker: Option<Box<Agents>>,
    /// For every review layer that has no table of its own.
    pub reviewer: Option<Box<Agents>>,
    pub cleanup: Option<Box<Agents>>,
    pub peer: Option<Box<Agents>>,
    #[serde(rename = "cross-model")]
    pub cross_model: Option<Box<Agents>>,
    pub e2e: Option<Box<Agents>>,
}

/// The agent that plays one role.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AgentConfig {
    pub kind: AgentKind,
    pub run: Option<String>,
    pub model: Option<String>,
    /// What the owner sees it called.
    pub label: String,
    pub mcp: Vec<String>,
    pub env: Vec<String>,
    pub hosts: Vec<String>,
}

impl Agents {
    pub fn for_role(&self, role: Role) -> AgentConfig {
        let own = match role {
            Role::Planner | Role::Ask => &self.planner,
            Role::Maker => &self.maker,
            Role::Reviewer(ReviewLayer::Cleanup) => &self.cleanup,
            Role::Reviewer(ReviewLayer::Peer) => &self.peer,
            Role::Reviewer(ReviewLayer::CrossModel) => &self.cross_model,
            Role::Reviewer(ReviewLayer::E2e) => &self.e2e,
        };
        let reviewer = self.reviewer.as_deref().filter(|_| matches!(role, Role::Reviewer(_)));
        let general =
            Self { kind: Some(self.kind.unwrap_or_default()), ..Self::default() }.overridden_by(self);
        let agent = reviewer.into_iter().chain(own.as_deref()).fold(general, Self::overridden_by);
        let kind = agent.kind.unwrap_or_default();
        let name = match kind {
            AgentKind::Claude => "Claude Code",
            AgentKind::Codex => "Codex",
            AgentKind::Acp => "ACP agent",
            AgentKind::Command => "Command",
        };
        let label = agent.label.unwrap_or_else(|| match &agent.model {
            Some(model) => format!("{name} ({model})"),
            None => name.to_owned(),
        });
        let [mcp, env, hosts] = [agent.mcp, agent.env, agent.hosts].map(Option::unwrap_or_default);
        AgentConfig { kind, run: agent.run, model: agent.model, label, mcp, env, hosts }
    }

    /// The tables under `[agent]` that are there.
    fn overrides(&self) -> impl Iterator<Item = (&'static str, &Self)> {
        let tables = [
            ("planner", &self.planner),
            ("maker", &self.maker),
            ("reviewer", &self.reviewer),
            ("cleanup", &self.cleanup),
            ("peer", &self.peer),
            ("cross-model", &self.cross_model),
            ("e2e", &self.e2e),
        ];
        tables.into_iter().filter_map(|(name, table)| Some((name, table.as_deref()?)))
    }

    fn overridden_by(self, own: &Self) -> Self {
        // One vendor's model or command means nothing to another.
        let general = if own.kind.is_none_or(|kind| Some(kind) == self.kind) {
            self
        } else {
            Self { mcp: self.mcp, ..Self::default() }
        };
        Self {
            kind: own.kind.or(general.kind),
            run: own.run.clone().or(general.run),
            model: own.model.clone().or(general.model),
            label: own.label.clone().or(general.label),
            mcp: own.mcp.clone().or(general.mcp),
            env: own.env.clone().or(general.env),
            hosts: own.hosts.clone().or(general.hosts),
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AgentKind {
    #[default]
    Claude,
    Codex,
    Acp,
    Command,
}

impl AgentKind {
    /// Whether the owner says how it starts.
    pub fn takes_run(self) -> bool {
        matches!(self, Self::Acp | Self::Command)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WorkspaceConfig {
    pub setup: Option<String>,
    pub cache: Vec<String>,
    pub copy: Vec<String>,
    pub shared: Vec<String>,
    /// Without it, the usual names of test files.
    pub tests: Option<Vec<String>>,
}

const USUAL_TEST_FILES: [&str; 6] = [
    "**/{test,tests,spec,e2e,cypress,integration_test,testdata,fixtures,__tests__,__mocks__,__snapshots__}/",
    "**/{*Tests,*.Test,src/*Test}/",
    "**/*{.test,.spec,.cy,_test,_tests,_spec,-test}.*",
    "**/{test_*,test-*,test.*,tests.*,conftest.py}",
    "**/*{Test,Tests}.{java,kt,swift,m,cs,php,scala}",
    "**/*.snap",
];

impl WorkspaceConfig {
    /// The files that are laid over the base to prove a scenario.
    pub fn test_files(&self) -> Patterns {
        self.tests.as_deref().map_or_else(|| Patterns::of(&USUAL_TEST_FILES), Patterns::of)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SandboxConfig {
    pub hosts: Vec<String>,
    pub read: Vec<String>,
    pub ports: Vec<u16>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Service {
    pub name: String,
    pub run: String,
    pub ready: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub name: String,
    pub run: String,
    #[serde(default = "step_seconds")]
    pub timeout_seconds: u64,
    #[serde(default)]
    pub paths: Vec<String>,
    #[serde(default)]
    pub when: When,
    #[serde(default)]
    pub exclusive: bool,
    #[serde(default = "yes")]
    pub confined: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum When {
    #[default]
    Always,
    Merge,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BuildStep {
    pub name: String,
    pub kind: BuildKind,
    pub run: Option<String>,
    pub output: Option<String>,
    pub serve: Option<String>,
    /// An Xcode project or workspace, and its scheme, for a TestFlight build that has no `run`.
    pub project: Option<String>,
    pub scheme: Option<String>,
    /// Unverified work may reach other testers than the owner.
    #[serde(default)]
    pub other_testers: bool,
    #[serde(default = "step_seconds")]
    pub timeout_seconds: u64,
    #[serde(default)]
    pub exclusive: bool,
    #[serde(default = "yes")]
    pub confined: bool,
}

impl BuildStep {
    /// It makes an Xcode archive, from which Crossing exports the `.ipa`.
    pub fn is_exported(&self) -> bool {
        let is_archive = |output: &str| output.trim_end_matches('/').ends_with(".xcarchive");
        self.kind == BuildKind::Testflight && self.output.as_deref().is_none_or(is_archive)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum BuildKind {
    Web,
    Apk,
    Testflight,
}

impl BuildKind {
    /// The phone gets it from the desktop, so it is gone when its output is.
    pub fn is_tried_from_the_desktop(self) -> bool {
        matches!(self, Self::Web | Self::Apk)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub parallel: u32,
    pub attempts: u32,
    pub attempt_seconds: u64,
    pub goal_seconds: u64,
    pub goal_usd: f64,
    pub goal_tokens: u64,
    pub daily_tokens: Option<u64>,
    pub silence_seconds: u64,
    /// A preview's server is stopped when nobody has used it for this long.
    pub preview_seconds: u64,
    /// Work waits while the disk has less than this free.
    pub free_disk_mb: u64,
    /// For the outputs of all the builds together, and for any one.
    pub builds_mb: u64,
}

impl Limits {
    pub fn builds_bytes(&self) -> u64 {
        self.builds_mb.saturating_mul(1 << 20)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            parallel: 3,
            attempts: 3,
            attempt_seconds: 2700,
            goal_seconds: 28_800,
            goal_usd: 50.0,
            goal_tokens: 50_000_000,
            daily_tokens: None,
            silence_seconds: 1200,
            preview_seconds: 600,
            free_disk_mb: 1024,
            builds_mb: 4096,
        }
    }
}

/// How long a step may take when nothing says otherwise.
pub const STEP_SECONDS: u64 = 900;

fn step_seconds() -> u64 {
    STEP_SECONDS
}

fn yes() -> bool {
    true
}
