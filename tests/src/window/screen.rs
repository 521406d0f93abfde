//! A desktop session of the test's own, and the real window in it, driven over WebDriver.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use base64::Engine as _;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Desk, Ran, binary, eventually};
use crate::link::block_on;

/// Killed, with all that it has started, when it is dropped.
pub struct Group(Child);

impl Group {
    pub fn start(command: &mut Command) -> Self {
        Self(
            command
                .process_group(0)
                .stdout(Stdio::piped())
                .spawn()
                .unwrap_or_else(|it| panic!("{command:?}: {it}")),
        )
    }

    pub fn signal(&self, name: &str) {
        Command::new("sh").args(["-c", &format!("kill -{name} -{}", self.0.id())]).status().ok();
    }

    /// The next line that it prints with this in it.
    pub fn line_with(&mut self, text: &str) -> String {
        let mut lines = BufReader::new(self.0.stdout.as_mut().unwrap()).lines();
        lines.find_map(|line| line.ok().filter(|line| line.contains(text))).expect("it starts")
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal("TERM");
        self.0.wait().ok();
    }
}

/// An X server, a session bus and a notification daemon. The desk's later commands run in them.
pub fn log_in(desk: &mut Desk) -> [Group; 3] {
    let options = ["-noreset", "-displayfd", "1", "-screen", "0", "1280x1024x24"];
    let mut x = Group::start(desk.command("Xvfb").args(options));
    desk.env.push(("DISPLAY".into(), format!(":{}", x.line_with(""))));
    let config = concat!("--config-file=", env!("CARGO_MANIFEST_DIR"), "/src/window/bus.conf");
    let mut bus = Group::start(desk.command("dbus-daemon").args([config, "--nofork", "--print-address"]));
    desk.env.push(("DBUS_SESSION_BUS_ADDRESS".into(), bus.line_with("unix:")));
    desk.env.push(("GSETTINGS_BACKEND".into(), "memory".into()));
    desk.env.push(("NO_AT_BRIDGE".into(), "1".into()));
    let config = concat!(env!("CARGO_MANIFEST_DIR"), "/src/window/dunstrc");
    let dunst = Group::start(desk.command("dunst").args(["-config", config]).stderr(Stdio::null()));
    eventually("dunst", || names_on_the_bus(desk).find("org.freedesktop.Notifications"));
    [dunst, bus, x]
}

pub fn names_on_the_bus(desk: &Desk) -> String {
    let ask = ["--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"];
    Ran::of(desk.command("dbus-send").args(ask)).ok()
}

/// The name that only the running app has.
pub fn until_the_app_has_ended(desk: &Desk) {
    eventually("the app's end", || (!names_on_the_bus(desk).contains("dev.crossing.client")).then_some(()));
}

#[track_caller]
pub fn until_notifications_shown(desk: &Desk, count: usize) {
    let shown = || Ran::of(desk.command("dunstctl").args(["count", "displayed"])).ok().trim().parse();
    eventually(&format!("{count} on the screen"), || (shown() == Ok(count)).then_some(()));
}

/// The title and body of each one delivered so far, newest first.
pub fn notifications(desk: &Desk) -> Vec<[String; 2]> {
    Ran::of(desk.command("dunstctl").arg("close-all")).ok();
    let history: Value = Ran::of(desk.command("dunstctl").arg("history")).ok().parse().unwrap();
    let text = |it: &Value| ["summary", "body"].map(|field| it[field]["data"].as_str().unwrap().to_owned());
    history["data"][0].as_array().unwrap().iter().map(text).collect()
}

/// The app's screens, in either shell.
pub trait Screen {
    /// The value of a script, which may be a promise.
    fn run(&mut self, script: &str) -> Value;
    /// Types into an element, or with no text clicks it. `None` if it is not there yet.
    fn act(&mut self, xpath: &str, text: Option<&str>) -> Option<()>;

    fn go(&mut self, address: &str) {
        self.run(&format!("location.hash = {}", json!(address)));
    }

    /// Clicks the first enabled link, button or label whose text has this in it, once there is one.
    #[track_caller]
    fn click(&mut self, name: &str) {
        let named = format!("contains(., '{name}') or contains(@aria-label, '{name}')");
        let xpath = format!("(//a | //button | //label)[not(@disabled)][{named}]");
        self.until(name, |screen| screen.act(&xpath, None));
    }

    #[track_caller]
    fn write(&mut self, xpath: &str, text: &str) {
        self.until(xpath, |screen| screen.act(xpath, Some(text)));
    }

    #[track_caller]
    fn until_text(&mut self, text: &str) {
        self.until(text, |screen| screen.text().find(text).map(drop));
    }

    fn text(&mut self) -> String {
        self.run("return document.body.innerText").as_str().unwrap().to_owned()
    }

