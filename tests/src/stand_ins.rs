//! How a stand-in takes the place of a service or a program.

use std::net::TcpListener;
use std::path::Path;

use axum::Router;
use tokio::sync::oneshot;

use crate::harness::Desk;

/// A port of loopback, served by a thread of its own until this is dropped.
pub struct Server {
    pub port: u16,
    /// Without a slash at its end.
    pub url: String,
    _stop: oneshot::Sender<()>,
}

impl Server {
    pub fn of(routes: Router) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let (port, (stop, stopped)) = (listener.local_addr().unwrap().port(), oneshot::channel());
        std::thread::spawn(move || {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).unwrap();
                tokio::spawn(axum::serve(listener, routes).into_future());
                let _ = stopped.await;
            });
        });
        Self { port, url: format!("http://127.0.0.1:{port}"), _stop: stop }
    }
}

impl Desk {
    /// Ahead of the machine's own programs, for the commands that start from now on.
    pub fn put_on_path(&mut self, folder: &Path) {
        self.env.push(("PATH".into(), format!("{}:{}", folder.display(), std::env::var("PATH").unwrap())));
    }
}
