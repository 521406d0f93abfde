//! The owner's tools, wherever they are installed, without the credentials that lie beside them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::confine::SYSTEM;
use crate::owner::{Owner, find_program};

/// Folders that are needed whole when PATH leads into them, with the variable that names each.
const MANAGERS: &[(&str, &str)] = &[
    (".asdf", "ASDF_DATA_DIR"),
    (".goenv", "GOENV_ROOT"),
    (".linuxbrew", "HOMEBREW_PREFIX"),
    (".local/share/mise", "MISE_DATA_DIR"),
    (".local/share/swiftly", "SWIFTLY_HOME_DIR"),
    (".nodenv", "NODENV_ROOT"),
    (".pyenv", "PYENV_ROOT"),
    (".rbenv", "RBENV_ROOT"),
    (".volta", "VOLTA_HOME"),
    ("opt/homebrew", "HOMEBREW_PREFIX"),
];

/// Variables that name a toolchain or certificates, with the places in the home that they default to.
const LOCATIONS: &[(&str, &[&str])] = &[
    ("ANDROID_HOME", &["Android/Sdk", "Library/Android/sdk"]),
    ("ANDROID_SDK_ROOT", &[]),
    ("CARGO_HTTP_CAINFO", &[]),
    ("CURL_CA_BUNDLE", &[]),
    ("DEVELOPER_DIR", &[]),
    ("GIT_SSL_CAINFO", &[]),
    ("GOROOT", &[]),
    ("JAVA_HOME", &[]),
    ("NODE_EXTRA_CA_CERTS", &[]),
    ("PIP_CERT", &[]),
    ("PLAYWRIGHT_BROWSERS_PATH", &[".cache/ms-playwright", "Library/Caches/ms-playwright"]),
    ("REQUESTS_CA_BUNDLE", &[]),
    ("RUSTUP_HOME", &[".rustup"]),
    ("SSL_CERT_DIR", &[]),
    ("SSL_CERT_FILE", &[]),
];

/// Hidden in each folder that is shown. Homebrew keeps its databases in `var`.
const CREDENTIALS: &[&str] = &[
    ".condarc",
    ".env",
    ".netrc",
    ".npmrc",
    "credentials",
    "credentials.toml",
    "etc/npmrc",
    "pip.conf",
    "var",
];

/// What marks the folder above a `bin` as one program's installation.
const INSTALLED: &[&str] = &["lib", "libexec", "pkg/tool"];

/// The programs whose versions decide what setup makes.
const VERSIONED: &[&str] = &[
    "bun", "cargo", "cc", "dart", "flutter", "go", "gradle", "java", "mvn", "node", "npm", "pnpm", "poetry",
    "python3", "ruby", "swift", "uv", "yarn",
];

/// Files in a manager's folder that change when it installs or selects a version.
const SELECTIONS: &[&str] =
    &["installs", "settings.toml", "toolchains", "tools/user/platform.json", "version", "versions"];

/// Variables that choose a version, and files of the owner's home that do.
pub const CHOOSERS: &[&str] = &["RUSTUP_TOOLCHAIN", "PYENV_VERSION", "RBENV_VERSION"];
const CHOICES: &[&str] = &[".tool-versions", ".config/mise/config.toml"];

pub fn variables() -> impl Iterator<Item = &'static str> {
    MANAGERS.iter().map(|(_, name)| *name).chain(LOCATIONS.iter().map(|(name, _)| *name))
}

#[derive(Default)]
pub struct Toolchains {
    /// The owner's PATH, without what lies in their checkout.
    pub path: Vec<PathBuf>,
    pub read: BTreeSet<PathBuf>,
    pub credentials: Vec<PathBuf>,
    pub vars: BTreeMap<&'static str, PathBuf>,
    /// How the owner has chosen versions, outside any manager's folder.
    chosen: Vec<String>,
    choices: Vec<PathBuf>,
}

impl Toolchains {
    pub fn find(owner: &Owner, hidden: &[PathBuf]) -> Self {
        let hidden: Vec<_> = hidden.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let is_open = |path: &Path| {
            path.canonicalize().is_ok_and(|real| !hidden.iter().any(|hidden| real.starts_with(hidden)))
        };
        let chosen =
            CHOOSERS.iter().filter_map(|name| Some(format!("{name}={}", owner.var(name)?.display())));
        let choices = CHOICES.iter().map(|path| owner.home.join(path));
        let mut found = Self { chosen: chosen.collect(), choices: choices.collect(), ..Self::default() };
        for dir in &owner.path {
            if !found.path.contains(dir) && is_open(dir) {
                found.add(owner, dir);
            }
        }
        for (name, defaults) in LOCATIONS {
            let defaults = defaults.iter().map(|path| owner.home.join(path));
            let mut places = owner.var(name).map(PathBuf::from).into_iter().chain(defaults);
            found
                .vars
                .extend(places.find(|path| path.is_absolute() && is_open(path)).map(|path| (*name, path)));
        }
        found.read.extend(found.vars.values().cloned());
        // Where `pip install --user` puts the packages behind the scripts in ~/.local/bin.
        let user_base = owner.home.join(".local");
        let is_python =
            |entry: &PathBuf| entry.file_name().is_some_and(|n| n.as_encoded_bytes().starts_with(b"python"));
        let pythons: Vec<_> =
            entries(&user_base.join("lib")).map(|entry| entry.path()).filter(is_python).collect();
        if !pythons.is_empty() {
            found.read.extend(pythons);
            found.vars.insert("PYTHONUSERBASE", user_base);
        }
        found.read.retain(|path| is_open(path));
        let beside = found.read.iter().flat_map(|dir| CREDENTIALS.iter().map(|name| dir.join(name)));
        found.credentials =
            beside.chain(["/usr/etc/npmrc", "/usr/local/etc/npmrc"].map(PathBuf::from)).collect();
        found.credentials.retain(|path| path.exists());
        found
    }

