//! The owner is never shut out of their own desktop.

use std::io::Write as _;

use super::*;
use crate::harness::{Desk, Ran, binary};

/// Types a line at `crossing devices recover`, on a terminal.
fn recover(desk: &Desk, typed: &str) -> Ran {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writeln!(writer, "{typed}").unwrap();
    let command = format!("'{}' devices recover", binary("crossing").display());
    Ran::of(
        desk.command("script")
            .args(["--quiet", "--return", "--command", &command, "/dev/null"])
            .stdin(reader),
    )
}

#[test]
fn the_last_verifier_keeps_its_right_but_can_be_revoked_and_the_owner_recovers_at_a_terminal() {
    let owner = Owner::new();
    owner.implement(&["a"]);
    let (desk, (phone, _)) = (&owner.desk, owner.phone());
    desk.ok(&["devices", "withdraw", "command line"]);
    let give_up = Command::AllowVerdicts { device: phone.device(), allowed: false };
    assert_eq!(outcome(block_on(phone.command(give_up))), Err(Code::Forbidden));
    assert!(desk.refused(&["devices", "withdraw", "phone"]).contains("the only device that may verify"));

    let revoked = desk.run(&["devices", "revoke", "phone"]);
    assert!(revoked.exit == 0 && revoked.stderr.contains("crossing devices recover"), "{revoked:?}");
    assert!(desk.refused(&["devices", "recover"]).contains("in a terminal"));
    assert_eq!(recover(desk, "no").exit, 1);
    desk.refused(&["verify", "a"]);

    recover(desk, "recover").ok();
    desk.then_wait(&["verify", "a"]);
    assert_eq!(desk.landed(), ["a"]);
    assert_eq!(desk.json(&["devices"])["devices"].as_array().unwrap().len(), 1);
    assert_eq!(outcome(block_on(owner.cli.invite())), Err(Code::Revoked));
}

#[test]
fn a_revoked_command_line_can_end_its_daemon_and_do_nothing_else() {
    let owner = Owner::new();
    let (phone, _) = owner.phone();
    block_on(phone.command(Command::RevokeDevice { device: owner.cli.device() })).unwrap();
    assert!(owner.desk.refused(&["status"]).contains("crossing devices recover"));

    assert_eq!(owner.desk.ok(&["shutdown"]), "The daemon has ended.\n");
    assert_eq!(outcome(block_on(phone.invite())), Err(Code::Unreachable));
    assert!(owner.desk.refused(&["status"]).contains("revoked"), "a restart gives nothing back");
}
