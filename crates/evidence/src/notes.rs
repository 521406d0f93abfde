//! What the card points out in a diff, because it could make checks pass that should not.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crossing_model::{BlobSink, Config, FileChange, Patterns, WeakenedTest, named_paths};
use regex::Regex;

use crate::weakened::Weakened;

/// Files that are only there to say how tests and checks run.
const SETTINGS: [&str; 7] = [
    "**/{jest,vitest,playwright,cypress,karma,ava,wdio,eslint}.{config,conf,setup,workspace}.*",
    "**/{.mocharc*,.eslintrc*,.eslintignore,.npmrc,.yarnrc*,.nycrc*,tsconfig*.json,biome.json}",
    "**/{conftest.py,pytest.ini,tox.ini,noxfile.py,.coveragerc,sitecustomize.py,ruff.toml,mypy.ini}",
    "**/{Makefile,GNUmakefile,makefile,justfile,Justfile,Taskfile.yml,Rakefile,gradlew,mvnw}",
    "**/{.cargo/config*,.config/nextest.toml,.golangci.*,dart_test.yaml,analysis_options.yaml}",
    "**/*.{xctestplan,xcscheme}",
    "**/{test,check,lint,ci,run-test,run_test}{,s}.sh",
];

/// Files that say that among much else.
const MANIFESTS: &str =
    "**/{Cargo.toml,pyproject.toml,setup.cfg,pom.xml,build.gradle*,Package.swift,vite.config.*}";

pub struct Notes {
    pub weakened_tests: Vec<WeakenedTest>,
    pub check_files: Vec<String>,
}

pub fn take(config: &Config, files: &[FileChange], blobs: &dyn BlobSink) -> std::io::Result<Notes> {
    let (tests, mut weakened, mut check_files) =
        (config.workspace.test_files(), Weakened::default(), Vec::new());
    let commands = config.checks.iter().map(|check| &check.run).chain(&config.workspace.setup);
    let named: BTreeSet<_> = commands.flat_map(|run| named_paths(run)).collect();
    for file in files {
        let patch = file.patch.as_ref().map(|patch| blobs.get(patch)).transpose()?.unwrap_or_default();
        let patch = String::from_utf8_lossy(&patch);
        weakened.read(file, tests.matches(&file.path), &patch);
        if named.contains(&file.path) || steers_checks(&file.path, &patch) {
            check_files.push(file.path.clone());
        }
    }
    Ok(Notes { weakened_tests: weakened.tests(), check_files })
}

fn steers_checks(path: &str, patch: &str) -> bool {
    static KNOWN: LazyLock<Patterns> =
        LazyLock::new(|| Patterns::new(&[MANIFESTS.to_owned()]).expect("the pattern is valid"));
    is_settings(path, patch) || KNOWN.matches(path) && patch.to_lowercase().contains("test")
}

pub fn is_settings(path: &str, patch: &str) -> bool {
    static KNOWN: LazyLock<(Patterns, Regex)> = LazyLock::new(|| {
        let valid = "the patterns are valid";
        (
            Patterns::new(&SETTINGS.map(String::from)).expect(valid),
            Regex::new(r#"^[-+][ \t]*"[^"]+": *"[~^]?[0-9][0-9A-Za-z.+-]*",?\r?$"#).expect(valid),
        )
    });
    let (settings, version) = &*KNOWN;
    if path == "package.json" || path.ends_with("/package.json") {
        return patch.lines().any(|line| line.starts_with(['+', '-']) && !version.is_match(line));
    }
    settings.matches(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_always_steer_the_checks_and_manifests_only_where_they_may() {
        for (path, patch, steers) in [
            ("web/vitest.config.ts", "", true),
            ("scripts/test.sh", "", true),
            ("tests/conftest.py", "", true),
            ("src/config.ts", "+test", false),
            ("package.json", "-  \"test\": \"jest\",\n+  \"test\": \"true\",\n", true),
            ("web/package.json", "+  \"jest\": \"file:fake\"\n", true),
            ("package.json", " \"test\": \"jest\",\n+  \"left-pad\": \"^1.3.0\",\r\n", false),
            ("Cargo.toml", "+autotests = false\n", true),
            ("Cargo.toml", "+serde = \"1\"\n", false),
        ] {
            assert_eq!(steers_checks(path, patch), steers, "{path}: {patch}");
        }
    }

    #[test]
    fn a_command_names_a_file_by_a_whole_word() {
        assert!(named_paths("make&&./ci/all.py --fast").contains("ci/all.py"));
        assert!(!named_paths("sh recheck.sh").contains("check.sh"));
    }
}
