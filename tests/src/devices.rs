//! Screenshots from an iOS simulator and from Android. Their tools are played by `devices/tool.cjs`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::evidence::{BLANK, MARKED, column};
use crate::harness::{Desk, eventually, feature, write_program};

const IOS: &str = "[[screenshot]]\nname = 'iphone'\nconfined = false\n";
const ANDROID: &str = "[[screenshot]]\nname = 'pixel'\nconfined = false\n\
    run = 'echo com.example.pantry $(ls a.txt) >\"my app.apk\"'\n\
    [screenshot.android]\napk = 'my app.apk'\npackage = 'com.example.pantry'\nwait_seconds = 0\n";

fn runtime(name: &str, available: bool, models: &[&str]) -> Value {
    let id =
        |kind: &str, name: &str| format!("com.apple.CoreSimulator.{kind}.{}", name.replace([' ', '.'], "-"));
    let models: Vec<_> =
        models.iter().map(|it| json!({"name": it, "identifier": id("SimDeviceType", it)})).collect();
    json!({
        "name": name, "version": name.split(' ').next_back(), "identifier": id("SimRuntime", name),
        "isAvailable": available, "supportedDeviceTypes": models,
    })
}

/// An emulator, beside the owner's own phone.
fn phones() -> Value {
    json!({"R58M12ABCDE": {"state": "device", "night": "auto"}, "emulator-5554": {"state": "device", "night": "auto"}})
}

/// A desk whose PATH begins with the stand-ins.
fn workshop() -> Desk {
    let mut desk = Desk::empty();
    for name in ["xcrun", "xcodebuild", "plutil", "adb"] {
        write_program(desk.scripts().join(name), include_str!("devices/tool.cjs"));
    }
    let runtimes = [
        runtime("iOS 26.2", true, &["iPhone 8", "iPhone 16", "iPhone SE (3rd generation)"]),
        runtime("iOS 26.10", true, &["iPhone 17 Pro", "iPhone 17", "iPhone 8", "iPad Air 11-inch (M3)"]),
        runtime("iOS 27.0", false, &["iPhone 18"]),
        runtime("watchOS 27.0", true, &["Apple Watch Ultra 3 (49mm)"]),
    ];
    let state = json!({
        "pictures": [BLANK, MARKED], "runtimes": runtimes, "simulators": [], "derived": [], "tested": [],
        "phones": phones(), "opened": [],
    });
    fs::write(desk.scripts().join("state.json"), state.to_string()).unwrap();
    desk.put_on_path(&desk.scripts());
    desk
}

fn project(config: &str) -> Desk {
    let mut desk = workshop();
    desk.configure(config);
    desk.commit(&[("check.sh", "true")], "Start");
    desk.serve();
    desk.ok(&["init"]);
    desk
}

fn state(desk: &Desk) -> Value {
    serde_json::from_slice(&fs::read(desk.scripts().join("state.json")).unwrap()).unwrap()
}

fn set(desk: &Desk, key: &str, value: Value) {
    let mut state = state(desk);
    state[key] = value;
    fs::write(desk.scripts().join("state.json"), state.to_string()).unwrap();
}

#[track_caller]
fn screenshots(desk: &Desk) -> Value {
    desk.run_one();
    let card = desk.card("a");
    assert_eq!(card["status"], "implemented", "{card}");
    card["evidence"]["screenshots"].clone()
}

fn is_tidy(desk: &Desk) -> bool {
    let state = state(desk);
    let mut derived = state["derived"].as_array().unwrap().iter();
    state["simulators"] == json!([]) && !derived.any(|folder| Path::new(folder.as_str().unwrap()).exists())
}

#[test]
fn ui_tests_run_on_a_simulator_of_their_own_and_their_attachments_find_their_before() {
    let desk = project(&format!(
        "{IOS}ios = {{ scheme = 'My App', project = 'ios/App.xcworkspace', tests = ['UITests/Shots'] }}"
    ));
    let shots = screenshots(&desk);
    assert_eq!(column(&shots, "name"), json!(["購物 list", "v1.2 (2)", "v1.2"]));
    assert_eq!(column(&shots, "changed_pixels"), json!([2, 0, 0]));
    assert_eq!(shots[0]["device"], "iPhone 17 simulator, iOS 26.10");
    assert!(desk.ok(&["show", "a"]).contains("iPhone 17 simulator"));

    let state = state(&desk);
    assert_eq!(state["tested"], json!(["-only-testing:UITests/Shots", "-only-testing:UITests/Shots"]));
    assert_ne!(state["derived"][0], state["derived"][1]);
    assert!(is_tidy(&desk));
}

#[test]
fn an_app_without_ui_tests_is_launched_and_one_that_crashes_is_no_evidence() {
    let desk = workshop();
    let shoot = ["shoot-ios", "app", "--scheme=App", "--device=iphone 16", "--wait=0"];
    desk.ok(&[&shoot[..], &["--dark-too"]].concat());
    let devices = ["app.device", "app-dark.device"].map(|file| desk.read(file).unwrap());
    assert_eq!(devices, ["iPhone 16 simulator, iOS 26.2", "iPhone 16 simulator, iOS 26.2, dark"]);

    set(&desk, "crashes", true.into());
    assert!(desk.refused(&shoot).contains("com.example.pantry ended before it was photographed"));
    assert!(is_tidy(&desk));

    let unknown = desk.run(&["shoot-ios", "app", "--scheme=App", "--device=iPhone 18"]);
    assert!(unknown.exit == 125 && unknown.stderr.contains("iOS 26.10 has: iPhone 17 Pro"), "{unknown:?}");
}

