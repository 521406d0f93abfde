//! From an agent's last word to its card on published projects, beside the same commands run by hand.

use std::path::Path;
use std::time::{Duration, SystemTime};

use crossing_model::Config;
use serde_json::{Value, json};

use crate::harness::{Desk, Ran, eventually, feature, usage};
use crate::table::{Table, timed};

struct Project {
    name: &'static str,
    /// Puts its published source in the current folder.
    fetch: &'static str,
    /// The feature: its test, then its code.
    test: &'static str,
    code: &'static str,
    scenario: &'static str,
}

const PROJECTS: [Project; 2] = [
    Project {
        name: "`@fastify/cookie` 11.0.2",
        fetch: r#"npm pack --silent --pack-destination ~ @fastify/cookie@11.0.2
            tar -xzf ~/fastify-cookie-11.0.2.tgz --strip-components 1
            printf 'node_modules\ncoverage\n' >.gitignore
            npm install --ignore-scripts --no-audit --before 2025-02-01"#,
        test: r#"cat >test/signed.test.js <<'END'
'use strict'

const { test } = require('node:test')
const { sign, isSigned } = require('../signer')

test('tells a signed value', (t) => {
  t.assert.deepStrictEqual([sign('a', 'secret'), 'a'].map(isSigned), [true, false])
})
END"#,
        code: r#"echo "module.exports.isSigned = (value) => value.includes('.')" >>signer.js"#,
        scenario: "node --test test/signed.test.js",
    },
    Project {
        name: "`globset` 0.4.16",
        // Publishing turns off the search for tests.
        fetch: "cargo info --quiet globset@0.4.16 && cp -R ~/.cargo/registry/src/*/globset-0.4.16/. .
            rm .cargo-ok; sed -i /^autotests/d Cargo.toml; echo target >.gitignore",
        test: r#"mkdir -p tests; cat >tests/pattern.rs <<'END'
#[test]
fn tells_a_pattern_from_a_path() {
    assert!(globset::is_pattern("*.rs") && !globset::is_pattern("lib.rs"));
}
END"#,
        code: r#"cat >>src/lib.rs <<'END'

/// Whether a text has a character with a meaning in a glob.
pub fn is_pattern(text: &str) -> bool {
    escape(text) != text
}
END"#,
        scenario: "cargo test --locked --test pattern",
    },
];

pub fn run(table: &mut Table) {
    for project in PROJECTS {
        let (desk, config) = set_up(&project);
        let scenario =
            json!({"given": "a text", "when": "I ask", "then": "I am told", "run": project.scenario});
        let planned = feature("a", json!({"files_owned": [], "test_scenarios": [scenario]}));
        let card = last_word_to_card(&desk, planned, &format!("{}\n{}", project.test, project.code));
        until_quiet(&desk);
        let merge = timed(|| desk.then_wait(&["verify", "a"]));
        assert_eq!(desk.landed(), ["a"]);

        desk.git(&["switch", "-q", "--detach", "main^"]);
        let checks = || config.checks.iter().for_each(|check| drop(shell(&desk, &check.run).ok()));
        checks();
        shell(&desk, project.test).ok();
        let failing = timed(|| assert_ne!(shell(&desk, project.scenario).exit, 0));
        shell(&desk, project.code).ok();
        let (checked, passing) = (timed(checks), timed(|| drop(shell(&desk, project.scenario).ok())));

        let (name, second) = (project.name, Duration::from_secs(1));
        table.ratio(
            &format!("Last word to card, {name}"),
            card,
            ("Its checks by hand, plus 1 s:", checked + second),
            1.0,
        );
        let all = checked + failing + passing + second;
        table.ratio("The same", card, ("With the scenario's two runs too:", all), 1.0);
        table.figure("From there, `verify` to merged", merge);
    }
}

/// The `crossing.toml` is the one that `init` writes, but for the agent and its reviews.
fn set_up(project: &Project) -> (Desk, Config) {
    let mut desk = Desk::empty();
    let passed = crossing_sandbox::owners_variables()
        .filter_map(|name| Some((name.into(), std::env::var(name).ok()?)));
    let rustup = Path::new(&std::env::var("HOME").unwrap()).join(".rustup");
    desk.env.push(("RUSTUP_HOME".into(), rustup.display().to_string()));
    desk.env.extend(passed);
    shell(&desk, project.fetch).ok();
    desk.commit(&[], project.name);
    desk.serve();
    desk.ok(&["init"]);

    let written = desk.read("crossing.toml").unwrap();
    desk.configure("");
    let scripted = desk.read("crossing.toml").unwrap();
    let (agent, rest) = (scripted.split("[[check]]").next().unwrap(), written.find("[workspace]").unwrap());
    let config = format!("{agent}{}", &written[rest..]);
    desk.commit(&[("crossing.toml", &config)], "Use Crossing");
    (desk, Config::parse(&config).unwrap())
}

fn shell(desk: &Desk, script: &str) -> Ran {
    Ran::of(desk.command("bash").args(["-e", "-o", "pipefail", "-c", script]))
}

/// A real agent works for minutes, so this one does `work` once the daemon has nothing left to do.
pub fn last_word_to_card(desk: &Desk, planned: Value, work: &str) -> Duration {
    let id = planned["id"].as_str().unwrap().to_owned();
    let report = r#"report "{\"status\": \"implemented\", \"summary\": \"$(date +%s%3N)\"}""#;
    desk.script(&id, &format!("gate {id}\n{work}\n{report}"));
    desk.start(&[planned]);
    desk.until_at_gate(&id);
    until_quiet(desk);
    desk.open_gate(&id);
    desk.wait();
    let shown = SystemTime::UNIX_EPOCH.elapsed().unwrap();

    let card = desk.card(&id);
    assert_eq!(card["evidence"]["scenarios"][0]["result"], "proved", "{}", card["reason"]);
    assert_eq!(card["history"].as_array().unwrap().len(), 1);
    shown - Duration::from_millis(card["report"]["summary"].as_str().unwrap().parse().unwrap())
}

/// Until the daemon and its processes use less than a tenth of a core.
pub fn until_quiet(desk: &Desk) {
    eventually("a quiet daemon", || {
        let before = usage::cpu(desk.daemon_id());
        std::thread::sleep(Duration::from_millis(300));
        (usage::cpu(desk.daemon_id()).abs_diff(before) < Duration::from_millis(30)).then_some(())
    });
}
