//! Keeps one desktop's link up, its replica fresh and its outbox empty.

use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crossing_clock::now;
use crossing_link::{Desktop, DeviceKey, random};
use crossing_model::{Code, Digest, Problem};
use crossing_protocol::{HOLD_MILLIS, LinkState, Outage, OutboxEntry, Reply, Request};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use crate::Connection;
use crate::prefetch::prefetch;
use crate::reach;
use crate::replica::{Replica, unpaired};
use crate::state::State;

const FIRST_WAIT: Duration = Duration::from_millis(200);
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const BRIEF_WAIT: Duration = Duration::from_secs(1);
/// A dial that is bound to fail can take 12 s to do so. The likely cause is told after this long.
const SLOW_DIAL: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Pairing {
    /// The file that holds its `Desktop`. It is read for each dial, since addresses are learned.
    pub file: PathBuf,
    pub key: Arc<DeviceKey>,
}

impl Pairing {
    fn desktop(&self) -> Result<Desktop, Problem> {
        Desktop::load(&self.file)?.ok_or_else(|| Problem { code: Code::Environment, ..unpaired() })
    }
}

/// Starts afresh whenever `pairing` is touched. `current` holds the connection while there is one.
pub async fn run(
    replica: Arc<Replica>,
    mut pairing: watch::Receiver<Option<Pairing>>,
    current: watch::Sender<Option<Connection>>,
) {
    loop {
        let present = pairing.borrow_and_update().clone();
        let work = async {
            if let Some(pairing) = present.filter(|_| replica.read(|state| !state.progress.revoked)) {
                stay_linked(&replica, &pairing, &current).await;
            }
            std::future::pending().await
        };
        let touched =
            tokio::select! { biased; touched = pairing.changed() => touched, never = work => never };
        if touched.is_err() {
            return;
        }
        current.send_replace(None);
    }
}

/// Returns when the device turns out to be revoked.
async fn stay_linked(replica: &Replica, pairing: &Pairing, current: &watch::Sender<Option<Connection>>) {
    let mut wait = FIRST_WAIT;
    replica.set_link(LinkState::Connecting, None, None);
    loop {
        let began = Instant::now();
        let Err(problem) = link(replica, pairing, current).await;
        tracing::debug!(%problem, "link lost");
        current.send_replace(None);
        if matches!(problem.code, Code::Revoked | Code::Unpaired) && replica.revoke().is_ok() {
            return;
        }
        wait = match replica.read(State::is_online) {
            true if began.elapsed() > LONGEST_WAIT => FIRST_WAIT,
            // On a bad signal the desktop is there, and an outbox gets through a little at a time.
            true => BRIEF_WAIT,
            false => (wait * 2).min(LONGEST_WAIT),
        };
        let mismatch = Some(problem).filter(|it| matches!(it.code, Code::UpdateApp | Code::UpdateDesktop));
        let outage = pairing.desktop().ok().filter(|_| mismatch.is_none()).map(|it| reach::outage(&it));
        replica.set_link(LinkState::Offline, mismatch, outage);
        sleep(wait.mul_f64(0.5 + f64::from(random::<1>()[0]) / 512.0)).await;
    }
}

async fn link(
    replica: &Replica,
    pairing: &Pairing,
    current: &watch::Sender<Option<Connection>>,
) -> Result<Infallible, Problem> {
    let desktop = pairing.desktop()?;
    let explain = async {
        sleep(SLOW_DIAL).await;
        if let outage @ (Outage::NoNetwork | Outage::TailscaleOff) = reach::outage(&desktop) {
            replica.set_link(LinkState::Offline, None, Some(outage));
        }
        std::future::pending().await
    };
    let dial = Connection::open(&desktop, pairing.key.clone());
    let connection = tokio::select! { opened = dial => opened?, never = explain => never };
    current.send_replace(Some(connection.clone()));
    tokio::select! {
        lost = follow(replica, &connection) => lost,
        lost = drain(replica, &connection) => lost,
        never = prefetch(replica, &connection) => Ok(never),
        never = keep_addresses(replica, pairing, desktop, &connection) => Ok(never),
    }
}

async fn keep_addresses(
    replica: &Replica,
    pairing: &Pairing,
    mut known: Desktop,
    connection: &Connection,
) -> Infallible {
    loop {
        let news = |state: &State| {
            let learned = reach::learn(&known, connection.address(), state.addresses());
            (state.is_online() && learned != known).then_some(learned)
        };
        known = replica.until(news).await;
        if let Err(problem) = known.save(&pairing.file) {
            tracing::warn!(%problem, "addresses not kept");
        }
    }
}

async fn follow(replica: &Replica, connection: &Connection) -> Result<Infallible, Problem> {
    loop {
        let acknowledged = replica.acknowledged();
        let cursor = replica.read(|state| state.progress.cursor.clone());
        let mut stream = connection.edited_changes(cursor.as_ref()).await?;
        replica.apply(stream.message().await?, &acknowledged)?;
        loop {
            tokio::select! {
                message = stream.message() => replica.apply(message?, &[])?,
                // Epochs have no order, but a stream that is opened after a reply surely shows its result.
                () = replica.until(|state| state.awaits_other_epoch().then_some(())) => break,
            }
        }
    }
}

async fn drain(replica: &Replica, connection: &Connection) -> Result<Infallible, Problem> {
    loop {
        let entry = replica.until(|state| state.next_to_send().cloned()).await;
        let OutboxEntry { request, held_until, .. } = &entry;
        let overtaken = replica.until(|state| (state.next_to_send() != Some(&entry)).then_some(()));
        if let Some(until) = held_until {
            // No longer than a hold, whatever has been done to the clock.
            let left = Duration::from_millis(until.millis_since(now()).min(HOLD_MILLIS));
            tokio::select! {
                () = sleep(left) => replica.let_go(&request.key)?,
                () = overtaken => {}
            }
            continue;
        }
        let pictures: Vec<Digest> =
            request.command.clone().pictures_mut().iter().map(|it| it.blob.clone()).collect();
        let answer = tokio::select! {
            answer = deliver(replica, connection, request.clone()) => answer,
            // A Stop waits for no upload. What it interrupts is sent again with the same key.
            () = overtaken => continue,
        };
        match answer.as_ref().map_err(|problem| problem.code) {
            Err(Code::Unreachable | Code::Unpaired | Code::Revoked) => drop(answer?),
            Err(Code::Busy) => sleep(BRIEF_WAIT).await,
            Ok(_) | Err(_) => replica.answer(&request.key, answer, &pictures)?,
        }
    }
}

async fn deliver(replica: &Replica, connection: &Connection, mut request: Request) -> Result<Reply, Problem> {
    for picture in request.command.pictures_mut() {
        // One that this device lacks came from the desktop.
        if let Some(bytes) = replica.blob(&picture.blob)? {
            picture.blob = connection.upload(bytes).await?;
        }
    }
    connection.request(&request).await
}
