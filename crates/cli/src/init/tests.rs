use crossing_model::Config;

use super::{Draft, Files, stack};

fn draft(files: &[(&str, &str)]) -> String {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    crate::git::run(folder.path(), &["init", "--quiet"]).unwrap();
    let stacks = stack::recognise(&Files::list(folder.path()).unwrap());
    Draft { branch: "main", agent: "claude", stacks: &stacks }.text()
}

/// The setup, then each check, as the product reads them back.
fn commands(files: &[(&str, &str)]) -> Vec<String> {
    let config = Config::parse(&draft(files)).unwrap();
    config.workspace.setup.into_iter().chain(config.checks.into_iter().map(|check| check.run)).collect()
}

const TESTED: &str = r#"{"scripts": {"test": "vitest run"}}"#;

#[test]
fn the_lockfile_picks_the_package_manager() {
    for (lockfiles, expected) in [
        (&["package-lock.json"][..], ["npm ci", "npm run test"]),
        (&[], ["npm install --no-package-lock", "npm run test"]),
        (&["pnpm-lock.yaml"], ["pnpm install --frozen-lockfile", "pnpm run test"]),
        (&["yarn.lock"], ["yarn install --frozen-lockfile", "yarn run test"]),
        (&["yarn.lock", ".yarnrc.yml"], ["yarn install --immutable", "yarn run test"]),
        (&["bun.lock"], ["bun install --frozen-lockfile", "bun run test"]),
    ] {
        let files: Vec<_> =
            lockfiles.iter().map(|file| (*file, "")).chain([("package.json", TESTED)]).collect();
        assert_eq!(commands(&files), expected);
    }
}

#[test]
fn a_lockfile_that_git_ignores_is_not_relied_on() {
    let files = [("package.json", TESTED), ("package-lock.json", ""), (".gitignore", "package-lock.json")];
    assert_eq!(commands(&files)[0], "npm install --no-package-lock");
}

#[test]
fn setup_warms_only_an_incremental_type_check_that_emits_nothing() {
    let on = "{\"compilerOptions\": {\n  \"incremental\": true\n}}";
    for (script, tsconfig, setup) in [
        ("tsc --noEmit", on, "npm ci && (npm run typecheck || true)"),
        ("tsc --noEmit", "{\n  // \"incremental\": true\n}", "npm ci"),
        ("tsc", on, "npm ci"),
    ] {
        let package = serde_json::json!({"scripts": {"typecheck": script}}).to_string();
        let files = [("package.json", &*package), ("package-lock.json", ""), ("tsconfig.json", tsconfig)];
        assert_eq!(commands(&files)[0], setup);
    }
}

#[test]
fn a_script_that_checks_nothing_is_no_check() {
    for script in [
        "echo \"Error: no test specified\" && exit 1",
        "echo ok",
        "exit 0",
        "jest || true",
        "jest; exit 0",
        "",
    ] {
        let package = serde_json::json!({"scripts": {"test": script}}).to_string();
        assert!(!draft(&[("package.json", &package)]).contains("\n[[check]]"), "{script}");
    }
}

#[test]
fn a_workspace_is_one_stack_whose_members_have_the_tests() {
    let files = [
        ("package.json", "{}"),
        ("pnpm-workspace.yaml", ""),
        ("pnpm-lock.yaml", ""),
        ("web/package.json", TESTED),
    ];
    assert_eq!(commands(&files), ["pnpm install --frozen-lockfile", "pnpm --recursive run test"]);
    let files = [("Cargo.toml", "[workspace]"), ("Cargo.lock", ""), ("core/Cargo.toml", "[package]")];
    assert_eq!(
        commands(&files),
        [
            "cargo fetch --locked && (cargo test --workspace --no-run || true)",
            "cargo test --workspace --locked"
        ]
    );
}

#[test]
fn a_site_is_shot_only_where_its_output_is_certain() {
    let site = |config| {
        let package = r#"{"scripts": {"build": "tsc -b && vite build"}}"#;
        let text = draft(&[("package.json", package), ("index.html", ""), ("vite.config.ts", config)]);
        Config::parse(&text).unwrap().builds.pop().and_then(|build| build.output)
    };
    assert_eq!(site("export default {}").as_deref(), Some("dist"));
    assert_eq!(site("export default { build: { outDir: 'www' } }"), None);
}

