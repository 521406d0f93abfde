//! One run's assignment, with a folder of its own inside the cell.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use crossing_model::{AgentConfig, Code, FeatureId, MAX_PLAN_BYTES, Problem, Reporter, Role};
use crossing_sandbox::{Cell, Process, read_untrusted, write_untrusted};
use image::ImageFormat;
use tempfile::TempDir;

use crate::own::mcp::{Server, named_servers};
use crate::prompt::{self, Attached};
use crate::{Assignment, Ending, Environment};

const REPORT: &str = "report.json";

pub struct Setting<'a> {
    pub environment: &'a Environment,
    pub config: &'a AgentConfig,
    pub cell: &'a Cell,
    pub assignment: Assignment<'a>,
    pub reporter: Reporter,
    pub pictures: Vec<Picture>,
    pub servers: Vec<Server>,
    /// Those that `env` names.
    variables: Vec<(&'a str, &'a str)>,
    /// Removed when the run ends, so that no later process in the cell finds a login there.
    folder: TempDir,
}

pub struct Picture {
    pub name: String,
    pub bytes: Vec<u8>,
    pub media_type: &'static str,
    /// As the agent sees it.
    pub path: PathBuf,
}

impl Picture {
    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }
}

impl<'a> Setting<'a> {
    pub fn new(
        environment: &'a Environment,
        config: &'a AgentConfig,
        cell: &'a Cell,
        mut assignment: Assignment<'a>,
        reporter: Reporter,
    ) -> Result<Self, Problem> {
        let (servers, variables) = (named_servers(environment, config)?, environment.named_by(config)?);
        let folder = tempfile::Builder::new().prefix("agent-").tempdir_in(cell.out()).map_err(unwritable)?;
        std::fs::create_dir(folder.path().join("shots")).map_err(unwritable)?;
        let pictures = std::mem::take(&mut assignment.pictures);
        let mut setting = Self {
            environment,
            config,
            cell,
            assignment,
            reporter,
            pictures: Vec::new(),
            servers,
            variables,
            folder,
        };
        for ((name, bytes), number) in pictures.into_iter().zip(1..) {
            let format = image::guess_format(&bytes).unwrap_or(ImageFormat::Png);
            let path = setting.write(&format!("pictures/{number}.{}", format.extensions_str()[0]), &bytes)?;
            setting.pictures.push(Picture { name, bytes, media_type: format.to_mime_type(), path });
        }
        Ok(setting)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// A file of the run's folder, as the agent sees it.
    pub fn inside(&self, name: &str) -> PathBuf {
        self.cell.inside(self.folder().join(name))
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<PathBuf, Problem> {
        write_untrusted(self.folder(), name, bytes).map_err(unwritable)?;
        Ok(self.inside(name))
    }

    /// The prompt, ended by what is known only now: where the pictures are, and the file for the answer, if any.
    pub fn prompt(&self, answer_file: Option<&Path>) -> String {
        let attached =
            self.pictures.iter().map(|picture| Attached { name: &picture.name, path: &picture.path });
        format!("{}\n{}", self.assignment.prompt, prompt::closing(&attached.collect::<Vec<_>>(), answer_file))
    }

    /// The owner's `run` after `prelude`, with a prompt that asks for the answer in a file.
    pub fn owners_command(&self, prelude: &str) -> (Process, String) {
        let run = self.config.run.as_deref().expect("a parsed config gives this kind its `run`");
        let (process, report) = (self.cell.shell(format!("{prelude}{run}")), self.inside(REPORT));
        (process.env("CROSSING_REPORT", &report), self.prompt(Some(&report)))
    }

    /// What is in that file, if it is there.
    pub fn written_answer(&self) -> Option<Ending> {
        match read_untrusted(self.folder(), REPORT, MAX_PLAN_BYTES as u64) {
            Ok(bytes) => Some(Ending::Answered(crossing_model::lossy_text(&bytes))),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => Some(Ending::Failed(format!("$CROSSING_REPORT cannot be read: {error}."))),
        }
    }

    /// The values of `env` and of the MCP servers that may be secret. A path or a bare address is not.
    pub fn secrets(&self) -> impl Iterator<Item = String> {
        let values = self.variables.iter().map(|(_, value)| *value);
        let is_place =
            |value: &str| value.starts_with('/') || value.starts_with("http") && !value.contains(['@', '?']);
        let all = values.chain(self.servers.iter().flat_map(Server::secrets));
        all.filter(move |value| !is_place(value)).map(str::to_owned)
    }

    /// The JSON Schema of the answer, in the strict subset that both vendors take.
    pub fn schema(&self) -> &'static str {
        match self.assignment.role {
            Role::Planner => include_str!("../schemas/plan.json"),
            Role::Maker => include_str!("../schemas/report.json"),
            Role::Ask => include_str!("../schemas/ask.json"),
            Role::Reviewer(_) => include_str!("../schemas/review.json"),
        }
    }

    /// Adds what every kind of agent gets. Scenario commands need the services and `$CROSSING_SHOTS`.
    pub fn complete(&self, process: Process) -> Process {
        let Assignment { role, feature, attempt, timeout, .. } = self.assignment;
        let process =
            if matches!(role, Role::Planner | Role::Ask) { process } else { process.with_services() };
        let process = self.servers.iter().fold(process, |process, server| server.open(process));
        let process = self.config.hosts.iter().fold(process, Process::host);
        let process =
            self.variables.iter().fold(process, |process, (name, value)| process.secret(name, value));
        process
            .env("CROSSING_ROLE", role.to_string())
            .env("CROSSING_FEATURE", feature.map_or("", FeatureId::as_str))
            .env("CROSSING_ATTEMPT", attempt.to_string())
            .env("CROSSING_SHOTS", self.inside("shots"))
            .timeout(timeout)
            .reporter(self.reporter.clone())
    }
}

pub fn unwritable(error: io::Error) -> Problem {
    Problem::new(Code::Environment, format!("The agent's files could not be written: {error}."))
        .hint("Check that the disk has room and that Crossing's home is writable.")
}
