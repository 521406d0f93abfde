//! The real Claude Code and Codex CLIs take a spec to its evidence, through the real binary and a loopback model.

mod ask;
mod limits;
mod login;

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::Barrier;

use crate::harness::{Desk, eventually, feature};
use crate::loopback_model::{CACHED_INPUT, FRESH_INPUT, KEY, LoopbackModel, OUTPUT, Request, Step, sketch};

pub const CLAUDE: &str = "kind = 'claude'\nmodel = 'claude-sonnet-4-5'";
const CODEX: &str = "kind = 'codex'\nmodel = 'gpt-5.5'";

// Words that only one role's prompt has.
const MAKER: &str = "# Implement the feature `";
const REVIEWER: &str = "\"serious\"";

/// An empty desk whose daemon will have this login.
fn logged_in(model: &LoopbackModel, (variable, secret): (&str, &str)) -> Desk {
    let mut desk = Desk::empty();
    desk.env = model.variables();
    desk.env.push((variable.to_owned(), secret.to_owned()));
    desk
}

fn config(agent: &str, more: &str) -> String {
    format!("review = []\n[agent]\n{agent}\n[[check]]\nname = 'tests'\nrun = 'true'\n{more}")
}

/// A registered project whose daemon has this login, with `more` at the end of `crossing.toml`.
pub fn desk_for(model: &LoopbackModel, agent: &str, login: (&str, &str), more: &str) -> Desk {
    let mut desk = logged_in(model, login);
    desk.commit(&[("crossing.toml", &config(agent, more))], "Start");
    desk.serve();
    desk.ok(&["init"]);
    desk
}

/// A maker's two replies for a [`feature`].
pub fn make(prompt: &str) -> Vec<Step> {
    let id = prompt.split_once(MAKER).and_then(|(_, rest)| rest.split('`').next()).unwrap();
    let report =
        json!({"status": "implemented", "summary": "Made.", "claims": [], "extra_files": [], "notes": null});
    vec![Step::Shell(format!("echo made > {id}.txt")), Step::Answer(report)]
}

/// Any role's replies in a goal of the one feature `a`.
fn play(prompt: &str) -> Vec<Step> {
    if prompt.contains(MAKER) {
        return make(prompt);
    }
    vec![Step::Answer(if prompt.contains(REVIEWER) {
        json!({"summary": "Sound.", "findings": [{"serious": false, "file": "a.txt", "line": 1, "text": "Terse."}]})
    } else {
        let mut a = feature("a", json!({"description": "A file.", "priority": 1, "dependencies": []}));
        a["test_scenarios"][0]["regression"] = false.into();
        json!({"title": "A file", "short_spec": null, "summary": "One file.", "questions": [], "features": [a]})
    })]
}

/// Each feature's id, what its script does, and what that prints.
const FEATURES: [(&str, &str, &str); 3] = [
    ("hello", "echo Hello", "Hello"),
    ("world", "echo world", "world"),
    ("greet", "echo \"$(sh src/hello.sh), $(sh src/world.sh)\"", "Hello, world"),
];

fn plan(owned: impl Fn(&str) -> String) -> Value {
    let features = FEATURES.map(|(id, _, prints)| {
        json!({
            "id": id, "title": format!("Print {prints}"), "description": "A shell script.", "priority": 1,
            "dependencies": if id == "greet" { vec!["hello", "world"] } else { vec![] },
            "files_owned": [owned(id), format!("tests/{id}.sh")],
            "test_scenarios": [{
                "given": "a shell", "when": "I run it", "then": format!("it prints {prints}"),
                "run": format!("sh tests/{id}.sh"), "regression": false,
            }],
        })
    });
    json!({"title": "Greetings", "short_spec": "Greet.", "summary": "Two words, then a sentence.", "questions": [], "features": features})
}

