//! Trying a build: web previews and APKs, as a browser's requests meet them. `browser/preview.rs` has the browser.

use crossing_client::Connection;
use crossing_link::pinned_to;
use crossing_model::{BuildId, Code, Digest};
use crossing_protocol::{Command, WhichBuild};
use reqwest::header::HeaderMap;
use reqwest::{Method, Response, Url};
use serde_json::Value;

use crate::harness::{Desk, eventually};
use crate::link::{Owner, block_on};

pub const STATIC: &str = "[[build]]\nname = 'site'\nkind = 'web'\noutput = 'site'\n";
pub const SERVED: &str = "[[build]]\nname = 'app'\nkind = 'web'\nserve = 'node server.cjs'\n\
    [[service]]\nname = 'db'\nrun = 'echo \"up${PORT-}\" >/tmp/service; sleep 600'\nready = 'test -s /tmp/service'\n";
pub const APK: &str =
    "[[build]]\nname = '測試 app'\nkind = 'apk'\nrun = 'seq 100000 >a.apk'\noutput = 'a.apk'\n";

const PAGE: &str = "<!doctype html><meta name=viewport content='width=device-width'><h1>Pantry</h1>\
    <button>Add</button><output></output><script src=/assets/app.js></script>";
const SCRIPT: &str = "document.querySelector('button').onclick = () => {
    window.socket = new WebSocket(`ws://${location.host}/live`);
    socket.onopen = () => socket.send('Milk');
    socket.onmessage = ({ data }) => (document.querySelector('output').textContent = data);
}";
/// It notes every address that it is asked for.
const WORKER: &str = "onactivate = (event) => event.waitUntil(clients.claim());
    onfetch = (event) => event.respondWith(caches.open('seen').then(async (seen) => {
        await seen.put(event.request.url, new Response());
        return fetch(event.request);
    }))";

/// A project whose feature `a` is implemented and built.
pub fn built(config: &str) -> Desk {
    let desk = Desk::with_config(config);
    let files = [
        ("server.cjs", include_str!("previews/server.cjs")),
        ("site/index.html", PAGE),
        ("site/assets/app.js", &format!("{SCRIPT}{}", "\n".repeat(5000))),
        ("site/worker.js", WORKER),
        ("site/docs/index.html", "Docs"),
        ("site/菜 單.txt", "0123456789"),
    ];
    desk.commit(&files, "A site");
    desk.run_one();
    desk
}

pub fn send(method: Method, url: &str, headers: &[(&str, &str)], body: &str) -> Response {
    let http = reqwest::Client::builder().tls_backend_preconfigured(pinned_to(&Digest::of(b"unused")));
    let http = http.no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
    let request =
        headers.iter().fold(http.request(method, url), |it, (name, value)| it.header(*name, *value));
    block_on(async { request.body(body.to_owned()).send().await }).unwrap()
}

pub struct Answer {
    status: u16,
    headers: HeaderMap,
    pub body: String,
}

impl Answer {
    fn of(response: Response) -> Self {
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self { status, headers, body: block_on(response.text()).unwrap() }
    }

    fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{}", self.body))
    }
}

fn get(url: &str, headers: &[(&str, &str)]) -> Answer {
    Answer::of(send(Method::GET, url, headers, ""))
}

/// A browser that has followed a link.
pub struct Tab {
    origin: String,
    cookie: String,
}

impl Tab {
    pub fn follow(link: &str, cookies: &str) -> Self {
        let entered = get(link, &[("cookie", cookies)]);
        let (cookie, attributes) = entered.header("set-cookie").split_once(';').expect(&entered.body);
        assert!(entered.status == 303 && attributes.contains("HttpOnly"));
        Self {
            origin: entered.header("location").trim_end_matches('/').to_owned(),
            cookie: cookie.to_owned(),
        }
    }

    fn open(desk: &Desk, build: &str) -> Self {
        Self::follow(&link(desk, build), "")
    }

    pub fn get(&self, path: &str, headers: &[(&str, &str)]) -> Answer {
        get(&format!("{}{path}", self.origin), &[headers, &[("cookie", &self.cookie)]].concat())
    }

    /// Tells one run of the server from another.
    fn life(&self) -> Value {
        self.get("/echo", &[]).json()["life"].take()
    }
}

fn link(desk: &Desk, build: &str) -> String {
    desk.json(&["builds", "open", build])["url"].as_str().unwrap().to_owned()
}

fn phones_link(owner: &Owner, phone: &Connection, build: u64) -> Result<String, Code> {
    let build = WhichBuild { project: owner.project.clone(), build: BuildId(build) };
    block_on(phone.build_link(&build)).map(|link| link.url).map_err(|problem| problem.code)
}

