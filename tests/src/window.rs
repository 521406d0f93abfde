//! The real Tauri window, over the pinned link.
#![cfg(target_os = "linux")]

mod dictation;
mod kill;
mod login;
mod preview;
mod screen;
mod tailnet;
mod tray;

use crossing_model::{DeviceKind, Digest};
use image::Rgb;
use screen::{Group, Screen as _, Window, log_in, notifications, until_the_app_has_ended};
use serde_json::json;

use crate::harness::{Desk, Ran, binary, eventually, feature};
use crate::link::{Owner, PNG, block_on, code, desktop};

/// Waits until the window paints the sample's screenshots, known by their background, and keeps the picture.
fn photograph(window: &Window, owner: &Owner, name: &str) {
    let pixels = |png: &[u8]| image::load_from_memory(png).unwrap().into_rgb8();
    let sample = &owner.card("group-by-aisle").evidence.unwrap().screenshots[0].image.sha256;
    let background = pixels(&block_on(owner.cli.blob(sample)).unwrap())[(0, 0)];
    let is_background = |pixel: &&Rgb<u8>| pixel.0.iter().zip(background.0).all(|(a, b)| a.abs_diff(b) <= 2);
    let png = eventually("the screenshots", || {
        Some(window.screenshot()).filter(|png| pixels(png).pixels().filter(is_background).count() > 5000)
    });
    std::fs::write(binary("crossing").with_file_name(format!("window-{name}.png")), png).unwrap();
}

#[test]
fn in_the_window_the_owner_verifies_one_feature_sends_one_back_and_is_notified() {
    let mut desk = Desk::empty();
    let folder = desk.home.with_file_name("demo");
    let mut demo =
        Group::start(desk.command(binary("crossing")).args(["demo", "--fast", "--dir"]).arg(&folder));
    demo.line_with("/#pair=");
    (desk.home, desk.repo) = (folder.join("home"), folder.join("pantry"));
    desk.wait();
    let _session = log_in(&mut desk);
    let owner = Owner::at(desk);
    let (desk, first) = (&owner.desk, owner.card("quantity-stepper"));
    let flawed = desk.field("group-by-aisle", "commit");

    let mut window = Window::open(desk, &[&code(&owner.cli).to_string()]);
    window.resize(390, 844);
    window.until_text("Quantity stepper");
    photograph(&window, &owner, "inbox");

    window.click("Quantity stepper");
    window.click("Verify");
    eventually("the merge", || (desk.landed() == ["quantity-stepper"]).then_some(()));
    let device = desktop(&owner.cli).devices.pop().unwrap();
    assert_eq!(device.kind, DeviceKind::Window);
    assert_eq!(
        desk.git(&["log", "-1", "--format=%(trailers)", "main"]),
        format!(
            "Crossing-Feature: quantity-stepper\nCrossing-Evidence: sha256:{}\nCrossing-Verified-By: {} ({})",
            first.evidence_digest.unwrap(),
            device.name,
            device.id
        )
    );

    // The next card has opened by itself.
    window.until_text(&flawed[..7]);
    let note = "The headings are too faint.";
    window.click("Send back");
    window.write("//textarea", note);
    window.click("Mark up");
    // The picture moves between the press and the release, as it does while the sheet rises.
    window.run("addEventListener('pointerdown', ({ target }) => target.closest('.easel')?.style.setProperty('translate', '0 -30px'))");
    window.until("the picture", |window| window.act("//*[@role='application']/canvas", None));
    window.until("Attach", |window| window.act("//button[.='Attach'][not(@disabled)]", None));
    window.until_text("Attached");
    window.click("Send back to the agent");
    let delivered =
        eventually("the notification", || Some(notifications(desk)).filter(|all| !all.is_empty()));
    // A build that is quick enough is told with it.
    let [title, body] = delivered.last().unwrap();
    assert_eq!(title, "Faster shopping");
    assert!(body.starts_with("Finished. 3 features to verify. 1 question for you."), "{body}");

    let fixed = desk.field("group-by-aisle", "commit");
    assert_eq!(desk.field("group-by-aisle", "status"), "implemented");
    assert_ne!(fixed, flawed);
    let marked = &owner.card("group-by-aisle").verdicts[0].signed.verdict.pictures[0].blob;
    let marked = image::load_from_memory(&block_on(owner.cli.blob(marked)).unwrap()).unwrap().into_rgb8();
    assert!(
        marked.pixels().filter(|pixel| pixel.0 == [0x0a, 0x5c, 0xd6]).count() > 300,
        "a click draws a ring"
    );
    window.go("#/");
    window.click(&fixed[..7]);
    window.until_text(note);
    photograph(&window, &owner, "card");
    window.resize(1240, 900);
    photograph(&window, &owner, "wide");
}