fn script(prompt: &str, both_running: &Arc<Barrier>) -> Vec<Step> {
    let own = FEATURES.into_iter().find(|(id, ..)| prompt.contains(&format!("{MAKER}{id}`")));
    let Some((id, code, prints)) = own else {
        let was_refused = prompt.contains(r#"Features "hello" and "world" overlap"#);
        let plan = plan(|id| if was_refused { format!("src/{id}.sh") } else { "src/**".to_owned() });
        return vec![Step::Shell("cat README.md".to_owned()), Step::Answer(plan)];
    };
    let (test, source) = (format!("tests/{id}.sh"), format!("src/{id}.sh"));
    let report = json!({
        "status": "implemented", "summary": format!("It prints {prints}."), "extra_files": [],
        "claims": [{"run": format!("sh {test}"), "exit": 0}, {"file": source}], "notes": format!("Call {source} with sh."),
    });
    // Neither of the independent features gets a reply until the other's agent is waiting for one too.
    let meeting = (id != "greet").then(|| Step::Meet(both_running.clone()));
    let work = [
        Step::Write { path: test.clone(), text: format!("test \"$(sh {source})\" = '{prints}'\n") },
        Step::Write { path: source, text: format!("{code}\n") },
        Step::Shell(format!("sh {test}")),
        Step::Answer(report),
    ];
    meeting.into_iter().chain(work).collect()
}

/// Returns what the goal cost.
fn take_a_spec_to_its_evidence(agent: &str, key_variable: &str) -> Option<f64> {
    let both_running = Arc::new(Barrier::new(2));
    let model = LoopbackModel::start(move |prompt| script(prompt, &both_running));
    let mut desk = logged_in(&model, (key_variable, KEY));
    let config =
        format!("review = []\n[agent]\n{agent}\n[[check]]\nname = 'no login'\nrun = '! env | grep {KEY}'\n");
    let files = [
        ("crossing.toml", config.as_str()),
        ("README.md", "# Greeter\n"),
        ("AGENTS.md", "Write POSIX shell.\n"),
    ];
    desk.commit(&files, "Start");
    let (spec, picture) = (desk.scripts().join("spec.md"), desk.scripts().join("sketch.png"));
    fs::write(&spec, "Greet the world, as in sketch.png.").unwrap();
    fs::write(&picture, sketch()).unwrap();
    desk.serve();
    desk.ok(&["init"]);
    desk.then_wait(&["start", spec.to_str().unwrap(), "--image", picture.to_str().unwrap(), "--yes"]);

    assert_eq!(
        desk.board(),
        "hello:implemented world:implemented greet:implemented",
        "{}",
        desk.ok(&["status"])
    );
    for (id, code, _) in FEATURES {
        let card = desk.card(id);
        let evidence = &card["evidence"];
        assert_eq!((&card["attempts"], &evidence["commit"]), (&json!(1), &card["commit"]));
        assert_eq!(
            (&evidence["checks"][0]["exit"], &evidence["scenarios"][0]["result"]),
            (&json!(0), &json!("proved"))
        );
        assert_eq!(desk.git(&["show", &format!("{}:src/{id}.sh", desk.field(id, "commit"))]), code);
        assert!(desk.ok(&["log", id]).contains(&format!("src/{id}.sh")));
    }

    let requests = model.requests();
    let conversations: BTreeMap<_, &Request> = requests.iter().map(|it| (&it.conversation, it)).collect();
    assert_eq!(conversations.len(), 2 + FEATURES.len(), "two plans, and one attempt at each feature");
    for request in conversations.values() {
        assert_eq!(request.pictures, [sketch()]);
        assert!(
            request.prompt.contains("Greet the world, as in")
                && request.prompt.contains("Write POSIX shell.")
        );
    }
    assert!(
        requests.last().unwrap().prompt.contains("Call src/hello.sh with sh."),
        "the handoff log reaches a dependent"
    );

    let (status, replies) = (desk.json(&["status"]), requests.len() as u64);
    let usage = &status["goals"][0]["budget"]["usage"];
    assert_eq!(
        [&usage["tokens"], &usage["cached_tokens"]],
        [replies * (FRESH_INPUT + OUTPUT), replies * CACHED_INPUT]
    );
    assert_eq!(status["features"][0]["usage"]["tokens"], 4 * (FRESH_INPUT + OUTPUT));
    usage["usd"].as_f64()
}

#[test]
fn claude_code_takes_a_spec_through_plan_parallel_attempts_and_evidence() {
    assert!(take_a_spec_to_its_evidence("kind = 'claude'", "ANTHROPIC_API_KEY") > Some(0.0));
}

#[test]
fn codex_takes_a_spec_through_plan_parallel_attempts_and_evidence() {
    assert_eq!(take_a_spec_to_its_evidence(CODEX, "CODEX_API_KEY"), None);
}
