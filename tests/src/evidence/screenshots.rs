//! The pictures in the evidence, and `crossing shoot`.

use image::codecs::gif::{GifEncoder, Repeat};
use image::{Frame, RgbaImage};
use serde_json::{Value, json};

use super::{assert_caught, column, desk, evidence, free, proved_by, step};
use crate::harness::{Desk, Ran, feature};

#[test]
fn each_picture_is_pinned_beside_the_same_screen_at_the_base() {
    let run = "test -z \"$(ls -A $CROSSING_SHOTS)\" && sh draw.sh $CROSSING_SHOTS/首頁.PNG";
    let desk = desk(&step("screenshot", run, ""));
    let evidence =
        evidence(&desk, proved_by(&["test -s a.txt && sh draw.sh \"$CROSSING_SHOTS/new screen.png\""]));
    let shots = &evidence["screenshots"];
    assert_eq!(
        [column(shots, "name"), column(shots, "changed_pixels")],
        [json!(["new screen", "首頁"]), json!([16, 2])]
    );
    assert_eq!([&shots[1]["commit"], &shots[1]["command"]], [&desk.card("a")["commit"], &json!(run)]);
    assert_eq!(column(&column(shots, "before"), "commit"), json!([null, desk.git(&["rev-parse", "main"])]));
    assert_eq!(shots[1]["regions"], json!([{"x": 1, "y": 2, "width": 2, "height": 1}]));
}

#[test]
fn a_feature_that_comes_back_shows_its_own_changes_since_and_its_screens_as_they_were() {
    let desk = desk(&step("screenshot", "sh draw.sh $CROSSING_SHOTS/home.png", ""));
    desk.script("a.2", "echo fixed >fix.txt");
    let first = evidence(&desk, free());
    assert_eq!([&first["since"], &first["screenshots"][0]["previous"]], [&Value::Null; 2]);
    desk.commit(&[("owner.txt", "Meanwhile.")], "Move the base");
    desk.then_wait(&["reject", "a", "--why", "Fix it."]);

    let second = &desk.card("a")["evidence"];
    assert_ne!(second["base"], first["base"]);
    assert_eq!(column(&second["since"]["files"], "path"), json!(["fix.txt"]));
    let previous = &second["screenshots"][0]["previous"];
    assert_eq!([&second["since"]["commit"], &previous["commit"]], [&first["commit"]; 2]);
    assert!(
        desk.ok(&["show", "a"])
            .contains(&format!("Since {}\n  A fix.txt", &first["commit"].as_str().unwrap()[..7]))
    );
}

#[test]
fn the_card_says_that_a_picture_was_taken_outside_the_sandbox() {
    let desk = desk(&step("screenshot", "sh draw.sh $CROSSING_SHOTS/home.png", "confined = false"));
    desk.run_one();
    let card = desk.ok(&["show", "a"]);
    assert!(card.contains("changed · ran outside the sandbox"), "{card}");
}

#[test]
fn features_on_one_base_share_its_pictures() {
    let desk = desk(&step("screenshot", "sh draw.sh $CROSSING_SHOTS/home.png", ""));
    desk.start(&["a", "b"].map(|id| feature(id, json!({}))));
    desk.wait();
    let [a, b] = ["a", "b"].map(|id| desk.card(id)["evidence"]["screenshots"][0].clone());
    assert!(a["before"]["taken_at"].is_u64());
    assert_eq!(a["before"], b["before"]);
    assert_eq!([&a["changed_pixels"], &b["changed_pixels"]], [2, 0]);
}

#[test]
fn a_screen_that_has_not_changed_is_no_cards_cover() {
    let desk = desk(&step("screenshot", "sh draw.sh $CROSSING_SHOTS/home.png", ""));
    desk.start(&["a", "b"].map(|id| feature(id, json!({}))));
    desk.wait();
    let card = desk.card("a");
    let changed = card["evidence"]["screenshots"][0]["small"].as_str().unwrap();
    assert_eq!(column(&desk.json(&["status"])["inbox"][0]["features"], "cover"), json!([changed, null]));
}

#[test]
fn a_step_that_fails_at_the_base_only_lacks_its_before_picture() {
    let desk = desk(&step("screenshot", "sh draw.sh $CROSSING_SHOTS/home.png; test -e a.txt", ""));
    assert_eq!(column(&evidence(&desk, free())["screenshots"], "before"), json!([null]));
}

#[test]
fn a_screenshot_step_must_take_a_real_picture() {
    for (run, because) in [
        ("sh draw.sh x.png; head -c 50 x.png >$CROSSING_SHOTS/home.png", "home is damaged"),
        ("sh draw.sh $CROSSING_SHOTS/x; ln -s x $CROSSING_SHOTS/home.png", "home.png cannot be read"),
        ("for n in $(seq 501); do : >$CROSSING_SHOTS/$n.png; done", "more than 500 pictures"),
    ] {
        let desk = desk(&step("screenshot", run, ""));
        assert_caught(&desk, free(), because);
    }
}

const PAGE: &str = "<!doctype html><meta name=viewport content='width=device-width'>\
    <style>@keyframes spin { to { rotate: 1turn } } h1 { animation: spin 1s infinite }</style>\
    <h1>Hello</h1><input autofocus><button onclick='this.outerHTML = `<p>Clicked</p>`'>Go</button>";

