//! The limits on specs, plans, pictures, checklists and `crossing.toml`.

use std::io::Cursor;

use serde_json::{Value, json};

use super::{Capped, KIB, Limit, MIB, is_short, padded, try_each};
use crate::harness::Ran;
use crate::soak::size;

const SMALL: &[Limit] = &[
    ("plans", "512 KiB", 512 * KIB, |it, n| it.give("start @", padded("Go.", n)), "the limit is 512 KiB"),
    (
        "pictures",
        "20 pictures",
        20,
        |it, n| it.pictures(&Vec::from_iter((1..=n).map(|n| png(n, 1)))),
        "than 20",
    ),
    (
        "plans",
        "id of 120 bytes",
        120,
        |it, n| it.plan(1, |_, _| json!({"id": "a".repeat(n)})),
        "at most 120 bytes",
    ),
    (
        "plans",
        "300 characters",
        300,
        |it, n| it.plan(1, |_, _| json!({"title": "深".repeat(n)})),
        "at most 300",
    ),
    ("plans", "100 scenarios", 100, scenarios, "the limit is 100"),
    ("plans", "4,096 bytes", 4096, |it, n| it.owning(&["a".repeat(n)]), "longer than 4096 bytes"),
    (
        "plans",
        "256 alternatives",
        256,
        |it, n| it.owning(&[format!("{{{}}}", vec!["a"; n].join(","))]),
        "than 256",
    ),
    (
        "checklists",
        "1 MiB",
        MIB,
        |it, n| it.give("import @", padded(r#"[{"title": "A"}]"#, n)),
        "limit is 1024 KiB",
    ),
    ("plans", "Questions | 3,", 3, |it, n| asking(it, n, 2, 1), "the limit is 3"),
    ("plans", "2 to 4 options", 4, |it, n| asking(it, 1, n, 1), "2 to 4 different"),
    ("plans", "500 characters", 500, |it, n| asking(it, 1, 2, n), "1 to 500 characters"),
    ("configuration", "256 KiB", 256 * KIB, config_bytes, "larger than 256 KiB"),
];

/// The short form only goes past these.
const LARGE: &[Limit] = &[
    (
        "plans",
        "4 MiB",
        4 * MIB,
        |it, n| {
            it.give("start --plan @", padded(it.features(1, |_, _| json!({})), n - 200) + &" ".repeat(200))
        },
        "larger than 4 MiB",
    ),
    ("plans", "1,000 features", 1000, |it, n| it.plan(n, |_, _| json!({})), "the limit is 1000"),
    (
        "plans",
        "10,000 patterns",
        10_000,
        |it, n| it.owning(&Vec::from_iter((0..n).map(|n| format!("src/{n}.js")))),
        "the limit is 10000",
    ),
    ("plans", "1 MiB of patterns", MIB, pattern_bytes, "1024 KiB in all"),
    ("plans", "20,000 dependencies", 20_000, dependencies, "the limit is 20000"),
    ("pictures", "20 MiB", 20 * MIB, picture_bytes, "larger than 20 MiB"),
    ("pictures", "50 million pixels", 5000, |it, n| it.pictures(&[png(10_000, n)]), "50 million pixels"),
    ("checklists", "2,000 items", 2000, |it, n| items(it, n, 1), "2000"),
    ("checklists", "1,000 may be unfinished", 1000, |it, n| items(it, n, n), "1000"),
    ("configuration", "up to 64", 64, |it, n| limiting(it, "parallel", n), "64"),
    ("configuration", "up to 1000", 1000, |it, n| limiting(it, "attempts", n), "1000"),
    ("configuration", "366 days", 366 * 86_400, |it, n| limiting(it, "goal_seconds", n), "31622400"),
];

#[test]
fn each_limit_on_an_input_can_be_reached_and_not_passed() {
    try_each("inputs", &[SMALL, LARGE].concat(), SMALL.len() + size(0, LARGE.len()));
}

#[test]
fn an_export_updates_so_large_a_file() {
    if is_short() {
        return;
    }
    try_each("an export", &[("checklists", "128 MiB", 128 * MIB, exported_bytes, "larger than 128 MiB")], 1);
}

pub fn png(width: usize, height: usize) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::GrayImage::new(width as u32, height as u32).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn scenarios(it: &Capped, count: usize) -> Ran {
    it.plan(1, |_, _| json!({"test_scenarios": vec![json!({"given": "g", "when": "w", "then": "t"}); count]}))
}

fn asking(it: &Capped, questions: usize, options: usize, characters: usize) -> Ran {
    let options = Vec::from_iter((0..options).map(|number| number.to_string()));
    let mut plan = it.features(1, |_, _| json!({}));
    plan["questions"] =
        vec![json!({"question": "深".repeat(characters), "options": options}); questions].into();
    it.give("start --plan @", plan.to_string())
}

fn with_config(it: &Capped, change: impl FnOnce(&str) -> String) -> Ran {
    let config = it.desk.read("crossing.toml").unwrap();
    it.desk.write("crossing.toml", &change(&config));
    let ran = it.plan(1, |_, _| json!({}));
    it.desk.write("crossing.toml", &config);
    ran
}

fn config_bytes(it: &Capped, bytes: usize) -> Ran {
    with_config(it, |config| padded(config, bytes))
}

fn limiting(it: &Capped, key: &str, value: usize) -> Ran {
    with_config(it, |config| config.replace("parallel = 1", &format!("{key} = {value}")))
}

fn pattern_bytes(it: &Capped, bytes: usize) -> Ran {
    let pattern = |start: usize| {
        format!("{start:a<width$}", width = KIB.min(bytes - start))[..KIB.min(bytes - start)].to_owned()
    };
    it.owning(&Vec::from_iter((0..bytes).step_by(KIB).map(pattern)))
}

fn dependencies(it: &Capped, count: usize) -> Ran {
    // Each feature depends on all before it, while there are any to give.
    let own = |number: usize| count.saturating_sub(number * number.saturating_sub(1) / 2).min(number);
    it.plan(201, |number, id| json!({"dependencies": Vec::from_iter((0..own(number)).map(id))}))
}

fn picture_bytes(it: &Capped, bytes: usize) -> Ran {
    let mut picture = png(1, 1);
    picture.resize(bytes, 0);
    it.pictures(&[picture])
}

fn items(it: &Capped, count: usize, unfinished: usize) -> Ran {
    let item = |number| json!({"title": format!("Item {number} of {count}"), "passes": number >= unfinished});
    it.give("import @", Value::from_iter((0..count).map(item)).to_string())
}

fn exported_bytes(it: &Capped, bytes: usize) -> Ran {
    let words = "Words. ".repeat(200);
    let item = |n| {
        format!(r#"{{"id": "f{n}", "title": "Item {n}", "status": "verified", "description": "{words}"}}"#)
    };
    let items = Vec::from_iter((0..bytes / 1500).map(item)).join(",\n");
    it.desk
        .write(".flywheel/feature-checklist.json", &padded(format!(r#"{{"features": [{items}]}}"#), bytes));
    it.run("export")
}
