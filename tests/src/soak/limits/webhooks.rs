//! The limits of a connector's port. The largest body and the waiting events are in `triggers/webhooks.rs`.

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::TcpStream;

use reqwest::Url;

use super::api::{ask, post, statuses_of_heads};
use super::{MIB, assert_stated, desk_under_caps};
use crate::harness::{Desk, PATIENCE};
use crate::triggers::webhooks::Hook;

/// With the hook's address and its path.
fn hooked() -> (Desk, Hook, String, String) {
    let desk = desk_under_caps().started_with_clock("");
    let shown = desk.add_trigger("alerts", &["--webhook"]);
    desk.ok(&["trigger", "pause", "alerts"]);
    let url = Url::parse(shown["url"].as_str().unwrap()).unwrap();
    (desk, Hook::of(&shown), url.authority().into(), url.path().into())
}

#[test]
fn a_webhook_is_held_to_its_head_its_body_and_its_rate() {
    let (desk, hook, address, path) = hooked();
    assert_stated("connectors", "A request's head | 64 KiB");
    assert_eq!(statuses_of_heads(&address, &path), [401, 431]);

    assert_stated("connectors", "A request's body | 1 MiB");
    assert_eq!(ask(&address, post(&path, "accept: */*", MIB + 1).as_bytes()).0, 413);

    assert_stated("triggers", "Over 60 signed requests in a minute");
    // Even a repeat counts.
    let send_at = |time| {
        desk.set_time(time);
        hook.github("a", "An alert")
    };
    let statuses = Vec::from_iter((0..61).map(|_| send_at("2031-01-01T00:00:01Z")));
    assert_eq!(statuses, [vec![202; 60], vec![429]].concat());
    assert_eq!(send_at("2031-01-01T00:01:01Z"), 202);
}

#[test]
fn one_connection_too_many_closes_the_oldest() {
    assert_stated("connectors", "Connections | 128. One more closes the oldest");
    let (_desk, _, address, _) = hooked();
    let dial = || {
        let socket = TcpStream::connect(&address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        BufReader::new(socket)
    };
    let is_answered = |socket: &mut BufReader<TcpStream>| {
        socket.get_mut().write_all(b"GET / HTTP/1.1\r\nhost: localhost\r\n\r\n").is_ok()
            && socket.by_ref().lines().map_while(Result::ok).any(|line| line.is_empty())
    };
    let mut held = Vec::new();
    for _ in 0..128 {
        held.push(dial());
        assert!(is_answered(held.last_mut().unwrap()));
    }
    assert!(is_answered(&mut held[0]));
    assert!(is_answered(&mut dial()));
    assert_eq!([0, 1].map(|oldest| is_answered(&mut held[oldest])), [false, true]);
}
