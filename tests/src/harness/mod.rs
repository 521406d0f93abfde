//! An owner's desk in a temporary folder: a real repository, the real binary and its daemon. Only the agent is
//! scripted.

#[allow(dead_code, reason = "the benchmarks use the rest")]
mod api;
mod browser;
mod caps;
mod clock;
mod goals;
mod history;
mod outside;
mod plan;
mod repository;
pub mod schema;
#[allow(dead_code, reason = "the benchmarks use the rest")]
pub mod usage;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub use api::Api;
pub use browser::{Browser, invitation};
pub use history::real_sized_feature;
pub use outside::outside;
pub use plan::{feature, plans};
use serde_json::Value;
use tempfile::TempDir;

/// Far longer than anything takes, so that only a hang reaches it.
pub const PATIENCE: Duration = Duration::from_secs(240);

/// A program of this workspace: from the folder that `CROSSING_TEST_BINARIES` names, or built beside the test binary.
pub fn binary(name: &str) -> PathBuf {
    let path = match std::env::var_os("CROSSING_TEST_BINARIES") {
        Some(folder) => Path::new(&folder).join(name),
        None => std::env::current_exe().unwrap().parent().unwrap().with_file_name(name),
    };

    assert!(path.is_file(), "{} is not built. Run the tests with `make test`.", path.display());
    path
}

/// Waits until `probe` has something.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(40));
    }
}

#[track_caller]
pub fn says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// Another process writes it. A file that this one has had open can still be open in another test's fork, and is
/// then too busy to run.
pub fn write_program(path: impl AsRef<Path>, text: &str) {
    let write = r#"printf %s "$1" >"$0" && chmod 755 "$0""#;
    Ran::of(Command::new("sh").args(["-c", write]).arg(path.as_ref()).arg(text)).ok();
}

#[derive(Debug)]
pub struct Ran {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            exit: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.exit, 0, "{}\n{}", self.stdout, self.stderr);
        self.stdout
    }
}

pub struct Desk {
    pub folder: TempDir,
    /// `$CROSSING_HOME`.
    pub home: PathBuf,
    /// Where commands run.
    pub repo: PathBuf,
    /// Added to the otherwise clean environment of every command, and so of the daemon.
    pub env: Vec<(String, String)>,
    daemon: Option<Child>,
    cpu_cap: Option<u32>,
}

impl Desk {
    /// An empty repository on `main`, and no daemon yet.
    pub fn empty() -> Self {
        let folder = tempfile::Builder::new().prefix("crossing-").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (home, repo) = (root.join("state"), root.join("my project"));
        for folder in [&repo, &root.join("owner"), &root.join("scripts")] {
            fs::create_dir(folder).unwrap();
        }
        // A newer git would go on with its maintenance in the background after each commit.
        let settings = "[user]\nname = Owner\nemail = owner@example.invalid\n[maintenance]\nauto = false\n";
        fs::write(root.join("owner/.gitconfig"), settings).unwrap();
        let desk = Self { folder, home, repo, env: Vec::new(), daemon: None, cpu_cap: None };
        desk.git(&["init", "-q", "-b", "main"]);
        desk
    }

    /// A registered project with a scripted agent. Its one check is `check.sh`, which passes.
    pub fn new() -> Self {
        Self::with_config("")
    }

    /// The same, with `more` at the end of `crossing.toml`.
    pub fn with_config(more: &str) -> Self {
        Self::empty().start_project(more)
    }

    /// The bundled sample as a registered project, with an agent that does not pause.
    pub fn sample() -> Self {
        let mut desk = Self::empty();
        let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/../sample/.");
        Ran::of(desk.command("cp").args(["-R", sample, "."])).ok();
        let config = desk.read("crossing.toml").unwrap().replace("--pace 700", "--pace 0");
        desk.commit(&[("crossing.toml", &config)], "Pantry");
        desk.serve();
        desk.ok(&["init"]);
        desk
    }

    pub fn start_project(mut self, more: &str) -> Self {
        self.configure(more);
        self.commit(&[("README.md", "# A project\n"), ("check.sh", "test ! -e broken\n")], "Start");
        self.serve();
        self.ok(&["init"]);
        self
    }

