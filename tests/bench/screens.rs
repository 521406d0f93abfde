//! Every screen at a phone's size and 4× CPU throttle: after a long history, and with much that is open.

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Desk, real_sized_feature};
use crate::phone::{Phone, project_id};
use crate::table::{Figure, Table, median};

const RUNS: usize = 3;

/// Its name, its address, and the selector and text of what shows that it is there.
type Screen = (&'static str, String, &'static str, &'static str);

pub fn run(table: &mut Table) {
    let [small, large] = [10, 10_000].map(after_history);
    for ((name, small, _), (_, large, _)) in small.into_iter().zip(large) {
        table.ratio(&format!("{name}, after 10,000 features"), large, ("after 10", small), 2.0);
    }
    let [small, large] = [100, 1000].map(with_open_goal);
    for ((name, small, few), (_, large, many)) in small.into_iter().zip(large) {
        table.ratio(&format!("{name}, with 1,000 features open"), large, ("with 100", small), 10.0);
        table.ratio("Its elements", many, ("with 100", few), 10.0);
    }
}

type Timed = (&'static str, Duration, Figure);

fn after_history(features: usize) -> Vec<Timed> {
    let desk = Desk::with_history(features);
    await_go(&desk, &[real_sized_feature("a")]);
    desk.then_wait(&["go"]);
    let (project, goal) = (project_id(&desk), latest_goal(&desk));
    let (card, goal) = (format!("#/feature/{project}/a"), format!("#/goal/{project}/{goal}"));
    let mut phone = Phone::paired(&desk);
    let mut timed = vec![launch(&mut phone)];
    let screens = [
        ("Inbox", "#/".into(), "main .dock a", "Review"),
        ("Goals", "#/goals".into(), "main a.row", "to verify"),
        ("Goal", goal.clone(), ".feature-row", ""),
        ("Plan", format!("{goal}/plan"), ".plan li", ""),
        ("Planner's trace", format!("{goal}/trace"), ".timeline summary", "Prompt"),
        ("Card", card.clone(), "main .diff p", ""),
        ("Trace", format!("{card}/trace"), ".timeline summary", "Prompt"),
        ("Send back", format!("{card}/send-back"), "dialog textarea", ""),
        ("History", "#/history".into(), "main a.row", "Reading list"),
        ("The oldest goal", format!("#/goal/{project}/1"), ".feature-row", ""),
        ("Its card", format!("#/feature/{project}/g1-f0"), "main .diff p", ""),
        ("Builds", "#/builds".into(), "main", "No builds yet"),
        ("Triggers", "#/triggers".into(), "main", "No triggers"),
        ("Ask", format!("#/ask/{project}"), "main .dock", "changes nothing"),
        ("New spec", "#/new".into(), "main textarea", ""),
        ("Settings", "#/settings".into(), "main [role=radiogroup]", ""),
    ];
    timed.extend(screens.map(|screen| visit(&mut phone, screen)));
    timed
}

/// Of its features, a twentieth wait for a verdict, a twentieth ask a question, and the rest wait for one of those.
fn with_open_goal(features: usize) -> Vec<Timed> {
    let desk = Desk::new();
    let planned = |number: usize| {
        let id = format!("f{number}");
        let mut feature = real_sized_feature(&id);
        if number >= features / 10 {
            feature["dependencies"] = json!(["f1"]);
        } else if number % 2 == 1 {
            desk.script(
                &id,
                r#"report '{"status": "blocked", "summary": "Which list **wins** when two differ?"}'"#,
            );
        }
        feature
    };
    await_go(&desk, &(0..features).map(planned).collect::<Vec<_>>());
    let project = project_id(&desk);
    let goal = format!("#/goal/{project}/1");
    let mut phone = Phone::paired(&desk);
    let plan = visit(&mut phone, ("Plan", goal.clone(), ".plan li", ""));
    phone.step(json!(["closeApp"]));
    desk.then_wait(&["go"]);
    assert_eq!(desk.board().matches(":implemented").count(), features / 20);
    let mut timed = vec![plan, launch(&mut phone)];
    let screens = [
        ("Inbox", "#/".into(), "main strong", "wins"),
        ("Goal", goal, ".feature-row", ""),
        ("Card", format!("#/feature/{project}/f0"), "main .diff p", ""),
    ];
    timed.extend(screens.map(|screen| visit(&mut phone, screen)));
    timed
}

fn await_go(desk: &Desk, features: &[Value]) {
    desk.script("planner", &format!("cp {} \"$CROSSING_REPORT\"", desk.plan_file(features)));
    let spec = desk.scripts().join("spec.md");
    std::fs::write(&spec, "# Shared lists\n").unwrap();
    desk.ok(&["start", spec.to_str().unwrap()]);
}

fn latest_goal(desk: &Desk) -> Value {
    desk.json(&["status"])["goals"].as_array_mut().unwrap().pop().unwrap()["id"].take()
}

fn launch(phone: &mut Phone) -> Timed {
    phone.step(json!(["openApp"]));
    let time = median((0..RUNS).map(|_| phone.time(json!(["timeLaunch"]))));
    ("Opening the app", time, phone.weigh().0)
}

fn visit(phone: &mut Phone, (name, address, selector, text): Screen) -> Timed {
    let time = median((0..RUNS).map(|_| phone.time(json!(["timeVisit", address, [selector, text]]))));
    (name, time, phone.weigh().0)
}
