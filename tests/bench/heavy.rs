//! Heavy cards, each beside one of a tenth of its size: the daemon's making of it, the CLI, the API and the screen.

mod inputs;

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Desk, binary, usage};
use crate::phone::{Phone, project_id};
use crate::table::{Figure, Table, median, timed};

/// For ten times the input.
const TIME: f64 = 10.0;
const MEMORY: f64 = 2.0;

/// One kind of heavy card.
struct Kind {
    /// The large case and the small one.
    names: [&'static str; 2],
    desk: Desk,
    /// The large case's.
    size: u64,
    /// Prepares and plans the feature of this id and size.
    feature: fn(&Desk, &str, u64) -> Value,
    /// Whether `show --diff` and `log`, together, tell of all of this size.
    is_whole: fn(&str, u64) -> bool,
    /// The view that is heavy.
    view: &'static str,
    /// What follows the card's address, and the targets of `timeVisit`.
    screen: (&'static str, Value),
}

pub fn run(table: &mut Table) {
    for kind in inputs::KINDS {
        let kind = kind();
        let mut phone = Phone::paired(&kind.desk);
        let [small, large] = [kind.size / 10, kind.size].map(|size| measure(&kind, &mut phone, size));
        for ((work, small, most), (_, large, _)) in small.into_iter().zip(large) {
            table.ratio(&format!("{}: {work}", kind.names[0]), large, (kind.names[1], small), most);
        }
    }
}

fn measure(kind: &Kind, phone: &mut Phone, size: u64) -> Vec<(&'static str, Figure, f64)> {
    let (desk, id) = (&kind.desk, &format!("of-{size}"));
    let plan = desk.plan_file(&[(kind.feature)(desk, id, size)]);
    phone.step(json!(["closeApp"]));
    usage::reset_peak(desk.daemon_id());
    let making = timed(|| desk.then_wait(&["start", "--plan", &plan]));

    let commands = [&["show", id, "--diff"][..], &["log", id]];
    let printed = commands.map(|args| desk.ok(args)).concat();
    assert!((kind.is_whole)(&printed, size), "{}", desk.field(id, "reason"));
    let [show, log] = commands.map(|args| median((0..3).map(|_| timed(|| drop(desk.ok(args))))));
    let cli = commands.map(|args| peak_of(desk, args)).into_iter().max().unwrap();

    let project = project_id(desk);
    let route = json!(["timeRoute", format!("views/{}/{project}/{id}", kind.view)]);
    let api = median((0..5).map(|_| phone.time(route.clone())));

    phone.step(json!(["openApp"]));
    let mut visit = vec![json!("timeVisit"), json!(format!("#/feature/{project}/{id}{}", kind.screen.0))];
    visit.extend(kind.screen.1.as_array().unwrap().iter().cloned());
    let screen = phone.time(visit.into());
    let (elements, bytes) = phone.weigh();
    let figures = vec![
        ("making it", making.into(), TIME),
        ("`show --diff`", show.into(), TIME),
        ("`log`", log.into(), TIME),
        ("its view in the API", api.into(), TIME),
        ("its screen at 4× CPU throttle", screen.into(), TIME),
        ("the daemon's peak memory", Figure::Bytes(usage::peak(desk.daemon_id())), MEMORY),
        ("the CLI's peak memory", Figure::Bytes(cli), MEMORY),
        ("the page's peak memory", phone.peak(), MEMORY),
        ("the page's elements", elements, MEMORY),
        ("what the page fetches", bytes, TIME),
    ];
    desk.then_wait(&["drop", id]);
    figures
}

/// The kernel forgets a process's peak when it ends, so this is the last that was seen.
fn peak_of(desk: &Desk, args: &[&str]) -> u64 {
    let mut child = desk.command(binary("crossing")).args(args).stdout(Stdio::null()).spawn().unwrap();
    let mut peak = 0;
    while let Some(seen) = usage::peak_if_running(child.id()) {
        peak = seen;
        std::thread::sleep(Duration::from_micros(100));
    }
    assert!(child.wait().unwrap().success());
    peak
}
