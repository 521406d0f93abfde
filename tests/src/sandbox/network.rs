//! The proxy, forwarded ports and services. Every server here is the test's own, on loopback.

use std::sync::{Arc, Mutex};

use crossing_model::Service;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use super::{Rig, printed, suite};

suite!(
    a_port_of_the_owners_is_reached_only_if_allowed_and_not_the_daemons,
    a_refused_host_is_reported_once_with_the_line_that_allows_it,
    the_proxy_sends_a_job_to_the_owners_loopback_by_ports,
    an_allowed_name_does_not_open_the_owners_loopback,
    the_owners_own_proxy_carries_what_is_allowed,
    a_service_is_ready_and_new_for_each_command,
    a_service_that_fails_gives_its_output_and_the_command_never_runs,
);

/// Answers every request with "hello", and a CONNECT as a proxy would. It records each request's first
/// line, and a proxy login if there is one.
struct Server {
    port: u16,
    heard: Arc<Mutex<Vec<String>>>,
}

impl Server {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), heard: Arc::default() };
        let heard = server.heard.clone();
        tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                let (reader, mut writer) = stream.split();
                let (mut lines, mut is_tunnel) = (BufReader::new(reader).lines(), false);
                while let Ok(Some(line)) = lines.next_line().await {
                    if line.ends_with(" HTTP/1.1") || line.starts_with("proxy-authorization") {
                        is_tunnel |= line.starts_with("CONNECT");
                        heard.lock().unwrap().push(line.replace(" HTTP/1.1", ""));
                    } else if line.is_empty() && std::mem::take(&mut is_tunnel) {
                        writer.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
                    } else if line.is_empty() {
                        writer
                            .write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 6\r\n\r\nhello\n")
                            .await
                            .unwrap();
                        break;
                    }
                }
            }
        });
        server
    }

    fn heard(&self) -> Vec<String> {
        self.heard.lock().unwrap().clone()
    }
}

async fn a_port_of_the_owners_is_reached_only_if_allowed_and_not_the_daemons(rig: Rig) {
    let server = Server::start().await;
    let script = format!("curl -s http://localhost:{}/ || echo unreachable", server.port);
    assert_eq!(printed(rig.shell(&script).port(server.port)).await, "hello\n");
    // Seatbelt has no loopback of its own.
    if cfg!(target_os = "linux") {
        assert_eq!(printed(rig.shell(&script)).await, "unreachable\n");
        let sandbox = rig.sandbox();
        sandbox.forbid_port(server.port);
        assert_eq!(
            printed(sandbox.cell(rig.policy.clone()).shell(&script).port(server.port)).await,
            "unreachable\n"
        );
        assert!(rig.notices()[0].contains("Crossing's own"));
    }
    assert_eq!(server.heard(), ["GET /"]);
}

async fn a_refused_host_is_reported_once_with_the_line_that_allows_it(rig: Rig) {
    let script = "for _ in 1 2; do curl -s -w '%{http_connect} ' https://Packages.test/; done
        curl -s -o /dev/null -w '%{http_code}' http://allowed.test:8080/";
    assert_eq!(printed(rig.shell(script).host("allowed.test")).await, "403 403 403");
    let allow = "To allow it, add this under [sandbox] in crossing.toml: hosts =";
    assert_eq!(
        rig.notices(),
        [
            format!("The sandbox refused Packages.test:443. {allow} [\"packages.test\"]"),
            format!("The sandbox refused allowed.test:8080. {allow} [\"allowed.test:8080\"]"),
        ]
    );
}

async fn the_proxy_sends_a_job_to_the_owners_loopback_by_ports(rig: Rig) {
    let server = Server::start().await;
    let port = server.port;
    printed(rig.shell(&format!("curl -s --noproxy '' localhost:{port} 127.0.0.1:{port}"))).await;
    let advises =
        |notice: &String| notice.contains("directly") && notice.ends_with(&format!("ports = [{port}]"));
    assert_eq!(rig.notices().iter().map(advises).collect::<Vec<_>>(), [true; 2]);
}

async fn an_allowed_name_does_not_open_the_owners_loopback(mut rig: Rig) {
    let server = Server::start().await;
    let port = server.port;
    rig.policy.hosts = vec![format!("localhost:{port}")];
    let script = format!(
        "for how in '' --proxytunnel; do curl -sf --noproxy '' $how http://localhost:{port}/a?b || echo refused; done"
    );
    assert_eq!(printed(rig.shell(&script)).await, "refused\nrefused\n");
    assert!(rig.notices()[0].ends_with(&format!("ports = [{port}]")));
    assert_eq!(printed(rig.shell(&script).port(port)).await, "hello\nhello\n");

    let sandbox = rig.sandbox();
    sandbox.forbid_port(port);
    assert_eq!(
        printed(sandbox.cell(rig.policy.clone()).shell(&script).port(port)).await,
        "refused\nrefused\n"
    );
    assert_eq!(server.heard(), ["GET /a?b"; 2]);
}

async fn the_owners_own_proxy_carries_what_is_allowed(mut rig: Rig) {
    let proxy = Server::start().await;
    for name in ["HTTPS_PROXY", "http_proxy"] {
        rig.set(name, format!("http://me:decoy@127.0.0.1:{}", proxy.port));
    }
    // The second and third requests share a connection.
    let script =
        "curl -sf --proxytunnel http://allowed.test/1; curl -sf http://allowed.test/2 http://other.test/3
        env | grep deco[y]; true";
    assert_eq!(printed(rig.shell(script).host("allowed.test")).await, "hello\nhello\n");
    let login = "proxy-authorization: Basic bWU6ZGVjb3k=";
    assert_eq!(
        proxy.heard(),
        ["CONNECT allowed.test:80", login, "GET /1", "GET http://allowed.test/2", login]
    );
}

fn service(run: &str, ready: &str) -> Vec<Service> {
    vec![Service { name: "db".into(), run: run.into(), ready: Some(ready.into()) }]
}

async fn a_service_is_ready_and_new_for_each_command(mut rig: Rig) {
    // Below the ports that the kernel hands out, one of which the proxy gets.
    let counter =
        "let n = 0; http.createServer((q, r) => r.end(q.url == '/' ? `${++n} ` : '')).listen(17811)";
    rig.policy.services =
        service(&format!("node -e '{}'", counter.replace('\'', "\"")), "curl localhost:17811/up");
    for _ in 0..2 {
        assert_eq!(
            printed(rig.shell("curl -s localhost:17811 127.0.0.1:17811").with_services()).await,
            "1 2 "
        );
    }
    assert_eq!(printed(rig.shell("curl -s localhost:17811 || echo none")).await, "none\n");
}

async fn a_service_that_fails_gives_its_output_and_the_command_never_runs(mut rig: Rig) {
    rig.policy.services = service("echo no data folder; exit 3", "false");
    let output = rig.shell("echo ran").with_services().output().await.unwrap();
    let text = "no data folder\nThe service \"db\" ended before it was ready (exit status: 3).\n";
    assert_eq!((output.exit, &*output.text()), (None, text));
}

#[tokio::test]
async fn on_a_shared_loopback_the_owners_server_does_not_pass_for_a_service() {
    let (mut rig, server) = (Rig::new(crossing_sandbox::Sandbox::unconfined), Server::start().await);
    rig.policy.services = service("true", &format!("curl -s 127.0.0.1:{}", server.port));
    let output = rig.shell("echo ran").with_services().output().await.unwrap();
    assert!(output.exit.is_none() && output.text().contains("passes already"), "{}", output.text());
}
