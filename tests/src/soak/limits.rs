//! The limits that the manual states, with the daemon and each command under caps: at a limit it works, and past it it
//! is refused or cut.

mod api;
mod attempts;
mod audio;
mod commands;
mod copies;
mod cuts;
mod endless;
mod inputs;
mod line;
mod previews;
mod steps;
mod webhooks;

use std::cell::Cell;
use std::fs;

use serde_json::{Value, json};

pub use self::endless::ipa;
use super::size;
use crate::harness::{Desk, Ran, feature};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const GIB: usize = 1 << 30;

/// The page of the manual that states it, and in what words; the limit; an input of a size; and a part of the refusal.
type Limit = (&'static str, &'static str, usize, fn(&Capped, usize) -> Ran, &'static str);

/// Goes one past each, and to the first `reached` of them.
fn try_each(what: &str, limits: &[Limit], reached: usize) {
    let capped = Capped::new();
    for (index, (page, words, limit, give, refusal)) in limits.iter().enumerate() {
        assert_stated(page, words);
        assert_refused(&give(&capped, limit + 1), refusal);
        if index < reached {
            let ran = give(&capped, *limit);
            assert_eq!(ran.exit, 0, "{words}: {}", ran.stderr);
            capped.discard_all();
        }
    }
    println!("limits of {what}: {reached} reached, {} refused one past", limits.len());
}

/// What is costly is tried only at the soak's full size.
fn is_short() -> bool {
    size(true, false)
}

/// An empty desk with room for the soak's size.
fn desk_under_caps() -> Desk {
    Desk::empty().under_caps(size(30, 120))
}

/// A project in which a feature has one attempt. `more` comes before its `[limits]`.
fn project(more: &str) -> Desk {
    desk_under_caps().start_project(&format!("{more}\n[limits]\nattempts = 1\n"))
}

/// A desk whose daemon is capped, and whose agents do nothing but plan.
struct Capped {
    desk: Desk,
    /// Makes each input's ids its own.
    inputs: Cell<usize>,
}

impl Capped {
    fn new() -> Self {
        let desk = desk_under_caps().start_project("[limits]\nparallel = 1\n");
        let plan = json!({"features": [feature("ID", json!({}))]});
        desk.script("planner", &format!("echo '{plan}' | sed \"s/ID/$(od -An -N8 -tx8 /dev/urandom | tr -d ' ')/\" > \"$CROSSING_REPORT\""));
        Self { desk, inputs: Cell::new(0) }
    }

    /// The file that was written last is its standard input, and what `@` stands for.
    fn run(&self, command: &str) -> Ran {
        let mut crossing = self.desk.capped_at(size(10, 60));
        if let Ok(input) = fs::File::open(self.desk.repo.join("../input")) {
            crossing.stdin(input);
        }
        Ran::of(crossing.args(command.split(' ').map(|it| it.replace('@', "../input"))))
    }

    fn give(&self, command: &str, bytes: impl AsRef<[u8]>) -> Ran {
        fs::write(self.desk.repo.join("../input"), bytes).unwrap();
        self.run(command)
    }

    fn features(&self, count: usize, more: impl Fn(usize, &dyn Fn(usize) -> String) -> Value) -> Value {
        let input = self.inputs.replace(self.inputs.get() + 1);
        let id = |number| format!("f{input}-{number}");
        json!({"features": (0..count).map(|number| feature(&id(number), more(number, &id))).collect::<Vec<_>>()})
    }

    fn plan(&self, count: usize, more: impl Fn(usize, &dyn Fn(usize) -> String) -> Value) -> Ran {
        self.give("start --plan @", self.features(count, more).to_string())
    }

    fn owning(&self, patterns: &[String]) -> Ran {
        self.plan(1, |_, _| json!({"files_owned": patterns}))
    }

    fn pictures(&self, pictures: &[Vec<u8>]) -> Ran {
        let link = |(number, bytes): (usize, &Vec<u8>)| {
            fs::write(self.desk.repo.join(format!("../{number}.png")), bytes).unwrap();
            format!("![]({number}.png)\n")
        };
        self.give("start @", pictures.iter().enumerate().map(link).collect::<String>())
    }

    fn discard_all(&self) {
        for goal in self.desk.json(&["status"])["goals"].as_array().unwrap() {
            self.desk.run(&["discard", &goal["id"].to_string()]);
        }
    }
}

fn padded(text: impl ToString, bytes: usize) -> String {
    let text = text.to_string();
    let padding = "\n".repeat(bytes - text.len());
    text + &padding
}

#[track_caller]
fn assert_stated(page: &str, words: &str) {
    let page = format!("{}/../docs/{page}.md", env!("CARGO_MANIFEST_DIR"));
    assert!(fs::read_to_string(&page).unwrap().contains(words), "{page} does not say {words}");
}

#[track_caller]
fn assert_refused(ran: &Ran, cause: &str) {
    assert!(ran.exit == 1 && ran.stderr.contains(cause) && ran.stderr.contains("Hint: "), "{cause}: {ran:?}");
}
