//! The window hands a preview and a pull request to the system's browser.

use std::fs;

use super::screen::{Screen as _, Window, log_in};
use crate::github::Team;
use crate::harness::{Desk, binary, eventually, write_program};
use crate::link::{Owner, code};
use crate::previews::{STATIC, Tab, built};

/// Gives the desk a browser. The result waits for the address that it is started with.
pub fn browser(desk: &mut Desk) -> impl Fn() -> String + use<> {
    let (browser, opened) = (desk.scripts().join("xdg-open"), desk.scripts().join("opened"));
    write_program(&browser, &format!("#!/bin/sh\necho \"$1\" >'{}'\n", opened.display()));
    let (scripts, programs) = (desk.scripts(), binary("crossing").with_file_name(""));
    let path = format!("{}:{}:{}", scripts.display(), programs.display(), std::env::var("PATH").unwrap());
    desk.env.push(("PATH".into(), path));
    move || eventually("the browser", || fs::read_to_string(&opened).ok().filter(|it| it.ends_with('\n')))
}

#[test]
fn a_preview_opens_outside_the_window() {
    let mut desk = built(STATIC);
    let opened = browser(&mut desk);
    let _session = log_in(&mut desk);
    let owner = Owner::at(desk);

    let mut window = Window::open(&owner.desk, &[&code(&owner.cli).to_string()]);
    window.until_text("Feature a");
    window.click("Open preview");
    assert_eq!(Tab::follow(opened().trim(), "").get("/docs/", &[]).body, "Docs");
}

#[test]
fn a_pull_request_opens_outside_the_window() {
    let team = Team::protected();
    team.implement(&[("a", &[])]);
    team.desk.then_wait(&["verify", "a"]);
    let mut desk = team.desk;
    let opened = browser(&mut desk);
    let _session = log_in(&mut desk);
    let owner = Owner::at(desk);

    let mut window = Window::open(&owner.desk, &[&code(&owner.cli).to_string()]);
    window.click("Open pull request #1");
    assert!(opened().ends_with("/team/app/pull/1\n"));
}
