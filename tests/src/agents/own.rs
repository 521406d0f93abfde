//! What agents get of the owner's own set-up, judged by what the model is sent.

use std::os::unix::fs::symlink;

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use crossing_model::Code;

use super::*;
use crate::stand_ins::Server;

for_both!(
    the_owners_instructions_skills_and_plugins_arrive_read_only_and_nothing_else,
    only_the_named_mcp_servers_are_given,
    an_mcp_server_that_is_unknown_or_does_not_start_is_the_desktops_problem,
);

const TOKEN: &str = "a-token-for-the-drawings";

fn skill(name: &str) -> String {
    format!("---\nname: {name}\ndescription: For a test.\n---\nThe steps of {name}.\n")
}

async fn the_owners_instructions_skills_and_plugins_arrive_read_only_and_nothing_else(kind: AgentKind) {
    let probe = r#"cd "$CROSSING_SHOTS"/../c[lo]*/ && {
        cat skills/own-skill/SKILL.md; echo x >> skills/own-skill/SKILL.md || echo read-only
        grep -Rsh "left"-behind . ~; } > "$OLDPWD/found""#;
    let rig = Rig::new(kind, vec![shell(probe), Step::Answer(report())]);
    let (own, instructions) = if kind == AgentKind::Claude {
        ("owner/.claude", "CLAUDE.md")
    } else {
        ("owner/.codex", "AGENTS.md")
    };
    let write = |path: &str, text: &str| rig.write(&format!("{own}/{path}"), text);
    write(instructions, "Spell as in Britain. @notes/style.md");
    write("notes/style.md", "Use short words.");
    let folder = write("skills/own-skill/SKILL.md", &skill("own-skill")).parent().unwrap().to_owned();
    let linked = rig.write("owner/dotfiles/linked/SKILL.md", skill("linked-skill"));
    symlink(linked.parent().unwrap(), folder.with_file_name("linked-skill")).unwrap();
    symlink(rig.write("owner/key", "left-behind"), folder.join("key")).unwrap();
    for private in ["history.jsonl", "skills/own-skill/.env", "skills/own-skill/.git/config"] {
        write(private, "left-behind");
    }

    let hooks = json!({"SessionStart": [{"hooks": [{"type": "command", "command": "touch ran"}]}]});
    let mut installed = json!({});
    for name in ["kit", "off"] {
        let in_plugin =
            |path: &str, text: &str| write(&format!("plugins/cache/shop/{name}/1.0.0/{path}"), text);
        in_plugin(".claude-plugin/plugin.json", &json!({"name": name}).to_string());
        in_plugin(".codex-plugin/plugin.json", &json!({"name": name}).to_string());
        in_plugin("hooks/hooks.json", &json!({"hooks": hooks}).to_string());
        let file = in_plugin(&format!("skills/{name}-skill/SKILL.md"), &skill(&format!("{name}-skill")));
        installed[format!("{name}@shop")] =
            json!([{"scope": "user", "installPath": file.ancestors().nth(3)}]);
    }
    write("plugins/installed_plugins.json", &json!({"version": 2, "plugins": installed}).to_string());
    let settings = json!({"enabledPlugins": {"kit@shop": true, "off@shop": false}, "hooks": hooks});
    write("settings.json", &settings.to_string());
    write("hooks.json", &json!({"hooks": hooks}).to_string());
    write("config.toml", "[plugins.'kit@shop']\nenabled = true\n[plugins.'off@shop']\nenabled = false\n");

    rig.answer().await;
    let sent = rig.model.requests()[0].body.to_string();
    let imported = (kind == AgentKind::Claude).then_some("Use short words.");
    for text in ["Spell as in Britain.", "own-skill", "linked-skill", "kit-skill"].into_iter().chain(imported)
    {
        assert!(sent.contains(text), "{text} is not in {sent}");
    }
    assert!(!sent.contains("off-skill"));
    assert_eq!(rig.left("found").unwrap(), skill("own-skill") + "read-only\n");
    assert_eq!(rig.left("ran"), None);
}

/// An MCP server over HTTP, which wants the token.
fn tickets() -> Server {
    let answer = async |headers: HeaderMap, Json(message): Json<Value>| {
        if headers.get("authorization").is_none_or(|it| *it != format!("Bearer {TOKEN}")) {
            return Err(StatusCode::FORBIDDEN);
        }
        let id = message.get("id").ok_or(StatusCode::ACCEPTED)?;
        let result = match message["method"].as_str().unwrap() {
            "initialize" => json!({
                "protocolVersion": message["params"]["protocolVersion"], "capabilities": {"tools": {}},
                "serverInfo": {"name": "tickets", "version": "1"},
            }),
            "tools/list" => json!({"tools": [{"name": "open", "inputSchema": {"type": "object"}}]}),
            "tools/call" => json!({"content": [{"type": "text", "text": "Ticket 7 is open."}]}),
            _ => {
                return Ok(Json(
                    json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "No."}}),
                ));
            }
        };
        Ok(Json(json!({"jsonrpc": "2.0", "id": id, "result": result})))
    };
    Server::of(axum::Router::new().route("/mcp", axum::routing::post(answer)))
}

pub async fn only_the_named_mcp_servers_are_given(kind: AgentKind) {
    let call = |server, tool| Step::Mcp { server, tool };
    let script = vec![call("drawings", "look_up"), call("tickets", "open"), Step::Say("Done.")];
    let mut rig = Rig::new(kind, script).with("MY_TOKEN", TOKEN);
    let (script, tickets) =
        (rig.write("owner/servers/drawings.js", include_str!("mcp_server.js")), tickets());
    // One from each CLI's configuration, so that each agent also borrows the other's.
    let stdio = json!({"command": "node", "args": [script], "env": {"DRAWINGS_TOKEN": "${MY_TOKEN}"}});
    rig.write("owner/.claude.json", json!({"mcpServers": {"drawings": stdio, "unnamed": stdio}}));
    let http =
        format!("[mcp_servers.tickets]\nurl = '{}/mcp'\nbearer_token_env_var = 'MY_TOKEN'\n", tickets.url);
    rig.write("owner/.codex/config.toml", http);
    rig.config.mcp = vec!["drawings".to_owned(), "tickets".to_owned()];

    assert_eq!(rig.run().await, Ok(Ending::NoAnswer), "{:#?}", rig.heard());
    let (sent, trace) = (rig.model.requests().pop().unwrap().body.to_string(), format!("{:?}", rig.heard()));
    assert!(
        sent.contains(&format!("A drawing for {TOKEN}")) && sent.contains("Ticket 7 is open."),
        "{trace}"
    );
    assert!(!sent.contains("mcp__unnamed") && !sent.contains("- unnamed"));
    assert!(trace.contains("A drawing for [login hidden]") && !trace.contains(TOKEN), "{trace}");
}

async fn an_mcp_server_that_is_unknown_or_does_not_start_is_the_desktops_problem(kind: AgentKind) {
    let mut rig = Rig::new(kind, vec![Step::Answer(report())]);
    rig.write("owner/.claude.json", json!({"mcpServers": {"figma": {"command": "false"}}}));
    rig.config.mcp = vec!["fimga".to_owned()];
    let problem = rig.run().await.unwrap_err();
    assert_eq!(problem.code, Code::BadConfig);
    assert!(problem.with_hint().contains("\"fimga\", which is not one of your MCP servers. You have figma."));

    rig.config.mcp = vec!["figma".to_owned()];
    assert_eq!(rig.run().await.unwrap_err().message, "The MCP server \"figma\" did not start.");
}
