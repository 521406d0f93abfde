//! `crossing audit` finds what was damaged or doctored in Crossing's home.

use serde_json::{Value, json};

use crate::harness::{Desk, feature};

/// `a` was sent back and then merged, in a goal that is history. `b` is merged and `c` is implemented.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.run_one();
    desk.then_wait(&["reject", "a", "--why", "Again."]);
    desk.then_wait(&["verify", "a"]);
    desk.start(&["b", "c"].map(|id| feature(id, json!({}))));
    desk.wait();
    desk.then_wait(&["verify", "b"]);
    desk
}

#[track_caller]
fn assert_found(desk: &Desk, feature: &str, text: &str) {
    let ran = desk.run(&["audit", "--json"]);
    let faults = &serde_json::from_str::<Value>(&ran.stdout).unwrap()["faults"];
    let mut faults = faults.as_array().unwrap().iter();
    let found = faults.any(|it| it["feature"] == feature && it["text"].as_str().unwrap().contains(text));
    assert!(found && ran.exit == 1, "{text}: {ran:?}");
}

#[test]
fn a_sound_history_passes_and_each_kind_of_damage_is_named() {
    let desk = desk();
    let sound = "Rechecked 3 features: 9 blobs, 3 verdicts and 2 merges. Nothing is wrong.\n";
    assert_eq!(desk.ok(&["audit"]), sound);

    let card = desk.card("a");
    for digest in [&card["verdicts"][0]["evidence"], &card["evidence"]["files"][0]["patch"]] {
        let digest = digest.as_str().unwrap();
        let path = desk.home.join("blobs").join(&digest[..2]).join(&digest[2..]);
        let bytes = std::fs::read(&path).unwrap();
        std::fs::write(&path, [&bytes[..], b" "].concat()).unwrap();
        assert_found(&desk, "a", "does not match its hash");
        std::fs::remove_file(&path).unwrap();
        assert_found(&desk, "a", digest);
        std::fs::write(&path, bytes).unwrap();
    }

    let database = desk.database();
    let of_b = |path: &str| format!("json((SELECT state -> '{path}' FROM features WHERE id = 'b'))");
    let base = "state -> '$.delivery.work.base.commit'";
    for (id, path, value, text) in [
        ("a", "$.verdicts[0].note", "'Fine.'", "is not what the device"),
        ("a", "$.verdicts[1].device", "'0123'", "whose key is not stored"),
        ("a", "$.verdicts[1].device_name", "'Another'", "does not carry the trailers"),
        ("a", "$.delivery.work.commit", base, "no verdict verifies"),
        ("a", "$.merged_as", &of_b("$.merged_as"), "does not merge the verified commit"),
        ("a", "$.merged_as", &format!("'{}'", "1".repeat(40)), "merge commit is missing"),
        ("c", "$.status", "'verified'", "no verdict verifies"),
        ("c", "$.verdicts", &of_b("$.verdicts"), "was given for \"b\""),
        ("c", "$.delivery.evidence", &of_b("$.delivery.evidence"), "is that of"),
    ] {
        let state: String =
            database.query_row("SELECT state FROM features WHERE id = ?", [id], |row| row.get(0)).unwrap();
        let doctor = format!("UPDATE features SET state = json_set(state, '{path}', {value}) WHERE id = ?");
        database.execute(&doctor, [id]).unwrap();
        assert_found(&desk, id, text);
        database.execute("UPDATE features SET state = ? WHERE id = ?", [&state, id]).unwrap();
    }
    assert_eq!(desk.ok(&["audit"]), sound);
}
