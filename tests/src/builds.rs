//! The candidate and its builds: when they are made, and what they hold.

mod failures;
mod outputs;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::harness::{Desk, eventually, feature};

/// Makes a site of the features' files. It waits while `hold` is among the scripts, and fails while `break` is.
const BUILD: &str = r#"
scripts=$(dirname "$0")
while [ -e "$scripts/hold" ]; do sleep 0.05; done
if [ -e "$scripts/break" ]; then echo 'error: first of all'; seq 2000; echo '# error: no <b>linker</b>'; exit 3; fi
mkdir dist && echo "$CROSSING_BUILD $CROSSING_COMMIT" >dist/index.html && { cp ./*.txt dist || true; }
"#;

/// A project with one web build, and `more` at the end of its `crossing.toml`, where SCRIPTS is their folder.
pub fn building(more: &str) -> Desk {
    let desk = Desk::with_caps("");
    desk.script("build", BUILD);
    let web = "[[build]]\nname = 'web'\nkind = 'web'\nrun = 'sh SCRIPTS/build.sh'\noutput = 'dist'\n";
    desk.configure(&format!("{web}{more}").replace("SCRIPTS", desk.scripts().to_str().unwrap()));
    desk.commit(&[], "Add a build");
    desk
}

impl Desk {
    /// Newest first.
    #[track_caller]
    pub fn builds(&self) -> Vec<Value> {
        self.json(&["builds"])["builds"].as_array().unwrap().clone()
    }

    /// Oldest first, as `1:ready 2:building`.
    #[track_caller]
    pub fn build_states(&self) -> String {
        let state = |build: &Value| format!("{}:{}", build["id"], build["state"].as_str().unwrap());
        self.builds().iter().rev().map(state).collect::<Vec<_>>().join(" ")
    }

    /// Sets or clears one of the files that the build's script looks for.
    pub fn flag(&self, name: &str, set: bool) {
        let path = self.scripts().join(name);
        if set { fs::write(path, "") } else { fs::remove_file(path) }.unwrap();
    }

    fn build_folder(&self, id: u64) -> PathBuf {
        let project = self.json(&["builds"])["project"].as_str().unwrap().to_owned();
        self.home.join(format!("projects/{project}/builds/{id}"))
    }

    fn inbox_kinds(&self) -> Vec<Value> {
        self.json(&["status"])["inbox"].as_array().unwrap().iter().map(|item| item["kind"].clone()).collect()
    }

    /// Whether the build's script is running, by the command lines of this machine's processes.
    fn runs_build(&self) -> bool {
        let script = format!("sh {}/build.sh", self.scripts().display());
        self.command("pgrep").args(["-f", &script]).output().unwrap().status.success()
    }
}

fn pins(build: &Value) -> Value {
    let pin = |it: &Value| (it["id"].as_str().unwrap().to_owned(), it["commit"].clone());
    Value::Object(build["features"].as_array().unwrap().iter().map(pin).collect())
}

fn pair() -> [Value; 2] {
    ["a", "b"].map(|id| feature(id, json!({})))
}

#[test]
fn a_batch_is_checked_once_built_once_and_merged_without_another_check_or_build() {
    let mut desk = building(
        "[[build]]\nname = 'docs'\nkind = 'web'\noutput = '.'\n\
         [[check]]\nname = 'slow'\nrun = 'echo >>SCRIPTS/checked'\nwhen = 'merge'\nconfined = false\n",
    );
    let checks = |desk: &Desk| fs::read_to_string(desk.scripts().join("checked")).unwrap().lines().count();
    let target = desk.git(&["rev-parse", "main"]);
    desk.start(&pair());
    desk.wait();

    assert_eq!((desk.build_states().as_str(), checks(&desk)), ("1:ready 2:ready", 1));
    let [docs, web] = &desk.builds()[..] else { unreachable!() };
    let (commit, a, b) =
        (web["commit"].as_str().unwrap(), desk.field("a", "commit"), desk.field("b", "commit"));
    assert_eq!((&web["name"], &web["kind"], &docs["commit"]), (&json!("web"), &json!("web"), &web["commit"]));
    assert_eq!(pins(web), json!({ "a": a, "b": b }));
    assert_eq!(
        desk.git(&["log", "-1", "--format=%H %P", "refs/crossing/builds/1"]),
        format!("{commit} {target} {a} {b}")
    );
    let site = desk.build_folder(1).join("site");
    assert_eq!(fs::read_to_string(site.join("index.html")).unwrap(), format!("1 {commit}\n"));
    assert!(site.join("a.txt").is_file() && site.join("b.txt").is_file());

    let on_card = &desk.card("a")["builds"][0];
    assert_eq!([&on_card["id"], &on_card["holds"], &on_card["stale"]], [&json!(1), &json!(a), &json!(false)]);
    desk.then_wait(&["builds", "start"]);
    assert_eq!((desk.build_states().as_str(), checks(&desk)), ("1:ready 2:ready", 1));
    assert_eq!(desk.inbox_kinds(), ["verify"]);
    assert_eq!(desk.json(&["status"])["inbox"][0]["builds"][0]["state"], "ready");

    desk.then_wait(&["verify", "b", "a"]);
    assert_eq!((desk.board().as_str(), checks(&desk)), ("a:merged b:merged", 1));
    assert_eq!(
        desk.git(&["rev-parse", "main^{tree}"]),
        desk.git(&["rev-parse", &format!("{commit}^{{tree}}")])
    );
    assert_eq!(desk.card("a")["verdicts"][0]["build"]["commit"], commit);
    assert_eq!(desk.inbox_kinds(), [""; 0]);
    desk.then_wait(&["builds", "start", "WEB"]);
    assert_eq!((desk.build_states().as_str(), checks(&desk)), ("1:ready 2:ready", 1));
    assert_eq!(desk.inbox_kinds(), ["build"]);
    desk.ok(&["builds", "dismiss", "1"]);
    assert_eq!(desk.inbox_kinds(), [""; 0]);

    // The first goal becomes history. Of the next, half is merged, and no candidate had just those files.
    desk.start(&["c", "d"].map(|id| feature(id, json!({}))));
    desk.wait();
    desk.then_wait(&["verify", "c"]);
    desk.kill_daemon();
    desk.serve();
    desk.wait();
    assert_eq!((desk.build_states().as_str(), checks(&desk)), ("1:ready 2:ready 3:ready 4:ready", 3));
    assert_eq!(pins(&desk.builds()[3]), json!({ "a": a, "b": b }));
}

#[test]
fn a_card_says_that_its_build_is_stale_until_the_fixes_are_built_together() {
    let desk = building("");
    desk.script("b.2", "gate fix; make_file");
    desk.start(&pair());
    desk.wait();
    let old = desk.field("a", "commit");
    desk.ok(&["reject", "b", "--why", "Wider."]);
    desk.ok(&["reject", "a", "--why", "Taller."]);
    eventually("the first fix", || (desk.field("a", "commit") != old).then_some(()));

    assert_eq!(desk.build_states(), "1:ready");
    let shown = desk.ok(&["show", "a"]);
    assert!(shown.contains(&format!("stale: it holds {}, not this commit", &old[..7])), "{shown}");
    assert_eq!(desk.json(&["status"])["inbox"][0]["builds"], json!([]));

    desk.open_gate("fix");
    desk.wait();
    assert_eq!(desk.build_states(), "1:ready 2:ready");
    assert_eq!(
        pins(&desk.builds()[0]),
        json!({ "a": desk.field("a", "commit"), "b": desk.field("b", "commit") })
    );
    let card = desk.card("a");
    assert_eq!([&card["builds"][0]["id"], &card["verdicts"][0]["build"]["id"]], [2, 1]);
    assert_eq!(desk.builds()[1]["features"][0]["stale"], true);
}

#[test]
fn stop_kills_a_build_and_after_resume_or_a_restart_the_same_build_goes_on() {
    let mut desk = building("");
    let until_running =
        |desk: &Desk, runs| eventually("the build's script", || (desk.runs_build() == runs).then_some(()));
    desk.flag("hold", true);
    desk.start(&pair());
    until_running(&desk, true);
    assert!(desk.refused(&["wait", "--timeout", "0.2"]).contains("still going on"));

    assert!(desk.ok(&["stop"]).contains("Stopped build 1."));
    until_running(&desk, false);
    desk.wait();
    assert_eq!(desk.build_states(), "1:stopped");
    assert!(desk.ok(&["resume"]).contains("Resumed build 1."));
    until_running(&desk, true);

    desk.ok(&["builds", "stop"]);
    until_running(&desk, false);
    assert_eq!(desk.json(&["status"])["goals"][0]["halt"], Value::Null);
    desk.ok(&["builds", "start"]);
    until_running(&desk, true);

    desk.kill_daemon();
    until_running(&desk, false);
    desk.flag("hold", false);
    desk.serve();
    desk.wait();
    assert_eq!(desk.build_states(), "1:ready");
}

#[test]
fn a_full_disk_pauses_a_build_and_the_command_offered_for_a_ready_one_opens_it() {
    let desk = building("[limits]\nfree_disk_mb = 1_000_000_000\n");
    desk.then_wait(&["builds", "start"]);
    assert_eq!((desk.build_states().as_str(), desk.inbox_kinds()), ("1:disk-full", vec![]));

    desk.configure("[[build]]\nname = 'web'\nkind = 'web'\noutput = '.'\n");
    desk.then_wait(&["builds", "start"]);
    assert_eq!(desk.build_states(), "2:ready");
    let listed = desk.ok(&["builds"]);
    let offered = listed.lines().find_map(|line| line.trim().strip_prefix("crossing ")).unwrap();
    let words: Vec<_> = offered.split_whitespace().take_while(|word| *word != "#").collect();
    assert!(desk.ok(&words).starts_with("http://"), "{offered}");
}

#[test]
fn the_candidates_files_are_checked_again_for_a_merge_once_there_is_another_check() {
    let desk = building("");
    desk.run_one();
    let (config, target) = (desk.read("crossing.toml").unwrap(), desk.git(&["rev-parse", "main"]));
    desk.write("crossing.toml", &format!("{config}[[check]]\nname = 'new'\nrun = 'false'\n"));
    desk.then_wait(&["builds", "start"]);
    desk.then_wait(&["verify", "a"]);
    assert_eq!((desk.board().as_str(), desk.git(&["rev-parse", "main"])), ("a:verified", target));
}

#[test]
fn a_request_that_names_no_build_says_what_there_is() {
    let desk = Desk::new();
    assert_eq!(desk.builds(), [""; 0]);
    assert!(desk.refused(&["builds", "start"]).contains("crossing.toml has no [[build]], so"));
    assert!(desk.refused(&["builds", "log"]).contains("There is no build yet."));
    desk.configure("[[build]]\nname = '網站'\nkind = 'web'\noutput = '.'\n");
    assert!(desk.refused(&["builds", "start", "ios"]).ends_with("named \"ios\".\nHint: It has: 網站.\n"));
    assert!(desk.refused(&["builds", "fix", "7"]).contains("There is no build 7"));
}
