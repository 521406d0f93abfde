//! The tray's menu, read and clicked over the test's session bus as a panel would.

use crate::harness::{Desk, Ran, eventually};

const MENU: &str = "/org/ayatana/NotificationItem/tray_icon_tray_app_crossing/Menu";

/// Waits for an item with this text. Returns who serves the menu, and the item's number.
#[track_caller]
pub fn until_item(desk: &Desk, text: &str) -> (String, String) {
    eventually(text, || {
        let names = super::screen::names_on_the_bus(desk);
        names.split('"').filter(|name| name.starts_with(':')).find_map(|name| {
            let layout = call(desk, name, &["GetLayout", "int32:0", "int32:-1", "array:string:label"]).stdout;
            let before = layout.split_once(&format!("\"{text}\""))?.0;
            Some((name.to_owned(), before.rsplit_once("int32 ")?.1.lines().next()?.to_owned()))
        })
    })
}

#[track_caller]
pub fn click(desk: &Desk, text: &str) {
    // News makes the menu anew, with new numbers.
    eventually(text, || {
        let (name, item) = until_item(desk, text);
        let event = ["Event", &format!("int32:{item}"), "string:clicked", "variant:int32:0", "uint32:0"];
        (!call(desk, &name, &event).stderr.contains("does not refer to a menu item")).then_some(())
    });
}

fn call(desk: &Desk, name: &str, call: &[&str]) -> Ran {
    let mut send = desk.command("dbus-send");
    send.args(["--print-reply", "--reply-timeout=1000", &format!("--dest={name}"), MENU]);
    Ran::of(send.arg(format!("com.canonical.dbusmenu.{}", call[0])).args(&call[1..]))
}
