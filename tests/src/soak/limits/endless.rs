//! Inputs that have no end, and small ones that would unfold.

use std::fs;
use std::io::{Cursor, Write as _};

use crossing_builds::testflight::Ipa;
use serde_json::json;

use super::{Capped, MIB, assert_refused};
use crate::harness::Ran;
use crate::soak::size;

/// A signed app with this `Info.plist`.
pub fn ipa(info: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("Info.plist", info), ("_CodeSignature/CodeResources", b"x")] {
        zip.start_file(format!("Payload/A.app/{name}"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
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
