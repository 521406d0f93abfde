//! Faults in whole messages. TLS would let none through, so this holds the test's daemon's certificate.

use std::io;
use std::sync::Mutex;

use crossing_link::Certificate;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;

use crate::link::Owner;

#[derive(Clone, Copy)]
pub enum Meddling {
    /// Each command is first lost. Then it arrives twice and its answer is lost. Then it gets through, behind a
    /// late copy of every command so far. Each line of the stream comes twice.
    DropsAndRepeats,
    /// Each token is refused, as by a daemon that has restarted since it gave it out.
    StaleTokens,
    /// The daemon seems to be another version, whose stream has had `edit` done to each line.
    Version { release: &'static str, protocol: u32, edit: fn(&mut Value) },
}

#[derive(Clone)]
struct Request {
    head: String,
    body: Vec<u8>,
}

pub struct Meddler {
    pub desktop: String,
    tls: TlsAcceptor,
    commands: Mutex<Vec<Request>>,
}

impl Meddler {
    pub fn new(owner: &Owner) -> Self {
        let tls = TlsAcceptor::from(Certificate::open(&owner.desk.home).unwrap().config);
        Self { desktop: owner.address.clone(), tls, commands: Mutex::default() }
    }

    /// How often a device has sent a command into `DropsAndRepeats`.
    pub fn tries(&self) -> usize {
        self.commands.lock().unwrap().len()
    }

    /// One request, and its answer.
    pub async fn serve(&self, device: TcpStream, how: Meddling) -> io::Result<()> {
        const TLS_HANDSHAKE: [u8; 1] = [0x16];
        let mut first = [0];
        device.peek(&mut first).await?;
        match first {
            TLS_HANDSHAKE => self.exchange(self.tls.accept(device).await?, how).await,
            _ => self.exchange(device, how).await,
        }
    }

    async fn exchange(&self, device: impl AsyncRead + AsyncWrite + Unpin, how: Meddling) -> io::Result<()> {
        let mut device = BufReader::new(device);
        let head = read_head(&mut device).await?;
        let length =
            head.lines().find_map(|it| it.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        let mut request = Request { head, body: vec![0; length.unwrap_or(0)] };
        device.read_exact(&mut request.body).await?;

        if matches!(how, Meddling::StaleTokens) {
            request.head = request.head.replace("Bearer ", "Bearer stale");
        }
        if matches!(how, Meddling::DropsAndRepeats) && request.head.starts_with("POST /api/commands") {
            let earlier = self.commands.lock().unwrap().clone();
            self.commands.lock().unwrap().push(request.clone());
            let (copies, is_answered) = match earlier.iter().filter(|it| it.body == request.body).count() {
                0 => (Vec::new(), false),
                1 => (vec![request.clone(); 2], false),
                _ => (earlier, true),
            };
            for copy in &copies {
                self.ask(copy).await?;
            }
            if !is_answered {
                return Ok(());
            }
        }

        let (mut head, mut answer) = self.ask(&request).await?;
        if let Meddling::Version { release, protocol, .. } = how {
            let kept = head.lines().filter(|line| !line.is_empty() && !line.starts_with("crossing-"));
            head = kept.flat_map(|line| [line, "\r\n"]).collect();
            head += &format!("crossing-version: {release}\r\ncrossing-protocol: {protocol}\r\n\r\n");
        }
        device.write_all(head.as_bytes()).await?;
        if !head.contains("application/x-ndjson") {
            tokio::io::copy(&mut answer, &mut device).await?;
            return device.shutdown().await;
        }
        let mut lines = answer.lines();
        while let Some(line) = lines.next_line().await? {
            let mut message = line.parse()?;
            let text = match how {
                Meddling::DropsAndRepeats => format!("{line}\n{line}\n"),
                Meddling::StaleTokens => unreachable!("no stream opens without a token"),
                Meddling::Version { edit, .. } => {
                    edit(&mut message);
                    format!("{message}\n")
                }
            };
            device.write_all(text.as_bytes()).await?;
            device.flush().await?;
        }
        Ok(())
    }

    /// In HTTP/1.0, so that the answer is in no chunks and ends with its connection.
    async fn ask(&self, Request { head, body }: &Request) -> io::Result<(String, BufReader<TcpStream>)> {
        let head = head.replacen("HTTP/1.1", "HTTP/1.0", 1).replace("Connection: keep-alive\r\n", "");
        let mut desktop = BufReader::new(TcpStream::connect(&self.desktop).await?);
        desktop.write_all(&[head.as_bytes(), body].concat()).await?;
        Ok((read_head(&mut desktop).await?, desktop))
    }
}

async fn read_head(from: &mut BufReader<impl AsyncRead + Unpin>) -> io::Result<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if from.read_line(&mut head).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(head)
}
