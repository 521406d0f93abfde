//! The app's rows of the speed table, on the sample.

use std::time::Duration;

use serde_json::json;

use crate::harness::{Browser, Desk, feature, invitation};
use crate::phone::{Phone, millis, project_id};
use crate::table::{Figure, Table, median};

const RUNS: usize = 5;

pub fn run(table: &mut Table) {
    let desk = Desk::sample();
    let script = Browser::paired(&desk).step(json!(["scriptBytes"])).as_u64().unwrap();
    table.bound("JavaScript for the first screen, gzipped", Figure::Bytes(script), Figure::Bytes(150_000));
    desk.then_wait(&["start", "spec.md", "--yes"]);

    let mut phone = Phone::paired(&desk);
    phone.step(json!(["openApp"]));
    let mut launch = || median((0..RUNS).map(|_| phone.time(json!(["timeLaunch"]))));
    let most = Duration::from_millis(300);
    table.bound("Open the app to a usable inbox, at 4× CPU throttle", launch(), most);
    // It still takes connections, and answers none.
    let signal =
        |name| desk.command("sh").args(["-c", &format!("kill -{name} {}", desk.daemon_id())]).status();
    signal("STOP").unwrap();
    let unanswered = launch();
    signal("CONT").unwrap();
    table.bound("The same while the desktop does not answer", unanswered, most);
    let work = median((0..RUNS).map(|_| phone.time(json!(["timeLaunchWork"]))));
    table.figure("The page's CPU time for it, unthrottled", work);

    desk.then_wait(&["discard", "1"]);
    phone.step(json!(["closeApp"]));
    phone.step(json!(["openApp"]));
    let change = median((0..RUNS).map(|number| change(&desk, &mut phone, number)));
    table.bound("A change on the desktop to the open app, on loopback", change, Duration::from_millis(50));

    // A replica does not hold an earlier goal's cards.
    let card = format!("#/feature/{}/quantity-stepper", project_id(&desk));
    let cold: Vec<_> = (0..3).map(|_| phone.step(json!(["timeColdCard", invitation(&desk), card]))).collect();
    let time = |index: usize| median(cold.iter().map(|figures| millis(&figures[index])));
    let trips = cold.iter().map(|figures| figures[2].as_u64().unwrap()).max().unwrap();
    table.bound("A card that was not prefetched, at 150 ms and 2 Mbit/s", time(0), Duration::from_secs(1));
    table.bound("The same with its picture", time(1), Duration::from_secs(1));
    table.bound("Its round trips", Figure::Count(trips), Figure::Count(2));
}

/// From the time at which the daemon accepts a new goal, which is before it stores it.
fn change(desk: &Desk, phone: &mut Phone, number: usize) -> Duration {
    let (title, plan) = (format!("Change {number}"), desk.scripts().join("change.json"));
    let features = [feature(&format!("c{number}"), json!({}))];
    std::fs::write(&plan, json!({ "title": title, "features": features }).to_string()).unwrap();
    phone.step(json!(["awaitLink", title]));
    desk.ok(&["start", "--plan", plan.to_str().unwrap()]);
    let seen = phone.time(json!(["linkSeenAt"]));
    let goal = desk.json(&["status"])["goals"].as_array_mut().unwrap().pop().unwrap();
    desk.then_wait(&["discard", &goal["id"].to_string()]);
    seen.saturating_sub(millis(&goal["started_at"]))
}
