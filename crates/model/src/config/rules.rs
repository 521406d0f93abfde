//! What a well-typed `crossing.toml` can still get wrong.

use std::collections::BTreeSet;

use super::{AgentKind, BuildKind, BuildStep, Config, Limits, Role, ScreenshotStep, Viewport};
use crate::mistakes::quoted;
use crate::pattern::{Allowance, typed_path};

const MAX_PARALLEL: u64 = 64;
const MAX_ATTEMPTS: u64 = 1000;
const MAX_SECONDS: u64 = 366 * 24 * 3600;

/// Each broken rule: its place, such as `check.0.run`, and a sentence.
pub(super) fn broken(config: &Config) -> Vec<(String, String)> {
    let mut rules = Rules::default();
    rules.branch(config.branch.as_deref());
    rules.agents(config);
    rules.surroundings(config);
    rules.checks(config);
    rules.screenshots(config);
    rules.builds(config);
    rules.limits(&config.limits);
    rules.broken
}

#[derive(Default)]
struct Rules {
    /// The table that keys are in, such as `check.0`.
    table: String,
    names: BTreeSet<(&'static str, String)>,
    patterns: Allowance,
    broken: Vec<(String, String)>,
}

impl Rules {
    fn branch(&mut self, branch: Option<&str>) {
        let Some(branch) = branch else { return };
        let bad_part = |part: &str| part.is_empty() || part.starts_with('.') || part.ends_with(".lock");
        let bad = branch.starts_with('-')
            || branch.ends_with('.')
            || matches!(branch, "@" | "HEAD")
            || branch.contains(|c: char| c.is_control() || " ~^:?*[\\".contains(c))
            || branch.contains("..")
            || branch.contains("@{")
            || branch.split('/').any(bad_part);
        if bad {
            self.broken
                .push(("branch".to_owned(), format!("{} is not a name for a git branch.", quoted(branch))));
        }
    }

    fn agents(&mut self, config: &Config) {
        let agents = &config.agent;
        for (name, own) in [("", agents)].into_iter().chain(agents.overrides()) {
            self.table = format!("agent.{name}").trim_end_matches('.').to_owned();
            for (key, text) in [("run", &own.run), ("model", &own.model), ("label", &own.label)] {
                self.text(key, text.as_deref());
            }
            let role = Role::all().find(|role| role.to_string() == name);
            let kind =
                role.map_or(own.kind.or(agents.kind).unwrap_or_default(), |role| agents.for_role(role).kind);
            let text = "`run` is only for an agent with `kind = \"command\"` or `\"acp\"`.";
            self.require(own.run.is_none() || kind.takes_run(), "run", text);
            let text = "A `command` agent starts its own MCP servers, so `mcp` is not for it.";
            self.require(kind != AgentKind::Command || own.mcp.iter().all(Vec::is_empty), "mcp", text);
            self.hosts(own.hosts.as_deref().unwrap_or_default());
            for (index, name) in own.env.iter().flatten().enumerate() {
                let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                let text =
                    "`env` lists the names of variables. Their values come from the daemon's environment.";
                self.require(is_name, &format!("env.{index}"), text);
            }
        }
        // The table to blame is the nearest one that the first such role has.
        let lacks_run = |role: &Role| {
            let agent = agents.for_role(*role);
            agent.kind.takes_run() && agent.run.is_none()
        };
        if let Some(role) = config.roles().find(lacks_run) {
            let names = [
                role.to_string(),
                if matches!(role, Role::Reviewer(_)) { "reviewer" } else { "" }.to_owned(),
            ];
            let sets_kind =
                |name: &&String| agents.overrides().any(|(it, own)| it == *name && own.kind.is_some());
            self.table =
                names.iter().find(sets_kind).map_or("agent".to_owned(), |name| format!("agent.{name}"));
            let which = if agents.for_role(role).kind == AgentKind::Acp { "An `acp`" } else { "A `command`" };
            self.note("kind", format!("{which} agent needs `run`."));
        }
    }

    fn surroundings(&mut self, Config { workspace, sandbox, services, .. }: &Config) {
        self.table = "workspace".to_owned();
        self.text("setup", workspace.setup.as_deref());
        self.patterns("cache", &workspace.cache);
        self.patterns("copy", &workspace.copy);
        self.patterns("shared", &workspace.shared);
        self.patterns("tests", workspace.tests.as_deref().unwrap_or_default());

        self.table = "sandbox".to_owned();
        self.hosts(&sandbox.hosts);
        for (index, path) in sandbox.read.iter().enumerate() {
            let text = format!("{} must begin with `/` or `~/`.", quoted(path));
            self.require(path.starts_with('/') || path.starts_with("~/"), &format!("read.{index}"), &text);
        }
        self.require(!sandbox.ports.contains(&0), "ports", "A port is a number from 1 to 65535.");

        for (index, service) in services.iter().enumerate() {
            self.step("service", index, &service.name, Some(&service.run));
            self.text("ready", service.ready.as_deref());
        }
    }

