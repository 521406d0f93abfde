//! The limits on input, with the daemon and each command under caps: at a limit it works, and past it it is refused.

mod attempts;

use std::cell::Cell;
use std::fs;
use std::io::{Cursor, Write as _};

use crossing_builds::testflight::Ipa;
use serde_json::{Value, json};

use super::size;
use crate::harness::{Desk, Ran, feature};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// A desk whose daemon is capped, and whose agents do nothing but plan.
struct Capped {
    desk: Desk,
    /// Makes each input's ids its own.
    inputs: Cell<usize>,
}

impl Capped {
    fn new() -> Self {
        let mut desk = Desk::new();
        desk.kill_daemon();
        let mut serve = desk.capped_at(size(30, 120));
        serve.arg("serve");
        desk.serve_by(serve);
        desk.configure("[limits]\nparallel = 1\n");
        let plan = json!({"features": [feature("ID", json!({}))]});
        desk.script("planner", &format!("echo '{plan}' | sed \"s/ID/$(od -An -N8 -tx8 /dev/urandom | tr -d ' ')/\" > \"$CROSSING_REPORT\""));
        Self { desk, inputs: Cell::new(0) }
    }

    /// `@` stands for the file that was written last.
    fn run(&self, command: &str) -> Ran {
        Ran::of(
            self.desk.capped_at(size(10, 60)).args(command.split(' ').map(|it| it.replace('@', "../input"))),
        )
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

fn png(width: usize, height: usize) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::GrayImage::new(width as u32, height as u32).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn padded(text: impl ToString, bytes: usize) -> String {
    let text = text.to_string();
    let padding = "\n".repeat(bytes - text.len());
    text + &padding
}

/// A signed app with this `Info.plist`.
pub fn ipa(info: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("Info.plist", info), ("_CodeSignature/CodeResources", b"x")] {
        zip.start_file(format!("Payload/A.app/{name}"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The page of the manual that states it, and in what words; the limit; an input of a size; and a part of the refusal.
type Limit = (&'static str, &'static str, usize, fn(&Capped, usize) -> Ran, &'static str);

const SMALL: [Limit; 9] = [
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
    ("configuration", "256 KiB", 256 * KIB, config_bytes, "larger than 256 KiB"),
];

/// The short form only goes past these.
const LARGE: [Limit; 8] = [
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
    ("checklists", "2,000 items", 2000, items, "2000"),
];

fn scenarios(it: &Capped, count: usize) -> Ran {
    it.plan(1, |_, _| json!({"test_scenarios": vec![json!({"given": "g", "when": "w", "then": "t"}); count]}))
}

fn config_bytes(it: &Capped, bytes: usize) -> Ran {
    let config = it.desk.read("crossing.toml").unwrap();
    it.desk.write("crossing.toml", &padded(&config, bytes));
    let ran = it.plan(1, |_, _| json!({}));
    it.desk.write("crossing.toml", &config);
    ran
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

fn items(it: &Capped, count: usize) -> Ran {
    let item = |number| json!({"title": format!("Item {number}"), "passes": number > 0});
    it.give("import @", Value::from_iter((0..count).map(item)).to_string())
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

#[test]
fn each_stated_limit_can_be_reached_and_not_passed() {
    let (capped, reached) = (Capped::new(), SMALL.len() + size(0, LARGE.len()));
    for (index, (page, words, limit, give, refusal)) in SMALL.iter().chain(&LARGE).enumerate() {
        assert_stated(page, words);
        assert_refused(&give(&capped, limit + 1), refusal);
        if index < reached {
            let ran = give(&capped, *limit);
            assert_eq!(ran.exit, 0, "{words}: {}", ran.stderr);
            capped.discard_all();
        }
    }
    println!("limits: {reached} reached, {} refused one past", SMALL.len() + LARGE.len());
}

#[test]
fn a_file_of_ten_gigabytes_or_without_end_is_refused_by_every_reader() {
    let capped = Capped::new();
    let sparse = |name| fs::File::create(capped.desk.repo.join(name)).unwrap().set_len(10 << 30).unwrap();
    sparse("huge");
    capped.desk.write("spec.md", "Go.");
    for (command, cause) in [
        ("start", "larger than 4 MiB"),
        ("start --plan", "larger than 4 MiB"),
        ("start spec.md --image", "larger than 20 MiB"),
        ("import", "larger than 4 MiB"),
        ("trigger add t --every 1d --spec", "larger than 4 MiB"),
        ("notify add fcm", "larger than 4 MiB"),
        ("transcribe", "is not audio"),
    ] {
        ["huge", "/dev/zero"]
            .iter()
            .for_each(|file| assert_refused(&capped.run(&format!("{command} {file}")), cause));
    }
    let endless = fs::File::open("/dev/zero").unwrap();
    assert_refused(&Ran::of(capped.desk.capped().args(["start", "-"]).stdin(endless)), "larger than 4 MiB");

    // Silence, for a day and a half.
    let mut wav = fs::read(crate::speech::clip("spec.wav")).unwrap()[..44].to_vec();
    [4..8, 40..44].into_iter().for_each(|length| wav[length].fill(0xff));
    fs::write(capped.desk.repo.join("huge"), wav).unwrap();
    fs::File::options().write(true).open(capped.desk.repo.join("huge")).unwrap().set_len(4 << 30).unwrap();
    assert_refused(&capped.run("transcribe huge"), "longer than 3 hours");
    fs::remove_file(capped.desk.repo.join("huge")).unwrap();

    capped.desk.script("a", "make_file; truncate -s 10G \"$CROSSING_REPORT\"");
    capped.desk.configure("[limits]\nattempts = 1\n");
    capped.desk.run_one();
    assert!(capped.desk.field("a", "reason").contains("$CROSSING_REPORT cannot be read"));

    sparse("crossing.toml");
    ["init", "start spec.md"]
        .iter()
        .for_each(|command| assert_refused(&capped.run(command), "larger than 256 KiB"));
    fs::remove_file(capped.desk.repo.join("crossing.toml")).unwrap();
    Ran::of(capped.desk.command("mkfifo").arg("crossing.toml")).ok();
    assert_refused(&capped.run("start spec.md"), "it is not a file");
}

#[test]
fn a_small_input_that_would_unfold_without_end_is_refused() {
    let capped = Capped::new();
    let deep = "[".repeat(200_000);
    assert_refused(&capped.give("start --plan @", &deep), "depth");
    assert_refused(&capped.give("import @", &deep), "recursion");

    let braces = |number| format!("{}{number}{}", "{a,b}".repeat(8), "c".repeat(4000));
    assert_refused(&capped.owning(&Vec::from_iter((0..900).map(braces))), "in all");
    let stars = ["[bc]", "[de]"].map(|end| "*a".repeat(2000) + end);
    assert_refused(
        &capped.plan(2, |number, _| json!({"files_owned": [stars[number]]})),
        "too many wildcards",
    );
    if size(false, true) {
        let apart = |number| Vec::from_iter((0..10).map(|own| format!("**/x{number}y{own}z*.js")));
        let ran = capped.plan(1000, |number, _| json!({"files_owned": apart(number)}));
        assert_refused(&ran, "too many wildcards");
    }
    let mut asking = capped.features(1, |_, _| json!({}));
    let options = Vec::from_iter((0..50_000).map(|number| number.to_string()));
    asking["questions"] = json!([{"question": "Which?", "options": options}]);
    assert_refused(&capped.give("start --plan @", asking.to_string()), "options");

    let screen = *b"GIF89a\xff\xff\xff\xff\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    assert_refused(&capped.pictures(&[screen.into()]), "65535×65535");
    capped.desk.write("crossing.toml", &format!("a = {deep}"));
    assert_refused(&capped.give("start @", "Go."), "crossing.toml, line 1");
}

#[test]
fn an_info_plist_that_unfolds_is_refused() {
    // Sixty lists, each of which holds the next one twice.
    let mut nested = b"bplist00".to_vec();
    nested.extend((1..=60).flat_map(|next| [0xa2, next, next]).chain([0xa0]));
    let table = nested.len() as u64;
    nested.extend((0..=60).map(|list| 8 + 3 * list).chain([0, 0, 0, 0, 0, 0, 1, 1]));
    nested.extend([61, 0, table].into_iter().flat_map(u64::to_be_bytes));
    let blank = [&b"<plist>"[..], &vec![b' '; 2 * MIB]].concat();
    for info in [nested, blank] {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, ipa(&info)).unwrap();
        assert_eq!(
            Ipa::check(file.path(), "a.b", "7").unwrap_err(),
            "The .ipa's Info.plist holds more than 1 MiB."
        );
    }
}
