//! How long a build's links and cookies last. The clock runs on meanwhile, so each is first tried before its end.

use std::time::Duration;

use reqwest::Method;

use super::{assert_stated, desk_under_caps};
use crate::previews::{APK, STATIC, Tab, send};

#[test]
fn a_link_a_cookie_and_a_download_each_last_their_time() {
    let desk = desk_under_caps().started_with_clock(&format!("{STATIC}{APK}"));
    desk.commit(&[("site/index.html", "Pantry")], "A site");
    desk.then_wait(&["builds", "start"]);
    let link = |build| desk.json(&["builds", "open", build])["url"].as_str().unwrap().to_owned();
    let pass = |minutes: u64| desk.pass(Duration::from_secs(60 * minutes));
    let status = |link: &str| send(Method::GET, link, &[], "").status().as_u16();

    assert_stated("previews", "Works once, within 5 minutes");
    assert_stated("previews", "started within 5 minutes, and then lasts an hour");
    let [site, late_site, apk, late_apk] = ["1", "1", "2", "2"].map(link);
    pass(3);
    let tab = Tab::follow(&site, "");
    assert_eq!(status(&apk), 200);
    pass(2);
    assert_eq!([status(&late_site), status(&late_apk)], [403; 2]);
    pass(56);
    assert_eq!(status(&apk), 200);
    pass(2);
    assert_eq!(status(&apk), 403);

    assert_stated("previews", "for 12 hours");
    pass(11 * 60 - 2);
    assert_eq!(tab.get("/", &[]).body, "Pantry");
    pass(2);
    assert_ne!(tab.get("/", &[]).body, "Pantry");
}
