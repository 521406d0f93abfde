//! What is kept whole up to a limit, and past it is cut. The trace's own limit is in `browser/large.rs`.

use serde_json::json;

use super::{Capped, KIB, MIB, assert_refused, assert_stated, is_short, project};
use crate::confinement::traced;
use crate::harness::feature;
use crate::link::{Owner, block_on};

#[test]
fn a_patch_is_cut_and_still_counted() {
    assert_stated("git", "The patch of one file | 4 MiB");
    if is_short() {
        return;
    }
    let owner = Owner::at(project(""));
    // Each line takes 1 KiB of its patch.
    let lines = [4 * KIB - 1, 99 * KIB];
    let [fits, long] = lines.map(|count| format!("yes $(printf %01022d 0) | head -n {count}"));
    owner.desk.script("a", &format!("{fits} >a.1; {long} >a.2; make_file"));
    owner.desk.start(&[feature("a", json!({"files_owned": ["a.*"]}))]);
    owner.desk.wait();
    for (file, lines) in owner.card("a").evidence.unwrap().files[..2].iter().zip(lines) {
        let patch = block_on(owner.cli.blob(file.patch.as_ref().unwrap())).unwrap();
        assert!((4 * MIB - 2 * KIB..=4 * MIB).contains(&patch.len()), "{}", patch.len());
        assert_eq!((file.added as usize, patch.ends_with(b"too long to show.\n")), (lines, lines >= 4 * KIB));
    }
}

#[test]
fn a_commands_output_keeps_both_its_ends() {
    assert_stated("sandbox", "first and last 512 KiB");
    if is_short() {
        return;
    }
    let sizes = [MIB, MIB + 1, 2048 * MIB];
    let check = |bytes| format!("[[check]]\nname = 'of{bytes}'\nrun = 'head -c {bytes} /dev/zero'\n");
    let owner = Owner::at(project(&sizes.map(check).concat()));
    owner.desk.run_one();
    for (check, bytes) in owner.card("a").evidence.unwrap().checks[1..4].iter().zip(sizes) {
        let gap = if bytes > MIB { format!("\n[{} bytes left out]\n", bytes - MIB) } else { String::new() };
        let kept = [&vec![0; 512 * KIB][..], gap.as_bytes(), &vec![0; 512 * KIB]].concat();
        assert!(block_on(owner.cli.blob(check.output.as_ref().unwrap())).unwrap() == kept, "{bytes}");
    }
}

#[test]
fn an_agents_activity_is_thinned_and_each_line_is_kept_or_counted() {
    assert_stated("card", "More than 10,000 lines of activity");
    if is_short() {
        return;
    }
    let desk = project("");
    desk.script("a", "seq 1000000; make_file");
    desk.run_one();
    let (said, notices) = (traced(&desk, "said", "text"), traced(&desk, "notice", "text"));
    assert_eq!((&*said[9999], &**said.last().unwrap()), ("10000", "1000000"));
    let left_out = notices.iter().map(|text| text[1..].split(' ').next().unwrap().parse::<usize>().unwrap());
    assert_eq!((said.len() + left_out.sum::<usize>(), notices.is_empty()), (1_000_000, false));
}

#[test]
fn a_card_lists_so_many_weakened_tests_and_findings() {
    assert_stated("evidence", "shows as removed. At most 200");
    assert_stated("reviews", "The first 20 findings");
    let desk = project("");
    let config = desk.read("crossing.toml").unwrap().replace("review = []", "review = ['peer']");
    let tests: String = (0..201).map(|number| format!("test('case {number}', () => {{}});\n")).collect();
    desk.commit(&[("a.test.js", &tests), ("crossing.toml", &config)], "Test");
    desk.script("a", "make_file; echo >a.test.js");
    let findings =
        Vec::from_iter((0..21).map(|n| json!({"serious": false, "text": format!("Finding {n}.")})));
    desk.script("peer", &format!("report '{}'", json!({"summary": "Looked.", "findings": findings})));
    desk.start(&[feature("a", json!({"files_owned": ["a.*"]}))]);
    desk.wait();
    let evidence = &desk.card("a")["evidence"];
    let peer = evidence["reviews"].as_array().unwrap().iter().find(|it| it["layer"] == "peer").unwrap();
    let lists = [&evidence["weakened_tests"], &peer["result"]["findings"]];
    assert_eq!(lists.map(|list| list.as_array().unwrap().len()), [200, 20]);
}

#[test]
fn a_plan_is_refused_with_so_many_reasons() {
    assert_stated("plans", "Reasons given at once | 200");
    let capped = Capped::new();
    for count in [200, 201] {
        let ran = capped.plan(count, |number, _| json!({"dependencies": [format!("absent-{number}")]}));
        assert_refused(&ran, "absent-199");
        assert_eq!(ran.stderr.contains("Only the first 200 reasons"), count > 200, "{}", ran.stderr);
    }
}