#[test]
fn two_desktops_show_in_one_window_whose_page_can_call_only_the_transport() {
    let (mut owner, other) = (Owner::new(), Owner::new());
    other.implement(&["far"]);
    let _session = log_in(&mut owner.desk);
    let desk = &owner.desk;
    let plan = json!({ "features": [feature("near", json!({}))] });
    desk.script("planner", &format!("report '{plan}'"));
    desk.script("near.1", r#"report '{"status": "blocked", "summary": "Which colour?"}'"#);
    desk.script("near.2", "grep -q Turquoise; make_file");

    // `crossing open` hands a link over, to a first start or to one that is running.
    let mut window = Window::open(desk, &[&code(&owner.cli).to_string()]);
    window.until_text("my project");
    window.go("#/new");
    window.write("//textarea", "Add the letters.");
    window.click("Make a plan");
    window.until_text("Feature near");
    screen::until_notifications_shown(desk, 1);
    let goal = window.run("return location.hash");
    window.go("#/history");
    Ran::of(desk.command("dunstctl").arg("action")).ok();
    window.until("the clicked plan", |window| (window.run("return location.hash") == goal).then_some(()));
    window.until("Go", |window| {
        window.act("//button[contains(@class, 'primary')][starts-with(., 'Go')]", None)
    });
    window.until_text("Which colour?");
    let asks = |[_, body]: &[String; 2]| body == "Finished. 1 question for you.";
    eventually("the notification", || notifications(desk).into_iter().find(asks));

    Ran::of(desk.command(binary("crossing-app")).arg(code(&other.cli).to_string())).ok();
    window.go("#/");
    window.until_text("Feature far");
    window.until_text("Which colour?");
    tray::until_item(desk, "2 things need you");
    window.go(&format!("#/feature/{}/far", other.project));
    window.click("Verify");
    tray::until_item(desk, "1 thing needs you");
    eventually("the merge", || (other.desk.landed() == ["far"]).then_some(()));

    // Nothing that loads late moves a choice from under the owner's finger.
    window.run(
        "const choice = () => document.querySelector('label[lang=zh-TW]');
         const place = () => choice().getBoundingClientRect().top + choice().closest('.scroller').scrollTop;
         window.places = new Set();
         window.watcher = new MutationObserver(() => choice() && places.add(Math.round(place())));
         watcher.observe(document.body, { childList: true, subtree: true });",
    );
    window.go("#/settings");
    for late in ["Tailscale is not running", "Quiet hours", "Claude Code"] {
        window.until_text(late);
    }
    let places = window.run("watcher.disconnect(); return [...places]");
    assert_eq!(places.as_array().unwrap().len(), 1, "{places}");
    window.click("繁體中文");
    tray::until_item(desk, "1 件事等你處理");
    window.go(&format!("#/feature/{}/near/answer", owner.project));
    window.write("//textarea", "Turquoise");
    window.until("the dock", |window| {
        window.act("//dialog//button[contains(@class, 'primary')][not(@disabled)]", None)
    });
    // What is handled on another device is cleared here.
    screen::until_notifications_shown(desk, 1);
    desk.ok(&["verify", "near"]);
    screen::until_notifications_shown(desk, 0);
    let is_chinese = |[_, body]: &[String; 2]| body == "已完成。1 項功能待驗收。";
    eventually("the second notification", || notifications(desk).into_iter().find(is_chinese));

    let mut invoke = |arguments: String| {
        let bytes = "(value) => value instanceof ArrayBuffer ? [...new Uint8Array(value)] : value";
        window.run(&format!("return __TAURI_INTERNALS__.invoke({arguments}).then({bytes}, (error) => error)"))
    };
    let digest = json!(Digest::of(PNG));
    assert_eq!(invoke(format!("'attach', new Uint8Array({PNG:?})")), digest);
    assert_eq!(invoke(format!("'blob', {{ digest: {digest} }}")), json!(PNG));
    assert_eq!(invoke(format!("'view', {{ key: 'audit/{}' }}", owner.project))["kind"], "audit");
    assert_eq!(invoke("'pair', { code: 'nonsense' }".into())["code"], "invalid");
    let refusal = invoke("'plugin:notification|notify', { options: { title: 'From the page' } }".into());
    assert!(refusal.as_str().unwrap().contains("not allowed"), "{refusal}");
    let inline =
        "document.head.append(Object.assign(document.createElement('script'), { text: 'window.ran = 1' }))";
    assert_eq!(window.run(&format!("{inline}; return 'ran' in window")), false);
}

#[test]
fn a_first_run_needs_no_terminal_and_quitting_stops_no_goal() {
    let mut desk = Desk::empty();
    desk.commit(&[("package.json", r#"{"scripts": {"test": "node --test"}}"#)], "Start");
    // Only the login shell has these on its PATH.
    let (owner, tools) = (desk.home.with_file_name("owner"), desk.scripts());
    std::os::unix::fs::symlink("/bin/true", tools.join("codex")).unwrap();
    let programs = binary("crossing").with_file_name("");
    let profile = format!("echo Welcome; PATH='{}:{}':$PATH", programs.display(), tools.display());
    std::fs::write(owner.join(".profile"), profile).unwrap();
    desk.env.push(("PATH".into(), "/usr/bin:/bin".into()));
    let _session = log_in(&mut desk);

    let mut window = Window::open(&desk, &[]);
    window.click("Pair a phone");
    window.until_text("crossing://pair?");
    window.run("history.back()");

    window.click("Add a project");
    // The picker starts in the folder that the app was started in.
    let open = [
        "search",
        "--onlyvisible",
        "--name",
        "Choose a git repository",
        "windowfocus",
        "key",
        "--window",
        "0",
        "alt+o",
    ];
    window.until("the picker", |window| {
        Ran::of(desk.command("xdotool").args(open));
        window.text().find("my project").map(drop)
    });
    window.until_text("Wrote crossing.toml");
    let config = std::fs::read_to_string(desk.repo.join("crossing.toml")).unwrap();
    assert!(config.contains("npm run test") && config.contains("kind = \"codex\""), "{config}");
    window.run("history.back()");
    window.until_text("my project");
    let outside = window
        .run(&format!("return __TAURI_INTERNALS__.invoke('add_project', {})", json!({ "folder": tools })));
    assert!(outside["project"].is_null() && outside["missing"][0]["hint"].is_string(), "{outside}");

    let entry = owner.join(".config/autostart/Crossing.desktop");
    tray::click(&desk, "Start at login");
    eventually("the login entry", || std::fs::read_to_string(&entry).ok()?.find("crossing-app\" --hidden"));
    window.go("#/settings");
    window.click("Start at login");
    eventually("no login entry", || (!entry.exists()).then_some(()));

    desk.configure("");
    desk.commit(&[("check.sh", "true")], "Use a scripted agent");
    desk.script("a", "gate quit; make_file");
    desk.start(&[feature("a", json!({}))]);
    tray::click(&desk, "Quit (goals keep running)");
    until_the_app_has_ended(&desk);
    drop(window);
    desk.open_gate("quit");
    let waited = Ran::of(desk.command(binary("crossing")).arg("wait"));
    assert!(!waited.stderr.contains("Started the daemon"), "{waited:?}");
    assert_eq!(desk.field("a", "status"), "implemented");

    // Revoked, it waits to be asked before it pairs itself again.
    let devices = || desk.json(&["devices"])["devices"].as_array().unwrap().clone();
    desk.ok(&["devices", "revoke", devices()[1]["id"].as_str().unwrap()]);
    let mut window = Window::open(&desk, &[]);
    window.until_text("was revoked");
    assert_eq!(devices().len(), 1);
    window.click("Use this computer");
    window.until_text("Feature a");
}
