//! What makes each kind of card heavy.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::Kind;
use crate::harness::{Desk, feature};

pub const KINDS: [fn() -> Kind; 7] =
    [screenshots, one_file, many_files, lines, one_line, claude_stream, check_output];

const ONE_ATTEMPT: &str = "[limits]\nattempts = 1\n";
const CAUSE: &str = "fatal: the cause";
const NOISE: &str = "[build] compiling src/features/shopping/aisles/frozen.ts ... done in 12 ms (cached)";

fn screenshots() -> Kind {
    Kind {
        names: ["200 screenshots", "20 screenshots"],
        desk: Desk::new(),
        size: 200,
        feature: |desk, id, count| {
            let folder = desk.scripts().join(id);
            for side in ["before", "after"] {
                photograph(side, count, &folder.join(side));
            }
            let (folder, made) = (folder.display(), format!("test -s {id}.txt"));
            let run = format!("cp {folder}/$({made} && echo after || echo before)/* $CROSSING_SHOTS; {made}");
            let scenario = json!({ "given": "the app", "when": "I look", "then": "it differs", "run": run });
            feature(id, json!({ "test_scenarios": [scenario] }))
        },
        is_whole: |printed, count| printed.matches("% changed").count() as u64 == count,
        view: "card",
        screen: ("", json!([["main .shot img"]])),
    }
}

/// Copies of a real 1179×2556 screen, each with a band of its own, so that no two share a blob.
fn photograph(side: &str, count: u64, folder: &std::path::Path) {
    let source = format!("{}/bench/speed/{side}.png", env!("CARGO_MANIFEST_DIR"));
    let mut screen = image::open(source).unwrap().into_rgb8();
    let (width, height) = screen.dimensions();
    fs::create_dir_all(folder).unwrap();
    for number in 0..count {
        let band = [number as u8, count as u8, 255 - number as u8].repeat(width as usize * 40);
        (*screen)[..band.len()].copy_from_slice(&band);
        let path = folder.join(format!("screen-{number:03}.png"));
        image::save_buffer(path, &screen, width, height, image::ColorType::Rgb8).unwrap();
    }
}

fn diff(name: &'static str, feature: fn(&Desk, &str, u64) -> Value) -> Kind {
    Kind {
        names: [name, "2,000 lines"],
        desk: Desk::new(),
        size: 20_000,
        feature,
        is_whole: |printed, lines| printed.matches("+export const").count() as u64 == lines,
        view: "card",
        screen: ("", json!([[".file:not([open]) summary", ".ts"], [".diff .hljs-keyword"]])),
    }
}

fn write_code(desk: &Desk, id: &str, lines: u64, in_each_file: u64) -> Value {
    let code = format!(r#""export const item" $1 " = price(of{lines}, " $1 ") * 1.05; // With tax.""#);
    let write = format!(
        r#"{{ file = "{id}/" int(($1 - 1) / {in_each_file}) ".ts"; print {code} >>file; close(file) }}"#
    );
    desk.script(id, &format!("make_file; mkdir {id}; seq {lines} | awk '{write}'"));
    feature(id, json!({ "files_owned": [format!("{id}.txt"), format!("{id}/**")] }))
}

fn one_file() -> Kind {
    diff("A 20,000-line diff in one file", |desk, id, lines| write_code(desk, id, lines, lines))
}

fn many_files() -> Kind {
    diff("A 20,000-line diff in 500 files", |desk, id, lines| write_code(desk, id, lines, 40))
}

/// Each ends in a failure, whose cause is the last thing printed.
fn log(name: &'static str, desk: Desk, feature: fn(&Desk, &str, u64) -> Value) -> Kind {
    Kind {
        names: [name, "100 MB"],
        desk,
        size: 1_000_000_000,
        feature,
        is_whole: |printed, _| printed.contains(CAUSE) && printed.contains(" left out"),
        view: "trace",
        screen: ("/trace", json!([[".timeline > :not(.end)", CAUSE]])),
    }
}

fn scripted(desk: &Desk, id: &str, script: &str) -> Value {
    desk.script(id, script);
    feature(id, json!({}))
}

fn failing(bytes: u64) -> String {
    format!("yes '{NOISE}' | head -c {bytes}; echo; echo '{CAUSE}'; exit 1")
}

fn lines() -> Kind {
    let feature = |desk: &Desk, id: &str, bytes| scripted(desk, id, &failing(bytes));
    log("1 GB of a command agent's lines", Desk::with_config(ONE_ATTEMPT), feature)
}

fn one_line() -> Kind {
    let feature = |desk: &Desk, id: &str, bytes| {
        scripted(desk, id, &format!("head -c {bytes} /dev/zero | tr '\\0' x; printf ' {CAUSE}'; exit 1"))
    };
    log("1 GB in one line", Desk::with_config(ONE_ATTEMPT), feature)
}

/// A script stands in for the CLI, and no model is called.
fn claude_stream() -> Kind {
    let mut desk = Desk::empty();
    let (scripts, path) = (desk.scripts(), std::env::var("PATH").unwrap());
    let scripts = scripts.display();
    desk.env =
        vec![("PATH".into(), format!("{scripts}:{path}")), ("ANTHROPIC_API_KEY".into(), "dummy".into())];
    let claude = desk.scripts().join("claude");
    fs::write(&claude, format!("#!/bin/sh\n. {scripts}/stream.sh\n")).unwrap();
    fs::set_permissions(claude, fs::Permissions::from_mode(0o755)).unwrap();
    let config = format!(
        "review = []\n[agent]\nkind = 'claude'\n[sandbox]\nread = ['{scripts}']\n\
         [[check]]\nname = 'tests'\nrun = 'true'\n{ONE_ATTEMPT}"
    );
    desk.commit(&[("crossing.toml", &config)], "Start");
    desk.serve();
    desk.ok(&["init"]);
    log("1 GB of Claude Code's stream", desk, |desk, id, bytes| {
        let event = |kind: &str, block: Value| json!({ "type": kind, "message": { "content": [block] } });
        // Too many in a round for the brake on repetition.
        let calls = (0..8).map(|number| {
            let (id, input) = (format!("call-{number}"), json!({ "command": format!("make part{number}") }));
            let output = [NOISE; 24].join("\n");
            let call =
                event("assistant", json!({ "type": "tool_use", "id": id, "name": "Bash", "input": input }));
            let result =
                event("user", json!({ "type": "tool_result", "tool_use_id": id, "content": output }));
            format!("{call}\n{result}")
        });
        let round = calls.collect::<Vec<_>>().join("\n");
        let said = event("assistant", json!({ "type": "text", "text": CAUSE }));
        let end = json!({ "type": "result", "subtype": "error_max_turns", "is_error": true });
        desk.script(
            "stream",
            &format!("yes '{round}' | head -c {bytes}; printf '\\n%s\\n' '{said}' '{end}'"),
        );
        feature(id, json!({}))
    })
}

fn check_output() -> Kind {
    let desk = Desk::with_config(ONE_ATTEMPT);
    desk.commit(&[("check.sh", "test ! -e loud.sh || . ./loud.sh\n")], "Check");
    let feature = |desk: &Desk, id: &str, bytes| {
        desk.script(id, &format!("echo \"{}\" >loud.sh", failing(bytes)));
        feature(id, json!({ "files_owned": ["loud.sh"] }))
    };
    let targets =
        json!([[".observed summary"], [".observed .fold summary"], [".observed .fold .output", " left out"]]);
    Kind {
        is_whole: |printed, _| printed.contains(CAUSE),
        screen: ("", targets),
        ..log("1 GB of a check's output", desk, feature)
    }
}
