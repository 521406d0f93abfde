//! The variables that a command starts with. None of the owner's is among them unless it is named here.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Process;
use crate::confine::{Confinement, bubblewrap};
use crate::kit::Kit;
use crate::toolchains::CHOOSERS;

const PLAIN: &[&str] = &["LANG", "LC_ALL", "TZ"];

/// A command that the daemon's proxy does not serve needs the owner's way out.
const PROXY: &[&str] = &[
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
];

/// What Xcode, the keychain and a simulator need to find the owner's session.
const SESSION: &[&str] =
    &["HOME", "USER", "LOGNAME", "TMPDIR", "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"];

/// Those of the daemon's variables, PATH and its session aside, that decide what a job gets.
pub fn owners_variables() -> impl Iterator<Item = &'static str> {
    PLAIN.iter().chain(CHOOSERS).chain(PROXY).copied().chain(crate::toolchains::variables())
}

/// Later entries override earlier ones.
pub fn of(process: &Process, kit: &Kit) -> Vec<(OsString, OsString)> {
    let (cell, confinement) = (&process.cell, process.confinement());
    let (owner, toolchains) = (&cell.0.sandbox.owner, &cell.0.toolchains);
    let (files, bin) = match confinement {
        Confinement::Bubblewrap => (Path::new(bubblewrap::KIT), Path::new(bubblewrap::BIN)),
        Confinement::Runtime | Confinement::None => (kit.files.as_path(), kit.bin.as_path()),
    };
    let home = cell.seen(confinement, cell.home());
    // What a job installs comes last, so that it cannot stand in for the owner's tools.
    let installed = [".local/bin", ".cargo/bin", "go/bin"].map(|dir| home.join(dir));
    let dirs = std::iter::once(bin).chain(toolchains.path.iter().chain(&installed).map(|dir| dir.as_path()));
    let path = dirs.map(Path::as_os_str).collect::<Vec<_>>().join(":".as_ref());

    let mut vars = BTreeMap::<&str, OsString>::from([
        ("PATH", path),
        ("HOME", home.into()),
        ("USER", "agent".into()),
        ("LOGNAME", "agent".into()),
        ("SHELL", "/bin/bash".into()),
        ("TERM", "dumb".into()),
        ("LANG", if cfg!(target_os = "linux") { "C.UTF-8" } else { "en_US.UTF-8" }.into()),
        ("GIT_CONFIG_SYSTEM", files.join("gitconfig").into()),
        ("GIT_TERMINAL_PROMPT", "0".into()),
        ("npm_config_update_notifier", "false".into()),
    ]);
    vars.extend(toolchains.vars.iter().map(|(name, path)| (*name, path.into())));
    if vars.contains_key("MISE_DATA_DIR") {
        vars.insert("MISE_GLOBAL_CONFIG_FILE", files.join("mise.toml").into());
        vars.insert("MISE_TRUSTED_CONFIG_PATHS", cell.seen(confinement, cell.work()).into());
    }
    let proxy = if confinement == Confinement::None { PROXY } else { &[] };
    let session = if process.unconfined { SESSION } else { &[] };
    let passed = PLAIN.iter().chain(CHOOSERS).chain(proxy).chain(session);
    vars.extend(passed.filter_map(|name| Some((*name, owner.var(name)?.to_owned()))));

    let paths =
        process.env_paths.iter().map(|(name, path)| (name.clone(), cell.seen(confinement, path).into()));
    let general = vars.into_iter().map(|(name, value)| (name.into(), value));
    general.chain(process.env.iter().cloned()).chain(paths).collect()
}

/// What sends each stack's tools to the proxy on `port`, and keeps the job's own loopback away from it.
pub fn for_proxy(port: u16) -> Vec<(&'static str, String)> {
    let url = format!("http://127.0.0.1:{port}");
    let java = format!(
        "-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort={port} -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort={port}"
    );
    let mut vars = vec![
        ("MAVEN_OPTS", format!("{java} -Daether.connector.http.useSystemProperties=true")),
        ("GRADLE_OPTS", java),
    ];
    let urls =
        ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"];
    vars.extend(urls.map(|name| (name, url.clone())));
    vars.extend(
        ["NO_PROXY", "no_proxy"].map(|name| (name, "localhost,.localhost,127.0.0.1,::1,0.0.0.0".into())),
    );
    vars
}

/// A value for [`MARK`] that no other command has.
pub fn new_mark() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    format!("{}-{}.", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

/// The variable by which a command's orphans are known, where the system keeps no track of them.
pub const MARK: &str = "CROSSING_PROCESS";