#[test]
fn python_projects_are_tested_from_their_own_environment() {
    let pyproject = "[project]\nname = \"a\"\n[project.optional-dependencies]\ntest = [\"pytest\"]";
    for (manifests, setup) in [
        ([("pyproject.toml", pyproject), ("uv.lock", "")], "uv sync --locked --extra test"),
        ([("pyproject.toml", "[project]"), ("uv.lock", "")], "uv sync --locked && uv pip install pytest"),
        (
            [("pyproject.toml", pyproject), ("poetry.lock", "")],
            "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --extras test",
        ),
        (
            [("pyproject.toml", pyproject), ("requirements.txt", "")],
            "python3 -m venv .venv && .venv/bin/python -m pip install -r requirements.txt -e '.[test]' pytest",
        ),
    ] {
        assert_eq!(
            commands(&[&manifests[..], &[("a.py", "")]].concat()),
            [setup, ".venv/bin/python -m pytest"]
        );
    }
}

#[test]
fn swift_packages_are_confined_and_xcode_is_not() {
    assert_eq!(commands(&[("Package.swift", ".testTarget(")]), ["swift test --disable-sandbox"]);
    let config =
        Config::parse(&draft(&[("My App.xcodeproj/project.pbxproj", "SDKROOT = iphoneos;")])).unwrap();
    let checks: Vec<_> = config.checks.iter().map(|check| (check.run.as_str(), check.confined)).collect();
    let run = "xcodebuild build -quiet -project 'My App.xcodeproj' -scheme 'My App' \
               -destination 'generic/platform=iOS Simulator' -derivedDataPath DerivedData CODE_SIGNING_ALLOWED=NO";
    assert_eq!(checks, [(run, false)]);
    assert_eq!(config.workspace.shared, ["My App.xcodeproj/project.pbxproj"]);
}

#[test]
fn the_xcode_check_runs_the_one_test_that_is_asked_for() {
    let run =
        commands(&[("App.xcodeproj/project.pbxproj", "com.apple.product-type.bundle.unit-test")]).remove(0);
    let last_argument = |test: &str| {
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", &format!(r#"xcodebuild() {{ printf %s "${{@: -1}}"; }}; {run}"#)]);
        String::from_utf8(bash.env("CROSSING_TEST", test).output().unwrap().stdout).unwrap()
    };
    assert_eq!(last_argument(""), "CODE_SIGNING_ALLOWED=NO");
    assert_eq!(last_argument("AppTests/List/adds()"), "-only-testing:AppTests/List/adds()");
}

#[test]
fn gradle_gets_its_wrapper_and_the_untracked_sdk_path() {
    let files = [
        ("settings.gradle.kts", ""),
        ("gradlew", ""),
        ("app/build.gradle.kts", ""),
        ("local.properties", ""),
        (".gitignore", "local.properties"),
    ];
    assert_eq!(commands(&files), ["(./gradlew --no-daemon test || true)", "./gradlew --no-daemon test"]);
    assert_eq!(Config::parse(&draft(&files)).unwrap().workspace.copy, ["local.properties"]);
}

#[test]
fn flutter_covers_its_native_projects() {
    let files = [
        ("pubspec.yaml", "dependencies:\r\n  flutter:\r\n    sdk: flutter\r\n"),
        ("test/app_test.dart", ""),
        ("android/settings.gradle", ""),
        ("ios/Runner.xcodeproj/project.pbxproj", ""),
    ];
    assert_eq!(commands(&files), ["flutter pub get", "flutter analyze", "flutter test"]);
}

#[test]
fn an_unknown_stack_falls_back_on_its_makefile() {
    assert_eq!(commands(&[("Makefile", "all:\n\tcc a.c\ncheck: all\n\t./a.out\n")]), ["make check"]);
}

#[test]
fn several_stacks_share_one_file() {
    let site = r#"{"scripts": {"lint": "eslint .", "test": "vitest run", "build": "vite build"}}"#;
    let files = [
        ("go.mod", ""),
        ("go.sum", ""),
        ("網站 ui/package.json", site),
        ("網站 ui/package-lock.json", ""),
        ("網站 ui/index.html", ""),
        ("examples/Cargo.toml", ""),
    ];
    Config::parse(&draft(&files)).unwrap();
    insta::assert_snapshot!(draft(&files));
}

#[test]
fn an_android_app_gets_an_apk_build_and_a_library_none() {
    let built = |files: &[(&str, &str)]| {
        Config::parse(&draft(files))
            .unwrap()
            .builds
            .pop()
            .map(|build| [build.run.unwrap(), build.output.unwrap()])
    };
    let gradle = |plugin| [("settings.gradle", ""), ("gradlew", ""), ("phone/build.gradle.kts", plugin)];
    assert_eq!(
        built(&gradle("alias(libs.plugins.android.application)")).unwrap(),
        ["./gradlew --no-daemon :phone:assembleDebug", "phone/build/outputs/apk"]
    );
    assert_eq!(built(&gradle("alias(libs.plugins.android.library)")), None);
    assert_eq!(
        built(&[("pubspec.yaml", "  sdk: flutter"), ("android/settings.gradle", "")]).unwrap(),
        ["flutter build apk", "build/app/outputs/flutter-apk"]
    );
}
