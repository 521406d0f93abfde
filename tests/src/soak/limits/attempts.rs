//! The limits on what an attempt leaves. At a limit it gets its card, and past it it fails with the cause.

use serde_json::{Value, json};

use super::{GIB, KIB, MIB, assert_stated, is_short, project};
use crate::evidence::BLANK;
use crate::harness::{Desk, Ran, feature};
use crate::soak::size;

/// As the owner's limits, with the maker's script in place of an input. A file `shots.sh` is the scenario.
type Limit = (&'static str, &'static str, usize, fn(usize) -> String, &'static str);

/// The short form tries the first two.
const LIMITS: &[Limit] = &[
    ("agents", "256 KiB", 256 * KIB, report_bytes, "larger than 256 KiB"),
    ("agents", "Up to 200 commands", 200, claims, "at most 200"),
    ("agents", "Up to 1,000 changed files", 1000, extra_files, "at most 1000"),
    (
        "evidence",
        "Pictures | 500,",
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
    ("evidence", "1 GiB in all", GIB, shot_bytes, "over 1 GiB in all"),
    (
        "evidence",
        "50 million pixels",
        5000,
        |n| shots(&format!("cp SCRIPTS/{n}.png $S")),
        "50 million pixels",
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

fn extra_files(count: usize) -> String {
    let files =
        Value::from_iter((1..=count).map(|number| json!({"path": number.to_string(), "why": "Needed."})));
    format!("seq {count} | xargs touch; report '{}'", json!({"status": "implemented", "extra_files": files}))
}

fn shots(script: &str) -> String {
    format!("echo 'echo {BLANK} | base64 -d >blank; S=$CROSSING_SHOTS; {script}' >shots.sh")
}

/// In 33 pictures, of which no two are the same file.
fn shot_bytes(bytes: usize) -> String {
    let each = 31 * MIB + 512 * KIB;
    let picture =
        |name, bytes| format!("(cat blank; echo {name}) >$S/{name}.png; truncate -s {bytes} $S/{name}.png");
    shots(&format!(
        "for n in $(seq 32); do {}; done; {}",
        picture("$n", each),
        picture("last", bytes - 32 * each)
    ))
}

/// Its status and its reason.
fn attempt(desk: &Desk, script: &str) -> (String, String) {
    desk.script("a", &script.replace("SCRIPTS", desk.scripts().to_str().unwrap()));
    let run = script.contains("shots.sh").then_some("sh shots.sh");
    let scenario = json!({"given": "g", "when": "w", "then": "t", "run": run});
    let owned = ["a.txt", "shots.sh", "large", "many"];
    desk.start(&[feature("a", json!({"files_owned": owned, "test_scenarios": [scenario]}))]);
    desk.wait();
    let row = &desk.json(&["status"])["features"][0];
    (row["status"].as_str().unwrap().to_owned(), row["reason"].to_string())
}

#[test]
fn an_attempt_may_reach_each_stated_limit_and_not_pass_it() {
    let limits = &LIMITS[..size(2, LIMITS.len())];
    for (page, words, limit, script, cause) in limits {
        assert_stated(page, words);
        let attempt = |size: usize| {
            let (desk, script) = (project(""), script(size));
            if script.contains("SCRIPTS") {
                std::fs::write(desk.scripts().join(format!("{size}.png")), super::inputs::png(10_000, size))
                    .unwrap();
            }
            attempt(&desk, &script)
        };
        let (status, reason) = attempt(limit + 1);
        assert!(status == "blocked" && reason.contains(cause), "past {words}: {status}, {reason}");
        let (status, reason) = attempt(*limit);
        assert_eq!(status, "implemented", "at {words}: {reason}");
    }
    println!("limits of an attempt: {} reached, and refused one past", limits.len());
}

/// Files of 100 MiB that do not compress.
fn noise(bytes: usize) -> String {
    format!("mkdir many; head -c {bytes} /dev/urandom | split -b {} - many/", 100 * MIB)
}

/// The KiB of objects in the mirror.
fn mirrored(desk: &Desk) -> usize {
    let used =
        Ran::of(desk.command("sh").args(["-c", "du -sk \"$CROSSING_HOME\"/projects/*/mirror.git"])).ok();
    used.split_whitespace().next().unwrap().parse().unwrap()
}

/// Git's own bytes count too, so this and the next come within a thousandth of the limit.
#[test]
fn an_attempt_may_add_a_gibibyte_which_is_compressed_only_once() {
    assert_stated("git", "compressed | 1 GiB");
    let (desk, bytes) = (project(""), size(9 * MIB, GIB - MIB));
    assert_eq!(attempt(&desk, &noise(bytes)), ("implemented".into(), "null".into()));
    assert!(mirrored(&desk) > bytes / KIB);
    // To store an object loose is to compress it again.
    assert!(desk.git(&["count-objects", "-v"]).contains("\npacks: 1\n"));
}

#[test]
fn an_attempt_that_adds_more_fails_and_leaves_none_of_it() {
    if is_short() {
        return;
    }
    let desk = project("");
    let (status, reason) = attempt(&desk, &noise(GIB));
    assert!(status == "blocked" && reason.contains("over 1 GiB, compressed. Ignore"), "{status}, {reason}");
    assert!(mirrored(&desk) < KIB);
}
