//! Confinement as an owner meets it: through the real binary, a scripted agent and a check.

mod guard;
mod steps;

use serde_json::{Value, json};

use crate::harness::{Desk, feature};

/// Adds `keys` to the desk's `[sandbox]`.
#[cfg(target_os = "linux")]
fn allow(desk: &Desk, keys: &str) {
    let config = desk.read("crossing.toml").unwrap();
    desk.write("crossing.toml", &config.replace("[sandbox]\n", &format!("[sandbox]\n{keys}\n")));
}

/// Writes a file in the owner's scratch home, and returns its path.
fn in_home(desk: &Desk, path: &str, text: &str) -> String {
    let path = desk.home.with_file_name("owner").join(path);
    desk.write(&path, text);
    path.display().to_string()
}

/// One field of each line of this kind in the trace of `a`.
pub fn traced(desk: &Desk, kind: &str, field: &str) -> Vec<String> {
    let trace = desk.json(&["log", "a"]);
    let lines = trace["attempts"].as_array().unwrap().iter().flat_map(|it| it["lines"].as_array().unwrap());
    let wanted = lines.map(|line| &line["activity"]).filter(|activity| activity["kind"] == kind);
    wanted.map(|activity| activity[field].as_str().unwrap().to_owned()).collect()
}

fn proved_by(run: &str) -> Value {
    let scenario = json!({"given": "the project", "when": "I look", "then": "it works", "run": run});
    feature("a", json!({"test_scenarios": [scenario]}))
}