    fn add(&mut self, owner: &Owner, dir: &Path) {
        self.path.push(dir.to_owned());
        let managed = |up: &Path| MANAGERS.iter().find(|(name, _)| up.ends_with(name)).map(|(_, var)| *var);
        if let Some((root, var)) = dir.ancestors().find_map(|up| Some((up, managed(up)?))) {
            self.read.insert(root.to_owned());
            self.vars.entry(var).or_insert_with(|| root.to_owned());
        } else if !is_system(owner, dir) || dir == "/usr/local/bin" {
            self.read.insert(prefix(owner, dir).unwrap_or(dir).to_owned());
            let links = entries(dir).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
            // Only links to programs: one to a folder or a key is no part of a toolchain.
            let programs = links.filter_map(|link| find_program(&[dir.to_owned()], link.file_name()));
            self.read.extend(programs.flat_map(|program| installation(owner, &program)));
        }
    }

    /// For a sandbox that cannot recreate a link in a hidden folder, such as SDKMAN's `current`.
    pub fn resolve_links(&mut self) {
        for path in self.path.iter_mut().chain(self.vars.values_mut()) {
            if let Ok(real) = path.canonicalize() {
                *path = real;
            }
        }
    }

    pub fn fingerprint(&self) -> String {
        let programs = VERSIONED.iter().filter_map(|name| find_program(&self.path, name));
        let selections = self.vars.values().flat_map(|root| SELECTIONS.iter().map(|name| root.join(name)));
        let rust =
            self.vars.get("RUSTUP_HOME").into_iter().flat_map(|root| entries(&root.join("update-hashes")));
        let files: BTreeSet<_> = programs
            .chain(selections)
            .chain(self.choices.iter().cloned())
            .chain(rust.map(|entry| entry.path()))
            .collect();
        let mut text = format!("{:?} {:?}\n", self.chosen, self.vars);
        for real in files.iter().filter_map(|path| path.canonicalize().ok()) {
            let stamp = real.metadata().map(|metadata| (metadata.len(), metadata.mtime())).ok();
            let _ = writeln!(text, "{} {stamp:?}", real.display());
        }
        text
    }
}

/// What must be readable for `program` to run: each link on the way to it, and what was installed with it.
pub fn installation(owner: &Owner, program: &Path) -> Vec<PathBuf> {
    let mut needed = around_each_link(owner, program);
    // A virtualenv, as pipx and uv make for each tool, borrows its interpreter from another installation.
    let borrowed = needed.iter().filter(|dir| dir.join("pyvenv.cfg").exists());
    let interpreters: Vec<_> =
        borrowed.flat_map(|dir| around_each_link(owner, &dir.join("bin/python"))).collect();
    needed.extend(interpreters);
    needed
}

fn around_each_link(owner: &Owner, program: &Path) -> Vec<PathBuf> {
    const MAX_LINKS: usize = 40;
    let follow = |link: &PathBuf| {
        let target = link.read_link().ok()?;
        if target.is_absolute() {
            return Some(target);
        }
        let target = link.parent()?.join(target);
        Some(target.parent()?.canonicalize().ok()?.join(target.file_name()?))
    };
    let around = |file: PathBuf| {
        let packages = file.ancestors().filter(|up| up.ends_with("node_modules")).last();
        packages.or_else(|| prefix(owner, file.parent()?)).unwrap_or(&file).to_owned()
    };
    let hops = std::iter::successors(Some(program.to_owned()), follow).take(MAX_LINKS);
    hops.filter(|file| !is_system(owner, file) && !file.starts_with("/etc/alternatives"))
        .map(around)
        .collect()
}

/// The installation that `bin` belongs to, if it is one's own and not the home, `~/.local` or a project.
fn prefix<'a>(owner: &Owner, bin: &'a Path) -> Option<&'a Path> {
    let prefix = bin.parent().filter(|_| bin.ends_with("bin"))?;
    let general = owner.home.starts_with(prefix) || prefix.ends_with(".local") || prefix.ends_with(".cargo");
    let installed = INSTALLED.iter().any(|name| prefix.join(name).is_dir()) && !prefix.join(".git").exists();
    (!general && (installed || bin.join("flutter").is_file())).then_some(prefix)
}

fn is_system(owner: &Owner, path: &Path) -> bool {
    SYSTEM.iter().any(|dir| path.starts_with(dir))
        && (owner.home == Path::new("/") || !path.starts_with(&owner.home))
}

fn entries(dir: &Path) -> impl Iterator<Item = std::fs::DirEntry> + use<> {
    std::fs::read_dir(dir).into_iter().flatten().flatten()
}
