//! Codex, through `codex exec --json`, with a `CODEX_HOME` of its own.

mod events;
pub mod login;
mod rollout;
mod wire;

use std::ffi::OsString;
use std::time::Duration;

use crossing_model::{Problem, Usage};
use crossing_sandbox::Output;
use serde_json::json;

use self::events::Events;
use self::login::Login;
use self::rollout::Rollout;
use crate::agent::{Agent, Effect, Launch};
use crate::own::Copy;
use crate::own::mcp::{Server, Transport, unusable_server};
use crate::setting::Setting;
use crate::{Ending, Vendor};

const VENDOR: Vendor = Vendor::Codex;

const BASE_URL: &str = "OPENAI_BASE_URL";

pub struct Codex {
    events: Events,
    rollout: Rollout,
    _own: Copy,
}

impl Agent for Codex {
    const METER: Option<Duration> = Some(Duration::from_secs(1));

    async fn prepare(setting: &Setting<'_>) -> Result<(Self, Launch), Problem> {
        let environment = setting.environment;
        setting.write("codex/config.toml", config(environment.get(BASE_URL), &setting.servers))?;
        let process =
            setting.cell.command("codex", arguments(setting)?).env("CODEX_HOME", setting.inside("codex"));
        let (process, host, secrets) = match login::find(environment)?.0 {
            Login::Key(key) => (process.secret("CODEX_API_KEY", &key), "api.openai.com", vec![key]),
            Login::ChatGpt(tokens) => {
                setting.write("codex/auth.json", tokens.auth_file())?;
                (process, "chatgpt.com", vec![tokens.access_token, tokens.id_token])
            }
        };
        let own = Copy::make(VENDOR, setting).await?;
        let launch = Launch {
            process: environment.open_api(own.show(process), BASE_URL, host)?,
            opening: vec![Effect::Write(setting.prompt(None)), Effect::CloseInput],
            secrets,
        };
        Ok((
            Self {
                events: Events::default(),
                rollout: Rollout::new(setting.cell.out().to_owned(), setting.folder().join("codex/sessions")),
                _own: own,
            },
            launch,
        ))
    }

    fn hear(&mut self, line: &str) -> Vec<Effect> {
        self.events.hear(line)
    }

    fn usage(&mut self) -> Usage {
        self.rollout.read(|line| self.events.hear_rollout(line));
        self.events.usage
    }

    fn ending(self, setting: &Setting, output: &Output) -> Option<Result<Ending, Problem>> {
        self.events.ending(&jiff::ZonedDateTime::now()).or_else(|| {
            let said = output.text();
            let (_, failed) = said.split_once("required MCP servers failed to initialize")?;
            let server = setting.servers.iter().find(|it| failed.contains(&format!(" {}:", it.name)))?;
            Some(Err(unusable_server(&server.name, "did not start")))
        })
    }
}

fn arguments(setting: &Setting) -> Result<Vec<OsString>, Problem> {
    // Its own sandbox keeps `.git` read-only, and cannot start inside Seatbelt. Crossing's is around it.
    let fixed = ["exec", "--json", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox"];
    let mut arguments = Vec::from(fixed.map(OsString::from));
    for picture in &setting.pictures {
        arguments.extend(["--image".into(), picture.path.clone().into()]);
    }
    arguments.extend(setting.config.model.iter().map(|model| format!("--model={model}").into()));
    arguments.extend([
        "--output-schema".into(),
        setting.write("schema.json", setting.schema())?.into(),
        "-".into(),
    ]);
    Ok(arguments)
}

fn config(base_url: Option<&str>, servers: &[Server]) -> String {
    let mut config = toml::toml! {
        check_for_update_on_startup = false
        cli_auth_credentials_store = "file"
        // A login shell would reset PATH, and lose the toolchains.
        allow_login_shell = false
        // The prompt has AGENTS.md from the target branch. The checkout's may be another agent's work.
        project_doc_max_bytes = 0
        // It runs at the vendor, past the allowed hosts.
        web_search = "disabled"

        // A subagent keeps its own count of tokens, which Crossing does not read.
        [agents]
        enabled = false

        [analytics]
        enabled = false

        [features]
        unbounded_connection_retries = false
        plugins = false
        apps = false
        hooks = false
        image_generation = false

        [shell_environment_policy]
        exclude = ["CODEX_API_KEY"]
    };
    if let Some(base_url) = base_url {
        config.extend(toml::toml! {
            model_provider = "gateway"
            // It asks about the account there, and may reach no other host.
            chatgpt_base_url = base_url

            [model_providers.gateway]
            name = "gateway"
            base_url = base_url
            wire_api = "responses"
            requires_openai_auth = true
            // The stream's retries already repeat the request.
            request_max_retries = 0
        });
    }
    let servers: toml::Table = servers.iter().map(|it| (it.name.clone(), server(it))).collect();
    config.insert("mcp_servers".to_owned(), servers.into());
    config.to_string()
}

fn server(server: &Server) -> toml::Value {
    let mut entry = match &server.transport {
        Transport::Stdio { command, args, env } => {
            // Codex gives a server few variables, and without these it would have no network.
            let way_out = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"];
            json!({"command": command.to_string_lossy(), "args": args, "env": env, "env_vars": way_out})
        }
        Transport::Http { url, headers, .. } => json!({"url": url, "http_headers": headers}),
    };
    entry["required"] = true.into();
    // In a fresh home, `npx` and `uvx` download the server first.
    entry["startup_timeout_sec"] = 120.into();
    for (key, tools) in &server.tool_limits {
        entry[key] = json!(tools);
    }
    toml::Value::try_from(entry).expect("it has no null")
}
