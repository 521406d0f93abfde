//! Makes this release's fixture: a home with every kind of row and file but keys, and its repository.

use std::fs;
use std::io::Write;
use std::path::Path;

use crossing_model::Decision;
use crossing_protocol::{Command, ProjectCommand};
use serde_json::json;

use super::{PLACE, fixture};
use crate::evidence::{BLANK, MARKED};
use crate::harness::{Desk, feature};
use crate::link::{Owner, PNG, block_on};
use crate::soak::damage::files;
use crate::stand_ins::Server;

/// The agent is in the repository, so that no setting names a place of this machine.
const CONFIG: &str = r#"
[agent]
kind = "command"
run = "sh agent/agent.sh"
[[check]]
name = "tests"
run = "seq 1500"
[[screenshot]]
name = "page"
run = "sh draw.sh >$CROSSING_SHOTS/page.png"
paths = ["a.txt"]
[[build]]
name = "web"
kind = "web"
run = "mkdir dist && echo Hello >dist/index.html"
output = "dist"
"#;

#[test]
#[ignore = "`make fixture` runs it"]
fn fixture_of_this_release() {
    let mut desk = Desk::empty();
    let plan = json!({"features": [feature("a", json!({})), feature("b", json!({}))]});
    let files = [
        ("crossing.toml", CONFIG),
        ("draw.sh", &format!("if [ -e a.txt ]; then echo {MARKED}; else echo {BLANK}; fi | base64 -d")),
        ("agent/agent.sh", include_str!("../harness/agent.sh")),
        ("agent/planner.sh", &format!("report '{plan}'")),
        ("agent/a.1.sh", "make_file; echo Stray >stray.txt"),
        ("agent/d.sh", r#"report '{"status": "blocked", "summary": "Which colour?"}'"#),
        ("agent/ask.sh", r#"report '{"answer": "Because."}'"#),
    ];
    desk.commit(&files, "Start");
    desk.serve();
    desk.ok(&["init"]);
    let owner = Owner::at(desk);
    work(&owner);
    owner.desk.ok(&["shutdown"]);
    pack(&owner.desk);
}

fn work(owner: &Owner) {
    let (desk, (phone, _)) = (&owner.desk, owner.phone());
    desk.write("../spec.md", "# 字母\n\nTwo letters.\n");
    fs::write(desk.home.with_file_name("sketch.png"), PNG).unwrap();
    desk.then_wait(&["start", "../spec.md", "--image", "../sketch.png", "--yes"]);
    let verdicts = vec![phone.sign(&owner.project, owner.verdict("a", Decision::SentBack, "Once more."))];
    block_on(phone.command(owner.of_project(ProjectCommand::Verdicts { verdicts }))).unwrap();
    owner.command(Command::RevokeDevice { device: phone.device() });
    desk.wait();
    desk.then_wait(&["drop", "b"]);
    desk.then_wait(&["verify", "a"]);
    desk.then_wait(&["turn", "Add a note"]);
    desk.then_wait(&["verify", "turn-2-1"]);
    desk.write("../until.md", "# More files\n");
    desk.then_wait(&[
        "start",
        "../until.md",
        "--until",
        "ls ./*.txt | wc -l",
        "--at-least",
        "3",
        "--rounds",
        "1",
    ]);
    desk.then_wait(&["verify", "until-3"]);

    desk.start(&[
        feature("c", json!({})),
        feature("d", json!({})),
        feature("e", json!({"dependencies": ["c"]})),
    ]);
    desk.wait();
    desk.then_wait(&["verify", "e"]);
    desk.then_wait(&["answer", "d", "Green."]);
    let story = |id, passes| json!({"id": id, "title": "A story", "acceptanceCriteria": ["It works"], "passes": passes});
    desk.write(
        "../prd.json",
        &json!({"userStories": [story("US-1", true), story("US-2", false)]}).to_string(),
    );
    desk.then_wait(&["import", "../prd.json"]);

    desk.ok(&["ask", "Why?"]);
    desk.ok(&["idea", "add", "Dark mode"]);
    desk.add_trigger("nightly", &["--cron", "0 3 * * *", "--zone", "UTC"]);
    desk.ok(&["trigger", "pause", "nightly"]);
    // The channel's address stays behind with the keys, so a daemon that opens the fixture pushes nowhere.
    let ntfy = Server::of(axum::Router::new().fallback(async || "{}"));
    desk.ok(&["notify", "add", "ntfy", &format!("{}/topic", ntfy.url)]);
    desk.ok(&["notify", "quiet", "22:00-07:00", "--zone", "UTC"]);
    desk.wait();
}

fn pack(desk: &Desk) {
    let root = desk.home.parent().unwrap().to_str().unwrap();
    let database = rusqlite::Connection::open(desk.home.join("crossing.db")).unwrap();
    let sql =
        "SELECT tables.name, columns.name FROM sqlite_schema tables, pragma_table_info(tables.name) columns
               WHERE tables.type = 'table' AND columns.type = 'TEXT'";
    let mut columns = database.prepare(sql).unwrap();
    let found = columns.query_map([], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
    for (table, column) in found.collect::<Result<Vec<(String, String)>, _>>().unwrap() {
        let sql = format!("UPDATE {table} SET {column} = replace({column}, ?, ?)");
        assert!(database.execute(&sql, [root, PLACE]).unwrap() > 0, "{table} has no row");
    }
    drop(columns);
    database.execute("VACUUM", []).unwrap();
    drop(database);

    let mut kept = files(&desk.home);
    kept.retain(|path, _| {
        let is_scratch = path.iter().nth(2).is_some_and(|part| part == "cache" || part == "workspaces");
        ["crossing.db", "blobs", "projects"].iter().any(|it| path.starts_with(it)) && !is_scratch
    });
    desk.git(&["bundle", "create", "-q", "../repository.bundle", "main"]);
    let bundle = ("repository.bundle".into(), fs::read(Path::new(root).join("repository.bundle")).unwrap());

    let path = fixture(env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut archive = zip::ZipWriter::new(fs::File::create(path).unwrap());
    for (path, mut bytes) in
        kept.into_iter().map(|(path, bytes)| (Path::new("state").join(path), bytes)).chain([bundle])
    {
        if path.extension().is_some_and(|it| it == "jsonl") {
            bytes = String::from_utf8(bytes).unwrap().replace(root, PLACE).into();
        }
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains(root) && !text.contains("PRIVATE KEY"), "{}", path.display());
        archive.start_file(path.to_str().unwrap(), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap();
}
