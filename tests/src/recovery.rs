//! What a kill leaves behind. The soak has the kills themselves.

use serde_json::json;

use crate::harness::{Desk, feature};

#[test]
fn the_temporary_files_of_a_killed_daemon_and_its_gits_are_removed() {
    let mut desk = Desk::new();
    desk.script("a", "gate a; make_file");
    desk.start(&[feature("a", json!({}))]);
    desk.until_at_gate("a");
    desk.kill_daemon();
    let objects = desk.of_project("mirror.git/objects");
    let left = [
        desk.home.join(".tmpA1b2C3"),
        desk.home.join("blobs/.tmpA1b2C3"),
        objects.join("fe/tmp_obj_A1b2C3"),
        objects.join("pack/tmp_pack_A1b2C3"),
        objects.join("tmp_objdir-bulk-fsync-A1b2C3/fe/tmp_obj_A1b2C3"),
        desk.repo.join(".git/crossing-indexA1b2C3"),
    ];
    left.iter().for_each(|path| desk.write(path, ""));
    desk.open_gate("a");
    desk.serve();
    desk.wait();
    desk.then_wait(&["verify", "a"]);
    assert_eq!(left.iter().find(|path| path.exists()), None);
}
