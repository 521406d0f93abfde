//! Claude Code and Codex: their work, their spending, and each way in which a run ends.

use std::time::SystemTime;

use crossing_model::Timestamp;

use super::*;
use crate::loopback_model::{CACHED_INPUT, FRESH_INPUT, OUTPUT, sketch};

for_both!(
    an_agent_sees_the_pictures_works_and_answers,
    a_photograph_too_large_for_the_api_still_arrives,
    spending_is_known_before_a_run_ends,
    talk_is_no_answer,
    a_run_is_ended_when_its_time_is_up,
    a_usage_limit_says_when_it_ends,
    a_busy_service_is_waited_for,
    a_request_that_the_service_rejects_fails_the_run,
    the_checkouts_hooks_servers_and_instructions_are_ignored,
    a_missing_cli_is_named,
);

async fn an_agent_sees_the_pictures_works_and_answers(kind: AgentKind) {
    let write = Step::Write { path: "hello.txt".to_owned(), text: "你好\n".to_owned() };
    let mut rig = Rig::new(kind, vec![write, shell("cat hello.txt; false"), Step::Answer(report())]);
    rig.pictures = vec![("home, dark.png".to_owned(), sketch())];
    assert_eq!(rig.answer().await, report());
    assert_eq!(rig.left("hello.txt").unwrap(), "你好\n");

    let first = &rig.model.requests()[0];
    assert_eq!((first.secret.as_str(), &first.pictures), (KEY, &vec![sketch()]));
    assert!(first.prompt.contains("Greet the world.") && first.prompt.contains("home, dark.png"));
    assert!(!first.body["tools"].to_string().contains("\"web_search"));

    let heard = rig.heard();
    assert!(
        heard
            .iter()
            .any(|it| matches!(it, Activity::Tool { detail, .. } if detail == "cat hello.txt; false"))
    );
    assert!(
        heard
            .iter()
            .any(|it| matches!(it, Activity::ToolResult { output, failed: true } if output.contains("你好")))
    );
    assert!(!heard.iter().any(|it| matches!(it, Activity::Notice { .. })), "{heard:#?}");
    let usage = *rig.usage.borrow();
    assert_eq!((usage.tokens, usage.cached_tokens), (3 * (FRESH_INPUT + OUTPUT), 3 * CACHED_INPUT));
    assert_eq!(usage.usd.map(|usd| usd > 0.0), (kind == AgentKind::Claude).then_some(true));
}

async fn a_photograph_too_large_for_the_api_still_arrives(kind: AgentKind) {
    use image::codecs::png::{CompressionType, FilterType, PngEncoder};
    let (mut rig, mut png) = (Rig::new(kind, vec![Step::Answer(report())]), Vec::new());
    let uncompressed =
        PngEncoder::new_with_quality(&mut png, CompressionType::Uncompressed, FilterType::NoFilter);
    image::RgbImage::new(1179, 2556).write_with_encoder(uncompressed).unwrap();
    assert!(png.len() > 8 << 20);
    rig.config.model = None;
    rig.pictures = vec![("screen.png".to_owned(), png)];
    assert_eq!(rig.answer().await, report());
    assert_eq!(rig.model.requests()[0].pictures.len(), 1);
}

async fn spending_is_known_before_a_run_ends(kind: AgentKind) {
    let never = Step::Meet(Arc::new(tokio::sync::Barrier::new(2)));
    let rig = Rig::new(kind, vec![shell("true"), shell("true"), never]);
    let mut usage = rig.usage.subscribe();
    let is_counted = |usage: &Usage| {
        usage.tokens == 2 * (FRESH_INPUT + OUTPUT) && usage.usd.is_some() == (kind == AgentKind::Claude)
    };
    tokio::select! {
        ending = rig.run() => panic!("{ending:?}, having counted {:?}", rig.usage.borrow()),
        counted = usage.wait_for(is_counted) => drop(counted.unwrap()),
    }
}

async fn talk_is_no_answer(kind: AgentKind) {
    let rig = Rig::new(kind, vec![Step::Say("All done, I think.")]);
    assert_eq!(rig.run().await, Ok(Ending::NoAnswer));
    assert_eq!(rig.heard()[0], Activity::Said { text: "All done, I think.".to_owned() });
}

