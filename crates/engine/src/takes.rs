//! The takes that devices are sending. They are held in memory only: a device keeps its sound until it has the
//! words, and sends it again to a daemon that has forgotten it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use crossing_git::Repository;
use crossing_model::{Code, DeviceId, Problem, Project};
use crossing_protocol::{Heard, MAX_TAKE_SECONDS, TAKE_RATE, TakePart};
use crossing_speech::{Hints, Settings, Speech, Take, Transcript};
use tokio::sync::watch;
use tokio::time::Instant;

use crate::engine::Shared;

const _: () = assert!(TAKE_RATE as usize == crossing_speech::RATE);
const MAX_TAKE_BYTES: usize = 2 * (TAKE_RATE * MAX_TAKE_SECONDS) as usize;
const MAX_NAME_BYTES: usize = 64;
const MAX_TAKES: usize = 8;
/// After this long without a part, a take gives its place to another.
const ABANDONED: Duration = Duration::from_secs(60);
const KEPT: Duration = Duration::from_secs(600);
/// How long the last part's answer waits for the end of the words.
const PATIENCE: Duration = Duration::from_secs(1);

type Key = (DeviceId, String);

pub struct Takes {
    speech: Speech,
    open: Mutex<HashMap<Key, Open>>,
}

struct Open {
    take: Take,
    received: usize,
    touched: Instant,
}

impl Takes {
    pub fn new(speech: Speech) -> Self {
        Self { speech, open: Mutex::default() }
    }

    fn open(&self) -> MutexGuard<'_, HashMap<Key, Open>> {
        self.open.lock().expect("no holder of the lock panics")
    }
}

pub async fn hear(
    shared: &Arc<Shared>,
    device: &DeviceId,
    part: TakePart,
    sound: &[u8],
) -> Result<Heard, Problem> {
    check(&part, sound)?;
    let key = (device.clone(), part.take.clone());
    let (received, mut transcript) = accept(shared, &key, &part, sound)?;
    if part.last && received >= part.at as usize {
        tokio::time::timeout(PATIENCE, transcript.wait_for(|it| it.outcome.is_some())).await.ok();
    }
    let Transcript { text, guess, download, outcome } = transcript.borrow().clone();
    // So that the next try starts afresh.
    let done = outcome.transpose().inspect_err(|_| drop(shared.takes.open().remove(&key)))?.is_some();
    Ok(Heard { received: received as u32, text, guess, download, done })
}

fn check(part: &TakePart, sound: &[u8]) -> Result<(), Problem> {
    let invalid = |why: &str| Err(Problem::new(Code::Invalid, why));
    if part.take.is_empty() || part.take.len().max(part.language.len()) > MAX_NAME_BYTES {
        return invalid(&format!("A take's name and its language have 1 to {MAX_NAME_BYTES} bytes."));
    }
    if !part.at.is_multiple_of(2) || !sound.len().is_multiple_of(2) {
        return invalid("A part starts and ends between two 16-bit samples.");
    }
    if part.at as usize + sound.len() > MAX_TAKE_BYTES {
        let message = format!("A take may last at most {} minutes.", MAX_TAKE_SECONDS / 60);
        return Err(Problem::new(Code::TooLarge, message).hint("Start another."));
    }
    Ok(())
}

fn accept(
    shared: &Arc<Shared>,
    key: &Key,
    part: &TakePart,
    sound: &[u8],
) -> Result<(usize, watch::Receiver<Transcript>), Problem> {
    let mut takes = shared.takes.open();
    if !takes.contains_key(key) {
        make_room(&mut takes)?;
        let hints = hints(shared.project(&part.project)?, part.language.clone());
        let take = shared.takes.speech.listen(Settings::read(shared.home.folder())?, hints);
        takes.insert(key.clone(), Open { take, received: 0, touched: Instant::now() });
        tokio::spawn(expire(Arc::clone(shared), key.clone()));
    }
    let open = takes.get_mut(key).expect("it is there by now");
    open.touched = Instant::now();
    // A part that leaves a gap is not used, and `received` tells the device where to go on.
    if let Some(fresh) = open.received.checked_sub(part.at as usize).and_then(|known| sound.get(known..)) {
        open.take.push(crossing_speech::samples(fresh));
        open.received += fresh.len();
        if part.last {
            open.take.end();
        }
    }
    Ok((open.received, open.take.transcript.clone()))
}

/// A take that is being heard keeps its place. If a backlog could push it out, none would ever get to its end.
fn make_room(takes: &mut HashMap<Key, Open>) -> Result<(), Problem> {
    if takes.len() < MAX_TAKES {
        return Ok(());
    }
    let is_over = |open: &Open| open.take.transcript.borrow().outcome.is_some();
    let spare = takes.iter().filter(|(_, open)| is_over(open) || open.touched.elapsed() > ABANDONED);
    let stalest = spare.min_by_key(|(_, open)| open.touched).map(|(key, _)| key.clone());
    takes.remove(&stalest.ok_or_else(|| {
        Problem::new(Code::Busy, format!("{MAX_TAKES} takes are being transcribed.")).hint("Send it again.")
    })?);
    Ok(())
}

async fn hints(project: Arc<Project>, language: String) -> Hints {
    let titles = project.features.values().map(|feature| feature.plan.title.clone());
    let given = [project.name.clone()].into_iter().chain(titles).collect();
    Hints { language, names: crossing_speech::names(&Repository::at(&project.path), given).await }
}

async fn expire(shared: Arc<Shared>, key: Key) {
    let deadline = || shared.takes.open().get(&key).map(|open| open.touched + KEPT);
    while let Some(deadline) = deadline().filter(|deadline| *deadline > Instant::now()) {
        tokio::time::sleep_until(deadline).await;
    }
    shared.takes.open().remove(&key);
}