    fn hosts(&mut self, hosts: &[String]) {
        for (index, host) in hosts.iter().enumerate() {
            let name = host.strip_prefix("*.").unwrap_or(host);
            let is_name =
                !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || ".-_:".contains(c));
            let text =
                format!("{} is no host name. Write it like example.com or *.example.com.", quoted(host));
            self.require(is_name, &format!("hosts.{index}"), &text);
        }
    }

    fn checks(&mut self, config: &Config) {
        if config.checks.is_empty() {
            let text = "It needs at least one [[check]], with a `name` and a command to `run`.";
            self.broken.push(("check".to_owned(), text.to_owned()));
        }
        for (index, check) in config.checks.iter().enumerate() {
            self.step("check", index, &check.name, Some(&check.run));
            self.number("timeout_seconds", check.timeout_seconds, MAX_SECONDS);
            self.patterns("paths", &check.paths);
        }
    }

    fn screenshots(&mut self, config: &Config) {
        for (index, step) in config.screenshots.iter().enumerate() {
            self.step("screenshot", index, &step.name, step.run.as_deref());
            self.number("timeout_seconds", step.timeout_seconds, MAX_SECONDS);
            self.patterns("paths", &step.paths);
            let text = "A [[screenshot]] needs either `run`, `url`, `ios` or `android`. Only the last two go with `run`.";
            let only_runs = step.run.is_some() && !step.is_on_device();
            let forms = [only_runs, step.url.is_some(), step.ios.is_some(), step.android.is_some()];
            self.require(forms.iter().filter(|form| **form).count() == 1, "url", text);
            self.page(step);
            self.device(step);
            if let Some(url) = &step.url {
                let text = "`url` is a page of the web build, so it needs a [[build]] with `kind = \"web\"`.";
                self.require(config.builds.iter().any(|build| build.kind == BuildKind::Web), "url", text);
                self.require(
                    url.starts_with('/'),
                    "url",
                    "`url` is a path in the web build, such as \"/settings\".",
                );
            }
        }
    }

    fn page(&mut self, step: &ScreenshotStep) {
        let keys = [
            ("viewports", step.viewports.is_empty()),
            ("ignore", step.ignore.is_empty()),
            ("time", step.time.is_none()),
        ];
        for (key, absent) in keys {
            self.require(
                absent || step.url.is_some(),
                key,
                &format!("`{key}` is only for a step with `url`."),
            );
        }
        let text = "`dark` is for a step whose pictures Crossing takes. A `run` sets its own colours.";
        let takes_them = step.url.is_some()
            || step.ios.as_ref().is_some_and(|ios| ios.scheme.is_some() || ios.app.is_some())
            || step.android.as_ref().is_some_and(|android| android.apk.is_some());
        self.require(!step.dark || takes_them, "dark", text);
        for (index, viewport) in step.viewports.iter().enumerate() {
            if let Err(why) = viewport.parse::<Viewport>() {
                self.note(&format!("viewports.{index}"), why.to_owned());
            }
        }
        step.ignore.iter().for_each(|selector| self.text("ignore", Some(selector)));
        let is_moment = |time: &str| time.parse::<toml::value::Datetime>().is_ok_and(|it| it.date.is_some());
        let text = "`time` is a moment such as \"2026-03-01T09:41:00Z\", or \"now\".";
        self.require(step.time.as_deref().is_none_or(|time| time == "now" || is_moment(time)), "time", text);
    }

    fn device(&mut self, step: &ScreenshotStep) {
        let text = "A simulator and `adb` cannot be confined, so this step runs the agents' code with all your \
            rights. Add `confined = false` to allow that.";
        self.require(!step.is_on_device() || !step.confined, "confined", text);
        if let Some(ios) = &step.ios {
            let text = "`ios` needs a `scheme` for Xcode to build, or the step needs a `run`.";
            self.require(ios.scheme.is_some() || step.run.is_some(), "ios", text);
            let fits = match ios.scheme {
                Some(_) => ios.app.is_none(),
                None => ios.project.is_none() && ios.tests.is_empty(),
            };
            self.require(fits, "ios", "`project` and `tests` go with `scheme`, and `app` goes without it.");
        }
        if let Some(android) = &step.android {
            let text =
                "`android` needs both `apk` and `package`, unless the step's `run` takes the pictures.";
            let only_runs = step.run.is_some() && android.package.is_none() && android.links.is_empty();
            self.require(
                if android.apk.is_some() { android.package.is_some() } else { only_runs },
                "android",
                text,
            );
        }
    }