    #[track_caller]
    fn until(&mut self, what: &str, mut probe: impl FnMut(&mut Self) -> Option<()>) {
        let mut shown = String::new();
        eventually(what, || {
            probe(self).or_else(|| {
                // A test's output is seen only if it fails, and then this is what the screen showed.
                let now = self.text();
                if std::mem::replace(&mut shown, now) != shown {
                    println!("waiting for {what}: {shown:?}");
                }
                None
            })
        });
    }
}

/// WebDriver clicks where the element was, and a sheet that is sliding in has moved on by then. This lets no such
/// click through, and `aimed` tells whether to click again.
const AIM: &str = "
    const [element] = arguments;
    let hit = false;
    const guard = (event) => {
        hit ||= element.contains(event.target);
        if (!hit) { event.preventDefault(); event.stopImmediatePropagation(); }
    };
    addEventListener('click', guard, true);
    window.aimed = () => { removeEventListener('click', guard, true); return hit; };";

impl Screen for Window {
    fn run(&mut self, script: &str) -> Value {
        self.post("execute/sync", json!({ "script": script, "args": [] }))
    }

    fn act(&mut self, xpath: &str, text: Option<&str>) -> Option<()> {
        let found =
            self.call(Method::POST, "element", Some(json!({ "using": "xpath", "value": xpath }))).ok()?;
        let element = found.as_object()?.values().next()?.as_str()?;
        if let Some(text) = text {
            let body = json!({ "text": text });
            return self.call(Method::POST, &format!("element/{element}/value"), Some(body)).ok().map(drop);
        }
        self.call(Method::POST, "execute/sync", Some(json!({ "script": AIM, "args": [found] }))).ok()?;
        self.call(Method::POST, &format!("element/{element}/click"), Some(json!({}))).ok();
        // A page that has been loaded anew has no `aimed`.
        (self.run("return window.aimed?.() ?? true") == true).then_some(())
    }
}

/// The driver cannot be given port 0. These lie above the daemon's and below those that the system hands out, so no
/// other test takes one before the driver has.
fn driver_port() -> String {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = || 30_000 + (100 * std::process::id() + TAKEN.fetch_add(1, Ordering::Relaxed)) % 2700;
    // It does not listen, so a copy in a child that is just being started cannot keep the driver out.
    let is_free = |port: &u32| {
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.set_reuseaddr(true).unwrap();
        socket.bind(format!("127.0.0.1:{port}").parse().unwrap()).is_ok()
    };
    std::iter::repeat_with(next).find(is_free).unwrap().to_string()
}

pub struct Window {
    http: reqwest::Client,
    session: String,
    driver: Group,
}

impl Window {
    pub fn open(desk: &Desk, arguments: &[&str]) -> Self {
        let (port, native) = (driver_port(), driver_port());
        let mut driver =
            desk.command(concat!(env!("CARGO_MANIFEST_DIR"), "/../target/tools/bin/tauri-driver"));
        let driver = Group::start(driver.args(["--port", &port, "--native-port", &native]));
        // It speaks no TLS, but reqwest wants to be told how it would.
        let tls = crossing_link::pinned_to(&Default::default());
        let http = reqwest::Client::builder().tls_backend_preconfigured(tls).no_proxy();
        let http = http.pool_max_idle_per_host(0).build().unwrap();
        let mut window = Self { http, session: format!("http://127.0.0.1:{port}"), driver };
        eventually("the driver", || window.call(Method::GET, "status", None).ok());

        let options = json!({ "application": binary("crossing-app"), "args": arguments });
        let session = window
            .post("session", json!({ "capabilities": { "alwaysMatch": { "tauri:options": options } } }));
        window.session += &format!("/session/{}", session["sessionId"].as_str().unwrap());
        window
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        self.post("window/rect", json!({ "width": width, "height": height }));
        eventually("the size", || {
            (self.run("return [innerWidth, innerHeight]") == json!([width, height])).then_some(())
        });
    }

    /// SIGKILL, for the app and its web view's processes.
    pub fn kill(self, desk: &Desk) {
        self.driver.signal("KILL");
        until_the_app_has_ended(desk);
    }

    pub fn screenshot(&self) -> Vec<u8> {
        let png = self.call(Method::GET, "screenshot", None).unwrap();
        base64::prelude::BASE64_STANDARD.decode(png.as_str().unwrap()).unwrap()
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        self.call(Method::POST, path, Some(body)).unwrap()
    }

    fn call(&self, method: Method, path: &str, body: Option<Value>) -> Result<Value, String> {
        let call = self.http.request(method, format!("{}/{path}", self.session));
        let call = if let Some(body) = body { call.json(&body) } else { call };
        let answer = block_on(async { call.send().await?.json::<Value>().await });
        let value = answer.map_err(|error| error.to_string())?["value"].take();
        if value.get("error").is_some() { Err(value.to_string()) } else { Ok(value) }
    }
}
