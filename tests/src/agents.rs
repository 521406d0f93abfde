//! Each kind of agent in the real sandbox. Claude Code and Codex are the real CLIs, talking to a loopback model.

mod acp;
mod command;
mod logins;
mod own;
mod progress;
mod vendors;

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crossing_agents::{Assignment, Ending, Environment, Listener};
use crossing_model::{Activity, AgentConfig, AgentKind, Problem, Role, Usage};
use crossing_sandbox::{Cell, Policy, Sandbox};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::watch;

use crate::harness::{PATIENCE, binary};
use crate::loopback_model::{KEY, LoopbackModel, Step};

/// One agent with a scratch owner, whose environment has nothing but what the test gives it.
struct Rig {
    config: AgentConfig,
    model: LoopbackModel,
    env: Vec<(String, String)>,
    policy: Policy,
    prompt: String,
    pictures: Vec<(String, Vec<u8>)>,
    timeout: Duration,
    silence: Duration,
    max_usd: Option<f64>,
    activity: Arc<Mutex<Vec<Activity>>>,
    usage: watch::Sender<Usage>,
    folder: TempDir,
}

impl Rig {
    fn logged_out(kind: AgentKind, script: Vec<Step>) -> Self {
        let folder = tempfile::Builder::new().prefix("crossing 測試 ").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        ["owner", "state"].iter().for_each(|name| fs::create_dir(root.join(name)).unwrap());
        let model = LoopbackModel::start(move |_| script.clone());
        // Codex's default model is given other tools, which the scripts do not call.
        let pinned = (kind == AgentKind::Codex).then(|| "gpt-5.5".to_owned());
        let mut rig = Self {
            config: AgentConfig { kind, model: pinned, ..AgentConfig::default() },
            env: model.variables(),
            model,
            policy: Policy::create(&root.join("job")).unwrap(),
            prompt: "Greet the world.".to_owned(),
            pictures: Vec::new(),
            timeout: PATIENCE,
            silence: PATIENCE,
            max_usd: None,
            activity: Arc::default(),
            usage: watch::Sender::default(),
            folder,
        };
        if kind == AgentKind::Acp {
            // Otherwise it begins without an MCP server that takes a few seconds to start.
            let waits = "MCP_CONNECTION_NONBLOCKING=false MCP_CONNECT_TIMEOUT_MS=120000";
            rig.config.run =
                Some(format!("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 {waits} claude-agent-acp"));
            rig.config.env = ["ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"].map(str::to_owned).into();
            rig.policy.ports.push(rig.model.port);
        }
        rig.with("HOME", root.join("owner").to_str().unwrap())
    }

    fn new(kind: AgentKind, script: Vec<Step>) -> Self {
        Self::logged_out(kind, script).with("ANTHROPIC_API_KEY", KEY).with("CODEX_API_KEY", KEY)
    }

    fn with(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Writes a file under `owner`, the owner's home, or `job/work`, the checkout.
    fn write(&self, path: &str, text: impl ToString) -> PathBuf {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text.to_string()).unwrap();
        path
    }

    fn left(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.policy.work.join(name)).ok()
    }

    fn cell(&self) -> Cell {
        let sandbox = Sandbox::new(&self.folder.path().join("state"), binary("crossing"));
        sandbox.with_owner_env(self.env.clone()).cell(self.policy.clone())
    }

    async fn run(&self) -> Result<Ending, Problem> {
        let (activity, usage) = (self.activity.clone(), self.usage.clone());
        let listener = Listener {
            activity: Arc::new(move |heard| activity.lock().unwrap().push(heard)),
            usage: Arc::new(move |total| usage.send_modify(|usage| *usage = total)),
        };
        let assignment = Assignment {
            role: Role::Maker,
            feature: Some(&"greeting".into()),
            attempt: 2,
            prompt: self.prompt.clone(),
            pictures: self.pictures.clone(),
            timeout: self.timeout,
            silence: self.silence,
            max_usd: self.max_usd,
        };
        crossing_agents::run(
            &Environment::new(self.env.clone(), &self.folder.path().join("state")),
            &self.config,
            &self.cell(),
            assignment,
            &listener,
        )
        .await
    }

    async fn answer(&self) -> Value {
        match self.run().await {
            Ok(Ending::Answered(text)) => serde_json::from_str(&text).unwrap(),
            other => panic!("{other:?} after {:#?}", self.heard()),
        }
    }

    fn heard(&self) -> Vec<Activity> {
        self.activity.lock().unwrap().clone()
    }
}

fn report() -> Value {
    let claims = json!([{"run": "true", "exit": 0}, {"file": "hello.txt"}]);
    json!({"status": "implemented", "summary": "Greets.", "claims": claims, "extra_files": [], "notes": null})
}

fn shell(command: &str) -> Step {
    Step::Shell(command.to_owned())
}

/// Makes each `async fn(AgentKind)` a test of both CLIs.
macro_rules! for_both {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[tokio::test]
            async fn claude() {
                super::$name(crossing_model::AgentKind::Claude).await;
            }

            #[tokio::test]
            async fn codex() {
                super::$name(crossing_model::AgentKind::Codex).await;
            }
        }
    )*};
}
use for_both;
