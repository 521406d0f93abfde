//! npm, pnpm, Yarn and Bun.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Folder, Served, Stack, Web, warm_up};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Package {
    scripts: BTreeMap<String, serde_json::Value>,
    dependencies: BTreeMap<String, IgnoredAny>,
    dev_dependencies: BTreeMap<String, IgnoredAny>,
    workspaces: Option<IgnoredAny>,
    package_manager: String,
}

impl Package {
    fn read(folder: Folder, file: &str) -> Option<Self> {
        serde_json::from_str(&folder.read(file)).ok()
    }

    /// A script that does real work: no placeholder, and none that hides its failure.
    fn script(&self, name: &str) -> Option<&str> {
        let script = self.scripts.get(name)?.as_str()?.trim();
        let is_idle = |command: &str| {
            matches!(command.split_whitespace().next(), None | Some("echo" | "true" | "exit" | ":"))
        };
        let last_resort = script.rsplit_once("||").or(script.rsplit_once(';')).map(|(_, last)| last.trim());
        let hides_failure =
            last_resort.is_some_and(|last| is_idle(last) && !last.is_empty() && !last.ends_with("exit 1"));
        (!hides_failure && !script.split(['&', ';']).all(is_idle)).then_some(script)
    }

    fn uses(&self, name: &str) -> bool {
        self.dependencies.contains_key(name) || self.dev_dependencies.contains_key(name)
    }
}

const LOCKFILES: [(&str, &str); 6] = [
    ("pnpm", "pnpm-lock.yaml"),
    ("yarn", "yarn.lock"),
    ("bun", "bun.lock"),
    ("bun", "bun.lockb"),
    ("npm", "package-lock.json"),
    ("npm", "npm-shrinkwrap.json"),
];

pub fn node(folder: Folder) -> Option<Stack> {
    let package = Package::read(folder, "package.json")?;
    let declared =
        LOCKFILES.iter().map(|(manager, _)| *manager).find(|name| package.package_manager.starts_with(name));
    let locked = LOCKFILES
        .into_iter()
        .find(|(manager, file)| folder.has(file) && declared.is_none_or(|declared| declared == *manager));
    let manager = declared.or(locked.map(|(manager, _)| manager)).unwrap_or("npm");
    let is_berry = manager == "yarn" && folder.has(".yarnrc.yml");
    let has_members = package.workspaces.is_some() || folder.has("pnpm-workspace.yaml");

    let setup = match (manager, locked) {
        ("npm", Some(_)) => "npm ci".to_owned(),
        ("npm", None) => "npm install --no-package-lock".to_owned(),
        (_, Some(_)) if is_berry => "yarn install --immutable".to_owned(),
        (_, Some(_)) => format!("{manager} install --frozen-lockfile"),
        (_, None) => format!("{manager} install"),
    };
    let mut stack = Stack {
        name: manager,
        program: manager,
        stands_alone: locked.is_some(),
        wraps_native: ["react-native", "expo", "@capacitor/core"].iter().any(|name| package.uses(name)),
        setup: Some(setup),
        cache: vec!["**/node_modules"],
        shared: vec![if has_members { "**/package.json" } else { "package.json" }.to_owned()],
        ..Stack::default()
    };
    stack.shared.extend(locked.map(|(_, file)| file.to_owned()));
    if is_berry {
        stack.cache.extend([".yarn/install-state.gz", ".yarn/unplugged", ".pnp.*"]);
    }

    let kinds: [&[&str]; 4] =
        [&["typecheck", "type-check", "check-types", "check"], &["lint"], &["test"], &["build"]];
    for name in kinds.iter().filter_map(|names| names.iter().find(|name| package.script(name).is_some())) {
        stack.check(name, format!("{manager} run {name}"));
    }
    // Such a run leaves only its record, which goes by each file's content. One that emits would trust lost output.
    let is_incremental =
        folder.read("tsconfig.json").lines().any(|line| line.trim().starts_with("\"incremental\": true"));
    let types = kinds[0].iter().find(|name| package.script(name) == Some("tsc --noEmit"));
    if let Some(name) = types.filter(|_| is_incremental) {
        stack.setup =
            stack.setup.map(|setup| format!("{setup} && {}", warm_up(&format!("{manager} run {name}"))));
        stack.cache.push("*.tsbuildinfo");
    }
    if package.script("test").is_none() {
        let member_tests =
            |file: &str| Package::read(folder, file).is_some_and(|it| it.script("test").is_some());
        let tested =
            has_members && folder.all().filter(|file| file.ends_with("/package.json")).any(member_tests);
        match manager {
            "npm" if tested => stack.check("test", "npm run test --workspaces --if-present"),
            "pnpm" if tested => stack.check("test", "pnpm --recursive run test"),
            _ => stack.advice.push(format!(
                "{} has no test script. Add a [[check]] that runs the tests.",
                folder.path("package.json")
            )),
        }
    }
    stack.web = web(folder, &package, manager);
    Some(stack)
}

/// Only where the framework's defaults say for certain what serves the site.
fn web(folder: Folder, package: &Package, manager: &str) -> Option<Web> {
    let build = package.script("build")?.rsplit("&&").next()?.trim();
    let leaves_alone = |tool: &str, keys: &[&str]| {
        let mut configs = folder.all().filter(|file| file.starts_with(&format!("{tool}.config.")));
        configs.all(|file| !keys.iter().any(|key| folder.read(file).contains(key)))
    };
    let served = match build {
        "vite build"
            if folder.has("index.html") && leaves_alone("vite", &["outDir", "root:", "base:", "lib:"]) =>
        {
            Served::Folder("dist")
        }
        "astro build" if leaves_alone("astro", &["outDir", "base:", "adapter"]) => Served::Folder("dist"),
        "react-scripts build" if !folder.read("package.json").contains("\"homepage\"") => {
            Served::Folder("build")
        }
        "next build"
            if package.script("start") == Some("next start")
                && leaves_alone("next", &["output:", "basePath"]) =>
        {
            Served::Command(format!("{manager} run start"))
        }
        _ => return None,
    };
    Some(Web { run: format!("{manager} run build"), served })
}