#[test]
fn a_maker_can_have_one_ui_test_run_and_a_steps_own_pictures_are_the_simulators() {
    let run = format!(
        "test -d $(dirname $CROSSING_DERIVED_DATA) && echo {BLANK} | base64 -d >$CROSSING_SHOTS/own.png"
    );
    let desk = project(&format!("{IOS}run = '{run}'\nios = {{ scheme = 'App', tests = ['UITests'] }}"));
    desk.script("a", "make_file; crossing step iphone UITests/Shots/testList");
    let shots = screenshots(&desk);
    let own = shots.as_array().unwrap().iter().find(|shot| shot["name"] == "own").unwrap();
    assert_eq!(own["device"], "iPhone 17 simulator, iOS 26.10");
    assert_eq!(state(&desk)["tested"][0], "-only-testing:UITests/Shots/testList");
    assert!(is_tidy(&desk));
}

#[test]
fn a_simulator_and_its_derived_data_are_removed_after_a_stop_and_after_the_daemon_is_killed() {
    let mut desk = project(&format!("{IOS}ios = {{ scheme = 'App' }}"));
    set(&desk, "hangs", true.into());
    let until_building = |desk: &Desk, count: usize| {
        eventually("Xcode", || (state(desk)["derived"].as_array().unwrap().len() == count).then_some(()));
        assert!(!is_tidy(desk));
    };
    desk.start(&[feature("a", json!({}))]);
    until_building(&desk, 1);
    desk.ok(&["stop"]);
    eventually("the simulator to go", || is_tidy(&desk).then_some(()));

    desk.ok(&["resume"]);
    until_building(&desk, 2);
    desk.kill_daemon();
    eventually("the next simulator to go", || is_tidy(&desk).then_some(()));
}

#[test]
fn what_a_power_cut_kept_from_being_undone_is_undone_before_the_next_job() {
    let mut desk = Desk::new();
    desk.kill_daemon();
    let (folder, proof) = (desk.home.join("sandbox/undo"), desk.scripts().join("undone"));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("1-1."), format!("touch {}", proof.display())).unwrap();
    desk.serve();
    desk.run_one();
    assert!(proof.exists() && folder.read_dir().unwrap().next().is_none());
}

#[test]
fn an_android_app_is_shot_on_the_emulator_which_is_left_as_it_was() {
    let link = "pantry://list/42?a=1&b=$HOME";
    let desk = project(&format!("{ANDROID}links = ['{link}']"));
    let shots = screenshots(&desk);
    assert_eq!(column(&shots, "name"), json!(["pixel-list-42-a-1-b-HOME", "pixel"]));
    assert_eq!(column(&shots, "changed_pixels"), json!([2, 2]));
    assert_eq!(shots[0]["device"], "sdk_gphone64_arm64, Android 16");
    assert_eq!([&state(&desk)["opened"][1], &state(&desk)["phones"]], [&json!(link), &phones()]);
}

#[test]
fn android_takes_dark_pictures_and_says_why_an_app_did_not_show() {
    let desk = workshop();
    desk.write("a.apk", "com.example.pantry marked");
    let shoot =
        |more| ["shoot-android", "app", "--apk=a.apk", "--package=com.example.pantry", "--wait=0", more];
    desk.ok(&shoot("--dark-too"));
    let [light, dark] = ["app.png", "app-dark.png"].map(|file| fs::read(desk.repo.join(file)).unwrap());
    assert_ne!(light, dark);
    assert!(desk.refused(&shoot("--link=other://a")).contains("unable to resolve"));
    assert_eq!(state(&desk)["phones"], phones());
}

#[test]
fn without_an_emulator_the_owner_is_told_and_neither_the_agent_nor_the_owners_phone_pays() {
    let desk = project(ANDROID);
    let only_the_phone =
        json!({"R58M12ABCDE": phones()["R58M12ABCDE"], "emulator-5554": {"state": "offline"}});
    set(&desk, "phones", only_the_phone.clone());
    desk.run_one();
    let status = desk.json(&["status"]);
    assert!(status.to_string().contains("No Android emulator is running"), "{status}");
    assert_eq!([&status["features"][0]["attempts"], &state(&desk)["phones"]], [&json!(1), &only_the_phone]);
}

#[test]
fn a_phone_that_is_named_is_used_unless_it_has_the_app_already() {
    let desk = workshop();
    desk.write("a.apk", "com.example.pantry");
    let shoot = [
        "shoot-android",
        "app",
        "--apk=a.apk",
        "--package=com.example.pantry",
        "--wait=0",
        "--device=R58M12ABCDE",
    ];
    desk.ok(&shoot);
    assert_eq!(state(&desk)["phones"], phones());

    let mut in_use = phones();
    in_use["R58M12ABCDE"]["app"] = json!({"id": "com.example.pantry"});
    set(&desk, "phones", in_use.clone());
    let refused = desk.run(&shoot);
    assert!(refused.exit == 125 && refused.stderr.contains("whose data would be lost"), "{refused:?}");
    assert_eq!(state(&desk)["phones"], in_use);
}
