//! Cargo, Go, Gradle and Flutter.

use super::{Apk, Folder, Served, Stack, Web, warm_up};

pub fn cargo(folder: Folder) -> Option<Stack> {
    let manifest: toml::Table = folder.has("Cargo.toml").then(|| folder.read("Cargo.toml"))?.parse().ok()?;
    let is_locked = folder.has("Cargo.lock");
    let locked = if is_locked { " --locked" } else { "" };
    // `default-members` is the owner's choice of what a plain `cargo test` covers.
    let workspace = manifest.get("workspace");
    let all =
        if workspace.is_some_and(|it| it.get("default-members").is_none()) { " --workspace" } else { "" };
    let mut stack = Stack {
        name: "Cargo",
        program: "cargo",
        stands_alone: is_locked,
        setup: Some(format!("cargo fetch{locked} && {}", warm_up(&format!("cargo test{all} --no-run")))),
        cache: vec!["target"],
        shared: vec![
            if workspace.is_some() { "**/Cargo.toml" } else { "Cargo.toml" }.into(),
            "Cargo.lock".into(),
        ],
        ..Stack::default()
    };
    if folder.first(&["rustfmt.toml", ".rustfmt.toml"]).is_some() {
        stack.check("format", "cargo fmt --all --check");
    }
    stack.check("test", format!("cargo test{all}{locked}"));
    Some(stack)
}

pub fn go(folder: Folder) -> Option<Stack> {
    let mut stack = folder.has("go.mod").then(|| Stack {
        name: "Go",
        program: "go",
        stands_alone: true,
        setup: Some(warm_up("go test -run '^$' ./...")),
        shared: vec!["go.mod".into(), "go.sum".into()],
        ..Stack::default()
    })?;
    stack.check("vet", "go vet ./...");
    stack.check("test", "go test ./...");
    Some(stack)
}

pub fn gradle(folder: Folder) -> Option<Stack> {
    let settings = folder.first(&["settings.gradle.kts", "settings.gradle"]);
    settings.or(folder.first(&["build.gradle.kts", "build.gradle"]))?;
    let has_wrapper = folder.has("gradlew");
    let gradle = if has_wrapper { "./gradlew" } else { "gradle" };
    let test = format!("{gradle} --no-daemon test");
    let app = folder.all().find_map(|file| {
        let module = file.strip_suffix("/build.gradle.kts").or(file.strip_suffix("/build.gradle"))?;
        let script = folder.read(file);
        (script.contains("android.application") || script.contains("androidApplication")).then_some(module)
    });
    let mut stack = Stack {
        name: "Gradle",
        program: if has_wrapper { "java" } else { "gradle" },
        stands_alone: has_wrapper,
        setup: Some(warm_up(&test)),
        cache: vec![".gradle"],
        shared: vec!["**/build.gradle*".into()],
        apk: app.map(|module| Apk {
            run: format!(
                "{gradle} --no-daemon {}",
                crate::quoted(&format!(":{}:assembleDebug", module.replace('/', ":")))
            ),
            output: format!("{module}/build/outputs/apk"),
        }),
        copy: folder.has_ignored("local.properties").then_some("local.properties").into_iter().collect(),
        ..Stack::default()
    };
    stack.shared.extend(folder.first(&["gradle/libs.versions.toml"]).map(str::to_owned));
    stack.check("test", test);
    Some(stack)
}

pub fn flutter(folder: Folder) -> Option<Stack> {
    let pubspec = folder.has("pubspec.yaml").then(|| folder.read("pubspec.yaml"))?;
    let is_flutter = pubspec.lines().any(|line| line.trim() == "sdk: flutter");
    let (name, program) = if is_flutter { ("Flutter", "flutter") } else { ("Dart", "dart") };
    let mut stack = Stack {
        name,
        program,
        stands_alone: folder.has("pubspec.lock"),
        wraps_native: is_flutter,
        setup: Some(format!("{program} pub get")),
        cache: vec![".dart_tool"],
        shared: vec!["pubspec.yaml".into(), "pubspec.lock".into()],
        apk: (is_flutter && folder.all().any(|file| file.starts_with("android/")))
            .then(|| Apk { run: "flutter build apk".into(), output: "build/app/outputs/flutter-apk".into() }),
        web: (is_flutter && folder.has("web/index.html")).then(|| Web {
            run: "flutter build web --no-web-resources-cdn".into(),
            served: Served::Folder("build/web"),
        }),
        ..Stack::default()
    };
    stack.check("analyze", format!("{program} analyze"));
    if folder.all().any(|file| file.starts_with("test/") && file.ends_with("_test.dart")) {
        stack.check("test", format!("{program} test"));
    } else {
        stack
            .advice
            .push(format!("{} has no tests. Add a [[check]] for them once it has.", folder.path("test/")));
    }
    Some(stack)
}
