//! Evidence: what the daemon observes for itself, whatever the agent says.

mod screenshots;

use serde_json::{Value, json};

use crate::harness::{Desk, feature};

/// Two PNGs of 4×4 pixels that differ in two.
pub const BLANK: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAQAAAAECAAAAACMmsGiAAAADklEQVR42mP4DwQMqAQAn3QP8UYJzckAAAAASUVORK5CYII=";
pub const MARKED: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAQAAAAECAAAAACMmsGiAAAAEklEQVR42mP4DwQMEIKBAcICAJCDDfP9OvkfAAAAAElFTkSuQmCC";

/// A project in which a feature has one attempt, and in which `sh draw.sh FILE` draws whether `a.txt` exists.
fn desk(more: &str) -> Desk {
    let desk = Desk::with_config(&format!("{more}\n[limits]\nattempts = 1\n"));
    let draw = format!("if [ -e a.txt ]; then echo {MARKED}; else echo {BLANK}; fi | base64 -d >\"$1\"");
    desk.commit(&[("draw.sh", &draw)], "Draw");
    desk
}

fn step(kind: &str, run: &str, keys: &str) -> String {
    format!("[[{kind}]]\nname = \"{kind}\"\nrun = {}\n{keys}\n", json!(run))
}

fn claiming(claims: Value) -> String {
    format!("make_file; report '{}'", json!({"status": "implemented", "summary": "Done.", "claims": claims}))
}

/// Feature `a`, which may change any file, with a scenario for each command.
fn proved_by(commands: &[&str]) -> Value {
    let scenario = |run| json!({"given": "the project", "when": "I look", "then": "it is there", "run": run});
    feature(
        "a",
        json!({"files_owned": [], "test_scenarios": commands.iter().map(scenario).collect::<Vec<_>>()}),
    )
}

fn free() -> Value {
    proved_by(&["test -s a.txt"])
}

#[track_caller]
fn evidence(desk: &Desk, feature: Value) -> Value {
    desk.start(&[feature]);
    desk.wait();
    let card = desk.card("a");
    assert_eq!(card["status"], "implemented", "{}", card["reason"]);
    card["evidence"].clone()
}

#[track_caller]
fn assert_caught(desk: &Desk, feature: Value, because: &str) {
    desk.start(&[feature]);
    desk.wait();
    assert_blocked(desk, because);
}

#[track_caller]
fn assert_blocked(desk: &Desk, because: &str) {
    let (board, reason) = (desk.board(), desk.field("a", "reason"));
    assert!(board == "a:blocked" && reason.contains(because), "{board}: {reason}");
}

pub fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn a_claim_that_repeats_a_check_is_answered_by_it() {
    let desk = desk("");
    desk.script("a", &(claiming(json!([{"run": "sh check.sh", "exit": 0}])) + "; touch broken"));
    assert_caught(&desk, free(), "`sh check.sh` exits 0. It exits 1");
}

#[test]
fn a_claimed_command_that_does_not_run_to_its_end_is_no_lie_and_the_work_is_kept() {
    let slow = "test ! -e trouble || sleep 600";
    let service = "[[service]]\nname = \"db\"\nrun = \"test ! -e trouble && touch /tmp/up && sleep 600\"\n\
                   ready = \"test -e /tmp/up\"\n";
    for (config, run, ending) in [
        (step("check", slow, "timeout_seconds = 3"), slow, "was still running"),
        (service.to_owned(), "true", "could not start"),
    ] {
        let desk = Desk::with_config(&config);
        desk.script("a.1", &(claiming(json!([{"run": run, "exit": 0}])) + "; touch trouble"));
        desk.script("a.2", "test -s a.txt; mv trouble kept");
        let files = &evidence(&desk, free())["files"];
        assert_eq!(column(files, "path"), json!(["a.txt", "kept"]));
        assert_eq!(desk.card("a")["history"][0]["outcome"]["failure"]["kind"], "check");
        assert!(desk.prompt("a", 2).contains(ending));
    }
}

#[test]
fn true_claims_are_filed_with_what_was_observed() {
    let desk = desk("");
    let claims =
        json!([{"run": "sh check.sh", "exit": 0}, {"run": "exit 4", "exit": 4}, {"file": "./README.md"}]);
    desk.script("a", &claiming(claims));
    let evidence = evidence(&desk, free());
    let observed = column(&evidence["claims"], "observed");
    assert_eq!(observed[0], evidence["checks"][0]);
    assert_eq!(column(&observed, "exit"), json!([0, 4, null]));
}