#[test]
fn a_url_is_shot_from_the_web_build_with_the_same_pixels_for_the_same_page() {
    let build = "mkdir 'my site' && cp *.html 'my site' && if [ -e a.txt ]; then echo More >>'my site/about.html'; fi";
    let url = |name| format!("[[screenshot]]\nname = \"{name}\"\nurl = \"/{name}\"\n");
    let desk =
        desk(&(url("index") + &url("about") + &step("build", build, "kind = \"web\"\noutput = \"my site\"")));
    desk.commit(&[("index.html", PAGE), ("about.html", PAGE)], "Pages");
    let shots = &evidence(&desk, free())["screenshots"];
    assert_eq!(column(shots, "name"), json!(["about", "index"]));
    assert_eq!([&shots[0]["width"], &shots[0]["height"], &shots[1]["changed_pixels"]], [780, 1688, 0]);
    assert_eq!(shots[0]["regions"].as_array().unwrap().len(), 1);
    assert!(shots[0]["device"].as_str().unwrap().ends_with("390×844 at 2x"));
}

/// All that makes two pictures of one page differ. `a.txt` changes none of it.
const RESTLESS: &str = r#"<meta name=viewport content='width=device-width'><meta name=color-scheme content='light dark'>
<style>@font-face { font-family: Web; src: url(web.ttf) } @keyframes spin { to { rotate: 1turn } }
body { font: 24px Web, sans-serif } h1 { animation: spin 1s infinite }</style>
<h1>Hello</h1><input autofocus><p id=clock></p><p id=host></p><p id=tokens></p><img src=blink.gif width=40>
<svg width=99 height=20><circle cy=9 r=9><animate attributeName=cx to=99 dur=0.7s repeatCount=indefinite /></circle></svg>
<script>
const time = new Intl.DateTimeFormat("en", { second: "numeric", fractionalSecondDigits: 3 });
setInterval(() => (clock.textContent = [new Date().toISOString(), Date.now(), time.format()].join(" ")), 1);
host.attachShadow({ mode: "open" }).innerHTML = "<p>Inside</p>";
host.shadowRoot.firstChild.animate({ translate: ["0", "99px"] }, { duration: 900, iterations: Infinity });
setInterval(() => (tokens.innerHTML = `<b class=token>${crypto.randomUUID().slice(0, 8)}</b>`), 1);
</script>"#;

#[test]
fn a_page_with_animations_a_caret_a_clock_and_a_web_font_shot_twice_shows_no_change() {
    let keys = "url = '/'\nviewports = ['390x600', '800x400']\ndark = true\nignore = ['.token']";
    let desk = desk(&format!(
        "[[screenshot]]\nname = 'home'\n{keys}\n{}",
        step("build", "true", "kind = 'web'\noutput = 'site'")
    ));
    desk.write("site/index.html", RESTLESS);
    let font = if cfg!(target_os = "macos") {
        "/System/Library/Fonts/Supplemental/Courier New.ttf".to_owned()
    } else {
        Ran::of(desk.command("fc-match").args(["--format=%{file}", "monospace"])).ok()
    };
    std::fs::copy(font, desk.repo.join("site/web.ttf")).unwrap();
    let mut gif = GifEncoder::new(std::fs::File::create(desk.repo.join("site/blink.gif")).unwrap());
    gif.set_repeat(Repeat::Infinite).unwrap();
    gif.encode_frames((0..50).map(|n| Frame::new(RgbaImage::from_pixel(1, 1, [n * 5, 0, 0, 255].into()))))
        .unwrap();
    drop(gif);
    desk.commit(&[], "A restless page");

    let shots = &evidence(&desk, free())["screenshots"];
    let names = ["home-390x600-dark", "home-390x600", "home-800x400-dark", "home-800x400"];
    assert_eq!(column(shots, "name"), json!(names));
    assert_eq!(column(shots, "width"), json!([780, 780, 1600, 1600]));
    assert_eq!(column(shots, "changed_pixels"), json!([0, 0, 0, 0]));
    assert_ne!(shots[0]["sha256"], shots[1]["sha256"]);
    assert!(shots[2]["device"].as_str().unwrap().ends_with("800×400 at 2x, dark"));
}

#[test]
fn shoot_acts_on_the_page_and_photographs_it_even_when_an_expectation_fails() {
    let desk = Desk::empty();
    desk.write("index.html", PAGE);
    desk.ok(&["shoot", "after", "--script", "await fetch('/')", "--click", "button", "--expect", "p"]);
    assert!(
        desk.refused(&["shoot", "before", "--expect", "p"])
            .contains("Nothing visible on the page matches `p`")
    );
    let [before, after] =
        ["before.png", "after.png"].map(|name| std::fs::read(desk.repo.join(name)).unwrap());
    assert_ne!(before, after);
}

#[test]
fn shoot_says_why_there_is_no_picture() {
    let mut desk = Desk::empty();
    assert!(desk.refused(&["shoot", "x", "/missing.html"]).contains("it answers 404"));
    assert!(desk.refused(&["shoot", "x", "--serve", "exit 3"]).contains("before it listened on $PORT"));
    assert!(desk.refused(&["shoot", "x", "--dir", "dist"]).contains("There is no folder dist"));
    // On macOS the browser is also found off the PATH.
    if cfg!(target_os = "linux") {
        desk.env.push(("PATH".into(), desk.scripts().display().to_string()));
        assert!(desk.refused(&["shoot", "x"]).contains("sudo apt install chromium"));
    }
    assert!(!desk.repo.join("x.png").exists());
}