#[test]
fn a_static_preview_is_served_as_a_host_would_and_only_to_whoever_followed_its_link() {
    let desk = built(STATIC);
    let link = link(&desk, "site");
    let tab = Tab::follow(&link, "");
    let page = [("accept", "text/html")];
    assert_eq!([tab.get("/", &[]).body, tab.get("/lists/ann.lee?a=1", &page).body], [PAGE, PAGE]);
    assert_eq!(tab.get("/assets/app.js", &[]).header("content-type"), "text/javascript; charset=utf-8");
    let packed = tab.get("/assets/app.js", &[("accept-encoding", "gzip, br")]);
    assert!(packed.header("content-encoding") == "gzip" && packed.body.len() < 1000);
    assert_eq!(tab.get("/docs?a=1", &page).header("location"), "/docs/?a=1");
    assert_eq!(tab.get("/docs/", &page).body, "Docs");
    for path in ["/assets/gone.js", "/..%2F..%2F..%2F..%2F..%2Fcli.key", "/api/changes"] {
        assert_eq!(tab.get(path, &[]).status, 404, "{path}");
    }
    let part = tab.get("/菜 單.txt", &[("range", "bytes=2-4")]);
    assert_eq!((part.status, part.header("content-range"), &*part.body), (206, "bytes 2-4/10", "234"));
    assert_eq!(tab.get("/菜 單.txt", &[("if-none-match", part.header("etag"))]).status, 304);

    let again = get(&link, &[("accept-language", "zh-TW")]);
    assert!(again.status == 403 && again.body.contains("這個連結已失效"));
    assert_eq!(get(&tab.origin, &[]).status, 403);
    assert_eq!(tab.get("/", &[("origin", "http://127.0.0.1:1")]).status, 403);
    assert_eq!(tab.get("/", &[("origin", "null")]).status, 403);
    for (site, status) in [("cross-site", 403), ("same-site", 403), ("same-origin", 200)] {
        assert_eq!(tab.get("/", &[("origin", "null"), ("sec-fetch-site", site)]).status, status, "{site}");
    }
    assert!(desk.refused(&["builds", "open", "other"]).contains("No build \"other\" is ready"));
}

#[test]
fn a_build_keeps_its_origin_over_a_restart_and_no_later_build_gets_it() {
    let mut desk = built(STATIC);
    let first = Tab::open(&desk, "1");
    desk.kill_daemon();
    let api = desk.serve();
    desk.then_wait(&["reject", "a", "--why", "Again."]);
    let (second, first_again) = (Tab::open(&desk, "2"), Tab::open(&desk, "1"));
    assert_ne!(second.origin, first.origin);
    assert_eq!(first_again.origin, first.origin);

    assert_eq!(first.get("/", &[]).status, 403);
    assert_eq!(get(&second.origin, &[("cookie", &first_again.cookie)]).status, 403);
    let bearer = format!("Bearer {}", second.cookie.split_once('=').unwrap().1);
    let headers = [("cookie", &*second.cookie), ("authorization", &bearer)];
    assert_eq!(get(&format!("http://{api}/api/views/desktop"), &headers).status, 401);
}

