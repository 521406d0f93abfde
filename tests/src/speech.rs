//! Dictation on the desktop, with the real Whisper in its smallest size.

mod servers;
mod takes;

use std::fs;

use self::servers::{Endpoint, Hub};
use crate::harness::Desk;

const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/tools/whisper-tiny");

pub fn clip(name: &str) -> String {
    format!("{}/speech/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// The samples of `spec.wav`, as a device sends them.
fn spoken_spec() -> Vec<u8> {
    fs::read(clip("spec.wav")).unwrap().split_off(44)
}

fn set(desk: &Desk, settings: &str) {
    fs::create_dir_all(&desk.home).unwrap();
    fs::write(desk.home.join("speech.toml"), settings).unwrap();
}

pub fn use_tiny(desk: &Desk, more: &str) {
    assert!(fs::exists(MODEL).unwrap(), "{MODEL} is missing. Run the tests with `make test`.");
    set(desk, &format!("model = {MODEL:?}\n{more}"));
}

/// In place of Whisper, an endpoint that hears these words in any speech.
pub fn use_endpoint(desk: &Desk, words: &'static str) {
    let (url, key) = (Endpoint::start(words).url, servers::KEY);
    set(desk, &format!("[endpoint]\nurl = {url:?}\nmodel = \"whisper-1\"\nkey = {key:?}"));
}

#[track_caller]
fn assert_is_the_spec(text: &str) {
    let places = ["dark", "shopping list", "share", "family"].map(|word| {
        assert_eq!(text.to_lowercase().matches(word).count(), 1, "{word}: {text}");
        text.to_lowercase().find(word)
    });
    assert!(places.is_sorted(), "{text}");
}

/// Mono and 16-bit. Its header promises `promised` bytes.
pub fn wav(rate: u32, promised: usize, sound: &[u8]) -> Vec<u8> {
    let mut header = fs::read(clip("spec.wav")).unwrap()[..44].to_vec();
    for (at, number) in [(4, promised as u32 + 36), (24, rate), (28, 2 * rate), (40, promised as u32)] {
        header[at..at + 4].copy_from_slice(&number.to_le_bytes());
    }
    [&header, sound].concat()
}

#[test]
fn the_model_is_downloaded_once_goes_on_after_a_break_and_is_refused_with_another_hash() {
    let (mut desk, hub) = (Desk::empty(), Hub::start());
    desk.env.push(("HF_ENDPOINT".into(), hub.url.clone()));
    let transcribe = ["transcribe", "--model", "tiny", &clip("spec.wav")];

    hub.misbehave(servers::Fault::ChangesAByte);
    assert!(desk.refused(&transcribe).contains("does not have the hash that it should"));
    hub.misbehave(servers::Fault::BreaksOff);
    assert!(desk.refused(&transcribe).contains("goes on from where it stopped"));
    let held = desk.home.join("models/whisper-tiny.download/model.safetensors").metadata().unwrap().len();
    hub.requests();

    let ran = desk.run(&transcribe);
    assert_eq!(ran.stderr, "Downloading Whisper tiny, once.\n");
    assert_is_the_spec(&ran.ok());
    assert!(held > 0);
    assert_eq!(hub.requests(), [("model.safetensors".into(), held)]);

    set(&desk, "model = \"tiny\"");
    assert_eq!(desk.run(&["transcribe", "--download"]).stderr, "The model is ready.\n");
    assert_eq!(hub.requests(), []);
    assert!(!desk.home.join("models/whisper-tiny.download").exists());
}

#[test]
fn each_usual_format_and_rate_is_heard_whatever_its_name() {
    let desk = Desk::empty();
    use_tiny(&desk, "");
    let telephone: Vec<u8> = spoken_spec().chunks(4).flat_map(|pair| [pair[0], pair[1]]).collect();
    // Its recorder was killed before it had written all that it meant to.
    fs::write(desk.repo.join("電話 memo.MP3"), wav(8000, 2 * telephone.len(), &telephone)).unwrap();
    for file in [clip("spec.m4a"), clip("spec.mp3"), clip("spec.opus"), "電話 memo.MP3".into()] {
        assert_is_the_spec(desk.json(&["transcribe", &file])["text"].as_str().unwrap());
    }
}

#[test]
fn silence_hum_and_noise_give_no_text() {
    let desk = Desk::empty();
    use_tiny(&desk, "");
    let mut seed = 1_u32;
    let sample = |at: usize| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let (hiss, time) = (f32::from((seed >> 16) as i16), at as f32 / 16_000.0);
        let wave = |hertz: f32| (time * hertz * std::f32::consts::TAU).sin();
        // Silence, mains hum, a fan, and a broom.
        [0.0, 4000.0 * (wave(120.0) + wave(240.0)), hiss / 8.0, hiss / 4.0 * wave(1.5).max(0.0)][at / 48_000]
    };
    let sound: Vec<u8> = (0..4 * 48_000).map(sample).flat_map(|it| (it as i16).to_le_bytes()).collect();
    fs::write(desk.repo.join("room.wav"), wav(16_000, sound.len(), &sound)).unwrap();
    let ran = desk.run(&["transcribe", "room.wav"]);
    assert_eq!((ran.exit, &*ran.stdout, &*ran.stderr), (0, "", "No speech was heard.\n"));
}

#[test]
fn the_projects_names_are_spelled_as_it_spells_them() {
    let desk = Desk::empty();
    use_tiny(&desk, "");
    let heard = || {
        let text = desk.ok(&["transcribe", &clip("names.opus")]);
        ["Kart", "Zorvex"].map(|name| text.contains(name))
    };
    assert_eq!(heard(), [false, false]);
    desk.commit(&[("src/Kart.ts", "export class Zorvex {}\n")], "Add a panel");
    assert_eq!(heard(), [true, true]);
}

#[test]
fn an_endpoint_gets_the_voice_and_the_names_and_its_chinese_comes_out_in_the_owners_script() {
    let (mut desk, endpoint) = (Desk::empty(), Endpoint::start("把购物清单的 Button 改成蓝色"));
    desk.commit(&[("Basket.swift", "")], "Start");
    let settings = |key| {
        format!(
            "\u{feff}[endpoint]\r\nurl = \"{}/\"\r\nmodel = \"whisper-1\"\r\nkey = \"{key}\"",
            endpoint.url
        )
    };
    set(&desk, &settings(servers::KEY));
    desk.env.push(("LANG".into(), "zh_TW.UTF-8".into()));
    let transcribe = ["transcribe", &clip("spec.opus")];
    assert_eq!(desk.ok(&transcribe), "把購物清單的 Button 改成藍色\n");
    assert_eq!(
        desk.ok(&[&transcribe[..], &["--language", "zh-CN"]].concat()),
        "把购物清单的 Button 改成蓝色\n"
    );
    assert_eq!(endpoint.prompts(), ["my project, Basket."; 2]);

    fs::write(desk.repo.join("quiet.wav"), wav(16_000, 64_000, &[0; 64_000])).unwrap();
    assert_eq!(desk.ok(&["transcribe", "quiet.wav"]), "");
    assert_eq!(endpoint.prompts(), [""; 0]);
    assert!(!desk.home.join("models").exists());

    set(&desk, &settings("another"));
    assert!(desk.refused(&transcribe).contains("answered 401 Unauthorized. Incorrect API key provided."));
}

#[test]
fn what_cannot_be_used_is_named_with_its_remedy() {
    let desk = Desk::empty();
    desk.write("notes.m4a", "Only words.");
    let with_model = |model| desk.refused(&["transcribe", "--model", model, &clip("spec.wav")]);
    assert!(desk.refused(&["transcribe", "gone.wav"]).contains("Cannot read gone.wav"));
    assert!(desk.refused(&["transcribe", "notes.m4a"]).contains("notes.m4a is not audio"));
    assert!(with_model("huge").contains("Choose one of tiny, base, small"));
    assert!(with_model("notes.m4a").contains("Cannot load"));
    desk.write("half/model.safetensors", "Only words.");
    desk.write("half/vocab.json", "{}");
    assert!(with_model("half").contains("Check that it is a Whisper model"));
    set(&desk, "idle_seconds = 5\nmodle = \"base\"");
    assert!(with_model("tiny").contains("speech.toml, line 2: unknown field `modle`"));
}

#[test]
fn doctor_finds_the_vector_instructions_built_in_and_says_what_is_still_to_download() {
    let desk = Desk::empty();
    let finding = || {
        let report: serde_json::Value = desk.run(&["doctor", "--json"]).stdout.parse().unwrap();
        report["checks"].as_array().unwrap().iter().find(|it| it["name"] == "speech").unwrap().to_string()
    };
    let found = finding();
    let instructions = if cfg!(target_arch = "x86_64") { "AVX2, FMA, F16C, LLAMAFILE" } else { "NEON" };
    assert!(found.contains(instructions) && found.contains("crossing transcribe --download"), "{found}");
    use_tiny(&desk, "");
    assert!(finding().contains(r#""state":"ok""#));
}
