//! A link that delays, drops and cuts what passes over it. TLS lets no copy through, so a command is repeated as it is
//! in life: its answer is lost, or it arrives after its device has given up, and the device sends it again.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, io};

use fastrand::Rng;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::link::block_on;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Delayed,
    /// Some of it arrives, or none, and the connection ends.
    Dropped,
    /// The desktop gets it, and the device hears no more.
    Unanswered,
    /// The same, but the desktop gets it only after the device has been cut off.
    Late,
}

struct State {
    desktop: String,
    is_bad: bool,
    random: Rng,
    faults: BTreeMap<Fault, u32>,
}

pub struct Link {
    pub address: String,
    state: Arc<Mutex<State>>,
    _task: JoinSet<()>,
}

impl Link {
    pub fn to(desktop: &str, random: Rng) -> Self {
        let state = State { desktop: desktop.to_owned(), is_bad: false, random, faults: BTreeMap::new() };
        let (state, mut task) = (Arc::new(Mutex::new(state)), JoinSet::new());
        block_on(async {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let (address, shared) = (listener.local_addr().unwrap().to_string(), state.clone());
            task.spawn(async move {
                while let Ok((device, _)) = listener.accept().await {
                    tokio::spawn(carry(device, shared.clone()));
                }
            });
            Self { address, state, _task: task }
        })
    }

    pub fn lead_to(&self, desktop: &str) {
        self.state.lock().unwrap().desktop = desktop.to_owned();
    }

    pub fn set_bad(&self, is_bad: bool) {
        self.state.lock().unwrap().is_bad = is_bad;
    }
}

impl State {
    /// What befalls one piece, and a share between 0 and 1 that says how badly.
    fn draw(&mut self, is_from_device: bool) -> Option<(Fault, f64)> {
        let fault = match self.random.u8(..200) {
            _ if !self.is_bad => return None,
            0..30 => Fault::Delayed,
            30..32 => Fault::Dropped,
            32..40 if is_from_device => Fault::Unanswered,
            40..44 if is_from_device => Fault::Late,
            _ => return None,
        };
        *self.faults.entry(fault).or_default() += 1;
        Some((fault, self.random.f64()))
    }
}

async fn carry(mut device: TcpStream, state: Arc<Mutex<State>>) -> io::Result<()> {
    let address = state.lock().unwrap().desktop.clone();
    let mut desktop = TcpStream::connect(address).await?;
    device.set_nodelay(true).and(desktop.set_nodelay(true))?;
    let (mut up, mut down) = (vec![0; 64 << 10], vec![0; 64 << 10]);
    loop {
        let (piece, is_from_device) = tokio::select! {
            length = device.read(&mut up) => (&up[..length?], true),
            length = desktop.read(&mut down) => (&down[..length?], false),
        };
        if piece.is_empty() {
            return Ok(());
        }
        let fault = state.lock().unwrap().draw(is_from_device);
        let to = if is_from_device { &mut desktop } else { &mut device };
        match fault {
            None => {}
            Some((Fault::Delayed, share)) => sleep(Duration::from_millis(150).mul_f64(share * share)).await,
            Some((Fault::Dropped, share)) => {
                return to.write_all(&piece[..(piece.len() as f64 * share) as usize]).await;
            }
            Some((fault @ (Fault::Unanswered | Fault::Late), share)) => {
                drop(device);
                if fault == Fault::Late {
                    sleep(Duration::from_secs(1).mul_f64(share)).await;
                }
                desktop.write_all(piece).await?;
                // The desktop would not finish a request whose caller has hung up.
                return desktop.read(&mut down).await.map(drop);
            }
        }
        to.write_all(piece).await?;
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.state.lock().unwrap().faults)
    }
}