#[test]
fn a_server_runs_confined_with_its_services_and_sees_only_its_own_cookies() {
    let desk = built(SERVED);
    let tab = Tab::follow(&link(&desk, "app"), "jupyter=secret");
    let cookies = format!("jupyter=secret; {}; crossing-preview-1=another; theme=dark", tab.cookie);
    let url = format!("{}/echo?file={}", tab.origin, desk.home.join("cli.key").display());
    let answer =
        Answer::of(send(Method::POST, &url, &[("cookie", &cookies), ("origin", &tab.origin)], "牛奶"));
    let seen = answer.json();
    assert_eq!([&seen["body"], &seen["service"], &seen["headers"]["cookie"]], ["牛奶", "up", "theme=dark"]);
    assert_eq!(seen["headers"]["host"], Url::parse(&tab.origin).unwrap().authority());
    assert_eq!(seen["reads"], false);
    assert_eq!(answer.headers.get_all("set-cookie").iter().collect::<Vec<_>>(), ["session=1; HttpOnly"]);
    assert_eq!(answer.header("strict-transport-security"), "");
    assert_eq!(tab.get("/moved", &[]).header("location"), "/echo?a=b");
    assert_eq!(tab.life(), seen["life"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_runs_only_while_it_is_used() {
    let desk = built(&format!("{SERVED}[limits]\npreview_seconds = 1"));
    let daemon = desk.daemon_id().to_string();
    let has_children = || desk.command("pgrep").args(["-P", &daemon]).output().unwrap().status.success();
    let tab = Tab::open(&desk, "app");
    eventually("the jobs to end", || (!has_children()).then_some(()));

    let stream = send(Method::GET, &format!("{}/stream", tab.origin), &[("cookie", &tab.cookie)], "");
    let first = tab.life();
    assert!(has_children());
    drop(stream);
    eventually("the idle server to be stopped", || (!has_children()).then_some(()));
    assert_ne!(tab.life(), first);
}

#[test]
fn a_fifth_server_takes_the_place_of_the_one_used_longest_ago() {
    let names = ["b", "c", "d", "e"];
    let more =
        names.map(|name| format!("[[build]]\nname = '{name}'\nkind = 'web'\nserve = 'node server.cjs'\n"));
    let desk = built(&format!("{SERVED}{}", more.concat()));
    let (first, others) = (Tab::open(&desk, "app"), names.map(|name| Tab::open(&desk, name)));
    let (life, lives) = (first.life(), others.each_ref().map(Tab::life));
    assert_eq!(others.each_ref().map(Tab::life), lives);
    assert_ne!(first.life(), life);
}

#[test]
fn stop_ends_a_server_even_while_it_is_used() {
    let desk = built(SERVED);
    let tab = Tab::open(&desk, "app");
    let mut stream = send(Method::GET, &format!("{}/stream", tab.origin), &[("cookie", &tab.cookie)], "");
    assert_eq!(block_on(stream.chunk()).unwrap().unwrap(), "begun");
    desk.ok(&["stop"]);
    assert!(block_on(stream.chunk()).is_err());
}

#[test]
fn a_server_that_ends_shows_what_it_printed_as_text() {
    let desk = built("[[build]]\nname = 'app'\nkind = 'web'\nserve = 'echo \"<b>No database\"; exit 3'");
    let answer = Tab::open(&desk, "app").get("/", &[]);
    assert!(answer.status == 502 && answer.body.contains("\n&lt;b>No database"), "{}", answer.body);
}

#[test]
fn revoking_a_device_ends_its_previews_its_streams_and_its_links() {
    let owner = Owner::at(built(SERVED));
    let (phone, _) = owner.phone();
    let [used, unused] = [(); 2].map(|()| phones_link(&owner, &phone, 1).unwrap());
    assert_eq!(phones_link(&owner, &phone, 9), Err(Code::WrongState));
    let (tab, owners) = (Tab::follow(&used, ""), Tab::open(&owner.desk, "app"));
    let mut stream = send(Method::GET, &format!("{}/stream", tab.origin), &[("cookie", &tab.cookie)], "");
    assert_eq!(block_on(stream.chunk()).unwrap().unwrap(), "begun");

    owner.command(Command::RevokeDevice { device: phone.device() });
    assert_eq!(block_on(stream.chunk()).ok().flatten(), None);
    assert_eq!(
        [tab.get("/", &[]).status, get(&unused, &[]).status, owners.get("/", &[]).status],
        [403, 403, 200]
    );
    assert_eq!(phones_link(&owner, &phone, 1), Err(Code::Revoked));
}

#[test]
fn an_apk_comes_with_its_type_name_and_hash_and_a_broken_download_is_resumed() {
    let owner = Owner::at(built(APK));
    let (phone, _) = owner.phone();
    let link = phones_link(&owner, &phone, 1).unwrap();
    let start = get(&link, &[("range", "bytes=0-999")]);
    let rest = get(&link, &[("range", "bytes=1000-"), ("if-range", start.header("etag"))]);
    assert_eq!([start.status, rest.status], [206, 206]);
    let sha256 = Digest::of(format!("{}{}", start.body, rest.body).as_bytes());
    assert!(owner.desk.run(&["builds", "open"]).stderr.contains(sha256.as_str()));

    let whole = get(&link, &[("range", "bytes=1000-"), ("if-range", "\"another\"")]);
    assert_eq!((whole.status, Digest::of(whole.body.as_bytes())), (200, sha256));
    assert_eq!(whole.header("content-type"), "application/vnd.android.package-archive");
    let commit = owner.desk.json(&["builds"])["builds"][0]["commit"].as_str().unwrap()[..7].to_owned();
    let name = format!("my-project-%E6%B8%AC%E8%A9%A6-app-{commit}.apk");
    assert!(
        link.ends_with(&name) && whole.header("content-disposition").ends_with(&format!("UTF-8''{name}"))
    );
    assert_eq!(get(&link, &[("range", "bytes=9999999-")]).status, 416);

    owner.command(Command::RevokeDevice { device: phone.device() });
    assert_eq!(get(&link, &[]).status, 403);
}
