//! Bernstein, unpatched and set for its best time, on the same ten features.
//!
//! Each run is this program again, as process 1 of namespaces that hold only loopback. So nothing of Bernstein's
//! reaches the network, is left out of the count, or outlives the run.

use std::fs;
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::features::{FEATURES, PARALLEL, merged, names, repository};
use super::installed;
use crate::harness::{Desk, Ran, eventually, usage};
use crate::table::{median, timed};

/// The argument that makes this program one run.
pub const INSIDE: &str = "--inside-bernstein";
const RUNS: usize = 3;
/// On a busy machine it may never merge them all. Such a run is left out, which is to its advantage.
const TRIES: usize = 5;
const LIMIT: Duration = Duration::from_secs(90);
/// Its default, which the agent's script names too.
const PORT: u16 = 8052;
const TOKEN: &str = "only-for-this-benchmark";
/// It starts two agents of one provider in 10 s and fails the tasks beyond that, so each role names its own.
const ROLES: [&str; 4] = ["backend", "frontend", "qa", "devops"];
const CHECK: &str = "#!/bin/sh\ntest -s 1.md && echo passed >>\"$HOME/checks\"\n";

const ENVIRONMENT: [(&str, &str); 7] = [
    ("BERNSTEIN_ALLOW_MERGE_TO_DEFAULT_BRANCH", "1"),
    ("BERNSTEIN_AUTH_TOKEN", TOKEN),
    ("BERNSTEIN_BIND_HOST", "127.0.0.1"),
    ("BERNSTEIN_OFFLINE", "1"),
    ("BERNSTEIN_TELEMETRY", "0"),
    ("BERNSTEIN_UPDATE_CHECK", "0"),
    ("DO_NOT_TRACK", "1"),
];

#[derive(Serialize, Deserialize)]
pub struct Figures {
    /// From the launch until its server listens.
    pub start: Duration,
    /// From the launch until `main` has every feature.
    pub wall: Duration,
    pub cpu: Duration,
    pub status: Duration,
    pub idle_pss: u64,
}

/// Medians, measured when they are first asked for.
pub fn figures() -> &'static Figures {
    static FIGURES: OnceLock<Figures> = OnceLock::new();
    FIGURES.get_or_init(|| {
        let runs: Vec<Figures> = (0..TRIES).filter_map(|_| isolated()).take(RUNS).collect();
        assert!(!runs.is_empty(), "no run of Bernstein merged every feature");
        Figures {
            start: median(runs.iter().map(|run| run.start)),
            wall: median(runs.iter().map(|run| run.wall)),
            cpu: median(runs.iter().map(|run| run.cpu)),
            status: median(runs.iter().map(|run| run.status)),
            idle_pss: median(runs.iter().map(|run| run.idle_pss)),
        }
    })
}

fn isolated() -> Option<Figures> {
    let scratch = tempfile::tempdir().unwrap();
    let mut bwrap = Command::new("bwrap");
    bwrap.args(["--unshare-net", "--unshare-pid", "--as-pid-1", "--die-with-parent"]);
    bwrap.args(["--dev-bind", "/", "/", "--proc", "/proc"]).arg(std::env::current_exe().unwrap());
    serde_json::from_str(&Ran::of(bwrap.arg(INSIDE).env("TMPDIR", scratch.path())).ok()).unwrap()
}

/// Prints one run's figures. The kernel then ends all that it started.
pub fn inside() -> ! {
    println!("{}", serde_json::to_string(&measure(&prepare())).unwrap());
    std::process::exit(0)
}

