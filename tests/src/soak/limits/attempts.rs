//! The limits on what an attempt leaves. At a limit it gets its card, and past it it fails with the cause.

use serde_json::{Value, json};

use super::{Capped, KIB, MIB, assert_stated};
use crate::evidence::BLANK;
use crate::harness::feature;
use crate::soak::size;

/// As the owner's limits, with the maker's script in place of an input. A file `shots.sh` is the scenario.
type Limit = (&'static str, &'static str, usize, fn(usize) -> String, &'static str);

/// The short form tries the first two.
const LIMITS: [Limit; 6] = [
    ("agents", "256 KiB", 256 * KIB, report_bytes, "larger than 256 KiB"),
    ("agents", "Up to 200 commands", 200, claims, "at most 200"),
    (
        "evidence",
        "500, of 1 GiB",
        500,
        |n| shots(&format!("for n in $(seq {n}); do cp blank $S/$n.png; done")),
        "500",
    ),
    (
        "evidence",
        "32 MiB",
        32 * MIB,
        |n| shots(&format!("cp blank $S/a.png; truncate -s {n} $S/a.png")),
        "32 MiB",
    ),
    ("git", "100 MiB", 100 * MIB, |n| format!("truncate -s {n} large"), "the limit for a file is 100 MiB"),
    ("git", "100,000", 100_000, |n| format!("mkdir many; cd many; seq {n} | xargs touch"), "100000"),
];

fn report_bytes(bytes: usize) -> String {
    let padding = bytes - r#"{"status":"implemented","notes":""}"#.len();
    let write = r#"printf '{"status":"implemented","notes":"%0*d"}'"#;
    format!(r#"make_file; {write} {padding} 0 >"$CROSSING_REPORT""#)
}

fn claims(count: usize) -> String {
    let claims = Value::from(vec![json!({"file": "a.txt"}); count]);
    format!("make_file; report '{}'", json!({"status": "implemented", "claims": claims}))
}

fn shots(script: &str) -> String {
    format!("echo 'echo {BLANK} | base64 -d >blank; S=$CROSSING_SHOTS; {script}' >shots.sh")
}

/// Its status and its reason.
fn attempt(script: &str) -> (String, String) {
    let desk = Capped::new().desk;
    desk.configure("[limits]\nattempts = 1\n");
    desk.script("a", script);
    let run = script.contains("shots.sh").then_some("sh shots.sh");
    let scenario = json!({"given": "g", "when": "w", "then": "t", "run": run});
    desk.start(&[feature("a", json!({"files_owned": [], "test_scenarios": [scenario]}))]);
    desk.wait();
    let row = &desk.json(&["status"])["features"][0];
    (row["status"].as_str().unwrap().to_owned(), row["reason"].to_string())
}

#[test]
fn an_attempt_may_reach_each_stated_limit_and_not_pass_it() {
    let limits = &LIMITS[..size(2, LIMITS.len())];
    for (page, words, limit, script, cause) in limits {
        assert_stated(page, words);
        let (status, reason) = attempt(&script(limit + 1));
        assert!(status == "blocked" && reason.contains(cause), "past {words}: {status}, {reason}");
        let (status, reason) = attempt(&script(*limit));
        assert_eq!(status, "implemented", "at {words}: {reason}");
    }
    println!("limits of an attempt: {} reached, and refused one past", limits.len());
}
