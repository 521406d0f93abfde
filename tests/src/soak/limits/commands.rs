//! The limits on what the owner says, and on how many of a thing there may be.

use std::net::TcpListener;

use crossing_model::{Code, NoticeLanguage, Problem, PushSecret, Spec};
use crossing_protocol::{Command, ProjectCommand, PushCommand};
use serde_json::{Value, json};

use super::{Capped, KIB, Limit, assert_stated, is_short, project, try_each};
use crate::harness::Ran;
use crate::link::{Owner, block_on};
use crate::soak::size;

const TOO_LONG: &str = "the limit is 64 KiB";

/// The short form tries the first two.
const LIMITS: &[Limit] = &[
    ("loops", "64 KiB", 64 * KIB, |it, n| it.run(&format!("turn {}", "a".repeat(n))), TOO_LONG),
    ("plans", "as large as a spec", 512 * KIB, |it, n| it.give("idea add -", "a".repeat(n)), "is 512 KiB"),
    (
        "loops",
        "up to 50",
        50,
        |it, n| it.give(&format!("start @ --until false --rounds {n}"), "Go."),
        "1 to 50",
    ),
    ("plans", "An answer, or what to change | 64 KiB", 64 * KIB, answer, TOO_LONG),
    ("plans", "what to change | 64 KiB", 64 * KIB, reason, TOO_LONG),
    ("plans", "what to change | 64 KiB", 64 * KIB, revision, TOO_LONG),
    ("checklists", "at most 40 unfinished", 40, revised_items, "more than 40"),
    ("stepping-in", "32 KiB", 32 * KIB, reply, "larger than 32 KiB"),
];

#[test]
fn each_limit_on_a_command_can_be_reached_and_not_passed() {
    let limits = &LIMITS[..size(2, LIMITS.len())];
    try_each("commands", limits, limits.len());
}

/// Runs a feature by this script, and then a command in which `ID` stands for it.
fn after(it: &Capped, script: &str, command: &str) -> Ran {
    it.discard_all();
    let plan = it.features(1, |_, _| json!({}));
    let id = plan["features"][0]["id"].as_str().unwrap();
    it.desk.script(id, script);
    it.give("start --plan @", plan.to_string()).ok();
    it.desk.wait();
    it.run(&command.replace("ID", id))
}

fn answer(it: &Capped, bytes: usize) -> Ran {
    after(
        it,
        r#"report '{"status": "blocked", "summary": "Which?"}'"#,
        &format!("answer ID {}", "a".repeat(bytes)),
    )
}

fn reason(it: &Capped, bytes: usize) -> Ran {
    after(it, "make_file", &format!("reject ID --why {}", "a".repeat(bytes)))
}

fn revision(it: &Capped, bytes: usize) -> Ran {
    it.discard_all();
    it.give("start @", "Go.").ok();
    it.run(&format!("plan revise {}", "a".repeat(bytes)))
}

fn revised_items(it: &Capped, count: usize) -> Ran {
    it.discard_all();
    it.give(
        "import @",
        Value::from_iter((0..count).map(|n| json!({"title": format!("Item {n}")}))).to_string(),
    )
    .ok();
    it.run("plan revise Less.")
}

fn reply(it: &Capped, bytes: usize) -> Ran {
    let padding = bytes - r#"{"answer":""}"#.len();
    it.desk.script("ask", &format!(r#"printf '{{"answer":"%0*d"}}' {padding} 0 >"$CROSSING_REPORT""#));
    it.run("ask Why?")
}

fn spec(bytes: usize) -> Spec {
    Spec { text: "a".repeat(bytes), pictures: Vec::new() }
}

/// The refusal of the one after `count`.
#[track_caller]
fn fill(owner: &Owner, count: usize, command: impl Fn(usize) -> Command) -> Problem {
    (0..count).for_each(|number| drop(owner.command(command(number))));
    let refusal = block_on(owner.cli.command(command(count))).unwrap_err();
    assert!(refusal.hint.is_some(), "{refusal}");
    refusal
}

#[test]
fn a_project_holds_so_many_ideas_and_so_much_of_their_text() {
    assert_stated("plans", "Ideas | 1,000 in a project, each as large as a spec, and 16 MiB of text in all");
    let save =
        |owner: &Owner, idea, bytes| owner.of_project(ProjectCommand::SaveIdea { idea, spec: spec(bytes) });
    if !is_short() {
        let owner = Owner::at(project(""));
        assert!(fill(&owner, 1000, |_| save(&owner, None, 16 * KIB)).message.contains("has 1000 ideas"));
        assert_eq!(owner.desk.json(&["idea"])["ideas"].as_array().unwrap().len(), 1000);
    }
    let owner = Owner::at(project(""));
    let refusal = fill(&owner, 32, |number| save(&owner, None, if number < 32 { 512 * KIB } else { 1 }));
    assert!(refusal.message.contains("16 MiB of text in all"), "{refusal}");
    // An idea that is changed does not count twice.
    owner.command(save(&owner, Some(crossing_model::IdeaId(1)), 512 * KIB - 1));
    owner.command(save(&owner, None, 1));
}

#[test]
fn a_project_holds_so_many_questions_and_turns_and_a_desktop_so_many_channels() {
    assert_stated("stepping-in", "its last 20 questions");
    let owner = Owner::at(project(""));
    owner.desk.script("ask", "gate never");
    let refusal = fill(&owner, 20, |_| owner.of_project(ProjectCommand::Ask { text: "Why?".into() }));
    assert!(refusal.message.contains("20 questions"), "{refusal}");

    assert_stated("loops", "a goal 500 turns");
    if !is_short() {
        owner.desk.script("turn-1-1", "gate never");
        owner.desk.ok(&["turn", "Begin."]);
        let turn = ProjectCommand::Turn { goal: crossing_model::GoalId(1), spec: spec(100) };
        let refusal = fill(&owner, 499, |_| owner.of_project(turn.clone()));
        assert_eq!((refusal.code, refusal.message.contains("its 500 turns")), (Code::TooLarge, true));
    }

    assert_stated("push", "at most 64 channels");
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let refusal = fill(&owner, 64, |number| {
        let url = Some(PushSecret(format!("http://{}/topic{number}", silent.local_addr().unwrap())));
        Command::Push {
            command: PushCommand::AddNtfy { url, access_token: None, language: NoticeLanguage::default() },
        }
    });
    assert!(refusal.message.contains("at most 64"), "{refusal}");
}
