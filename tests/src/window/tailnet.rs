//! Joining a tailnet with no terminal.

use std::fs;

use super::preview::browser;
use super::screen::{Screen as _, Window, log_in};
use crate::harness::{Desk, binary};
use crate::tailnet::rig::{CONTROL, on_a_tailnet};

#[test]
#[cfg_attr(not(feature = "test-rig"), ignore = "needs `make test`")]
fn the_window_joins_a_tailnet_by_its_login_url_and_shows_a_code_that_pairs_a_phone() {
    on_a_tailnet(|rig| {
        rig.order("start-control");
        let phone = rig.phone();
        rig.order("require-login");
        let mut desk = Desk::new();
        // The control server is remembered, so the window's own `up` goes there.
        desk.ok(&["tailscale", "up", "--no-wait", "--control-url", CONTROL, "--hostname", "desk"]);
        desk.ok(&["tailscale", "down"]);
        let opened = browser(&mut desk);
        let _session = log_in(&mut desk);

        let mut window = Window::open(&desk, &[]);
        window.until_text("my project");
        window.go("#/settings");
        window.click("Pair a device");
        let mut press = |name: &str| {
            window.until(name, |it| {
                it.act(&format!("//dialog//*[self::a or self::button][not(@disabled)][. = '{name}']"), None)
            });
        };
        press("Join without installing");
        press("Log in to Tailscale");
        rig.order(&format!("log-in desk {}", opened().trim()));

        window.until_text("crossing://pair?address=100.64.");
        fs::write(binary("crossing").with_file_name("window-tailnet.png"), window.screenshot()).unwrap();
        let shown = window.run("return document.querySelector('.invite > code').textContent");
        phone.pair(shown.as_str().unwrap());
        window.until_text("Phone is paired");
    });
}
