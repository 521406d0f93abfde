//! Dependencies point towards the model.

use serde_json::Value;

use crate::harness::Ran;

/// The siblings that a crate may use, beside `clock` and `private`. Nothing means any.
fn allowed(name: &str) -> Option<&'static [&'static str]> {
    Some(match name {
        "crossing-model" | "crossing-private" => &[],
        "crossing-clock" | "crossing-http" | "crossing-protocol" | "crossing-store" | "crossing-sandbox" => {
            &["model"]
        }
        "crossing-git" | "crossing-agents" | "crossing-evidence" => &["model", "git", "sandbox"],
        "crossing-builds" => &["model", "git", "sandbox", "http"],
        "crossing-engine" => &[
            "model", "protocol", "store", "git", "sandbox", "agents", "evidence", "notify", "speech",
            "builds",
        ],
        "crossing-speech" => &["model", "git", "http"],
        "crossing-notify" => &["model", "http"],
        "crossing-tailnet" => &["model", "protocol", "link"],
        "crossing-link" => &["model", "protocol"],
        "crossing-server" => &["model", "protocol", "link", "tailnet", "engine"],
        "crossing-client" => &["model", "protocol", "link"],
        "crossing-app" => &["model", "protocol", "link", "client"],
        "crossing-connectors" => &["model", "protocol", "link", "client", "speech", "http"],
        "crossing" | "crossing-tests" => return None,
        _ => panic!("{name} has no place in the layout yet"),
    })
}

/// Outside crates that would give one of ours a job that is not its own.
fn forbidden(name: &str) -> &'static [&'static str] {
    match name {
        "crossing-model" | "crossing-protocol" => {
            &["crossing-clock", "crossing-private", "tokio", "rusqlite", "reqwest", "axum", "tempfile"]
        }
        "crossing-engine" => &["axum", "hyper", "reqwest"],
        _ => &[],
    }
}

#[test]
fn each_crate_uses_only_what_the_layout_allows() {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    let metadata = Ran::of(cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"])).ok();
    let metadata: Value = serde_json::from_str(&metadata).unwrap();
    let mut broken = Vec::new();
    for package in metadata["packages"].as_array().unwrap() {
        let name = package["name"].as_str().unwrap();
        let allowed = allowed(name);
        for dependency in package["dependencies"].as_array().unwrap().iter().filter(|it| it["kind"] != "dev")
        {
            let used = dependency["name"].as_str().unwrap();
            let sibling = used.strip_prefix("crossing-").zip(allowed);
            if forbidden(name).contains(&used)
                || sibling.is_some_and(|(used, allowed)| {
                    !["clock", "private"].contains(&used) && !allowed.contains(&used)
                })
            {
                broken.push(format!("{name} uses {used}"));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
