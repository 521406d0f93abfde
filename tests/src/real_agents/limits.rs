//! Rate limits and the caps on spending, with real CLIs.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use super::*;

const REPLY: u64 = FRESH_INPUT + OUTPUT;

fn goal(desk: &Desk) -> Value {
    desk.json(&["status"])["goals"][0].clone()
}

/// Two replies, and then a model that never answers: only a brake can end this run.
fn spend_and_hang() -> Vec<Step> {
    let never = Step::Meet(Arc::new(Barrier::new(2)));
    vec![Step::Shell("echo 1".to_owned()), Step::Shell("echo 2".to_owned()), never]
}

#[test]
#[cfg_attr(not(feature = "test-rig"), ignore = "needs `make test`")]
fn a_rate_limit_is_waited_out_without_a_retry_and_uses_no_attempt() {
    const REST: u64 = 3600;
    let now = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let asked_at = Arc::new(Mutex::new(Vec::new()));
    let times = asked_at.clone();
    let model = LoopbackModel::start(move |prompt| {
        let mut times = times.lock().unwrap();
        times.push(now());
        if times.len() == 1 { vec![Step::UsageLimit(times[0] + REST)] } else { make(prompt) }
    });
    let desk = logged_in(&model, ("CLAUDE_CODE_OAUTH_TOKEN", KEY)).started_with_clock("");
    desk.commit(
        &[("crossing.toml", &config(CLAUDE, "[limits]\nattempts = 1\nparallel = 1\n"))],
        "Use Claude",
    );
    desk.start(&[feature("a", json!({})), feature("b", json!({}))]);
    let resting = eventually("the rest", || {
        Some(desk.json(&["status"])).filter(|it| it["goals"][0]["resting_until"].is_u64())
    });
    assert_eq!(resting["goals"][0]["reason"], "The agent is rate-limited. It goes on by itself.");
    assert_eq!(resting["inbox"], json!([]));
    let until = asked_at.lock().unwrap()[0] + REST;
    assert_eq!(resting["goals"][0]["resting_until"], until * 1000);

    // The daemon is left a few seconds in which to be early.
    let skipped = until - now() - 4;
    assert_eq!((desk.board().as_str(), model.requests().len()), ("a:pending b:pending", 1));
    desk.pass(Duration::from_secs(skipped));
    desk.wait();
    assert_eq!(desk.board(), "a:implemented b:implemented");
    assert_eq!([&desk.card("a")["attempts"], &desk.card("b")["attempts"]], [1, 1]);
    let times = asked_at.lock().unwrap();
    assert!(times.len() == 3 && times[1] + skipped >= until, "{times:?}");
    assert_eq!(model.requests().len(), 1 + 2 * 2);
}

/// The role whose prompt has `words` hangs until the cap stops it. Returns the goal as it was then.
fn braked_and_resumed(agent: &str, words: &'static str, limit: &str) -> Value {
    let has_hung = AtomicBool::new(false);
    let model = LoopbackModel::start(move |prompt| {
        if prompt.contains(words) && !has_hung.swap(true, Ordering::SeqCst) {
            spend_and_hang()
        } else {
            play(prompt)
        }
    });
    let login = if agent == CLAUDE { "ANTHROPIC_API_KEY" } else { "CODEX_API_KEY" };
    let desk = desk_for(&model, agent, (login, KEY), &format!("[limits]\nattempts = 1\n{limit}\n"));
    let config = desk.read("crossing.toml").unwrap().replace("review = []", "review = ['peer']");
    desk.write("crossing.toml", &config);
    let spec = desk.scripts().join("spec.md");
    fs::write(&spec, "Add a.txt.").unwrap();
    desk.run(&["start", spec.to_str().unwrap(), "--yes"]);
    desk.wait();
    let braked = goal(&desk);

    desk.write("crossing.toml", &config.replace(limit, ""));
    desk.then_wait(&["resume"]);
    let card = desk.card("a");
    assert_eq!((&card["status"], &card["attempts"]), (&json!("implemented"), &json!(1)), "{braked:#}");
    let review = &card["evidence"]["reviews"][1]["result"];
    assert_eq!(
        (&review["summary"], &review["findings"][0]["line"]),
        (&json!("Sound."), &json!(1)),
        "{card:#}"
    );
    assert_eq!(goal(&desk)["budget"]["usage"]["tokens"], (2 + 1 + 2 + 1) * REPLY);
    braked
}

fn assert_braked(goal: &Value, brake: &str, replies: u64) {
    assert_eq!(goal["halt"], json!({"kind": "braked", "brake": brake}), "{goal:#}");
    assert_eq!(goal["budget"]["usage"]["tokens"], replies * REPLY);
}

#[test]
fn goal_tokens_stop_a_planner() {
    let goal = braked_and_resumed(CODEX, "Add a.txt.", &format!("goal_tokens = {}", 2 * REPLY));
    assert_braked(&goal, "tokens", 2);
}

#[test]
fn goal_usd_stops_a_maker() {
    // At this model's list price a reply costs about $0.004, so the planner's and the maker's two pass the cap.
    let goal = braked_and_resumed(CLAUDE, MAKER, "goal_usd = 0.01");
    assert_braked(&goal, "money", 3);
}

#[test]
fn daily_tokens_stop_a_reviewer() {
    let goal = braked_and_resumed(CLAUDE, REVIEWER, &format!("daily_tokens = {}", 5 * REPLY));
    assert_braked(&goal, "daily-tokens", 5);
}

#[test]
fn an_agent_that_loops_fails_its_attempt_and_the_next_is_told_which_call() {
    let model = LoopbackModel::start(|prompt| {
        if prompt.contains("Bash cat missing") {
            make(prompt)
        } else {
            vec![Step::Shell("cat missing".to_owned())]
        }
    });
    let desk = desk_for(&model, CLAUDE, ("ANTHROPIC_API_KEY", KEY), "");
    desk.run_one();
    assert_eq!((desk.board().as_str(), &desk.card("a")["attempts"]), ("a:implemented", &json!(2)));
    assert!(desk.prompt("a", 2).contains("kept repeating one tool call"));
}

#[test]
fn a_silent_attempt_is_ended_and_a_retry_gives_it_longer() {
    let desk = Desk::with_config("[limits]\nattempts = 1\nsilence_seconds = 1\n");
    desk.script("a", "gate never");
    desk.run_one();
    assert!(desk.field("a", "reason").contains("no sign of life for 1 s"));
    desk.then_wait(&["retry", "a"]);
    assert!(desk.field("a", "reason").contains("no sign of life for 2 s"));
}
