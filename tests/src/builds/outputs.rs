//! What comes out of a build's checkout, and how long it is kept.

use std::fs;

use crossing_model::{Digest, LISTED_BUILDS};
use serde_json::{Value, json};

use super::building;
use crate::harness::{Desk, Ran};

/// Builds the target branch once for each `(name, kind, run, output)`, and returns the builds in that order.
fn build_each(desk: &Desk, more: &str, steps: &[(&str, &str, &str, &str)]) -> Vec<Value> {
    let table = |(name, kind, run, output): &(&str, &str, &str, &str)| {
        format!("[[build]]\nname = '{name}'\nkind = '{kind}'\nrun = '''{run}'''\noutput = '{output}'\n")
    };
    desk.configure(&format!("{}{more}", steps.iter().map(table).collect::<String>()));
    desk.then_wait(&["builds", "start"]);
    desk.builds().into_iter().rev().collect()
}

#[test]
fn a_site_is_taken_as_plain_files_and_an_apk_with_its_hash() {
    let desk = Desk::new();
    desk.commit(&[(".gitignore", ".env\n")], "Ignore");
    desk.write(".env", "TOKEN=1\n");
    let site = "mkdir v1 && echo 首頁 >'v1/首 頁.html' && ln -s v1 latest && ln -s gone dead && ln -s .env env && mkfifo pipe";
    let apk = "mkdir -p out/debug && printf apk >out/debug/App.APK && echo {} >out/meta.json";
    let server = "[[build]]\nname = 'server'\nkind = 'web'\nrun = 'echo >made'\nserve = 'true'\n";
    let more = format!("{server}[workspace]\ncopy = ['.env']\n");
    let builds = build_each(&desk, &more, &[("site", "web", site, "."), ("android", "apk", apk, "out")]);

    assert_eq!(desk.build_states(), "1:ready 2:ready 3:ready");
    assert_eq!(builds[0]["commit"], desk.git(&["rev-parse", "main"]));
    let listed = Ran::of(
        desk.command("find").current_dir(desk.build_folder(1).join("site")).args([".", "!", "-type", "d"]),
    )
    .ok();
    let mut listed: Vec<_> = listed.lines().collect();
    listed.sort_unstable();
    assert_eq!(
        listed,
        [
            "./.gitignore",
            "./README.md",
            "./check.sh",
            "./crossing.toml",
            "./latest/首 頁.html",
            "./v1/首 頁.html"
        ]
    );
    assert_eq!(
        builds[1]["output"],
        json!({ "kind": "file", "name": "app.apk", "bytes": 3, "sha256": Digest::of(b"apk") })
    );
    assert_eq!(fs::read(desk.build_folder(2).join("app.apk")).unwrap(), b"apk");
    assert!(desk.build_folder(3).join("work/made").is_file());
}

#[test]
fn an_output_that_cannot_be_used_fails_its_build_and_nothing_of_it_is_kept() {
    let desk = Desk::with_caps("");
    let private = desk.scripts().join("private.apk");
    fs::write(&private, "the owner's").unwrap();
    let (inside, whole) =
        (format!("mkdir d && ln -s {} d/x", private.display()), format!("ln -s {} a.apk", private.display()));
    let cases = [
        ("web", &*inside, "d", "d/x is a link that leads out of the checkout."),
        ("apk", &*whole, "a.apk", "a.apk is a link that leads out of the checkout."),
        ("web", "mkdir d && ln -s . d/again", "d", "links go round in it"),
        ("web", "true", "dist", "The build left nothing at dist"),
        ("web", "mkdir d", "d", "The build left no files in d."),
        ("apk", "truncate -s 9G a.apk", "a.apk", "The output is over 1 MiB."),
        ("apk", "mkfifo a.apk", "a.apk", "it is not a regular file"),
        ("apk", "echo >a.apk; echo >b.apk", ".", "several .apk files: a.apk, b.apk."),
    ];
    let names: Vec<_> = (0..cases.len()).map(|index| index.to_string()).collect();
    let steps: Vec<_> = cases
        .iter()
        .zip(&names)
        .map(|((kind, run, output, _), name)| (name.as_str(), *kind, *run, *output))
        .collect();
    let builds = build_each(&desk, "[limits]\nbuilds_mb = 1\n", &steps);
    assert_eq!(builds.len(), cases.len());
    for (build, (.., expected)) in builds.iter().zip(cases) {
        assert!(
            build["reason"].as_str().is_some_and(|reason| reason.contains(expected)),
            "{expected}: {build}"
        );
    }
    assert!(!desk.build_folder(1).parent().unwrap().exists());
}

#[test]
fn a_build_runs_confined_unless_the_owner_says_otherwise() {
    let desk = Desk::new();
    let file = desk.home.with_file_name("owner").join("notes");
    fs::write(&file, "the owner's").unwrap();
    let run = format!("cp {} a.apk", file.display());
    build_each(
        &desk,
        "confined = false\n",
        &[("inside", "apk", &run, "a.apk"), ("outside", "apk", &run, "a.apk")],
    );
    assert_eq!(desk.build_states(), "1:failed 2:ready");
    assert!(desk.ok(&["builds", "log", "2"]).contains("ran outside the sandbox"));
}

#[test]
fn old_outputs_go_when_the_budget_is_full_and_old_builds_with_their_refs() {
    let desk = building("[limits]\nbuilds_mb = 1\n");
    let last = LISTED_BUILDS as u64 + 1;
    for round in 1..=last {
        desk.commit(&[("big.txt", &format!("{round:02}").repeat(200_000))], "Change");
        desk.then_wait(&["builds", "start"]);
    }
    let states = (2..=last).map(|id| format!("{id}:{}", if id + 2 > last { "ready" } else { "removed" }));
    assert_eq!(desk.build_states(), states.collect::<Vec<_>>().join(" "));
    assert_eq!(desk.build_folder(1).parent().unwrap().read_dir().unwrap().count(), 2);
    let refs = desk.git(&[
        "for-each-ref",
        "--format=%(refname:lstrip=3)",
        "--sort=version:refname",
        "refs/crossing/builds",
    ]);
    assert_eq!(refs, (2..=last).map(|id| id.to_string()).collect::<Vec<_>>().join("\n"));
}
