//! The limits on what is copied for a job, or out of one: `copy` files, the owner's skills and a build's output.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::{KIB, MIB, assert_stated, desk_under_caps, is_short, padded, project};
use crate::confinement::traced;
use crate::harness::{feature, write_program};
use crate::soak::size;

fn make_files(folder: &Path, count: usize) {
    fs::create_dir_all(folder).unwrap();
    (0..count).for_each(|number| fs::write(folder.join(format!("recording-{number}.json")), "").unwrap());
}

#[test]
fn copy_brings_so_many_files_and_none_becomes_part_of_a_feature() {
    assert_stated("sandbox", "up to 20,000");
    let (desk, count) = (project("[workspace]\ncopy = ['fixtures/**']"), size(20, 20_000));
    let folder = "fixtures/of/the/tests/that/call/other/services/as/they/were/recorded/last/spring/by/hand";
    make_files(&desk.repo.join(folder), count);
    let swap = format!("cd {folder}; rm recording-0.json; mkdir recording-0.json; touch recording-0.json/in");
    desk.script("a", &format!("ls {folder} | grep -c .; make_file; {swap}"));
    desk.run_one();
    assert_eq!(traced(&desk, "said", "text"), [count.to_string()]);
    assert_eq!(desk.git(&["diff", "--name-only", "main", &desk.field("a", "commit")]), "a.txt");
    if is_short() {
        return;
    }
    #[cfg(target_os = "linux")]
    {
        let peak = crate::harness::usage::peak(desk.daemon_id()) as usize / MIB;
        println!("limits of `copy`: {count} files, with {peak} MiB in the daemon");
        assert!(peak < 256, "{peak} MiB");
    }

    desk.write("fixtures/one-more", "");
    desk.run(&["start", "--plan", &desk.plan_file(&[feature("b", json!({}))])]);
    desk.wait();
    let status = desk.ok(&["status"]);
    assert!(status.contains("matches more than 20000 files") && status.contains("Narrow it"), "{status}");
}

#[test]
fn secrets_are_learnt_from_so_many_files_of_such_a_size() {
    assert_stated("sandbox", "up to 200 `copy` files of at most 64 KiB");
    let desk = project("[workspace]\ncopy = ['keys/*']");
    let save = |name: &str, bytes| {
        desk.write(format!("keys/{name}.env"), &padded(format!("API_KEY=s3cr3t-of-{name}-x7Qp"), bytes));
    };
    // Those with the shortest paths go first.
    save("big", 64 * KIB + 1);
    (100..299).for_each(|number| save(&number.to_string(), size(30, 64 * KIB)));
    save("last", 64 * KIB);
    save("beyond", 40);
    desk.script("a", "cut -s -d= -f2 keys/last.env keys/big.env keys/beyond.env; make_file");
    desk.run_one();
    assert_eq!(
        traced(&desk, "said", "text"),
        ["[API_KEY hidden]", "s3cr3t-of-big-x7Qp", "s3cr3t-of-beyond-x7Qp"]
    );
}

#[test]
fn a_skill_may_have_so_many_files_and_bytes() {
    assert_stated("agents", "over 256 MiB or 50,000 files");
    if is_short() {
        return;
    }
    let mut desk = desk_under_caps();
    // In place of Claude Code, which says which skills it was given.
    let program = desk.scripts().join("claude");
    write_program(&program, "#!/bin/sh\necho Lent: $(ls \"$CROSSING_SHOTS\"/../claude/skills) >&2; exit 1\n");
    desk.put_on_path(&desk.scripts());
    desk.env.push(("ANTHROPIC_API_KEY".into(), "a-dummy-key".into()));
    let desk = desk.start_project("[limits]\nattempts = 1\n[agent.maker]\nkind = 'claude'\n");
    for (name, files, bytes) in
        [("most", 50_000, 256 * MIB), ("many", 50_001, 0), ("heavy", 1, 256 * MIB + 1)]
    {
        let folder = desk.home.with_file_name("owner").join(".claude/skills").join(name);
        make_files(&folder, files - 1);
        fs::File::create(folder.join("SKILL.md")).unwrap().set_len(bytes as u64).unwrap();
    }
    desk.run_one();
    let reason = desk.field("a", "reason");
    assert!(reason.contains("Lent: most"), "{reason}");
    let notices = traced(&desk, "notice", "text").join("\n");
    for name in ["many", "heavy"] {
        assert!(
            notices.contains(&format!("{name} is left out: it has over 50000 files or 256 MiB")),
            "{notices}"
        );
    }
}

#[test]
fn a_site_may_have_so_many_files() {
    assert_stated("builds", "at most 200,000");
    if is_short() {
        return;
    }
    // Hard links are far quicker to make than files.
    let links = |count| {
        format!(
            "mkdir d; cd d; perl -e \"for (1..{count}) {{ \\$_ % 999 == 1 ? open(F, qq(>\\$_)) && (\\$f = \\$_) : link(\\$f, \\$_) }}\""
        )
    };
    let build = |count| {
        format!("[[build]]\nname = 'of{count}'\nkind = 'web'\nrun = '{}'\noutput = 'd'\n", links(count))
    };
    let desk = project(&(build(200_000) + &build(200_001)));
    desk.then_wait(&["builds", "start"]);
    assert_eq!(desk.build_states(), "1:ready 2:failed");
    assert!(desk.builds()[0]["reason"].to_string().contains("more than 200000 files"));
}
