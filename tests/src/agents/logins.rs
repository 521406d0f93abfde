//! Which login an agent gets, what is said without one, and who else never sees it.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use crossing_model::{Code, Service};

use super::*;

for_both!(
    without_a_login_the_owner_is_told_what_to_do,
    a_refused_login_is_the_desktops_problem,
    an_unknown_model_or_a_dead_gateway_is_the_desktops_problem,
    a_key_reaches_neither_the_agents_commands_nor_its_services_nor_the_trace,
    a_stored_login_is_lent_without_its_refresh_token,
);

async fn without_a_login_the_owner_is_told_what_to_do(kind: AgentKind) {
    let problem = Rig::logged_out(kind, Vec::new()).run().await.unwrap_err();
    let remedy = format!("`crossing agent login {kind:?}`").to_lowercase();
    assert_eq!(problem.code, Code::Login);
    assert!(problem.message.ends_with("has no login.") && problem.hint.unwrap().contains(&remedy));
}

async fn a_refused_login_is_the_desktops_problem(kind: AgentKind) {
    let [rig, subscriber] = [Rig::new, Rig::logged_out].map(|rig| rig(kind, vec![Step::Refuse(401)]));
    log_in(&subscriber);
    for ending in <[_; 2]>::from(tokio::join!(rig.run(), subscriber.run())) {
        assert!(
            ending.as_ref().is_err_and(|problem| problem.message.contains("login was refused")),
            "{ending:?}"
        );
    }
    assert!(rig.model.requests().len() < 10);
}

async fn an_unknown_model_or_a_dead_gateway_is_the_desktops_problem(kind: AgentKind) {
    // Bound, so that no other test can take the port, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let dead = format!("http://{}", socket.local_addr().unwrap());
    let rig = || Rig::new(kind, vec![Step::Refuse(404)]).with("CLAUDE_CODE_MAX_RETRIES", "1");
    let (unknown, unreachable) =
        (rig(), rig().with("ANTHROPIC_BASE_URL", &dead).with("OPENAI_BASE_URL", &dead));
    for ending in <[_; 2]>::from(tokio::join!(unknown.run(), unreachable.run())) {
        assert!(
            ending.as_ref().is_err_and(|problem| problem.message.contains("cannot use its model")),
            "{ending:?}"
        );
    }
}

async fn a_key_reaches_neither_the_agents_commands_nor_its_services_nor_the_trace(kind: AgentKind) {
    let mut rig = Rig::new(
        kind,
        vec![shell("env >> variables"), shell(&format!("echo {KEY}")), Step::Answer(report())],
    );
    let (run, ready) = ("env > new; mv new variables".to_owned(), Some("test -s variables".to_owned()));
    rig.policy.services.push(Service { name: "db".to_owned(), run, ready });
    rig.answer().await;
    let (variables, trace) = (rig.left("variables").unwrap(), format!("{:?}", rig.heard()));
    assert!(variables.matches("CROSSING_SHOTS=").count() == 2 && !variables.contains(KEY), "{variables}");
    assert!(trace.contains("[login hidden]") && !trace.contains(KEY), "{trace}");
}

fn claude_login(token: &str, expires_at: u64) -> Value {
    json!({"claudeAiOauth": {"accessToken": token, "refreshToken": "single-use", "expiresAt": expires_at}})
}

/// Leaves a subscription's login where the CLI keeps it. Gives that file and the access token.
fn log_in(rig: &Rig) -> (PathBuf, String) {
    const FAR: u64 = 4_000_000_000;
    let claims = json!({"exp": FAR, "https://api.openai.com/auth": {"chatgpt_plan_type": "plus"}});
    let token = format!("e30.{}.dummy", BASE64_URL_SAFE_NO_PAD.encode(claims.to_string()));
    let (path, login) = if rig.config.kind == AgentKind::Claude {
        ("owner/.claude/.credentials.json", claude_login(&token, FAR * 1000))
    } else {
        let tokens = json!({"id_token": token, "access_token": token, "refresh_token": "single-use", "account_id": "a"});
        (
            "owner/.codex/auth.json",
            json!({"OPENAI_API_KEY": null, "tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"}),
        )
    };
    (rig.write(path, login), token)
}

async fn a_stored_login_is_lent_without_its_refresh_token(kind: AgentKind) {
    let search = r#"grep -rl "single"-use "$HOME" "$CROSSING_SHOTS/.." > found"#;
    let mut rig = Rig::logged_out(kind, vec![shell(search), Step::Answer(report())]);
    // A subscription has no price, so this must not stop it.
    rig.max_usd = Some(0.001);
    let (path, token) = log_in(&rig);
    let login = fs::read(&path).unwrap();
    rig.answer().await;
    assert_eq!(rig.model.requests()[0].secret, token);
    assert_eq!(rig.usage.borrow().usd, None);
    assert_eq!(rig.left("found").unwrap(), "");
    assert_eq!(fs::read(path).unwrap(), login);
    let afterwards = rig.cell().shell(format!("grep -rl {token} ~ {:?}", rig.cell().inside(&rig.policy.out)));
    assert_eq!(afterwards.output().await.unwrap().exit, Some(1));
}

#[tokio::test]
async fn an_expired_login_starts_nothing() {
    let rig = Rig::logged_out(AgentKind::Claude, Vec::new());
    rig.write("owner/.claude/.credentials.json", claude_login(KEY, 1));
    assert_eq!(rig.run().await.unwrap_err().message, "Claude Code's login has expired.");
}
