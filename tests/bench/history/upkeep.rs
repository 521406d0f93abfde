//! The commands that copy or delete a whole history.

use std::fs;

use super::compare;
use crate::harness::{Desk, Ran, binary};
use crate::table::Table;

/// It leaves nothing of either desk's history.
pub fn run(table: &mut Table, desks: [&mut Desk; 2], features: usize) {
    compare(table, (&format!("{} features", features / 10), 10.0), desks, 1, |desk, _, times| {
        // The copy becomes the usual home, since `uninstall` removes no other.
        let usual = desk.home.with_file_name("owner/.local/share/crossing");
        fs::create_dir_all(usual.parent().unwrap()).unwrap();
        // `backup` flushes its whole file system, and would be charged for what was written before it.
        Ran::of(&mut desk.command("sync")).ok();
        times.of("`backup`", || desk.ok(&["backup", usual.to_str().unwrap()]));
        assert!(usual.join("crossing.db").is_file());

        times.of("`forget`", || desk.ok(&["forget", desk.repo.to_str().unwrap(), "--yes"]));
        assert_eq!(fs::read_dir(desk.home.join("projects")).unwrap().count(), 0);
        desk.ok(&["shutdown"]);

        let mut uninstall = desk.command(binary("crossing"));
        uninstall.env_remove("CROSSING_HOME").args(["uninstall", "--yes", "--unmerged", "drop"]);
        times.of("`uninstall`", || Ran::of(&mut uninstall).ok());
        assert!(!usual.exists() && desk.git(&["for-each-ref", "refs/crossing"]).is_empty());
    });
}