#[expect(clippy::zombie_processes, reason = "a run that is given up ends with its namespace")]
fn measure(desk: &Desk) -> Option<Figures> {
    let bernstein = || desk.command(installed("python/bin/bernstein"));
    let mut launch = bernstein();
    launch.arg("run").arg(desk.scripts().join("plan.yaml"));
    launch.args(["--auto-approve", "--cli", "generic", "--model", "scripted"]).stdout(Stdio::null());
    // Without this program's own, which polls.
    let cpu = || usage::cpu(1).saturating_sub(usage::own_cpu(1));

    let (began, cpu_before) = (Instant::now(), cpu());
    let mut launcher = launch.spawn().unwrap();
    eventually("Bernstein's server", || TcpStream::connect((Ipv4Addr::LOCALHOST, PORT)).ok());
    let start = began.elapsed();
    // Or it ends with the last task, and has no idle figure.
    let hold =
        ["--fail", "--oauth2-bearer", TOKEN, "--json", r#"{"reason": "benchmark", "ttl_seconds": 600}"#];
    Ran::of(desk.command("curl").args(hold).arg(format!("http://127.0.0.1:{PORT}/orchestrator/holds"))).ok();
    let mut seen = None;
    eventually("Bernstein's merges", || {
        let head = desk.read(".git/refs/heads/main");
        let is_done = std::mem::replace(&mut seen, head) != seen && merged(desk) == FEATURES;
        (is_done || began.elapsed() > LIMIT).then_some(is_done)
    })
    .then_some(())?;
    let (wall, cpu) = (began.elapsed(), cpu() - cpu_before);
    assert!(desk.home.with_file_name("owner/checks").exists(), "Bernstein ran no check");

    launcher.wait().unwrap();
    let earlier = usage::tree(1).split_off(1);
    let status = timed(|| drop(Ran::of(bernstein().arg("status")).ok()));
    // Those that have stayed meanwhile: its server, its orchestrator and its watchdog.
    let idle_pss = earlier.into_iter().filter(|process| usage::is_running(*process)).map(usage::pss).sum();
    Some(Figures { start, wall, cpu, status, idle_pss })
}

/// JSON is YAML too.
fn prepare() -> Desk {
    let providers = ROLES.map(|role| (role.to_owned(), json!({ "provider": role, "model": "scripted" })));
    let check =
        json!({ "name": "tests", "required": true, "condition": "always", "command_override": "check" });
    let config = json!({
        "goal": "Write the files",
        "cli": "generic",
        "model": "scripted",
        "max_agents": PARALLEL,
        "role_model_policy": serde_json::Map::from_iter(providers),
        "internal_llm_provider": "none",
        "evolution_enabled": false,
        "orchestration": { "test_followup": false },
        "quality_gates": { "cache_enabled": false, "pipeline": [check] },
        // The shortest that is no busy loop. The default is 3.
        "tuning": { "orchestrator": { "tick_interval_s": 1 } },
    });
    let mut desk =
        repository(&[("bernstein.yaml", &config.to_string()), (".gitignore", ".sdd/\n.claude/\n")]);

    let scripts = desk.scripts();
    // It gives one agent two tasks of a role.
    let roles = ROLES.iter().flat_map(|role| [role, role]).cycle();
    let steps = names(FEATURES).into_iter().zip(roles).map(|(name, role)| {
        let file = format!("{name}.txt");
        json!({ "title": format!("Write {file}"), "role": role, "files": [file], "scope": "small", "complexity": "low" })
    });
    let plan =
        json!({ "name": "bench", "stages": [{ "name": "write", "steps": steps.collect::<Vec<_>>() }] });
    fs::write(scripts.join("plan.yaml"), plan.to_string()).unwrap();
    // It looks for `generic`, and runs `generic-cli`.
    let agent = include_str!("bernstein-agent.sh");
    for (name, script) in [("generic", agent), ("generic-cli", agent), ("check", CHECK)] {
        fs::write(scripts.join(name), script).unwrap();
        fs::set_permissions(scripts.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    // With an empty catalogue of agents that is fresh, it does not try to clone one.
    let catalogues = desk.home.with_file_name("owner/.bernstein/catalogs");
    fs::create_dir_all(catalogues.join("agency")).unwrap();
    fs::write(catalogues.join("agency/agents.lock"), "{}").unwrap();
    fs::write(catalogues.join(".agency.synced"), "").unwrap();

    // Not the owner's PATH, where it would find real agents.
    let path = format!("{}:{}:/usr/bin:/bin", scripts.display(), installed("python/bin").display());
    desk.env.extend(ENVIRONMENT.map(|(name, value)| (name.into(), value.into())));
    desk.env.extend([("PATH".into(), path), ("TMPDIR".into(), desk.folder.path().display().to_string())]);
    desk
}
