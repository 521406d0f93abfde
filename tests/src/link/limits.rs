//! What callers can hold of the daemon.

use std::io::Write as _;
use std::net::TcpStream;

use crossing_server::MAX_CONNECTIONS;

use super::*;
use crate::harness::{Desk, PATIENCE};

/// A connection that has had its first answer begun.
fn ask(owner: &Owner, path: &str, header: &str) -> TcpStream {
    let mut socket = owner.dial();
    write!(socket, "GET {path} HTTP/1.1\r\nhost: localhost\r\n{header}\r\n\r\n").unwrap();
    socket.read_exact(&mut [0]).unwrap();
    socket
}

/// Sooner than the daemon closes a connection for being idle.
fn is_closed(socket: &mut TcpStream) -> bool {
    socket.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    // An open stream would go on for ever, a heartbeat at a time.
    let deadline = std::time::Instant::now() + PATIENCE;
    while std::time::Instant::now() < deadline {
        match socket.read(&mut [0; 4096]) {
            Ok(1..) => {}
            Ok(0) => return true,
            Err(error) => return error.kind() == std::io::ErrorKind::ConnectionReset,
        }
    }
    false
}

#[test]
fn unpaired_callers_lose_their_oldest_connections_and_keep_no_device_out() {
    let owner = Owner::at(Desk::with_caps(""));
    let (phone, _) = owner.phone();
    let mut stream = block_on(phone.changes(None)).unwrap();
    let mut held: Vec<_> = (0..MAX_CONNECTIONS + 8).map(|_| ask(&owner, "/nothing", "accept: */*")).collect();
    assert!(held[..8].iter_mut().all(is_closed));

    let (newcomer, _) = owner.phone();
    let paired = owner.command(Command::RevokeDevice { device: newcomer.device() }).cursor;
    while block_on(stream.next()).unwrap().cursor.count < paired.count {}
}

#[test]
fn one_device_with_too_many_streams_loses_its_own() {
    let owner = Owner::at(Desk::with_caps(""));
    let mut stream = block_on(owner.cli.changes(None)).unwrap();
    let token = owner.bearer(&owner.phone().1);
    let mut held: Vec<_> = (0..MAX_CONNECTIONS + 8).map(|_| ask(&owner, "/api/changes", &token)).collect();
    assert!(is_closed(&mut held[0]));

    let (newcomer, _) = owner.phone();
    let paired = owner.command(Command::RevokeDevice { device: newcomer.device() }).cursor;
    while block_on(stream.next()).unwrap().cursor.count < paired.count {}
}

#[test]
fn a_slow_head_or_body_ends_its_connection_and_a_body_in_chunks_has_its_limit_too() {
    let owner = Owner::at(Desk::with_caps(""));
    let begin = |text: String| {
        let mut socket = owner.dial();
        // The daemon may hang up before all of it is written.
        socket.write_all(text.as_bytes()).ok();
        socket
    };
    let head = "POST /api/pair HTTP/1.1\r\nhost: localhost\r\n";
    let mut slow_body = begin(format!("{head}content-length: 100\r\n\r\n{{"));
    assert!(is_closed(&mut begin(head.into())));
    assert!(is_closed(&mut slow_body));

    let mut endless =
        begin(format!("{head}transfer-encoding: chunked\r\n\r\n1001\r\n{}\r\n", "x".repeat(4097)));
    let mut status = [0; 12];
    endless.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
}

#[test]
fn a_long_diff_crosses_the_link_compressed_and_arrives_whole() {
    let owner = Owner::new();
    owner.desk.script("a", "seq -f 'Line %g of a long file' 2000 >a.txt");
    owner.implement(&["a"]);
    let digest = owner.card("a").evidence.unwrap().files[0].patch.clone().unwrap();
    let patch = block_on(owner.cli.blob(&digest)).unwrap();
    let (phone, key) = owner.phone();
    assert_eq!(block_on(phone.blob(&digest)).unwrap(), patch);

    let headers = format!("{}\r\naccept-encoding: gzip\r\nconnection: close", owner.bearer(&key));
    let mut answer = Vec::new();
    ask(&owner, &format!("/api/blobs/{digest}"), &headers).read_to_end(&mut answer).unwrap();
    assert!((1000..patch.len() / 3).contains(&answer.len()), "{} bytes for {}", answer.len(), patch.len());
}