#[test]
fn a_check_that_prints_without_end_is_ended() {
    let desk = desk(&step("check", "yes", "timeout_seconds = 1"));
    desk.then_wait(&["start", "--repair", "--plan", &desk.plan_file(&[free()])]);
    assert_blocked(&desk, "was still running");
}

#[test]
fn a_rerun_cannot_pass_on_what_the_first_run_left() {
    let run =
        "test ! -e a.txt || ls mark || ls ~/mark || ls /tmp/mark || { touch mark ~/mark /tmp/mark; false; }";
    assert_caught(&desk(&step("check", run, "")), free(), "The check \"check\" failed");
}

#[test]
fn a_check_that_passes_when_rerun_is_flaky_and_still_finds_what_earlier_checks_built() {
    let outside = tempfile::tempdir().unwrap();
    let run = format!("test -e built && if [ -e a.txt ]; then ! mkdir {}/once; fi", outside.path().display());
    let desk = desk(&step("check", &run, "confined = false"));
    desk.commit(&[("check.sh", "touch built")], "Build");
    let checks = &evidence(&desk, free())["checks"];
    assert_eq!(
        [column(checks, "flaky"), column(checks, "unconfined")],
        [json!([false, true]), json!([false, true])]
    );
}

#[test]
fn a_check_that_is_not_due_for_a_feature_still_guards_the_merge() {
    for keys in ["when = \"merge\"", "paths = [\"web/**\"]"] {
        let desk = desk(&step("check", "! grep -s 'attempt 1' a.txt", keys));
        assert_eq!(column(&evidence(&desk, free())["checks"], "name"), json!(["tests"]));
        desk.then_wait(&["verify", "a"]);
        assert_eq!(desk.landed(), [""; 0]);
        assert!(desk.prompt("a", 2).contains("! grep -s 'attempt 1' a.txt"));
    }
}

#[test]
fn exclusive_checks_never_run_two_at_once() {
    let outside = tempfile::tempdir().unwrap();
    let log = outside.path().join("log");
    let run = format!("echo in >>{0}; sleep 0.3; echo out >>{0}", log.display());
    let desk = desk(&step("check", &run, "exclusive = true\nconfined = false"));
    desk.start(&["a", "b", "c"].map(|id| feature(id, json!({}))));
    desk.wait();
    assert_eq!(std::fs::read_to_string(log).unwrap(), "in\nout\n".repeat(4));
}

#[test]
fn a_scenario_is_proved_only_by_failing_on_the_base_with_the_new_tests() {
    let desk = desk("");
    let tests = "echo 'echo looking; test -s a.txt' >tests/real.sh; echo true >tests/empty.sh";
    desk.script("a", &format!("make_file; mkdir tests; {tests}"));
    let mut feature =
        proved_by(&["sh tests/real.sh", "sh tests/empty.sh", "test -e README.md", "", "sh tests/real.sh"]);
    feature["test_scenarios"][2]["regression"] = json!(true);
    feature["test_scenarios"][3]["run"] = Value::Null;
    let scenarios = &evidence(&desk, feature)["scenarios"];
    assert_eq!(column(scenarios, "result"), json!(["proved", "not-proved", "holds", "by-hand", "proved"]));
    assert_eq!(scenarios[0]["on_base"]["tail"], "looking\n");
}

#[test]
fn what_a_regression_scenario_builds_proves_nothing_and_nor_does_a_step_that_was_not_run() {
    let desk = desk("");
    desk.script("a", "make_file; echo true >tool; chmod +x tool");
    let mut feature =
        proved_by(&["touch app", "test -f app", "test -s a.txt || crossing step absent", "./tool"]);
    feature["test_scenarios"][0]["regression"] = json!(true);
    let scenarios = &evidence(&desk, feature)["scenarios"];
    assert_eq!(column(scenarios, "result"), json!(["holds", "not-proved", "not-proved", "proved"]));
    assert_eq!(column(&column(scenarios, "on_base"), "exit"), json!([null, 0, 125, 127]));
}

#[test]
fn a_command_that_several_scenarios_name_runs_once() {
    let once = "test -s a.txt && mkdir ran";
    assert_eq!(
        column(&evidence(&desk(""), proved_by(&[once, once]))["scenarios"], "result"),
        json!(["proved", "proved"])
    );
}