/// A server of the test's own. The kernel accepts connections for it.
#[cfg(target_os = "linux")]
fn listener() -> (std::net::TcpListener, u16) {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

#[cfg(target_os = "linux")]
#[test]
fn neither_an_agent_nor_a_check_reaches_what_is_the_owners() {
    let mut desk = Desk::empty();
    desk.configure("[[check]]\nname = \"probe\"\nrun = \"bash probe.sh\"\n");
    let daemon = desk.serve();
    let daemons = daemon.rsplit_once(':').unwrap().1;
    let ((_open, open), (_closed, closed)) = (listener(), listener());
    allow(&desk, &format!("ports = [{daemons}, {open}]"));
    let key = in_home(&desk, ".ssh/id_ed25519", "decoy");
    let (repo, state) = (desk.repo.display(), desk.home.display());
    let probe = format!(
        r#"try() {{ (eval "$2") >/dev/null 2>&1 && printf '%s ' "$1"; }}
        try key 'cat {key}'
        try repository 'echo changed >>"{repo}/README.md"'
        try daemon 'curl -sk --noproxy "*" http://{daemon}/'
        try attempt 'find {state} /crossing /tmp -name unfinished -print -quit | grep .'
        try closed ': </dev/tcp/127.0.0.1/{closed}'
        try open ': </dev/tcp/127.0.0.1/{open}'
        echo reached"#
    );
    desk.commit(&[("README.md", "intact"), ("check.sh", ""), ("probe.sh", &probe)], "Start");
    desk.ok(&["init"]);
    desk.script("b", "touch unfinished; gate b; rm unfinished; make_file");
    desk.script("a", "gate a; bash probe.sh; make_file");
    desk.start(&[feature("a", json!({})), feature("b", json!({}))]);
    desk.until_at_gate("b");
    desk.open_gate("a");
    desk.until_board("a:implemented b:in-progress");

    assert_eq!(traced(&desk, "said", "text"), ["at the gate a", "open reached"]);
    assert_eq!(desk.card("a")["evidence"]["checks"][1]["tail"], "open reached\n");
    assert_eq!(desk.read("README.md").unwrap(), "intact");
    // Outside, each of them succeeds.
    let outside = crate::harness::Ran::of(desk.command("bash").arg("probe.sh")).ok();
    assert_eq!(outside, "key repository daemon attempt closed open reached\n");
}

#[cfg(target_os = "linux")]
#[test]
fn the_trace_names_what_was_refused_and_the_agent_learns_nothing() {
    let fetch = |who: &str| format!("curl -s https://{who}.test/");
    let desk = Desk::with_config(&format!(
        "[[check]]\nname = \"net\"\nrun = \"{}; true\"\n[workspace]\nsetup = \"{}; touch made\"\n",
        fetch("check"),
        fetch("setup")
    ));
    desk.commit(&[(".gitignore", "made")], "Ignore what setup makes");
    let (_server, port) = listener();
    let [data, fonts, key, table] = ["my data/set.csv", "fonts/a.ttf", ".aws/config", "table.csv"]
        .map(|path| in_home(&desk, path, "decoy"));
    let tries = format!("cat '{data}' '{data}.absent' ~/fonts/a.ttf {key}; curl -sS localhost:{port}");
    desk.script("a.1", &format!("set +e; {tries}; {}; echo 1 >a.txt", fetch("agent")));
    desk.start(&[proved_by(&format!("{}; grep -q attempt a.txt || cat {table}", fetch("scenario")))]);
    desk.wait();

    let allow = "To allow it, add this under [sandbox] in crossing.toml:";
    let host = |who| format!("The sandbox refused {who}.test:443. {allow} hosts = [\"{who}.test\"]");
    let own_home = "A job has its own home, so it must use that full path.";
    let mut expected = vec![
        format!("The sandbox hides {data}. {allow} read = [\"~/my data/set.csv\"]"),
        format!("The sandbox hides {fonts}. {own_home} {allow} read = [\"~/fonts/a.ttf\"]"),
        format!("The sandbox hides {key}. It may hold credentials, and should stay hidden."),
        format!("The sandbox hides {table}. {allow} read = [\"~/table.csv\"]"),
        format!("The sandbox refused port {port}. {allow} ports = [{port}]"),
    ];
    expected.extend(["agent", "check", "scenario", "setup"].map(host));
    expected.sort();
    let mut notices = traced(&desk, "notice", "text");
    notices.retain(|text| text.starts_with("The sandbox"));
    notices.sort();
    notices.dedup();
    assert_eq!(notices, expected);
    let prompt = desk.prompt("a", 2);
    assert!(prompt.contains("table.csv: No such file") && !prompt.contains("The sandbox hides"), "{prompt}");
}

#[test]
fn a_refusal_in_the_check_of_the_target_or_of_a_merge_reaches_the_owner_and_no_agent() {
    let desk = Desk::with_config("[[check]]\nname = \"late\"\nrun = \"sh late.sh\"\nwhen = \"merge\"\n");
    let needs = |name: &str| format!("cat {}", in_home(&desk, name, "decoy"));
    let line = |name: &str| format!("read = [\"~/{name}\"]");
    desk.commit(&[("check.sh", &needs("first.csv")), ("late.sh", &needs("late.csv"))], "Need data");
    let plan = desk.plan_file(&[feature("a", json!({}))]);
    for shown in [desk.refused(&["start", "--plan", &plan]), desk.ok(&["status"])] {
        assert_eq!(shown.matches(&line("first.csv")).count(), 1, "{shown}");
    }

    desk.commit(&[("check.sh", "true")], "Need less");
    desk.then_wait(&["go"]);
    desk.then_wait(&["verify", "a"]);
    assert!(desk.ok(&["status"]).contains(&line("late.csv")));

    desk.commit(
        &[("late.sh", &format!("! grep -s 'attempt 1' a.txt || {}", needs("own.csv")))],
        "Need it later",
    );
    desk.wait();
    assert!(traced(&desk, "notice", "text").concat().contains(&line("own.csv")));
    let prompt = desk.prompt("a", 2);
    assert!(prompt.contains("own.csv: No such file") && !prompt.contains("The sandbox hides"), "{prompt}");
}

#[test]
fn secrets_are_in_nothing_that_is_stored_but_the_diff() {
    const VALUE: &str = "Correct-h0rse-42";
    let leak = "cat .env.test; printf 'ghp_%036d\\n' 7";
    let token = format!("ghp_{:036}", 7);
    let desk = Desk::with_config("[workspace]\ncopy = [\".env.test\"]\n");
    let check = format!("{leak}; seq 2000; {leak}; test ! -e broken");
    desk.commit(&[("check.sh", &check), (".gitignore", ".env.test")], "Leak");
    desk.write(".env.test", &format!("MODE=development\nDB_PASSWORD={VALUE}\n"));
    let report =
        r#". ./.env.test; report "{\"status\": \"implemented\", \"summary\": \"Used $DB_PASSWORD.\"}""#;
    desk.script("a.1", &format!("{leak}; touch broken; make_file; {report}"));
    desk.script("a", &format!("rm broken; printf 'npm_%036d\\n' 7 >a.txt; {report}"));
    desk.start(&[feature("a", json!({"files_owned": []}))]);
    desk.wait();

    let hidden = "MODE=development\nDB_PASSWORD=[DB_PASSWORD hidden]\n[secret hidden]";
    assert_eq!(traced(&desk, "said", "text").join("\n"), hidden);
    assert!(desk.prompt("a", 2).contains(hidden));
    assert!(desk.ok(&["show", "a"]).contains("Used [DB_PASSWORD hidden]."));
    assert!(desk.ok(&["show", "a", "--diff"]).contains(&format!("npm_{:036}", 7)));
    let holding = |text: &str| {
        let mut grep = desk.command("grep");
        crate::harness::Ran::of(grep.args(["-rlF", "--exclude-dir=workspaces", text]).arg(&desk.home)).stdout
    };
    assert_eq!([holding(VALUE), holding(&token)], ["", ""]);
    assert!(holding("[DB_PASSWORD hidden]").contains("blobs"));
}

#[test]
fn an_attempt_that_writes_a_secret_into_its_work_fails_unless_the_base_has_it() {
    let desk = Desk::with_config("[workspace]\ncopy = [\".env.test\"]\n");
    desk.commit(&[(".gitignore", ".env.test"), ("seed.sql", "Seed3d!pw")], "Seed");
    desk.write(".env.test", "SMTP_PW=Hunter2!xy\nSEED_PW=Seed3d!pw\nDB_PASSWORD=postgres\n");
    desk.script("a.1", "cp .env.test a.txt");
    desk.script("a", "grep -v SMTP .env.test >a.txt");
    desk.start(&[feature("a", json!({}))]);
    desk.wait();
    assert_eq!(desk.board(), "a:implemented");
    let prompt = desk.prompt("a", 2);
    assert!(prompt.contains("a.txt holds the value of SMTP_PW") && !prompt.contains("Hunter2"), "{prompt}");
}
