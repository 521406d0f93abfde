//! Readers that are reached through a process: the binary under its caps, a stand-in agent, or a job in the sandbox.

use std::fs;
use std::sync::Arc;

use crossing_agents::{Assignment, Environment, Listener};
use crossing_model::{Activity, AgentConfig, AgentKind, Role};
use crossing_sandbox::{Cell, Policy, Sandbox};
use serde_json::json;
use tokio::runtime::Runtime;

use super::{Check, accepted, of_texts, on_text};
use crate::harness::{Desk, PATIENCE, Ran, binary, write_program};

/// A cell that allows no host and no port, and its owner's environment.
fn cell(desk: &Desk) -> (Cell, Vec<(String, String)>) {
    let path = format!("{}:{}", desk.scripts().display(), std::env::var("PATH").unwrap());
    let home = desk.home.with_file_name("owner").display().to_string();
    let keys = ["ANTHROPIC_API_KEY", "CODEX_API_KEY"].map(|name| (name.to_owned(), "dummy".to_owned()));
    let env = [[("PATH".to_owned(), path), ("HOME".to_owned(), home)], keys].concat();
    let policy = Policy { read: vec![desk.scripts()], ..Policy::create(&desk.home.join("job")).unwrap() };
    (Sandbox::new(&desk.home, binary("crossing")).with_owner_env(env.clone()).cell(policy), env)
}

/// Of an agent whose program only prints the input.
fn stream(kind: AgentKind) -> Check {
    let (desk, runtime) = (Desk::empty(), Runtime::new().unwrap());
    let input = desk.scripts().join("stream");
    for name in ["claude", "codex", "acp"] {
        write_program(desk.scripts().join(name), &format!("#!/bin/sh\nexec cat '{}'\n", input.display()));
    }
    let run = (kind == AgentKind::Acp).then(|| desk.scripts().join("acp").display().to_string());
    let (config, (cell, env)) = (AgentConfig { kind, run, ..AgentConfig::default() }, cell(&desk));
    Box::new(move |lines| {
        fs::write(&input, lines).unwrap();
        let (tell, told) = std::sync::mpsc::channel();
        let listener =
            Listener { activity: Arc::new(move |it| tell.send(it).unwrap()), usage: Arc::new(drop) };
        let assignment = Assignment {
            role: Role::Maker,
            feature: None,
            attempt: 1,
            prompt: String::new(),
            pictures: Vec::new(),
            timeout: PATIENCE,
            silence: PATIENCE,
            max_usd: None,
        };
        let environment = Environment::new(env.clone(), &desk.home);
        accepted(runtime.block_on(crossing_agents::run(&environment, &config, &cell, assignment, &listener)));
        let told: Vec<_> = told.try_iter().collect();
        for activity in &told {
            if let Activity::Said { text }
            | Activity::Tool { detail: text, .. }
            | Activity::ToolResult { output: text, .. } = activity
            {
                assert!(text.len() < 9 << 10);
            }
        }
        told.iter().any(|activity| matches!(activity, Activity::ToolResult { .. }))
    })
}

fn transcripts(agent: &str) -> Vec<Vec<u8>> {
    let read = |name| {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/agents/transcripts");
        fs::read_to_string(format!("{folder}/{agent}-{name}.jsonl")).unwrap()
    };
    of_texts(["success", "rate-limit", "no-structured-output"].map(read).concat().lines())
}

/// What the command said, having ended as the manual has it.
#[track_caller]
fn said(desk: &Desk, args: &[&str]) -> String {
    let Ran { exit, stdout, stderr } = Ran::of(desk.capped().args(args));
    assert!(exit == 0 || exit == 1 && stderr.contains("Hint: ") || exit == 2, "{exit}: {stderr}");
    assert!(!stderr.contains("panicked"), "{stderr}");
    stdout + &stderr
}

pub mod claude_stream {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        transcripts("claude")
    }

    pub fn check() -> Check {
        stream(AgentKind::Claude)
    }
}

pub mod codex_stream {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        transcripts("codex")
    }

    pub fn check() -> Check {
        stream(AgentKind::Codex)
    }
}

pub mod acp_stream {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        let update = |update| json!({"method": "session/update", "params": {"update": update}});
        let output = json!([{"content": {"text": "深"}}]);
        let messages = [
            json!({"id": 1, "result": {"protocolVersion": 1, "agentCapabilities": {}}}),
            json!({"id": 2, "result": {"sessionId": "s"}}),
            update(json!({"sessionUpdate": "agent_message_chunk", "content": {"text": "Words."}})),
            update(
                json!({"sessionUpdate": "tool_call", "toolCallId": "1", "title": "ls", "rawInput": {"a": 1}}),
            ),
            update(
                json!({"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "completed", "content": output}),
            ),
            update(
                json!({"sessionUpdate": "usage_update", "used": 9, "cost": {"amount": 0.5, "currency": "USD"}}),
            ),
            json!({"id": 7, "method": "session/request_permission", "params": {"options": [{"kind": "allow_once"}]}}),
            json!({"id": 4, "result": {"stopReason": "end_turn", "usage": {"inputTokens": 3, "outputTokens": 4}}}),
        ];
        messages.map(|message| message.to_string().into()).into()
    }

    pub fn check() -> Check {
        stream(AgentKind::Acp)
    }
}

/// A line is what follows a request's address, with `|` for a line end. The address is always that of the test's own
/// listener, which is not allowed.
pub mod proxy_request {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([
            " HTTP/1.1|Host: a|Proxy-Connection: keep-alive||",
            " HTTP/1.1|Transfer-Encoding: chunked||1|a|0||",
        ])
    }

