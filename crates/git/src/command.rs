//! One run of git on the desktop.

use std::env;
use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStdout, Command};

use crate::error::environment;
use crate::{Error, Result};

/// Set for every run. Hooks and file monitors can be files that an agent wrote.
const CONFIG: [&str; 3] = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "submodule.recurse=false"];

const ENV: [(&str, &str); 6] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("LC_ALL", "C"),
];

/// Keeps out the configuration and attributes of the system and of the home folder.
pub(crate) const ISOLATION: [(&str, &str); 3] =
    [("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_ATTR_NOSYSTEM", "1")];

/// Git's other variables describe whichever repository the daemon happened to be started from.
const OWNERS_VARIABLES: [&str; 5] =
    ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH", "GIT_LFS_SKIP_SMUDGE"];

pub(crate) struct Git {
    command: Command,
    name: &'static str,
    place: PathBuf,
    config: Vec<String>,
    args: Vec<std::ffi::OsString>,
    input: Vec<u8>,
}

impl Git {
    /// With the owner's environment and configuration.
    pub fn as_owner(place: &Path, name: &'static str) -> Self {
        let mut command = Command::new(find_program("git").unwrap_or_else(|| "git".into()));
        for (key, _) in env::vars_os() {
            if key.to_str().is_some_and(|key| key.starts_with("GIT_") && !OWNERS_VARIABLES.contains(&key)) {
                command.env_remove(key);
            }
        }
        command.current_dir(place).envs(ENV).kill_on_drop(true);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let config = CONFIG.map(String::from).into();
        Self { command, name, place: place.to_owned(), config, args: Vec::new(), input: Vec::new() }
    }

    /// With nothing of the owner's but their `PATH`.
    pub fn isolated(place: &Path, git_dir: &Path, name: &'static str) -> Self {
        let mut git = Self::as_owner(place, name);
        git.command
            .env_clear()
            .envs(ENV)
            .envs(ISOLATION)
            .envs(env::var_os("PATH").map(|path| ("PATH", path)));
        git.env("GIT_DIR", git_dir)
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Each setting is `key=value`.
    pub fn config(mut self, settings: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.config.extend(settings.into_iter().map(Into::into));
        self
    }

    pub fn env(mut self, key: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(key, value);
        self
    }

    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.command.stdin(Stdio::piped());
        self.input = bytes.into();
        self
    }

    pub fn input_file(mut self, file: File) -> Self {
        self.command.stdin(file);
        self
    }

    pub async fn run(self) -> Result<Vec<u8>> {
        self.output().await?.ok()
    }

    pub async fn line(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run().await?).trim_end().to_owned())
    }

    /// For a command whose failure may be an answer.
    pub async fn output(mut self) -> Result<Output<Vec<u8>>> {
        let input = std::mem::take(&mut self.input);
        self.pipe(input.as_slice()).await
    }

    /// As [`Self::output`], with an input too big to hold. Call [`Self::input`] first.
    pub async fn pipe(self, input: impl AsyncRead + Unpin) -> Result<Output<Vec<u8>>> {
        let (running, mut stdout) = self.spawn()?;
        let mut bytes = Vec::new();
        let (output, read) = tokio::join!(running.finish(input), stdout.read_to_end(&mut bytes));
        let output = output?;
        read.map_err(Error::io(&output.place))?;
        Ok(output.with(bytes))
    }

    /// Hands the output to `read` as it comes.
    pub async fn stream<T, F: Future<Output = T>>(
        mut self,
        read: impl FnOnce(ChildStdout) -> F,
    ) -> Result<Output<T>> {
        let input = std::mem::take(&mut self.input);
        let (running, stdout) = self.spawn()?;
        let (output, value) = tokio::join!(running.finish(input.as_slice()), read(stdout));
        Ok(output?.with(value))
    }

    fn spawn(mut self) -> Result<(Running, ChildStdout)> {
        for setting in &self.config {
            self.command.args(["-c", setting]);
        }
        let mut child = self.command.arg(self.name).args(&self.args).spawn().map_err(|error| {
            match find_program("git") {
                Some(_) => Error::io(&self.place)(error),
                None => environment("Git is not installed.", "Install git 2.39 or newer.").into(),
            }
        })?;
        let stdout = child.stdout.take().expect("stdout is piped");
        Ok((Running { child, name: self.name, place: self.place }, stdout))
    }
}

struct Running {
    child: Child,
    name: &'static str,
    place: PathBuf,
}

impl Running {
    async fn finish(mut self, mut input: impl AsyncRead + Unpin) -> Result<Output<()>> {
        let stdin = self.child.stdin.take();
        let feed = async move {
            if let Some(mut stdin) = stdin {
                // If git stops reading, its exit status says why.
                let _ = tokio::io::copy(&mut input, &mut stdin).await;
                let _ = stdin.shutdown().await;
            }
        };
        let ((), ended) = tokio::join!(feed, self.child.wait_with_output());
        let ended = ended.map_err(Error::io(&self.place))?;
        let detail = complaint(&ended.stderr).unwrap_or_else(|| ended.status.to_string());
        Ok(Output { value: (), status: ended.status, detail, name: self.name, place: self.place })
    }
}

pub(crate) struct Output<T> {
    pub value: T,
    pub status: ExitStatus,
    detail: String,
    name: &'static str,
    place: PathBuf,
}

impl<T> Output<Result<T>> {
    /// The error of whichever failed first: git dies of a broken pipe when its reader gives up.
    pub fn flatten(self) -> Result<T> {
        if self.status.code().is_none() && self.value.is_err() { self.value } else { self.ok()? }
    }
}

impl<T> Output<T> {
    pub fn ok(self) -> Result<T> {
        if self.status.success() { Ok(self.value) } else { Err(self.error()) }
    }

    /// For a command that says "no" by exiting 1.
    pub fn answer(self) -> Result<(bool, T)> {
        match self.status.code() {
            Some(code @ (0 | 1)) => Ok((code == 0, self.value)),
            _ => Err(self.error()),
        }
    }

    fn error(self) -> Error {
        Error::Git { command: self.name, place: self.place, detail: self.detail }
    }

    fn with<U>(self, value: U) -> Output<U> {
        Output { value, status: self.status, detail: self.detail, name: self.name, place: self.place }
    }
}

/// The first few lines of what git wrote to standard error, without its advice.
pub(crate) fn complaint(stderr: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(stderr);
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with("hint:"));
    let lines = lines.map(|line| line.trim_start_matches("fatal: ").trim_start_matches("error: "));
    Some(lines.take(4).collect::<Vec<_>>().join("; ")).filter(|detail| !detail.is_empty())
}

/// The fields of an output made with `-z`.
pub(crate) fn fields(output: &[u8]) -> impl Iterator<Item = String> {
    output
        .split(|&byte| byte == 0)
        .filter(|field| !field.is_empty())
        .map(|field| String::from_utf8_lossy(field).into())
}

/// Relative entries of `PATH` are passed over: they would be looked up among an agent's files.
pub(crate) fn find_program(name: &str) -> Option<PathBuf> {
    let dirs: Vec<_> = env::split_paths(&env::var_os("PATH")?).filter(|dir| dir.is_absolute()).collect();
    crossing_sandbox::find_program(&dirs, name)
}