    pub fn configure(&self, more: &str) {
        let scripts = self.scripts();
        let scripts = scripts.display();
        self.script("agent", include_str!("agent.sh"));
        let config = format!(
            "review = []\n[agent]\nkind = \"command\"\nrun = \"sh {scripts}/agent.sh\"\n\
             [sandbox]\nread = [\"{scripts}\"]\n[[check]]\nname = \"tests\"\nrun = \"sh check.sh\"\n{more}"
        );
        self.write("crossing.toml", &config);
    }

    /// Outside the repository, and readable in the sandbox.
    pub fn scripts(&self) -> PathBuf {
        self.home.with_file_name("scripts")
    }

    /// What the agent does for `who`: a feature's id or another role, with `.N` for attempt N alone. See `agent.sh`.
    pub fn script(&self, who: &str, script: &str) {
        // An agent that starts meanwhile must not find it empty.
        let [aside, path] = ["new", "sh"].map(|ending| self.scripts().join(format!("{who}.{ending}")));
        fs::write(&aside, script).and_then(|()| fs::rename(aside, path)).unwrap();
    }

    /// Lets go whoever has called `gate NAME`.
    pub fn open_gate(&self, name: &str) {
        fs::write(self.scripts().join(format!("{name}.gate")), "").unwrap();
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.repo).stdin(Stdio::null());
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("LANG", "C.UTF-8");
        command.env("HOME", self.home.with_file_name("owner")).env("CROSSING_HOME", &self.home);
        // So that no test keeps the machine that runs it awake.
        command.env("DBUS_SYSTEM_BUS_ADDRESS", format!("unix:path={}/no-bus", self.folder.path().display()));
        // Nor does any find that machine's Tailscale.
        command.env("CROSSING_TAILSCALE_SOCKET", self.home.with_file_name("tailscaled.sock"));
        command.env("GIT_CONFIG_NOSYSTEM", "1").envs(self.env.iter().cloned());
        command
    }

    /// Starts the daemon as this desk's child, and returns its address.
    pub fn serve(&mut self) -> String {
        let mut serve = self.crossing();
        serve.arg("serve");
        self.serve_by(serve)
    }

    /// The same, by a command that becomes the daemon.
    pub fn serve_by(&mut self, mut serve: Command) -> String {
        let log = fs::File::options().create(true).append(true).open(self.log()).unwrap();
        let daemon = self.daemon.insert(serve.stdout(Stdio::piped()).stderr(log).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(daemon.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        line.trim().strip_prefix("listening on ").expect("the daemon starts").to_owned()
    }

    /// `kill -9`.
    pub fn kill_daemon(&mut self) {
        let mut daemon = self.daemon.take().expect("the desk has started a daemon");
        daemon.kill().unwrap();
        daemon.wait().unwrap();
    }

    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub fn daemon_id(&self) -> u32 {
        self.daemon.as_ref().expect("the desk has started a daemon").id()
    }

    #[cfg(target_os = "linux")]
    pub fn logged(&self, text: &str) -> bool {
        fs::read_to_string(self.log()).unwrap().contains(text)
    }

    pub fn log(&self) -> PathBuf {
        self.home.with_file_name("daemon.log")
    }

    /// The daemon's own, whose writes it waits for.
    pub fn database(&self) -> rusqlite::Connection {
        let database = rusqlite::Connection::open(self.home.join("crossing.db")).unwrap();
        database.busy_timeout(PATIENCE).unwrap();
        database
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(self.crossing().args(args))
    }

    pub fn run_with_input(&self, args: &[&str], input: &str) -> Ran {
        let path = self.home.with_file_name("input");
        fs::write(&path, input).unwrap();
        Ran::of(self.crossing().args(args).stdin(fs::File::open(path).unwrap()))
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        self.run(args).ok()
    }

    /// The error of a command that must fail with exit 1.
    #[track_caller]
    pub fn refused(&self, args: &[&str]) -> String {
        let ran = self.run(args);
        assert_eq!(ran.exit, 1, "{ran:?}");
        ran.stderr
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[args, &["--json"]].concat())).unwrap()
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("daemon log:\n{}", fs::read_to_string(self.log()).unwrap_or_default());
        }
        if self.daemon.is_some() {
            self.kill_daemon();
        }
        // A command may have started a daemon of its own.
        let _ = self.command(binary("crossing")).current_dir(self.folder.path()).arg("shutdown").output();
    }
}