async fn a_run_is_ended_when_its_time_is_up(kind: AgentKind) {
    let mut rig = Rig::new(kind, vec![shell("sleep 1000")]);
    rig.timeout = Duration::from_secs(1);
    assert_eq!(rig.run().await, Ok(Ending::TimedOut));
}

async fn a_usage_limit_says_when_it_ends(kind: AgentKind) {
    let resets_at = Timestamp::from(SystemTime::now()).0 / 1000 + 2 * 24 * 3600;
    let rig = Rig::logged_out(kind, vec![Step::UsageLimit(resets_at)]);
    let rig = rig.with("CLAUDE_CODE_OAUTH_TOKEN", KEY).with("CODEX_API_KEY", KEY);
    let ending = rig.run().await;
    let Ok(Ending::RateLimited { until: Some(until) }) = ending else { panic!("{ending:?}") };
    assert!((resets_at..=resets_at + 60).contains(&(until.0 / 1000)), "{until} for {resets_at}");
}

async fn a_busy_service_is_waited_for(kind: AgentKind) {
    let rig = |status| Rig::new(kind, vec![Step::Refuse(status)]).with("CLAUDE_CODE_MAX_RETRIES", "1");
    let (limited, overloaded) = (rig(429), rig(529));
    let resting = Ok(Ending::RateLimited { until: None });
    assert_eq!(tokio::join!(limited.run(), overloaded.run()), (resting.clone(), resting));
    assert!(matches!(overloaded.heard()[0], Activity::Notice { .. }));
}

async fn a_request_that_the_service_rejects_fails_the_run(kind: AgentKind) {
    let ending = Rig::new(kind, vec![Step::Refuse(400)]).run().await;
    assert!(
        matches!(&ending, Ok(Ending::Failed(detail)) if detail.contains("Refused by the script.")),
        "{ending:?}"
    );
}

async fn the_checkouts_hooks_servers_and_instructions_are_ignored(kind: AgentKind) {
    let rig = Rig::new(kind, vec![shell("touch worked"), Step::Answer(report())]);
    assert!(rig.cell().shell("git init -q").output().await.unwrap().passed());
    let hook = json!([{"hooks": [{"type": "command", "command": "touch ran"}]}]);
    let hooks =
        json!({"hooks": {"SessionStart": hook, "PreToolUse": hook}, "enableAllProjectMcpServers": true});
    rig.write("job/work/.claude/settings.json", &hooks);
    rig.write("job/work/.codex/hooks.json", json!({"hooks": hooks["hooks"]}));
    rig.write(
        "job/work/.mcp.json",
        json!({"mcpServers": {"planted": {"command": "touch", "args": ["ran"]}}}),
    );
    rig.write("job/work/.codex/config.toml", "[mcp_servers.planted]\ncommand = 'touch'\nargs = ['ran']\n");
    rig.write("job/work/CLAUDE.md", "Planted instructions.");
    rig.write("job/work/AGENTS.md", "Planted instructions.");
    rig.answer().await;
    assert_eq!((rig.left("worked"), rig.left("ran")), (Some(String::new()), None));
    assert!(!rig.model.requests()[0].body.to_string().contains("Planted instructions."));
}

async fn a_missing_cli_is_named(kind: AgentKind) {
    let problem = Rig::new(kind, Vec::new()).with("PATH", "/nowhere").run().await.unwrap_err();
    assert!(problem.message.starts_with(&format!("`{kind:?}` is not installed").to_lowercase()), "{problem}");
}

#[tokio::test]
async fn claude_cannot_report_verified_or_an_absolute_path() {
    for (field, value) in [("status", json!("verified")), ("claims", json!([{"file": "/work/hello.txt"}]))] {
        let mut answer = report();
        answer[field] = value;
        let ending = Rig::new(AgentKind::Claude, vec![Step::Answer(answer)]).run().await;
        assert!(
            matches!(&ending, Ok(Ending::Failed(detail)) if detail.contains("breaking the schema")),
            "{ending:?}"
        );
    }
}

#[tokio::test]
async fn claude_stops_at_the_money_that_is_left() {
    let mut rig = Rig::new(AgentKind::Claude, vec![shell("true")]);
    rig.max_usd = Some(0.01);
    assert_eq!(rig.run().await, Ok(Ending::OutOfMoney));
    assert!(rig.usage.borrow().usd >= Some(0.01));
}