    fn builds(&mut self, config: &Config) {
        for (index, build) in config.builds.iter().enumerate() {
            self.step("build", index, &build.name, build.run.as_deref());
            self.number("timeout_seconds", build.timeout_seconds, MAX_SECONDS);
            self.text("serve", build.serve.as_deref());
            if build.kind == BuildKind::Web {
                let text = "A web [[build]] needs either `output` or `serve`, and not both.";
                self.require(build.output.is_some() != build.serve.is_some(), "serve", text);
            } else {
                self.require(
                    build.serve.is_none(),
                    "serve",
                    "`serve` is only for a [[build]] with `kind = \"web\"`.",
                );
            }
            if build.kind == BuildKind::Apk {
                let text =
                    "An apk [[build]] needs `run`, and as `output` the .apk that it makes, or its folder.";
                self.require(build.run.is_some() && build.output.is_some(), "kind", text);
            }
            self.testflight(build, &config.builds[..index]);
            if let Some(Err(why)) = build.output.as_deref().map(typed_path) {
                self.note("output", format!("`output` {why}."));
            }
        }
    }

    fn testflight(&mut self, build: &BuildStep, earlier: &[BuildStep]) {
        let is_testflight = |build: &BuildStep| build.kind == BuildKind::Testflight;
        for (key, text) in [("project", &build.project), ("scheme", &build.scheme)] {
            self.text(key, text.as_deref());
            let why = format!("`{key}` is only for a testflight [[build]] that has no `run`.");
            self.require(text.is_none() || is_testflight(build) && build.run.is_none(), key, &why);
        }
        if !is_testflight(build) {
            return self.require(
                !build.other_testers,
                "other_testers",
                "`other_testers` is only for a testflight [[build]].",
            );
        }
        self.require(
            !earlier.iter().any(is_testflight),
            "kind",
            "A project has at most one testflight [[build]].",
        );
        let text =
            "A testflight [[build]] has both `run` and `output`, an .ipa or an .xcarchive, or else neither.";
        self.require(build.run.is_some() == build.output.is_some(), "kind", text);
        let text = "Xcode cannot be confined, so this [[build]] needs `confined = false`.";
        self.require(
            !build.is_exported() || !build.confined || build.run.is_some() != build.output.is_some(),
            "kind",
            text,
        );
        if let Some(Err(why)) = build.project.as_deref().map(typed_path) {
            self.note("project", format!("`project` {why}."));
        }
    }

    fn limits(&mut self, limits: &Limits) {
        self.table = "limits".to_owned();
        self.number("parallel", limits.parallel.into(), MAX_PARALLEL);
        self.number("attempts", limits.attempts.into(), MAX_ATTEMPTS);
        self.number("attempt_seconds", limits.attempt_seconds, MAX_SECONDS);
        self.number("goal_seconds", limits.goal_seconds, MAX_SECONDS);
        self.number("silence_seconds", limits.silence_seconds, MAX_SECONDS);
        self.number("preview_seconds", limits.preview_seconds, MAX_SECONDS);
        self.require(limits.daily_tokens != Some(0), "daily_tokens", "`daily_tokens` must be more than 0.");
        self.require(limits.builds_mb > 0, "builds_mb", "`builds_mb` must be more than 0.");
        self.require(limits.goal_tokens > 0, "goal_tokens", "`goal_tokens` must be more than 0.");
        let is_amount = limits.goal_usd.is_finite() && limits.goal_usd > 0.0;
        self.require(is_amount, "goal_usd", "`goal_usd` must be an amount of more than 0.");
    }

    /// Enters one table of a list.
    fn step(&mut self, kind: &'static str, index: usize, name: &str, run: Option<&str>) {
        self.table = format!("{kind}.{index}");
        self.text("name", Some(name));
        self.text("run", run);
        if !self.names.insert((kind, name.to_lowercase())) {
            self.note("name", format!("Another [[{kind}]] is already named {}.", quoted(name)));
        }
    }

    fn text(&mut self, key: &str, text: Option<&str>) {
        let Some(text) = text else { return };
        self.require(!text.trim().is_empty(), key, &format!("`{key}` is empty."));
        self.require(!text.contains('\0'), key, &format!("`{key}` contains a NUL character."));
    }

    fn number(&mut self, key: &str, number: u64, max: u64) {
        self.require((1..=max).contains(&number), key, &format!("`{key}` must be from 1 to {max}."));
    }

    fn patterns(&mut self, key: &str, patterns: &[String]) {
        for (index, pattern) in patterns.iter().enumerate() {
            if let Err(error) = self.patterns.admit(pattern) {
                self.note(&format!("{key}.{index}"), error);
            }
        }
    }

    fn require(&mut self, holds: bool, key: &str, text: &str) {
        if !holds {
            self.note(key, text.to_owned());
        }
    }

    fn note(&mut self, key: &str, text: String) {
        self.broken.push((format!("{}.{key}", self.table), text));
    }
}