    pub fn check() -> Check {
        const SEND: &str = r#"
            const { hostname, port } = new URL(process.env.HTTP_PROXY);
            const ask = (request) => new Promise((done) => {
              const socket = require("net").connect(port, hostname);
              socket.on("error", () => {}).on("close", done).resume().end(request, "latin1");
            });
            const listener = process.argv[1];
            (async () => {
              for (const line of require("fs").readFileSync(0, "latin1").split("\n"))
                for (const start of [`CONNECT ${listener}`, `POST http://${listener}/`])
                  await ask(start + line.replaceAll("|", "\r\n"));
              const last = require("net").connect(port, hostname);
              last.write(`CONNECT ${listener} HTTP/1.1\r\n\r\n`);
              last.once("data", (answer) => process.stdout.write(answer, () => process.exit()));
            })();"#;
        let (desk, runtime) = (Desk::empty(), Runtime::new().unwrap());
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Box::new(move |lines| {
            let address = listener.local_addr().unwrap().to_string();
            let job =
                async { cell(&desk).0.command("node", ["-e", SEND, &address]).stdin(lines).output().await };
            let output = runtime.block_on(job).unwrap();
            assert!(output.text().starts_with("HTTP/1.1 403"), "{}", output.text());
            assert!(listener.accept().is_err());
            true
        })
    }
}

/// A spec's words, as the command line shows them again.
pub mod terminal {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([
            "# 深色 \u{1b}[2J\u{1b}]0;x\u{7} \u{9b}31m \u{202e}mode\r\n\n![a](b \u{1b}c.png) [d](<e\u{8}.jpg>)\tend",
        ])
    }

    pub fn check() -> Check {
        let desk = Desk::new();
        Box::new(move |bytes| {
            fs::write(desk.scripts().join("spec.md"), bytes).unwrap();
            let text = String::from_utf8_lossy(bytes).replace('\0', "");
            let spec = desk.scripts().join("spec.md").display().to_string();
            // The picture is missing, so that the spec is read and no goal starts.
            let shown = said(&desk, &["start", &spec, "--image", "missing.png"])
                + &said(&desk, &["show", "--", crossing_model::cut(&text, 2000).as_str()]);
            assert!(!shown.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'), "{shown:?}");
            shown.contains("The spec links to")
        })
    }
}

/// An input is a kind of value, by its number, and the value.
pub mod intervals {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts(["0 30m", "0 1w", "1 500k", "2 22:00-07:30", "3 1.5"])
    }

    pub fn check() -> Check {
        let desk = Desk::new();
        on_text(move |text| {
            let text = crossing_model::cut(&text.replace('\0', ""), 2000);
            let Some((kind, value)) = text.split_once(' ') else { return false };
            let command = match kind {
                "0" => "trigger add t --replace --text=x --wait-for-go --every=",
                "1" => "trigger add t --replace --text=x --every=50w --daily-tokens=",
                "2" => "notify quiet -- ",
                _ => "wait --timeout=",
            };
            let mut args: Vec<_> = command.split(' ').map(str::to_owned).collect();
            *args.last_mut().unwrap() += value;
            let shown = said(&desk, &args.iter().map(String::as_str).collect::<Vec<_>>());
            desk.run(&["trigger", "remove", "t"]);
            !shown.contains("invalid value")
        })
    }
}

pub mod audio {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        let start = |(name, bytes): (&str, usize)| {
            let mut clip = fs::read(crate::speech::clip(name)).unwrap();
            clip.truncate(bytes);
            clip
        };
        [("spec.wav", 2000), ("spec.mp3", 2000), ("spec.opus", 5000), ("spec.m4a", usize::MAX)]
            .map(start)
            .into()
    }

    pub fn check() -> Check {
        let desk = Desk::empty();
        Box::new(move |bytes| {
            fs::write(desk.repo.join("memo"), bytes).unwrap();
            !said(&desk, &["transcribe", "--model", "none", "memo"]).contains("is not audio")
        })
    }
}

/// An input is the header of a safetensors file.
pub mod speech_model {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        let tensor = |shape: &[u64]| json!({"dtype": "F16", "shape": shape, "data_offsets": [0, 2 * shape.iter().product::<u64>()]});
        let header = json!({
            "__metadata__": {"format": "pt"},
            "model.encoder.conv1.weight": tensor(&[64, 80, 3]),
            "model.encoder.embed_positions.weight": tensor(&[2, 64]),
            "model.decoder.embed_positions.weight": tensor(&[2, 64]),
            "model.decoder.embed_tokens.weight": tensor(&[2, 64]),
            "model.decoder.layers.0.fc1.weight": tensor(&[4, 64]),
            "model.decoder.layers.0.final_layer_norm.bias": tensor(&[64]),
        });
        vec![header.to_string().into()]
    }

    pub fn check() -> Check {
        let desk = Desk::empty();
        desk.write("model/vocab.json", r#"{"a": 0, "Ġ深": 1}"#);
        Box::new(move |header| {
            let weights = [&(header.len() as u64).to_le_bytes()[..], header, &[1; 32 << 10]].concat();
            fs::write(desk.repo.join("model/model.safetensors"), weights).unwrap();
            fs::remove_dir_all(desk.home.join("models")).ok();
            let shown = said(&desk, &["transcribe", "--model", "model", "--download"]);
            let mut made = fs::read_dir(desk.home.join("models")).unwrap();
            assert!(made.all(|file| file.unwrap().metadata().unwrap().len() < 1 << 20));
            !shown.contains("Cannot convert")
        })
    }
}
